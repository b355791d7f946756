//! The tokens that a text may be cut into, where the grammar declares none.
//!
//! Signs may be parted in any way. A word that is a token of the usual cut is parted only where its
//! parts can follow each other, so that no error is shown inside a name or a number that the
//! grammar would never part. A wrong word may be parted into any tokens. What is left of a parted
//! token, and starts no other, is a wrong token.

use std::collections::BTreeMap;

use lopper_limits::{Budget, Limit};
use rustc_hash::FxHashMap;

use super::automaton::Memo;
use super::{Lexer, token};
use crate::characters::{is_wordy, splits_word};
use crate::chart::{Lattice, Stretch};
use crate::problem::{Terminals, Token};

/// The matches that may be tried, if the steps have no limit of their own: so many, and so many
/// more for each byte.
const MAX_MATCHES: (usize, usize) = (1_000_000, 20);

struct Choice {
    token: Token,
    /// The byte at which the next token starts.
    next: usize,
    is_usual: bool,
}

/// The token of the usual cut that a byte lies in, or else the one after it.
fn host(usual: &[Token], at: usize) -> Option<&Token> {
    usual.get(usual.partition_point(|it| it.span.end() <= at))
}

/// Whether a seam at this byte would part a word in a valid token.
fn parts(text: &str, usual: &[Token], at: usize) -> bool {
    splits_word(text, at)
        && host(usual, at).is_some_and(|it| it.span.start() < at && !it.terminals.is_empty())
}

impl Lexer<'_> {
    /// The tokens of every cut, unless there is only the `usual` one.
    pub(super) fn lattice(
        &self,
        text: &str,
        usual: &[Token],
        budget: &Budget,
    ) -> Result<Option<(Vec<Token>, Lattice)>, Limit> {
        // For each byte, what the tokens that start there and lead to the end can be.
        let mut after = BTreeMap::from([(text.len(), Terminals::new())]);
        let mut choices = Vec::new();
        for choice in self.choices(text, usual, budget)?.into_iter().rev() {
            let Token { span, ref terminals, .. } = choice.token;
            let fits =
                |it: &Terminals| !parts(text, usual, choice.next) || self.may_follow(terminals, it);
            if after.get(&choice.next).is_some_and(fits) {
                include(after.entry(span.start()).or_default(), terminals);
                choices.push(choice);
            }
        }
        if choices.len() == usual.len() {
            return Ok(None);
        }
        let seams: FxHashMap<_, _> = after.into_keys().zip(0..).collect();
        let stretched = choices.into_iter().rev().map(|Choice { token, next, is_usual }| {
            let seams = [token.span.start(), next].map(|it| seams[&it]);
            (token, Stretch { seams, is_usual })
        });
        let (tokens, stretches) = stretched.unzip();
        Ok(Some((tokens, Lattice::new(stretches))))
    }

    /// The tokens that some cut comes to, in the order of their starts.
    fn choices(&self, text: &str, usual: &[Token], budget: &Budget) -> Result<Vec<Choice>, Limit> {
        let next = |end| host(usual, end).map_or(text.len(), |it| it.span.start().max(end));
        // A blank that was skipped may be part of a token after all, but a comment stays one.
        let comments = Vec::from_iter(usual.iter().map(|it| it.span.end()).filter_map(|end| {
            Some(end + text[end..next(end)].find(|it: char| !it.is_whitespace())?)
        }));
        let allowed = (MAX_MATCHES.0 + MAX_MATCHES.1 * text.len()) as u64;
        let allowed = budget.limits().max_steps.map_or(allowed, |it| it.max(allowed));
        let (mut memo, mut openers) = (Memo::new(text), FxHashMap::default());
        let (mut choices, mut tried) = (Vec::new(), 0);
        // The bytes that are still to start from, each with what the tokens before it can be.
        let mut open = BTreeMap::from([(next(0), Terminals::new())]);
        while let Some((start, before)) = open.pop_first() {
            let Some(own) = host(usual, start) else { break };
            let fits = |it: &Terminals| !parts(text, usual, start) || self.may_follow(&before, it);
            let mut offer = |token: Token, is_usual| {
                let next = next(token.span.end());
                include(open.entry(next).or_default(), &token.terminals);
                choices.push(Choice { token, next, is_usual });
            };
            if own.span.start() == start {
                offer(own.clone(), true);
            }
            let first = text[start..].chars().next().expect("it is in a token");
            if !fits(openers.entry(first).or_insert_with(|| self.opened_by(first))) {
                continue;
            }
            budget.check()?;
            let mut automaton = self.automaton.borrow_mut();
            let mut matches = automaton.matches(text, start, &mut memo);
            tried += matches.len() as u64;
            if tried > allowed {
                return Err(Limit::Steps(allowed));
            }
            matches.retain(|it| !(self.file.lexicon.keeps_words && splits_word(text, it.0)));
            if matches.is_empty() && own.span.start() < start && !splits_word(text, start) {
                let rest = &text[start..own.span.end()];
                let length =
                    rest.find(|it| !is_wordy(it)).unwrap_or(rest.len()).max(first.len_utf8());
                offer(token(text, start, start + length, Terminals::new()), false);
            }
            let comment = comments.get(comments.partition_point(|&it| it < start));
            for (end, state) in matches {
                let terminals = &automaton.reading(state).terminals;
                let is_new = own.span.range() != (start..end) && !terminals.is_empty();
                if is_new && comment.is_none_or(|&it| end <= it) && fits(terminals) {
                    offer(token(text, start, end, terminals.clone()), false);
                }
            }
        }
        Ok(choices)
    }
}

fn include(all: &mut Terminals, more: &Terminals) {
    for &terminal in more {
        if !all.contains(&terminal) {
            all.push(terminal);
        }
    }
}
