//! The right side of a rule, from the items that BNF, EBNF and ABNF spell each in their own way.

use lopper_source::wording::quote;
use lopper_source::{Diagnostic, Fallible, Source, Span};

use crate::characters::Characters;
use crate::pattern::Count;
use crate::syntax::{Expr, Kind, MAX_NESTING};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Bracket {
    Group,
    Option,
    Repetition,
}

#[derive(Clone, Debug)]
pub enum Item {
    Atom(Kind),
    Open(Bracket),
    Close(Bracket),
    Bar,
    /// ISO's sign between the parts of a sequence.
    Comma,
    Minus,
    /// The dots of a range.
    Ellipsis,
    Prefix(Count),
    Postfix(Count),
}

/// The alternatives of one right side, which starts at `start`.
pub fn alternatives(source: &Source, items: &[(Item, Span)], start: Span) -> Fallible<Vec<Expr>> {
    let mut parser = Parser { source, items, last: start };
    let alternatives = parser.choice(0)?;
    match parser.items.first() {
        None => Ok(alternatives),
        Some(&(_, span)) => Err(parser.misplaced(span, "closes no bracket")),
    }
}

/// A count, if its numbers are in order and not too large.
pub fn count(source: &Source, span: Span, least: &str, most: &str) -> Fallible<Count> {
    let number = |digits: &str| {
        let too_large = |_| source.error(span, "this count is too large").help("leave it out");
        (!digits.is_empty()).then(|| digits.parse().map_err(too_large)).transpose()
    };
    let count = Count { least: number(least)?.unwrap_or(0), most: number(most)? };
    if count.most.is_some_and(|most| most < count.least) {
        return Err(source.error(span, "this count runs backwards").help("put the least first"));
    }
    Ok(count)
}

/// The characters between two code points.
pub fn range(source: &Source, span: Span, first: u32, last: u32) -> Fallible<Characters> {
    if first > last {
        return Err(source.error(span, "this range runs backwards").help("put the least first"));
    }
    if first > char::MAX as u32 {
        let error = source.error(span, "no character has this code");
        return Err(error.help("the last code is 10FFFF, in hexadecimal"));
    }
    Ok(Characters::of_codes(first, last))
}

struct Parser<'a> {
    source: &'a Source,
    items: &'a [(Item, Span)],
    /// The place of the item before those.
    last: Span,
}

impl<'a> Parser<'a> {
    fn peek(&self) -> Option<&'a Item> {
        self.items.first().map(|(item, _)| item)
    }

    fn next(&mut self) -> Option<&'a Item> {
        let (item, span) = self.items.split_off_first()?;
        self.last = *span;
        Some(item)
    }

    fn ends_sequence(&self) -> bool {
        matches!(self.peek(), None | Some(Item::Bar | Item::Close(_)))
    }

    fn misplaced(&self, span: Span, fault: &str) -> Diagnostic {
        let error = self.source.error(span, format!("{} {fault}", quote(self.source.slice(span))));
        error.help("if it is a sign of the text, put it in quotes")
    }

    fn deeper(&self, depth: usize) -> Fallible<usize> {
        if depth == MAX_NESTING {
            let message = format!("this is nested more than {MAX_NESTING} levels deep");
            return Err(self.source.error(self.last, message).help("give a part its own rule"));
        }
        Ok(depth + 1)
    }

    fn choice(&mut self, depth: usize) -> Fallible<Vec<Expr>> {
        let mut options = vec![self.sequence(depth)?];
        while let Some(Item::Bar) = self.peek() {
            self.next();
            if let [(Item::Ellipsis, dots), (Item::Bar, _), rest @ ..] = self.items {
                self.items = rest;
                let (first, last) = (options.pop().expect("it has one"), self.sequence(depth)?);
                options.push(self.between(&first, *dots, &last)?);
            } else {
                options.push(self.sequence(depth)?);
            }
        }
        Ok(options)
    }

    fn sequence(&mut self, depth: usize) -> Fallible<Expr> {
        let mut parts = Vec::new();
        while !self.ends_sequence() {
            match self.peek() {
                Some(Item::Comma) => _ = self.next(),
                _ => parts.push(self.term(depth)?),
            }
        }
        Ok(match &parts[..] {
            [] => Kind::EMPTY.at(self.last),
            [_] => parts.remove(0),
            [first, .., last] => {
                let span = first.span.to(last.span);
                Kind::Sequence(parts).at(span)
            }
        })
    }

    fn term(&mut self, mut depth: usize) -> Fallible<Expr> {
        let mut term = self.factor(depth)?;
        while let Some(operator @ (Item::Minus | Item::Ellipsis)) = self.peek() {
            self.next();
            depth = self.deeper(depth)?;
            let sign = self.last;
            if let Kind::Repeat(_, Count { least: least @ 0, .. }) = &mut term.kind
                && matches!(operator, Item::Minus)
                && (self.ends_sequence() || matches!(self.peek(), Some(Item::Comma | Item::Minus)))
            {
                // ISO's `{ x }-` takes the empty text away.
                *least = 1;
                continue;
            }
            let other = self.factor(depth)?;
            term = if matches!(operator, Item::Ellipsis) {
                self.between(&term, sign, &other)?
            } else {
                let span = term.span.to(other.span);
                Kind::Except(Box::new([term, other])).at(span)
            };
        }
        Ok(term)
    }

    fn between(&self, first: &Expr, dots: Span, last: &Expr) -> Fallible<Expr> {
        let Some((from, to)) = first.kind.only_character().zip(last.kind.only_character()) else {
            let error = self.source.error(dots, "these dots do not stand between two characters");
            return Err(error.help(r#"write out what they stand for, or a range: "a" .. "z""#));
        };
        let span = first.span.to(last.span);
        Ok(Kind::Set(range(self.source, span, from as u32, to as u32)?).at(span))
    }

    fn factor(&mut self, mut depth: usize) -> Fallible<Expr> {
        if self.ends_sequence() {
            return Err(self.misplaced(self.last, "has nothing after it"));
        }
        let (item, start) = (self.next().expect("it has not ended"), self.last);
        let kind = match item {
            Item::Atom(kind) => kind.clone(),
            Item::Open(bracket) => self.bracketed(*bracket, self.deeper(depth)?)?,
            Item::Prefix(count) => repeat(self.factor(self.deeper(depth)?)?, *count),
            _ => return Err(self.misplaced(start, "has nothing before it")),
        };
        let mut factor = kind.at(start.to(self.last));
        while let Some(Item::Postfix(count)) = self.peek() {
            self.next();
            depth = self.deeper(depth)?;
            factor = repeat(factor, *count).at(start.to(self.last));
        }
        Ok(factor)
    }

    fn bracketed(&mut self, bracket: Bracket, depth: usize) -> Fallible<Kind> {
        let (opening, mut options) = (self.last, self.choice(depth)?);
        if !matches!(self.next(), Some(Item::Close(it)) if *it == bracket) {
            return Err(self.misplaced(opening, "is never closed"));
        }
        let inside = match options.len() {
            1 => options.remove(0),
            _ => Kind::Choice(options).at(opening.to(self.last)),
        };
        Ok(match bracket {
            Bracket::Group => inside.kind,
            Bracket::Option => repeat(inside, Count::OPTION),
            Bracket::Repetition => repeat(inside, Count::STAR),
        })
    }
}

/// What is repeated no times need mean nothing: RFC 3986 has `0<pchar>`.
fn repeat(body: Expr, count: Count) -> Kind {
    if count.most == Some(0) { Kind::EMPTY } else { Kind::Repeat(Box::new(body), count) }
}
