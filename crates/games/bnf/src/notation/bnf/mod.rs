//! BNF, the EBNF of the W3C and of ISO 14977, and the mixtures of them that people write.

mod class;
mod cursor;
mod dialect;
mod items;
mod runs;
mod scanner;

use lopper_source::wording::quote;
use lopper_source::{Diagnostics, Fallible, Source};

pub use self::cursor::bare;
use self::dialect::Dialect;
use self::items::Reader;
pub use self::scanner::comments;
use self::scanner::{Statement, Token};
use super::expression;
use crate::syntax::{Associativity, Expr, Kind, Rule, Syntax};

pub fn read(source: &Source, diagnostics: &mut Diagnostics) -> Fallible<Syntax> {
    let scanned = scanner::scan(source)?;
    *diagnostics = scanned.warnings;
    let mut reader = Reader::new(source, Dialect::new(source, &scanned.statements, scanned.style));
    let (mut syntax, mut are_tokens) = (Syntax::default(), false);
    for statement in &scanned.statements {
        let Statement { head, span, .. } = *statement;
        let mut alternatives =
            || expression::alternatives(source, &reader.items(&statement.body)?, span);
        diagnostics.attempt(|| {
            match head {
                _ if !statement.is_directive => {
                    syntax.tokens.extend(are_tokens.then(|| (head.into(), span)));
                    syntax.rules.push(Rule::new(head, span, alternatives()?));
                }
                "%skip" | "%ignore" | "@pass" => syntax.skips.extend(alternatives()?),
                "@terminals" | "<?TOKENS?>" if statement.body.is_empty() => are_tokens = true,
                _ => declare(source, statement, &mut syntax)?,
            }
            Ok(())
        });
    }
    reader.confess(diagnostics);
    Ok(syntax)
}

/// Takes in a directive that lists names or literals.
fn declare(source: &Source, statement: &Statement<'_>, syntax: &mut Syntax) -> Fallible<()> {
    let listed = statement.body.iter().filter_map(|(token, span)| match token {
        Token::Word(name) | Token::Angled(name) => Some(Kind::Name(name.to_string()).at(*span)),
        Token::Atom(kind) => Some(kind.clone().at(*span)),
        Token::Sign("," | ";") => None,
        Token::Sign(_) | Token::Count(_) => {
            Some(Kind::Literal(source.slice(*span).into()).at(*span))
        }
    });
    let listed: Vec<Expr> = listed.collect();
    let name = |it: &Expr| match &it.kind {
        Kind::Name(name) => Ok((name.clone(), it.span)),
        _ => Err(source
            .error(it.span, format!("{} takes names", quote(statement.head)))
            .help("give this a rule, and name that")),
    };
    match (statement.head, &listed[..], Associativity::of(statement.head)) {
        ("%token", [_, ..], _) => {
            syntax.tokens.extend(listed.iter().map(name).collect::<Fallible<Vec<_>>>()?)
        }
        ("%start", [only], _) => syntax.start = Some(name(only)?),
        (_, [_, ..], Some(associativity)) => syntax.add_level(associativity, listed),
        _ => {
            let error = source.error(statement.span, "cannot read this directive");
            return Err(error.help(
                "there are `%start NAME`, `%token NAMES`, `%skip PATTERN`, and `%left`, \
                 `%right` and `%nonassoc` before tokens",
            ));
        }
    }
    Ok(())
}
