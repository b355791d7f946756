//! The order in which proofs and loops are looked for.
//!
//! The work goes in stages of growing effort, which is counted and not timed. Each stage tries for
//! a proof, then for a loop among the pairs that no proof has removed.

mod framework;
mod race;
mod rules;
mod stages;

use std::cell::OnceCell;
use std::fmt;

use lopper_limits::{Allowance, Halt};
use lopper_symbolic::{Rule, Trs};

use self::framework::Framework;
use self::race::race;
use self::rules::{Simplified, remove_rules};
use self::stages::{RELATIVE_REMOVALS, STAGES};
use crate::loops::{Tactic, improper_loop, recur, unfold};
use crate::proof::{Disproof, Endless, Proof, RelativeProof};

/// A use of a rule in a recurrence takes about as long as unfolding this many symbols.
const SYMBOLS_PER_USE: usize = 50;

/// How far a search goes, if its allowance lasts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effort {
    /// The cheapest methods: milliseconds on a small system.
    Quick,
    /// Most methods, briefly: tenths of a second.
    Moderate,
    /// All that there is.
    Full,
}

impl Effort {
    fn stages(self) -> usize {
        match self {
            Self::Quick => 1,
            Self::Moderate => 2,
            Self::Full => STAGES.len(),
        }
    }
}

/// How to search.
#[derive(Clone, Copy, Debug)]
pub struct Options {
    /// How far to go.
    pub effort: Effort,
    /// How many methods may run at once. The answer does not depend on it.
    pub threads: usize,
    /// Whether to look for loops too.
    pub loops: bool,
}

/// Whether a system terminates, by the word of the search. Nothing has been checked yet.
#[derive(Clone, Debug)]
pub enum Answer {
    /// It does.
    Yes(Proof),
    /// It does not.
    No(Disproof),
    /// Neither was shown.
    Maybe(Doubt),
}

/// Why there is no answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Doubt {
    /// Every method has been tried.
    Exhausted,
    /// The allowance ended first.
    Halted(Halt),
}

impl fmt::Display for Doubt {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Exhausted => f.write_str("no method found a proof or a loop"),
            Self::Halted(halt) => halt.fmt(f),
        }
    }
}

/// Looks for a proof that `trs` terminates, or for a loop.
pub fn prove(trs: &Trs, options: Options, allowance: &Allowance) -> Answer {
    if !trs.rules.iter().all(Rule::is_proper) {
        let found = improper_loop(trs).map(|it| Disproof(Endless::Loop(it)));
        return found.map_or(Answer::Maybe(Doubt::Exhausted), Answer::No);
    }
    search(trs, options, allowance).unwrap_or_else(|halt| Answer::Maybe(Doubt::Halted(halt)))
}

fn search(trs: &Trs, options: Options, allowance: &Allowance) -> Result<Answer, Halt> {
    let (plain, uncurried) = (Simplified::new(trs, allowance)?, OnceCell::new());
    let mut first = Framework::new(&plain, options.threads, allowance)?;
    let mut second = None;
    for stage in 0..options.effort.stages() {
        if let Some(proof) = first.advance(stage)? {
            return Ok(Answer::Yes(proof));
        } else if options.loops
            && let Some(found) = refute(&plain, &first, stage, options.threads, allowance)
        {
            return Ok(Answer::No(found));
        }
        if stage == 0
            && let Some(rules) = plain.uncurried(allowance)?
        {
            let rules = uncurried.get_or_init(|| rules);
            second = Some(Framework::new(rules, options.threads, allowance)?);
        }
        if let Some(second) = &mut second
            && let Some(proof) = second.advance(stage)?
        {
            return Ok(Answer::Yes(proof));
        }
    }
    allowance.check().map(|()| Answer::Maybe(Doubt::Exhausted))
}

/// A way to look for an endless reduction.
enum Refuter {
    Unfolding(Tactic),
    Recurrence,
}

fn refute(
    rules: &Simplified,
    framework: &Framework<'_>,
    stage: usize,
    threads: usize,
    allowance: &Allowance,
) -> Option<Disproof> {
    let pairs: Vec<_> = framework.open_pairs().cloned().collect();
    let origins = pairs.iter().map(|pair| &rules.pairs[pair].rule).collect();
    let (system, effort) = (framework.system(), STAGES[stage].symbols);
    let refuters = Tactic::ALL.map(Refuter::Unfolding).into_iter().chain([Refuter::Recurrence]);
    let found =
        race(&Vec::from_iter(refuters), threads, allowance, |refuter, allowance| match refuter {
            Refuter::Unfolding(tactic) => {
                unfold(system, &rules.signature, &pairs, &rules.pairs, *tactic, effort, allowance)
                    .map(Endless::Loop)
            }
            Refuter::Recurrence => recur(&rules.trs, &origins, effort / SYMBOLS_PER_USE, allowance)
                .map(Endless::Recurrence),
        });
    found.ok().map(Disproof)
}

/// Looks for a proof that no reduction by the rules of `strict` and `weak` takes infinitely many
/// steps of `strict`. Nothing has been checked yet.
pub fn prove_relative(
    strict: &Trs,
    weak: &[Rule],
    options: Options,
    allowance: &Allowance,
) -> Option<RelativeProof> {
    let (mut rules, mut open) = ([&strict.rules, weak].concat(), strict.rules.clone());
    let (templates, stage) = match options.effort {
        Effort::Quick => (&RELATIVE_REMOVALS[..2], &STAGES[0]),
        Effort::Moderate => (&RELATIVE_REMOVALS[..], &STAGES[1]),
        Effort::Full => (&RELATIVE_REMOVALS[..], &STAGES[3]),
    };
    let mut removals = Vec::new();
    while !open.is_empty() {
        let removal = remove_rules(&mut rules, templates, stage, options.threads, allowance)?;
        removal.apply(&mut open);
        removals.push(removal);
    }
    Some(RelativeProof { removals })
}
