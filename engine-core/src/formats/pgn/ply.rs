//! One move of a game's text, and whether moves go on after something unreadable.

use super::token::{NULL_MOVES, Token, Tokens, is_move};
use super::{Ply, glyph};
use crate::formats::parse_move;
use crate::{Move, Position};

pub(super) struct ReadPly {
    pub ply: Ply,
    pub after: Position,
    /// What was unusual in its spelling.
    pub oddity: Option<String>,
}

/// A legal move with whatever is joined to it, or why the token is none.
pub(super) fn read(position: &Position, token: Token<'_>) -> Result<ReadPly, String> {
    let word = match token {
        Token::Word(word) => word,
        Token::Open => return Err("a variation follows no move".to_owned()),
        Token::Close => return Err("a ) closes no variation".to_owned()),
        Token::UnclosedComment => return Err("a comment is never closed".to_owned()),
        _ => return Err("a tag stands among the moves".to_owned()),
    };
    let mut after = *position;
    if NULL_MOVES.contains(&word) {
        if position.is_check() {
            return Err("a null move leaves the king in check".to_owned());
        }
        after.play_null();
        let (ply, oddity) = (Ply::new(Move::NULL), None);
        return Ok(ReadPly { ply, after, oddity });
    }
    let (text, signs) = glyph::detach(word);
    let (played, suffix) = match parse_move(position, text) {
        Ok(played) => (played, ""),
        Err(_) if !is_move(word) => return Err(format!("unreadable move {word}")),
        Err(error) => with_suffix(position, text).ok_or_else(|| error.to_string())?,
    };
    after.play(played);
    let mut ply = Ply::new(played);
    glyph::attach(&mut ply, signs, after.is_check());
    ply.comments
        .extend((!suffix.is_empty()).then(|| suffix.to_owned()));
    let oddity = (!suffix.is_empty() || text.ends_with("ep")).then(|| {
        let san = position.san(played).unwrap_or_default();
        format!("{word} is read as {san}")
    });
    Ok(ReadPly { ply, after, oddity })
}

/// The longest start of a word that is a legal move, as in `Bb5D` or `e4,`, and the rest.
fn with_suffix<'a>(position: &Position, text: &'a str) -> Option<(Move, &'a str)> {
    let cuts = text.char_indices().rev().map(|(cut, _)| text.split_at(cut));
    // The rest must not be part of another move, as in `e4xd5` or an illegal `O-O-O`.
    cuts.take_while(|(_, rest)| !rest.contains(|letter: char| letter.is_ascii_digit()))
        .filter(|(start, rest)| !start.ends_with('-') && !rest.starts_with(['-', 'x', 'O', 'o']))
        .find_map(|(start, rest)| Some((parse_move(position, start).ok()?, rest)))
}

/// Whether the moves from `position` go on with these tokens: the number that is due comes next,
/// with a legal move. After a lone word, such as `D` for a diagram, the number may be missing.
pub(super) fn resume(tokens: &Tokens<'_>, position: &Position, after_lone_word: bool) -> bool {
    let is_due = |token: Option<Token<'_>>, position: &Position| match token {
        Some(Token::MoveNumber { digits, is_black }) => Some(
            digits.parse() == Ok(position.fullmoves()) && is_black != position.turn().is_white(),
        ),
        _ => None,
    };
    let mut tokens = tokens.clone().map(|(_, token)| token);
    let first = tokens.next();
    let mut next = || tokens.find(|token| !matches!(token, Token::Comment(_)));
    if let Some(is_due) = is_due(first, position) {
        return is_due && next().is_some_and(|token| read(position, token).is_ok());
    }
    after_lone_word
        && match first {
            Some(Token::Word(word)) if !glyph::is_annotation(word) => {
                read(position, Token::Word(word))
                    .is_ok_and(|read| is_due(next(), &read.after) != Some(false))
            }
            _ => true,
        }
}
