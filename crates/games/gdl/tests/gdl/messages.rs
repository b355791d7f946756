//! What is said of sheets that are wrong.

use lopper_gdl::{Fault, Reasoner, Sheet};
use lopper_play::{Game, Role};
use lopper_source::{Diagnostics, Source};

use crate::reasoners;

/// The errors of each sheet, or else its warnings.
fn messages(texts: &[&str]) -> String {
    let said = |text: &&str| match Sheet::read(&Source::new("game.kif", *text).unwrap()) {
        Err(errors) => errors.render(false),
        Ok(sheet) => {
            let each =
                sheet.warnings().iter().map(|it| Diagnostics::from(it.clone()).render(false));
            each.collect::<String>() + "(accepted)\n"
        }
    };
    texts.iter().map(said).collect::<Vec<_>>().join("\n")
}

#[test]
fn syntax() {
    insta::assert_snapshot!(messages(&[
        "(role a)\n(<= p (q) ; )\n(<= q r)",
        "(role a))",
        "(role ?)",
        "(role a\u{200b})",
        &"(f ".repeat(600),
        "()\n?x\n(?p a)\n((p) a)\n(<=)\n(<= p ?x)\n(p ())",
        "(true p)\n(does a b)\n(<= (not p) q)\n(<= p (<= q r))",
        "(legal a)\n(<= p (not q r))\n(<= p (distinct a))\n(terminal now)",
        "; nothing",
        "(role a)\n(p 1)\n(p 1 2)\n(legal a (m 1))\n(legal a (m 1 2))",
    ]));
}

#[test]
fn rules_without_a_meaning() {
    insta::assert_snapshot!(messages(&[
        "(role a)\n(<= (legal a (go ?x)) (true p))",
        "(role a)\n(<= terminal (not (true (cell ?x))))",
        "(role a)\n(<= terminal p)\n(<= p (not q))\n(<= q p)",
        "(role a)\n(<= (goal a 0) (not (goal a 100)))\n(<= (goal a 100) (not (goal a 0)))",
        "(role a)\n(<= terminal (does a quit))\n(<= (init p) (true q))",
        "(role a)\n(<= (legal a wait) (not quit))\n(<= quit (does a quit))",
    ]));
}

#[test]
fn recursions_that_need_not_end() {
    insta::assert_snapshot!(messages(&[
        "(role a)\n(<= (odd (s ?n)) (even ?n))\n(<= (even ?n) (odd ?n))",
        "(role a)\n(<= (up (c ?m)) (up ?n) (not (distinct ?m ?n)))",
        "(role a)\n(<= (num ?m) (num ?n) (not (distinct ?m (s ?n))))",
        "(role a)\n(after ?n (s ?n))\n(<= (num ?m) (num ?n) (after ?n ?m))",
        "(role a)\n(<= (p ?x (f ?x)) (p ?x ?x))\n(<= (p ?y ?y) (p ?x ?y))",
        "(role a)\n(<= (num (s ?n)) (num ?n) (small ?n))",
    ]));
}

#[test]
fn sheets_that_are_invalid_but_playable() {
    insta::assert_snapshot!(messages(&[
        "(role a)\n(<= (legal ?p wait) (or p q))",
        "(role a)\n(<= (path ?x ?z) (path ?x ?y) (path ?y ?z))",
        "(role a)\n(<= (legal a (copy ?m)) (legal b (play ?m)))",
    ]));
}

#[test]
fn flaws_in_a_state() {
    let said = |game: &mut Reasoner| {
        let state = game.initial().unwrap();
        let results = [
            game.legal_moves(&state, Role(0), &mut Vec::new()),
            game.goal(&state, Role(0)).map(drop),
            game.goal(&state, Role(1)).map(drop),
            game.goal(&state, Role(2)).map(drop),
            game.read_state("(at ?x)").map(drop),
        ];
        let texts = results.map(|result| match result {
            Err(Fault::Rules(flaw)) => Diagnostics::from(flaw.diagnostic()).render(false),
            other => panic!("{other:?}"),
        });
        texts.concat()
    };
    let text = "(role a) (role b) (role c) (init (at 1)) (goal b much) (goal c 70) (goal c 8)";
    let [ground, direct] = reasoners(text).each_mut().map(said);
    assert_eq!(ground, direct);
    insta::assert_snapshot!(ground);
}

#[test]
fn both_reasoners_blame_the_same_goal() {
    for mut game in reasoners("(role p) (goal p b) (goal p a) (goal p c)") {
        let state = game.initial().unwrap();
        let Err(Fault::Rules(flaw)) = game.goal(&state, Role(0)) else { panic!("it has no flaw") };
        assert!(flaw.to_string().starts_with("`p` has the goal `a`, which is not"), "{flaw}");
    }
}
