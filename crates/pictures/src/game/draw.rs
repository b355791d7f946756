//! A game tree as SVG: from the top down, or from left to right if that would be too wide.

use lopper_heap::Term;
use lopper_language::Typesetter;
use lopper_program::Program;

use super::algebra::Operator;
use super::tree::{Fate, Node, NodeId, Tree};
use crate::layout::{Direction, Point, Size, tidy};
use crate::svg::{Caption, Drawing, Font, Swatch};
use crate::text::{clip, grouped};

const COLUMNS: usize = 28;
const MAX_WIDTH: f64 = 1500.0;
const HEIGHT: f64 = 26.0;
const LINE_HEIGHT: f64 = 14.0;
const TAG_HEIGHT: f64 = 17.0;
/// Between a tag and its node.
const TAG_GAP: f64 = 5.0;

pub struct Artist<'a, 'p> {
    pub tree: &'a Tree<'p>,
    pub program: &'a Program,
    pub printer: Typesetter<'a>,
    pub shows_positions: bool,
}

/// A node, ready to be placed.
struct Figure<'a> {
    node: &'a Node,
    /// Its place among the figures.
    parent: Option<usize>,
    value: String,
    /// Lines of small print under the value.
    details: Vec<String>,
    /// The rule that pruned it.
    tag: Option<String>,
    size: Size,
}

impl Figure<'_> {
    fn is_grey(&self) -> bool {
        matches!(self.node.fate, Fate::Pruned(_) | Fate::Unseen | Fate::Waiting)
    }

    fn tag_size(&self) -> Size {
        let size = |tag: &String| Size { width: Font::Small.width(tag) + 10.0, height: TAG_HEIGHT };
        self.tag.as_ref().map(size).unwrap_or_default()
    }
}

/// One level of the tree, measured across: edges come in at `entry`, and pass the tags to `top`.
#[derive(Clone, Copy, Default)]
struct Level {
    entry: f64,
    top: f64,
    bottom: f64,
}

struct Plan {
    direction: Direction,
    /// By figure.
    centres: Vec<f64>,
    levels: Vec<Level>,
    size: Size,
}

