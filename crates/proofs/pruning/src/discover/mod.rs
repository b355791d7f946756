//! Finds pruning rules from laws, as Cazenave proposed to do by program transformation.
//!
//! Contexts and guards are enumerated, and those that fail in some small algebra are thrown out. Of
//! the rest, the weakest guards are proved first, and one is dropped if the rules so far already cut
//! wherever it would. The rules are then ranked on random trees.

mod candidate;
mod guards;
mod rank;

use lopper_check::in_lab;
use lopper_limits::{Budget, Limit};
use lopper_program::Program;
use lopper_rewrite::Options;

pub use self::candidate::MAX_DEPTH;
use self::candidate::{Action, Candidate, NAMES};
use self::guards::Survey;
use self::rank::Benchmark;
use crate::algebra::{Algebra, Effort, Evaluator};
use crate::analysis::Analysis;
use crate::deduction::Deduction;
use crate::formula::{Equation, Op};
use crate::law::Law;
use crate::model::{Model, Structure};
use crate::proof::{Derivation, Theory};

/// Guards are tried in at most this many of the smallest algebras, and in all the larger ones.
const SMALL_MODELS: usize = 60;
/// The size above which an algebra counts as larger.
const SMALL: usize = 3;
/// Of guards that hold in the same cases, so many are tried in proofs.
const SPELLINGS: usize = 2;
/// After this many proofs have failed in a context, no more are tried.
const MAX_FAILURES: usize = 4;

/// How far to look.
#[derive(Clone, Copy, Debug)]
pub struct Scope {
    /// The most nodes of a context, from 2 to [`MAX_DEPTH`].
    pub depth: usize,
    /// The most occurrences of variables in a guard.
    pub guard_size: usize,
    /// The same seed gives the same trees.
    pub seed: u64,
}

/// A rule that has been found and proved.
#[derive(Clone, Debug)]
pub struct Finding {
    /// A name that no other has.
    pub name: String,
    /// How it follows from the laws.
    pub derivation: Derivation,
    /// The leaves that it saves beside the rules that rank above it. They may be fewer than none.
    pub saved: i64,
    candidate: Candidate,
}

impl Finding {
    /// The names of the variables in its guard and its derivation.
    pub const VARIABLES: &[&str] = &NAMES;

    /// The nodes that it looks at.
    pub fn depth(&self) -> usize {
        self.candidate.depth
    }

    /// The guard of a cut. A will has none, but that the function `pending` is true of a term.
    pub fn guard(&self) -> Option<&Equation> {
        if let Action::Cut(guard) = &self.candidate.action { Some(guard) } else { None }
    }

    /// The rule in source syntax, without its name. `indent` comes before `=>` and `when`.
    pub fn source(&self, indent: &str) -> String {
        self.candidate.source(indent)
    }
}

/// What became of the candidates.
#[derive(Clone, Copy, Debug, Default)]
pub struct Census {
    /// All of them.
    pub candidates: usize,
    /// Those that fail in a small algebra.
    pub refuted: usize,
    /// Those that cut only where other rules do.
    pub subsumed: usize,
    /// Those that are neither refuted, subsumed nor proved.
    pub unknown: usize,
}

/// The rules that some laws allow.
#[derive(Clone, Debug)]
pub struct Discovery {
    /// The laws.
    pub laws: Vec<Law>,
    /// The rules, best first.
    pub rules: Vec<Finding>,
    /// What became of the other candidates.
    pub census: Census,
    /// How many random trees they were ranked on.
    pub trees: usize,
    /// The leaves of those.
    pub leaves: u64,
}

/// The rules that are sound in every algebra that has `laws`, which include associativity.
pub fn discover(laws: &[Law], scope: Scope, budget: &Budget) -> Result<Discovery, Limit> {
    Explorer::new(laws, None, scope, budget).run()
}

/// The rules that follow from the laws that an algebra has, and that are of use in that algebra.
/// There is no answer unless it is associative.
pub fn discover_in(
    program: &Program,
    algebra: &Algebra,
    options: Options,
    scope: Scope,
    budget: &Budget,
) -> Result<Option<Discovery>, Limit> {
    let effort = Effort { seed: scope.seed, ..Effort::THOROUGH };
    in_lab(program, options, budget, effort.calls, |lab| {
        let model = Model::new(Evaluator::new(lab, algebra, effort), effort)?;
        let returns = lopper_check::descending(program);
        let deduction = Deduction::new(program, algebra, &returns, budget, effort);
        let laws = Analysis::of(&model, &deduction, effort)?.held();
        let explorer = Explorer::new(&laws, Some(&model), scope, budget);
        let discovery = Law::are_associative(&laws).then(|| explorer.run()).transpose()?;
        model.check_limits().map(|()| discovery)
    })
}

struct Explorer<'a> {
    laws: &'a [Law],
    theory: Theory<'a>,
    algebra: Option<&'a dyn Structure>,
    scope: Scope,
    budget: &'a Budget,
}

/// The rules so far.
#[derive(Default)]
struct Harvest {
    rules: Vec<(Candidate, Derivation)>,
    census: Census,
}

