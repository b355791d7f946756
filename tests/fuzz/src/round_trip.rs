//! What is written reads back the same.

use lopper_formats::Document;
use lopper_heap::Term;
use lopper_limits::deep;
use lopper_program::{Expr, Query};
use lopper_signature::{Builtin, Signature, special, unknown};
use lopper_source::{Format, Source};
use lopper_symbolic::Trs;

use crate::{assert_recognised, decode, explained, load};

/// Prints a term, and reads it again.
pub fn assert_reads_back(document: &Document, query: &Query) {
    // A query does not keep the names of its variables.
    if query.expr.descendants().any(|it| matches!(it, Expr::Let(..))) {
        return;
    }
    let text = document.printer().show_expr(&query.expr, &[]);
    let again = document.query("printed", &text, Some(&query.ty));
    let again = again.unwrap_or_else(|errors| panic!("what is printed does not read: {errors}"));
    assert!(again.expr == query.expr, "what is printed reads as another term: {text}");
}

/// Writes a system as an ARI file, and reads it again.
pub fn assert_ari_reads_back(trs: &Trs) {
    let text = trs.to_ari().to_string();
    let again = lopper_symbolic::read(&Source::new("written.ari", &text).unwrap());
    let again = again.unwrap_or_else(|errors| panic!("the ARI does not read: {errors}")).trs;
    assert!(again == *trs, "the ARI reads as another system: {text}");
}

/// All the checks of an ARI or `.trs` file.
pub fn check_rewrite_system(extension: &str, bytes: &[u8]) -> Option<()> {
    let source = decode(extension, bytes)?;
    let trs = explained(lopper_symbolic::read(&source))?.trs;
    assert_recognised(&source, &[Format::Ari, Format::Trs]);
    assert_ari_reads_back(&trs);
    for side in trs.rules.iter().flat_map(|rule| [&rule.lhs, &rule.rhs]) {
        let text = trs.signature.show(side).to_string();
        let typed = Source::new("printed", &text).unwrap();
        let at = typed.at(lopper_source::Span::new(0, typed.text().len()));
        let again = lopper_symbolic::read_term(&at, &trs.signature).map(|it| it.term);
        let is_same =
            again.is_ok_and(|it| it.size() == side.size() && it.symbols().eq(side.symbols()));
        assert!(is_same, "a term does not read back: {text}");
    }
    load(&source).map(drop)
}

/// Prints a term in its document's notation, with nothing evaluated, and reads it again.
pub fn assert_notation_reads_back(document: &Document, query: &Query) -> Option<()> {
    let term = to_term(document.program().signature(), &query.expr)?;
    document.typesetter().show_type(&query.ty);
    document.typesetter().latex()?.term(&term);
    let text = document.typesetter().show(&term);
    // The printer does not know the type that an expression had, only that of its plain text.
    let plain = document.query("printed", &document.printer().show(&term), None).ok()?;
    let again = document.query("typeset", &text, Some(&plain.ty));
    let again = again.unwrap_or_else(|errors| panic!("what is typeset does not read: {errors}"));
    assert!(again.expr == plain.expr, "what is typeset reads as another term: {text}");
    Some(())
}

fn to_term(signature: &Signature, expr: &Expr) -> Option<Term> {
    let args = expr.children().iter().map(|arg| deep(|| to_term(signature, arg)));
    let args = args.collect::<Option<Vec<_>>>()?;
    Some(match expr {
        Expr::Unknown(name) => unknown(name),
        Expr::Literal(literal) => literal.to_term(),
        Expr::Unapplied(symbol) => signature.unapplied(*symbol),
        Expr::App(symbol, _) if *symbol == Builtin::Apply.symbol() => {
            special(Builtin::Apply, &args)
        }
        Expr::App(symbol, _) => signature.app(*symbol, args),
        Expr::Var(_) | Expr::Let(..) => return None,
    })
}
