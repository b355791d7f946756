//! Directed graphs, after Sugiyama, Tagawa and Toda, "Methods for Visual Understanding of
//! Hierarchical System Structures".
//!
//! Nodes take the even layers and the labels of edges the odd ones. An edge has a waypoint in each
//! layer that it crosses, so nothing overlaps. Ordering and placing are each a fixed number of
//! sweeps, so the time is about linear in the number of waypoints.

use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};

use super::{Point, Size};

const MAX_WAYPOINTS: usize = 60_000;
const SWEEPS: usize = 12;
const GAP: f64 = 14.0;
const LAYER_GAP: f64 = 22.0;

/// An edge between two different nodes.
pub struct Edge {
    pub source: usize,
    pub target: usize,
    pub label: Size,
}

pub struct Route {
    /// The ends of the vertical runs of the edge, from its source to its target. They are the rim
    /// of the source and of its layer, both rims of each layer of nodes, and those of the target.
    pub points: Vec<Point>,
    pub label: Point,
}

pub struct Layout {
    pub centres: Vec<Point>,
    pub routes: Vec<Route>,
    pub size: Size,
}

/// A node or a waypoint.
#[derive(Default)]
struct Vertex {
    size: Size,
    layer: usize,
    above: Vec<usize>,
    below: Vec<usize>,
    /// Its rank in its layer while ordering, and then its centre.
    x: f64,
}

/// `None` if the edges are too long in all.
pub fn place(nodes: &[Size], edges: &[Edge]) -> Option<Layout> {
    let layer_of = assign_layers(nodes.len(), edges);
    let span = |edge: &Edge| layer_of[edge.source].abs_diff(layer_of[edge.target]);
    if edges.iter().map(span).sum::<usize>() > MAX_WAYPOINTS {
        return None;
    }
    let vertex = |(&size, &layer)| Vertex { size, layer, ..Vertex::default() };
    let mut vertices: Vec<Vertex> = nodes.iter().zip(&layer_of).map(vertex).collect();
    let chains: Vec<Vec<usize>> = edges.iter().map(|edge| chain(&mut vertices, edge)).collect();
    let mut layers = vec![Vec::new(); layer_of.iter().max().map_or(0, |last| last + 1)];
    vertices.iter().enumerate().for_each(|(index, vertex)| layers[vertex.layer].push(index));
    order(&mut vertices, &mut layers);
    let width = spread(&mut vertices, &layers);

    // The top and the bottom of each layer. Wide layers get more room for the edges between them.
    let (mut bands, mut height) = (Vec::new(), 0.0);
    for layer in &layers {
        let run = |&index: &usize| {
            let vertex = &vertices[index];
            vertex.above.iter().map(|&it| (vertices[it].x - vertex.x).abs()).fold(0.0, f64::max)
        };
        let gap = (layer.iter().map(run).fold(0.0, f64::max) / 6.0).clamp(LAYER_GAP, 240.0);
        let top = if bands.is_empty() { 0.0 } else { height + gap };
        height = top + layer.iter().map(|&it| vertices[it].size.height).fold(0.0, f64::max);
        bands.push((top, height));
    }
    let centre = |vertex: &Vertex| {
        let (top, bottom) = bands[vertex.layer];
        Point { x: vertex.x, y: (top + bottom) / 2.0 }
    };
    let route = |chain: &Vec<usize>| {
        let last = chain.len() - 1;
        let downwards = vertices[chain[0]].layer < vertices[chain[last]].layer;
        let mut points = Vec::new();
        for (at, vertex) in chain.iter().map(|&index| &vertices[index]).enumerate() {
            let (top, bottom) = bands[vertex.layer];
            let (entry, exit, sign) =
                if downwards { (top, bottom, 1.0) } else { (bottom, top, -1.0) };
            let rim = |side: f64| centre(vertex).y + side * sign * vertex.size.height / 2.0;
            let (x, ys) = match at {
                0 => (port(&vertices, vertex, chain[1]), [rim(1.0), exit]),
                _ if at == last => (port(&vertices, vertex, chain[last - 1]), [entry, rim(-1.0)]),
                // Among labels, which are painted over it, an edge need not run straight.
                2.. if vertex.layer % 2 == 1 => continue,
                _ => (vertex.x, [entry, exit]),
            };
            points.extend(ys.map(|y| Point { x, y }));
        }
        Route { points, label: centre(&vertices[chain[1]]) }
    };
    Some(Layout {
        centres: vertices[..nodes.len()].iter().map(centre).collect(),
        routes: chains.iter().map(route).collect(),
        size: Size { width, height },
    })
}

