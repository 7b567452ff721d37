//! When the opening book is asked, and which of its moves is played.

use std::path::Path;

use engine_core::polyglot::Book;
use engine_core::{Game, Limits};
use rand::seq::IndexedRandom;

use super::Searcher;
use crate::Error;
use crate::search::Budgets;
use crate::settings::Config;

/// A book move is searched this deep, since clients act on its score and ponder on its line.
const BOOK_DEPTH: u32 = 8;

pub(super) fn open(config: &Config, notes: &mut Vec<String>) -> Result<Option<Book>, Error> {
    if config.book_file.is_empty() {
        return Ok(None);
    }
    let path = Path::new(&config.book_file);
    let book = Book::open(path).map_err(|cause| Error::Book {
        path: path.to_owned(),
        cause,
    })?;
    notes.push(format!("BookFile has {} entries", book.entry_count()));
    Ok(Some(book))
}

impl Searcher {
    /// Narrows the search to one book move, drawn by weight. False if there is none, or if the
    /// search is for analysis and not for play.
    pub(super) fn narrow_to_book(&self, game: &Game, limits: &mut Limits) -> bool {
        let config = self.settings.config();
        let is_limited = limits.clock.is_some()
            || limits.movetime.is_some()
            || Budgets::new(config.mode, limits).is_limited()
            || limits.depth.is_some();
        let is_play = is_limited
            && limits.mate.is_none()
            && limits.search_moves.is_empty()
            && config.multi_pv == 1
            && !config.analyses;
        let Some(book) = self.book.as_ref().filter(|_| is_play) else {
            return false;
        };
        // If the file can no longer be read, the search finds the move.
        let moves = book.moves(game.position()).unwrap_or_default();
        let drawn = moves.choose_weighted(&mut rand::rng(), |&(_, weight)| u32::from(weight));
        let Ok(&(played, _)) = drawn else {
            return false;
        };
        limits.search_moves = vec![played];
        limits.depth = Some(
            limits
                .depth
                .map_or(BOOK_DEPTH, |depth| depth.min(BOOK_DEPTH)),
        );
        true
    }
}
