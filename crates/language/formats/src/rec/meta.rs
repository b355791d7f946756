//! `META` blocks: awk programs whose output stands in their place.

use std::io::{self, Read};
use std::process::{Command, Stdio};

use lopper_language::Options;
use lopper_source::{Fallible, Location, MAX_BYTES, Source};

use super::line::comments;

/// The output of the block that starts at `at`, if the options allow it to run.
pub(super) fn expand(at: &Location, block: &str, options: &Options) -> Fallible<Source> {
    if !options.run_meta {
        return Err(at
            .error("this `META` block is an awk program, which is not run unless you ask")
            .note("an awk program can do whatever you can, such as change your files")
            .help("read it, and pass `--run-meta` if you trust it"));
    }
    match run_awk(&awk_program(block)) {
        Ok(Ok(output)) => Source::decode(&format!("the output of META at {at}"), &output, comments),
        Ok(Err(complaint)) => Err(at.error("awk failed on this `META` block").note(complaint)),
        Err(error) => Err(at
            .error(format!("cannot run awk on this `META` block: {}", error.kind()))
            .help("`awk` must be installed and on the PATH")),
    }
}

/// Its output, or else what it complained of.
fn run_awk(program: &str) -> io::Result<Result<Vec<u8>, String>> {
    let mut command = Command::new("awk");
    command.arg("--").arg(program).env("LC_ALL", "C");
    let mut awk =
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
    let (stdout, stderr) = awk.stdout.take().zip(awk.stderr.take()).expect("both are piped");
    let (mut output, mut complaint) = (Vec::new(), Vec::new());
    std::thread::scope(|scope| {
        scope.spawn(|| stderr.take(MAX_BYTES as u64).read_to_end(&mut complaint));
        let read = stdout.take(MAX_BYTES as u64 + 1).read_to_end(&mut output);
        if read.is_err() || output.len() > MAX_BYTES { awk.kill().and(read) } else { read }
    })?;
    // Too much output is refused when it is decoded.
    if awk.wait()?.success() || output.len() > MAX_BYTES {
        return Ok(Ok(output));
    }
    let complaint = String::from_utf8_lossy(&complaint);
    Ok(Err(complaint.lines().next().unwrap_or("it gave no reason").into()))
}

/// A block mixes function definitions with statements. Awk wants the statements in `BEGIN`.
fn awk_program(block: &str) -> String {
    let (mut functions, mut statements) = (String::new(), String::new());
    let (mut depth, mut in_function) = (0, false);
    for line in block.split_inclusive('\n') {
        in_function |= depth == 0 && line.split_whitespace().next() == Some("function");
        if in_function { &mut functions } else { &mut statements }.push_str(line);
        let (mut in_string, mut characters) = (false, line.chars());
        while let Some(character) = characters.next() {
            match character {
                '\\' => drop(characters.next()),
                '"' => in_string = !in_string,
                _ if in_string => {}
                '#' => break,
                '{' => depth += 1,
                '}' => {
                    depth -= 1;
                    in_function &= depth > 0;
                }
                _ => {}
            }
        }
    }
    format!("{functions}\nBEGIN {{\n{statements}\n}}\n")
}

#[cfg(test)]
mod tests {
    #[test]
    fn functions_are_lifted_out_whatever_their_strings_and_comments_hold() {
        let function = "function f(n)\n{ # }\n  print \"}\\\"\"\n}\n";
        let program = super::awk_program(&format!("x = 1\n{function}f(x)\n"));
        assert_eq!(program, format!("{function}\nBEGIN {{\nx = 1\nf(x)\n\n}}\n"));
    }
}
