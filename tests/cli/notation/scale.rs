//! Long and deep texts. The parser gives up at a fixed amount of work for each token, so a text
//! that it reads has taken linear time.

use super::{PAPER, evaluate, load, read};

const TOKENS: usize = 10_000;

const CHAINS: &str = "
    data E = N(Int) | Add(E, E) | Pow(E, E) | Neg(E) | App(E, E) | Seq(List(E)) | Odd(E, E)
    notation
      | N(n) = `n`
      | Add(a, b) = `a ⊕ b` left 60
      | Pow(a, b) = `a ^ b` right 80
      | Neg(a) = `~a` level 85
      | App(a, b) = `a b` left 90
      | Seq(es) = `es; ...`
      | Odd(a, b) = `a ⊗ b`
      | [x, ..xs] = `x :: xs` right 50
";

fn chain(operand: &str, operator: &str, operands: usize) -> String {
    vec![operand; operands].join(operator)
}

fn nest(open: &str, inner: &str, close: &str, depth: usize) -> String {
    open.repeat(depth) + inner + &close.repeat(depth)
}

#[test]
fn chains_of_every_kind_parse_and_print() {
    let document = load(CHAINS);
    let chains = [" ⊕ ", " ^ ", " ", "; "].map(|operator| chain("1", operator, TOKENS / 2));
    let others = [
        nest("~", "1", "", TOKENS),
        nest("1 ⊕ (", "1 ⊕ 1", ")", TOKENS / 4),
        nest("1 ⊗ (", "1 ⊗ 1", ")", TOKENS / 4),
        nest("1 :: ", "[]", "", TOKENS / 2),
    ];
    for text in chains.into_iter().chain(others) {
        let (term, _) = evaluate(&document, &format!("`{text}`"), None);
        assert!(document.typesetter().show(&term) == text, "{}", &text[..40]);
    }
}

#[test]
fn deep_brackets_and_deep_types_parse() {
    let document = load(CHAINS);
    assert_eq!(
        read(&document, &format!("`{}`", nest("(", "~1", ")", TOKENS / 2))).unwrap(),
        "Neg(N(1))"
    );
    let lists = nest("[", "", "]", TOKENS / 2);
    assert!(read(&document, &format!("`{lists}`")) == Ok(lists));
}

#[test]
fn a_tree_of_pairs_is_read_though_each_leaf_has_two_types() {
    let pairs = (0..7).fold("1".to_owned(), |half, _| format!("Pair({half}, {half})"));
    assert!(read(&load(CHAINS), &format!("`{pairs}`")) == Ok(pairs));
}

#[test]
fn wide_and_deep_terms_of_the_calculus_parse_and_print() {
    let document = load(PAPER);
    for text in [format!("Σ⟨{}⟩", chain("7", " ", TOKENS)), nest("Σ⟨1 Π⟨", "2", "⟩⟩", TOKENS / 7)]
    {
        let (term, _) = evaluate(&document, &text, None);
        assert!(document.typesetter().show(&term) == text);
    }
}

#[test]
fn a_long_ambiguous_sum_is_refused_at_three_of_its_operands() {
    let error = read(&load(CHAINS), &chain("1", " ⊗ ", 200)).unwrap_err();
    assert!(error.contains("`Odd(Odd(N(1), N(1)), N(1))`"), "{error}");
    assert!(error.contains("`Odd(N(1), Odd(N(1), N(1)))`"), "{error}");
}
