//! Sets of laws, by name.

pub use lopper_pruning::{Class, LAW_VARIABLES, Law};
use lopper_pruning::{Kind, Op};
use lopper_source::Diagnostic;
use lopper_source::wording::{did_you_mean, quote};

fn vocabulary() -> Vec<(&'static str, Vec<Law>)> {
    let neutral = |op: Op| [Kind::LeftNeutral, Kind::RightNeutral].map(|kind| kind.of(op));
    let mut names: Vec<_> = Class::ALL.map(|class| (class.name(), class.laws())).into();
    names.push(("commutative", Kind::Commutative.both().into()));
    names.extend(Op::BOTH.map(|op| (op.neutral_name(), neutral(op).into())));
    names.extend(Law::all().into_iter().map(|law| (law.name(), vec![law])));
    names
}

/// The laws that one name stands for, or a hint at the right name.
pub fn named(name: &str) -> Result<Vec<Law>, String> {
    let (name, vocabulary) = (name.trim().replace('-', "_"), vocabulary());
    let names: Vec<_> = vocabulary.iter().map(|it| it.0).collect();
    let found = vocabulary.into_iter().find(|it| it.0 == name);
    found.map(|it| it.1).ok_or_else(|| {
        let all = || format!("the names are {}", names.join(", "));
        did_you_mean(&name, names.iter().copied()).unwrap_or_else(all)
    })
}

/// Associativity and `laws`, less those of `without`, in the usual order.
pub fn choose(laws: &[Law], without: &[Law]) -> Result<Vec<Law>, Diagnostic> {
    if let Some(law) = Kind::Associative.both().iter().find(|law| without.contains(law)) {
        return Err(Diagnostic::error(format!("{} cannot be taken away", quote(law.name())))
            .note("without it, the value of a game depends on the order of the steps"));
    }
    let is_chosen =
        |law: &Law| law.kind == Kind::Associative || laws.contains(law) && !without.contains(law);
    Ok(Law::all().into_iter().filter(is_chosen).collect())
}

/// The name of each.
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
