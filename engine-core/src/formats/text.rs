//! Lines of text, from a file that may be compressed and may be in any encoding.

use std::collections::VecDeque;
use std::io::{self, BufRead, BufReader, Read};
use std::mem;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
pub use encoding_rs::Encoding;
use encoding_rs::{UTF_8, UTF_16BE, UTF_16LE};
use encoding_rs_io::DecodeReaderBytesBuilder;

use super::RecordError;
use super::limits::LINE_BYTES;
use super::unpack::{Source, peek, unpack};

const BUFFER_BYTES: usize = 1 << 16;
const LOOK_AHEAD_BYTES: usize = 1 << 18;
/// Text has a stray NUL or a colour code at most.
const MOST_CONTROLS_IN_A_LINE: usize = 32;

/// The encoding that a label such as `windows-1251`, `latin2` or `shift_jis` names.
pub fn encoding_named(label: &str) -> Result<&'static Encoding, &'static str> {
    Encoding::for_label_no_replacement(label.as_bytes())
        .ok_or("no such encoding; some are utf-8, windows-1250, windows-1251 and gbk")
}

/// The encoding that some text is most likely in.
pub fn likely_encoding(text: &[u8]) -> &'static Encoding {
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(text, false);
    // A West European origin settles doubts in favour of Latin-1, which is PGN's standard.
    detector.guess(Some(b"fr"), Utf8Detection::Allow)
}

/// One line, without its ending.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Line {
    /// Its place in the file, from 1.
    pub number: usize,
    /// Its decoded text.
    pub text: String,
}

/// The lines of a file, ended by LF, CRLF or CR, or by the CR CR LF of a file converted twice.
///
/// With no encoding given, each line that is valid UTF-8 is read as that, because collections are
/// often joined from several files. The other lines are read in their likeliest encoding.
pub struct Lines<'a> {
    unopened: Option<Source<'a>>,
    raw: RawLines<'a>,
    ahead: VecDeque<io::Result<Vec<u8>>>,
    given: Option<&'static Encoding>,
    guessed: Option<&'static Encoding>,
    warn: Box<dyn FnMut(RecordError) + Send + 'a>,
    number: usize,
}

impl<'a, R: Read + Send + 'a> From<R> for Lines<'a> {
    /// For a reader that makes no use of names and comments, so that their encoding is no matter.
    fn from(source: R) -> Self {
        Self::new(source, None, drop)
    }
}

impl<'a> Lines<'a> {
    /// Reads from a source, which needs no buffering. A byte-order mark overrides `encoding`.
    /// `warn` is told if the encoding has to be guessed.
    pub fn new(
        source: impl Read + Send + 'a,
        encoding: Option<&'static Encoding>,
        warn: impl FnMut(RecordError) + Send + 'a,
    ) -> Self {
        Self {
            unopened: Some(Box::new(source)),
            raw: RawLines::new(Box::new(io::empty())),
            ahead: VecDeque::new(),
            given: encoding,
            guessed: None,
            warn: Box::new(warn),
            number: 0,
        }
    }

    /// The next few thousand lines, not yet decoded, which are still to be read.
    pub(super) fn look_ahead(&mut self) -> impl Iterator<Item = &[u8]> {
        let mut bytes: usize = self.ahead.iter().flatten().map(Vec::len).sum();
        while bytes < LOOK_AHEAD_BYTES
            && let Some(line) = self.next_raw()
        {
            bytes += line.as_ref().map_or(0, Vec::len) + 1;
            self.ahead.push_back(line);
        }
        self.ahead.iter().flatten().map(Vec::as_slice)
    }

    fn open(&mut self, source: Source<'a>) -> io::Result<()> {
        let (start, source) = peek(unpack(source)?)?;
        match start[..] {
            [0xff, 0xfe, 0, 0, ..] | [0, 0, 0xfe, 0xff, ..] => {
                return Err(RecordError::new(1, "the encoding is UTF-32: save as UTF-8").into());
            }
            [0xef, 0xbb, 0xbf, ..] => self.given = None,
            [0xff, 0xfe, ..] | [1..=255, 0, ..] => self.given = Some(UTF_16LE),
            [0xfe, 0xff, ..] | [0, 1..=255, ..] => self.given = Some(UTF_16BE),
            _ => {}
        }
        // Only UTF-16 must be decoded before its line ends can be found.
        let wide = self
            .given
            .take_if(|given| [UTF_16LE, UTF_16BE].contains(given));
        let mut decoder = DecodeReaderBytesBuilder::new();
        let source = decoder.encoding(wide).utf8_passthru(true).build(source);
        self.raw = RawLines::new(Box::new(source));
        Ok(())
    }

    fn next_raw(&mut self) -> Option<io::Result<Vec<u8>>> {
        let opened = self.unopened.take().map(|source| self.open(source));
        let line = opened.unwrap_or(Ok(())).and_then(|()| self.raw.read());
        if line.is_err() {
            self.raw = RawLines::new(Box::new(io::empty()));
        }
        line.transpose()
    }

