//! Earley's items, found in the order of A*.
//!
//! An item is due when the search reaches its price from the start of the text plus the estimate
//! of the rest. Of those that are due, the one furthest on goes first. An item takes only those of
//! its arcs that are due too, and goes back to wait for the others, so a text with few errors makes
//! few items that suppose one.
//!
//! The same chart can be filled as a beam: token by token, with only the best items at each. That
//! takes linear time whatever the errors, and its parse may not be the least wrong.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use lopper_limits::Limit;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::brackets::{self, Brackets, Depths};
use super::estimate::Estimate;
use super::lattice::{Reading, Text};
use super::meter::Meter;
use super::network::{Action, Network, State};
use crate::problem::{Measure, Price, Problem, Wanted};

/// A beam drops what costs this much more than its best.
const BEAM_SLACK: u32 = 4;
/// The items that a beam should keep to: so many, and so many more for each token.
const BEAM_ROOM: (usize, usize) = (1_500_000, 15);
/// The ties that a beam still takes at a token when it has made twice as many items as it should.
const FEW_TIES: usize = 8;
/// For how many tokens it has room in advance.
const HEAD_START: usize = 1_000;
/// For how many tokens after an error a beam is wider.
const ALERT_TOKENS: usize = 8;

/// How a beam chooses its items.
#[derive(Clone, Copy)]
pub struct Shape {
    /// How many it takes at each token, beyond those that tie with the best.
    pub width: usize,
    /// How many more it takes near an error, where the estimate misleads most.
    pub alert: usize,
    /// What it adds for a bracket without a partner, in 256ths of an edit. It is less than an edit,
    /// so that a bracket is mended only where the text shows a fault.
    pub debt: u8,
}

/// When each item is due, and its end.
type Agenda = BinaryHeap<(Reverse<Price>, u32, Reverse<ItemId>)>;

/// The item that ends the text, and its price.
type Goal = (ItemId, Price);

/// What a beam has beyond a chart.
struct Beam<'a> {
    brackets: &'a Brackets,
    debt: u8,
    /// For each call, the brackets that are open around its first caller.
    around: Vec<Depths>,
    /// The end of the items that are being taken.
    column: u32,
    /// The agenda for the next token.
    next: Agenda,
}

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
    /// The least price from the start of the text.
    price: Price,
    /// When it is next to be taken. Its other entries in the agenda are stale.
    due: Price,
    /// The first way that was found to reach it at that price.
    link: Link,
    /// Whether it has been due. Others rest on it from then on.
    is_final: bool,
}

/// The last step on a way to an item.
#[derive(Clone, Copy, Debug)]
pub enum Link {
    /// It is where a call, or the text, starts.
    Start,
    /// An arc of `from`, by its number. If that is a call, `exit` is where the call ended.
    Arc { from: ItemId, arc: u32, exit: Option<ItemId> },
}

/// The work from one entry and one token, which all its callers share.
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
    text: Text<'a>,
    network: &'a Network,
    estimate: &'a Estimate,
    items: Vec<Item>,
    /// The items, by their ends. Most offers are too dear, and the price here turns them away.
    columns: Vec<FxHashMap<(State, CallId), (ItemId, Price)>>,
    calls: Vec<Call>,
    calls_by_origin: FxHashMap<(State, u32), CallId>,
    /// The further links that are as cheap as an item's first. Kept only if a list is wanted.
    ties: FxHashMap<ItemId, Vec<Link>>,
    agenda: Agenda,
    /// What would be due later than this is dropped.
    ceiling: Price,
    beam: Option<Beam<'a>>,
    /// No parse has a lower price, unless this is a beam.
    pub reached: Price,
}

impl<'a> Chart<'a> {
    pub fn new(problem: &'a Problem<'a>, network: &'a Network, estimate: &'a Estimate) -> Self {
        Self::over(problem, Text::plain(problem), network, estimate)
    }

    /// One for a text that may have a choice of tokens. It cannot be filled as a beam.
    pub fn over(
        problem: &'a Problem<'a>,
        text: Text<'a>,
        network: &'a Network,
        estimate: &'a Estimate,
    ) -> Self {
        Self {
            problem,
            text,
            network,
            estimate,
            items: Vec::new(),
            columns: vec![FxHashMap::default(); text.end() as usize + 1],
            calls: Vec::new(),
            calls_by_origin: FxHashMap::default(),
            ties: FxHashMap::default(),
            agenda: BinaryHeap::new(),
            ceiling: Price::INFINITE,
            beam: None,
            reached: Price::FREE,
        }
    }

    /// How many items and calls it holds.
    pub fn size(&self) -> usize {
        self.items.len() + self.calls.len()
    }

