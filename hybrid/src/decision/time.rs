//! The tree's say in how long alpha-beta thinks.
//!
//! Even a tree too weak to choose a move knows when alpha-beta's is unlikely to change: when it
//! leads with the same, and when its policy finds that move obvious.

use engine_core::Move;

use super::Case;

/// Under this prior, a move that the policy finds rare gains no more from time than a usual one.
const OBVIOUS_PRIOR: f64 = 0.2;

impl Case<'_> {
    /// The factor on alpha-beta's time for a move, while `own` is its best.
    pub(crate) fn time_factor(&self, own: Move) -> f64 {
        let (params, open) = (&self.config.hybrid, &self.tree.open);
        let known = open.iter().find(|known| known.played == own);
        let Some(known) = known.filter(|_| self.veto_bar.is_some()) else {
            return 1.0;
        };
        let for_leader = match open[0].played == own {
            true => params.agreed_time,
            false => params.disputed_time,
        };
        let doublings = (f64::from(known.prior) / OBVIOUS_PRIOR).max(1.0).log2();
        let for_prior = (f64::from(params.obvious_time) / 100.0).powf(doublings);
        (f64::from(for_leader) / 100.0 * for_prior).powf(self.trust.time_weight)
    }
}
