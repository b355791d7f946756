//! `lopper play`, on rule sheets and rule files. Commands run in `files/`.

use std::process::Output;

use serde_json::{Value, json};

use crate::binary;

/// Runs `lopper play` with the arguments in `line`, split as a shell would.
fn play(line: &str, input: &[u8]) -> Output {
    binary::run(binary::project("tests/cli/play/files"), &format!("play {line}"), input)
}

fn json_of(line: &str, input: &[u8]) -> Value {
    serde_json::from_slice(&play(&format!("{line} --json"), input).stdout).unwrap()
}

/// Each command with its input, and all that comes of it.
fn transcript(cases: &[(&str, &str)]) -> String {
    let one = |(line, input): &(&str, &str)| {
        let ran = play(line, input.as_bytes());
        let [results, messages] = [&ran.stdout, &ran.stderr].map(|it| String::from_utf8_lossy(it));
        format!("$ lopper play {line}\n{results}{messages}? {}\n", ran.status.code().unwrap())
    };
    cases.iter().map(one).collect::<Vec<_>>().join("\n")
}

#[test]
fn people() {
    let shown = transcript(&[
        ("corner.kif --players human,human", "(mark 1 1)\n1 1\n\n9\nMARK 2 2\r\n1\n"),
        ("game/tic_tac_toe --players human,search", "b2\n"),
        ("game/nim --from 'Heaps(P, [1, 2])' --players human,search", "Heaps(O,[1,1])\n"),
        ("dilemma.kif --players human,uct:50 --games 3", "1\n2\nquit\n"),
    ]);
    insta::assert_snapshot!(shown);
}

#[test]
fn programs() {
    let shown = transcript(&[
        ("dilemma.kif --players uct:50,search", ""),
        ("dilemma.kif --players uct:50,random --games 2 --rotate --json", ""),
        ("corner.kif --players search,random --games 10 --rotate", ""),
        ("game/connect_four --from 'empty(4, 1)' --players random,random", ""),
        ("ladder.kif --players uct --playouts 20 --games 2", ""),
    ]);
    insta::assert_snapshot!(shown);
}

#[test]
fn refusals() {
    let shown = transcript(&[
        ("corner.kif --players uct", ""),
        ("corner.kif --players uct,clever", ""),
        ("corner.kif --players uct:0,random", ""),
        ("corner.kif --players uct,random:5", ""),
        ("corner.kif --exploration NaN", ""),
        ("corner.kif --from x", ""),
        ("game/nim --from 3", ""),
        ("prelude", ""),
        ("game/matrix_chain", ""),
        ("corner.kif --players random,random --games 9 --max-steps 7", ""),
    ]);
    insta::assert_snapshot!(shown);
}

#[test]
fn a_number_is_not_taken_for_a_place_in_the_list_where_moves_have_numbers() {
    let played = json_of("ladder.kif", b"1\n\xff\xfe\n3\n2");
    assert_eq!(played["games"][0]["moves"], json!([["(climb 3)"], ["(climb 2)"]]));
}

#[test]
fn the_end_of_input_leaves_the_match_incomplete() {
    let played = json_of("dilemma.kif --players human,random --games 5", b"1\n1\n");
    assert_eq!(played["games"].as_array().unwrap().len(), 2);
    assert_eq!(played["complete"], false);
}

#[test]
fn the_seed_decides_the_games() {
    let games = |seed: u32| {
        let line = format!("game/tic_tac_toe --players uct:20,search:50 --games 3 --seed {seed}");
        json_of(&line, b"")["games"].clone()
    };
    assert_eq!(games(1), games(1));
    assert_ne!(games(1), games(2));
}

#[test]
fn whoever_can_win_a_rule_file_does() {
    for player in ["search", "uct:500"] {
        for (heaps, players, winner) in [("1, 2, 2", "{},random", 0), ("1, 2, 3", "random,{}", 1)] {
            let players = players.replace("{}", player);
            let line =
                format!("game/nim --from 'Heaps(P, [{heaps}])' --players {players} --games 4");
            assert_eq!(json_of(&line, b"")["standings"][winner]["wins"], 4, "{line}");
        }
    }
}

#[test]
fn a_time_can_stand_for_a_count() {
    assert_eq!(json_of("corner.kif --players uct,search --think 0", b"")["complete"], true);
}
