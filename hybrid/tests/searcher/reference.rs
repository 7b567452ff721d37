//! Tests on real nets and tables.

use std::path::{Path, PathBuf};

use hybrid::{Ending, Limits, Preset, SearchMode};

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
    for preset in [Preset::Tuned, Preset::Published] {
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

#[test]
#[ignore = "reads TRIBUNE_DATA"]
fn with_tables_each_mode_wins_queen_against_rook() {
    for mode in MODES {
        let mut searcher = small(mode)
            .option("SyzygyPath", data("syzygy").display())
            .build()
            .unwrap();
        assert_eq!(searcher.take_notes(), ["found 70 tablebase files"]);
        let mut game = game("8/8/3r4/3k4/8/8/8/K3Q3 w - - 0 1", "");
        while game.ending().is_none() {
            game.play(
                searcher
                    .search(&game, Limits::work(5000))
                    .unwrap()
                    .best_move
                    .unwrap(),
            )
            .unwrap();
        }
        assert_eq!(game.ending(), Some(Ending::Checkmate), "{mode}");
    }
}
