//! `lopper examples`

use std::io::Write;

use clap::Args;
use lopper_syntax::Bundled;
use serde_json::{Value, json};

use crate::console::Console;
use crate::failure::{Failure, Status};
use crate::job::Outcome;
use crate::settings::Settings;

/// List the bundled rule files, or show one
#[derive(Args)]
#[command(after_help = "Every command takes such a name in place of a file.\n\n\
                        Example:\n  lopper examples game/nim")]
pub struct Examples {
    /// Print the source of this one
    name: Option<String>,
}

pub fn examples(args: &Examples, settings: &Settings, console: &Console) -> Outcome {
    let mut out = console;
    match args.name.as_deref().map(find).transpose()? {
        Some(file) if settings.json => {
            writeln!(out, "{}", json!({ "name": file.name, "text": file.text }))?;
        }
        Some(file) => out.write_all(file.text.as_bytes())?,
        None if settings.json => {
            let entry = |file: &Bundled| json!({ "name": file.name, "summary": summary(file) });
            let files: Value = Bundled::ALL.iter().map(entry).collect();
            writeln!(out, "{}", json!({ "examples": files }))?;
        }
        None => {
            let width = Bundled::ALL.iter().map(|file| file.name.len()).max().unwrap_or(0);
            for file in Bundled::ALL {
                writeln!(out, "{:width$}  {}", file.name, summary(file))?;
            }
        }
    }
    Ok(Status::Done)
}

fn find(name: &str) -> Result<Bundled, Failure> {
    Bundled::find(name).ok_or_else(|| {
        let cure = Bundled::suggest(name).unwrap_or("`lopper examples` lists them".into());
        Failure::Usage(format!("no bundled file is called `{name}`"), vec![format!("help: {cure}")])
    })
}

/// The first sentence of the comment that a file starts with.
fn summary(file: &Bundled) -> String {
    let comment = file.text.lines().map_while(|line| line.strip_prefix("// "));
    let comment = comment.take_while(|line| !line.starts_with(' '));
    let comment: String = comment.flat_map(|line| [line, " "]).collect();
    comment.split(". ").next().unwrap_or_default().trim_end_matches([' ', ':']).into()
}
