//! The rule for each name. A token that has none gets one by convention.

use indexmap::IndexMap;
use indexmap::map::Entry;
use lopper_source::wording::{did_you_mean, quote, series};
use lopper_source::{Diagnostic, Diagnostics, Fallible, Source, Span};
use rustc_hash::FxHashSet;

use crate::conventions::{self, Meaning};
use crate::regex;
use crate::syntax::{Builtin, Expr, Kind, Notation, Rule, Syntax};

/// Rules go by their numbers here. The file's own come first.
pub struct Names {
    rules: IndexMap<String, Rule>,
}

/// The key of the rule that a leaf stands for, if it stands for one.
fn key(leaf: &Expr) -> Option<String> {
    match &leaf.kind {
        Kind::Name(name) => Some(name.clone()),
        Kind::Prose(words) => Some(format!("? {words} ?")),
        _ => None,
    }
}

impl Names {
    /// Joins the rules for one name.
    pub fn new(rules: Vec<Rule>) -> Self {
        let mut names = Self { rules: IndexMap::new() };
        for mut rule in rules {
            match names.rules.entry(rule.name.clone()) {
                Entry::Occupied(it) => it.into_mut().alternatives.append(&mut rule.alternatives),
                Entry::Vacant(it) => drop(it.insert(rule)),
            }
        }
        names
    }

    /// Adds a rule, in place of any for the same name.
    pub fn replace(&mut self, rule: Rule) {
        self.rules.insert(rule.name.clone(), rule);
    }

    pub fn numbers(&self) -> std::ops::Range<usize> {
        0..self.rules.len()
    }

    pub fn rule(&self, number: usize) -> &Rule {
        &self.rules[number]
    }

    pub fn find(&self, name: &str) -> Option<usize> {
        self.rules.get_index_of(name)
    }

    /// The rule that a leaf stands for.
    pub fn target(&self, leaf: &Expr) -> Option<usize> {
        self.find(&key(leaf)?)
    }

    /// The rules that an expression uses.
    pub fn used_by(&self, expr: &Expr) -> impl Iterator<Item = usize> {
        expr.leaves().filter_map(|leaf| self.target(leaf))
    }

    pub fn uses(&self, number: usize) -> impl Iterator<Item = usize> {
        self.rule(number).exprs().flat_map(|expr| self.used_by(expr))
    }

    /// Which rules some `roots` lead to, by way of those that it `enters`.
    pub fn reach(
        &self,
        roots: impl IntoIterator<Item = usize>,
        enters: impl Fn(usize) -> bool,
    ) -> Vec<bool> {
        let (mut reached, mut open) = (vec![false; self.rules.len()], Vec::from_iter(roots));
        while let Some(number) = open.pop() {
            if !std::mem::replace(&mut reached[number], true) && enters(number) {
                open.extend(self.uses(number));
            }
        }
        reached
    }

    fn own(&self) -> impl Iterator<Item = &str> {
        self.rules.values().filter(|it| !it.is_alias).map(|it| it.name.as_str())
    }

    /// The start symbol: the one asked for, or else the one declared, or else the first.
    pub fn start(&self, source: &Source, syntax: &Syntax, asked: Option<&str>) -> Fallible<usize> {
        let (name, span) = match (asked, &syntax.start) {
            (Some(name), _) => (name, None),
            (None, Some((name, span))) => (name.as_str(), Some(*span)),
            (None, None) => return Ok(0),
        };
        let is_caseless = syntax.notation == Notation::Abnf;
        let fits = |it: &&str| *it == name || is_caseless && it.eq_ignore_ascii_case(name);
        self.own().find(fits).and_then(|it| self.find(it)).ok_or_else(|| {
            let message = format!("{} has no rule for {}", source.name(), quote(name));
            let error = Diagnostic::error(message).or_at(span.map(|it| source.at(it)).as_ref());
            error.note(format!("it has rules for {}", series(self.own().map(quote), "and")))
        })
    }

    /// Warns if the first rule looks like a small part of the grammar.
    pub fn doubt_start(&self, source: &Source, diagnostics: &mut Diagnostics) {
        let size = |root| self.reach([root], |_| true).into_iter().filter(|&it| it).count();
        let used: FxHashSet<_> =
            self.numbers().flat_map(|n| self.uses(n).filter(move |&it| it != n)).collect();
        let roots = self.numbers().filter(|it| !used.contains(it));
        // A few are enough, and each takes a walk over the grammar.
        let largest =
            roots.take(20).map(|root| (size(root), root)).max().filter(|it| it.0 > 2 * size(0));
        if let Some((_, root)) = largest.filter(|_| used.contains(&0)) {
            let (first, root) = (self.rule(0), &self.rule(root).name);
            let message =
                format!("the start symbol is {}, since its rule is the first", quote(&first.name));
            let cure = format!("if the whole text is {}, pass `--start '{root}'`", quote(root));
            diagnostics.push(source.error(first.span, message).help(cure).into_warning());
        }
    }

