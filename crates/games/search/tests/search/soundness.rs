//! Every sound mix of pruning, caching, ordering and threads gives the value by definition.

use lopper_search::Method::{
    AlphaBeta, Exhaustive, Gathered, Ginsberg, LatticeStrong, LatticeWeak, Tropical,
};
use lopper_search::{Algebra, Helper, Method, Options, Policy, Searcher, Turn};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};

use crate::algebras::{self, Operations};
use crate::game::{Graph, Value, graphs};

const TROPICAL: &[Method] = &[Exhaustive, Tropical, Gathered];
pub const ALL: &[Method] =
    &[Exhaustive, Tropical, Gathered, AlphaBeta, Ginsberg, LatticeWeak, LatticeStrong];

#[derive(Clone, Debug)]
struct Mix {
    options: Options,
    policy: Policy,
    depth: usize,
    threads: usize,
    is_bare: bool,
}

fn mixes(methods: &'static [Method]) -> impl Strategy<Value = Mix> {
    let table = prop::sample::select(&[0, 0, 1, 3, 1000, 1000][..]);
    let policy = prop::sample::select(&[Policy::FirstMinimal, Policy::AllMinimals][..]);
    let depth = prop::option::weighted(0.3, 0..6_usize);
    let threads = prop_oneof![5 => Just(1), 1 => 2..5_usize];
    let flags = (prop::bool::weighted(0.3), prop::bool::weighted(0.3));
    (prop::sample::select(methods), table, policy, depth, threads, flags).prop_map(
        |(method, table, policy, depth, threads, (ordering, is_bare))| {
            let options = Options::new(method).table(table).policy(policy).ordering(ordering);
            let options =
                depth.map_or(options, |depth| options.depth(depth)).grain(2).adaptive(table == 3);
            Mix { options, policy, depth: depth.unwrap_or(usize::MAX), threads, is_bare }
        },
    )
}

fn check<V: Value>(
    algebra: &Operations<V>,
    payoffs: impl Strategy<Value = V>,
    methods: &'static [Method],
) {
    let config =
        Config { rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() };
    let config = Config { cases: 4 * config.cases, ..config };
    let result = TestRunner::new(config).run(&(graphs(payoffs), mixes(methods)), |(game, mix)| {
        let algebra = if mix.is_bare { algebra.bare() } else { algebra.clone() };
        let game = Graph { dawdles: mix.threads > 1, ..game };
        let mut searcher = Searcher::new(game.clone(), algebra.clone(), mix.options);
        let start = |helper: Helper<V>| drop(helper.assist(game.clone(), algebra.clone(), 0));
        let solution = searcher.in_parallel(&0, mix.threads, start, |it| it.solve(&0)).unwrap();
        prop_assert_eq!(&solution.value, &game.value(&algebra, 0, mix.depth));
        if solution.horizon.is_none() {
            prop_assert_eq!(&solution.value, &game.value(&algebra, 0, usize::MAX));
        }
        searcher.arena_mut().dawdles = false;
        check_moves(&mut searcher, &game, &algebra, &mix)?;
        // What the table holds by now must serve other roots too.
        for root in 1..5 {
            let value = searcher.solve(&root).unwrap().value;
            prop_assert_eq!(value, game.value(&algebra, root, mix.depth));
        }
        Ok(())
    });
    result.unwrap_or_else(|failure| panic!("{failure}"));
}

fn check_moves<V: Value>(
    searcher: &mut Searcher<Graph<V>, Operations<V>>,
    game: &Graph<V>,
    algebra: &Operations<V>,
    mix: &Mix,
) -> Result<(), TestCaseError> {
    let goal = game.value(algebra, 0, mix.depth);
    let at_most = |a: &V, b: &V| algebra.plus(a, b) == Ok(a.clone());
    let is_best = |&step: &usize| {
        let value = game.value(algebra, step, mix.depth - 1);
        let ties = at_most(&value, &goal) && at_most(&goal, &value);
        value == goal || (mix.policy == Policy::AllMinimals && ties)
    };
    let moves: Vec<_> = game.vertices[0].moves.iter().copied().filter(|_| mix.depth > 0).collect();
    let most = if mix.policy == Policy::AllMinimals { usize::MAX } else { 1 };
    let best: Vec<_> = moves.iter().copied().filter(is_best).take(most).collect();
    let found: Vec<_> = searcher.best_moves(&0).unwrap().iter().map(|it| it.step).collect();
    prop_assert_eq!(found, &best[..]);

    let found: Vec<_> =
        searcher.strategy_at(&0, &goal, 0).unwrap().iter().map(|it| it.step).collect();
    let chooses = game.vertices[0].turn == Turn::P && !best.is_empty();
    prop_assert_eq!(found, if chooses { best } else { moves });

    let mut from = 0;
    for (ply, choice) in searcher.best_line(&0).unwrap().iter().enumerate() {
        prop_assert!(game.vertices[from].moves.contains(&choice.step));
        prop_assert_eq!(&game.value(algebra, choice.step, mix.depth - ply - 1), &goal);
        from = choice.step;
    }
    Ok(())
}

#[test]
fn on_a_chain() {
    check(&algebras::min_max(), 0..6_u64, ALL);
}

#[test]
fn on_sets() {
    check(&algebras::sets(4), 0..16_u64, ALL);
}

#[test]
fn on_costs() {
    check(&algebras::min_plus(), 0..6_u64, TROPICAL);
}

#[test]
fn on_costs_that_are_partly_ordered() {
    check(&algebras::pairs(), (0..4_u64, 0..4_u64), TROPICAL);
}

fn words() -> impl Strategy<Value = String> {
    prop::sample::select(&["", "a", "b", "c", "ab", "ba"][..]).prop_map(String::from)
}

#[test]
fn where_times_does_not_commute() {
    check(&algebras::strings(), words(), TROPICAL);
}

#[test]
fn where_neither_operation_commutes() {
    check(&algebras::witnesses(), (0..3_u64, words()), TROPICAL);
}

#[test]
fn without_any_law() {
    check(&algebras::lawless(), 0..1009_u64, &[Exhaustive]);
}
