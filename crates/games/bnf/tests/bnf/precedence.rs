//! Yacc's precedences, against a parser that shifts and reduces as yacc does.

use std::cmp::Ordering;

use lopper_bnf::{GrammarFile, Options, parse};
use lopper_limits::{Budget, Limits};
use lopper_search::Method;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;

use crate::properties::check_twins;
use crate::{ONE, check, config, cost, read, read_as, trees, try_read, with_problem};

/// Three infix operators, two prefix ones and a postfix one.
const SIGNS: [char; 6] = ['+', '*', '<', '~', '#', '!'];

/// For each sign its level, and for each level its directive.
#[derive(Debug)]
struct Table(Vec<usize>, Vec<&'static str>);

impl Table {
    fn grammar(&self) -> String {
        let line = |(level, directive)| {
            let signs = SIGNS.iter().zip(&self.0).filter(|(_, it)| **it == level);
            format!(
                "{directive} L{level}{}\n",
                String::from_iter(signs.map(|(it, _)| format!(" '{it}'")))
            )
        };
        String::from_iter(self.1.iter().enumerate().map(line))
            + "%%\ne: e '+' e | e '*' e | e '<' e | '~' e | '#' e | e '!' | 'x';"
    }

    fn level(&self, sign: char) -> usize {
        self.0[SIGNS.iter().position(|&it| it == sign).unwrap()]
    }

    /// The tree, unless `%nonassoc` forbids the text.
    fn parse(&self, text: &str) -> Option<String> {
        // Each pending operator, with the start of its tree.
        let (mut pending, mut operand) = (Vec::<(char, String)>::new(), String::new());
        for sign in text.chars().chain(['$']) {
            while let Some((last, _)) = pending.last().filter(|_| !"x~#".contains(sign)) {
                let order = if sign == '$' {
                    Ordering::Greater
                } else {
                    self.level(*last).cmp(&self.level(sign))
                };
                match (order, self.1[self.level(*last)]) {
                    (Ordering::Equal, "%nonassoc") => return None,
                    (Ordering::Less, _) | (Ordering::Equal, "%right") => break,
                    _ => operand = format!("{}{operand})", pending.pop().unwrap().1),
                }
            }
            match sign {
                'x' => operand = r#"e("x")"#.into(),
                '!' => operand = format!(r#"e({operand}, "!")"#),
                '~' | '#' => pending.push((sign, format!(r#"e("{sign}", "#))),
                _ => pending.push((sign, format!(r#"e({operand}, "{sign}", "#))),
            }
        }
        Some(operand)
    }
}

proptest! {
    #![proptest_config(config(300))]

    #[test]
    fn the_one_tree_is_yaccs(
        levels in vec(0..4usize, SIGNS.len()),
        directives in vec(select(&["%left", "%left", "%right", "%nonassoc"][..]), 4),
        text in "[~#]{0,2}x!?([+*<][~#]{0,2}x!?){0,4}",
    ) {
        let table = Table(levels, directives);
        let file = read_as("y", &table.grammar());
        match table.parse(&text) {
            Some(tree) => prop_assert_eq!(trees(&file, &text), [tree]),
            None => prop_assert_ne!(cost(&file, &text), 0),
        }
    }
}

#[test]
fn prec_gives_a_production_another_level() {
    let file = read_as(
        "y",
        "%left '-'\n%left '*'\n%precedence NEG\n%%\ne: e '-' e | e '*' e | '-' e %prec NEG | 'x'",
    );
    assert_eq!(trees(&file, "-x*x"), [r#"e(e("-", e("x")), "*", e("x"))"#]);
}

#[test]
fn a_dangling_else_goes_to_the_nearest_if() {
    let rules = "%%\ns: 'i' s | 'i' s 'e' s | 'w' s | 'x'";
    assert_eq!(trees(&read_as("y", rules), "iwixex").len(), 2);
    let file = read_as("y", &format!("%precedence 'i'\n%precedence 'e'\n{rules}"));
    assert_eq!(trees(&file, "iwixex"), [r#"s("i", s("w", s("i", s("x"), "e", s("x"))))"#]);
}

#[test]
fn precedences_reach_through_other_rules_but_only_to_conflicts() {
    let levels = "%left '+'\n%left '<'\n%%\n";
    let file = read_as("y", &format!("{levels}e: sum | less | 'x'; sum: e '+' e; less: e '<' e;"));
    assert_eq!(trees(&file, "x<x+x"), [r#"e(sum(e(less(e("x"), "<", e("x"))), "+", e("x")))"#]);
    assert_eq!(
        cost(&read_as("y", &format!("{levels}c: e '<' e; e: e '+' e | 'x';")), "x+x<x+x"),
        0
    );
}

#[test]
fn bnf_may_have_them_too() {
    let file = read("E ::= E ('+' | '-') E | E '*' E | NAME\n%left '+' '-'\n%left '*'");
    assert_eq!(trees(&file, "a-b*c+d").len(), 1);
}

#[test]
fn a_precedence_may_come_before_the_alias_that_it_names() {
    let file = read_as("y", "%nonassoc \"<\"\n%token NUM LT \"<\"\n%%\ne: e \"<\" e | NUM;");
    assert_eq!([cost(&file, "1 < 2"), cost(&file, "1 < 2 < 3")], [0, 2]);
}

#[test]
fn default_precedences_can_be_turned_off() {
    let rules = "e: e '<' e | e '=' e %prec '=' | NUM;";
    let file = read_as("y", &format!("%no-default-prec\n%nonassoc '<' '='\n%%\n{rules}"));
    assert_eq!([cost(&file, "1 < 2 < 3"), cost(&file, "1 = 2 = 3")], [0, 2]);
}

#[test]
fn a_shift_that_loses_takes_the_longer_alternative_with_it() {
    let rules = "%%\ns: IF s | IF s ELSE s | X;";
    for levels in ["%nonassoc IF ELSE", "%left IF ELSE", "%left ELSE\n%left IF"] {
        let file = read_as("y", &format!("%token X\n{levels}\n{rules}"));
        assert_eq!([cost(&file, "if x"), cost(&file, "if x else x")], [0, 2], "{levels}");
    }
    let file = read_as("y", &format!("%token X\n%right IF ELSE\n{rules}"));
    assert_eq!(trees(&file, "if if x else x").len(), 1);
    assert_eq!(cost(&file, "if if x else x"), 0);
    let file = read_as("y", "%left '+'\n%%\ns: e | e '+' e '+' '!'; e: e '+' e | 'x';");
    assert_eq!([cost(&file, "x+x+x"), cost(&file, "x+x+!")], [0, 2]);
}

#[test]
fn precedences_see_through_empty_productions_and_mixed_phrases() {
    let file = read_as("y", "%left 'a'\n%%\ns: m 'a' 'b' | 'a' 'c'; m: %prec 'a';");
    assert_eq!([cost(&file, "ab"), cost(&file, "ac")], [0, 2]);
    let rules = "e: e op e %prec '<' | 'x'; op: '+' | '<' | '*';";
    let file = read_as("y", &format!("%left '+'\n%nonassoc '<'\n%left '*'\n%%\n{rules}"));
    assert_eq!(trees(&file, "x<x*x"), [r#"e(e("x"), op("<"), e(e("x"), op("*"), e("x")))"#]);
    assert_eq!(trees(&file, "x<x+x"), [r#"e(e(e("x"), op("<"), e("x")), op("+"), e("x"))"#]);
    assert_eq!(cost(&file, "x<x<x"), 2);
}

#[test]
fn an_action_in_the_middle_is_an_empty_rule() {
    let costs = |alternative: &str| {
        let file = read_as("y", &format!("%left 'a'\n%%\ns: x 'a' 'c' | {alternative}; x: 'a';"));
        [cost(&file, "a a c"), cost(&file, "a a d")]
    };
    assert_eq!(costs("'a' {} 'a' 'd'"), [0, 0]);
    assert_eq!(costs("'a' 'a' 'd' {}"), [0, 2]);
    let file = read_as("y", "%nonassoc '<'\n%%\ne: 'n' | e {} '<' e {} {};");
    assert_eq!(trees(&file, "n<n"), [r#"e(e("n"), "<", e("n"))"#]);
    assert_eq!(cost(&file, "n<n<n"), 0);
}

#[test]
fn error_is_a_token_to_the_automaton_but_in_no_text() {
    for rules in ["'a' 'a' error", "y; y: 'a' 'a' error"] {
        let file = read_as("y", &format!("%right 'a'\n%%\ns: 'b' | x 'a' 'c' | {rules}; x: 'a';"));
        check(&file, &["b"], &["a a c", "a a", "a a error"]);
    }
    let file = read_as("y", "%token NAME\n%%\ns: NAME | \"stop\" error;");
    check(&file, &["go"], &["stop"]);
}

#[test]
fn the_kind_of_automaton_decides_the_lookaheads() {
    let rules = "%left 'a'\n%%\ns: 'a' x 'a' | 'b' x 'b'; x: 'a' | 'a' 'a';";
    for (kind, wanted) in [("lalr", 1), ("ielr", 0), ("{ielr}", 0), ("\"canonical-lr\"", 0)] {
        let file = read_as("y", &format!("%define lr.type {kind}\n{rules}"));
        assert_eq!([cost(&file, "b a a b"), cost(&file, "a a a a")], [wanted, 1], "{kind}");
    }
    let refusal = try_read("y", &format!("%define lr.type lr2\n{rules}"), &Options::default());
    assert!(refusal.unwrap_err().render(false).contains("no kind of automaton"));
}

#[test]
fn the_last_token_decides_even_if_it_has_no_precedence() {
    let file = read_as("y", "%token NUM\n%nonassoc '<'\n%%\ne: e '<' NUM e | 'x';");
    assert_eq!(cost(&file, "x < 1 x < 2 x"), 0);
}

#[test]
fn an_alternative_that_is_written_twice_has_both_precedences() {
    let file = read_as("y", "%left 'a'\n%%\ns: x 'a' | 'b' 'a' 'c'; x: 'b' %prec 'a' | 'b';");
    assert_eq!([cost(&file, "b a"), cost(&file, "b a c")], [0, 1]);
}

/// Levels that each have an infix, a prefix and a postfix operator, and `more` alternatives.
fn levels(count: usize, more: &str) -> GrammarFile {
    let lines = (0..count).map(|it| format!("%left \"o{it}\" \"q{it}\"\n"));
    let rules = (0..count).map(|it| format!(" | e \"o{it}\" e | \"o{it}\" e | e \"q{it}\""));
    read_as(
        "y",
        &format!("{}%%\ne: 'x'{}{more};", String::from_iter(lines), String::from_iter(rules)),
    )
}

#[test]
fn many_levels_take_no_more_steps_than_few() {
    let file = levels(20, "");
    let text = String::from_iter((0..200).map(|it| format!("x o{} ", it * it % 19))) + "x";
    for (text, wanted) in [(text.clone(), 0), (text.replacen("o9 ", "", 1), 1)] {
        let found = with_problem(&file, &text, ONE, |it| parse(it, &Budget::default()).unwrap());
        assert_eq!(found.optimum.unwrap().cost, wanted);
        assert!(found.steps < 5 * 400, "{} steps", found.steps);
    }
}

#[test]
fn juxtaposition_takes_cubically_many_productions() {
    let file = levels(12, " | e e %prec \"o11\"");
    assert!(file.grammar.all_productions().count() < 12 * 12usize.pow(3));
    check(&file, &["x o0 x x o1 o2 x q3"], &["x o0 q0"]);
}

proptest! {
    #![proptest_config(config(100))]

    /// The game knows nothing of the families that the chart looks for at once.
    #[test]
    fn the_game_agrees_and_a_limit_leaves_a_parse(
        levels in vec(0..3usize, SIGNS.len()),
        directives in vec(select(&["%left", "%right", "%nonassoc"][..]), 3),
        text in "[x+*<~!]{0,3}",
        longer in "x([+*<][~#]?x!?){3,8}",
    ) {
        let file = read_as("y", &Table(levels, directives).grammar());
        with_problem(&file, &text, ONE, |it| check_twins(it, Method::Gathered, true));
        let budget = Budget::start(Limits { max_steps: Some(1), ..Limits::default() });
        let found = with_problem(&file, &longer, ONE, |it| parse(it, &budget).unwrap());
        prop_assert!(found.optimum.unwrap().cost >= cost(&file, &longer));
    }
}
