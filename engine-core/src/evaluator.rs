//! The two kinds of evaluator: a static one for alpha-beta, a policy/value one for the tree.

use std::error::Error;

use crate::value::{self, Value};
use crate::{Move, Position, Wdl};

/// A static evaluator's opinion, from the view of the side to move.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Evaluation(Value);

impl Evaluation {
    /// From centipawns, limited to ±10,000 so that it cannot be taken for a mate.
    pub fn from_centipawns(centipawns: i32) -> Self {
        Self(value::from_centipawns(centipawns))
    }

    /// In whole centipawns.
    pub fn centipawns(self) -> i32 {
        self.0 / value::UNITS_PER_CENTIPAWN
    }

    #[doc(hidden)]
    #[inline]
    pub fn from_value(value: Value) -> Self {
        Self(value.clamp(-value::MAX_EVALUATION, value::MAX_EVALUATION))
    }

    #[doc(hidden)]
    #[inline]
    pub fn value(self) -> Value {
        self.0
    }
}

/// Scores positions for alpha-beta.
///
/// Each search stack has its own fork. It calls `reset` at its root, then `push` and `pop` along
/// each line, so an evaluator can update incrementally. One that does not needs only `fork` and
/// `score`.
pub trait StaticEvaluator: Send + Sync {
    /// An evaluator for another search stack, sharing this one's weights.
    fn fork(&self) -> Box<dyn StaticEvaluator>;

    /// Scores the position at the end of the current line. It is never in check.
    ///
    /// The score is stored under the position's key, so it must not depend on the moves that led
    /// there or on the move counters. The search itself allows for the fifty-move rule.
    fn score(&mut self, position: &Position) -> Evaluation;

    /// Starts an empty line at `root`.
    fn reset(&mut self, _root: &Position) {}

    /// Extends the line by a move, or by [`Move::NULL`]. Many lines are never scored, so defer
    /// costly updates until `score`.
    fn push(&mut self, _before: &Position, _played: Move, _after: &Position) {}

    /// Undoes the last `push`.
    fn pop(&mut self) {}
}

/// Why a policy/value evaluator failed.
pub type EvaluatorError = Box<dyn Error + Send + Sync>;

/// A position that the tree wants evaluated. It has at least one legal move.
#[derive(Clone, Copy, Debug)]
pub struct Leaf<'a> {
    game: &'a [Position],
    line: &'a [Position],
    position: &'a Position,
    moves: &'a [Move],
}

impl<'a> Leaf<'a> {
    /// The last position of `game` followed by `line`, with its legal moves. `None` if both are
    /// empty.
    pub fn new(game: &'a [Position], line: &'a [Position], moves: &'a [Move]) -> Option<Self> {
        let position = line.last().or(game.last())?;
        Some(Self {
            game,
            line,
            position,
            moves,
        })
    }

    /// The position to evaluate.
    pub fn position(&self) -> &'a Position {
        self.position
    }

    /// Its legal moves, in the order that [`Prediction::logits`] must follow.
    pub fn moves(&self) -> &'a [Move] {
        self.moves
    }

    /// The position, then each earlier one back to the start of the game.
    pub fn history(&self) -> impl Iterator<Item = &'a Position> + Clone + use<'a> {
        self.line.iter().rev().chain(self.game.iter().rev())
    }
}

/// What a policy/value evaluator thinks of one leaf.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Prediction {
    /// The outcome for the side to move.
    pub wdl: Wdl,
    /// The expected plies left in the game, or 0 with no such estimate.
    pub moves_left: f32,
    /// One score for each of [`Leaf::moves`]. Their softmax is the policy.
    pub logits: Vec<f32>,
}

impl Prediction {
    /// A prediction with no estimate of the moves left.
    pub fn new(wdl: Wdl, logits: Vec<f32>) -> Self {
        Self {
            wdl,
            moves_left: 0.0,
            logits,
        }
    }
}

/// Gives the tree its priors and values. One evaluator may serve many threads and searchers.
pub trait PolicyValueEvaluator: Send + Sync {
    /// The buffers or device stream for one thread.
    fn session(&self) -> Result<Box<dyn EvaluatorSession>, EvaluatorError>;

    /// The smallest batch that is evaluated at about full speed.
    fn preferred_batch(&self) -> usize {
        1
    }

    /// Whether `submit` returns while the work goes on elsewhere, as on a GPU. The tree then
    /// gathers its next batch before it calls `collect`.
    fn is_asynchronous(&self) -> bool {
        false
    }

    /// Roughly how many alpha-beta nodes take as long as one evaluation. It divides the work in
    /// searches that read no clock, so it must not be measured.
    fn nominal_cost(&self) -> u32 {
        100
    }
}

/// One thread's use of a [`PolicyValueEvaluator`].
///
/// Each `submit` is followed by one `collect`. The work may be done in either, or on a device in
/// between. It must keep to the calling thread, which is what `Threads` counts.
pub trait EvaluatorSession: Send {
    /// Starts evaluating a batch of one or more leaves.
    fn submit(&mut self, leaves: &[Leaf<'_>]) -> Result<(), EvaluatorError>;

    /// Waits for the batch and returns one prediction for each leaf, in order.
    fn collect(&mut self) -> Result<Vec<Prediction>, EvaluatorError>;
}
