//! Each notation, by the texts that its grammars have.

use lopper_bnf::{Lexer, Options};
use lopper_source::Source;

use crate::{check, cost, read, read_as, repaired, trees, try_read};

fn warns(extension: &str, grammar: &str, words: &str) -> bool {
    read_as(extension, grammar).warnings.render(false).contains(words)
}

fn refusal(grammar: &str) -> String {
    try_read("ebnf", grammar, &Options::default()).unwrap_err().render(false)
}

#[test]
fn every_spelling_of_a_list_reads_alike() {
    let grammars = [
        ("bnf", r#"list ::= "[" (item ("," item)*)? "]"  item ::= NUMBER | list"#),
        (
            "bnf",
            "<list> ::= '[' [ <item> { ',' <item> } ] ']'; # why\n<item> ::= <NUMBER> | <list>;",
        ),
        (
            "bnf",
            "\u{feff}; why\r\n<list> := “[” [<item> {“,” <item>}] “]” ; why\r\n<item> := NUMBER | <list>",
        ),
        ("bnf", "list → `[` (item (#x2C item)*)? `]` // why\nitem → NUMBER\nitem → list"),
        ("bnf", "list : '[' [item {',' item}] ']'\n ;\nitem : NUMBER | list\n ;"),
        (
            "ebnf",
            "(* a (* nested *) why *) list = '[', [item, {',', item}], ']'; item = NUMBER | list;",
        ),
        ("ebnf", "list = '[', (/ item, (: ',', item :) /), ']'. item = NUMBER ! list."),
        (
            "ebnf",
            "[1] list ::= '[' (item (',' item){0,9})? ']' [ VC: why ]\n[2a] item ::= NUMBER | list /* why */",
        ),
    ];
    for (extension, grammar) in grammars {
        let file = read_as(extension, grammar);
        let wanted = r#"list("[", item("1"), ",", item(list("[", "]")), "]")"#;
        assert_eq!(trees(&file, "[1, []]"), [wanted], "{grammar}");
        check(&file, &[], &["[1,]", "[1 2]", "[,]"]);
    }
}

#[test]
fn every_spelling_of_the_empty_text_does() {
    for empty in ["", "ε", "\"\"", "''", "<empty>", "epsilon", "λ", "%empty", "()"] {
        check(&read(&format!("S ::= {empty} | 'a' S")), &["", "a a"], &["b"]);
    }
}

#[test]
fn terminals_may_be_bare() {
    let algol = "<s> ::= <v> := <e> ; | if <e> then <s> [ else <s> ] | s\n\
                 <e> ::= <v> { (+|*) <v> } | ( <e> <= <e> )\n<v> ::= x | y";
    let valid = ["x := x + y * x;", "if (x <= y) then s else y := x;"];
    check(&read(algol), &valid, &["x := y", "x : = y;", "if x <= y then s"]);
    check(&read("E -> T E'\nE' -> + T E' | ε\nT -> ( E ) | id"), &["(id + id)"], &["id id", "(id"]);
    check(&read("S -> aSb | ε"), &["", "aabb", "a b"], &["aab", "ba"]);
}

#[test]
fn a_backslash_escapes_unless_the_file_shows_otherwise() {
    check(&read(r#"S ::= "\"" '\'' "\\" "\times" "\n""#), &["\"'\\ \\times\n"], &["\"'\\ \\times"]);
    check(
        &read_as("ebnf", r#"S ::= '\' ( [tn\] | '\\' )"#),
        &[r"\t", r"\\", r"\\\"],
        &[r"\", "\t"],
    );
    check(&read_as("ebnf", r"S ::= [\t\]\d]+"), &["\t]7"], &["t", "d"]);
}

#[test]
fn square_brackets_are_a_class_or_an_option() {
    let file = read_as(
        "ebnf",
        r#"s ::= [eE] [+-] [a-c_] ["'] [^a] [x] ["]"] [else-part]  x ::= "1"  else-part ::= "2""#,
    );
    check(&file, &["e+_'b", "E-c\"\"1]2"], &["e+_'a", "e+_'bx", "+_'b"]);
}

#[test]
fn iso_has_counts_exceptions_and_names_with_blanks() {
    let grammar = r#"the word = 2 * first letter, {"-"}-, last - first letter, ? any character ?;
        first letter = "a" | "b"; last = "a" | "b" | "c";"#;
    check(&read_as("ebnf", grammar), &["ab--c!"], &["a-c!", "abc!", "ab-a!", "ab-c"]);
}

#[test]
fn ranges_have_several_spellings() {
    for range in [
        "[a-e]",
        "'a'..'e'",
        "'a' … 'e'",
        "'a'-'e'",
        "('a' | 'b' | ... | 'e')",
        "[#x61-#x65]",
        "/[a-e]/",
    ] {
        check(&read(&format!("S ::= {range}")), &["a", "d", "e"], &["f", "-", "."]);
    }
}

#[test]
fn an_exception_takes_whole_texts_away() {
    let grammar = "data ::= '<' (Char* - (Char* ']]' Char*)) '>'  Char ::= [^<>]";
    check(&read_as("ebnf", grammar), &["<>", "<a ] b]>"], &["<a]]>", " <a>"]);
    let grammar = "s ::= 'let' name | '(' s ')'  name ::= [a-z]+ - ('let' | 'in')";
    check(&read_as("ebnf", grammar), &["let int"], &["let in"]);
}

#[test]
fn abnf_goes_down_to_characters() {
    let grammar = r#"
       request = Method SP 2*3path [ "?" *2DIGIT ] 0<never> crlf ; indented, as in an RFC
       method  = "get" / %s"PUT"
       method  =/ %d68.69.76
       path    = %x61-63
                 / %b101111"#;
    let valid = ["GeT ab\r\n", "PUT a/c?12\r\n", "DEL ab?\r\n"];
    let invalid =
        ["put ab\r\n", "get a\r\n", "get abab\r\n", "get ab\n", "get  ab\r\n", "get ab?123\r\n"];
    for extension in ["abnf", "bnf"] {
        check(&read_as(extension, grammar), &valid, &invalid);
    }
    let wanted = r#"request(method("GeT"), " ", path("a"), path("b"), "?12", "\r\n")"#;
    assert_eq!(trees(&read_as("abnf", grammar), "GeT ab?12\r\n"), [wanted]);
}

#[test]
fn each_notation_knows_its_comments() {
    let grammars = [
        ("g.ebnf", "s ::= '//' #x41 (* a *) // b", ["(* a *)", "// b"]),
        ("g.abnf", "s = \";\" ; a\n; b", ["; a", "; b"]),
        ("g.y", "%%\ns : \"//\" /* it's */ ; // b", ["/* it's */", "// b"]),
    ];
    for (name, grammar, wanted) in grammars {
        let source = Source::new(name, grammar).unwrap();
        let comments = lopper_bnf::comments(&source).into_iter().map(|it| source.slice(it));
        assert_eq!(Vec::from_iter(comments), wanted);
    }
}

#[test]
fn large_counts_are_exact() {
    let file = read_as("abnf", r#"s = 37*102"a" *4000000000"b""#);
    let [few, least, most, many] = [36, 37, 102, 103].map(|it| "a".repeat(it));
    check(&file, &[&least, &most, &(least.clone() + "bbb")], &[&few, &many]);
    assert_eq!(trees(&file, &"a".repeat(70)).len(), 1);
}

#[test]
fn yacc_is_read_without_its_code() {
    let grammar = r#"%{ char *s = "%}"; /* %% */ %}
        %union { int n; struct { char c; } s; }
        %define api.value.type {std::vector<int>}
        %token <std::pair<int, int>> NUM 258 "number" ARROW "->" END 0 "end of file"
        %token T_PRINT LPAREN RPAREN
        %start lines
        %%
        exp[sum]: NUM { if (x) { puts("}"); c = '}'; } /* } */ } | LPAREN exp RPAREN
           | exp[a] "->" { mid(); } "number" %dprec 1
        lines : %empty | lines line | lines END ;
        line : T_PRINT exp '\n' | error '\n' { yyerrok; } ;
        %%
        int main( {"#;
    let invalid = ["print 1", "\n", "error\n", "print number\n"];
    check(&read_as("y", grammar), &["", "print (1 -> 2)\nPRINT 3\n"], &invalid);
}

#[test]
fn no_token_follows_the_end_of_the_text() {
    let yacc = "%token NUM STOP 0\n%%\ns: | s NUM end; end: ';' | STOP;";
    for file in [read_as("y", yacc), read("s ::= (NUMBER (';' | EOF))*")] {
        check(&file, &["", "1; 2", "1; 2;"], &["1 2", "1; 2 3;"]);
    }
}

#[test]
fn signs_are_bare_even_if_no_word_is() {
    for grammar in ["S -> ( S ) S | ε", "<s> ::= ( <s> ) <s> |", "S ::= (S) | S S | ε"] {
        check(&read(grammar), &["", "(())()"], &["(", ")("]);
    }
    check(&read("S -> [S] | { S } | SS | ε"), &["[{}][]"], &["[}"]);
    check(&read("L -> ( L ) | NUMBER"), &["((1))"], &["(1"]);
    check(&read("L -> NUMBER , L | L - NUMBER | L / L | NUMBER"), &["1, 2 - 3 / 4"], &["1 2"]);
    check(&read("L -> ( NAME | NUMBER ) ( NAME NUMBER )* [ STRING ]"), &["1 a 2"], &["(1)"]);
}

#[test]
fn codes_may_be_surrogates() {
    let file = read_as("ebnf", "s ::= [#x61-#xD800] [#xDC00-#xE001] | 'a' #xD800 | '!'");
    check(&file, &["é\u{e000}", "!"], &["a", "0\u{e000}", "aD"]);
}

#[test]
fn an_option_of_iso_may_hold_a_count_or_an_exception() {
    check(&read_as("ebnf", r#"s = [3*"a"], "x";"#), &["x", "aaax"], &["ax", "3x"]);
    let file = read_as("ebnf", r#"s = [a-b], "x"; a = "q" | "r"; b = "r";"#);
    check(&file, &["x", "qx"], &["ax", "rx"]);
    check(&read_as("ebnf", r#"s = ["a"] - , "x";"#), &["ax"], &["x"]);
}

#[test]
fn a_sign_with_two_readings_draws_a_warning() {
    assert!(warns("ebnf", "s ::= 'a' - 'c'", "a range"));
    assert!(!warns("ebnf", "s ::= [a-z] - 'a' - 'c'", "a range"));
    check(&read_as("ebnf", "s ::= 'a' - 'a' | 'x'"), &["x"], &["a"]);
    assert!(warns("ebnf", "s ::= [e] '1'  e ::= 'x'", "an option"));
    assert!(!warns("ebnf", "s ::= [ e ] '1'  e ::= 'x'", "an option"));
    assert!(warns("bnf", "<s> ::= a # <s> | b", "a comment"));
}

#[test]
fn abnf_may_add_to_a_core_rule() {
    check(&read_as("abnf", "s = 1*DIGIT\ndigit =/ \"x\""), &["1x"], &["y"]);
    check(&read_as("abnf", "s = 1*DIGIT\ndigit = \"x\""), &["x"], &["1"]);
}

#[test]
fn abnf_counts_every_character_of_a_line_end() {
    let file = read_as("abnf", "s = 3OCTET");
    assert_eq!(Lexer::new(&file).text(&Source::new("text", "a\r\n").unwrap()).text(), "a\r\n");
    check(&file, &["a\r\n"], &["ab\r\n"]);
    check(&read_as("abnf", "s = 1*ALPHA"), &["ab\n", "ab\r\n"], &["ab\r"]);
}

#[test]
fn a_huge_count_of_options_takes_no_room() {
    check(&read_as("abnf", r#"s = 1000000000["x"] "y""#), &["y", "xxxy"], &["x"]);
}

#[test]
fn a_hexadecimal_escape_of_yacc_has_any_number_of_digits() {
    check(&read_as("y", "%%\ns: '\\x9' '\\x041';"), &["\tA"], &["A"]);
}

#[test]
fn an_exception_to_name_takes_no_keyword() {
    for grammar in ["s ::= 'let' (NAME - 'foo')", "s ::= 'let' v  v ::= NAME - 'foo' - 'x'"] {
        check(&read(grammar), &["let y"], &["let foo", "let let"]);
    }
}

#[test]
fn blanks_may_part_the_literals_of_an_exception() {
    for lost in ["('a' 'b')", "'ab'", "'ab' - 'bb'"] {
        let file = read_as("ebnf", &format!("s ::= ('a' | 'b')* - {lost}"));
        check(&file, &["", "b a", "ba", "a b a"], &["ab", "a b", "c"]);
    }
    let file =
        read_as("ebnf", "s ::= '(' x ')'  x ::= l - ('if' 'do')  l ::= w | l w  w ::= 'if' | 'do'");
    check(&file, &["(do if)", "(if do do)"], &["(if do)", "(d o)", "()"]);
    assert_eq!(trees(&file, "(do if)"), [r#"s("(", x("do", "if"), ")")"#]);
    check(
        &read_as("ebnf", "s ::= ('<=' | '<' [!?] | '=') - '<?'"),
        &["<=", "< !"],
        &["< =", "< ?"],
    );
}

#[test]
fn an_exception_that_makes_a_phrase_one_token_draws_a_warning() {
    for grammar in [
        "s ::= (n (',' n)*) - '0'",
        "s ::= '(' x ')'  x ::= (n ',' n) - '0,0'",
        "s ::= '!' ((NAME '.' NAME) - 'a.b')",
    ] {
        assert!(warns("ebnf", &format!("{grammar}  n ::= [0-9]+"), "is one token"), "{grammar}");
    }
    for grammar in ["s ::= '!' (n - '0')", "s ::= '!' x  x ::= (n ',' n) - '0,0'\n%token x\n"] {
        assert!(!warns("ebnf", &format!("{grammar}  n ::= [0-9]+"), "is one token"), "{grammar}");
    }
}

#[test]
fn a_byte_order_mark_is_kept_if_it_is_named_and_a_text_can_start_with_it() {
    let seen = |grammar| {
        let source = Source::decode("text", "\u{feff}y\r\n".as_bytes(), |_| Vec::new()).unwrap();
        Lexer::new(&read_as("abnf", grammar)).text(&source).text().to_owned()
    };
    for grammar in ["s = %xFEFF \"y\"", "s = [\"x\"] (%xFEFF / %x80-FF) \"y\""] {
        assert_eq!(seen(grammar), "\u{feff}y\r\n");
        check(&read_as("abnf", grammar), &["\u{feff}y"], &["y"]);
    }
    assert_eq!(seen("s = \"y\" [%xFEFF]"), "y\r\n");
    assert_eq!(seen("s = *%x23-10FFFF"), "y\r\n");
}

#[test]
fn a_textbook_runs_symbols_into_names_with_an_index_or_a_prime() {
    for name in ["S1", "S12", "S_1", "S₁", "S'", "S''", "S′", "A1'"] {
        let file = read(&format!("S -> a{name} | ab\n{name} -> b{name}c | bc"));
        check(&file, &["ab", "abc", "a b b c c"], &["a", "abbc", "aab1"]);
    }
    check(&read("S -> S'S' | SS''\nS' -> a\nS'' -> bS'cd"), &["aa", "aab a c d"], &["a"]);
    check(&read("S -> S1S1\nS1 -> (S1) | ε"), &["(())()"], &["(", "()()()"]);
    assert!(warns("bnf", "S -> aS1 | b\nS1 -> S 1", "`S1` is read as one name"));
}

#[test]
fn a_class_may_start_with_a_square_bracket() {
    check(&read_as("ebnf", "s ::= [[] 'x' []]"), &["[x]"], &["x", "[x"]);
    check(&read_as("ebnf", "s ::= [[(] [^]a] [])] [][]"), &["[b)[", "(b]]"], &["[]][", "[a]["]);
    check(
        &read_as("ebnf", "s ::= [[t] 'b'] [['c']] 'x'  t ::= 'a'"),
        &["x", "bx", "abcx"],
        &["ax"],
    );
    check(&read_as("ebnf", r#"s ::= ["][^"]["] ["'] "]""#), &[r#""a"']"#], &["]"]);
    check(&read_as("ebnf", r"s ::= [[+-] 'y'] [[\]] [^[\]]"), &["[a", "+y]a"], &["y[a", "[]"]);
    check(&read("S -> [] | [S] | [[]]"), &["[[[]]]"], &["["]);
}

#[test]
fn iso_has_brackets_in_literals_and_blanks_anywhere() {
    let file = read_as("ebnf", r#"s = ["ab]c"], [ "]d e", "f" ], "x";"#);
    check(&file, &["x", "ab]cx", "]d efx"], &["ax"]);
    let file = read_as("ebnf", r#"s = 1 0 * "b", [1 1 * "c"], last part; lastpart = "x";"#);
    check(&file, &["bbbbbbbbbbx", "bbbbbbbbbbcccccccccccx"], &["x", "bbbbbbbbbbcx"]);
}

#[test]
fn a_textbook_that_runs_symbols_together_does_so_in_every_word() {
    let file = read("S -> ab | aSb");
    check(&file, &["ab", "aabb", "a a b b"], &["ba", "aab"]);
    assert_eq!(cost(&file, "a"), 1);
    check(&read("S -> 0S1 | 01"), &["0 0 1 1"], &["0 1 1"]);
    check(&read("S -> aSb | cd"), &["a c d b"], &["a c b"]);
    assert!(warns("bnf", "S -> ab | aSb", "`ab` is read as a terminal for each character"));
    check(&read("E -> E+T | T\nT -> TF | F\nF -> (E) | id"), &["id+id id"], &["i d"]);
    check(&read("S -> if S | aSb | c"), &["if a c b"], &["i f c"]);
}

#[test]
fn a_repetition_among_bare_terminals_is_pointed_out() {
    for grammar in ["R -> R* | a", "R -> R* | R+R | RR | (R) | a", "<r> ::= <r>+ | a"] {
        assert!(warns("bnf", grammar, "is read as a repetition"), "{grammar}");
    }
    assert!(warns("bnf", "R -> R? | a", "`?` is read as an option"));
    assert!(!warns("bnf", "R -> 'a'*", "repetition"));
    check(&read("R -> R '*' | 'a'"), &["a**"], &["a a"]);
}

#[test]
fn the_end_of_the_text_may_stand_inside_a_token() {
    let comment = "COMMENT ::= ';' [^#xA]* (#xA | EOF)";
    let list = read(&format!("list ::= '(' (NAME | COMMENT)* ')'  {comment}"));
    check(&list, &["(a ; b\n)"], &["(a ; b )"]);
    let items = read(&format!("s ::= (NAME | COMMENT)*  {comment}"));
    check(&items, &["a ; b\nc ; d )", "; b\n"], &["; b\n)"]);
    assert_eq!(trees(&items, "; b\n").len(), 1);
    let file = read("s ::= ('go' NAME END)*  END ::= ';' | EOF\n%token END");
    check(&file, &["go a; go b", "go a;", "go a\n"], &["go a go b"]);
    assert_eq!(cost(&file, "go a go b"), 1);
    let rows = "file ::= row+  row ::= [a-z] [0-9] (#xA | EOF)";
    let iso = "file = {row}-; row = [a-z], [0-9], (#xA | ? end of file ?);";
    for grammar in [rows, iso, &format!("{rows}\n%token row")] {
        check(&read_as("ebnf", grammar), &["a1\nc2", "a1\n"], &["a1c2", "a1 c2"]);
    }
    let file = read("s ::= 'go' (X | 'a' | 'b' | '!')*  X ::= ('a' '!' | EOF){3}\n%token X");
    check(&file, &["go a!a! b", "go a!a!a! b", "go b a!"], &["go ?"]);
    let file = read("s ::= NUMBER*\n%skip '{' [a-z]* ('}' | EOF)");
    check(&file, &["1 {a} 2 {b"], &["1 {a 2"]);
    let file = read("s ::= '!' tail  tail ::= [a-z]+ EOF");
    check(&file, &["! ab\n"], &["! ab cd"]);
    assert_eq!(repaired(&file, "!"), "!x");
}

#[test]
fn an_exception_may_not_depend_on_the_end_of_the_text() {
    check(&read("s ::= ([a-z] - ('x' | EOF))+"), &["ab"], &["ax", ""]);
    for grammar in ["s ::= [a-z]+ - ('a' EOF)", "s ::= ([a-z] ('!' | EOF)) - 'a'"] {
        assert!(refusal(grammar).contains("depends on where the text ends"), "{grammar}");
    }
}

#[test]
fn the_end_of_the_text_may_have_a_precedence() {
    let yacc = "%token NUM\n%left EOF\n%%\ns: %empty | s NUM t; t: ';' | EOF;";
    let bnf = "s ::= (NUMBER END)*  END ::= ';' | EOF\n%token END\n%left END";
    for file in [read_as("y", yacc), read(bnf)] {
        check(&file, &["", "1; 2", "1;"], &["1 2"]);
        assert_eq!(cost(&file, "1 2"), 1);
    }
    let file =
        read_as("y", "%left EOF\n%left '-'\n%%\ns: e; e: 'n' | '-' e | 'n' '!' | e EOF '?';");
    check(&file, &["-n", "n!"], &["n?"]);
    let grammar = "%nonassoc 'n' EOF\n%%\ns: a EOF EOF | 'n' EOF 'x' | 'y' EOF EOF; a: 'n';";
    check(&read_as("y", grammar), &["y"], &["n"]);
}

#[test]
fn a_sharp_may_be_a_bare_terminal() {
    check(&read("A -> 0A1\nA -> B\nB -> #"), &["0#1", "#"], &["01"]);
    check(&read("S -> 0S0 | 1S1 | #"), &["1#1"], &["11"]);
    check(&read("S ::= 0S0 | # | 1S1 # the middle"), &["1#1"], &["11"]);
    check(&read("S -> aSb | a#b # the middle"), &["aa#bb"], &["a", "ab"]);
    check(&read("S -> #T #\nT -> T# | a"), &["#a##"], &["#a", "a#"]);
    check(&read("<s> ::= <n>#<n> | #if <n>\n<n> ::= '1'"), &["1#1", "#if 1"], &["1"]);
    assert!(warns("bnf", "S -> aS | #", "`#` are read as terminals"));
    for grammar in ["S -> aS | # nothing", "S -> aS | b # S", "S -> a #abb", "<s> ::= 'a' #<s>"] {
        assert!(warns("bnf", grammar, "is read as a comment"), "{grammar}");
    }
    for grammar in ["S -> aS | b # the rest", "s ::= t #it's\nt ::= #\n 'b'# 2"] {
        check(&read(grammar), &["b"], &["b#"]);
        assert!(!warns("bnf", grammar, "#`") && !warns("bnf", grammar, "comment"), "{grammar}");
    }
}

#[test]
fn an_option_may_be_empty() {
    for grammar in [r#"s = "x",[],["y"];"#, r#"s = "x",[[]],["y",[]];"#, r#"s ::= "x" []["y"]"#] {
        check(&read_as("ebnf", grammar), &["x", "xy"], &["x]"]);
    }
}

#[test]
fn a_minus_is_a_range_only_between_two_plain_characters() {
    for grammar in ["s ::= 'a' - ('c')", "s ::= ('a') - 'c'", "s ::= 'a'..'b' - 'b'"] {
        check(&read_as("ebnf", grammar), &["a"], &["b"]);
        assert!(!warns("ebnf", grammar, "a range"), "{grammar}");
    }
    check(&read_as("ebnf", "s ::= 'a' - 'c' - 'b'"), &["a", "c"], &["b"]);
    check(&read_as("ebnf", r#"s = {"x"|"y"}- - "xy";"#), &["x", "yx"], &["", "xy"]);
}

#[test]
fn a_class_may_hold_named_classes() {
    for (class, member, other) in [
        (r"[\s\S]", "é", ""),
        (r"[\p{L}]", "é", "{"),
        (r"[\p{Letter}\d]", "7", "{"),
        (r"[\PL]", "7", "P"),
        (r"[\S]", "a", "\t"),
        (r"[^\W]", "W", "-"),
        (r"[\D]", "a", "7"),
        ("[[:alpha:]]", "z", ":"),
        ("[^_[:digit:][:upper:]]", "d", "Q"),
        ("[[:^alpha:]x]", "x", "a"),
    ] {
        let file = read_as("ebnf", &format!("s ::= {class} Letter  Letter ::= '!'"));
        check(&file, &[&format!("{member}!")], &[&format!("{other}!")]);
    }
    for name in [r"\h", r"\x", r"\p{Nothing}", "[:vowel:]"] {
        assert!(refusal(&format!("s ::= [a{name}]")).contains(&format!("`{name}` has no meaning")));
    }
    check(&read_as("ebnf", "s ::= [t '[:alpha:]']  t ::= '!'"), &["", "![:alpha:]"], &["a"]);
    check(&read_as("ebnf", r"s ::= [\h] '\'"), &[r"h\", r"\\"], &["h"]);
}

#[test]
fn a_class_may_go_on_after_a_hidden_bracket() {
    for class in [r"[^()\[\] ]", r"[^\]\[]", r"[^\]\n ]", r"[^\] ]", r"[^\][]", r"[ [^\] ] ]"] {
        check(&read_as("ebnf", &format!("s ::= {class} '!'")), &["a!", r"\!"], &["]!"]);
    }
    for rest in [r"[^\] [!]", r"[ [^\] '!' ]", r"[^\] ('!' | ']')"] {
        check(&read_as("ebnf", &format!("s ::= {rest}")), &["]!"], &[r"\!"]);
    }
}

#[test]
fn a_textbook_s_own_names_win_over_conventions() {
    for grammar in ["S -> TL | LT\nL -> a\nT -> b", "S -> ID\nI -> a\nD -> b"] {
        check(&read(grammar), &["ab"], &["<", "x"]);
        assert!(warns("bnf", grammar, "is read as several names"));
    }
    check(&read("S -> T LT T\nT -> b"), &["b < b"], &["b"]);
}
