//! Contexts, on every backend.

use serde_json::json;

use super::Folder;

const FILE: &str = "
    data T = N(Int) | Add(T, T) | Box(T) | All(List(T)) | Find(Int, T)
    context E(T) | hole | Add(E[hole], _) | Add(N(_), E[hole]) | All(Args[hole])
    context Args(List(T), T) | [E[hole], .._] | [N(_), ..Args[hole]]
    system free | add: Add(N(a), N(b)) => N(a + b)
    system inside extends free in E
    system mixed extends inside | open: Box(x) => x
    system search
      | find: Find(n, E[N(n)]) => E[N(0)]
      | swap: Box(Add(E[Box(x)], E'[Box(y)])) => Add(E[y], E'[x])

    // The same strategy as `inside`, with no context.
    fun next(T) -> Option(T)
      | next(Add(N(a), N(b))) = Some(N(a + b))
      | next(Add(N(a), y)) = Some(Add(N(a), z)) when let Some(z) = next(y)
      | next(Add(x, y)) = Some(Add(z, y)) when let Some(z) = next(x)
      | next(All([N(n), ..xs])) = Some(All([N(n), ..ys])) when let Some(All(ys)) = next(All(xs))
      | next(All([x, ..xs])) = Some(All([y, ..xs])) when let Some(y) = next(x)
      | next(_) = None
    fun last(T) -> T
      | last(t) = last(u) when let Some(u) = next(t)
      | last(t) = t
    fun is_last(T) -> Bool | is_last(t) = next(t) == None
    claim sound: inside preserves last
    claim complete: inside ends_in is_last
    claim one_step: inside has determinism";

#[test]
fn a_context_does_what_a_function_would() {
    let folder = Folder::new(&[("a.lop", FILE)]);
    for engine in ["reference", "eager"] {
        let ran = folder.run(&format!("check a.lop --system inside --engine {engine} --cases 300"));
        assert_eq!((ran.status, &ran.json["verdict"]), (0, &json!("tested")), "{:#}", ran.json);
    }
}

#[test]
fn trace_and_explore_step_only_where_a_context_allows() {
    let folder = Folder::new(&[("a.lop", FILE)]);
    let sum = "Add(N(1), N(2))";
    for (system, term, end) in [
        (
            "inside",
            format!("All([{sum}, {sum}, Box({sum}), {sum}])"),
            format!("All([N(3), N(3), Box({sum}), {sum}])"),
        ),
        ("mixed", format!("Add(Box({sum}), Box(Box({sum})))"), "N(6)".into()),
        ("mixed", format!("Find(0, Box({sum}))"), format!("Find(0, {sum})")),
        ("search", format!("Find(2, {sum})"), "Add(N(1), N(0))".into()),
        ("search", "Box(Add(Box(N(1)), All([Box(N(2))])))".into(), "Add(N(2), All([N(1)]))".into()),
    ] {
        for engine in ["reference", "eager"] {
            let run = |command| {
                folder
                    .run(&format!("{command} a.lop '{term}' --system {system} --engine {engine}"))
                    .json
            };
            assert_eq!(run("explore")["normal_forms"], json!([end]));
            assert_eq!(run("trace")["steps"].as_array().unwrap().last().unwrap()["term"], end);
        }
    }
}
