//! What follows from some laws, in every algebra that has them.
//!
//! egg finds each proof, and none is given out until [`Proof::replays`] has checked it.

mod chain;
mod saturate;

use std::cell::OnceCell;

use indexmap::IndexSet;
use lopper_limits::{Budget, Limit};

pub use self::chain::{Axiom, Link, Proof};
use self::saturate::{Rule, saturate};
use crate::algebra::Effort;
use crate::falsify::falsify;
use crate::formula::{A, B, C, Formula, Op, Statement};
use crate::law::{Kind, Law};
use crate::model::Structure;
use crate::schema::Schema;
use crate::table::Table;

/// The sizes at which an e-graph is given up, in a first round of attempts and in a second.
const NODES: [usize; 2] = [300, 3000];

/// A statement that is proved from the laws, for other proofs to use.
#[derive(Clone, Debug)]
pub struct Lemma {
    /// Its name.
    pub name: String,
    /// Its proof, in the variables [`crate::LAW_VARIABLES`].
    pub proof: Proof,
}

/// The proofs that a rule keeps the value.
#[derive(Clone, Debug)]
pub struct Derivation {
    /// One for each choice of empty segments. They are called `case 1`, `case 2` and so on.
    pub cases: Vec<Proof>,
    /// The lemmas that those use.
    pub lemmas: Vec<Lemma>,
    /// The laws on which it all rests.
    pub laws: Vec<Law>,
}

/// Some laws, and their consequences.
pub(crate) struct Theory<'b> {
    laws: Vec<(Law, Axiom)>,
    lemmas: OnceCell<Vec<(Lemma, Axiom)>>,
    /// An algebra that is known to have the laws.
    algebra: Option<&'b dyn Structure>,
    models: OnceCell<Vec<Table>>,
    budget: &'b Budget,
}

/// Loddo and Saiu's Proposition 3, also with its factors left out, and their Lemma 2.
fn conjectures() -> Vec<Axiom> {
    let insertion =
        |around: fn(Formula) -> Formula| (A + around(C)).equals(A + around(A + C)).into();
    let irrelevance =
        Statement { hypotheses: vec![(A + B).equals(A)], conclusion: (A + B * C).equals(A) };
    let all: [(_, Statement); 4] = [
        ("insertion", insertion(|it| B * it * Formula::Var(3))),
        ("insertion_last", insertion(|it| B * it)),
        ("insertion_first", insertion(|it| it * Formula::Var(3))),
        ("irrelevance", irrelevance),
    ];
    let both =
        |(name, it): (_, Statement)| [(format!("o_{name}"), it.dual()), (format!("p_{name}"), it)];
    all.into_iter().flat_map(both).map(|(name, statement)| Axiom { name, statement }).collect()
}

fn axiom(law: Law) -> Axiom {
    Axiom { name: law.name().into(), statement: law.equation().into() }
}

fn checked(goal: &Statement, rules: &[Rule<'_>], nodes: usize) -> Option<Proof> {
    saturate(goal, rules, nodes).filter(Proof::replays)
}

fn shrinking(axiom: &Axiom) -> Rule<'_> {
    Rule { axiom, may_grow: false }
}

impl<'b> Theory<'b> {
    pub fn new(laws: &[Law], algebra: Option<&'b dyn Structure>, budget: &'b Budget) -> Self {
        let laws = laws.iter().map(|&law| (law, axiom(law))).collect();
        Self { laws, lemmas: OnceCell::new(), algebra, models: OnceCell::new(), budget }
    }

    /// Some small algebras that have the laws.
    pub fn models(&self) -> &[Table] {
        self.models.get_or_init(|| Table::models(&Vec::from_iter(self.laws.iter().map(|it| it.0))))
    }

    /// Whether `goal` fails in one of those, or in the algebra at hand. Saturation with
    /// distributivity would never end on it.
    pub fn refutes(&self, goal: &Statement) -> bool {
        let fails =
            |it| falsify(it, goal, None, Effort::QUICK).is_ok_and(|it| it.failure.is_some());
        self.algebra.is_some_and(fails)
            || self.models().iter().any(|model| model.refute(goal).is_some())
    }

    fn lemmas(&self) -> Result<&[(Lemma, Axiom)], Limit> {
        if let Some(lemmas) = self.lemmas.get() {
            return Ok(lemmas);
        }
        // The paper has these from rationality and a neutral element.
        let one_sided = [Kind::LeftAbsorption, Kind::RightAbsorption, Kind::Idempotent];
        let one_sided = one_sided.into_iter().flat_map(Kind::both);
        let lacking = one_sided.filter(|&law| self.laws.iter().all(|it| it.0 != law));
        let mut lemmas: Vec<(Lemma, Axiom)> = Vec::new();
        for conjecture in lacking.map(axiom).chain(conjectures()) {
            if !self.refutes(&conjecture.statement)
                && let Some(proof) = self.prove(&conjecture.statement, &lemmas, &[])?
            {
                lemmas.push((Lemma { name: conjecture.name.clone(), proof }, conjecture));
            }
        }
        Ok(self.lemmas.get_or_init(|| lemmas))
    }

