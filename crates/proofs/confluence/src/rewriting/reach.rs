//! The terms that one term reaches, found small ones first.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use indexmap::IndexMap;
use lopper_limits::Work;
use lopper_symbolic::{Rule, Term};
use rustc_hash::FxBuildHasher;

use super::relation::{MAX_SIZE, Relation};
use crate::conversion::{Conversion, Link};

/// How a term was first reached.
struct Visit {
    distance: usize,
    /// The index of the term before, and the step from it.
    from: Option<(usize, Link)>,
}

/// A growing part of a reduction graph. Its terms are numbered as they are found, from the start.
pub(crate) struct Reach {
    visits: IndexMap<Term, Visit, FxBuildHasher>,
    /// The terms whose steps are still unknown, by size and distance together.
    frontier: BinaryHeap<Reverse<(usize, usize)>>,
    /// Whether a term was too large to keep, or the work ran out.
    has_gaps: bool,
}

impl Reach {
    pub fn new(start: &Term) -> Self {
        let visits = IndexMap::from_iter([(start.clone(), Visit { distance: 0, from: None })]);
        Self { visits, frontier: BinaryHeap::from([Reverse((0, 0))]), has_gaps: false }
    }

    /// Explores from `start` until `width` terms are known, or all are, or the work runs out.
    pub fn explore(start: &Term, relation: &Relation, width: usize, work: &mut Work) -> Self {
        let mut reach = Self::new(start);
        while reach.len() < width && reach.expand(relation, work).is_some() {}
        reach
    }

    pub fn len(&self) -> usize {
        self.visits.len()
    }

    pub fn terms(&self) -> impl ExactSizeIterator<Item = &Term> {
        self.visits.keys()
    }

    pub fn term(&self, index: usize) -> &Term {
        self.visits.get_index(index).expect("the term has been found").0
    }

    pub fn find(&self, term: &Term) -> Option<usize> {
        self.visits.get_index_of(term)
    }

    /// Whether it has all the terms that can be reached.
    pub fn is_complete(&self) -> bool {
        self.frontier.is_empty() && !self.has_gaps
    }

    /// Takes the steps from one more term, if there is one.
    fn expand(&mut self, relation: &Relation, work: &mut Work) -> Option<()> {
        let Reverse((_, index)) = self.frontier.pop()?;
        let links = relation.links(self.term(index), work);
        self.has_gaps |= links.is_none();
        let distance = self.visits[index].distance + 1;
        for link in links? {
            if link.term.size() > MAX_SIZE {
                self.has_gaps = true;
            } else if !self.visits.contains_key(&link.term) {
                self.frontier.push(Reverse((link.term.size() + distance, self.len())));
                self.visits
                    .insert(link.term.clone(), Visit { distance, from: Some((index, link)) });
            }
        }
        Some(())
    }

    /// The steps from the start to a term.
    pub fn path(&self, mut index: usize) -> Conversion {
        let mut links = Vec::new();
        while let Some((before, link)) = &self.visits[index].from {
            links.push(link.clone());
            index = *before;
        }
        links.reverse();
        Conversion { start: self.term(0).clone(), links }
    }
}

/// Explores from two terms, each by its own relation and to at most `width` terms, until they meet.
/// The conversion leads from the first to the second.
pub(crate) fn connect(
    ends: [(&Term, &Relation); 2],
    width: usize,
    work: &mut Work,
) -> Option<Conversion> {
    let mut reaches = ends.map(|(term, _)| Reach::new(term));
    let (mut compared, mut is_open) = ([0, 0], [true, true]);
    loop {
        for side in 0..2 {
            let mut new = reaches[side].terms().skip(compared[side]);
            if let Some(common) = new.find(|term| reaches[1 - side].find(term).is_some()) {
                let [left, right] = reaches.each_ref().map(|it| Some(it.path(it.find(common)?)));
                return Some(left?.then(right?.reversed()));
            }
            compared[side] = reaches[side].len();
        }
        let side = (0..2).filter(|&side| is_open[side]).min_by_key(|&side| reaches[side].len())?;
        is_open[side] =
            reaches[side].expand(ends[side].1, work).is_some() && reaches[side].len() < width;
    }
}

/// A derivation from one term to another.
pub(crate) fn derive(
    from: &Term,
    to: &Term,
    relation: &Relation,
    width: usize,
    work: &mut Work,
) -> Option<Conversion> {
    connect([(from, relation), (to, &Relation::default())], width, work)
}

/// A valley between two terms. The relation must be of these rules, forward.
pub(crate) fn join(
    [left, right]: [&Term; 2],
    (rules, relation): (&[Rule], &Relation),
    width: usize,
    work: &mut Work,
) -> Option<Conversion> {
    let near = work
        .share(work.left() / 2, |work| connect([(left, relation), (right, relation)], width, work));
    near.or_else(|| {
        let most = width * 100 * (left.size() + right.size());
        let normalise = |term| work.share(most, |work| relation.normal_form(term, work));
        let [Some(from_left), Some(from_right)] = [left, right].map(normalise) else { return None };
        (from_left.0 == from_right.0).then(|| {
            let back = Conversion::replay(right, &from_right.1, rules).reversed();
            Conversion::replay(left, &from_left.1, rules).then(back)
        })
    })
}
