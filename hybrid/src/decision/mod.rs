//! From the two searches' reports to one move, and why. All here is plain data: no tree, no threads.

mod choice;
mod guard;
mod reports;
#[cfg(test)]
mod tests;
mod variety;

pub(crate) use choice::{Case, Decision};
pub(crate) use guard::{Guard, Question};
pub(crate) use reports::{TreeMove, TreeReport};
pub(crate) use variety::Variety;
