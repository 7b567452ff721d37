//! Vetoes: what the bar is, which move is checked next, and what a verdict changes. Nothing here
//! knows of the move that is played.

mod check;
mod driver;
pub(crate) mod rule;
mod scheduler;
#[cfg(test)]
mod tests;

pub(crate) use check::{Check, Checked};
pub(crate) use driver::Driver;
