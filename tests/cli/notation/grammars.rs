//! The chart parser beside a plain twin that tries every split, on grammars of operators.

use fastrand::Rng;
use lopper_formats::Document;

use super::{evaluate, load, read};

/// A constructor and its items, where `_` is a slot.
const FORMS: [(&str, &[&str]); 7] = [
    ("A", &["_", "⊕", "_"]),
    ("B", &["_", "⊗", "_"]),
    ("J", &["_", "_"]),
    ("P", &["⊖", "_"]),
    ("M", &["_", "⊖", "_"]),
    ("F", &["_", "†"]),
    ("I", &["⊤", "_", "⊥", "_"]),
];

#[derive(Clone, Copy)]
struct Operator {
    name: &'static str,
    items: &'static [&'static str],
    fixity: Option<(&'static str, u16)>,
}

fn operators(rng: &mut Rng) -> Vec<Operator> {
    let operator = |(name, items)| {
        let fixity = (["left", "right", "level"][rng.usize(..3)], rng.u16(1..5));
        (rng.u8(..4) > 0).then_some(Operator {
            name,
            items,
            fixity: (rng.u8(..6) > 0).then_some(fixity),
        })
    };
    FORMS.into_iter().filter_map(operator).collect()
}

fn document(operators: &[Operator]) -> Document {
    let mut text = String::from(
        "data E = K | A(E, E) | B(E, E) | J(E, E) | P(E) | M(E, E) | F(E) | I(E, E) notation | K = `◇`",
    );
    for Operator { name, items, fixity } in operators {
        let template = items.join(" ").replacen('_', "a", 1).replacen('_', "b", 1);
        let slots = if template.contains('b') { "a, b" } else { "a" };
        let fixity = fixity.map_or(String::new(), |(side, level)| format!("{side} {level}"));
        text += &format!(" | {name}({slots}) = `{template}` {fixity}");
    }
    load(&text)
}

/// Every reading of `tokens` whose level is at least `least`.
fn readings(operators: &[Operator], tokens: &[&str], least: u16) -> Vec<String> {
    let mut all = match tokens {
        ["◇"] => vec!["K".into()],
        ["(", inner @ .., ")"] => readings(operators, inner, 0),
        _ => Vec::new(),
    };
    for operator in operators.iter().filter(|it| it.fixity.is_none_or(|(_, level)| level >= least))
    {
        let args = arguments(operators, operator, 0, tokens);
        all.extend(args.iter().map(|args| format!("{}({})", operator.name, args.join(", "))));
    }
    all
}

/// Every way for the items of `operator` from `item` on to match `tokens`.
fn arguments(
    operators: &[Operator],
    operator: &Operator,
    item: usize,
    tokens: &[&str],
) -> Vec<Vec<String>> {
    let left = operator.items.len() - item;
    if left == 0 || tokens.len() < left {
        return if left == 0 && tokens.is_empty() { vec![Vec::new()] } else { Vec::new() };
    } else if operator.items[item] != "_" {
        let fits = operator.items[item] == tokens[0];
        return if fits {
            arguments(operators, operator, item + 1, &tokens[1..])
        } else {
            Vec::new()
        };
    }
    let least = match operator.fixity {
        Some((side, level)) if item == 0 => level + u16::from(side == "right"),
        Some((side, level)) if left == 1 => level + u16::from(side == "left"),
        _ => 0,
    };
    let mut all = Vec::new();
    for split in 1..=tokens.len() + 1 - left {
        for rest in arguments(operators, operator, item + 1, &tokens[split..]) {
            let firsts = readings(operators, &tokens[..split], least).into_iter();
            all.extend(firsts.map(|first| [vec![first], rest.clone()].concat()));
        }
    }
    all
}

/// The tokens of some term, with brackets at random.
fn tokens(rng: &mut Rng, operators: &[Operator], depth: usize) -> Vec<&'static str> {
    let Some(operator) = rng.choice(operators).filter(|_| depth > 0) else { return vec!["◇"] };
    let is_bracketed = rng.u8(..4) == 0;
    let item = |&item: &&'static str| {
        let depth = rng.usize(..depth);
        if item == "_" { tokens(rng, operators, depth) } else { vec![item] }
    };
    let inner: Vec<_> = operator.items.iter().flat_map(item).collect();
    if is_bracketed { [vec!["("], inner, vec![")"]].concat() } else { inner }
}

#[test]
fn the_chart_finds_the_readings_that_trying_every_split_does() {
    let (mut rng, mut outcomes) = (Rng::with_seed(1), [0; 3]);
    for _ in 0..60 {
        let operators = operators(&mut rng);
        let document = document(&operators);
        for _ in 0..20 {
            let tokens = tokens(&mut rng, &operators, 4);
            if tokens.len() > 11 {
                continue;
            }
            let (all, text) = (readings(&operators, &tokens, 0), format!("`{}`", tokens.join(" ")));
            match (&all[..], read(&document, &text)) {
                ([only], found) => assert_eq!(found.as_ref(), Ok(only), "{text}"),
                (_, found) => assert_eq!(
                    found.expect_err(&text).contains("ambiguous"),
                    !all.is_empty(),
                    "{text}"
                ),
            }
            outcomes[all.len().min(2)] += 1;
        }
    }
    assert!(outcomes.iter().all(|&count| count > 50), "{outcomes:?}");
}

#[test]
fn no_bracket_that_is_printed_can_be_left_out() {
    let (mut rng, mut pairs) = (Rng::with_seed(2), 0);
    for _ in 0..60 {
        let operators = operators(&mut rng);
        let document = document(&operators);
        for _ in 0..10 {
            let tokens = tokens(&mut rng, &operators, 4);
            let unranked: Vec<_> =
                operators.iter().map(|&it| Operator { fixity: None, ..it }).collect();
            let Some(meant) = Some(tokens)
                .filter(|it| it.len() < 10)
                .and_then(|it| rng.choice(readings(&unranked, &it, 0)))
            else {
                continue;
            };
            let text = document.typesetter().show(&evaluate(&document, &meant, None).0);
            assert_eq!(read(&document, &text).as_ref(), Ok(&meant));
            let mut open = Vec::new();
            for (at, bracket) in text.match_indices(['(', ')']) {
                if bracket == "(" {
                    open.push(at);
                    continue;
                }
                let start = open.pop().unwrap();
                let without = [&text[..start], &text[start + 1..at], &text[at + 1..]].join(" ");
                assert_ne!(read(&document, &without).as_ref(), Ok(&meant), "{text}");
                pairs += 1;
            }
        }
    }
    assert!(pairs > 100, "only {pairs} pairs of brackets were printed");
}
