//! How every test starts the engine.

use std::ffi::OsStr;
use std::process::Command;

pub const BINARY: &str = env!("CARGO_BIN_EXE_tribune");

/// The engine, or a program that runs it, out of reach of the nets that the developer has fetched.
pub fn command(program: impl AsRef<OsStr>) -> Command {
    let mut command = Command::new(program);
    command.env("TRIBUNE_NO_DEFAULT_NETS", "1");
    command
}
