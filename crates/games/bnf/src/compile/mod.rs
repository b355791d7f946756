//! From a grammar as it is written to plain productions, and patterns for their terminals.

mod exception;
mod levels;
mod lower;
mod lr;
mod names;
mod options;
mod precedence;
mod regular;

use lopper_source::wording::{quote, series};
use lopper_source::{Diagnostic, Diagnostics, Fallible, Source, Span};

use self::levels::{Evidence, Levels};
use self::lower::Lowering;
use self::names::Names;
pub use self::options::Options;
use self::options::{given_regex, given_token};
use crate::characters::Characters;
use crate::file::{GrammarFile, Lexicon, Units};
use crate::grammar::{Grammar, Lexeme, Nonterminal};
use crate::pattern::Pattern;
use crate::problem::MAX_SHORTEST_TEXT;
use crate::syntax::{Builtin, Expr, Kind, Notation, Syntax};
use crate::{conventions, notation};

/// The byte order mark.
const MARK: char = '\u{feff}';

/// Reads a grammar in BNF, EBNF, ABNF or yacc.
pub fn read(source: &Source, options: &Options) -> Result<GrammarFile, Diagnostics> {
    let (mut syntax, mut diagnostics) = notation::read(source)?;
    let mut names = Names::new(std::mem::take(&mut syntax.rules));
    for token in &options.tokens {
        names.replace(given_token(source, token, &names, &syntax)?);
    }
    for skip in &options.skips {
        syntax.skips.push(given_regex("--skip", skip, 0)?);
    }
    let start = names.start(source, &syntax, options.start.as_deref().map(notation::bare))?;
    if options.start.is_none() && syntax.start.is_none() && syntax.notation != Notation::Yacc {
        names.doubt_start(source, &mut diagnostics);
    }
    names.complete(source, &syntax, start, &mut diagnostics);
    let mut levels = Levels::new(source, &names, &syntax, &mut diagnostics);
    diagnostics.checkpoint()?;
    let is_of_characters = options.characters || levels.is_of_characters(start, &syntax);
    if !options.characters
        && (!is_of_characters || levels.tokens[start].is_some())
        && let Some(span) = levels.fused_exception(start, &syntax)
    {
        let warning =
            source.error(span, "this exception is one token, so no blanks are skipped inside");
        let cure = "take the exception from one token, or from a phrase of literals alone";
        diagnostics.push(warning.help(cure).into_warning());
    }
    Compiler {
        source,
        syntax: &syntax,
        names: &names,
        levels,
        start,
        is_of_characters,
        diagnostics,
    }
    .compile()
}

struct Compiler<'n> {
    source: &'n Source,
    syntax: &'n Syntax,
    names: &'n Names,
    levels: Levels<'n>,
    start: usize,
    is_of_characters: bool,
    diagnostics: Diagnostics,
}

