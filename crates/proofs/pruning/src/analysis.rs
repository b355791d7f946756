//! Which laws an algebra has, and so which pruning a direct search may use.

use lopper_check::{Verdict, descending, in_lab};
use lopper_heap::Term;
use lopper_limits::{Budget, Limit};
use lopper_program::Program;
use lopper_rewrite::Options;

use crate::algebra::{Algebra, Effort, Evaluator, Obstacle};
use crate::deduction::Deduction;
use crate::falsify::Failure;
use crate::formula::{A, B, C, Op};
use crate::law::{Class, Kind, Law};
use crate::model::{Model, Structure};
use crate::pruning::Pruning;
use crate::schema::Form;
use crate::tree::Tree;

/// The verdict on one law.
#[derive(Clone, Debug)]
pub struct LawFinding {
    /// The law.
    pub law: Law,
    /// It is proved by trying every case, or by the prover.
    pub verdict: Verdict,
    /// The cases in which it held.
    pub cases: u64,
    /// What refutes it.
    pub breach: Option<Breach>,
}

/// Values of which a law is false.
#[derive(Clone, Debug)]
pub struct Breach {
    /// One for each variable.
    pub values: Vec<Term>,
}

/// Whether a way to prune keeps the value of every game.
#[derive(Clone, Debug)]
pub struct Soundness {
    /// The verdict.
    pub verdict: Verdict,
    /// What refutes it.
    pub mistake: Option<Mistake>,
}

/// A small game whose value a rule changes.
#[derive(Clone, Debug)]
pub struct Mistake {
    /// The rule's name in the calculus.
    pub rule: &'static str,
    /// The game.
    pub tree: Tree,
    /// Its value.
    pub exact: Term,
    /// Its value once the rule has fired.
    pub pruned: Term,
}

/// The values over which the laws were tried.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Domain {
    /// All that a game can reach.
    Whole {
        /// How many values a payoff may have.
        valid: usize,
        /// How many values the operations make of them, those included.
        reachable: usize,
    },
    /// This many of a carrier that is infinite or large, or not known to be small.
    Sample(usize),
}

/// What is known of an algebra.
#[derive(Clone, Debug)]
pub struct Analysis {
    /// What the laws were tried on. It is an empty sample if none had to be.
    pub domain: Domain,
    /// Every law, but for those of a neutral element that the algebra lacks.
    pub laws: Vec<LawFinding>,
    /// The first call that had no value. It makes some verdicts unknown.
    pub obstacle: Option<Obstacle>,
    tropical: Soundness,
    alpha_beta: Soundness,
    /// The classes whose laws imply a rule that has been refuted.
    pub(crate) refuted: Vec<Class>,
    /// Whether `zero()` and `one()` are among the values that the proofs are about.
    pub(crate) covers_neutral: [bool; 2],
}

/// Examines an algebra. It evaluates in engines of its own, so it adds nothing to a run's totals.
pub fn analyse(
    program: &Program,
    algebra: &Algebra,
    options: Options,
    budget: &Budget,
    effort: Effort,
) -> Result<Analysis, Limit> {
    let returns = descending(program);
    let deduction = Deduction::new(program, algebra, &returns, budget, effort);
    if let Some(analysis) = effort.enough.and_then(|class| Analysis::deduced(&deduction, class)) {
        return budget.check().map(|()| analysis);
    } else if effort.enough.is_some() {
        deduction.hurry();
    }
    in_lab(program, options, budget, effort.calls, |lab| {
        Analysis::of(&Model::new(Evaluator::new(lab, algebra, effort), effort)?, &deduction, effort)
    })
}

/// The laws that can be asked of an algebra.
fn askable(algebra: &Algebra) -> impl Iterator<Item = Law> {
    Law::all().into_iter().filter(|it| !it.is_about_neutral() || algebra.neutral(it.op).is_some())
}

/// The worst verdict on the laws that `is_wanted` picks.
fn worst(laws: &[LawFinding], is_wanted: impl Fn(Law) -> bool) -> Option<Verdict> {
    laws.iter().filter(|it| is_wanted(it.law)).map(|it| it.verdict).min()
}

fn membership(laws: &[LawFinding], class: Class) -> Verdict {
    let wanted = class.laws();
    worst(laws, |law| wanted.contains(&law)).unwrap_or(Verdict::Unknown)
}

impl Analysis {
    /// What the prover alone finds, if that includes `class` and the laws of the neutral elements.
    fn deduced(deduction: &Deduction<'_>, class: Class) -> Option<Self> {
        let (needed, mut laws) = (class.laws(), Vec::new());
        for law in askable(deduction.algebra) {
            let is_proved = deduction.proves(law);
            (is_proved || !(needed.contains(&law) || law.is_about_neutral())).then_some(())?;
            let verdict = if is_proved { Verdict::Proved } else { Verdict::Unknown };
            laws.push(LawFinding { law, verdict, cases: 0, breach: None });
        }
        let [tropical, alpha_beta] = [Class::Tropical, Class::BiTropical]
            .map(|class| Soundness { verdict: membership(&laws, class), mistake: None });
        Some(Self {
            domain: Domain::Sample(0),
            laws,
            obstacle: None,
            tropical,
            alpha_beta,
            refuted: Vec::new(),
            covers_neutral: Op::BOTH.map(|op| deduction.covers_neutral(op)),
        })
    }

