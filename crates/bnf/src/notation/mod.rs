//! The notations that grammars are written in.

mod abnf;
mod bnf;
mod escapes;
mod expression;
mod yacc;

use std::path::Path;

use lopper_source::{Diagnostics, Source, Span};

pub use self::bnf::bare;
use crate::syntax::Syntax;

/// Reads a file in the notation of its extension. `.bnf` is also used for the others, so there, and
/// without an extension, the text decides.
pub fn read(source: &Source) -> Result<(Syntax, Diagnostics), Diagnostics> {
    let extension = Path::new(source.name()).extension().unwrap_or_default().to_ascii_lowercase();
    let mut diagnostics = Diagnostics::default();
    let syntax = match extension.to_str().unwrap_or_default() {
        "abnf" => abnf::read(source, &mut diagnostics),
        "y" | "yy" => yacc::read(source),
        _ if yacc::is_likely(source.text()) => yacc::read(source),
        other if other != "ebnf" && abnf::is_likely(source.text()) => {
            let warning =
                source.error(Span::default(), "this grammar is read as ABNF").into_warning();
            diagnostics.push(warning.help("a name that ends in .abnf or .ebnf leaves no doubt"));
            abnf::read(source, &mut diagnostics)
        }
        _ => bnf::read(source, &mut diagnostics),
    }?;
    diagnostics.checkpoint()?;
    Ok((syntax, diagnostics))
}
