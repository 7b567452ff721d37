//! The tree's say in how long alpha-beta thinks.
//!
//! Even a tree too weak to choose a move knows when alpha-beta's is likely to be wrong: when it
//! leads with another, and when its policy finds that move unlikely.

use engine_core::Move;

use super::Case;

/// The prior of alpha-beta's move that leaves its time as it is.
const USUAL_PRIOR: f64 = 0.11;
/// A prior beyond these says no more.
const PRIORS: (f64, f64) = (0.02, 0.6);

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
        let halvings = (USUAL_PRIOR / f64::from(known.prior).clamp(PRIORS.0, PRIORS.1)).log2();
        let for_prior = (f64::from(params.surprise_time) / 100.0).powf(halvings);
        (f64::from(for_leader) / 100.0 * for_prior).powf(self.trust.time_weight)
    }
}
