//! A reduction graph in the language of Graphviz.

use super::model::{Graph, Kind};
use crate::text::{visible, wrap};

const COLUMNS: usize = 60;

/// Graphviz reads both backslashes and HTML's entities in a label.
fn label(lines: &[String]) -> String {
    let escape = |line: &String| {
        visible(line).replace('\\', r"\\").replace('"', "\\\"").replace('&', "&amp;")
    };
    format!("label=\"{}\"", lines.iter().map(escape).collect::<Vec<_>>().join(r"\n"))
}

pub(super) fn dot(graph: &Graph) -> String {
    let caption = [std::slice::from_ref(&graph.heading), &graph.notes].concat();
    let mut lines = vec![
        "digraph reductions {".to_owned(),
        format!("  graph [{}, labelloc=t, fontname=monospace];", label(&caption)),
        "  node [shape=box, fontname=monospace];".to_owned(),
        "  edge [fontname=monospace, fontsize=11];".to_owned(),
    ];
    for (number, state) in graph.states.iter().enumerate() {
        let start = if number == 0 { ", penwidth=2" } else { "" };
        let kind = match state.kind {
            Kind::Ordinary => "",
            Kind::Normal => ", class=normal, peripheries=2, color=darkgreen",
            Kind::Stuck => ", class=stuck, shape=octagon, color=red",
            Kind::Frontier => ", class=frontier, style=dashed",
        };
        let text = label(&wrap(&state.text, COLUMNS, usize::MAX));
        lines.push(format!("  {number} [{text}{start}{kind}];"));
    }
    for edge in &graph.edges {
        let text = label(std::slice::from_ref(&edge.label));
        lines.push(format!("  {} -> {} [{text}];", edge.source, edge.target));
    }
    lines.join("\n") + "\n}\n"
}
