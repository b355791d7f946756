//! Finds a system's critical pairs, and how they join.
//!
//! An e-graph, in which calls stay uninterpreted, is asked first, since it is quick and can use the
//! file's laws. Only what the prover then shows goes into a proof.

use indexmap::{IndexMap, IndexSet};
use lopper_facts::{Goal, Outcome, Prover};
use lopper_limits::{Budget, Limit};
use lopper_program::Program;
use lopper_signature::Type;

use super::equality::{Facts, Law};
use super::unify::{matches, unifiers};
use crate::open::{Bindings, Open};
use crate::replay::{Join, Joins, Rewrite, Valley, consequence, impossibility, totality};
use crate::rules::{OpenSystem, Pair, may_meet};

const MAX_PAIRS: usize = 1000;
/// How many reducts of each side are compared, and how large each may be.
const MAX_REDUCTS: usize = 24;
const MAX_REDUCT_SIZE: usize = 200;
/// The most pairs of reducts that are put to the prover, and the most pairs that it may fail on.
const MAX_VALLEYS: usize = 12;
const MAX_FAILURES: usize = 12;

/// What came of a system's critical pairs. Those whose guards contradict each other don't count.
#[derive(Default)]
pub(crate) struct Overlaps {
    /// Those whose sides are different terms, and how many of those were not joined.
    pub proper: usize,
    pub open: usize,
    /// Terms on which the system may go wrong: peaks that were not joined, and values for them.
    pub suspects: Vec<Open>,
    /// The laws that joining the others needed.
    pub laws: IndexSet<Box<str>>,
    /// What the prover has shown. It is for the checker to say whether that is enough.
    pub joins: Joins,
}

/// Puts a term where a part of another was.
type Surround<'a> = &'a dyn Fn(Open) -> Open;

/// The terms that a side reduces to, each with the steps.
type Reducts = IndexMap<Open, Vec<Rewrite>>;

pub(crate) struct Joiner<'a> {
    pub program: &'a Program,
    pub system: &'a OpenSystem<'a>,
    pub prover: &'a Prover<'a>,
    pub laws: &'a [Law],
    pub budget: &'a Budget,
}

