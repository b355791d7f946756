//! What prints reads back, under notations that are made to collide.

use fastrand::Rng;

use super::{evaluate, load};

pub const TYPES: &str = "
    data E = K | L(Int) | V(String) | U(E) | B(E, E) | C(E, E) | T(E, F, E) | S(List(E)) | W(F)
           | Q(Pair(E, F))
    data F = Z | N(F)
    fun g(E) -> E
";

/// Heads of definitions, and their slots. A capital stands for one that holds a list.
const HEADS: [(&str, &str); 19] = [
    ("K", ""),
    ("L(a)", "a"),
    ("V(a)", "a"),
    ("U(a)", "a"),
    ("B(a, b)", "ab"),
    ("C(a, b)", "ab"),
    ("T(a, b, c)", "abc"),
    ("S(a)", "A"),
    ("S(a)", "a"),
    ("W(a)", "a"),
    ("Q(a)", "a"),
    ("Z", ""),
    ("N(a)", "a"),
    ("g(a)", "a"),
    ("Pair(a, b)", "ab"),
    ("[a, ..b]", "ab"),
    ("[..a, ..b]", "ab"),
    ("[]", ""),
    ("a", "A"),
];
const SIGNS: [&str; 22] = [
    "+", "+", "-", "*", "!", "::", ":", ".", "?", "(", ")", "[", "]", ",", "⟨", "⟩", "λ", "if",
    "x", "0", "K", "//",
];

fn pick<T: Copy>(rng: &mut Rng, all: &[T]) -> T {
    all[rng.usize(..all.len())]
}

fn definition(rng: &mut Rng) -> String {
    let (head, slots) = pick(rng, &HEADS);
    let slot = |slot: char| match slot.is_uppercase() {
        true => format!("{}{}...", slot.to_lowercase(), pick(rng, &["", ", ", " + "])),
        false => slot.into(),
    };
    let mut items: Vec<String> = slots.chars().map(slot).collect();
    let least = usize::from(items.is_empty());
    items.extend((0..rng.usize(least..3)).map(|_| pick(rng, &SIGNS).into()));
    rng.shuffle(&mut items);
    let mut template = String::new();
    for item in items {
        let is_bracket = |c| "()[]⟨⟩".contains(c);
        let can_touch = template.ends_with(is_bracket) || item.starts_with(is_bracket);
        template += if can_touch && rng.bool() { "" } else { " " };
        template += &item;
    }
    let fixity =
        pick(rng, &["", "left 60", "right 60", "level 60", "left 70", "right 10", "level 90"]);
    format!("\n  | {head} = `{template}` {fixity}")
}

/// A term of the type `E`. An open one may have unknowns and stuck calls.
pub fn term(rng: &mut Rng, depth: usize, is_open: bool) -> String {
    let leaves =
        ["K", "L(0)", "L(-3)", r#"V("x")"#, r#"V("y")"#, r#"V("a b")"#, "?e", "L(?n + 1)", "V(?s)"];
    let tower = pick(rng, &["Z", "N(Z)", "N(N(Z))"]);
    if depth == 0 {
        return pick(rng, &leaves[..if is_open { 9 } else { 6 }]).into();
    }
    let choice = rng.usize(..if is_open { 11 } else { 8 });
    let mut sub = || {
        let depth = rng.usize(..depth);
        term(rng, depth, is_open)
    };
    match choice {
        0 => format!("U({})", sub()),
        1 => format!("B({}, {})", sub(), sub()),
        2 => format!("C({}, {})", sub(), sub()),
        3 => format!("T({}, {tower}, {})", sub(), sub()),
        4 => format!("S([{}, {}, {}])", sub(), sub(), sub()),
        5 => format!("B(S([]), S([{}]))", sub()),
        6 => format!("C(W({tower}), {})", sub()),
        7 => format!("Q(Pair({}, {tower}))", sub()),
        8 => format!("g({})", sub()),
        9 => format!("S([{}, ..?xs, {}])", sub(), sub()),
        _ => format!("if ?c then ?f({}) else <|{}|>", sub(), sub()),
    }
}

#[test]
fn what_prints_reads_back_under_any_notation() {
    let (mut rng, mut in_notation) = (Rng::with_seed(10), 0);
    for _ in 0..100 {
        let definitions: String = (0..rng.usize(3..12)).map(|_| definition(&mut rng)).collect();
        let document = load(&format!("{TYPES} notation{definitions}"));
        for _ in 0..4 {
            let (meant, ty) = evaluate(&document, &term(&mut rng, 3, true), None);
            let (text, plain) =
                (document.typesetter().show(&meant), document.printer().show(&meant));
            let (read, _) = evaluate(&document, &text, Some(&ty));
            assert!(read == meant, "{plain} prints as {text} under{definitions}");
            in_notation += usize::from(text != plain);
        }
    }
    assert!(in_notation > 200, "only {in_notation} of 400 terms used their notation");
}
