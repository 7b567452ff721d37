//! A position as people type or paste it.

use anyhow::{Result, anyhow};
use engine_core::formats::pgn::RawGame;
use engine_core::formats::text::Line;
use engine_core::formats::{epd, parse_fen};
use hybrid::{Game, Move, Variant};

/// Reads a FEN or an EPD line, moves in any notation or a PGN game, a FEN followed by moves, or
/// the arguments of UCI's `position`.
pub fn read(text: &str, variant: Variant) -> Result<Game> {
    let mut text = text.trim();
    for keyword in ["position", "startpos", "fen"] {
        text = text.strip_prefix(keyword).unwrap_or(text).trim_start();
    }
    let has_board = text
        .split_whitespace()
        .next()
        .is_some_and(|word| word.contains('/') && !word.starts_with(['[', '{']));
    if !has_board {
        return play(text.strip_prefix("moves").unwrap_or(text), variant);
    }
    if text.contains(';') {
        let line = Line {
            number: 1,
            text: text.to_owned(),
        };
        let record = epd::Record::parse(line, variant).map_err(|error| anyhow!(error.cause))?;
        return Ok(record.game);
    }

    let text = epd::plain_dashes(text);
    let words: Vec<&str> = text.split_whitespace().collect();
    let counters = words
        .iter()
        .skip(4)
        .take(2)
        .take_while(|word| word.parse::<u32>().is_ok());
    let fields = 4 + counters.count();
    let end = words
        .iter()
        .position(|word| *word == "moves")
        .unwrap_or(fields.min(words.len()));
    let fen = words[..end].join(" ");
    let mut game = parse_fen(&fen, variant)?;
    let moves = words[end..].join(" ");
    let onward = play(
        &format!("[FEN \"{fen}\"]\n{}", moves.trim_start_matches("moves")),
        variant,
    )?;
    onward
        .moves()
        .iter()
        .try_for_each(|&played| game.play(played))?;
    Ok(game)
}

fn play(pgn: &str, variant: Variant) -> Result<Game> {
    let raw = RawGame {
        line: 1,
        text: pgn.to_owned(),
    };
    let game = raw.parse(variant).map_err(|error| anyhow!(error.cause))?;
    if game
        .main_line
        .plies
        .iter()
        .any(|ply| ply.played == Move::NULL)
    {
        return Err(anyhow!(
            "the moves hold a null move: give the position after it as a FEN"
        ));
    }
    Ok(game.played())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_way_of_giving_a_position_agrees() {
        let start = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq -";
        let fen = "rnbqkbnr/pppp1ppp/8/4p3/4P3/8/PPPP1PPP/RNBQKBNR w KQkq - 0 2";
        for text in [
            fen,
            "1.e4 e5",
            "e2e4 e7e5",
            "[White \"A/B\"]\n\n1. e4 {best} e5 *",
            "position startpos moves e2e4 e7e5",
            &format!("position fen {start} 0 1 moves e2e4 e7e5"),
            &format!("{start} 1. e4 e5"),
            &format!("{start} 0 1 e4 e5"),
            &format!("{fen} bm Nf3; id \"x\";"),
        ] {
            assert_eq!(
                read(text, Variant::Standard).unwrap().position().fen(),
                fen,
                "{text}"
            );
        }
    }
}
