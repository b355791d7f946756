//! REC specifications, and their conversions.

#![no_main]

use libfuzzer_sys::{fuzz_mutator, fuzz_target};
use lopper_formats::{Document, Target, load_text};
use lopper_fuzz::{assert_ari_reads_back, assert_reads_back, assert_recognised};
use lopper_fuzz::{decode, load, mutate};
use lopper_language::Options;
use lopper_source::{Format, Source};

fn check(bytes: &[u8]) -> Option<()> {
    let source = decode("rec", bytes)?;
    let document = load(&source);
    let maude = |document: &Document| document.convert(Target::Maude).unwrap();
    let parsed = load(&for_the_grammar(&source));
    let is_same = document.as_ref().map(maude) == parsed.as_ref().map(maude);
    assert!(is_same, "the scanner and the grammar disagree");

    let document = document?;
    assert_recognised(&source, &[Format::Rec]);
    document.commands().iter().for_each(|it| assert_reads_back(&document, &it.query));
    assert_ari_reads_back(&document.to_trs(None).trs);
    let text = document.convert(Target::Lop).ok()?;
    let converted = load_text("converted.lop", &text, &Options::default());
    let converted = converted.unwrap_or_else(|errors| panic!("the .lop does not read: {errors}"));
    assert_eq!(converted.commands().len(), document.commands().len());
    Some(())
}

/// The same specification, with a no-break space in each call. The scanner gives up at those.
fn for_the_grammar(source: &Source) -> Source {
    let spaced = |line: &str| match line.contains("REC-SPEC") {
        true => line.into(),
        false => line.replace('(', "(\u{a0}"),
    };
    let text: String = source.text().split_inclusive('\n').map(spaced).collect();
    Source::new(source.name(), text).unwrap()
}

fuzz_target!(|bytes: &[u8]| {
    check(bytes);
});
fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    mutate(data, size, max_size, seed)
});