    /// Finds the least wrong parse whose price is at most `ceiling`, unless it is told to pause. If
    /// a list is wanted, it goes on to find all the links that are as cheap.
    pub fn fill(
        &mut self,
        ceiling: Price,
        meter: &mut Meter<'_>,
        pauses: impl Fn(&Self, &Meter<'_>) -> bool,
    ) -> Result<Option<Goal>, Limit> {
        self.ceiling = ceiling;
        self.open(self.network.first(), 0, Price::FREE, None);
        let mut goal = None;
        while let Some((id, due)) = self.pop() {
            self.reached = due;
            if pauses(self, meter) {
                return Ok(None);
            }
            if self.take(id, due, meter)? {
                (goal, self.ceiling) = (Some((id, due)), due);
                if self.problem.wanted == Wanted::One {
                    break;
                }
            }
        }
        Ok(goal)
    }

    /// Finds some parse, with only the best items at each token.
    pub fn fill_beam(
        &mut self,
        brackets: &'a Brackets,
        Shape { width, alert, debt }: Shape,
        meter: &mut Meter<'_>,
    ) -> Result<Option<Goal>, Limit> {
        self.beam =
            Some(Beam { brackets, debt, around: Vec::new(), column: 0, next: Agenda::new() });
        self.open(self.network.first(), 0, Price::FREE, None);
        let (mut paid, mut calm_from) = (0, 0);
        for column in 0..self.columns.len() {
            let (mut ties, mut others) = (0, 0);
            // It narrows while it is using up its room faster than the text.
            let pace = BEAM_ROOM.0 / self.columns.len() + BEAM_ROOM.1;
            let excess = self.size() / (pace * (column + HEAD_START));
            let most_ties = if excess < 2 { self.network.states().len() } else { FEW_TIES };
            while let Some((id, due)) = self.pop() {
                let best =
                    self.beam.as_ref().and_then(|it| it.next.peek()).map(|it| (it.0.0, it.2.0));
                if let Some(cost) =
                    best.map(|(_, it)| self.item(it).price.cost()).filter(|&it| it != paid)
                {
                    (paid, calm_from) = (cost, column + ALERT_TOKENS);
                }
                let width = match excess {
                    0 if column < calm_from => width + alert,
                    0 => width,
                    _ => 0,
                };
                let (taken, most) = match best {
                    None => (&mut 0, 1),
                    Some((best, _)) if due <= best => (&mut ties, most_ties + width),
                    Some((best, _)) if due <= best + Price::of(BEAM_SLACK) => (&mut others, width),
                    Some(_) => (&mut 0, 0),
                };
                if *taken < most {
                    *taken += 1;
                } else if self.problem.measure == Measure::Edits {
                    break;
                } else if self.item(id).place.call.0 > 1 {
                    // Without edits any item may be a dead end, but the start symbol can always
                    // give up.
                    continue;
                }
                if self.take(id, due, meter)? {
                    return Ok(Some((id, self.item(id).price)));
                }
            }
            let beam = self.beam.as_mut().expect("it was just set");
            beam.column += 1;
            self.agenda = std::mem::take(&mut beam.next);
            self.columns[column] = FxHashMap::default();
            self.calls_by_origin.clear();
        }
        Ok(None)
    }

    fn pop(&mut self) -> Option<(ItemId, Price)> {
        loop {
            let (Reverse(due), _, Reverse(id)) =
                self.agenda.pop().filter(|it| it.0.0 <= self.ceiling)?;
            if self.item(id).due == due {
                return Some((id, due));
            }
        }
    }

    /// Works on an item, and tells whether it ends the text.
    fn take(&mut self, id: ItemId, now: Price, meter: &mut Meter<'_>) -> Result<bool, Limit> {
        meter.step()?;
        let item = &mut self.items[id.0 as usize];
        let (Place { state, end, .. }, is_first) = (item.place, !item.is_final);
        (item.due, item.is_final) = (Price::INFINITE, true);
        if self.network.is_exit(state) {
            self.finish(id, meter);
        } else {
            self.expand(id, now, is_first, meter);
        }
        Ok(state == self.network.last() && end == self.text.end())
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

    /// When an item is due, if it has this price. `placed` tells how deep in brackets it is.
    #[inline]
    fn due(&self, price: Price, place: Place, placed: State) -> Price {
        let due = price + self.estimate.at(place.end, place.state);
        let Some(Beam { brackets, debt, around, .. }) = &self.beam else { return due };
        let open = brackets::sum(around[place.call.0 as usize], brackets.depths(placed));
        due + Price::of_fraction(u64::from(*debt) * u64::from(brackets.unpaired(open, place.end)))
    }

    /// Takes the arcs that are due `now`. In a beam, one may be due before its item was.
    fn expand(&mut self, id: ItemId, now: Price, is_first: bool, meter: &mut Meter<'_>) {
        let &Item { place, price, .. } = self.item(id);
        let mut next_due = Price::INFINITE;
        let (problem, text, network) = (self.problem, self.text, self.network);
        let choices = text.readings(place.end).len().max(1);
        meter.work += (self.network[place.state].len() * choices) as u64;
        for (number, arc) in (0..).zip(&self.network[place.state]) {
            let mut cross = |next: Place, toll: Price| {
                let placed =
                    if let Action::Call(_) = arc.action { place.state } else { next.state };
                let due = self.due(price + toll, next, placed);
                if due > now {
                    next_due = next_due.min(due);
                } else if due < now && !is_first {
                    // It was taken when it was due.
                } else if let Action::Call(callee) = arc.action {
                    let caller =
                        Caller { item: id, arc: number, resumes: arc.to, call: place.call, price };
                    self.call(network.entry(callee), place, caller, meter);
                } else {
                    self.offer(next, price + toll, Link::Arc { from: id, arc: number, exit: None });
                }
            };
            let here = Place { state: arc.to, ..place };
            match arc.action {
                Action::Call(it) => cross(Place { state: network.entry(it), ..place }, arc.price),
                Action::Insert(_) | Action::Gap | Action::Pass => cross(here, arc.price),
                Action::Match(_) | Action::Skip => {
                    for Reading { token, end, toll } in text.readings(place.end) {
                        if let Some(own) = arc.action.reading(problem, token) {
                            cross(Place { end, ..here }, arc.price + toll + own);
                        }
                    }
                }
            }
        }
        self.schedule(id, next_due);
    }

    /// Earley's prediction. The first caller is the cheapest, since all have the same estimate.
    fn call(&mut self, entry: State, from: Place, caller: Caller, meter: &mut Meter<'_>) {
        let fresh = CallId(self.calls.len() as u32);
        let id = *self.calls_by_origin.entry((entry, from.end)).or_insert(fresh);
        if id == fresh {
            self.open(entry, from.end, caller.price, Some(from));
        }
        let call = &mut self.calls[id.0 as usize];
        call.callers.push(caller);
        let exits = std::mem::take(&mut call.exits);
        meter.work += exits.len() as u64;
        exits.iter().for_each(|exit| self.resume(&caller, exit));
        self.calls[id.0 as usize].exits = exits;
    }

    fn open(&mut self, entry: State, origin: u32, price: Price, from: Option<Place>) {
        if let Some(Beam { brackets, around, .. }) = &mut self.beam {
            let open =
                from.map(|it| brackets::sum(around[it.call.0 as usize], brackets.depths(it.state)));
            around.push(open.unwrap_or_default());
        }
        let call = CallId(self.calls.len() as u32);
        self.calls.push(Call { price, callers: SmallVec::new(), exits: SmallVec::new() });
        self.offer(Place { state: entry, call, end: origin }, price, Link::Start);
    }

    /// Earley's completion.
    fn finish(&mut self, item: ItemId, meter: &mut Meter<'_>) {
        let &Item { place: Place { call: CallId(index), end, .. }, price, .. } = self.item(item);
        let call = &mut self.calls[index as usize];
        let exit = Exit { item, end, inside: price.less(call.price) };
        call.exits.push(exit);
        let callers = std::mem::take(&mut call.callers);
        meter.work += callers.len() as u64;
        callers.iter().for_each(|caller| self.resume(caller, &exit));
        self.calls[index as usize].callers = callers;
    }

    #[inline]
    fn resume(&mut self, caller: &Caller, exit: &Exit) {
        let ended = || self.item(exit.item).place.state;
        if self.network.is_shared
            && !matches!(self.action(caller.item, caller.arc).0, Action::Call(it) if Network::exit(it) == ended())
        {
            return;
        }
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
            Some(&(id, _)) if self.item(id).is_final => {}
            _ => self.accept(Item { place, price, due: Price::INFINITE, link, is_final: false }),
        }
    }

    /// Adds an item, in place of any dearer one at the same place.
    fn accept(&mut self, item: Item) {
        let (Place { state, call, end }, price) = (item.place, item.price);
        let due = self.due(price, item.place, state);
        if due > self.ceiling {
            return;
        }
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
        self.schedule(id, due);
    }

    fn schedule(&mut self, id: ItemId, due: Price) {
        let item = &mut self.items[id.0 as usize];
        item.due = due;
        if due < Price::INFINITE && due <= self.ceiling {
            let later = self.beam.as_mut().filter(|it| item.place.end > it.column);
            later.map_or(&mut self.agenda, |it| &mut it.next).push((
                Reverse(due),
                item.place.end,
                Reverse(id),
            ));
        }
    }
}
