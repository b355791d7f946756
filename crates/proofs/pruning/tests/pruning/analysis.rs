//! Carriers, laws, and the soundness of direct searches.

use lopper_pruning::Verdict::{Proved, Refuted, Tested, Unknown};
use lopper_pruning::{Class, Domain, Effort, Kind, Obstacle, Op, Pruning};

use crate::{analysed, defined, load};

#[test]
fn bundled_algebras_are_classified() {
    // Tropical, bi-tropical, a lattice, and a distributive one.
    for (name, expected) in [
        ("min_max", [Proved, Proved, Proved, Proved]),
        ("boolean", [Proved, Proved, Proved, Proved]),
        ("sets", [Proved, Proved, Proved, Proved]),
        ("min_plus", [Proved, Refuted, Refuted, Refuted]),
        ("max_times", [Tested, Refuted, Refuted, Refuted]),
        ("shortlex", [Tested, Refuted, Refuted, Refuted]),
        ("witness", [Proved, Refuted, Refuted, Refuted]),
        ("lexicographic", [Proved, Refuted, Refuted, Refuted]),
        ("pareto", [Tested, Refuted, Refuted, Refuted]),
        ("m3", [Refuted, Refuted, Proved, Refuted]),
        ("n5", [Refuted, Refuted, Proved, Refuted]),
    ] {
        let analysis = analysed(&load(&format!("import algebra/{name}")), Effort::QUICK);
        assert_eq!(Class::ALL.map(|class| analysis.membership(class)), expected, "{name}");
        let prunings = [Pruning::Tropical, Pruning::AlphaBeta];
        assert_eq!(prunings.map(|it| analysis.soundness(it).verdict), expected[..2], "{name}");
        let neutrals = analysis.laws.iter().filter(|it| it.law.is_about_neutral());
        assert!(neutrals.into_iter().all(|it| it.verdict >= Tested), "{name}");
        let commutes = Op::BOTH.map(|op| analysis.has(Kind::Commutative.of(op)));
        assert_eq!(commutes, [name != "witness", !["witness", "shortlex"].contains(&name)]);
    }
}

#[test]
fn a_mistake_is_a_small_tree() {
    let wrapping = defined("Int", "min(a, b)", "(a + b) % 256", "valid(n) = 0 <= n && n < 256");
    let wide =
        defined("Int", "min(a, b)", "(a + b) % pow(2, 32)", "valid(n) = n / pow(2, 32) == 0");
    for (text, pruning, expected) in [
        (&*wide, Pruning::Tropical, "p_cut P[1, O[4294967295, 1]] 0 1"),
        ("import algebra/min_plus", Pruning::AlphaBeta, "o_will O[1, P[O[0]]] 1 2"),
        ("import algebra/m3", Pruning::Tropical, "p_will P[A, O[B, P[C]]] A Bottom"),
        (&wrapping, Pruning::Tropical, "p_cut P[1, O[255, 1]] 0 1"),
    ] {
        let document = load(text);
        let show = |term: &_| document.printer().show(term);
        let analysis = analysed(&document, Effort::QUICK);
        let it = analysis.soundness(pruning).mistake.as_ref().unwrap();
        let found = [it.rule.into(), it.tree.brief(&show), show(&it.exact), show(&it.pruned)];
        assert_eq!(found.join(" "), expected);
    }
}

#[test]
fn a_carrier_is_whole_only_if_valid_bounds_it() {
    let rising = "valid([a, b, ..r]) = 0 <= a && a < b && valid([b, ..r])
        | valid([a]) = 0 <= a && a < 3 | valid([]) = true";
    for (value, valid, count) in [
        ("Int", "valid(n) = 0 <= n && n <= 5", Some(6)),
        ("Int", "valid(n) = abs(n) < 3", Some(5)),
        ("Int", "valid(n) = n * n < 10 && n % 2 == 1", Some(4)),
        ("Int", "valid(n) = contains([1, 20, 300], n)", Some(3)),
        ("Int", "valid(n) = contains(range(0, pow(2, 3)), n)", Some(8)),
        ("Int", "valid(n) = 12 % n == 0", Some(12)),
        ("Int", "valid(n) = bit_and(n, 5) == n", Some(4)),
        ("Int", "valid(n) = bit_or(n, 5) == 5", Some(4)),
        ("Int", "valid(0) = true | valid(7) = true", Some(2)),
        ("Int", "valid(n) = n == 0 || n == 1000000007", Some(2)),
        ("Pair(Int, Int)", "valid(Pair(a, b)) = a + b <= 2 && a >= 0 && b >= 0", Some(6)),
        ("Option(Int)", "valid(Some(n)) = n / 4 == 0 | valid(None) = true", Some(5)),
        ("Pair(Bool, Option(Bool))", "valid(_) = true", Some(6)),
        ("List(Bool)", "valid(xs) = length(xs) <= 2", Some(7)),
        ("List(Int)", "valid(xs) = contains([[], [4], [4, 2]], xs)", Some(3)),
        ("Int", "valid(n) = n >= 0", None),
        ("Int", "valid(n) = n == 0 || n > 1000000007", None),
        ("Int", "valid(n) = n % 1000003 == 0", None),
        ("Int", "valid(n) = n == 0 || n == pow(10, 30)", None),
        ("List(Bool)", "valid(xs) = length(xs) != 2", None),
        ("List(Int)", rising, None),
        ("String", "valid(_) = true", None),
    ] {
        let analysis = analysed(&load(&defined(value, "a", "b", valid)), Effort::QUICK);
        match count {
            Some(n) => {
                assert_eq!(analysis.domain, Domain::Whole { valid: n, reachable: n }, "{valid}")
            }
            None => assert!(matches!(analysis.domain, Domain::Sample(1..)), "{valid}"),
        }
    }
}

#[test]
fn laws_must_hold_of_all_that_a_game_can_reach() {
    let capped = |times| {
        analysed(&load(&defined("Int", "min(a, b)", times, "valid(1) = true")), Effort::QUICK)
    };
    let saturating = capped("min(a + b, 9)");
    assert_eq!(saturating.domain, Domain::Whole { valid: 1, reachable: 9 });
    assert_eq!(saturating.soundness(Pruning::Tropical).verdict, Proved);
    assert_eq!(capped("(a + b) % 4").soundness(Pruning::Tropical).verdict, Refuted);
    assert_eq!(capped("a + b").soundness(Pruning::Tropical).verdict, Proved);
}

#[test]
fn partial_and_endless_operations_leave_it_unknown() {
    let natural = "valid(n) = n >= 0";
    let partial =
        analysed(&load(&defined("Int", "min(a, b)", "a + b + 0 / b", natural)), Effort::QUICK);
    assert!(matches!(partial.obstacle, Some(Obstacle::Stuck(_))));
    let endless =
        analysed(&load(&defined("Int", "min(a, b)", "times(b, a)", natural)), Effort::QUICK);
    assert!(matches!(endless.obstacle, Some(Obstacle::Slow(_))));
    let empty = analysed(&load(&defined("Int", "a", "b", "valid(_) = false")), Effort::QUICK);
    for analysis in [partial, endless, empty] {
        assert_eq!(analysis.soundness(Pruning::Tropical).verdict, Unknown);
    }
}