    /// Gives a rule to every name that lacks one. That is an error only if `start` needs the name.
    pub fn complete(
        &mut self,
        source: &Source,
        syntax: &Syntax,
        start: usize,
        diagnostics: &mut Diagnostics,
    ) {
        let skipped = syntax.skips.iter().flat_map(|it| self.used_by(it));
        let needed = self.reach(skipped.chain([start]), |_| true);
        let uses = self.numbers().flat_map(|n| self.rule(n).exprs().map(move |it| (it, n)));
        let uses =
            uses.map(|(expr, n)| (expr, needed[n])).chain(syntax.skips.iter().map(|it| (it, true)));
        let mut missing = IndexMap::<String, (Expr, bool)>::new();
        for (expr, is_needed) in uses {
            for leaf in expr.leaves().filter(|it| self.target(it).is_none()) {
                let Some(key) = key(leaf) else { continue };
                let entry = missing.entry(key).or_insert_with(|| (leaf.clone(), is_needed));
                if is_needed && !entry.1 {
                    *entry = (leaf.clone(), true);
                }
            }
        }
        let declared: FxHashSet<_> = syntax.tokens.iter().map(|(name, _)| name.as_str()).collect();
        let (mut rules, mut guesses, mut unneeded) = (Vec::new(), Vec::new(), Vec::new());
        for (key, (leaf, is_needed)) in &missing {
            let guess = guess(key, leaf, syntax.notation, declared.contains(key.as_str()));
            match &guess {
                Some((_, Some(reading))) if *is_needed => {
                    guesses.push((key, leaf.span, reading.clone()))
                }
                Some(_) => {}
                None if !is_needed => unneeded.push((key, leaf.span)),
                None if diagnostics.is_full() => {}
                None => diagnostics.push(self.undefined(source, leaf, syntax.notation)),
            }
            rules
                .push(guess.map_or_else(|| Rule::alias(key, Kind::EMPTY.at(leaf.span)), |it| it.0));
        }
        rules.into_iter().for_each(|rule| self.replace(rule));
        if let Some(&(_, span)) = unneeded.first() {
            let names = series(unneeded.iter().map(|(key, _)| quote(key)), "or");
            let warning =
                source.error(span, format!("there is no rule for {names}")).into_warning();
            diagnostics.push(warning.note("the start symbol needs none of them"));
        }
        confess(source, guesses, diagnostics);
    }

    fn undefined(&self, source: &Source, leaf: &Expr, notation: Notation) -> Diagnostic {
        let Kind::Name(name) = &leaf.kind else {
            let error = source.error(leaf.span, "this describes its texts only in words");
            return error.help("spell them out, or replace this rule with `--token NAME=REGEX`");
        };
        let classes =
            Builtin::ALL.map(Builtin::name).into_iter().filter(|_| notation != Notation::Abnf);
        let error = source.error(leaf.span, format!("{} is not defined", quote(name)));
        if let Some(cure) = did_you_mean(name, self.own().chain(classes)) {
            return error.help(cure);
        }
        let cure = match notation {
            Notation::Bnf => {
                "give it a rule, or put it in quotes if it is a word; \
                 NUMBER, NAME and STRING are built in"
            }
            Notation::Abnf => "give it a rule; only the core rules of RFC 5234 are built in",
            Notation::Yacc => "give it a rule, or declare it with `%token`",
        };
        error.help(cure).help(format!("or pass `--token '{name}=REGEX'`"))
    }
}

/// How a guess is put in words. Keywords have none of their own.
#[derive(Clone)]
enum Reading {
    As(String),
    Keyword,
}

/// The rule that convention gives to a leaf, and what is to be said about that.
fn guess(
    key: &str,
    leaf: &Expr,
    notation: Notation,
    is_declared: bool,
) -> Option<(Rule, Option<Reading>)> {
    let alias = |kind: Kind| Rule::alias(key, kind.at(leaf.span));
    let meaning = match &leaf.kind {
        Kind::Prose(words) => conventions::prose(words)?,
        _ if notation == Notation::Abnf => return None,
        _ if let Some(builtin) = Builtin::named(key) => {
            return Some((alias(Kind::Builtin(builtin)), None));
        }
        _ if is_declared => match conventions::token(key) {
            Some(meaning) => meaning,
            None => {
                let keyword = Kind::Caseless(conventions::stem(key).to_ascii_lowercase());
                return Some((alias(keyword), Some(Reading::Keyword)));
            }
        },
        _ => conventions::token(key).filter(|_| conventions::is_token(key))?,
    };
    let (rule, reading) = match meaning {
        Meaning::Builtin(it) => (
            Rule::new(key, leaf.span, [Kind::Builtin(it).at(leaf.span)]),
            format!("a {}", it.name()),
        ),
        Meaning::Literal(text) => {
            (alias(Kind::Literal(text.into())), quote(&crate::grammar::printable(text)))
        }
        Meaning::Regex(text, words) => (alias(regex::known(text, leaf.span).kind), words.into()),
        Meaning::End => (alias(Kind::End), "the end of the text".into()),
    };
    Some((rule, Some(Reading::As(reading))))
}

/// Says what each name without a rule was taken for.
fn confess(source: &Source, guesses: Vec<(&String, Span, Reading)>, diagnostics: &mut Diagnostics) {
    let Some(&(_, span, _)) = guesses.first() else { return };
    let mut warning =
        source.error(span, "the grammar does not say how some tokens are spelled").into_warning();
    let mut keywords = Vec::new();
    for (key, _, reading) in guesses {
        match reading {
            Reading::As(reading) => {
                warning = warning.note(format!("{} is taken for {reading}", quote(key)))
            }
            Reading::Keyword => keywords.push(quote(key)),
        }
    }
    if !keywords.is_empty() {
        warning = warning.note(format!(
            "each of these is its own name, in any letter case: {}",
            series(keywords, "and")
        ));
    }
    diagnostics.push(warning.help("`--token NAME=REGEX` spells one"));
}
