//! The laws of the orders that grow, and the path order beside the one modulo AC.

use lopper_limits::Work;
use lopper_symbolic::order::{AcRpo, GrowingOrder};
use lopper_symbolic::{Rule, Substitution, Symbol, Term, Theory, Var};
use proptest::prelude::*;

use crate::terms::{config, pair, terms};

fn holds(order: &mut GrowingOrder, s: &Term, t: &Term) -> bool {
    order.holds(&Rule::new(s.clone(), t.clone()), &mut Work::counted(usize::MAX))
}

proptest! {
    #![proptest_config(config(400))]

    #[test]
    fn what_is_admitted_decreases_in_every_context_and_instance(
        [s, t, u] in [terms(), terms(), terms()], unary in 0..3usize, is_mirrored: bool
    ) {
        let weights = (0..4).map(|it| (Symbol(it), if it == 1 { unary } else { 1 })).collect();
        let kbo = GrowingOrder::kbo(weights, is_mirrored);
        for order in &mut [GrowingOrder::lpo(is_mirrored), kbo] {
            if order.admit(&Rule::new(s.clone(), t.clone()), &mut Work::counted(usize::MAX)) {
                let image = Substitution::from_iter([(Var(0), u.clone())]);
                let [left, right] = [&s, &t].map(|it| pair(u.clone(), image.apply(it)));
                prop_assert!(holds(order, &left, &right));
                prop_assert!(!order.admit(&Rule::new(right, left), &mut Work::counted(usize::MAX)));
            }
        }
    }

    #[test]
    fn the_path_orders_agree_on_free_symbols(
        s in terms(), t in terms(), precedence in Just([0, 1, 2, 3].map(Symbol)).prop_shuffle()
    ) {
        let (mut lpo, work) = (GrowingOrder::lpo(false), &mut Work::counted(usize::MAX));
        for step in precedence.windows(2) {
            let rule = Rule::new(Term::constant(step[1]), Term::constant(step[0]));
            prop_assert!(lpo.admit(&rule, work));
        }
        let rpo = AcRpo { precedence: precedence.into(), unordered: Vec::new() };
        prop_assert_eq!(holds(&mut lpo, &s, &t), rpo.orients(&Rule::new(s, t), Theory::FREE, work));
    }
}
