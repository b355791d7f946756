//! Which rules spell tokens, and whether a grammar has tokens at all.
//!
//! BNF does not tell the two levels apart, and its readers do so by eye. A rule is taken for a
//! token if it is regular and puts the characters of a *class*, such as the digits, side by side.

use lopper_source::wording::quote;
use lopper_source::{Diagnostics, Source, Span};

use super::exception;
use super::names::Names;
use super::regular::Regular;
use crate::characters::Characters;
use crate::conventions;
use crate::pattern::Pattern;
use crate::syntax::{Builtin, Expr, Kind, Notation, Syntax};

/// So many letters and digits make a choice of literals a class. Fewer are rather a toy's alphabet.
const CLASS_SIZE: usize = 8;
/// Signs that stand between tokens, and hardly ever inside one.
const SEPARATORS: &str = "=;,()[]{}<>|*";

/// What an expression may start or end with.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Edge {
    #[default]
    Other,
    Token,
    Class,
    /// A class or a token that takes a blank as it takes any character.
    Blank,
}

/// Why no blank can be skipped between two neighbours.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Glue {
    #[default]
    None,
    Class,
    Blank,
}

fn glue(before: Edge, after: Edge) -> Glue {
    match (before.max(after), before.min(after)) {
        (Edge::Blank, _) => Glue::Blank,
        (Edge::Class, Edge::Class | Edge::Token) => Glue::Class,
        _ => Glue::None,
    }
}

/// What an expression holds, at any depth.
#[derive(Clone, Copy, Debug, Default)]
struct Content {
    class: bool,
    builtin: bool,
    space: bool,
    visible: bool,
    /// These three leave out what lies inside its tokens. A seam is where two tokens meet.
    seam: bool,
    keyword: bool,
    separator: bool,
}

impl Content {
    fn or(self, other: Self) -> Self {
        Self {
            class: self.class || other.class,
            builtin: self.builtin || other.builtin,
            space: self.space || other.space,
            visible: self.visible || other.visible,
            seam: self.seam || other.seam,
            keyword: self.keyword || other.keyword,
            separator: self.separator || other.separator,
        }
    }

    fn is_blank(self) -> bool {
        self.space && !self.visible
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Traits {
    pub pattern: Option<Pattern>,
    content: Content,
    starts: Edge,
    ends: Edge,
    is_class: bool,
    /// Whether its form makes it one token.
    is_atomic: bool,
    /// These two are of the expression itself, without the rules that it uses.
    glue: Glue,
    spells_blanks: bool,
}

impl Traits {
    fn is_spelled(&self) -> bool {
        self.pattern.is_some() && !self.content.builtin
    }

    pub fn is_token(&self) -> bool {
        let is_phrase = self.content.keyword || self.content.separator;
        self.is_atomic
            || self.is_spelled() && self.glue > if is_phrase { Glue::Class } else { Glue::None }
    }

    /// Whether it and what follows it are parts of one token.
    pub fn sticks_to(&self, next: &Self) -> bool {
        self.is_spelled() && next.is_spelled() && glue(self.ends, next.starts) != Glue::None
    }

    /// Whether it has a class of characters, at any depth.
    pub fn has_class(&self) -> bool {
        self.content.class
    }
}

/// Why a rule is a token.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Evidence {
    /// A directive, a regular expression or a name in capitals says so.
    Declared,
    Inferred,
}

pub struct Levels<'n> {
    names: &'n Names,
    pub regular: Regular<'n>,
    /// The phrases that are made of literals, once an exception has asked for one.
    pub phrases: Option<Regular<'n>>,
    /// For each rule, the traits of its right side, and those of its name where it is used.
    inside: Vec<Traits>,
    outside: Vec<Traits>,
    pub tokens: Vec<Option<Evidence>>,
    /// Yacc leaves its tokens to a lexer, so nothing in its rules is one.
    infers: bool,
}

