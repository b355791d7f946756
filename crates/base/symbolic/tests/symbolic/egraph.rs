//! What saturation finds, against rewriting.

use lopper_symbolic::egraph::{Bounds, EGraph, explain};
use lopper_symbolic::{Rewriter, Rule, Term};
use proptest::prelude::*;

use crate::terms::{config, terms};

const BOUNDS: Bounds = Bounds { iterations: 3, nodes: 500 };

proptest! {
    #![proptest_config(config(200))]

    #[test]
    fn a_term_equals_its_reducts_by_a_chain_of_steps(
        rule in (terms(), terms()).prop_map(|(lhs, rhs)| Rule::new(lhs, rhs)), start in terms()
    ) {
        let rules = Vec::from_iter(Some(rule).filter(Rule::is_proper));
        for step in Rewriter::new(&rules).steps(&start).take(2).filter(|it| it.result != start) {
            let mut graph = EGraph::default();
            let [from, to] = [&start, &step.result].map(|it| graph.add(it));
            prop_assert!(!graph.are_equal(from, to));
            prop_assert_eq!(graph.saturate(&rules, BOUNDS), [0]);
            prop_assert!(graph.are_equal(from, to));

            let leads = |s: &Term, t: &Term| s.positions().any(|it| rules[0].rewrites(s, &it.0, t));
            let goal = Rule::new(start.clone(), step.result);
            let mut term = start.clone();
            for link in explain(&goal, &[], &rules, BOUNDS).unwrap() {
                prop_assert_eq!(link.rule, Some(0));
                prop_assert!(leads(&term, &link.term) || leads(&link.term, &term));
                term = link.term;
            }
            prop_assert_eq!(term, goal.rhs);
        }
    }
}
