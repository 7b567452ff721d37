//! What `analyse`, `annotate` and `prepare` say of people.

use engine_core::Variant;
use engine_core::formats::pgn;
use serde_json::Value;
use tempfile::tempdir;

use crate::{printed, refusal, tribune};

const LEGAL_S_TRAP: &str = "1.e4 e5 2.Nf3 d6 3.Bc4 Bg4 4.Nc3 g6 5.Nxe5";

#[test]
fn an_analysis_says_how_many_find_the_best_move_and_what_the_others_play() {
    let folder = tempdir().unwrap();
    let run = |flags: &str| {
        let flags = format!("--depth 8 --rating 1200 {flags}");
        printed(&tribune(folder.path(), "analyse", LEGAL_S_TRAP, &flags)).to_owned()
    };
    let json: Value = serde_json::from_str(&run("--json")).unwrap();
    assert_eq!(json["people"]["favourite"], "g4d1");
    assert_eq!(
        json["people"]["best_share"],
        json["candidates"][0]["human_share"]
    );
    let text = run("").replace('\n', " ");
    assert!(text.contains("Of players rated 1200, ") && text.contains("which is mated in 2."));
}

#[test]
fn json_has_a_line_for_each_game_at_each_player_s_own_rating() {
    let folder = tempdir().unwrap();
    let games = "[WhiteElo \"1234?\"]\n[BlackElo \"-\"]\n\n1.e4 d5 2.exd5 *\n\n[Variant \"Atomic\"]\n\n1.e4 *\n";
    std::fs::write(folder.path().join("in.pgn"), games).unwrap();
    let run = |flags: &str| {
        let flags = format!("--json --depth 2 -o out.jsonl {flags}");
        printed(&tribune(folder.path(), "annotate", "in.pgn", &flags));
        let text = std::fs::read_to_string(folder.path().join("out.jsonl")).unwrap();
        Vec::<Value>::from_iter(text.lines().map(|line| serde_json::from_str(line).unwrap()))
    };
    let ratings = |game: &Value| [0, 1].map(|ply| game["moves"][ply]["rating"].as_u64().unwrap());
    let [game, declined] = &run("")[..] else {
        panic!("not two lines")
    };
    assert_eq!(ratings(game), [1234, 1500]);
    assert_eq!(game["moves"][2]["uci"], game["moves"][2]["human_favourite"]);
    assert!(declined["error"].as_str().unwrap().contains("Atomic"));
    assert_eq!(ratings(&run("--rating 1800")[0]), [1800; 2]);
}

#[test]
fn a_repertoire_finds_a_trap_and_reads_back_as_one_game() {
    let folder = tempdir().unwrap();
    let englund = "1.d4 e5 2.dxe5 Nc6 3.Nf3 Qe7 4.Bf4 Qb4+ 5.Bd2";
    let flags = "--side black --rating 1300 --depth 8 --positions 6";
    let output = tribune(folder.path(), "prepare", englund, flags);
    let raw = Vec::from_iter(pgn::games(printed(&output).as_bytes()).map(Result::unwrap));
    let game = raw[0].parse(Variant::Standard).unwrap();
    assert!(raw.len() == 1 && game.flaws.is_empty());
    let likeliest = &game.main_line.plies[10];
    let others = likeliest.alternatives.iter().map(|line| &line.plies[..]);
    let mut replies = others.chain([&game.main_line.plies[10..]]);
    let trap = replies
        .find(|line| line[0].played.to_string() == "d2c3")
        .unwrap();
    assert_eq!(trap[1].played.to_string(), "f8b4");
    assert!(trap[0].comments[0].contains("trap"));

    for (opening, flags, cause) in [
        ("1.f3 e5 2.g4 Qh4#", "--side white", "the game is over"),
        ("1.e4", "--side black --search-mode mcts", "hybrid"),
    ] {
        assert!(refusal(&tribune(folder.path(), "prepare", opening, flags)).contains(cause));
    }
}
