use engine_core::Variant;
use serde_json::json;

use crate::{Lab, assert_warns};

#[test]
fn the_three_modes_play_a_round_robin_and_report_their_vetoes() {
    let lab = Lab::new();
    let report = lab.json("ab --work 6000 --playout-cost 12 --hash 1 --games 2 --out run");
    assert_eq!(
        report["rating_list"]["ratings"].as_array().unwrap().len(),
        3
    );
    let count = |seat: usize, key: &str| report["usage"][seat]["vetoes"][key].as_u64().unwrap();
    assert!(count(0, "checks") > 0 && count(0, "playouts") > 0 && count(0, "alphabeta_nodes") > 0);
    assert_eq!(
        [
            count(1, "checks"),
            count(1, "alphabeta_nodes"),
            count(2, "playouts")
        ],
        [0; 3]
    );
    assert!(report["usage"][0]["cpu_seconds"].as_f64().unwrap() > 0.0);
    assert_eq!(
        report["experiment"]["players"][0]["hashes"]["binary"]
            .as_str()
            .unwrap()
            .len(),
        64
    );
    assert_eq!(
        lab.json("rate run/games.pgn")["pairings"],
        report["pairings"]
    );

    let games = lab.games("run");
    assert!(
        games
            .iter()
            .all(|game| game.played().moves()[..8] == games[0].played().moves()[..8])
    );
    assert!(games[0].tags.iter().any(
        |(name, value)| name.starts_with("BlackSettings") && value.contains("SearchMode=mcts")
    ));
    let binary = report["experiment"]["players"][0]["hashes"]["binary"]
        .as_str()
        .unwrap();
    assert!(
        games[0]
            .tags
            .iter()
            .any(|(name, value)| name.starts_with("WhiteHash") && value.starts_with(binary))
    );
    assert_eq!(games[0].tag("CPU"), report["cpus"][0].as_str());

    std::fs::remove_file(lab.path("run/report.html")).unwrap();
    lab.refuses("report run --html run/games.pgn/page.html", "page.html");
    assert!(lab.read("run/report.html").contains("What the vetoes did"));
}

#[test]
fn each_search_gets_its_own_budget_and_the_report_shows_the_trust() {
    let lab = Lab::new();
    let report = lab.json("ab --nodes 600 --playouts 40 --hash 1 --games 2 --out run");
    let figure = |seat: usize, key: &str| report["usage"][seat]["vetoes"][key].as_f64().unwrap();
    let has = |seat, key, budget: f64| {
        (0.7 * budget..=budget).contains(&(figure(seat, key) / figure(seat, "searches")))
    };
    assert!(has(0, "alphabeta_nodes", 600.0) && has(0, "playouts", 40.0));
    assert!(has(1, "playouts", 40.0) && has(2, "alphabeta_nodes", 600.0));
    assert!(figure(0, "trust") > 0.0 && figure(2, "trusting") == 0.0);
    assert!(lab.read("run/report.html").contains("trust in the tree"));
}

#[test]
fn slips_and_unfair_matches_are_refused() {
    let lab = Lab::new();
    for (arguments, cause) in [
        ("ab default VetoMargn=30", "unknown option VetoMargn"),
        ("ab default VetoSchedule=lazzy", "lazzy"),
        ("ab default mtcs", "mtcs"),
        ("ab default name=tight,VetoMargin30", "VetoMargin30"),
        ("ab playout_cost=5 playout_cost=9", "differ in playout_cost"),
        ("ab --each Hsah=1", "Hsah"),
        ("ab default WeightsFile=absent.pb", "absent.pb"),
        ("ab default", "two players"),
        ("ab default Threads=2", "differ in Threads"),
        ("ab default Hash=1", "differ in Hash"),
        ("ab --concurrency 100000", "--oversubscribe"),
        ("ab --playouts 5", "--nodes"),
        ("ab --games 3", "even"),
        ("ab --shard 5/4", "from 1 to N"),
        ("ab --sprt 0,5", "exactly two"),
        ("ab --book absent.epd", "absent.epd"),
        ("tune --spsa no_such", "no tunable"),
        ("tune --sweep VetoMargin=10,x", "VetoMargin"),
    ] {
        lab.refuses(arguments, cause);
    }
    assert!(!lab.path("lab-results").exists());
}

