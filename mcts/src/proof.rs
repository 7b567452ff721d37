//! Results that are certain, and what follows from them for the nodes above.

use std::cmp::Reverse;

use engine_core::Wdl;

use crate::NodeView;

/// A result that is certain for the side to move. Draws by repetition or by fifty moves are not
/// among them: they depend on where the root is, so each playout works them out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Proof {
    /// Mates within this many plies.
    Mates(u16),
    /// Is mated within this many plies.
    Mated(u16),
    /// Best play ends in stalemate or in a tablebase draw.
    Draw,
    /// Can force a tablebase win.
    TablebaseWin,
    /// Cannot avoid a tablebase loss.
    TablebaseLoss,
}

impl Proof {
    /// The result as chances.
    #[inline]
    pub fn wdl(self) -> Wdl {
        match self {
            Self::Mates(_) | Self::TablebaseWin => Wdl::WIN,
            Self::Draw => Wdl::DRAW,
            Self::Mated(_) | Self::TablebaseLoss => Wdl::LOSS,
        }
    }
}

/// A proof with its distance, ordered from worst to best for the side to move.
///
/// A tablebase result counts the plies to the position that was probed. Without that, a winner
/// could put off for ever the capture that wins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Certainty {
    Mated(u16),
    Lost(u16),
    Draw,
    Won(Reverse<u16>),
    Mates(Reverse<u16>),
}

impl Certainty {
    const KIND_BITS: u32 = 3;
    const MAX_PLIES: u16 = u16::MAX >> Self::KIND_BITS;

    #[inline]
    pub(crate) fn proof(self) -> Proof {
        match self {
            Self::Mated(plies) => Proof::Mated(plies),
            Self::Lost(_) => Proof::TablebaseLoss,
            Self::Draw => Proof::Draw,
            Self::Won(_) => Proof::TablebaseWin,
            Self::Mates(Reverse(plies)) => Proof::Mates(plies),
        }
    }

    /// What the move that led here is worth to the side that played it.
    pub(crate) fn for_parent(self) -> Self {
        match self {
            Self::Mated(plies) => Self::Mates(Reverse(plies + 1)),
            Self::Lost(plies) => Self::Won(Reverse(plies + 1)),
            Self::Draw => Self::Draw,
            Self::Won(Reverse(plies)) => Self::Lost(plies + 1),
            Self::Mates(Reverse(plies)) => Self::Mated(plies + 1),
        }
    }

    /// Never 0, which stands for no proof.
    pub(crate) fn pack(self) -> u16 {
        let (kind, plies) = match self {
            Self::Mated(plies) => (1, plies),
            Self::Lost(plies) => (2, plies),
            Self::Draw => (3, 0),
            Self::Won(Reverse(plies)) => (4, plies),
            Self::Mates(Reverse(plies)) => (5, plies),
        };
        plies.min(Self::MAX_PLIES) << Self::KIND_BITS | kind
    }

    #[inline]
    pub(crate) fn unpack(bits: u16) -> Option<Self> {
        let plies = bits >> Self::KIND_BITS;
        if bits == 0 {
            return None;
        }
        Some(match bits % (1 << Self::KIND_BITS) {
            1 => Self::Mated(plies),
            2 => Self::Lost(plies),
            3 => Self::Draw,
            4 => Self::Won(Reverse(plies)),
            _ => Self::Mates(Reverse(plies)),
        })
    }
}

/// Records a leaf's result, and proves what follows for its ancestors.
pub(crate) fn prove(leaf: NodeView<'_>, result: Certainty) {
    leaf.node.prove(result);
    for view in leaf.ancestry().skip(1) {
        match from_children(view) {
            Some(result) => view.node.prove(result),
            None => break,
        }
    }
}

/// One winning move proves a win. A draw or a loss needs every move to be proven.
fn from_children(view: NodeView<'_>) -> Option<Certainty> {
    let (mut best, mut proven_moves) = (None, 0);
    for result in view.children().filter_map(|child| child.node.certainty()) {
        best = best.max(Some(result.for_parent()));
        proven_moves += 1;
    }
    best.filter(|&best| best > Certainty::Draw || proven_moves == view.edge_count())
}
