//! The flags that name a set of laws.

use clap::Args;
use lopper_pruning::{Class, Kind, Law, Op};
use lopper_source::wording::{did_you_mean, quote};

use crate::failure::Failure;

#[derive(Args)]
pub struct LawChoice {
    /// Assume only these laws, and associativity: tropical, bi_tropical, lattice,
    /// distributive_lattice, commutative, zero, one, or a law that `verify` lists
    #[arg(long, value_name = "NAMES", value_delimiter = ',', value_parser = named)]
    laws: Vec<Laws>,
    /// Take these laws away from those
    #[arg(long, value_name = "NAMES", value_delimiter = ',', value_parser = named, requires = "laws")]
    without: Vec<Laws>,
}

/// The laws that one name stands for.
#[derive(Clone)]
struct Laws(Vec<Law>);

fn vocabulary() -> Vec<(&'static str, Vec<Law>)> {
    let neutral = |op: Op| [Kind::LeftNeutral, Kind::RightNeutral].map(|kind| kind.of(op));
    let mut names: Vec<_> = Class::ALL.map(|class| (class.name(), class.laws())).into();
    names.push(("commutative", Kind::Commutative.both().into()));
    names.extend(Op::BOTH.map(|op| (op.neutral_name(), neutral(op).into())));
    names.extend(Law::all().into_iter().map(|law| (law.name(), vec![law])));
    names
}

fn named(name: &str) -> Result<Laws, String> {
    let (name, vocabulary) = (name.trim().replace('-', "_"), vocabulary());
    let names: Vec<_> = vocabulary.iter().map(|it| it.0).collect();
    let found = vocabulary.into_iter().find(|it| it.0 == name);
    found.map(|it| Laws(it.1)).ok_or_else(|| {
        let all = || format!("the names are {}", names.join(", "));
        did_you_mean(&name, names.iter().copied()).unwrap_or_else(all)
    })
}

impl LawChoice {
    /// The laws, in the usual order, if any were asked for.
    pub fn chosen(&self) -> Result<Option<Vec<Law>>, Failure> {
        let has = |sets: &[Laws], law: &Law| sets.iter().any(|set| set.0.contains(law));
        if let Some(law) = Kind::Associative.both().iter().find(|law| has(&self.without, law)) {
            let note = "note: without it, the value of a game depends on the order of the steps";
            let cause = format!("{} cannot be taken away", quote(law.name()));
            return Err(Failure::Usage(cause, vec![note.into()]));
        }
        let is_chosen = |law: &Law| {
            law.kind == Kind::Associative || has(&self.laws, law) && !has(&self.without, law)
        };
        Ok((!self.laws.is_empty()).then(|| Law::all().into_iter().filter(is_chosen).collect()))
    }
}

pub fn names(laws: &[Law]) -> Vec<&'static str> {
    laws.iter().map(|law| law.name()).collect()
}

/// As in "associativity and left_absorption".
pub fn summary(laws: &[Law]) -> String {
    let is_associative = Law::are_associative(laws);
    let others = laws.iter().filter(|law| !(is_associative && law.kind == Kind::Associative));
    let names =
        is_associative.then_some("associativity").into_iter().chain(others.map(|it| it.name()));
    let names: Vec<_> = names.collect();
    match &names[..] {
        [] => "no law at all".into(),
        [only] => (*only).into(),
        [first @ .., last] => format!("{} and {last}", first.join(", ")),
    }
}
