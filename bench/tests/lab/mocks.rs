//! Mock engines, which misbehave or play known moves.

use serde_json::json;

use crate::{Lab, assert_warns};

/// Its argument is what it does when told to go.
const MOCK: &str = r#"
while read -r command rest; do
    case "$command" in
        uci) echo "option name Skill type spin default 1 min 0 max 9"; echo uciok ;;
        isready) echo readyok ;;
        setoption) skill=${rest##* } ;;
        quit) exit ;;
        go) case "$1" in
            crash) echo "out of cheese" >&2; exit 3 ;;
            hang) sleep 600 ;;
            babble) while :; do echo "info depth 1"; done ;;
            replace) echo new >> "$2"; exit 3 ;;
            illegal) echo "bestmove a1a1" ;;
            king) echo "bestmove e1d2" ;;
            skilled) [ "$skill" -ge 5 ] && echo "bestmove h1g2" || echo "bestmove none" ;;
            late) sleep 0.5; echo "bestmove a1a1" ;;
        esac ;;
    esac
done
"#;

fn lab_with_mock() -> Lab {
    let lab = Lab::new();
    lab.write("mock.sh", MOCK);
    // Whoever moves first has to take the queen, which a healthy engine does at once.
    lab.write("book.epd", "7k/7p/8/8/8/8/6q1/7K w - -\n");
    lab
}

#[test]
fn a_faulty_engine_loses_each_game_and_the_match_goes_on() {
    let cases = [
        (
            "crash",
            "--nodes 1",
            "abandoned",
            "crashed (exit status: 3; out of cheese)",
        ),
        (
            "illegal",
            "--nodes 1",
            "illegal move",
            "played the illegal move a1a1",
        ),
        (
            "hang",
            "--nodes 1 --timeout 2",
            "stalled connection",
            "stopped answering",
        ),
        (
            "babble",
            "--nodes 1 --timeout 2",
            "stalled connection",
            "stopped answering",
        ),
        (
            "late",
            "--movetime 1 --time-margin 300",
            "time forfeit",
            "ran out of time",
        ),
    ];
    std::thread::scope(|scope| {
        for (fault, limit, termination, reason) in cases {
            scope.spawn(move || {
                let lab = lab_with_mock();
                let players = format!("sh,arg=mock.sh,arg={fault} SearchMode=alphabeta");
                let report = lab.json(&format!(
                    "match {players} {limit} --book book.epd --games 2 --concurrency 1 --out run"
                ));
                assert_eq!(report["pentanomial"], json!([1, 0, 0, 0, 0]), "{fault}");
                assert_warns(
                    &report,
                    &format!("games that sh forfeited ({termination}): 2"),
                );
                assert_warns(&report, reason);
                assert!(
                    lab.games("run")
                        .iter()
                        .all(|game| game.tag("Termination") == Some(termination))
                );
            });
        }
    });
}

#[test]
fn a_program_and_its_options_are_checked_before_any_game() {
    let lab = lab_with_mock();
    lab.refuses(
        "match sh,arg=mock.sh,Skil=3 default",
        "it has no option Skil",
    );
    lab.refuses("match sh,arg=mock.sh,skill=10 default", "from 0 to 9");
    lab.refuses(
        "match sh,arg=mock.sh default --work 100",
        "only Tribune knows the work limit",
    );
    lab.refuses(
        "match sh,arg=mock.sh default --threads 2",
        "differ in Threads",
    );
    lab.refuses("match true default", "does not answer as a UCI engine");
    lab.refuses("match ./absent default", "cannot find the program");
    assert!(!lab.path("lab-results").exists());
}

#[test]
fn spsa_moves_towards_the_values_that_win() {
    let lab = lab_with_mock();
    lab.write("book.epd", "7k/8/8/8/8/8/6q1/7K w - -");
    let player = "cmd=sh,arg=mock.sh,arg=skilled,Skill=5";
    let report = lab.json(&format!("tune {player} --spsa Skill:0:9:2 --rate 0.05 --nodes 1 --games 12 --pairs 1 --book book.epd"));
    assert!(
        report["tuned"]["parameters"][0]["value"].as_f64().unwrap() > 5.5,
        "{}",
        report["tuned"]
    );
    let tuned = report["tuned"]["player"].as_str().unwrap();
    assert_eq!(
        tuned.rsplit_once('=').unwrap().0,
        "cmd=sh,arg=mock.sh,arg=skilled,Skill"
    );
}

#[test]
fn a_file_that_changes_during_a_match_stops_it() {
    let lab = lab_with_mock();
    lab.write("catalog.net", "old");
    lab.refuses(
        "match sh,arg=mock.sh,arg=replace,arg=catalog.net default --nodes 1 --book book.epd --games 4 --concurrency 1",
        "catalog.net, which sh uses, has changed",
    );
}

#[test]
fn an_external_tribune_is_sent_the_playout_cost() {
    let lab = lab_with_mock();
    let mock = MOCK
        .replace("uci) ", "uci) echo id name Tribune 0; ")
        .replace("setoption) ", "setoption) echo $rest >> heard; ");
    lab.write("mock.sh", &mock);
    let report = lab.json("match sh,arg=mock.sh,arg=illegal default --work 100 --playout-cost 7 --book book.epd --games 2");
    assert_eq!(report["experiment"]["players"][0]["playout_cost"], 7);
    assert!(lab.read("heard").contains("name playout_cost value 7"));
    lab.refuses(
        "match sh,arg=mock.sh,arg=illegal default --work 100",
        "give --playout-cost",
    );
}

#[test]
fn a_suite_is_scored_and_its_reference_is_cached() {
    let lab = lab_with_mock();
    let (one, two) = (
        "6k1/5ppp/8/8/8/8/8/R3K3 w - -",
        "7k/8/8/8/8/8/R7/1R2K3 w - -",
    );
    lab.write(
        "suite.epd",
        &format!("{one} bm Ra8#;\n{one} am Ra8#;\nnonsense\n{two} bm #2;\n"),
    );
    let players = "-p alphabeta -p cmd=sh,arg=mock.sh,arg=king";
    let command = format!(
        "suite suite.epd {players} --depth 8 --hash 1 --loss --reference-depth 8 --cache cache"
    );
    let suite = lab.json(&command)["suites"][0].clone();
    let [strong, weak] = [0, 1].map(|seat| &suite["totals"][seat]);
    assert_eq!(
        [
            &suite["skipped"],
            &strong["solvable"],
            &strong["solved"],
            &weak["solved"]
        ],
        [1, 3, 2, 1]
    );
    assert_eq!(strong["loss"]["mean"], 0.0);
    assert!(weak["extra_loss"]["mean"].as_f64().unwrap() > 0.0);

    let cache_size = || {
        std::fs::read_dir(lab.path("cache"))
            .unwrap()
            .map(|file| file.unwrap().metadata().unwrap().len())
            .sum::<u64>()
    };
    let size = cache_size();
    assert_eq!(
        (&lab.json(&command)["suites"][0], cache_size()),
        (&suite, size)
    );
}
