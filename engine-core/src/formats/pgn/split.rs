//! Finds where games begin and end, without playing their moves.

use std::collections::VecDeque;
use std::io::{self, Read};
use std::mem;

use super::RawGame;
use super::open_game::{OpenGame, interrupts_comment};
use super::shape::{broken_tag, opening, uncommented};
use super::token::Token;
use crate::formats::text::{Line, Lines};

/// Past this many lines, an open brace between games is taken for stray text.
const LONGEST_LEAD: usize = 1000;

/// A part of a PGN file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Entry {
    /// A game, readable or not.
    Game(RawGame),
    /// A line of stray text between games.
    Text(Line),
}

impl Entry {
    pub(super) fn stray(line: Line) -> Option<Self> {
        (!line.text.trim().is_empty()).then_some(Self::Text(line))
    }
}

/// Splits a file into entries, holding one game at a time.
pub struct Reader<R> {
    lines: Lines<R>,
    ready: VecDeque<Entry>,
    game: Option<OpenGame>,
    lead: Lead,
    after_blank: bool,
    is_rereading: bool,
}

/// Comments between games. They belong to the next one if it has no tags.
#[derive(Default)]
struct Lead {
    lines: Vec<Line>,
    in_comment: bool,
}

impl<R: Read> Reader<R> {
    /// Reads from a source, which needs no buffering.
    pub fn new(source: R) -> Self {
        Self {
            lines: Lines::new(source),
            ready: VecDeque::new(),
            game: None,
            lead: Lead::default(),
            after_blank: false,
            is_rereading: false,
        }
    }

    fn close_game(&mut self) {
        if let Some(game) = self.game.take() {
            self.ready.extend(game.close());
        }
    }

    fn take_line(&mut self, line: Line) {
        let after_blank = mem::replace(&mut self.after_blank, line.text.trim().is_empty());
        if self
            .game
            .as_ref()
            .is_some_and(|game| game.ends_before(&line.text, after_blank))
        {
            self.close_game();
        }
        let mut rest = Some(line);
        while let Some(line) = rest {
            rest = match &mut self.game {
                Some(game) => game.extend(line).inspect(|_| self.close_game()),
                None => self.await_game(line, after_blank),
            };
        }
    }

    /// Takes a line between games. If it is a game's, opens that and gives the line back.
    fn await_game(&mut self, line: Line, after_blank: bool) -> Option<Line> {
        let (text, in_comment) = (line.text.as_str(), self.lead.in_comment);
        let start = match text.find('}') {
            _ if !in_comment => 0,
            _ if interrupts_comment(text, after_blank) || self.lead.lines.len() > LONGEST_LEAD => {
                self.reread_lead(Some(line));
                return None;
            }
            Some(end) => end + 1,
            None => {
                self.lead.lines.push(line);
                return None;
            }
        };
        let first = uncommented(text, start).next().map(|(_, token)| token);
        let is_tag = matches!(first, Some(Token::Tag { .. }));
        let opens_comment = first == Some(Token::UnclosedComment) && !self.is_rereading;
        let is_empty = text.trim().is_empty() && self.lead.lines.is_empty();
        if opening(text, start).is_some() || is_tag && in_comment {
            return self.open_game(line);
        } else if opens_comment || first.is_none() && !is_empty && !text.starts_with('%') {
            self.lead.in_comment = opens_comment;
            self.lead.lines.push(line);
        } else if in_comment {
            self.reread_lead(Some(line));
        } else {
            self.drop_lead();
            if is_tag || broken_tag(text).is_some() {
                return self.open_game(line);
            }
            self.ready.extend(Entry::stray(line));
        }
        None
    }

    fn open_game(&mut self, line: Line) -> Option<Line> {
        let lead = mem::take(&mut self.lead).lines;
        let game = self
            .game
            .insert(OpenGame::new(lead.first().unwrap_or(&line).number));
        for comment in lead {
            game.extend(comment);
        }
        Some(line)
    }

    fn drop_lead(&mut self) {
        let lines = mem::take(&mut self.lead).lines;
        self.ready
            .extend(lines.into_iter().filter_map(Entry::stray));
    }

    /// The brace was stray text after all, and there may be games in what it seemed to enclose.
    fn reread_lead(&mut self, last: Option<Line>) {
        self.is_rereading = true;
        for line in mem::take(&mut self.lead).lines.into_iter().chain(last) {
            self.take_line(line);
        }
        self.is_rereading = false;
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
                    if self.lead.in_comment {
                        self.reread_lead(None);
                    }
                    self.close_game();
                    self.drop_lead();
                    break;
                }
            }
        }
        self.ready.pop_front().map(Ok)
    }
}
