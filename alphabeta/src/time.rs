//! Time management: a settled search stops early, and a troubled one goes on.

use engine_core::Move;
use engine_core::value::{self, Value};

use crate::{Iteration, Params};

/// Earlier depths are too noisy to say anything.
const FIRST_TELLING_DEPTH: u32 = 5;
/// How much of its excess the stability factor keeps with each depth that has the same best move.
const STABILITY_DECAY: f64 = 0.75;
/// The plies beyond a mate's length after which a quicker one is not worth the time.
const MATE_SLACK: u32 = 12;

/// Follows the iterations of one search.
#[derive(Clone, Debug, Default)]
pub struct TimeManager {
    best: Option<Move>,
    stable_depths: i32,
    /// A running mean of the earlier depths' values.
    usual_value: Option<f64>,
}

impl TimeManager {
    /// Takes each complete iteration of the main thread, and returns the factor on
    /// `Budget::target` after which no new depth should start.
    pub fn target_scale(&mut self, params: &Params, iteration: &Iteration) -> f64 {
        let Some(line) = iteration.lines.first() else {
            return 1.0;
        };
        let scale = percent(params.time_scale)
            * self.stability(params, line.moves.first().copied())
            * self.trend(params, line.value)
            * node_share(params, iteration.best_move_node_share);
        let mate_plies = (value::MATE - line.value) as u32;
        if line.value >= value::SLOWEST_MATE && iteration.depth >= mate_plies + MATE_SLACK {
            0.0
        } else if iteration.depth < FIRST_TELLING_DEPTH {
            1.0
        } else {
            scale
        }
    }

    fn stability(&mut self, params: &Params, best: Option<Move>) -> f64 {
        self.stable_depths = if best == self.best {
            self.stable_depths + 1
        } else {
            0
        };
        self.best = best;
        let excess = percent(params.time_unstable) * STABILITY_DECAY.powi(self.stable_depths);
        percent(params.time_stable) + excess
    }

    /// Above one while the score falls.
    fn trend(&mut self, params: &Params, value: Value) -> f64 {
        let value = f64::from(value);
        let usual = self.usual_value.unwrap_or(value);
        self.usual_value = Some(usual + (value - usual) / 3.0);
        (1.0 + (usual - value) / f64::from(params.time_doubling_fall)).clamp(0.8, 1.6)
    }
}

/// Above one while the other moves take much effort to refute.
fn node_share(params: &Params, share: f32) -> f64 {
    percent(params.time_sole_move) + percent(params.time_rivals) * (1.0 - f64::from(share))
}

fn percent(amount: i32) -> f64 {
    f64::from(amount) / 100.0
}
