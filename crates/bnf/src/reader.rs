//! Grammars from files in BNF.

use lopper_source::parsing::Stop;
use lopper_source::wording::{did_you_mean, quote, series};
use lopper_source::{Diagnostic, Diagnostics, Fallible, Source, Span};
use pest::Parser;
use pest::iterators::Pair;

use self::syntax::{Bnf, Rule};
use crate::grammar::{Grammar, Lexeme, Nonterminal, Symbol};
use crate::lexer::CLASSES;
use crate::problem::MAX_SHORTEST_TEXT;

mod syntax {
    #[derive(pest_derive::Parser)]
    #[grammar = "grammar/bnf.pest"]
    pub struct Bnf;
}

/// A grammar that was read from a file. Its start symbol derives some text.
#[derive(Debug)]
pub struct GrammarFile {
    /// The grammar.
    pub grammar: Grammar,
    /// The start symbol.
    pub start: Nonterminal,
    /// What is allowed, but likely a mistake.
    pub warnings: Diagnostics,
}

/// Reads a grammar. Its start symbol is the one named, or else the first.
pub fn read(source: &Source, start: Option<&str>) -> Result<GrammarFile, Diagnostics> {
    let pairs = Bnf::parse(Rule::file, source.text()).map_err(|it| syntax_error(source, it))?;
    let rules: Vec<_> = pairs.filter(|pair| pair.as_rule() == Rule::rule).collect();
    let mut reader = Reader {
        source,
        grammar: Grammar::default(),
        definitions: Vec::new(),
        diagnostics: Diagnostics::default(),
    };
    let lefts: Vec<_> = rules.iter().map(|rule| reader.declare(rule)).collect();
    for (rule, &left) in rules.into_iter().zip(&lefts) {
        for alternative in rule.into_inner().filter(|it| it.as_rule() == Rule::alternative) {
            reader.add(left, alternative);
        }
    }
    reader.diagnostics.checkpoint()?;
    let start = start.map_or(Ok(lefts[0]), |name| reader.start(name))?;
    reader.check_productivity(start);
    reader.diagnostics.checkpoint()?;
    Ok(GrammarFile { grammar: reader.grammar, start, warnings: reader.diagnostics })
}

struct Reader<'s> {
    source: &'s Source,
    grammar: Grammar,
    /// For each nonterminal, its name in its first rule.
    definitions: Vec<Span>,
    diagnostics: Diagnostics,
}

