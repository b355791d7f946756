//! Seeds for the tests that generate their own files.

/// One generator for each case. `PROPTEST_CASES` and `PROPTEST_RNG_SEED` give more, or others.
pub fn seeds(cases: u64) -> impl Iterator<Item = fastrand::Rng> {
    let setting = |name, usual| std::env::var(name).map_or(usual, |it| it.parse().unwrap());
    let first = setting("PROPTEST_RNG_SEED", 0);
    (first..first + setting("PROPTEST_CASES", cases)).map(fastrand::Rng::with_seed)
}

pub fn pick<'a>(rng: &mut fastrand::Rng, all: &[&'a str]) -> &'a str {
    all[rng.usize(..all.len())]
}
