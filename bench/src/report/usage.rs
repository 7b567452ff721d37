//! The tables of what each player spent, and of what its vetoes did.

use std::collections::BTreeSet;

use super::{Block, Chart, Document, Point, Series, Table, fixed, percent};
use crate::engine::{Player, Vetoes};
use crate::lab::Usage;
use crate::limit::Limit;

/// What the players were given, with each player's amount where they differ.
pub fn conditions(players: &[Player], limit: Limit) -> String {
    let amounts = |amount: &dyn Fn(&Player) -> Option<String>| {
        let mut amounts: Vec<String> = players.iter().filter_map(amount).collect();
        if amounts.iter().all(|amount| *amount == amounts[0]) {
            amounts.truncate(1);
        }
        Some(amounts.join("/")).filter(|text| !text.is_empty())
    };
    let parts = [
        Some(limit.to_string()),
        amounts(&|player| Some(player.odds.to_string()))
            .filter(|odds| odds != "1")
            .map(|odds| format!("odds {odds}")),
        amounts(&|player| player.playout_cost.map(|cost| cost.to_string()))
            .map(|cost| format!("playout cost {cost}")),
        amounts(&|player| Some(player.threads().to_string()))
            .map(|threads| format!("threads {threads}")),
        amounts(&|player| player.settings.get("Hash").cloned())
            .map(|hash| format!("hash {hash} MiB")),
    ];
    let own = players.iter().flat_map(|player| {
        let playouts = player.playouts.map(|count| format!("playouts {count}"));
        let without = player.without.map(|man| format!("no {}", man.name()));
        let given = playouts.into_iter().chain(without);
        given.map(|given| format!("{given} for {}", player.name))
    });
    Vec::from_iter(parts.into_iter().flatten().chain(own)).join(", ")
}

/// What is needed to repeat a result. `files` are names with their hashes.
pub fn provenance<'a>(
    files: impl IntoIterator<Item = [String; 2]>,
    players: impl IntoIterator<Item = &'a Player>,
) -> Block {
    let mut rows: Vec<Vec<String>> = files.into_iter().map(Vec::from).collect();
    for player in players {
        let row = |what: &str, text: String| vec![format!("{}: {what}", player.name), text];
        rows.push(row("engine", player.id.clone()));
        rows.extend(
            player
                .hashes
                .iter()
                .map(|(file, hash)| row(file, hash.clone())),
        );
        rows.push(row("settings", player.describe_settings()));
    }
    Block::Details(Table::new(
        "Settings and SHA-256 hashes",
        &["Of", "Value"],
        rows,
    ))
}

pub fn add(document: &mut Document, players: &[Player], usage: &[Usage]) {
    let all = || players.iter().map(|player| player.name.as_str()).zip(usage);
    let tribunes: Vec<(&str, &Vetoes)> = all()
        .filter_map(|(name, usage)| Some((name, usage.vetoes.as_ref()?)))
        .collect();
    let checkers: Vec<(&str, &Vetoes)> = tribunes
        .iter()
        .copied()
        .filter(|(_, vetoes)| vetoes.checks > 0)
        .collect();
    if !checkers.is_empty() {
        let series = checkers
            .iter()
            .map(|&(name, vetoes)| depth_series(name, vetoes))
            .collect();
        document.add(Block::Chart(Chart::new(
            "Checks by depth",
            "depth",
            "% of checks",
            series,
        )));
        document.add(Block::Table(veto_table(&checkers)));
    }
    if tribunes.iter().any(|(_, vetoes)| vetoes.trusting > 0) {
        document.add(Block::Table(trust_table(&tribunes)));
    }
    if !tribunes.is_empty() {
        document.add(Block::Table(decider_table(&tribunes)));
    }
    let header = [
        "Player",
        "CPU s",
        "CPU ms/move",
        "Nodes/move",
        "Playouts/move",
        "Tree",
        "Checks",
        "Root",
    ];
    document.add(Block::Table(Table::new(
        "Compute, and time by role",
        &header,
        all().map(compute_row),
    )));
}

