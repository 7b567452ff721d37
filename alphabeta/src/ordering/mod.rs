//! Move ordering: what is learnt about moves, and the order in which they are tried.

mod history;
mod picker;
mod ranking;
mod threats;

pub(crate) use history::{Continuations, Histories, NO_MOVE, PIECE_SQUARES, nudge, piece_square};
pub(crate) use picker::{Hints, Picker};
pub(crate) use threats::{Checks, Threats, attacking_posts};
