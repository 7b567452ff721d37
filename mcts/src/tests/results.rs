//! Proofs, draws and sums.

use std::cmp::Reverse;

use engine_core::{Game, Wdl};

use super::{Fixture, ROOMY};
use crate::node::Node;
use crate::proof::{Certainty, prove};
use crate::tally::{Estimate, Tally};
use crate::{EdgeSet, NodeView, Proof, Tree};

#[test]
fn mates_are_proven_with_their_distance_unless_fifty_moves_come_first() {
    let fixture = Fixture::new(
        ROOMY,
        Game::from_fen("7k/8/5K2/8/8/8/8/R7 w - - 0 1").unwrap(),
    );
    fixture.run(20_000, 4);
    assert_eq!(fixture.tree.read().root().proof(), Some(Proof::Mates(3)));
    assert_eq!(fixture.best_line().len(), 3);

    let fixture = Fixture::new(
        ROOMY,
        Game::from_fen("7k/8/5K2/8/8/8/8/R7 w - - 98 80").unwrap(),
    );
    fixture.run(5_000, 4);
    assert_eq!(fixture.tree.read().root().proof(), None);
    assert!(fixture.tree.read().root().wdl().draw > 0.99);
}

#[test]
fn means_stay_accurate_past_the_precision_of_a_float() {
    let node = Node::default();
    node.add(Tally::of(Estimate::new(Wdl::from_q(0.25, 0.5), 200.0)));
    for _ in 0..33 {
        node.add(node.tally());
    }
    let before = node.tally();
    node.add(Tally::of(Estimate::new(Wdl::WIN, 3.0)));
    assert_eq!((node.visits(), node.q()), ((1 << 33) + 1, 0.25));

    let last = Node::default();
    last.add(node.tally().since(before));
    assert_eq!(
        (last.q(), last.moves_left(), node.moves_left()),
        (1.0, 3.0, 200.0)
    );
}

#[test]
fn a_stalemate_that_cannot_be_avoided_is_a_proven_draw() {
    // Black's only move takes the rook, and leaves White with none.
    let fixture = Fixture::new(
        ROOMY,
        Game::from_fen("6Rk/6pp/8/8/8/8/2q5/K7 b - - 0 1").unwrap(),
    );
    fixture.run(3, 1);
    assert_eq!(fixture.tree.read().root().proof(), Some(Proof::Draw));
}

fn reply<'t>(tree: &'t Tree, parent: NodeView<'t>, index: u8) -> NodeView<'t> {
    tree.child_or_new(parent, index).unwrap()
}

#[test]
fn tablebase_results_rise_with_their_distance_and_give_way_to_mates() {
    let mut fixture = Fixture::new(ROOMY, Game::new());
    fixture.run(200, 1);
    let favourite = {
        let tree = fixture.tree.read();
        let best = || tree.root().ranked_edges(EdgeSet::default())[0];
        let (favourite, slow) = (best().played, best().child.unwrap());
        for index in 0..slow.edge_count() {
            assert_eq!(slow.proof(), None, "a move may still save it");
            prove(
                reply(&tree, slow, index),
                Certainty::Won(Reverse(index.into())),
            );
        }
        assert_eq!(slow.node.certainty(), Some(Certainty::Lost(20)));
        assert_eq!(tree.root().proof(), Some(Proof::TablebaseWin));

        prove(reply(&tree, tree.root(), 19), Certainty::Lost(0));
        assert_eq!(best().index, 19);
        prove(reply(&tree, tree.root(), 18), Certainty::Mated(40));
        assert_eq!(
            (best().index, tree.root().proof()),
            (18, Some(Proof::Mates(41)))
        );
        favourite
    };
    fixture.game.play(favourite).unwrap();
    fixture.move_root();
    assert_eq!(
        fixture.tree.read().root().proof(),
        Some(Proof::TablebaseLoss)
    );
}

#[test]
fn a_position_that_comes_back_is_a_draw_if_it_first_stood_after_the_root() {
    // The kings shuttle, and have no other move.
    let fen = "k1b5/1p1p4/pP1P4/P7/7p/4p1pP/4P1P1/5B1K w - - 0 1";
    let fixture = Fixture::new(ROOMY, Game::from_fen(fen).unwrap());
    fixture.run(50, 1);
    assert_eq!(
        fixture.best_line(),
        ["h1g1", "a8b8", "g1h1", "b8a8", "h1g1"]
    );
    let tree = fixture.tree.read();
    assert!(tree.root().proof().is_none() && tree.root().wdl().draw > 0.9);
}
