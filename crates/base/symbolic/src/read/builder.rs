//! What both formats share: from names as written to checked rules.

use indexmap::IndexMap;
use lopper_source::wording::{did_you_mean, quote, wrong_arity};
use lopper_source::{Diagnostic, Fallible, Source, Span};

use crate::rule::{Rule, Trs};
use crate::signature::{Profile, Signature, Sort};
use crate::term::{Symbol, Term, Var};

/// A system, and where it was read.
#[derive(Clone, Debug)]
pub struct TrsFile {
    /// The rules in the order written, each [canonical](Rule::canonical).
    pub trs: Trs,
    /// The file.
    pub source: Source,
    /// One for each rule.
    pub texts: Vec<RuleText>,
    /// Where each symbol is declared or first used.
    pub declarations: Vec<Span>,
}

/// How a rule was written.
#[derive(Clone, Debug)]
pub struct RuleText {
    /// All of it.
    pub span: Span,
    /// The name of each variable.
    pub variables: Vec<String>,
}

/// A term that was read by itself.
#[derive(Clone, Debug)]
pub struct OpenTerm {
    /// Its variables are numbered from 0.
    pub term: Term,
    /// The name of each variable, and the sort that its place gives it, if any.
    pub variables: Vec<(String, Option<Sort>)>,
}

/// A name as written, less any bars around it.
#[derive(Clone, Copy)]
pub(super) struct Name<'s> {
    pub text: &'s str,
    pub span: Span,
}

/// A term as written.
pub(super) struct Tree<'s> {
    pub head: Name<'s>,
    /// Whether it has brackets, if only empty ones. Then it is no variable.
    pub is_applied: bool,
    pub args: Vec<Tree<'s>>,
}

/// What a declaration says of a symbol.
pub(super) enum Rank {
    Arity(usize),
    Sorts(Profile),
}

/// The variables of one rule, each with its sort if there are sorts.
type Variables<'s> = IndexMap<&'s str, Option<Sort>>;

/// A file that is being read. A name that has not been declared is a variable.
pub(super) struct Builder(TrsFile);

impl Builder {
    pub fn new(source: &Source) -> Self {
        let (trs, source) = (Trs::default(), source.clone());
        Self(TrsFile { trs, source, texts: Vec::new(), declarations: Vec::new() })
    }

    /// Goes on from a file that has been read, with other text.
    pub fn over(signature: &Signature, source: &Source) -> Self {
        let mut builder = Self::new(source);
        builder.0.trs.signature = signature.clone();
        builder
    }

    pub fn finish(self) -> TrsFile {
        self.0
    }

    pub fn signature(&self) -> &Signature {
        &self.0.trs.signature
    }

    pub fn error(&self, span: Span, message: impl Into<String>) -> Diagnostic {
        self.0.source.error(span, message)
    }

    /// Refuses something that would change the question.
    pub fn refuse(&self, span: Span, what: &str) -> Diagnostic {
        self.error(span, format!("{what} not supported"))
            .note("Lopper reads plain rewrite systems, and ignoring this would change the question")
    }

    pub fn add_sort(&mut self, name: Name) -> Sort {
        self.0.trs.signature.add_sort(name.text)
    }

    pub fn arity(&self, number: Name) -> Fallible<Rank> {
        let arity = number.text.parse::<u32>().map_err(|_| {
            self.error(number.span, format!("expected an arity, but found {}", quote(number.text)))
        })?;
        Ok(Rank::Arity(arity as usize))
    }

    /// Declares a symbol. Saying the same thing twice is harmless.
    pub fn declare(&mut self, name: Name, rank: Rank) -> Fallible<()> {
        let signature = &mut self.0.trs.signature;
        if let Some(symbol) = signature.symbol(name.text) {
            let same = match &rank {
                Rank::Arity(arity) => signature.arity(symbol) == *arity,
                Rank::Sorts(profile) => signature.profile(symbol) == Some(profile),
            };
            let message = format!("{} is declared twice, in different ways", quote(name.text));
            return if same { Ok(()) } else { Err(self.blame(name, symbol, message)) };
        }
        match rank {
            Rank::Arity(arity) => signature.add(name.text, arity),
            Rank::Sorts(profile) => signature.add_sorted(name.text, profile),
        };
        self.0.declarations.push(name.span);
        Ok(())
    }

