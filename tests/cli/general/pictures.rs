//! The flags that write pictures, as a user meets them.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Output;

use tempfile::tempdir;

const TERM: &str = "Pos(Node(P, [Leaf(1), Node(O, [Leaf(3), Leaf(5)])]))";

fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

fn lopper(folder: &Path, args: &[&str]) -> Output {
    super::lopper("").current_dir(folder).args(args).output().unwrap()
}

fn messages(output: &Output) -> &str {
    std::str::from_utf8(&output.stderr).unwrap()
}

/// Each command, with a flag that makes it draw.
fn commands() -> impl Iterator<Item = (Vec<&'static str>, &'static str)> {
    let flags =
        [("solve", "--svg"), ("explore", "--svg"), ("explore", "--dot"), ("trace", "--html")];
    flags.into_iter().map(|(command, flag)| {
        let term: &[&str] = if command == "solve" { &["--start", TERM] } else { &[TERM] };
        let rest = ["--algebra", "min_max", "--system", "tropical"];
        ([&[command, "game/tree"], term, &rest].concat(), flag)
    })
}

#[test]
fn the_documented_command_draws_the_pruned_tree() {
    let page = fs::read_to_string(root().join("docs/pictures.md")).unwrap();
    let command = page.lines().find(|line| line.ends_with("--svg docs/pruned-tree.svg")).unwrap();
    let folder = tempdir().unwrap();
    let drawn = folder.path().join("tree.svg");
    let mut args: Vec<&str> = command.split(' ').skip(1).collect();
    let kept = root().join(args.pop().unwrap());
    args.push(drawn.to_str().unwrap());
    assert!(lopper(&root(), &args).status.success());
    let [drawn, kept] = [drawn, kept].map(|path| fs::read_to_string(path).unwrap());
    assert!(drawn.lines().eq(kept.lines()), "the picture is stale: run `{command}`");
}

#[test]
fn drawing_changes_neither_output_nor_status() {
    for (command, flag) in commands() {
        for extra in [&[][..], &["--json"], &["--max-steps", "2"]] {
            let folder = tempdir().unwrap();
            let plain = lopper(folder.path(), &[&command, extra].concat());
            let drawing = lopper(folder.path(), &[&command, extra, &[flag, "ß.out"]].concat());
            assert_eq!(plain, drawing);
            let picture = fs::read_to_string(folder.path().join("ß.out")).unwrap();
            assert_eq!(picture.contains("reached the limit of 2 steps"), extra.len() == 2);
            assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
        }
    }
}

#[test]
fn a_bad_path_is_reported_before_the_run() {
    let folder = tempdir().unwrap();
    let causes = [
        ("missing/out", "there is no such folder"),
        (".", "that names a folder"),
        ("new/", "that names a folder"),
        ("-", "standard output is for the result, so name a file"),
    ];
    for (command, flag) in commands() {
        for (path, cause) in causes {
            let output = lopper(folder.path(), &[&command, &[flag, path][..]].concat());
            assert_eq!(messages(&output), format!("error: cannot write {path}: {cause}\n"));
            assert_eq!((output.status.code(), output.stdout.len()), (Some(2), 0));
        }
    }
}

#[test]
fn a_picture_replaces_neither_the_input_nor_another_picture() {
    let folder = tempdir().unwrap();
    fs::write(folder.path().join("t.json"), "[1, 2]").unwrap();
    let run = |line: &str| lopper(folder.path(), &line.split(' ').collect::<Vec<_>>());
    let output = run("solve t.json --system base --svg ./t.json");
    assert_eq!(messages(&output), "error: cannot write ./t.json: it is an input file\n");
    fs::write(folder.path().join("a.lop"), r#"import "./b.lop""#).unwrap();
    fs::write(folder.path().join("b.lop"), "").unwrap();
    let output = run("solve t.json --rules a.lop --system base --svg b.lop");
    assert_eq!(messages(&output), "error: cannot write b.lop: it is an input file\n");
    let output = run("explore t.json Pos(start()) --system base --svg g --dot ./g");
    assert_eq!(messages(&output), "error: cannot write g: each picture needs a file of its own\n");
}

#[test]
fn a_refused_picture_leaves_the_result_and_the_old_file() {
    let folder = tempdir().unwrap();
    fs::write(folder.path().join("wide.json"), format!("{:?}", [7; 1501])).unwrap();
    fs::write(folder.path().join("old.svg"), "old").unwrap();
    let output =
        lopper(folder.path(), &["solve", "wide.json", "--system", "base", "--svg", "old.svg"]);
    assert!(output.stdout.starts_with(b"value: 7\n") && output.status.code() == Some(2));
    let expected = "error: the game is too large to draw: a position has more than 1,500 moves\n  \
                    = help: draw a part of the game with --from POSITION\n";
    assert_eq!(messages(&output), expected);
    assert_eq!(fs::read_to_string(folder.path().join("old.svg")).unwrap(), "old");
}

#[cfg(unix)]
#[test]
fn a_link_stays_a_link_and_its_file_keeps_its_permissions() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let folder = tempdir().unwrap();
    let [file, link] = ["file", "link"].map(|name| folder.path().join(name));
    fs::write(&file, "old").unwrap();
    fs::set_permissions(&file, fs::Permissions::from_mode(0o640)).unwrap();
    symlink(&file, &link).unwrap();
    let (command, flag) = commands().next().unwrap();
    assert!(lopper(folder.path(), &[&command, &[flag, "link"][..]].concat()).status.success());
    assert!(link.is_symlink() && fs::read_to_string(&file).unwrap().starts_with("<svg"));
    assert_eq!(fs::metadata(&file).unwrap().permissions().mode() & 0o777, 0o640);
}
