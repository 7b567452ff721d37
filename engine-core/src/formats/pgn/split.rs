//! Finds where games begin and end, without playing their moves.
//!
//! A game begins with a tag or a first move, and ends with its result or where the next begins.

use std::collections::VecDeque;
use std::io;
use std::mem;

use super::token::{Token, Tokens, is_move};
use super::{RawGame, glyph};
use crate::Position;
use crate::formats::limits::GAME_BYTES;
use crate::formats::parse_move;
use crate::formats::text::{Line, Lines};

/// A part of a PGN file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Entry {
    /// A game, readable or not.
    Game(RawGame),
    /// Stray text between games.
    Text(Line),
}

/// Splits a file into entries, holding one game at a time.
pub struct Reader<'a> {
    lines: Lines<'a>,
    ready: VecDeque<Entry>,
    open: OpenEntry,
    after_blank: bool,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Stage {
    /// Comments at most, which belong to the next game if it has no tags.
    #[default]
    Between,
    /// Only what may be a broken tag, or a remark like `[White resigns]`.
    Bracketed,
    Tags,
    Moves,
    Result,
}

/// The text that is being collected.
#[derive(Default)]
struct OpenEntry {
    line: usize,
    text: String,
    stage: Stage,
    /// Whether it has an `Event` tag, and a `White` tag.
    key_tags: [bool; 2],
    has_tags_or_numbers: bool,
    in_comment: bool,
    depth: usize,
    /// Whether a variation has just been opened, whose first move may be the game's.
    awaits_move: bool,
}

/// Games with no moves follow each other with nothing but their tags, of which these then repeat.
const KEY_TAGS: [&str; 2] = ["Event", "White"];

impl<'a> Reader<'a> {
    /// Reads from [`Lines`], or from any source of bytes.
    pub fn new(source: impl Into<Lines<'a>>) -> Self {
        Self {
            lines: source.into(),
            ready: VecDeque::new(),
            open: OpenEntry::default(),
            after_blank: false,
        }
    }

    fn close(&mut self) {
        let OpenEntry {
            line, text, stage, ..
        } = mem::take(&mut self.open);
        let text = text.trim_end().to_owned();
        if stage >= Stage::Tags {
            let text = text + "\n";
            self.ready.push_back(Entry::Game(RawGame { line, text }));
        } else if !text.is_empty() {
            let number = line;
            self.ready.push_back(Entry::Text(Line { number, text }));
        }
    }

    fn take_line(&mut self, Line { number, text }: Line) {
        let after_blank = mem::replace(&mut self.after_blank, text.trim().is_empty());
        let mut tokens = Tokens::new(&text, 0);
        if self.open.ends_before_line(&text, after_blank) {
            self.close();
        } else if self.open.in_comment {
            let end = text.find('}');
            self.open.in_comment = end.is_none();
            tokens.offset = end.map_or(text.len(), |end| end + 1);
        }
        let mut taken = 0;
        let mut is_stray = self.open.stage == Stage::Between && text.starts_with('%');
        while !is_stray && let Some((offset, token)) = tokens.next() {
            if self.open.ends_before(token) {
                // The indent of a line goes with the line.
                if !text[taken..offset].trim().is_empty() {
                    self.open.push(number, &text[taken..offset]);
                    taken = offset;
                }
                self.close();
            }
            if self.open.stage == Stage::Between
                && matches!(token, Token::MoveNumber { .. } | Token::Word(_))
                && first_move(Tokens::new(&text, offset)).is_some()
            {
                self.open.stage = Stage::Moves;
            }
            is_stray = !self.open.follow(token);
        }
        self.open.push(number, &text[taken..]);
        if is_stray {
            self.close();
        }
    }
}

impl OpenEntry {
    fn push(&mut self, number: usize, text: &str) {
        if self.text.is_empty() {
            if text.trim().is_empty() {
                return;
            }
            self.line = number;
        }
        self.text += text;
        self.text.push('\n');
    }

