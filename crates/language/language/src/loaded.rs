//! What a reader makes of a file.

use lopper_program::Program;
use lopper_source::Diagnostics;

use crate::agenda::{Agenda, Command};
use crate::print::Printer;

/// A checked program, with the names `N` by which its reader takes further terms.
pub struct Loaded<N> {
    /// The functions and systems of all its files.
    pub program: Program,
    /// Those of the main file, in order.
    pub commands: Vec<Command>,
    /// What there is to check.
    pub agenda: Agenda,
    /// What looks like a mistake, though the file is valid.
    pub warnings: Diagnostics,
    /// Writes terms so that they read back.
    pub printer: Printer,
    /// What its names mean.
    pub names: N,
}
