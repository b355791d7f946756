//! Games that are deep, endless or large, and searches that fail.

use std::sync::atomic::{AtomicU64, Ordering};

use lopper_search::{
    Arena, Error, Helper, Method, MinMax, MinPlus, Options, Parallel, Searcher, Turn,
};

use crate::soundness::ALL;

/// A game on numbers, given by functions.
#[derive(Clone)]
struct Numbers {
    moves: fn(u64) -> Vec<u64>,
    turn: fn(u64) -> Turn,
    payoff: fn(u64) -> Result<u64, u64>,
    /// The polls that it survives.
    patience: u64,
}

fn by_parity(number: u64) -> Turn {
    if number.is_multiple_of(2) { Turn::P } else { Turn::O }
}

fn numbers(moves: fn(u64) -> Vec<u64>) -> Numbers {
    Numbers { moves, turn: by_parity, payoff: |at| Ok(at * 7919 % 1009), patience: u64::MAX }
}

/// A tree with three moves at each position.
fn ternary<const PLIES: u32>() -> Numbers {
    let moves = |at| (0..3).map(|it| 3 * at + it).filter(|_| at < 3_u64.pow(PLIES)).collect();
    Numbers { turn: |at| by_parity(at.ilog(3).into()), ..numbers(moves) }
}

impl Arena for Numbers {
    type Position = u64;
    type Move = u64;
    type Value = u64;
    type Error = u64;

    fn moves(&mut self, &at: &u64, moves: &mut Vec<u64>) -> Result<(), u64> {
        moves.extend((self.moves)(at));
        Ok(())
    }

    fn play(&mut self, _: &u64, &to: &u64) -> Result<u64, u64> {
        Ok(to)
    }

    fn turn(&mut self, &at: &u64) -> Result<Turn, u64> {
        Ok((self.turn)(at))
    }

    fn payoff(&mut self, &at: &u64) -> Result<u64, u64> {
        (self.payoff)(at)
    }

    fn poll(&mut self) -> Result<(), u64> {
        self.patience = self.patience.checked_sub(1).ok_or(0_u64)?;
        Ok(())
    }
}

impl Parallel for Numbers {
    type Packed = u64;

    fn pack(&value: &u64) -> u64 {
        value
    }

    fn unpack(&packed: &u64) -> u64 {
        packed
    }
}

#[test]
fn a_deep_game_needs_no_large_stack() {
    let game = numbers(|at| if at == 0 { vec![] } else { vec![0, at - 1] });
    for options in [Options::new(Method::Exhaustive), Options::new(Method::Exhaustive).table(100)] {
        let mut searcher = Searcher::new(game.clone(), MinMax, options);
        assert_eq!(searcher.solve(&50_000).unwrap().value, 0);
        assert_eq!(searcher.stats().leaves, 50_001);
    }
}

#[test]
fn a_cycle_is_reported_and_leaves_the_searcher_fit_for_use() {
    let game = numbers(|at| if at < 200 { vec![100 + (at + 1) % 100] } else { vec![] });
    for (&method, table) in ALL.iter().zip([0, 10].into_iter().cycle()) {
        let mut searcher = Searcher::new(game.clone(), MinMax, Options::new(method).table(table));
        assert!(matches!(searcher.solve(&0), Err(Error::Cycle(100..200))));
        assert_eq!(searcher.solve(&1009).unwrap().value, 0);
    }
    let mut limited = Searcher::new(game, MinMax, Options::new(Method::AlphaBeta).depth(500));
    assert_eq!(limited.solve(&0).unwrap().horizon, Some(500));
}

#[test]
fn a_table_bounds_how_often_a_position_is_searched() {
    // P pays for a stride of 1 to 4 with a leaf, and the dear strides come first.
    let moves = |at: u64| match (at % 2, at / 8) {
        (0, 1..1000) => vec![at + 1, at + 3, at + 5, at + 7],
        (1, _) => vec![(1 << 20) + 2 * at, (at / 8 + 1 + at % 8 / 2) * 8],
        _ => vec![],
    };
    let solve = |method| {
        let mut searcher =
            Searcher::new(numbers(moves), MinPlus, Options::new(method).table(1 << 16));
        (searcher.solve(&8).unwrap().value, searcher.stats().positions)
    };
    let (exact, once) = solve(Method::Exhaustive);
    for (value, positions) in [Method::Tropical, Method::Gathered].map(solve) {
        assert_eq!(value, exact);
        assert!(positions <= 4 * once, "{positions} against {once}");
    }
}

#[test]
fn deepening_ends_with_the_exact_value_or_keeps_the_last_round() {
    let options = Options::new(Method::AlphaBeta);
    let solve = |options| Searcher::new(ternary::<9>(), MinMax, options).solve(&1).unwrap();
    for patience in [1, u64::MAX] {
        let game = Numbers { patience, ..ternary::<9>() };
        let mut rounds = Vec::new();
        let outcome = Searcher::new(game, MinMax, options.table(1 << 16)).deepen(&1, |_, round| {
            rounds.push(round.clone());
            Ok(())
        });
        assert_eq!(outcome, if patience == 1 { Err(Error::Game(0)) } else { Ok(solve(options)) });
        assert!(rounds.len() > 3);
        for round in rounds {
            assert_eq!(round, solve(round.horizon.map_or(options, |depth| options.depth(depth))));
        }
    }
}

#[test]
fn deepening_a_narrow_game_is_not_quadratic() {
    let game = numbers(|at| at.checked_sub(1).into_iter().collect());
    let mut searcher = Searcher::new(game, MinMax, Options::new(Method::AlphaBeta));
    assert_eq!(searcher.deepen(&5000, |_, _| Ok(())).unwrap().horizon, None);
    assert!(searcher.stats().positions < 20 * 5000, "{:?}", searcher.stats());
}

#[test]
fn an_error_counts_only_where_one_thread_would_meet_it() {
    static HELPED: AtomicU64 = AtomicU64::new(0);
    let game = Numbers {
        payoff: |at| {
            std::thread::yield_now();
            if at % 1000 == 0 { Err(at) } else { Ok(at * 7919 % 1009) }
        },
        ..ternary::<8>()
    };
    let start = |helper: Helper<u64>| {
        HELPED.fetch_add(1, Ordering::Relaxed);
        helper.assist(game.clone(), MinMax, 1);
    };
    let mut searcher =
        Searcher::new(game.clone(), MinMax, Options::new(Method::Exhaustive).grain(5));
    // Whether a helper wakes in time is up to the system.
    while HELPED.load(Ordering::Relaxed) < 10 {
        assert_eq!(searcher.in_parallel(&1, 3, start, |it| it.solve(&1)), Err(Error::Game(7000)));
    }
}

#[test]
fn an_adaptive_table_withdraws_from_a_tree_and_returns_for_what_is_shared() {
    // A large tree, and then 2^50 ways along a chain of 50 positions.
    const CHAIN: u64 = 1 << 40;
    let moves = |at| match at {
        0 => vec![1, CHAIN + 50],
        1..0x2_0000 => vec![2 * at, 2 * at + 1],
        _ if at > CHAIN => vec![at - 1; 2],
        _ => vec![],
    };
    let options = Options::new(Method::Exhaustive).table(1 << 20).thrifty(true);
    let mut searcher =
        Searcher::new(Numbers { patience: 1000, ..numbers(moves) }, MinPlus, options);
    searcher.solve(&0).unwrap();
    let before = searcher.stats().hits;
    searcher.solve(&0xffff).unwrap();
    assert_eq!(searcher.stats().hits, before, "the end of the tree is not in the table");
}
