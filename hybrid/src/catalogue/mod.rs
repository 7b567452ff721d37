//! Public nets by name, and where they lie once `tribune nets get` has fetched them.

mod entries;
mod flaw;

use std::path::{Path, PathBuf};
use std::{env, io};

use engine_core::EvaluatorError;
use nets::Device;

pub use entries::ENTRIES;
pub use flaw::Flaw;
pub(crate) use flaw::is_damage;

use crate::{Error, Settings};

/// The value of `EvalFile` or `WeightsFile` that means the net in the program.
pub const EMBEDDED: &str = "embedded";
/// Moves the [`folder`].
pub const FOLDER_VARIABLE: &str = "TRIBUNE_NETS";
/// Unless it is empty, `tribune` uses no net that it was not told to.
pub const NO_DEFAULTS_VARIABLE: &str = "TRIBUNE_NO_DEFAULT_NETS";

/// Which search a net serves.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Slot {
    /// Alpha-beta.
    Eval,
    /// The tree.
    Weights,
}

impl Slot {
    /// Both.
    pub const ALL: [Self; 2] = [Self::Eval, Self::Weights];

    /// The option that names such a net.
    pub fn option(self) -> &'static str {
        match self {
            Self::Eval => "EvalFile",
            Self::Weights => "WeightsFile",
        }
    }
}

/// One public net.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Entry {
    /// What users call it.
    pub name: &'static str,
    /// Which search it serves.
    pub slot: Slot,
    /// Its makers' name for the file, which it keeps in the [`folder`] and on a mirror.
    pub file: &'static str,
    /// The addresses of its makers' folders, in the order in which to try them.
    pub sources: &'static [&'static str],
    /// Exact if there is a checksum, and otherwise a rough figure.
    pub bytes: u64,
    /// The first hex digits of its SHA-256, or all of them.
    pub sha256: Option<&'static str>,
    /// As its makers state it.
    pub licence: &'static str,
    /// What it is good for.
    pub purpose: &'static str,
    /// Whether it is so slow on a CPU that it is no default there.
    pub needs_gpu: bool,
}

/// Names are matched in any letter case.
pub fn find(name: &str) -> Option<&'static Entry> {
    ENTRIES
        .iter()
        .find(|entry| entry.name.eq_ignore_ascii_case(name))
}

/// Whether a name is [`EMBEDDED`], in any letter case.
pub fn is_embedded(name: &str) -> bool {
    name.eq_ignore_ascii_case(EMBEDDED)
}

/// The nets that play best on the `Device` of these settings. On a CPU the tree keeps its embedded
/// net, which makes up in speed for all that Lc0's know. A GPU that is asked for by name must work.
pub fn strongest(settings: &Settings) -> Result<Vec<&'static Entry>, Error> {
    let device = settings.config().device;
    device.probe().map_err(|cause| Error::Device {
        cause: cause.into(),
    })?;
    let for_tree = is_gpu(device).then_some(&entries::LC0_BT4);
    Ok([&entries::STOCKFISH_19]
        .into_iter()
        .chain(for_tree)
        .collect())
}

pub(crate) fn is_gpu(device: Device) -> bool {
    match device {
        Device::Auto => Device::Cuda(0).probe().is_ok(),
        Device::Cpu => false,
        Device::Cuda(_) => device.probe().is_ok(),
    }
}

/// Where fetched nets are kept. It may not exist yet.
pub fn folder() -> io::Result<PathBuf> {
    let chosen = env::var_os(FOLDER_VARIABLE).filter(|path| !path.is_empty());
    chosen
        .map(PathBuf::from)
        .or_else(|| Some(dirs::data_local_dir()?.join("tribune").join("nets")))
        .ok_or_else(|| io::Error::other(format!("there is no data folder: set {FOLDER_VARIABLE}")))
}

/// The file that a value of the slot's option stands for. A file of that name goes before the catalogue.
pub fn locate(slot: Slot, value: &Path) -> Result<PathBuf, EvaluatorError> {
    match value.to_str().and_then(find) {
        Some(entry) if !value.is_file() => entry.fetched_for(slot),
        None if looks_like_a_name(value) && !value.try_exists()? => {
            Err("there is no such file, and `tribune nets list` shows no net of that name".into())
        }
        _ => Ok(value.to_owned()),
    }
}

fn looks_like_a_name(value: &Path) -> bool {
    value.components().count() == 1 && value.extension().is_none()
}

impl Entry {
    /// Its file, if it has been fetched and suits the slot.
    pub fn fetched_for(&self, slot: Slot) -> Result<PathBuf, EvaluatorError> {
        if slot != self.slot {
            return Err(format!("it is a net for {}", self.slot.option()).into());
        }
        let path = folder()?.join(self.file);
        if !path.try_exists()? {
            let (path, name) = (path.display(), self.name);
            return Err(format!("there is no {path}: `tribune nets get {name}` fetches it").into());
        }
        Ok(path)
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    #[test]
    fn entries_are_distinct_and_well_formed() {
        let mut seen = HashSet::from([EMBEDDED, "classical"]);
        for entry in ENTRIES {
            assert!(seen.insert(entry.name) && seen.insert(entry.file));
            assert!(entry.sha256.is_none_or(|sum| seen.insert(sum)));
            assert!(!entry.sources.is_empty());
            for source in entry.sources {
                assert!(source.starts_with("https://") && !source.ends_with('/'));
            }
            if entry.slot == Slot::Eval {
                assert_eq!(entry.file, format!("nn-{}.nnue", entry.sha256.unwrap()));
            }
        }
    }

    #[test]
    fn the_strongest_set_for_a_cpu_is_one_stockfish_net() {
        let mut settings = Settings::default();
        settings.set("Device", "cpu").unwrap();
        let names = strongest(&settings)
            .unwrap()
            .into_iter()
            .map(|entry| entry.name);
        assert_eq!(names.collect::<Vec<_>>(), ["stockfish-19"]);
    }
}
