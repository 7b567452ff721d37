//! Evaluators that a test writes as closures, and games that it plays with either colour.

use std::sync::Arc;

use hybrid::{
    Builder, Color, Evaluation, EvaluatorError, EvaluatorSession, Game, Leaf, Move, Outcome,
    PolicyValueEvaluator, Position, Prediction, RootMove, SearchMode, Searcher, StaticEvaluator,
    Wdl,
};
use nets::classical::Classical;

pub const MODES: [SearchMode; 3] = [SearchMode::Hybrid, SearchMode::Mcts, SearchMode::AlphaBeta];
pub const START: &str = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1";
/// The queen can take a pawn that a pawn defends.
pub const POISONED_PAWN: (&str, &str) = ("3qk3/pp3ppp/4p3/3p4/8/4P3/PP3PPP/3QK3 w - - 0 1", "d1d5");

/// Reproducible, quick to set up, and with opinions that no training changes.
pub fn small(mode: SearchMode) -> Builder {
    Searcher::builder()
        .mode(mode)
        .threads(1)
        .hash_mib(4)
        .static_evaluator(Arc::new(Classical))
}

pub fn game(fen: &str, moves: &str) -> Game {
    let mut game = Game::from_fen(fen).unwrap();
    game.play_uci(moves).unwrap();
    game
}

pub fn best(outcome: &Outcome) -> String {
    outcome.best_move.unwrap().to_string()
}

pub fn root_move(outcome: &Outcome, played: Move) -> &RootMove {
    outcome
        .root_moves
        .iter()
        .find(|entry| entry.played == played)
        .unwrap()
}

/// A position with White to move and a move in it, then both with the colours reversed.
pub fn both_colours(fen: &str, played: &str) -> [(Game, Move); 2] {
    let board = fen
        .split(' ')
        .next()
        .unwrap()
        .rsplit('/')
        .collect::<Vec<_>>()
        .join("/");
    let swap_case = |letter: char| {
        if letter.is_uppercase() {
            letter.to_ascii_lowercase()
        } else {
            letter.to_ascii_uppercase()
        }
    };
    let reversed_fen = board.chars().map(swap_case).collect::<String>() + " b - - 0 1";
    let flip_rank = |letter: char| {
        letter
            .to_digit(10)
            .map_or(letter, |rank| char::from_digit(9 - rank, 10).unwrap())
    };
    [
        (fen.to_owned(), played.to_owned()),
        (reversed_fen, played.chars().map(flip_rank).collect()),
    ]
    .map(|(fen, played)| {
        let game = game(&fen, "");
        let played = game.position().parse_uci(&played).unwrap();
        (game, played)
    })
}

#[derive(Clone)]
struct Scorer<F>(Color, F);

impl<F: Fn(&Position) -> i32 + Clone + Send + Sync + 'static> StaticEvaluator for Scorer<F> {
    fn fork(&self) -> Box<dyn StaticEvaluator> {
        Box::new(self.clone())
    }

    fn score(&mut self, position: &Position) -> Evaluation {
        Evaluation::from_centipawns(if position.turn() == self.0 {
            self.1(position)
        } else {
            -self.1(position)
        })
    }
}

/// A static evaluator from the centipawns as `side` sees them.
pub fn scorer(
    side: Color,
    script: impl Fn(&Position) -> i32 + Clone + Send + Sync + 'static,
) -> Arc<dyn StaticEvaluator> {
    Arc::new(Scorer(side, script))
}

type Predicted = Result<Prediction, EvaluatorError>;

#[derive(Clone)]
struct Predictor<F>(F, Vec<Prediction>);

impl<F: Fn(&Leaf<'_>) -> Predicted + Clone + Send + Sync + 'static> PolicyValueEvaluator
    for Predictor<F>
{
    fn session(&self) -> Result<Box<dyn EvaluatorSession>, EvaluatorError> {
        Ok(Box::new(self.clone()))
    }

    fn preferred_batch(&self) -> usize {
        8
    }
}

impl<F: Fn(&Leaf<'_>) -> Predicted + Send> EvaluatorSession for Predictor<F> {
    fn submit(&mut self, leaves: &[Leaf<'_>]) -> Result<(), EvaluatorError> {
        self.1 = leaves.iter().map(&self.0).collect::<Result<_, _>>()?;
        Ok(())
    }

    fn collect(&mut self) -> Result<Vec<Prediction>, EvaluatorError> {
        Ok(std::mem::take(&mut self.1))
    }
}

pub fn predictor(
    script: impl Fn(&Leaf<'_>) -> Predicted + Clone + Send + Sync + 'static,
) -> Arc<dyn PolicyValueEvaluator> {
    Arc::new(Predictor(script, Vec::new()))
}

/// Sees every position as level, and every move as equally likely but for `favourite`.
pub fn level(leaf: &Leaf<'_>, favourite: Move) -> Prediction {
    let logits = leaf
        .moves()
        .iter()
        .map(|&played| if played == favourite { 6.0 } else { 0.0 });
    Prediction::new(Wdl::new(0.25, 0.5, 0.25), logits.collect())
}

pub fn favouring(favourite: Move) -> Arc<dyn PolicyValueEvaluator> {
    predictor(move |leaf| Ok(level(leaf, favourite)))
}
