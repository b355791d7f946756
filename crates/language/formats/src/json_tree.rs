//! The reader for game trees in JSON.
//!
//! `serde_json` checks the syntax and decodes strings. The tree is then built from the tokens, with
//! no recursion, so that its depth and its integers have no bound and each fault has a place.

use lopper_heap::Symbol;
use lopper_language::{Checked, Environment, Loaded, Names, Options, Origin, integer};
use lopper_program::{Clause, Expr, Literal};
use lopper_signature::{CONS, NIL, Type, TypeSymbol};
use lopper_source::parsing::{MAX_NESTING, too_deep};
use lopper_source::wording::quote;
use lopper_source::{Diagnostic, Diagnostics, Fallible, Source, Span};
use lopper_syntax::string_length;
use serde::de::IgnoredAny;

/// The file that a tree is the `start()` of.
const FRAME: &str = "import calculus\nimport game/json_tree\nfun start() -> json_tree.Position\n";
const SHAPE: &str =
    r#"a node is {"P": [...]}, {"O": [...]} or [...], and a leaf an integer or a string"#;

pub(crate) fn load(source: &Source, options: &Options) -> Result<Loaded<Box<Names>>, Diagnostics> {
    check_syntax(source)?;
    let frame = (Origin::Path(source.name().into()), Source::new("<JSON tree>", FRAME)?);
    let mut checked = Checked::load(frame, options, Some("min_max"))?;
    let (start, clause) = Reader::new(source, checked.environment()).read()?;
    if !checked.environment().names.is_typed_function("start") {
        let start = checked.functions.iter_mut().find(|function| function.symbol == start);
        start.expect("the frame declares it").equations.push(clause);
    }
    Ok(checked.finish())
}

fn check_syntax(source: &Source) -> Fallible<()> {
    let Err(error) = serde_json::from_str::<IgnoredAny>(source.text()) else { return Ok(()) };
    let before = source.text().split_inclusive('\n').take(error.line().saturating_sub(1));
    let offset = match error.is_eof() {
        true => source.text().trim_end().len(),
        false => before.map(str::len).sum::<usize>() + error.column().saturating_sub(1),
    };
    let message = error.to_string();
    let cause = match message.split_once(" at line ") {
        _ if error.is_eof() => "it ends too soon",
        Some((cause, _)) => cause,
        None => &message,
    };
    Err(source.error(source.char_at(offset), format!("this is not valid JSON: {cause}")))
}

#[derive(Clone, Copy)]
enum Turn {
    P,
    O,
}

/// A node whose children are being read.
struct Open {
    turn: Turn,
    bracket: Span,
    /// Whether it is inside an object.
    labelled: bool,
    /// Where its children start among the finished subtrees.
    first_child: usize,
}

struct Reader<'a> {
    source: &'a Source,
    env: Environment<'a>,
    offset: usize,
    leaves: usize,
    variables: Vec<Box<str>>,
    log: Diagnostics,
}

impl<'a> Reader<'a> {
    fn new(source: &'a Source, env: Environment<'a>) -> Self {
        Self { source, env, offset: 0, leaves: 0, variables: vec![], log: Diagnostics::default() }
    }

    /// The function `start`, and its equation.
    fn read(mut self) -> Result<(Symbol, Clause), Diagnostics> {
        let tree = self.tree();
        let body = self.log.attempt(|| tree);
        self.log.checkpoint()?;
        let body = body.expect("there was no error");
        let start = self.env.names.function("start").expect("the frame declares it");
        Ok((start, Clause { patterns: vec![], guards: vec![], body, variables: self.variables }))
    }

    /// The next bracket, key or leaf. The text is valid JSON, so separators tell nothing.
    fn token(&mut self) -> (Span, &'a str) {
        let is_gap = |c: char| c.is_ascii_whitespace() || c == ',' || c == ':';
        let rest = self.source.text()[self.offset..].trim_start_matches(is_gap);
        let length = match rest.as_bytes() {
            [b'[' | b']' | b'{' | b'}', ..] => 1,
            [b'"', ..] => string_length(rest.as_bytes()),
            _ => rest.find(|c| is_gap(c) || c == ']' || c == '}').unwrap_or(rest.len()),
        };
        let start = self.source.text().len() - rest.len();
        self.offset = start + length;
        (Span::new(start, self.offset), &rest[..length])
    }

