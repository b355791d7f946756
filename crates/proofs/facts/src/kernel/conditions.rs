//! Assuming conditions and showing them, and calls that contracts answer.

use lopper_heap::Symbol;

use super::evaluate::passed_on;
use super::path::{Duty, End, Path, Step};
use super::polynomial::Polynomial;
use super::store::{Item, Node, Segment, Value, Values};
use crate::goal::{Condition, Measure, Predicate};

fn with(slots: &[Value], last: Value) -> Values {
    slots.iter().copied().chain([last]).collect()
}

fn at(slots: &[Value], slot: usize) -> Step<Value> {
    slots.get(slot).copied().ok_or(End::Doubt)
}

impl<'a> Path<'_, 'a> {
    /// The sum of a [`Condition::AtLeast`], less its bound.
    fn margin(
        &mut self,
        terms: &[(i8, Measure)],
        less: Polynomial,
        slots: &[Value],
    ) -> Step<Polynomial> {
        terms.iter().try_fold(-&less, |sum, &(factor, measure)| {
            let measured = match measure {
                Measure::Value(slot) => self.integer(at(slots, slot)?)?,
                Measure::Length(slot) => self.length(at(slots, slot)?)?,
            };
            Ok(&sum + &measured.scaled(&factor.into()))
        })
    }

    fn satisfies(
        &mut self,
        predicate: &Predicate,
        chosen: &[usize],
        slots: &[Value],
    ) -> Step<bool> {
        let args: Values = chosen.iter().map(|&slot| at(slots, slot)).collect::<Step<_>>()?;
        let was_restricted = std::mem::replace(&mut self.is_restricted, true);
        let result = self.unfold(&predicate.0, &args);
        self.is_restricted = was_restricted;
        match result {
            Err(End::Stuck) => Ok(false),
            result => self.truth(result?),
        }
    }

    /// Goes on with the values that meet a condition.
    pub fn assume(&mut self, condition: &'a Condition, slots: &[Value]) -> Step<()> {
        match condition {
            Condition::Holds(predicate, chosen) => {
                self.satisfies(predicate, chosen, slots)?.then_some(()).ok_or(End::Closed)
            }
            Condition::AtLeast(terms, least) => {
                let margin = self.margin(terms, least.clone().into(), slots)?;
                self.suppose([margin])
            }
            Condition::Each(list, inner) => self.assume_each(at(slots, *list)?, inner, slots),
        }
    }

    pub fn assume_each(
        &mut self,
        list: Value,
        condition: &'a Condition,
        slots: &[Value],
    ) -> Step<()> {
        let mut elements = Vec::new();
        for item in self.items(list)? {
            match item {
                Item::Element(element) => elements.push(element),
                Item::Segment(value) => {
                    let mut segment = self.segment(value)?;
                    segment.each.push((condition, slots.into()));
                    self.store.set(value, Node::Segment(Box::new(segment)));
                }
            }
        }
        elements.into_iter().try_for_each(|element| self.assume(condition, &with(slots, element)))
    }

    /// Assumes of an element of a segment what holds of them all.
    pub fn inherit(&mut self, segment: &Segment<'a>, element: Value) -> Step<()> {
        let mut each = segment.each.iter();
        each.try_for_each(|(it, slots)| {
            lopper_limits::deep(|| self.assume(it, &with(slots, element)))
        })
    }

    /// Goes on with the values that do not meet a condition.
    fn deny(&mut self, condition: &Condition, slots: &[Value]) -> Step<()> {
        match condition {
            Condition::Holds(predicate, chosen) => {
                (!self.satisfies(predicate, chosen, slots)?).then_some(()).ok_or(End::Closed)
            }
            Condition::AtLeast(terms, least) => {
                let margin = self.margin(terms, least.clone().into(), slots)?;
                self.suppose([margin.complement()])
            }
            Condition::Each(list, inner) => {
                let items = self.items(at(slots, *list)?)?;
                let element = match items[self.branch(items.len())?] {
                    Item::Element(element) => element,
                    Item::Segment(value) => {
                        let segment = self.segment(value)?;
                        let element = self.element(&segment)?;
                        self.inherit(&segment, element).map(|()| element)?
                    }
                };
                self.deny(inner, &with(slots, element))
            }
        }
    }

    /// Gives each condition a path of its own, which ends as `blame` says unless it is closed.
    pub fn require(
        &mut self,
        conditions: &[Condition],
        slots: &[Value],
        blame: impl Fn(usize) -> End,
    ) -> Step<()> {
        let index = self.branch(conditions.len() + 1)?;
        let Some(condition) = conditions.get(index) else { return Ok(()) };
        match self.deny(condition, slots) {
            Err(end @ (End::Closed | End::Exhausted | End::Breach(..))) => Err(end),
            _ => Err(blame(index)),
        }
    }

    /// The result of a call, of which only what a contract says is known.
    pub fn promise(&mut self, index: usize, function: Symbol, args: Values) -> Step<Value> {
        let contract = self.contracts.get(index).ok_or(End::Doubt)?;
        let fits = |(name, &arg): (&Option<Symbol>, &Value)| match (name, &self.store[arg]) {
            (Some(name), node) => matches!(node, Node::Name(it) if it == name),
            (None, _) => !self.store.may_hold_function(arg),
        };
        let applies = contract.function == function
            && contract.names.len() == args.len()
            && contract.names.iter().zip(&args).all(fits)
            && (contract.is_arithmetic() || !self.is_restricted);
        applies.then_some(()).ok_or(End::Doubt)?;
        self.require(&contract.given, &args, |at| End::Breach(index, Duty::Given(at)))?;

        let result = self.store.fresh(&self.store.signature[function].result);
        let slots = with(&args, result);
        self.answered.push((function, args, result));
        contract.wanted.iter().try_for_each(|it| self.assume(it, &slots)).map(|()| result)
    }

    /// One path of the proof of a contract.
    pub fn honour(&mut self, index: usize) -> Step<()> {
        let contract = &self.contracts[index];
        let params = &self.store.signature[contract.function].params;
        let equations = &self.program.function(contract.function).ok_or(End::Doubt)?.equations;
        (params.len() == contract.names.len()).then_some(()).ok_or(End::Doubt)?;
        let args = params.iter().zip(&contract.names).map(|(ty, name)| match name {
            Some(name) => self.store.add(Node::Name(*name)),
            None => self.store.fresh(ty),
        });
        let args: Values = args.collect();
        self.is_restricted = contract.is_arithmetic();
        contract.given.iter().try_for_each(|it| self.assume(it, &args))?;
        let result = passed_on(self.unfold(equations, &args))?;
        (!self.store.may_hold_function(result)).then_some(()).ok_or(End::Doubt)?;
        let blame = |at| End::Breach(index, Duty::Wanted(at));
        self.require(&contract.wanted, &with(&args, result), blame)
    }
}
