//! Rules with operators as plain productions. Each operator becomes a helper, which no tree shows.

use lopper_source::wording::quote;
use lopper_source::{Diagnostic, Diagnostics, Source, Span};
use rustc_hash::FxHashMap;

use super::exception;
use super::levels::{Levels, Traits};
use super::lr::Precedences;
use super::names::Names;
use crate::characters::{Characters, only_character};
use crate::file::Entry;
use crate::grammar::{Grammar, Lexeme, Nonterminal, Role, Symbol, Terminal};
use crate::pattern::{Count, MAX_STATES, Pattern, Patterns, TooManyStates};
use crate::spelling::spell;
use crate::syntax::{Alternative, Builtin, Expr, Kind, Level};

/// More copies than this are made by doubling.
const MAX_COPIES: u32 = 8;

/// The terminals so far.
#[derive(Default)]
pub struct Terminals {
    known: FxHashMap<(Lexeme, Pattern, bool), Terminal>,
    pub entries: Vec<Entry>,
}

impl Terminals {
    fn get(&mut self, grammar: &mut Grammar, lexeme: Lexeme, entry: Entry) -> Symbol {
        Symbol::Terminal(
            *self.known.entry((lexeme.clone(), entry.pattern, entry.is_last)).or_insert_with(
                || {
                    self.entries.push(entry);
                    grammar.terminal(lexeme)
                },
            ),
        )
    }

    fn of_set(
        &mut self,
        grammar: &mut Grammar,
        patterns: &mut Patterns,
        set: Characters,
    ) -> Symbol {
        let lexeme = set
            .only()
            .map_or_else(|| Lexeme::Class(set.to_string()), |it| Lexeme::Literal(it.into()));
        self.get(grammar, lexeme, Entry::new(patterns.set(set)))
    }
}

pub struct Lowering<'a, 'n> {
    source: &'a Source,
    names: &'n Names,
    levels: &'a mut Levels<'n>,
    diagnostics: &'a mut Diagnostics,
    is_of_characters: bool,
    /// The precedences of tokens, by whether they are literals and by their text.
    operators: FxHashMap<(bool, &'n str), Level>,
    /// The rules that have a nonterminal but no productions yet.
    pending: Vec<usize>,
    /// The helpers, by their productions.
    helpers: FxHashMap<(bool, Vec<Vec<Symbol>>), Symbol>,
    pub nonterminals: Vec<Option<Nonterminal>>,
    pub grammar: Grammar,
    pub terminals: Terminals,
    pub precedences: Precedences,
    /// The tokens that have no rule of their own.
    pub nameless: Vec<Span>,
}

fn too_many_states(source: &Source, span: Span) -> Diagnostic {
    let error =
        source.error(span, format!("this needs an automaton of more than {MAX_STATES} states"));
    error.help("make it shorter, or split it")
}

/// A new helper that derives the empty text.
fn empty(grammar: &mut Grammar) -> Nonterminal {
    let helper = grammar.nonterminal("", Role::Helper);
    grammar.add(helper, Vec::new());
    helper
}

fn operator_key(expr: &Expr) -> Option<(bool, &str)> {
    match &expr.kind {
        Kind::Name(name) => Some((false, name)),
        Kind::Literal(text) => Some((true, text)),
        Kind::Error => Some((false, "error")),
        _ => None,
    }
}

impl<'a, 'n> Lowering<'a, 'n> {
    pub fn new(
        source: &'a Source,
        names: &'n Names,
        levels: &'a mut Levels<'n>,
        operators: &'n [(Expr, Level)],
        is_of_characters: bool,
        diagnostics: &'a mut Diagnostics,
    ) -> Self {
        Self {
            source,
            names,
            levels,
            diagnostics,
            is_of_characters,
            operators: operators
                .iter()
                .filter_map(|(it, level)| Some((operator_key(it)?, *level)))
                .collect(),
            pending: Vec::new(),
            helpers: FxHashMap::default(),
            nonterminals: vec![None; names.numbers().len()],
            grammar: Grammar::default(),
            terminals: Terminals::default(),
            precedences: Precedences::default(),
            nameless: Vec::new(),
        }
    }

