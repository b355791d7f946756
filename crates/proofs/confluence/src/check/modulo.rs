//! Confluence from convergence modulo associativity and commutativity.
//!
//! This checker has no AC unifier of its own. So `crate::modulo`, and the overlaps and the rewriting
//! modulo a theory that it takes from `lopper_symbolic`, are trusted code.

use lopper_limits::Work;
use lopper_symbolic::Rule;

use super::{Checked, Checker, require};
use crate::modulo::join_critical_pairs;
use crate::proof::{AcTermination, Modulo};

impl Checker<'_> {
    /// The axioms are rules, and with commutativity each of them can be undone.
    pub(super) fn modulo(self, Modulo { theory, termination, pairs }: &Modulo) -> Checked {
        let axioms = theory.rules();
        let is_rule = |axiom: &Rule| self.rules.iter().any(|rule| rule.canonical() == *axiom);
        require(axioms.iter().all(is_rule), "an axiom is not a rule")?;
        let (oriented, work) =
            (theory.oriented(self.rules), &mut Work::new(self.allowance, usize::MAX));
        match termination {
            AcTermination::PathOrder(order) => {
                let decrease = oriented.iter().all(|rule| order.orients(rule, theory, work));
                self.tick()?;
                require(decrease, "a rule does not decrease")?;
            }
            AcTermination::Relative(proof) => {
                proof.check(&self.about(&oriented).trs(), &axioms, self.allowance)?
            }
        }
        let joined = join_critical_pairs(theory, &oriented, work);
        self.tick()?;
        require(joined == Some(*pairs), "a critical pair does not join modulo the axioms")
    }
}
