//! An algebra as numbered values and tables of results, so that each call is made once.

use std::cell::{Cell, RefCell};

use fastrand::Rng;
use indexmap::IndexMap;
use lopper_check::size_up_to;
use lopper_heap::Term;
use lopper_limits::Limit;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::algebra::{Effort, Evaluator};
use crate::carrier::Carrier;
use crate::formula::{Equation, Formula, Op};
use crate::outlier::outlier;
use crate::tree::Tree;

/// A value, by its number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Element(pub u32);

impl Element {
    /// The result of a call that has no value.
    pub const UNDEFINED: Self = Self(u32::MAX);
    /// In a table, a result that has not been asked for.
    const UNASKED: Self = Self(u32::MAX - 1);

    pub fn index(self) -> usize {
        self.0 as usize
    }

    /// The first `count` values.
    pub fn first(count: usize) -> impl Iterator<Item = Self> + Clone {
        (0..count as u32).map(Self)
    }
}

/// An algebra whose values are numbered, simplest first.
pub(crate) trait Structure {
    /// Variables range over this many of the first values.
    fn size(&self) -> usize;

    /// Whether those are all that a game can reach.
    fn is_whole(&self) -> bool;

    /// The values of a sample at which a law is most likely to fail.
    fn notable(&self) -> Vec<Element> {
        Vec::new()
    }

    /// Results that are far larger than any value of the sample.
    fn grown(&self) -> &[Element] {
        &[]
    }

    /// It falls by the calls that the operations make.
    fn calls_left(&self) -> u64 {
        0
    }

    fn apply(&self, op: Op, left: Element, right: Element) -> Element;

    fn neutral(&self, op: Op) -> Element;

    /// The limit that has ended the run, if one has. Results since then mean nothing.
    fn check_limits(&self) -> Result<(), Limit>;

    /// The value of a term, given those of its variables.
    fn evaluate(&self, formula: &Formula, values: &[Element]) -> Element {
        match formula {
            Formula::Var(var) => values[*var],
            Formula::Neutral(op) => self.neutral(*op),
            Formula::Apply(op, args) => {
                self.apply(*op, self.evaluate(&args[0], values), self.evaluate(&args[1], values))
            }
        }
    }

    fn holds(&self, equation: &Equation, values: &[Element]) -> bool {
        self.evaluate(&equation.left, values) == self.evaluate(&equation.right, values)
    }
}

/// The first operation that gave a value, and its operands.
type Origin = Option<(Op, Element, Element)>;

/// The valid values of a program's algebra, and what the operations make of them.
pub(crate) struct Model<'l, 'e, 'p> {
    pub evaluator: Evaluator<'l, 'e, 'p>,
    /// Values that are not used as a range of variables come after those that are.
    values: RefCell<IndexMap<Term, Origin, FxBuildHasher>>,
    /// How many of the first values are known to be valid.
    pub valid: usize,
    size: usize,
    is_whole: bool,
    notable: RefCell<Vec<Term>>,
    grown: Vec<Element>,
    neutrals: [Element; 2],
    /// By operation and operands, for the values below `stride`.
    table: Vec<Cell<Element>>,
    stride: usize,
    beyond: RefCell<FxHashMap<(Op, Element, Element), Element>>,
    limit: Cell<Option<Limit>>,
}

impl<'l, 'e, 'p> Model<'l, 'e, 'p> {
    pub fn new(evaluator: Evaluator<'l, 'e, 'p>, effort: Effort) -> Result<Self, Limit> {
        let carrier = Carrier::of(&evaluator, effort)?;
        let mut model = Self {
            evaluator,
            valid: carrier.values.len(),
            values: RefCell::new(carrier.values.into_iter().map(|it| (it, None)).collect()),
            size: 0,
            is_whole: false,
            notable: RefCell::new(carrier.notable),
            grown: Vec::new(),
            neutrals: [Element::UNDEFINED; 2],
            table: vec![Cell::new(Element::UNASKED); 2 * effort.values * effort.values],
            stride: effort.values,
            beyond: RefCell::default(),
            limit: Cell::new(None),
        };
        let rng = &mut Rng::with_seed(effort.seed);
        match carrier.is_whole {
            true => model.is_whole = model.close(),
            false => model.add_results(rng),
        }
        if !model.is_whole
            && let Some(outlier) = outlier(&model.evaluator, &model.largest_valid())?
        {
            model.make_room_for(outlier);
        }
        model.size = model.count().min(model.stride);
        if !model.is_whole {
            model.grown = model.grow(rng, effort);
        }
        for op in Op::BOTH {
            let Some(neutral) = model.evaluator.algebra.neutral(op) else { continue };
            if let Some(value) = model.evaluator.call(neutral, &[])? {
                model.neutrals[op as usize] = model.element(value);
            }
        }
        model.check_limits().map(|()| model)
    }

    fn count(&self) -> usize {
        self.values.borrow().len()
    }

    /// Adds all results until there are no new ones. Returns whether they fit in the table.
    fn close(&self) -> bool {
        let mut done = 0;
        while done < self.count() && self.count() <= self.stride {
            let new = Element(done as u32);
            done += 1;
            for (old, op) in Element::first(done).flat_map(|old| Op::BOTH.map(|op| (old, op))) {
                self.apply(op, old, new);
                self.apply(op, new, old);
            }
        }
        self.count() <= self.stride
    }

    /// Adds some results to a sample, since generated terms are seldom as large as those.
    fn add_results(&self, rng: &mut Rng) {
        for op in Op::BOTH.into_iter().cycle().take(self.stride.min(2 * self.valid)) {
            let [left, right] = [(); 2].map(|()| Element(rng.u32(..self.valid as u32)));
            self.apply(op, left, right);
        }
    }

