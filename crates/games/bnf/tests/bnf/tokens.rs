//! Tokens: those built in, those that a grammar defines, and what lies between them.

use lopper_bnf::{Lexer, Measure, Options, Wanted};
use lopper_limits::{Budget, Limit, Limits};

use crate::{
    JSON, chart, check, cost, edit_distance, read, read_as, repaired, trees, try_read, with_problem,
};

/// Each token, with the terminals that it can be.
fn tokens(grammar: &str, text: &str) -> Vec<String> {
    let file = read(grammar);
    let tokens =
        Lexer::new(&file).tokens(text, &Budget::default()).unwrap().into_iter().map(|token| {
            let terminals = token.terminals.iter().map(|&it| format!(" {}", file.grammar[it]));
            format!("{}:{}", &text[token.span.range()], String::from_iter(terminals))
        });
    tokens.collect()
}

#[test]
fn a_rule_hides_a_class_of_the_same_name() {
    assert_eq!(tokens(r#"S ::= NUMBER  NUMBER ::= "1""#, "1 2"), [r#"1: "1""#, "2:"]);
}

#[test]
fn the_longest_literal_wins_but_splits_no_word() {
    let grammar = r#"S ::= "<" | "<=" | "<=>" | "if" | "end-if" | "0" | NUMBER | NAME"#;
    let text = "<=<<=> if iffy end-if end-iffy 0 07 7é \"a\" my_var";
    insta::assert_debug_snapshot!(tokens(grammar, text));
}

#[test]
fn a_keyword_is_reserved_under_any_start_symbol() {
    let options = Options { start: Some("E".into()), ..Options::default() };
    check(&try_read("bnf", "S ::= 'let' E  E ::= NAME", &options).unwrap(), &["x"], &["let"]);
}

#[test]
fn strings_end_on_their_line() {
    let found = tokens("S ::= STRING", "\"a \\\" b\"\"\" \"c\n\"d\\\\\"");
    let wanted = [r#""a \" b": STRING"#, r#""": STRING"#, "\":", "c:", r#""d\\": STRING"#];
    assert_eq!(found, wanted);
}

const DIGITS: &str =
    "<number> ::= <digit> | <number> <digit>\n<digit> ::= '0' | '1' | '2' | '3' | '4'\n";

#[test]
fn a_rule_that_spells_is_one_token() {
    check(&read(DIGITS), &["42", "42\n"], &["4 2", "", "4x"]);
    let sums = read(&format!(
        "<sum> ::= <real> | <sum> '+' <real>\n<real> ::= <number> ['.' <number>]\n{DIGITS}"
    ));
    check(&sums, &["12+3.4", " 1 + 2 "], &["1 2", "1 . 2"]);
    assert_eq!(trees(&sums, "12 + 3"), [r#"sum(sum(real("12")), "+", real("3"))"#]);
    assert_eq!(cost(&sums, "1234 4321"), 1);
    check(&read(&format!("{DIGITS}%token digit")), &["4 2"], &[]);
}

#[test]
fn single_characters_need_no_blanks_but_may_have_them() {
    let grammar =
        "S ::= 'let' Var '=' Var | Var '+' Var  Var ::= 'a'|'b'|'c'|'d'|'e'|'f'|'g'|'h'|'i'";
    check(&read(grammar), &["let a = b", "a+b", "a + b"], &["ab"]);
}

#[test]
fn an_inferred_token_ends_wherever_the_grammar_needs_it_to() {
    let grammar = "e ::= n | e '-' n | '(' e ')' | word 's'  n ::= '-'? [0-9]+  word ::= [a-z]+";
    check(&read(grammar), &["1-2", "(1 - -2-3)", "(cats) - 1"], &["1 2", "cat"]);
    assert_eq!(cost(&read(grammar), "(1-2-3-4"), 1);
}

#[test]
fn a_keyword_may_be_a_name_but_a_repair_does_not_make_it_one() {
    let file = read("s ::= 'let' name '=' name  name ::= [a-z]+");
    assert_eq!((cost(&file, "let let = y"), repaired(&file, "let = y").as_str()), (0, "let x = y"));
}

#[test]
fn a_grammar_that_places_blanks_gets_no_others() {
    let grammar = "list ::= '[' ws (word ws)* ']'  word ::= [a-z]+ | list  ws ::= ' '*";
    check(&read(grammar), &["[ a  [b]]"], &[" []", "[a\tb]"]);
    let grammar = "node ::= '<' [a-z]+ '>' (text | node)* '</>'  text ::= [^<]+";
    check(&read(grammar), &["<a> x <b></> </>"], &["< a></>"]);
}

#[test]
fn comments_are_skipped() {
    let sum = "S ::= NUMBER ('+' NUMBER | '/' NUMBER)*\n";
    let (valid, invalid) =
        (["1 /* a */ + /* * */ 2 // b", "1/2"], ["1 /* a */ + */ + 2", "1 + // 2"]);
    let comments = "'//' [^#xA]* | '/*' ([^*] | '*'+ [^*/])* '*'+ '/'";
    for declaration in [format!("%skip {comments}"), format!("comment ::= {comments}")] {
        check(&read(&format!("{sum}{declaration}")), &valid, &invalid);
    }
    let options = Options { skips: vec![r"//.*|/\*(?s:.)*?\*/".into()], ..Options::default() };
    check(&try_read("bnf", sum, &options).unwrap(), &valid, &invalid);
    // No other cut may end a comment early.
    check(&read("S ::= w '=' w  w ::= [a-z]+\n%skip '#' [^#xA]*"), &["a = b # c"], &["a = # c"]);
}

#[test]
fn a_flag_spells_a_token() {
    let options = Options { tokens: vec!["HEX=0x[0-9a-f]+".into()], ..Options::default() };
    let file = try_read("y", "%token HEX\n%%\ns: HEX | s '+' HEX;", &options).unwrap();
    check(&file, &["0x1f + 0x2"], &["hex", "0x1f +"]);
    assert_eq!(trees(&file, "0xa"), [r#"s(HEX("0xa"))"#]);
}

#[test]
fn the_json_grammar_is_exact() {
    let valid = [r#"{"a\u00e9\n/": [-0.5e+10, 1E2, true, null, {}]}"#, " \t0\r\n", "\"\u{7f}é\""];
    let invalid = [
        "[1 . 5]",
        "007",
        "-",
        "- 1",
        "1.",
        ".5",
        "+1",
        "1e",
        "[1,]",
        r#""\x""#,
        r#""\u12""#,
        "\"\t\"",
        "\u{a0}1",
        "\u{c}1",
        "True",
        "[truefalse]",
        "",
        "'a'",
    ];
    check(&read(JSON), &valid, &invalid);
    assert_eq!(cost(&read(JSON), r#"["a \x b c"]"#), 1);
}

#[test]
fn a_repair_keeps_its_tokens_apart() {
    let file = read_as("ebnf", "s ::= n '.' n  n ::= [0-9]+ ('.' [0-9]+)?\n%token n");
    assert_eq!(repaired(&file, "1."), "1. 0");
}

#[test]
fn comments_that_never_end_take_linear_time() {
    let file = read(r"S ::= ('/' | '*' | 'a')*  %skip /\/\*.*?\*\//");
    assert_eq!(
        Lexer::new(&file).tokens(&"/*a".repeat(30_000), &Budget::default()).unwrap().len(),
        90_000
    );
}

#[test]
fn a_limit_on_the_search_for_cuts_leaves_the_cost_in_doubt() {
    let (file, text) = (read("s ::= ('x' n n '!')*  n ::= [0-9]+"), "x12!".repeat(50));
    let budget = Budget::start(Limits { max_steps: Some(100), ..Limits::default() });
    let cut = Lexer::new(&file).best_cut(&text, Measure::Edits, &budget);
    let stopped = cut.stopped(50).unwrap();
    assert_eq!((cut.tokens.len(), stopped.limit, stopped.lower_bound), (150, Limit::Steps(100), 0));
    assert!(cut.stopped(0).is_none());
    assert!(Lexer::new(&file).tokens(&text, &budget).is_err());
    assert_eq!(cost(&file, &text), 0);
}

#[test]
fn a_missing_bracket_needs_no_search_for_cuts() {
    let file = read("e ::= e '+' e | '(' e ')' | n  n ::= [0-9]+");
    let budget = Budget::start(Limits { max_steps: Some(1), ..Limits::default() });
    assert_eq!(Lexer::new(&file).tokens("(1+22+3", &budget).unwrap().len(), 6);
}

#[test]
fn a_token_with_a_huge_automaton_ends_where_the_grammar_needs() {
    let file = read("s ::= x y | 'q' '!'  x ::= [a-z]{1,20000}  y ::= 'end' ';'");
    assert_eq!(trees(&file, "abend;"), [r#"s(x("ab"), y("end", ";"))"#]);
}

#[test]
fn a_wrong_text_is_cut_where_that_costs_least() {
    let (file, good) = (read("s ::= ('x' n n '!')*  n ::= [0-9]+"), "x12!".repeat(20));
    for (end, least) in [("x1 2", 1), ("x12x34!", 1), ("x1!?", 2), ("x12 ?? x345", 4)] {
        let text = format!("{good}{end}");
        assert_eq!(cost(&file, &text), least, "{end}");
        check(&file, &[], &[&text]);
    }
    assert_eq!(cost(&file, &format!("{good}x1 2 ").repeat(50)), 50);
    let file = read("s ::= i*  i ::= 'x' n n '!'  n ::= [0-9]+");
    let unmatched = (Measure::Unmatched, Wanted::One);
    assert_eq!(with_problem(&file, &format!("{good}?"), unmatched, chart).cost, 1);
    let file = read("e ::= '(' e* ')' | 'x' n n '!'  n ::= [0-9]+");
    assert_eq!(cost(&file, &format!("((({good})")), 2);
}

#[test]
fn the_cost_is_the_least_over_all_cuts() {
    let file = read("s ::= ('+' n n '!')*  n ::= [0-9]+");
    let texts = (0..4usize.pow(5))
        .step_by(3)
        .map(|it| String::from_iter((0..5).map(|at| ['+', '1', '!', ' '][it >> (2 * at) & 3])));
    for text in texts.map(|it| format!("+11!{it}")) {
        let of_cut = |seams: usize| {
            let joins = |at: usize| seams >> at & 1 == 0 && text[..=at].ends_with("11");
            let starts = text.char_indices().filter(|&(at, it)| it != ' ' && !joins(at));
            let tokens = Vec::from_iter(starts.map(|it| it.1));
            let valid = (0..4).map(|it| Vec::from_iter("+11!".repeat(it).chars()));
            valid.map(|it| edit_distance(&tokens, &it, char::eq)).min().unwrap()
        };
        let least = (0..128).map(|it| of_cut(it << 2)).min();
        assert_eq!(Some(cost(&file, &text) as usize), least, "{text:?}");
    }
}

#[test]
fn a_token_stays_whole_unless_its_parts_can_be_neighbours_and_cost_less() {
    assert_eq!(repaired(&read("s ::= n '+' n  n ::= [0-9]+"), "12+"), "12+0");
    let file = read("s ::= n n? '!'  n ::= [0-9]+");
    assert_eq!(trees(&file, "123"), [r#"s(n("123"), inserted("!"))"#]);
}

#[test]
fn missing_brackets_leave_no_doubt_about_the_cut() {
    let file = read("e ::= e '-' n | '(' e ')' | n  n ::= '-'? [0-9]+");
    assert_eq!(cost(&file, &format!("{}1{}", "(".repeat(40), "-2".repeat(100))), 40);
}

#[test]
fn signs_may_be_parted_in_any_way() {
    assert_eq!(cost(&read("s ::= d '-' '--' '-'  d ::= [0-9]+"), "-----"), 2);
    let file = read("s ::= NUMBER '-' '--' '-'");
    assert_eq!(["1----", "1-----", "-----", "1-"].map(|it| cost(&file, it)), [0, 1, 2, 2]);
    assert_eq!(repaired(&read("s ::= NAME '<' NAME | '<-'"), "a <- b"), "a < b");
}

#[test]
fn built_in_classes_leave_the_signs_undeclared() {
    for (class, x) in [("NAME", "a"), ("NUMBER", "1"), ("STRING", "\"\"")] {
        let grammar = format!("s ::= x '>' '>' | x '>>' x  x ::= {class}");
        check(&read(&grammar), &[&format!("{x}>>"), &format!("{x}>>{x}")], &[x]);
        check(&read(&format!("{grammar}\n%token x")), &[&format!("{x}> >")], &[]);
    }
    check(&read("s ::= 'if' NAME '<' '<' | '<<'"), &["if x<<"], &["ifx<<"]);
    assert_eq!(cost(&read_as("y", "%%\ns: 'a' '>' '>' | \">>\";"), "a>>"), 1);
}
