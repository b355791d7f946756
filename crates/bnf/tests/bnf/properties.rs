//! Random grammars, with empty, unit, cyclic and unproductive rules, on random texts.

use std::collections::BTreeSet;

use lopper_bnf::{
    Grammar, GrammarFile, Lexeme, Lexer, Measure, Nonterminal, Optimum, Parse, Problem, Step,
    Symbol, Terminal, Wanted, parse, repair, search,
};
use lopper_limits::Budget;
use lopper_search::Method;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};

use crate::{EXPRESSIONS, JSON, read, with_problem};

const NONTERMINALS: [&str; 3] = ["S", "T", "U"];
const LIST: Wanted = Wanted::UpTo(60);

fn config(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() }
}

fn grammars() -> impl Strategy<Value = GrammarFile> {
    let symbols = vec(select(&["S", "T", "U", "a", "bb", "a", "NUMBER"][..]), 0..4);
    vec(vec(symbols, 1..4), 3).prop_map(|rules| {
        let mut grammar = Grammar::default();
        let lefts = NONTERMINALS.map(|name| grammar.nonterminal(name));
        for (left, alternatives) in lefts.into_iter().zip(rules) {
            for names in alternatives {
                let right = names.into_iter().map(|name| symbol(&mut grammar, name)).collect();
                grammar.add(left, right);
            }
        }
        GrammarFile { grammar, start: lefts[0], warnings: Default::default() }
    })
}

fn symbol(grammar: &mut Grammar, name: &str) -> Symbol {
    match grammar.find(name) {
        Some(nonterminal) => Symbol::Nonterminal(nonterminal),
        None if name == "NUMBER" => Symbol::Terminal(grammar.terminal(Lexeme::Class(name.into()))),
        None => Symbol::Terminal(grammar.terminal(Lexeme::Literal(name.into()))),
    }
}

fn texts(words: &'static [&str], most: usize) -> impl Strategy<Value = String> {
    vec(select(words), 0..=most).prop_map(|words| words.join(" "))
}

fn small_texts(most: usize) -> impl Strategy<Value = String> {
    texts(&["a", "a", "bb", "bb", "7", "?"], most)
}

fn measures() -> impl Strategy<Value = Measure> {
    select(&[Measure::Edits, Measure::Unmatched][..])
}

fn chart(problem: &Problem<'_>) -> Option<Optimum> {
    parse(problem, &Budget::default()).unwrap().optimum
}

/// Every text of the grammar that has at most so many tokens.
fn language(grammar: &Grammar, start: Nonterminal, most: usize) -> BTreeSet<Vec<Terminal>> {
    type Texts = BTreeSet<Vec<Terminal>>;
    let mut known = std::collections::BTreeMap::<Nonterminal, Texts>::new();
    loop {
        let extend = |prefixes: Texts, symbol: &Symbol| -> Texts {
            let own = match symbol {
                Symbol::Terminal(terminal) => Texts::from([vec![*terminal]]),
                Symbol::Nonterminal(it) => known.get(it).cloned().unwrap_or_default(),
            };
            let pairs = prefixes.iter().flat_map(|a| own.iter().map(move |b| (a, b)));
            pairs
                .filter(|(a, b)| a.len() + b.len() <= most)
                .map(|(a, b)| [&a[..], b].concat())
                .collect()
        };
        let texts = |right: &[Symbol]| right.iter().fold(Texts::from([vec![]]), extend);
        let all = |left| (left, grammar.productions(left).flat_map(texts).collect());
        let next = grammar.nonterminals().map(all).collect();
        if next == known {
            return known[&start].clone();
        }
        known = next;
    }
}

/// The fewest deletions and insertions that turn the problem's tokens into `target`.
fn edit_distance(problem: &Problem<'_>, target: &[Terminal]) -> usize {
    let mut row: Vec<usize> = (0..=target.len()).collect();
    for token in problem.tokens {
        let mut next = vec![row[0] + 1];
        for (index, terminal) in target.iter().enumerate() {
            let edited = 1 + row[index + 1].min(next[index]);
            next.push(if token.terminals.contains(terminal) { row[index] } else { edited });
        }
        row = next;
    }
    row[target.len()]
}

