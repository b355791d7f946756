//! Grammars in BNF. The last line of the input is a text to parse.

#![no_main]

use libfuzzer_sys::{fuzz_mutator, fuzz_target};
use lopper_bnf::{Lexer, Measure, Problem, Wanted, parse, repair, search};
use lopper_fuzz::{budget, decode, explained, mutate, render};
use lopper_search::Method;
use lopper_source::Source;

const MAX_TEXT: usize = 40;
/// The most tokens that the game is asked to parse.
const MAX_SEARCHED: usize = 3;

fn check(bytes: &[u8]) -> Option<()> {
    let source = decode("bnf", bytes)?;
    let (grammar, text) = source.text().rsplit_once('\n').unwrap_or((source.text(), ""));
    let file = explained(lopper_bnf::read(&Source::new(source.name(), grammar).unwrap(), None))?;
    render(&file.warnings);
    let (lexer, text) = (Lexer::new(&file.grammar), &text[..text.floor_char_boundary(MAX_TEXT)]);
    let (grammar, tokens, budget) = (&file.grammar, &lexer.tokens(text), budget());
    for measure in [Measure::Edits, Measure::Unmatched] {
        let problem = Problem { grammar, start: file.start, tokens, measure, wanted: Wanted::One };
        let best = parse(&problem, &budget).ok()?.optimum.unwrap();
        best.parses[0].show(&problem, text, Some(40));
        let faults = best.parses[0].faults(&problem);
        assert_eq!(faults.iter().map(|it| it.cost).sum::<u32>(), best.cost, "the faults differ");
        if measure == Measure::Edits {
            let repaired = repair(&problem, &lexer, text, &faults);
            let again = parse(&Problem { tokens: &lexer.tokens(&repaired), ..problem }, &budget);
            assert_eq!(again.ok()?.optimum.unwrap().cost, 0, "the repair is wrong: {repaired}");
        }
        let all = parse(&Problem { wanted: Wanted::UpTo(3), ..problem }, &budget).ok()?;
        assert_eq!(all.optimum.unwrap().cost, best.cost, "the list of parses costs otherwise");
        if tokens.len() <= MAX_SEARCHED {
            let searched = search(&problem, Method::Tropical, true, &budget).ok()?;
            assert_eq!(
                searched.optimum.unwrap().cost,
                best.cost,
                "the chart and the game disagree"
            );
        }
    }
    Some(())
}

fuzz_target!(|bytes: &[u8]| {
    check(bytes);
});
fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    mutate(data, size, max_size, seed)
});
