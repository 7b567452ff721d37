//! `annotate` under signals, a full disk and a second run.

use std::fs;
use std::io::Write;
use std::process::{Child, Output, Stdio};
use std::thread::sleep;
use std::time::{Duration, Instant};

use hybrid::Position;
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::{ANNOTATE, BINARY, Folder, said};

const FLAGS: &str = "-o out.pgn --html page.html";
const GAMES: usize = 6;
const POLL: Duration = Duration::from_millis(2);

/// Random play, which is full of errors to mark. Each game has two stretches.
fn games(seed: u64) -> String {
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    let game = |number| {
        let mut position = Position::default();
        let mut text = format!("[Round \"{number}\"]\n\n");
        for _ in 0..18 {
            if let Some(&played) = position.move_list().choose(&mut random) {
                text += &(position.san(played).unwrap() + " ");
                position.play(played);
            }
        }
        text + "*\n\n"
    };
    (1..=GAMES).map(game).collect()
}

type Results = [Option<String>; 2];

impl Folder {
    fn with_games(has_earlier: bool) -> Self {
        let folder = Self::new();
        if has_earlier {
            folder.annotate(&format!("in.pgn {FLAGS}"));
        }
        folder.write("in.pgn", games(1));
        folder
    }

    fn results(&self) -> Results {
        ["out.pgn", "page.html"].map(|name| fs::read_to_string(self.path(name)).ok())
    }

    /// Runs to the end, and returns what was said.
    #[track_caller]
    fn finish(&self, flags: &str) -> String {
        let said = self.annotate(&format!("in.pgn {FLAGS} {flags}")).1;
        assert!(!self.path("out.pgn.progress").exists());
        said
    }

    fn start(&self, flags: &str) -> Child {
        let mut command = self.program(BINARY, &format!("{ANNOTATE} {flags}"));
        command.stdin(Stdio::piped()).stdout(Stdio::null());
        command.stderr(Stdio::piped()).spawn().unwrap()
    }

    /// A run that has reviewed the first two games, and waits for more on its standard input.
    fn held_run(&self, flags: &str) -> Child {
        let games = self.read("in.pgn");
        let third = games.find("[Round \"3\"]").unwrap();
        let mut child = self.start(&format!("- {FLAGS} {flags}"));
        // The comment fills the reader's buffers, so that it gives up the games before.
        let text = format!(
            "{}[Round \"3\"]\n\n{{{}",
            &games[..third],
            "wait\n".repeat(40_000)
        );
        let input = child.stdin.as_mut().unwrap();
        input.write_all(text.as_bytes()).unwrap();
        let start = Instant::now();
        let progress = || fs::read_to_string(self.path("out.pgn.progress")).unwrap_or_default();
        while progress().matches('\n').count() < 1 + 2 * 2 {
            assert!(start.elapsed().as_secs() < 120, "no work is kept");
            sleep(POLL);
        }
        child
    }

    fn end(&self, mut child: Child, signal: &str) -> Output {
        let _open = child.stdin.take();
        let kill = format!("kill -s {signal} {}", child.id());
        self.program("sh", "-c").arg(kill).output().unwrap();
        child.wait_with_output().unwrap()
    }

    /// Runs under a limit that the shell sets.
    fn limited(&self, limit: &str, flags: &str) -> Output {
        let script = format!("trap '' XFSZ; ulimit {limit}; exec \"$0\" {ANNOTATE} {flags}");
        let mut shell = self.program("sh", "-c");
        shell.args([&script, BINARY]).output().unwrap()
    }
}

fn uninterrupted(folder: &Folder, flags: &str) -> Results {
    let fresh = Folder::new();
    for (name, contents) in folder.contents() {
        if !name.starts_with("out.pgn") {
            fresh.write(&name, contents);
        }
    }
    fresh.finish(flags);
    fresh.results()
}

