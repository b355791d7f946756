//! What the commands on a program have in common: its workspace, the flags, and a console.

use std::io::{self, Write};
use std::path::Path;

use lopper_driver::{Call, Workspace};
use lopper_formats::Document;
use lopper_heap::Term;
use lopper_language::{Options, Typesetter};
use serde_json::Value;

use crate::cli::console::Console;
use crate::cli::failure::{Failure, Outcome};
use crate::cli::report::{self, Report};
use crate::cli::settings::Settings;
use crate::cli::stats::Statistics;

pub struct Job<'a> {
    pub workspace: &'a Workspace,
    pub document: &'a Document,
    pub console: &'a Console,
    pub settings: &'a Settings,
}

/// Loads a command's file, and shows its warnings.
pub fn load(file: &Path, mut options: Options, console: &Console) -> Result<Workspace, Failure> {
    let workspace = Workspace::load(file, &mut options, console.budget().limits())?;
    console.diagnose(workspace.document().warnings());
    Ok(workspace)
}

impl<'a> Job<'a> {
    pub fn new(workspace: &'a Workspace, settings: &'a Settings, console: &'a Console) -> Self {
        Self { workspace, document: workspace.document(), console, settings }
    }

    pub fn call(&self) -> &'a Call {
        self.console.call()
    }

    /// Writes terms as the flags ask.
    pub fn typesetter(&self) -> Typesetter<'a> {
        self.workspace.typesetter(self.settings.spelling())
    }

    /// Prints a term and ends the line.
    pub fn print(&self, term: &Term) -> io::Result<()> {
        let mut out = self.console;
        self.typesetter().write(term, &mut out)?;
        out.write_all(b"\n")
    }

    /// A term as a string, for [`Self::state`] or the JSON object.
    pub fn text(&self, term: &Term) -> Result<Value, Failure> {
        struct Checked<'a>(Vec<u8>, &'a Console);
        impl Write for Checked<'_> {
            fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
                self.1.account_for(bytes.len())?;
                let room = self.0.capacity();
                if self.0.len() + bytes.len() > room && room > 1 << 20 {
                    self.1.budget().reserve_mapping(room).map_err(io::Error::other)?;
                }
                self.0.write(bytes)
            }
            fn flush(&mut self) -> io::Result<()> {
                Ok(())
            }
        }
        let mut text = Checked(Vec::new(), self.console);
        self.typesetter().write(term, &mut text)?;
        Ok(String::from_utf8(text.0).expect("terms print as UTF-8").into())
    }

    /// As [`report::perform`], with the work of the engine.
    pub fn perform(&self, command: impl FnOnce(&mut Report) -> Outcome) -> Outcome {
        report::perform(self.settings, self.console, command, || Statistics::of_call(self.call()))
    }

    /// One fact of the result: a line `key: value`, or a key of the JSON object.
    pub fn state(&self, report: &mut Report, key: &str, value: impl Into<Value>) -> io::Result<()> {
        let (mut out, value) = (self.console, value.into());
        match &value {
            _ if self.settings.json => drop(report.insert(key.into(), value)),
            Value::String(text) => writeln!(out, "{key}: {text}")?,
            Value::Array(items) if items.iter().all(Value::is_string) => {
                writeln!(out, "{key}: {}", items.len())?;
                items
                    .iter()
                    .filter_map(Value::as_str)
                    .try_for_each(|item| writeln!(out, "  {item}"))?;
            }
            Value::Array(items) => {
                writeln!(
                    out,
                    "{key}: {}",
                    items.iter().map(Value::to_string).collect::<Vec<_>>().join(" ")
                )?;
            }
            other => writeln!(out, "{key}: {other}")?,
        }
        Ok(())
    }
}

/// A string without its quotes, or a number.
pub fn plain(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), String::from)
}