    fn ends_before_line(&self, line: &str, after_blank: bool) -> bool {
        let tokens = Tokens::new(line, 0);
        if let Some((_, Token::Tag { name, is_sound, .. })) = tokens.clone().next() {
            let is_event = name == KEY_TAGS[0];
            return match self.stage {
                // A comment that was never closed must not swallow the games after it.
                _ if self.in_comment => is_sound && (after_blank || is_event),
                Stage::Between => true,
                Stage::Bracketed => is_event && after_blank,
                _ => false,
            };
        }
        match self.stage {
            _ if self.in_comment => false,
            // A comment straight after the result is the game's last word.
            Stage::Result => {
                !line.trim_start().starts_with(['{', ';']) || first_move(tokens).is_some()
            }
            Stage::Moves if !self.awaits_move => match first_move(tokens) {
                Some(Token::MoveNumber { is_black, .. }) => !is_black,
                // Any other game would have numbered its first move.
                Some(_) => after_blank && self.depth == 0 && !self.has_tags_or_numbers,
                None => false,
            },
            _ => false,
        }
    }

    fn ends_before(&self, token: Token<'_>) -> bool {
        match token {
            Token::Comment(_) | Token::UnclosedComment => false,
            Token::Tag { name, .. } => {
                let mut key_tags = KEY_TAGS.into_iter().zip(self.key_tags);
                self.stage >= Stage::Moves || key_tags.any(|key| key == (name, true))
            }
            _ => self.stage == Stage::Result,
        }
    }

    /// Takes note of a token. False if it belongs to no game.
    fn follow(&mut self, token: Token<'_>) -> bool {
        self.awaits_move &= match token {
            Token::Word(word) => glyph::is_annotation(word),
            _ => matches!(token, Token::Comment(_) | Token::UnclosedComment),
        };
        match token {
            Token::Comment(_) => {}
            Token::UnclosedComment => self.in_comment = true,
            Token::Tag { name, is_sound, .. } => {
                let stage = if is_sound {
                    Stage::Tags
                } else {
                    Stage::Bracketed
                };
                self.stage = self.stage.max(stage);
                self.has_tags_or_numbers = true;
                for (key, is_seen) in KEY_TAGS.into_iter().zip(&mut self.key_tags) {
                    *is_seen |= key == name;
                }
            }
            _ if self.stage == Stage::Between => return false,
            Token::Open => (self.depth, self.awaits_move) = (self.depth + 1, true),
            Token::Close => self.depth = self.depth.saturating_sub(1),
            Token::Result(_) if self.depth == 0 => self.stage = Stage::Result,
            Token::Word(word) if is_move(word) || glyph::is_forfeit(word) => {
                self.stage = Stage::Moves
            }
            Token::MoveNumber { .. } => self.has_tags_or_numbers = true,
            Token::Result(_) | Token::Word(_) => {}
        }
        true
    }
}

/// The first token, if these start a game with no tags: by `1. e4`, `1... e5` or a legal move.
fn first_move(tokens: Tokens<'_>) -> Option<Token<'_>> {
    let mut tokens = tokens.ahead().map(|(_, token)| token);
    tokens.next().filter(|first| match first {
        Token::MoveNumber { digits: "1", .. } => {
            matches!(tokens.next(), Some(Token::Word(word)) if is_move(word))
        }
        Token::Word(word) => is_move(word) && parse_move(&Position::default(), word).is_ok(),
        _ => false,
    })
}

impl Iterator for Reader<'_> {
    type Item = io::Result<Entry>;

    fn next(&mut self) -> Option<Self::Item> {
        while self.ready.is_empty() {
            let Some(line) = self.lines.next() else {
                self.close();
                break;
            };
            let taken = line.and_then(|line| {
                self.take_line(line);
                GAME_BYTES.enforce(self.open.text.len(), self.open.line)
            });
            if let Err(error) = taken {
                (self.lines, self.open) = (io::empty().into(), OpenEntry::default());
                return Some(Err(error));
            }
        }
        self.ready.pop_front().map(Ok)
    }
}
