//! `nets get`, and all that can go wrong with it.

use std::fs;
use std::io::{BufRead, BufReader, Read};
use std::process::{Child, Stdio};

use crossbeam_channel::bounded;

use crate::server::{Reply, Server};
use crate::{Home, POLICY, STOCKFISH_19_FILE, TREE_FILE, TREE_NET, fails, has, succeeds};

const TREE_PART: &str = "t1-256x10-distilled-swa-2432500.pb.gz.part";
const MAIA_PART: &str = "maia-1500.pb.gz.part";
const MAIA_BYTES: usize = 1_258_199;

impl Home {
    #[track_caller]
    fn has_the_tree_net(&self) {
        assert_eq!(self.files(), [TREE_FILE]);
        assert!(fs::read(self.net(TREE_FILE)).unwrap() == POLICY);
    }

    /// These are all the files, and the engine has no net of that name.
    #[track_caller]
    fn lacks(&self, name: &str, files: &[&str]) {
        assert_eq!(self.files(), files);
        let said = fails(&mut self.tribune(&format!("--weights-file={name} isready")));
        has(&said, &format!("`tribune nets get {name}` fetches it"));
    }

    /// The word in the list's column `Here`.
    fn presence(&self, name: &str) -> String {
        let list = self.run("nets list");
        let column = list.find("Here").unwrap();
        let row = list.lines().find(|row| row.starts_with(name)).unwrap();
        row[column..][..4].trim().to_owned()
    }

    /// Starts a run, and returns once it has said this.
    fn start_until(&self, server: &Server, wanted: &str) -> Child {
        let mut command = self.get(TREE_NET, server);
        let command = command.stdout(Stdio::null()).stderr(Stdio::piped());
        let mut child = command.spawn().unwrap();
        let mut lines = BufReader::with_capacity(1, child.stderr.as_mut().unwrap()).lines();
        assert!(lines.any(|line| line.unwrap().starts_with(wanted)));
        child
    }
}

#[test]
fn a_net_is_fetched_once_and_is_then_taken_by_its_name() {
    let (home, server) = (Home::new(), Server::new(POLICY, [Reply::Proper]));
    assert_eq!(home.presence(TREE_NET), "no");
    let said = succeeds(&mut home.get(TREE_NET, &server));
    has(&said, "Set WeightsFile to lc0-t1-256");
    assert_eq!(server.requests(), [(format!("/{TREE_FILE}"), 0)]);
    home.has_the_tree_net();
    assert_eq!(home.presence(TREE_NET), "yes");

    has(&succeeds(&mut home.get(TREE_NET, &server)), "here already");
    assert_eq!(server.requests(), []);
    let said = home.run("--weights-file=Lc0-T1-256 isready");
    has(&said, "WeightsFile is");
    assert_eq!(home.run("isready"), "readyok\n");
}

#[test]
fn a_cut_connection_is_taken_up_again_while_that_helps() {
    let replies = [Reply::Cut(1000), Reply::Cut(500), Reply::Proper];
    let (home, server) = (Home::new(), Server::new(POLICY, replies));
    succeeds(&mut home.get(TREE_NET, &server));
    assert_eq!(server.starts(), [0, 1000, 1500]);
    home.has_the_tree_net();
}

#[test]
fn a_later_run_resumes_and_keeps_the_part_through_a_redirect() {
    let replies = [
        Reply::Cut(70_000),
        Reply::Cut(0),
        Reply::Redirect("/moved"),
        Reply::Proper,
    ];
    let (home, server) = (Home::new(), Server::new(POLICY, replies));
    let said = fails(&mut home.get(TREE_NET, &server));
    has(&said, "the transfer broke");
    has(&said, "the same command resumes");
    assert_eq!(server.starts(), [0, 70_000]);
    home.lacks(TREE_NET, &[TREE_PART]);
    assert_eq!(home.presence(TREE_NET), "part");

    has(&succeeds(&mut home.get(TREE_NET, &server)), "Resuming");
    let paths = [format!("/{TREE_FILE}"), "/moved".to_owned()];
    assert_eq!(server.requests(), paths.map(|path| (path, 70_000)));
    home.has_the_tree_net();
}

