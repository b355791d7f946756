//! Games as graphs, and their values by definition.

use std::convert::Infallible;

use lopper_search::{Algebra, Arena, Parallel, Turn};
use proptest::prelude::*;

pub trait Value: Clone + PartialEq + std::fmt::Debug + Send + Sync + 'static {}

impl<V: Clone + PartialEq + std::fmt::Debug + Send + Sync + 'static> Value for V {}

/// A position. The payoff of one that has moves is its heuristic.
#[derive(Clone, Debug)]
pub struct Vertex<V> {
    pub turn: Turn,
    pub moves: Vec<usize>,
    pub payoff: V,
}

/// Its positions are the places of its vertices.
#[derive(Clone, Debug)]
pub struct Graph<V> {
    pub vertices: Vec<Vertex<V>>,
    pub read: Vec<usize>,
    /// Whether to sleep at each leaf. One thread would otherwise finish before another had a look.
    pub dawdles: bool,
}

impl<V: Value> Graph<V> {
    pub fn new(vertices: Vec<Vertex<V>>) -> Self {
        Self { vertices, read: Vec::new(), dawdles: false }
    }

    /// The value of a position by definition, looking `depth` moves ahead.
    pub fn value(&self, algebra: &impl Algebra<V>, position: usize, depth: usize) -> V {
        let Vertex { turn, moves, payoff } = &self.vertices[position];
        let values =
            moves.iter().filter(|_| depth > 0).map(|&it| self.value(algebra, it, depth - 1));
        let fold = |a: V, b: V| match turn {
            Turn::P => algebra.plus(&a, &b).unwrap(),
            Turn::O => algebra.times(&a, &b).unwrap(),
        };
        values.reduce(fold).unwrap_or_else(|| payoff.clone())
    }
}

impl<V: Value> Arena for Graph<V> {
    type Position = usize;
    type Move = usize;
    type Value = V;
    type Error = Infallible;

    fn moves(&mut self, &position: &usize, moves: &mut Vec<usize>) -> Result<(), Infallible> {
        assert!(moves.is_empty());
        moves.extend(&self.vertices[position].moves);
        Ok(())
    }

    fn play(&mut self, _: &usize, &step: &usize) -> Result<usize, Infallible> {
        Ok(step)
    }

    fn turn(&mut self, &position: &usize) -> Result<Turn, Infallible> {
        Ok(self.vertices[position].turn)
    }

    fn payoff(&mut self, &position: &usize) -> Result<V, Infallible> {
        self.read.push(position);
        if self.dawdles {
            std::thread::sleep(std::time::Duration::from_micros(1));
        }
        Ok(self.vertices[position].payoff.clone())
    }
}

impl<V: Value> Parallel for Graph<V> {
    type Packed = V;

    fn pack(value: &V) -> V {
        value.clone()
    }

    fn unpack(packed: &V) -> V {
        packed.clone()
    }
}

/// Games without cycles, from position 0, in which many ways lead to the same position.
pub fn graphs<V: Value>(payoffs: impl Strategy<Value = V>) -> impl Strategy<Value = Graph<V>> {
    let strides = prop_oneof![1 => Just(vec![]), 4 => prop::collection::vec(1..7_usize, 1..5)];
    prop::collection::vec((any::<bool>(), strides, payoffs), 8..22).prop_map(|parts| {
        let (count, inner) = (parts.len(), parts.len() - 6);
        let vertex = |(at, (is_p, strides, payoff)): (usize, (bool, Vec<usize>, V))| Vertex {
            turn: if is_p { Turn::P } else { Turn::O },
            moves: strides.iter().map(|it| (at + it) % count).filter(|_| at < inner).collect(),
            payoff,
        };
        Graph::new(parts.into_iter().enumerate().map(vertex).collect())
    })
}
