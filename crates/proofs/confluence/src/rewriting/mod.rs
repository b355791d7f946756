//! The bounded rewriting that all searches share. The checker uses none of it.

mod overlaps;
mod reach;
mod relation;
mod steps;

pub(crate) use overlaps::{PeakFinder, critical_peaks, peaks_between};
pub(crate) use reach::{Reach, connect, derive, join};
pub(crate) use relation::{MAX_SIZE, Relation};
pub(crate) use steps::steps_of_kind;
