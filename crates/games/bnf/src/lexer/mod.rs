//! Text as the tokens of a grammar.

mod automaton;
mod choices;
mod recut;

use std::cell::{OnceCell, RefCell, RefMut};

use lopper_limits::{Budget, Limit};
use lopper_source::{Source, Span};

use self::automaton::{Automaton, Memo, State};
use crate::characters::{escaped_until, is_wordy, splits_word};
use crate::chart::{Stopped, cheapest_cut, valid_parse};
use crate::file::{GrammarFile, Units};
use crate::follow::Follow;
use crate::grammar::{Lexeme, Terminal};
use crate::pattern::Pattern;
use crate::problem::{Measure, Problem, Terminals, Token, Wanted};

/// A faulty string of up to so many bytes is one token.
const MAX_WRONG_STRING: usize = 1000;

/// A text as tokens.
pub struct Cut {
    /// The tokens.
    pub tokens: Vec<Token>,
    /// How far the search for less wrong tokens had come, if a limit stopped it.
    pub doubt: Option<Stopped>,
}

impl Cut {
    /// Why the least `cost` of these tokens may not be that of the text.
    pub fn stopped(&self, cost: u32) -> Option<Stopped> {
        self.doubt.filter(|it| cost > it.lower_bound)
    }
}

/// Cuts texts into the tokens of a grammar.
pub struct Lexer<'f> {
    file: &'f GrammarFile,
    automaton: RefCell<Automaton<'f>>,
    follow: OnceCell<RefCell<Follow<'f>>>,
    /// Whether every terminal is one character, so that words mean nothing.
    is_of_letters: bool,
}

impl<'f> Lexer<'f> {
    /// The lexer for a grammar.
    pub fn new(file: &'f GrammarFile) -> Self {
        let lexicon = &file.lexicon;
        let is_of_letters =
            lexicon.entries.iter().all(|it| lexicon.patterns.as_set(it.pattern).is_some());
        Self {
            file,
            automaton: RefCell::new(Automaton::new(file)),
            follow: OnceCell::new(),
            is_of_letters,
        }
    }

    /// A text as the grammar is to see it: with its own line ends if that tells them apart, and with
    /// its byte order mark if it names one and a valid text can start with that.
    pub fn text(&self, source: &Source) -> Source {
        let source =
            if self.file.lexicon.tells_line_ends { source.verbatim() } else { source.clone() };
        let may_start = |_: &Source| {
            let marks = self.opened_by('\u{feff}');
            self.follow().first(self.file.start).iter().any(|it| marks.contains(it))
        };
        source.marked().filter(|_| self.file.lexicon.names_mark).filter(may_start).unwrap_or(source)
    }

    /// The tokens of a text that need the fewest edits, unless a limit leaves them in doubt.
    pub fn tokens(&self, text: &str, budget: &Budget) -> Result<Vec<Token>, Limit> {
        let Cut { tokens, doubt } = self.best_cut(text, Measure::Edits, budget);
        doubt.map_or(Ok(tokens), |it| Err(it.limit))
    }

    /// The least wrong tokens of a text, or at a limit those of the longest match.
    pub fn best_cut(&self, text: &str, measure: Measure, budget: &Budget) -> Cut {
        let tokens = self.cut(text);
        match self.better_cut(text, &tokens, measure, budget) {
            Ok(better) => Cut { tokens: better.unwrap_or(tokens), doubt: None },
            Err(stopped) => Cut { tokens, doubt: Some(stopped) },
        }
    }

