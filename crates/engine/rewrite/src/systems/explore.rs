//! The reduction graph, breadth first.
//!
//! States are interned, so they share all their equal parts and are told apart by their words.
//! The steps of a subterm are found once, however many states it occurs in.

use std::rc::Rc;

use indexmap::IndexSet;
use lopper_heap::{Interner, Term};
use lopper_limits::deep;
use lopper_program::RuleId;
use lopper_signature::{CONS, as_unknown};
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

use super::relation::Relation;
use crate::meter::Halt;
use crate::opaque::subterms;
use crate::sorts::Sort;
use crate::{Stopped, stuck_call};

/// The steps of subterms are forgotten once this many are remembered.
const MAX_REMEMBERED: usize = 1 << 21;

/// After so many states, it is checked that the system would let the tables double. If it refused
/// as they did, all that was found would be lost.
const GROWTH_PERIOD: usize = 1 << 10;
/// What the table of states asks for when it doubles, for each state.
const STATE_GROWTH: usize = 40;

/// What was found of a reduction graph.
#[derive(Debug, Default)]
pub struct Exploration {
    /// The distinct terms reached, the first included.
    pub states: usize,
    /// The distinct pairs of a term and one that it steps to.
    pub edges: u64,
    /// The states that have no step and are not stuck, in the order reached.
    pub normal_forms: Vec<Term>,
    /// The states on which a rule clogs, and those with no step that hold a call which is stuck
    /// for want of an equation.
    pub stuck: Vec<Term>,
    /// What cut the search short, if anything did.
    pub stopped: Option<Stopped>,
}

type Steps = Vec<(RuleId, Term)>;

struct Remembered {
    steps: Box<[(RuleId, Term)]>,
    clogs: bool,
}

struct Explorer<'r, 'e, 'p> {
    relation: &'r Relation<'e, 'p>,
    interner: Interner,
    /// By a canonical term's word and its sort.
    remembered: FxHashMap<(u64, usize), Remembered>,
    remembered_steps: usize,
}

/// A canonical term, which its word identifies.
struct State(Term);

impl PartialEq for State {
    fn eq(&self, other: &Self) -> bool {
        self.0.word() == other.0.word()
    }
}

impl Eq for State {}

impl std::hash::Hash for State {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        state.write_u64(self.0.word());
    }
}

impl Relation<'_, '_> {
    /// Visits every term that `start` can reach.
    ///
    /// `on_step` hears of each step, with its two states numbered in the order reached.
    pub fn explore(
        &self,
        start: &Term,
        mut on_step: impl FnMut(usize, RuleId, usize, &Term),
    ) -> Exploration {
        let (interner, remembered) = Default::default();
        let mut explorer = Explorer { relation: self, interner, remembered, remembered_steps: 0 };
        let mut states =
            IndexSet::<_, FxBuildHasher>::from_iter([State(explorer.interner.intern(start))]);
        let mut found = Exploration::default();
        let (mut steps, mut targets) = (Vec::new(), Vec::new());
        let search = || {
            let mut source = 0;
            while let Some(State(term)) = states.get_index(source) {
                let term = term.clone();
                let clogs = explorer.steps(&self.root, &term, &mut steps)?;
                if clogs || (steps.is_empty() && self.lacks_an_equation(&term)) {
                    found.stuck.push(term);
                } else if steps.is_empty() {
                    found.normal_forms.push(term);
                }
                targets.clear();
                let taken = steps.drain(..).try_for_each(|(rule, term)| {
                    self.count_step(rule)?;
                    let (target, _) = states.insert_full(State(term));
                    on_step(source, rule, target, &states[target].0);
                    targets.push(target);
                    Ok(())
                });
                targets.sort_unstable();
                targets.dedup();
                found.edges += targets.len() as u64;
                taken?;
                source += 1;
                if source.is_multiple_of(GROWTH_PERIOD) {
                    let bytes = explorer.interner.next_growth() + states.capacity() * STATE_GROWTH;
                    let meter = &self.engine.meter;
                    meter.budget.reserve_mapping(bytes).map_err(|it| meter.stop(it, None))?;
                }
            }
            Ok(())
        };
        let stopped = self.engine.enter(search).err();
        Exploration { states: states.len(), stopped, ..found }
    }

