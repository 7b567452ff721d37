//! Every instruction set against the reference, along random walks through the game tree.

use std::collections::BTreeSet;

use engine_core::{Game, Move, Position, StaticEvaluator, Variant};
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::reference::{Kind, RandomNet, load};
use crate::classical::Classical;
use crate::isa::InstructionSet;

const ROOTS: [&str; 7] = [
    "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq -",
    "r3k2r/1P4p1/8/2pP4/5p2/8/1p2P1P1/R3K2R w KQkq c6",
    // Castling in which the king stays, and in which king and rook change places.
    "1r4kr/pppppppp/8/8/8/8/PPPPPPPP/R4KR1 w GAhb -",
    "2rk3r/pppppppp/8/8/8/8/PPPPPPPP/RK3R2 b FAhc -",
    "8/PPP4k/8/8/8/8/4Kppp/8 w - -",
    "k7/ppnqrbq1/1qnbqr2/3qq3/3QQ3/2RQBNQ1/1QBRQNPP/7K w - -",
    // Every pawn on three files, for the longest lists of pairs.
    "rnbqkbnr/2ppp3/2ppp3/2pp4/2PP4/2PPP3/2PPP3/RNBQKBNR w KQkq -",
];
const STEPS: usize = 700;

fn special_kind(position: &Position, played: Move) -> Option<&'static str> {
    let captures = position.captured(played).is_some();
    let kinds = [
        (played == Move::NULL, "null"),
        (played.is_castle(), "castle"),
        (played.is_en_passant(), "en passant"),
        (
            played.promotion().is_some() && captures,
            "capturing promotion",
        ),
        (played.promotion().is_some(), "promotion"),
    ];
    kinds
        .into_iter()
        .find_map(|(applies, kind)| applies.then_some(kind))
}

/// A move that is special far more often than in play, or none to go back.
fn choose(position: &Position, random: &mut ChaCha8Rng) -> Option<Move> {
    if random.random_ratio(1, 20) && !position.is_check() {
        return Some(Move::NULL);
    }
    let weight = |&played: &Move| special_kind(position, played).map_or(1, |_| 30);
    let played = *position.move_list().choose_weighted(random, weight).ok()?;
    random.random_ratio(3, 4).then_some(played)
}

fn assert_matches_reference(kind: Kind, width: usize, compressed: bool, description: &str) {
    let reference = RandomNet::new(kind, width);
    let network = load(&reference.file(compressed)).unwrap();
    assert_eq!(network.description(), description);
    let mut evaluators =
        Vec::from_iter(InstructionSet::available().map(|i| (i, network.evaluator_for(i))));
    let mut fork = network.evaluator().fork();
    let mut random = ChaCha8Rng::seed_from_u64(7);
    let (mut kinds, mut outputs, mut deepest) = (BTreeSet::new(), BTreeSet::new(), 0);

    for root in ROOTS {
        let mut line = vec![
            *Game::from_variant_fen(root, Variant::Chess960)
                .unwrap()
                .position(),
        ];
        evaluators.iter_mut().for_each(|(_, e)| e.reset(&line[0]));
        for _ in 0..STEPS {
            let before = line[line.len() - 1];
            if let Some(played) = choose(&before, &mut random) {
                let mut after = before;
                match played {
                    Move::NULL => after.play_null(),
                    _ => after.play(played),
                }
                kinds.extend(special_kind(&before, played));
                evaluators
                    .iter_mut()
                    .for_each(|(_, e)| e.push(&before, played, &after));
                line.push(after);
            } else if line.len() > 1 {
                evaluators.iter_mut().for_each(|(_, e)| e.pop());
                line.pop();
            }
            deepest = deepest.max(line.len());
            if random.random() {
                let position = &line[line.len() - 1];
                let expected = reference.output(position);
                outputs.insert(expected.positional);
                // The fork is told nothing of the line.
                let score = fork.score(position);
                for (instructions, evaluator) in &mut evaluators {
                    let found = (evaluator.output(position), evaluator.score(position));
                    assert_eq!(
                        found,
                        (expected, score),
                        "{instructions}: {}",
                        position.fen()
                    );
                }
            }
        }
    }
    assert_eq!(kinds.len(), 5, "{kinds:?}");
    assert!(
        deepest > 300 && outputs.len() > 1000,
        "{deepest} {}",
        outputs.len()
    );
}

#[test]
fn compressed_half_ka() {
    assert_matches_reference(Kind::HalfKa, 128, true, "HalfKAv2_hm 128");
}

/// This width takes both sizes of tile.
#[test]
fn plain_half_ka() {
    assert_matches_reference(Kind::HalfKa, 640, false, "HalfKAv2_hm 640");
}

#[test]
fn threats() {
    assert_matches_reference(Kind::Threats, 256, true, "HalfKAv2_hm+FullThreats 256");
}

#[test]
fn pawn_pairs() {
    assert_matches_reference(
        Kind::PawnPairs,
        128,
        true,
        "HalfKAv2_hm+FullThreats+PP_3Wide 128",
    );
}

#[test]
fn light() {
    assert_matches_reference(Kind::Light, 640, true, "P_hm 640");
}

#[test]
fn half_kp() {
    assert_matches_reference(Kind::HalfKp, 256, false, "HalfKP 256");
}

#[test]
fn a_bare_king_is_left_to_the_hand_written_terms() {
    let network = load(&RandomNet::new(Kind::HalfKa, 128).file(false)).unwrap();
    let agrees = |fen| {
        let position = *Game::from_fen(fen).unwrap().position();
        network.evaluator().score(&position) == Classical.score(&position)
    };
    assert!(agrees("8/8/3k4/8/8/8/8/R3K3 b - -"));
    assert!(!agrees("8/7p/3k4/8/8/8/8/R3K3 b - -"));
}
