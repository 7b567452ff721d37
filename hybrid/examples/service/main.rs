//! A Tokio service with a bounded pool of searchers on one net, which cancels on disconnect.
//!
//! `cargo run --release -p tribune-hybrid --example service -- [PORT] [WEIGHTS_FILE]`
//!
//! A client sends one line, `MILLISECONDS FEN`, keeps its end open, and gets one line back.

mod server;

use hybrid::Searcher;
use tokio::net::TcpListener;

const SEARCHERS: usize = 2;

#[tokio::main]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut arguments = std::env::args().skip(1);
    let port: u16 = arguments.next().map_or(Ok(0), |port| port.parse())?;
    let net = arguments
        .next()
        .map(hybrid::load_weights_file)
        .transpose()?;
    let searchers = (0..SEARCHERS).map(|_| {
        let builder = Searcher::builder().threads(1).hash_mib(32);
        match &net {
            Some(net) => builder.policy_evaluator(net.clone()).build(),
            None => builder.build(),
        }
    });
    let searchers = searchers.collect::<Result<_, _>>()?;

    let listener = TcpListener::bind(("127.0.0.1", port)).await?;
    println!("listening on {}", listener.local_addr()?);
    Ok(server::serve(listener, searchers).await?)
}
