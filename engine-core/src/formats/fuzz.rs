//! Fuzz targets for the readers of text files.

use super::{Book, epd, pgn};
use crate::{Variant, fuzz_target};

#[test]
fn fuzz_epd() {
    let samples = [
        "r3k2r/1P6/8/3pP3/8/8/8/R3K2R w KQkq d6 bm exd6 O-O b8=Q+; am e1d1; id \"é; 1\"; hmvc 3; fmvn 9;\n",
        "\u{feff}# note\r\nbqnbrkrn/pppppppp/8/8/8/8/PPPPPPPP/BQNBRKRN b GEge – 0 1 dm 2; c0 \"e5=10\"\r\n",
    ];
    fuzz_target!(&samples, |bytes| {
        for record in epd::read(bytes, Variant::Chess960).flatten().flatten() {
            let moves = ["bm", "am"].into_iter().flat_map(|name| record.moves(name));
            assert!(
                moves
                    .flatten()
                    .all(|played| record.game.position().is_legal(played))
            );
        }
        Book::read(bytes, Variant::Standard).is_ok_and(|book| {
            assert!((0..book.len()).all(|index| book.opening(index as u64).is_ok()));
            !book.is_empty()
        })
    });
}

#[test]
fn fuzz_pgn() {
    let samples = [
        "[White \"Réti \\\"R\\\"\"]\n[Result \"1-0\"]\n\n1. e4 {[%eval 0.2]} e5!? (1... c5 $14 (1... -- 2. d4)) \
         2. ♘f3 ; note\nNc6 3. Bc4+- Bf8-c5 4. 0-0 1-0\n\nstray text\n%escape\n1. d4 *\n",
        "[Variant \"FRC\"]\n[FEN \"r3k2r/1P6/8/3pP3/8/8/8/R3K2R w KQkq d6 0 1\"]\n\n1. exd6 e.p. O-O 2. b7a8q ½-½\n",
    ];
    let utf16 = "\u{feff}[White \"é\"]\r\n1. e4 *".encode_utf16();
    let mut samples = Vec::from(samples.map(Vec::from));
    samples.push(utf16.flat_map(u16::to_le_bytes).collect());
    fuzz_target!(&samples, |bytes| {
        let read = |bytes: &[u8]| -> Vec<_> {
            let games = pgn::games(bytes).flatten();
            games.flat_map(|raw| raw.parse(Variant::Standard)).collect()
        };
        let games = read(bytes);
        for game in &games {
            let again = read(game.to_string().as_bytes());
            assert_eq!(again.len(), 1, "{game}");
            assert_eq!(again[0].played().moves(), game.played().moves());
        }
        !games.is_empty()
    });
}
