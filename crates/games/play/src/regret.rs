//! Iterated regret minimisation over pure strategies, after Halpern and Pass.
//!
//! The regret of an action, when the others' actions are fixed, is how much more the best action
//! would have paid. Each round keeps only the actions whose greatest regret is least.

/// How many actions each role has. A joint action has a number, in which the last role's action
/// changes fastest.
#[derive(Clone, Debug)]
pub struct Shape {
    sizes: Vec<usize>,
}

impl Shape {
    /// Each size is at least 1.
    pub fn new(sizes: Vec<usize>) -> Self {
        Self { sizes }
    }

    /// How many joint actions there are, or `usize::MAX` if more.
    pub fn joints(&self) -> usize {
        self.sizes.iter().fold(1, |product, &size| product.saturating_mul(size))
    }

    /// The role that has a choice, if just one has.
    pub fn sole_mover(&self) -> Option<usize> {
        let mut movers = (0..self.sizes.len()).filter(|&role| self.sizes[role] > 1);
        movers.next().filter(|_| movers.next().is_none())
    }

    /// The number of a joint action.
    pub fn number(&self, actions: impl IntoIterator<Item = usize>) -> usize {
        self.sizes.iter().zip(actions).fold(0, |number, (size, action)| number * size + action)
    }

    /// What `role` does in a joint action.
    pub fn action(&self, joint: usize, role: usize) -> usize {
        joint / self.stride(role) % self.sizes[role]
    }

    fn stride(&self, role: usize) -> usize {
        self.sizes[role + 1..].iter().product()
    }

    /// The joint actions that are made of `actions`, which lists some for each role.
    fn product<'a>(&self, actions: impl Iterator<Item = &'a [usize]>) -> Vec<usize> {
        self.sizes.iter().zip(actions).fold(vec![0], |joints, (size, own)| {
            joints.iter().flat_map(|joint| own.iter().map(move |it| joint * size + it)).collect()
        })
    }
}

/// For each role, the actions that survive. `payoff` takes a joint action and a role.
pub fn minimise_regret(shape: &Shape, payoff: impl Fn(usize, usize) -> f64) -> Vec<Vec<usize>> {
    let mut alive: Vec<Vec<usize>> = shape.sizes.iter().map(|&size| (0..size).collect()).collect();
    loop {
        let survivors = |role| least_regretted(shape, &alive, role, |joint| payoff(joint, role));
        let next: Vec<_> = (0..alive.len()).map(survivors).collect();
        if next == alive {
            return alive;
        }
        alive = next;
    }
}

fn least_regretted(
    shape: &Shape,
    alive: &[Vec<usize>],
    role: usize,
    payoff: impl Fn(usize) -> f64,
) -> Vec<usize> {
    let (own, stride) = (&alive[role], shape.stride(role));
    if own.len() == 1 {
        return own.clone();
    }
    let others = alive.iter().enumerate().map(|(it, all)| if it == role { &[0][..] } else { all });
    let (mut regrets, mut payoffs) = (vec![0.0_f64; own.len()], Vec::new());
    for base in shape.product(others) {
        payoffs.clear();
        payoffs.extend(own.iter().map(|action| payoff(base + action * stride)));
        let best = payoffs.iter().copied().fold(f64::MIN, f64::max);
        for (regret, paid) in regrets.iter_mut().zip(&payoffs) {
            *regret = regret.max(best - paid);
        }
    }
    let least = regrets.iter().copied().fold(f64::MAX, f64::min);
    own.iter().zip(regrets).filter(|&(_, regret)| regret == least).map(|(&it, _)| it).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Two roles with the same actions. `payoff` takes one's own, then the other's.
    fn symmetric(actions: usize, payoff: impl Fn(usize, usize) -> f64) -> Vec<Vec<usize>> {
        let shape = Shape::new(vec![actions; 2]);
        let paid = |joint, role| payoff(shape.action(joint, role), shape.action(joint, 1 - role));
        minimise_regret(&shape, paid)
    }

    #[test]
    fn prisoners_defect() {
        assert_eq!(symmetric(2, |own, other| [[3.0, 0.0], [5.0, 1.0]][own][other]), [[1], [1]]);
    }

    #[test]
    fn no_throw_of_roshambo_is_regretted_less_than_another() {
        let payoff = |own, other| [0.0, 1.0, -1.0][(3 + own - other) % 3];
        assert_eq!(symmetric(3, payoff), [[0, 1, 2], [0, 1, 2]]);
    }

    /// One round leaves the claims from 96 to 100, and only the second settles it.
    #[test]
    fn travellers_claim_97() {
        let payoff = |own: usize, other: usize| {
            let lower = (2 + own.min(other)) as f64;
            lower + 2.0 * f64::from(other.cmp(&own) as i8)
        };
        assert_eq!(symmetric(99, payoff), [[97 - 2], [97 - 2]]);
    }

    #[test]
    fn a_sole_mover_takes_the_best() {
        let shape = Shape::new(vec![1, 4, 1]);
        assert_eq!(shape.sole_mover(), Some(1));
        let alive = minimise_regret(&shape, |joint, _| [1.0, 7.0, 3.0, 7.0][joint]);
        assert_eq!(alive, [vec![0], vec![1, 3], vec![0]]);
    }
}
