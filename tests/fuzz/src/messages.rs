//! What must hold of every message.

use lopper_source::Diagnostics;

/// The most characters in a line of a message. It is more than libFuzzer puts in an input.
const MAX_LINE: usize = 10_000;

/// The value, or else nothing once the errors have been checked.
pub fn explained<T>(result: Result<T, Diagnostics>) -> Option<T> {
    let check = |errors: Diagnostics| {
        assert!(errors.has_errors(), "a failure has no message");
        let text = render(&errors);
        for error in text.split("\n\n").filter(|it| it.starts_with("error: ")) {
            // What a whole sheet lacks has no line.
            assert!(
                error.contains("--> ") || error.contains("has no role"),
                "an error has no place: {error}"
            );
        }
    };
    result.map_err(check).ok()
}

/// The messages as text, which must be fit for a terminal.
pub fn render(messages: &Diagnostics) -> String {
    let text = messages.render(false);
    for line in text.split('\n') {
        assert!(line.chars().count() <= MAX_LINE, "a line is too long: {line}");
        assert!(
            !line.contains(|c: char| c.is_control() && c != '\t'),
            "a line has a control character: {line:?}"
        );
    }
    text
}