/// Where the edge through `waypoint` meets a node. The edges on one side are evenly spaced.
fn port(vertices: &[Vertex], node: &Vertex, waypoint: usize) -> f64 {
    let Vertex { x, layer, .. } = vertices[waypoint];
    let side = if layer < node.layer { &node.above } else { &node.below };
    let rank = side.iter().filter(|&&other| vertices[other].x < x).count();
    node.x + node.size.width * ((rank as f64 + 1.0) / (side.len() as f64 + 1.0) - 0.5)
}

/// By longest paths. Only an edge on a cycle may point up, and then to a node of a lower number.
fn assign_layers(nodes: usize, edges: &[Edge]) -> Vec<usize> {
    let mut graph = DiGraph::<(), ()>::new();
    (0..nodes).for_each(|_| _ = graph.add_node(()));
    graph.extend_with_edges(edges.iter().map(|edge| (edge.source as u32, edge.target as u32)));
    let mut layers: Vec<Option<usize>> = vec![None; nodes];
    for mut component in kosaraju_scc(&graph).into_iter().rev() {
        component.sort_unstable();
        for node in component {
            let under = |other: NodeIndex| Some(layers[other.index()]? + 2);
            let layer = graph.neighbors_undirected(node).filter_map(under).max();
            layers[node.index()] = Some(layer.unwrap_or(0));
        }
    }
    layers.into_iter().flatten().collect()
}

/// Adds the waypoints of an edge, and returns its vertices. The first waypoint holds the label.
fn chain(vertices: &mut Vec<Vertex>, edge: &Edge) -> Vec<usize> {
    let (from, to) = (vertices[edge.source].layer, vertices[edge.target].layer);
    let mut chain = vec![edge.source];
    for distance in 1..from.abs_diff(to) {
        let layer = if from < to { from + distance } else { from - distance };
        let size = if distance == 1 { edge.label } else { Size::default() };
        chain.push(vertices.len());
        vertices.push(Vertex { size, layer, ..Vertex::default() });
    }
    chain.push(edge.target);
    for pair in chain.windows(2) {
        let (upper, lower) = if from < to { (pair[0], pair[1]) } else { (pair[1], pair[0]) };
        vertices[upper].below.push(lower);
        vertices[lower].above.push(upper);
    }
    chain
}

fn barycentre<'a>(vertices: &[Vertex], of: impl Iterator<Item = &'a usize>) -> Option<f64> {
    let (sum, count) = of.fold((0.0, 0.0), |(sum, count), &it| (sum + vertices[it].x, count + 1.0));
    (count > 0.0).then(|| sum / count)
}

/// The layers from the top in even sweeps, and from the bottom in odd ones.
fn sweep(number: usize, layers: usize) -> impl Iterator<Item = usize> {
    (0..layers).map(move |layer| if number.is_multiple_of(2) { layer } else { layers - 1 - layer })
}