impl Joiner<'_> {
    /// Visits each subterm that is no variable and lies in no call, with the path to it.
    fn each_subterm(
        &self,
        (term, ty): (&Open, &Type),
        path: &[usize],
        around: Surround<'_>,
        visit: &mut impl FnMut(&Open, &Type, &[usize], Surround<'_>),
    ) {
        let signature = self.system.signature;
        let is_variable = matches!(term, Open::Var(_)) && !path.is_empty();
        if is_variable || term.is_splice() || term.is_call(signature) {
            return;
        }
        visit(term, ty, path, around);
        for (index, (child, ty)) in term.typed_children(ty, signature).into_iter().enumerate() {
            let around = &|new| around(term.with_child(index, new));
            self.each_subterm((child, &ty), &[path, &[index]].concat(), around, visit);
        }
    }

    /// `None` if there are too many.
    fn pairs(&self) -> Result<Option<IndexSet<Pair>>, Limit> {
        let (mut pairs, mut is_whole) = (IndexSet::new(), true);
        for (first, outer) in self.system.rules.iter().enumerate() {
            self.budget.check()?;
            for (second, inner) in self.system.rules.iter().enumerate() {
                self.each_subterm(
                    (&outer.left, &outer.ty),
                    &[],
                    &|new| new,
                    &mut |part, ty, path, around| {
                        // An overlap at the root is found from both rules.
                        if !may_meet(ty, &inner.ty) || (path.is_empty() && first > second) {
                            return;
                        }
                        let next = &mut (outer.variables + inner.variables);
                        let found =
                            unifiers(std::slice::from_ref(part), &[outer.apart(&inner.left)], next);
                        is_whole &= found.is_some();
                        pairs.extend(found.iter().flatten().map(|unifier| {
                            let rewritten = around(outer.apart(&inner.right));
                            Pair::new([outer, inner], path.is_empty(), &rewritten, |it| {
                                unifier.apply(it)
                            })
                        }));
                    },
                );
                if !is_whole || pairs.len() > MAX_PAIRS {
                    return Ok(None);
                }
            }
        }
        Ok(Some(pairs))
    }

    /// Some terms that every instance of a side reduces to. With `asks`, the prover has a say.
    fn reducts(&self, pair: &Pair, side: usize, facts: &mut Facts<'_>, asks: bool) -> Reducts {
        let (mut found, mut done) = (Reducts::from([(pair.sides[side].clone(), Vec::new())]), 0);
        while let Some((term, steps)) = found.get_index(done).filter(|_| found.len() < MAX_REDUCTS)
        {
            let (term, steps) = (term.clone(), steps.clone());
            done += 1;
            if !term.is_typed(&pair.ty, self.system.signature) {
                continue;
            }
            self.each_subterm((&term, &pair.ty), &[], &|new| new, &mut |part, ty, path, around| {
                for (index, rule) in self.system.rules.iter().enumerate() {
                    // Only the left side binds variables here.
                    let is_bound =
                        rule.condition_variables().all(|var| rule.types.contains_key(&var));
                    let fits = is_bound && ty.is_instance_of(&rule.ty);
                    for bindings in if fits { matches(&rule.left, part) } else { Vec::new() } {
                        let reduct = around(rule.right.substitute(&bindings));
                        let instance = |(a, b): &(Open, Open)| {
                            (a.substitute(&bindings), b.substitute(&bindings))
                        };
                        let guards: Vec<_> = rule.conditions.iter().map(instance).collect();
                        if !found.contains_key(&reduct)
                            && reduct.parts().nth(MAX_REDUCT_SIZE).is_none()
                            && (guards.iter().all(|(a, b)| facts.meet([a], [b]))
                                || (asks
                                    && self.prover.proves(&consequence(
                                        self.system,
                                        pair,
                                        &guards,
                                    ))))
                        {
                            let step = Rewrite { rule: index, path: path.into(), bindings };
                            found.insert(reduct, [&steps[..], &[step]].concat());
                        }
                    }
                }
            });
        }
        found
    }

    /// Values for the variables of `term` that `goal` may be false of, or else its proof.
    fn decide(
        &self,
        goal: &Goal,
        term: &Open,
        suspects: &mut Vec<Open>,
    ) -> Option<lopper_facts::Proof> {
        match self.prover.decide(goal, |_| true) {
            Outcome::Proved(proof) => return Some(proof),
            Outcome::Refuted(values) => {
                let values = values.iter().map(|it| Open::of_value(it, self.system.signature));
                let bindings: Bindings =
                    values.enumerate().filter_map(|(var, it)| Some((var, it?))).collect();
                suspects.push(term.substitute(&bindings));
            }
            Outcome::Open => {}
        }
        None
    }

    fn join(&self, pair: &Pair, facts: &mut Facts<'_>, suspects: &mut Vec<Open>) -> Option<Join> {
        if let Some(proof) = self.prover.prove(&impossibility(self.system, pair)) {
            return Some(Join::Impossible(proof));
        }
        let [left, right] = [0, 1].map(|side| self.reducts(pair, side, facts, true));
        let mut valleys: Vec<_> =
            left.iter().flat_map(|a| right.iter().map(move |b| (a, b))).collect();
        valleys.retain(|(a, b)| self.may_be_equal(a.0, b.0));
        valleys.sort_by_key(|(a, b)| (!(a.1.is_empty() && b.1.is_empty()), a.0 != b.0));
        let mut found = Vec::new();
        let join = valleys.into_iter().take(MAX_VALLEYS).find_map(|(a, b)| {
            let valley = Valley([a.1.clone(), b.1.clone()]);
            let proof = self.decide(&valley.goal(self.system, pair)?, &pair.peak, &mut found)?;
            Some(Join::Valley(valley, proof))
        });
        if join.is_none() {
            self.decide(&impossibility(self.system, pair), &pair.peak, &mut found);
            suspects.append(&mut found);
        }
        join
    }

    /// Whether no two constructors clash.
    fn may_be_equal(&self, one: &Open, other: &Open) -> bool {
        let is_fixed = |it: &Open| match it {
            Open::App(..) => !it.is_call(self.system.signature),
            Open::List(items) => !items.iter().any(Open::is_splice),
            _ => false,
        };
        let is_other_root = matches!((one, other), (Open::App(f, _), Open::App(g, _)) if f != g);
        let (left, right) = (one.children(), other.children());
        !(is_fixed(one) && is_fixed(other))
            || (!is_other_root
                && left.len() == right.len()
                && left.iter().zip(right).all(|(a, b)| self.may_be_equal(a, b)))
    }

    /// `None` if there are too many pairs.
    pub fn overlaps(&self) -> Result<Option<Overlaps>, Limit> {
        let Some(mut pairs) = self.pairs()? else { return Ok(None) };
        pairs.retain(|pair| pair.sides[0] != pair.sides[1]);
        let mut found = Overlaps::default();
        for rule in &self.system.rules {
            self.budget.check()?;
            let proof =
                self.decide(&totality(self.program, rule), &Open::Var(0), &mut found.suspects);
            found.joins.totality.extend(proof);
        }
        let mut failures = 0;
        for pair in pairs {
            self.budget.check()?;
            let mut facts = Facts::assuming(self.system.signature, &pair.conditions);
            let asks = failures < MAX_FAILURES;
            if let Some(join) =
                asks.then(|| self.join(&pair, &mut facts, &mut found.suspects)).flatten()
            {
                found.proper += usize::from(!join.is_trivial());
                found.joins.pairs.insert(pair, join);
                continue;
            }
            failures += 1;
            if facts.are_contradictory() || facts.meet([&pair.sides[0]], [&pair.sides[1]]) {
                continue;
            }
            found.proper += 1;
            let [left, right] = [0, 1].map(|side| self.reducts(&pair, side, &mut facts, false));
            if !facts.meet(left.keys(), right.keys()) {
                let used = facts.saturate(self.laws);
                if facts.meet(left.keys(), right.keys()) {
                    found.laws.extend(used.into_iter().map(Box::from));
                } else {
                    found.open += 1;
                    found.suspects.push(pair.peak);
                }
            }
        }
        Ok(Some(found))
    }
}
