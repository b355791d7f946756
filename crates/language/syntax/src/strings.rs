//! Where a string ends, for all that scan text without parsing it.

/// The length of the string that `bytes` starts with, up to the end of its line at most.
pub fn string_length(bytes: &[u8]) -> usize {
    closed_length(bytes).unwrap_or_else(|line| line)
}

/// The length of the string that `bytes` starts with, or else of the line that leaves it open.
pub(crate) fn closed_length(bytes: &[u8]) -> Result<usize, usize> {
    let mut length = 1;
    loop {
        match bytes[length..] {
            [] | [b'\n', ..] => return Err(length),
            [b'"', ..] => return Ok(length + 1),
            [b'\\', b'"' | b'\\', ..] => length += 2,
            _ => length += 1,
        }
    }
}
