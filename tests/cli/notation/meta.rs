//! Quoting and decoding, added equations and handlers, on every engine.

use fastrand::Rng;
use lopper_formats::Document;
use lopper_limits::Budget;
use lopper_rewrite::{Backend, Engine, Memo, Options};

use super::load;
use super::round_trip::{TYPES, term};

/// The normal form of `text`, which is the same on every engine, and the hits of the last one.
fn run(document: &Document, text: &str) -> (String, u64) {
    let query = document.query("-e", text, None).unwrap_or_else(|it| panic!("{it}"));
    let [reference, tiered, eager] =
        [Backend::Reference, Backend::Tiered, Backend::Eager].map(|backend| {
            let options = Options { backend, memo: Memo::Off, ..Options::default() };
            let engine = Engine::new(document.program(), options, Budget::default());
            let term = engine.unwrapped(engine.normalise(&query).unwrap());
            (document.printer().show(&term), engine.stats().cache_hits)
        });
    assert_eq!([&reference.0, &tiered.0], [&eager.0; 2], "{text}");
    eager
}

/// The built-ins inside functions, so that they are compiled.
const WRAPPERS: &str = "
    import meta
    fun code(a) -> Code | code(x) = quote(x)
    fun value(Code, a) -> a | value(c, x) = decode(c, x)
    fun fits(Code, a) -> Bool | fits(c, x) = decodes(c, x)
";

#[test]
fn decoding_a_quoted_term_gives_it_back() {
    let document =
        load(&format!("{TYPES}{WRAPPERS} fun again(a) -> a | again(x) = value(code(x), x)"));
    let mut rng = Rng::with_seed(3);
    let terms: Vec<_> = (0..300).map(|_| term(&mut rng, 5, false)).collect();
    let list = format!("[{}]", terms.join(", "));
    assert_eq!(run(&document, &format!("map(again, {list})")).0, list);
    assert_eq!(run(&document, &format!("again(code({list})) == quote({list})")).0, "true");
}

#[test]
fn code_is_checked_before_it_is_run() {
    let document = load(&format!("{TYPES}{WRAPPERS}"));
    for (text, result) in [
        (
            "code(Pair([1], N(Z)))",
            r#"Call("Pair", [Items([Integer(1)]), Call("N", [Call("Z", [])])])"#,
        ),
        ("code(abs)", r#"Name("abs")"#),
        ("code(<|-abs(1)|>)", r#"Call("-", [Call("abs", [Integer(1)])])"#),
        ("value(code(<|map(abs, [-1, ..[2 - 4]])|>), [0])", "[1, 2]"),
        ("value(code(<|if 1 < 2 then 3 else 1 / 0|>), 0)", "3"),
        ("value(code(<|[<|1 + 2|>]|>), [0])", "[1 + 2]"),
        (r#"value(Name("min"), max)(1, 2)"#, "1"),
        ("value(code([]), [0])", "[]"),
        ("value(code([1]), [])", "decode(Items([Integer(1)]), [])"),
        (r#"value(Text("1"), 0)"#, r#"decode(Text("1"), 0)"#),
        (r#"fits(Call("N", [Call("K", [])]), Z)"#, "false"),
        (r#"fits(Call("N", []), Z)"#, "false"),
        (r#"fits(Call("Nothing", []), Z)"#, "false"),
        (r#"fits(Call("()", [Name("abs"), Integer(1), Integer(2)]), 0)"#, "false"),
        (r#"fits(Call("?", [Text("x")]), 0)"#, "false"),
        (r#"fits(Items([Integer(1), Text("")]), [0])"#, "false"),
        (r#"fits(Variable("x"), 0)"#, "false"),
        (r#"fits(Name("+"), min)"#, "false"),
    ] {
        assert_eq!(run(&document, text).0, result);
    }
}

#[test]
fn what_a_substitution_could_change_is_stuck() {
    let document = load(&format!("{TYPES}{WRAPPERS}"));
    for (text, result) in [
        ("code([?x])", "quote([?x])"),
        ("code(<|?x + 1|>)", "quote(?x + 1)"),
        ("code(g(K))", "quote(g(K))"),
        ("fits(Integer(?n), 0)", "decodes(Integer(?n), 0)"),
        ("fits(Integer(1), ?x)", "decodes(Integer(1), ?x)"),
    ] {
        assert_eq!(run(&document, text).0, result);
    }
}

#[test]
fn the_program_lists_its_declarations() {
    let document = load("import meta data Box(a) = Box((a) -> Int) fun unbox(Box(b)) -> b");
    let boxed = r#"Data("Box", [Parameter(0)])"#;
    assert_eq!(run(&document, r#"lookup(types(), "Box")"#).0, "Some(1)");
    assert_eq!(
        run(&document, r#"constructors_of("Box")"#).0,
        format!(r#"[Declaration("Box", [Function([Parameter(0)], Data("Int", []))], {boxed})]"#)
    );
    let unbox = format!(r#"contains(functions(), Declaration("unbox", [{boxed}], Parameter(0)))"#);
    assert_eq!(run(&document, &unbox).0, "true");
}

#[test]
fn an_importers_equations_go_around_those_of_its_imports() {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in [
        (
            "a",
            "fun f(Int) -> Int | f(0) = 0 | f(1) = 1 fun all() -> List(Int) | all() = map(f, range(0, 5))",
        ),
        (
            "b",
            r#"import "./a.lop" extend fun f | f(n) = 10 when n < 4 override fun f | f(1) = 11 | f(2) = 12"#,
        ),
        (
            "c",
            r#"import "./b.lop" import "./a.lop" extend fun a.f | f(_) = 20 override fun f | f(2) = 22"#,
        ),
    ] {
        std::fs::write(folder.path().join(name).with_extension("lop"), text).unwrap();
    }
    let document = lopper_formats::load(&folder.path().join("c.lop"), &Default::default()).unwrap();
    assert_eq!(run(&document, "all()").0, "[0, 11, 22, 10, 20]");
}

#[test]
fn a_handler_says_which_calls_are_cached() {
    let hits = |handler: &str| {
        let document = load(&format!(
            "memo fun f(Int) -> Int by keep | f(n) = sum(range(0, n))
             fun keep(Int, Int) -> Option(Bool) {handler}"
        ));
        let (result, hits) = run(&document, "map(f, [1, 1, 2, 2, 2, 900, 900])");
        assert_eq!(result, "[0, 0, 1, 1, 1, 404550, 404550]");
        hits
    };
    assert_eq!(hits("| keep(_, _) = Some(true)"), 4);
    assert_eq!(hits("| keep(_, _) = Some(false)"), 0);
    assert_eq!(hits("| keep(n, _) = Some(n == 2)"), 2);
    assert_eq!(hits("| keep(_, cost) = Some(cost > 500)"), 1);
    assert_eq!(hits("| keep(1, _) = Some(true)"), 2, "by default, only a costly call is cached");
    assert_eq!(hits("| keep(n, _) = Some(f(n + 1000) < 0)"), 4, "and so are the handler's own");
}
