//! Splits REC files into sections, and follows their includes.

use std::path::{Path, PathBuf};

use lopper_language::Options;
use lopper_limits::deep;
use lopper_source::wording::{did_you_mean, quote};
use lopper_source::{Diagnostics, Fallible, Source, Span};
use rustc_hash::FxHashSet;

use super::line::{Line, comments};
use super::meta;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Section {
    Sorts,
    Constructors,
    Operations,
    Variables,
    Rules,
    Eval,
}

const HEADINGS: [(&str, Section); 6] = [
    ("SORTS", Section::Sorts),
    ("CONS", Section::Constructors),
    ("OPNS", Section::Operations),
    ("VARS", Section::Variables),
    ("RULES", Section::Rules),
    ("EVAL", Section::Eval),
];

/// One file.
#[derive(Default)]
pub(super) struct Spec {
    pub name: String,
    includes: Vec<Span>,
    /// By section.
    lines: [Vec<Line>; HEADINGS.len()],
}

impl Spec {
    pub fn section(&self, section: Section) -> &[Line] {
        &self.lines[section as usize]
    }
}

/// The specification in `source`, after all that it includes, each once.
pub(super) fn read_all(source: &Source, options: &Options, log: &mut Diagnostics) -> Vec<Spec> {
    let path = Path::new(source.name());
    let seen = path.canonicalize().into_iter().collect();
    let mut reader = Reader { options, log, seen, specs: Vec::new() };
    reader.read(source, path, true);
    reader.specs
}

struct Reader<'a> {
    options: &'a Options,
    log: &'a mut Diagnostics,
    seen: FxHashSet<PathBuf>,
    specs: Vec<Spec>,
}

impl Reader<'_> {
    fn read(&mut self, source: &Source, path: &Path, outermost: bool) {
        let spec = match self.split(source, outermost) {
            Ok(spec) => spec,
            Err(error) => return self.log.push(error),
        };
        for &name in &spec.includes {
            let Some(path) = self.log.attempt(|| find_include(source, name, path)) else {
                continue;
            };
            let read = || {
                Source::read_code(&path, comments)
                    .map_err(|error| error.or_at(Some(&source.at(name))))
            };
            if self.seen.insert(path.canonicalize().unwrap_or_else(|_| path.clone()))
                && let Some(included) = self.log.attempt(read)
            {
                deep(|| self.read(&included, &path, false));
            }
        }
        self.specs.push(spec);
    }

    fn split(&mut self, source: &Source, outermost: bool) -> Fallible<Spec> {
        let text = |line: &Line| source.slice(line.span);
        let mut lines = lines(source);
        let header = lines.next().unwrap_or(Line { source: source.clone(), span: Span::default() });
        if !text(&header).starts_with("REC-SPEC") {
            return Err(source.error(header.span, "a REC file starts with `REC-SPEC Name`"));
        }
        let mut includes = header.header()?;
        let name = source.slice(includes.remove(0)).into();
        let (mut spec, mut current) = (Spec { name, includes, ..Spec::default() }, None);
        while let Some(line) = lines.next() {
            let heading = HEADINGS.iter().find(|(heading, _)| *heading == text(&line));
            match (text(&line), heading, current) {
                ("END-SPEC", ..) => {
                    if let Some(extra) = lines.next() {
                        let ignored = source.error(extra.span, "text after `END-SPEC` is ignored");
                        self.log.push(ignored.into_warning());
                    }
                    return Ok(spec);
                }
                (_, Some(&(_, section)), _) => current = Some(section),
                (other, _, None) => {
                    let headings = HEADINGS.iter().map(|&(heading, _)| heading);
                    let cure = did_you_mean(other, headings)
                        .unwrap_or("put it under SORTS, CONS, OPNS, VARS, RULES or EVAL".into());
                    return Err(source.error(line.span, "this line is in no section").help(cure));
                }
                ("META", _, Some(section)) => {
                    let unclosed = || source.error(line.span, "this `META` has no `END-META`");
                    let end = lines.find(|line| text(line) == "END-META").ok_or_else(unclosed)?;
                    // Only the outermost EVAL runs.
                    if outermost || section != Section::Eval {
                        let start = source.line_at(line.span.start()).1.end();
                        let program = source.slice(Span::new(start, end.span.start()));
                        let output = meta::expand(&source.at(line.span), program, self.options)?;
                        spec.lines[section as usize].extend(self::lines(&output));
                    }
                }
                (_, _, Some(section)) => spec.lines[section as usize].push(line),
            }
        }
        let end = source.text().trim_end().len();
        let error = source.error(Span::new(end, end), "the file ends without `END-SPEC`");
        Err(error.help("if the file is complete, add that line"))
    }
}

/// The lines that hold more than a comment.
fn lines(source: &Source) -> impl Iterator<Item = Line> {
    let mut next = 0;
    source.text().split('\n').filter_map(move |line| {
        let start = next;
        next += line.len() + 1;
        let code = line.split_once('#').map_or(line, |(code, _)| code).trim_end();
        let span = Span::new(start + code.len() - code.trim_start().len(), start + code.len());
        (!code.is_empty()).then(|| Line { source: source.clone(), span })
    })
}

/// The file `name.rec` beside `includer`, whatever its letter case.
fn find_include(source: &Source, name: Span, includer: &Path) -> Fallible<PathBuf> {
    let wanted = format!("{}.rec", source.slice(name).to_lowercase());
    let folder = includer.parent().unwrap_or(Path::new(""));
    let entries = folder.join(".").read_dir().into_iter().flatten().flatten();
    let files: Vec<_> = entries.filter_map(|entry| entry.file_name().into_string().ok()).collect();
    let found = files.iter().filter(|file| file.to_lowercase() == wanted).min();
    found.map(|file| folder.join(file)).ok_or_else(|| {
        let stems = files.iter().filter_map(|file| file.strip_suffix(".rec"));
        let cure = did_you_mean(source.slice(name), stems)
            .unwrap_or_else(|| format!("put {} in the same folder as this file", quote(&wanted)));
        let name_text = quote(source.slice(name));
        source.error(name, format!("cannot find the included specification {name_text}")).help(cure)
    })
}
