//! Running a whole process, and accounting for its time and memory.

use std::ffi::OsStr;
use std::fs::File;
use std::hash::{DefaultHasher, Hasher};
use std::io::{self, BufRead, BufReader, Seek};
use std::process::{Command, Stdio};

use wait4::Wait4;

/// Processor seconds, after which a run is given up.
pub const PATIENCE: u32 = 30;
/// A run shorter than this is repeated, and the fastest counts.
const SHORT: f64 = 1.0;
const REPEATS: usize = 3;

pub struct Run {
    /// User and system time.
    pub seconds: f64,
    pub mebibytes: f64,
    pub output: File,
}

impl Run {
    pub fn lines(&mut self) -> io::Result<impl Iterator<Item = io::Result<String>>> {
        self.output.rewind()?;
        Ok(BufReader::new(&self.output).lines())
    }

    /// Of the output, which may be too large to keep.
    pub fn fingerprint(&mut self) -> io::Result<u64> {
        let mut hasher = DefaultHasher::new();
        self.lines()?.try_for_each(|line| line.map(|line| hasher.write(line.as_bytes())))?;
        Ok(hasher.finish())
    }
}

/// `None` if the program fails or runs out of time.
pub fn run(program: &str, args: &[&OsStr]) -> io::Result<Option<Run>> {
    let Some(mut best) = once(program, args)? else { return Ok(None) };
    for _ in 1..if best.seconds < SHORT { REPEATS } else { 1 } {
        best = once(program, args)?.filter(|run| run.seconds < best.seconds).unwrap_or(best);
    }
    Ok(Some(best))
}

fn once(program: &str, args: &[&OsStr]) -> io::Result<Option<Run>> {
    // Maude recurs on the depth of terms, and so needs all the stack there is.
    let script = format!("ulimit -s \"$(ulimit -H -s)\"; ulimit -t {PATIENCE}; exec \"$@\"");
    let output = tempfile::tempfile()?;
    let mut command = Command::new("sh");
    command.args(["-c", &script, "sh", program]).args(args);
    command.stdin(Stdio::null()).stdout(output.try_clone()?).stderr(Stdio::null());
    let ended = command.spawn()?.wait4()?;
    let seconds = (ended.rusage.utime + ended.rusage.stime).as_secs_f64().max(0.001);
    let mebibytes = ended.rusage.maxrss as f64 / f64::from(1 << 20);
    Ok(ended.status.success().then_some(Run { seconds, mebibytes, output }))
}
