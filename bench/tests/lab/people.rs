//! Models of people: their games, their training, their forecasts, and matches at odds against them.

use engine_core::{Color, Role};

use crate::Lab;

#[test]
fn a_model_is_trained_on_the_games_of_others_and_is_measured_on_rated_ones() {
    let lab = Lab::new();
    std::fs::write(lab.path("net"), nets::embedded::POLICY).unwrap();
    lab.run("datagen people 1100=net 1900=net --games 4 --out games");
    lab.run("train human games --steps 2 --batch 64 --out run");
    lab.run("train human games --steps 1 --batch 64 --init run/human.safetensors --out more");
    lab.write(
        "rated.pgn",
        "[WhiteElo \"1400\"]\n\n1.e4 d5 2.exd5 Qxd5 3.Nc3 *\n",
    );
    let report = lab.run("forecast rated.pgn --skip 1");
    assert!(
        report.contains("2 positions; the favourite was played in 100.0%"),
        "{report}"
    );
    assert_ne!(
        lab.run("forecast rated.pgn --skip 1 1500=more/human.safetensors"),
        report
    );
    lab.refuses(
        "forecast rated.pgn --skip 9",
        "no move by a player with an Elo tag",
    );
    lab.refuses("datagen people maia --out other", "RATING=FILE");
}

#[test]
fn a_player_gives_odds_with_either_colour_to_one_that_has_its_own_limit() {
    let lab = Lab::new();
    lab.write(
        "book.epd",
        "4k3/8/8/8/8/8/PPP5/4K3 w - -\nq3k3/ppp5/8/8/8/8/PPP5/Q3K3 w - -\n",
    );
    let report = lab.run(
        "ab name=giver,without=queen,PracticalMargin=100 mcts,name=taker,playouts=1 \
         --depth 4 --hash 1 --book book.epd --games 4 --out odds",
    );
    assert!(
        report.contains("no queen for giver, playouts 1 for taker"),
        "{report}"
    );
    for game in lab.games("odds") {
        let giver = Color::from_white(game.tag("White") == Some("giver"));
        let queens = game.start.position().by_role(Role::Queen);
        assert_eq!(queens, game.start.position().pieces(!giver, Role::Queen));
        assert!(queens.any() && game.tag("Termination") == Some("normal"));
    }
}