#[test]
fn an_sprt_stops_early_and_stays_stopped() {
    let lab = Lab::new();
    let command = "ab alphabeta,odds=100 alphabeta --nodes 10 --hash 1 --sprt 0,100 --concurrency 1 --out run";
    let report = lab.json(command);
    assert_eq!(report["sprt"]["verdict"]["accepted"], "H1");
    assert_eq!(report["sprt"]["verdict"]["games"], report["games"]);
    assert_eq!(lab.json(command)["games"], report["games"]);
    assert!(lab.read("run/report.html").contains("Log-likelihood ratio"));

    // A pair that was begun before the verdict is played out.
    let (journal, games) = (
        lab.read("run/games.jsonl"),
        report["games"].as_u64().unwrap(),
    );
    let lone =
        journal
            .lines()
            .next()
            .unwrap()
            .replacen("\"index\":0", &format!("\"index\":{games}"), 1);
    lab.write("run/games.jsonl", &format!("{journal}{lone}\n"));
    assert_eq!(lab.json(command)["games"], games + 2);
}

#[test]
fn chess960_is_played_out_and_an_a_a_test_is_pointed_out() {
    let lab = Lab::new();
    let report = lab.json("ab alphabeta alphabeta --nodes 100 --hash 1 --games 2 --chess960 --no-adjudication --out run");
    assert_warns(&report, "A/A");
    assert_eq!(report["pentanomial"], json!([0, 0, 1, 0, 0]));
    for game in lab.games("run") {
        assert!(game.start.variant() == Variant::Chess960 && game.played().ending().is_some());
    }
}

#[test]
fn a_repeating_book_is_warned_of_and_clocks_get_their_odds() {
    let lab = Lab::new();
    lab.write("mate.epd", "6k1/5ppp/8/8/8/8/8/R3K3 w - -");
    let report = lab.json("ab alphabeta,odds=2 alphabeta --tc 40/5+0.1 --time-margin 60000 --games 4 --book mate.epd --out run");
    assert_warns(
        &report,
        "duplicate games, which make the intervals too narrow: 2",
    );
    let game = &lab.games("run")[0];
    assert_eq!(
        ["WhiteLimit", "BlackLimit"].map(|tag| game.tag(tag).unwrap()),
        ["clock 40/10+0.2", "clock 40/5+0.1"]
    );
    assert!(game.main_line.plies[0].comments[0].starts_with("+M1/"));
}

#[test]
fn a_sweep_plays_each_value_and_spsa_resumes_to_the_same_values() {
    let lab = Lab::new();
    let sweep = lab.json(
        "tune --sweep VetoMargin=10,200 --against mcts --nodes 8 --hash 1 --games 2 --out sweep",
    );
    let pairings = sweep["pairings"]
        .as_array()
        .unwrap()
        .iter()
        .map(|pairing| [&pairing["player"], &pairing["opponent"]]);
    assert_eq!(
        pairings.collect::<Vec<_>>(),
        [["VetoMargin=10", "mcts"], ["VetoMargin=200", "mcts"]]
    );

    let command = "tune --spsa tree_share,VetoMargin:0:200:20 --nodes 8 --hash 1 --games 16 --pairs 2 --concurrency 1 --out spsa";
    let tuned = lab.json(command)["tuned"].clone();
    assert_eq!(tuned["iterations"], 4);
    let games = lab.play_of("spsa");
    let journal = lab.read("spsa/games.jsonl");
    lab.write("spsa/games.jsonl", &journal[..journal.len() / 3]);
    assert_eq!(
        (&lab.json(command)["tuned"], lab.play_of("spsa")),
        (&tuned, games)
    );
}

#[test]
fn a_folder_of_version_1_opens() {
    let lab = Lab::new();
    lab.write(
        "experiment.json",
        include_str!("../fixtures/experiment-v1/experiment.json"),
    );
    lab.write(
        "games.jsonl",
        include_str!("../fixtures/experiment-v1/games.jsonl"),
    );
    let report = lab.json("report .");
    assert_eq!((&report["games"], lab.games(".").len()), (&json!(2), 2));
    assert!(report["usage"][0]["vetoes"]["checks"].as_u64().unwrap() > 0);

    lab.write(
        "games.jsonl",
        &lab.read("games.jsonl").replacen('{', "?", 1),
    );
    assert_warns(&lab.json("report ."), "line 1 is damaged");
    lab.write("experiment.json", "{\"version\": 99}");
    lab.refuses("report .", "version 99");
}
