//! The kernel rejects a proof with any one flaw in it.

use std::rc::Rc;

use super::known::{ranges, tour};
use super::{decide, engine, goals, load};
use crate::goal::{Condition, Measure};
use crate::kernel::{Hint, Inference, Refutation};
use crate::{Effort, Outcome, Proof, Prover};

/// Proves the first claim. Each flawed proof must fail on it, and the proof itself on each other claim.
fn assert_rejected(text: &str, flaws: impl Fn(&Proof) -> Vec<Proof>) {
    let document = load(text);
    let (goals, program) = (goals(&document), document.program());
    let Outcome::Proved(proof) = decide(&document, &goals[0]) else { panic!("no proof: {text}") };
    assert!(proof.check(program, &goals[0], &|_| true));
    assert!(
        goals.len() > 1 && goals[1..].iter().all(|it| !proof.check(program, it, &|_| true)),
        "{text}"
    );
    for flawed in flaws(&proof) {
        assert!(!flawed.check(program, &goals[0], &|_| true), "{text}\n{flawed:?}");
    }
}

fn changed(proof: &Proof, change: impl FnOnce(&mut Proof)) -> Proof {
    let mut copy = Proof { steps: 1 << 20, ..proof.clone() };
    change(&mut copy);
    copy
}

/// With the last refutation left out, cut short, and replaced by a bare bound.
fn spoilt(proof: &Proof) -> Vec<Proof> {
    let replaced = |new: &dyn Fn(&Refutation) -> Refutation| {
        changed(proof, |it| {
            let Some((_, Hint::Refutation(last))) = it.hints.last_mut() else {
                panic!("no refutation")
            };
            *last = new(last);
        })
    };
    let shortened = |refutation: &Refutation| match refutation {
        Refutation::Choice(index, cases) => Refutation::Choice(*index, cases[1..].to_vec().into()),
        Refutation::Split(at, cases) => Refutation::Split(at.clone(), cases[1..].to_vec().into()),
        Refutation::Negative(_) => Refutation::Choice(99, [].into()),
    };
    let bare = |_: &Refutation| Refutation::Negative(Rc::new(Inference::Given(0)));
    vec![changed(proof, |it| drop(it.hints.pop())), replaced(&shortened), replaced(&bare)]
}

#[test]
fn arithmetic() {
    for [right, wrong] in [
        ["a + 2 <= c when a < b, b < c", "a + 3 <= c when a < b, b < c"],
        ["a / 2 + (a + 1) / 2 == a", "a / 2 + (a + 2) / 2 == a"],
        ["a * b >= a when a >= 0, b >= 1", "a * b >= a when a >= -1, b >= 1"],
        ["bit_and(a, b) <= c when 0 <= a, a <= c", "bit_or(a, b) <= c when 0 <= a, a <= c"],
    ] {
        let claim = |name, text| format!("claim {name}(a: Int, b: Int, c: Int): {text}\n");
        assert_rejected(&(claim("right", right) + &claim("wrong", wrong)), spoilt);
    }
}

#[test]
fn cases_bits_and_lists() {
    for (binders, right, wrong) in [
        ("p: Bool, q: Bool", "p || !p || q", "p || p || q"),
        ("a: Int, b: Int", "bit_and(a, bit_or(a, b)) == a", "bit_and(a, bit_xor(a, b)) == a"),
        (
            "x: List(Int), y: List(Int)",
            "[..x, ..[], ..y] == [..x, ..y]",
            "[..y, ..[], ..x] == [..x, ..y]",
        ),
    ] {
        let text = format!("claim right({binders}): {right}\nclaim wrong({binders}): {wrong}");
        assert_rejected(&text, |proof| vec![Proof { steps: proof.steps / 2, ..proof.clone() }]);
    }
}

#[test]
fn contracts() {
    let text = "fun count(List(Int)) -> Int | count([]) = 0 | count([_, ..xs]) = 1 + count(xs)
        claim right(xs: List(Int)): count(xs) >= 0
        claim wrong(xs: List(Int)): count(xs) >= 1";
    let positive = Condition::AtLeast(vec![(1, Measure::Value(1))], 1.into());
    let filled = Condition::AtLeast(vec![(1, Measure::Length(0))], 1.into());
    assert_rejected(text, |proof| {
        vec![
            changed(proof, |it| it.contracts[0].wanted.push(positive.clone())),
            changed(proof, |it| it.contracts[0].given.push(filled.clone())),
            changed(proof, |it| it.contracts[0].wanted.clear()),
            changed(proof, |it| it.contracts.clear()),
        ]
    });
}

#[test]
fn induction_needs_termination() {
    let document =
        load("fun spin(Int) -> Int | spin(n) = spin(n)\nclaim c(n: Int): spin(n) < spin(n)");
    let goal = &goals(&document)[0];
    let engine = engine(&document);
    let prover = Prover::new(document.program(), &|_| true, engine.budget(), Effort::QUICK);
    let proof = prover.prove(goal).expect("anything holds of a result that never comes");
    assert!(!proof.check(document.program(), goal, &|_| false));
}

#[test]
fn shapes() {
    assert!(ranges(&tour("[4, 7]", "c + sum(ws)", "c"), |prover, reach, found| {
        let found = found.unwrap();
        found.check(prover, reach) && found.flawed().iter().all(|it| !it.check(prover, reach))
    }));
}