fn compute_row((name, usage): (&str, &Usage)) -> Vec<String> {
    let per_move = |amount: f64, places| fixed(amount / usage.moves as f64, places);
    let vetoes = usage.vetoes.as_ref();
    let roles = vetoes.map_or([f64::NAN; 3], |vetoes| {
        [
            vetoes.tree_seconds,
            vetoes.check_seconds,
            vetoes.root_seconds,
        ]
    });
    let mut row = vec![
        name.to_owned(),
        fixed(usage.cpu_seconds, 1),
        per_move(1000.0 * usage.cpu_seconds, 1),
        per_move(
            vetoes.map_or(usage.nodes, |vetoes| vetoes.alphabeta_nodes) as f64,
            0,
        ),
        per_move(vetoes.map_or(f64::NAN, |vetoes| vetoes.playouts as f64), 0),
    ];
    row.extend(roles.map(|seconds| percent(seconds / roles.iter().sum::<f64>(), 0)));
    row
}

fn veto_table(players: &[(&str, &Vetoes)]) -> Table {
    let header = [
        "Player",
        "Checks/move",
        "Depth: median, 90%, max",
        "Vetoes/move",
        "Reversed",
        "Moves changed",
    ];
    let rows = players.iter().map(|&(name, vetoes)| {
        let per_move = |count: u64| count as f64 / vetoes.searches as f64;
        vec![
            name.to_owned(),
            fixed(per_move(vetoes.checks), 1),
            [0.5, 0.9, 1.0]
                .map(|share| depth_quantile(&vetoes.checks_by_depth, share).to_string())
                .join(", "),
            fixed(per_move(vetoes.vetoes), 1),
            percent(vetoes.reversals as f64 / vetoes.vetoes as f64, 1),
            percent(per_move(vetoes.changed_moves), 1),
        ]
    });
    Table::new("What the vetoes did", &header, rows)
}

fn trust_table(players: &[(&str, &Vetoes)]) -> Table {
    let header = ["Player", "Trust", "Weight in the blend", "Veto margin"];
    let trusting = players.iter().filter(|(_, vetoes)| vetoes.trusting > 0);
    let rows = trusting.map(|&(name, vetoes)| {
        let mean = |sum: f64| sum / vetoes.trusting as f64;
        vec![
            name.to_owned(),
            percent(mean(vetoes.trust), 0),
            percent(mean(vetoes.tree_weight), 0),
            fixed(mean(vetoes.veto_margin), 0),
        ]
    });
    Table::new("Mean trust in the tree, and what it set", &header, rows)
}

fn decider_table(players: &[(&str, &Vetoes)]) -> Table {
    let deciders: BTreeSet<&str> = players
        .iter()
        .flat_map(|(_, vetoes)| vetoes.decided_by.keys())
        .map(String::as_str)
        .collect();
    let header: Vec<&str> = ["Player"]
        .into_iter()
        .chain(deciders.iter().copied())
        .collect();
    let rows = players.iter().map(|&(name, vetoes)| {
        let share = |decider: &&str| {
            percent(
                *vetoes.decided_by.get(*decider).unwrap_or(&0) as f64 / vetoes.searches as f64,
                1,
            )
        };
        [name.to_owned()]
            .into_iter()
            .chain(deciders.iter().map(share))
            .collect()
    });
    Table::new("Who decided the move", &header, rows)
}

fn depth_quantile(checks_by_depth: &[u64], share: f64) -> usize {
    let mut needed = share
        * checks_by_depth
            .iter()
            .map(|&checks| checks as f64)
            .sum::<f64>();
    let reached = checks_by_depth.iter().position(|&checks| {
        needed -= checks as f64;
        needed <= 0.0
    });
    reached.unwrap_or(0)
}

fn depth_series(name: &str, vetoes: &Vetoes) -> Series {
    // A few checks in won endings go very deep, and would squeeze the rest into a corner.
    let shown = &vetoes.checks_by_depth[..vetoes
        .checks_by_depth
        .len()
        .min(depth_quantile(&vetoes.checks_by_depth, 0.995) + 1)];
    let depths = (0..).zip(shown).skip_while(|&(_, &checks)| checks == 0);
    let points = depths.map(|(depth, &checks)| {
        Point::new(
            f64::from(depth),
            100.0 * checks as f64 / vetoes.checks as f64,
        )
    });
    Series {
        name: name.to_owned(),
        points: points.collect(),
    }
}
