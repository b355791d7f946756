//! Earley's items, found in the order of A*.
//!
//! An item is due when the search reaches its price from the start of the text plus the estimate
//! of the rest. Of those that are due, the one furthest on goes first. An item takes only those of
//! its arcs that are due too, and goes back to wait for the others, so a text with few errors makes
//! few items that suppose one.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use lopper_limits::{Budget, Limit};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::estimate::Estimate;
use super::network::{Action, Arc, Network, State};
use crate::grammar::Nonterminal;
use crate::problem::{Price, Problem, Wanted};

/// How many items are taken between two checks of the budget.
const CHECK_PERIOD: u64 = 256;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ItemId(u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct CallId(u32);

/// A state that is reached at some token, within some call.
#[derive(Clone, Copy)]
struct Place {
    state: State,
    call: CallId,
    /// How many tokens are read.
    end: u32,
}

struct Item {
    place: Place,
    /// The least price from the start of the text. It is final once the item has been due.
    price: Price,
    /// When it is next to be taken. Its other entries in the agenda are stale.
    due: Price,
    /// The first way that was found to reach it at that price.
    link: Link,
}

/// The last step on a way to an item.
#[derive(Clone, Copy, Debug)]
pub enum Link {
    /// It is where a call, or the text, starts.
    Start,
    /// An arc of `from`, by its number. If that is a call, `exit` is where the call ended.
    Arc { from: ItemId, arc: u32, exit: Option<ItemId> },
}

/// The work on one nonterminal from one token, which all its callers share.
struct Call {
    /// The price of its entry.
    price: Price,
    callers: SmallVec<[Caller; 1]>,
    exits: SmallVec<[Exit; 2]>,
}

/// An item that ends a call, with what the innermost loop needs of it.
#[derive(Clone, Copy)]
struct Exit {
    item: ItemId,
    end: u32,
    /// The price of the phrase alone.
    inside: Price,
}

/// An item that waits for a call. It repeats what the innermost loop needs of the item.
#[derive(Clone, Copy)]
struct Caller {
    item: ItemId,
    arc: u32,
    resumes: State,
    call: CallId,
    price: Price,
}

pub struct Chart<'a> {
    problem: &'a Problem<'a>,
    network: &'a Network,
    estimate: &'a Estimate,
    items: Vec<Item>,
    /// The items, by their ends. Most offers are too dear, and the price here turns them away.
    columns: Vec<FxHashMap<(State, CallId), (ItemId, Price)>>,
    calls: Vec<Call>,
    calls_by_origin: FxHashMap<(Nonterminal, u32), CallId>,
    /// The further links that are as cheap as an item's first. Kept only if a list is wanted.
    ties: FxHashMap<ItemId, Vec<Link>>,
    /// When each item is due, and its end.
    agenda: BinaryHeap<(Reverse<Price>, u32, Reverse<ItemId>)>,
    /// How often an item has been taken from the agenda.
    pub taken: u64,
}

impl<'a> Chart<'a> {
    pub fn new(problem: &'a Problem<'a>, network: &'a Network, estimate: &'a Estimate) -> Self {
        let mut chart = Self {
            problem,
            network,
            estimate,
            items: Vec::new(),
            columns: vec![FxHashMap::default(); problem.tokens.len() + 1],
            calls: Vec::new(),
            calls_by_origin: FxHashMap::default(),
            ties: FxHashMap::default(),
            agenda: BinaryHeap::new(),
            taken: 0,
        };
        chart.open(network.first(), 0, Price::FREE);
        chart
    }

    /// Finds the item that ends the text, and its price. If a list is wanted, it goes on to find
    /// all the links that are as cheap.
    pub fn fill(&mut self, budget: &Budget) -> Result<Option<(ItemId, Price)>, Limit> {
        let mut goal = None;
        while let Some((Reverse(due), end, Reverse(id))) = self.agenda.pop() {
            if goal.is_some_and(|(_, price)| self.problem.wanted == Wanted::One || due > price) {
                break;
            }
            if self.item(id).due != due {
                continue;
            }
            self.count(budget)?;
            let state = self.item(id).place.state;
            if state == self.network.last() && end as usize == self.problem.tokens.len() {
                goal = Some((id, due));
            }
            self.items[id.0 as usize].due = Price::INFINITE;
            if self.network.is_exit(state) { self.finish(id) } else { self.expand(id, due) }
        }
        Ok(goal)
    }

    /// The cheapest ways to reach an item. Following first links never leads in a circle.
    pub fn links(&self, id: ItemId) -> (Link, &[Link]) {
        (self.item(id).link, self.ties.get(&id).map_or(&[], Vec::as_slice))
    }

    /// What an arc of an item does, and the number of the token that it starts at.
    pub fn action(&self, id: ItemId, arc: u32) -> (Action, u32) {
        let Place { state, end, .. } = self.item(id).place;
        (self.network[state][arc as usize].action, end)
    }

    fn item(&self, id: ItemId) -> &Item {
        &self.items[id.0 as usize]
    }

