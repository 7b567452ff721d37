//! Compressed files, known by their first bytes and read as streams.

use std::error::Error;
use std::io::{self, BufRead, BufReader, Cursor, Read};

use bzip2::read::MultiBzDecoder;
use flate2::read::MultiGzDecoder;
use ruzstd::decoding::errors::{FrameDecoderError, ReadFrameHeaderError};
use ruzstd::decoding::{BlockDecodingStrategy, FrameDecoder};

pub(super) type Source<'a> = Box<dyn Read + Send + 'a>;

/// The first bytes of a source, and the source with them put back.
pub(super) fn peek(mut source: Source<'_>) -> io::Result<(Vec<u8>, Source<'_>)> {
    let mut start = Vec::new();
    source.by_ref().take(6).read_to_end(&mut start)?;
    Ok((start.clone(), Box::new(Cursor::new(start).chain(source))))
}

/// What a gzip, bzip2 or zstd file holds, or else the source as it is.
pub(super) fn unpack(source: Source<'_>) -> io::Result<Source<'_>> {
    let (start, source) = peek(source)?;
    let refuse = |format: &str| {
        let cause = format!("this is an archive ({format}): unpack it first");
        Err(io::Error::new(io::ErrorKind::InvalidData, cause))
    };
    let (format, decoder): (_, Source<'_>) = match start[..] {
        [0x1f, 0x8b, ..] => ("gzip", Box::new(MultiGzDecoder::new(source))),
        [b'B', b'Z', b'h', b'1'..=b'9', ..] => ("bzip2", Box::new(MultiBzDecoder::new(source))),
        // `pzstd` starts with a skippable frame.
        [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..] => {
            let (source, frame) = (BufReader::new(source), FrameDecoder::new());
            ("zstd", Box::new(ZstdFrames { source, frame }))
        }
        [b'P', b'K', 3, 4, ..] => return refuse("zip"),
        [0xfd, b'7', b'z', b'X', b'Z', 0] => return refuse("xz"),
        [b'7', b'z', 0xbc, 0xaf, ..] => return refuse("7z"),
        [b'R', b'a', b'r', b'!', 0x1a, ..] => return refuse("rar"),
        _ => return Ok(source),
    };
    Ok(Box::new(Packed { format, decoder }))
}

/// A decoder whose errors say what kind of file has failed.
struct Packed<'a> {
    format: &'static str,
    decoder: Source<'a>,
}

impl Read for Packed<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.decoder.read(buffer).map_err(|error| {
            let format = self.format;
            let cause = format!("cannot unpack this {format} file, cut short or damaged: {error}");
            io::Error::new(error.kind(), cause)
        })
    }
}

/// Every frame of a zstd file in turn; the crate's own reader stops after one.
struct ZstdFrames<'a> {
    source: BufReader<Source<'a>>,
    frame: FrameDecoder,
}

impl ZstdFrames<'_> {
    /// Decodes a block, or moves on to the next frame. False at the end of the file.
    fn advance(&mut self) -> Result<bool, Box<dyn Error + Send + Sync>> {
        let Self { source, frame } = self;
        if !frame.is_finished() {
            frame.decode_blocks(source, BlockDecodingStrategy::UptoBlocks(1))?;
            return Ok(true);
        }
        let checksum = frame.get_checksum_from_data();
        if checksum.is_some() && checksum != frame.get_calculated_checksum() {
            return Err("wrong checksum".into());
        }
        if source.fill_buf()?.is_empty() {
            return Ok(false);
        }
        match frame.reset(&mut *source) {
            Err(FrameDecoderError::ReadFrameHeaderError(ReadFrameHeaderError::SkipFrame {
                length,
                ..
            })) => {
                let skipped = io::copy(&mut source.take(length.into()), &mut io::sink())?;
                // A last skippable frame may hold an index, but `pzstd`'s announces a frame.
                if skipped < length.into() || length == 4 && source.fill_buf()?.is_empty() {
                    return Err("unexpected end of file".into());
                }
            }
            reset => reset?,
        }
        Ok(true)
    }
}

impl Read for ZstdFrames<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.frame.can_collect() == 0 {
            if !self.advance().map_err(io::Error::other)? {
                return Ok(0);
            }
        }
        self.frame.read(buffer)
    }
}
