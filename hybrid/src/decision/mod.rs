//! From the two searches' reports to one move, and why. All here is plain data: no tree, no threads.

mod blend;
mod choice;
mod guard;
mod reports;
mod strength;
#[cfg(test)]
mod tests;
mod time;
mod trust;
mod variety;

pub(crate) use choice::{Case, Decision};
pub(crate) use guard::{Guard, Question};
pub(crate) use reports::{TreeMove, TreeReport};
pub(crate) use strength::{Grades, Work};
pub use trust::Trust;
pub(crate) use trust::{Grounds, Price};
pub(crate) use variety::Variety;
