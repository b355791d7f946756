//! What the commands make of lambdas, `match`, records, tuples and `in`: only the user's own words.

use insta::assert_snapshot;

use super::Folder;
use crate::binary;

const FILE: &str = r#"
data Tree = Leaf(weight: Int) | Node(children: List(Tree))

fun total(Tree, Int) -> Int
  | total(Leaf(n), k) = n * k
  | total(Node(ts), k) = sum(map(|t| total(t, k), ts))
fun depth(List(Int)) -> Int
  | depth(xs) = match xs { [] => 0, [_, ..rest] => 1 + depth(rest) }
fun gap(Option(Int)) -> Int
  | gap(o) = match o { Some(n) when n > 0 => n, None => 0 }
fun heavy(Tree) -> Bool
  | heavy(t) = t.weight > 9
fun spin(Int) -> Int
  | spin(n) = (|m| spin(m + n))(0)
fun stays(List(Tree)) -> Int
  | stays(ts) = sum(map(|_| stays(ts), ts))
fun positive(List((Int, Bool))) -> Int
  | positive(ps) = n when (n, true) in ps, n > 0
fun flip((Bool, Bool)) -> (Bool, Bool)
  | flip((a, b)) = (b, !a)

data Pick = From(List(Int)) | Took((Int, List(Int)))
system pick
  | take: From(xs) => Took((x, filter(|y| y != x, xs))) when x in xs

claim dense(a: String): !("a" < a && a < "b")
claim first(xs: List(Int), n: Int): positive([(1, true), (n, true)]) == n when n > 0
claim doubling(n: Int): shift_left(n, 1) == n + 1
"#;

/// What the commands print, each after its line and its status.
fn transcript(commands: &[(&str, &str)]) -> String {
    let folder = Folder::new(&[("a.lop", FILE)]);
    let run = |&(line, input): &(&str, &str)| {
        let ran = binary::run(&folder.0, line, input);
        let [out, errors] = [&ran.stdout, &ran.stderr].map(|it| String::from_utf8_lossy(it));
        format!("$ lopper {line}\n{input}? {}\n{out}{errors}", ran.status.code().unwrap())
    };
    commands.iter().map(run).collect::<Vec<_>>().join("\n")
}

#[test]
fn commands_keep_the_spelling() {
    let script = "\
:rules total
:rules Tree
:rules pick
:why gap(Some(0))
:why heavy(?t)
:why positive([(0, true), (1, false)])
:why positive([])
:type |(a, b)| (b, a)
:calls let k = 2 in map(|x| match x { 0 => k, _ => x }, [0])
:step 9
";
    assert_snapshot!(transcript(&[
        ("repl a.lop", script),
        ("run a.lop -e 'let k = 1 in |x| x + k' -e 'gap(Some(0))'", ""),
        ("run a.lop -e 'spin(1)' --max-steps 1000", ""),
        ("explore a.lop 'From([1, 2, 2])'", ""),
        ("latex a.lop", ""),
        ("convert a.lop --to ari", ""),
    ]));
}

#[test]
fn check_sees_what_a_function_holds() {
    let folder = Folder::new(&[("a.lop", FILE)]);
    let ran = folder.run("check a.lop --cases 200");
    for function in ["total", "depth", "flip"] {
        assert_eq!(["termination", "coverage"].map(|it| ran.verdict(function, it)), ["proved"; 2]);
    }
    assert_ne!(ran.verdict("spin", "termination"), "proved");
    assert_ne!(ran.verdict("stays", "termination"), "proved");
    let partial = ["gap", "heavy", "positive"].map(|it| (it, "coverage"));
    for (subject, name) in
        partial.into_iter().chain(["dense", "first", "doubling"].map(|it| ("", it)))
    {
        assert_eq!(ran.verdict(subject, name), "refuted", "{subject} {name}");
        folder.replay(ran.finding(subject, name));
    }
    let is_named = |it: &str| FILE.contains(&format!("fun {it}("));
    assert!(ran.findings().filter_map(|it| it["function"].as_str()).all(is_named));
}

#[test]
fn lambdas_that_differ_only_in_what_a_capture_is_called_are_one() {
    let text = "data S = A(Int) | F((Int) -> Int)
        system s | p: A(n) => F(|x| x + n) | q: A(m) => F(|x| x + m)";
    let ran = Folder::new(&[("a.lop", text)]).run("explore a.lop 'A(1)'");
    assert_eq!(ran.json["normal_forms"], serde_json::json!(["F(|x| x + 1)"]));
}

#[test]
fn an_applied_lambda_keeps_its_brackets_in_latex() {
    let text = "data N = N(Int) system s | r: N(a) => N((|k| k * 2)(a))";
    let ran = Folder::new(&[("a.lop", text)]).run("latex a.lop");
    let latex = ran.json["latex"].as_str().unwrap();
    assert!(latex.contains(r"\texttt{(") && latex.contains("2)(a)}"), "{latex}");
}
