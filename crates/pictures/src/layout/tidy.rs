//! Trees, after Reingold and Tilford, "Tidier Drawings of Trees".
//!
//! Each subtree is laid out alone, and set as close to its left siblings as their outlines allow.
//! A parent is centred over its first and last child.

/// A node of a tree in which each parent comes before its children, and siblings are in order.
pub struct Node {
    pub parent: Option<usize>,
    /// The room that it needs along its level.
    pub breadth: f64,
}

#[derive(Clone, Copy)]
struct Extent {
    from: f64,
    to: f64,
}

/// The centre of each node along its level. The tree starts at 0.
pub fn place(nodes: &[Node], gap: f64) -> Vec<f64> {
    let mut children = vec![Vec::new(); nodes.len()];
    for (index, node) in nodes.iter().enumerate() {
        node.parent.into_iter().for_each(|parent| children[parent].push(index));
    }
    // Each is relative to the parent's until the last pass.
    let mut centres = vec![0.0; nodes.len()];
    // The extent of a subtree at each level, from its root down.
    let mut outlines: Vec<Vec<Extent>> = vec![Vec::new(); nodes.len()];
    for (index, node) in nodes.iter().enumerate().rev() {
        let (mut row, mut last) = (Vec::<Extent>::new(), 0.0);
        for &child in &children[index] {
            let outline = std::mem::take(&mut outlines[child]);
            // Cousins stand further apart than siblings.
            let gaps = std::iter::once(gap).chain(std::iter::repeat(2.0 * gap));
            let needs = row.iter().zip(&outline).zip(gaps).map(|((l, r), gap)| l.to + gap - r.from);
            last = needs.fold(0.0, f64::max);
            centres[child] = last;
            for (level, Extent { from, to }) in outline.into_iter().enumerate() {
                match row.get_mut(level) {
                    Some(extent) => extent.to = to + last,
                    None => row.push(Extent { from: from + last, to: to + last }),
                }
            }
        }
        let middle = last / 2.0;
        children[index].iter().for_each(|&child| centres[child] -= middle);
        let own = Extent { from: -node.breadth / 2.0, to: node.breadth / 2.0 };
        let below = row.iter().map(|it| Extent { from: it.from - middle, to: it.to - middle });
        outlines[index] = std::iter::once(own).chain(below).collect();
    }
    for (index, node) in nodes.iter().enumerate() {
        centres[index] += match node.parent {
            Some(parent) => centres[parent],
            None => outlines[index].iter().map(|extent| -extent.from).fold(0.0, f64::max),
        };
    }
    centres
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::sample::Index;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn nodes_keep_their_order_and_distance(shape: Vec<(Index, u8)>) {
            let mut nodes = vec![Node { parent: None, breadth: 9.0 }];
            let mut paths = vec![vec![]];
            for (parent, breadth) in shape {
                let parent = parent.index(nodes.len());
                paths.push([&paths[parent][..], &[nodes.len()]].concat());
                nodes.push(Node { parent: Some(parent), breadth: breadth.into() });
            }
            let centres = place(&nodes, 4.0);
            for (a, left) in paths.iter().enumerate() {
                prop_assert!(centres[a] - nodes[a].breadth / 2.0 > -1e-6);
                for (b, right) in paths.iter().enumerate() {
                    let apart = (nodes[a].breadth + nodes[b].breadth) / 2.0 + 4.0;
                    let neighbours = left.len() == right.len() && left < right;
                    prop_assert!(!neighbours || centres[b] - centres[a] > apart - 1e-6);
                }
            }
        }
    }
}