    /// Whether a term holds a stuck call that no unknown accounts for.
    fn lacks_an_equation(&self, term: &Term) -> bool {
        let call = stuck_call(self.engine.program.signature(), term);
        let is_verbatim =
            |call: &Term| call.symbol() == Some(lopper_signature::Builtin::Verbatim.symbol());
        call.is_some_and(|call| {
            !subterms(&call).any(|part| is_verbatim(&part) || as_unknown(part).is_some())
        })
    }
}

/// The steps of single terms, for a search that has an order and bounds of its own.
///
/// The terms that it gives are canonical: while it lives, equal ones have the same word.
pub struct Successors<'r, 'e, 'p>(Explorer<'r, 'e, 'p>);

impl<'r, 'e, 'p> Successors<'r, 'e, 'p> {
    /// It knows no term yet.
    pub fn new(relation: &'r Relation<'e, 'p>) -> Self {
        let (interner, remembered) = Default::default();
        Self(Explorer { relation, interner, remembered, remembered_steps: 0 })
    }

    /// The canonical term that equals `term`.
    pub fn canonical(&mut self, term: &Term) -> Term {
        self.0.interner.intern(term)
    }

    /// Adds every step of a canonical term to `steps`. Returns whether a rule clogs in it.
    pub fn of(&mut self, term: &Term, steps: &mut Steps) -> Result<bool, Stopped> {
        let relation = self.0.relation;
        relation.engine.enter(|| self.0.steps(&relation.root, term, steps))
    }
}

impl Explorer<'_, '_, '_> {
    /// Adds what a canonical term steps to, as canonical terms. Returns whether a rule clogs in it.
    fn steps(&mut self, sort: &Sort, term: &Term, steps: &mut Steps) -> Result<bool, Halt> {
        let mut clogs = false;
        if !sort.rules.is_empty() {
            let start = steps.len();
            clogs = self.relation.all_steps(sort, term, steps)?;
            steps[start..]
                .iter_mut()
                .for_each(|(_, result)| *result = self.interner.intern(result));
        }
        let Some(constructor) = Relation::constructor(term) else { return Ok(clogs) };
        let head = self.relation.engine.program.signature().head(constructor);
        let below: Rc<[_]> = self.relation.sorts.below(sort, constructor);
        for (index, sort) in below.iter().enumerate().filter(|(_, sort)| sort.is_active) {
            let start = steps.len();
            clogs |= deep(|| self.steps_inside(sort, &term.arg(index), steps))?;
            self.relation.engine.work(None, 8 * (1 + steps.len() - start))?;
            for (_, inner) in &mut steps[start..] {
                let mut args: SmallVec<[_; 4]> = term.args().collect();
                args[index] = inner.borrowed();
                let rebuilt = self.interner.app(head, lopper_heap::TermRef::as_terms(&args));
                drop(args);
                *inner = rebuilt;
            }
        }
        Ok(clogs)
    }

    /// As [`Self::steps`], for a part of a state.
    fn steps_inside(&mut self, sort: &Sort, term: &Term, steps: &mut Steps) -> Result<bool, Halt> {
        // A list mostly occurs in one state only, and its elements in many.
        if term.head() == Some(CONS) || (term.is_immediate() && sort.rules.is_empty()) {
            return self.steps(sort, term, steps);
        }
        let key = (term.word(), sort.number);
        if let Some(known) = self.remembered.get(&key) {
            steps.extend_from_slice(&known.steps);
            return Ok(known.clogs);
        }
        let start = steps.len();
        let clogs = self.steps(sort, term, steps)?;
        self.remembered_steps += 1 + steps.len() - start;
        if self.remembered_steps > MAX_REMEMBERED {
            (self.remembered, self.remembered_steps) = Default::default();
        }
        self.remembered.insert(key, Remembered { steps: steps[start..].into(), clogs });
        Ok(clogs)
    }
}
