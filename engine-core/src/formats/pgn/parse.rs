//! From the text of one game to its tags and tree of moves.
//!
//! What cannot be read costs no more than the rest of its own line of play, and becomes a comment.

use super::header::{start_at, variant_named};
use super::token::{Token, Tokens, is_move, unescape};
use super::{Flaw, FlawKind, GameResult, PgnGame, RawGame, Variation, comment, glyph, ply};
use crate::formats::limits::{GAME_FLAWS, GAME_TOKENS, LINE_PLIES, Limit, NESTING};
use crate::formats::{RecordError, write_fen};
use crate::{Ending, Game, Position, Variant};

impl RawGame {
    /// The value of a tag, even if the game cannot be parsed.
    pub fn tag(&self, wanted: &str) -> Option<String> {
        Tokens::new(&self.text, 0).find_map(|(_, token)| match token {
            Token::Tag { name, value, .. } if name.eq_ignore_ascii_case(wanted) => {
                Some(unescape(value))
            }
            _ => None,
        })
    }

    /// Parses the game. `variant` applies if no tag names one.
    ///
    /// It fails only for another variant, a start that is no position, or a game past a limit.
    pub fn parse(&self, variant: Variant) -> Result<PgnGame, RecordError> {
        let mut parser = Parser {
            raw: self,
            tokens: Tokens::new(&self.text, 0),
            taken: 0,
            game: PgnGame::default(),
            marker: None,
            result_tag: "",
            has_numbers: false,
        };
        let mut main_line = parser.header(variant)?;
        parser.variation(&mut main_line, *parser.game.start.position(), 0)?;
        parser.game.main_line = main_line;
        parser.conclude()
    }
}

struct Parser<'a> {
    raw: &'a RawGame,
    tokens: Tokens<'a>,
    taken: usize,
    game: PgnGame,
    /// The result that ends the moves, once it has been read.
    marker: Option<Option<GameResult>>,
    result_tag: &'a str,
    has_numbers: bool,
}

impl<'a> Parser<'a> {
    fn error(&self, offset: usize, cause: impl ToString) -> RecordError {
        let before = self.raw.text.as_bytes()[..offset].iter();
        let breaks = before.filter(|&&byte| byte == b'\n').count();
        RecordError::new(self.raw.line + breaks, cause)
    }

    fn enforce(&self, limit: Limit, count: usize) -> Result<(), RecordError> {
        if count > limit.most {
            return Err(self.error(self.tokens.offset, limit));
        }
        Ok(())
    }

    fn next(&mut self) -> Result<Option<(usize, Token<'a>)>, RecordError> {
        self.taken += 1;
        self.enforce(GAME_TOKENS, self.taken)?;
        self.enforce(GAME_FLAWS, self.game.flaws.len())?;
        Ok(self.tokens.next())
    }

    fn flaw(&mut self, offset: usize, kind: FlawKind, cause: impl ToString) {
        let error = self.error(offset, cause);
        self.game.flaws.push(Flaw { kind, error });
    }

    /// The text from `start` to the last token taken, as a comment.
    fn kept(&self, start: usize) -> String {
        comment::from_movetext(&self.raw.text[start..self.tokens.offset])
    }

