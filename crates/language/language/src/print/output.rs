//! A buffer for the many small pieces of a large term.

use std::io;

/// A piece this short is copied as one block of fixed size, which needs no call.
const SHORT: usize = 16;

/// Text that is written often.
#[derive(Debug)]
pub(super) struct Piece {
    /// Padded to at least [`SHORT`].
    bytes: Box<[u8]>,
    len: usize,
}

impl Piece {
    pub fn new(name: &str, suffix: &str) -> Self {
        let len = name.len() + suffix.len();
        let padding = &[0; SHORT][len.min(SHORT)..];
        Self { bytes: [name.as_bytes(), suffix.as_bytes(), padding].concat().into(), len }
    }

    pub fn bytes(&self) -> &[u8] {
        &self.bytes[..self.len]
    }
}

pub(super) struct Output<'a> {
    buffer: Vec<u8>,
    block: usize,
    sink: &'a mut dyn io::Write,
}

impl<'a> Output<'a> {
    /// Large enough to make system calls rare, and small enough to stay in the cache.
    pub const BLOCK: usize = 128 << 10;

    pub fn new(sink: &'a mut dyn io::Write, block: usize) -> Self {
        Self { buffer: Vec::with_capacity(4 * SHORT), block, sink }
    }

    #[inline]
    pub fn text(&mut self, text: &str) {
        self.buffer.extend_from_slice(text.as_bytes());
    }

    #[inline]
    pub fn piece(&mut self, piece: &Piece) {
        match <&[u8; SHORT]>::try_from(&*piece.bytes) {
            Ok(padded) => {
                let end = self.buffer.len() + piece.len;
                self.buffer.extend_from_slice(padded);
                self.buffer.truncate(end);
            }
            Err(_) => self.buffer.extend_from_slice(&piece.bytes),
        }
    }

    pub fn int(&mut self, value: i64) {
        self.text(itoa::Buffer::new().format(value));
    }

    /// Writes `bytes` so many times, by doubling what is already in the buffer.
    pub fn repeat(&mut self, bytes: &[u8], mut times: u64) -> io::Result<()> {
        while times > 0 {
            let batch = times.min((self.block / bytes.len()) as u64 + 1);
            let start = self.buffer.len();
            let end = start + batch as usize * bytes.len();
            self.buffer.extend_from_slice(bytes);
            while self.buffer.len() < end {
                let len = (self.buffer.len() - start).min(end - self.buffer.len());
                self.buffer.extend_from_within(start..start + len);
            }
            times -= batch;
            self.spill()?;
        }
        Ok(())
    }

    /// Writes so many `)`.
    #[inline]
    pub fn close(&mut self, count: u64) -> io::Result<()> {
        if count > SHORT as u64 {
            return self.repeat(&[b')'; 1], count);
        }
        let end = self.buffer.len() + count as usize;
        self.buffer.extend_from_slice(&[b')'; SHORT]);
        self.buffer.truncate(end);
        Ok(())
    }

    /// Writes a string literal.
    pub fn string(&mut self, text: &str) -> io::Result<()> {
        self.text("\"");
        for character in text.chars() {
            match character {
                '"' | '\\' | '\n' | '\r' | '\t' => {
                    self.text(&character.escape_default().to_string());
                }
                // These would not survive a terminal or an editor.
                '\0'..' ' | '\x7f'..='\u{9f}' | '\u{2028}' | '\u{2029}' | '\u{feff}' => {
                    self.text(&character.escape_unicode().to_string());
                }
                _ => self.text(character.encode_utf8(&mut [0; 4])),
            }
            self.spill()?;
        }
        self.text("\"");
        Ok(())
    }

    /// Passes the buffer on if it is full.
    #[inline]
    pub fn spill(&mut self) -> io::Result<()> {
        if self.buffer.len() < self.block { Ok(()) } else { self.finish() }
    }

    /// Passes the buffer on.
    #[cold]
    pub fn finish(&mut self) -> io::Result<()> {
        self.sink.write_all(&self.buffer)?;
        self.buffer.clear();
        Ok(())
    }
}
