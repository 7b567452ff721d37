//! The game whose lines are being collected, and where it ends.

use super::shape::{Opening, broken_tag, first_tag, is_prose, opening};
use super::token::{Token, Tokens};
use super::{Entry, RawGame};
use crate::formats::text::Line;

#[derive(Default)]
pub(super) struct OpenGame {
    line: usize,
    text: String,
    tag_names: Vec<String>,
    has_moves: bool,
    has_numbers: bool,
    has_result: bool,
    in_comment: bool,
    depth: usize,
    /// Lines that are blank or stray text, unless more moves follow them.
    doubtful: Vec<Line>,
}

/// A comment that was never closed must not swallow the games after it.
pub(super) fn interrupts_comment(line: &str, after_blank: bool) -> bool {
    first_tag(line).is_some_and(|name| after_blank || name == "Event")
}

impl OpenGame {
    pub(super) fn new(line: usize) -> Self {
        Self {
            line,
            ..Self::default()
        }
    }

    /// The game, and then the stray text after it.
    pub(super) fn close(mut self) -> impl Iterator<Item = Entry> {
        self.text.truncate(self.text.trim_end().len());
        let game = if self.is_remark() {
            Entry::Text(Line {
                number: self.line,
                text: self.text,
            })
        } else {
            Entry::Game(RawGame {
                line: self.line,
                text: self.text + "\n",
            })
        };
        let stray = self.doubtful.into_iter().filter_map(Entry::stray);
        std::iter::once(game).chain(stray)
    }

    pub(super) fn ends_before(&self, line: &str, after_blank: bool) -> bool {
        if self.in_comment {
            return interrupts_comment(line, after_blank);
        }
        if self.has_result {
            let is_last_word =
                line.trim_start().starts_with(['{', ';']) && opening(line, 0).is_none();
            return !is_last_word;
        }
        if let Some(name) = broken_tag(line) {
            return self.is_ended_by_tag(name);
        }
        if after_blank && first_tag(line) == Some("Event") && self.is_remark() {
            return true;
        }
        self.has_moves
            && self.depth == 0
            && match opening(line, 0) {
                Some(Opening::WhiteNumber) => true,
                // Any other game would have numbered its first move.
                Some(Opening::BareMove) => {
                    self.tag_names.is_empty() && !self.has_numbers && !self.doubtful.is_empty()
                }
                Some(Opening::BlackNumber) | None => false,
            }
    }

    /// Whether all there is so far is one line like `[White resigns]`, which only looked like a tag.
    fn is_remark(&self) -> bool {
        let text = self.text.trim_end();
        !self.has_moves && !text.contains('\n') && broken_tag(text).is_some()
    }

    fn is_ended_by_tag(&self, name: &str) -> bool {
        // Games with no moves follow each other with nothing but their tags.
        let repeated =
            matches!(name, "Event" | "White") && self.tag_names.iter().any(|seen| seen == name);
        self.has_moves || self.has_result || repeated
    }

    /// Adds a line, and gives back the part of it that belongs to the next game.
    pub(super) fn extend(&mut self, line: Line) -> Option<Line> {
        if self.is_doubtful(&line.text) {
            self.doubtful.push(line);
            return None;
        }
        let end = self.scan(&line.text);
        if end != Some(0) {
            for doubtful in self.doubtful.drain(..) {
                self.text += &doubtful.text;
                self.text.push('\n');
            }
        }
        let (own, rest) = line.text.split_at(end.unwrap_or(line.text.len()));
        self.text += own;
        self.text.push('\n');
        end.map(|_| Line {
            number: line.number,
            text: rest.to_owned(),
        })
    }

    fn is_doubtful(&self, line: &str) -> bool {
        // Straight after the moves, a word with a digit is more likely a mistyped move.
        let stands_apart = !self.doubtful.is_empty() || !line.contains(char::is_numeric);
        !self.in_comment
            && self.depth == 0
            && !self.text.is_empty()
            && stands_apart
            && is_prose(line)
            && broken_tag(line).is_none()
    }

    /// Follows a line's tokens, and returns the offset at which another game begins.
    fn scan(&mut self, line: &str) -> Option<usize> {
        let start = if self.in_comment {
            line.find('}')? + 1
        } else if let Some(name) = broken_tag(line) {
            self.tag_names.push(name.to_owned());
            Some(line.find(']')? + 1).filter(|&end| opening(line, end).is_some())?
        } else {
            0
        };
        self.in_comment = false;
        for (offset, token) in Tokens::new(line, start) {
            match token {
                Token::Tag { name, .. } if self.is_ended_by_tag(name) => {
                    let is_first = line[..offset].trim().is_empty();
                    return Some(if is_first { 0 } else { offset });
                }
                Token::Tag { name, .. } => self.tag_names.push(name.to_owned()),
                Token::Comment(_) => {}
                Token::UnclosedComment => self.in_comment = true,
                _ if self.has_result => return Some(offset),
                Token::Open => self.depth += 1,
                Token::Close => self.depth = self.depth.saturating_sub(1),
                Token::Result(_) => self.has_result = self.depth == 0,
                // A broken tag spoils its own game, and must not cut it in two.
                Token::Word(word) if word.starts_with('[') && !self.has_moves => break,
                Token::Word(_) => self.has_moves = true,
                Token::MoveNumber(_) => (self.has_moves, self.has_numbers) = (true, true),
            }
        }
        None
    }
}
