//! Inputs too deep for a thread's stack, or too large for anything but linear time.

use lopper_formats::load_text;
use lopper_language::Options;

use crate::{definition, load, typed};

const DEEP: usize = 20_000;

fn nested(open: &str, core: &str, close: &str, depth: usize) -> String {
    [&open.repeat(depth), core, &close.repeat(depth)].concat()
}

#[test]
fn deep_terms_parse_type_print_and_drop() {
    let document = load("a.lop", "");
    for (term, ty) in [
        (nested("Some(", "?x", ")", DEEP), nested("Option(", "a", ")", DEEP)),
        (nested("[", "1", "]", DEEP), nested("List(", "Int", ")", DEEP)),
        (nested("", "1", " + 1", DEEP), "Int".into()),
        (nested("if ?c then ", "1", " else 2", DEEP), "Int".into()),
        (format!("[{}]", nested("", "1", ", 1", DEEP)), "List(Int)".into()),
    ] {
        assert!(typed(&document, &term) == format!("{term} : {ty}"));
    }
}

#[test]
fn deep_patterns_and_trees_load() {
    let pattern = nested("S(", "x", ")", DEEP);
    let document = load("a.lop", &format!("data N = S(N)\nfun f(N) -> N | f({pattern}) = x"));
    assert!(definition(&document, "f").contains(&pattern));

    let term = nested("s(", "(z)", ")", DEEP);
    let spec = format!("REC-SPEC A\nSORTS\nN\nCONS\nz : -> N\ns : N -> N\nEVAL\n{term}\nEND-SPEC");
    assert_eq!(load("a.rec", &spec).commands()[0].query.expr.descendants().count(), DEEP + 1);

    let tree = load("a.json", &nested("[", "1", "]", DEEP));
    assert_eq!(definition(&tree, "start").matches("Node").count(), DEEP);
}

#[test]
fn types_that_double_are_never_unfolded() {
    let doubling = nested("let x = Pair(x, x) in ", "x", "", 200);
    let document = load("a.lop", &format!("eval let x = ?y in {doubling}"));
    assert_eq!(document.commands()[0].query.ty.size(), u32::MAX as usize);

    let error =
        |text: String| load_text("a.lop", &text, &Options::default()).unwrap_err().to_string();
    assert!(error(format!("eval let x = 1 in let y = {doubling} in y + 1")).len() < 1000);
    let aliases: String =
        (1..99).map(|n| format!("type T{n}(a) = T{0}(T{0}(a))\n", n - 1)).collect();
    assert!(error(aliases + "type T0(a) = Pair(a, a)").contains("more than 10000 symbols"));
}

#[test]
fn nesting_beyond_the_limit_is_refused() {
    let errors =
        load_text("a.lop", &format!("eval {}", "[".repeat(2_000_001)), &Options::default());
    assert!(errors.unwrap_err().to_string().contains("more than 2000000 levels"));
}
