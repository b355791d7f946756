//! The notations that grammars are written in.

mod abnf;
mod bnf;
mod escapes;
mod expression;
mod yacc;

use std::path::Path;

use lopper_source::{Diagnostics, Source, Span, line_comments, quotation};

pub use self::bnf::bare;
use crate::syntax::{Notation, Syntax};

fn extension(source: &Source) -> String {
    Path::new(source.name()).extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase()
}

/// That of the extension. `.bnf` is also used for the others, so there, and without an extension,
/// the text decides.
fn notation(source: &Source) -> Notation {
    match &*extension(source) {
        "abnf" => Notation::Abnf,
        "y" | "yy" => Notation::Yacc,
        _ if yacc::is_likely(source.text()) => Notation::Yacc,
        other if other != "ebnf" && abnf::is_likely(source.text()) => Notation::Abnf,
        _ => Notation::Bnf,
    }
}

pub fn read(source: &Source) -> Result<(Syntax, Diagnostics), Diagnostics> {
    let (notation, mut diagnostics) = (notation(source), Diagnostics::default());
    if notation == Notation::Abnf && extension(source) != "abnf" {
        let warning = source.error(Span::default(), "this grammar is read as ABNF").into_warning();
        diagnostics.push(warning.help("a name that ends in .abnf or .ebnf leaves no doubt"));
    }
    let syntax = match notation {
        Notation::Bnf => bnf::read(source, &mut diagnostics),
        Notation::Abnf => abnf::read(source, &mut diagnostics),
        Notation::Yacc => yacc::read(source),
    }?;
    diagnostics.checkpoint()?;
    Ok((syntax, diagnostics))
}

/// The comments of a grammar.
pub fn comments(source: &Source) -> Vec<Span> {
    match notation(source) {
        Notation::Bnf => bnf::comments(source),
        Notation::Abnf => line_comments(source, &[";"], |it| quotation(it, &['"'], None)),
        Notation::Yacc => yacc::comments(source),
    }
}
