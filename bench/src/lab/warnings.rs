//! Reasons to doubt a result.

use std::collections::{BTreeMap, HashSet};

use super::experiment::{Design, Experiment};
use super::{Games, Usage};

/// CPU time a move may differ by this factor between opponents.
const CPU_TOLERANCE: f64 = 1.2;
/// The system counts CPU time in ticks, so less than this says little.
const MIN_CPU_SECONDS: f64 = 1.0;
/// Under a time limit, a player should get this share of its threads' time.
const MIN_CPU_SHARE: f64 = 0.8;

pub fn of_setup(experiment: &Experiment) -> Vec<String> {
    let mut warnings = Vec::new();
    let is_match = matches!(experiment.design, Design::RoundRobin | Design::Sprt(_));
    for [first, second] in experiment
        .pairings()
        .into_iter()
        .map(|seats| seats.map(|seat| &experiment.players[seat]))
    {
        let both = format!("{} and {}", first.name, second.name);
        let [one, other] = [first, second].map(|player| {
            (
                &player.settings,
                &player.hashes,
                &player.command,
                (player.odds, player.playouts, player.without),
                player.playout_cost,
            )
        });
        if is_match && one == other {
            warnings.push(format!("{both} are the same player: this is an A/A test"));
        }
        if first.threads() != second.threads() {
            warnings.push(format!("{both} have unequal threads"));
        }
        if first.settings.get("Hash") != second.settings.get("Hash") {
            warnings.push(format!("{both} differ in Hash, or one has no such option"));
        }
    }
    warnings
}

pub fn of_journals(games: &Games) -> Vec<String> {
    let damaged = games
        .damaged
        .iter()
        .map(|place| format!("{place} is damaged, and its game is left out"));
    let replayed = (games.replayed > 0).then(|| {
        format!(
            "games played twice, of which the first counts: {}",
            games.replayed
        )
    });
    damaged.chain(replayed).collect()
}

pub fn of_games(experiment: &Experiment, games: &Games) -> Vec<String> {
    let mut seen = HashSet::new();
    let mut duplicates = 0;
    let mut forfeits: BTreeMap<_, (usize, String)> = BTreeMap::new();
    let mut usage: BTreeMap<[usize; 2], Usage> = BTreeMap::new();
    for record in games.iter() {
        let seats @ [white, black] = experiment.fixture(record.index).seats;
        if record.termination.is_forfeit() {
            let loser = if record.white_half_points == 0 {
                white
            } else {
                black
            };
            let first = || (0, format!("game {}: {}", record.index + 1, record.reason));
            forfeits
                .entry((loser, record.termination))
                .or_insert_with(first)
                .0 += 1;
        } else {
            duplicates += usize::from(!seen.insert((seats, &record.moves)));
            *usage.entry([white, black]).or_default() += &record.usage[0];
            *usage.entry([black, white]).or_default() += &record.usage[1];
        }
    }

    let mut warnings = unequal_compute(experiment, &usage);
    for ((seat, termination), (count, first)) in forfeits {
        warnings.push(format!(
            "games that {} forfeited ({}): {count}, first in {first}",
            experiment.players[seat].name,
            termination.tag()
        ));
    }
    if duplicates > 0 {
        warnings.push(format!(
            "duplicate games, which make the intervals too narrow: {duplicates}"
        ));
    }
    warnings
}

/// `usage` is keyed by a player and its opponent.
fn unequal_compute(experiment: &Experiment, usage: &BTreeMap<[usize; 2], Usage>) -> Vec<String> {
    let mut warnings = Vec::new();
    for (&[seat, opposite], own) in usage {
        let (player, opponent) = (&experiment.players[seat], &experiment.players[opposite]);
        let other = &usage[&[opposite, seat]];
        let ratio = (own.cpu_seconds / own.moves as f64) / (other.cpu_seconds / other.moves as f64);
        let is_on_own_limit = player.playouts.or(opponent.playouts).is_some();
        if !is_on_own_limit
            && own.cpu_seconds >= MIN_CPU_SECONDS
            && ratio > CPU_TOLERANCE * player.odds / opponent.odds
        {
            warnings.push(format!(
                "unequal compute: {} used {ratio:.2} times the CPU of {} a move",
                player.name, opponent.name
            ));
        }
        let share = own.cpu_seconds / own.seconds / player.threads() as f64;
        if player.limit(experiment.limit).is_timed()
            && own.seconds >= MIN_CPU_SECONDS
            && share < MIN_CPU_SHARE
        {
            warnings.push(format!(
                "{} ran for only {:.0}% of its threads' time against {}: the machine was busy, or they idled",
                player.name,
                100.0 * share,
                opponent.name
            ));
        }
    }
    warnings
}
