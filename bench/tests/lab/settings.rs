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
