//! What a line looks like, judged without a position.

use super::glyph;
use super::parse::NULL_MOVES;
use super::token::{QUOTES, Token, Tokens};
use crate::Position;
use crate::formats::parse_move;

/// With no quotes, only its name tells a broken tag from a heading in brackets.
const COMMON_TAGS: &str = "Event Site Date Round White Black Result FEN SetUp Variant ECO Opening \
    WhiteElo BlackElo TimeControl Termination Annotator PlyCount";

/// How a line starts a game that has no tags.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Opening {
    /// `1. e4`
    WhiteNumber,
    /// `1... e5`
    BlackNumber,
    /// A legal first move with no number.
    BareMove,
}

pub(super) fn first_tag(line: &str) -> Option<&str> {
    match Tokens::new(line, 0).next()? {
        (_, Token::Tag { name, .. }) => Some(name),
        _ => None,
    }
}

/// The name in a line that was meant as a tag, but lacks a quote or a bracket.
pub(super) fn broken_tag(line: &str) -> Option<&str> {
    let (_, Token::Word(word)) = Tokens::new(line, 0).next()? else {
        return None;
    };
    let inside = line.trim_start().trim_start_matches(['[', ' ']);
    let name = inside.split(|c: char| !c.is_alphanumeric()).next()?;
    let is_meant = if word.starts_with('[') {
        line.contains(QUOTES) || COMMON_TAGS.split(' ').any(|tag| tag == name)
    } else {
        // Files joined with no line break put a sound tag after the last moves.
        let has_tag = Tokens::new(line, 0).any(|(_, token)| matches!(token, Token::Tag { .. }));
        line.trim_end().ends_with("\"]") && !line.contains(['{', ';']) && !has_tag
    };
    is_meant.then_some(name)
}

/// The tokens of a line from `start` on, without its closed comments.
pub(super) fn uncommented(line: &str, start: usize) -> impl Iterator<Item = (usize, Token<'_>)> {
    Tokens::new(line, start).filter(|(_, token)| !matches!(token, Token::Comment(_)))
}

pub(super) fn opening(line: &str, start: usize) -> Option<Opening> {
    let mut tokens = uncommented(line, start);
    match (tokens.next()?, tokens.next()) {
        ((offset, Token::MoveNumber("1")), Some((_, Token::Word(word)))) if is_move(word) => {
            let dots = &line[offset + 1..];
            Some(if dots.starts_with("..") || dots.starts_with('…') {
                Opening::BlackNumber
            } else {
                Opening::WhiteNumber
            })
        }
        ((_, Token::Word(word)), _) => parse_move(&Position::default(), word)
            .is_ok()
            .then_some(Opening::BareMove),
        _ => None,
    }
}

/// Whether a line may be no part of a game: it is blank, a rule, a page number or mostly words.
pub(super) fn is_prose(line: &str) -> bool {
    if line.starts_with('%') || line.trim() == "--" {
        return true;
    }
    let mut tokens = Tokens::new(line, 0).map(|(_, token)| token);
    if let (Some(Token::MoveNumber(_)), Some(Token::Word(word))) = (tokens.next(), tokens.next())
        && is_move(word)
    {
        return false;
    }
    let (mut plain, mut chess, mut brackets) = (0, 0, 0);
    for (offset, token) in Tokens::new(line, 0) {
        match token {
            Token::Word(word) if is_move(word) || glyph::is_annotation(word) => chess += 1,
            Token::Word(_) => plain += 1,
            Token::Open | Token::Close => brackets += 1,
            Token::MoveNumber(_) => {}
            Token::Comment(_) if plain > 0 && line[offset..].starts_with(';') => {}
            _ => return false,
        }
    }
    plain > chess || chess + brackets == 0
}

fn is_move(word: &str) -> bool {
    let names_square = word
        .as_bytes()
        .windows(2)
        .any(|pair| matches!(pair, [b'a'..=b'h', b'1'..=b'8']));
    let letters: String = word.matches(char::is_alphanumeric).collect();
    let castles = matches!(letters.len(), 2 | 3) && letters.chars().all(|c| "Oo0".contains(c));
    names_square || castles || NULL_MOVES.contains(&word)
}
