//! The laws of substitution, unification and reconstruction.

use lopper_heap::{Symbol, Term};
use lopper_signature::*;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

const VARS: u32 = 4;

fn var(number: u32) -> Type {
    Type::var(TypeVar(number))
}

fn int() -> Type {
    Type::constant(TypeSymbol::INT)
}

fn types() -> impl Strategy<Value = Type> {
    prop_oneof![4 => (0..VARS).prop_map(var), 1 => Just(int())].prop_recursive(3, 12, 2, |inner| {
        prop_oneof![
            1 => inner.clone().prop_map(Type::list),
            3 => (inner.clone(), inner).prop_map(|(a, b)| Type::function([a], b)),
        ]
    })
}

fn substitutions() -> impl Strategy<Value = Substitution<Type>> {
    prop::collection::vec(((0..VARS).prop_map(TypeVar), types()), 0..4)
        .prop_map(|bindings| bindings.into_iter().collect())
}

/// The term of the same shape, with unknowns for variables.
fn term_like(ty: &Type) -> Term {
    match (ty.head(), ty.args()) {
        (TypeHead::Var(var), _) => unknown(&format!("x{}", var.0)),
        (_, [only]) => special(Builtin::Negate, &[term_like(only)]),
        (_, [first, rest]) => cons(term_like(first), term_like(rest)),
        _ => Term::int(7),
    }
}

/// Replaces the subtrees that `choices` picks by new variables, and records what they stood for.
fn generalise(ty: &Type, choices: &mut u64, undo: &mut Vec<(TypeVar, Type)>) -> Type {
    *choices = choices.rotate_right(2);
    if choices.is_multiple_of(4) {
        let known = undo.iter().position(|(_, old)| old == ty).unwrap_or(undo.len());
        undo.push((TypeVar(VARS + known as u32), ty.clone()));
        return var(VARS + known as u32);
    }
    Type::new(ty.head(), ty.args().iter().map(|arg| generalise(arg, choices, undo)))
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default()
    })]

    #[test]
    fn composition_applies_one_after_the_other(
        first in substitutions(), second in substitutions(), ty in types()
    ) {
        prop_assert_eq!(second.compose(&first).apply(&ty), second.apply(&first.apply(&ty)));
        let [first, second]: [Substitution<Term>; 2] = [first, second].map(|types| {
            types.iter().map(|(var, ty)| (format!("x{}", var.0).into(), term_like(ty))).collect()
        });
        let term = term_like(&ty);
        prop_assert_eq!(second.compose(&first).apply(&term), second.apply(&first.apply(&term)));
    }

    #[test]
    fn a_unifier_unifies_and_is_idempotent(left in types(), right in types()) {
        let on_terms = mgu(&term_like(&left), &term_like(&right));
        prop_assert_eq!(on_terms.is_ok(), mgu(&left, &right).is_ok());
        if let (Ok(on_types), Ok(on_terms)) = (mgu(&left, &right), on_terms) {
            prop_assert_eq!(on_types.apply(&left), on_types.apply(&right));
            prop_assert_eq!(on_terms.apply(&term_like(&left)), on_terms.apply(&term_like(&right)));
            prop_assert_eq!(on_types.compose(&on_types), on_types);
        }
    }

    #[test]
    fn every_unifier_factors_through_the_most_general(common in types(), mut choices: u64) {
        let mut undo = Vec::new();
        let [left, right] = [(); 2].map(|()| generalise(&common, &mut choices, &mut undo));
        let unifier: Substitution<Type> = undo.into_iter().collect();
        let general = mgu(&left, &right).unwrap();
        prop_assert_eq!(unifier.compose(&general), unifier);
        let on_terms = mgu(&term_like(&left), &term_like(&right)).unwrap();
        prop_assert!(matcher(&on_terms.apply(&term_like(&left)), &term_like(&common)).is_some());
    }

    #[test]
    fn an_instance_is_recognised(ty in types(), substitution in substitutions()) {
        prop_assert!(substitution.apply(&ty).is_instance_of(&ty));
    }

    #[test]
    fn inference_agrees_with_the_unifier(left in types(), right in types(), rigid in 0..3_u32) {
        let mut inference = Inference::default();
        let mut vars = (0..rigid).map(|n| inference.app(TypeHead::Var(TypeVar(n)), &[])).collect();
        let [a, b] = [&left, &right].map(|ty| inference.instantiate(ty, &mut vars));
        let solved = inference.unify(a, b, ()) && inference.check_occurs().is_ok();
        let unifier = mgu_of(&[(left.clone(), right)], |var| var.0 < rigid);
        prop_assert_eq!(solved, unifier.is_ok());
        if let Ok(unifier) = unifier {
            let (one, other) = (unifier.apply(&left), inference.solutions([a]).remove(0));
            prop_assert!(one.is_instance_of(&other) && other.is_instance_of(&one));
        }
    }
}

