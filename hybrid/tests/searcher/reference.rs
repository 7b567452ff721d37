//! Tests on real nets and tables.

use std::path::{Path, PathBuf};

use engine_core::tablebase::{Outcome, ProbeOptions, Tablebases};
use hybrid::{Ending, Game, Limits, Preset, Score, SearchMode, Searcher};
use rand::prelude::*;
use rand_chacha::ChaCha8Rng;

use crate::scripted::*;

fn data(path: &str) -> PathBuf {
    Path::new(&std::env::var_os("TRIBUNE_DATA").expect("TRIBUNE_DATA is set")).join(path)
}

#[test]
#[ignore = "reads TRIBUNE_DATA"]
fn the_stafford_trap_is_sprung_on_real_nets() {
    let game = game(
        START,
        "e2e4 e7e5 g1f3 g8f6 f3e5 b8c6 e5c6 d7c6 d2d3 f8c5 c1g5",
    );
    let policy = hybrid::load_weights_file(data("lc0/nets/maia-2200.pb.gz")).unwrap();
    for preset in [Preset::Tuned, Preset::Published, Preset::BigNet] {
        let builder = small(SearchMode::Hybrid)
            .hash_mib(32)
            .preset(preset)
            .policy_evaluator(policy.clone());
        let mut searcher = builder
            .eval_file(data("nnue/nn-37f18f62d772.nnue"))
            .build()
            .unwrap();
        assert_eq!(
            best(&searcher.search(&game, Limits::work(1_500_000)).unwrap()),
            "f6e4",
            "{preset}"
        );
    }
}

/// Plays the side to move against perfect defence.
fn assert_wins(searcher: &mut Searcher, start: &Game, tables: &Tablebases, work: u64) {
    let (mut game, winner) = (start.clone(), start.position().turn());
    while game.ending().is_none() {
        let played = if game.position().turn() == winner {
            searcher
                .search(&game, Limits::work(work))
                .unwrap()
                .best_move
                .unwrap()
        } else {
            tables
                .rank_root(&game, &game.position().move_list(), true)
                .unwrap()
                .moves[0]
        };
        game.play(played).unwrap();
    }
    let (result, mode) = (
        (game.ending(), game.position().turn()),
        searcher.settings().mode(),
    );
    assert_eq!(
        result,
        (Some(Ending::Checkmate), !winner),
        "{mode} from {:?}",
        start.position()
    );
}

#[test]
#[ignore = "reads TRIBUNE_DATA"]
fn with_no_tables_the_hybrid_wins_the_basic_endings_against_perfect_defence() {
    let (tables, _) = Tablebases::open(
        &data("syzygy").display().to_string(),
        ProbeOptions::default(),
    );
    let mut searcher = small(SearchMode::Hybrid).hash_mib(16).build().unwrap();
    for board in [
        "8/8/8/4k3/8/8/8/KQ6",
        "8/8/8/4k3/8/8/8/KR6",
        "8/8/8/4k3/8/8/8/KBB5",
        "8/8/8/4k3/8/8/8/KBN5",
        "7k/8/8/8/8/8/2P5/K7",
    ] {
        for (start, _) in both_colours(&format!("{board} w - - 0 1"), "a1b2") {
            assert_eq!(
                tables.probe(start.position()),
                Some(Outcome::Win),
                "{board}"
            );
            assert_wins(&mut searcher, &start, &tables, 100_000);
        }
    }
}

#[test]
#[ignore = "reads TRIBUNE_DATA"]
fn with_no_tables_the_tree_alone_mates_with_a_queen_a_rook_or_two_bishops() {
    let (tables, _) = Tablebases::open(
        &data("syzygy").display().to_string(),
        ProbeOptions::default(),
    );
    let mut searcher = small(SearchMode::Mcts).hash_mib(16).build().unwrap();
    for board in [
        "8/8/8/4k3/8/8/8/KQ6",
        "8/8/8/4k3/8/8/8/KR6",
        "8/8/2k5/8/8/8/8/K6R",
        "7R/8/8/8/5k2/8/8/K7",
        "8/8/8/4k3/8/8/8/KBB5",
        "7B/8/8/8/5k2/8/8/K4B2",
    ] {
        for (start, _) in both_colours(&format!("{board} w - - 0 1"), "a1b2") {
            assert_wins(&mut searcher, &start, &tables, 100_000);
        }
    }
}

#[test]
#[ignore = "reads TRIBUNE_DATA"]
fn the_tree_alone_finds_every_mate_in_one_in_ten_playouts() {
    let puzzles = std::fs::read_to_string(data("suites/lichess_puzzles.csv")).unwrap();
    let puzzles = Vec::from_iter(puzzles.lines().filter(|line| line.contains("mateIn1")));
    assert!(puzzles.len() >= 100);
    let mut searcher = small(SearchMode::Mcts).build().unwrap();
    for puzzle in puzzles {
        let fields = Vec::from_iter(puzzle.split(','));
        let mut game = game(fields[1], fields[2].split(' ').next().unwrap());
        let outcome = searcher.search(&game, Limits::nodes(10)).unwrap();
        game.play(outcome.best_move.unwrap()).unwrap();
        assert_eq!(game.ending(), Some(Ending::Checkmate), "{puzzle}");
    }
}

