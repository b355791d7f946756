//! The smallest input of each kind of fault that fuzzing has found. The targets are in `tests/fuzz/`.

use std::process::Command;

/// The exit status of a command on a file, and all that it prints.
fn run(command: &str, (name, text): (&str, &str), flags: &[&str]) -> String {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join(name), text).unwrap();
    let mut lopper = Command::new(env!("CARGO_BIN_EXE_lopper"));
    lopper.current_dir(&folder).args([command, name, "--timeout", "20"]).args(flags);
    let ran = lopper.output().unwrap();
    let printed = String::from_utf8([ran.stdout, ran.stderr].concat()).unwrap();
    format!("status {}\n{printed}", ran.status.code().unwrap())
}

const LAMBDA: (&str, &str) = ("a.lop", "import examples/untyped");

#[test]
fn a_term_that_lacks_its_last_backtick_is_refused() {
    let said = ["`", "`λ", "`xy"].map(|term| run("run", LAMBDA, &["-e", term]));
    insta::assert_snapshot!(said.join("\n"));
}

#[test]
fn control_characters_are_shown_as_pictures() {
    let said = [
        run("termination", ("a.ari", "\u{9b}"), &[]),
        run("termination", ("a.ari", "(format MSTRS) (fun |\u{80}| \u{1b}c)"), &[]),
    ];
    insta::assert_snapshot!(said.join("\n"));
}

#[test]
fn a_symbol_with_too_many_arguments_is_located() {
    let files = [("a.ari", "(format TRS)\n(fun f 127)"), ("a.trs", "(RULES)\n(SIG (f 127))")];
    insta::assert_snapshot!(files.map(|file| run("trace", file, &["x"])).join("\n"));
}

#[test]
fn roles_cannot_depend_on_the_state() {
    let sheet = "(role a) (legal a go) (<= (role b) (true on))";
    insta::assert_snapshot!(run("perft", ("a.kif", sheet), &["--depth", "1"]));
}

#[test]
fn a_line_of_quotes_that_close_nothing_is_read_in_linear_time() {
    let text = format!("eval `{}\n`", r#""\"#.repeat(100_000));
    let said = run("run", ("a.lop", &text), &[]);
    assert!(said.starts_with("status 2\nerror: this string is not closed on its line"), "{said}");
}

#[test]
fn many_terms_with_an_unclosed_quote_are_refused_on_one_line_only() {
    let list = |gap: &str| format!("eval [{}1]\n", format!(r#"`\"`,{gap}"#).repeat(100_000));
    let said = run("run", ("a.lop", &list("")), &[]);
    assert!(said.starts_with("status 2\nerror: this line has more than 100 quotes"), "{said}");
    let said = run("run", ("a.lop", &list("\n")), &[]);
    assert!(said.starts_with("status 2\nerror: no notation here has this sign"), "{said}");
}
