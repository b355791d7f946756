//! What prints parses back.

use std::io;

use lopper_formats::Document;
use lopper_heap::Term;
use lopper_program::Expr;
use lopper_signature::{Builtin, Signature, special, unknown};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};

use crate::load;

const FILE: &str = "data Nat = Z | S(Nat)\ndata Pair = Pair(Int, Nat)\nfun k() -> Int\n\
                    fun curry(Int) -> (Int) -> Int\nprivate fun min(a) -> Int";

/// The term, with nothing evaluated.
fn to_term(signature: &Signature, expr: &Expr) -> Term {
    let args: Vec<_> = expr.children().iter().map(|arg| to_term(signature, arg)).collect();
    match expr {
        Expr::Unknown(name) => unknown(name),
        Expr::Literal(literal) => literal.to_term(),
        Expr::Unapplied(symbol) => signature.unapplied(*symbol),
        Expr::App(symbol, _) if *symbol == Builtin::Apply.symbol() => {
            special(Builtin::Apply, &args)
        }
        Expr::App(symbol, _) => signature.app(*symbol, args),
        Expr::Var(_) | Expr::Let(..) => unreachable!("a term has no `let`"),
    }
}

fn read(document: &Document, text: &str) -> Option<Term> {
    let query = document.query("-e", text, None).ok()?;
    Some(to_term(document.program().signature(), &query.expr))
}

/// Terms of type `Int`, with brackets around every part.
fn integers() -> impl Strategy<Value = String> {
    let string = |text: Vec<char>| {
        let escaped: String = text.iter().flat_map(|it| it.escape_unicode()).collect();
        format!("min(\"{escaped}\")")
    };
    let leaf = prop_oneof![
        (-3..3_i32).prop_map(|n| n.to_string()),
        any::<i128>().prop_map(|n| n.to_string()),
        prop::collection::vec(any::<char>(), 0..4).prop_map(string),
        prop::sample::select(
            &["?x", "k()", "min(S(S(Z)))", "min(S(?n))", "min(S)", "min(abs)"][..]
        )
        .prop_map(String::from),
    ];
    const FORMS: &[&str] = &[
        "A + B",
        "A - B",
        "A * B",
        "A / B",
        "A % B",
        "-A",
        "<|A|>",
        "prelude.min(A, B)",
        "bit_and(A, B)",
        "curry(A)(B)",
        "?f(A, B)",
        "(if ?c then ?g else abs)(A)",
        "if A < B then C else A",
        "if (A == B) != !(B >= C) then A else B",
        "if ?c && A <= B || !?d then B else C",
        "min([A, B])",
        "min([A, ..?xs])",
        "min([..[A], B, ..?xs, ..[]])",
        "min(Pair(A, Z))",
        "min(prelude.Pair(<|A|>, [[]]))",
    ];
    leaf.prop_recursive(4, 24, 3, |inner| {
        (prop::sample::select(FORMS), [inner.clone(), inner.clone(), inner]).prop_map(
            |(form, parts)| {
                let fill =
                    |c: char| "ABC".find(c).map_or(c.into(), |at| format!("({})", parts[at]));
                form.chars().map(fill).collect()
            },
        )
    })
}

#[test]
fn what_prints_parses_back_and_has_no_bracket_to_spare() {
    let document = load("a.lop", FILE);
    let config =
        Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() };
    let property = |text: String| {
        let term = read(&document, &text).expect("the generated term is well typed");
        let shown = document.printer().show(&term);
        prop_assert_eq!(read(&document, &shown), Some(term.clone()), "{}", shown);
        if shown.len() < 60 && !shown.contains('"') {
            let mut open = Vec::new();
            for (at, bracket) in shown.match_indices(['(', ')']) {
                if bracket == "(" {
                    open.push(at);
                    continue;
                }
                let from = open.pop().unwrap();
                let without = [&shown[..from], &shown[from + 1..at], &shown[at + 1..]].concat();
                prop_assert_ne!(read(&document, &without), Some(term.clone()), "{}", shown);
            }
        }
        Ok(())
    };
    TestRunner::new(config).run(&integers(), property).unwrap();
}

#[test]
fn terms_print_as_people_write_them() {
    let document = load("a.lop", FILE);
    for text in [
        "[1, -2, ..?xs]",
        "Pair(k(), S(S(Z)))",
        "map(S, ?ns)",
        "(?a + 1) * ?b - (?c - -1)",
        "(if ?c then 1 else 2) + if ?c then 3 else 4",
        r#""a\"b\\c\n\u{7}é""#,
    ] {
        assert_eq!(document.printer().show(&read(&document, text).unwrap()), text);
    }
}

#[test]
fn a_huge_term_streams_until_the_writer_fails() {
    let document = load("a.lop", FILE);
    let (zero, printer) = (read(&document, "Z").unwrap(), document.printer());
    let tower = |height| zero.raised(document.constructor("S").unwrap(), height).unwrap();
    assert!(printer.show(&tower(200_001)) == "S(".repeat(200_001) + "Z" + &")".repeat(200_001));

    let doubled =
        (0..100).fold(Term::int(1), |it, _| special(Builtin::Multiply, &[it.clone(), it]));
    for huge in [tower(1 << 40), doubled] {
        let failure = printer.write(&huge, &mut &mut vec![0; 300_000][..]).unwrap_err();
        assert_eq!(failure.kind(), io::ErrorKind::WriteZero);
        let brief = printer.brief(&huge);
        assert!(brief.ends_with("...") && brief.len() < 300);
    }
    assert_eq!(printer.brief(&tower(1)), "S(Z)");
}
