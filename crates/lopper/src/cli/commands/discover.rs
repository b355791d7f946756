//! `lopper discover`

use std::io::Write;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use clap::Args;
use clap::builder::RangedU64ValueParser;
use lopper_driver::discover::{
    self, DEPTHS, Discovery, Finding, GUARD_SIZES, Scope, USUAL_NAME, USUAL_SCOPE,
};
use lopper_driver::laws::{self, Class};
use lopper_language::Options;
use serde_json::{Value, json};

use super::derivation;
use super::laws::LawChoice;
use crate::cli::console::Console;
use crate::cli::failure::{Failure, Outcome, Status};
use crate::cli::job::{Job, load};
use crate::cli::report::Report;
use crate::cli::settings::Settings;

/// Find and prove pruning rules, and print them as a rule file
///
/// They follow from the laws that FILE's algebra has, or from --laws. With neither, they follow
/// from the laws of a distributive lattice.
#[derive(Args)]
#[command(after_help = "Example:\n  lopper discover algebra/min_plus > cuts.lop\n  \
                        lopper solve game/matrix_chain --rules cuts.lop --system discovered")]
pub struct Discover {
    /// An algebra, a game that has one, or the name of a bundled file
    #[arg(conflicts_with = "laws")]
    file: Option<PathBuf>,
    #[command(flatten)]
    laws: LawChoice,
    /// Look at paths of up to this many nodes
    #[arg(long, value_name = "N", default_value_t = USUAL_SCOPE.depth)]
    #[arg(value_parser = within(DEPTHS))]
    depth: usize,
    /// Try guards that mention values up to this many times
    #[arg(long, value_name = "N", default_value_t = USUAL_SCOPE.guard_size)]
    #[arg(value_parser = within(GUARD_SIZES))]
    guard_size: usize,
    /// Call the system this
    #[arg(long, default_value = USUAL_NAME, value_parser = system_name)]
    name: String,
    /// Put the chains of equations that prove the rules in comments
    #[arg(long)]
    proofs: bool,
    /// The same seed gives the same trees to rank the rules on
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
}

fn within(range: RangeInclusive<usize>) -> RangedU64ValueParser<usize> {
    (*range.start() as u64..=*range.end() as u64).into()
}

fn system_name(name: &str) -> Result<String, &'static str> {
    let is_good = discover::is_system_name(name);
    is_good.then(|| name.into()).ok_or("expected a name such as `my_cuts`, and not `base`")
}

pub fn discover(args: &Discover, settings: &Settings, console: &Console) -> Outcome {
    let (reading, laws) = (settings.reading(), args.laws.chosen()?);
    if reading.algebra.is_some() && laws.is_some() {
        let cure = "leave out --algebra to assume the laws, or --laws to use the algebra's";
        return Err(Failure::refusal("both laws and an algebra are given", cure));
    }
    let laws = (args.file.is_none() && reading.algebra.is_none())
        .then(|| laws.unwrap_or_else(|| Class::DistributiveLattice.laws()));
    let file = args.file.as_deref().unwrap_or(Path::new("calculus"));
    let workspace = load(file, Options { fill: true, trees: true, ..reading }, console)?;
    let scope = Scope { depth: args.depth, guard_size: args.guard_size, seed: args.seed };
    Job::new(&workspace, settings, console).perform(|report| {
        let discovery = match laws {
            Some(laws) => discover::from_laws(console.call(), &laws, scope)?,
            None => workspace.discover(console.call(), scope)?,
        };
        let text = discover::rule_file(&discovery, &args.name, args.proofs);
        match settings.json {
            true => fill(report, &discovery, args, text),
            false => { console }.write_all(text.as_bytes())?,
        }
        Ok(Status::Done)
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
            "proof": derivation::object(&it.derivation, Finding::VARIABLES),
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
