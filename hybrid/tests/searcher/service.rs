//! The Tokio example, on a port of its own.

#[path = "../../examples/service/server.rs"]
mod server;

use std::net::SocketAddr;
use std::time::Duration;

use hybrid::{Move, SearchMode};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};

use crate::scripted::*;

async fn ask(address: SocketAddr, request: &str) -> TcpStream {
    let mut stream = TcpStream::connect(address).await.unwrap();
    stream
        .write_all(format!("{request}\n").as_bytes())
        .await
        .unwrap();
    stream
}

async fn reply(mut stream: TcpStream) -> String {
    let mut text = String::new();
    let read = tokio::time::timeout(Duration::from_secs(60), stream.read_to_string(&mut text));
    read.await.expect("the searcher comes back").unwrap();
    text
}

#[tokio::test]
async fn callers_that_leave_give_the_only_searcher_back() {
    let (evaluating, mut has_begun) = tokio::sync::mpsc::channel(1);
    let policy = predictor(move |leaf| {
        let _ = evaluating.try_send(());
        Ok(level(leaf, Move::NULL))
    });
    let searcher = small(SearchMode::Hybrid)
        .policy_evaluator(policy)
        .build()
        .unwrap();
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let address = listener.local_addr().unwrap();
    tokio::spawn(server::serve(listener, vec![searcher]));

    let mut callers = Vec::new();
    for _ in 0..64 {
        callers.push(ask(address, &format!("600000 {START}")).await);
    }
    has_begun.recv().await;
    drop(callers);

    let mate = ask(address, "600000 6k1/5ppp/8/8/8/8/8/R3K3 w - - 0 1").await;
    assert_eq!(reply(mate).await, "bestmove a1a8 score mate 1\n");
    assert!(
        reply(ask(address, "5 nonsense").await)
            .await
            .starts_with("error unreadable FEN")
    );
}