    /// The least wrong tokens, if these may not be and the grammar leaves a choice.
    fn better_cut(
        &self,
        text: &str,
        tokens: &[Token],
        measure: Measure,
        budget: &Budget,
    ) -> Result<Option<Vec<Token>>, Stopped> {
        let file @ &GrammarFile { ref grammar, start, .. } = self.file;
        let unbounded = |limit| Stopped { limit, lower_bound: 0 };
        if file.lexicon.units != Units::Inferred || self.is_of_letters {
            return Ok(None);
        }
        let is_valid = || valid_parse(grammar, start, tokens, budget).map(|it| it.is_some());
        // Where words may be parted, the lattice can be quadratic, so it is the last resort.
        let parts_words = !file.lexicon.keeps_words;
        if parts_words {
            if is_valid().map_err(unbounded)? {
                return Ok(None);
            }
            let spans =
                recut::recut(file, &mut self.automaton.borrow_mut().patterns, text, tokens, budget);
            let token = |span: Span| {
                // The grammar lets nothing follow a terminal that ends the text.
                let mut automaton = self.automaton.borrow_mut();
                let terminals = automaton.read_last(&text[span.range()]).terminals.clone();
                token(text, span.start(), span.end(), terminals)
            };
            if let Some(spans) = spans.map_err(unbounded)? {
                return Ok(Some(spans.into_iter().map(token).collect()));
            }
        }
        let cheapest = || {
            let Some((all, lattice)) = self.lattice(text, tokens, budget).map_err(unbounded)?
            else {
                return Ok(None);
            };
            if !parts_words && is_valid().map_err(unbounded)? {
                return Ok(None);
            }
            let problem = Problem { grammar, start, tokens: &all, measure, wanted: Wanted::One };
            cheapest_cut(&problem, &lattice, tokens, budget)
        };
        // If no cut makes the text valid, each needs an edit.
        let least = u32::from(parts_words && measure == Measure::Edits);
        cheapest().map_err(|it| Stopped { lower_bound: it.lower_bound.max(least), ..it })
    }

    /// Whether each character is a token.
    pub(crate) fn is_of_characters(&self) -> bool {
        self.file.is_of_characters()
    }

    fn terminals(&self, text: &str) -> Terminals {
        self.automaton.borrow_mut().read(text).terminals.clone()
    }

    /// The tokens by the longest match.
    pub(crate) fn cut(&self, text: &str) -> Vec<Token> {
        if self.is_of_characters() {
            // The line end that closes a file is no part of a text that cannot have one.
            let is_foreign = |end| self.terminals(end).is_empty();
            let text = text.strip_suffix('\n').filter(|_| is_foreign("\n")).map_or(text, |line| {
                line.strip_suffix('\r').filter(|_| is_foreign("\r")).unwrap_or(line)
            });
            let spans = text.char_indices().map(|(at, it)| (at, at + it.len_utf8()));
            return spans
                .map(|(start, end)| token(text, start, end, self.terminals(&text[start..end])))
                .collect();
        }
        let mut scan = Scan {
            lexer: self,
            text,
            automaton: &mut self.automaton.borrow_mut(),
            memo: Memo::new(text),
            tokens: Vec::new(),
        };
        let mut at = 0;
        while at < text.len() {
            at = scan.advance(at);
        }
        scan.tokens
    }

    fn follow(&self) -> RefMut<'_, Follow<'f>> {
        self.follow.get_or_init(|| RefCell::new(Follow::new(&self.file.grammar))).borrow_mut()
    }

    fn may_follow(&self, before: &[Terminal], after: &[Terminal]) -> bool {
        self.follow().allows(before, after)
    }

    /// The terminals that can start with a character.
    fn opened_by(&self, first: char) -> Terminals {
        let patterns = &mut self.automaton.borrow_mut().patterns;
        let entries = self.file.grammar.terminals().zip(&self.file.lexicon.entries);
        let opened =
            entries.filter(|(_, it)| patterns.derive(it.pattern, first) != Pattern::NOTHING);
        opened.map(|((terminal, _), _)| terminal).collect()
    }

    /// A text that reads as this terminal.
    pub(crate) fn sample(&self, terminal: Terminal) -> String {
        if let Lexeme::Literal(text) = &self.file.grammar[terminal] {
            return text.clone();
        }
        let pattern = self.file.lexicon.entries[terminal.index()].pattern;
        let mut automaton = self.automaton.borrow_mut();
        // A literal may have taken `x`, but there are fewer literals than these.
        let names = (1..=self.file.lexicon.entries.len()).map(|length| "x".repeat(length));
        for usual in names.flat_map(|it| [format!("\"{it}\""), it, "0".into()]) {
            if automaton.read(&usual).terminals.contains(&terminal) {
                return usual;
            }
            if usual == "0" && !self.file.lexicon.entries[terminal.index()].yields {
                break;
            }
        }
        automaton.patterns.sample(pattern).ok().flatten().expect("the reader has found one")
    }