#[test]
#[ignore = "reads TRIBUNE_DATA"]
fn practical_play_keeps_a_tablebase_win_and_a_draw() {
    let path = data("syzygy").display().to_string();
    let (tables, _) = Tablebases::open(&path, ProbeOptions::default());
    let builder = small(SearchMode::Hybrid).practical_margin(1000);
    let mut searcher = builder.option("SyzygyPath", path).build().unwrap();
    assert_wins(
        &mut searcher,
        &game("8/8/4k3/8/8/4K3/4P3/8 w - - 0 1", ""),
        &tables,
        20_000,
    );

    let mut drawn = game("8/8/8/4k3/4p3/8/8/4K3 w - - 0 1", "");
    let outcome = searcher.search(&drawn, Limits::work(20_000)).unwrap();
    drawn.play(outcome.best_move.unwrap()).unwrap();
    let ranking = tables.rank_root(&drawn, &drawn.position().move_list(), true);
    assert!(outcome.practical.is_some() && ranking.unwrap().outcome == Outcome::Draw);
}

#[test]
#[ignore = "reads TRIBUNE_DATA"]
fn moves_that_the_tables_rule_out_still_fill_multipv_with_their_own_results() {
    let game = game("8/8/3r4/3k4/8/8/8/K3Q3 w - - 0 1", "");
    for mode in MODES {
        let builder = small(mode)
            .option("SyzygyPath", data("syzygy").display())
            .option("MultiPV", 500);
        let lines = builder
            .build()
            .unwrap()
            .search(&game, Limits::depth(3))
            .unwrap()
            .lines;
        assert_eq!(lines.len(), game.position().legal_moves().len(), "{mode}");
        let score = |text| {
            lines
                .iter()
                .find(|line| line.moves[0].to_string() == text)
                .unwrap()
                .score
        };
        assert_eq!(
            (lines[0].score, score("e1e5")),
            (Score::Centipawns(20_000), Score::Centipawns(-20_000)),
            "{mode}"
        );
    }
}

#[test]
#[ignore = "reads TRIBUNE_DATA"]
fn a_bare_fen_is_valued_much_as_its_game_is() {
    let played = game(START, "e2e4 e7e5 g1f3 b8c6 f1b5 a7a6 b5a4 g8f6 e1g1 f8e7");
    let searcher = small(SearchMode::Mcts)
        .weights_file(data("lc0/nets/maia-2200.pb.gz"))
        .build()
        .unwrap();
    let [with_history, bare] = [&played, &game(&played.position().fen(), "")]
        .map(|game| searcher.policy_opinion(game).unwrap().unwrap().wdl.q());
    assert!((with_history - bare).abs() < 0.1, "{with_history} {bare}");
}

/// Two kings and two other men on random squares, if that is a legal position.
fn random_four_men(random: &mut impl Rng) -> Option<Game> {
    let mut board = [b'1'; 64];
    let [third, fourth] = [(); 2].map(|()| *b"QRBNPqrbnp".choose(random).unwrap());
    for (square, man) in rand::seq::index::sample(random, 64, 4)
        .into_iter()
        .zip([b'K', b'k', third, fourth])
    {
        board[square] = man;
    }
    let ranks: Vec<_> = board.chunks(8).map(String::from_utf8_lossy).collect();
    Game::from_fen(&format!(
        "{} {} - - 0 1",
        ranks.join("/"),
        ["w", "b"].choose(random).unwrap()
    ))
    .ok()
}

#[test]
#[ignore = "reads TRIBUNE_DATA"]
fn with_tables_each_mode_wins_random_won_endings_against_perfect_defence() {
    let path = data("syzygy").display().to_string();
    let (tables, _) = Tablebases::open(&path, ProbeOptions::default());
    let mut random = ChaCha8Rng::seed_from_u64(4);
    let positions = std::iter::repeat_with(|| random_four_men(&mut random)).flatten();
    let won: Vec<Game> = positions
        .filter(|game| tables.probe(game.position()) == Some(Outcome::Win))
        .take(100)
        .collect();

    for mode in MODES {
        let mut searcher = small(mode).option("SyzygyPath", &path).build().unwrap();
        for start in &won {
            assert_wins(&mut searcher, start, &tables, 3000);
        }
    }
}

#[test]
#[ignore = "reads TRIBUNE_DATA"]
fn tables_do_not_hide_the_shortest_mate() {
    let mut searcher = small(SearchMode::Hybrid)
        .option("SyzygyPath", data("syzygy").display())
        .build()
        .unwrap();
    assert_eq!(searcher.take_notes(), ["found 70 tablebase files"]);
    let mut limits = Limits::infinite();
    limits.mate = Some(2);
    let outcome = searcher
        .search(&game("7k/8/5K2/8/8/8/1P6/R7 w - - 80 90", ""), limits)
        .unwrap();
    assert_eq!(outcome.score, Score::Mate(2));
}

#[test]
#[ignore = "reads TRIBUNE_DATA"]
fn with_no_distance_table_a_win_that_the_counter_spoils_is_not_claimed() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::copy(data("syzygy/KRvK.rtbw"), folder.path().join("KRvK.rtbw")).unwrap();
    let mut searcher = small(SearchMode::Hybrid)
        .option("SyzygyPath", folder.path().display())
        .build()
        .unwrap();
    let outcome = searcher
        .search(
            &game("8/8/8/4k3/8/8/8/KR6 w - - 98 100", ""),
            Limits::depth(8),
        )
        .unwrap();
    assert_eq!(outcome.score, Score::Centipawns(0));
}
