//! Grammars in every notation. The last line of the input is a text to parse.

#![no_main]

use libfuzzer_sys::{fuzz_mutator, fuzz_target};
use lopper_bnf::{Lexer, Measure, Options, Problem, Wanted, parse, repair, search};
use lopper_fuzz::{budget, decode, explained, mutate, render};
use lopper_search::Method;
use lopper_source::Source;

const MAX_TEXT: usize = 40;
/// The most tokens that the game is asked to parse.
const MAX_SEARCHED: usize = 3;

fn check(extension: &str, bytes: &[u8]) -> Option<()> {
    let source = decode(extension, bytes)?;
    let (grammar, text) = source.text().rsplit_once('\n').unwrap_or((source.text(), ""));
    let grammar = Source::new(source.name(), grammar).unwrap();
    let file = explained(lopper_bnf::read(&grammar, &Options::default()))?;
    render(&file.warnings);
    let (lexer, text) = (Lexer::new(&file), &text[..text.floor_char_boundary(MAX_TEXT)]);
    let (grammar, budget) = (&file.grammar, budget());
    let tokens = &lexer.tokens(text, &budget).ok()?;
    let least = |problem: &Problem<'_>| {
        parse(problem, &budget).ok().filter(|it| it.stopped.is_none()).map(|it| it.optimum.unwrap())
    };
    for measure in [Measure::Edits, Measure::Unmatched] {
        let problem = Problem { grammar, start: file.start, tokens, measure, wanted: Wanted::One };
        let best = least(&problem)?;
        best.parses[0].show(&problem, text, Some(40));
        let faults = best.parses[0].faults(&problem);
        assert_eq!(faults.iter().map(|it| it.cost).sum::<u32>(), best.cost, "the faults differ");
        if measure == Measure::Edits {
            let repaired = repair(&problem, &lexer, text, &faults);
            let tokens = &lexer.tokens(&repaired, &budget).ok()?;
            // A grammar may have tokens that no text keeps apart, such as two strings without ends.
            let is_cut_alike = tokens.len()
                + faults.iter().map(|it| it.tokens.len()).sum::<usize>()
                == problem.tokens.len() + faults.iter().map(|it| it.inserted.len()).sum::<usize>();
            let again = least(&Problem { tokens, ..problem })?;
            assert!(again.cost == 0 || !is_cut_alike, "the repair is wrong: {repaired}");
        }
        let all = least(&Problem { wanted: Wanted::UpTo(3), ..problem })?;
        assert_eq!(all.cost, best.cost, "the list of parses costs otherwise");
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
    for extension in ["bnf", "abnf", "y"] {
        check(extension, bytes);
    }
});
fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    mutate(data, size, max_size, seed)
});
