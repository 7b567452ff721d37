//! All that decides an experiment's games. Games are pooled only where this is equal.

use anyhow::{Result, bail};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::openings::OpeningPlan;
use super::referee::Rules;
use crate::engine::Player;
use crate::limit::Limit;
use crate::spsa::Spsa;
use crate::stats::Sprt;

pub const FORMAT_VERSION: u32 = 1;
const MAX_NAMED_DIFFERENCES: usize = 6;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Experiment {
    pub version: u32,
    pub design: Design,
    pub players: Vec<Player>,
    pub limit: Limit,
    pub rules: Rules,
    pub openings: OpeningPlan,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Design {
    RoundRobin,
    Sprt(Sprt),
    /// One player for each value, against the last player.
    Sweep {
        option: String,
        values: Vec<String>,
    },
    /// The two players are the one being tuned, moved one way and the other.
    Spsa(Spsa),
}

/// Games are numbered so that a longer run only adds to a shorter one: each round plays one
/// opening in every pairing, with both colours.
#[derive(Clone, Copy)]
pub struct Fixture {
    pub index: u64,
    pub round: u64,
    /// White's seat, then Black's.
    pub seats: [usize; 2],
}

impl Experiment {
    pub fn pairings(&self) -> Vec<[usize; 2]> {
        let players = self.players.len();
        let all =
            (0..players).flat_map(|first| (first + 1..players).map(move |second| [first, second]));
        all.filter(|&[_, second]| {
            !matches!(self.design, Design::Sweep { .. }) || second == players - 1
        })
        .collect()
    }

    pub fn fixture(&self, index: u64) -> Fixture {
        let (pairings, pair) = (self.pairings(), index / 2);
        let count = pairings.len() as u64;
        let mut seats = pairings[(pair % count) as usize];
        seats.rotate_left((index % 2) as usize);
        Fixture {
            index,
            round: pair / count,
            seats,
        }
    }

    pub fn names(&self) -> Vec<String> {
        self.players
            .iter()
            .map(|player| player.name.clone())
            .collect()
    }

    /// Fails, naming the differences, unless the two are the same experiment.
    pub fn must_equal(&self, other: &Self) -> Result<()> {
        let mut found = Vec::new();
        differences(
            "",
            &serde_json::to_value(self)?,
            &serde_json::to_value(other)?,
            &mut found,
        );
        if !found.is_empty() {
            found.truncate(MAX_NAMED_DIFFERENCES);
            bail!("{}", found.join("; "));
        }
        Ok(())
    }
}

fn differences(path: &str, ours: &Value, theirs: &Value, found: &mut Vec<String>) {
    match (ours, theirs) {
        (Value::Object(one), Value::Object(other)) => {
            for key in one
                .keys()
                .chain(other.keys().filter(|key| !one.contains_key(*key)))
            {
                differences(&format!("{path}/{key}"), &ours[key], &theirs[key], found);
            }
        }
        (Value::Array(one), Value::Array(other)) if one.len() != other.len() => {
            found.push(format!(
                "{path}: {} entries, not {}",
                one.len(),
                other.len()
            ));
        }
        (Value::Array(one), Value::Array(other)) => {
            for (index, (ours, theirs)) in one.iter().zip(other).enumerate() {
                differences(&format!("{path}/{index}"), ours, theirs, found);
            }
        }
        // A stored decimal may be read back one bit off.
        (Value::Number(one), Value::Number(other))
            if one.is_f64()
                && one.as_f64().map(|x| x as f32) == other.as_f64().map(|x| x as f32) => {}
        _ if ours != theirs => found.push(format!(
            "{path}: {:.70}, not {:.70}",
            ours.to_string(),
            theirs.to_string()
        )),
        _ => {}
    }
}
