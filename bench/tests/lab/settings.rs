//! A setting takes effect or is refused, and its limits are stated.

use crate::Lab;

#[test]
fn a_setting_given_twice_is_refused() {
    let lab = Lab::new();
    for (players, cause) in [
        (
            "mcts alphabeta --each VetoMargin=5 --each vetomargin=9",
            "vetomargin twice",
        ),
        ("mcts,odds=2,odds=3 alphabeta", "odds is set twice"),
        ("mcts,name=a,name=b alphabeta", "name is set twice"),
    ] {
        lab.refuses(&format!("ab {players} --nodes 1 --games 2"), cause);
    }
}

#[test]
fn the_help_states_each_limit_that_a_refusal_names() {
    let lab = Lab::new();
    for (command, flag, value, limit) in [
        ("ab mcts alphabeta", "--sprt", "0,201", "200"),
        (
            "ab mcts alphabeta --sprt-model logistic",
            "--sprt",
            "0,1001",
            "1000",
        ),
        ("ab", "--depth", "201", "200"),
        ("net-speed", "--batch", "4097", "4096"),
        ("datagen alphabeta --out a", "--depth", "65", "64"),
        ("datagen self-play --out a", "--random-plies", "101", "100"),
        ("train nnue a --out b", "--held-out", "51", "50"),
    ] {
        lab.refuses(&format!("{command} {flag} {value}"), limit);
        let help = lab.run(&format!("{command} --help"));
        let (_, entry) = help.split_once(&format!("  {flag} <")).unwrap();
        assert!(
            entry.split("  --").next().unwrap().contains(limit),
            "{flag}"
        );
    }
}

#[test]
fn tables_that_cannot_be_used_stop_a_match() {
    let lab = Lab::new();
    std::fs::create_dir(lab.path("tables")).unwrap();
    lab.write("tables/KQvK.rtbw", "junk");
    lab.refuses(
        "ab SyzygyPath=tables default --nodes 1 --games 2",
        "KQvK.rtbw",
    );
}

#[test]
#[cfg(unix)]
fn a_setting_that_an_external_tribune_refuses_stops_a_match() {
    let lab = Lab::new();
    let mock = r#"
        while read -r command rest; do
            case "$command" in
                uci) echo "id name Tribune 0"; echo "option name EvalFile type string default"; echo uciok ;;
                setoption) echo "info string ERROR EvalFile nope was not loaded" ;;
                isready) echo readyok ;;
                go | quit) exit ;;
            esac
        done"#;
    lab.write("mock.sh", mock);
    lab.refuses(
        "match sh,arg=mock.sh,EvalFile=nope default --nodes 1 --games 2",
        "nope was not loaded",
    );
}

#[test]
#[cfg(unix)]
fn an_external_tribune_is_told_to_take_no_default_net() {
    let lab = Lab::new();
    lab.write("mock.sh", r#"echo "$TRIBUNE_NO_DEFAULT_NETS" > told"#);
    lab.refuses(
        "match sh,arg=mock.sh default --nodes 1 --games 2",
        "does not answer",
    );
    assert_eq!(lab.read("told"), "1\n");
}

#[test]
fn a_fetched_net_plays_only_if_it_is_named_and_is_then_hashed() {
    let lab = Lab::new();
    std::fs::write(lab.path("nn-1a298aa575a0.nnue"), nets::embedded::NNUE).unwrap();
    lab.write("EvalFile.default", "stockfish-19\n");
    let players = "EvalFile=stockfish-19,WeightsFile=embedded default";
    let arguments = format!("match {players} --nodes 1 --games 2 --out run");
    let mut command = lab.program(crate::BINARY, &arguments);
    let output = command.env("TRIBUNE_NETS", lab.path("")).output().unwrap();
    assert!(output.status.success(), "{output:?}");

    let record: serde_json::Value = serde_json::from_str(&lab.read("run/experiment.json")).unwrap();
    let hash = |player: usize, net: &str| record["players"][player]["hashes"][net].as_str();
    assert_eq!(hash(0, "EvalFile").map(str::len), Some(64));
    assert_eq!(hash(0, "WeightsFile"), Some("embedded in the binary"));
    assert_eq!(hash(1, "EvalFile"), Some("embedded in the binary"));
}
