//! What a reader makes of a file.

use lopper_program::Program;
use lopper_source::Diagnostics;

use crate::agenda::{Agenda, Command};
use crate::print::Printer;

/// A checked program, with the names `N` by which its reader takes further terms.
pub(crate) struct Loaded<N> {
    pub program: Program,
    pub commands: Vec<Command>,
    pub agenda: Agenda,
    pub warnings: Diagnostics,
    pub printer: Printer,
    pub names: N,
}
