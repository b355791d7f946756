//! The game of `uniform.lop` and alpha-beta on it, as one would write them in Rust.

/// A node's player, its branching, the plies left and its number.
#[derive(Clone, Copy)]
pub struct Position {
    pub is_p: bool,
    pub width: i64,
    pub plies: i64,
    pub id: i64,
}

/// P minimises, so `alpha` is the upper bound.
pub fn alpha_beta(at: Position, mut alpha: i64, mut beta: i64, leaves: &mut u64) -> i64 {
    let Position { is_p, width, plies, id } = at;
    if plies == 0 {
        *leaves += 1;
        return id * 2_654_435_761 % 4_294_967_296 / 65_536 % 1000;
    }
    for number in 1..=width {
        if alpha <= beta {
            break;
        }
        let child = Position { is_p: !is_p, width, plies: plies - 1, id: id * width + number };
        let value = alpha_beta(child, alpha, beta, leaves);
        if is_p {
            alpha = alpha.min(value);
        } else {
            beta = beta.max(value);
        }
    }
    if is_p { alpha } else { beta }
}