    /// Adds a rule, and all that it needs.
    pub fn add(&mut self, root: usize) -> Nonterminal {
        let nonterminal = self.nonterminal(root);
        while let Some(number) = self.pending.pop() {
            self.define(number);
        }
        nonterminal
    }

    fn nonterminal(&mut self, number: usize) -> Nonterminal {
        *self.nonterminals[number].get_or_insert_with(|| {
            self.pending.push(number);
            self.grammar.nonterminal(&self.names.rule(number).name, Role::Phrase)
        })
    }

    fn token_pattern(&self, number: usize) -> Option<Pattern> {
        let is_token = !self.is_of_characters && self.levels.tokens[number].is_some();
        self.levels.regular.of_rule(number).filter(|_| is_token)
    }

    fn define(&mut self, number: usize) {
        let (rule, left) = (self.names.rule(number), self.nonterminal(number));
        if let Some(pattern) = self.token_pattern(number) {
            let token = self.token(&rule.name, rule.span, pattern);
            self.grammar.add(left, vec![token]);
            return;
        }
        let (set, others) = self.gather_set(rule.alternatives.iter(), |it| &it.expr);
        set.into_iter().for_each(|set| _ = self.grammar.add(left, vec![set]));
        for Alternative { expr, precedence } in others {
            let right = self.symbols(expr);
            if !self.operators.is_empty() {
                let token = precedence.as_ref().or_else(|| self.last_token(expr));
                let level = token.and_then(|it| Some((self.level(it)?, expr.span.start())));
                self.precedences.productions.entry((left, right.clone())).or_default().push(level);
            } else if self
                .precedences
                .error
                .is_some_and(|it| right.contains(&Symbol::Nonterminal(it)))
            {
                continue;
            }
            if !self.grammar.add(left, right) && !self.uses_alias(expr) {
                let message = format!("{} has this alternative already", quote(&rule.name));
                self.diagnostics.push(self.source.error(expr.span, message).into_warning());
            }
        }
    }

    fn uses_alias(&self, expr: &Expr) -> bool {
        let is_guess = |it: &Expr| !matches!(it.kind, Kind::Builtin(_));
        let mut rules = self.names.used_by(expr).map(|it| self.names.rule(it));
        rules.any(|it| it.is_alias && it.exprs().any(is_guess))
    }

    /// Whether a tree has no node inside it.
    fn is_flat(&self, expr: &Expr) -> bool {
        self.names.used_by(expr).all(|it| self.names.rule(it).is_alias)
    }

    /// The precedence of a token, or the one that all in a choice of tokens have.
    fn level(&self, expr: &Expr) -> Option<Level> {
        let Kind::Choice(options) = &expr.kind else {
            return self.operators.get(&operator_key(expr)?).copied();
        };
        self.level(options.first()?)
            .filter(|&it| options[1..].iter().all(|other| self.level(other) == Some(it)))
    }

