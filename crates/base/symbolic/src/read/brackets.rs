//! A first look at the brackets, which bounds the stack that parsing needs.

use lopper_source::parsing::with_stack_for;
use lopper_source::{Fallible, Location, Source, Span};

/// The deepest that brackets may nest in an ARI or `.trs` file.
pub const MAX_NESTING: usize = 10_000;

/// Stack for one level of brackets, in the levels of [`with_stack_for`].
const FRAMES: usize = 4;

/// All of a text.
pub(super) fn whole(source: &Source) -> Location {
    Location { source: source.clone(), span: Span::new(0, source.text().len()) }
}

/// Checks that the brackets balance, and runs `parse` on a stack that fits them. `quotes` has the
/// first and last bytes of each kind of text in which brackets do not count.
pub(super) fn with_balanced<R>(
    Location { source, span }: &Location,
    quotes: &[(u8, u8)],
    parse: impl FnOnce() -> R,
) -> Fallible<R> {
    let error = |at, message: &str| source.error(source.char_at(at), message);
    let (mut open, mut deepest) = (Vec::new(), 0);
    let mut bytes = span.range().zip(source.slice(*span).bytes());
    while let Some((at, byte)) = bytes.next() {
        if byte == b'(' {
            open.push(at);
            deepest = deepest.max(open.len());
            if deepest > MAX_NESTING {
                return Err(error(
                    at,
                    &format!("this is nested more than {MAX_NESTING} levels deep"),
                ));
            }
        } else if byte == b')' {
            open.pop().ok_or_else(|| error(at, "this bracket closes nothing"))?;
        } else if let Some(&(_, last)) = quotes.iter().find(|(first, _)| *first == byte) {
            let closed = bytes.any(|(_, byte)| byte == last);
            if !closed && last != b'\n' {
                return Err(error(at, "this quotation is never closed"));
            }
        }
    }
    match open.last() {
        Some(&at) => Err(error(at, "this bracket is never closed")),
        None => Ok(with_stack_for(deepest * FRAMES, parse)),
    }
}
