use std::fs;
use std::path::{Path, PathBuf};

use rand::seq::{IndexedRandom, SliceRandom};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use tempfile::TempDir;

use super::*;
use crate::{Ending, Game, Move};

const QUEEN_AGAINST_ROOK: &str = "8/8/3r4/3k4/8/8/8/K3Q3 w - -";

pub(super) fn shared_folder() -> PathBuf {
    let data = std::env::var_os("TRIBUNE_DATA").expect("TRIBUNE_DATA is not set");
    Path::new(&data).join("syzygy")
}

pub(super) fn open(folder: &Path) -> (Tablebases, Vec<String>) {
    Tablebases::open(folder.to_str().unwrap(), ProbeOptions::default())
}

/// A folder with those of the shared tables whose names pass.
fn subset(wanted: impl Fn(&str) -> bool) -> TempDir {
    let folder = TempDir::new().unwrap();
    for entry in fs::read_dir(shared_folder()).unwrap().map(Result::unwrap) {
        if wanted(entry.file_name().to_str().unwrap()) {
            let bytes = fs::read(entry.path()).unwrap();
            fs::write(folder.path().join(entry.file_name()), bytes).unwrap();
        }
    }
    folder
}

fn game(fen: &str) -> Game {
    Game::from_fen(fen).unwrap()
}

fn rank(tables: &Tablebases, game: &Game, fastest: bool) -> Option<RootRanking> {
    tables.rank_root(game, &game.position().move_list(), fastest)
}

fn keeps(ranking: &RootRanking, text: &str) -> bool {
    ranking.moves.iter().any(|kept| kept.to_string() == text)
}

/// A legal position with these pieces.
pub(super) fn random_game(pieces: &str, random: &mut ChaCha8Rng) -> Game {
    loop {
        let mut board: Vec<char> = format!("{pieces:1<64}").chars().collect();
        board.shuffle(random);
        let ranks: Vec<String> = board.chunks(8).map(String::from_iter).collect();
        if let Ok(game) = Game::from_fen(&format!("{} w - -", ranks.join("/"))) {
            return game;
        }
    }
}

#[test]
fn paths_may_be_empty_and_problems_are_named() {
    for nothing in ["", "<empty>"] {
        let (tables, problems) = Tablebases::open(nothing, ProbeOptions::default());
        assert_eq!((tables.file_count(), problems.len()), (0, 0));
        assert_eq!(tables.probe(game(QUEEN_AGAINST_ROOK).position()), None);
    }

    let parent = TempDir::new().unwrap();
    let folder = parent.path().join("my  value tables");
    fs::create_dir(&folder).unwrap();
    fs::write(folder.join("KQvK.rtbw"), [0; 80]).unwrap();
    fs::write(folder.join("KRvK.rtbz"), [0; 7]).unwrap();
    let parts = [
        &folder,
        &parent.path().join("absent"),
        parent.path(),
        Path::new(""),
    ];
    let paths = std::env::join_paths(parts).unwrap();
    let (tables, problems) = open(Path::new(&paths));
    assert_eq!((tables.file_count(), problems.len()), (0, 4));
    for (problem, cause) in problems
        .iter()
        .zip(["header", "truncated", "absent", "no .rtbw"])
    {
        assert!(problem.contains(cause), "{problem}");
    }
}

#[test]
#[ignore = "needs TRIBUNE_DATA"]
fn probes_need_few_pieces_no_castling_and_a_fresh_counter() {
    let (tables, problems) = open(&shared_folder());
    assert_eq!((tables.file_count(), problems.len()), (70, 0));
    for (fen, outcome) in [
        (QUEEN_AGAINST_ROOK, Some(Outcome::Win)),
        ("4k3/8/4K3/4P3/8/8/8/8 b - -", Some(Outcome::Loss)),
        ("k7/8/8/8/8/8/P7/K7 w - -", Some(Outcome::Draw)),
        ("8/8/3r4/3k4/8/8/8/K3Q3 w - - 1 9", None),
        ("4k3/8/8/8/8/8/8/R3K3 w Q -", None),
        ("8/8/3r4/3k4/8/8/P7/K3Q3 w - -", None),
    ] {
        assert_eq!(tables.probe(game(fen).position()), outcome, "{fen}");
    }

    let four_men = *game(QUEEN_AGAINST_ROOK).position();
    let limited = |piece_limit, min_depth| {
        tables.with_options(ProbeOptions {
            piece_limit,
            min_depth,
            fifty_move_rule: true,
        })
    };
    assert_eq!(limited(3, 1).probe(&four_men), None);
    assert_eq!(limited(7, 5).probe_at_depth(&four_men, 4), None);
    assert_eq!(
        limited(7, 5).probe_at_depth(&four_men, 5),
        Some(Outcome::Win)
    );
}

