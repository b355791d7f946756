//! Gathers lines into inputs, by the same rules for a terminal and for a script.

use std::collections::{HashSet, VecDeque};
use std::io::{self, BufRead, BufReader, Read, Stdin};
use std::rc::Rc;

use lopper_formats::Document;
use lopper_language::Input;
use lopper_source::Source;
use lopper_syntax::{Completeness, bracket_balance, comments, completeness, is_declaration};

use super::wording::refusal;
use crate::failure::Failure;

/// What messages call the stream of inputs.
const STREAM: &str = "<input>";
/// The most bytes in a line of a script.
const LONGEST_LINE: u64 = 64 << 20;
/// A longer input is not parsed again for each line while it has a bracket open.
const LONG_INPUT: usize = 4 << 10;

/// What comes of asking for a line.
pub enum Line {
    /// One line, or several that were pasted or recalled together.
    Text(String),
    /// A line that cannot be read.
    Faulty(&'static str),
    /// Ctrl-C
    Cancelled,
    End,
}

/// Where lines come from.
pub trait Lines {
    fn read(&mut self, is_continuation: bool) -> Line;

    /// Whether more has arrived, so that reading would not wait for whoever writes.
    fn is_ready(&self) -> bool {
        false
    }

    /// Hears of the program that the next input is for.
    fn prepare(&mut self, _: &Rc<Document>) {}

    /// Hears of each whole input.
    fn remember(&mut self, _: &str) {}

    /// The width of the output, if that has one.
    fn columns(&mut self) -> Option<usize> {
        None
    }
}

/// Standard input, with no prompts.
pub struct Script {
    input: BufReader<Stdin>,
    is_file: bool,
    has_failed: bool,
}

impl Default for Script {
    fn default() -> Self {
        let is_file = std::path::Path::new("/dev/stdin").is_file();
        Self { input: BufReader::with_capacity(1 << 20, io::stdin()), is_file, has_failed: false }
    }
}

impl Lines for Script {
    fn is_ready(&self) -> bool {
        // The last line may lack its end, and the rest of one that is indented is worth a wait.
        let arrived = self.input.buffer();
        self.is_file || arrived.contains(&b'\n') || matches!(arrived, [b' ' | b'\t', ..])
    }

    fn read(&mut self, _: bool) -> Line {
        let mut bytes = Vec::new();
        if self.has_failed {
            return Line::End;
        }
        let cause = match self.input.by_ref().take(LONGEST_LINE).read_until(b'\n', &mut bytes) {
            Ok(0) => return Line::End,
            Ok(length) if length as u64 == LONGEST_LINE => "is longer than the limit of 64 MiB",
            Ok(_) if bytes.starts_with(b"\xff\xfe") || bytes.starts_with(b"\xfe\xff") => {
                "is in UTF-16"
            }
            Ok(_) => {
                return match Source::decode(STREAM, &bytes, comments) {
                    Ok(source) => Line::Text(source.text().into()),
                    Err(_) => Line::Faulty("is not UTF-8 text"),
                };
            }
            Err(_) => "cannot be read",
        };
        self.has_failed = true;
        Line::Faulty(cause)
    }
}

/// The lines of an input so far.
struct Draft {
    text: String,
    indent: usize,
    open_brackets: isize,
    /// Of the declarations that start its lines.
    headings: HashSet<String>,
}

fn indent(line: &str) -> usize {
    line.len() - line.trim_start().len()
}

fn starts_with(text: &str, start: &str) -> bool {
    text.trim_start().starts_with(start)
}

/// The keyword and the name of the declaration that `line` starts, if it starts one.
fn heading(line: &str) -> Option<String> {
    let words = line.split(|c: char| c.is_whitespace() || "(=|:".contains(c));
    let mut words = words.filter(|word| !["", "private", "memo", "nomemo"].contains(word));
    let keyword =
        words.next().filter(|&word| is_declaration(line) && word != "eval" && word != "assert")?;
    Some(format!(
        "{keyword} {}",
        words.take(1 + usize::from(keyword == "require")).collect::<String>()
    ))
}

impl Draft {
    fn new(line: String) -> Self {
        Self {
            indent: indent(&line),
            open_brackets: bracket_balance(&line),
            headings: heading(&line).into_iter().collect(),
            text: line,
        }
    }

    fn declares(&self) -> bool {
        starts_with(&self.text, "|") || heading(&self.text).is_some()
    }

    fn completeness(&self, text: &str) -> Completeness {
        match self.text.trim_start().chars().next() {
            Some(':') if self.open_brackets > 0 => Completeness::Unfinished,
            Some(':') => Completeness::Complete,
            // An equation or a rule, to be added to the last declaration.
            Some('|') => ["fun f() -> T", "system s", "data T = C"]
                .into_iter()
                .map(|heading| completeness(&format!("{heading} {text}")))
                .find(|&it| it != Completeness::Broken)
                .unwrap_or(Completeness::Broken),
            _ => completeness(text),
        }
    }

    /// Declarations that take several lines go on until a line shows that they have ended.
    fn is_open(&self) -> bool {
        let is_block = self.declares() && self.text.contains('\n');
        is_block
            || (self.open_brackets > 0 && self.text.len() > LONG_INPUT)
            || matches!(
                self.completeness(&self.text),
                Completeness::Unfinished | Completeness::Heading
            )
    }