    fn decode(&mut self, bytes: &[u8]) -> io::Result<String> {
        let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
        let encoding = self.given.unwrap_or(UTF_8);
        let text = match encoding.decode_without_bom_handling_and_without_replacement(bytes) {
            Some(text) => text,
            None if self.given.is_some() => {
                let cause = format!("not {}: give another --encoding", encoding.name());
                return Err(RecordError::new(self.number, cause).into());
            }
            None => self.guess(bytes).decode_without_bom_handling(bytes).0,
        };
        // Joined files carry byte-order and DOS end-of-file marks, and fixed-width exports NULs.
        const MARKS: [char; 3] = ['\u{feff}', '\u{1a}', '\0'];
        Ok(match MARKS.iter().any(|&mark| text.contains(mark)) {
            true => text.replace(MARKS, ""),
            false => text.into_owned(),
        })
    }

    /// Decided once, at the first line that is not UTF-8, with the help of those after it.
    fn guess(&mut self, line: &[u8]) -> &'static Encoding {
        if let Some(guessed) = self.guessed {
            return guessed;
        }
        let mut evidence = vec![line];
        evidence.extend(
            self.look_ahead()
                .filter(|line| str::from_utf8(line).is_err()),
        );
        let guessed = likely_encoding(&[evidence.join(&b'\n'), vec![b'\n']].concat());
        let cause = format!(
            "the encoding is not UTF-8, and is taken for {}; if letters are wrong, give --encoding",
            guessed.name()
        );
        (self.warn)(RecordError::new(self.number, cause));
        self.guessed.insert(guessed)
    }
}

impl Iterator for Lines<'_> {
    type Item = io::Result<Line>;

    fn next(&mut self) -> Option<Self::Item> {
        let bytes = self.ahead.pop_front().or_else(|| self.next_raw())?;
        self.number += 1;
        let number = self.number;
        let text = bytes.and_then(|bytes| self.decode(&bytes));
        Some(text.map(|text| Line { number, text }))
    }
}

/// Splits bytes into lines, and refuses what is no text.
struct RawLines<'a> {
    source: BufReader<Source<'a>>,
    /// The second CR of a CR CR with no LF has been taken, and its empty line is still to come.
    owes_line: bool,
    count: usize,
}

impl<'a> RawLines<'a> {
    fn new(source: Source<'a>) -> Self {
        Self {
            source: BufReader::with_capacity(BUFFER_BYTES, source),
            owes_line: false,
            count: 0,
        }
    }

    fn read(&mut self) -> io::Result<Option<Vec<u8>>> {
        self.count += 1;
        let mut line = Vec::new();
        if mem::take(&mut self.owes_line) {
            return Ok(Some(line));
        }
        loop {
            let buffer = self.source.fill_buf()?;
            let end = buffer.iter().position(|byte| matches!(byte, b'\n' | b'\r'));
            let length = end.unwrap_or(buffer.len());
            line.extend_from_slice(&buffer[..length]);
            self.source.consume(length);
            LINE_BYTES.enforce(line.len(), self.count)?;
            if end.is_some() || length == 0 {
                break;
            }
        }
        let is_control = |byte: &&u8| matches!(byte, 0..=8 | 14..=25);
        if line.iter().filter(is_control).count() > MOST_CONTROLS_IN_A_LINE {
            return Err(RecordError::new(self.count, "this is binary data, not text").into());
        }
        let has_return = self.take(b'\r')?;
        let has_second = has_return && self.take(b'\r')?;
        let has_feed = self.take(b'\n')?;
        self.owes_line = has_second && !has_feed;
        Ok((has_return || has_feed || !line.is_empty()).then_some(line))
    }

    fn take(&mut self, byte: u8) -> io::Result<bool> {
        let is_next = self.source.fill_buf()?.first() == Some(&byte);
        self.source.consume(is_next.into());
        Ok(is_next)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(bytes: &[u8]) -> Vec<String> {
        Lines::from(bytes).map(|line| line.unwrap().text).collect()
    }

    #[test]
    fn encodings_and_endings_give_the_same_lines() {
        // Long enough for characters and CRLF pairs to straddle buffers.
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
    fn a_little_latin1_is_taken_for_nothing_else() {
        let samples = "Réti|Sørensen|Peña|Hübner|Ólafsson, Friðrik|Åkesson|João|Weiß|Größe|Été|\
            ½-½|1. e4 ½-½|Nf3± e5|Nf3² e5³ d4µ|Þórir|«bien joué»|à|N° 5|¿Qué?|2.\u{a0}Nf3|“so” – it’s";
        let misread: Vec<_> = samples
            .split('|')
            .flat_map(|text| [text.to_owned(), format!("[White \"{text}\"]")])
            .map(|text| (read(&encoding_rs::WINDOWS_1252.encode(&text).0), text))
            .filter(|(lines, text)| lines[0] != *text)
            .collect();
        assert_eq!(misread, []);
    }
}