    /// Reads the tags, and returns a main line with the comments among them.
    fn header(&mut self, assumed: Variant) -> Result<Variation, RecordError> {
        let before_moves = self.tokens.clone();
        let last_tag = before_moves
            .take_while(|(_, token)| !matches!(token, Token::Word(word) if is_move(word)))
            .filter_map(|(offset, token)| matches!(token, Token::Tag { .. }).then_some(offset))
            .last();
        let (mut line, mut fen) = (Variation::default(), None);
        while Some(self.tokens.offset) <= last_tag
            && let Some((offset, token)) = self.next()?
        {
            match token {
                Token::Tag {
                    name,
                    value,
                    is_sound,
                } => {
                    if !is_sound {
                        let cause = format!("the tag {name} lacks a quote or a bracket");
                        self.flaw(offset, FlawKind::Mended, cause);
                    }
                    if name.eq_ignore_ascii_case("FEN") && !value.trim().is_empty() {
                        fen.get_or_insert((offset, self.game.tags.len()));
                    }
                    if name.eq_ignore_ascii_case("Result") {
                        self.result_tag = value.trim();
                    }
                    self.game.tags.push((name.to_owned(), unescape(value)));
                }
                Token::Comment(text) => line.comments.push(comment::read(text)),
                _ => {
                    let mut ahead = self.tokens.clone();
                    let tag = ahead.find(|(_, token)| matches!(token, Token::Tag { .. }));
                    self.tokens.offset = tag.map_or(ahead.offset, |(start, _)| start);
                    line.comments.push(self.kept(offset));
                    let cause = "text stands among the tags";
                    self.flaw(offset, FlawKind::Mended, cause);
                }
            }
        }
        let name = self.game.tag("Variant").unwrap_or_default();
        let variant = variant_named(name, assumed)
            .ok_or_else(|| self.error(0, format!("the variant {name} is not supported")))?;
        self.game.start = Game::starting_at(Position::default(), variant);
        if let Some((offset, index)) = fen {
            let value = &self.game.tags[index].1;
            let (start, has_more) =
                start_at(value, variant).map_err(|error| self.error(offset, error))?;
            if has_more {
                line.comments.push(comment::from_movetext(value));
                self.game.tags[index].1 = write_fen(start.position());
                let cause = "the FEN tag holds more than a FEN";
                self.flaw(offset, FlawKind::Mended, cause);
            }
            self.game.start = start;
        }
        Ok(line)
    }

    fn variation(
        &mut self,
        line: &mut Variation,
        mut position: Position,
        depth: usize,
    ) -> Result<(), RecordError> {
        self.enforce(NESTING, depth)?;
        let (opened_at, mut previous) = (self.tokens.offset, position);
        // Glyphs before the first move are that move's.
        let mut early_nags = Vec::new();
        let mut number_at = None;
        loop {
            let Some((offset, token)) = self.next()? else {
                if depth > 0 {
                    self.flaw(opened_at, FlawKind::Mended, "a variation is never closed");
                }
                break;
            };
            let numbered_at = number_at.take();
            match token {
                Token::MoveNumber { .. } => {
                    (number_at, self.has_numbers) = (numbered_at.or(Some(offset)), true)
                }
                Token::Word("e.p." | "e.p" | "ep") => {}
                Token::Comment(text) => line.last_comments().push(comment::read(text)),
                Token::Result(result) if depth == 0 || self.tokens.ahead().next().is_none() => {
                    self.marker = Some(result)
                }
                Token::Result(result) => {
                    let text = result.map(|result| result.to_string());
                    line.last_comments().extend(text)
                }
                Token::Close if depth > 0 => break,
                Token::Open if !line.plies.is_empty() => {
                    let (mut alternative, flaws) = (Variation::default(), self.game.flaws.len());
                    self.variation(&mut alternative, previous, depth + 1)?;
                    if alternative.plies.is_empty() && self.game.flaws.len() > flaws {
                        line.last_comments().push(self.kept(offset));
                    } else if let Some(ply) = line.plies.last_mut() {
                        alternative.plies.shrink_to_fit();
                        ply.alternatives.push(alternative);
                    }
                }
                Token::Word(word)
                    if depth == 0
                        && numbered_at.is_none()
                        && self.is_unplayed_result(word, line, &position) =>
                {
                    self.marker = Some(None);
                    if word != self.result_tag {
                        line.last_comments().push(word.to_owned());
                    }
                }
                Token::Word(word) if glyph::is_annotation(word) => {
                    match (glyph::number(word), line.plies.last_mut()) {
                        (Some(nag), Some(ply)) => ply.nags.push(nag),
                        (Some(nag), None) => early_nags.push(nag),
                        (None, Some(ply)) => glyph::attach(ply, word, false),
                        (None, None) => line.comments.push(word.to_owned()),
                    }
                }
                _ => match ply::read(&position, token) {
                    Ok(read) => {
                        if let Some(cause) = read.oddity {
                            self.flaw(offset, FlawKind::Mended, cause);
                        }
                        (previous, position) = (position, read.after);
                        line.plies.push(read.ply);
                        self.enforce(LINE_PLIES, line.plies.len())?;
                    }
                    Err(cause) => {
                        let is_numbered = numbered_at.is_some();
                        let kind = self.skip(token, is_numbered, &position, depth)?;
                        let kept = self.kept(numbered_at.unwrap_or(offset));
                        line.last_comments().push(kept);
                        self.flaw(offset, kind, cause);
                    }
                },
            }
        }
        match line.plies.first_mut() {
            Some(first) => drop(first.nags.splice(0..0, early_nags)),
            None => line
                .comments
                .extend(early_nags.iter().map(|nag| format!("${nag}"))),
        }
        Ok(())
    }

