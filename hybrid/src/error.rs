//! What can go wrong in setting up a search.

use std::path::PathBuf;

/// Why a setting was refused or a search could not start. The searcher stays as it was.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// No option or tunable has this name.
    #[error("unknown option {0}")]
    UnknownOption(String),
    /// The value is not one that the option takes.
    #[error("{name} cannot be '{value}': it takes {expected}")]
    #[non_exhaustive]
    BadValue {
        /// The option.
        name: &'static str,
        /// The value as it was given.
        value: String,
        /// What the option takes.
        expected: String,
    },
    /// A net could not be loaded.
    #[error("{option} {} was not loaded: {cause}", path.display())]
    #[non_exhaustive]
    Net {
        /// `WeightsFile` or `EvalFile`.
        option: &'static str,
        /// The file.
        path: PathBuf,
        /// What is wrong with it.
        cause: String,
    },
    /// `Device` names hardware that cannot be used.
    #[error("Device was not set: {0}")]
    Device(String),
    /// The system would not give the memory that `Hash` asks for.
    #[error("Hash of {0} MiB could not be allocated")]
    Memory(usize),
    /// The system would not start a thread.
    #[error("a search thread could not be started: {0}")]
    Thread(std::io::Error),
}
