//! The grammars of yacc and Bison, without their code.

use std::cell::RefCell;

use lopper_source::parsing::Stop;
use lopper_source::{Diagnostic, Fallible, Source, Span, line_comments, quotation};
use pest::Parser;
use pest::iterators::Pair;
use rustc_hash::{FxHashMap, FxHashSet};

use self::peg::{Rule as Part, Yacc};
use super::escapes::{code, escape, unescape};
use crate::conventions;
use crate::syntax::{Alternative, Associativity, Expr, Kind, Notation, Rule, Syntax};

mod peg {
    #[derive(pest_derive::Parser)]
    #[grammar = "grammar/yacc.pest"]
    pub struct Yacc;
}

pub fn is_likely(text: &str) -> bool {
    text.lines().any(|line| line.trim_start().starts_with("%%"))
}

pub fn comments(source: &Source) -> Vec<Span> {
    let blocks = RefCell::new(Vec::new());
    let passed_over = |rest: &str| {
        let Some(inside) = rest.strip_prefix("/*") else {
            return quotation(rest, &['"', '\''], Some('\\'));
        };
        let (start, length) = (
            source.text().len() - rest.len(),
            inside.find("*/").map_or(rest.len(), |it| it + "/**/".len()),
        );
        blocks.borrow_mut().push(Span::new(start, start + length));
        Some(length)
    };
    let mut comments = line_comments(source, &["//"], passed_over);
    comments.extend(blocks.into_inner());
    comments.sort_by_key(|it| it.start());
    comments
}

pub fn read(source: &Source) -> Fallible<Syntax> {
    let pairs = Yacc::parse(Part::file, source.text()).map_err(|it| syntax_error(source, it))?;
    let syntax = Syntax { notation: Notation::Yacc, ..Syntax::default() };
    let all = |part| pairs.clone().filter(move |it| it.as_rule() == part);
    let mut reader = Reader {
        source,
        syntax,
        phrases: all(Part::rule)
            .flat_map(|it| it.into_inner().next())
            .map(|it| it.as_str())
            .collect(),
        aliases: FxHashMap::default(),
        spelled: Vec::new(),
        has_default_precedence: true,
    };
    // A precedence may name a token by an alias that is declared after it.
    let ranks = |it: &Pair<'_, Part>| {
        it.clone().into_inner().next().and_then(|it| Associativity::of(it.as_str())).is_some()
    };
    let (levels, others): (Vec<_>, Vec<_>) = all(Part::declaration).partition(ranks);
    others.into_iter().chain(levels).try_for_each(|it| reader.declare(it))?;
    all(Part::rule).for_each(|it| reader.rule(it));
    if reader.syntax.rules.is_empty() {
        let span = Span::of(&all(Part::separator).next().expect("there is one"), 0);
        return Err(source.error(span, "no rule follows this").help(RULE));
    }
    reader.syntax.rules.append(&mut reader.spelled);
    Ok(reader.syntax)
}

const RULE: &str = "a rule of yacc reads `sum : NUM | sum '+' NUM ;`";

struct Reader<'s> {
    source: &'s Source,
    syntax: Syntax,
    /// The names that have rules. All others are tokens.
    phrases: FxHashSet<&'s str>,
    /// The tokens that have a second name in quotes, by that.
    aliases: FxHashMap<String, String>,
    /// Rules for the tokens whose declarations say how they are spelled.
    spelled: Vec<Rule>,
    /// Whether an alternative without `%prec` has the precedence of its last token.
    has_default_precedence: bool,
}

