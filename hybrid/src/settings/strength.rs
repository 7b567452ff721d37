//! `UCI_LimitStrength`: playing as a person might, by instinct with a quick look for blunders.
//!
//! The move is drawn from the model of people, and the guard refuses it only if a shallow search shows that
//! it loses more than a margin. A lower rating looks less deep and forgives more. No figure depends
//! on the speed of the machine.

use super::{Config, SearchMode, VetoSchedule};

pub(super) const LOWEST_ELO: i64 = 800;
pub(super) const HIGHEST_ELO: i64 = 3200;

/// Each pair is for the lowest rating and the highest. They are fitted to matches against
/// Stockfish's skill levels, as `docs/options.md` tells.
const DEPTH: (f64, f64) = (0.6, 22.0);
const MARGIN_CENTIPAWNS: (f64, f64) = (1000.0, 7.2);
const TEMPERATURE: (f64, f64) = (1.24, 0.275);
/// The model's moves that are tried before alpha-beta's is played.
const CANDIDATES: i32 = 8;

/// Overrides every option that bears on the choice, so that a rating means one thing.
pub(super) fn limit(config: &mut Config) {
    let level = (config.elo - LOWEST_ELO) as f64 / (HIGHEST_ELO - LOWEST_ELO) as f64;
    let at_level = |(lowest, highest): (f64, f64)| lowest * (highest / lowest).powf(level);
    config.depth_cap = Some(at_level(DEPTH).round() as u32);
    config.guard_margin = Some(at_level(MARGIN_CENTIPAWNS).round() as i32);
    config.temperature = at_level(TEMPERATURE) as f32;

    config.mode = SearchMode::Hybrid;
    config.schedule = VetoSchedule::Off;
    config.shadow = false;
    config.leaves_to_trust = Default::default();
    config.veto_depth = 1;
    config.puct.policy_temperature = 1.0;
    config.hybrid = super::Params {
        advice_plies: 0,
        guard_depth_gap: 0,
        guard_depth_slack: 0,
        guard_candidates: CANDIDATES,
        agreed_time: 100,
        disputed_time: 100,
        obvious_time: 100,
        ..Default::default()
    };
}