    fn tree(&mut self) -> Fallible<Expr> {
        let [leaf, node, p, o] = self.env.names.tree_constructors();
        let value = &self.env.signature[leaf].params[1];
        let constant = |symbol| Expr::App(symbol, [].into());
        let (mut open, mut done) = (Vec::<Open>::new(), Vec::new());
        while !open.is_empty() || done.is_empty() {
            let (span, token) = self.token();
            match token {
                "[" | "{" if open.len() == MAX_NESTING => return Err(too_deep(self.source, span)),
                "[" | "{" => {
                    let (turn, bracket) = match open.last() {
                        _ if token == "{" => self.label()?,
                        Some(Open { turn: Turn::P, .. }) => (Turn::O, span),
                        _ => (Turn::P, span),
                    };
                    open.push(Open {
                        turn,
                        bracket,
                        labelled: token == "{",
                        first_child: done.len(),
                    });
                }
                "]" => {
                    let closed = open.pop().expect("the brackets are balanced");
                    self.close(&closed, span, done.len())?;
                    let cons = |rest, child| Expr::App(CONS.symbol(), [child, rest].into());
                    let children = done.drain(closed.first_child..).rfold(constant(NIL), cons);
                    let turn = constant([p, o][closed.turn as usize]);
                    done.push(Expr::App(node, [turn, children].into()));
                }
                _ => {
                    let number = Expr::Literal(Literal::Int(self.leaves.into()));
                    let payoff = if self.log.is_full() { None } else { self.leaf(span, value) };
                    done.push(Expr::App(leaf, [number].into_iter().chain(payoff).collect()));
                    self.leaves += 1;
                }
            }
        }
        Ok(done.remove(0))
    }

    /// Reads from after `{` to the `[` of the children.
    fn label(&mut self) -> Fallible<(Turn, Span)> {
        let source = self.source;
        let error = move |span, cause: String| Err(source.error(span, cause).help(SHAPE));
        let (span, key) = self.token();
        let turn = match serde_json::from_str::<String>(key).as_deref() {
            Ok("P") => Turn::P,
            Ok("O") => Turn::O,
            _ if key == "}" => return error(span, "this node has no key".into()),
            _ => return error(span, format!("the key {} names no player", quote(key))),
        };
        match self.token() {
            (bracket, "[") => Ok((turn, bracket)),
            (span, _) => error(span, "the children of a node must be in an array".into()),
        }
    }

    fn close(&mut self, node: &Open, bracket: Span, subtrees: usize) -> Fallible<()> {
        if subtrees == node.first_child {
            let error = self.source.error(node.bracket.to(bracket), "this node has no children");
            self.log.push(error.help("a position without moves is a leaf: write its payoff"));
        }
        match node.labelled.then(|| self.token()) {
            None | Some((_, "}")) => Ok(()),
            Some((span, key)) => {
                let cause = format!("a node has one key, and {} is a second", quote(key));
                Err(self.source.error(span, cause).help(SHAPE))
            }
        }
    }

    fn leaf(&mut self, span: Span, value: &Type) -> Option<Expr> {
        let text = self.source.slice(span);
        let error = |cause: String| self.source.error(span, cause);
        let leaf = match text.as_bytes()[0] {
            b'"' => self.term(span, value),
            b't' | b'f' | b'n' => {
                Err(error(format!("{} is not a payoff", quote(text))).help(SHAPE))
            }
            _ if text.contains(['.', 'e', 'E']) => {
                Err(error(format!("{} is not an integer", quote(text))).help(
                    "payoffs are exact: scale them all to integers, and write those in digits",
                ))
            }
            _ if value.symbol() != Some(TypeSymbol::INT) => {
                let value = self.env.printer.brief_type(value);
                Err(error(format!("this is an integer, but the algebra's values are `{value}`"))
                    .help("write the leaf as a string that holds a term"))
            }
            _ => integer(self.source, span).map(|value| Expr::Literal(Literal::Int(value))),
        };
        self.log.attempt(|| leaf)
    }

    fn term(&mut self, span: Span, value: &Type) -> Fallible<Expr> {
        let text = self.source.slice(span);
        if !text.contains('\\') {
            let inside = Span::new(span.start() + 1, span.end() - 1);
            return self.env.datum(self.source, inside, value, &mut self.variables);
        }
        // With its escapes undone, the term is no longer a part of the file.
        let relocate = |error: Diagnostic| error.at(self.source.at(span));
        let decoded: String = serde_json::from_str(text).map_err(|_| {
            self.source.error(span, "this string has an escape that is no character")
        })?;
        let term = Source::new(self.source.name(), decoded)?;
        let whole = Span::new(0, term.text().len());
        self.env.datum(&term, whole, value, &mut self.variables).map_err(relocate)
    }
}
