//! `tribune nets`, against a mirror on the loopback address, and the engine on what it has fetched.

mod defaults;
mod fetching;
mod public;
mod server;
#[path = "../support/mod.rs"]
mod support;

use std::fs;
use std::path::PathBuf;
use std::process::{Command, Output, Stdio};

use server::Server;
use support::BINARY;
use tempfile::TempDir;

/// Its makers publish no checksum, so any net that loads can stand in for it.
const TREE_NET: &str = "lc0-t1-256";
const TREE_FILE: &str = "t1-256x10-distilled-swa-2432500.pb.gz";
const POLICY: &[u8] = include_bytes!("../../../nets/embedded/policy.safetensors");
const STOCKFISH_19_FILE: &str = "nn-1a298aa575a0.nnue";

/// A user's working folder, with the folder of nets in it.
struct Home(TempDir);

impl Home {
    fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    fn net(&self, file: &str) -> PathBuf {
        self.0.path().join("nets").join(file)
    }

    fn place(&self, file: &str, contents: impl AsRef<[u8]>) {
        fs::create_dir_all(self.net("")).unwrap();
        fs::write(self.net(file), contents).unwrap();
    }

    /// The names in the folder of nets, but for the lock.
    fn files(&self) -> Vec<String> {
        let entries = fs::read_dir(self.net("")).into_iter().flatten();
        let names = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap());
        let mut names: Vec<String> = names.filter(|name| name != ".lock").collect();
        names.sort();
        names
    }

    fn program(&self, program: &str) -> Command {
        let mut command = support::command(program);
        command
            .current_dir(&self.0)
            .env("TRIBUNE_NETS", self.net(""))
            .env_remove("TRIBUNE_NO_DEFAULT_NETS")
            .env("NO_PROXY", "*")
            .stdin(Stdio::null());
        command
    }

    fn tribune(&self, arguments: &str) -> Command {
        let mut command = self.program(BINARY);
        command
            .args(["--threads=1", "--hash=1", "--device=cpu"])
            .args(arguments.split_whitespace());
        command
    }

    /// The only way in which tests run `nets get`, so that none reaches the makers' addresses.
    fn get(&self, names: &str, server: &Server) -> Command {
        self.tribune(&format!("nets get {names} --mirror {}", server.url))
    }

    #[track_caller]
    fn run(&self, arguments: &str) -> String {
        succeeds(&mut self.tribune(arguments))
    }
}

fn all_said(output: &Output) -> String {
    String::from_utf8_lossy(&[&output.stderr[..], &output.stdout].concat()).into()
}

#[track_caller]
fn succeeds(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{}", all_said(&output));
    all_said(&output)
}

#[track_caller]
fn fails(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert_eq!(output.status.code(), Some(1), "{}", all_said(&output));
    all_said(&output)
}

#[track_caller]
fn has(text: &str, wanted: &str) {
    assert!(text.contains(wanted), "no {wanted:?} in:\n{text}");
}
