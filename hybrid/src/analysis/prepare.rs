//! Preparing an opening: our move in the likeliest position that has none yet, again and again.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use engine_core::value::{self, UNITS_PER_CENTIPAWN, Value};
use engine_core::{Game, Limits, Move, Score};

use super::examiner::{Budget, Examiner, Tools, search_limits};
use super::finding::Finding;
use super::review::expected;
use super::{Mark, Preparation, Repertoire, Step};
use crate::settings::practical::make_way;
use crate::{Error, SearchMode, Searcher, StopHandle};

/// A less likely reply is left out.
const LEAST_SHARE: f32 = 0.04;
/// A line ends where a trap gives such a lead, or anything else gives twice as much.
const WON: Value = 300 * UNITS_PER_CENTIPAWN;
/// The moves shown after our answer to a trap.
const PUNISHMENT_PLIES: usize = 6;
/// Keeps the variations within what readers of PGN will nest.
const LONGEST_LINE: usize = 40;
/// The part of a position's time that goes to the exact score of a move that is not the best.
const SCORING_PARTS: u32 = 6;
const LEAST_NODES: u64 = 10_000;
const PUNISHMENT_NODES: u64 = 5_000_000;

/// A position in which we are to move, and which has not been searched.
struct Prospect {
    game: Game,
    /// The reply that leads here, unless this is where the opening ends.
    reply: Option<(Move, f32)>,
    /// Our move before that.
    parent: Option<usize>,
    reach: f32,
    /// Our score if the reply had been the best.
    value: Value,
    risk_cp: u32,
}

impl Prospect {
    /// What the reply deserves, if it leaves us with `value`.
    fn mark(&self, value: Value) -> Option<Mark> {
        Mark::for_loss(expected(value) - expected(self.value)).filter(|_| self.reply.is_some())
    }

    fn step(&self, played: Move, value: Value) -> Step {
        Step {
            parent: self.parent,
            played,
            share: None,
            reach: self.reach,
            score: Score::from_value(value),
            cost_cp: 0,
            risk_cp: self.risk_cp,
            mark: None,
            punishment: Vec::new(),
            transposes: false,
        }
    }
}

struct Preparer<'a> {
    searcher: &'a mut Searcher,
    tools: Tools,
    stop: &'a StopHandle,
    start: Instant,
    repertoire: Repertoire,
    prospects: Vec<Prospect>,
    /// The scores of the positions that have been searched, by their keys.
    seen: HashMap<u64, Value>,
}

impl Searcher {
    /// A repertoire from the game's current position: our most practical sound moves, the replies
    /// that people are likely to choose, and the punishment of those that fall into a trap.
    ///
    /// It needs `hybrid` mode. The options for play are set aside while it runs.
    ///
    /// ```
    /// use hybrid::analysis::Preparation;
    /// use hybrid::{Color, Game, Limits, Searcher};
    ///
    /// let mut game = Game::new();
    /// game.play_uci("e2e4 e7e5 g1f3 g8f6 f3e5 b8c6")?;
    /// let mut preparation = Preparation::new(Color::Black, 1300, Limits::depth(6));
    /// preparation.positions = 5;
    ///
    /// let repertoire = Searcher::builder().threads(1).build()?.prepare(&game, &preparation)?;
    /// assert!(repertoire.to_pgn().contains("Nxc6"));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn prepare(&mut self, game: &Game, preparation: &Preparation) -> Result<Repertoire, Error> {
        self.prepare_with(game, preparation, &StopHandle::new(), |_| {})
    }

    /// Like [`Searcher::prepare`], but `stop` can end it, and `progress` is shown the repertoire
    /// after each position.
    pub fn prepare_with(
        &mut self,
        game: &Game,
        preparation: &Preparation,
        stop: &StopHandle,
        mut progress: impl FnMut(&Repertoire),
    ) -> Result<Repertoire, Error> {
        self.without_playing_options(|searcher| {
            let mode = searcher.settings.mode();
            if mode != SearchMode::Hybrid {
                return Err(Error::BadValue {
                    name: "SearchMode",
                    value: mode.to_string(),
                    expected: "hybrid to prepare an opening".to_owned(),
                });
            }
            let mut preparer = Preparer {
                searcher,
                tools: Tools::default(),
                stop,
                start: Instant::now(),
                repertoire: Repertoire {
                    opening: game.clone(),
                    preparation: preparation.clone(),
                    steps: Vec::new(),
                    degraded: None,
                },
                prospects: Vec::new(),
                seen: HashMap::new(),
            };
            preparer.begin(game)?;
            while preparer.seen.len() < preparation.positions
                && !stop.is_stopped()
                && let Some(prospect) = preparer.take_likeliest()
            {
                preparer.go_into(prospect)?;
                progress(&preparer.repertoire);
            }
            Ok(preparer.repertoire)
        })
    }
}

