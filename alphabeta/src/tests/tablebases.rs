use engine_core::tablebase::{ProbeOptions, Tablebases};
use engine_core::value::{DRAW, TABLEBASE_WIN};

use super::*;

#[test]
#[ignore = "needs TRIBUNE_DATA"]
fn a_capture_into_the_tables_gets_their_verdict() {
    let folder = data_folder().join("syzygy");
    let (tablebases, _) = Tablebases::open(folder.to_str().unwrap(), ProbeOptions::default());
    for (fen, capture, value) in [
        // Into queen against rook, and into two knights against a bare king.
        (
            "8/8/3r4/3k4/8/8/n7/K3Q3 w - - 0 1",
            "a1a2",
            TABLEBASE_WIN - 1,
        ),
        ("8/8/8/3k4/8/8/r7/K3NN2 w - - 0 1", "a1a2", DRAW),
    ] {
        let (game, mut engine) = (game(fen), Engine::new());
        engine.tablebases = Some(tablebases.clone());
        let search = engine.run(&job(&game, &[uci(&game, capture)], 6), u64::MAX);
        assert_eq!(
            (search.best().moves[0], search.best().value),
            (uci(&game, capture), value)
        );
        assert!(search.spent.tablebase_hits > 0);
        engine.table.clear();
        assert_eq!(
            engine
                .check(uci(&game, capture), 3, 1)
                .map(|bound| match bound {
                    Bound::AtLeast(value) | Bound::AtMost(value) => value,
                }),
            Some(value)
        );
    }
}