/// Sorts each layer by where its neighbours are, which undoes most crossings.
fn order(vertices: &mut [Vertex], layers: &mut [Vec<usize>]) {
    for number in 0..=SWEEPS {
        for layer in sweep(number, layers.len()) {
            let key = |&index: &usize| {
                let Vertex { above, below, x, .. } = &vertices[index];
                let side = if number.is_multiple_of(2) { above } else { below };
                (barycentre(vertices, side.iter()).unwrap_or(*x), index)
            };
            let mut keyed: Vec<(f64, usize)> = layers[layer].iter().map(key).collect();
            keyed.sort_by(|a, b| a.0.total_cmp(&b.0));
            for (rank, &(_, index)) in keyed.iter().enumerate() {
                layers[layer][rank] = index;
                vertices[index].x = (rank as f64 + 0.5) / keyed.len() as f64;
            }
        }
    }
}

/// Moves each vertex towards its neighbours, keeping the order. Returns the width.
fn spread(vertices: &mut [Vertex], layers: &[Vec<usize>]) -> f64 {
    for number in 0..=2 * SWEEPS {
        for layer in sweep(number, layers.len()).map(|layer| &layers[layer]) {
            // Less the room of the vertices before it, the centres need only be in rising order.
            let (mut offsets, mut wishes, mut room) = (Vec::new(), Vec::new(), 0.0);
            for &index in layer {
                let Vertex { above, below, size, x, .. } = &vertices[index];
                let below = if number == 0 { &[] } else { &below[..] };
                let offset = room + size.width / 2.0;
                offsets.push(offset);
                wishes.push(barycentre(vertices, above.iter().chain(below)).unwrap_or(*x) - offset);
                room += size.width + GAP;
            }
            for ((&index, offset), x) in layer.iter().zip(offsets).zip(isotonic(&wishes)) {
                vertices[index].x = x + offset;
            }
        }
    }
    let left = vertices.iter().map(|it| it.x - it.size.width / 2.0).fold(f64::MAX, f64::min);
    vertices.iter_mut().for_each(|vertex| vertex.x -= left);
    vertices.iter().map(|it| it.x + it.size.width / 2.0).fold(0.0, f64::max)
}

/// The rising sequence nearest to `wishes` by least squares, found by pooling adjacent violators.
fn isotonic(wishes: &[f64]) -> impl Iterator<Item = f64> + use<> {
    let mut pools: Vec<(f64, usize)> = Vec::new();
    for &wish in wishes {
        let (mut mean, mut count) = (wish, 1);
        while let Some((other, more)) = pools.pop_if(|pool| pool.0 > mean) {
            mean = (mean * count as f64 + other * more as f64) / (count + more) as f64;
            count += more;
        }
        pools.push((mean, count));
    }
    pools.into_iter().flat_map(|(mean, count)| std::iter::repeat_n(mean, count))
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { cases: 48, rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn nothing_overlaps_whatever_the_cycles(
            widths in vec(10.0..90.0, 10),
            pairs in vec((0..10usize, 0..10usize), 0..25),
        ) {
            let nodes: Vec<Size> = widths.iter().map(|&width| Size { width, height: 20.0 }).collect();
            let label = Size { width: 30.0, height: 10.0 };
            let pairs = pairs.into_iter().filter(|(source, target)| source != target);
            let edges: Vec<Edge> = pairs.map(|(source, target)| Edge { source, target, label }).collect();
            let layout = place(&nodes, &edges).unwrap();
            let labels = layout.routes.iter().map(|route| (route.label, label));
            let boxes: Vec<_> = layout.centres.iter().copied().zip(nodes).chain(labels).collect();
            for (index, (a, one)) in boxes.iter().enumerate() {
                prop_assert!(a.x + one.width / 2.0 < layout.size.width + 1e-6);
                for (b, other) in &boxes[..index] {
                    let beside = (a.x - b.x).abs() > (one.width + other.width) / 2.0;
                    prop_assert!(beside || (a.y - b.y).abs() > (one.height + other.height) / 2.0);
                }
            }
            for (edge, route) in edges.iter().zip(&layout.routes) {
                let end = route.points.last().unwrap();
                prop_assert!(((end.y - layout.centres[edge.target].y).abs() - 10.0).abs() < 1e-6);
            }
        }
    }
}
