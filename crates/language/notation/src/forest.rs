//! Reads trees off the packed forest, from the leaves up, and settles ambiguity where it arises.
//!
//! Each phrase passes on only the readings that none of its others is preferred to. Once a phrase
//! has more than a few, the text is ambiguous, so the readings of the whole are never listed.

use std::ops::Range;
use std::rc::Rc;

use indexmap::IndexSet;
use lopper_limits::deep;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::chart::{Chart, Child, ItemId, Link, Pack, PackId};
use crate::production::{Meaning, Production};
use crate::tree::{Tree, TreeId, Trees};

/// The readings that a phrase may pass on, in the hope that types or preferences drop all but one.
const MOST_READINGS: usize = 8;
/// The same for part of a production, where nothing can be compared as yet.
const MOST_PREFIXES: usize = 1024;

/// Says whether one reading of some tokens is preferred to another.
pub type Preference<'a> = &'a mut dyn FnMut(&Trees, TreeId, TreeId) -> bool;

/// A reading of a whole text.
#[derive(Clone, Copy, Debug)]
pub struct Reading {
    /// Its tree.
    pub tree: TreeId,
    /// It is meant only if none of an earlier tier can be typed.
    pub tier: usize,
}

/// Two or more readings of one phrase.
pub(crate) struct Ambiguous(pub Vec<TreeId>);

/// The phrases that an item has read, by the last of them. `None` is the empty sequence.
type Prefix = Option<usize>;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Extension {
    before: Prefix,
    place: usize,
    tree: TreeId,
}

type Set<T> = IndexSet<T, FxBuildHasher>;

pub(crate) struct Forest<'a, 'p> {
    chart: &'a Chart<'a>,
    preference: Option<Preference<'p>>,
    pub trees: Trees,
    extensions: Set<Extension>,
    of_items: FxHashMap<ItemId, Rc<[Prefix]>>,
    of_packs: FxHashMap<PackId, Rc<[TreeId]>>,
}

impl<'a, 'p> Forest<'a, 'p> {
    pub fn new(chart: &'a Chart<'a>, preference: Option<Preference<'p>>) -> Self {
        let (trees, extensions, of_items, of_packs) = Default::default();
        Self { chart, preference, trees, extensions, of_items, of_packs }
    }

    /// The readings of the finished root items, the most general and the preferred ones first.
    pub fn readings(&mut self, mut roots: Vec<ItemId>) -> Result<Vec<Reading>, Ambiguous> {
        let chart = self.chart;
        let cost = |root: &ItemId| chart.items[root.0 as usize].cost;
        roots.sort_by_key(cost);
        let mut readings = Vec::new();
        for (index, equals) in roots.chunk_by(|one, other| cost(one) == cost(other)).enumerate() {
            let all = match self.finished(equals, 0..0) {
                Ok(all) => all,
                Err(ambiguous) if index == 0 => return Err(ambiguous),
                Err(_) => break,
            };
            let best = self.unbeaten(&all);
            let tier = |tree| 2 * index + usize::from(!best.contains(&tree));
            readings.extend(all.into_iter().map(|tree| Reading { tree, tier: tier(tree) }));
        }
        readings.sort_by_key(|reading| reading.tier);
        Ok(readings)
    }

    /// The readings of the first phrase of an unfinished chart that has several.
    pub fn first_ambiguity(&mut self) -> Option<Vec<TreeId>> {
        (0..self.chart.packs.len() as u32).find_map(|index| match self.of_pack(PackId(index)) {
            Ok(readings) => (readings.len() > 1).then(|| readings.to_vec()),
            Err(Ambiguous(readings)) => Some(readings),
        })
    }

    fn of_pack(&mut self, id: PackId) -> Result<Rc<[TreeId]>, Ambiguous> {
        if let Some(known) = self.of_packs.get(&id) {
            return Ok(Rc::clone(known));
        }
        let Pack { start, end, ref items, .. } = self.chart.packs[id.0 as usize];
        let all = self.finished(items, start as usize..end as usize)?;
        let best: Rc<[_]> = self.unbeaten(&all).into();
        if best.len() > MOST_READINGS {
            return Err(Ambiguous(best.to_vec()));
        }
        self.of_packs.insert(id, Rc::clone(&best));
        Ok(best)
    }

