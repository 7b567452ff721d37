//! The embedded NNUE's score, as an input of the value head.
//!
//! The NNUE has seen a hundred times as many positions as searches can label. A net that is told
//! its score can spend those labels on what a static evaluation misses.

use engine_core::Position;

use crate::isa::InstructionSet;
use crate::nnue::{self, NnueEvaluator};

/// The score itself, and a curve of it that is steepest where the game is level.
pub const BRIEFING: usize = 2;
/// On the scale of the trunk's activations.
pub type Briefing = [i32; BRIEFING];

const LARGEST_CENTIPAWNS: i32 = 1500;
const KNEE_CENTIPAWNS: i32 = 200;

pub struct Briefer(Box<dyn NnueEvaluator>);

impl Briefer {
    pub fn new(net: &nnue::Network, instructions: InstructionSet) -> Self {
        Self(net.evaluator_for(instructions))
    }

    /// In check the score is rough, which the net learns.
    pub fn brief(&mut self, position: &Position) -> Briefing {
        self.0.reset(position);
        let output = self.0.output(position);
        let sixteenths = output.psqt.saturating_add(output.positional);
        let score = (sixteenths / 16).clamp(-LARGEST_CENTIPAWNS, LARGEST_CENTIPAWNS);
        [4 * score, 2048 * score / (score.abs() + KNEE_CENTIPAWNS)]
    }
}
