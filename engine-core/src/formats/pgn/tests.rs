mod flawed;
mod untidy;

use rand::{Rng, SeedableRng};

use super::*;
use crate::Variant;

const ANNOTATED: &str = "[White \"A \\\"B\\\" \\\\\"]\n[Result \"1-0\"]\n\n{Start} 1. e4! e5 (1... c5 $14 {Sicilian}\n2. -- d6) 2. Nf3 ; to the end\nNc6 3. Bc4 Bc5 4. O-O 1-0\n";

fn parse_all(bytes: &[u8]) -> Vec<Result<PgnGame, RecordError>> {
    games(bytes)
        .map(|raw| raw.unwrap().parse(Variant::Standard))
        .collect()
}

/// A game without what may differ between two spellings of it: its flaws, and its comments' wrapping.
fn essence(mut game: PgnGame) -> String {
    game.flaws.clear();
    format!("{game:?}").replace("\\n", " ")
}

/// The number of plies of each game, or its error.
fn outline(text: &str) -> Vec<String> {
    let describe = |game: Result<PgnGame, RecordError>| {
        game.map_or_else(
            |error| error.to_string(),
            |game| game.main_line.plies.len().to_string(),
        )
    };
    parse_all(text.as_bytes())
        .into_iter()
        .map(describe)
        .collect()
}

#[test]
fn annotations_are_kept_and_written_back() {
    let game = parse_all(ANNOTATED.as_bytes()).remove(0).unwrap();
    assert_eq!(game.tag("White"), Some("A \"B\" \\"));
    assert_eq!(game.main_line.comments, ["Start"]);
    let plies = &game.main_line.plies;
    assert_eq!(plies[0].nags, [1]);
    assert_eq!(plies[1].alternatives[0].plies[1].played, Move::NULL);
    assert_eq!(plies[2].comments, ["to the end"]);
    assert_eq!(game.played().moves().len(), 7);
    assert_eq!(parse_all(game.to_string().as_bytes()), [Ok(game)]);
}

#[test]
fn games_are_found_however_they_are_parted() {
    assert_eq!(
        outline("My games\n1. Introduction\n\n1.e4 e5 1-0\nsent by mail\n1.d4 *"),
        ["2", "1"]
    );
    assert_eq!(
        outline("e2e4 e7e5\n\n1. d4\n\nRound two (2024)\n[Event \"x\"]\n1. c4"),
        ["2", "1", "1"]
    );
    assert_eq!(
        outline("[Event \"a\"] 1. e4 1-0[Event \"b\"] 1. d4 d5 ½-½ 1. c4 *"),
        ["1", "2", "1"]
    );
    assert_eq!(
        outline("[Event \"a\"]\n\n[Site \"b\"]\n\n[Event \"c\"]\n\n1. e4\n\ne5 *"),
        ["0", "2"]
    );
    assert_eq!(
        outline("% 1. e4\n[Event \"a\"]\n1. e4 {a\n[%clk 0:01] 1-0\n} e5 0-1 {late}"),
        ["2"]
    );
}

#[test]
fn a_comment_on_the_line_after_the_result_belongs_to_the_game() {
    let game = parse_all(b"1. e4 1-0\n{  Black\nresigns\n}\n\n{stray}\n")
        .remove(0)
        .unwrap();
    assert_eq!(game.main_line.plies[0].comments, [" Black\nresigns\n"]);
    assert_eq!(parse_all(game.to_string().as_bytes()), [Ok(game)]);
}

#[test]
fn chess960_is_known_by_name_or_by_its_array() {
    let game = "[FEN \"bbqnnrkr/pppppppp/8/8/8/8/PPPPPPPP/BBQNNRKR w KQkq -\"]\n1. Nf3 e6 2. Nc3 e5 3. d3 d6 4. Qd2 c6 5. 0-0-0";
    for tag in [
        "",
        "[Variant \"Fischer Random\"]\n",
        "[Variant \"From Position\"]\n",
    ] {
        assert_eq!(outline(&format!("{tag}{game}")), ["9"], "{tag}");
    }
}

