//! An engine that serves one call after another, whatever has stopped it in between.

use lopper_limits::{Budget, Limits};
use lopper_rewrite::Backend::{Eager, Reference, Tiered};
use lopper_rewrite::{Engine, Memo, Options, Relation, Stepper};
use proptest::collection::vec;
use proptest::prop_oneof;

use crate::generate::{FUNCTIONS, RIPENING, SYSTEMS};
use crate::harness::{check, engine, is_small, options, oracle, restart_for};

fn steps(steps: u64) -> Budget {
    Budget::start(Limits { max_steps: Some(steps), ..Limits::default() })
}

/// It polls at every call, so a limit can strike anywhere.
fn polling(backend: lopper_rewrite::Backend, memo: Memo) -> Options {
    Options { stress: true, ..options(backend, memo) }
}

#[test]
fn stopped_calls_spoil_no_later_result() {
    check(22, (FUNCTIONS, vec(0..40u64, 4)), |(source, limits)| {
        let document = source.load();
        let program = document.program();
        let queries = document.commands().iter().map(|command| &command.query);
        let answer =
            |query| Some((query, oracle(program, 2).normalise(query).ok().filter(is_small)?));
        let answers: Vec<_> = queries.filter_map(answer).collect();
        for options in [options(Eager, Memo::All), options(Reference, Memo::All)] {
            let mut engine = engine(program, options);
            for (query, expected) in &answers {
                for &limit in limits {
                    engine.restart(steps(limit));
                    assert!(engine.normalise(query).ok().is_none_or(|found| found == *expected));
                }
                engine.restart(steps(5_000_000));
                assert!(engine.normalise(query).as_ref() == Ok(expected), "{options:?}");
            }
        }
        answers.len()
    });
}

#[test]
fn stopped_steps_spoil_no_later_reduction() {
    const MOST: usize = 30;
    check(23, (prop_oneof![SYSTEMS, RIPENING], vec(0..60u64, 3)), |(source, limits)| {
        let document = source.load();
        let (program, system) = (document.program(), document.system("main").unwrap());
        let mut kept = engine(program, polling(Eager, Memo::All));
        let mut compared = 0;
        for query in document.commands().iter().map(|command| &command.query) {
            let Some(start) = oracle(program, 2).normalise(query).ok().filter(is_small) else {
                continue;
            };
            // Every run starts from the same cells, and so meets the marks that the last one left.
            let reduce = |engine: &Engine<'_>| {
                let relation = Relation::new(engine, system, &query.ty);
                let (mut stepper, mut rules) = (Stepper::new(&relation, start.clone()), Vec::new());
                while rules.len() < MOST && is_small(stepper.term()) {
                    let Some(rule) = stepper.step().ok()? else { break };
                    rules.push(rule);
                }
                Some((rules, stepper.term().clone()))
            };
            let Some(expected) = reduce(&oracle(program, 3)) else { continue };
            for &polls in limits {
                restart_for(&mut kept, polls);
                assert!(reduce(&kept).is_none_or(|found| found == expected));
            }
            kept.restart(steps(5_000_000));
            assert!(reduce(&kept) == Some(expected));
            compared += 1;
        }
        compared
    });
}

#[test]
fn a_restart_clears_the_counts_and_keeps_the_code() {
    let text = "
        data T = Run(Int) | Done(Int)
        fun down(Int) -> Int | down(0) = 0 | down(n) = down(n - 1)
        system main | go: Run(n) => Done(down(n))";
    let document = lopper_formats::load_text("case.lop", text, &Default::default()).unwrap();
    let query = document.query("-e", "Run(100000)", None).unwrap();
    let run = |engine: &Engine<'_>| {
        let relation = Relation::new(engine, document.system("main").unwrap(), &query.ty);
        Stepper::new(&relation, engine.normalise(&query).unwrap()).run()
    };
    for backend in [Eager, Tiered] {
        let profiled = Options { profile: true, ..options(backend, Memo::Off) };
        let mut engine = Engine::new(document.program(), profiled, steps(50_000));
        assert!(run(&engine).is_err() && engine.stats().compiled > 0);

        engine.restart(Budget::default());
        assert!(engine.profile().unwrap().functions.is_empty());
        run(&engine).unwrap();
        let stats = engine.stats();
        assert_eq!((stats.rewrites, stats.steps), (100_001, 1));
        assert!(backend == Tiered || stats.compiled == 0);
    }
}

#[test]
fn earlier_work_does_not_put_off_the_trials_of_caches() {
    let spinners: String = (0..40)
        .map(|n| {
            format!("fun spin{n}(Int) -> Int | spin{n}(0) = 0 | spin{n}(k) = spin{n}(k - 1)\n")
        })
        .collect();
    let text =
        spinners + "fun fib(Int) -> Int | fib(n) = if n < 2 then n else fib(n - 1) + fib(n - 2)";
    let document = lopper_formats::load_text("case.lop", &text, &Default::default()).unwrap();
    let rewrites = |engine: &mut Engine<'_>, term: &str| {
        engine.restart(steps(20_000_000));
        engine.normalise(&document.query("-e", term, None).unwrap()).unwrap();
        engine.stats().rewrites
    };
    let new = || Engine::new(document.program(), Options::default(), Budget::default());
    let (fresh, mut used) = (rewrites(&mut new(), "fib(80)"), new());
    (0..40).for_each(|n| _ = rewrites(&mut used, &format!("spin{n}(2000000)")));
    assert!(rewrites(&mut used, "fib(80)") <= fresh + fresh / 4);
}