impl<'n> Levels<'n> {
    pub fn new(
        source: &Source,
        names: &'n Names,
        syntax: &Syntax,
        diagnostics: &mut Diagnostics,
    ) -> Self {
        let (regular, count) = (Regular::new(names), names.numbers().len());
        let mut tokens = vec![None; count];
        for (name, span) in &syntax.tokens {
            let Some(number) = names.find(name) else { continue };
            let rule = names.rule(number);
            let is_supplied =
                rule.is_alias || rule.exprs().all(|it| matches!(it.kind, Kind::Builtin(_)));
            if regular.of_rule(number).is_none() {
                let message =
                    format!("{} nests, so it is read as a phrase and not as a token", quote(name));
                let cure = "a token's rule may use itself only at its very start or end";
                diagnostics.push(source.error(*span, message).help(cure).into_warning());
            } else if !is_supplied {
                tokens[number] = Some(Evidence::Declared);
            }
        }
        let unknown = vec![Traits::default(); count];
        let infers = syntax.notation != Notation::Yacc;
        let mut levels = Self {
            names,
            regular,
            phrases: None,
            inside: unknown.clone(),
            outside: unknown,
            tokens,
            infers,
        };
        levels.regular.order.clone().into_iter().for_each(|number| levels.judge(number));
        levels
    }

    fn judge(&mut self, number: usize) {
        let (rule, pattern) = (self.names.rule(number), self.regular.of_rule(number));
        // A rule that repeats by using itself is as good as a token to its own neighbours.
        let edge = if pattern.is_some() { Edge::Token } else { Edge::Other };
        self.outside[number] = Traits { pattern, starts: edge, ends: edge, ..Traits::default() };
        let options = Vec::from_iter(rule.exprs().map(|it| self.traits(it)));
        let mut inside = self.choice(&options, pattern);
        if conventions::names_character(&rule.name) && self.set(pattern).is_some() && self.infers {
            inside = self.class(inside);
        }
        let is_declared = self.tokens[number].is_some();
        let is_spelled = inside.is_spelled() && inside.content.class && self.infers;
        let is_capitals = conventions::is_capitals(&rule.name)
            && !conventions::is_capitals(&self.names.rule(0).name);
        let is_word = conventions::names_word(&rule.name)
            && !inside.content.separator
            && !inside.content.keyword;
        let evidence = match () {
            () if rule.is_alias => None,
            () if is_declared || inside.is_atomic || is_spelled && is_capitals => {
                Some(Evidence::Declared)
            }
            () => (inside.is_token() || is_spelled && is_word).then_some(Evidence::Inferred),
        };
        let mut outside =
            Traits { glue: Glue::None, spells_blanks: false, is_atomic: false, ..inside };
        outside.is_class &= !is_declared;
        outside.content.class &= !is_declared;
        if !outside.is_class && !rule.is_alias {
            let edge = if evidence.is_some() { Edge::Token } else { Edge::Other };
            let is_open = evidence == Some(Evidence::Inferred) && self.takes_blank(&inside);
            [outside.starts, outside.ends] = [if is_open { Edge::Blank } else { edge }; 2];
        }
        if evidence.is_some() {
            outside.content =
                Content { seam: false, keyword: false, separator: false, ..outside.content };
        }
        (self.inside[number], self.outside[number], self.tokens[number]) =
            (inside, outside, evidence);
    }

    fn set(&self, pattern: Option<Pattern>) -> Option<&Characters> {
        self.regular.patterns.as_set(pattern?)
    }

    fn takes_blank(&mut self, traits: &Traits) -> bool {
        let starts_so = |it| self.regular.patterns.derive(it, ' ') != Pattern::NOTHING;
        traits.content.visible && traits.pattern.is_some_and(starts_so)
    }

    fn class(&mut self, traits: Traits) -> Traits {
        let edge = if self.takes_blank(&traits) { Edge::Blank } else { Edge::Class };
        let content = Content { class: true, keyword: false, separator: false, ..traits.content };
        Traits { content, starts: edge, ends: edge, is_class: true, ..traits }
    }

    /// Whether it is a set with at least so many letters and digits.
    fn has_letters(&self, pattern: Option<Pattern>, least: usize) -> bool {
        let letters =
            |set: &Characters| set.iter().filter(|it| it.is_alphanumeric()).take(least).count();
        self.infers && self.set(pattern).is_some_and(|set| letters(set) == least)
    }

