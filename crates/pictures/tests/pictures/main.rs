//! Each picture, read back and compared with what it should show.

mod game;
mod graph;
mod trace;

use lopper_formats::Document;
use lopper_limits::{Budget, Limits};
use lopper_rewrite::{Backend, Engine, Options, Watch};

/// A string with all that markup could mistake for its own, as it is written and as it prints.
const HOSTILE: &str = r#""</script><!--&amp;\"'\\n\u{1}é木]]>""#;

fn load(text: &str) -> Document {
    let document = lopper_formats::load_text("test.lop", text, &Default::default());
    document.unwrap_or_else(|errors| panic!("{}", errors.render(false)))
}

fn engine(document: &Document, max_steps: Option<u64>) -> Engine<'_> {
    let watch = document.game().ok().map(|game| Watch { function: game.payoff, record: false });
    let options = Options { backend: Backend::Reference, watch, ..Options::default() };
    let engine = Engine::new(
        document.program(),
        options,
        Budget::start(Limits { max_steps, ..Limits::default() }),
    );
    engine.count_system_steps();
    engine
}

/// A node of an SVG picture.
#[derive(Debug)]
struct Shape {
    tooltip: String,
    class: String,
    lines: Vec<String>,
}

fn texts(parent: roxmltree::Node<'_, '_>) -> Vec<String> {
    let texts = parent.descendants().filter(|it| it.has_tag_name("text"));
    texts.map(|it| it.text().unwrap_or_default().to_owned()).collect()
}

/// Fails unless the picture is well-formed XML.
fn shapes(svg: &str) -> Vec<Shape> {
    let xml = roxmltree::Document::parse(svg).unwrap();
    let shape = |group: roxmltree::Node<'_, '_>| {
        let title = group.first_element_child().filter(|it| it.has_tag_name("title"))?;
        Some(Shape {
            tooltip: title.text().unwrap_or_default().into(),
            class: title.next_sibling_element()?.attribute("class").unwrap_or_default().into(),
            lines: texts(group),
        })
    };
    xml.descendants().filter(|it| it.has_tag_name("g")).filter_map(shape).collect()
}

/// A picture as it is snapshotted.
fn without_style(svg: &str) -> String {
    let (before, rest) = svg.split_once("<style>").unwrap();
    format!("{before}{}", rest.split_once("</style>\n").unwrap().1)
}
