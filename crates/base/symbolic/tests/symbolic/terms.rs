use lopper_symbolic::{Position, Rewriter, Rule, Substitution, Symbol, Term, Var, matches, unify};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn var(number: u32) -> Term {
    Term::var(Var(number))
}

pub fn pair(left: Term, right: Term) -> Term {
    Term::app(Symbol(2), [left, right])
}

/// Over two constants, a unary symbol and a binary one.
pub fn terms() -> impl Strategy<Value = Term> {
    let constant = prop_oneof![Just(0), Just(3)].prop_map(|symbol| Term::constant(Symbol(symbol)));
    prop_oneof![3 => (0..4u32).prop_map(var), 1 => constant].prop_recursive(3, 8, 2, |inner| {
        prop_oneof![
            1 => inner.clone().prop_map(|arg| Term::app(Symbol(1), [arg])),
            3 => (inner.clone(), inner).prop_map(|(left, right)| pair(left, right)),
        ]
    })
}

/// Robinson's algorithm, as the textbooks have it: the common instance of two terms.
fn plainly_unified(left: &Term, right: &Term) -> Option<Term> {
    let pairs = left.positions().filter_map(|(at, s)| Some((s, right.at(&at)?)));
    let Some((s, t)) =
        pairs.into_iter().find(|(s, t)| s != t && (s.is_var() || s.root() != t.root()))
    else {
        return Some(left.clone());
    };
    let (variable, term) = if s.is_var() { (s, t) } else { (t, s) };
    let binding = Substitution::from_iter([(variable.as_var()?, term.clone())]);
    (!term.contains(variable))
        .then(|| plainly_unified(&binding.apply(left), &binding.apply(right)))?
}

pub fn config(cases: u32) -> ProptestConfig {
    let (rng_seed, failure_persistence) = (RngSeed::Fixed(1), None);
    ProptestConfig { cases, rng_seed, failure_persistence, ..ProptestConfig::default() }
}

proptest! {
    #![proptest_config(config(1000))]

    #[test]
    fn unification_agrees_with_robinson(left in terms(), right in terms()) {
        let unifier = unify(&left, &right);
        if let Some(unifier) = &unifier {
            prop_assert_eq!(unifier.apply(&left), unifier.apply(&right));
        }
        let common = unifier.map(|unifier| unifier.apply(&left).canonical());
        prop_assert_eq!(common, plainly_unified(&left, &right).map(|term| term.canonical()));
    }

    #[test]
    fn a_pattern_matches_its_instances(pattern in terms(), x in terms(), y in terms()) {
        let instance = Substitution::from_iter([(Var(0), x), (Var(1), y)]).apply(&pattern);
        prop_assert_eq!(matches(&pattern, &instance).unwrap().apply(&pattern), instance);
    }

    #[test]
    fn tcap_covers_the_reducts_of_instances(
        lhs in terms(), rhs in terms(), term in terms(), x in terms()
    ) {
        let rules = [Rule::new(lhs, rhs)];
        let rewriter = Rewriter::new(&rules);
        let cap = rewriter.tcap(&term, &mut 0);
        let instance = Substitution::from_iter([(Var(0), x)]).apply(&term);
        for step in rewriter.steps(&instance) {
            prop_assert!(rules[0].rewrites(&instance, &step.position, &step.result));
            prop_assert!(matches(&cap, &step.result).is_some());
        }
    }
}

#[test]
fn an_exponential_unifier_is_found_at_once() {
    let list = |items: Vec<Term>| Term::app(Symbol(9), items);
    let doubled = |from: u32| (from..from + 60).map(|n| pair(var(n), var(n)));
    let left = list((1..=60).chain(101..=160).chain([60]).map(var).collect());
    let right = list(doubled(0).chain(doubled(100)).chain([var(160)]).collect());
    assert_eq!(unify(&left, &right).unwrap().apply(&var(60)).size(), u32::MAX as usize);
}

#[test]
fn a_deep_term_needs_no_deep_stack() {
    let chain = |base| (0..200_000).fold(base, |term, _| Term::app(Symbol(1), [term]));
    let (open, closed) = (chain(var(0)), chain(Term::constant(Symbol(0))));
    assert_eq!(unify(&open, &closed).unwrap().apply(&open), closed);
    assert!(open < closed && matches(&open, &closed).is_some());
    let bottom: Position = std::iter::repeat_n(0, 200_000).collect();
    assert_eq!(closed.replace(&bottom, var(0)), open);
}
