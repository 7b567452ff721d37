//! Lines of text in any of the encodings and line endings that chess files come in.

use std::io::{self, Read};

use encoding_rs::{Decoder, UTF_16BE, UTF_16LE, WINDOWS_1252};

const CHUNK: u64 = 1 << 16;
const PACKED_FORMATS: [(&[u8], &str); 5] = [
    (b"PK\x03\x04", "zip"),
    (b"\x1f\x8b", "gzip"),
    (b"\x28\xb5\x2f\xfd", "zstd"),
    (b"BZh9", "bzip2"),
    (b"\xfd7zXZ", "xz"),
];

/// One line, without its ending.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Line {
    /// Its place in the file, from 1.
    pub number: usize,
    /// Its decoded text.
    pub text: String,
}

/// Reads UTF-8, UTF-16 or Latin-1, with or without a byte-order mark, ended by LF, CRLF or CR,
/// or by the CR CR LF of a file that was converted twice.
///
/// UTF-8 or Latin-1 is decided line by line, because collections are often joined from both.
pub struct Lines<R> {
    source: R,
    utf16: Option<Decoder>,
    buffer: Vec<u8>,
    consumed: usize,
    started: bool,
    exhausted: bool,
    /// The CRs just read, of which the first has ended a line.
    carriage_returns: u8,
    number: usize,
}

impl<R: Read> Lines<R> {
    /// Reads from a source, which needs no buffering.
    pub fn new(source: R) -> Self {
        Self {
            source,
            utf16: None,
            buffer: Vec::new(),
            consumed: 0,
            started: false,
            exhausted: false,
            carriage_returns: 0,
            number: 0,
        }
    }

    fn refill(&mut self) -> io::Result<()> {
        let mut chunk = Vec::new();
        self.source.by_ref().take(CHUNK).read_to_end(&mut chunk)?;
        self.exhausted = chunk.is_empty();
        if !std::mem::replace(&mut self.started, true) {
            self.utf16 = recognise(&chunk)?;
        }
        if let Some(decoder) = &mut self.utf16 {
            // Two bytes become at most three, and a few may be left from the last chunk.
            let mut text = String::with_capacity(2 * chunk.len() + 16);
            let _ = decoder.decode_to_string(&chunk, &mut text, self.exhausted);
            chunk = text.into_bytes();
        }
        self.buffer = chunk;
        self.consumed = 0;
        Ok(())
    }

    fn next_bytes(&mut self) -> io::Result<Option<Vec<u8>>> {
        let mut line = Vec::new();
        loop {
            let rest = &self.buffer[self.consumed..];
            if rest.is_empty() {
                if self.exhausted {
                    return Ok((!line.is_empty()).then_some(line));
                }
                self.refill()?;
            } else if self.carriage_returns > 0 {
                let (count, taken) = match (self.carriage_returns, rest[0]) {
                    (_, b'\n') => (0, 1),
                    (1, b'\r') => (2, 1),
                    (1, _) => (0, 0),
                    _ => {
                        self.carriage_returns = 1;
                        return Ok(Some(line));
                    }
                };
                self.carriage_returns = count;
                self.consumed += taken;
            } else if let Some(end) = rest.iter().position(|byte| matches!(byte, b'\n' | b'\r')) {
                line.extend_from_slice(&rest[..end]);
                self.carriage_returns = u8::from(rest[end] == b'\r');
                self.consumed += end + 1;
                return Ok(Some(line));
            } else {
                line.extend_from_slice(rest);
                self.consumed = self.buffer.len();
            }
        }
    }
}

impl<R: Read> Iterator for Lines<R> {
    type Item = io::Result<Line>;

    fn next(&mut self) -> Option<Self::Item> {
        let bytes = self.next_bytes().inspect_err(|_| self.exhausted = true);
        Some(bytes.transpose()?.map(|bytes| {
            self.number += 1;
            Line {
                number: self.number,
                text: decode(bytes),
            }
        }))
    }
}

/// The decoder that a file's first bytes call for, if they are UTF-16.
fn recognise(start: &[u8]) -> io::Result<Option<Decoder>> {
    let refuse = |cause: String| Err(io::Error::new(io::ErrorKind::InvalidData, cause));
    if let Some((_, name)) = PACKED_FORMATS
        .iter()
        .find(|(magic, _)| start.starts_with(magic))
    {
        return refuse(format!("this is a {name} file: unpack it first"));
    }
    Ok(match start {
        [0xff, 0xfe, 0, 0, ..] | [0, 0, 0xfe, 0xff, ..] => {
            return refuse("this file is UTF-32: save it as UTF-8".to_owned());
        }
        [0xff, 0xfe, ..] | [1..=255, 0, ..] => Some(UTF_16LE.new_decoder()),
        [0xfe, 0xff, ..] | [0, 1..=255, ..] => Some(UTF_16BE.new_decoder()),
        _ => None,
    })
}

fn decode(bytes: Vec<u8>) -> String {
    let mut text = String::from_utf8(bytes).unwrap_or_else(|error| {
        let bytes = error.as_bytes();
        let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
        WINDOWS_1252
            .decode_without_bom_handling(bytes)
            .0
            .into_owned()
    });
    // Joined files carry byte-order marks and DOS end-of-file marks in the middle.
    const MARKS: [char; 2] = ['\u{feff}', '\u{1a}'];
    if text.contains(MARKS) {
        text = text.replace(MARKS, "");
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(bytes: &[u8]) -> Vec<String> {
        Lines::new(bytes).map(|line| line.unwrap().text).collect()
    }

    #[test]
    fn encodings_and_endings_give_the_same_lines() {
        // Long enough for characters and CRLF pairs to straddle chunks.
        let lines = ["Réti", "", "1. e4"].repeat(12_000);
        for ending in ["\n", "\r\n", "\r", "\r\r\n"] {
            let text = lines.join(ending);
            let latin1: Vec<u8> = text.chars().map(|letter| letter as u8).collect();
            assert_eq!(read(&latin1), lines);
            for text in [format!("\u{feff}{text}{ending}"), text] {
                assert_eq!(read(text.as_bytes()), lines);
                for order in [u16::to_le_bytes, u16::to_be_bytes] {
                    let wide: Vec<u8> = text.encode_utf16().flat_map(order).collect();
                    assert_eq!(read(&wide), lines);
                }
            }
        }
    }

    #[test]
    fn an_archive_is_named() {
        let mut lines = Lines::new(&b"PK\x03\x04rest"[..]);
        assert!(
            lines
                .next()
                .unwrap()
                .unwrap_err()
                .to_string()
                .contains("zip")
        );
        assert!(lines.next().is_none());
    }
}
