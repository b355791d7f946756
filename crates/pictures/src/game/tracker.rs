//! Follows the nodes of the game tree through the steps, by comparing each redex with its contractum.
//!
//! A position that is itself the redex is evaluated or expanded. In any other redex, a part that the
//! contractum still holds has been moved, one whose constructor it keeps has been changed, and the
//! rest has been removed. Values are not followed: they are merged and copied freely.

use lopper_heap::{Symbol, Term, TermRef};
use lopper_language::GameNames;
use lopper_limits::deep;
use lopper_program::RuleId;
use lopper_signature::{Signature, Type, as_cons};

use super::tree::{Fate, MAX_CHILDREN, MAX_DEPTH, MAX_KEPT, NodeId, TooLarge, Tree};

/// One step of a reduction.
#[derive(Clone, Copy, Debug)]
pub struct Step<'a> {
    /// The rule.
    pub rule: RuleId,
    /// The arguments that lead from the root to the redex. A list's are its head and its tail.
    pub path: &'a [usize],
    /// The whole term before the step.
    pub before: &'a Term,
    /// The whole term after it.
    pub after: &'a Term,
}

/// The shape of a subterm of the calculus's type.
#[derive(Default)]
pub struct Shadow {
    /// The nodes whose value it stands for, each the parent of the next.
    nodes: Vec<NodeId>,
    /// One for each of [`Tracker::parts`].
    parts: Vec<Shadow>,
}

/// A part of a redex that has not been found in the contractum yet.
struct Loose<'t> {
    shadow: Shadow,
    term: TermRef<'t>,
}

pub struct Tracker<'p> {
    pub tree: Tree<'p>,
    signature: &'p Signature,
    names: GameNames,
    /// The type of terms, and that of their lists.
    term: &'p Type,
    list: Type,
    /// How many more parts this step may look at. A term with sharing can have very many.
    fuel: usize,
    /// Whether this step has brought in positions that have no node yet.
    has_strays: bool,
}

impl<'p> Tracker<'p> {
    pub fn new(tree: Tree<'p>, signature: &'p Signature, names: GameNames) -> Self {
        let term = &signature[names.pos].result;
        let list = Type::list(term.clone());
        Self { tree, signature, names, term, list, fuel: MAX_KEPT, has_strays: false }
    }

    fn position(&self, term: &Term) -> Option<Term> {
        (term.symbol() == Some(self.names.pos) && !term.is_opaque()).then(|| term.arg(0).to_term())
    }

    fn value(&self, term: &Term) -> Option<Term> {
        (term.symbol() == Some(self.names.val) && !term.is_opaque()).then(|| term.arg(0).to_term())
    }

    /// The constructor of a term that is neither a position nor a value.
    fn constructor(&self, term: &Term) -> Option<Symbol> {
        term.symbol()
            .filter(|&it| it != self.names.pos && it != self.names.val && !term.is_opaque())
    }

