//! REC specifications and JSON trees.

use lopper_formats::load_text;
use lopper_language::Options;
use lopper_signature::Role;
use lopper_source::Format;

use crate::{definition, load, load_files, typed, with_algebra};

#[test]
fn rec_files_share_their_declarations() {
    let main = "# first\r\nREC-SPEC Main : NAT lib Nat # includes\r\nVARS\r\n\tX' : Nat\r\nRULES\r\n\
                  f (X'; O\"1) -> X' if X' = O\"1 and-if (X') <> s (d0)\r\nEVAL\r\n f (d0, d0)\r\nEND-SPEC";
    let nat = "REC-SPEC Nat\nSORTS\nNat\nCONS\nd0 : -> Nat\ns : Nat -> Nat\nEVAL\nd0\nEND-SPEC";
    let lib = "REC-SPEC Lib\nOPNS\nf : Nat Nat -> Nat\nVARS\nO\"1 : Nat\nEND-SPEC";
    let files = [("main.rec", main), ("Nat.rec", nat), ("lib.rec", lib)];
    let document = load_files(&files, |_| Options::default()).unwrap();
    assert_eq!((document.format(), document.commands().len()), (Format::Rec, 1));
    assert!(definition(&document, "f").ends_with("f(X', O\"1) = X' when X' == O\"1, X' != s(d0)"));
    assert_eq!(typed(&document, " s (d0) "), "s(d0) : Nat");
}

#[test]
fn rec_names_may_be_overloaded_and_constructors_may_head_rules() {
    let text = "REC-SPEC A\nSORTS\nN L\nCONS\n0 : -> N\n0 : -> L\ns : N -> N\n+ : N L -> L\n\
                OPNS\n+ : N N -> N\nlen : L -> N\nVARS\nX : N\nRULES\ns(s(X)) -> X\nEND-SPEC";
    let document = load("a.rec", text);
    assert_eq!(typed(&document, "+(0, len(+(0, 0)))"), "+(0, len(+(0, 0))) : N");
    let successor = document.function("s").unwrap();
    assert_eq!(document.program().signature()[successor].role, Role::InertFunction);
}

#[test]
#[cfg(unix)]
fn a_meta_block_runs_when_asked() {
    let text = "REC-SPEC A\nSORTS\nN\nCONS\nx0 : -> N\nx1 : -> N\nEVAL\nMETA\nfunction name(n) {\n\
                return \"x\" n % 2 # }\n}\nfor (i = 0; i < 5; i++) print name(i)\nEND-META\nx0\nEND-SPEC";
    let options = Options { run_meta: true, ..Options::default() };
    assert_eq!(load_text("a.rec", text, &options).unwrap().commands().len(), 6);
}

#[test]
fn json_arrays_alternate_and_leaves_are_numbered() {
    let big = "9".repeat(400);
    let document =
        load("a.json", &format!(r#"[[1, {{"O": [[-{big}]]}}], {{"\u0050": ["2 + 3"]}}]"#));
    let tree = format!(
        "Node(P, [Node(O, [Leaf(0, 1), Node(O, [Node(P, [Leaf(1, -{big})])])]), Node(P, [Leaf(2, 2 + 3)])])"
    );
    assert_eq!(
        definition(&document, "start"),
        format!("fun start() -> Position\n  | start() = {tree}")
    );
    assert_eq!(document.game().unwrap().start, document.function("start"));
    assert!(definition(&load("a.json", "7"), "start").ends_with("= Leaf(0, 7)"));
}

#[test]
fn json_leaves_have_the_algebras_type() {
    let words =
        "type Value = String\nfun plus(Value, Value) -> Value\nfun times(Value, Value) -> Value";
    let with_words = |tree| {
        let options =
            |folder: &std::path::Path| with_algebra(folder.join("w.lop").to_str().unwrap());
        load_files(&[("a.json", tree), ("w.lop", words)], options)
    };
    let document = with_words(r#"["let a = \"x\" in a", "let b = \"y\" in b"]"#).unwrap();
    let leaves = r#"[Leaf(0, let a = "x" in a), Leaf(1, let b = "y" in b)])"#;
    assert!(definition(&document, "start").ends_with(leaves));
    assert!(with_words("[1]").unwrap_err().contains("the algebra's values are `String`"));
}
