//! The library's front door.

mod book;
mod opinion;

use std::sync::Arc;
use std::time::Instant;

use engine_core::polyglot::Book;
use engine_core::tablebase::{ProbeOptions, Tablebases};
use engine_core::{Game, Limits};

use crate::decision::Grades;
use crate::evaluators::{Evaluators, Supplied};
use crate::exam::Grade;
use crate::memory::{self, Memory};
use crate::pool::Pool;
use crate::search::{self, Net, Search, Task};
use crate::settings::Config;
use crate::{Builder, Decider, Error, Outcome, Settings, StopHandle};

/// Searches positions, keeping its hash table and tree from one search to the next.
///
/// The search runs on the searcher's own threads while the caller's sleeps. Dropping the searcher
/// joins them, except for one that is stuck inside an evaluator.
pub struct Searcher {
    pub(crate) settings: Settings,
    pub(crate) supplied: Supplied,
    pub(crate) evaluators: Evaluators,
    grades: Option<Grades>,
    /// Set while an analysis or a review runs.
    pub(crate) is_analysing: bool,
    pub(crate) memory: Arc<Memory>,
    pub(crate) tablebases: Option<Tablebases>,
    book: Option<Book>,
    pub(crate) pool: Pool,
    pub(crate) notes: Vec<String>,
    pub(crate) observer: Option<search::Observer>,
    /// What the next search goes on from.
    pub(crate) earlier: Option<search::Earlier>,
    /// Whether there has been a search since the memory was last cleared.
    pub(crate) has_searched: bool,
}

impl Searcher {
    /// Starts from the default settings.
    pub fn builder() -> Builder {
        Builder::default()
    }

    pub(crate) fn new(settings: Settings, supplied: Supplied) -> Result<Self, Error> {
        let config = settings.config();
        let mut notes = Vec::new();
        memory::ensure_room(config)?;
        let evaluators = Evaluators::load(config, &supplied, None, &mut notes)?;
        Self::with_evaluators(settings, supplied, evaluators, notes)
    }

