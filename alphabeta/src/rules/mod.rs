//! The rules that make the search selective, one to a file. Their constants are in `params`.

mod advice;
mod exchange_pruning;
mod futility;
mod history_pruning;
mod internal_reduction;
mod late_move_pruning;
mod late_move_reduction;
mod mate_distance;
mod null_move;
mod probcut;
mod razoring;
mod reverse_futility;
mod sacrifice;
mod singular_extension;
mod tablebase;
mod upcoming_repetition;

pub(crate) use mate_distance::mate_distance_pruning;
pub(crate) use singular_extension::Singularity;
pub(crate) use tablebase::Limits;
