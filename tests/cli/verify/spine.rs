//! The spine rules read the leaves that Figure 1 does.

use lopper_formats::Document;
use lopper_language::Options;
use lopper_limits::{Budget, Limits};
use lopper_rewrite::{Backend, Engine, Memo, Watch};
use lopper_solve::Ending;
use serde_json::Value;

use super::list;

/// A tree as a position of `game/json_tree`, whose leaves are numbered from `next` on.
fn position(tree: &Value, next: &mut usize) -> String {
    let Some((turn, children)) = tree.as_object().and_then(|node| node.iter().next()) else {
        *next += 1;
        return format!("Leaf({}, {tree})", *next - 1);
    };
    let children: Vec<_> = list(children).iter().map(|child| position(child, next)).collect();
    format!("Node({turn}, [{}])", children.join(", "))
}

/// The value that `system` reaches from `start`, and the leaves that it reads.
fn solve(document: &Document, engine: &Engine<'_>, system: &str, start: &str) -> (Value, Value) {
    let (names, system) = (document.game().unwrap(), document.system(system).unwrap());
    let earlier = engine.watched_calls() as usize;
    let start = engine.normalise(&document.query("start", start, None).unwrap()).unwrap();
    let Ok(Ending::Value(value)) = lopper_solve::solve(engine, system, names.val, start) else {
        panic!("no value");
    };
    let leaves = &engine.watched_arguments()[earlier..];
    (value.as_small_int().into(), leaves.iter().map(|leaf| leaf.arg(0).as_small_int()).collect())
}

#[test]
fn the_spine_rules_read_the_leaves_of_the_vectors() {
    let vectors: Value = serde_json::from_str(include_str!("../solve/vectors.json")).unwrap();
    for (key, algebra) in [("minmax", "min_max"), ("minplus", "min_plus"), ("powerset", "sets")] {
        let options = Options { algebra: Some(algebra.into()), ..Options::default() };
        let text = "import spine import game/json_tree";
        let document = lopper_formats::load_text("test.lop", text, &options).unwrap();
        let watch = Some(Watch { function: document.game().unwrap().payoff, record: true });
        let options = lopper_rewrite::Options {
            watch,
            backend: Backend::Reference,
            memo: Memo::Off,
            ..Default::default()
        };
        let engine = Engine::new(document.program(), options, Budget::start(Limits::default()));
        for vector in list(&vectors["vectors"]) {
            let root = format!("Pos({})", position(&vector["tree"], &mut 0));
            let top = (1 << vector["bits"].as_u64().unwrap()) - 1;
            let starts = match algebra {
                "sets" => [root.clone(), format!("Prod([Val(0), {root}])")]
                    .map(|inner| format!("Sum([Val({top}), {inner}])")),
                _ => [root.clone(), root],
            };
            for (algorithm, start) in ["tropical", "alpha_beta"].into_iter().zip(starts) {
                let Some(leaves) = vector[key]["leaves"].get(algorithm) else { continue };
                let expected = (vector[key]["value"].clone(), leaves.clone());
                let found = solve(&document, &engine, &format!("spine_{algorithm}"), &start);
                assert_eq!(found, expected, "{} {algebra} {algorithm}", vector["id"]);
            }
        }
    }
}
