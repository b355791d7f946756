//! Terms from the command line or the prompt, plain and in the notation of the bundled files.

#![no_main]

use libfuzzer_sys::{fuzz_mutator, fuzz_target};
use lopper_formats::{Document, load_text};
use lopper_fuzz::{assert_notation_reads_back, assert_reads_back, explained, mutate};
use lopper_language::Input;
use lopper_syntax::completeness;

const FILES: [&str; 4] = [
    "",
    "import examples/untyped",
    "import examples/lambda",
    "import examples/paper\nimport algebra/min_max",
];

thread_local! {
    static DOCUMENTS: [Document; 4] =
        FILES.map(|text| load_text("terms.lop", text, &lopper_fuzz::options()).unwrap());
}

fn check(bytes: &[u8]) -> Option<()> {
    let text = str::from_utf8(bytes).ok()?;
    completeness(text);
    Input::new("<input>", 1, text).ok()?.sides();
    DOCUMENTS.with(|documents| {
        for document in documents {
            let Some(query) = explained(document.query("-e", text, None)) else { continue };
            assert_reads_back(document, &query);
            assert_notation_reads_back(document, &query);
        }
        // The scanner for plain terms gives up at a comment, and leaves the term to the grammar.
        let read = |text: &str| documents[0].query("-e", text, None).ok().map(|it| it.expr);
        let bare = text.trim_start_matches('\u{feff}');
        assert!(read(bare) == read(&format!("//\n{bare}")), "the scanner and the grammar disagree");
    });
    Some(())
}

fuzz_target!(|bytes: &[u8]| {
    check(bytes);
});
fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    mutate(data, size, max_size, seed)
});
