//! The catalogue's sizes and checksums against real nets.

use std::path::Path;
use std::{env, fs};

use crate::server::{Reply, Server};
use crate::{Home, STOCKFISH_19_FILE, has, succeeds};

#[test]
#[ignore = "needs TRIBUNE_DATA"]
fn a_maia_is_fetched_in_pieces_and_does_not_become_the_default() {
    let data = env::var_os("TRIBUNE_DATA").expect("TRIBUNE_DATA is set");
    let net = fs::read(Path::new(&data).join("human/maia-1500.pb.gz")).unwrap();
    let server = Server::new(&net, [Reply::Cut(500_000), Reply::Proper]);
    let home = Home::new();
    succeeds(&mut home.get("maia-1500", &server));
    assert_eq!(home.files(), ["maia-1500.pb.gz"]);
    assert_eq!(home.run("isready"), "readyok\n");
    let said = home.run("--weights-file=maia-1500 --search-mode=mcts go nodes 1");
    has(&said, "bestmove e2e4");
}

#[test]
#[ignore = "needs TRIBUNE_STOCKFISH_NETS"]
fn with_no_name_stockfish_19_is_fetched_and_plays_from_then_on() {
    let nets = env::var_os("TRIBUNE_STOCKFISH_NETS").expect("TRIBUNE_STOCKFISH_NETS is set");
    let net = fs::read(Path::new(&nets).join(STOCKFISH_19_FILE)).unwrap();
    let (home, server) = (Home::new(), Server::new(&net, [Reply::Plain(net.len())]));
    let said = succeeds(&mut home.get("", &server));
    has(&said, "EvalFile stockfish-19 and WeightsFile embedded");
    assert_eq!(home.files(), ["EvalFile.default", STOCKFISH_19_FILE]);
    let said = home.run("go depth 3");
    has(&said, "EvalFile is stockfish-19 by default");
    has(&said, "bestmove");
}
