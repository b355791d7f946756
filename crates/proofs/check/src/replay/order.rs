//! Two reduction orders that prove a system terminating: size, and the lexicographic path order.
//!
//! Parts that can hold no redex are left out first, and with them the calls that build such parts.
//! Guards are ignored, which only adds steps.

use indexmap::IndexMap;
use lopper_heap::Symbol;
use lopper_signature::Type;
use rustc_hash::FxHashSet;

use crate::open::Open;
use crate::rules::{OpenRule, OpenSystem};

/// The path order takes time exponential in the size of the sides.
const MAX_WORK: usize = 100_000;

pub(crate) enum Order {
    Size,
    /// A symbol is above those of lower rank. Arguments are compared from the left, or the right.
    Path {
        ranks: IndexMap<Symbol, usize>,
        is_reversed: bool,
    },
}

impl Order {
    /// Whether every rule decreases in it.
    pub fn proves(&self, system: &OpenSystem<'_>) -> bool {
        let mut work = 0;
        // What a polymorphic rule takes for a variable, another rule may see as a part left out.
        let sides = |rule: &OpenRule| {
            let skeleton = |side| system.skeleton(side, &rule.ty);
            rule.ty.is_ground().then(|| skeleton(&rule.left).zip(skeleton(&rule.right)))?
        };
        let has_list = |part: &Open| matches!(part, Open::List(items) if !items.is_empty());
        system.rules.iter().map(sides).all(|sides| match (self, sides) {
            (_, None) => false,
            (Self::Size, Some((left, right))) => is_smaller(&left, &right),
            (Self::Path { ranks, is_reversed }, Some((left, right))) => {
                !left.parts().chain(right.parts()).any(has_list)
                    && PathOrder { ranks, is_reversed: *is_reversed, work: &mut work }
                        .greater(&left, &right)
            }
        })
    }

    pub fn reason(&self) -> &'static str {
        match self {
            Self::Size => "every rule makes the term smaller",
            Self::Path { .. } => "every rule decreases in a lexicographic path order",
        }
    }
}

impl OpenSystem<'_> {
    /// `term` with `[]` for each part in which no redex can be. `None` if one can be in a call.
    fn skeleton(&self, term: &Open, ty: &Type) -> Option<Open> {
        if !self.is_active(ty) {
            return Some(Open::List(Vec::new()));
        } else if term.is_call(self.signature) {
            return None;
        }
        let children = term.typed_children(ty, self.signature).into_iter();
        let mut children: Vec<_> =
            children.map(|(it, ty)| self.skeleton(it, &ty)).collect::<Option<_>>()?;
        Some(match term {
            Open::App(symbol, _) => Open::App(*symbol, children),
            Open::List(_) => Open::List(children),
            Open::Splice(_) => children.remove(0).spliced(),
            leaf => leaf.clone(),
        })
    }
}

/// Counts constructors, literals and the cells of lists, so that a segment is just its elements.
fn is_smaller(left: &Open, right: &Open) -> bool {
    let size = |term: &Open| -> usize {
        let own = |part: &Open| match part {
            Open::Var(_) | Open::Splice(_) => 0,
            Open::List(items) => items.iter().filter(|item| !item.is_splice()).count(),
            _ => 1,
        };
        term.parts().map(own).sum()
    };
    let mut unused: FxHashSet<_> = left.variables().collect();
    size(right) < size(left) && right.variables().all(|var| unused.remove(&var))
}

/// A part that is left out is below every symbol.
struct PathOrder<'a> {
    ranks: &'a IndexMap<Symbol, usize>,
    is_reversed: bool,
    work: &'a mut usize,
}

impl PathOrder<'_> {
    fn greater(&mut self, left: &Open, right: &Open) -> bool {
        *self.work += 1;
        let Open::App(f, args) = left else { return false };
        if *self.work > MAX_WORK {
            return false;
        } else if args.iter().any(|arg| arg == right || self.greater(arg, right)) {
            return true;
        }
        let Open::App(g, others) = right else { return matches!(right, Open::List(_)) };
        let mut differences = args.iter().zip(others).filter(|(arg, other)| arg != other);
        let first = if self.is_reversed { differences.next_back() } else { differences.next() };
        let leads = match f == g {
            true => first.is_some_and(|(arg, other)| self.greater(arg, other)),
            false => self.ranks.get(f) > self.ranks.get(g),
        };
        leads && others.iter().all(|other| self.greater(left, other))
    }
}