    /// Whether a word ends the moves with a result such as `0-0` or `+/-`, which is no game's.
    /// Those are also spelt like castling and like verdicts on a position.
    fn is_unplayed_result(&self, word: &str, line: &Variation, position: &Position) -> bool {
        let tag = self.result_tag;
        if self.marker.is_some() || word != tag && !glyph::is_forfeit(word) {
            return false;
        }
        let is_last = self.tokens.ahead().next().is_none_or(|(offset, next)| {
            let is_text = |word| !is_move(word) && !glyph::is_annotation(word);
            self.raw.text[self.tokens.offset..offset].contains('\n')
                && matches!(next, Token::Word(word) if is_text(word))
        });
        let lacks_number = self.has_numbers && position.turn().is_white();
        is_last
            && (word == tag
                || line.plies.is_empty() && ply::read(position, Token::Word(word)).is_err()
                || glyph::is_forfeit(tag) && is_move(tag) == is_move(word)
                || is_move(word) && word.starts_with('0') && lacks_number
                || !is_move(word) && GameResult::parse(tag).is_some())
    }

    /// Passes over what follows an unreadable token, up to where the moves surely go on.
    /// After a move that cannot be played they never do.
    fn skip(
        &mut self,
        token: Token<'_>,
        is_numbered: bool,
        position: &Position,
        depth: usize,
    ) -> Result<FlawKind, RecordError> {
        let may_go_on = match token {
            Token::Word(word) => !is_move(word),
            _ => matches!(token, Token::Open | Token::Close),
        };
        let mut nesting = usize::from(token == Token::Open);
        let mut is_first = !is_numbered;
        loop {
            let mut after = self.tokens.clone();
            let Some((_, next)) = after.next() else { break };
            match next {
                Token::Close if nesting == 0 && depth > 0 => break,
                Token::Result(_) if nesting + depth == 0 || after.ahead().next().is_none() => break,
                Token::Word(word)
                    if nesting + depth == 0
                        && word == self.result_tag
                        && after.ahead().next().is_none() =>
                {
                    break;
                }
                _ if may_go_on && nesting == 0 && ply::resume(&self.tokens, position, is_first) => {
                    return Ok(FlawKind::Mended);
                }
                Token::Open => nesting += 1,
                Token::Close => nesting = nesting.saturating_sub(1),
                _ => {}
            }
            is_first = false;
            self.next()?;
            self.enforce(NESTING, depth + nesting)?;
        }
        Ok(match depth {
            0 => FlawKind::LostMoves,
            _ => FlawKind::Mended,
        })
    }

    fn conclude(mut self) -> Result<PgnGame, RecordError> {
        let is_bare = self.game.tags.is_empty();
        if let Some(flaw) = self.game.flaws.first()
            && is_bare
            && self.game.main_line.plies.is_empty()
        {
            return Err(flaw.error.clone());
        }
        let end = self.raw.text.trim_end().len();
        let tagged = GameResult::parse(self.result_tag);
        self.game.result = tagged.or(self.marker.flatten());
        match (tagged, self.marker) {
            (Some(tagged), Some(Some(written))) if tagged != written => {
                let cause = format!("the Result tag says {tagged} but the moves end in {written}");
                self.flaw(end, FlawKind::Mended, &cause);
                self.game
                    .main_line
                    .last_comments()
                    .push(written.to_string());
                self.game.result = None;
            }
            (_, None) if !is_bare && self.game.played().ending() != Some(Ending::Checkmate) => {
                let cause = "the game is cut short: no result follows its moves";
                self.flaw(end, FlawKind::CutShort, cause);
            }
            _ => {}
        }
        Ok(self.game)
    }
}
