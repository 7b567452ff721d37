//! Finds where games begin and end, without playing their moves.

use std::collections::VecDeque;
use std::io::{self, Read};

use super::RawGame;
use super::token::{Token, Tokens};
use crate::Position;
use crate::formats::parse_move;
use crate::formats::text::{Line, Lines};

/// A part of a PGN file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Entry {
    /// A game, readable or not.
    Game(RawGame),
    /// A line of stray text between games.
    Text(Line),
}

/// Splits a file into entries, holding one game at a time.
pub struct Reader<R> {
    lines: Lines<R>,
    ready: VecDeque<Entry>,
    game: Option<OpenGame>,
    after_blank: bool,
}

#[derive(Default)]
struct OpenGame {
    line: usize,
    text: String,
    tag_names: Vec<String>,
    has_moves: bool,
    has_result: bool,
    in_comment: bool,
    depth: usize,
    /// Lines that are stray text, unless more moves follow them.
    doubtful: Vec<Line>,
}

impl<R: Read> Reader<R> {
    /// Reads from a source, which needs no buffering.
    pub fn new(source: R) -> Self {
        Self {
            lines: Lines::new(source),
            ready: VecDeque::new(),
            game: None,
            after_blank: false,
        }
    }

    fn close_game(&mut self) {
        if let Some(mut game) = self.game.take() {
            game.text.truncate(game.text.trim_end().len());
            game.text.push('\n');
            self.ready.push_back(Entry::Game(RawGame {
                line: game.line,
                text: game.text,
            }));
            let stray = game
                .doubtful
                .into_iter()
                .filter(|line| !line.text.trim().is_empty());
            self.ready.extend(stray.map(Entry::Text));
        }
    }

    fn take_line(&mut self, mut line: Line) {
        let blank = line.text.trim().is_empty();
        let after_blank = std::mem::replace(&mut self.after_blank, blank);
        if self
            .game
            .as_ref()
            .is_some_and(|game| game.ends_before(&line.text, after_blank))
        {
            self.close_game();
        }
        loop {
            if self.game.is_none() {
                if first_tag(&line.text).is_none() && !opens_game(&line.text) {
                    self.ready.extend((!blank).then_some(Entry::Text(line)));
                    return;
                }
                self.game = Some(OpenGame {
                    line: line.number,
                    ..OpenGame::default()
                });
            }
            let Some(rest) = self
                .game
                .as_mut()
                .and_then(|game| game.extend(line, after_blank))
            else {
                return;
            };
            self.close_game();
            line = rest;
        }
    }
}

impl<R: Read> Iterator for Reader<R> {
    type Item = io::Result<Entry>;

    fn next(&mut self) -> Option<Self::Item> {
        while self.ready.is_empty() {
            match self.lines.next() {
                Some(Ok(line)) => self.take_line(line),
                Some(Err(error)) => return Some(Err(error)),
                None => {
                    self.close_game();
                    break;
                }
            }
        }
        self.ready.pop_front().map(Ok)
    }
}

impl OpenGame {
    fn ends_before(&self, line: &str, after_blank: bool) -> bool {
        if self.in_comment {
            // A comment that was never closed must not swallow the games after it.
            return first_tag(line).is_some_and(|name| after_blank || name == "Event");
        }
        let is_last_word = line.trim_start().starts_with('{');
        self.has_result && !is_last_word
            || self.has_moves && after_blank && self.depth == 0 && opens_game(line)
    }

    /// Adds a line, and gives back the part of it that belongs to the next game.
    fn extend(&mut self, line: Line, after_blank: bool) -> Option<Line> {
        let outside = !self.in_comment && self.depth == 0;
        if outside && (after_blank || !self.doubtful.is_empty()) && is_prose(&line.text) {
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

    /// Follows a line's tokens, and returns the offset at which another game begins.
    fn scan(&mut self, line: &str) -> Option<usize> {
        let start = if self.in_comment {
            line.find('}')? + 1
        } else {
            0
        };
        self.in_comment = false;
        for (offset, token) in Tokens::new(line, start) {
            match token {
                Token::Tag { name, .. } => {
                    // Games with no moves follow each other with nothing but their tags.
                    let repeated = matches!(name, "Event" | "White")
                        && self.tag_names.iter().any(|seen| seen == name);
                    if self.has_moves || self.has_result || repeated {
                        return Some(if line[..offset].trim().is_empty() {
                            0
                        } else {
                            offset
                        });
                    }
                    self.tag_names.push(name.to_owned());
                }
                Token::Comment(_) => {}
                Token::UnclosedComment => self.in_comment = true,
                _ if self.has_result => return Some(offset),
                Token::Open => self.depth += 1,
                Token::Close => self.depth = self.depth.saturating_sub(1),
                Token::Result(_) => self.has_result = self.depth == 0,
                // A broken tag spoils its own game, and must not cut it in two.
                Token::Word(word) if word.starts_with('[') && !self.has_moves => break,
                Token::MoveNumber(_) | Token::Word(_) => self.has_moves = true,
            }
        }
        None
    }
}

fn first_tag(line: &str) -> Option<&str> {
    match Tokens::new(line, 0).next()? {
        (_, Token::Tag { name, .. }) => Some(name),
        _ => None,
    }
}

/// Whether a line starts like a game with no tags: with a first move, or its number and a move.
fn opens_game(line: &str) -> bool {
    let mut tokens = Tokens::new(line, 0)
        .map(|(_, token)| token)
        .filter(|token| !matches!(token, Token::Comment(_)));
    match (tokens.next(), tokens.next()) {
        (Some(Token::MoveNumber("1")), Some(Token::Word(word))) => names_square(word),
        (Some(Token::Word(word)), _) => parse_move(&Position::default(), word).is_ok(),
        _ => false,
    }
}

fn is_prose(line: &str) -> bool {
    !line.trim_start().starts_with(['(', '$'])
        && Tokens::new(line, 0).all(|(_, token)| match token {
            Token::Word(word) => {
                !names_square(word) && !word.starts_with("O-O") && !word.starts_with("0-0")
            }
            Token::MoveNumber(_) | Token::Open | Token::Close => true,
            _ => false,
        })
}

fn names_square(word: &str) -> bool {
    word.as_bytes()
        .windows(2)
        .any(|pair| matches!(pair, [b'a'..=b'h', b'1'..=b'8']))
}
