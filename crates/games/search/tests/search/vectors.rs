//! The leaves that each method reads, on trees whose answers were found independently.

use lopper_search::{Method, Options, Searcher, Turn};
use serde_json::Value;

use crate::algebras::{self, Operations};
use crate::game::{Graph, Vertex};

const METHODS: [(&str, Method); 6] = [
    ("exhaustive", Method::Exhaustive),
    ("tropical", Method::Tropical),
    ("alpha_beta", Method::AlphaBeta),
    ("ginsberg", Method::Ginsberg),
    ("lattice_weak", Method::LatticeWeak),
    ("lattice_strong", Method::LatticeStrong),
];

fn vectors() -> Vec<Value> {
    let mut file: Value =
        serde_json::from_str(include_str!("../../../../../tests/cli/solve/vectors.json")).unwrap();
    serde_json::from_value(file["vectors"].take()).unwrap()
}

/// Adds a tree in pre-order, and returns its root.
fn add(tree: &Value, vertices: &mut Vec<Vertex<u64>>) -> usize {
    let (root, payoff) = (vertices.len(), tree.as_u64().unwrap_or(0));
    let turn = if tree.get("O").is_some() { Turn::O } else { Turn::P };
    vertices.push(Vertex { turn, moves: Vec::new(), payoff });
    let children = tree.get("O").or(tree.get("P")).and_then(Value::as_array);
    vertices[root].moves = children.into_iter().flatten().map(|it| add(it, vertices)).collect();
    root
}

/// The value of a tree, and the numbers of the leaves read.
fn search(tree: &Value, algebra: &Operations<u64>, method: Method) -> (u64, Vec<usize>) {
    let mut vertices = Vec::new();
    add(tree, &mut vertices);
    let mut searcher = Searcher::new(Graph::new(vertices), algebra.clone(), Options::new(method));
    let value = searcher.solve(&0).unwrap().value;
    let Graph { vertices, read, .. } = searcher.arena();
    assert_eq!(searcher.stats().leaves, read.len() as u64);
    let number = |&leaf: &usize| vertices[..leaf].iter().filter(|it| it.moves.is_empty()).count();
    (value, read.iter().map(number).collect())
}

fn algebras(vector: &Value) -> [(&'static str, Operations<u64>); 3] {
    let sets = algebras::sets(vector["bits"].as_u64().unwrap());
    [("minmax", algebras::min_max()), ("minplus", algebras::min_plus()), ("powerset", sets)]
}

#[test]
fn each_method_reads_the_leaves_on_its_list() {
    let mut lists = 0;
    for vector in vectors() {
        for (key, algebra) in algebras(&vector) {
            for (name, method) in METHODS {
                let Some(expected) = vector[key]["leaves"].get(name) else { continue };
                let (value, read) = search(&vector["tree"], &algebra, method);
                assert_eq!(value, vector[key]["value"], "{} {key} {name}", vector["id"]);
                assert_eq!(Value::from(read), *expected, "{} {key} {name}", vector["id"]);
                lists += 1;
            }
        }
    }
    assert_eq!(lists, 217 * 14);
}

#[test]
fn the_gathered_cut_is_alpha_beta_on_lattices_and_beats_tropical_on_costs() {
    let (mut gathered, mut tropical) = (0, 0);
    for vector in vectors() {
        for (key, algebra) in algebras(&vector) {
            let (value, read) = search(&vector["tree"], &algebra, Method::Gathered);
            assert_eq!(value, vector[key]["value"]);
            let lists = &vector[key]["leaves"];
            if let Some(expected) = lists.get("alpha_beta") {
                assert_eq!(Value::from(read), *expected, "{} {key}", vector["id"]);
                continue;
            }
            let list = lists["tropical"].as_array().unwrap();
            assert!(read.iter().all(|&leaf| list.contains(&leaf.into())), "{}", vector["id"]);
            (gathered, tropical) = (gathered + read.len(), tropical + list.len());
        }
    }
    assert!(gathered < tropical);
}