#[test]
fn a_bad_game_is_named_and_the_next_is_read() {
    for (bad, cause) in [
        ("[FEN \"8/8 w\"]\n1. e4 *", "line 2: unreadable FEN"),
        (
            "[Variant \"Atomic\"]\n1. e4 *",
            "line 1: the variant Atomic is not supported",
        ),
        (
            &format!("1. e4 {}", "(1. d4 ".repeat(5000)),
            "line 2: past the limit of 200 levels",
        ),
    ] {
        let found = outline(&format!("[Event \"a\"]\n{bad}\n\n[Event \"b\"]\n1. d4 *"));
        assert!(found[0].starts_with(cause), "{found:?}");
        assert_eq!(found[1..], ["1"]);
    }
}

#[test]
fn damaged_text_never_panics_and_loses_no_character() {
    let mut rng = rand_chacha::ChaCha8Rng::seed_from_u64(1);
    let noise: Vec<char> = "[]{}()\"\\;%$*.\n\n 01-é½“".chars().collect();
    for _ in 0..3000 {
        let mut letters: Vec<char> = ANNOTATED.repeat(2).chars().collect();
        for _ in 0..rng.random_range(1..12) {
            let place = rng.random_range(0..letters.len());
            letters[place] = noise[rng.random_range(0..noise.len())];
        }
        let text: String = letters.into_iter().collect();
        let mut kept = String::new();
        for entry in Reader::new(text.as_bytes()) {
            kept += &match entry.unwrap() {
                Entry::Text(line) => line.text,
                Entry::Game(raw) => {
                    let _ = raw.parse(Variant::Standard);
                    raw.text
                }
            };
        }
        let visible = |text: &str| text.replace(char::is_whitespace, "");
        assert_eq!(visible(&kept), visible(&text));
    }
}

#[test]
#[ignore = "needs TRIBUNE_DATA"]
fn public_files_have_the_games_and_plies_that_python_chess_finds() {
    let data = std::env::var("TRIBUNE_DATA").expect("TRIBUNE_DATA names the test data");
    let read = |name: &str| parse_all(&std::fs::read(format!("{data}/pgn/{name}.pgn")).unwrap());
    for (name, count, plies) in [
        ("dortmund", 347, 27_742),
        ("chess960rwch", 20, 1_692),
        ("annotated", 1, 5),
        ("fenSetup", 1, 4),
        ("Morphy_UTF8", 211, 13_835),
        ("cct131", 3, 274),
        ("rav_alternative", 1, 89),
        ("lichess_export", 8, 604),
        ("cutechess-fischerrandom", 4, 396),
        ("anastasian-lewis", 1, 84),
        ("chessbase-empty-line", 1, 134),
        ("kasparov-deep-blue-1997", 6, 519),
        ("nepomniachtchi-liren-game1", 1, 97),
        ("stockfish-learning", 1, 154),
        ("uci-moves", 1, 113),
        ("utf8-bom", 2, 0),
    ] {
        let games: Vec<PgnGame> = read(name)
            .into_iter()
            .map(|game| game.expect(name))
            .collect();
        let total: usize = games.iter().map(|game| game.main_line.plies.len()).sum();
        assert_eq!((games.len(), total), (count, plies), "{name}");
        let bytes = std::fs::read(format!("{data}/pgn/{name}.pgn")).unwrap();
        let lines: Vec<&[u8]> = bytes.split(|&byte| byte == b'\n').collect();
        let spaced = parse_all(&lines.join(&b"\n\n"[..]));
        let played = spaced.into_iter().map(|game| game.expect(name).played());
        assert!(played.eq(games.iter().map(PgnGame::played)), "{name}");
        for game in games {
            assert_eq!(game.flaws, [], "{name}");
            let again = parse_all(game.to_string().as_bytes()).remove(0).unwrap();
            assert_eq!(again.to_string(), game.to_string(), "{name}");
            assert_eq!(essence(again), essence(game), "{name}");
        }
    }
    let declined = read("knightvuillaume-jannlee-zh-lichess")
        .remove(0)
        .unwrap_err();
    assert!(declined.cause.contains("Crazyhouse"));
}
