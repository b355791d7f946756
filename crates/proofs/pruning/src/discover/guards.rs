//! Enumerates the guards under which a context may be cut, by what they do in finite models.

use fixedbitset::FixedBitSet;
use indexmap::IndexMap;
use lopper_limits::{Budget, Limit};
use rustc_hash::FxBuildHasher;

use super::candidate::{Action, Candidate, op_at};
use crate::formula::{Equation, Formula, Op};
use crate::model::{Element, Structure};

/// The values of a context range over this many of an algebra's.
const WIDTH: usize = 5;

/// The values of a context's nodes, in one algebra.
struct Point<'a> {
    structure: &'a dyn Structure,
    values: Vec<Element>,
}

fn range(structure: &dyn Structure) -> impl Iterator<Item = Element> + Clone + use<> {
    Element::first(structure.size().min(WIDTH))
}

impl<'a> Point<'a> {
    fn all(structure: &'a dyn Structure, depth: usize) -> Vec<Self> {
        let longer = |tuples: Vec<Vec<Element>>, _| {
            let pairs = tuples.iter().flat_map(|it| range(structure).map(move |last| (it, last)));
            pairs.map(|(tuple, last)| [&tuple[..], &[last]].concat()).collect()
        };
        let tuples = (0..depth).fold(vec![Vec::new()], longer);
        tuples.into_iter().map(|values| Self { structure, values }).collect()
    }

    /// Whether the last node's unread children can change the value of the first.
    fn matters(&self, first: Op) -> bool {
        let (structure, last) = (self.structure, self.values.len() - 1);
        let apply = |level, left, right| structure.apply(op_at(first, level), left, right);
        // The values that a node may have with those children and without, where they differ.
        let known = self.values[last];
        let mut pairs: Vec<_> =
            range(structure).map(|it| [apply(last, known, it), known]).collect();
        for level in (0..last).rev() {
            let read = pairs.iter().map(|pair| pair.map(|it| apply(level, self.values[level], it)));
            let ends = |pair: [Element; 2]| {
                range(structure)
                    .map(move |unread| pair.map(|it| apply(level, it, unread)))
                    .chain([pair])
            };
            pairs = read.flat_map(ends).filter(|[with, without]| with != without).collect();
            pairs.sort_unstable();
            pairs.dedup();
        }
        !pairs.is_empty()
    }
}

/// A term, and its value at each point.
struct Operand {
    formula: Formula,
    /// Its variables, as bits. None occurs twice.
    variables: u32,
    values: Vec<Element>,
}

impl Operand {
    fn leaves(&self) -> usize {
        self.variables.count_ones() as usize
    }
}

/// Guards that hold at the same points, simplest first.
pub(super) struct Guards {
    pub equations: Vec<Equation>,
    /// Those points, among the observed ones.
    pub extent: FixedBitSet,
}

/// All the values that one context can have in some algebras.
pub(super) struct Survey<'a> {
    op: Op,
    depth: usize,
    points: Vec<Point<'a>>,
    /// How many of the first points show what a guard is good for. The others can only refute it.
    observed: usize,
}

impl<'a> Survey<'a> {
    pub fn new(
        op: Op,
        depth: usize,
        observed: &[&'a dyn Structure],
        others: &[&'a dyn Structure],
    ) -> Self {
        let all = |structures: &[&'a dyn Structure]| -> Vec<_> {
            structures.iter().flat_map(|&it| Point::all(it, depth)).collect()
        };
        let mut points = all(observed);
        let observed = points.len();
        points.extend(all(others));
        Self { op, depth, points, observed }
    }

    /// The observed points at which one of `rules` cuts this context, or a part of it.
    pub fn covered_by<'r>(&self, rules: impl Iterator<Item = &'r Candidate>) -> FixedBitSet {
        let mut covered = FixedBitSet::with_capacity(self.observed);
        for rule in rules {
            let Action::Cut(guard) = &rule.action else { continue };
            let levels = (0..self.depth).filter(|level| level + rule.depth <= self.depth);
            for level in levels.filter(|&level| op_at(self.op, level) == rule.op) {
                let points = self.points[..self.observed].iter().enumerate();
                let fits = points.filter(|(_, it)| it.structure.holds(guard, &it.values[level..]));
                covered.extend(fits.map(|(index, _)| index));
            }
        }
        covered
    }

    /// The terms in which no variable occurs twice, smallest first. No two are alike in all points.
    fn operands(&self, most: usize, budget: &Budget) -> Result<Vec<Operand>, Limit> {
        let variable = |var: usize| Operand {
            formula: Formula::Var(var),
            variables: 1 << var,
            values: self.points.iter().map(|point| point.values[var]).collect(),
        };
        let mut operands: Vec<_> = (0..self.depth).map(variable).collect();
        for leaves in 2..=most.min(self.depth) {
            let mut new: IndexMap<_, _, FxBuildHasher> = IndexMap::default();
            for (left, op) in operands.iter().flat_map(|left| Op::BOTH.map(|op| (left, op))) {
                budget.check()?;
                let fits = |right: &&Operand| {
                    left.variables & right.variables == 0
                        && left.leaves() + right.leaves() == leaves
                };
                for right in operands.iter().filter(fits) {
                    let args = self.points.iter().zip(left.values.iter().zip(&right.values));
                    let values = args.map(|(it, (&a, &b))| it.structure.apply(op, a, b)).collect();
                    let formula = Formula::apply(op, left.formula.clone(), right.formula.clone());
                    let variables = left.variables | right.variables;
                    new.entry((values, variables)).or_insert(formula);
                }
            }
            let operand = |((values, variables), formula)| Operand { formula, variables, values };
            operands.extend(new.into_iter().map(operand));
        }
        Ok(operands)
    }

    /// How many equations have at most `size` variables written out, and those of them that no
    /// point refutes as a guard, weakest first.
    pub fn guards(&self, size: usize, budget: &Budget) -> Result<(usize, Vec<Guards>), Limit> {
        let risky: Vec<_> =
            (0..self.points.len()).filter(|&it| self.points[it].matters(self.op)).collect();
        let operands = self.operands(size - 1, budget)?;
        let (mut tried, mut alike) = (0, IndexMap::<_, Vec<Equation>, FxBuildHasher>::default());
        for (index, left) in operands.iter().enumerate() {
            budget.check()?;
            for right in
                operands[..index].iter().take_while(|it| it.leaves() + left.leaves() <= size)
            {
                tried += 1;
                let holds = |&point: &usize| left.values[point] == right.values[point];
                if !risky.iter().any(holds) {
                    let mut extent = FixedBitSet::with_capacity(self.observed);
                    extent.extend((0..self.observed).filter(holds));
                    let guard = left.formula.clone().equals(right.formula.clone());
                    alike.entry(extent).or_default().push(guard);
                }
            }
        }
        let guards = |(extent, mut equations): (_, Vec<Equation>)| {
            equations.sort_by_cached_key(|it| it.variables().len());
            Guards { equations, extent }
        };
        let mut all: Vec<_> = alike.into_iter().map(guards).collect();
        all.sort_by_cached_key(|it| std::cmp::Reverse(it.extent.count_ones(..)));
        Ok((tried, all))
    }
}
