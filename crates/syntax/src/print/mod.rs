//! Terms, types and declarations as text that reads back.

mod declarations;
mod excerpt;
mod layout;
mod output;
mod tree;
mod types;
mod wrap;

use std::io;

use lopper_heap::{Symbol, Term};
use lopper_term::{Role, Signature, TypeSymbol};

pub(crate) use self::excerpt::MARKS;
pub use self::excerpt::{Excerpt, Focus, Viewport};
use self::output::{Output, Piece};
pub(crate) use self::tree::{Named, Root, Tree};
pub(crate) use self::types::variable_name;
pub use self::wrap::wrap;

/// How many bytes of a term [`Printer::brief`] shows.
pub(crate) const BRIEF: usize = 240;

/// How calls without arguments are written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Constants {
    /// `f()`, since `f` is a function passed by name.
    Bracketed,
    /// `f`, as in first-order formats.
    Bare,
}

#[derive(Debug)]
struct Spelling {
    name: Box<str>,
    /// The symbol with no arguments.
    alone: Piece,
    /// The name and `(`.
    open: Piece,
}

/// Writes terms in the syntax of one document, with the names that resolve on its command line.
#[derive(Debug)]
pub struct Printer {
    /// By symbol.
    spellings: Vec<Spelling>,
    type_names: rustc_hash::FxHashMap<TypeSymbol, Box<str>>,
}

impl Printer {
    pub(crate) fn new(
        signature: &Signature,
        constants: Constants,
        mut symbol_name: impl FnMut(Symbol) -> String,
        mut type_name: impl FnMut(TypeSymbol) -> String,
    ) -> Self {
        let spell = |symbol: Symbol| {
            let info = &signature[symbol];
            let name = if info.role == Role::Unused { String::new() } else { symbol_name(symbol) };
            let call = info.role != Role::Constructor && info.params.is_empty();
            let brackets = if call && constants == Constants::Bracketed { "()" } else { "" };
            let (alone, open) = (Piece::new(&name, brackets), Piece::new(&name, "("));
            Spelling { name: name.into(), alone, open }
        };
        Self {
            spellings: (0..signature.symbol_count()).map(Symbol::new).map(spell).collect(),
            type_names: signature.types().map(|data| (data, type_name(data).into())).collect(),
        }
    }

    /// Streams `term` to `out`, in large blocks and with no line break. Stops if `out` fails.
    pub fn write(&self, term: &Term, out: &mut dyn io::Write) -> io::Result<()> {
        layout::write(self, term.borrowed(), Output::new(out, Output::BLOCK))
    }

    /// The whole of `term`.
    pub fn show(&self, term: &Term) -> String {
        self.text(term.borrowed())
    }

    /// The start of `term`, for a message. Takes constant time, however large the term is.
    pub fn brief(&self, term: &Term) -> String {
        self.abridged(term, BRIEF)
    }

    /// The first `most` bytes of `term`, and `...` if there are more.
    pub fn abridged(&self, term: &Term, most: usize) -> String {
        let (text, whole) = self.start_of(term, most);
        text + if whole { "" } else { "..." }
    }

    /// At most `length` bytes of `term`, and whether they are all of it.
    fn start_of(&self, term: &Term, length: usize) -> (String, bool) {
        let mut bytes = vec![0; length];
        let mut room = &mut bytes[..];
        let whole = layout::write(self, term.borrowed(), Output::new(&mut room, length)).is_ok();
        let written = length - room.len();
        let text = bytes[..written].utf8_chunks().next().map_or("", |chunk| chunk.valid());
        (text.into(), whole)
    }

    /// The name of `symbol`, qualified if the bare name means something else.
    pub fn name(&self, symbol: Symbol) -> &str {
        &self.spellings[symbol.index()].name
    }

    /// The name of a type, qualified if the bare name means something else.
    pub fn type_name(&self, data: TypeSymbol) -> &str {
        &self.type_names[&data]
    }

    pub(crate) fn text<'a>(&self, tree: impl Tree<'a>) -> String {
        let mut bytes = Vec::new();
        layout::write(self, tree, Output::new(&mut bytes, Output::BLOCK))
            .expect("a vector takes any write");
        String::from_utf8(bytes).expect("every piece is text")
    }
}
