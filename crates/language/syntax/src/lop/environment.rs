//! What a program has declared, which its bodies are checked against.

use lopper_signature::Signature;

use super::names::Names;
use crate::print::Printer;

/// What a program has declared.
#[derive(Clone, Copy)]
pub(crate) struct Environment<'a> {
    pub signature: &'a Signature,
    pub names: &'a Names,
    pub printer: &'a Printer,
}