    pub fn traits(&mut self, expr: &Expr) -> Traits {
        if let Some(number) = self.names.target(expr) {
            return self.outside[number];
        }
        let parts = Vec::from_iter(expr.parts().iter().map(|it| self.traits(it)));
        let patterns = parts.iter().map(|it| it.pattern).collect::<Option<_>>();
        let pattern = patterns.and_then(|it| self.regular.of_parts(expr, it));
        let mut traits = merged(&parts, pattern);
        match &expr.kind {
            Kind::Literal(text) | Kind::Caseless(text) => {
                traits.content.space = text.contains(' ');
                traits.content.visible = !text.trim().is_empty();
                traits.content.keyword = text.len() > 1 && text.chars().all(char::is_alphabetic);
                traits.content.separator = text.contains(|it| SEPARATORS.contains(it));
                traits.spells_blanks = text.len() > 1 && text.trim_matches(' ') != text;
            }
            Kind::Set(set) => {
                traits.content.space = set.contains(' ');
                traits.content.visible = set.iter().any(|it| !it.is_whitespace());
                if self.has_letters(pattern, 2) {
                    traits = self.class(traits);
                }
            }
            Kind::Choice(_) => traits = self.choice(&parts, pattern),
            Kind::Sequence(_) => traits = self.sequence(&parts, traits),
            Kind::Repeat(_, count) => {
                if count.most != Some(1) {
                    traits.glue = traits.glue.max(glue(traits.ends, traits.starts));
                    traits.content.seam = true;
                }
                traits.spells_blanks |= traits.content.is_blank();
            }
            Kind::Except(_) if pattern.is_some() && self.kept_of(expr, &parts[0]).is_some() => {
                traits = Traits { pattern, spells_blanks: traits.spells_blanks, ..parts[0] };
            }
            Kind::Except(_) | Kind::Regex(_) | Kind::Shortest(_) => {
                let is_class = parts[0].is_class && self.set(pattern).is_some();
                traits = Traits { pattern, content: parts[0].content, ..Traits::default() };
                traits = if is_class {
                    self.class(traits)
                } else {
                    Traits { starts: Edge::Token, ends: Edge::Token, ..traits }
                };
                if matches!(expr.kind, Kind::Except(_)) && self.takes_blank(&traits) {
                    [traits.starts, traits.ends] = [Edge::Blank; 2];
                }
                traits.is_atomic = pattern.is_some();
            }
            Kind::Builtin(_) => {
                traits.content = Content { builtin: true, visible: true, ..Content::default() }
            }
            Kind::Name(_) | Kind::Prose(_) | Kind::Action | Kind::Error | Kind::End => {}
        }
        traits.content.seam &= !traits.is_token();
        traits
    }

    fn choice(&mut self, options: &[Traits], pattern: Option<Pattern>) -> Traits {
        let traits = Traits {
            is_atomic: matches!(options, [only] if only.is_atomic),
            ..merged(options, pattern)
        };
        // The characters of a string may be escapes too, but a letter or a number is no character.
        let has_token = options.iter().any(|it| it.starts == Edge::Token);
        let extends_class = |it: &Traits| it.is_class && (it.starts == Edge::Blank || !has_token);
        let is_class =
            traits.is_spelled() && !traits.content.keyword && options.iter().any(extends_class);
        if is_class || self.has_letters(pattern, CLASS_SIZE) { self.class(traits) } else { traits }
    }

    fn sequence(&self, parts: &[Traits], mut traits: Traits) -> Traits {
        (traits.starts, traits.ends) = (Edge::Other, Edge::Other);
        let mut may_be_empty = true;
        for (index, part) in parts.iter().enumerate() {
            let is_nullable = part.pattern.is_some_and(|it| self.regular.patterns.is_nullable(it));
            if index > 0 {
                traits.glue = traits.glue.max(glue(traits.ends, part.starts));
                traits.content.seam = true;
            }
            if may_be_empty {
                traits.starts = traits.starts.max(part.starts);
            }
            traits.ends = if is_nullable { traits.ends.max(part.ends) } else { part.ends };
            may_be_empty &= is_nullable;
            traits.spells_blanks |= parts.len() > 1 && part.content.is_blank();
        }
        traits
    }

