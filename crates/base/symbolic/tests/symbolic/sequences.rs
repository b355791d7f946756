//! Unification and matching of lists against brute force, alone and around AC symbols.

use fastrand::Rng;
use lopper_limits::Work;
use lopper_symbolic::sequence::{list, segment};
use lopper_symbolic::{Axioms, Substitution, Symbol, Term, Theory, Var};

const SUM: Symbol = Symbol(2);
/// Each of the first two variables stands for an element, and each of the others for a list.
const VARIABLES: u32 = 4;

fn theory() -> Theory {
    Theory { has_sequences: true, ..Theory::new([(SUM, Axioms::AssociativeCommutative)]) }
}

fn var(number: u32) -> Term {
    Term::var(Var(number))
}

fn letter(number: u32) -> Term {
    Term::constant(Symbol(number))
}

/// Every list of two letters, up to a length.
fn words(longest: u32) -> Vec<Term> {
    let word = |length, bits: u32| list((0..length).map(|at| letter(bits >> at & 1)));
    (0..=longest).flat_map(|length| (0..1 << length).map(move |bits| word(length, bits))).collect()
}

/// A list in which variables may repeat.
fn pattern(rng: &mut Rng) -> Term {
    let item = |rng: &mut Rng| match rng.u32(..9) {
        number @ 0..2 => var(number),
        number @ 2..6 => segment(var(2 + number % 2)),
        6 => theory().app(SUM, [var(rng.u32(..2)), letter(rng.u32(..2))]),
        _ => letter(rng.u32(..2)),
    };
    list((0..rng.usize(..4)).map(|_| item(rng)))
}

/// Every way to give the variables small values.
fn valuations() -> Vec<Substitution> {
    let elements = vec![letter(0), letter(1), theory().app(SUM, [letter(0), letter(1)])];
    let mut all = vec![Substitution::new()];
    for (choices, number) in [&elements, &elements, &words(2), &words(2)].into_iter().zip(0..) {
        let extended = |old: &Substitution, value: &Term| {
            let mut new = old.clone();
            new.bind(Var(number), value.clone());
            new
        };
        all = all.iter().flat_map(|old| choices.iter().map(|it| extended(old, it))).collect();
    }
    all
}

#[test]
fn every_solution_is_an_instance_of_a_unifier() {
    let (theory, valuations, mut rng) = (theory(), valuations(), Rng::with_seed(1));
    let variables = Term::app(Symbol(9), (0..VARIABLES).map(var));
    let (mut solutions, mut undecided) = (0, 0);
    for _ in 0..300 {
        let (left, right) = (pattern(&mut rng), pattern(&mut rng));
        let work = &mut Work::counted(30_000);
        let Some(unifiers) = theory.unifiers([(&left, &right)], VARIABLES, work) else {
            undecided += 1;
            continue;
        };
        let solves = |it: &&Substitution| theory.instance(&left, it) == theory.instance(&right, it);
        assert!(unifiers.iter().all(|it| solves(&it)), "{left:?} = {right:?}");
        for solution in valuations.iter().filter(solves).step_by(7) {
            let (values, work) = (solution.apply(&variables), &mut Work::counted(usize::MAX));
            let covers = |it| {
                !theory.matchers(&theory.instance(&variables, it), &values, 1, work).is_empty()
            };
            assert!(unifiers.iter().any(covers), "{left:?} = {right:?} by {solution:?}");
            solutions += 1;
        }
    }
    assert!(solutions > 500 && undecided < 30, "{solutions} {undecided}");
}

#[test]
fn the_matchers_are_the_valuations_that_fit() {
    let (theory, valuations, mut rng) = (theory(), valuations(), Rng::with_seed(2));
    for _ in 0..100 {
        let pattern = pattern(&mut rng);
        let term = theory.instance(&pattern, rng.choice(&valuations).unwrap());
        let found = theory.matchers(&pattern, &term, usize::MAX, &mut Work::counted(usize::MAX));
        let fits = |it: &&Substitution| theory.instance(&pattern, it) == term;
        assert!(found.iter().all(|it| fits(&it)));
        for valuation in valuations.iter().filter(fits) {
            let agrees = |it: &Substitution| it.iter().all(|(x, to)| valuation.get(x) == Some(to));
            assert!(found.iter().any(agrees), "{pattern:?} on {term:?} by {valuation:?}");
        }
    }
}

#[test]
fn the_unifiers_of_linear_lists_cover_the_common_instances_and_no_others() {
    let (theory, words, mut rng) = (Theory::SEQUENCES, words(5), Rng::with_seed(3));
    let work = &mut Work::counted(usize::MAX);
    for _ in 0..100 {
        let [one, other] = [0, 4].map(|first| {
            list((first..first + rng.u32(..5)).map(|number| match rng.u32(..4) {
                0 => var(number),
                1 => segment(var(number)),
                kind => letter(kind - 2),
            }))
        });
        let unifiers = theory.unifiers([(&one, &other)], 8, work).unwrap();
        let common: Vec<_> = unifiers.iter().map(|it| theory.instance(&one, it)).collect();
        for word in &words {
            let mut fits = |pattern: &Term| !theory.matchers(pattern, word, 1, work).is_empty();
            assert_eq!(fits(&one) && fits(&other), common.iter().any(fits), "{one:?} {other:?}");
        }
    }
}

#[test]
fn a_list_with_an_opaque_segment_has_no_parts() {
    let stuck = list([letter(0), segment(Term::app(Symbol(5), [var(9)]))]);
    let matchers =
        |pattern| Theory::SEQUENCES.matchers(&pattern, &stuck, 9, &mut Work::counted(999));
    assert_eq!(matchers(var(0)).len(), 1);
    assert_eq!(matchers(list([var(0), segment(var(2))])).len(), 0);
}
