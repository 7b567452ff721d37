//! Opening books in Polyglot's format: 16-byte entries, sorted by position key.

use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;

use shakmaty::zobrist::{Zobrist64, ZobristValue};
use shakmaty::{EnPassantMode, Position as _, Role, Square, attacks};

use crate::{Move, Position};

const ENTRY_BYTES: u64 = 16;
/// The entries that are read to see whether the file is sorted.
const SAMPLES: u64 = 512;
/// More than any position has moves.
const MOST_ENTRIES_A_KEY: u64 = 1024;

/// A book. It stays on the disk, so its size does not matter.
#[derive(Debug)]
pub struct Book {
    file: File,
    entries: u64,
}

struct Entry {
    key: u64,
    packed_move: u16,
    weight: u16,
}

/// The key under which books file a position.
pub fn key(position: &Position) -> u64 {
    let mut key: Zobrist64 = position.to_chess().zobrist_hash(EnPassantMode::Legal);
    // Books count an en passant square even where the capture would leave the king in check.
    let us = position.turn();
    if let Some(square) = position.skipped_square()
        && position.en_passant().is_none()
        && attacks::pawn_attacks(!us, square).intersects(position.pieces(us, Role::Pawn))
    {
        key ^= Zobrist64::zobrist_for_en_passant_file(square.file());
    }
    key.0
}

impl Book {
    /// Opens a book. The format has no header, so it is told by its length and its order.
    pub fn open(path: &Path) -> io::Result<Self> {
        let refuse = |cause: &str| io::Error::other(format!("not a Polyglot book: {cause}"));
        // Opening a pipe would block.
        let metadata = fs::metadata(path)?;
        if !metadata.is_file() {
            return Err(refuse("not a regular file"));
        }
        if metadata.len() == 0 || metadata.len() % ENTRY_BYTES != 0 {
            return Err(refuse("it is not made of 16-byte entries"));
        }
        let book = Self {
            file: File::open(path)?,
            entries: metadata.len() / ENTRY_BYTES,
        };
        let samples = SAMPLES.min(book.entries);
        let keys = (0..samples).map(|sample| Ok(book.entry(sample * book.entries / samples)?.key));
        if !keys.collect::<io::Result<Vec<u64>>>()?.is_sorted() {
            return Err(refuse("its entries are not sorted"));
        }
        Ok(book)
    }

    /// The number of entries.
    pub fn entry_count(&self) -> u64 {
        self.entries
    }

    /// The book's legal moves for a position, with their weights.
    pub fn moves(&self, position: &Position) -> io::Result<Vec<(Move, u16)>> {
        let key = key(position);
        let (mut first, mut end) = (0, self.entries);
        while first < end {
            let middle = first.midpoint(end);
            if self.entry(middle)?.key < key {
                first = middle + 1;
            } else {
                end = middle;
            }
        }
        let mut moves = Vec::new();
        for index in first..self.entries.min(first + MOST_ENTRIES_A_KEY) {
            let entry = self.entry(index)?;
            if entry.key != key {
                break;
            }
            moves.extend(unpack(position, entry.packed_move).map(|played| (played, entry.weight)));
        }
        Ok(moves)
    }

    fn entry(&self, index: u64) -> io::Result<Entry> {
        let (mut file, mut bytes) = (&self.file, [0; ENTRY_BYTES as usize]);
        file.seek(SeekFrom::Start(index * ENTRY_BYTES))?;
        file.read_exact(&mut bytes)?;
        let bits = u128::from_be_bytes(bytes);
        Ok(Entry {
            key: (bits >> 64) as u64,
            packed_move: (bits >> 48) as u16,
            weight: (bits >> 32) as u16,
        })
    }
}

/// From the low end: the target, the origin (6 bits each) and the promotion (3).
fn unpack(position: &Position, packed: u16) -> Option<Move> {
    let square = |shift: u16| Square::new(u32::from(packed >> shift & 63));
    let promotion = ["", "n", "b", "r", "q"].get(usize::from(packed >> 12 & 7))?;
    let text = format!("{}{}{promotion}", square(6), square(0));
    position.parse_uci(&text).ok()
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use rand::prelude::*;
    use rand_chacha::ChaCha8Rng;

    use super::*;
    use crate::Game;

    fn open(bytes: &[u8]) -> io::Result<Book> {
        let mut file = tempfile::NamedTempFile::new()?;
        file.write_all(bytes)?;
        Book::open(file.path())
    }

    fn entry(key: u64, packed_move: u16, weight: u16) -> [u8; 16] {
        (u128::from(key) << 64 | u128::from(packed_move) << 48 | u128::from(weight) << 32)
            .to_be_bytes()
    }

    #[test]
    fn keys_are_those_of_the_format() {
        // The last is python-chess's, for a capture en passant that a pin forbids.
        for (fen, moves, expected) in [
            (None, "", 0x463b_9618_1691_fc9c),
            (None, "e2e4", 0x823c_9b50_fd11_4196),
            (None, "e2e4 d7d5 e4e5 f7f5", 0x22a4_8b5a_8e47_ff78),
            (
                Some("8/2p5/8/KP5r/8/8/8/7k b - - 0 1"),
                "c7c5",
                0xf008_b0d4_b67d_65ee,
            ),
        ] {
            let mut game = fen.map_or_else(Game::new, |fen| Game::from_fen(fen).unwrap());
            game.play_uci(moves).unwrap();
            assert_eq!(key(game.position()), expected, "{moves}");
        }
    }

    #[test]
    fn castling_and_promotions_are_read_and_illegal_moves_left_out() {
        let game = Game::from_fen("4k3/P7/8/8/8/8/8/4K2R w K - 0 1").unwrap();
        let key = key(game.position());
        let (castles, promotes, illegal) = (4 << 6 | 7, 1 << 12 | 48 << 6 | 56, 8 << 6 | 16);
        let entries = [
            entry(key - 1, castles, 1),
            entry(key, castles, 5),
            entry(key, illegal, 4),
            entry(key, promotes, 3),
            entry(key + 1, castles, 1),
        ];
        let moves = open(entries.as_flattened())
            .unwrap()
            .moves(game.position())
            .unwrap();
        let expected = [("e1g1", 5), ("a7a8n", 3)];
        assert_eq!(
            moves,
            expected.map(|(text, weight)| (game.position().parse_uci(text).unwrap(), weight))
        );
    }

    #[test]
    fn other_files_are_refused_and_random_entries_give_only_legal_moves() {
        let mut random = ChaCha8Rng::seed_from_u64(8);
        let noise: Vec<u8> = (&mut random).random_iter().take(1600).collect();
        for (bytes, cause) in [
            (&[][..], "16-byte"),
            (&noise[..17], "16-byte"),
            (&noise, "sorted"),
        ] {
            assert!(open(bytes).unwrap_err().to_string().contains(cause));
        }
        let start = Position::default();
        let entries = [(); 1000].map(|()| entry(key(&start), random.random::<u16>() & 0x93ff, 1));
        let moves = open(entries.as_flattened()).unwrap().moves(&start).unwrap();
        assert!(!moves.is_empty() && moves.iter().all(|&(played, _)| start.is_legal(played)));
    }

    #[test]
    fn fuzz_polyglot() {
        let start = Position::default();
        let book = [entry(1, 0, 1), entry(key(&start), 12 << 6 | 28, 3)];
        crate::fuzz_target!(&[book.as_flattened()], |bytes| {
            let moves = open(bytes)
                .and_then(|book| book.moves(&start))
                .unwrap_or_default();
            assert!(moves.iter().all(|&(played, _)| start.is_legal(played)));
            !moves.is_empty()
        });
    }
}
