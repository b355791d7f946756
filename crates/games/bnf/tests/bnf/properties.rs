//! Random grammars, with empty, unit, cyclic and unproductive rules, on random texts.

use std::collections::BTreeSet;

use lopper_bnf::{
    Grammar, GrammarFile, Measure, Nonterminal, Optimum, Options, Parse, Problem, Step, Symbol,
    Terminal, Wanted, parse, search,
};
use lopper_limits::{Budget, Limits};
use lopper_search::Method;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;

use crate::{
    EXPRESSIONS, JSON, ONE, chart, config, cost, edit_distance, read, repaired, try_read,
    with_problem,
};

const NONTERMINALS: [&str; 3] = ["S", "T", "U"];
const LIST: Wanted = Wanted::UpTo(60);

fn grammars() -> impl Strategy<Value = GrammarFile> {
    let symbols = vec(select(&["S", "T", "U", "'a'", "'bb'", "'a'", "NUMBER"][..]), 0..4);
    vec(vec(symbols, 1..4), 3).prop_filter_map("the start symbol derives no text", |rules| {
        let right = |alternatives: &[Vec<&str>]| {
            Vec::from_iter(alternatives.iter().map(|it| it.join(" "))).join(" | ")
        };
        let lines =
            NONTERMINALS.iter().zip(&rules).map(|(left, it)| format!("{left} ::= {}\n", right(it)));
        try_read("bnf", &String::from_iter(lines), &Options::default()).ok()
    })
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

/// Checks what is found at a limit that comes before any other pass has ended.
fn check_beam(problem: &Problem<'_>) {
    let found =
        parse(problem, &Budget::start(Limits { max_steps: Some(0), ..Limits::default() })).unwrap();
    let (best, least) = (found.optimum.unwrap(), chart(problem).cost);
    check_tree(problem, &best.parses[0], best.cost);
    assert!(found.stopped.unwrap().lower_bound <= least && least <= best.cost);
}

/// Checks that the chart and a search of the game find the same.
pub fn check_twins(problem: &Problem<'_>, method: Method, is_cached: bool) {
    let searched = search(problem, method, is_cached, &Budget::default()).unwrap().optimum;
    let summary = |optimum: Optimum| {
        optimum.parses.iter().for_each(|parse| check_tree(problem, parse, optimum.cost));
        let (count, mut parses) = (optimum.parses.len(), optimum.parses);
        parses.sort();
        let is_whole = problem.wanted != Wanted::One && !optimum.has_more;
        (optimum.cost, count, is_whole.then_some(parses))
    };
    assert_eq!(summary(chart(problem)), summary(searched.unwrap()));
}

proptest! {
    #![proptest_config(config(400))]

    #[test]
    fn the_cost_of_edits_is_the_distance_to_the_language(file in grammars(), text in small_texts(4)) {
        const LONGEST: usize = 5;
        with_problem(&file, &text, (Measure::Edits, Wanted::One), |problem| {
            let near = language(&file.grammar, file.start, LONGEST);
            let distance = near.iter().map(|target| edit_distance(problem.tokens, target, |token, it| token.terminals.contains(it))).min();
            // A longer text lies at least this far off.
            let horizon = (LONGEST + 1).saturating_sub(problem.tokens.len());
            let cost = chart(problem).cost as usize;
            assert!(distance.is_none_or(|it| cost <= it));
            assert!(Some(cost) == distance || cost >= horizon);
        });
    }

    #[test]
    fn a_beam_and_its_bound_enclose_the_cost(file in grammars(), text in small_texts(12), measure in measures()) {
        with_problem(&file, &text, (measure, Wanted::One), check_beam);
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
        let (file, text) = (read(JSON), words.concat());
        let repaired = repaired(&file, &text);
        prop_assert_eq!(cost(&file, &repaired), 0, "{}", repaired);
        with_problem(&file, &text, ONE, check_beam);
    }
}