    fn finished(
        &mut self,
        items: &[ItemId],
        tokens: Range<usize>,
    ) -> Result<Vec<TreeId>, Ambiguous> {
        let mut all = Set::default();
        for &item in items {
            let production =
                self.chart.automaton.production(self.chart.items[item.0 as usize].state);
            for &prefix in self.of_item(item)?.iter() {
                all.insert(self.tree(production, prefix, tokens.clone()));
            }
        }
        Ok(all.into_iter().collect())
    }

    /// Those that no other is preferred to, or all if each has one.
    fn unbeaten(&mut self, all: &[TreeId]) -> Vec<TreeId> {
        let Some(prefers) = self.preference.as_mut().filter(|_| all.len() > 1) else {
            return all.to_vec();
        };
        // What has beaten one reading is the most likely to beat the next.
        let (mut champion, mut best) = (all[0], Vec::new());
        for &tree in all {
            let mut rivals = [champion].into_iter().chain(all.iter().copied());
            match rivals.find(|&rival| rival != tree && prefers(&self.trees, rival, tree)) {
                Some(winner) => champion = winner,
                None => best.push(tree),
            }
        }
        if best.is_empty() { all.to_vec() } else { best }
    }

    fn of_item(&mut self, id: ItemId) -> Result<Rc<[Prefix]>, Ambiguous> {
        if let Some(known) = self.of_items.get(&id) {
            return Ok(Rc::clone(known));
        }
        let links = &self.chart.items[id.0 as usize].links;
        let mut all = Set::from_iter(links.is_empty().then_some(None));
        for &link in links {
            deep(|| self.follow(link, &mut all))?;
            if all.len() > MOST_PREFIXES {
                return Err(self.crowded(&all));
            }
        }
        let all: Rc<[_]> = all.into_iter().collect();
        self.of_items.insert(id, Rc::clone(&all));
        Ok(all)
    }

    fn follow(&mut self, link: Link, all: &mut Set<Prefix>) -> Result<(), Ambiguous> {
        let earlier = self.of_item(link.before)?;
        let mut token = |meaning, index: u32| {
            let tokens = index as usize..index as usize + 1;
            Rc::from([self.trees.add(Tree { meaning, tokens, children: Vec::new() })])
        };
        let readings = match link.child {
            Child::Terminal => {
                all.extend(earlier.iter());
                return Ok(());
            }
            Child::Leaf(index) => token(Meaning::Leaf, index),
            Child::Word(index) => token(Meaning::Word, index),
            Child::Pack(pack) => self.of_pack(pack)?,
        };
        for &before in earlier.iter() {
            for &tree in readings.iter() {
                let extension = Extension { before, place: link.place as usize, tree };
                all.insert(Some(self.extensions.insert_full(extension).0));
            }
        }
        Ok(())
    }

    /// Shows some of the ways to read part of a production, each as a list of its phrases.
    fn crowded(&mut self, prefixes: &Set<Prefix>) -> Ambiguous {
        let lists = prefixes.iter().take(MOST_READINGS).map(|&prefix| {
            let phrases = self.sequence(prefix).iter().map(|it| it.tree).collect();
            self.trees.around(Meaning::List, phrases)
        });
        Ambiguous(lists.collect())
    }

    fn sequence(&self, prefix: Prefix) -> Vec<Extension> {
        let at = |prefix: Prefix| prefix.map(|index| self.extensions[index]);
        let mut all: Vec<_> = std::iter::successors(at(prefix), |it| at(it.before)).collect();
        all.reverse();
        all
    }

    fn tree(&mut self, production: &Production, prefix: Prefix, tokens: Range<usize>) -> TreeId {
        let mut slots = vec![Vec::new(); production.slots.len()];
        for Extension { place, tree, .. } in self.sequence(prefix) {
            slots[production.operand(place).0].push(tree);
        }
        let is_list = |slot| production.items.iter().any(|item| item.list_slot() == Some(slot));
        let child = |(slot, phrases): (usize, Vec<TreeId>)| match is_list(slot) {
            true => self.trees.around(Meaning::List, phrases),
            false => phrases[0],
        };
        let children: Vec<_> = slots.into_iter().enumerate().map(child).collect();
        match production.meaning {
            Meaning::Itself => children[0],
            // So that it makes no difference which side of some brackets it is applied on.
            meaning if production.is_silent() => self.trees.around(meaning, children),
            meaning => self.trees.add(Tree { meaning, tokens, children }),
        }
    }
}