    /// The terms that stand directly in an argument of a constructor.
    fn parts_in<'t>(
        &self,
        term: TermRef<'t>,
        index: usize,
    ) -> impl Iterator<Item = TermRef<'t>> + use<'t> {
        let ty = self.constructor(&term).map(|it| &self.signature[it].params[index]);
        let (arg, is_term, is_list) =
            (term.arg(index), ty == Some(self.term), ty == Some(&self.list));
        let cells = std::iter::successors(as_cons(arg).filter(|_| is_list), |it| as_cons(it.1));
        is_term.then_some(arg).into_iter().chain(cells.map(|(first, _)| first))
    }

    fn parts<'t>(&mut self, term: TermRef<'t>) -> Result<Vec<TermRef<'t>>, TooLarge> {
        let all = (0..term.arity()).flat_map(|index| self.parts_in(term, index));
        // A node's children may have a bound or two beside them.
        let parts: Vec<_> = all.take(2 * MAX_CHILDREN).collect();
        self.fuel = self.fuel.checked_sub(1 + parts.len()).ok_or(TooLarge::Term)?;
        if parts.len() < 2 * MAX_CHILDREN { Ok(parts) } else { Err(TooLarge::Wide) }
    }

    /// The part of `term` that `path` leads into: its number, and how much of the path leads to it.
    fn part_on(&self, term: TermRef<'_>, path: &[usize]) -> Option<(usize, usize)> {
        let (&index, rest) = path.split_first()?;
        let ty = &self.signature[self.constructor(&term)?].params[index];
        let earlier = (0..index).map(|index| self.parts_in(term, index).count()).sum::<usize>();
        if ty == self.term {
            return Some((earlier, 1));
        }
        let element = rest.iter().position(|&it| it == 0).filter(|_| *ty == self.list)?;
        Some((earlier + element, element + 2))
    }

    /// Makes a node for a term, and for each of its parts.
    pub fn plant(&mut self, parent: Option<NodeId>, term: TermRef<'_>) -> Result<Shadow, TooLarge> {
        let id = self.tree.add(parent, self.position(&term))?;
        let mut shadow = Shadow { nodes: vec![id], parts: Vec::new() };
        if let Some(value) = self.value(&term) {
            self.tree[id].fate = Fate::Given;
            self.conclude(&mut shadow, value);
        } else if self.constructor(&term).is_some() {
            shadow.parts = self.expand(id, term)?;
        }
        Ok(shadow)
    }

    fn expand(&mut self, id: NodeId, term: TermRef<'_>) -> Result<Vec<Shadow>, TooLarge> {
        self.tree[id].fate = Fate::Expanded;
        self.tree[id].operator = self.constructor(&term).map(|it| self.tree.algebra.operator(it));
        let parts = self.parts(term)?;
        deep(|| parts.into_iter().map(|part| self.plant(Some(id), part)).collect())
    }

    fn conclude(&mut self, shadow: &mut Shadow, value: Term) {
        for id in std::mem::take(&mut shadow.nodes).into_iter().rev() {
            self.tree[id].returned = Some(value.clone());
            self.tree.release(id);
        }
    }

    /// Brings the shadow of the whole term up to date. The step called `payoff` so many times.
    pub fn follow(
        &mut self,
        mut shadow: &mut Shadow,
        step: Step<'_>,
        payoffs: u64,
    ) -> Result<(), TooLarge> {
        (self.fuel, self.has_strays) = (MAX_KEPT, false);
        let (mut old, mut new, mut path) =
            (step.before.borrowed(), step.after.borrowed(), step.path);
        let (mut enclosing, mut depth) = (None, 0);
        while let Some((part, length)) = self.part_on(old, path) {
            enclosing = shadow.nodes.last().copied().or(enclosing);
            shadow = &mut shadow.parts[part];
            for &index in &path[..length] {
                (old, new) = (old.arg(index), new.arg(index));
            }
            (path, depth) = (&path[length..], depth + 1);
        }
        if depth > MAX_DEPTH {
            return Err(TooLarge::Deep);
        }
        match shadow.nodes.last().copied().filter(|_| self.position(&old).is_some()) {
            Some(id) if self.value(&new).is_some() => {
                let node = &mut self.tree[id];
                (node.fate, node.is_assumed) = (Fate::Evaluated(step.rule), payoffs == 0);
            }
            Some(id) if self.constructor(&new).is_some() => shadow.parts = self.expand(id, new)?,
            Some(id) => {
                self.tree[id].fate = Fate::Expanded;
                shadow.nodes.extend(self.plant(Some(id), new)?.nodes);
            }
            None => {
                let enclosing = shadow.nodes.last().copied().or(enclosing);
                let mut loose = Vec::new();
                self.rearrange(shadow, old, new, &mut loose)?;
                if let Some(enclosing) = enclosing.filter(|_| self.has_strays) {
                    self.house_strays(shadow, new, enclosing, &mut loose)?;
                }
                let mut payoffs = payoffs;
                for Loose { shadow, .. } in loose {
                    self.remove(shadow, Some(step.rule), &mut payoffs);
                }
            }
        }
        self.value(&new).into_iter().for_each(|value| self.conclude(shadow, value));
        Ok(())
    }

    /// Turns the shadow of a redex into that of its contractum.
    fn rearrange<'t>(
        &mut self,
        shadow: &mut Shadow,
        old: TermRef<'t>,
        new: TermRef<'_>,
        loose: &mut Vec<Loose<'t>>,
    ) -> Result<(), TooLarge> {
        if self.constructor(&old).is_some() && old.symbol() == new.symbol() {
            return self.align(shadow, old, new, loose);
        }
        let parts = std::mem::take(&mut shadow.parts).into_iter().zip(self.parts(old)?);
        loose.extend(parts.map(|(shadow, term)| Loose { shadow, term }));
        let found = self.trace(new, loose)?;
        shadow.nodes.extend(found.nodes);
        shadow.parts = found.parts;
        Ok(())
    }

    /// The same, for two terms with one constructor.
    fn align<'t>(
        &mut self,
        shadow: &mut Shadow,
        old: TermRef<'t>,
        new: TermRef<'_>,
        loose: &mut Vec<Loose<'t>>,
    ) -> Result<(), TooLarge> {
        let (old, new) = (self.parts(old)?, self.parts(new)?);
        // Among equal siblings, the first is taken to be the one that changed.
        let same = |(a, b): &(&TermRef<'_>, &TermRef<'_>)| ***a == ***b;
        let kept = old.iter().rev().zip(new.iter().rev()).take_while(same).count();
        let (old, new) = (&old[..old.len() - kept], &new[..new.len() - kept]);
        let changed = shadow.parts.drain(..old.len()).zip(old);
        loose.extend(changed.map(|(shadow, &term)| Loose { shadow, term }));
        // Parts that are whole are claimed first, so that none is mistaken for a changed sibling.
        let whole: Vec<_> = new.iter().map(|part| self.claim(loose, |it| **it == **part)).collect();
        let mut parts = Vec::new();
        for (&part, whole) in new.iter().zip(whole) {
            parts.push(match whole {
                Some(whole) => whole.shadow,
                None => deep(|| self.trace(part, loose))?,
            });
        }
        shadow.parts.splice(..0, parts);
        Ok(())
    }

    fn claim<'t>(
        &self,
        loose: &mut Vec<Loose<'t>>,
        is_it: impl Fn(&TermRef<'t>) -> bool,
    ) -> Option<Loose<'t>> {
        loose.iter().position(|it| is_it(&it.term)).map(|index| loose.remove(index))
    }

    /// The shadow of a part of the contractum, made from what is loose.
    fn trace<'t>(
        &mut self,
        new: TermRef<'_>,
        loose: &mut Vec<Loose<'t>>,
    ) -> Result<Shadow, TooLarge> {
        if self.value(&new).is_some() {
            return Ok(Shadow::default());
        } else if let Some(whole) = self.claim(loose, |it| **it == *new) {
            return Ok(whole.shadow);
        }
        for Loose { shadow, term } in loose.iter_mut() {
            if let Some(lifted) = self.lift(shadow, *term, new)? {
                return Ok(lifted);
            }
        }
        let constructor = self.constructor(&new);
        let is_kin =
            |it: &TermRef<'_>| constructor.is_some() && self.constructor(it) == constructor;
        if let Some(Loose { mut shadow, term }) = self.claim(loose, is_kin) {
            shadow.nodes.iter().for_each(|&id| self.tree[id].is_disturbed = true);
            self.align(&mut shadow, term, new, loose)?;
            return Ok(shadow);
        }
        self.has_strays |= self.position(&new).is_some();
        let parts = self.parts(new)?.into_iter().map(|part| deep(|| self.trace(part, loose)));
        Ok(Shadow { nodes: Vec::new(), parts: parts.collect::<Result<_, _>>()? })
    }

    /// Takes the shadow of `wanted` from anywhere inside that of `term`.
    fn lift(
        &mut self,
        shadow: &mut Shadow,
        term: TermRef<'_>,
        wanted: TermRef<'_>,
    ) -> Result<Option<Shadow>, TooLarge> {
        if shadow.parts.is_empty() {
            return Ok(None);
        }
        for (inner, part) in shadow.parts.iter_mut().zip(self.parts(term)?) {
            if !inner.nodes.is_empty() && *part == *wanted {
                // What is left behind must still have the shape of its term.
                let hollow = hollow(inner);
                return Ok(Some(std::mem::replace(inner, hollow)));
            } else if let Some(lifted) = deep(|| self.lift(inner, part, wanted))? {
                return Ok(Some(lifted));
            }
        }
        Ok(None)
    }

    /// Gives nodes to the new positions in a contractum. They are the successors of the position
    /// that the step has consumed, or if there is no such one, more children of the enclosing node.
    fn house_strays(
        &mut self,
        shadow: &mut Shadow,
        term: TermRef<'_>,
        enclosing: NodeId,
        loose: &mut Vec<Loose<'_>>,
    ) -> Result<(), TooLarge> {
        let parts = self.parts(term)?;
        let is_stray = |shadow: &Shadow, term: &Term| {
            let is_housed =
                shadow.nodes.last().is_some_and(|&id| self.tree[id].fate == Fate::Waiting);
            self.position(term).filter(|_| !is_housed)
        };
        if let Some(position) = is_stray(shadow, &term) {
            self.tree[enclosing].is_irregular = true;
            shadow.nodes.push(self.tree.add(Some(enclosing), Some(position))?);
            return Ok(());
        }
        let has_strays =
            shadow.parts.iter().zip(&parts).any(|(it, part)| is_stray(it, part).is_some());
        let is_position = |it: &TermRef<'_>| self.position(it).is_some();
        let consumed =
            (has_strays && shadow.nodes.is_empty()).then(|| self.claim(loose, is_position));
        shadow.nodes.extend(consumed.flatten().into_iter().flat_map(|it| it.shadow.nodes));
        let own = shadow.nodes.last().copied();
        let expanded = own.filter(|&id| self.tree[id].fate == Fate::Waiting && !parts.is_empty());
        for (inner, &part) in shadow.parts.iter_mut().zip(&parts) {
            deep(|| self.house_strays(inner, part, own.unwrap_or(enclosing), loose))?;
        }
        if let Some(id) = expanded {
            let operator = self.constructor(&term).map(|it| self.tree.algebra.operator(it));
            let is_irregular = parts.iter().any(|part| self.constructor(part).is_some());
            let node = &mut self.tree[id];
            (node.fate, node.operator) = (Fate::Expanded, operator);
            (node.is_disturbed, node.is_irregular) = (true, is_irregular);
        }
        Ok(())
    }

    /// Lets go of a subterm that `rule` has removed, or that the run has left.
    ///
    /// A rule that calls `payoff` has read the leaves that it removes, one for each call.
    pub fn remove(&mut self, shadow: Shadow, rule: Option<RuleId>, payoffs: &mut u64) {
        for part in shadow.parts {
            deep(|| self.remove(part, rule, payoffs));
        }
        for id in shadow.nodes.into_iter().rev() {
            if let Some(rule) = rule.filter(|_| self.tree[id].fate == Fate::Waiting) {
                let algebra = &self.tree.algebra;
                let is_leaf = |it: &&Term| *payoffs > 0 && algebra.successors(it, 0).is_some();
                let read = self.tree[id]
                    .position
                    .as_ref()
                    .filter(is_leaf)
                    .and_then(|it| algebra.payoff(it));
                *payoffs -= u64::from(read.is_some());
                let node = &mut self.tree[id];
                node.fate = if read.is_some() { Fate::Evaluated(rule) } else { Fate::Pruned(rule) };
                node.returned = read;
            }
            self.tree.release(id);
        }
    }
}

/// The same shape, with no nodes.
fn hollow(shadow: &Shadow) -> Shadow {
    Shadow { nodes: Vec::new(), parts: deep(|| shadow.parts.iter().map(hollow).collect()) }
}
