//! Proofs from laws alone.

use lopper_pruning::Verdict::{Proved, Refuted};
use lopper_pruning::{Class, Kind, Law, Op, Proof, RuleFinding, verify_from_laws};

use crate::{budget, calculus, load};

/// The findings on the first two rules of a system, which are its Cut and its Will.
fn judged(system: &str, laws: &[Law]) -> [RuleFinding; 2] {
    let document = load("import algebra/min_max");
    let system = [document.system(system).unwrap()];
    let found =
        verify_from_laws(document.program(), &calculus(&document), &system, laws, &budget());
    let rules = found.unwrap().remove(0).rules;
    [rules[0].clone(), rules[1].clone()]
}

fn without(class: Class, kinds: &[Kind]) -> Vec<Law> {
    class.laws().into_iter().filter(|law| !kinds.contains(&law.kind)).collect()
}

#[test]
fn lemmas_3_and_4_follow_from_the_tropical_laws() {
    let [cut, will] = judged("tropical", &Class::Tropical.laws()).map(|it| it.derivation.unwrap());
    for (derivation, cases, lemmas) in
        [(cut, 4, &["p_irrelevance"][..]), (will, 8, &["p_insertion", "p_insertion_last"])]
    {
        assert_eq!(derivation.cases.len(), cases);
        assert_eq!(Vec::from_iter(derivation.lemmas.iter().map(|it| &it.name)), lemmas);
        let mut proofs = derivation.lemmas.iter().map(|it| &it.proof).chain(&derivation.cases);
        assert!(proofs.all(Proof::replays));
        assert!(derivation.laws.iter().all(|law| Class::Tropical.laws().contains(law)));
    }
}

#[test]
fn a_neutral_element_stands_in_for_the_one_sided_laws() {
    let mut laws =
        without(Class::Tropical, &[Kind::LeftAbsorption, Kind::RightAbsorption, Kind::Idempotent]);
    laws.extend([Kind::LeftNeutral, Kind::RightNeutral].map(|kind| kind.of(Op::Times)));
    for system in ["tropical", "spine_tropical"] {
        assert_eq!(judged(system, &laws).map(|it| it.verdict), [Proved; 2], "{system}");
    }
}

#[test]
fn a_proof_goes_with_a_law_that_it_needs() {
    for (kinds, expected) in [
        (&[Kind::LeftDistributive][..], [Proved, Refuted]),
        (&[Kind::RightDistributive], [Proved, Refuted]),
        (&[Kind::Rational, Kind::RightAbsorption], [Proved, Refuted]),
        (&[Kind::Rational, Kind::LeftAbsorption], [Refuted, Refuted]),
    ] {
        let found = judged("tropical", &without(Class::Tropical, kinds));
        assert_eq!(found.map(|it| it.verdict), expected, "{kinds:?}");
    }
}

#[test]
fn the_opponent_may_cut_in_a_tropical_algebra_but_not_bequeath() {
    for (class, expected) in [
        (Class::Tropical, [Proved, Refuted]),
        (Class::Lattice, [Proved, Refuted]),
        (Class::BiTropical, [Proved, Proved]),
    ] {
        assert_eq!(judged("alpha_beta", &class.laws()).map(|it| it.verdict), expected, "{class:?}");
    }
}

#[test]
fn a_forged_proof_does_not_replay() {
    let [_, will] = judged("tropical", &Class::Tropical.laws());
    let proof = will.derivation.unwrap().lemmas.remove(0).proof;
    for index in 0..proof.links.len() {
        let (mut shorter, mut mislabelled) = (proof.clone(), proof.clone());
        shorter.links.remove(index);
        mislabelled.links[index].axiom = None;
        assert!(!shorter.replays() && !mislabelled.replays());
    }
}