    /// A new searcher with the same settings, which shares this one's nets and their grades.
    ///
    /// ```
    /// use hybrid::{Game, Limits, Searcher};
    ///
    /// let mut first = Searcher::builder().threads(1).hash_mib(4).build()?;
    /// let mut second = first.twin()?;
    /// let other = std::thread::spawn(move || second.search(&Game::new(), Limits::depth(5)));
    /// let outcome = first.search(&Game::new(), Limits::depth(5))?;
    /// assert_eq!(other.join().unwrap()?.best_move, outcome.best_move);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn twin(&self) -> Result<Self, Error> {
        memory::ensure_room(self.settings.config())?;
        let (settings, supplied) = (self.settings.clone(), self.supplied.clone());
        Self::with_evaluators(settings, supplied, self.evaluators.clone(), Vec::new())
    }

    fn with_evaluators(
        settings: Settings,
        supplied: Supplied,
        evaluators: Evaluators,
        mut notes: Vec<String>,
    ) -> Result<Self, Error> {
        let config = settings.config();
        Ok(Self {
            grades: grade(&evaluators, config, &mut notes),
            is_analysing: false,
            memory: Arc::new(Memory::new(config).inspect(Memory::occupy)?),
            book: book::open(config, &mut notes)?,
            tablebases: open_tablebases(config, &mut notes),
            pool: Pool::new(config, evaluators.clone())?,
            evaluators,
            settings,
            supplied,
            notes,
            observer: None,
            earlier: None,
            has_searched: false,
        })
    }

    /// The settings in force.
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// Sets one option by its UCI name. Only what the change affects is loaded again, and after an
    /// error nothing has changed.
    ///
    /// ```
    /// use hybrid::{SearchMode, Searcher};
    ///
    /// let mut searcher = Searcher::builder().build()?;
    /// searcher.set_option("SearchMode", "alphabeta")?;
    /// assert!(searcher.set_option("EvalFile", "no-such-file.nnue").is_err());
    /// assert_eq!(searcher.settings().mode(), SearchMode::AlphaBeta);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn set_option(&mut self, name: &str, value: &str) -> Result<(), Error> {
        let mut settings = self.settings.clone();
        settings.set(name, value)?;
        if name.eq_ignore_ascii_case("Clear Hash") {
            self.new_game();
        }
        self.adopt(settings)
    }

    /// Leaves an option to the preset again, as if it had never been set.
    pub fn unset_option(&mut self, name: &str) -> Result<(), Error> {
        let mut settings = self.settings.clone();
        settings.unset(name);
        self.adopt(settings)
    }

    fn adopt(&mut self, settings: Settings) -> Result<(), Error> {
        let (old, new) = (self.settings.config(), settings.config());
        if (new.mode, new.hash_mib, new.threads) != (old.mode, old.hash_mib, old.threads) {
            memory::ensure_room(new)?;
        }

        let mut notes = Vec::new();
        let book = (new.book_file != old.book_file)
            .then(|| book::open(new, &mut notes))
            .transpose()?;
        let evaluators = Evaluators::load(
            new,
            &self.supplied,
            Some((old, &self.evaluators)),
            &mut notes,
        )?;
        let new_evaluators = !evaluators.is_same(&self.evaluators);
        let new_mode = new.mode != old.mode;
        let memory = (new_mode || new.hash_mib != old.hash_mib)
            .then(|| Memory::new(new))
            .transpose()?;
        if new_mode || new_evaluators || new.threads != old.threads {
            self.pool = Pool::new(new, evaluators.clone())?;
        }

        // Nothing fails from here on.
        let new_path = new.syzygy_path != old.syzygy_path;
        self.tablebases = match &self.tablebases {
            _ if new_path => open_tablebases(new, &mut notes),
            open => open
                .as_ref()
                .map(|open| open.with_options(probe_options(new))),
        };
        let outdated = new_evaluators
            || new_path
            || (new.probe_limit, new.probe_fifty_moves) != (old.probe_limit, old.probe_fifty_moves)
            || new.puct.policy_temperature != old.puct.policy_temperature;
        if let Some(memory) = memory {
            self.memory = Arc::new(memory);
            self.memory.occupy();
        }
        if let Some(book) = book {
            self.book = book;
        }
        if new_mode || new_evaluators {
            self.grades = grade(&evaluators, new, &mut notes);
        }
        self.evaluators = evaluators;
        self.settings = settings;
        self.notes.append(&mut notes);
        if outdated {
            self.new_game();
        }
        Ok(())
    }

    /// What the user may want to know of the loading since the last call: which nets are in use,
    /// and which tablebases were found or not.
    pub fn take_notes(&mut self) -> Vec<String> {
        let damaged = self.tablebases.iter().flat_map(Tablebases::take_problems);
        self.notes.drain(..).chain(damaged).collect()
    }

    /// Forgets all that earlier searches learnt.
    pub fn new_game(&mut self) {
        if std::mem::take(&mut self.has_searched) {
            self.pool.forget();
            self.memory.clear();
        }
    }

    /// Searches the game's current position until one of the limits is reached.
    ///
    /// With one thread and no limit of time, the result depends only on the searches made since
    /// [`Searcher::new_game`], unless `Temperature`, `UCI_LimitStrength` or `BookFile` brings in chance.
    ///
    /// ```
    /// use std::time::Duration;
    ///
    /// use hybrid::{Game, Limits, Searcher};
    ///
    /// let (mut searcher, mut game) = (Searcher::builder().build()?, Game::new());
    /// while game.ending().is_none() && game.moves().len() < 6 {
    ///     let outcome = searcher.search(&game, Limits::movetime(Duration::from_millis(10)))?;
    ///     game.play(outcome.best_move.ok_or("the game is over")?)?;
    /// }
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn search(&mut self, game: &Game, limits: Limits) -> Result<Outcome, Error> {
        self.search_with(game, limits, &StopHandle::new(), |_| {})
    }

    /// Like [`Searcher::search`], but `stop` can end it, and `progress` is shown its state up to
    /// four times a second, on the calling thread.
    ///
    /// A search with nothing left to learn returns by itself, even one that has no limit or is
    /// pondering.
    ///
    /// ```
    /// use hybrid::{Game, Limits, Searcher, StopHandle};
    ///
    /// let stop = StopHandle::new();
    /// let mut searcher = Searcher::builder().build()?;
    /// let outcome = searcher.search_with(&Game::new(), Limits::default(), &stop, |state| {
    ///     if state.depth >= 5 {
    ///         stop.stop();
    ///     }
    /// })?;
    /// assert!(outcome.depth >= 5);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn search_with(
        &mut self,
        game: &Game,
        limits: Limits,
        stop: &StopHandle,
        progress: impl FnMut(&Outcome),
    ) -> Result<Outcome, Error> {
        let mut config = self.settings.config().clone();
        config.analyses |= self.is_analysing;
        self.search_as(config, game, limits, stop, progress)
    }

    /// `config` may differ from the searcher's own only in what needs nothing loaded or started.
    pub(crate) fn search_as(
        &mut self,
        config: Config,
        game: &Game,
        mut limits: Limits,
        stop: &StopHandle,
        mut progress: impl FnMut(&Outcome),
    ) -> Result<Outcome, Error> {
        let start = Instant::now();
        if game.position().move_list().is_empty() {
            return Ok(search::game_over(game));
        }
        self.has_searched = true;
        self.pool.replace_stalled();
        let is_from_book = self.narrow_to_book(game, &mut limits);
        let opponent = (config.practical_margin > 0).then_some(config.opponent_rating);
        let net = Net {
            cost: self.evaluators.policy.nominal_cost(),
            has_device: self.evaluators.policy.is_asynchronous(),
            grades: self.grades,
        };
        let task = Task::new(
            config,
            game.clone(),
            limits,
            self.tablebases.clone(),
            net,
            start,
        )
        .going_on_from(self.earlier.take());
        let (memory, observer) = (self.memory.clone(), self.observer.clone());
        let mut search = Search::new(task, memory, stop.clone(), observer);
        if let Some(rating) = opponent {
            search = search.against(self.evaluators.people.at(rating), self.tablebases.clone());
        }
        let search = Arc::new(search);
        self.pool.start(&search);
        let mut outcome = search::supervise(&search, &mut progress);
        if is_from_book {
            outcome.decided_by = Decider::Book;
        }
        Ok(outcome)
    }
}

impl std::fmt::Debug for Searcher {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Searcher")
            .field("settings", &self.settings)
            .finish_non_exhaustive()
    }
}

fn grade(evaluators: &Evaluators, config: &Config, notes: &mut Vec<String>) -> Option<Grades> {
    let grades = evaluators.grades(config)?;
    if grades.net == Grade::FAILED {
        notes.push("the tree's net failed or was too slow to be graded, so it has no say; Preset=bignet gives it one".to_owned());
    }
    Some(grades)
}

fn probe_options(config: &Config) -> ProbeOptions {
    ProbeOptions {
        piece_limit: config.probe_limit,
        min_depth: config.probe_depth,
        fifty_move_rule: config.probe_fifty_moves,
    }
}

fn open_tablebases(config: &Config, notes: &mut Vec<String>) -> Option<Tablebases> {
    if config.syzygy_path.is_empty() {
        return None;
    }
    let (tablebases, problems) = Tablebases::open(&config.syzygy_path, probe_options(config));
    notes.extend(problems);
    notes.push(format!("found {} tablebase files", tablebases.file_count()));
    (tablebases.file_count() > 0).then_some(tablebases)
}
