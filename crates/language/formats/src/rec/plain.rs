//! A fast path for the terms that make up nearly all of a large REC file.
//!
//! It takes well-formed terms with ASCII names, at several times the speed of the grammar. It
//! leaves all else to the grammar, errors included.

use lopper_source::Span;

use super::node::Node;

fn is_letter(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'\'' | b'"')
}

/// The nodes of the term that is all of `span`.
pub(super) fn term(text: &str, span: Span) -> Option<Vec<Node>> {
    let bytes = &text.as_bytes()[..span.end()];
    let after = |at: usize, class: fn(u8) -> bool| {
        at + bytes[at..].iter().take_while(|&&byte| class(byte)).count()
    };
    let after_blanks = |at| after(at, |byte| byte == b' ' || byte == b'\t');
    let mut nodes = Vec::with_capacity(span.range().len() / 4);
    let (mut open, mut at) = (Vec::new(), span.start());
    loop {
        let start = after_blanks(at);
        let end = Some(after(start, is_letter)).filter(|&end| end > start)?;
        nodes.push(Node { name: Span::new(start, end), arity: 0 });
        at = after_blanks(end);
        if bytes.get(at) == Some(&b'(') {
            open.push(nodes.len() - 1);
        } else {
            while bytes.get(at) == Some(&b')') {
                open.pop()?;
                at = after_blanks(at + 1);
            }
            match bytes.get(at) {
                None => return open.is_empty().then_some(nodes),
                Some(b',' | b';') => {}
                Some(_) => return None,
            }
        }
        nodes[*open.last()?].arity += 1;
        at += 1;
        if open.len() > lopper_source::parsing::MAX_NESTING {
            return None;
        }
    }
}
