//! Every figure that follows from the results alone.

use std::collections::BTreeMap;

use serde::Serialize;

use super::rating::Crosstable;
use super::sprt::SprtResult;
use super::{Estimate, RatingList, Sequence, Sprt, Tally};

const CURVE_POINTS: usize = 300;

/// One opening between two players.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Encounter {
    pub players: [usize; 2],
    /// What the first player scored with White, and with Black.
    pub half_points: [Option<u8>; 2],
}

/// The games between two players, from the first one's view.
#[derive(Clone, Debug, Serialize)]
pub struct Pairing {
    pub player: String,
    pub opponent: String,
    pub games: u64,
    pub wins: u64,
    pub losses: u64,
    pub draws: u64,
    pub pentanomial: [u64; 5],
    pub unpaired_games: u64,
    #[serde(flatten)]
    pub estimate: Estimate,
    #[serde(skip)]
    pub seats: [usize; 2],
    /// The tally as the games went on.
    #[serde(skip)]
    pub history: Vec<Tally>,
}

#[derive(Debug, Serialize)]
pub struct SprtState {
    #[serde(flatten)]
    pub test: Sprt,
    /// Over all games, including any played after the verdict.
    pub llr: f64,
    pub thresholds: [f64; 2],
    pub verdict: Option<SprtResult>,
}

#[derive(Debug, Serialize)]
pub struct Standings {
    /// With two players, their figures stand at the top level too.
    #[serde(flatten)]
    pub duel: Option<Pairing>,
    pub pairings: Vec<Pairing>,
    pub sprt: Option<SprtState>,
    pub rating_list: Option<RatingList>,
}

impl Standings {
    pub fn new(names: &[String], encounters: &[Encounter]) -> Self {
        let mut by_players: BTreeMap<[usize; 2], Vec<[Option<u8>; 2]>> = BTreeMap::new();
        let mut crosstable = Crosstable::new();
        for &Encounter {
            players: [first, second],
            half_points,
        } in encounters
        {
            by_players
                .entry([first, second])
                .or_default()
                .push(half_points);
            if let Some(scored) = half_points[0] {
                crosstable.entry((first, second)).or_default()[usize::from(scored)] += 1.0;
            }
            if let Some(scored) = half_points[1] {
                crosstable.entry((second, first)).or_default()[usize::from(2 - scored)] += 1.0;
            }
        }
        let pairings: Vec<Pairing> = by_players
            .iter()
            .map(|(&seats, results)| Pairing::new(names, seats, results))
            .collect();
        let is_list = names.len() >= 3 && !encounters.is_empty();
        Self {
            duel: pairings.first().filter(|_| names.len() == 2).cloned(),
            pairings,
            sprt: None,
            rating_list: is_list.then(|| RatingList::fit(names, &crosstable)),
        }
    }

    /// Adds a test of two players, whose verdict rests on `sequence` in that order.
    pub fn test(&mut self, test: Sprt, sequence: &[Encounter]) {
        let Some(tally) = self.duel.as_ref().and_then(|duel| duel.history.last()) else {
            return;
        };
        let mut running = Sequence::new(test);
        sequence
            .iter()
            .for_each(|encounter| running.push(encounter.half_points));
        self.sprt = Some(SprtState {
            test,
            llr: test.llr(tally),
            thresholds: test.thresholds(),
            verdict: running.verdict,
        });
    }
}

impl Pairing {
    fn new(names: &[String], seats: [usize; 2], results: &[[Option<u8>; 2]]) -> Self {
        let mut tally = Tally::default();
        let mut history = Vec::new();
        for stretch in results.chunks(results.len().div_ceil(CURVE_POINTS)) {
            stretch
                .iter()
                .for_each(|&half_points| tally.add(half_points));
            history.push(tally);
        }
        let [losses, draws, wins] = tally.games;
        Self {
            player: names[seats[0]].clone(),
            opponent: names[seats[1]].clone(),
            games: tally.game_count(),
            wins,
            losses,
            draws,
            pentanomial: tally.pairs,
            unpaired_games: tally.singles.iter().sum(),
            estimate: tally.estimate(),
            seats,
            history,
        }
    }
}
