//! What the instances of a term may rewrite to.
//!
//! This joins `tcap` with the graph of root symbols of Sternagel and Yamada, *Reachability Analysis
//! for Termination and Confluence of Rewriting*. It may foresee too much, but never too little.

use std::sync::OnceLock;

use indexmap::IndexSet;
use lopper_symbolic::{Rewriter, Rule, Symbol, Term, Var, unify};
use rustc_hash::FxHashSet;

/// What is known of the chains of a problem.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Strategy {
    Full,
    /// Their left sides are normal forms, and the rules are locally confluent. So each right side,
    /// since it terminates, has one normal form: the next left side.
    Innermost,
}

/// Proper rules, and what is worked out about them once.
pub(crate) struct System<'r> {
    pub rewriter: Rewriter<'r>,
    /// For each rule, the roots that may follow its step. `None` is any.
    roots: Vec<OnceLock<Option<FxHashSet<Symbol>>>>,
    /// For each rule and strategy, that of its right side.
    forecasts: Vec<[OnceLock<Forecast>; 2]>,
}

#[derive(Clone)]
pub(crate) struct Forecast {
    /// `None` for a variable.
    pub root: Option<Symbol>,
    pub args: Vec<Forecast>,
    /// The rules that may take the first step at the root.
    pub rules: Vec<usize>,
    /// Every reduct is an instance of this. Under [`Strategy::Innermost`] it shares the variables of
    /// the term, which stand for normal forms.
    pub cap: Term,
}

impl Drop for Forecast {
    fn drop(&mut self) {
        if !self.args.is_empty() {
            lopper_limits::deep(|| self.args.clear());
        }
    }
}

impl<'r> System<'r> {
    pub fn new(rules: &'r [Rule]) -> Self {
        Self {
            rewriter: Rewriter::new(rules),
            roots: rules.iter().map(|_| OnceLock::new()).collect(),
            forecasts: rules.iter().map(|_| Default::default()).collect(),
        }
    }

    pub fn rules(&self) -> &'r [Rule] {
        self.rewriter.rules()
    }

    /// That of the right side of a rule or a pair.
    pub fn forecast(&self, rule: &Rule, strategy: Strategy) -> Forecast {
        self.foresee(&rule.rhs, strategy, &mut rule.var_bound())
    }

    pub fn forecast_of_rule(&self, index: usize, strategy: Strategy) -> &Forecast {
        self.forecasts[index][strategy as usize]
            .get_or_init(|| self.forecast(&self.rules()[index], strategy))
    }

    fn foresee(&self, term: &Term, strategy: Strategy, fresh: &mut u32) -> Forecast {
        let args = term.args().iter().map(|arg| self.foresee(arg, strategy, fresh));
        let args: Vec<_> = term.descend(|| args.collect());
        let mut cap = match term.root() {
            Some(root) => Term::app(root, args.iter().map(|arg| arg.cap.clone())),
            None => term.clone(),
        };
        let may_apply = |lhs: &Term| {
            self.may_reach_all(&args, lhs) && unify(&cap, &lhs.shift(*fresh)).is_some()
        };
        let candidates = self.rewriter.candidates(term.root());
        let rules: Vec<_> =
            candidates.filter(|(_, rule)| may_apply(&rule.lhs)).map(|(index, _)| index).collect();
        if !rules.is_empty() || term.is_var() && strategy == Strategy::Full {
            cap = Term::var(Var(*fresh));
            *fresh += 1;
        }
        Forecast { root: term.root(), args, rules, cap }
    }

    /// Whether an instance of the term may rewrite to an instance of `target`.
    pub fn may_reach(&self, from: &Forecast, target: &Term) -> bool {
        let Some((root, wanted)) = from.root.zip(target.root()) else { return true };
        let may_lead = |&rule: &usize| {
            let roots = self.roots[rule].get_or_init(|| self.roots_after(rule));
            roots.as_ref().is_none_or(|roots| roots.contains(&wanted))
        };
        root == wanted && self.may_reach_all(&from.args, target) || from.rules.iter().any(may_lead)
    }

    fn may_reach_all(&self, args: &[Forecast], target: &Term) -> bool {
        let mut pairs = args.iter().zip(target.args());
        target.descend(|| pairs.all(|(arg, wanted)| self.may_reach(arg, wanted)))
    }

    fn roots_after(&self, rule: usize) -> Option<FxHashSet<Symbol>> {
        let (mut roots, mut pending) = (FxHashSet::default(), vec![&self.rules()[rule]]);
        while let Some(rule) = pending.pop() {
            let root = rule.rhs.root()?;
            if roots.insert(root) {
                pending.extend(self.rewriter.candidates(Some(root)).map(|(_, rule)| rule));
            }
        }
        Some(roots)
    }

    /// The usable rules of some right sides: those that they may call, directly or not, in the
    /// arguments that are regarded.
    pub fn usable_rules<'a>(
        &'a self,
        sides: impl IntoIterator<Item = &'a Forecast>,
        strategy: Strategy,
        is_regarded: impl Fn(Symbol, usize) -> bool,
    ) -> IndexSet<usize> {
        let (mut usable, mut pending) = (IndexSet::new(), Vec::from_iter(sides));
        while let Some(forecast) = pending.pop() {
            let Some(root) = forecast.root else { continue };
            let args = forecast.args.iter().enumerate();
            pending.extend(args.filter(|&(index, _)| is_regarded(root, index)).map(|(_, arg)| arg));
            let new = forecast.rules.iter().filter(|&&rule| usable.insert(rule));
            pending.extend(new.map(|&rule| self.forecast_of_rule(rule, strategy)));
        }
        usable.sort_unstable();
        usable
    }
}
