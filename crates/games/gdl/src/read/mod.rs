//! From the text of a sheet to its rules.

mod formula;
mod sexp;

use indexmap::IndexMap;
use lopper_source::wording::{count, quote, wrong_arity};
use lopper_source::{Diagnostic, Diagnostics, Fallible, Source, Span};
use rustc_hash::FxHashMap;

use self::formula::{Formula, normalise};
pub use self::sexp::comments;
use self::sexp::{Form, Sexp};
use crate::pattern::{Pattern, Var};
use crate::rules::{Atom, Literal, Origin, Rule, Rules};
use crate::term::{KEYWORDS, Symbol, Term, Terms};

/// The most variables and conditions in one rule. Ordering them takes quadratic time.
const MAX_PARTS: usize = 5000;

/// The rules of a sheet.
pub(crate) fn rules(source: &Source) -> Result<Rules, Diagnostics> {
    let (mut terms, mut rules, mut log) = (Terms::new(), Vec::new(), Diagnostics::default());
    let mut reader = Reader::new(source, &mut terms);
    for sentence in &sexp::parse(source)? {
        rules.extend(log.attempt(|| reader.sentence(sentence)).unwrap_or_default());
    }
    log.checkpoint()?;
    Ok(Rules::new(terms, rules))
}

/// A series of terms without variables.
pub(crate) fn ground_terms(source: &Source, terms: &mut Terms) -> Fallible<Vec<Term>> {
    let mut reader = Reader::new(source, terms);
    let ground = |sexp: &Sexp<'_>| {
        let term = reader.term(sexp)?.as_ground();
        term.ok_or_else(|| source.error(sexp.span, "a fact cannot have a variable"))
    };
    sexp::parse(source)?.iter().map(ground).collect()
}

/// Relations and functions have separate names.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Kind {
    Relation,
    Function,
}

/// A name with its arguments, in brackets or without them.
struct Application<'e, 's> {
    name: &'s str,
    folded: String,
    args: &'e [Sexp<'s>],
    span: Span,
}

struct Reader<'a> {
    source: &'a Source,
    terms: &'a mut Terms,
    /// Those of the sentence in hand, by their names in lower case.
    variables: IndexMap<String, (String, Span)>,
    conditions: usize,
    /// The arity with which each name was first used, and where.
    arities: FxHashMap<(Kind, String), (usize, Span)>,
    /// Whether the sentence in hand defines `base` or `input`, on which play never relies.
    is_advice: bool,
}

impl<'a> Reader<'a> {
    fn new(source: &'a Source, terms: &'a mut Terms) -> Self {
        let (variables, arities) = Default::default();
        Self { source, terms, variables, conditions: 0, arities, is_advice: false }
    }

    fn sentence(&mut self, sentence: &Sexp<'_>) -> Fallible<Vec<Rule>> {
        self.variables.clear();
        self.conditions = 0;
        let outer = self.application(sentence, "a fact or a rule")?;
        let (head, body) = match outer.args.split_first() {
            _ if outer.name != "<=" => (sentence, &[][..]),
            Some(parts) => parts,
            None => return Err(self.source.error(sentence.span, "this rule has no head")),
        };
        let head = self.head(head)?;
        let body = Formula::All(self.formulas(body, true)?);
        if self.variables.len().max(self.conditions) > MAX_PARTS {
            let cause = format!("this rule has more than {MAX_PARTS} variables or conditions");
            return Err(self.source.error(sentence.span, cause).help("split it into several"));
        }
        let variables = self.variables.drain(..).map(|(_, variable)| variable).collect();
        Ok(normalise(self.terms, head, &body, Origin { span: sentence.span, variables }))
    }

    fn head(&mut self, head: &Sexp<'_>) -> Fallible<Atom> {
        let head = self.application(head, "a relation")?;
        self.is_advice = matches!(head.folded.as_str(), "base" | "input");
        let cure = match head.folded.as_str() {
            "true" => "`init` and `next` say what is true",
            "does" => "`legal` says what a role may do",
            "not" | "or" | "and" | "distinct" | "<=" => "it can stand only in the body of a rule",
            _ => return self.atom(&head),
        };
        let cause = format!("a sheet cannot define {}", quote(head.name));
        Err(self.source.error(head.span, cause).help(cure))
    }

