//! The one place that reads files, and bounds their size.

use std::fs::File;
use std::io;
use std::io::Read;
use std::path::Path;

use crate::comments::Comments;
use crate::diagnostic::{Diagnostic, Fallible};
use crate::source::Source;

/// The most bytes in one input.
pub const MAX_BYTES: usize = 64 << 20;

impl Source {
    /// Text that is at hand. Messages call it `name`.
    pub fn new(name: &str, text: impl Into<String>) -> Fallible<Self> {
        Self::build(name, text.into(), None, Vec::new())
    }

    /// Text from a prompt, which starts at a line of the stream `name`.
    pub fn typed(name: &str, line: usize, text: &str) -> Fallible<Self> {
        Self::build(name, text.into(), Some(line), Vec::new())
    }

    /// Several texts, one after the other. A location in it is one in the text that it came from.
    pub fn joined(name: &str, sources: Vec<Self>) -> Fallible<Self> {
        let (mut text, mut layers) = (String::new(), Vec::new());
        for source in sources {
            let offset = text.len();
            text.extend([source.text(), "\n"]);
            layers.push((offset, source));
        }
        Self::build(name, text, None, layers)
    }

    fn build(
        name: &str,
        text: String,
        typed_at: Option<usize>,
        layers: Vec<(usize, Self)>,
    ) -> Fallible<Self> {
        if text.len() > MAX_BYTES {
            return Err(too_large(name));
        }
        Ok(Self::normalised(name, text, typed_at, layers))
    }

    /// Reads a file that has no comments. The path `-` is standard input.
    pub fn read(path: &Path) -> Fallible<Self> {
        Self::read_code(path, |_| Vec::new())
    }

    /// Reads a file in whose `comments` a bad byte is harmless.
    pub fn read_code(path: &Path, comments: Comments) -> Fallible<Self> {
        let name = if is_stdin(path) { "<stdin>".into() } else { path.display().to_string() };
        let bytes = read_bounded(path).map_err(|error| {
            let cause = match error.kind() {
                io::ErrorKind::NotFound => "there is no such file".into(),
                io::ErrorKind::IsADirectory => "it is a directory".into(),
                kind => kind.to_string(),
            };
            Diagnostic::error(format!("cannot read {name}: {cause}"))
        })?;
        Self::decode(&name, &bytes, comments)
    }
}

pub(crate) fn too_large(name: &str) -> Diagnostic {
    Diagnostic::error(format!("{name} is larger than the limit of {} MiB", MAX_BYTES >> 20))
}

/// Whether `path` stands for standard input.
fn is_stdin(path: &Path) -> bool {
    path.as_os_str() == "-"
}

/// Stops just past the limit, since a device or a pipe may never end.
fn read_bounded(path: &Path) -> io::Result<Vec<u8>> {
    let (limit, mut bytes) = (MAX_BYTES as u64 + 1, Vec::new());
    if is_stdin(path) {
        return io::stdin().take(limit).read_to_end(&mut bytes).map(|_| bytes);
    }
    let file = File::open(path)?;
    bytes.reserve(file.metadata()?.len().min(limit) as usize + 1);
    file.take(limit).read_to_end(&mut bytes)?;
    Ok(bytes)
}
