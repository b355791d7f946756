//! Two reduction orders that prove a system terminating: size, and the lexicographic path order.
//!
//! Parts that can hold no redex are left out first, and with them the calls that build such parts.
//! Guards are ignored, which only adds steps.

use lopper_heap::Symbol;
use lopper_term::Type;
use rustc_hash::{FxHashMap, FxHashSet};

use super::rules::{OpenRule, OpenSystem};
use crate::open::Open;

/// The path order takes time exponential in the size of the sides.
const MAX_WORK: usize = 100_000;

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

    /// The name of an order in which every rule decreases.
    pub fn order(&self) -> Option<&'static str> {
        let sides = |rule: &OpenRule| {
            Some([self.skeleton(&rule.left, &rule.ty)?, self.skeleton(&rule.right, &rule.ty)?])
        };
        // What a polymorphic rule takes for a variable, another rule may see as a part left out.
        self.rules.iter().all(|rule| rule.ty.is_ground()).then_some(())?;
        let rules: Vec<_> = self.rules.iter().map(sides).collect::<Option<_>>()?;
        if rules.iter().all(|[left, right]| is_smaller(left, right)) {
            return Some("every rule makes the term smaller");
        }
        let has_list = |part: &Open| matches!(part, Open::List(items) if !items.is_empty());
        if rules.iter().flatten().flat_map(Open::parts).any(has_list) {
            return None;
        }
        let above = precedence(&rules);
        let decreases = |is_reversed| {
            let mut order = PathOrder { above: &above, is_reversed, work: 0 };
            rules.iter().all(|[left, right]| order.greater(left, right))
        };
        (decreases(false) || decreases(true))
            .then_some("every rule decreases in a lexicographic path order")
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

/// A symbol is above those that its rules lead to, unless they lead back to it.
fn precedence(rules: &[[Open; 2]]) -> FxHashSet<(Symbol, Symbol)> {
    let root = |term: &Open| if let Open::App(symbol, _) = term { Some(*symbol) } else { None };
    let mut uses: FxHashMap<Symbol, Vec<Symbol>> = FxHashMap::default();
    for [left, right] in rules {
        if let Some(symbol) = root(left) {
            uses.entry(symbol).or_default().extend(right.parts().filter_map(root));
        }
    }
    let mut leads = FxHashSet::default();
    for (&from, first) in &uses {
        let mut pending = first.clone();
        while let Some(to) = pending.pop() {
            pending.extend(
                uses.get(&to).filter(|_| !leads.contains(&(from, to))).into_iter().flatten(),
            );
            leads.insert((from, to));
        }
    }
    leads.iter().copied().filter(|&(from, to)| !leads.contains(&(to, from))).collect()
}

/// A part that is left out is below every symbol.
struct PathOrder<'a> {
    above: &'a FxHashSet<(Symbol, Symbol)>,
    /// Whether arguments are compared from the right.
    is_reversed: bool,
    work: usize,
}

impl PathOrder<'_> {
    fn greater(&mut self, left: &Open, right: &Open) -> bool {
        self.work += 1;
        let Open::App(f, args) = left else { return false };
        if self.work > MAX_WORK {
            return false;
        } else if args.iter().any(|arg| arg == right || self.greater(arg, right)) {
            return true;
        }
        let Open::App(g, others) = right else { return matches!(right, Open::List(_)) };
        let mut differences = args.iter().zip(others).filter(|(arg, other)| arg != other);
        let first = if self.is_reversed { differences.next_back() } else { differences.next() };
        let leads = match f == g {
            true => first.is_some_and(|(arg, other)| self.greater(arg, other)),
            false => self.above.contains(&(*f, *g)),
        };
        leads && others.iter().all(|other| self.greater(left, other))
    }
}
