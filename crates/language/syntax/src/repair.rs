//! Mends a heading or a member until the grammar takes it.
//!
//! Where the parser stops, a token that it expects is put in if that gets it past the next one.
//! Otherwise the next one is blanked out. So the grammar stays the only account of the syntax.

use std::ops::Range;

use lopper_source::parsing::{Stop, first_token, with_stack_for};
use pest::Parser;

use crate::grammar::{Grammar, Rule};
use crate::placing::Placing;
use crate::scan;

/// What may be put in for an expected rule, the likeliest first. `_` is a missing term or type.
const FILLERS: [(Rule, &str); 19] = [
    (Rule::open_paren, ")"),
    (Rule::open_bracket, "]"),
    (Rule::open_verbatim, "|>"),
    (Rule::open_brace, "}"),
    (Rule::arms_start, "{"),
    (Rule::then_word, "then"),
    (Rule::else_word, "else"),
    (Rule::in_word, "in"),
    (Rule::equals, "="),
    (Rule::fat_arrow, "=>"),
    (Rule::arrow, "->"),
    (Rule::colon, ":"),
    (Rule::parameters, "("),
    (Rule::alternative, "|"),
    (Rule::expression, "_"),
    (Rule::integer, "_"),
    (Rule::type_expression, "_"),
    (Rule::bracketed_type, "_"),
    (Rule::quoted, "``"),
];

/// Each edit costs a few parses of the part, so a long part gets fewer, or none.
const MOST_EDITS: usize = 32;
const BYTES_PARSED: usize = 1 << 18;

/// A copy of some source with tokens put in, and others replaced by spaces.
#[derive(Clone)]
pub(crate) struct Repair {
    pub text: String,
    pub placing: Placing,
}

impl Repair {
    /// Mends `text`, which stands at `base` and nests so deep, until `rule` matches.
    pub fn find(rule: Rule, text: &str, base: usize, nesting: usize) -> Option<Self> {
        let stop = |it: &Self| {
            let parsed = with_stack_for(nesting + MOST_EDITS, || Grammar::parse(rule, &it.text));
            parsed.err().map(|error| Stop::new(error, 0))
        };
        let mut repair = Self { text: text.into(), placing: Placing::at(base) };
        let most = (BYTES_PARSED / text.len()).min(MOST_EDITS);
        for edits in 0..most {
            let Some(stopped) = stop(&repair) else { return Some(repair) };
            let (at, rest) = (stopped.offset, &repair.text[stopped.offset..]);
            let fillers = FILLERS.iter().filter(|(rule, _)| stopped.expects(*rule));
            let mut filled = fillers.map(|(_, filler)| repair.with(at, filler));
            let growth = |it: &Self| it.text.len() - repair.text.len();
            let next = scan::tokens(rest).next();
            repair = match next {
                None => filled.next().or_else(|| repair.without_last())?,
                // The edits that are left go to completing what has been read.
                Some(_) if edits >= most / 2 => repair.without(at..repair.text.len()),
                Some((0, b"`"))
                    if stopped.expects(Rule::quoted) || stopped.expects(Rule::expression) =>
                {
                    repair.with(repair.text.len(), "`")
                }
                Some((_, token)) => {
                    let length = if rest.starts_with(['"', '`']) {
                        token.len()
                    } else {
                        first_token(rest).len()
                    };
                    let passes =
                        |it: &Self| stop(it).is_none_or(|next| next.offset > at + growth(it));
                    filled.find(passes).unwrap_or_else(|| repair.without(at..at + length))
                }
            };
        }
        None
    }

    fn with(&self, at: usize, token: &str) -> Self {
        let (mut repair, token) = (self.clone(), format!(" {token} "));
        repair.text.insert_str(at, &token);
        let added = &mut repair.placing.added;
        // A token that lands within an earlier one's bytes becomes a part of them.
        for range in added.iter_mut().filter(|it| it.end > at) {
            *range = range.start + if range.start >= at { token.len() } else { 0 }
                ..range.end + token.len();
        }
        if !added.iter().any(|it| it.contains(&at)) {
            added.push(at..at + token.len());
        }
        repair
    }

    fn without(&self, bytes: Range<usize>) -> Self {
        let mut repair = self.clone();
        repair.text.replace_range(bytes.clone(), &" ".repeat(bytes.len()));
        repair
    }

    /// Gives up the last token that was written, which nothing can complete, and all after it.
    fn without_last(&self) -> Option<Self> {
        let is_written = |at: &usize| !self.placing.added.iter().any(|it| it.contains(at));
        let last = scan::tokens(&self.text).map(|(at, _)| at).filter(is_written).last();
        Some(self.without(last.filter(|&at| at > 0)?..self.text.len()))
    }
}
