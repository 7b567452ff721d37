//! From the text of one game to its tags and tree of moves.

use super::token::{Token, Tokens, unescape};
use super::{GameResult, PgnGame, Ply, RawGame, Variation, glyph};
use crate::formats::epd::plain_dashes;
use crate::formats::notation::{needs_chess960, parse_fen};
use crate::formats::{RecordError, parse_move};
use crate::{FenError, Game, Move, Position, Variant};

/// Far beyond real annotation, and well within the stack.
const MAX_NESTING: usize = 200;
pub(super) const NULL_MOVES: [&str; 4] = ["--", "Z0", "0000", "@@@@"];

impl RawGame {
    /// The value of a tag, even if the game cannot be parsed.
    pub fn tag(&self, wanted: &str) -> Option<String> {
        Tokens::new(&self.text, 0).find_map(|(_, token)| match token {
            Token::Tag { name, value } if name.eq_ignore_ascii_case(wanted) => {
                Some(unescape(value))
            }
            _ => None,
        })
    }

    /// Parses the game. `variant` applies if no tag names one.
    pub fn parse(&self, variant: Variant) -> Result<PgnGame, RecordError> {
        let mut parser = Parser {
            raw: self,
            tokens: Tokens::new(&self.text, 0),
            result: None,
        };
        let mut game = parser.header(variant)?;
        let mut main_line = parser.variation(*game.start.position(), 0)?;
        main_line
            .comments
            .splice(0..0, std::mem::take(&mut game.main_line.comments));
        game.main_line = main_line;
        game.result = match (
            game.tag("Result").and_then(GameResult::parse),
            parser.result,
        ) {
            (Some(tagged), Some(written)) if tagged != written => {
                let cause = format!("the Result tag says {tagged} but the moves end in {written}");
                return Err(RecordError::new(self.line, cause));
            }
            (tagged, written) => tagged.or(written),
        };
        Ok(game)
    }
}

struct Parser<'a> {
    raw: &'a RawGame,
    tokens: Tokens<'a>,
    result: Option<GameResult>,
}

impl Parser<'_> {
    fn error(&self, offset: usize, cause: impl ToString) -> RecordError {
        RecordError::new(
            self.raw.line + self.raw.text[..offset].matches('\n').count(),
            cause,
        )
    }

    fn header(&mut self, assumed: Variant) -> Result<PgnGame, RecordError> {
        let mut game = PgnGame {
            tags: Vec::new(),
            start: Game::new(),
            main_line: Variation::default(),
            result: None,
        };
        loop {
            match self.tokens.clone().next() {
                Some((_, Token::Tag { name, value })) => {
                    game.tags.push((name.to_owned(), unescape(value)))
                }
                Some((_, Token::Comment(text))) => game.main_line.comments.push(text.to_owned()),
                _ => break,
            }
            self.tokens.next();
        }
        let name = game.tag("Variant").unwrap_or_default();
        let variant = variant_named(name, assumed)
            .ok_or_else(|| self.error(0, format!("the variant {name} is not supported")))?;
        game.start = match game.tag("FEN").filter(|fen| !fen.trim().is_empty()) {
            Some(fen) => start_at(fen, variant).map_err(|error| self.error(0, error))?,
            None => Game::starting_at(Position::default(), variant),
        };
        Ok(game)
    }

    fn variation(
        &mut self,
        mut position: Position,
        depth: usize,
    ) -> Result<Variation, RecordError> {
        let mut line = Variation::default();
        let mut previous = position;
        // Glyphs before the first move are that move's.
        let mut early_nags = Vec::new();
        while let Some((offset, token)) = self.tokens.next() {
            match (token, line.plies.last_mut()) {
                (Token::MoveNumber(_) | Token::Word("e.p." | "ep"), _) => {}
                (Token::Comment(text), Some(ply)) => ply.comments.push(text.to_owned()),
                (Token::Comment(text), None) => line.comments.push(text.to_owned()),
                (Token::Result(result), _) if depth == 0 => self.result = result,
                (Token::Result(result), last) => {
                    let comments = last.map_or(&mut line.comments, |ply| &mut ply.comments);
                    comments.extend(result.map(|result| result.to_string()));
                }
                (Token::Open, Some(ply)) if depth < MAX_NESTING => {
                    ply.alternatives.push(self.variation(previous, depth + 1)?)
                }
                (Token::Close, _) if depth > 0 => return Ok(with_early_nags(line, early_nags)),
                (Token::Word(word), last) if glyph::is_annotation(word) => {
                    match (glyph::number(word), last) {
                        (Some(nag), Some(ply)) => ply.nags.push(nag),
                        (Some(nag), None) => early_nags.push(nag),
                        (None, Some(ply)) => glyph::attach(ply, word, false),
                        (None, None) => line.comments.push(word.to_owned()),
                    }
                }
                (Token::Word(word), _) => {
                    previous = position;
                    line.plies.push(
                        play(&mut position, word).map_err(|cause| self.error(offset, cause))?,
                    );
                }
                (Token::Open, Some(_)) => {
                    return Err(self.error(offset, "variations are nested too deeply"));
                }
                (Token::Open, None) => {
                    return Err(self.error(offset, "a variation follows no move"));
                }
                (Token::Close, _) => return Err(self.error(offset, "a ) closes no variation")),
                (Token::UnclosedComment, _) => {
                    return Err(self.error(offset, "a comment is never closed"));
                }
                (Token::Tag { .. }, _) => {
                    return Err(self.error(offset, "a tag stands among the moves"));
                }
            }
        }
        if depth > 0 {
            return Err(self.error(self.tokens.offset, "a variation is never closed"));
        }
        Ok(with_early_nags(line, early_nags))
    }
}