/// Checks that a tree reads each token once, keeps to the productions, and costs what it should.
fn check_tree(problem: &Problem<'_>, parse: &Parse, cost: u32) {
    let (mut open, mut read) = (Vec::<(Nonterminal, Vec<Step>)>::new(), 0..);
    for &step in parse.steps() {
        if let Step::Matched(token) | Step::Skipped(token) = step {
            assert_eq!(Some(token), read.next());
        }
        if step == Step::Close {
            let (left, mut children) = open.pop().unwrap();
            let is_error = |step: &Step| matches!(step, Step::Skipped(_) | Step::Gap);
            if problem.measure == Measure::Edits {
                children.retain(|step| !is_error(step));
            } else if !children.is_empty() && children.iter().all(is_error) {
                continue;
            }
            let is = |right: &[Symbol]| {
                right.len() == children.len()
                    && right.iter().zip(&children).all(|(&symbol, &it)| fits(problem, symbol, it))
            };
            assert!(problem.grammar.productions(left).any(is), "{parse:?}");
            continue;
        }
        open.last_mut().into_iter().for_each(|(_, children)| children.push(step));
        if let Step::Open(nonterminal) = step {
            open.push((nonterminal, Vec::new()));
        }
    }
    assert_eq!(read.next(), Some(problem.tokens.len() as u32));
    assert_eq!(parse.faults(problem).iter().map(|fault| fault.cost).sum::<u32>(), cost);
}

fn fits(problem: &Problem<'_>, symbol: Symbol, step: Step) -> bool {
    match (symbol, step) {
        (Symbol::Nonterminal(wanted), Step::Open(found)) => wanted == found,
        (Symbol::Terminal(wanted), Step::Inserted(found)) => wanted == found,
        (Symbol::Terminal(wanted), Step::Matched(token)) => {
            problem.tokens[token as usize].terminals.contains(&wanted)
        }
        _ => false,
    }
}

/// Checks that the chart and a search of the game find the same.
fn check_twins(problem: &Problem<'_>, method: Method, is_cached: bool) {
    let searched = search(problem, method, is_cached, &Budget::default()).unwrap().optimum;
    let summary = |optimum: Optimum| {
        optimum.parses.iter().for_each(|parse| check_tree(problem, parse, optimum.cost));
        let (count, mut parses) = (optimum.parses.len(), optimum.parses);
        parses.sort();
        let is_whole = problem.wanted != Wanted::One && !optimum.has_more;
        (optimum.cost, count, is_whole.then_some(parses))
    };
    assert_eq!(chart(problem).map(summary), searched.map(summary));
}

proptest! {
    #![proptest_config(config(400))]

    #[test]
    fn the_cost_of_edits_is_the_distance_to_the_language(file in grammars(), text in small_texts(4)) {
        const LONGEST: usize = 5;
        with_problem(&file, &text, (Measure::Edits, Wanted::One), |problem| {
            let near = language(&file.grammar, file.start, LONGEST);
            let distance = near.iter().map(|target| edit_distance(problem, target)).min();
            // A longer text lies at least this far off.
            let horizon = LONGEST + 1 - problem.tokens.len();
            let cost = chart(problem).map(|optimum| optimum.cost as usize);
            assert!(distance.is_none() || (cost.is_some() && cost <= distance));
            assert!(cost == distance || cost.is_some_and(|cost| cost >= horizon));
        });
    }

    #[test]
    fn the_chart_finds_what_the_game_does(
        file in grammars(),
        text in small_texts(5),
        measure in measures(),
        wanted in select(&[Wanted::One, LIST][..]),
        method in select(&[Method::Exhaustive, Method::Tropical, Method::Gathered][..]),
    ) {
        with_problem(&file, &text, (measure, wanted), |it| check_twins(it, method, true));
    }
}

proptest! {
    #![proptest_config(config(100))]

    #[test]
    fn so_it_does_on_longer_expressions(
        text in texts(&["1", "x", "+", "*", "(", ")", "if", "then", "else", "let", "=", "in"], 9),
        measure in measures(),
    ) {
        let file = read(EXPRESSIONS);
        with_problem(&file, &text, (measure, LIST), |it| check_twins(it, Method::Gathered, true));
    }

    #[test]
    fn the_game_needs_no_cache(
        text in texts(&["1", "x", "+", "*", "(", ")"], 8),
        method in select(&[Method::Exhaustive, Method::Tropical, Method::Gathered][..]),
    ) {
        let (file, kind) = (read(EXPRESSIONS), (Measure::Unmatched, Wanted::One));
        with_problem(&file, &text, kind, |it| check_twins(it, method, false));
    }

    #[test]
    fn a_repair_is_valid(
        words in vec(select(&["[", "]", "{", "}", ",", ":", "1", "\"", "null", " ", "-"][..]), 0..25),
    ) {
        let (file, text, kind) = (read(JSON), words.concat(), (Measure::Edits, Wanted::One));
        let repaired = with_problem(&file, &text, kind, |problem| {
            let faults = chart(problem).unwrap().parses[0].faults(problem);
            repair(problem, &Lexer::new(&file.grammar), &text, &faults)
        });
        prop_assert_eq!(with_problem(&file, &repaired, kind, chart).unwrap().cost, 0, "{}", repaired);
    }
}
