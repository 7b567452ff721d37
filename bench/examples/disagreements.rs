//! Has a far deeper search judge the moves on which the tree and alpha-beta disagree, and the vetoes.
//!
//! `cargo run --release -p tribune-bench --example disagreements -- BOOK.epd JUDGE.nnue [KEY=VALUE]...`

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::Parser;
use hybrid::{Game, Limits, Move, Outcome, RootMove, Score, SearchMode, Searcher, Statistics};
use rayon::prelude::*;

/// Neighbouring positions share their errors, so only some are judged.
const PLIES_APART: usize = 5;
const LONGEST_GAME: usize = 160;
/// A game is left once it is this lopsided.
const DECIDED: i32 = 400;
/// Keeps a few blunders from deciding a mean.
const LARGEST_GAIN: i32 = 200;
/// Deeper vetoes are few, and are counted with those of this depth.
const DEEP: u32 = 10;

#[derive(Parser)]
struct Arguments {
    /// Openings, a FEN a line.
    book: PathBuf,
    /// The judge's NNUE.
    judge: PathBuf,
    /// The hybrid's options.
    options: Vec<String>,
    #[arg(long, default_value_t = 150)]
    games: usize,
    /// The hybrid's work for a move.
    #[arg(long, default_value_t = 10_000)]
    work: u64,
    /// The judge's nodes for each move that it scores.
    #[arg(long, default_value_t = 100_000)]
    judge_nodes: u64,
}

#[derive(Default)]
struct Findings {
    positions: usize,
    statistics: Statistics,
    /// The centipawns that the tree's move gains on alpha-beta's, under each group that it is in.
    gains: Vec<(String, i32)>,
    /// A veto's depth, and whether the judge finds the move within the margin.
    vetoes: Vec<(u32, bool)>,
}

fn centipawns(score: Score) -> i32 {
    match score {
        Score::Centipawns(centipawns) => centipawns,
        Score::Mate(moves) if moves > 0 => 10_000,
        _ => -10_000,
    }
}

fn band(name: &str, value: i32, [low, high]: [i32; 2]) -> String {
    match value {
        _ if value < low => format!("{name} (a) under {low}"),
        _ if value < high => format!("{name} (b) {low} to {}", high - 1),
        _ => format!("{name} (c) {high} or more"),
    }
}

fn groups(game: &Game, outcome: &Outcome, own: &RootMove, rival: &RootMove) -> Vec<String> {
    let position = game.position();
    let forces = |played: Move| position.is_noisy(played) || position.after(played).is_check();
    let is_sharp = position.is_check() || forces(own.played) || forces(rival.played);
    let is_played = outcome.best_move == Some(own.played);
    let visits: u64 = outcome.root_moves.iter().map(|entry| entry.visits).sum();
    let share = 100 * own.visits / visits.max(1);
    let lead = own.wdl.zip(rival.wdl).map_or_else(
        || "lead unknown".to_owned(),
        |(own, rival)| {
            band(
                "lead",
                own.to_centipawns() - rival.to_centipawns(),
                [10, 30],
            )
        },
    );
    vec![
        "all".to_owned(),
        band("men", position.occupied().count() as i32, [13, 23]),
        band("percent of visits", share as i32, [35, 60]),
        lead,
        format!("forcing {is_sharp}"),
        format!("played {is_played}"),
    ]
}

impl Findings {
    fn examine(
        &mut self,
        game: &Game,
        outcome: &Outcome,
        veto_margin: i32,
        mut judge: impl FnMut(Move) -> Result<i32>,
    ) -> Result<()> {
        let moves = || outcome.root_moves.iter();
        let Some(rival) = moves().find(|entry| Some(entry.played) == outcome.alphabeta_move) else {
            return Ok(());
        };
        let most_visited = |vetoed: bool| {
            moves()
                .filter(|entry| entry.verdict.is_some_and(|verdict| verdict.vetoed) == vetoed)
                .max_by_key(|entry| entry.visits)
        };
        self.positions += 1;
        self.statistics += &outcome.statistics;
        if let Some(own) = most_visited(false).filter(|own| own.played != rival.played) {
            let gain = judge(own.played)? - judge(rival.played)?;
            let gain = gain.clamp(-LARGEST_GAIN, LARGEST_GAIN);
            let groups = groups(game, outcome, own, rival);
            self.gains
                .extend(groups.into_iter().map(|group| (group, gain)));
        }
        if let Some((entry, verdict)) =
            most_visited(true).and_then(|entry| Some(entry).zip(entry.verdict))
        {
            let is_false = judge(entry.played)? >= judge(rival.played)? - veto_margin;
            self.vetoes.push((verdict.depth.min(DEEP), is_false));
        }
        Ok(())
    }

