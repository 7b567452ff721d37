//! The library as an embedder uses it.

mod faults;
mod modes;
mod reference;
mod scripted;
mod vetoes;
