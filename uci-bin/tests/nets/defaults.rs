//! Who takes a default net, and who does not.

use std::fs;
use std::io::Write;
use std::process::Stdio;

use crate::{Home, POLICY, STOCKFISH_19_FILE, TREE_FILE, all_said, fails, has, succeeds};

const NNUE: &[u8] = include_bytes!("../../../nets/embedded/nnue.safetensors");
const BY_DEFAULT: &str = "EvalFile is stockfish-19 by default";

impl Home {
    /// The default is the embedded net without its last weights, so that it scores openings differently.
    fn with_default() -> Self {
        let (home, mut net) = (Self::new(), NNUE.to_vec());
        net[NNUE.len() - 2048..].fill(0);
        home.place(STOCKFISH_19_FILE, net);
        home.place("EvalFile.default", "stockfish-19\n");
        home
    }

    /// What the engine says to commands separated by `; `.
    fn converse(&self, commands: &str) -> String {
        let mut command = self.tribune("");
        let command = command.stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut engine = command.spawn().unwrap();
        let mut input = engine.stdin.take().unwrap();
        writeln!(input, "{}", commands.replace("; ", "\n")).unwrap();
        drop(input);
        all_said(&engine.wait_with_output().unwrap())
    }

    /// The static evaluation after these commands.
    fn evaluation(&self, commands: &str) -> String {
        let said = self.converse(&format!("{commands}; eval"));
        assert!(!said.contains("ERROR"), "{said}");
        said.lines().last().unwrap().to_owned()
    }
}

#[test]
fn the_engine_and_the_analysis_commands_use_the_default_and_say_so() {
    let home = Home::with_default();
    let said = home.converse("uci; isready");
    let (greeting, rest) = said.split_once("uciok").unwrap();
    has(greeting, "name EvalFile type string default <empty>");
    has(rest, &format!("info string {BY_DEFAULT}"));
    has(&home.run("analyse e4 --nodes 5"), BY_DEFAULT);
    fs::write(home.0.path().join("in.pgn"), "1. e4 *").unwrap();
    has(&home.run("annotate in.pgn --nodes 5"), BY_DEFAULT);
}

#[test]
fn an_empty_option_means_the_default_and_there_are_ways_back() {
    let (home, embedded) = (Home::with_default(), Home::new().evaluation("isready"));
    let default = home.evaluation("isready");
    assert_ne!(default, embedded);
    let set = |value| format!("setoption name EvalFile value {value}");
    assert_eq!(home.evaluation(&set("stockfish-19")), default);
    assert_eq!(home.evaluation(&set("embedded")), embedded);
    let emptied = format!("{}; {}", set("embedded"), set("<empty>"));
    assert_eq!(home.evaluation(&emptied), default);

    let limited = "setoption name UCI_LimitStrength value true";
    assert_eq!(home.evaluation(limited), embedded);
    let analysing = format!("{limited}; setoption name UCI_AnalyseMode value true");
    assert_eq!(home.evaluation(&analysing), default);

    let mut command = home.tribune("isready");
    let said = succeeds(command.env("TRIBUNE_NO_DEFAULT_NETS", "1"));
    assert_eq!(said, "readyok\n");

    has(&home.run("nets use Embedded"), "EvalFile embedded");
    assert_eq!(home.evaluation("isready"), embedded);
    assert_eq!(home.files(), [STOCKFISH_19_FILE]);
}

#[test]
fn bench_and_genfens_take_no_default() {
    let outputs = [Home::new(), Home::with_default()].map(|home| {
        let bench = home.run("--search-mode=alphabeta bench");
        let (counts, _speed) = bench.rsplit_once(" nodes ").unwrap();
        let mut genfens = home.tribune("");
        counts.to_owned() + &succeeds(genfens.args(["genfens 3 seed 1 book None", "quit"]))
    });
    assert_eq!(outputs[0], outputs[1]);
}

#[test]
fn a_default_that_is_damaged_or_gone_gives_way_to_the_embedded_net() {
    let (home, embedded) = (Home::with_default(), Home::new().evaluation("isready"));
    let goes_on = |warning: &str| {
        has(&home.run("isready"), warning);
        has(&home.run("analyse e4 --nodes 5"), warning);
        assert_eq!(home.evaluation("isready"), embedded);
    };
    home.place(STOCKFISH_19_FILE, &NNUE[..1000]);
    goes_on("`tribune nets get stockfish-19` replaces a damaged file");
    fs::remove_file(home.net(STOCKFISH_19_FILE)).unwrap();
    goes_on("`tribune nets get stockfish-19` fetches it");
    for junk in [&b""[..], b"maia-1500", b"\xff"] {
        home.place("EvalFile.default", junk);
        goes_on("EvalFile.default is ignored");
    }
}

#[test]
fn stored_defaults_are_read_and_a_net_for_a_gpu_is_no_default_on_a_cpu() {
    let home = Home::new();
    home.place(TREE_FILE, POLICY);
    home.place("WeightsFile.default", "lc0-t1-256\n");
    has(&home.run("isready"), "WeightsFile is lc0-t1-256 by default");
    assert_eq!(home.run("--weights-file=embedded isready"), "readyok\n");

    home.place("t1-512x15x8h-distilled-swa-3395000.pb.gz", POLICY);
    has(&home.run("nets use lc0-t1-512"), "no GPU");
    has(&home.run("nets list"), "WeightsFile lc0-t1-512");
    has(&home.run("isready"), "it needs a GPU");
    let named = home.run("--weights-file=lc0-t1-512 isready");
    assert!(named.contains("WeightsFile is") && !named.contains("warning"));
}

#[test]
fn a_name_that_cannot_be_met_is_an_error_with_its_cause() {
    let home = Home::new();
    home.place(TREE_FILE, "junk");
    for (arguments, cause) in [
        ("--eval-file=maia-1500 isready", "a net for WeightsFile"),
        ("--eval-file=stockfish-18 isready", "get stockfish-18`"),
        ("nets use stockfish-18", "get stockfish-18`"),
        ("nets use lc0-t1-256", "it does not load"),
        ("--eval-file=stockfish19 isready", "`tribune nets list`"),
        ("nets use best", "no net is called best"),
    ] {
        has(&fails(&mut home.tribune(arguments)), cause);
    }
    assert_eq!(home.files(), [TREE_FILE]);
}

#[test]
fn a_file_goes_before_a_net_of_its_name() {
    let home = Home::new();
    fs::write(home.0.path().join("maia-1500"), POLICY).unwrap();
    let said = home.run("--weights-file=maia-1500 isready");
    has(&said, "WeightsFile is");
}

#[test]
#[cfg(target_os = "linux")]
fn the_folder_is_the_platforms_and_only_get_makes_it() {
    let home = Home::new();
    let mut list = home.tribune("nets list");
    list.env_remove("TRIBUNE_NETS")
        .env("XDG_DATA_HOME", home.0.path());
    let folder = home.0.path().join("tribune/nets");
    has(&succeeds(&mut list), &format!("in {}", folder.display()));
    assert_eq!(fs::read_dir(&home.0).unwrap().count(), 0);
}