#[test]
fn the_next_address_goes_on_where_the_first_gave_out() {
    let (home, first) = (Home::new(), Server::new(POLICY, [Reply::Cut(1000)]));
    let second = Server::new(POLICY, [Reply::Proper]);
    succeeds(home.get(TREE_NET, &first).args(["--mirror", &second.url]));
    assert_eq!(first.starts(), [0, 1000]);
    assert_eq!(second.starts(), [1000]);
    home.has_the_tree_net();
}

#[test]
fn redirects_without_end_are_given_up() {
    let replies = Vec::from_iter((0..50).map(|_| Reply::Redirect("/again")));
    let (home, server) = (Home::new(), Server::new(POLICY, replies));
    has(&fails(&mut home.get(TREE_NET, &server)), "redirects");
    home.lacks(TREE_NET, &[]);
}

#[test]
fn whatever_part_is_there_the_result_is_the_whole_net() {
    let too_long = [POLICY, b"more"].concat();
    for (part, replies, starts) in [
        (&POLICY[..99], vec![Reply::Plain(POLICY.len())], vec![99]),
        (POLICY, vec![Reply::Proper], vec![POLICY.len()]),
        (b"junk", vec![Reply::Proper, Reply::Proper], vec![4, 0]),
        (
            &too_long,
            vec![Reply::Proper, Reply::Proper],
            vec![too_long.len(), 0],
        ),
    ] {
        let (home, server) = (Home::new(), Server::new(POLICY, replies));
        home.place(TREE_PART, part);
        succeeds(&mut home.get(TREE_NET, &server));
        assert_eq!(server.starts(), starts);
        home.has_the_tree_net();
    }
}

#[test]
fn a_wrong_checksum_leaves_nothing() {
    for reply in [Reply::Proper, Reply::Plain(MAIA_BYTES)] {
        let (home, server) = (Home::new(), Server::new(&POLICY[..MAIA_BYTES], [reply]));
        let said = fails(&mut home.get("maia-1500", &server));
        has(&said, "and should be 35ab6f20421d");
        home.lacks("maia-1500", &[]);
    }
}

#[test]
fn another_net_is_refused_though_it_would_load() {
    let replies = [Reply::Proper, Reply::Plain(POLICY.len())];
    let (home, server) = (Home::new(), Server::new(POLICY, replies));
    for cause in ["and should have 1,258,199", "its checksum is"] {
        has(&fails(&mut home.get("maia-1500", &server)), cause);
        home.lacks("maia-1500", &[]);
    }
}

#[test]
fn a_page_does_not_replace_the_part_of_a_net_of_known_size() {
    let replies = [Reply::Plain(5000), Reply::Page(200)];
    let (home, server) = (Home::new(), Server::new(POLICY, replies));
    has(&fails(&mut home.get("maia-1500", &server)), "has 6 bytes");
    home.lacks("maia-1500", &[MAIA_PART]);
    assert!(fs::read(home.net(MAIA_PART)).unwrap() == POLICY[..5000]);
}

#[test]
fn a_login_page_does_not_replace_the_part_of_any_net() {
    let (home, server) = (Home::new(), Server::new(POLICY, [Reply::Login]));
    home.place(TREE_PART, &POLICY[..5000]);
    has(&fails(&mut home.get(TREE_NET, &server)), "a web page");
    assert!(fs::read(home.net(TREE_PART)).unwrap() == POLICY[..5000]);
}

#[test]
fn what_is_no_net_is_not_kept() {
    for (reply, cause) in [
        (Reply::Page(404), "404 Not Found"),
        (Reply::Page(200), "it does not load"),
        (Reply::Plain(POLICY.len() - 1), "it does not load"),
    ] {
        let (home, server) = (Home::new(), Server::new(POLICY, [reply]));
        has(&fails(&mut home.get(TREE_NET, &server)), cause);
        home.lacks(TREE_NET, &[]);
    }
}