#[test]
fn failures_name_their_cause() {
    assert_eq!(mgu(&var(0), &Type::list(var(0))), Err(NotUnifiable::Occurs));
    assert_eq!(mgu(&int(), &Type::list(var(0))), Err(NotUnifiable::Clash));
    assert_eq!(mgu_of(&[(var(0), int())], |_| true), Err(NotUnifiable::Clash));
}

#[test]
fn matching_keeps_the_two_sides_variables_apart() {
    assert!(Type::list(var(0)).is_instance_of(&var(0)));
    assert!(!var(0).is_instance_of(&int()));
    assert!(!Type::function([var(0)], var(1)).is_instance_of(&Type::function([var(0)], var(0))));
}

#[test]
fn shared_types_are_never_unfolded() {
    let doubled = |leaf| (0..100).fold(leaf, |ty: Type, _| Type::function([ty.clone()], ty));
    let (general, special) = (doubled(var(0)), doubled(int()));
    assert!(mgu(&general, &special).unwrap().apply(&general) == special);
    assert!(special.is_instance_of(&general) && !general.is_instance_of(&special));
}

fn with_pairs() -> (Signature, Symbol) {
    let mut signature = Signature::default();
    let data = signature.declare_type("Pair", 2);
    let pair = signature.declare_constructors(data, [("Pair", vec![var(0), var(1)])]).unwrap()[0];
    (signature, pair)
}

#[test]
fn an_unknown_has_one_type_and_a_symbol_one_for_each_occurrence() {
    let (signature, pair) = with_pairs();
    let x_and = |other| list([unknown("x"), other].into_iter(), nil());
    let apart = signature.app(pair, [x_and(Term::int(7)), cons(unknown("y"), nil())]);
    let typing = reconstruct(&signature, &apart).unwrap();
    assert_eq!(typing.ty.args(), [Type::list(int()), Type::list(var(0))]);
    assert_eq!((&typing.unknowns["x"], &typing.unknowns["y"]), (&int(), &var(0)));

    let clash = signature.app(pair, [x_and(Term::int(7)), x_and(boolean(true))]);
    assert_eq!(reconstruct(&signature, &clash), Err(NotUnifiable::Clash));
    assert_eq!(reconstruct(&signature, &x_and(x_and(nil()))), Err(NotUnifiable::Occurs));
}

#[test]
fn an_applied_unknown_is_a_function() {
    let signature = Signature::default();
    let call = special(Builtin::Apply, &[unknown("f"), Term::int(1)]);
    let typing = reconstruct(&signature, &call).unwrap();
    assert_eq!(typing.unknowns["f"], Type::function([int()], typing.ty));
    let not = signature.unapplied(Builtin::Not.symbol());
    assert!(reconstruct(&signature, &special(Builtin::Apply, &[not, Term::int(1)])).is_err());
}

#[test]
fn a_shared_cell_may_have_two_types() {
    let (signature, pair) = with_pairs();
    let shared = cons(nil(), nil());
    let both = signature.app(pair, [shared.clone(), shared]);
    let nested = |ty| Type::list(Type::list(ty));
    assert!(has_type(
        &signature,
        &both,
        &signature[pair].result.instantiate(&[int(), var(0)].map(nested))
    ));
    assert!(!has_type(&signature, &both, &signature[pair].result));
}

#[test]
fn deep_and_shared_terms_are_typed_in_linear_time() {
    let (signature, pair) = with_pairs();
    let deep = (0..50_000).fold(unknown("x"), |term, _| cons(term, nil()));
    assert_eq!(reconstruct(&signature, &deep).unwrap().ty.size(), 50_001);
    let shared = (0..100).fold(Term::int(1), |term, _| signature.app(pair, [term.clone(), term]));
    assert!(reconstruct(&signature, &shared).unwrap().ty.is_ground());
}
