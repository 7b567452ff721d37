//! Finding table files, and leaving out the damaged ones.

use std::collections::HashSet;
use std::ffi::OsString;
use std::fmt::Display;
use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Seek, SeekFrom};
use std::path::Path;
use std::sync::Arc;

use shakmaty::Chess;
use shakmaty_syzygy::filesystem::{self, Filesystem};
use shakmaty_syzygy::{Syzygy, Tablebase};

use super::holes::HoleWatch;
use super::structure;

/// Files up to this size, which include all with four men, are checked in full.
const SMALL_FILE_BYTES: u64 = 512 << 10;
const CHECKSUM_BYTES: usize = 16;
pub(super) const UNFINISHED: &str = "it has zeros in place of data, like an unfinished download";

/// What a `SyzygyPath` holds.
pub(super) struct Scan {
    pub tables: Tablebase<Chess>,
    pub watch: Arc<HoleWatch>,
    pub names: HashSet<OsString>,
    pub problems: Vec<String>,
}

impl Scan {
    pub fn of(paths: &str) -> Self {
        let watch = Arc::new(HoleWatch::new(filesystem()));
        let mut scan = Self {
            tables: Tablebase::with_filesystem(watch.clone()),
            watch,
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
                Err(error) => self.problems.push(left_out(&path, error)),
            }
        }
        if any_table {
            Ok(())
        } else {
            Err(io::Error::other("it has no .rtbw or .rtbz file"))
        }
    }

    fn add_file(&mut self, path: &Path, magic: [u8; 4]) -> io::Result<()> {
        inspect(path, magic)?;
        self.tables
            .add_file(path)
            .map_err(|error| match error.kind() {
                ErrorKind::InvalidInput => io::Error::other("its name is not that of an ending"),
                _ => error,
            })
    }
}

pub(super) fn left_out(path: &Path, cause: impl Display) -> String {
    format!("ignoring Syzygy file {path:?}: {cause}")
}

/// Reads a small file whole, and only the two ends of a large one.
fn inspect(path: &Path, magic: [u8; 4]) -> io::Result<()> {
    let metadata = fs::metadata(path)?;
    // Whole 64-byte blocks are followed by the checksum.
    if !metadata.is_file() || metadata.len() % 64 != CHECKSUM_BYTES as u64 {
        return Err(io::Error::other("it is truncated or corrupt"));
    }
    let mut file = File::open(path)?;
    let (mut start, mut end) = ([0; 4], [0; 8]);
    file.read_exact(&mut start)?;
    if start != magic {
        return Err(io::Error::other("its header is corrupt"));
    }
    file.seek(SeekFrom::End(-(end.len() as i64)))?;
    file.read_exact(&mut end)?;
    if end == [0; 8] {
        return Err(io::Error::other(UNFINISHED));
    }
    if metadata.len() <= SMALL_FILE_BYTES {
        let bytes = fs::read(path)?;
        let table = &bytes[..bytes.len().saturating_sub(CHECKSUM_BYTES)];
        let name = path.file_stem().unwrap_or_default().to_string_lossy();
        let has_opposed_pawns = name.split('v').all(|side| side.contains('P'));
        if !structure::is_consistent(table, magic == Chess::TBW.magic, has_opposed_pawns) {
            return Err(io::Error::other("its contents are corrupt"));
        }
    }
    Ok(())
}

/// Mapped files need no system call to read, and do not use up file descriptors. Probes jump about,
/// so reading ahead would only push other pages out.
#[cfg(target_pointer_width = "64")]
fn filesystem() -> impl Filesystem {
    // SAFETY: the files must not change while mapped, which the manual asks of users.
    unsafe { filesystem::MmapFilesystem::new() }.with_advise_random(true)
}

#[cfg(not(target_pointer_width = "64"))]
fn filesystem() -> impl Filesystem {
    filesystem::OsFilesystem::new().with_advise_random(true)
}