    fn formulas(&mut self, parts: &[Sexp<'_>], positive: bool) -> Fallible<Vec<Formula>> {
        parts.iter().map(|part| self.formula(part, positive)).collect()
    }

    /// A condition or, unless `positive`, its negation.
    fn formula(&mut self, sexp: &Sexp<'_>, positive: bool) -> Fallible<Formula> {
        let it = self.application(sexp, "a condition")?;
        let literal = match (it.folded.as_str(), it.args) {
            ("not", [inner]) => return self.formula(inner, !positive),
            (word @ ("and" | "or"), parts) => {
                let parts = self.formulas(parts, positive)?;
                let is_conjunction = (word == "and") == positive;
                return Ok(if is_conjunction { Formula::All(parts) } else { Formula::any(parts) });
            }
            ("distinct", [a, b]) => {
                let pair = [self.term(a)?, self.term(b)?];
                if positive { Literal::Distinct(vec![pair]) } else { Literal::Same(pair) }
            }
            ("not", _) => return Err(self.wrong_arity(&it, 1)),
            ("distinct", _) => return Err(self.wrong_arity(&it, 2)),
            ("<=", _) => {
                let error = self.source.error(it.span, "a rule cannot stand inside another");
                return Err(error.help("the rule before this one may lack a `)`"));
            }
            _ if positive => Literal::Holds(self.atom(&it)?),
            _ => Literal::Fails(self.atom(&it)?),
        };
        self.conditions += 1;
        Ok(Formula::Literal(literal))
    }

    fn atom(&mut self, it: &Application<'_, '_>) -> Fallible<Atom> {
        // Old sheets use `base` and the keywords after it as they please.
        let keyword = KEYWORDS[..Symbol::BASE.index()].iter().find(|(name, _)| *name == it.folded);
        if let Some(&(_, arity)) = keyword.filter(|(_, arity)| *arity != it.args.len()) {
            return Err(self.wrong_arity(it, arity));
        }
        let (relation, args) = (self.symbol(Kind::Relation, it)?, self.arguments(it)?);
        Ok(Atom::new(self.terms, relation, args))
    }

    fn term(&mut self, sexp: &Sexp<'_>) -> Fallible<Pattern> {
        if let Form::Variable(name) = sexp.form {
            let entry = self.variables.entry(name.to_lowercase());
            let var = Var(entry.index());
            entry.or_insert_with(|| (name.into(), sexp.span));
            return Ok(Pattern::Var(var));
        }
        let it = self.application(sexp, "a term")?;
        let (symbol, args) = (self.symbol(Kind::Function, &it)?, self.arguments(&it)?);
        Ok(Pattern::app(self.terms, symbol, args))
    }

    fn arguments(&mut self, it: &Application<'_, '_>) -> Fallible<Vec<Pattern>> {
        it.args.iter().map(|arg| self.term(arg)).collect()
    }

    fn application<'e, 's>(
        &self,
        sexp: &'e Sexp<'s>,
        wanted: &str,
    ) -> Fallible<Application<'e, 's>> {
        let (first, args) = match &sexp.form {
            Form::List(items) => items.split_first().unwrap_or((sexp, &[])),
            _ => (sexp, &[][..]),
        };
        let Form::Word(name) = first.form else {
            let wanted = if first.span == sexp.span { wanted } else { "a name" };
            let found = quote(self.source.slice(first.span).lines().next().unwrap_or_default());
            return Err(self
                .source
                .error(first.span, format!("expected {wanted}, but found {found}")));
        };
        Ok(Application { name, folded: name.to_lowercase(), args, span: sexp.span })
    }

    /// A second arity is nearly always a slip, which would leave a rule dead and change the game.
    /// A constant may share a function's name.
    fn symbol(&mut self, kind: Kind, it: &Application<'_, '_>) -> Fallible<Symbol> {
        let (arity, symbol) = (it.args.len(), self.terms.symbol(it.name, it.args.len()));
        if (kind == Kind::Function && arity == 0) || self.is_advice {
            return Ok(symbol);
        }
        let (first, place) =
            *self.arities.entry((kind, it.folded.clone())).or_insert((arity, it.span));
        if first == arity {
            return Ok(symbol);
        }
        let (line, _) = self.source.line_at(place.start());
        let [here, there] = [arity, first].map(|arity| count(arity, "argument"));
        let cause = format!("{} has {here} here, but {there} on line {line}", quote(it.name));
        Err(self.source.error(it.span, cause).help("if both are meant, rename one of them"))
    }

    fn wrong_arity(&self, it: &Application<'_, '_>, takes: usize) -> Diagnostic {
        self.source.error(it.span, wrong_arity(it.name, takes, it.args.len()))
    }
}