    /// Whether the grammar from `start` says where blanks go, or is all one token.
    pub fn is_of_characters(&self, start: usize, syntax: &Syntax) -> bool {
        let is_phrase =
            |number: usize| number == start || self.tokens[number] != Some(Evidence::Declared);
        let reached = self.names.reach([start], is_phrase);
        let mut phrases = self.names.numbers().filter(|&it| reached[it] && is_phrase(it));
        let places_blanks = |number: usize| {
            let Traits { spells_blanks, glue, .. } = self.inside[number];
            spells_blanks || glue == Glue::Blank && self.tokens[number].is_none()
        };
        let whole = &self.inside[start];
        let is_word = whole.is_spelled() && whole.glue != Glue::None && !whole.content.keyword;
        let is_token = self.tokens[start].is_some() && whole.is_spelled();
        match syntax.notation {
            _ if !syntax.skips.is_empty() => is_token && start > 0,
            Notation::Abnf => true,
            Notation::Yacc => false,
            Notation::Bnf if !self.builtins(start).is_empty() => false,
            Notation::Bnf => {
                is_token || syntax.tokens.is_empty() && (is_word || phrases.any(places_blanks))
            }
        }
    }

    /// The built-in classes that the grammar from `start` uses.
    pub fn builtins(&self, start: usize) -> Vec<Builtin> {
        let reached = self.names.reach([start], |_| true);
        let exprs = self
            .names
            .numbers()
            .filter(|&it| reached[it])
            .flat_map(|it| self.names.rule(it).exprs());
        exprs
            .filter_map(
                |it| if let Kind::Builtin(builtin) = it.kind { Some(builtin) } else { None },
            )
            .collect()
    }

    /// What an exception keeps, in the codes of `phrases`, if that is a phrase of literals.
    pub fn phrase_kept(&mut self, expr: &Expr) -> Option<Pattern> {
        let Kind::Except(both) = &expr.kind else { return None };
        let kept = self.traits(&both[0]);
        self.kept_of(expr, &kept)
    }

    fn kept_of(&mut self, expr: &Expr, kept: &Traits) -> Option<Pattern> {
        if !kept.content.seam || kept.content.class {
            return None;
        }
        let is_phrase = |it: usize| self.tokens[it].is_none();
        let phrases =
            self.phrases.get_or_insert_with(|| Regular::of_literals(self.names, is_phrase));
        exception::kept(phrases, expr)
    }

    /// An exception in the phrases of `start` that makes one token of several.
    pub fn fused_exception(&mut self, start: usize, syntax: &Syntax) -> Option<Span> {
        let names = self.names;
        let mut reached = names.reach([start], |it| self.tokens[it].is_none());
        syntax.tokens.iter().filter_map(|it| names.find(&it.0)).for_each(|it| reached[it] = false);
        let is_open = |&it: &usize| reached[it] && self.tokens[it] != Some(Evidence::Inferred);
        let mut open =
            Vec::from_iter(names.numbers().filter(is_open).flat_map(|it| names.rule(it).exprs()));
        while let Some(expr) = open.pop() {
            let is_token = self.traits(expr).is_token();
            match &expr.kind {
                Kind::Except(both) if is_token && self.traits(&both[0]).content.seam => {
                    return Some(expr.span);
                }
                Kind::Except(both) => open.push(&both[0]),
                _ => open.extend(expr.parts().iter().filter(|_| !is_token)),
            }
        }
        None
    }

    pub fn of_rule(&self, number: usize) -> &Traits {
        &self.inside[number]
    }
}

/// The traits that an expression has if any of its parts does.
fn merged(parts: &[Traits], pattern: Option<Pattern>) -> Traits {
    parts.iter().fold(Traits { pattern, ..Traits::default() }, |all, part| Traits {
        content: all.content.or(part.content),
        starts: all.starts.max(part.starts),
        ends: all.ends.max(part.ends),
        glue: all.glue.max(part.glue),
        spells_blanks: all.spells_blanks || part.spells_blanks,
        ..all
    })
}
