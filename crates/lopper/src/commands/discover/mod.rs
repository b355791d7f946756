//! `lopper discover`

mod file;

use std::io::Write;
use std::path::{Path, PathBuf};

use clap::Args;
use lopper_laws::{Class, Discovery, Finding, Law, MAX_DEPTH, Scope};
use lopper_syntax::Options;
use serde_json::{Value, json};

use super::verify::laws::{self, LawChoice};
use super::verify::{calculus, proofs};
use crate::console::Console;
use crate::failure::{Failure, Status};
use crate::job::{Job, Outcome, Report};
use crate::settings::Settings;

/// Find and prove pruning rules, and print them as a rule file
///
/// They follow from the laws that FILE's algebra has, or from --laws. With neither, they follow
/// from the laws of a distributive lattice.
#[derive(Args)]
#[command(after_help = "Example:\n  lopper discover algebra/min_plus > cuts.lop\n  \
                        lopper solve tree.json --algebra min_plus --rules cuts.lop --system discovered")]
pub struct Discover {
    /// An algebra, a game that has one, or the name of a bundled file
    #[arg(conflicts_with = "laws")]
    file: Option<PathBuf>,
    #[command(flatten)]
    laws: LawChoice,
    /// Look at paths of up to this many nodes
    #[arg(long, value_name = "N", default_value_t = 4)]
    #[arg(value_parser = clap::value_parser!(u8).range(2..=MAX_DEPTH as i64))]
    depth: u8,
    /// Try guards that mention values up to this many times
    #[arg(long, value_name = "N", default_value_t = 6)]
    #[arg(value_parser = clap::value_parser!(u8).range(2..=8))]
    guard_size: u8,
    /// Call the system this
    #[arg(long, default_value = "discovered", value_parser = system_name)]
    name: String,
    /// Put the chains of equations that prove the rules in comments
    #[arg(long)]
    proofs: bool,
    /// The same seed gives the same trees to rank the rules on
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
}

/// A name is good if the file that declares it, and nothing else, reads back.
fn system_name(name: &str) -> Result<String, &'static str> {
    let text = format!("import calculus\nsystem {name} extends base");
    let read = lopper_syntax::load_text("name.lop", &text, &filling(Options::default()));
    match read.is_ok_and(|document| document.system(name).is_ok()) {
        true => Ok(name.into()),
        false => Err("expected a name such as `my_cuts`, and not `base`"),
    }
}

fn filling(options: Options) -> Options {
    Options { fill: true, trees: true, ..options }
}

pub fn discover(args: &Discover, settings: &Settings, console: &Console) -> Outcome {
    let (reading, laws) = (settings.reading(), args.laws.chosen()?);
    if reading.algebra.is_some() && laws.is_some() {
        let cure = "help: leave out --algebra to assume the laws, or --laws to use the algebra's";
        return Err(Failure::Usage("both laws and an algebra are given".into(), vec![cure.into()]));
    }
    let laws = (args.file.is_none() && reading.algebra.is_none())
        .then(|| laws.unwrap_or_else(|| Class::DistributiveLattice.laws()));
    let file = args.file.as_deref().unwrap_or(Path::new("calculus"));
    let document = lopper_syntax::load(file, &filling(reading))?;
    console.diagnose(document.warnings());
    let job = &Job::new(&document, settings, console, None);
    job.perform(|report| {
        let discovery = find(job, args, laws)?;
        let text = file::text(&discovery, args);
        match settings.json {
            true => fill(report, &discovery, args, text),
            false => { console }.write_all(text.as_bytes())?,
        }
        Ok(Status::Done)
    })
}

fn find(job: &Job<'_>, args: &Discover, laws: Option<Vec<Law>>) -> Result<Discovery, Failure> {
    let scope =
        Scope { depth: args.depth.into(), guard_size: args.guard_size.into(), seed: args.seed };
    let (budget, stopped) = (job.console.budget(), |limit| Failure::Limit(limit, None));
    if let Some(laws) = laws {
        return lopper_laws::discover(&laws, scope, budget).map_err(stopped);
    }
    let (program, algebra) = (job.document.program(), calculus(job.document)?.algebra);
    let found =
        lopper_laws::discover_in(program, &algebra, job.settings.evaluation(), scope, budget);
    found.map_err(stopped)?.ok_or_else(|| {
        let cause = "the algebra is not known to be associative, so a game has no one value";
        Failure::Usage(cause.into(), vec!["help: `lopper verify` shows why".into()])
    })
}

fn fill(report: &mut Report, discovery: &Discovery, args: &Discover, text: String) {
    let rule = |it: &Finding| {
        json!({
            "name": it.name,
            "rule": it.source(" "),
            "depth": it.depth(),
            "guard": it.guard().map(|guard| guard.source(Finding::VARIABLES)),
            "saved": it.saved,
            "proof": proofs::object(&it.derivation, Finding::VARIABLES),
        })
    };
    let census = discovery.census;
    let fields: [(_, Value); 10] = [
        ("system", args.name.as_str().into()),
        ("file", text.into()),
        ("laws", laws::names(&discovery.laws).into()),
        ("rules", discovery.rules.iter().map(rule).collect()),
        ("candidates", census.candidates.into()),
        ("refuted", census.refuted.into()),
        ("subsumed", census.subsumed.into()),
        ("unknown", census.unknown.into()),
        ("trees", discovery.trees.into()),
        ("leaves", discovery.leaves.into()),
    ];
    report.extend(fields.map(|(key, value)| (key.into(), value)));
}