#[test]
fn a_damaged_net_is_replaced() {
    let (home, server) = (Home::new(), Server::new(POLICY, [Reply::Proper]));
    home.place(TREE_FILE, &POLICY[..1000]);
    has(&succeeds(&mut home.get(TREE_NET, &server)), "is damaged");
    home.has_the_tree_net();
}

#[test]
fn a_damaged_net_that_would_load_is_out_of_use_though_no_other_comes() {
    let (home, server) = (Home::new(), Server::new(POLICY, [Reply::Page(404)]));
    home.place("maia-1500.pb.gz", POLICY);
    has(
        &fails(&mut home.tribune("nets use maia-1500")),
        "is damaged",
    );
    has(&fails(&mut home.get("maia-1500", &server)), "is damaged");
    home.lacks("maia-1500", &["maia-1500.pb.gz.damaged"]);
}

#[test]
#[cfg(unix)]
fn a_full_disk_is_named_and_the_work_is_kept() {
    let replies = [Reply::Proper, Reply::Proper];
    let (home, server) = (Home::new(), Server::new(POLICY, replies));
    let mut shell = home.program("sh");
    shell
        .args(["-c", "trap '' XFSZ; ulimit -f 100; exec \"$@\"", "sh"])
        .arg(crate::BINARY)
        .args(home.get(TREE_NET, &server).get_args());
    has(&fails(&mut shell), "cannot write");
    home.lacks(TREE_NET, &[TREE_PART]);

    let held = home.net(TREE_PART).metadata().unwrap().len() as usize;
    succeeds(&mut home.get(TREE_NET, &server));
    assert!(held > 0);
    assert_eq!(server.starts(), [0, held]);
    home.has_the_tree_net();
}

#[test]
fn of_two_runs_at_once_one_fetches_and_the_other_waits() {
    let (pause, until) = bounded(0);
    let server = Server::new(POLICY, [Reply::Paused(1000, until)]);
    let home = Home::new();
    let mut first = home.start_until(&server, "Fetching");
    let mut second = home.start_until(&server, "Waiting");
    assert!(!home.net(TREE_FILE).exists());
    drop(pause);
    assert!(first.wait().unwrap().success() && second.wait().unwrap().success());
    let mut said = String::new();
    second.stderr.unwrap().read_to_string(&mut said).unwrap();
    has(&said, "here already");
    assert_eq!(server.starts(), [0]);
    home.has_the_tree_net();
}

#[test]
fn a_run_that_is_killed_leaves_no_net_and_no_lock() {
    let (pause, until) = bounded(0);
    let server = Server::new(POLICY, [Reply::Paused(1000, until), Reply::Proper]);
    let home = Home::new();
    home.place(TREE_PART, &POLICY[..10]);
    let mut run = home.start_until(&server, "Resuming");
    run.kill().unwrap();
    run.wait().unwrap();
    drop(pause);
    home.lacks(TREE_NET, &[TREE_PART]);
    succeeds(&mut home.get(TREE_NET, &server));
    home.has_the_tree_net();
}

#[test]
fn with_no_name_it_asks_for_stockfish_19_and_a_failure_sets_no_default() {
    let (home, server) = (Home::new(), Server::new(POLICY, [Reply::Page(404)]));
    has(&fails(&mut home.get("", &server)), "stockfish-19 was not");
    assert_eq!(server.requests(), [(format!("/{STOCKFISH_19_FILE}"), 0)]);
    assert!(home.files().is_empty());
}

#[test]
fn an_unknown_name_is_refused_before_anything_is_fetched() {
    let (home, server) = (Home::new(), Server::new(POLICY, []));
    let said = fails(&mut home.get("lc0-t1-256 maia-1550", &server));
    has(&said, "no net is called maia-1550");
    assert_eq!(server.requests(), []);
}
