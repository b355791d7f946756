//! Knuth-Bendix completion under one order. It keeps a proof of every rule that it makes.

use std::collections::BTreeMap;

use fastrand::Rng;
use indexmap::IndexSet;
use lopper_limits::Work;
use lopper_symbolic::order::GrowingOrder;
use lopper_symbolic::{Rule, Term, matches};

use super::order::choose_order;
use crate::conversion::{Conversion, Direction};
use crate::proof::StepKind;
use crate::rewriting::{MAX_SIZE, Relation, peaks_between};

/// Orders with a lesser seed keep the given equations as they are written, if they can.
const FAITHFUL_SEEDS: u64 = 8;

/// Why an attempt ended without a convergent system.
pub(crate) enum Setback {
    /// Its order directs this equation neither way, and no rule has come to remove it.
    Unorientable(Rule),
    /// Its work ran out.
    Exhausted,
}

/// The state of a completion.
pub(crate) struct Attempt {
    /// The given equations, and then each rule that has been made.
    lemmas: Vec<Rule>,
    /// For each rule that has been made, a conversion between its sides by earlier lemmas.
    pub(super) proofs: Vec<Conversion>,
    /// The indices of the lemmas that are rules now.
    active: IndexSet<usize>,
    relation: Relation,
    /// The equations still to be looked at, by size and then by age.
    pending: BTreeMap<(usize, usize), Conversion>,
    arrivals: usize,
    order: GrowingOrder,
    rng: Rng,
}

impl Attempt {
    /// Completes the equations under the order that a seed stands for.
    pub fn run(equations: &[Rule], seed: u64, work: &mut Work) -> Result<Self, Setback> {
        let mut rng = Rng::with_seed(seed);
        let mut order = choose_order(equations, seed, &mut rng);
        if seed < FAITHFUL_SEEDS || rng.bool() {
            equations.iter().for_each(|equation| _ = order.admit(equation, work));
        }
        let (proofs, active, relation, pending) = Default::default();
        let lemmas = equations.to_vec();
        let mut attempt =
            Self { lemmas, proofs, active, relation, pending, arrivals: 0, order, rng };
        for (index, equation) in equations.iter().enumerate() {
            attempt.defer(equation.size(), Conversion::of_rule(index, equation));
        }
        loop {
            let made = attempt.proofs.len();
            let mut postponed = Vec::new();
            if attempt.saturate(&mut postponed, work).is_none() {
                let hopeless = postponed.iter().map(Conversion::rule).find(is_permutation);
                return Err(hopeless.map_or(Setback::Exhausted, Setback::Unorientable));
            }
            match postponed.first() {
                None => return Ok(attempt),
                Some(first) if attempt.proofs.len() == made => {
                    return Err(Setback::Unorientable(first.rule()));
                }
                Some(_) => postponed.into_iter().for_each(|it| attempt.defer(it.rule().size(), it)),
            }
        }
    }

    /// The rules that it has now.
    pub fn rules(&self) -> Vec<Rule> {
        self.active.iter().map(|&index| self.lemmas[index].clone()).collect()
    }

    fn defer(&mut self, size: usize, equation: Conversion) {
        self.arrivals += 1;
        self.pending.insert((size, self.arrivals), equation);
    }

    /// Works off the pending equations, and postpones those that the order cannot direct.
    fn saturate(&mut self, postponed: &mut Vec<Conversion>, work: &mut Work) -> Option<()> {
        while let Some((_, equation)) = self.pending.pop_first() {
            if self.normal_size(&equation, work)?.is_none() {
                continue;
            }
            let before = self.relation.normalise(&equation.start, &self.lemmas, work)?.reversed();
            let after = self.relation.normalise(equation.end(), &self.lemmas, work)?;
            let equation = before.then(equation).then(after);
            match self.direct(&equation.rule(), work) {
                Some(Direction::Forward) => self.add(equation, work)?,
                Some(Direction::Backward) => self.add(equation.reversed(), work)?,
                None => postponed.push(equation),
            }
        }
        work.spend(1)
    }

    /// The size of an equation between the normal forms of its sides, unless they are the same.
    fn normal_size(&self, equation: &Conversion, work: &mut Work) -> Option<Option<usize>> {
        let left = self.relation.normal_form(&equation.start, work)?.0;
        let right = self.relation.normal_form(equation.end(), work)?.0;
        let size = Some(left.size() + right.size()).filter(|&size| size <= MAX_SIZE)?;
        Some((left != right).then_some(size))
    }

    fn direct(&mut self, equation: &Rule, work: &mut Work) -> Option<Direction> {
        let mut choices =
            [(Direction::Forward, equation.clone()), (Direction::Backward, equation.reversed())];
        if self.rng.bool() {
            choices.reverse();
        }
        let settled = choices.iter().find(|(_, rule)| self.order.holds(rule, work));
        Some(settled.or_else(|| choices.iter().find(|(_, rule)| self.order.admit(rule, work)))?.0)
    }

    fn activate(&mut self, proof: Conversion) -> usize {
        let (index, rule) = (self.lemmas.len(), proof.rule());
        self.relation.insert(index, &rule, Direction::Forward);
        self.lemmas.push(rule);
        self.proofs.push(proof);
        self.active.insert(index);
        index
    }

    /// Takes a rule out of the system, and gives it as an equation.
    fn retire(&mut self, index: usize) -> Conversion {
        self.relation.remove(index);
        self.active.shift_remove(&index);
        Conversion::of_rule(index, &self.lemmas[index])
    }

    /// Adds a rule, simplifies the others by it, and deduces its critical pairs.
    fn add(&mut self, proof: Conversion, work: &mut Work) -> Option<()> {
        let (others, new) = (self.active.clone(), self.activate(proof));
        let pattern = self.lemmas[new].lhs.clone();
        let is_reducible = |term: &Term| term.subterms().any(|it| matches(&pattern, it).is_some());
        for index in others {
            let rule = self.lemmas[index].clone();
            work.spend(2 * rule.size())?;
            if is_reducible(&rule.lhs) {
                let equation = self.retire(index);
                self.defer(rule.size(), equation);
            } else if is_reducible(&rule.rhs) {
                let rest = self.relation.normalise(&rule.rhs, &self.lemmas, work)?;
                (rest.end().size() <= MAX_SIZE).then_some(())?;
                let shortcut = self.retire(index).then(rest);
                self.activate(shortcut);
            }
        }
        self.deduce(new, work)
    }

    fn deduce(&mut self, new: usize, work: &mut Work) -> Option<()> {
        let (rules, at) = (self.rules(), self.active.get_index_of(&new)?);
        let mut peaks = peaks_between(&rules, |_| true, |it| it == at, StepKind::Single, work)?;
        peaks.extend(peaks_between(&rules, |it| it == at, |it| it != at, StepKind::Single, work)?);
        for peak in peaks {
            let [left, right] = peak.steps(&rules);
            let mut equation = left.reversed().then(right);
            equation
                .links
                .iter_mut()
                .for_each(|link| link.redex.rule = self.active[link.redex.rule]);
            if let Some(size) = self.normal_size(&equation, work)? {
                self.defer(size, equation);
            }
        }
        Some(())
    }
}

/// Whether the sides differ only in the names of their variables, so that no order directs it.
pub(super) fn is_permutation(equation: &Rule) -> bool {
    equation.lhs.canonical() == equation.rhs.canonical()
}