#[test]
fn kills_at_random_moments_damage_nothing_and_the_resumed_result_is_the_whole_one() {
    let start = Instant::now();
    let whole = uninterrupted(&Folder::with_games(false), "");
    // The clock only spreads the kills over a run. What is asserted holds for any moment.
    let span = start.elapsed();
    let mut random = ChaCha8Rng::seed_from_u64(2);
    for round in 0..6 {
        let folder = Folder::with_games(round % 2 == 0);
        let earlier = folder.results();
        for signal in ["KILL", "INT", "TERM", "KILL"] {
            let threads = random.random_range(1..=2);
            let child = folder.start(&format!("in.pgn {FLAGS} --threads {threads}"));
            sleep(span.mul_f64(random.random_range(0.0..0.5)));
            folder.end(child, signal);
            for (index, now) in folder.results().iter().enumerate() {
                assert!(
                    [&earlier[index], &whole[index]].contains(&now),
                    "round {round}"
                );
            }
        }
        folder.finish("");
        assert!(folder.results() == whole, "round {round}");
    }
}

#[test]
fn a_full_disk_damages_nothing_and_the_resumed_result_is_the_whole_one() {
    let whole = uninterrupted(&Folder::with_games(false), "");
    for has_earlier in [false, true] {
        let folder = Folder::with_games(has_earlier);
        let earlier = folder.results();
        // A limit on file size cuts a write short and fails it, as a full disk does.
        for blocks in [0, 1, 7, 20, 33, 47] {
            let output = folder.limited(&format!("-f {blocks}"), &format!("in.pgn {FLAGS}"));
            assert_eq!(output.status.code(), Some(1), "{blocks}");
            assert!(said(&output).contains("cannot "), "{}", said(&output));
            assert!(folder.results() == earlier, "{blocks}");
        }
        assert!(folder.finish("").contains("from an earlier run"));
        assert!(folder.results() == whole);
        assert_eq!(folder.contents().len(), 3);
    }
}

#[test]
fn a_second_run_is_refused_and_ctrl_c_says_how_to_go_on() {
    let folder = Folder::with_games(true);
    let (earlier, whole) = (folder.results(), uninterrupted(&folder, ""));
    let first = folder.held_run("");
    folder.refuses(&format!("{ANNOTATE} in.pgn {FLAGS}"), "another process");
    let output = folder.end(first, "INT");
    assert_eq!(output.status.code(), Some(130));
    assert!(said(&output).contains("the same command resumes"));
    assert!(folder.results() == earlier);

    folder.write("junk", "Dear club,\n");
    folder.refuses(&format!("{ANNOTATE} junk {FLAGS}"), "holds no games");
    assert!(folder.finish("").contains("Resumed at game 3"));
    assert!(folder.results() == whole);
}

#[test]
fn changed_games_options_or_nets_get_no_stale_work() {
    let folder = Folder::with_games(false);
    let mut net = include_bytes!("../../../nets/embedded/nnue.safetensors").to_vec();
    folder.write("net", &net);
    folder.end(folder.held_run("--eval-file net"), "KILL");
    let progress = folder.read("out.pgn.progress");
    let resume = |flags: &str| {
        let flags = format!("--eval-file net {flags}");
        folder.write("out.pgn.progress", &progress);
        let is_resumed = folder.finish(&flags).contains("from an earlier run");
        assert!(
            folder.results() == uninterrupted(&folder, &flags),
            "{flags}"
        );
        is_resumed
    };

    // An edit of the words or the order keeps the searches, and shows in the result.
    let first_game = games(1).split_inclusive("*\n\n").next().unwrap().to_owned();
    folder.write(
        "in.pgn",
        format!("1. a3 *\n\n{}", first_game.replace("*", "{New.} *")),
    );
    assert!(resume(""));
    assert!(!resume("--nodes 2") && !resume("--veto-margin 20"));
    let middle = net.len() / 2;
    net[middle] ^= 1;
    folder.write("net", &net);
    assert!(!resume(""));

    net[middle] ^= 1;
    folder.write("net", &net);
    folder.write("in.pgn", games(2).split_inclusive("*\n\n").next().unwrap());
    assert!(!resume(""));
}

/// Other systems do not enforce the limit.
#[cfg(target_os = "linux")]
#[test]
fn a_game_of_20_000_plies_fits_in_one_gib() {
    let folder = Folder::new();
    folder.write("in.pgn", "Nf3 Nf6 Ng1 Ng8\n".repeat(5000) + "*\n");
    let output = folder.limited("-v 1048576", "in.pgn --search-mode alphabeta -o out.pgn");
    assert!(output.status.success(), "{}", said(&output));
    assert_eq!(folder.read("out.pgn").matches("[%eval").count(), 20_000);
}
