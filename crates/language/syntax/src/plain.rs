//! A fast path for the terms that programs write: large ones, of few forms.
//!
//! It takes ASCII names, numbers, calls, lists, tuples, brackets and infix operators, with no stack and at
//! several times the speed of the grammar. It leaves all else to the grammar, errors included.

use lopper_source::{Source, Span};

use crate::ast::Node;
use crate::grammar::Rule;
use crate::yard::Yard;

/// Each comes before its own prefixes.
const INFIX: [&str; 13] = ["||", "&&", "==", "!=", "<=", ">=", "<", ">", "+", "-", "*", "/", "%"];

/// The term that `span` starts with, and where it ends. The caller checks what follows.
pub(crate) fn term(source: &Source, span: Span) -> Option<(Node, usize)> {
    let text = &source.text()[..span.end()];
    let (mut yard, mut open) = (Yard::new(source), Vec::new());
    let (mut end, mut after_operand) = (span.start(), false);
    yard.open(Rule::expression, end).ok()?;
    loop {
        let rest = text[end..].trim_ascii_start();
        let start = text.len() - rest.len();
        let mut length = 1;
        match (rest.bytes().next(), after_operand, open.last()) {
            (Some(bracket @ b'('), ..) | (Some(bracket @ b'['), false, _) => {
                let rule = match bracket {
                    b'[' => Rule::list,
                    _ if after_operand => Rule::arguments,
                    _ => Rule::group,
                };
                yard.open(rule, start).ok()?;
                open.push(rule);
                after_operand = false;
            }
            (Some(b')'), true, Some(Rule::arguments | Rule::group))
            | (Some(b']'), _, Some(Rule::list))
                if after_operand || text[..end].ends_with(['[', ',']) =>
            {
                yard.close(open.pop()?, start + 1).ok()?;
                after_operand = true;
            }
            (Some(b','), true, Some(_)) => after_operand = false,
            _ => {
                let rule;
                (rule, length) = match if after_operand { infix(rest) } else { leaf(rest) } {
                    Some(token) => token,
                    None if after_operand && open.is_empty() => break,
                    None => return None,
                };
                yard.open(rule, start).and_then(|()| yard.close(rule, start + length)).ok()?;
                after_operand = !after_operand;
            }
        }
        end = start + length;
    }
    yard.close(Rule::expression, end).ok()?;
    Some((yard.into_tree(), end))
}

fn infix(text: &str) -> Option<(Rule, usize)> {
    let sign = INFIX.iter().find(|sign| text.starts_with(**sign) && !text.starts_with("//"))?;
    Some((Rule::infix, sign.len()))
}

fn leaf(text: &str) -> Option<(Rule, usize)> {
    let (rule, sign) = match text.as_bytes() {
        [b'0'..=b'9', ..] => (Rule::integer, 0),
        [b'-', b'0'..=b'9', ..] => (Rule::integer, 1),
        [b'a'..=b'z' | b'A'..=b'Z', ..] => (Rule::name, 0),
        [b'?', b'a'..=b'z' | b'A'..=b'Z', ..] => (Rule::unknown, 1),
        _ => return None,
    };
    let is_letter = |byte: &u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'\'');
    let length = sign + text[sign..].bytes().take_while(is_letter).count();
    match &text[sign..length] {
        "true" | "false" if rule == Rule::name => Some((Rule::boolean, length)),
        "true" | "false" | "if" | "then" | "else" | "let" | "in" | "when" => None,
        "match" if !text[length..].starts_with('(') => None,
        _ => Some((rule, length)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::parse;

    #[test]
    fn it_agrees_with_the_grammar_on_every_short_term() {
        const TOKENS: [&str; 10] = ["f", "1", "?x ", "(", ")", "[", "]", ",", "-", "<"];
        let mut taken = 0;
        for number in 0..TOKENS.len().pow(5) {
            let token = |place| TOKENS[number / TOKENS.len().pow(place) % TOKENS.len()];
            let text: String = (0..5).map(token).collect();
            let (source, span) = (Source::new("f", &text).unwrap(), Span::new(0, text.len()));
            if let Some((tree, _)) = term(&source, span).filter(|it| text[it.1..].trim().is_empty())
            {
                assert_eq!(parse::term_by_grammar(&source, span).ok(), Some(tree), "{text}");
                taken += 1;
            }
        }
        assert!(taken > 400, "the fast path took only {taken} terms");
    }
}
