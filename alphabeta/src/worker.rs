//! One search stack, with the histories that it keeps between searches.

use engine_core::{Game, KeyHistory, Move, Pages, Position, StaticEvaluator, Value};

use crate::host::Meter;
use crate::isa::{Baseline, Isa};
use crate::ordering::Histories;
use crate::search::{LOOKBACK, Negamax, Stack};
use crate::{Bound, Context, Experience, Host, Line, RootJob};

/// Runs root searches and checks, one at a time.
pub struct Worker {
    stack: SearchStack,
    /// Just one.
    experience: Pages<Experience>,
}

/// Runs checks with another's [`Experience`], even in the middle of that one's search.
pub struct SearchStack {
    evaluator: Box<dyn StaticEvaluator>,
    stack: Box<Stack>,
    keys: KeyHistory,
    /// The end of the line that was last set, if it was legal.
    position: Option<Position>,
    #[cfg(target_arch = "x86_64")]
    avx2: Option<crate::isa::Avx2>,
}

/// Evaluates `$body` with `$search` compiled for the best instruction set, then settles with the host.
macro_rules! with_search {
    ($stack:expr, $context:ident, $experience:expr, $host:ident, |$search:ident| $body:expr) => {
        'done: {
            #[cfg(target_arch = "x86_64")]
            if let Some(avx2) = $stack.avx2 {
                break 'done $stack.run(avx2, $context, $experience, $host, |$search| $body);
            }
            break 'done $stack.run(Baseline, $context, $experience, $host, |$search| $body);
        }
    };
}

impl Worker {
    /// A worker that has learnt nothing yet.
    pub fn new(evaluator: Box<dyn StaticEvaluator>) -> Self {
        Self {
            stack: SearchStack::new(evaluator),
            // Touching every page now keeps the page faults off the game clock.
            experience: Pages::touched(1),
        }
    }

    /// Forgets all that it has learnt, for a new game.
    pub fn clear(&mut self) {
        bytemuck::write_zeroes(&mut self.experience[0]);
        self.stack.clear();
    }

    /// Deepens until the last depth or until the host ends it. Results go to [`Host::report`].
    /// A draw that could be claimed at the root is searched like any other position.
    pub fn search_root(&mut self, context: Context<'_>, job: &RootJob<'_>, host: &mut dyn Host) {
        (self.stack).search_root(context, &mut self.experience[0], job, host);
    }

    /// What it has learnt so far.
    pub fn experience(&mut self) -> &mut Experience {
        &mut self.experience[0]
    }

    /// See [`SearchStack::set_line`].
    pub fn set_line(&mut self, game: &Game, line: &[Move]) {
        self.stack.set_line(game, line);
    }

    /// See [`SearchStack::check`].
    pub fn check(
        &mut self,
        context: Context<'_>,
        played: Move,
        depth: u32,
        bar: Value,
        host: &mut dyn Host,
    ) -> Option<Bound> {
        self.stack
            .check(context, &mut self.experience[0], played, depth, bar, host)
    }

    #[cfg(test)]
    pub(crate) fn use_baseline(&mut self) {
        #[cfg(target_arch = "x86_64")]
        self.stack.avx2.take();
    }
}

impl SearchStack {
    /// A stack with no line set.
    pub fn new(evaluator: Box<dyn StaticEvaluator>) -> Self {
        Self {
            evaluator,
            stack: Box::new(Stack::new()),
            keys: KeyHistory::default(),
            position: None,
            #[cfg(target_arch = "x86_64")]
            avx2: crate::isa::Avx2::detect(),
        }
    }

    /// Forgets what earlier searches left in its frames, for a new game.
    pub fn clear(&mut self) {
        *self.stack = Stack::new();
    }

    /// Goes to the position after `line` from the game's current position, which stays the root
    /// for the repetition rule.
    pub fn set_line(&mut self, game: &Game, line: &[Move]) {
        self.keys = KeyHistory::new(game);
        self.stack.reset();
        self.position = None;
        let mut note = |plies_back: usize, before: &Position, played: Move| {
            if plies_back <= LOOKBACK {
                let frame = self.stack.at(plies_back.wrapping_neg());
                frame.played = played;
                frame.row = Histories::continuation_index(before, played) as u16;
            }
        };
        let past = game.positions().iter().zip(game.moves()).rev();
        for (index, (before, &played)) in past.take(LOOKBACK).enumerate() {
            note(line.len() + index + 1, before, played);
        }
        let mut position = *game.position();
        for (index, &played) in line.iter().enumerate() {
            if !position.is_legal(played) {
                return;
            }
            note(line.len() - index, &position, played);
            position.play(played);
            self.keys.push(&position);
        }
        self.evaluator.reset(&position);
        self.position = Some(position);
    }

    /// See [`Worker::search_root`].
    pub fn search_root(
        &mut self,
        context: Context<'_>,
        experience: &mut Experience,
        job: &RootJob<'_>,
        host: &mut dyn Host,
    ) {
        self.set_line(job.game, &[]);
        with_search!(self, context, experience, host, |search| search.deepen(job));
    }

    /// Whether `played`, from the end of the set line, scores at least `bar`, by one zero-window
    /// search. `depth` counts the move itself.
    ///
    /// `None` if the host aborted it, or if the move or the line is illegal.
    pub fn check(
        &mut self,
        context: Context<'_>,
        experience: &mut Experience,
        played: Move,
        depth: u32,
        bar: Value,
        host: &mut dyn Host,
    ) -> Option<Bound> {
        let position = self.position?;
        with_search!(self, context, experience, host, |search| search
            .check(&position, played, depth, bar))
    }

    /// The exact score and line of `played`, on the terms of [`SearchStack::check`].
    pub fn score(
        &mut self,
        context: Context<'_>,
        experience: &mut Experience,
        played: Move,
        depth: u32,
        host: &mut dyn Host,
    ) -> Option<Line> {
        let position = self.position?;
        with_search!(self, context, experience, host, |search| search
            .score(&position, played, depth))
    }

    fn run<I: Isa, T>(
        &mut self,
        isa: I,
        context: Context<'_>,
        experience: &mut Experience,
        host: &mut dyn Host,
        work: impl FnOnce(&mut Negamax<'_, I>) -> T,
    ) -> T {
        let mut search = Negamax {
            isa,
            table: context.table,
            params: context.params,
            tablebases: context.tablebases,
            contempt: context.contempt,
            evaluator: &mut *self.evaluator,
            stack: &mut self.stack,
            keys: &mut self.keys,
            meter: Meter::start(host, experience),
            experience,
            root_depth: 0,
            selective_depth: 0,
            first_null_ply: 0,
        };
        let result = work(&mut search);
        search.meter.poll(search.experience);
        result
    }
}