    /// Something that parts two tokens, and is skipped. It is empty if there is no such thing, or
    /// no need.
    pub(crate) fn gap(&self) -> String {
        let mut automaton = self.automaton.borrow_mut();
        let is_skipped = |text: &&str| {
            automaton.read(text).is_skipped && automaton.read(text).terminals.is_empty()
        };
        [" ", "\t", "\n"]
            .into_iter()
            .find(is_skipped)
            .filter(|_| !self.is_of_letters)
            .unwrap_or_default()
            .into()
    }
}

fn token(text: &str, start: usize, end: usize, terminals: Terminals) -> Token {
    Token { span: Span::new(start, end), width: text[start..end].chars().count() as u32, terminals }
}

/// The cutting of one text.
struct Scan<'a, 'f> {
    lexer: &'a Lexer<'f>,
    text: &'a str,
    automaton: &'a mut Automaton<'f>,
    memo: Memo,
    tokens: Vec<Token>,
}

impl Scan<'_, '_> {
    /// Takes what starts at a byte, and returns where that ends.
    fn advance(&mut self, start: usize) -> usize {
        let (text, lexicon) = (self.text, &self.lexer.file.lexicon);
        let matches = self.automaton.matches(text, start, &mut self.memo);
        if let Some(&longest) =
            matches.last().filter(|it| self.splits_word(it.0) && !lexicon.keeps_words)
            && let Some(end) = self.split_word(start, longest)
        {
            return end;
        }
        let mut whole = matches.iter().rev().filter(|it| !self.splits_word(it.0));
        let longest = whole.clone().next();
        // In `1-2` the minus is no sign of a number, unless the grammar says so by declaring its
        // tokens.
        let has_choice = lexicon.units == Units::Inferred && whole.clone().nth(1).is_some();
        let fitting = if has_choice { whole.find(|it| self.fits(it.1)) } else { None };
        if let Some(&(end, state)) = fitting.or(longest) {
            self.push(start, end, state);
            return end;
        }
        let end = start + self.wrong_token(&text[start..]);
        self.tokens.push(token(text, start, end, Terminals::new()));
        end
    }

    /// The length of what a person would take for the token, where none matches.
    fn wrong_token(&mut self, text: &str) -> usize {
        let first = text.chars().next().expect("the text has not ended");
        let is_quote = matches!(first, '"' | '\'') && self.automaton.opens(first);
        let string =
            || escaped_until(&text[1..text.floor_char_boundary(MAX_WRONG_STRING)], &[first]);
        if is_quote && !self.lexer.is_of_letters {
            return string().map_or(1, |inside| inside.len() + 2);
        }
        let ends_word = |it| !is_wordy(it) || self.lexer.is_of_letters && self.automaton.opens(it);
        text.find(ends_word).unwrap_or(text.len()).max(first.len_utf8())
    }

    /// A token wins over a skip that is as long.
    fn push(&mut self, start: usize, end: usize, state: State) {
        let terminals = &self.automaton.reading(state).terminals;
        if !terminals.is_empty() {
            self.tokens.push(token(self.text, start, end, terminals.clone()));
        }
    }

    fn splits_word(&self, at: usize) -> bool {
        !self.lexer.is_of_letters && splits_word(self.text, at)
    }

    /// Whether a match is skipped, or can follow the last token.
    fn fits(&self, state: State) -> bool {
        let after = &self.automaton.reading(state).terminals;
        let before = self.tokens.last().map(|it| &it.terminals).filter(|it| !it.is_empty());
        after.is_empty() || before.is_none_or(|before| self.lexer.may_follow(before, after))
    }

    /// Takes a word as several tokens, such as `10` and `px`, if each can follow the one before. If
    /// not, it is better shown as one wrong word.
    fn split_word(
        &mut self,
        mut start: usize,
        (mut end, mut state): (usize, State),
    ) -> Option<usize> {
        let count = self.tokens.len();
        loop {
            self.push(start, end, state);
            if !self.splits_word(end) {
                return Some(end);
            }
            let next = self.automaton.matches(self.text, end, &mut self.memo).pop();
            let Some(next) = next.filter(|it| self.fits(it.1)) else {
                self.tokens.truncate(count);
                return None;
            };
            (start, (end, state)) = (end, next);
        }
    }
}
