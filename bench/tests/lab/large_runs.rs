//! What only shows once a run is large.

use std::fmt::Write;

use crate::Lab;

#[test]
fn self_play_does_not_depend_on_the_games_before() {
    let lab = Lab::new();
    let source = "datagen self-play --playouts 100";
    lab.run(&format!("{source} --games 6 --threads 1 --out whole"));
    lab.run(&format!("{source} --games 2 --threads 1 --out parts"));
    lab.run(&format!("{source} --games 6 --threads 2 --out parts"));
    assert!(lab.bytes("parts") == lab.bytes("whole"));
}

#[test]
fn thousands_of_players_get_ratings_and_intervals() {
    const PLAYERS: usize = 5000;
    let mut games = String::new();
    for white in 0..PLAYERS {
        for (step, result) in [(1, "1-0"), (37, "0-1"), (1201, "1/2-1/2")] {
            let black = (white + step) % PLAYERS;
            write!(
                games,
                "[White \"{white}\"]\n[Black \"{black}\"]\n\n{result}\n\n"
            )
            .unwrap();
        }
    }
    let lab = Lab::new();
    lab.write("games.pgn", &games);
    let report = lab.json("rate games.pgn");
    let ratings = report["rating_list"]["ratings"].as_array().unwrap();
    assert_eq!(ratings.len(), PLAYERS);
    // Every player has the same record against the same kind of field.
    let figure = |player: usize, key: &str| ratings[player][key].as_f64().unwrap();
    for player in 0..PLAYERS {
        assert!(figure(player, "elo").abs() < 0.01);
        assert!((figure(player, "elo_error") / figure(0, "elo_error") - 1.0).abs() < 0.2);
    }
}
