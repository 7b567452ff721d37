//! Time management: a settled search stops early, and a troubled one goes on.

use engine_core::Move;
use engine_core::value::{self, Value};

use crate::{Iteration, Params};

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
        if line.value >= value::SLOWEST_MATE
            && iteration.depth >= mate_plies + params.time_mate_slack as u32
        {
            0.0
        } else if iteration.depth < params.time_first_depth as u32 {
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
        let excess = percent(params.time_unstable)
            * percent(params.time_stability_decay).powi(self.stable_depths);
        percent(params.time_stable) + excess
    }

    /// Above one while the score falls.
    fn trend(&mut self, params: &Params, value: Value) -> f64 {
        let value = f64::from(value);
        let usual = self.usual_value.unwrap_or(value);
        self.usual_value = Some(usual + (value - usual) / 3.0);
        (1.0 + (usual - value) / f64::from(params.time_fall_scale))
            .clamp(percent(params.time_rising), percent(params.time_falling))
    }
}

/// Above one while the other moves take much effort to refute.
fn node_share(params: &Params, share: f32) -> f64 {
    percent(params.time_sole_move) + percent(params.time_rivals) * (1.0 - f64::from(share))
}

fn percent(amount: i32) -> f64 {
    f64::from(amount) / 100.0
}

#[cfg(test)]
mod tests {
    use engine_core::Position;

    use super::*;
    use crate::Line;

    /// The scale after 15 depths that agree on a move worth 0, and one with these results.
    fn scale_after(index: usize, value: Value, share: f32) -> f64 {
        let moves = Position::default().move_list();
        let mut manager = TimeManager::default();
        let mut step = |depth, index: usize, value| {
            let line = Line {
                value,
                is_lower_bound: false,
                moves: vec![moves[index]],
            };
            let iteration = Iteration {
                depth,
                selective_depth: depth,
                complete: true,
                lines: vec![line],
                best_move_node_share: share,
            };
            manager.target_scale(&Params::default(), &iteration)
        };
        for depth in 1..16 {
            step(depth, 0, 0);
        }
        step(16, index, value)
    }

    #[test]
    fn each_sign_of_trouble_buys_time() {
        let calm = scale_after(0, 0, 0.9);
        assert!(calm < 1.0);
        assert!(scale_after(1, 0, 0.9) > calm);
        assert!(scale_after(0, -60, 0.9) > calm);
        assert!(scale_after(0, 0, 0.4) > calm);
        assert!(scale_after(1, -600, 0.2) > 2.0);
    }

    #[test]
    fn a_short_mate_ends_the_thinking_and_a_long_one_does_not() {
        assert_eq!(scale_after(0, value::mate_in(3), 0.9), 0.0);
        assert!(scale_after(0, value::mate_in(15), 0.9) > 0.0);
    }
}
