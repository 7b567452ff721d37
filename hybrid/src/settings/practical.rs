//! What `PracticalMargin` and `UCI_Opponent` come to.

use super::config::LeftToTrust;
use super::{Config, Params, VetoSchedule};

pub(super) const HIGHEST_RATING: i64 = 4000;

/// The practical tree takes the place of the checks, and the other tree has no say.
pub(crate) fn make_way(config: &mut Config) {
    config.schedule = VetoSchedule::Off;
    config.shadow = false;
    config.temperature = 0.0;
    config.leaves_to_trust = LeftToTrust {
        veto_margin: true,
        guard: true,
    };
    config.hybrid = Params {
        tree_trust: 1,
        check_share: config.practical.practical_share,
        agreed_time: 100,
        disputed_time: 100,
        obvious_time: 100,
        playout_cost: config.hybrid.playout_cost,
        ..Params::default()
    };
}

/// Reads the rating in `GM 2800 human A. Name`. It may be `none`.
pub(super) fn rating_of(opponent: &str) -> Option<i64> {
    let rating: i64 = opponent.split_whitespace().nth(1)?.parse().ok()?;
    (rating > 0).then(|| rating.min(HIGHEST_RATING))
}
