//! The rules that `discover` finds, run by the engine.

use fastrand::Rng;
use serde_json::{Value, json};

use super::{Folder, list, named};

/// A tree whose players take turns.
fn tree(plies: usize, rng: &mut Rng) -> Value {
    match plies {
        0 => json!(rng.u8(..8)),
        _ => (0..rng.u8(2..=3)).map(|_| tree(plies - 1, rng)).collect(),
    }
}

/// The report of `discover`, whose file is saved as `found.lop`.
fn discovered(folder: &Folder, arguments: &str) -> Value {
    let report = folder.run(&format!("discover {arguments}"));
    folder.write("found.lop", report["file"].as_str().unwrap());
    report
}

/// The leaves that the discovered system and `rival` read in all, on trees to which both give the
/// value that `base` does.
fn leaves(folder: &Folder, algebra: &str, rival: &str) -> [u64; 2] {
    let (mut rng, mut totals) = (Rng::with_seed(1), [0; 2]);
    for _ in 0..6 {
        folder.write("tree.json", &tree(6, &mut rng).to_string());
        let solve = |system| {
            folder.run(&format!(
                "solve tree.json --algebra {algebra} --rules found.lop --system {system}"
            ))
        };
        let [exact, found @ ..] = ["base", "discovered", rival].map(solve);
        for (total, report) in totals.iter_mut().zip(found) {
            assert_eq!(report["value"], exact["value"]);
            *total += report["leaves"].as_u64().unwrap();
        }
    }
    totals
}

fn guard<'a>(report: &'a Value, rule: &str) -> &'a Value {
    &named(&report["rules"], rule)["guard"]
}

#[test]
fn a_distributive_lattice_has_the_shallow_and_deep_cuts_of_both_players() {
    let folder = Folder::new();
    let report = discovered(&folder, "");
    assert_eq!(guard(&report, "p_cut_2"), "plus(a, b) == a");
    assert_eq!(guard(&report, "o_cut_2"), "plus(a, b) == b");
    assert_eq!(guard(&report, "p_cut_4"), "plus(a, plus(c, times(b, d))) == plus(a, c)");
    assert_eq!(guard(&report, "o_cut_4"), "times(a, times(c, plus(b, d))) == times(a, c)");
    assert_eq!(report["unknown"], 0);
    for algebra in ["min_max", "sets"] {
        let [found, paper] = leaves(&folder, algebra, "alpha_beta");
        assert!(found <= paper, "{algebra}: {found} {paper}");
    }
}

#[test]
fn min_plus_has_a_cut_that_the_paper_lacks() {
    let folder = Folder::new();
    let report = discovered(&folder, "algebra/min_plus");
    assert_eq!(guard(&report, "p_cut_4"), "plus(a, times(b, d)) == a");
    let [found, paper] = leaves(&folder, "min_plus", "tropical");
    assert!(found < paper, "{found} {paper}");
    assert_eq!(folder.verify("found.lop --algebra min_plus", "discovered")["verdict"], "proved");
    assert_eq!(folder.verify("found.lop --algebra m3", "discovered")["verdict"], "refuted");
}

#[test]
fn a_lattice_that_is_not_distributive_has_no_will() {
    let folder = Folder::new();
    let report = discovered(&folder, "--laws lattice --depth 3");
    assert!(list(&report["rules"]).iter().all(|rule| rule["guard"].is_string()), "{report:#}");
    for algebra in ["m3", "n5"] {
        assert_eq!(
            folder.verify(&format!("found.lop --algebra {algebra}"), "discovered")["verdict"],
            "proved"
        );
    }
}

#[test]
fn too_few_laws_give_a_file_that_prunes_nothing() {
    let folder = Folder::new();
    assert_eq!(discovered(&folder, "--laws commutative --depth 2")["rules"], json!([]));
    let [found, all] = leaves(&folder, "min_plus", "base");
    assert_eq!(found, all);
}
