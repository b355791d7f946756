//! The rules that only spell out what the value of a position is: Payoff and the two Expands.

use lopper_program::{Expr, Guard, Pattern, Program};
use lopper_signature::{Builtin, NIL};

use super::contexts::Core;
use crate::algebra::prelude;
use crate::calculus::Calculus;
use crate::formula::Op;

/// Whether a rule is one of those, perhaps with further guards.
pub(super) fn is_definition(program: &Program, calculus: &Calculus, rule: &Core<'_>) -> bool {
    let game = calculus.game;
    let Pattern::App(pos, inside) = rule.left else { return false };
    let (true, [Pattern::Var(position)]) = (*pos == game.pos, &inside[..]) else { return false };
    let of_position = |function| Expr::App(function, [Expr::Var(*position)].into());
    let tests = |builtin: Builtin, expr: Expr, constant| {
        let sides = [expr, Expr::App(constant, [].into())];
        rule.guards.contains(&Guard::Test(Expr::App(builtin.symbol(), sides.into())))
    };
    if *rule.right == Expr::App(game.val, [of_position(game.payoff)].into()) {
        return tests(Builtin::Equal, of_position(game.succ), NIL);
    }
    let named = rule.guards.iter().filter_map(|guard| match guard {
        Guard::Let(Pattern::Var(var), it) if *it == of_position(game.succ) => Some(Expr::Var(*var)),
        _ => None,
    });
    let Some(map) = prelude(program, "map") else { return false };
    named.chain([of_position(game.succ)]).any(|moves| {
        let children = Expr::App(map, [Expr::Unapplied(game.pos), moves.clone()].into());
        let expands = |op: Op| {
            *rule.right == Expr::App(calculus.nodes[op as usize], [children.clone()].into())
                && tests(Builtin::Equal, of_position(calculus.turn), calculus.players[op as usize])
        };
        tests(Builtin::NotEqual, moves, NIL) && Op::BOTH.into_iter().any(expands)
    })
}
