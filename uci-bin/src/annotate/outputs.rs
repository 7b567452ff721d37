//! The games and the page, as they are written.

use std::io;

use engine_core::output::{Destination, Spool};

use super::pipeline::Item;
use super::{json, notes};
use crate::pictures::{PAGE_END, review_page};

pub struct Outputs {
    games: Spool,
    is_json: bool,
    page: Option<Spool>,
}

impl Outputs {
    pub fn open(
        games: Destination,
        is_json: bool,
        page: Option<Destination>,
        title: &str,
    ) -> io::Result<Self> {
        let mut outputs = Self {
            games: games.spool()?,
            is_json,
            page: page.map(Destination::spool).transpose()?,
        };
        outputs.add_to_page(|| review_page::start(title))?;
        Ok(outputs)
    }

    pub fn write(&mut self, item: Item) -> io::Result<()> {
        match item {
            Item::Text(_) => Ok(()),
            Item::Declined(raw, error) => {
                self.add_to_page(|| review_page::declined(&error))?;
                self.games.add(&match self.is_json {
                    true => json::declined(raw.line, &error)?,
                    false => raw.text + "\n",
                })
            }
            Item::Reviewed {
                line,
                mut game,
                moves,
                ..
            } => {
                self.add_to_page(|| review_page::game(line, &game, &moves))?;
                if self.is_json {
                    return self.games.add(&json::game(line, &game, &moves)?);
                }
                notes::annotate(&mut game, &moves);
                self.games.add(&game.to_string())
            }
        }
    }

    /// The page is finished even when nobody reads the games any more.
    pub fn are_wanted(&self) -> bool {
        self.games.is_wanted() || self.page.as_ref().is_some_and(Spool::is_wanted)
    }

    pub fn finish(mut self) -> io::Result<()> {
        self.add_to_page(|| PAGE_END.to_owned())?;
        self.games.finish()?;
        self.page.map_or(Ok(()), Spool::finish)
    }

    fn add_to_page(&mut self, html: impl FnOnce() -> String) -> io::Result<()> {
        self.page.as_mut().map_or(Ok(()), |page| page.add(&html()))
    }
}