    fn blame(&self, name: Name, symbol: Symbol, message: String) -> Diagnostic {
        let error = self.error(name.span, message);
        let Some(declaration) = self.0.declarations.get(symbol.index()) else { return error };
        let (line, _) = self.0.source.line_at(declaration.start());
        error.note(format!("it is introduced on line {line}"))
    }

    pub fn add_rule(&mut self, span: Span, lhs: &Tree, rhs: &Tree) -> Fallible<()> {
        let signature = self.signature();
        let sort_of = |side: &Tree| signature.profile(signature.symbol(side.head.text)?);
        let sort = sort_of(lhs).or(sort_of(rhs)).map(|profile| profile.result);
        let mut variables = Variables::new();
        let lhs = self.term(lhs, sort, &mut variables)?;
        let rhs = self.term(rhs, sort, &mut variables)?;
        if sort.is_none() && signature.is_sorted() {
            return Err(self.error(span, "both sides are variables, so this rule has no sort"));
        }
        self.0.trs.rules.push(Rule::new(lhs, rhs));
        let variables = variables.into_keys().map(String::from).collect();
        self.0.texts.push(RuleText { span, variables });
        Ok(())
    }

    pub fn open_term(&self, tree: &Tree) -> Fallible<OpenTerm> {
        let mut variables = Variables::new();
        let term = self.term(tree, None, &mut variables)?;
        let variables = variables.into_iter().map(|(name, sort)| (name.into(), sort)).collect();
        Ok(OpenTerm { term, variables })
    }

    fn term<'s>(
        &self,
        Tree { head, is_applied, args }: &Tree<'s>,
        expected: Option<Sort>,
        variables: &mut Variables<'s>,
    ) -> Fallible<Term> {
        let signature = self.signature();
        let Some(symbol) = signature.symbol(head.text) else {
            if *is_applied {
                return Err(self.undeclared(*head, args.len()));
            }
            let entry = variables.entry(head.text);
            let var = Var(entry.index() as u32);
            self.check_sort(*head, *entry.or_insert(expected), expected)?;
            return Ok(Term::var(var));
        };
        if signature.arity(symbol) != args.len() {
            let message = wrong_arity(head.text, signature.arity(symbol), args.len());
            return Err(self.blame(*head, symbol, message));
        }
        let profile = signature.profile(symbol);
        self.check_sort(*head, profile.map(|profile| profile.result), expected)?;
        let args = args.iter().enumerate().map(|(index, arg)| {
            self.term(arg, profile.map(|profile| profile.args[index]), variables)
        });
        Ok(Term::app(symbol, args.collect::<Fallible<Vec<_>>>()?))
    }

    fn check_sort(&self, name: Name, found: Option<Sort>, expected: Option<Sort>) -> Fallible<()> {
        let Some((found, expected)) = found.zip(expected).filter(|(a, b)| a != b) else {
            return Ok(());
        };
        let [found, expected] =
            [found, expected].map(|sort| quote(self.signature().sort_name(sort)));
        let message =
            format!("expected sort {expected}, but {} has sort {found}", quote(name.text));
        Err(self.error(name.span, message))
    }

    fn undeclared(&self, name: Name, arity: usize) -> Diagnostic {
        let signature = self.signature();
        let symbols = signature.symbols().map(|symbol| signature.name(symbol));
        let (has, cure) = match arity {
            0 => ("brackets", Some("declare it as a constant, or drop the brackets of a variable")),
            _ => ("arguments", None),
        };
        self.error(name.span, format!("{} has {has}, but is not declared", quote(name.text)))
            .maybe_help(did_you_mean(name.text, symbols))
            .maybe_help(cure)
    }
}
