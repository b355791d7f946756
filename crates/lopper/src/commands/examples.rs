//! `lopper examples`

use std::io::Write;

use clap::Args;
use lopper_language::Bundled;
use serde_json::json;

use crate::console::Console;
use crate::failure::{Failure, Outcome, Status};
use crate::report::{self, Report};
use crate::settings::Settings;
use crate::stats::Statistics;

/// List the bundled rule files, or show one
#[derive(Args)]
#[command(after_help = "Every command takes such a name in place of a file.\n\n\
                        Example:\n  lopper examples game/nim")]
pub struct Examples {
    /// Print the source of this one
    name: Option<String>,
}

pub fn examples(args: &Examples, settings: &Settings, console: &Console) -> Outcome {
    let command = |report: &mut Report| {
        match args.name.as_deref().map(find).transpose()? {
            Some(file) => {
                report.insert("name".into(), file.name.into());
                report::give_text(settings, console, report, "text", file.text)?;
            }
            None if settings.json => {
                let entry = |file: &Bundled| json!({ "name": file.name, "summary": summary(file) });
                report.insert("examples".into(), Bundled::ALL.iter().map(entry).collect());
            }
            None => {
                let width = Bundled::ALL.iter().map(|file| file.name.len()).max().unwrap_or(0);
                for file in Bundled::ALL {
                    writeln!({ console }, "{:width$}  {}", file.name, summary(file))?;
                }
            }
        }
        Ok(Status::Done)
    };
    report::perform(settings, console, command, || Statistics::new(console.budget()))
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