    fn merged(mut self, other: Self) -> Self {
        self.positions += other.positions;
        self.statistics += other.statistics;
        self.gains.extend(other.gains);
        self.vetoes.extend(other.vetoes);
        self
    }

    fn print(&self) {
        let Statistics {
            tree_time,
            check_time,
            root_time,
            ..
        } = self.statistics;
        println!(
            "{} positions: tree {tree_time:.1?}, checks {check_time:.1?}, root {root_time:.1?}",
            self.positions
        );
        let mut groups: BTreeMap<&str, Vec<f64>> = BTreeMap::new();
        for (group, gain) in &self.gains {
            groups.entry(group).or_default().push(f64::from(*gain));
        }
        groups.retain(|_, gains| gains.len() > 1);
        for (group, gains) in groups {
            let count = gains.len() as f64;
            let mean = gains.iter().sum::<f64>() / count;
            let variance =
                gains.iter().map(|gain| (gain - mean).powi(2)).sum::<f64>() / (count - 1.0);
            let interval = 1.96 * (variance / count).sqrt();
            let better = 100.0 * gains.iter().filter(|gain| **gain > 0.0).count() as f64 / count;
            println!(
                "{group:36} {count:5} moves, {better:2.0}% better, {mean:+.1} ± {interval:.1} cp"
            );
        }
        let mut depths: BTreeMap<u32, [usize; 2]> = BTreeMap::new();
        for &(depth, is_false) in &self.vetoes {
            depths.entry(depth).or_default()[usize::from(is_false)] += 1;
        }
        for (depth, [sound, wrong]) in depths {
            println!(
                "vetoes at depth {depth}: {wrong} false of {}",
                sound + wrong
            );
        }
    }
}

fn study(arguments: &Arguments, opening: &str) -> Result<Findings> {
    let small = || Searcher::builder().threads(1).hash_mib(32);
    let mut judge = small()
        .mode(SearchMode::AlphaBeta)
        .eval_file(&arguments.judge)
        .build()?;
    let mut player = small().build()?;
    for option in &arguments.options {
        let (name, value) = option.split_once('=').context("an option is KEY=VALUE")?;
        player.set_option(name, value)?;
    }
    let veto_margin = player
        .settings()
        .get("VetoMargin")
        .unwrap_or_default()
        .parse()?;

    let (mut game, mut findings) = (Game::from_fen(opening)?, Findings::default());
    for ply in 0..LONGEST_GAME {
        let outcome = player.search(&game, Limits::work(arguments.work))?;
        let is_open = game.ending().is_none() && centipawns(outcome.score).abs() < DECIDED;
        let Some(best) = outcome.best_move.filter(|_| is_open) else {
            break;
        };
        if ply % PLIES_APART == 0 {
            let mut scores = Vec::new();
            findings.examine(&game, &outcome, veto_margin, |played| {
                if let Some(&(_, score)) = scores.iter().find(|(other, _)| *other == played) {
                    return Ok(score);
                }
                let mut limits = Limits::nodes(arguments.judge_nodes);
                limits.search_moves = vec![played];
                // Otherwise the move judged second would be searched deeper.
                judge.new_game();
                let score = centipawns(judge.search(&game, limits)?.score);
                scores.push((played, score));
                Ok(score)
            })?;
        }
        game.play(best)?;
    }
    Ok(findings)
}

fn main() -> Result<()> {
    let arguments = Arguments::parse();
    let book = std::fs::read_to_string(&arguments.book)
        .with_context(|| format!("cannot read {}", arguments.book.display()))?;
    let openings: Vec<&str> = book.lines().take(arguments.games).collect();
    openings
        .into_par_iter()
        .map(|opening| study(&arguments, opening))
        .try_reduce(Findings::default, |all, more| Ok(all.merged(more)))?
        .print();
    Ok(())
}