    pub(crate) fn of(
        model: &Model<'_, '_, '_>,
        deduction: &Deduction<'_>,
        effort: Effort,
    ) -> Result<Self, Limit> {
        let laws = askable(deduction.algebra).map(|law| examine(model, deduction, law, effort));
        let laws = laws.collect::<Result<Vec<_>, _>>()?;
        let tropical = soundness(model, deduction, &laws, Pruning::Tropical, effort)?;
        let alpha_beta = soundness(model, deduction, &laws, Pruning::AlphaBeta, effort)?;
        let refuted = match (&tropical.mistake, &alpha_beta.mistake) {
            (Some(_), _) => vec![Class::Tropical],
            (_, mistake) => mistake.iter().map(|_| Class::BiTropical).collect(),
        };
        let covers_neutral = Op::BOTH.map(|op| match model.is_whole() {
            true => model.neutral(op).index() < model.size(),
            false => deduction.covers_neutral(op),
        });
        let domain = match model.is_whole() {
            true => Domain::Whole { valid: model.valid, reachable: model.size() },
            false => Domain::Sample(model.size()),
        };
        let obstacle = model.evaluator.obstacle.get().cloned();
        model.check_limits()?;
        Ok(Self { domain, laws, obstacle, tropical, alpha_beta, refuted, covers_neutral })
    }

    /// The verdict on a law.
    pub fn verdict(&self, law: Law) -> Verdict {
        worst(&self.laws, |it| it == law).unwrap_or(Verdict::Unknown)
    }

    /// Whether a law is proved, or has passed its tests.
    pub fn has(&self, law: Law) -> bool {
        self.verdict(law) >= Verdict::Tested
    }

    /// The laws that it has.
    pub fn held(&self) -> Vec<Law> {
        self.laws.iter().map(|it| it.law).filter(|&law| self.has(law)).collect()
    }

    /// Whether the algebra is in a class.
    pub fn membership(&self, class: Class) -> Verdict {
        let laws = class.laws();
        let is_within = |other: &Class| other.laws().iter().all(|law| laws.contains(law));
        if self.refuted.iter().any(is_within) {
            Verdict::Refuted
        } else {
            membership(&self.laws, class)
        }
    }

    /// Whether a search may start from the neutral element of `op`.
    pub fn neutrality(&self, op: Op) -> Verdict {
        let [left, right] =
            [Kind::LeftNeutral, Kind::RightNeutral].map(|it| self.verdict(it.of(op)));
        // A search also combines it with other values, by laws that were not proved of it.
        left.min(right).min(if self.covers_neutral[op as usize] {
            Verdict::Proved
        } else {
            Verdict::Tested
        })
    }

    /// Whether a direct search may prune in this way. It may be so although a law fails.
    pub fn soundness(&self, pruning: Pruning) -> &Soundness {
        match pruning {
            Pruning::Tropical => &self.tropical,
            Pruning::AlphaBeta => &self.alpha_beta,
        }
    }
}

fn examine(
    model: &Model<'_, '_, '_>,
    deduction: &Deduction<'_>,
    law: Law,
    effort: Effort,
) -> Result<LawFinding, Limit> {
    if deduction.has_proved(law) {
        return Ok(LawFinding { law, verdict: Verdict::Proved, cases: 0, breach: None });
    }
    let statement = law.equation().into();
    let trial = deduction.decide(model, &statement, None, effort)?;
    let breach = trial.failure.as_ref().map(|failure| Breach {
        values: statement.variables().iter().map(|&it| model.term(failure.values[it])).collect(),
    });
    Ok(LawFinding { law, verdict: trial.verdict(), cases: trial.cases, breach })
}

fn soundness(
    model: &Model<'_, '_, '_>,
    deduction: &Deduction<'_>,
    laws: &[LawFinding],
    pruning: Pruning,
    effort: Effort,
) -> Result<Soundness, Limit> {
    let by_laws = membership(laws, pruning.class());
    if by_laws == Verdict::Proved {
        return Ok(Soundness { verdict: by_laws, mistake: None });
    }
    // Without associativity a segment is not as one value, and so the rules' cases prove nothing.
    let regrouping = Op::BOTH.map(|op| {
        let statement = Kind::Associative.of(op).equation().into();
        let form = Form::Node(op, [A, B, C].map(Form::Value).into());
        (op.select("p_reduce", "o_reduce"), form, statement)
    });
    let rules = pruning.rules();
    let cases = rules.iter().flat_map(|(rule, schema)| {
        schema.cases().into_iter().filter_map(|it| Some((*rule, it.left.clone(), it.statement()?)))
    });
    let mut verdict = Verdict::Proved;
    for (rule, form, statement) in cases.chain(regrouping) {
        let trial = deduction.decide(model, &statement, None, effort)?;
        verdict = verdict.min(trial.verdict());
        if let Some(Failure { values, sides }) = trial.failure {
            let [exact, pruned] = sides.map(|side| model.term(side));
            let tree = form.instance(&|var| model.tree(values[var]), false);
            let mistake = Mistake { rule, tree, exact, pruned };
            return Ok(Soundness { verdict, mistake: Some(mistake) });
        }
    }
    Ok(Soundness { verdict: verdict.max(by_laws), mistake: None })
}
