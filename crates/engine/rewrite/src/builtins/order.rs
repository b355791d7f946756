//! The order of all values, for `compare` and `sort`.
//!
//! Two terms are read from the left, and the first place at which they differ decides. If either
//! has an unknown, a stuck call or a function there, nothing does.

use std::cmp::Ordering;

use lopper_heap::{Comparison, Term, TermRef, View};
use lopper_signature::{Builtin, list, nil};
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use crate::engine::Engine;
use crate::lists::elements;
use crate::meter::Halt;

/// After this many pairs, those of shared cells are remembered: a term can be exponentially larger
/// than its cells.
const PATIENCE: usize = 1 << 10;

impl Engine<'_> {
    /// Evaluates `compare`, or an ordering of strings. `None` is stuck.
    pub(super) fn ordered(&self, builtin: Builtin, args: &[Term]) -> Result<Option<Term>, Halt> {
        let holds = match builtin {
            Builtin::StringLess => Ordering::is_lt,
            Builtin::StringLessOrEqual => Ordering::is_le,
            Builtin::StringGreater => Ordering::is_gt,
            Builtin::StringGreaterOrEqual => Ordering::is_ge,
            _ => {
                let order = self.order(args[0].borrowed(), args[1].borrowed())?;
                return Ok(order.map(|order| Term::int(order as i64)));
            }
        };
        if args.iter().any(Term::is_opaque) {
            return Ok(None);
        }
        let order = self.order(args[0].borrowed(), args[1].borrowed())?;
        Ok(order.map(|order| lopper_signature::boolean(holds(order))))
    }

    fn order<'t>(&self, left: TermRef<'t>, right: TermRef<'t>) -> Result<Option<Ordering>, Halt> {
        let signature = self.program.signature();
        let is_data =
            |term: TermRef<'_>| !term.is_opaque() && signature.as_unapplied(&term).is_none();
        let (mut pending, mut seen) = (SmallVec::<[_; 16]>::new(), FxHashSet::default());
        pending.push((left, right));
        let mut pairs = 0;
        while let Some((left, right)) = pending.pop() {
            pairs += 1;
            self.work(None, 1 + left.literal_bytes().min(right.literal_bytes()) / 8)?;
            let is_remembered = pairs > PATIENCE && (left.is_shared() || right.is_shared());
            if left.word() == right.word()
                || (is_remembered && !seen.insert((left.word(), right.word())))
            {
                continue;
            } else if !is_data(left) || !is_data(right) {
                let (comparison, work) = left.compare(&right);
                self.work(None, work)?;
                if comparison == Comparison::Identical {
                    continue;
                }
                return Ok(None);
            }
            match order_of_roots(left, right) {
                Ordering::Equal => pending.extend(left.args().zip(right.args()).rev()),
                order => return Ok(Some(order)),
            }
        }
        Ok(Some(Ordering::Equal))
    }

    /// A merge sort, since the library's cannot stop at a comparison that is stuck.
    pub(super) fn sorted(&self, unsorted: &Term) -> Result<Option<Term>, Halt> {
        let (items, tail) = elements(unsorted.borrowed());
        if tail.is_opaque() {
            return Ok(None);
        }
        super::spend(&self.meter, items.len() * 40)?;
        let (mut items, mut merged, mut width) = (items.into_vec(), Vec::new(), 1);
        while width < items.len() {
            for runs in items.chunks(2 * width) {
                let (mut left, mut right) = runs.split_at(width.min(runs.len()));
                while let ([first, ..], [second, ..]) = (left, right) {
                    let Some(order) = self.order(*first, *second)? else { return Ok(None) };
                    merged.extend(
                        if order.is_le() { &mut left } else { &mut right }.split_off_first(),
                    );
                }
                merged.extend(left.iter().chain(right));
            }
            std::mem::swap(&mut items, &mut merged);
            merged.clear();
            width *= 2;
        }
        Ok(Some(list(items.into_iter().map(TermRef::to_term), nil())))
    }
}

/// Two packed numerals are told apart at once, and not a successor at a time.
fn order_of_roots(left: TermRef<'_>, right: TermRef<'_>) -> Ordering {
    if let (Some((zero, one)), Some((same, other))) = (left.as_numeral(), right.as_numeral())
        && zero == same
    {
        return if zero.index() < zero.partner().index() {
            one.cmp(&other)
        } else {
            other.cmp(&one)
        };
    }
    match (left.view(), right.view()) {
        (View::Int(a), View::Int(b)) => a.cmp(&b),
        (View::Int(a), View::BigInt(b)) => dashu_int::IBig::from(a).cmp(b),
        (View::BigInt(a), View::Int(b)) => a.cmp(&b.into()),
        (View::BigInt(a), View::BigInt(b)) => a.cmp(b),
        // UTF-8 keeps the order of code points.
        (View::Str(a), View::Str(b)) => a.cmp(b),
        _ => left.symbol().map(|it| it.index()).cmp(&right.symbol().map(|it| it.index())),
    }
}
