//! What a newcomer tries first: the help, the bundled files, and completion in a shell.

use insta::assert_snapshot;

use super::{describe, json, lopper, transcript};

fn printed(line: &str) -> String {
    let ran = lopper(line).output().unwrap();
    assert!(ran.status.success(), "{line}\n{}", describe(&ran));
    String::from_utf8(ran.stdout).unwrap()
}

fn commands() -> Vec<String> {
    let help = printed("--help");
    let rows = help.lines().skip_while(|line| *line != "Commands:").skip(1);
    let names = rows.map_while(|row| row.split_whitespace().next());
    names.filter(|name| *name != "help").map(String::from).collect()
}

#[cfg(unix)]
#[test]
fn every_help_has_examples_that_work_in_an_empty_folder() {
    assert!(commands().len() > 10);
    for command in commands() {
        let help = printed(&format!("{command} --help"));
        let after = help.split_once("\nExample").map_or("", |(_, examples)| examples);
        let examples: Vec<_> = after.lines().skip(1).take_while(|it| !it.is_empty()).collect();
        assert!(examples.iter().any(|it| it.contains(&format!(" lopper {command}"))), "{help}");
        // An example may well refute something.
        let lopper = r#"lopper() { "$0" "$@" || [ $? = 1 ]; }"#;
        let script = format!("{lopper}\n{}", examples.join("\n"));
        let (folder, mut shell) = (tempfile::tempdir().unwrap(), std::process::Command::new("sh"));
        let ran = shell.args(["-ec", &script, crate::binary::LOPPER]).current_dir(&folder).output();
        let ran = ran.unwrap();
        assert!(ran.status.success(), "{script}\n{}", describe(&ran));
    }
}

#[test]
fn every_shell_completes_every_command() {
    let commands = commands();
    for shell in ["bash", "zsh", "fish", "elvish", "powershell"] {
        let script = printed(&format!("completions {shell}"));
        assert!(commands.iter().all(|command| script.contains(command)), "{shell}");
    }
}

#[test]
fn a_bundled_file_is_shown_as_it_is() {
    assert_eq!(printed("examples game/nim"), include_str!("../../../rules/game/nim.lop"));
    for file in json("examples")["examples"].as_array().unwrap() {
        assert!((10..90).contains(&file["summary"].as_str().unwrap().len()), "{file}");
    }
    assert_snapshot!(transcript(&["examples nim", "examples chess"]));
}

/// Each value is known from elsewhere: a textbook, or working by hand.
#[test]
fn the_bundled_problems_have_their_known_values() {
    for (problem, value) in [
        ("game/matrix_chain", "15125"),
        ("game/matrix_chain --from 'Chain([10, 30, 5, 60])'", "4500"),
        (r#"game/line_breaking --from 'Text(6, ["aaa", "bb", "cc", "ddddd"])'"#, "10"),
        (r#"game/line_breaking --from 'Text(2, ["long", "a", "b"])'"#, "1"),
        ("game/tricks", "56"),
        ("game/connect_four --from 'empty(4, 2)'", "0"),
    ] {
        for method in ["", "--system tropical"] {
            assert_eq!(json(&format!("solve {problem} {method}"))["value"], value, "{problem}");
        }
    }
}

#[test]
fn connect_four_has_the_published_counts_of_move_sequences() {
    let counts = json("perft game/connect_four --from 'empty(7, 6)' --depth 8");
    let published = [7, 49, 343, 2401, 16_807, 117_649, 823_536, 5_673_234];
    assert_eq!(counts["counts"], serde_json::json!(published));
}
