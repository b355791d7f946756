//! Semi-unification: an instance of `s -> t` in which the right side is an instance of the left.
//!
//! It covers matching and unification, and finds loops that neither does. This is Henglein's
//! procedure, with a bound on the rounds in place of his extended occurs check.

use lopper_symbolic::{Rule, Substitution, Term, Var, View, may_unify, unify};

const ROUNDS: usize = 12;
const MAX_SIZE: usize = 2000;

/// Why the left side does not match the right.
enum Mismatch<'t> {
    Clash,
    /// The right has a variable where the left has this term.
    TooGeneral(Var, &'t Term),
    /// One variable on the left stands against both.
    Unequal(Term, &'t Term),
}

/// The left side of such an instance.
pub(super) fn semiunify(sequence: &Rule) -> Option<Term> {
    may_unify(&sequence.lhs, &sequence.rhs).then_some(())?;
    let mut sequence = sequence.clone();
    for _ in 0..ROUNDS {
        let repair = match mismatch(&sequence.lhs, &sequence.rhs, &mut Substitution::new()) {
            None => return Some(sequence.lhs),
            Some(Mismatch::Clash) => return None,
            // The variable would have to be larger than itself.
            Some(Mismatch::TooGeneral(var, term)) if term.contains(&Term::var(var)) => return None,
            Some(Mismatch::TooGeneral(var, term)) => {
                Substitution::from_iter([(var, term.shift(sequence.var_bound()))])
            }
            Some(Mismatch::Unequal(one, other)) => unify(&one, other)?,
        };
        sequence = Some(sequence.map(|it| repair.apply(it))).filter(|it| it.size() <= MAX_SIZE)?;
    }
    None
}

fn mismatch<'t>(
    left: &'t Term,
    right: &'t Term,
    matcher: &mut Substitution,
) -> Option<Mismatch<'t>> {
    match (left.view(), right.view()) {
        (View::Var(var), _) => match matcher.get(var) {
            Some(bound) => (bound != right).then(|| Mismatch::Unequal(bound.clone(), right)),
            None => {
                matcher.bind(var, right.clone());
                None
            }
        },
        (_, View::Var(var)) => Some(Mismatch::TooGeneral(var, left)),
        (View::App(f, _), View::App(g, _)) if f != g => Some(Mismatch::Clash),
        (View::App(_, lefts), View::App(_, rights)) => {
            left.descend(|| lefts.iter().zip(rights).find_map(|(s, t)| mismatch(s, t, matcher)))
        }
    }
}
