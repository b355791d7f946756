//! Parallel steps and developments, spelt out as single steps.

use lopper_limits::Work;
use lopper_symbolic::{Position, Redex, Term};

use super::relation::Relation;
use crate::proof::StepKind;

/// At most `most` ways to take one step of a kind from a term, the empty one first. Each lists its
/// redexes innermost first, so that their positions hold. For a development the rules must be
/// left-linear.
pub(crate) fn steps_of_kind(
    term: &Term,
    step_kind: StepKind,
    relation: &Relation,
    most: usize,
    work: &mut Work,
) -> Option<Vec<Vec<Redex>>> {
    Ways { step_kind, relation, most }.at(term, &Position::root(), work)
}

struct Ways<'r> {
    step_kind: StepKind,
    relation: &'r Relation,
    most: usize,
}

impl Ways<'_> {
    fn at(&self, term: &Term, position: &Position, work: &mut Work) -> Option<Vec<Vec<Redex>>> {
        work.spend(4 + position.indices().len() / 8)?;
        let args = term.args().iter().enumerate().map(|(index, arg)| (position.child(index), arg));
        let mut ways = term.descend(|| self.side_by_side(args, work))?;
        for (index, rule) in self.relation.matching(term) {
            let holes = rule
                .lhs
                .positions()
                .filter(|(_, it)| it.is_var() && self.step_kind == StepKind::Multi);
            let holes = holes.filter_map(|(hole, _)| Some((position.join(&hole), term.at(&hole)?)));
            for mut way in term.descend(|| self.side_by_side(holes, work))? {
                way.push(Redex { rule: index, position: position.clone() });
                ways.push(way);
            }
        }
        Some(self.shortest(ways))
    }

    /// The ways to take a step in each of some parallel subterms.
    fn side_by_side<'t>(
        &self,
        subterms: impl Iterator<Item = (Position, &'t Term)>,
        work: &mut Work,
    ) -> Option<Vec<Vec<Redex>>> {
        let mut ways = vec![Vec::new()];
        for (position, subterm) in subterms {
            let here = self.at(subterm, &position, work)?;
            work.spend(4 * ways.len() * here.len())?;
            let both =
                ways.iter().flat_map(|way| here.iter().map(|more| [&way[..], more].concat()));
            let allowed = both.filter(|way| self.step_kind != StepKind::Single || way.len() <= 1);
            ways = self.shortest(allowed.collect());
        }
        Some(ways)
    }

    fn shortest(&self, mut ways: Vec<Vec<Redex>>) -> Vec<Vec<Redex>> {
        ways.sort_by_key(Vec::len);
        ways.truncate(self.most);
        ways
    }
}
