//! The lists of `vectors.json`, through the command. `lopper-search` checks all of them directly.

use serde_json::Value;

use super::{report, scratch};

const SEARCHES: [&str; 6] =
    ["exhaustive", "tropical", "alpha_beta", "ginsberg", "lattice_weak", "lattice_strong"];

fn powerset(bits: u64) -> String {
    let all = (1 << bits) - 1;
    format!(
        "type Value = Int
        fun plus(Value, Value) -> Value | plus(a, b) = bit_and(a, b)
        fun times(Value, Value) -> Value | times(a, b) = bit_or(a, b)
        fun zero() -> Value | zero() = {all}
        fun one() -> Value | one() = 0
        fun valid(Value) -> Bool | valid(set) = 0 <= set && set <= {all}"
    )
}

#[test]
fn each_search_reads_the_leaves_on_its_list() {
    let file: Value = serde_json::from_str(include_str!("vectors.json")).unwrap();
    let tells_apart = |vector: &&Value| {
        let lists = &vector["powerset"]["leaves"];
        lists["ginsberg"] != lists["lattice_weak"]
            && lists["lattice_weak"] != lists["lattice_strong"]
    };
    let vectors: Vec<_> = file["vectors"].as_array().unwrap().iter().filter(tells_apart).collect();
    for vector in &vectors[..2] {
        let tree = scratch(".json", &vector["tree"].to_string());
        let sets = scratch(".lop", &powerset(vector["bits"].as_u64().unwrap()));
        let algebras =
            [("minmax", "min_max"), ("minplus", "min_plus"), ("powerset", sets.to_str().unwrap())];
        for ((key, algebra), search) in
            algebras.into_iter().flat_map(|it| SEARCHES.map(|name| (it, name)))
        {
            let Some(list) = vector[key]["leaves"].get(search) else { continue };
            let line = format!("'{}' --algebra '{algebra}' --search {search}", tree.display());
            let found = report(&line, 0);
            assert_eq!(found["value"], vector[key]["value"].to_string(), "{line}");
            assert_eq!(found["visited"], *list, "{line}");
            assert_eq!(found["leaves"], list.as_array().unwrap().len(), "{line}");
        }
    }
}
