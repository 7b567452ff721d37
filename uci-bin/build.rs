//! Hands the compiler the net that `make EVALFILE=...` names, or an empty file.

use std::path::Path;
use std::{env, fs};

const VARIABLE: &str = "TRIBUNE_EMBED_NET";

fn main() {
    println!("cargo::rerun-if-env-changed={VARIABLE}");
    let copy = Path::new(&env::var_os("OUT_DIR").expect("cargo sets OUT_DIR")).join("net");
    let net = env::var(VARIABLE)
        .ok()
        .filter(|path| !path.is_empty())
        .map(|path| {
            println!("cargo::rerun-if-changed={path}");
            let net = fs::read(&path).unwrap_or_else(|error| panic!("cannot read {path}: {error}"));
            assert!(!net.is_empty(), "{path} is empty");
            net
        });
    fs::write(copy, net.unwrap_or_default()).expect("OUT_DIR is writable");
}
