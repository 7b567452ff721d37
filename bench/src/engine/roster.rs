//! Gives all players the same resources, and the machine no more than it can run.

use std::num::NonZeroUsize;
use std::time::Duration;

use anyhow::{Context, Result, ensure};

use super::player::PLAYOUT_COST;
use super::{Player, Spec, Stable};
use crate::limit::Limit;

#[derive(clap::Args)]
#[command(next_help_heading = "Resources")]
pub struct ResourceArgs {
    /// Threads for each player
    #[arg(long, value_name = "N", default_value = "1")]
    threads: NonZeroUsize,
    /// Search memory for each player
    #[arg(long, value_name = "MIB", default_value = "32")]
    hash: NonZeroUsize,
    /// Set an option for every player that does not set it
    #[arg(long, value_name = "OPTION=VALUE")]
    each: Vec<String>,
    /// Searches to run at once [default: as many as the cores hold]
    #[arg(long, value_name = "N")]
    concurrency: Option<NonZeroUsize>,
    /// Allow more busy threads than cores
    #[arg(long)]
    oversubscribe: bool,
    /// Allow players to differ in Threads, Hash or playout cost
    #[arg(long)]
    allow_unequal: bool,
    /// Nodes that a playout is charged under --work [default: measured]
    #[arg(long, value_name = "NODES", value_parser = clap::value_parser!(u32).range(1..))]
    playout_cost: Option<u32>,
    /// Seconds after which a search with no time limit counts as hung
    #[arg(long, value_name = "SECONDS", default_value_t = 300, value_parser = clap::value_parser!(u32).range(1..))]
    pub timeout: u32,
}

impl ResourceArgs {
    /// Checks the players, and starts each once, so that a bad net is an error and not a loss.
    pub fn players(&self, specs: &[Spec], limit: Limit) -> Result<Vec<Player>> {
        let shared = self.shared_options()?;
        let mut players: Vec<Player> = Vec::new();
        for spec in specs {
            let mut spec = spec.clone();
            for &(name, value) in &shared {
                if spec.option(name).is_none() {
                    spec = spec.with(name, value);
                }
            }
            let mut player = Player::new(&spec, &self.offered())?;
            ensure!(
                !matches!(limit, Limit::Work(_)) || player.is_tribune(),
                "only Tribune knows the work limit: give {} --tc, --movetime, --nodes or --depth",
                player.name
            );
            ensure!(
                !matches!(limit, Limit::Budgets { .. }) || player.knows_playouts(),
                "{} does not take go playouts: leave out --playouts",
                player.name
            );
            if players.iter().any(|other| other.name == player.name) {
                player.name += &format!(" #{}", players.len() + 1);
            }
            Stable::default()
                .awake(|stable| {
                    stable
                        .ready(0, &player, engine_core::Variant::Standard)
                        .map(drop)
                })
                .with_context(|| format!("cannot start {}", player.name))?;
            players.push(player);
        }
        for name in ["Threads", "Hash"]
            .into_iter()
            .filter(|_| !self.allow_unequal)
        {
            // Lc0, for one, has no Hash, and the report says so.
            let amount = |player: &Player| {
                if name == "Threads" {
                    Some(player.threads().to_string())
                } else {
                    player.settings.get(name).cloned()
                }
            };
            let amounts: Vec<String> = players.iter().filter_map(amount).collect();
            ensure!(
                amounts.iter().all(|amount| *amount == amounts[0]),
                "the players differ in {name} ({}): use --{} for all, or --allow-unequal",
                amounts.join(", "),
                name.to_lowercase()
            );
        }
        if matches!(limit, Limit::Work(_)) && !self.allow_unequal {
            ensure_equal_costs(&players)?;
        }
        Ok(players)
    }

    fn shared_options(&self) -> Result<Vec<(&str, &str)>> {
        let mut options: Vec<(&str, &str)> = Vec::new();
        for setting in &self.each {
            let (name, value) = setting
                .split_once('=')
                .filter(|_| !setting.contains(char::is_control))
                .context("--each takes OPTION=VALUE")?;
            let earlier = options
                .iter()
                .find(|(other, _)| other.eq_ignore_ascii_case(name));
            ensure!(
                earlier.is_none_or(|&(_, other)| other == value),
                "--each sets {name} twice"
            );
            options.push((name, value));
        }
        Ok(options)
    }

    fn offered(&self) -> Vec<(&'static str, String)> {
        let cost = self
            .playout_cost
            .map(|cost| (PLAYOUT_COST, cost.to_string()));
        [
            ("Threads", self.threads.to_string()),
            ("Hash", self.hash.to_string()),
        ]
        .into_iter()
        .chain(cost)
        .collect()
    }

    pub fn timeout(&self) -> Duration {
        Duration::from_secs(self.timeout.into())
    }

    /// One stable for each search that may run at once.
    pub fn stables<'a>(
        &self,
        players: impl IntoIterator<Item = &'a Player>,
    ) -> Result<Vec<Stable>> {
        let cores = crate::pool::cores();
        let threads = players.into_iter().map(Player::threads).max().unwrap_or(1);
        let concurrency = self
            .concurrency
            .map_or((cores / threads).max(1), NonZeroUsize::get);
        let busy = concurrency.saturating_mul(threads);
        ensure!(
            busy <= cores || self.oversubscribe,
            "{busy} threads would be busy on {cores} cores: lower --concurrency or --threads, or pass --oversubscribe"
        );
        Ok(std::iter::repeat_with(Stable::default)
            .take(concurrency)
            .collect())
    }
}

fn ensure_equal_costs(players: &[Player]) -> Result<()> {
    for (seat, one) in players.iter().enumerate() {
        for other in &players[seat + 1..] {
            ensure!(
                one.playout_cost == other.playout_cost
                    || one.cost_factors() != other.cost_factors(),
                "{} and {} have the same nets but differ in {PLAYOUT_COST}: use --playout-cost for all, or --allow-unequal",
                one.name,
                other.name
            );
        }
    }
    Ok(())
}
