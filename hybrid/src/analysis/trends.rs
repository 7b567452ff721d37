//! How the root's visits were shared out as the search went on.

use std::sync::Arc;

use engine_core::{Game, Move};
use mcts::{Bars, EdgeSet, Tree};
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

use super::notation::san;
use crate::search::Observer;

/// A sample is due when the root's visits have grown by one part in this many.
const GROWTH_PARTS: u64 = 25;

/// One root move's fortunes, with an entry for each of [`SearchTree::timeline`](super::SearchTree::timeline).
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Trend {
    /// The move in UCI notation.
    pub uci: String,
    /// The move in SAN.
    pub san: String,
    /// Its part of the root moves' visits, from 0 to 1.
    pub shares: Vec<f32>,
    /// Whether it stood vetoed.
    pub vetoed: Vec<bool>,
}

struct Sample {
    total: u64,
    /// By edge.
    visits: Vec<u64>,
    vetoed: EdgeSet,
}

impl Sample {
    fn take(tree: &Tree, bars: Option<&Bars>) -> Self {
        Self {
            total: tree.root().visits(),
            visits: tree.root().edges().map(|edge| edge.visits()).collect(),
            vetoed: tree.root().blocked_edges(bars, &[], EdgeSet::default()),
        }
    }
}

#[derive(Default)]
struct Log {
    samples: Vec<Sample>,
    bars: Option<Bars>,
}

/// Watches a search. Its samples grow only with the logarithm of the playouts.
#[derive(Default)]
pub(super) struct Recorder(Mutex<Log>);

impl Recorder {
    pub(super) fn observer(self: Arc<Self>) -> Observer {
        Arc::new(move |tree, bars| {
            let mut log = self.0.lock();
            if log.bars.as_ref() != bars {
                log.bars = bars.cloned();
            }
            let last = log.samples.last().map_or(1, |sample| sample.total);
            if tree.root().visits() > last + last / GROWTH_PARTS {
                log.samples.push(Sample::take(tree, bars));
            }
        })
    }

    /// The bars that last steered the tree.
    pub(super) fn bars(&self) -> Option<Bars> {
        self.0.lock().bars.clone()
    }

    /// The root's visits at each sample, and the trends of the visited moves, most visited first.
    pub(super) fn finish(&self, tree: &Tree, game: &Game) -> (Vec<u64>, Vec<Trend>) {
        let mut log = self.0.lock();
        let end = Sample::take(tree, log.bars.as_ref());
        log.samples.retain(|sample| sample.total < end.total);
        log.samples.push(end);
        let trend = |index: u8, played: Move| {
            let share = |sample: &Sample| {
                let own = sample.visits.get(usize::from(index)).copied().unwrap_or(0);
                own as f32 / sample.visits.iter().sum::<u64>().max(1) as f32
            };
            Trend {
                uci: played.to_uci(game.variant()),
                san: san(game.position(), played),
                shares: log.samples.iter().map(share).collect(),
                vetoed: log
                    .samples
                    .iter()
                    .map(|sample| sample.vetoed.contains(index))
                    .collect(),
            }
        };
        let mut edges: Vec<_> = tree
            .root()
            .edges()
            .filter(|edge| edge.visits() > 0)
            .collect();
        edges.sort_by_cached_key(|edge| std::cmp::Reverse(edge.visits()));
        (
            log.samples.iter().map(|sample| sample.total).collect(),
            edges
                .iter()
                .map(|edge| trend(edge.index, edge.played))
                .collect(),
        )
    }
}
