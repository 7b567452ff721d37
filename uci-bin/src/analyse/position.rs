//! A position as people type or paste it.

use anyhow::{Result, anyhow};
use engine_core::formats::pgn::{FlawKind, RawGame};
use engine_core::formats::text::Line;
use engine_core::formats::{epd, needs_chess960, parse_fen};
use hybrid::{Game, Move, Variant};

use crate::wording::note;

const OPCODES: &str = "acd acn acs am bm ce dm eco fmvn hmvc id nic noop pm pv rc sm sv";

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

    let text = epd::plain_dashes(text);
    let (fen, rest) = split_fen(&text);
    let is_short_epd = rest.contains(';') && parse_fen(fen, variant).is_err();
    if is_short_epd || is_operations(rest) {
        return read_epd(&text, variant);
    }
    // Within a tag, a FEN's own faults could pass for the tag's.
    parse_fen(fen, variant)?;
    let fen = fen.replace(char::is_whitespace, " ");
    let moves = rest.strip_prefix("moves").unwrap_or(rest);
    play(&format!("[FEN \"{fen}\"]\n{moves}"), variant)
}

/// The FEN that a text starts with, and what follows it.
fn split_fen(text: &str) -> (&str, &str) {
    let head = text.split(';').next().unwrap_or(text);
    let is_field = |&(index, word): &(usize, &str)| match index {
        ..4 => word != "moves",
        4 | 5 => word.parse::<u32>().is_ok(),
        _ => false,
    };
    let fields = head.split_whitespace().enumerate().take_while(is_field);
    let rest = fields.fold(text, |rest, (_, field)| rest[field.len()..].trim_start());
    (text[..text.len() - rest.len()].trim_end(), rest)
}

/// Whether EPD operations follow a FEN, and not moves. Either may have semicolons, or none.
fn is_operations(rest: &str) -> bool {
    let mut words = rest.split_whitespace();
    let (first, second) = (words.next().unwrap_or_default(), words.next());
    let is_opcode = match first.trim_end_matches(';').as_bytes() {
        // The comments `c1` to `c8` are spelt like moves.
        [b'c', b'1'..=b'8'] => second.is_some_and(|operand| operand.starts_with(['"', '“'])),
        [b'c', b'0' | b'9'] | [b'D' | b'v', b'0'..=b'9'] => true,
        // Any other word may be a mistyped move, which must not be passed over.
        name => OPCODES.split(' ').any(|opcode| opcode.as_bytes() == name),
    };
    rest.starts_with([';', '-']) && !rest.starts_with("--")
        || is_opcode && (second.is_some() || first.ends_with(';'))
}

fn read_epd(text: &str, variant: Variant) -> Result<Game> {
    let line = Line {
        number: 1,
        text: text.to_owned(),
    };
    let record = epd::Record::parse(line, variant).map_err(|error| anyhow!(error.cause))?;
    if variant != Variant::Chess960 && needs_chess960(&record.game) {
        return read_epd(text, Variant::Chess960);
    }
    Ok(record.game)
}

fn play(pgn: &str, variant: Variant) -> Result<Game> {
    let raw = RawGame {
        line: 1,
        text: pgn.to_owned(),
    };
    let game = raw.parse(variant).map_err(|error| anyhow!(error.cause))?;
    // A pasted game ends where its legal moves do, but a mistyped move asks about another position.
    let is_pasted = game.result.is_some() || game.tag("Result").is_some();
    for flaw in &game.flaws {
        let cause = &flaw.error.cause;
        match flaw.kind {
            FlawKind::LostMoves if !is_pasted => return Err(anyhow!("{cause}")),
            FlawKind::CutShort if !is_pasted => {}
            _ => note(format_args!("warning: {flaw}")),
        }
    }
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
