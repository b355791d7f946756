//! What is said about grammars that are wrong, or that can be read in two ways.

use lopper_bnf::Options;

use crate::try_read;

fn explain(extension: &str, grammars: &[&str]) -> String {
    let explain = |text: &&str| {
        let read = try_read(extension, text, &Options::default());
        read.map_or_else(|errors| errors, |file| file.warnings).render(false)
    };
    grammars.iter().map(explain).collect::<Vec<_>>().join("\n")
}

#[test]
fn mistakes_in_bnf() {
    let doubling: String = (0..70).map(|n| format!("A{n} ::= A{0} A{0}\n", n + 1)).collect();
    insta::assert_snapshot!(explain(
        "bnf",
        &[
            "",
            "A grammar\nE ::= NUMBER",
            "E ::= \"(\" (E | NAME\nF ::= \"a\" ) \nG ::= * \"a\"\nH ::= \"a\" & E\nI = \"a\"; E",
            "E ::= \"a\n | 'b'",
            "E ::= 'a' /* why",
            "Expr ::= Expt | NUMBR | if",
            "E ::= \"(\" E \")\"",
            "E ::= NAME | F | NAME\nF ::= F",
            &(doubling + "A70 ::= NAME"),
            "E ::= [z-a]",
            "E ::= 'a'{3,2}",
            "E ::= 'ab' .. 'z'",
            "E ::= /a(/",
            "E ::= 'a'\n%keywords a",
            "E ::= F - 'a'\nF ::= 'a' | '(' F ')'",
            "E ::= 'a'\n%skip C\nC ::= '{' C* '}'",
            "E = ? a vowel ?;",
            "E ::= ([ab]* 'a' [ab]{20}) - 'a'",
            &format!("E ::= {}'a'", "(".repeat(100_000)),
        ]
    ));
}

#[test]
fn two_readings() {
    insta::assert_snapshot!(explain(
        "bnf",
        &[
            "<s> ::= begin { <s> ; } end",
            "E ::= E + E | 'a'",
            "<s> ::= 'a' ; or nothing",
            "E ::= 'a' [xyz]",
            r"E ::= 'a' '\n'",
            "sum ::= n ('+' n)*\nn ::= [0-9]+\ncomment ::= '#' [a-z]*",
            "digit ::= '0'\nsum ::= term '+' term\nterm ::= digit | other",
            "s ::= IDENT '=' NUM EOF",
            "s = 'a' / 1*DIGIT".replace('\'', "\"").as_str(),
            "s ::= p\np ::= '(' p* ')'\n%token p",
        ]
    ));
}

#[test]
fn mistakes_in_abnf() {
    insta::assert_snapshot!(explain(
        "abnf",
        &[
            "a ::= \"x\"",
            "a = \"x\" | \"y\"",
            "a = 1#b",
            "a = \"x\nb = \"y\"",
            "a = %x5A-41\nb = %d1F\nc = 3*2a\nd = ( a\ne =\nf = %x110000",
            "a = NUMBER / <any vowel>",
            "a = \"x\"\nA = \"y\"\nb = <see RFC 3986>",
        ]
    ));
}

#[test]
fn mistakes_in_yacc() {
    insta::assert_snapshot!(explain(
        "y",
        &[
            "s : 'a' ;",
            "%token A\n%%\n",
            "%%\ns : 'a' { if (x) { y(); } ;",
            "%%\ns : 'a' ;\nt 'b' ;",
            "%%\ns : NUM | other ;",
            "%start t\n%%\ns : 'a' ;",
            "%token NUM ID WHILE PLUS\n%%\ns : WHILE NUM PLUS ID ;",
            &format!("%%\ns : 'a' {}", "{".repeat(100_000)),
        ]
    ));
}

#[test]
fn mistakes_in_flags() {
    let explain = |token: &str| {
        let options = Options { tokens: vec![token.into()], ..Options::default() };
        try_read("bnf", "s ::= word", &options).unwrap_err().render(false)
    };
    insta::assert_snapshot!(["word", "wort=a", "word=[a", "word=^a"].map(explain).join("\n"));
}
