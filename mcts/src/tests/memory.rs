//! What the tree takes, and what it gives up when it is full.

use engine_core::{Game, Leaf, Prediction, Wdl};

use super::{Fixture, ROOMY, for_each_node};
use crate::{NodeView, PackedVerdict, Tree};

/// Every position is level and has one favourite move, so there is a line that matters. Under
/// `noise` the visits are spread so thin that a small tree has room for only three plies.
fn one_favourite(leaf: &Leaf<'_>) -> Prediction {
    // Mixed, or the favourites would lead back to the same high key and draw by repetition.
    let key =
        |played: &_| (leaf.position().after(*played).key()).wrapping_mul(leaf.position().key() | 1);
    let favourite = leaf.moves().iter().map(key).max();
    let logits = (leaf.moves().iter()).map(|played| {
        if Some(key(played)) == favourite {
            6.0
        } else {
            0.0
        }
    });
    Prediction::new(Wdl::DRAW, logits.collect())
}

/// The visits that the node had when it last lost its children.
fn untraceable_visits(view: NodeView<'_>) -> u64 {
    view.visits() - view.children().map(NodeView::visits).sum::<u64>()
}

#[test]
fn a_full_tree_recycles_and_goes_on_growing_where_it_matters() {
    const BYTES: usize = 512 << 10;
    let fixture = Fixture {
        predict: one_favourite,
        ..Fixture::new(BYTES, Game::new())
    };
    fixture.run(2_000, 4);
    let early: Vec<_> = {
        let mut ids = Vec::new();
        for_each_node(fixture.tree.read().root(), |view| ids.push(view.id()));
        ids
    };
    std::thread::scope(|scope| {
        for _ in 0..2 {
            scope.spawn(|| fixture.run(30_000, 4));
        }
    });

    let tree = fixture.tree.read();
    assert_eq!(tree.root().visits(), 62_000);
    assert!(tree.bytes_taken() <= BYTES);
    assert!(
        early.iter().any(|&id| tree.node(id).is_none()),
        "a recycled node's id is outdated"
    );
    for_each_node(tree.root(), |view| {
        let mut game = Game::new();
        view.line()
            .into_iter()
            .for_each(|played| game.play(played).unwrap());
        assert!(
            view.edges()
                .all(|edge| game.position().is_legal(edge.played))
        );
    });

    let mut most = 0;
    for_each_node(tree.root(), |view| {
        most = most.max(untraceable_visits(view))
    });
    assert!(most < 62_000 / 25, "a node with {most} visits was stripped");
    drop(tree);
    assert!(fixture.best_line().len() >= 10);
}

#[test]
fn a_visit_takes_under_260_bytes() {
    const VISITS: u64 = 30_000;
    let middlegame = "r1bq1rk1/pp2bppp/2n1pn2/3p4/2PP4/2N2N2/PP2BPPP/R2QKB1R w KQ - 0 9";
    for game in [Game::new(), Game::from_fen(middlegame).unwrap()] {
        let fixture = Fixture::new(ROOMY, game);
        fixture.run(VISITS, 1);
        let bytes = fixture.tree.read().bytes_taken() as u64 / VISITS;
        println!("{bytes} bytes a visit");
        assert!(bytes < 260, "{bytes}");
    }
}

#[test]
fn a_tree_that_filled_up_unchecked_still_has_room_for_verdicts() {
    let stored = |tree: Tree| {
        let mut fixture = Fixture::new(0, Game::new());
        *fixture.tree.get_mut() = tree;
        fixture.run(8_000, 4);
        let mut stored = 0;
        for_each_node(fixture.tree.read().root(), |view| {
            stored += usize::from(view.store_verdict(0, PackedVerdict::NONE));
        });
        stored
    };
    assert!(stored(Tree::new(1 << 20)) < 1024);
    assert!(stored(Tree::with_verdict_share(1 << 20, 0.25)) > 3000);
}
