//! Finding table files, and leaving out the damaged ones.

use std::collections::HashSet;
use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, ErrorKind, Read};
use std::path::Path;

use shakmaty::Chess;
use shakmaty_syzygy::{Syzygy, Tablebase};

/// What a `SyzygyPath` holds.
pub(super) struct Scan {
    pub tables: Tablebase<Chess>,
    pub names: HashSet<OsString>,
    pub problems: Vec<String>,
}

impl Scan {
    pub fn of(paths: &str) -> Self {
        let mut scan = Self {
            tables: empty_tables(),
            names: HashSet::new(),
            problems: Vec::new(),
        };
        if paths != "<empty>" {
            for folder in std::env::split_paths(paths).filter(|part| !part.as_os_str().is_empty()) {
                if let Err(error) = scan.add_folder(&folder) {
                    let problem = format!("cannot use Syzygy folder {folder:?}: {error}");
                    scan.problems.push(problem);
                }
            }
        }
        scan
    }

    fn add_folder(&mut self, folder: &Path) -> io::Result<()> {
        let mut entries = fs::read_dir(folder)?.collect::<io::Result<Vec<_>>>()?;
        entries.sort_by_key(fs::DirEntry::file_name);
        let mut any_table = false;
        for entry in entries {
            let path = entry.path();
            let mut kinds = [Chess::TBW, Chess::TBZ].into_iter();
            let Some(kind) = kinds.find(|kind| path.extension() == Some(kind.ext.as_ref())) else {
                continue;
            };
            any_table = true;
            match self.add_file(&path, kind.magic) {
                Ok(()) => drop(self.names.insert(entry.file_name())),
                Err(error) => {
                    let problem = format!("ignoring Syzygy file {path:?}: {error}");
                    self.problems.push(problem);
                }
            }
        }
        if any_table {
            Ok(())
        } else {
            Err(io::Error::other("it has no .rtbw or .rtbz file"))
        }
    }

    fn add_file(&mut self, path: &Path, magic: [u8; 4]) -> io::Result<()> {
        let metadata = fs::metadata(path)?;
        // Whole 64-byte blocks are followed by a 16-byte checksum.
        if !metadata.is_file() || metadata.len() % 64 != 16 {
            return Err(io::Error::other("it is truncated or corrupt"));
        }
        let mut start = [0; 4];
        File::open(path)?.read_exact(&mut start)?;
        if start != magic {
            return Err(io::Error::other("its header is corrupt"));
        }
        self.tables
            .add_file(path)
            .map_err(|error| match error.kind() {
                ErrorKind::InvalidInput => io::Error::other("its name is not that of an ending"),
                _ => error,
            })
    }
}

/// Mapped files need no system call to read, and do not use up file descriptors.
#[cfg(target_pointer_width = "64")]
fn empty_tables() -> Tablebase<Chess> {
    // SAFETY: the files must not change while mapped, which the manual asks of users.
    unsafe { Tablebase::with_mmap_filesystem() }
}

#[cfg(not(target_pointer_width = "64"))]
fn empty_tables() -> Tablebase<Chess> {
    Tablebase::new()
}
