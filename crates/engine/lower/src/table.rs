//! Functions over a few constants, as tables.
//!
//! A lookup takes no branch, where a decision tree over unpredictable bits takes several wrong
//! ones, and it is much less code.

use lopper_heap::Term;

/// The values of one parameter, whose words are evenly spaced.
#[derive(Debug)]
pub struct Axis {
    /// In order.
    pub values: Vec<Term>,
    /// Whether they are the lowest packed numerals of their type. If not, they are all its
    /// constructors.
    pub is_numeral: bool,
}

/// The outcome of one call.
#[derive(Debug)]
pub struct Entry {
    /// It is immediate.
    pub result: Term,
    /// The calls that it stands for.
    pub ticks: u64,
}

/// The results of a function, with the last parameter varying fastest.
#[derive(Debug)]
pub struct Table {
    /// By parameter.
    pub axes: Vec<Axis>,
    /// `None` where the call must be made after all.
    pub entries: Vec<Option<Entry>>,
}

impl Table {
    pub(crate) fn entry(&self, args: &[Term]) -> Option<&Entry> {
        let place = |place, (axis, arg): (&Axis, &Term)| {
            Some(place * axis.values.len() + axis.values.iter().position(|value| value == arg)?)
        };
        self.entries[self.axes.iter().zip(args).try_fold(0, place)?].as_ref()
    }

    /// Whether it answers every call on values.
    pub fn is_total(&self) -> bool {
        self.entries.iter().all(Option::is_some) && !self.axes.iter().any(|axis| axis.is_numeral)
    }
}