impl Plan {
    fn new(figures: &[Figure<'_>], direction: Direction) -> Self {
        let breadth =
            |it: &Figure<'_>| direction.split(it.size).0.max(direction.split(it.tag_size()).0);
        let node = |it: &Figure<'_>| tidy::Node { parent: it.parent, breadth: breadth(it) };
        let gap = if direction == Direction::Down { 8.0 } else { 4.0 };
        let centres = tidy::place(&figures.iter().map(node).collect::<Vec<_>>(), gap);

        // For each level, the room that its edges, its tags and its nodes need.
        let depth = figures.iter().map(|it| it.node.depth).max().unwrap_or(0);
        let mut needs = vec![[0.0_f64; 3]; depth + 1];
        for (figure, centre) in figures.iter().zip(&centres) {
            let run = figure.parent.map(|parent| (centre - centres[parent]).abs());
            let edge = run.map_or(0.0, |run| (run / 5.0).clamp(32.0, 150.0));
            let tag =
                figure.tag.as_ref().map_or(0.0, |_| direction.split(figure.tag_size()).1 + TAG_GAP);
            let own = [edge, tag, direction.split(figure.size).1];
            needs[figure.node.depth]
                .iter_mut()
                .zip(own)
                .for_each(|(most, it)| *most = most.max(it));
        }
        let mut across = 0.0;
        let level = |[edge, tag, node]: [f64; 3]| {
            let entry = across + edge;
            across = entry + tag + node;
            Level { entry, top: entry + tag, bottom: across }
        };
        let levels = needs.into_iter().map(level).collect();
        let ends = figures.iter().zip(&centres).map(|(it, centre)| centre + breadth(it) / 2.0);
        let corner = direction.point(ends.fold(0.0, f64::max), across);
        Self { direction, centres, levels, size: Size { width: corner.x, height: corner.y } }
    }

    fn edge(&self, figures: &[Figure<'_>], parent: usize, child: usize) -> String {
        let point = |along, across| self.direction.point(along, across);
        let [above, below] = [parent, child].map(|it| self.levels[figures[it].node.depth]);
        let (from, to) = (self.centres[parent], self.centres[child]);
        let rim = above.top + self.direction.split(figures[parent].size).1;
        let middle = (above.bottom + below.entry) / 2.0;
        let controls = format!("{} {}", point(from, middle), point(to, middle));
        format!(
            "M{}C{controls} {}L{}",
            point(from, rim),
            point(to, below.entry),
            point(to, below.top)
        )
    }
}

impl<'a> Artist<'a, '_> {
    pub fn svg(&self, heading: String, notes: Vec<String>) -> String {
        let figures = self.figures();
        let mut plan = Plan::new(&figures, Direction::Down);
        if plan.size.width > MAX_WIDTH {
            let turned = Plan::new(&figures, Direction::Right);
            plan = if turned.size.width < plan.size.width { turned } else { plan };
        }
        let mut drawing = Drawing::default();
        // The best line goes over the others.
        for is_best in [false, true] {
            for (index, figure) in
                figures.iter().enumerate().filter(|it| it.1.node.is_best == is_best)
            {
                let Some(parent) = figure.parent else { continue };
                let class = match is_best {
                    true => "best",
                    false if figure.is_grey() => "grey",
                    false => "",
                };
                drawing.path(class, &plan.edge(&figures, parent, index));
            }
        }
        for (figure, &along) in figures.iter().zip(&plan.centres) {
            let top = plan.levels[figure.node.depth].top;
            let across = |size| plan.direction.split(size).1 / 2.0;
            let centre = plan.direction.point(along, top + across(figure.size));
            let tag = plan.direction.point(along, top - TAG_GAP - across(figure.tag_size()));
            drawing.group(&self.tooltip(figure.node), |it| draw_node(it, figure, centre, tag));
        }
        drawing.sheet(plan.size, &Caption { heading, notes, legend: legend(&figures) })
    }

    /// In pre-order.
    fn figures(&self) -> Vec<Figure<'a>> {
        let (mut figures, mut ancestors) = (Vec::new(), Vec::new());
        for id in self.tree.shown() {
            ancestors.truncate(self.tree[id].depth);
            figures.push(self.figure(id, ancestors.last().copied()));
            ancestors.push(figures.len() - 1);
        }
        figures
    }

    fn figure(&self, id: NodeId, parent: Option<usize>) -> Figure<'a> {
        let (node, is_leaf) = (&self.tree[id], self.tree.shown_children(id).is_empty());
        let short = |term: &Term| clip(&self.printer.brief(term), COLUMNS);
        let position = node.position.as_ref().filter(|_| self.shows_positions).map(short);
        let value = bounds(node, short).unwrap_or_else(|| {
            match node.fate {
                Fate::Pruned(_) | Fate::Unseen | Fate::Waiting
                    if !is_leaf || position.is_some() =>
                {
                    ""
                }
                Fate::Pruned(_) | Fate::Unseen | Fate::Waiting => "…",
                Fate::Given | Fate::Evaluated(_) | Fate::Expanded => "?",
            }
            .into()
        });
        let kind = match (node.operator, node.fate) {
            (Some(Operator::Other(symbol)), _) => {
                Some(clip(self.printer.plain().name(symbol), COLUMNS))
            }
            (_, Fate::Given) => Some("given".into()),
            _ => None,
        };
        let hidden = (is_leaf && node.descendants > 0)
            .then(|| format!("+{} below", grouped(node.descendants)));
        let details: Vec<String> = [kind, position, hidden].into_iter().flatten().collect();
        let tag = match node.fate {
            Fate::Pruned(rule) => Some(clip(&self.program[rule].name, COLUMNS)),
            _ => None,
        };
        let widest = details
            .iter()
            .map(|it| Font::Small.width(it))
            .fold(Font::Normal.width(&value), f64::max);
        let lines = details.len() + usize::from(!value.is_empty());
        let (least, padding) = if node.operator.is_some() { (38.0, 18.0) } else { (HEIGHT, 12.0) };
        let height = HEIGHT + LINE_HEIGHT * lines.saturating_sub(1) as f64;
        let size = Size { width: (widest + padding).max(least), height };
        Figure { node, parent, value, details, tag, size }
    }

    fn tooltip(&self, node: &Node) -> Vec<String> {
        let brief = |term: &Term| self.printer.brief(term);
        let fate = match node.fate {
            Fate::Waiting => Some("not reached".into()),
            Fate::Evaluated(rule) => Some(format!("evaluated by {}", self.program[rule].name)),
            Fate::Pruned(rule) => Some(format!("pruned by {}", self.program[rule].name)),
            Fate::Unseen => Some("under a pruned branch".into()),
            Fate::Given | Fate::Expanded => None,
        };
        let value = bounds(node, brief).map(|value| format!("value {value}"));
        let returned = node.returned.as_ref().filter(|&it| node.bounds.exact() != Some(it));
        let returned = returned.map(|it| format!("the rules returned {}", brief(it)));
        [node.position.as_ref().map(brief), value, returned, fate].into_iter().flatten().collect()
    }
}