#[test]
#[ignore = "needs TRIBUNE_DATA"]
fn any_kept_move_wins_against_perfect_defence() {
    let (tables, _) = open(&shared_folder());
    let mut random = ChaCha8Rng::seed_from_u64(30);
    let mut won = 0;
    while won < 40 {
        let pieces = ["KQkr", "KBNk", "KPkp", "KRkp", "KRkn"]
            .choose(&mut random)
            .unwrap();
        let mut game = random_game(pieces, &mut random);
        if tables.probe(game.position()) != Some(Outcome::Win) {
            continue;
        }
        let fastest = won % 2 == 0;
        while game.ending().is_none() {
            let ranking = rank(&tables, &game, fastest || game.position().turn().is_black());
            game.play(*ranking.unwrap().moves.choose(&mut random).unwrap())
                .unwrap();
        }
        assert_eq!(
            game.ending(),
            Some(Ending::Checkmate),
            "{:?}",
            game.positions()[0]
        );
        assert!(game.position().turn().is_black());
        won += 1;
    }
}

#[test]
#[ignore = "needs TRIBUNE_DATA"]
fn the_root_knows_the_counter_the_history_and_the_candidates() {
    let (tables, _) = open(&shared_folder());
    let outcome = |tables, fen: &str| rank(tables, &game(fen), false).unwrap().outcome;
    let late = format!("{QUEEN_AGAINST_ROOK} 90 80");
    assert_eq!(outcome(&tables, &late), Outcome::Draw);
    assert_eq!(
        outcome(&tables, "7k/8/6K1/8/8/8/8/R7 w - - 99 80"),
        Outcome::Win
    );
    let lawless = tables.with_options(ProbeOptions {
        fifty_move_rule: false,
        ..ProbeOptions::default()
    });
    assert_eq!(outcome(&lawless, &late), Outcome::Win);

    let mut shuffled = game("8/8/8/4k3/8/8/8/KR6 w - -");
    shuffled
        .play_uci("b1b2 e5e6 b2b1 e6e5 b1b2 e5e6 b2b1")
        .unwrap();
    let defence = rank(&tables, &shuffled, false).unwrap();
    assert_eq!((defence.outcome, defence.moves.len()), (Outcome::Draw, 1));
    assert!(keeps(&defence, "e6e5"));

    let hanging = game("8/8/8/8/8/2k5/8/KR6 w - -");
    let blunder: Move = hanging.position().parse_uci("b1b3").unwrap();
    assert!(!keeps(&rank(&tables, &hanging, false).unwrap(), "b1b3"));
    let forced = tables.rank_root(&hanging, &[blunder], false).unwrap();
    assert_eq!(
        (forced.outcome, forced.moves),
        (Outcome::Draw, vec![blunder])
    );
    assert_eq!(tables.rank_root(&hanging, &[], false), None);
}

#[test]
#[ignore = "needs TRIBUNE_DATA"]
fn partial_sets_rank_what_they_can() {
    let start = game(QUEEN_AGAINST_ROOK);
    let whole = rank(&open(&shared_folder()).0, &start, false).unwrap();
    let wdl_only = subset(|name| name.ends_with(".rtbw"));
    let ranking = rank(&open(wdl_only.path()).0, &start, true).unwrap();
    assert_eq!(
        (ranking.outcome, ranking.by_distance),
        (Outcome::Win, false)
    );
    assert!(whole.by_distance && whole.moves.iter().all(|kept| ranking.moves.contains(kept)));
    assert!(!keeps(&ranking, "e1e6"));

    let pawn_only = subset(|name| name.starts_with("KPvK."));
    let (tables, _) = open(pawn_only.path());
    assert_eq!(rank(&tables, &start, true), None);
    let ranking = rank(&tables, &game("8/4P1k1/4K3/8/8/8/8/8 w - -"), true).unwrap();
    assert!(keeps(&ranking, "e7e8q") && !keeps(&ranking, "e7e8n") && !ranking.by_distance);
}

#[test]
#[ignore = "needs TRIBUNE_DATA"]
fn damage_behind_a_sound_header_never_panics() {
    let mut random = ChaCha8Rng::seed_from_u64(7);
    let mut refused = 0;
    for round in 0..150 {
        let folder = subset(|name| {
            ["KPvK.", "KQvK.", "KRvK."]
                .iter()
                .any(|stem| name.starts_with(stem))
        });
        for entry in fs::read_dir(folder.path()).unwrap().map(Result::unwrap) {
            let mut bytes = fs::read(entry.path()).unwrap();
            let reach = bytes.len().min(16 << (round % 8));
            for _ in 0..3 {
                bytes[random.random_range(4..reach)] = random.random();
            }
            fs::write(entry.path(), bytes).unwrap();
        }
        let (tables, _) = open(folder.path());
        for pieces in ["KPk", "KQk", "Kkr"] {
            let ranking = rank(&tables, &random_game(pieces, &mut random), true);
            assert!(
                ranking
                    .as_ref()
                    .is_none_or(|ranking| !ranking.moves.is_empty())
            );
            refused += usize::from(ranking.is_none());
        }
    }
    assert!(refused > 0);
}
