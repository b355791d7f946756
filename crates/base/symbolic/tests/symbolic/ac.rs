//! AC unification and matching against brute force, and the laws of the order for them.

use fastrand::Rng;
use lopper_limits::Work;
use lopper_symbolic::order::AcRpo;
use lopper_symbolic::{Axioms, Rule, Substitution, Symbol, Term, Theory, Var};

/// Two constants, a unary symbol, two AC symbols and a commutative one.
const ARITIES: [usize; 6] = [0, 0, 1, 2, 2, 2];
const VARIABLES: u32 = 3;

fn theory() -> Theory {
    let both = Axioms::AssociativeCommutative;
    Theory::new([(Symbol(3), both), (Symbol(4), both), (Symbol(5), Axioms::Commutative)])
}

fn term(rng: &mut Rng, depth: usize) -> Term {
    if depth == 0 || rng.usize(..5) == 0 {
        let leaf = rng.u32(..VARIABLES + 2);
        return leaf.checked_sub(2).map_or(Term::constant(Symbol(leaf)), |it| Term::var(Var(it)));
    }
    let symbol = Symbol([2, 3, 3, 3, 3, 4, 5][rng.usize(..7)]);
    theory().app(symbol, (0..ARITIES[symbol.index()]).map(|_| term(rng, depth - 1)))
}

fn substitution(rng: &mut Rng, depth: usize) -> Substitution {
    (0..VARIABLES).map(|number| (Var(number), term(rng, depth))).collect()
}

/// The values of all the variables, as one term.
fn values(substitution: &Substitution) -> Term {
    Term::app(Symbol(9), (0..VARIABLES).map(|it| substitution.apply(&Term::var(Var(it)))))
}

#[test]
fn every_solution_is_an_instance_of_a_unifier() {
    let (theory, mut rng) = (theory(), Rng::with_seed(1));
    let (work, mut solutions) = (&mut Work::counted(usize::MAX), 0);
    let [a, b] = [0, 1].map(|symbol| Term::constant(Symbol(symbol)));
    let sum = |terms: &[&Term]| theory.app(Symbol(3), terms.iter().copied().cloned());
    let small =
        [sum(&[&a]), sum(&[&b]), sum(&[&a, &a]), sum(&[&a, &b]), Term::app(Symbol(2), [a.clone()])];
    for _ in 0..400 {
        let (left, right) = (term(&mut rng, 2), term(&mut rng, 2));
        let unifiers = theory.unifiers([(&left, &right)], VARIABLES, work).unwrap();
        let solves = |it: &Substitution| theory.instance(&left, it) == theory.instance(&right, it);
        assert!(unifiers.iter().all(solves));
        let candidate = |code: usize| {
            (0..VARIABLES).map(|it| (Var(it), small[code / 5usize.pow(it) % 5].clone())).collect()
        };
        for solution in (0..125).map(candidate).filter(solves) {
            let covers = |it| !theory.matchers(&values(it), &values(&solution), 1, work).is_empty();
            assert!(unifiers.iter().any(covers), "{left:?} = {right:?} by {solution:?}");
            solutions += 1;
        }
    }
    assert!(solutions > 500);
}

#[test]
fn a_pattern_matches_its_instances() {
    let (theory, mut rng) = (theory(), Rng::with_seed(2));
    for _ in 0..500 {
        let pattern = term(&mut rng, 2);
        let instance = theory.instance(&pattern, &substitution(&mut rng, 1));
        let matchers = theory.matchers(&pattern, &instance, 8, &mut Work::counted(usize::MAX));
        assert!((1..=8).contains(&matchers.len()));
        assert!(matchers.iter().all(|it| theory.instance(&pattern, it) == instance));
    }
}

#[test]
fn the_path_order_is_a_simplification_order() {
    let (theory, mut rng) = (theory(), Rng::with_seed(3));
    let mut order = AcRpo { precedence: (0..6).map(Symbol).collect(), unordered: Vec::new() };
    for _ in 0..1_500 {
        rng.shuffle(&mut order.precedence);
        let greater = |s: &Term, t: &Term| {
            order.orients(&Rule::new(s.clone(), t.clone()), &theory, &mut Work::counted(usize::MAX))
        };
        let [s, t, u] = [3, 2, 2].map(|depth| term(&mut rng, depth));
        assert!(!greater(&s, &s) && s.args().iter().all(|arg| greater(&s, arg)));
        if greater(&s, &t) {
            let instances = substitution(&mut rng, 1);
            assert!(greater(&theory.instance(&s, &instances), &theory.instance(&t, &instances)));
            assert!(!greater(&t, &s) && (!greater(&t, &u) || greater(&s, &u)));
            let context =
                |symbol, hole: &Term| theory.app(Symbol(symbol), [hole.clone(), u.clone()]);
            assert!((3..6).all(|symbol| greater(&context(symbol, &s), &context(symbol, &t))));
        }
    }
}
