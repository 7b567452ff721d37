use engine_core::{Game, Variant};

use super::*;

fn predict(net: &Network, fen: &str) -> (Vec<String>, Prediction) {
    let game = Game::from_variant_fen(fen, Variant::Chess960).unwrap();
    let moves = game.position().move_list();
    let mut session = net.session().unwrap();
    session
        .submit(Leaf::new(game.positions(), &[], &moves).as_slice())
        .unwrap();
    let names = moves.iter().map(ToString::to_string).collect();
    (names, session.collect().unwrap().remove(0))
}

#[test]
fn every_instruction_set_gives_the_same_bits() {
    let net = crate::embedded::policy().unwrap();
    for fen in [
        "r3k2r/p1ppqpb1/bn2pnp1/3PN3/1p2P3/2N2Q1p/PPPBBPPP/R3K2R w KQkq - 0 1",
        "3Q4/1Q4Q1/4Q3/2Q4R/Q4Q2/3Q4/1Q4Rp/1K1BBNNk w - - 0 1",
        "4k3/8/8/8/3pP3/8/1p6/R3K3 b - e3 0 1",
    ] {
        let portable = predict(&net.clone().using(InstructionSet::Scalar), fen);
        for instructions in InstructionSet::available() {
            assert_eq!(predict(&net.clone().using(instructions), fen), portable);
        }
    }
}

#[test]
fn a_position_and_its_mirror_images_look_the_same() {
    let net = crate::embedded::policy().unwrap();
    let [white, black, mirrored] = [
        ("6k1/1r3pp1/7p/3N4/8/1P6/5PPP/4R1K1 w - - 0 1", "d5e7"),
        ("4r1k1/5ppp/1p6/8/3n4/7P/1R3PP1/6K1 b - - 0 1", "d4e2"),
        ("1k6/1pp3r1/p7/4N3/8/6P1/PPP5/1K1R4 w - - 0 1", "e5d7"),
    ]
    .map(|(fen, played)| {
        let (moves, prediction) = predict(&net, fen);
        let index = moves.iter().position(|name| name == played).unwrap();
        (prediction.wdl, prediction.logits[index])
    });
    assert_eq!([black, mirrored], [white; 2]);
}

#[cfg(feature = "train")]
#[test]
fn the_policy_alone_has_the_nets_own_logits_which_play_flattens() {
    let net = crate::embedded::policy().unwrap();
    let fen = "r1bqkb1r/pppp1ppp/2n2n2/4p3/2B1P3/5N2/PPPP1PPP/RNBQK2R w KQkq - 4 4";
    let [alone, own, played] = [net.clone().policy_alone(), net.clone().unaided(), net]
        .map(|net| predict(&net, fen).1.logits);
    assert_eq!(alone, own);
    for (own, played) in own.into_iter().zip(played) {
        assert_eq!(played, own * BRIEFED_SHARPNESS);
    }
}

#[test]
fn a_lead_fades_as_the_fifty_move_counter_rises() {
    let [fresh, stale] = [0, 90].map(|halfmoves| chances([3.0, 0.0, -3.0], halfmoves));
    assert!(fresh.q() > 0.9 && (0.4..0.6).contains(&stale.q()));
    assert!((stale.win + stale.draw + stale.loss - 1.0).abs() < 1e-6);
}

#[test]
fn a_mate_in_one_is_a_win_and_the_first_choice() {
    let net = crate::embedded::policy().unwrap();
    for (fen, mate) in [
        ("6k1/5ppp/8/q7/8/8/8/3R2K1 w - - 0 1", None),
        ("6k1/5ppp/8/8/8/q7/8/3R2K1 w - - 0 1", None),
        ("6k1/5ppp/8/8/8/8/q7/3R2K1 w - - 0 1", Some("d1d8")),
        ("6nb/5Ppk/6pp/8/8/8/q7/6K1 w - - 0 1", Some("f7f8n")),
        ("8/7p/8/8/8/8/7R/k3K2R w H - 0 1", Some("e1g1")),
        ("k7/8/1K6/8/8/8/8/7R w - - 0 1", Some("h1h8")),
    ] {
        let (moves, prediction) = predict(&net, fen);
        let logits = &prediction.logits;
        let first = (0..moves.len()).max_by(|&a, &b| logits[a].total_cmp(&logits[b]));
        let claimed = first.filter(|_| prediction.wdl == Wdl::WIN);
        assert_eq!(claimed.map(|place| &*moves[place]), mate, "{fen}");
    }
}
