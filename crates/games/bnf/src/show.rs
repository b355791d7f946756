//! A parse as text: its tree, and the repair that it suggests.

use std::borrow::Cow;

use lopper_source::Span;
use smallvec::{SmallVec, smallvec};

use crate::characters::{is_wordy, splits_word};
use crate::grammar::{Role, quoted};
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

/// The tokens of one step, or of several in a row that make one leaf.
type Run = SmallVec<[Step; 1]>;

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

    /// The steps that a tree shows, grouped into its pieces.
    fn runs(&self, problem: &Problem<'_>) -> Vec<Run> {
        let (mut runs, mut open) = (Vec::<Run>::new(), Vec::new());
        // How many spellings are open, and whether the last run lies inside them.
        let (mut spellings, mut is_inside) = (0, false);
        for &step in self.steps() {
            let role = match step {
                Step::Open(it) => *open.push_mut(problem.grammar.role(it)),
                Step::Close => open.pop().expect("it was opened"),
                _ => Role::Phrase,
            };
            if role == Role::Spelling {
                spellings += if step == Step::Close { -1 } else { 1 };
                is_inside &= spellings > 0;
            } else if role == Role::Phrase {
                let joins = |run: &&mut Run| match (run[0], step) {
                    (Step::Skipped(_), Step::Skipped(_)) => true,
                    (Step::Matched(_), Step::Matched(_)) => is_inside,
                    _ => false,
                };
                match runs.last_mut().filter(joins) {
                    Some(run) => run.push(step),
                    None => runs.push(smallvec![step]),
                }
                is_inside = spellings > 0;
            }
        }
        runs
    }

    fn pieces(&self, problem: &Problem<'_>, text: &str) -> Vec<Piece> {
        let token = |step: &Step| match *step {
            Step::Matched(it) | Step::Skipped(it) => {
                &text[problem.tokens[it as usize].span.range()]
            }
            _ => "",
        };
        let piece = |run: Run| match run[0] {
            Step::Open(phrase) => Piece::Open(problem.grammar.name(phrase).into()),
            Step::Close => Piece::Close,
            Step::Matched(_) => Piece::Leaf(quoted(&String::from_iter(run.iter().map(token)))),
            Step::Inserted(it) => Piece::Leaf(format!("inserted({})", problem.grammar[it])),
            Step::Gap => Piece::Leaf("missing".into()),
            Step::Skipped(_) => {
                let fate = if problem.measure == Measure::Edits { "deleted" } else { "unmatched" };
                let words = run.chunk_by(|a, b| is_one_word(problem, text, *a, *b));
                let words = Vec::from_iter(
                    words.map(|it| quoted(&String::from_iter(it.iter().map(token)))),
                );
                Piece::Leaf(format!("{fate}({})", words.join(", ")))
            }
        };
        self.runs(problem).into_iter().map(piece).collect()
    }
}

/// Whether two steps skip tokens with no break between them, as they may in a grammar of
/// characters.
fn is_one_word(problem: &Problem<'_>, text: &str, first: Step, second: Step) -> bool {
    let (Step::Skipped(first), Step::Skipped(second)) = (first, second) else { return false };
    let [first, second] = [first, second].map(|it| problem.tokens[it as usize].span);
    first.end() == second.start() && splits_word(text, first.end())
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

/// `text` with the edits of `faults` made. A token of a class is inserted as `0`, `x`, `"x"` or
/// else one of its shortest texts.
pub fn repair(problem: &Problem<'_>, lexer: &Lexer<'_>, text: &str, faults: &[Fault]) -> String {
    let (mut pieces, mut copied, mut count) = (Vec::new(), 0, problem.tokens.len());
    for fault in faults {
        let span = fault.span(problem);
        pieces.push(Cow::from(&text[copied..span.start()]));
        pieces.extend(fault.inserted.iter().map(|&terminal| lexer.sample(terminal).into()));
        (copied, count) = (span.end(), count + fault.inserted.len() - fault.tokens.len());
    }
    pieces.push(text[copied..].into());
    if lexer.is_of_characters() || faults.is_empty() {
        return pieces.concat();
    }
    let gap = lexer.gap();
    let join = |needs_gap: &dyn Fn(char, char) -> bool| {
        pieces.iter().fold(String::new(), |repaired, piece| {
            let seam = repaired.chars().next_back().zip(piece.chars().next());
            repaired
                + if seam.is_some_and(|(last, first)| needs_gap(last, first)) { &gap } else { "" }
                + piece
        })
    };
    let tight = join(&|last, first| is_wordy(last) && is_wordy(first));
    // Signs fuse too, as `1`, `.` and `5` may.
    let tokens = lexer.cut(&tight);
    if tokens.len() == count && tokens.iter().all(|it| !it.terminals.is_empty()) {
        return tight;
    }
    join(&|last, first| !gap.contains([last, first]))
}