    /// The sets of rules to saturate with, in order. An e-graph with fewer gets further before it
    /// is full, and gives a shorter proof. The first two have no law but associativity.
    fn attempts<'a>(
        &'a self,
        lemmas: &'a [(Lemma, Axiom)],
        cases: &'a [Axiom],
    ) -> Vec<Vec<Rule<'a>>> {
        let with = |is_wanted: &dyn Fn(Law) -> bool, has_cases: bool| {
            let wanted =
                self.laws.iter().filter(|it| it.0.kind == Kind::Associative || is_wanted(it.0));
            let laws = wanted.map(|(law, axiom)| Rule {
                axiom,
                may_grow: law.is_distributive() || law.is_about_neutral(),
            });
            let cases = cases.iter().filter(|_| has_cases);
            lemmas.iter().map(|it| &it.1).chain(cases).map(shrinking).chain(laws).collect()
        };
        let mut attempts = vec![with(&|_| false, false), with(&|_| false, true)];
        for may_commute in [false, true] {
            attempts.extend(Op::BOTH.map(|op| {
                let is_wanted = |law: Law| match law.kind {
                    Kind::Commutative => may_commute,
                    _ => !law.is_about_neutral() && (law.op == op || !law.is_distributive()),
                };
                with(&is_wanted, true)
            }));
        }
        attempts.push(with(&|law| law.kind != Kind::Commutative && !law.is_distributive(), true));
        attempts.push(with(&|law| !law.is_about_neutral(), true));
        attempts
    }

    fn prove(
        &self,
        goal: &Statement,
        lemmas: &[(Lemma, Axiom)],
        cases: &[Axiom],
    ) -> Result<Option<Proof>, Limit> {
        let mut attempts = self.attempts(lemmas, cases);
        attempts.dedup();
        for (nodes, rules) in
            NODES.iter().flat_map(|&it| attempts.iter().map(move |rules| (it, rules)))
        {
            self.budget.check()?;
            if let proof @ Some(_) = checked(goal, rules, nodes) {
                return Ok(proof);
            }
        }
        Ok(None)
    }

    /// Proves the cases of a rule, each with the help of those before it.
    pub fn derive(&self, rule: &Schema) -> Result<Option<Derivation>, Limit> {
        let Some(goals) = rule.statements() else { return Ok(None) };
        let (mut earlier, mut cases, mut lemmas) = (Vec::new(), Vec::new(), &[][..]);
        for (goal, number) in goals.into_iter().zip(1..) {
            // The lemmas take time to prove, and most cases only regroup an earlier one.
            let attempts = self.attempts(lemmas, &earlier);
            let mut proof = attempts[..2].iter().find_map(|rules| checked(&goal, rules, NODES[0]));
            if proof.is_none() && !self.refutes(&goal) {
                lemmas = self.lemmas()?;
                proof = self.prove(&goal, lemmas, &earlier)?;
            }
            let Some(proof) = proof else { return Ok(None) };
            earlier.push(Axiom { name: format!("case {number}"), statement: goal });
            cases.push(proof);
        }
        Ok(Some(self.derivation(rule, cases, lemmas)))
    }

    /// With the lemmas and the laws that some cases use.
    fn derivation(
        &self,
        rule: &Schema,
        cases: Vec<Proof>,
        lemmas: &[(Lemma, Axiom)],
    ) -> Derivation {
        let mut used: IndexSet<_> =
            cases.iter().flat_map(Proof::axioms).map(|it| &it.name).collect();
        for (lemma, _) in lemmas.iter().rev() {
            if used.contains(&lemma.name) {
                used.extend(lemma.proof.axioms().map(|it| &it.name));
            }
        }
        let lemmas = lemmas.iter().filter(|it| used.contains(&it.0.name));
        let lemmas = lemmas.map(|it| it.0.clone()).collect();
        // It is by associativity that a segment is as one value.
        let has_segments = !rule.segments().is_empty();
        let is_used = |(law, axiom): &&(Law, Axiom)| {
            used.contains(&axiom.name) || has_segments && law.kind == Kind::Associative
        };
        let laws = self.laws.iter().filter(is_used).map(|it| it.0).collect();
        Derivation { cases, lemmas, laws }
    }
}
