//! `lopper discover`

mod args;
mod file;

use std::io::Write;
use std::path::Path;

use lopper_pruning::{Class, Discovery, Finding, Law, Scope};
use serde_json::{Value, json};

pub use self::args::Discover;
use self::args::filling;
use super::verify::{calculus, laws, proofs};
use crate::console::Console;
use crate::failure::{Failure, Outcome, Status};
use crate::job::Job;
use crate::report::Report;
use crate::settings::Settings;

pub fn discover(args: &Discover, settings: &Settings, console: &Console) -> Outcome {
    let (reading, laws) = (settings.reading(), args.laws.chosen()?);
    if reading.algebra.is_some() && laws.is_some() {
        let cure = "help: leave out --algebra to assume the laws, or --laws to use the algebra's";
        return Err(Failure::Usage("both laws and an algebra are given".into(), vec![cure.into()]));
    }
    let laws = (args.file.is_none() && reading.algebra.is_none())
        .then(|| laws.unwrap_or_else(|| Class::DistributiveLattice.laws()));
    let file = args.file.as_deref().unwrap_or(Path::new("calculus"));
    let document = lopper_formats::load(file, &filling(reading))?;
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
        return lopper_pruning::discover(&laws, scope, budget).map_err(stopped);
    }
    let (program, algebra) = (job.document.program(), calculus(job.document)?.algebra);
    let found =
        lopper_pruning::discover_in(program, &algebra, job.settings.evaluation(), scope, budget);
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