    fn last_token<'e>(&self, expr: &'e Expr) -> Option<&'e Expr> {
        let parts =
            if let Kind::Sequence(parts) = &expr.kind { parts } else { std::slice::from_ref(expr) };
        parts.iter().rfind(|it| self.level(it).is_some() || self.is_flat(it))
    }

    /// Down at characters, the options that are single characters are one terminal. Returns that,
    /// and the other options.
    fn gather_set<T: Copy>(
        &mut self,
        options: impl Iterator<Item = T>,
        expr: impl Fn(T) -> &'n Expr,
    ) -> (Option<Symbol>, Vec<T>) {
        let (mut ranges, mut others) = (Vec::new(), Vec::new());
        for option in options {
            let is_plain = expr(option).leaves().all(|it| self.names.target(it).is_none());
            let may_join = self.is_of_characters && is_plain && self.level(expr(option)).is_none();
            let pattern = may_join.then(|| self.levels.regular.of(expr(option))).flatten();
            match pattern.and_then(|it| self.levels.regular.patterns.as_set(it)) {
                Some(set) if !matches!(expr(option).kind, Kind::Caseless(_)) => {
                    ranges.extend(set.ranges())
                }
                _ => others.push(option),
            }
        }
        ((!ranges.is_empty()).then(|| self.set(Characters::of_ranges(ranges))), others)
    }

    fn symbols(&mut self, expr: &'n Expr) -> Vec<Symbol> {
        let traits = self.levels.traits(expr);
        let symbols = match traits.pattern.filter(|_| traits.is_token()) {
            Some(pattern) if !self.is_of_characters => {
                vec![self.nameless_token(pattern, expr.span)]
            }
            Some(_) if self.is_flat(expr) => {
                let parts = self.parts(expr);
                vec![self.helper(Role::Spelling, vec![parts])]
            }
            _ => self.parts(expr),
        };
        if let ([symbol], Some(_)) = (&symbols[..], operator_key(expr)) {
            self.precedences.tokens.extend(self.level(expr).map(|it| (*symbol, it)));
        }
        symbols
    }

    fn parts(&mut self, expr: &'n Expr) -> Vec<Symbol> {
        match &expr.kind {
            Kind::Name(_) | Kind::Prose(_) => {
                self.named(self.names.target(expr).expect("each has a rule"))
            }
            Kind::Literal(text) => self.literal(expr, text, |it| Characters::of([it])),
            Kind::Caseless(text) => self.literal(expr, text, Characters::caseless),
            Kind::Set(set) => vec![self.set(set.clone())],
            Kind::Sequence(parts) => self.sequence(parts),
            Kind::Choice(options) => {
                let (set, others) = self.gather_set(options.iter(), |it| it);
                let others = Vec::from_iter(others.into_iter().map(|it| self.symbols(it)));
                vec![self.helper(
                    Role::Helper,
                    set.map(|it| vec![it]).into_iter().chain(others).collect(),
                )]
            }
            &Kind::Repeat(ref body, mut count) => {
                // Empty copies would show in no tree, but each would take room in a parse.
                if count.least > MAX_COPIES && self.is_flat(body) {
                    let (pattern, regular) = (self.levels.regular.of(body), &self.levels.regular);
                    if pattern.is_some_and(|it| regular.patterns.is_nullable(it)) {
                        count.least = 0;
                    }
                }
                let body = self.symbols(body);
                self.repeat(body, count)
            }
            Kind::Regex(inner) => self.symbols(inner),
            Kind::Action if self.operators.is_empty() => Vec::new(),
            Kind::Action => vec![Symbol::Nonterminal(empty(&mut self.grammar))],
            Kind::End => vec![self.end()],
            Kind::Error => {
                let fresh = || self.grammar.nonterminal("", Role::Helper);
                vec![Symbol::Nonterminal(*self.precedences.error.get_or_insert_with(fresh))]
            }
            &Kind::Builtin(builtin) if !self.is_of_characters => {
                let pattern = self.levels.regular.of(expr).expect("it is regular");
                let entry = Entry { yields: builtin == Builtin::Name, ..Entry::new(pattern) };
                vec![self.terminals.get(
                    &mut self.grammar,
                    Lexeme::Class(builtin.name().into()),
                    entry,
                )]
            }
            Kind::Except(_) | Kind::Shortest(_) | Kind::Builtin(_) => {
                Vec::from_iter(self.automaton(expr))
            }
        }
    }

    fn named(&mut self, number: usize) -> Vec<Symbol> {
        let rule = self.names.rule(number);
        // A token that stands in for a built-in one is a leaf, as that is.
        if let Some(pattern) =
            self.token_pattern(number).filter(|_| Builtin::named(&rule.name).is_some())
        {
            return vec![self.token(&rule.name, rule.span, pattern)];
        }
        let [Alternative { expr, .. }] = &rule.alternatives[..] else {
            return vec![Symbol::Nonterminal(self.nonterminal(number))];
        };
        let pattern =
            self.levels.regular.of_rule(number).filter(|_| matches!(expr.kind, Kind::Regex(_)));
        let set = pattern.and_then(|it| self.levels.regular.patterns.as_set(it));
        match pattern {
            _ if !rule.is_alias => vec![Symbol::Nonterminal(self.nonterminal(number))],
            Some(pattern) if set.map_or(!self.is_of_characters, |it| it.only().is_none()) => {
                vec![self.token(&rule.name, rule.span, pattern)]
            }
            _ => self.symbols(expr),
        }
    }

    fn set(&mut self, set: Characters) -> Symbol {
        match set.sample() {
            Some(_) => {
                self.terminals.of_set(&mut self.grammar, &mut self.levels.regular.patterns, set)
            }
            None => self.helper(Role::Helper, Vec::new()),
        }
    }

    fn literal(&mut self, expr: &Expr, text: &str, spelled: fn(char) -> Characters) -> Vec<Symbol> {
        let mut terminal = |text: String, pattern| {
            self.terminals.get(&mut self.grammar, Lexeme::Literal(text), Entry::new(pattern))
        };
        if text.is_empty() {
            return Vec::new();
        }
        if !self.is_of_characters || only_character(text).is_some() {
            return vec![terminal(
                text.into(),
                self.levels.regular.of(expr).expect("it is regular"),
            )];
        }
        let patterns = &mut self.levels.regular.patterns;
        let letters =
            text.chars().map(|it| terminal(it.into(), patterns.set(spelled(it)))).collect();
        vec![self.helper(Role::Spelling, vec![letters])]
    }

    /// The end of the text. It holds an empty mark, which is the token that may have a precedence.
    fn end(&mut self) -> Symbol {
        Symbol::Nonterminal(*self.precedences.end.get_or_insert_with(|| {
            let (mark, end) =
                (empty(&mut self.grammar), self.grammar.nonterminal("", Role::Helper));
            self.grammar.add(end, vec![Symbol::Nonterminal(mark)]);
            end
        }))
    }

    /// The texts that need the end of the text after them are a terminal of their own, so that no
    /// repair puts a token there.
    fn token(&mut self, name: &str, span: Span, whole: Pattern) -> Symbol {
        let entry = Entry { yields: self.levels.regular.is_name(whole), ..Entry::new(whole) };
        let mut options = self.token_options(name, span, entry);
        let patterns = &mut self.levels.regular.patterns;
        let closing = patterns.closing(whole);
        let last = Entry { is_last: true, ..Entry::new(patterns.except(closing, whole)) };
        for option in self.token_options(name, span, last) {
            options.push([option, vec![self.end()]].concat());
        }
        self.helper(Role::Helper, options)
    }

    /// No token is empty, so one that may be is left out.
    fn token_options(&mut self, name: &str, span: Span, whole: Entry) -> Vec<Vec<Symbol>> {
        let patterns = &mut self.levels.regular.patterns;
        let is_optional = patterns.is_nullable(whole.pattern);
        let lost = if is_optional { Pattern::EMPTY } else { Pattern::NOTHING };
        let filled = patterns.except(whole.pattern, lost);
        // A repair must be able to spell it.
        let sample = patterns.sample(filled).unwrap_or_else(|TooManyStates| {
            self.diagnostics.push(too_many_states(self.source, span));
            Some(String::new())
        });
        let entry = sample.map(|_| Entry { pattern: filled, ..whole });
        let terminal =
            entry.map(|it| self.terminals.get(&mut self.grammar, Lexeme::Class(name.into()), it));
        terminal.map(|it| vec![it]).into_iter().chain(is_optional.then(Vec::new)).collect()
    }

    fn nameless_token(&mut self, pattern: Pattern, span: Span) -> Symbol {
        if let Some(set) = self.levels.regular.patterns.as_set(pattern) {
            return self.set(set.clone());
        }
        if !self.source.slice(span).starts_with('/') {
            self.nameless.push(span);
        }
        self.token(
            &Vec::from_iter(self.source.slice(span).split_whitespace()).join(" "),
            span,
            pattern,
        )
    }

    fn sequence(&mut self, parts: &'n [Expr]) -> Vec<Symbol> {
        if self.is_of_characters {
            return parts.iter().flat_map(|it| self.symbols(it)).collect();
        }
        let parts = Vec::from_iter(parts.iter().map(|it| (it, self.levels.traits(it))));
        let runs = parts.chunk_by(|(_, before), (_, after)| before.sticks_to(after));
        let lower = |run: &[(&'n Expr, Traits)]| match run {
            [(first, _), .., (last, _)] => {
                let patterns = run.iter().filter_map(|(_, traits)| traits.pattern).collect();
                let pattern = self.levels.regular.patterns.sequence(patterns);
                vec![self.nameless_token(pattern, first.span.to(last.span))]
            }
            _ => self.symbols(run[0].0),
        };
        runs.flat_map(lower).collect()
    }

    fn automaton(&mut self, expr: &Expr) -> Option<Symbol> {
        let Some(pattern) = self.levels.regular.of(expr) else {
            let is_regular = expr.parts().iter().all(|it| self.levels.regular.of(it).is_some());
            let fault =
                if is_regular { "depends on where the text ends" } else { "has a rule that nests" };
            let error = self.source.error(expr.span, format!("this exception {fault}"));
            self.diagnostics.push(error.help(match is_regular {
                true => "put the end of the text after the exception",
                false => "both sides of `-` must be regular, as a token is",
            }));
            return None;
        };
        if let Some(kept) = self.levels.phrase_kept(expr).filter(|_| !self.is_of_characters) {
            return self.phrase_exception(expr.span, (kept, pattern));
        }
        let patterns = &mut self.levels.regular.patterns;
        if let Some(set) = patterns.as_set(pattern).cloned() {
            return Some(self.set(set));
        }
        let too_large = |TooManyStates| too_many_states(self.source, expr.span);
        let automaton =
            self.diagnostics.attempt(|| patterns.automaton(pattern).map_err(too_large))?;
        let left = self.grammar.nonterminal("", Role::Spelling);
        spell(&mut self.grammar, left, automaton, |grammar, set| {
            self.terminals.of_set(grammar, patterns, set)
        });
        Some(Symbol::Nonterminal(left))
    }

    fn phrase_exception(&mut self, span: Span, patterns: (Pattern, Pattern)) -> Option<Symbol> {
        let (Some(phrases), regular) = (&mut self.levels.phrases, &mut self.levels.regular) else {
            return None;
        };
        let too_large = |TooManyStates| too_many_states(self.source, span);
        let automaton = || exception::automaton(phrases, regular, patterns).map_err(too_large);
        let (automaton, left) =
            (self.diagnostics.attempt(automaton)?, self.grammar.nonterminal("", Role::Helper));
        spell(&mut self.grammar, left, automaton, |grammar, code| {
            let text = phrases.literal(code.only().expect("an edge has one literal"));
            let entry = Entry::new(regular.patterns.literal(text));
            self.terminals.get(grammar, Lexeme::Literal(text.into()), entry)
        });
        Some(Symbol::Nonterminal(left))
    }

    fn helper(&mut self, role: Role, productions: Vec<Vec<Symbol>>) -> Symbol {
        if let [only] = &productions[..]
            && let [symbol] = only[..]
            && (role == Role::Helper || symbol.nonterminal().is_none())
        {
            return symbol;
        }
        *self.helpers.entry((role == Role::Helper, productions)).or_insert_with_key(
            |(_, productions)| {
                let left = self.grammar.nonterminal("", role);
                productions.iter().for_each(|right| _ = self.grammar.add(left, right.clone()));
                Symbol::Nonterminal(left)
            },
        )
    }

    /// Each number of copies has one derivation.
    fn repeat(&mut self, body: Vec<Symbol>, count: Count) -> Vec<Symbol> {
        if count == Count::OPTION {
            return vec![self.helper(Role::Helper, vec![body, Vec::new()])];
        }
        let body = self.helper(Role::Helper, vec![body]);
        let mut symbols = self.exactly(body, count.least);
        match count.most {
            Some(most) => symbols.extend(self.up_to(body, most - count.least)),
            None => {
                let more = empty(&mut self.grammar);
                self.grammar.add(more, vec![Symbol::Nonterminal(more), body]);
                symbols.push(Symbol::Nonterminal(more));
            }
        }
        symbols
    }

    fn exactly(&mut self, body: Symbol, times: u32) -> Vec<Symbol> {
        if times <= MAX_COPIES {
            return vec![body; times as usize];
        }
        let pair = self.helper(Role::Helper, vec![vec![body; 2]]);
        [self.exactly(pair, times / 2), vec![body; times as usize % 2]].concat()
    }

    fn up_to(&mut self, body: Symbol, most: u32) -> Vec<Symbol> {
        if most == 0 {
            return Vec::new();
        }
        if most <= MAX_COPIES || most.is_multiple_of(2) {
            let some = [vec![body], self.up_to(body, most - 1)].concat();
            return self.repeat(some, Count::OPTION);
        }
        let pair = self.helper(Role::Helper, vec![vec![body; 2]]);
        [self.up_to(pair, most / 2), self.up_to(body, 1)].concat()
    }
}