impl Preparer<'_> {
    fn begin(&mut self, game: &Game) -> Result<(), Error> {
        if game.ending().is_some() {
            return Ok(());
        }
        let mut start = Prospect {
            game: game.clone(),
            reply: None,
            parent: None,
            reach: 1.0,
            value: value::DRAW,
            risk_cp: 0,
        };
        if game.position().turn() == self.repertoire.preparation.side {
            self.prospects.push(start);
        } else if let Some([best, _]) = self.search(game, 0)? {
            start.value = -best.value;
            self.add_replies(&start)?;
        }
        Ok(())
    }

    fn take_likeliest(&mut self) -> Option<Prospect> {
        let reach = |&at: &usize| self.prospects[at].reach.to_bits();
        let likeliest = (0..self.prospects.len()).max_by_key(reach)?;
        Some(self.prospects.swap_remove(likeliest))
    }

    /// `after` is the position after our move.
    fn add_replies(&mut self, after: &Prospect) -> Result<(), Error> {
        let forecast = self
            .searcher
            .forecast(&after.game, self.repertoire.preparation.rating)?;
        for (rank, &(reply, share)) in forecast.moves.iter().enumerate() {
            if rank > 0 && share < LEAST_SHARE {
                break;
            }
            let mut game = after.game.clone();
            if game.play(reply).is_ok() && game.ending().is_none() {
                self.prospects.push(Prospect {
                    game,
                    reply: Some((reply, share)),
                    reach: after.reach * share,
                    ..*after
                });
            }
        }
        Ok(())
    }

    /// Those of the next position, with its share of the time that is left. The likelier positions
    /// come first and get more, since all the later lines hang on their moves.
    fn next_limits(&self) -> Limits {
        let Preparation {
            limits, positions, ..
        } = &self.repertoire.preparation;
        // The nth weighs sqrt(n) - sqrt(n - 1). Three more are kept for the last position's trap,
        // and for writing the result.
        let [done, next, all] = [
            self.seen.len(),
            self.seen.len() + 1,
            positions.saturating_add(3),
        ]
        .map(|count| (count as f64).sqrt());
        let part = (next - done) / (all - done);
        let share = |whole: Duration| whole.saturating_sub(self.start.elapsed()).mul_f64(part);
        let mut limits = limits.clone();
        limits.movetime = limits.movetime.map(share);
        limits
    }

    /// The best answer to a reply that `found` shows to be a mistake. It is often a sacrifice.
    fn punishment(&mut self, game: &Game, found: Finding) -> Result<Finding, Error> {
        let time = self.next_limits().movetime.map(|time| 2 * time);
        let mut examiner = Examiner {
            searcher: self.searcher,
            tools: &mut self.tools,
        };
        let budget = Budget::new(PUNISHMENT_NODES, time, self.stop);
        let rival = examiner
            .surveyed_lines(game, found.depth, budget)?
            .into_iter()
            .next();
        Ok(rival
            .filter(|rival| rival.value > found.value)
            .unwrap_or(found))
    }

    /// The best move, and the most practical one within the margin. `None` after a stop.
    fn search(&mut self, game: &Game, margin: u32) -> Result<Option<[Finding; 2]>, Error> {
        let preparation = &self.repertoire.preparation;
        let mut config = self.searcher.settings.config().clone();
        (config.multi_pv, config.opponent_rating) = (1, preparation.rating);
        config.practical_margin = margin.min(i16::MAX as u32) as i32;
        // It is a person who will play these lines, and no better than the opponent.
        config.practical.practical_edge = 0;
        config.practical.practical_share = config.practical.practical_share.max(70);
        // The move that is chosen gets its score anew, below.
        config.practical.practical_depth_slack += 2;
        if margin > 0 {
            make_way(&mut config);
        }
        let (limits, time_kept) = search_limits(game, &self.next_limits(), SCORING_PARTS);
        let outcome = self
            .searcher
            .search_as(config, game, limits, self.stop, |_| {})?;
        if let Some(fault) = &outcome.degraded {
            self.repertoire
                .degraded
                .get_or_insert_with(|| fault.to_string());
        }
        let mut examiner = Examiner {
            searcher: self.searcher,
            tools: &mut self.tools,
        };
        let best = examiner.subject(game).root_search(&outcome);
        let Some((best, chosen)) = best
            .zip(outcome.best_move)
            .filter(|_| !self.stop.is_stopped())
        else {
            return Ok(None);
        };
        let nodes = outcome.statistics.alphabeta_nodes.max(LEAST_NODES);
        let own = match chosen == best.played() {
            true => None,
            false => examiner.line(
                game,
                chosen,
                best.depth,
                Budget::new(nodes, time_kept, self.stop),
            )?,
        };
        let own = own.filter(|own| own.loss_cp(best.value).is_some_and(|loss| loss <= margin));
        Ok(Some([best.clone(), own.unwrap_or(best)]))
    }

    fn add(&mut self, step: Step) -> Option<usize> {
        self.repertoire.steps.push(step);
        Some(self.repertoire.steps.len() - 1)
    }

    /// Adds the reply that leads to a position that is worth `value`, and says whether it is a trap.
    fn add_reply(&mut self, prospect: &mut Prospect, value: Value, transposes: bool) -> bool {
        let Some((reply, share)) = prospect.reply else {
            return false;
        };
        let step = Step {
            share: Some(share),
            mark: prospect.mark(value),
            transposes,
            ..prospect.step(reply, value)
        };
        let is_trap = step.is_trap();
        prospect.parent = self.add(step);
        is_trap
    }

    fn go_into(&mut self, mut prospect: Prospect) -> Result<(), Error> {
        let key = prospect.game.position().key();
        if let Some(&value) = self.seen.get(&key) {
            self.add_reply(&mut prospect, value, true);
            return Ok(());
        }
        let margin = (self.repertoire.preparation.margin).saturating_sub(prospect.risk_cp);
        let Some([mut best, practical]) = self.search(&prospect.game, margin)? else {
            return Ok(());
        };
        if prospect.mark(best.value) >= Some(Mark::Mistake) {
            best = self.punishment(&prospect.game, best)?;
        }
        self.seen.insert(key, best.value);
        let is_trap = self.add_reply(&mut prospect, best.value, false);

        let own = if is_trap { &best } else { &practical };
        let cost_cp = own.loss_cp(best.value).unwrap_or(0);
        (prospect.value, prospect.risk_cp) = (own.value, prospect.risk_cp + cost_cp);
        let plies = prospect.game.moves().len() - self.repertoire.opening.moves().len();
        let is_won = own.value >= if is_trap { WON } else { 2 * WON };
        let shown = own.moves[1..]
            .iter()
            .take(if is_won { PUNISHMENT_PLIES } else { 0 });
        prospect.parent = self.add(Step {
            cost_cp,
            punishment: shown.copied().collect(),
            ..prospect.step(own.played(), own.value)
        });
        let goes_on = !is_won && plies < LONGEST_LINE;
        if goes_on && prospect.game.play(own.played()).is_ok() && prospect.game.ending().is_none() {
            self.add_replies(&prospect)?;
        }
        Ok(())
    }
}
