use engine_core::{Game, Variant};

use super::*;

fn predict(net: &Network, game: &Game) -> Prediction {
    let (moves, mut session) = (game.position().move_list(), net.session().unwrap());
    let leaf = Leaf::new(game.positions(), &[], &moves);
    session.submit(leaf.as_slice()).unwrap();
    session.collect().unwrap().remove(0)
}

fn after(moves: &str) -> Game {
    let mut game = Game::new();
    game.play_uci(moves).unwrap();
    game
}

#[test]
fn every_instruction_set_gives_the_same_bits() {
    let net = crate::embedded::human().unwrap();
    let crowded = "3Q4/1Q4Q1/4Q3/2Q4R/Q4Q2/3Q4/1Q4Rp/1K1BBNNk w - - 0 1";
    for game in [
        after("e2e4 e7e5 g1f3 g8f6 f1c4 f6e4 e1g1"),
        Game::from_variant_fen(crowded, Variant::Chess960).unwrap(),
    ] {
        let portable = predict(&net.clone().using(InstructionSet::Scalar), &game);
        for instructions in InstructionSet::available() {
            assert_eq!(predict(&net.clone().using(instructions), &game), portable);
        }
    }
}

#[test]
fn the_rating_and_the_last_move_matter_and_a_rating_beyond_the_range_is_its_end() {
    let (net, game) = (crate::embedded::human().unwrap(), after("e2e4 d7d5 e4d5"));
    let at = |rating| predict(&net.at(rating), &game);
    assert_eq!(
        [at(0), at(1149), at(u32::MAX)],
        [at(1100), at(1100), at(1900)]
    );
    assert_ne!(at(1100), at(1150));
    let bare = Game::starting_at(*game.position(), Variant::Standard);
    assert_ne!(predict(&net.at(1100), &bare), at(1100));
}
