//! The catalogue's sizes and checksums against real nets.

use std::path::Path;
use std::{env, fs};

use crate::server::{Reply, Server};
use crate::{Home, has, succeeds};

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
#[ignore = "needs TRIBUNE_SF15_NET"]
fn a_stockfish_net_is_fetched_and_made_the_default() {
    let path = env::var_os("TRIBUNE_SF15_NET").expect("TRIBUNE_SF15_NET is set");
    let net = fs::read(path).unwrap();
    let (home, server) = (Home::new(), Server::new(&net, [Reply::Plain(net.len())]));
    succeeds(&mut home.get("stockfish-15.1", &server));
    home.run("nets use stockfish-15.1");
    has(&home.run("go depth 3"), "is stockfish-15.1 by default");
}