    /// Chains of results, each the largest of a few that are made from the one before. They
    /// outgrow any cap that the operations have, and end once those grow slow.
    fn grow(&self, rng: &mut Rng, effort: Effort) -> Vec<Element> {
        const TRIES: usize = 6;
        const LENGTH: usize = 16;
        const MAX_NODES: usize = 2000;
        let is_quick = |value: Element| {
            let before = self.calls_left();
            Op::BOTH.into_iter().for_each(|op| drop(self.result(op, value, value)));
            before - self.calls_left() <= effort.calls / 32
        };
        let valid = |rng: &mut Rng| Element(rng.u32(..self.valid as u32));
        let mut grown = Vec::new();
        for _ in 0..self.valid / LENGTH {
            let mut last = valid(rng);
            for round in 0..LENGTH {
                let results =
                    (round..round + TRIES).map(|it| self.apply(Op::BOTH[it % 2], last, valid(rng)));
                let new = results.filter(|&it| it != last && it != Element::UNDEFINED);
                let largest =
                    new.filter_map(|it| Some((size_up_to(&self.term(it), MAX_NODES)?, it))).max();
                let Some((_, next)) = largest.filter(|it| is_quick(it.1)) else { break };
                grown.push(next);
                last = next;
            }
        }
        grown
    }

    /// Has later tests favour a value.
    pub fn note(&self, value: Element) {
        self.notable.borrow_mut().push(self.term(value));
    }

    /// The last two, since one of them may be the largest of the wrong sign.
    fn largest_valid(&self) -> Vec<Term> {
        Element::first(self.valid)
            .skip(self.valid.saturating_sub(2))
            .map(|it| self.term(it))
            .collect()
    }

    /// Puts `value` among those that variables range over, in place of the last if need be.
    fn make_room_for(&mut self, value: Term) {
        if self.element(value.clone()).index() < self.stride {
            return;
        }
        let kept = self.stride - 1;
        self.values.get_mut().truncate(kept);
        self.valid = self.valid.min(kept);
        self.table.fill(Cell::new(Element::UNASKED));
        self.beyond.get_mut().clear();
        self.element(value);
    }

    /// The number of a value.
    pub fn element(&self, value: Term) -> Element {
        self.intern(value, None)
    }

    fn intern(&self, value: Term, origin: Origin) -> Element {
        let mut values = self.values.borrow_mut();
        let entry = values.entry(value);
        let element = Element(entry.index() as u32);
        entry.or_insert(origin);
        element
    }

    /// The value with a number.
    pub fn term(&self, element: Element) -> Term {
        self.values.borrow().get_index(element.index()).expect("it is defined").0.clone()
    }

    /// A tree with this value, whose leaves are valid unless it would have to be very deep.
    pub fn tree(&self, element: Element) -> Tree {
        const MAX_DEPTH: usize = 6;
        self.derivation(element, MAX_DEPTH)
    }

    fn derivation(&self, element: Element, depth: usize) -> Tree {
        let (term, origin) = (self.term(element), self.values.borrow()[element.index()]);
        match origin {
            Some((op, left, right))
                if depth > 0 && self.evaluator.is_valid(&term) == Ok(Some(false)) =>
            {
                Tree::Node(op, [left, right].map(|it| self.derivation(it, depth - 1)).into())
            }
            _ => Tree::Leaf(term),
        }
    }

    /// Makes a limit that was met elsewhere come out of [`Structure::check_limits`].
    pub fn defer<T>(&self, result: Result<Option<T>, Limit>) -> Option<T> {
        result.inspect_err(|&limit| self.limit.set(Some(limit))).ok()?
    }

    fn result(&self, op: Op, left: Element, right: Element) -> Option<Term> {
        let (function, args) = (self.evaluator.algebra.operation(op), [left, right]);
        if args.contains(&Element::UNDEFINED) || self.limit.get().is_some() {
            return None;
        }
        self.defer(self.evaluator.call(function, &args.map(|it| self.term(it))))
    }

    fn compute(&self, op: Op, left: Element, right: Element) -> Element {
        let value = self.result(op, left, right);
        value.map_or(Element::UNDEFINED, |value| self.intern(value, Some((op, left, right))))
    }

    #[cold]
    fn apply_beyond(&self, op: Op, left: Element, right: Element) -> Element {
        let mut beyond = self.beyond.borrow_mut();
        *beyond.entry((op, left, right)).or_insert_with(|| self.compute(op, left, right))
    }
}

impl Structure for Model<'_, '_, '_> {
    fn size(&self) -> usize {
        self.size
    }

    fn is_whole(&self) -> bool {
        self.is_whole
    }

    fn grown(&self) -> &[Element] {
        &self.grown
    }

    fn calls_left(&self) -> u64 {
        self.evaluator.calls_left()
    }

    fn notable(&self) -> Vec<Element> {
        self.notable.borrow().iter().map(|it| self.element(it.clone())).collect()
    }

    #[inline]
    fn apply(&self, op: Op, left: Element, right: Element) -> Element {
        if left.max(right).index() >= self.stride {
            return self.apply_beyond(op, left, right);
        }
        let row = op as usize * self.stride + left.index();
        let cell = &self.table[row * self.stride + right.index()];
        if cell.get() == Element::UNASKED {
            cell.set(self.compute(op, left, right));
        }
        cell.get()
    }

    fn neutral(&self, op: Op) -> Element {
        self.neutrals[op as usize]
    }

    fn check_limits(&self) -> Result<(), Limit> {
        self.limit.get().map_or_else(|| self.evaluator.lab.budget.check(), Err)
    }
}