impl<'a> Explorer<'a> {
    fn new(
        laws: &'a [Law],
        algebra: Option<&'a dyn Structure>,
        scope: Scope,
        budget: &'a Budget,
    ) -> Self {
        Self { laws, theory: Theory::new(laws, algebra, budget), algebra, scope, budget }
    }

    /// An even choice of the smallest algebras that have the laws, and the larger ones.
    fn models(&self) -> [Vec<&dyn Structure>; 2] {
        let all = self.theory.models().iter().map(|model| model as &dyn Structure);
        let (small, large): (Vec<_>, Vec<_>) = all.partition(|model| model.size() <= SMALL);
        let stride = small.len().div_ceil(SMALL_MODELS).max(1);
        [small.into_iter().step_by(stride).collect(), large]
    }

    fn run(&self) -> Result<Discovery, Limit> {
        let ([small, large], mut harvest) = (self.models(), Harvest::default());
        let (own, models) = (Vec::from_iter(self.algebra), [&small[..], &large].concat());
        for depth in 2..=self.scope.depth {
            for op in Op::BOTH {
                let survey = match own.is_empty() {
                    true => Survey::new(op, depth, &models, &[]),
                    false => Survey::new(op, depth, &own, &models),
                };
                self.find_cuts(op, depth, &survey, &mut harvest)?;
                self.find_wills(op, depth, &mut harvest)?;
            }
        }
        let structures = [own, large, small].into_iter().find(|it| !it.is_empty());
        let benchmark = Benchmark::new(&structures.unwrap_or_default(), self.scope.seed);
        let (trees, leaves) = (benchmark.trees(), benchmark.leaves(&[]));
        let rules = ranked(&harvest.rules, &benchmark);
        Ok(Discovery { laws: self.laws.to_vec(), rules, census: harvest.census, trees, leaves })
    }

    fn find_cuts(
        &self,
        op: Op,
        depth: usize,
        survey: &Survey<'_>,
        harvest: &mut Harvest,
    ) -> Result<(), Limit> {
        let Harvest { rules, census } = harvest;
        let (tried, survivors) = survey.guards(self.scope.guard_size, self.budget)?;
        census.candidates += tried;
        census.refuted += tried - survivors.iter().map(|it| it.equations.len()).sum::<usize>();
        let (mut covered, mut failures) = (survey.covered_by(rules.iter().map(|it| &it.0)), 0);
        let mut unproved = Vec::new();
        for mut guards in survivors {
            for (index, guard) in guards.equations.iter().take(SPELLINGS).enumerate() {
                if guards.extent.is_subset(&covered) || failures == MAX_FAILURES {
                    break;
                }
                let candidate = Candidate { op, depth, action: Action::Cut(guard.clone()) };
                if let Some(derivation) = self.theory.derive(&candidate.schema())? {
                    rules.push((candidate, derivation));
                    covered.union_with(&guards.extent);
                    guards.equations.remove(index);
                    break;
                }
                failures += 1;
            }
            unproved.push(guards);
        }
        for guards in unproved {
            let is_subsumed = guards.extent.is_subset(&covered);
            *(if is_subsumed { &mut census.subsumed } else { &mut census.unknown }) +=
                guards.equations.len();
        }
        Ok(())
    }

    fn find_wills(&self, op: Op, depth: usize, harvest: &mut Harvest) -> Result<(), Limit> {
        let Harvest { rules, census } = harvest;
        for past_values in [true, false].into_iter().take(depth - 1) {
            let candidate = Candidate { op, depth, action: Action::Will { past_values } };
            let goals = candidate.schema().statements().unwrap_or_default();
            let is_relayed = |(it, _): &(Candidate, _)| {
                it.op == op
                    && it.action == candidate.action
                    && (depth - 1).is_multiple_of(it.depth - 1)
            };
            census.candidates += 1;
            if goals.iter().any(|goal| self.theory.refutes(goal)) {
                census.refuted += 1;
            } else if rules.iter().any(is_relayed) {
                census.subsumed += 1;
            } else if let Some(derivation) = self.theory.derive(&candidate.schema())? {
                rules.push((candidate, derivation));
            } else {
                census.unknown += 1;
            }
        }
        Ok(())
    }
}

fn ranked(rules: &[(Candidate, Derivation)], benchmark: &Benchmark<'_>) -> Vec<Finding> {
    let candidates: Vec<_> = rules.iter().map(|it| &it.0).collect();
    let (mut findings, mut before) = (Vec::<Finding>::new(), benchmark.leaves(&[]));
    for (index, after) in benchmark.rank(&candidates) {
        let (candidate, derivation) = rules[index].clone();
        let kind = match candidate.action {
            Action::Cut(_) => "cut",
            Action::Will { past_values: true } => "will",
            Action::Will { past_values: false } => "early_will",
        };
        let mut name = format!("{}_{kind}_{}", candidate.op.select('p', 'o'), candidate.depth);
        while findings.iter().any(|it| it.name == name) {
            name.push('\'');
        }
        let saved = std::mem::replace(&mut before, after) as i64 - after as i64;
        findings.push(Finding { name, derivation, saved, candidate });
    }
    findings
}
