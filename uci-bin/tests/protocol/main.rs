//! The `tribune` binary as GUIs and scripts use it.

mod client;
mod clients;
#[cfg(target_os = "linux")]
mod control_groups;
mod limits;
mod options;
mod positions;
mod random;
#[cfg(target_os = "linux")]
mod resources;
mod session;
#[path = "../support/mod.rs"]
mod support;
mod tools;
