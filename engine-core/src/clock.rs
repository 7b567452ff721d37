//! How much of the game clock one move may take.

use std::time::Duration;

use crate::Clock;

/// Moves that the clock is planned over when no time control is in sight.
const HORIZON: u32 = 50;
/// Moves beyond the horizon for which overhead is kept back, where the increment does not cover it.
const LATE_MOVES: f64 = 70.0;
/// The planned time is split into this many parts on the first move, and fewer later on, because
/// most games are decided well before the horizon.
const OPENING_PARTS: f64 = 44.0;
const MIDDLEGAME_PARTS: f64 = 24.0;
const OPENING_PLIES: u32 = 50;
/// How far a hard move may overrun its target.
const MAX_OVERRUN: f64 = 5.5;
const MAX_SHARE_OF_CLOCK: f64 = 0.75;
const MAX_TARGET_SHARE_OF_CLOCK: f64 = 0.2;
/// A game that lives on its increment keeps this many overheads in hand, against a stall of the
/// machine or the GUI.
const CUSHION_OVERHEADS: f64 = 8.0;

/// The time for one move.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Budget {
    /// What an ordinary move should take. The search scales it by how settled it is.
    pub target: Duration,
    /// The deadline.
    pub maximum: Duration,
}

impl Budget {
    /// Plans a move, losing `overhead` on it and on each later one.
    pub fn new(clock: Clock, overhead: Duration, game_ply: u32) -> Self {
        let remaining = clock.remaining.as_secs_f64();
        let overhead = overhead.as_secs_f64();
        let moves = f64::from(clock.moves_to_go.unwrap_or(HORIZON).clamp(1, HORIZON));

        // The floor keeps the reserve from swallowing a short clock whole.
        let income = clock.increment.as_secs_f64() * (moves - 1.0);
        let shortfall = (overhead - clock.increment.as_secs_f64()).max(0.0);
        let late_moves = clock.moves_to_go.map_or(LATE_MOVES, |_| 0.0);
        let reserve = overhead * (moves + 1.0) + shortfall * late_moves;
        let planned = (remaining + income - reserve).max(remaining / 8.0);
        let target = if clock.moves_to_go.is_some() {
            planned / (0.8 * moves + 0.7)
        } else {
            let progress = f64::from(game_ply.min(OPENING_PLIES)) / f64::from(OPENING_PLIES);
            let parts = OPENING_PARTS + (MIDDLEGAME_PARTS - OPENING_PARTS) * progress;
            let spare = (remaining - overhead * CUSHION_OVERHEADS).max(remaining / 8.0);
            (planned / parts).min(spare * MAX_TARGET_SHARE_OF_CLOCK)
        };

        // The increment arrives only after the move, so it never raises the deadline past this.
        let affordable = ((remaining - overhead) * MAX_SHARE_OF_CLOCK).max(0.0);
        let maximum = (target * MAX_OVERRUN).min(affordable);
        let duration = |seconds: f64| Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX);
        Self {
            target: duration(target.min(maximum)),
            maximum: duration(maximum),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const OVERHEAD: Duration = Duration::from_millis(10);

    fn plan(remaining: u64, increment: u64) -> Budget {
        let clock = Clock::new(
            Duration::from_millis(remaining),
            Duration::from_millis(increment),
        );
        Budget::new(clock, OVERHEAD, 0)
    }

    #[test]
    fn increment_is_not_spent_before_it_arrives() {
        assert!(plan(60, 2000).maximum < Duration::from_millis(50));
        assert_eq!(plan(1, 2000).maximum, Duration::ZERO);
    }

    #[test]
    fn short_clocks_still_get_time() {
        assert!(plan(200, 20).target >= Duration::from_millis(10));
        assert!(plan(300, 0).target > Duration::ZERO);
    }

    #[test]
    fn a_long_game_without_increment_does_not_flag() {
        let mut clock = Clock::new(Duration::from_secs(60), Duration::ZERO);
        for ply in (0..300).step_by(2) {
            let budget = Budget::new(clock, OVERHEAD, ply);
            let spent = OVERHEAD
                + if ply % 16 == 0 {
                    budget.maximum
                } else {
                    budget.target
                };
            assert!(spent < clock.remaining, "flagged at ply {ply}");
            clock.remaining -= spent;
        }
    }

    #[test]
    fn the_last_move_before_the_control_keeps_a_reserve() {
        let clock = Clock {
            moves_to_go: Some(1),
            ..Clock::new(Duration::from_secs(1), Duration::ZERO)
        };
        let budget = Budget::new(clock, OVERHEAD, 78);
        assert!(budget.target > Duration::from_millis(500));
        assert!(budget.maximum < Duration::from_millis(800));
    }
}
