//! Gives alpha-beta and the tree evaluators of the embedder's own.
//!
//! `cargo run --release -p tribune-hybrid --example custom_evaluator`

use std::sync::Arc;

use hybrid::{
    Evaluation, EvaluatorError, EvaluatorSession, Game, Leaf, Limits, PolicyValueEvaluator,
    Position, Prediction, Role, Searcher, StaticEvaluator, Wdl,
};

/// The material lead of the side to move, in centipawns.
fn material(position: &Position) -> i32 {
    let worths = [
        (Role::Pawn, 100),
        (Role::Knight, 300),
        (Role::Bishop, 300),
        (Role::Rook, 500),
        (Role::Queen, 900),
    ];
    let us = position.turn();
    let count = |side, role| position.pieces(side, role).count() as i32;
    worths
        .iter()
        .map(|&(role, worth)| worth * (count(us, role) - count(!us, role)))
        .sum()
}

/// For alpha-beta. It keeps no state, so it needs none of `reset`, `push` and `pop`.
struct Material;

impl StaticEvaluator for Material {
    fn fork(&self) -> Box<dyn StaticEvaluator> {
        Box::new(Self)
    }

    fn score(&mut self, position: &Position) -> Evaluation {
        Evaluation::from_centipawns(material(position))
    }
}

/// For the tree: a policy that cannot resist a capture.
struct Greedy;

impl PolicyValueEvaluator for Greedy {
    fn session(&self) -> Result<Box<dyn EvaluatorSession>, EvaluatorError> {
        Ok(Box::new(GreedySession(Vec::new())))
    }
}

/// One thread's batch, between `submit` and `collect`.
struct GreedySession(Vec<Prediction>);

impl EvaluatorSession for GreedySession {
    fn submit(&mut self, leaves: &[Leaf<'_>]) -> Result<(), EvaluatorError> {
        self.0 = leaves.iter().map(predict).collect();
        Ok(())
    }

    fn collect(&mut self) -> Result<Vec<Prediction>, EvaluatorError> {
        Ok(std::mem::take(&mut self.0))
    }
}

fn predict(leaf: &Leaf<'_>) -> Prediction {
    let position = leaf.position();
    let logit = |&played| position.captured(played).map_or(0.0, |_| 4.0);
    let q = (material(position) as f32 / 500.0).tanh();
    Prediction::new(
        Wdl::from_q(q, 0.0),
        leaf.moves().iter().map(logit).collect(),
    )
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut searcher = Searcher::builder()
        .threads(1)
        .static_evaluator(Arc::new(Material))
        .policy_evaluator(Arc::new(Greedy))
        .build()?;
    // The queen can take a defended pawn. The policy wants to, and alpha-beta forbids it.
    let game = Game::from_fen("3qk3/pp3ppp/4p3/3p4/8/4P3/PP3PPP/3QK3 w - - 0 1")?;
    let outcome = searcher.search(&game, Limits::nodes(1000))?;
    for entry in &outcome.root_moves {
        let is_vetoed = entry.verdict.is_some_and(|verdict| verdict.vetoed);
        let remark = if is_vetoed { ", vetoed" } else { "" };
        println!(
            "{}: prior {:.0}%, {} visits{remark}",
            entry.played,
            100.0 * entry.prior,
            entry.visits
        );
    }
    Ok(())
}
