//! Grammars and tokens from text.

use lopper_bnf::{Lexer, Symbol};
use lopper_source::Source;

use crate::read;

/// The productions, one after the other.
fn listing(text: &str) -> Vec<String> {
    let grammar = &read(text).grammar;
    let name = |symbol: &Symbol| match *symbol {
        Symbol::Terminal(terminal) => format!(" {}", grammar[terminal]),
        Symbol::Nonterminal(nonterminal) => format!(" {}", grammar.name(nonterminal)),
    };
    let rules = grammar.nonterminals().flat_map(|it| grammar.productions(it).map(move |r| (it, r)));
    let line = |(left, right): (_, &[Symbol])| {
        format!("{} ::={}", grammar.name(left), String::from_iter(right.iter().map(name)))
    };
    rules.map(line).collect()
}

/// Each token, with the terminals that it can be.
fn tokens(grammar: &str, text: &str) -> Vec<String> {
    let grammar = &read(grammar).grammar;
    let tokens = Lexer::new(grammar).tokens(text).into_iter().map(|token| {
        let terminals = token.terminals.iter().map(|&it| format!(" {}", grammar[it]));
        format!("{}:{}", &text[token.span.range()], String::from_iter(terminals))
    });
    tokens.collect()
}

#[test]
fn every_spelling_reads_alike() {
    let plain = listing(r#"List ::= | List Ítem   Ítem ::= "'" | "\"" NAME"#);
    assert_eq!(
        plain,
        ["List ::=", "List ::= List Ítem", r#"Ítem ::= "'""#, r#"Ítem ::= "\"" NAME"#]
    );
    for other in [
        "<List> ::= ε | <List> <Ítem>; # why\n<Ítem> ::= '\\'' | '\"' <NAME>;",
        "\u{feff}List\t::= \"\"\r\nÍtem ::= \"'\" // why\r\nList ::= List Ítem Ítem::='\"'NAME",
    ] {
        assert_eq!(listing(other), plain);
    }
}

#[test]
fn a_rule_hides_a_class_of_the_same_name() {
    assert_eq!(tokens(r#"S ::= NUMBER  NUMBER ::= "1""#, "1 2"), [r#"1: "1""#, "2:"]);
}

#[test]
fn the_longest_literal_wins_but_splits_no_word() {
    let grammar = r#"S ::= "<" | "<=" | "<=>" | "if" | "end-if" | "0" | NUMBER | NAME"#;
    insta::assert_debug_snapshot!(tokens(grammar, "<=<<=> if iffy end-if end-iffy 0 07 7é \"a\""));
}

#[test]
fn strings_end_on_their_line() {
    let found = tokens("S ::= STRING", "\"a \\\" b\"\"\" \"c\n\"d\\\\\"");
    let wanted = [r#""a \" b": STRING"#, r#""": STRING"#, "\":", "c:", r#""d\\": STRING"#];
    assert_eq!(found, wanted);
}

#[test]
fn mistakes_are_explained() {
    let doubling: String = (0..70).map(|n| format!("A{n} ::= A{0} A{0}\n", n + 1)).collect();
    let cases = [
        "",
        "E = NUMBER",
        "E ::= E + E",
        "E ::= NUMBER\nF -> E",
        "E ::= \"(\" E*",
        "E ::= \"a\n | 'b c'",
        "Expr ::= Expt | NUMBR | if",
        "E ::= \"(\" E \")\"",
        "E ::= NAME | F | NAME\nF ::= F",
        &(doubling + "A70 ::= NAME"),
    ];
    let explain = |text: &&str| {
        let read = lopper_bnf::read(&Source::new("test.bnf", *text).unwrap(), None);
        read.map_or_else(|errors| errors, |file| file.warnings).render(false)
    };
    insta::assert_snapshot!(cases.iter().map(explain).collect::<Vec<_>>().join("\n"));
}
