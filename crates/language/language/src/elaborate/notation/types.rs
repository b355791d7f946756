//! Reads types in notation. They have one nonterminal, so the first parse is the last word.

use lopper_notation::{Meaning, Shape, TokenKind, parse};
use lopper_signature::Signature;
use lopper_source::{Source, Span};
use lopper_syntax::ast::{Form, Node};
use rustc_hash::FxHashSet;

use super::built_in::application;
use super::explain::{Explainer, Refusal};
use super::text::{Text, inside};
use crate::elaborate::names::Names;
use crate::elaborate::namespace::Scope;

/// The tree of the type at `span`, which may have backticks.
pub(in crate::elaborate) fn type_tree(
    (signature, names): (&Signature, &Names),
    scope: Scope,
    source: &Source,
    span: Span,
) -> Result<Node<Meaning>, Refusal> {
    let (grammar, span, any) = (names.type_grammar(scope), inside(source, span), Shape::any());
    let is_name = |name: &str| names.types.get(&names.files, scope, name).is_some();
    let mut tokens = grammar.tokens(source.slice(span), is_name);
    for token in tokens.iter_mut().filter(|token| token.kind == TokenKind::Word) {
        token.leaf =
            (is_name(token.text) || !grammar.is_declared_token(token.text)).then(Shape::any);
    }
    let applied = tokens.windows(2).filter(|pair| pair[1].text == "(" && is_name(pair[0].text));
    let mut seen = FxHashSet::default();
    let applied = applied.map(|pair| pair[0].text).filter(|&name| seen.insert(name));
    let calls: Vec<_> = applied.map(|name| application(name, &any)).collect();
    let productions: Vec<_> = grammar.productions().iter().chain(&calls).collect();
    let text = Text::new(span, &tokens, std::iter::repeat(Form::Name));
    let explainer = Explainer { source, signature, printer: None, text: &text };
    let found =
        parse(&productions, &tokens, &any, None).map_err(|it| explainer.fault(&it, &tokens))?;
    let best = found.readings.iter().filter(|it| it.tier == found.readings[0].tier);
    match &best.map(|reading| reading.tree).collect::<Vec<_>>()[..] {
        &[only] => Ok(text.node(&found.trees, only)),
        several => Err(explainer.ambiguity(&found.trees, several)),
    }
}