fn with_early_nags(mut line: Variation, nags: Vec<u8>) -> Variation {
    match line.plies.first_mut() {
        Some(first) => drop(first.nags.splice(0..0, nags)),
        None => line
            .comments
            .extend(nags.iter().map(|nag| format!("${nag}"))),
    }
    line
}

fn start_at(fen: &str, variant: Variant) -> Result<Game, FenError> {
    // Control characters are written back as spaces, so they must be read as such.
    let fen = plain_dashes(fen).replace(char::is_control, " ");
    let game = parse_fen(&fen, variant)?;
    if needs_chess960(&game) {
        return parse_fen(&fen, Variant::Chess960);
    }
    Ok(game)
}

fn play(position: &mut Position, word: &str) -> Result<Ply, String> {
    if word.starts_with('[') {
        return Err(format!("unreadable tag {word}"));
    }
    if NULL_MOVES.contains(&word) {
        if position.is_check() {
            return Err("a null move leaves the king in check".to_owned());
        }
        position.play_null();
        return Ok(Ply::new(Move::NULL));
    }
    let (text, signs) = glyph::detach(word);
    let played = parse_move(position, if text.is_empty() { word } else { text })
        .map_err(|error| error.to_string())?;
    position.play(played);
    let mut ply = Ply::new(played);
    glyph::attach(&mut ply, signs, position.is_check());
    Ok(ply)
}

fn variant_named(name: &str, assumed: Variant) -> Option<Variant> {
    match name
        .to_lowercase()
        .replace(|letter: char| !letter.is_alphanumeric(), "")
        .as_str()
    {
        "" => Some(assumed),
        "standard" | "chess" | "normal" | "classical" | "fromposition" => Some(Variant::Standard),
        "chess960"
        | "960"
        | "frc"
        | "dfrc"
        | "fischerandom"
        | "fischerrandom"
        | "fischerrandomchess"
        | "fischerandomchess"
        | "fischer"
        | "fischer960"
        | "doublefischerrandom"
        | "freestyle"
        | "freestylechess"
        | "wildfr" => Some(Variant::Chess960),
        _ => None,
    }
}