impl Compiler<'_> {
    fn compile(mut self) -> Result<GrammarFile, Diagnostics> {
        let (names, needed) = (self.names, self.names.reach([self.start], |_| true));
        let (skip, skipped) = self.skip(&needed);
        let others = self.other_phrases(&needed, skipped);
        let (source, operators) = (self.source, &self.syntax.operators);
        let mut lowering = Lowering::new(
            source,
            names,
            &mut self.levels,
            operators,
            self.is_of_characters,
            &mut self.diagnostics,
        );
        let start = lowering.add(self.start);
        let (used, nameless) = (lowering.terminals.entries.len(), lowering.nameless.clone());
        others.into_iter().for_each(|it| _ = lowering.add(it));
        let Lowering { mut grammar, terminals, precedences, nonterminals, .. } = lowering;
        self.check_productivity(&grammar, &nonterminals);
        self.diagnostics.checkpoint()?;
        self.confess_tokens(nameless);
        // The literals of the other rules are still reserved, but their tokens are in no text.
        let mut entries = terminals.entries;
        for (terminal, _) in
            grammar.terminals().skip(used).filter(|(_, it)| matches!(it, Lexeme::Class(_)))
        {
            entries[terminal.index()].pattern = Pattern::NOTHING;
        }
        let mut start = start;
        if precedences.matter(&grammar) {
            let rules = lr::Rules::new(&grammar, &precedences, self.syntax.is_canonical);
            (grammar, start) =
                precedence::apply(&grammar, start, &rules).ok_or_else(|| self.too_large())?;
        }
        self.check_start(&grammar, start)?;
        let units = self.units();
        let tells_line_ends = self.syntax.notation == Notation::Abnf
            || self.spells(&needed, '\r', |set| set.only() == Some('\r'));
        let names_mark =
            self.spells(&needed, MARK, |set| set.ranges().any(|it| it == (MARK, MARK)));
        let keeps_words = self.levels.builtins(self.start).iter().any(|&it| it != Builtin::String);
        let patterns = self.levels.regular.patterns;
        let lexicon =
            Lexicon { patterns, entries, skip, units, keeps_words, tells_line_ends, names_mark };
        Ok(GrammarFile { grammar, start, warnings: self.diagnostics, lexicon })
    }

    fn units(&self) -> Units {
        let is_declared = !self.syntax.tokens.is_empty() || self.syntax.notation == Notation::Yacc;
        match () {
            () if self.is_of_characters => Units::Characters,
            () if is_declared => Units::Declared,
            () => Units::Inferred,
        }
    }

    /// Whether a needed rule has a character in a literal, or has a set that singles it out.
    fn spells(
        &self,
        needed: &[bool],
        character: char,
        singles_out: fn(&Characters) -> bool,
    ) -> bool {
        let exprs = self
            .names
            .numbers()
            .filter(|&it| needed[it])
            .flat_map(|it| self.names.rule(it).exprs());
        exprs.flat_map(Expr::leaves).any(|leaf| match &leaf.kind {
            Kind::Literal(text) => text.contains(character),
            Kind::Set(set) => singles_out(set),
            _ => false,
        })
    }

    /// What may stand between tokens, and the rules that say so.
    fn skip(&mut self, needed: &[bool]) -> (Pattern, Vec<usize>) {
        if self.is_of_characters {
            return (Pattern::NOTHING, Vec::new());
        }
        let mut rules =
            Vec::from_iter(self.syntax.skips.iter().flat_map(|it| self.names.used_by(it)));
        let mut skips = Vec::new();
        for expr in &self.syntax.skips {
            let error = || self.source.error(expr.span, "this nests, and so cannot be skipped");
            let cure = "what is skipped may use itself only at its very start or end";
            skips.extend(
                self.diagnostics
                    .attempt(|| self.levels.regular.of(expr).ok_or_else(|| error().help(cure))),
            );
        }
        let patterns = &mut self.levels.regular.patterns;
        if !skips.iter().any(|&it| patterns.matches(it, " ")) {
            skips.push(
                patterns.set(Characters::of(('\0'..='\u{3000}').filter(|it| it.is_whitespace()))),
            );
        }
        for number in self.names.numbers().filter(|&it| !needed[it] && self.syntax.skips.is_empty())
        {
            let (rule, traits) = (self.names.rule(number), self.levels.of_rule(number));
            if let Some(pattern) = traits
                .pattern
                .filter(|_| traits.has_class() && conventions::names_layout(&rule.name))
            {
                let message = format!(
                    "{} is skipped between tokens, since no rule uses it",
                    quote(&rule.name)
                );
                let warning = self.source.error(rule.span, message).into_warning();
                self.diagnostics.push(warning.help("`%skip` says what to skip"));
                skips.push(pattern);
                rules.push(number);
            }
        }
        (self.levels.regular.patterns.union(skips), rules)
    }

    /// The rules that neither the start symbol nor a token needs.
    fn other_phrases(&self, needed: &[bool], skipped: Vec<usize>) -> Vec<usize> {
        let tokens = self.names.numbers().filter(|&it| self.levels.tokens[it].is_some());
        let lexical = self.names.reach(tokens.chain(skipped), |_| true);
        let is_other = |&it: &usize| !needed[it] && !lexical[it] && !self.names.rule(it).is_alias;
        self.names.numbers().filter(is_other).filter(|_| !self.is_of_characters).collect()
    }

    fn too_large(&self) -> Diagnostic {
        let Some((first, _)) = self.syntax.operators.first() else {
            let message = "this grammar is too large to have the end of the text inside a phrase";
            let error = self.source.error(self.names.rule(self.start).span, message);
            return error.help("put it at the end of this rule alone");
        };
        let message =
            format!("these precedences need more than {} productions", lr::MAX_PRODUCTIONS);
        let error = self.source.error(first.span, message).help("use fewer levels");
        error.maybe_help(self.syntax.is_canonical.then(|| "or leave `lr.type` out".to_owned()))
    }

    fn no_text(&self, number: usize) -> Diagnostic {
        let rule = self.names.rule(number);
        let error = self.source.error(rule.span, format!("{} derives no text", quote(&rule.name)));
        let error =
            error.note("each of its alternatives needs itself, or another rule that never ends");
        error.help("add an alternative that ends the recursion")
    }

    fn check_productivity(&mut self, grammar: &Grammar, nonterminals: &[Option<Nonterminal>]) {
        let shortest = grammar.shortest_texts();
        for number in self.names.numbers() {
            if nonterminals[number].is_some_and(|it| shortest[it.index()].is_none()) {
                let error = self.no_text(number);
                self.diagnostics.push(if number == self.start {
                    error
                } else {
                    error.into_warning()
                });
            }
        }
    }

    fn check_start(&self, grammar: &Grammar, start: Nonterminal) -> Fallible<()> {
        let length =
            grammar.shortest_texts()[start.index()].ok_or_else(|| self.no_text(self.start))?;
        if length > MAX_SHORTEST_TEXT {
            let rule = self.names.rule(self.start);
            let message = format!(
                "the shortest text of {} exceeds the limit of {MAX_SHORTEST_TEXT} tokens",
                quote(&rule.name)
            );
            return Err(self.source.error(rule.span, message));
        }
        Ok(())
    }

    /// Says which tokens were inferred, unless the grammar shows that it has thought about them.
    fn confess_tokens(&mut self, nameless: Vec<Span>) {
        if self.is_of_characters || !self.syntax.skips.is_empty() || !self.syntax.tokens.is_empty()
        {
            return;
        }
        let used = self.names.reach([self.start], |it| self.levels.tokens[it].is_none());
        let is_inferred =
            |&it: &usize| used[it] && self.levels.tokens[it] == Some(Evidence::Inferred);
        let inferred = self.names.numbers().filter(is_inferred);
        let spans = Vec::from_iter(inferred.map(|it| self.names.rule(it).span).chain(nameless));
        let Some(&first) = spans.first() else { return };
        let tokens = indexmap::IndexSet::<_>::from_iter(
            spans.iter().map(|&it| quote(self.source.slice(it))),
        );
        let message =
            format!("blanks are skipped between tokens, but not inside {}", series(tokens, "or"));
        let warning = self.source.error(first, message).into_warning();
        self.diagnostics.push(
            warning.help("name the tokens with `%token`, or pass `--characters` to skip nothing"),
        );
    }
}
