//! Random grammars with every operator, written in each notation, against their texts by brute
//! force.

use std::collections::BTreeSet;

use lopper_bnf::{Measure, Options, Wanted};
use lopper_search::Method;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;

use crate::properties::check_twins;
use crate::{config, cost, edit_distance, repaired, try_read, with_problem};

const LONGEST: usize = 5;
const NAMES: [&str; 2] = ["s", "t"];

type Texts = BTreeSet<String>;

#[derive(Clone, Debug)]
enum Expr {
    Literal(&'static str),
    /// `a` or `b`
    Class,
    Name(usize),
    Sequence(Vec<Expr>),
    Choice(Vec<Expr>),
    Repeat(Box<Expr>, usize, Option<usize>),
    Except(Box<[Expr; 2]>),
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Notation {
    W3c,
    Iso,
    Abnf,
}

fn compound(leaf: BoxedStrategy<Expr>, depth: u32) -> BoxedStrategy<Expr> {
    let counts = [(0, None), (1, None), (0, Some(1)), (2, Some(2)), (1, Some(3)), (2, None)];
    leaf.prop_recursive(depth, 8, 3, move |inner| {
        prop_oneof![
            vec(inner.clone(), 2..4).prop_map(Expr::Sequence),
            vec(inner.clone(), 2..4).prop_map(Expr::Choice),
            (inner, select(counts.to_vec())).prop_map(|(it, (least, most))| Expr::Repeat(
                it.into(),
                least,
                most
            )),
        ]
    })
    .boxed()
}

fn regular() -> BoxedStrategy<Expr> {
    let literal = select(&["a", "b", "c", "ab", ""][..]).prop_map(Expr::Literal);
    let plain = compound(prop_oneof![4 => literal, 1 => Just(Expr::Class)].boxed(), 2);
    prop_oneof![4 => plain.clone(), 1 => [plain.clone(), plain].prop_map(|it| Expr::Except(it.into()))].boxed()
}

fn grammars() -> impl Strategy<Value = Vec<Expr>> {
    vec(compound(prop_oneof![3 => regular(), 1 => (0..2usize).prop_map(Expr::Name)].boxed(), 2), 2)
}

impl Expr {
    /// `None` if the notation lacks one of its operators.
    fn write(&self, notation: Notation) -> Option<String> {
        use Notation::{Abnf, Iso, W3c};
        let join = |parts: &[Self], sign: &str| {
            let parts = parts.iter().map(|it| it.write(notation)).collect::<Option<Vec<_>>>()?;
            Some(format!("( {} )", parts.join(sign)))
        };
        Some(match (self, notation) {
            (Self::Literal(text), _) => format!("\"{text}\""),
            (Self::Class, Abnf) => "%x61-62".into(),
            (Self::Class, Iso) => "( 'a' | 'b' )".into(),
            (Self::Class, W3c) => "[a-b]".into(),
            (Self::Name(number), _) => NAMES[*number].into(),
            (Self::Sequence(parts), _) => join(parts, if notation == Iso { ", " } else { " " })?,
            (Self::Choice(parts), _) => join(parts, if notation == Abnf { " / " } else { " | " })?,
            (Self::Except(_), Abnf) => return None,
            (Self::Except(both), _) => join(
                &[Self::Sequence(vec![both[0].clone(), Self::Literal("")]), both[1].clone()],
                " - ",
            )?,
            (Self::Repeat(body, least, most), _) => {
                let (body, limit) =
                    (body.write(notation)?, most.map_or(String::new(), |it| it.to_string()));
                match (notation, least, most) {
                    (Abnf, ..) => format!("( {least}*{limit}{body} )"),
                    (W3c, 0, None) => format!("{body}*"),
                    (W3c, 1, None) => format!("{body}+"),
                    (W3c, 0, Some(1)) => format!("{body}?"),
                    (W3c, ..) => format!("{body}{{{least},{limit}}}"),
                    (Iso, _, None) => format!("( {least} * {body}, {{ {body} }} )"),
                    (Iso, _, Some(most)) => {
                        format!("( {least} * {body}, {} * [ {body} ] )", most - least)
                    }
                }
            }
        })
    }

    fn texts(&self, rules: &[Texts]) -> Texts {
        let concat = |a: &Texts, b: &Texts| -> Texts {
            let pairs = a.iter().flat_map(|a| b.iter().map(move |b| (a, b)));
            pairs
                .filter(|(a, b)| a.len() + b.len() <= LONGEST)
                .map(|(a, b)| a.clone() + b)
                .collect()
        };
        let empty = Texts::from([String::new()]);
        match self {
            Self::Literal(text) => [text.to_string()].into(),
            Self::Class => ["a".into(), "b".into()].into(),
            Self::Name(number) => rules[*number].clone(),
            Self::Sequence(parts) => {
                parts.iter().fold(empty, |all, it| concat(&all, &it.texts(rules)))
            }
            Self::Choice(parts) => parts.iter().flat_map(|it| it.texts(rules)).collect(),
            Self::Except(both) => &both[0].texts(rules) - &both[1].texts(rules),
            Self::Repeat(body, least, most) => {
                let body = body.texts(rules);
                let powers = std::iter::successors(Some(empty), |it| Some(concat(it, &body)));
                powers.take(most.unwrap_or(LONGEST) + 1).skip(*least).flatten().collect()
            }
        }
    }
}

/// The start symbol's texts of up to [`LONGEST`] characters.
fn language(rules: &[Expr]) -> Texts {
    let mut known = vec![Texts::new(); rules.len()];
    loop {
        let next = Vec::from_iter(rules.iter().map(|it| it.texts(&known)));
        if next == known {
            return known.swap_remove(0);
        }
        known = next;
    }
}

/// The grammar as a file's extension and text.
fn write(rules: &[Expr], notation: Notation) -> Option<(&'static str, String)> {
    let (extension, defines, end) = match notation {
        Notation::W3c => ("ebnf", "::=", ""),
        Notation::Iso => ("ebnf", "=", ";"),
        Notation::Abnf => ("abnf", "=", ""),
    };
    let line = |(rule, name): (&Expr, _)| {
        Some(format!("{name} {defines} {}{end}\n", rule.write(notation)?))
    };
    Some((extension, rules.iter().zip(NAMES).map(line).collect::<Option<_>>()?))
}

proptest! {
    #![proptest_config(config(300))]

    #[test]
    fn the_cost_is_the_distance_to_the_language(rules in grammars(), texts in vec("[abc]{0,4}", 4)) {
        let language = language(&rules);
        for (extension, grammar) in [Notation::W3c, Notation::Iso, Notation::Abnf].into_iter().filter_map(|it| write(&rules, it)) {
            let read = |characters| try_read(extension, &grammar, &Options { characters, ..Options::default() });
            let (Ok(spelled), Ok(inferred)) = (read(true), read(false)) else {
                prop_assert!(language.is_empty(), "{}", grammar);
                continue;
            };
            for text in &texts {
                let distance = language.iter().map(|it| edit_distance(text.as_bytes(), it.as_bytes(), u8::eq)).min();
                // A longer text lies at least this far off.
                let (found, horizon) = (cost(&spelled, text) as usize, LONGEST + 1 - text.len());
                prop_assert!(distance.is_none_or(|it| found <= it), "{}{}", grammar, text);
                prop_assert!(Some(found) == distance || found >= horizon, "{}{}", grammar, text);
                // Whatever is taken for a token, the texts without blanks stay the same.
                prop_assert_eq!(cost(&inferred, text) == 0, found == 0, "{}{}", grammar, text);
                for file in [&spelled, &inferred] {
                    prop_assert_eq!(cost(file, &repaired(file, text)), 0, "{}{}", grammar, text);
                }
            }
        }
    }
}

proptest! {
    #![proptest_config(config(100))]

    #[test]
    fn the_game_agrees_on_helpers(
        rules in grammars(),
        text in "[abc]{0,3}",
        measure in select(&[Measure::Edits, Measure::Unmatched][..]),
    ) {
        let (extension, grammar) = write(&rules, Notation::W3c).unwrap();
        if let Ok(file) = try_read(extension, &grammar, &Options::default())
            && file.grammar.nonterminals().len() < 10
        {
            with_problem(&file, &text, (measure, Wanted::One), |it| check_twins(it, Method::Gathered, true));
        }
    }
}