    fn count(&mut self, budget: &Budget) -> Result<(), Limit> {
        if budget.limits().max_steps == Some(self.taken) {
            return Err(Limit::Steps(self.taken));
        }
        self.taken += 1;
        if self.taken.is_multiple_of(CHECK_PERIOD) { budget.check() } else { Ok(()) }
    }

    /// Takes the arcs that are due `now`.
    fn expand(&mut self, id: ItemId, now: Price) {
        let &Item { place, price, .. } = self.item(id);
        let mut next_due = Price::INFINITE;
        for (number, arc) in (0..).zip(&self.network[place.state]) {
            let Some((next, toll)) = self.across(place, arc) else { continue };
            let due = price + toll + self.estimate.at(next.end, next.state);
            if due > now {
                next_due = next_due.min(due);
            } else if due < now {
                // It was taken when it was due.
            } else if let Action::Call(callee) = arc.action {
                let caller =
                    Caller { item: id, arc: number, resumes: arc.to, call: place.call, price };
                self.call(callee, place.end, caller);
            } else {
                self.offer(next, price + toll, Link::Arc { from: id, arc: number, exit: None });
            }
        }
        self.schedule(id, next_due);
    }

    /// Where an arc leads at first, and its price, unless the text bars it.
    fn across(&self, from: Place, arc: &Arc) -> Option<(Place, Price)> {
        let token = self.problem.tokens.get(from.end as usize);
        let here = Place { state: arc.to, ..from };
        let further = Place { end: from.end + 1, ..here };
        match arc.action {
            Action::Call(callee) => {
                Some((Place { state: Network::entry(callee), ..from }, arc.price))
            }
            Action::Match(it) => token?.terminals.contains(&it).then_some((further, arc.price)),
            Action::Skip => Some((further, arc.price + self.problem.skipping(token?))),
            Action::Insert(_) | Action::Gap | Action::Pass => Some((here, arc.price)),
        }
    }

    /// Earley's prediction. The first caller is the cheapest, since all have the same estimate.
    fn call(&mut self, callee: Nonterminal, origin: u32, caller: Caller) {
        let fresh = CallId(self.calls.len() as u32);
        let id = *self.calls_by_origin.entry((callee, origin)).or_insert(fresh);
        if id == fresh {
            self.open(Network::entry(callee), origin, caller.price);
        }
        let call = &mut self.calls[id.0 as usize];
        call.callers.push(caller);
        let exits = std::mem::take(&mut call.exits);
        exits.iter().for_each(|exit| self.resume(&caller, exit));
        self.calls[id.0 as usize].exits = exits;
    }

    fn open(&mut self, entry: State, origin: u32, price: Price) {
        let call = CallId(self.calls.len() as u32);
        self.calls.push(Call { price, callers: SmallVec::new(), exits: SmallVec::new() });
        self.offer(Place { state: entry, call, end: origin }, price, Link::Start);
    }

    /// Earley's completion.
    fn finish(&mut self, item: ItemId) {
        let &Item { place: Place { call: CallId(index), end, .. }, price, .. } = self.item(item);
        let call = &mut self.calls[index as usize];
        let exit = Exit { item, end, inside: price.less(call.price) };
        call.exits.push(exit);
        let callers = std::mem::take(&mut call.callers);
        callers.iter().for_each(|caller| self.resume(caller, &exit));
        self.calls[index as usize].callers = callers;
    }

    #[inline]
    fn resume(&mut self, caller: &Caller, exit: &Exit) {
        let place = Place { state: caller.resumes, call: caller.call, end: exit.end };
        let link = Link::Arc { from: caller.item, arc: caller.arc, exit: Some(exit.item) };
        self.offer(place, caller.price + exit.inside, link);
    }

    #[inline]
    fn offer(&mut self, place: Place, price: Price, link: Link) {
        match self.columns[place.end as usize].get(&(place.state, place.call)) {
            Some(&(id, old)) if price >= old => {
                if self.problem.wanted != Wanted::One && price == old {
                    self.ties.entry(id).or_default().push(link);
                }
            }
            _ => self.accept(Item { place, price, due: Price::INFINITE, link }),
        }
    }

    /// Adds an item, in place of any dearer one at the same place.
    fn accept(&mut self, item: Item) {
        let (Place { state, call, end }, price) = (item.place, item.price);
        let fresh = ItemId(self.items.len() as u32);
        let entry = self.columns[end as usize].entry((state, call)).or_insert((fresh, price));
        let id = entry.0;
        entry.1 = price;
        if id == fresh {
            self.items.push(item);
        } else {
            self.items[id.0 as usize] = item;
            self.ties.remove(&id);
        }
        self.schedule(id, price + self.estimate.at(end, state));
    }

    fn schedule(&mut self, id: ItemId, due: Price) {
        let item = &mut self.items[id.0 as usize];
        item.due = due;
        if due < Price::INFINITE {
            self.agenda.push((Reverse(due), item.place.end, Reverse(id)));
        }
    }
}
