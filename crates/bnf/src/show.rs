//! A parse as text: its tree, and the repair that it suggests.

use lopper_source::Span;

use crate::grammar::quoted;
use crate::lexer::Lexer;
use crate::problem::{Measure, Problem};
use crate::tree::{Fault, Parse, Step};

/// Deeper phrases are indented no further, or a long list would take quadratic room.
const MAX_INDENT: usize = 20;

/// A piece of a printed tree.
enum Piece {
    Open(String),
    Close,
    Leaf(String),
}

impl Parse {
    /// The tree as a term, such as `E(E("1"), "+", E(missing))`. `text` is what was parsed. If
    /// there is a `width`, a phrase that is too wide has a line for each of its parts.
    pub fn show(&self, problem: &Problem<'_>, text: &str, width: Option<usize>) -> String {
        let pieces = self.pieces(problem, text);
        let widths = widths(&pieces);
        let mut shown = String::new();
        // For each open phrase, whether it is broken into lines.
        let mut broken: Vec<bool> = Vec::new();
        let mut is_first = true;
        for (piece, own_width) in pieces.iter().zip(widths) {
            let (Piece::Open(label) | Piece::Leaf(label)) = piece else {
                shown.push(')');
                broken.pop();
                is_first = false;
                continue;
            };
            let (indent, starts_line) = (2 * broken.len().min(MAX_INDENT), broken.last());
            match starts_line {
                Some(true) => shown += if is_first { "\n" } else { ",\n" },
                _ => shown += if is_first { "" } else { ", " },
            }
            if starts_line == Some(&true) {
                shown.extend(std::iter::repeat_n(' ', indent));
            }
            shown += label;
            is_first = matches!(piece, Piece::Open(_));
            if is_first {
                let is_wide = width.is_some_and(|width| indent + own_width > width);
                broken.push(is_wide && starts_line != Some(&false));
                shown.push('(');
            }
        }
        shown
    }

    fn pieces(&self, problem: &Problem<'_>, text: &str) -> Vec<Piece> {
        let token = |number: u32| &text[problem.tokens[number as usize].span.range()];
        let skipped = |step: &Step| if let Step::Skipped(it) = *step { Some(it) } else { None };
        let piece = |run: &[Step]| match run[0] {
            Step::Open(phrase) => Piece::Open(problem.grammar.name(phrase).into()),
            Step::Close => Piece::Close,
            Step::Matched(number) => Piece::Leaf(quoted(token(number))),
            Step::Inserted(it) => Piece::Leaf(format!("inserted({})", problem.grammar[it])),
            Step::Gap => Piece::Leaf("missing".into()),
            Step::Skipped(_) => {
                let fate = if problem.measure == Measure::Edits { "deleted" } else { "unmatched" };
                let tokens: Vec<_> =
                    run.iter().filter_map(skipped).map(token).map(quoted).collect();
                Piece::Leaf(format!("{fate}({})", tokens.join(", ")))
            }
        };
        self.steps().chunk_by(|a, b| skipped(a).and(skipped(b)).is_some()).map(piece).collect()
    }
}

/// For each piece that opens a phrase, about the width of that phrase on one line.
fn widths(pieces: &[Piece]) -> Vec<usize> {
    let (mut widths, mut open, mut total) = (vec![0; pieces.len()], Vec::new(), 0);
    for (index, piece) in pieces.iter().enumerate() {
        match piece {
            Piece::Open(label) => {
                open.push((index, total));
                total += label.chars().count();
            }
            Piece::Leaf(label) => total += label.chars().count() + ", ".len(),
            Piece::Close => {
                let (opening, start) = open.pop().expect("it was opened");
                total += "()".len();
                widths[opening] = total - start;
            }
        }
    }
    widths
}

impl Fault {
    /// Its place in the text. What is missing is missing just after the token before it.
    pub fn span(&self, problem: &Problem<'_>) -> Span {
        let (before, from) = problem.tokens[..self.tokens.end].split_at(self.tokens.start);
        if let Some((first, last)) = from.first().zip(from.last()) {
            return first.span.to(last.span);
        }
        let start = || problem.tokens.first().map_or(0, |token| token.span.start());
        let at = before.last().map_or_else(start, |token| token.span.end());
        Span::new(at, at)
    }
}

/// `text` with the edits of `faults` made. A token of a class is inserted as `0`, `x` or `"x"`.
pub fn repair(problem: &Problem<'_>, lexer: &Lexer<'_>, text: &str, faults: &[Fault]) -> String {
    let mut repaired = String::new();
    let mut append = |piece: &str| {
        let seam = repaired.chars().next_back().zip(piece.chars().next());
        if seam.is_some_and(|(last, first)| lexer.may_fuse(last, first)) {
            repaired.push(' ');
        }
        repaired += piece;
    };
    let mut copied = 0;
    for fault in faults {
        let span = fault.span(problem);
        append(&text[copied..span.start()]);
        fault.inserted.iter().for_each(|&terminal| append(&lexer.sample(terminal)));
        copied = span.end();
    }
    append(&text[copied..]);
    repaired
}
