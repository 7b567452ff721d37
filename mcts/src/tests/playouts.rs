//! Selection, batches and reuse.

use engine_core::{Game, Leaf, Prediction, Wdl};

use super::{Fixture, ROOMY, for_each_node, noise};
use crate::{Batch, EdgeSet, NodeView, Puct};

#[test]
fn threads_lose_no_visit_and_leave_none_in_flight() {
    let fixture = Fixture::new(ROOMY, Game::new());
    std::thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| assert!(fixture.run(5_000, 16).largest_batch > 8));
        }
    });
    assert_eq!(fixture.root_visits(), 20_000);
    for_each_node(fixture.tree.read().root(), |view| {
        if view.edge_count() > 0 {
            assert_eq!(
                view.visits(),
                1 + view.children().map(NodeView::visits).sum::<u64>()
            );
        }
    });
}

#[test]
fn a_scouted_playout_that_meets_a_draw_on_its_way_is_counted_once() {
    let mut game = Game::from_fen("k7/8/8/p1p1p1p1/P1P1P1P1/8/8/K7 w - - 0 1").unwrap();
    let mut fixture = Fixture::new(ROOMY, game.clone());
    fixture.run(100, 1);
    // After each step back, lines that were expanded repeat a position after the root.
    game.play_uci("a1b1 a8b8").unwrap();
    fixture.game = game;
    for _ in 0..3 {
        fixture.move_root();
        let before = fixture.root_visits();
        assert!(fixture.run(6_000, 24).largest_batch > 4);
        assert_eq!(fixture.root_visits(), before + 6_000);
        for_each_node(fixture.tree.read().root(), |_| {});
        fixture.game.undo();
    }
}

#[test]
fn the_first_visits_follow_the_priors() {
    let fixture = Fixture::new(ROOMY, Game::new());
    fixture.run(2, 1);
    let tree = fixture.tree.read();
    let edges: Vec<_> = tree.root().edges().collect();
    assert!(edges.is_sorted_by(|a, b| a.prior >= b.prior));
    assert!((edges.iter().map(|edge| edge.prior).sum::<f32>() - 1.0).abs() < 0.005);
    assert_eq!(edges[0].visits(), 1);
}

#[test]
fn the_tree_is_kept_going_forwards_and_back() {
    let mut fixture = Fixture::new(ROOMY, Game::new());
    fixture.run(2_000, 1);
    let best = fixture.tree.read().root().ranked_edges(EdgeSet::default())[0].played;
    fixture.game.play(best).unwrap();
    fixture.move_root();
    assert!(fixture.root_visits() > 100);

    fixture.run(500, 1);
    fixture.game.undo();
    fixture.move_root();
    assert_eq!(fixture.root_visits(), 2_500);

    fixture.game = Game::from_fen("4k3/8/8/8/8/8/4P3/4K3 w - - 0 1").unwrap();
    fixture.move_root();
    assert_eq!(fixture.root_visits(), 0);
}

#[test]
fn a_batch_left_in_flight_does_not_block_the_next_search() {
    let mut fixture = Fixture::new(ROOMY, Game::new());
    fixture.run(100, 1);
    fixture.with_context(|context| Batch::default().gather(&fixture.tree.read(), context, 8, 8));
    fixture.move_root();
    fixture.run(100, 1);
    for_each_node(fixture.tree.read().root(), |view| {
        assert!(view.visits() == 0 || view.edge_count() > 0)
    });
}

#[test]
fn cached_positions_are_not_evaluated_again() {
    let mut fixture = Fixture::new(ROOMY, Game::new());
    let first = fixture.run(300, 1).evaluated;
    let line = fixture.best_line();
    fixture.tree.get_mut().start_afresh();
    assert!(fixture.run(300, 1).evaluated < first / 10);
    assert_eq!(fixture.best_line(), line);
}

/// White is far ahead, and the game is shorter if its king's pawn has moved two squares.
fn decided(leaf: &Leaf<'_>, for_white: f32) -> Prediction {
    let position = leaf.position();
    let wdl = Wdl::from_q(position.turn().fold_wb(for_white, -for_white), 0.0);
    let mut prediction = Prediction::new(wdl, vec![0.0; leaf.moves().len()]);
    let is_short = position.role_at(engine_core::Square::E4).is_some();
    prediction.moves_left = if is_short { 20.0 } else { 60.0 };
    prediction
}

#[test]
fn the_winner_hurries_and_the_loser_lingers_once_the_result_is_clear() {
    let lead_of_short_game = |predict: fn(&Leaf<'_>) -> Prediction| {
        let fixture = Fixture {
            predict,
            ..Fixture::new(ROOMY, Game::new())
        };
        fixture.run(2_000, 1);
        let tree = fixture.tree.read();
        let edge = |name| {
            (tree
                .root()
                .edges()
                .find(|edge| edge.played.to_string() == name))
            .unwrap()
        };
        assert!(edge("e2e4").moves_left().unwrap() + 30.0 < edge("a2a3").moves_left().unwrap());
        edge("e2e4").visits() as f32 / edge("a2a3").visits() as f32
    };
    assert!(lead_of_short_game(|leaf| decided(leaf, 0.98)) > 1.25);
    assert!(lead_of_short_game(|leaf| decided(leaf, -0.98)) < 0.8);
    assert!((lead_of_short_game(|leaf| decided(leaf, 0.5)) - 1.0).abs() < 0.05);
}

#[test]
fn a_playout_takes_the_edge_with_the_best_reported_score() {
    for predict in [noise, |leaf: &Leaf<'_>| {
        let mut prediction = decided(leaf, 0.9);
        prediction.logits = noise(leaf).logits;
        prediction
    }] {
        let fixture = Fixture {
            predict,
            ..Fixture::new(ROOMY, Game::new())
        };
        fixture.run(1, 1);
        for _ in 0..300 {
            let (index, visits) = {
                let tree = fixture.tree.read();
                let score = |edge: &_| {
                    Puct::default()
                        .terms(&fixture.params, tree.root(), edge)
                        .score()
                };
                let best = tree
                    .root()
                    .edges()
                    .min_by(|a, b| score(b).total_cmp(&score(a)))
                    .unwrap();
                (usize::from(best.index), best.visits())
            };
            fixture.run(1, 1);
            assert_eq!(
                fixture
                    .tree
                    .read()
                    .root()
                    .edges()
                    .nth(index)
                    .unwrap()
                    .visits(),
                visits + 1
            );
        }
    }
}

#[test]
fn a_node_keeps_the_evaluators_own_value_beside_its_averages() {
    let fixture = Fixture {
        predict: |leaf| decided(leaf, 0.25),
        ..Fixture::new(ROOMY, Game::new())
    };
    fixture.run(500, 4);
    let tree = fixture.tree.read();
    let own_values = tree.root().edges().map(|edge| edge.own_value());
    assert!(
        own_values
            .chain([tree.root().own_value()])
            .all(|value| (value.unwrap() - 0.25).abs() < 1e-4)
    );

    let headless = Fixture::new(ROOMY, Game::new());
    headless.run(50, 1);
    assert_eq!(headless.tree.read().root().moves_left(), None);
}
