//! An estimate of each search's strength alone, from its evaluator's grade and its work.
//!
//! `docs/hybrid.md` says what the constants were fitted to.

use crate::exam::Grade;

/// Elo for a bit of an evaluator's grade.
const VALUE_BIT: f64 = 310.0;
const POLICY_BIT: f64 = 250.0;
/// A search gains less from each doubling than from the last: what it lacks falls with this power
/// of its work.
const DECAY: f64 = 0.125;

/// One search's strength as its work grows.
struct Curve {
    /// The work at which the curve is anchored.
    work: f64,
    /// The Elo there with an evaluator graded 0.
    elo: f64,
    /// The Elo that endless work would add.
    headroom: f64,
}

const ALPHABETA: Curve = Curve {
    work: 10_000.0,
    elo: 0.0,
    headroom: 1_500.0,
};
const TREE: Curve = Curve {
    work: 2_000.0,
    elo: -630.0,
    headroom: 1_040.0,
};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Grades {
    pub(crate) static_evaluator: Grade,
    pub(crate) net: Grade,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Work {
    pub(crate) nodes: u64,
    pub(crate) playouts: u64,
}

impl Curve {
    fn at(&self, work: u64) -> f64 {
        let lack = libm::pow(work.max(1) as f64 / self.work, -DECAY);
        self.elo + self.headroom * (1.0 - lack)
    }
}

/// The Elo by which the tree alone would lead alpha-beta alone.
pub(super) fn lead(grades: Grades, work: Work) -> f64 {
    let Grades {
        static_evaluator,
        net,
    } = grades;
    let tree = TREE.at(work.playouts) + VALUE_BIT * net.value + POLICY_BIT * net.policy;
    tree - ALPHABETA.at(work.nodes) - VALUE_BIT * static_evaluator.value
}
