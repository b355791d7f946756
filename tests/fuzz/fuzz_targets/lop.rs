//! `.lop` files, with the notation that they declare.

#![no_main]

use libfuzzer_sys::{fuzz_mutator, fuzz_target};
use lopper_formats::Document;
use lopper_fuzz::{assert_ari_reads_back, assert_notation_reads_back, assert_reads_back};
use lopper_fuzz::{assert_recognised, decode, load, mutate, options};
use lopper_language::{Analysis, analyse};
use lopper_source::{Format, Source};

fn check(bytes: &[u8]) -> Option<()> {
    let source = decode("lop", bytes)?;
    // An absolute path could name any file of the machine.
    if source.text().contains("import")
        && ["\"/", "\"\\u"].iter().any(|it| source.text().contains(it))
    {
        return None;
    }
    let document = load(&source);
    assert_grammar_agrees(&source, document.as_ref());
    assert_analysis_agrees(&source, document.is_some());
    let document = document?;
    assert_recognised(&source, &[Format::Lop]);
    for command in document.commands() {
        assert_reads_back(&document, &command.query);
        assert_notation_reads_back(&document, &command.query);
    }
    let (program, latex) = (document.program(), document.typesetter().latex()?);
    for function in document.own_functions().into_iter().filter_map(|it| program.function(it)) {
        document.printer().show_function(program.signature(), function);
    }
    let system = program.systems().last();
    for rule in system.into_iter().flat_map(|it| program.rules_of(it)) {
        document.printer().show_rule(&program[rule]);
        latex.rule(&program[rule]);
    }
    assert_ari_reads_back(&document.to_trs(system).trs);
    Some(())
}

/// An editor finds an error just when a command does, and can show all that it has mapped.
fn assert_analysis_agrees(source: &Source, is_valid: bool) {
    let Analysis { diagnostics, map } = analyse(source.clone(), &options());
    assert_eq!(diagnostics.has_errors(), !is_valid, "{diagnostics}");
    let file = &map[map.main()];
    file.tree.outline.tokens(source);
    map.completions(source.text().len());
    for occurrence in &file.occurrences {
        assert!(!source.slice(occurrence.span).is_empty());
        if let Some(ty) = &occurrence.ty {
            map.show_type(ty);
        }
    }
}

/// The scanner for plain terms gives up at a comment, and leaves the command to the grammar.
fn assert_grammar_agrees(source: &Source, scanned: Option<&Document>) {
    let text = source.text().replace("\neval ", "\neval //\n");
    // Between backticks, `//` may be a token.
    if text == source.text() || text.contains('`') {
        return;
    }
    let parsed = load(&Source::new(source.name(), text).unwrap());
    let terms = |it: &Document| it.commands().iter().map(|it| it.query.expr.clone()).collect();
    let [scanned, parsed]: [Option<Vec<_>>; 2] = [scanned, parsed.as_ref()].map(|it| it.map(terms));
    assert!(scanned == parsed, "the scanner and the grammar disagree");
}

fuzz_target!(|bytes: &[u8]| {
    check(bytes);
});
fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    mutate(data, size, max_size, seed)
});
