//! The pool, and the handling of one connection.

use std::error::Error;
use std::io;
use std::sync::Arc;
use std::time::Duration;

use hybrid::{Game, Limits, Outcome, Searcher, StopHandle};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::{Mutex, Semaphore, mpsc};

const MAX_CONNECTIONS: usize = 256;
const MAX_REQUEST_BYTES: u64 = 256;
const REQUEST_PATIENCE: Duration = Duration::from_secs(10);
const LONGEST_SEARCH: Duration = Duration::from_secs(600);

type Failure = Box<dyn Error + Send + Sync>;

/// The searchers that are free. Callers wait for one in the order in which they came.
struct Pool {
    free: Mutex<mpsc::UnboundedReceiver<Searcher>>,
    returns: mpsc::UnboundedSender<Searcher>,
}

/// Dropping a future does not end its blocking task, so this does.
struct StopOnDrop(StopHandle);

impl Drop for StopOnDrop {
    fn drop(&mut self) {
        self.0.stop();
    }
}

impl Pool {
    fn new(searchers: Vec<Searcher>) -> Self {
        let (returns, free) = mpsc::unbounded_channel();
        for searcher in searchers {
            let _ = returns.send(searcher);
        }
        Self {
            free: Mutex::new(free),
            returns,
        }
    }

    /// If this future is dropped, the search stops and its searcher still comes back.
    async fn search(&self, game: Game, limits: Limits) -> Result<Outcome, Failure> {
        let mut searcher = self
            .free
            .lock()
            .await
            .recv()
            .await
            .ok_or("the pool is closed")?;
        let (stop, returns) = (StopHandle::new(), self.returns.clone());
        let _cancel = StopOnDrop(stop.clone());
        let task = tokio::task::spawn_blocking(move || {
            let outcome = searcher.search_with(&game, limits, &stop, |_| {});
            let _ = returns.send(searcher);
            outcome
        });
        Ok(task.await??)
    }
}

/// Answers connections until the listener fails.
pub async fn serve(listener: TcpListener, searchers: Vec<Searcher>) -> io::Result<()> {
    let pool = Arc::new(Pool::new(searchers));
    let places = Arc::new(Semaphore::new(MAX_CONNECTIONS));
    loop {
        let place = places.clone().acquire_owned().await;
        let (stream, _) = listener.accept().await?;
        let pool = pool.clone();
        tokio::spawn(async move {
            // A connection that breaks concerns nobody else.
            let _ = converse(stream, &pool).await;
            drop(place);
        });
    }
}

async fn converse(mut stream: TcpStream, pool: &Pool) -> io::Result<()> {
    let (reader, mut writer) = stream.split();
    let (mut reader, mut request) = (BufReader::new(reader), String::new());
    let mut allowed = (&mut reader).take(MAX_REQUEST_BYTES);
    tokio::time::timeout(REQUEST_PATIENCE, allowed.read_line(&mut request)).await??;

    let mut sink = tokio::io::sink();
    let reply = tokio::select! {
        reply = answer(&request, pool) => reply.unwrap_or_else(|cause| format!("error {cause}")),
        // The client has gone, and the other future is dropped.
        _ = tokio::io::copy(&mut reader, &mut sink) => return Ok(()),
    };
    writer.write_all(format!("{reply}\n").as_bytes()).await
}

async fn answer(request: &str, pool: &Pool) -> Result<String, Failure> {
    let (time, fen) = request.split_once(' ').ok_or("send MILLISECONDS FEN")?;
    let time = Duration::from_millis(time.parse()?).min(LONGEST_SEARCH);
    let outcome = pool
        .search(Game::from_fen(fen)?, Limits::movetime(time))
        .await?;
    let best = outcome.best_move.ok_or("the game is over")?;
    Ok(format!("bestmove {best} score {}", outcome.score))
}
