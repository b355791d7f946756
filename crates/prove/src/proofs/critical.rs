//! Critical pairs: the most general ways in which two rules overlap, and whether they join.
//!
//! Calls stay uninterpreted, and guards become assumptions. If every rule is parametric and every
//! pair joins, the system is locally confluent (Huet's critical pair lemma). If every pair has two
//! equal sides it is weakly orthogonal, and so confluent.

use indexmap::IndexSet;
use lopper_limits::{Budget, Limit};
use lopper_term::Type;

use super::equality::{Facts, Law};
use super::rules::{OpenRule, OpenSystem, may_meet};
use super::unify::{matches, unifiers};
use crate::open::Open;

const MAX_PAIRS: usize = 1000;
/// How many reducts of each side are compared, and how large each may be.
const MAX_REDUCTS: usize = 24;
const MAX_REDUCT_SIZE: usize = 200;

#[derive(PartialEq, Eq, Hash)]
struct Pair {
    ty: Type,
    peak: Open,
    sides: [Open; 2],
    conditions: Vec<(Open, Open)>,
}

/// What came of a system's critical pairs. Those whose guards contradict each other don't count.
#[derive(Default)]
pub(crate) struct Overlaps {
    /// Those whose sides are different terms.
    pub proper: usize,
    /// The peaks of those that were not joined.
    pub open: Vec<Open>,
    /// The laws that joining the others needed.
    pub laws: IndexSet<Box<str>>,
}

/// Puts a term where a part of another was.
type Surround<'a> = &'a dyn Fn(Open) -> Open;

impl OpenSystem<'_> {
    /// Visits each subterm that is no variable and lies in no call.
    fn each_subterm(
        &self,
        term: &Open,
        ty: &Type,
        around: Surround<'_>,
        visit: &mut impl FnMut(&Open, &Type, Surround<'_>),
    ) {
        if matches!(term, Open::Var(_) | Open::Splice(_)) || term.is_call(self.signature) {
            return;
        }
        visit(term, ty, around);
        for (index, (child, ty)) in term.typed_children(ty, self.signature).into_iter().enumerate()
        {
            self.each_subterm(child, &ty, &|new| around(term.with_child(index, new)), visit);
        }
    }

    /// Adds the pairs in which `inner` rewrites a part of the left side of `outer`.
    fn overlap(
        &self,
        outer: &OpenRule,
        inner: &OpenRule,
        pairs: &mut IndexSet<Pair>,
    ) -> Option<()> {
        let apart = |term: &Open| term.map_variables(&mut |var| Open::Var(var + outer.variables));
        let mut conditions = outer.conditions.clone();
        conditions.extend(inner.conditions.iter().map(|(one, other)| (apart(one), apart(other))));
        let mut is_whole = true;
        let mut visit = |part: &Open, ty: &Type, around: Surround<'_>| {
            let order = |rule: &OpenRule| (rule.id.system.0, rule.id.index);
            // An overlap at the root is found from both rules.
            if !may_meet(ty, &inner.ty)
                || (std::ptr::eq(part, &outer.left) && order(outer) > order(inner))
            {
                return;
            }
            let next = &mut (outer.variables + inner.variables);
            let found = unifiers(std::slice::from_ref(part), &[apart(&inner.left)], next);
            is_whole &= found.is_some();
            for unifier in found.into_iter().flatten() {
                let mut names = IndexSet::new();
                let mut instance = |term: &Open| {
                    unifier
                        .apply(term)
                        .map_variables(&mut |var| Open::Var(names.insert_full(var).0))
                };
                pairs.insert(Pair {
                    // The inner rule may be the more specific, and it is then that which types the peak.
                    ty: if std::ptr::eq(part, &outer.left) && inner.ty.is_instance_of(ty) {
                        &inner.ty
                    } else {
                        &outer.ty
                    }
                    .clone(),
                    peak: instance(&outer.left),
                    sides: [instance(&outer.right), instance(&around(apart(&inner.right)))],
                    conditions: conditions
                        .iter()
                        .map(|(a, b)| (instance(a), instance(b)))
                        .collect(),
                });
            }
        };
        match outer.left {
            Open::Var(_) => visit(&outer.left, &outer.ty, &|new| new),
            _ => self.each_subterm(&outer.left, &outer.ty, &|new| new, &mut visit),
        }
        (is_whole && pairs.len() <= MAX_PAIRS).then_some(())
    }

    /// Some terms that every instance of `term` reduces to, if it meets the assumptions.
    fn reducts(&self, term: &Open, ty: &Type, facts: &mut Facts<'_>) -> IndexSet<Open> {
        let (mut found, mut done) = (IndexSet::from([term.clone()]), 0);
        while let Some(term) = found.get_index(done).filter(|_| found.len() < MAX_REDUCTS).cloned()
        {
            done += 1;
            if !self.is_typed(&term, ty) {
                continue;
            }
            self.each_subterm(&term, ty, &|new| new, &mut |part, ty, around| {
                for rule in self.rules.iter().filter(|rule| ty.is_instance_of(&rule.ty)) {
                    // Only the left side binds variables here.
                    if rule.condition_variables().any(|var| !rule.types.contains_key(&var)) {
                        continue;
                    }
                    for bindings in matches(&rule.left, part) {
                        let mut holds = |(a, b): &(Open, Open)| {
                            facts.meet([&a.substitute(&bindings)], [&b.substitute(&bindings)])
                        };
                        let reduct = around(rule.right.substitute(&bindings));
                        if reduct.parts().nth(MAX_REDUCT_SIZE).is_none()
                            && rule.conditions.iter().all(&mut holds)
                        {
                            found.insert(reduct);
                        }
                    }
                }
            });
        }
        found
    }

    /// Whether `ty` gives a type to each constructor of `term`, as a type variable does not.
    fn is_typed(&self, term: &Open, ty: &Type) -> bool {
        let head = match term {
            Open::App(symbol, _) if !term.is_call(self.signature) => {
                self.signature[*symbol].result.symbol()
            }
            Open::List(_) => Some(lopper_term::TypeSymbol::LIST),
            _ => return true,
        };
        head == ty.symbol()
            && term.typed_children(ty, self.signature).iter().all(|(it, ty)| self.is_typed(it, ty))
    }

    /// `None` if there are too many pairs.
    pub fn overlaps(&self, laws: &[Law], budget: &Budget) -> Result<Option<Overlaps>, Limit> {
        let mut pairs = IndexSet::new();
        for outer in &self.rules {
            budget.check()?;
            if self.rules.iter().any(|inner| self.overlap(outer, inner, &mut pairs).is_none()) {
                return Ok(None);
            }
        }
        let mut overlaps = Overlaps::default();
        for Pair { ty, peak, sides, conditions } in pairs {
            budget.check()?;
            let mut facts = Facts::assuming(self.signature, &conditions);
            if facts.are_contradictory() || facts.meet([&sides[0]], [&sides[1]]) {
                continue;
            }
            overlaps.proper += 1;
            let [left, right] = sides.map(|side| self.reducts(&side, &ty, &mut facts));
            if !facts.meet(&left, &right) {
                let used = facts.saturate(laws);
                match facts.meet(&left, &right) {
                    true => overlaps.laws.extend(used.into_iter().map(Box::from)),
                    false => overlaps.open.push(peak),
                }
            }
        }
        Ok(Some(overlaps))
    }
}
