//! Measures what a playout costs in alpha-beta nodes, by CPU time, which a busy machine leaves
//! nearly alone.

use std::collections::HashMap;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use engine_core::Game;

use crate::engine::{Engine, Player, Stable};
use crate::limit::Limit;
use crate::naps;

const CPU_SECONDS: f64 = 3.0;
/// Smaller searches would measure the cost of starting one.
const MIN_WORK: u64 = 5_000;
/// Keeps the measurement to seconds.
const MAX_WORK: u64 = 50_000;
const PATIENCE: Duration = Duration::from_secs(600);
const OPENINGS: [&str; 4] = ["d2d4 d7d5", "e2e4 c7c5", "c2c4 g8f6", "e2e4 e7e5"];
const MAX_PLIES: usize = 140;
const ALPHABETA: usize = 0;
const TREE: usize = 1;

/// Fills in the playout cost of each player that needs one and has none.
pub fn calibrate(players: &mut [Player], limit: Limit) -> Result<()> {
    let Limit::Work(work) = limit else {
        return Ok(());
    };
    let mut measured = HashMap::new();
    for player in players
        .iter_mut()
        .filter(|player| player.playout_cost.is_none())
    {
        let key = player.cost_factors();
        if !measured.contains_key(&key) {
            let [nodes, playouts] = naps::awake(|_| speeds(player, work.clamp(MIN_WORK, MAX_WORK)))
                .with_context(|| {
                    format!(
                        "cannot measure the playout cost of {}: give --playout-cost",
                        player.name
                    )
                })?;
            let cost = ((nodes / playouts).round() as u32).max(1);
            eprintln!(
                "Measured {nodes:.0} nodes and {playouts:.0} playouts a CPU second: --playout-cost {cost}"
            );
            measured.insert(key.clone(), cost);
        }
        player.playout_cost = measured.get(&key).copied();
    }
    Ok(())
}

/// Alpha-beta's nodes and the tree's playouts a CPU second, on one thread.
///
/// Alpha-beta plays a game against itself, and the tree searches one side's positions. So both
/// meet the same positions and the same load, and the tree is reused as it is in a match.
fn speeds(player: &Player, work: u64) -> Result<[f64; 2]> {
    let players = ["alphabeta", "mcts"].map(|mode| {
        player.adjusted(
            [("SearchMode", mode), ("Threads", "1")]
                .map(|(name, value)| (name.to_owned(), value.to_owned())),
        )
    });
    let go = Limit::Work(work).to_string();
    let mut stable = Stable::default();
    let (mut counts, mut seconds) = ([0.0; 2], [0.0; 2]);
    for opening in OPENINGS.iter().cycle() {
        let mut game = Game::new();
        game.play_uci(opening)?;
        for seat in [ALPHABETA, TREE] {
            seconds[seat] -= cpu_seconds(stable.ready(seat, &players[seat], game.variant())?)?;
        }
        while game.moves().len() < MAX_PLIES && game.ending().is_none() {
            if game.position().turn().is_white() {
                counts[TREE] += stable
                    .engine(TREE)?
                    .search(&game, &go, PATIENCE)?
                    .info
                    .nodes as f64;
            }
            let answer = stable.engine(ALPHABETA)?.search(&game, &go, PATIENCE)?;
            counts[ALPHABETA] += answer.info.nodes as f64;
            game.play(answer.played)?;
        }
        for seat in [ALPHABETA, TREE] {
            seconds[seat] += cpu_seconds(stable.engine(seat)?)?;
        }
        let spent: f64 = seconds.iter().sum();
        if spent <= 0.0 || spent >= CPU_SECONDS {
            break;
        }
    }
    let speeds = [ALPHABETA, TREE].map(|seat| counts[seat] / seconds[seat]);
    ensure!(
        speeds.iter().all(|speed| speed.is_normal()),
        "its process shows no nodes or no CPU time"
    );
    Ok(speeds)
}

fn cpu_seconds(engine: &mut Engine) -> Result<f64> {
    engine
        .cpu_seconds()
        .context("this system does not report CPU time")
}
