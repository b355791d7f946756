//! The leftmost-outermost strategy, without searching from the root at each step.
//!
//! A cursor stays where the last step was taken. No position before it in pre-order holds a redex,
//! except perhaps the few ancestors that the step has disturbed. Subterms found to be normal are
//! marked, and are passed over wherever later steps move them.

use lopper_heap::{Cursor, Term};
use lopper_program::RuleId;

use super::relation::Relation;
use super::watchers::{Automaton, NodeId, StateId};
use crate::Stopped;
use crate::meter::Halt;

/// What is known of one level of the cursor's path.
#[derive(Clone, Copy)]
struct Level {
    state: StateId,
    node: NodeId,
    /// Which of the node's children the path goes on to.
    child: u32,
    /// How many subterms lie above it. Tails of lists do not count.
    above: u32,
    /// How many lie above the outermost ancestor whose rules see all of it, if one does.
    watched_from: u32,
}

/// Reduces one term, a step at a time.
pub struct Stepper<'r, 'e, 'p> {
    relation: &'r Relation<'e, 'p>,
    automaton: Automaton<'p>,
    cursor: Cursor,
    /// One for each level of the cursor.
    levels: Vec<Level>,
    /// The levels above the focus that hold subterms.
    ancestors: Vec<usize>,
    /// The ancestors before this one are known to be no redexes.
    undisturbed: usize,
}

impl<'r, 'e, 'p> Stepper<'r, 'e, 'p> {
    /// A stepper at the start of `term`, which has the relation's type.
    pub fn new(relation: &'r Relation<'e, 'p>, term: Term) -> Self {
        let mut automaton = Automaton::new(relation.engine.program, &relation.sorts);
        let state = automaton.start(&relation.root);
        let node = automaton.enter(&relation.sorts, state, &term);
        let levels = vec![Level { state, node, child: 0, above: 0, watched_from: u32::MAX }];
        Self {
            relation,
            automaton,
            cursor: Cursor::new(term),
            levels,
            ancestors: Vec::new(),
            undisturbed: 0,
        }
    }

    /// The term reached so far.
    pub fn term(&self) -> &Term {
        self.cursor.at(0)
    }

    /// The [`crate::Redex::path`] of the step that [`Self::step`] has just taken.
    pub fn path(&self) -> Vec<usize> {
        (1..=self.cursor.depth()).map(|level| self.cursor.index_at(level)).collect()
    }

    /// Takes the next step and returns its rule, or `None` if no rule applies anywhere.
    pub fn step(&mut self) -> Result<Option<RuleId>, Stopped> {
        self.relation.owner.claim();
        self.relation.engine.enter(|| self.advance())
    }

    /// Takes steps until no rule applies.
    pub fn run(&mut self) -> Result<(), Stopped> {
        self.relation.owner.claim();
        self.relation.engine.enter(|| {
            while self.advance()?.is_some() {}
            Ok(())
        })
    }

    #[inline]
    fn advance(&mut self) -> Result<Option<RuleId>, Halt> {
        for ancestor in self.undisturbed..self.ancestors.len() {
            if let Some(rule) = self.try_at(self.ancestors[ancestor])? {
                return Ok(Some(rule));
            }
        }
        self.undisturbed = usize::MAX;
        loop {
            let depth = self.cursor.depth();
            let node = self.automaton.node(self.levels[depth].node);
            let normal = node.normal.is_some_and(|mark| self.cursor.focus().has_mark(mark));
            let descends = !normal && !node.children.is_empty();
            if (!normal || node.is_list)
                && let Some(rule) = self.try_at(depth)?
            {
                return Ok(Some(rule));
            }
            if descends {
                self.descend(0);
            } else if !self.move_right()? {
                return Ok(None);
            }
        }
    }

    /// Takes a step at a level of the path, if a rule applies there.
    #[inline]
    fn try_at(&mut self, depth: usize) -> Result<Option<RuleId>, Halt> {
        let node = self.automaton.node(self.levels[depth].node);
        if !node.has_rules {
            return Ok(None);
        }
        let Some((rule, result)) = self.relation.first_step(&node.sort, self.cursor.at(depth))?
        else {
            return Ok(None);
        };
        self.relation.count_step(rule)?;
        self.relation.engine.tally.commit();
        self.ascend_to(depth);
        let level = &mut self.levels[depth];
        level.node = self.automaton.enter(&self.relation.sorts, level.state, &result);
        let disturbed = level.above as usize - self.automaton.node(level.node).disturbs;
        self.undisturbed = disturbed.min(level.watched_from as usize);
        self.cursor.replace(result);
        Ok(Some(rule))
    }

    #[inline]
    fn ascend_to(&mut self, depth: usize) {
        self.cursor.ascend_to(depth);
        self.levels.truncate(depth + 1);
        self.ancestors.truncate(self.levels[depth].above as usize);
    }

    #[inline]
    fn descend(&mut self, number: usize) {
        let depth = self.cursor.depth();
        let parent = &mut self.levels[depth];
        parent.child = number as u32;
        let node = self.automaton.node(parent.node);
        let child = node.children[number];
        if !node.sort.is_tail {
            self.ancestors.push(depth);
        }
        let above = self.ancestors.len() as u32;
        let whole =
            if child.watched_whole > 0 { above - child.watched_whole as u32 } else { u32::MAX };
        let watched_from = parent.watched_from.min(whole);
        self.cursor.descend(child.index);
        let node = self.automaton.enter(&self.relation.sorts, child.state, self.cursor.focus());
        self.levels.push(Level { state: child.state, node, child: 0, above, watched_from });
    }

    /// Moves on from a focus that holds no redex. Returns false at the end of the term.
    fn move_right(&mut self) -> Result<bool, Halt> {
        self.relation.engine.work(None, 2)?;
        while let Some(depth) = self.cursor.depth().checked_sub(1) {
            self.ascend_to(depth);
            let Level { node, child, .. } = self.levels[depth];
            let node = self.automaton.node(node);
            if child as usize + 1 < node.children.len() {
                self.descend(child as usize + 1);
                return Ok(true);
            }
            node.normal.into_iter().for_each(|mark| self.cursor.focus().set_mark(mark));
        }
        Ok(false)
    }
}