impl Reader<'_> {
    fn declare(&mut self, rule: &Pair<'_, Rule>) -> Nonterminal {
        let name = rule.clone().into_inner().next().expect("a rule starts with a name");
        let left = self.grammar.nonterminal(bare(name.as_str()));
        if left.index() == self.definitions.len() {
            self.definitions.push(Span::of(&name, 0));
        }
        left
    }

    fn add(&mut self, left: Nonterminal, alternative: Pair<'_, Rule>) {
        let mut span = None;
        let mut right = Vec::new();
        let empty = Span::of(&alternative, 0);
        for element in alternative.into_inner() {
            let place = Span::of(&element, 0);
            span = Some(span.unwrap_or(place).to(place));
            if self.diagnostics.is_full() {
                return;
            }
            match self.symbol(element) {
                Ok(symbol) => right.extend(symbol),
                Err(error) => self.diagnostics.push(error),
            }
        }
        if !self.grammar.add(left, right) && !self.diagnostics.has_errors() {
            let message = format!("{} has this alternative already", self.quoted(left));
            self.diagnostics.push(self.source.error(span.unwrap_or(empty), message).into_warning());
        }
    }

    /// `None` for the empty text.
    fn symbol(&mut self, element: Pair<'_, Rule>) -> Fallible<Option<Symbol>> {
        match element.as_rule() {
            Rule::name => self.named(bare(element.as_str()), Span::of(&element, 0)).map(Some),
            Rule::literal => self.literal(element),
            _ => Ok(None),
        }
    }

    fn named(&mut self, name: &str, span: Span) -> Fallible<Symbol> {
        if let Some(nonterminal) = self.grammar.find(name) {
            return Ok(Symbol::Nonterminal(nonterminal));
        }
        if CLASSES.contains(&name) {
            return Ok(Symbol::Terminal(self.grammar.terminal(Lexeme::Class(name.into()))));
        }
        let cure = did_you_mean(name, self.names().chain(CLASSES)).unwrap_or_else(|| {
            let classes = series(CLASSES.map(String::from), "and");
            format!("give it a rule, or put it in quotes if it is a word; {classes} are built in")
        });
        Err(self.source.error(span, format!("{} is not defined", quote(name))).help(cure))
    }

    fn literal(&mut self, literal: Pair<'_, Rule>) -> Fallible<Option<Symbol>> {
        let span = Span::of(&literal, 0);
        let mut parts = literal.into_inner();
        let text = unescape(parts.next().expect("a literal has a content").as_str());
        if parts.next().is_none() {
            let error = self.source.error(span, "this literal is never closed");
            return Err(error.help(r#"a quote is written "\"", and a backslash "\\""#));
        }
        if text.contains(char::is_whitespace) {
            let error = self.source.error(span, "a literal cannot hold a blank");
            return Err(error.help("blanks only part tokens: write one literal for each token"));
        }
        let terminal = (!text.is_empty()).then(|| self.grammar.terminal(Lexeme::Literal(text)));
        Ok(terminal.map(Symbol::Terminal))
    }

    fn start(&self, name: &str) -> Fallible<Nonterminal> {
        self.grammar.find(bare(name)).ok_or_else(|| {
            let message = format!("{} has no rule for {}", self.source.name(), quote(name));
            let names = series(self.names().map(quote), "and");
            Diagnostic::error(message).note(format!("it has rules for {names}"))
        })
    }

    fn check_productivity(&mut self, start: Nonterminal) {
        let shortest = self.grammar.shortest_texts();
        for nonterminal in self.grammar.nonterminals() {
            let (name, span) = (self.quoted(nonterminal), self.definitions[nonterminal.index()]);
            let diagnostic = match shortest[nonterminal.index()] {
                None => self
                    .source
                    .error(span, format!("{name} derives no text"))
                    .note("each of its alternatives needs itself, or another rule that never ends")
                    .help("add an alternative that ends the recursion"),
                Some(length) if length > MAX_SHORTEST_TEXT && nonterminal == start => {
                    let limit = format!("the limit of {MAX_SHORTEST_TEXT} tokens");
                    self.source.error(span, format!("the shortest text of {name} exceeds {limit}"))
                }
                Some(_) => continue,
            };
            let is_fatal = nonterminal == start;
            self.diagnostics.push(if is_fatal { diagnostic } else { diagnostic.into_warning() });
        }
    }

    fn names(&self) -> impl Iterator<Item = &str> {
        self.grammar.nonterminals().map(|it| self.grammar.name(it))
    }

    fn quoted(&self, nonterminal: Nonterminal) -> String {
        quote(self.grammar.name(nonterminal))
    }
}

/// A name without its angle brackets.
fn bare(name: &str) -> &str {
    name.trim_matches(['<', '>'])
}

fn unescape(content: &str) -> String {
    let mut characters = content.chars().peekable();
    let mut text = String::new();
    while let Some(character) = characters.next() {
        let escaped = characters.next_if(|&next| character == '\\' && "\"'\\".contains(next));
        text.push(escaped.unwrap_or(character));
    }
    text
}

fn syntax_error(source: &Source, error: pest::error::Error<Rule>) -> Diagnostic {
    let stop = Stop::new(error, 0);
    let cure = match source.text()[stop.offset..].chars().next() {
        _ if stop.expects(Rule::defines) || !stop.expects(Rule::bar) => {
            r#"a rule reads `Sum ::= NUMBER | Sum "+" NUMBER`"#
        }
        Some('*' | '+' | '?' | '(' | '[' | '{') => {
            "put a sign of the text in quotes; for a repetition, option or group, write a rule \
             such as `Items ::= ε | Items Item`"
        }
        _ => "put a sign of the text in quotes, and start a rule with `Name ::=`",
    };
    let describe = |expected| match expected {
        Rule::rule | Rule::file => Some("a rule"),
        Rule::name => Some("a name"),
        Rule::literal => Some("a literal"),
        Rule::defines => Some("`::=`"),
        Rule::bar => Some("`|`"),
        _ => None,
    };
    stop.error(source, source.text().len(), describe).help(cure)
}

/// The comments of a grammar.
pub fn comments(source: &Source) -> Vec<Span> {
    let literal = |text: &str| lopper_source::quotation(text, &['"', '\''], Some('\\'));
    lopper_source::line_comments(source, &["//", "#"], literal)
}
