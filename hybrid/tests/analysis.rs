//! The analysis of a position and the review of a game, with a policy that loves one bad move.

use hybrid::analysis::{Analysis, Mark, Request, Review, Standing};
use hybrid::{Game, Limits, Score, SearchMode, Searcher, StopHandle};

#[allow(dead_code)]
#[path = "searcher/scripted.rs"]
mod scripted;

use scripted::{both_colours, favouring, game, small};

/// The queen can take a pawn that is guarded.
const BOARD: &str = "3q2k1/pp3ppp/4p3/3p4/8/4P3/PPP2PPP/3Q2K1 w - - 0 1";
const GRAB: &str = "d1d5";

fn tempted(game: &Game, grab: &str) -> Searcher {
    let policy = favouring(game.position().parse_uci(grab).unwrap());
    small(SearchMode::Hybrid)
        .eval_file("classical")
        .human_evaluator(policy.clone())
        .policy_evaluator(policy)
        .build()
        .unwrap()
}

#[test]
fn a_vetoed_favourite_has_its_refutation_its_loss_and_its_place_in_the_tree() {
    let game = game(BOARD, "");
    let mut request = Request::new(Limits::nodes(400));
    request.tree_nodes = 30;
    request.min_visits = 1;
    let analysis = tempted(&game, GRAB).analyse(&game, &request).unwrap();

    let grab = analysis.candidate(GRAB).unwrap();
    assert_eq!(grab.standing, Standing::Vetoed);
    assert!(grab.examination.as_ref().unwrap().loss_cp.unwrap() > 300);
    assert!(grab.refutation.as_ref().unwrap().uci[0].ends_with("d5"));
    assert_eq!(
        analysis
            .candidates
            .iter()
            .filter(|each| each.examination.is_some())
            .count(),
        8
    );

    let tree = analysis.tree.as_ref().unwrap();
    assert!(tree.nodes.len() <= 30 && tree.min_visits > 1);
    for (index, node) in tree.nodes.iter().enumerate().skip(1) {
        assert!(node.visits >= tree.min_visits && node.parent < Some(index));
    }
    let trend = tree.trends.iter().find(|trend| trend.uci == GRAB).unwrap();
    assert_eq!(tree.timeline.last(), Some(&400));
    assert_eq!(trend.vetoed.last(), Some(&true));
    assert!(trend.shares[0] > trend.shares[tree.timeline.len() - 1]);

    let read: Analysis = serde_json::from_str(&serde_json::to_string(&analysis).unwrap()).unwrap();
    assert_eq!(
        (read.candidates, read.tree),
        (analysis.candidates, analysis.tree)
    );
}

#[test]
fn a_sprung_trap_is_a_blunder_for_either_colour() {
    for ((mut game, grab), sign) in both_colours(BOARD, GRAB).into_iter().zip([-1, 1]) {
        let mut searcher = tempted(&game, &grab.to_string());
        game.play(grab).unwrap();
        let review = searcher.review(&game, Limits::nodes(50)).unwrap();
        let [judged] = &review.moves[..] else {
            panic!("{review:?}")
        };
        assert_eq!(judged.mark, Some(Mark::Blunder));
        assert!(matches!(judged.score_after, Score::Centipawns(white) if white * sign > 300));
        assert!(matches!(judged.traps[0].score, Score::Centipawns(white) if white * sign > 300));
        assert_eq!(judged.traps[0].line.uci[0], grab.to_string());
        assert!(judged.refutation.as_ref().unwrap().san.contains('x'));
        let json = serde_json::to_string(&review).unwrap();
        assert_eq!(serde_json::from_str::<Review>(&json).unwrap(), review);
    }
}

#[test]
fn a_stopped_review_holds_only_finished_moves() {
    let game = game(BOARD, "h2h3 h7h6 a2a3");
    let stop = StopHandle::new();
    let mut searcher = small(SearchMode::Hybrid).build().unwrap();
    let review = searcher
        .review_with(&game, 0, Limits::nodes(1), &stop, |_| stop.stop())
        .unwrap();
    assert_eq!(
        review
            .moves
            .iter()
            .map(|judged| judged.san.as_str())
            .collect::<Vec<_>>(),
        ["a3"]
    );
}

#[test]
fn playing_options_are_set_aside() {
    let (start, played) = (game(BOARD, ""), game(BOARD, GRAB));
    let review = |searcher: &mut Searcher| {
        let analysis = searcher.analyse(&start, &Request::new(Limits::nodes(20)));
        searcher.new_game();
        let review = searcher.review(&played, Limits::nodes(20));
        (analysis.unwrap().candidates, review.unwrap())
    };
    let plain = review(&mut tempted(&start, GRAB));
    for (name, value) in [
        ("VetoShadow", "true"),
        ("Temperature", "50"),
        ("UCI_LimitStrength", "true"),
    ] {
        let mut searcher = tempted(&start, GRAB);
        searcher.set_option(name, value).unwrap();
        let settings = searcher.settings().clone();
        assert_eq!(review(&mut searcher), plain, "{name}");
        assert_eq!(searcher.settings(), &settings);
    }
}
