//! `distil`.

use std::fs;
use std::io::{BufRead, BufReader};
use std::process::Stdio;

use crate::{BINARY, Lab};

const DISTIL: &str = "distil --teacher teacher --rounds 2 --size 0.00001 \
    --init-nnue nnue/nnue.safetensors --init-policy policy";

/// With small nets to start from, which keep the rounds quick.
fn lab() -> Lab {
    let lab = Lab::new();
    fs::write(lab.path("teacher"), nets::embedded::NNUE).unwrap();
    lab.run("train nnue --shape layered --width 128 --steps 0 --out nnue");
    lab.run("train policy --width 128 --steps 0 --out policy");
    lab
}

fn kill_at(lab: &Lab, out: &str, stage: &str) {
    let mut command = lab.program(BINARY, &format!("{DISTIL} --out {out}"));
    let mut child = command.stderr(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(child.stderr.as_mut().unwrap()).lines();
    assert!(lines.any(|line| line.unwrap() == stage));
    child.kill().unwrap();
    child.wait().unwrap();
}

fn nets(lab: &Lab, out: &str) -> [Vec<u8>; 2] {
    ["nnue", "policy"].map(|net| lab.bytes(&format!("{out}/{net}.safetensors")))
}

#[test]
fn a_kill_and_the_loss_of_the_data_change_nothing_and_the_loss_of_a_run_is_survived() {
    let lab = lab();
    lab.run(&format!("{DISTIL} --out whole --threads 1"));
    assert!(!lab.path("whole/round-2/data").exists());
    assert!(nets(&lab, "whole")[0] != lab.bytes("whole/round-1/nnue/nnue.safetensors"));

    kill_at(&lab, "cut", "round 2 of 2: training policy");
    let _ = fs::remove_dir_all(lab.path("cut/round-2/data"));
    assert!(!lab.run(&format!("{DISTIL} --out cut")).contains("round 1"));
    assert!(nets(&lab, "cut") == nets(&lab, "whole"));

    kill_at(&lab, "lost", "round 2 of 2: training policy");
    fs::remove_dir_all(lab.path("lost/round-1")).unwrap();
    let said = lab.run(&format!("{DISTIL} --out lost"));
    assert!(said.contains("are finished") && !said.contains("round 1"));
}

#[test]
fn a_stored_run_is_known_and_no_other_folder_is_written_to() {
    let lab = lab();
    let hash = format!(
        "{:x}",
        <sha2::Sha256 as sha2::Digest>::digest(nets::embedded::NNUE)
    );
    let record = include_str!("../fixtures/distil-v1.json").replace("HASH", &hash);
    fs::create_dir(lab.path("stored")).unwrap();
    lab.write("stored/distil.json", &record);
    assert!(!lab.run(&format!("{DISTIL} --out stored")).contains("round"));
    for (arguments, cause) in [
        (&*format!("{DISTIL} --out stored --seed 2"), "seed 1, not 2"),
        (&format!("{DISTIL} --out nnue"), "holds other files"),
        (
            "distil --teacher teacher --out new --init-nnue policy",
            "its net is a sparse",
        ),
        (
            "distil --teacher stored/distil.json --out new",
            "cannot load",
        ),
    ] {
        lab.refuses(arguments, cause);
    }
}
