//! The bundled files, cut short or damaged at random.

use fastrand::Rng;
use lopper_language::{Analysis, Bundled, Checked, Options, Origin, SourceMap};
use lopper_source::{Diagnostics, Source, Span};
use lopper_syntax::{DeclarationKind, Token, TokenKind, parse};

use crate::analysed;

const ROUNDS: u64 = 2;
const SCRAPS: [&str; 16] =
    ["(", ")", "[", "|", "`", "\"", "=", "=>", ",", "fun", "if", "X", "x", "λ", "<|", "\u{a0}"];

/// A span of whole tokens on one line, or all from some byte on, and what takes its place.
fn mutation(text: &str, tokens: &[Token], random: &mut Rng) -> (Span, &'static str) {
    let token = random.choice(tokens).unwrap().span;
    let line_end = text[token.start()..].find('\n').map_or(text.len(), |it| token.start() + it);
    match random.u8(..5) {
        0 => (Span::new(text.floor_char_boundary(random.usize(..text.len())), text.len()), ""),
        1 => (Span::new(token.start(), line_end), ""),
        2 => (token, ""),
        3 => (token, random.choice(SCRAPS).unwrap()),
        _ => (Span::new(token.start(), token.start()), random.choice(SCRAPS).unwrap()),
    }
}

/// The tokens are all of the text, and the tree has errors just when the commands' parser has.
fn check_tree(analysis: &Analysis) {
    let file = &analysis.map[analysis.map.main()];
    let tokens = file.tree.outline.tokens(&file.source);
    let squeezed = |text: &str| text.split_whitespace().collect::<String>();
    let joined: String = tokens.iter().map(|it| file.source.slice(it.span)).collect();
    assert!(squeezed(&joined) == squeezed(file.source.text()));
    let mut errors = Diagnostics::default();
    let strict = parse::file(&file.source, &mut errors);
    assert_eq!(errors.has_errors(), file.tree.errors.has_errors(), "{errors}");
    assert!(errors.has_errors() || format!("{strict:?}") == format!("{:?}", file.tree.file));
}

/// Each error of a command's is one of an editor's, and an editor finds none in a valid file.
fn check_messages(analysis: &Analysis) {
    let file = &analysis.map[analysis.map.main()];
    let main = (Origin::Path("a.lop".into()), Source::new("a.lop", file.source.text()).unwrap());
    let Err(errors) = Checked::load(main, &Options::default(), None) else {
        return assert!(!analysis.diagnostics.has_errors(), "{}", analysis.diagnostics);
    };
    for error in errors.iter().filter(|_| !file.tree.errors.has_errors()) {
        let mut all = analysis.diagnostics.iter();
        assert!(all.any(|it| it.message() == error.message()), "{errors}");
    }
}

/// Each name in a declaration away from what is `gone` still means what it did, if that was declared
/// in such a one too. Returns how many there are.
fn check_untouched(whole: &SourceMap, gone: Span, mutant: &SourceMap) -> usize {
    let [before, after] = [whole, mutant].map(|map| &map[map.main()]);
    let [old, new] = [before, after].map(|it| it.source.text().len());
    let moved = |at: usize| if at < gone.start() { at } else { at + new - old };
    let is_untouched = |name: Span| {
        let span = before.tree.outline.declaration_before(name.end()).unwrap().span();
        span.end() < gone.start() || gone.end() < span.start()
    };
    let (mut kept, tokens) = (0, before.tree.outline.tokens(&before.source));
    // What stands between backticks hangs on definitions elsewhere, and so does what it binds.
    let is_plain = |name: Span| {
        let token = tokens[tokens.partition_point(|it| it.span.end() <= name.start())];
        token.kind != TokenKind::Notation
    };
    for was in before.occurrences.iter().filter(|it| is_untouched(it.span) && is_plain(it.span)) {
        let Some((file, place)) = whole[was.definition].place else { continue };
        let declaration = before.tree.outline.declaration_before(was.span.end()).unwrap();
        if file != whole.main()
            || place.is_empty()
            || !is_untouched(place)
            || !is_plain(place)
            || declaration.kind == DeclarationKind::Notation
        {
            continue;
        }
        let is = mutant.at(mutant.main(), moved(was.span.start()));
        let found = is.and_then(|it| mutant[it.definition].place).map(|(_, span)| span.start());
        assert_eq!(found, Some(moved(place.start())), "{}", before.source.at(was.span));
        kept += 1;
    }
    kept
}

#[test]
fn nothing_panics_and_what_is_untouched_stays_mapped() {
    let mut kept = 0;
    for (Bundled { name, text }, number) in Bundled::ALL.iter().zip(0..) {
        let whole = analysed(text).map;
        let file = &whole[whole.main()];
        let tokens = file.tree.outline.tokens(&file.source);
        for seed in (0..ROUNDS).map(|round| number * ROUNDS + round) {
            let (gone, scrap) = mutation(text, &tokens, &mut Rng::with_seed(seed));
            println!("{name}, seed {seed}: {scrap:?} for {gone:?} at {}", file.source.at(gone));
            let analysis = analysed(&[&text[..gone.start()], scrap, &text[gone.end()..]].concat());
            check_tree(&analysis);
            check_messages(&analysis);
            kept += check_untouched(&whole, gone, &analysis.map);
        }
    }
    assert!(kept > 1000, "only {kept} names were untouched");
}

#[test]
fn a_damaged_match_lambda_or_record_panics_nowhere() {
    let text = "\
data T = T(pc: Int, held: Bool) | U(pc: Int)
fun f(T, List((Int, a))) -> List(Int)
  | f(T(pc: 0, .._), ps) = [n] when (n, _) in ps
  | f(t, ps) = map(|(n, _)| n + t.pc, ps)
  | f(t, ps) = match (t, 1) { (U(n), k) when (m, _) in ps, let j = k => [T(pc: m, ..t).pc], _ => [] }
eval let (a, b) = (1, 2) in a";
    let whole = analysed(text).map;
    let file = &whole[whole.main()];
    let tokens = file.tree.outline.tokens(&file.source);
    for seed in 0..100 {
        let (gone, scrap) = mutation(text, &tokens, &mut Rng::with_seed(seed));
        let mutant = [&text[..gone.start()], scrap, &text[gone.end()..]].concat();
        println!("{mutant}");
        let analysis = analysed(&mutant);
        check_tree(&analysis);
        check_messages(&analysis);
    }
}
