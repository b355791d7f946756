//! What the fuzz targets share: the way in from bytes, and the checks that suit several formats.

mod messages;
mod mutation;
mod round_trip;

use std::time::Duration;

use lopper_formats::Document;
use lopper_language::Options;
use lopper_limits::{Budget, Limits, Mebibytes};
use lopper_source::{Format, Source};

pub use messages::{explained, render};
pub use mutation::mutate;
pub use round_trip::{
    assert_ari_reads_back, assert_notation_reads_back, assert_reads_back, check_rewrite_system,
};

/// The text of a file, as `Source::read_code` would have it. Its folder does not exist, so relative
/// imports and includes find nothing.
pub fn decode(extension: &str, bytes: &[u8]) -> Option<Source> {
    let name = format!("no such folder/input.{extension}");
    explained(Source::decode(&name, bytes, lopper_syntax::comments).map_err(Into::into))
}

/// These run the preferences of notation, and never a `META` block.
pub fn options() -> Options {
    Options { evaluator: Some(lopper_driver::evaluator(&Limits::default())), ..Options::default() }
}

/// The checked program.
pub fn load(source: &Source) -> Option<Document> {
    let loaded = lopper_formats::load_text(source.name(), source.text(), &options());
    let document = explained(loaded)?;
    render(document.warnings());
    Some(document)
}

/// A valid file must be known by how it starts, when it comes from standard input.
pub fn assert_recognised(source: &Source, formats: &[Format]) {
    let found = Format::of(&Source::new("<stdin>", source.text()).unwrap()).unwrap();
    assert!(formats.contains(&found), "it is taken for {found:?}");
}

/// For work that a valid file may make endless.
pub fn budget() -> Budget {
    let timeout = Some(Duration::from_millis(100));
    Budget::start(Limits { timeout, max_memory: Mebibytes(256), ..Limits::default() })
}
