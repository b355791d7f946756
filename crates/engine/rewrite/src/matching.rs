//! The reference matcher: APPLY, REJECT or CLOG, for each way to cut the list segments.
//!
//! Patterns and terms are walked together. A constructor that faces an opaque term notes a clog
//! and the walk goes on, since a clash anywhere else still rejects.

use lopper_heap::{Comparison, Term, TermRef};
use lopper_program::{Pattern, Var};
use lopper_signature::{Signature, as_cons};
use smallvec::SmallVec;

use crate::frame::Bound;
use crate::witness::{Event, Witness};

pub(crate) type Bindings = SmallVec<[(Var, Bound); 6]>;

/// An outcome other than REJECT.
pub(crate) enum Match {
    Apply(Bindings),
    /// The opaque term that keeps it from being decided.
    Clog(Term),
}

#[derive(Clone)]
enum Task<'a> {
    Match(&'a Pattern, TermRef<'a>),
    /// A floating segment of `list` that ends at `rest`, or later.
    Cut {
        parts: &'a [Pattern],
        list: TermRef<'a>,
        rest: TermRef<'a>,
    },
}

/// One walk, part of the way through.
#[derive(Clone, Default)]
struct Walk<'a> {
    /// The next is last.
    tasks: SmallVec<[Task<'a>; 6]>,
    collected: Bindings,
    clog: Option<TermRef<'a>>,
}

/// The outcomes of matching patterns against terms, shortest segments first.
pub(crate) struct Matches<'a> {
    signature: &'a Signature,
    walks: SmallVec<[Walk<'a>; 1]>,
    /// How many nodes have been looked at.
    pub work: usize,
}

impl<'a> Matches<'a> {
    pub fn new(signature: &'a Signature, patterns: &'a [Pattern], terms: &'a [Term]) -> Self {
        let pairs = patterns.iter().zip(terms).rev();
        let tasks = pairs.map(|(pattern, term)| Task::Match(pattern, term.borrowed())).collect();
        Self { signature, walks: [Walk { tasks, ..Walk::default() }].into(), work: 0 }
    }

    /// The outcome for the next way to cut the segments. `None` is REJECT.
    pub fn next(&mut self, witness: &mut impl Witness) -> Option<Match> {
        let walk = self.walks.pop()?;
        self.finish(walk, witness)
    }

    pub fn is_exhausted(&self) -> bool {
        self.walks.is_empty()
    }

    fn finish(&mut self, mut walk: Walk<'a>, witness: &mut impl Witness) -> Option<Match> {
        while let Some(task) = walk.tasks.pop() {
            self.work += 1;
            match task {
                Task::Match(pattern, term) => {
                    if self.step(&mut walk, pattern, term, witness).is_none() {
                        witness.note(Event::Clash(pattern, term));
                        return None;
                    }
                }
                Task::Cut { parts, list, rest } => {
                    let mut longer = walk.clone();
                    if let Some((_, rest)) = as_cons(rest) {
                        longer.tasks.push(Task::Cut { parts, list, rest });
                        self.walks.push(longer);
                    } else if rest.is_opaque() {
                        witness.note(Event::Waits(None, rest));
                        longer.clog.get_or_insert(rest);
                        self.walks.push(longer);
                    }
                    walk.cut(parts, list, rest);
                }
            }
        }
        let mut clog = walk.clog.map(TermRef::to_term);
        walk.collected.sort_by_key(|(var, _)| *var);
        for group in walk.collected.chunk_by(|a, b| a.0 == b.0).filter(|group| group.len() > 1) {
            let terms: Vec<Term> = group.iter().map(|(_, bound)| bound.to_term()).collect();
            witness.note(Event::Compares(group[0].0, &terms));
            self.agree(&terms, &mut clog)?;
        }
        Some(clog.map_or(Match::Apply(walk.collected), Match::Clog))
    }

    /// `None` rejects.
    fn step(
        &mut self,
        walk: &mut Walk<'a>,
        pattern: &'a Pattern,
        term: TermRef<'a>,
        witness: &mut impl Witness,
    ) -> Option<()> {
        match pattern {
            Pattern::Wildcard => {}
            Pattern::Var(var) => walk.collected.push((*var, Bound::Term(term.to_term()))),
            Pattern::Segment(parts) => match parts[1].fixed_length() {
                None => walk.tasks.push(Task::Cut { parts, list: term, rest: term }),
                Some(length) => {
                    let (rest, cells) = suffix(term, length);
                    self.work += cells;
                    walk.cut(parts, term, rest);
                }
            },
            _ if term.is_opaque() => {
                witness.note(Event::Waits(Some(pattern), term));
                walk.clog.get_or_insert(term);
            }
            Pattern::Literal(literal) => (literal.to_term() == *term).then_some(())?,
            Pattern::Unapplied(symbol) => {
                (self.signature.unapplied(*symbol) == *term).then_some(())?
            }
            Pattern::App(symbol, patterns) => {
                (term.symbol() == Some(*symbol)).then_some(())?;
                let pairs = patterns.iter().zip(term.args()).rev();
                walk.tasks.extend(pairs.map(|(pattern, arg)| Task::Match(pattern, arg)));
            }
        }
        Some(())
    }

    /// Compares the terms that one variable has collected. `None` rejects.
    fn agree(&mut self, terms: &[Term], clog: &mut Option<Term>) -> Option<()> {
        let mut pending: Vec<Vec<TermRef<'_>>> = vec![terms.iter().map(Term::borrowed).collect()];
        while let Some(terms) = pending.pop() {
            let (mut identical, mut clash) = (true, false);
            for term in &terms[1..] {
                let (comparison, work) = terms[0].compare(term);
                self.work += work;
                identical &= comparison == Comparison::Identical;
                clash |= comparison == Comparison::Clash;
            }
            if identical {
                continue;
            }
            let mut roots = terms.iter().filter(|term| !term.is_opaque()).map(|term| term.view());
            let root = roots.next();
            if roots.any(|other| Some(other) != root) || (clash && terms.len() == 2) {
                return None;
            } else if let Some(opaque) = terms.iter().find(|term| term.is_opaque()) {
                clog.get_or_insert_with(|| opaque.to_term());
            } else {
                let column = |index| terms.iter().map(|term| term.arg(index)).collect();
                pending.extend((0..terms[0].arity()).map(column));
            }
        }
        Some(())
    }
}

impl<'a> Walk<'a> {
    fn cut(&mut self, parts: &'a [Pattern], list: TermRef<'a>, rest: TermRef<'a>) {
        if let Pattern::Var(var) = parts[0] {
            // Where an opaque tail hides the end of the list, the front is as unknown as the rest.
            if !(rest.is_opaque() && parts[1].fixed_length().is_some()) {
                self.collected
                    .push((var, Bound::Front { list: list.to_term(), rest: rest.to_term() }));
            }
        }
        self.tasks.push(Task::Match(&parts[1], rest));
    }
}

/// The last `length` elements of a list, or all of a shorter one, or its opaque tail if it has
/// one. Also returns the number of its cells.
pub(crate) fn suffix(list: TermRef<'_>, length: usize) -> (TermRef<'_>, usize) {
    let (mut behind, mut ahead, mut cells) = (list, list, 0);
    while let Some((_, rest)) = as_cons(ahead) {
        (ahead, cells) = (rest, cells + 1);
        if cells > length {
            behind = behind.arg(1);
        }
    }
    (if ahead.is_opaque() { ahead } else { behind }, cells)
}