impl Reader<'_> {
    fn declare(&mut self, declaration: Pair<'_, Part>) -> Fallible<()> {
        let parts = Vec::from_iter(declaration.into_inner());
        let (directive, parts) = (parts[0].as_str(), &parts[1..]);
        let associativity = Associativity::of(directive);
        let named = |it: &Pair<'_, Part>| (it.as_str().to_owned(), Span::of(it, 0));
        let names = parts.iter().enumerate().filter(|(_, it)| it.as_rule() == Part::name);
        if directive == "%start" {
            self.syntax.start = names.map(|(_, it)| named(it)).next();
        } else if let Some(associativity) = associativity {
            self.syntax.tokens.extend(names.map(|(_, it)| named(it)));
            self.syntax
                .add_level(associativity, parts.iter().filter_map(|it| self.symbol(it)).collect());
        } else if matches!(directive, "%default-prec" | "%no-default-prec") {
            self.has_default_precedence = directive == "%default-prec";
        } else if matches!(directive, "%token" | "%term") {
            for (at, name) in names {
                self.syntax.tokens.push(named(name));
                self.spell(name, &parts[at + 1..]);
            }
        } else if let ("%define", [variable, .., value]) = (directive, parts)
            && variable.as_str() == "lr.type"
        {
            self.syntax.is_canonical = self.is_canonical(value)?;
        }
        Ok(())
    }

    /// IELR(1) has fewer states than canonical LR(1), but settles each conflict alike.
    fn is_canonical(&self, kind: &Pair<'_, Part>) -> Fallible<bool> {
        match kind.as_str().trim_matches(['{', '}', '"']).trim() {
            "lalr" => Ok(false),
            "ielr" | "canonical-lr" => Ok(true),
            _ => {
                let error = self.source.error(Span::of(kind, 0), "this is no kind of automaton");
                Err(error.help("there are `lalr`, `ielr` and `canonical-lr`"))
            }
        }
    }

    /// Takes in the number and the alias that may follow a token's name.
    fn spell(&mut self, name: &Pair<'_, Part>, after: &[Pair<'_, Part>]) {
        let (number, after) = match after {
            [number, rest @ ..] if number.as_rule() == Part::number => (number.as_str(), rest),
            _ => ("", after),
        };
        let alias = after.first().filter(|it| it.as_rule() == Part::string).map(text);
        self.aliases.extend(alias.clone().map(|alias| (alias, name.as_str().into())));
        let kind = match alias {
            _ if number == "0" => Kind::End,
            Some(alias) if !conventions::describes(&alias, name.as_str()) => Kind::Literal(alias),
            _ => return,
        };
        self.spelled.push(Rule::alias(name.as_str(), kind.at(Span::of(name, 0))));
    }

    fn symbol(&self, pair: &Pair<'_, Part>) -> Option<Expr> {
        let kind = match pair.as_rule() {
            Part::name if pair.as_str() == "error" => Kind::Error,
            Part::name => Kind::Name(pair.as_str().into()),
            Part::string if let Some(name) = self.aliases.get(&text(pair)) => {
                Kind::Name(name.clone())
            }
            Part::character | Part::string => Kind::Literal(text(pair)),
            _ => return None,
        };
        Some(kind.at(Span::of(pair, 0)))
    }

    fn rule(&mut self, rule: Pair<'_, Part>) {
        let mut parts = rule.into_inner();
        let name = parts.next().expect("a rule starts with a name");
        let mut rule = Rule::new(name.as_str(), Span::of(&name, 0), []);
        let alternatives = parts.filter(|it| it.as_rule() == Part::alternative);
        rule.alternatives.extend(alternatives.map(|it| self.alternative(it, rule.span)));
        self.syntax.rules.push(rule);
    }

    fn alternative(&self, alternative: Pair<'_, Part>, left: Span) -> Alternative {
        let (mut symbols, mut marked, mut action) = (Vec::new(), None, None);
        for part in alternative.into_inner() {
            if part.as_rule() == Part::precedence {
                marked = part.into_inner().find_map(|it| self.symbol(&it));
            } else if part.as_rule() == Part::code {
                symbols.extend(action.replace(Kind::Action.at(Span::of(&part, 0))));
            } else if let Some(symbol) = self.symbol(&part) {
                symbols.extend(action.take().into_iter().chain([symbol]));
            }
        }
        let span = symbols.first().zip(symbols.last()).map_or(left, |(a, b)| a.span.to(b.span));
        let is_token = |it: &&Expr| match &it.kind {
            Kind::Name(name) => !self.phrases.contains(name.as_str()),
            other => !matches!(other, Kind::Action),
        };
        let last = symbols.iter().rfind(is_token).filter(|_| self.has_default_precedence);
        let precedence = marked.or(last.cloned()).unwrap_or(Kind::EMPTY.at(span));
        Alternative { expr: Kind::Sequence(symbols).at(span), precedence: Some(precedence) }
    }
}

/// What a character or a string stands for.
fn text(quoted: &Pair<'_, Part>) -> String {
    let decode: fn(&str) -> Option<(char, &str)> = |text| match text.split_at_checked(1) {
        Some(("a", rest)) => Some(('\x07', rest)),
        Some(("b", rest)) => Some(('\x08', rest)),
        Some(("x", rest)) => code(rest, 16, 1..=8),
        _ => escape(text),
    };
    unescape(&quoted.as_str()[1..quoted.as_str().len() - 1], decode)
}

fn syntax_error(source: &Source, error: pest::error::Error<Part>) -> Diagnostic {
    let stop = Stop::new(error, 0);
    let rest = &source.text()[stop.offset..];
    let openers = [("{", "}"), ("%{", "%}"), ("/*", "*/"), ("'", "'"), ("\"", "\"")];
    if let Some((opener, closer)) = openers.into_iter().find(|(it, _)| rest.starts_with(it))
        && (stop.expects(Part::character) || stop.expects(Part::separator))
    {
        let span = Span::new(stop.offset, stop.offset + opener.len());
        return source
            .error(span, format!("this `{opener}` is never closed"))
            .help(format!("end it with `{closer}`"));
    }
    let describe = |expected| match expected {
        Part::rule => Some("a rule"),
        Part::directive | Part::declaration | Part::file => Some("a declaration"),
        Part::separator => Some("`%%`"),
        Part::name => Some("a name"),
        Part::character => Some("a literal"),
        Part::colon => Some("`:`"),
        Part::bar => Some("`|`"),
        _ => None,
    };
    let cure = if stop.expects(Part::separator) {
        "a line with `%%` stands before the rules"
    } else {
        RULE
    };
    stop.error(source, source.text().len(), describe).help(cure)
}
