//! Reads a weights file. Compression and format are told from the content.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use flate2::bufread::MultiGzDecoder;
use prost::Message;
use prost::bytes::Bytes;

use super::error::{NetError, Result};
use super::{census, proto, text};

/// The most that a file may unpack to. Lc0's BT4 takes under 400 MiB.
pub const MAX_BYTES: u64 = 1 << 30;

const GZIP_MAGIC: [u8; 2] = [0x1f, 0x8b];
/// Enough to hold the header and the declared length of the weights.
const PREVIEW_BYTES: u64 = 1 << 16;

/// Reads and decodes a file that unpacks to at most `limit` bytes.
pub fn read(path: &Path, limit: u64) -> Result<proto::Net> {
    // Opening a pipe could wait for ever.
    if !fs::metadata(path).map_err(NetError::Io)?.is_file() {
        return Err(NetError::Io(io::Error::other("it is not a regular file")));
    }
    let mut file = BufReader::with_capacity(1 << 16, File::open(path).map_err(NetError::Io)?);
    if file
        .fill_buf()
        .map_err(NetError::Io)?
        .starts_with(&GZIP_MAGIC)
    {
        decode(&mut MultiGzDecoder::new(file), limit)
    } else {
        decode(&mut file, limit)
    }
}

fn decode(source: &mut dyn Read, limit: u64) -> Result<proto::Net> {
    let too_large = || NetError::TooLarge(format!("it unpacks to more than {} MiB", limit >> 20));
    let mut source = source.take(limit + 1);
    let mut content = Vec::new();
    let mut preview = source.by_ref().take(PREVIEW_BYTES);
    preview.read_to_end(&mut content).map_err(read_error)?;
    let is_protobuf = content.starts_with(&proto::MAGIC);
    if !is_protobuf {
        text::check_version(&content)?;
    } else if declared_length(&content) > limit {
        return Err(too_large());
    }
    source.read_to_end(&mut content).map_err(read_error)?;
    if content.len() as u64 > limit {
        return Err(too_large());
    }
    if !is_protobuf {
        return text::parse(&content);
    }
    let corrupt = |error: prost::DecodeError| NetError::Corrupt(error.to_string());
    let content = Bytes::from(content);
    census::check_layers(census::count_layers(content.clone()).map_err(corrupt)?)?;
    proto::Net::decode(content).map_err(corrupt)
}

/// How long a protobuf file is at least, going by the fields that start in its preview.
fn declared_length(preview: &[u8]) -> u64 {
    const LENGTH_DELIMITED: u8 = 2;
    let mut rest = &preview[proto::MAGIC.len()..];
    while let [key, after_key @ ..] = rest
        && key & 0x87 == LENGTH_DELIMITED
    {
        rest = after_key;
        let Ok(length) = prost::decode_length_delimiter(&mut rest) else {
            break;
        };
        match rest.get(length..) {
            Some(after_field) => rest = after_field,
            None => return length as u64,
        }
    }
    0
}

fn read_error(error: io::Error) -> NetError {
    use io::ErrorKind::{InvalidData, InvalidInput, UnexpectedEof};
    match error.kind() {
        UnexpectedEof => NetError::Corrupt("the gzip stream ends early".to_owned()),
        InvalidData | InvalidInput => NetError::Corrupt(error.to_string()),
        _ => NetError::Io(error),
    }
}
