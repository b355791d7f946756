//! All the terminals' patterns as one automaton, whose states are made as a text reaches them.

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use crate::file::{Entry, GrammarFile};
use crate::grammar::{Lexeme, Terminal};
use crate::pattern::{Pattern, Patterns};
use crate::problem::Terminals;

/// A run past the last match is remembered if it is this long.
const LONG_RUN: usize = 16;

pub type State = u32;
const DEAD: State = 0;
const START: State = 1;
const UNKNOWN: State = State::MAX;

/// What the text that leads to a state is.
#[derive(Default)]
pub struct Reading {
    pub terminals: Terminals,
    pub is_skipped: bool,
}

/// What is known of one text.
pub struct Memo {
    /// The states that match nothing more from some bytes. With these, the longest match takes
    /// linear time, as Reps showed.
    failures: FxHashSet<(State, usize)>,
    /// From this byte on there are only blanks, so the text may be taken to end.
    tail: usize,
}

impl Memo {
    pub fn new(text: &str) -> Self {
        Self { failures: FxHashSet::default(), tail: text.trim_end().len() }
    }
}

pub struct Automaton<'f> {
    file: &'f GrammarFile,
    pub patterns: Patterns,
    /// What is left of each terminal that may still match. `None` stands for what is skipped.
    states: IndexSet<Vec<(Option<Terminal>, Pattern)>, FxBuildHasher>,
    readings: Vec<Reading>,
    ascii: Vec<[State; 128]>,
    others: FxHashMap<(State, char), State>,
}

impl<'f> Automaton<'f> {
    pub fn new(file: &'f GrammarFile) -> Self {
        let lexicon = &file.lexicon;
        let (states, readings, ascii, others) = Default::default();
        let mut automaton =
            Self { file, patterns: lexicon.patterns.clone(), states, readings, ascii, others };
        let terminal = |((terminal, _), entry): (_, &Entry)| {
            let after = if entry.is_last { Pattern::END } else { Pattern::EMPTY };
            (Some(terminal), automaton.patterns.concat(entry.pattern, after))
        };
        let terminals = file.grammar.terminals().zip(&lexicon.entries).map(terminal);
        let rests = terminals.chain([(None, lexicon.skip)]).collect();
        automaton.state(Vec::new());
        automaton.state(rests);
        automaton
    }

    fn state(&mut self, rests: Vec<(Option<Terminal>, Pattern)>) -> State {
        let (state, is_new) = self.states.insert_full(rests);
        if is_new {
            let matched = || {
                self.states[state]
                    .iter()
                    .filter(|(_, it)| self.patterns.is_nullable(*it))
                    .map(|it| it.0)
            };
            let is_literal =
                matched().flatten().any(|it| matches!(self.file.grammar[it], Lexeme::Literal(_)));
            let stands =
                |it: &Terminal| !(is_literal && self.file.lexicon.entries[it.index()].yields);
            let terminals = matched().flatten().filter(stands).collect();
            self.readings.push(Reading { terminals, is_skipped: matched().any(|it| it.is_none()) });
            self.ascii.push([UNKNOWN; 128]);
        }
        state as State
    }

    fn step(&mut self, from: State, character: char) -> State {
        let known = match character.is_ascii() {
            true => self.ascii[from as usize][character as usize],
            false => self.others.get(&(from, character)).copied().unwrap_or(UNKNOWN),
        };
        if known != UNKNOWN {
            return known;
        }
        let rests = self.states[from as usize]
            .iter()
            .map(|&(it, rest)| (it, self.patterns.derive(rest, character)));
        let rests = rests.filter(|&(_, rest)| rest != Pattern::NOTHING).collect();
        let to = self.state(rests);
        match character.is_ascii() {
            true => self.ascii[from as usize][character as usize] = to,
            false => _ = self.others.insert((from, character), to),
        }
        to
    }

    /// What a state becomes if the text ends there.
    fn closed(&mut self, state: State) -> State {
        let mut rests = self.states[state as usize].clone();
        for (terminal, rest) in &mut rests {
            if terminal.is_none_or(|it| self.file.lexicon.entries[it.index()].is_last) {
                let closing = self.patterns.closing(*rest);
                *rest = self.patterns.union([*rest, closing]);
            }
        }
        self.state(rests)
    }

    pub fn reading(&self, state: State) -> &Reading {
        &self.readings[state as usize]
    }

    /// Whether some token or skip starts so.
    pub fn opens(&mut self, character: char) -> bool {
        self.step(START, character) != DEAD
    }

    /// What all of `text` is.
    pub fn read(&mut self, text: &str) -> &Reading {
        let state = self.after(text);
        self.reading(state)
    }

    /// What it is if nothing comes after it.
    pub fn read_last(&mut self, text: &str) -> &Reading {
        let state = self.after(text);
        let state = self.closed(state);
        self.reading(state)
    }

    fn after(&mut self, text: &str) -> State {
        text.chars().fold(START, |state, character| self.step(state, character))
    }

    /// The end and the state of every match from the byte `start`, the shortest first.
    pub fn matches(
        &mut self,
        text: &str,
        start: usize,
        Memo { failures, tail }: &mut Memo,
    ) -> Vec<(usize, State)> {
        let (mut matches, mut in_vain, mut state) = (Vec::new(), Vec::new(), START);
        for (at, character) in text[start..].char_indices() {
            let end = start + at + character.len_utf8();
            state = self.step(state, character);
            if state == DEAD || !failures.is_empty() && failures.contains(&(state, end)) {
                break;
            }
            let read = if end < *tail { state } else { self.closed(state) };
            let Reading { terminals, is_skipped } = self.reading(read);
            if *is_skipped || !terminals.is_empty() {
                matches.push((end, read));
                in_vain.clear();
            } else {
                in_vain.push((state, end));
            }
        }
        if in_vain.len() >= LONG_RUN {
            failures.extend(in_vain);
        }
        matches
    }
}
