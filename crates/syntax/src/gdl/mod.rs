//! GDL rule sheets as documents.

use lopper_source::{Diagnostic, Diagnostics, Source};

use crate::document::{Document, Options};

pub(crate) fn load(source: &Source, _options: &Options) -> Result<Document, Diagnostics> {
    Err(Diagnostic::error(format!("cannot read {} yet", source.name())).into())
}