    /// Whether `line` belongs to this input, which is open. A redefinition starts another.
    fn takes(&self, line: &str) -> bool {
        if line.trim().is_empty() || starts_with(line, ":") {
            return false;
        }
        let goes_on = ["|", "//", "when ", "=>"].iter().any(|start| starts_with(line, start));
        indent(line) > self.indent
            || (self.declares()
                && (goes_on || heading(line).is_some_and(|it| !self.headings.contains(&it))))
            || (self.open_brackets > 0 && self.text.len() > LONG_INPUT)
            || (self.completeness(&self.text) == Completeness::Unfinished
                && self.completeness(&format!("{}\n{line}", self.text)) != Completeness::Broken)
    }

    /// Whether a file would read `line` as more of this input, which is complete without it.
    ///
    /// A line that starts with `|` is not asked about: it adds to the last declaration at any time.
    fn is_extended_by(&self, line: &str) -> bool {
        let is_as_in_a_file = starts_with(&self.text, "|") || is_declaration(&self.text);
        is_as_in_a_file
            && !line.trim().is_empty()
            && (indent(line) > self.indent || starts_with(line, "when "))
            && !(starts_with(line, ":") || starts_with(line, "|") || is_declaration(line))
            && self.completeness(&format!("{}\n{line}", self.text)) != Completeness::Broken
    }

    fn push(&mut self, line: &str) {
        self.text.extend(["\n", line]);
        self.headings.extend(heading(line));
        self.open_brackets += bracket_balance(line);
    }
}

/// The inputs of a session.
pub struct Entries {
    lines: Box<dyn Lines>,
    /// Lines that have been read and not yet used.
    pending: VecDeque<Line>,
    /// The number of the last line that was used.
    number: usize,
    /// The last input, unless an empty line has followed it.
    last: Option<Draft>,
}

impl Entries {
    pub fn new(lines: Box<dyn Lines>) -> Self {
        Self { lines, pending: VecDeque::new(), number: 0, last: None }
    }

    pub fn lines(&mut self) -> &mut dyn Lines {
        &mut *self.lines
    }

    fn fetch(&mut self, is_continuation: bool) {
        let line = self.lines.read(is_continuation);
        let Line::Text(text) = line else { return self.pending.push_back(line) };
        let text = text.replace("\r\n", "\n");
        let text = text.strip_suffix(['\n', '\r']).unwrap_or(&text);
        self.pending.extend(text.split(['\n', '\r']).map(|line| Line::Text(line.into())));
    }

    fn line(&mut self, is_continuation: bool) -> Line {
        if self.pending.is_empty() {
            self.fetch(is_continuation);
        }
        self.pending.pop_front().expect("a fetch adds a line")
    }

    /// Adds the lines that belong to `draft`. Returns false if it is cancelled.
    fn complete(&mut self, draft: &mut Draft) -> bool {
        loop {
            while draft.is_open() {
                match self.line(true) {
                    Line::Text(line) if draft.takes(&line) => draft.push(&line),
                    Line::Cancelled => return false,
                    other => {
                        self.pending.push_front(other);
                        break;
                    }
                }
                self.number += 1;
            }
            let Some(count) = self.extension(draft) else { return true };
            for line in self.pending.drain(..count) {
                if let Line::Text(line) = line {
                    draft.push(&line);
                }
            }
            self.number += count;
        }
    }

    /// How many of the lines that have arrived extend `draft`: any comments, and then one more.
    ///
    /// It waits for none, since their writer may be waiting for the answer.
    fn extension(&mut self, draft: &Draft) -> Option<usize> {
        let mut index = 0;
        loop {
            if index == self.pending.len() && self.lines.is_ready() {
                self.fetch(true);
            }
            let Line::Text(line) = self.pending.get(index)? else { return None };
            index += 1;
            if !starts_with(line, "//") {
                return draft.is_extended_by(line).then_some(index);
            }
        }
    }
}

impl Iterator for Entries {
    type Item = Result<Input, Failure>;

    fn next(&mut self) -> Option<Self::Item> {
        loop {
            let line = self.line(false);
            self.number += 1;
            let (first, mut draft) = match line {
                Line::End => return None,
                Line::Faulty(cause) => {
                    let cause = format!("line {} of the input {cause}", self.number);
                    return Some(Err(refusal(cause, "a script is a text in UTF-8")));
                }
                Line::Text(line) if starts_with(&line, "//") => continue,
                Line::Text(line) if line.trim().is_empty() => {
                    self.last = None;
                    continue;
                }
                Line::Cancelled => continue,
                Line::Text(line) if self.last.take().is_some_and(|it| it.is_extended_by(&line)) => {
                    let cause = format!(
                        "line {} goes on with an input that was complete, and has been taken",
                        self.number
                    );
                    let cure =
                        "give it again, with the operator or `when` at the end of the line before";
                    return Some(Err(refusal(cause, cure)));
                }
                Line::Text(line) => (self.number, Draft::new(line)),
            };
            if self.complete(&mut draft) {
                self.lines.remember(&draft.text);
                let input = Input::new(STREAM, first, &draft.text).map_err(Failure::from);
                self.last = Some(draft);
                return Some(input);
            }
        }
    }
}
