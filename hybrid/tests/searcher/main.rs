//! The library as an embedder uses it.

mod faults;
mod modes;
mod play;
mod reference;
mod reuse;
mod scripted;
mod service;
mod stalls;
mod vetoes;