fn bounds(node: &Node, text: impl Fn(&Term) -> String) -> Option<String> {
    let bounds = &node.bounds;
    let known = bounds.exact().map(&text).or_else(|| match (&bounds.lower, &bounds.upper) {
        (Some(lower), Some(upper)) => Some(format!("≥ {}, ≤ {}", text(lower), text(upper))),
        (Some(lower), None) => Some(format!("≥ {}", text(lower))),
        (None, Some(upper)) => Some(format!("≤ {}", text(upper))),
        (None, None) => None,
    });
    Some(known? + if node.is_assumed { "†" } else { "" })
}

fn draw_node(drawing: &mut Drawing, figure: &Figure<'_>, centre: Point, tag: Point) {
    let (colour, radius) = match figure.node.operator {
        Some(Operator::Sum) => ("blue", HEIGHT / 2.0),
        Some(Operator::Prod) => ("amber", 2.0),
        Some(Operator::Other(_)) | None => ("", 6.0),
    };
    let ink = if figure.is_grey() { "grey" } else { "" };
    let best = if figure.node.is_best { "best" } else { "" };
    let class = format!("{} {best}", if figure.is_grey() { ink } else { colour });
    drawing.rect(&class, centre, figure.size, radius);
    let mut line = centre.moved(0.0, (HEIGHT - figure.size.height) / 2.0);
    if !figure.value.is_empty() {
        drawing.text(ink, line, &figure.value);
        line.y += LINE_HEIGHT;
    }
    for detail in &figure.details {
        drawing.text(&format!("small {ink}"), line, detail);
        line.y += LINE_HEIGHT;
    }
    if let Some(rule) = &figure.tag {
        drawing.rect("red", tag, figure.tag_size(), 4.0);
        drawing.text("red", tag.moved(0.0, -0.8), rule);
    }
}

fn legend(figures: &[Figure<'_>]) -> Vec<(Swatch, &'static str)> {
    let any = |test: fn(&Node) -> bool| figures.iter().any(|it| test(it.node));
    let entries = [
        (any(|it| it.operator == Some(Operator::Sum)), Swatch::Pill("blue"), "P to move"),
        (any(|it| it.operator == Some(Operator::Prod)), Swatch::Box("amber"), "O to move"),
        (any(|it| it.is_best), Swatch::Line("best"), "best line"),
        (figures.iter().any(Figure::is_grey), Swatch::Box("grey"), "never read"),
        (any(|it| matches!(it.fate, Fate::Pruned(_))), Swatch::Box("red"), "pruned by"),
    ];
    entries.into_iter().filter(|it| it.0).map(|(_, swatch, meaning)| (swatch, meaning)).collect()
}
