//! Vetoes: what the bar is, which move is checked next, and what a verdict changes.

mod candidates;
mod check;
mod driver;
mod guard;
mod margins;
mod scheduler;
#[cfg(test)]
mod tests;
mod variety;

pub(crate) use check::{Check, Checked};
pub(crate) use driver::Driver;
pub(crate) use guard::Clearance;
pub(crate) use margins::is_decided;
