//! What the commands say when they cannot answer.

use super::{Folder, algebra, valid};

/// The notes and the verdict of each command, its standard error, and its status.
fn transcript(folder: &Folder, lines: &[&str]) -> String {
    let one = |line: &&str| {
        let ran = folder.output(line);
        let [out, messages] = [&ran.stdout, &ran.stderr].map(|it| String::from_utf8_lossy(it));
        let notes = out.lines().filter(|it| it.starts_with("note") || it.starts_with("verdict"));
        let lines: Vec<_> = notes.chain(messages.lines()).collect();
        format!("$ lopper {line}\n{}\n? {}\n", lines.join("\n"), ran.status.code().unwrap())
    };
    lines.iter().map(one).collect::<Vec<_>>().join("\n")
}

#[test]
fn bad_input() {
    let folder = Folder::new();
    folder.write("none.lop", "fun plus(Int, Int) -> Int | plus(a, _) = a");
    folder.write("lists.lop", "import calculus system swap | swap: [1, 0] => [0, 1]");
    folder.write("minus.lop", &algebra("Int", "min(a, b)", "a - b", ""));
    let lines = [
        "verify none.lop",
        "verify lists.lop --system swap",
        "verify calculus --laws tropical",
        "verify calculus --system base --laws tropicl",
        "verify calculus --system base --laws tropical --without plus_associative",
        "discover minus.lop",
        "discover --algebra min_plus --laws lattice",
        "discover --name 'two words'",
    ];
    insta::assert_snapshot!(transcript(&folder, &lines));
}

#[test]
fn no_answer() {
    let (folder, natural) = (Folder::new(), valid("v >= 0"));
    folder.write("stuck.lop", &algebra("Int", "min(a, b)", "a + b + 0 / b", &natural));
    folder.write("endless.lop", &algebra("Int", "min(a, b)", "times(b, a)", &natural));
    folder.write("empty.lop", &algebra("Bool", "a", "b", &valid("v && !v")));
    let lines = [
        "verify stuck.lop --system tropical --cases 100",
        "verify endless.lop --system tropical --cases 100 --max-steps 1000",
        "verify empty.lop --cases 100",
        "verify algebra/pareto --cases 1000000000 --timeout 0.2",
    ];
    insta::assert_snapshot!(transcript(&folder, &lines));
}
