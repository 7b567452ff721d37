//! Files that survive a crash or a full disk.

use std::fs::File;
use std::io::{BufRead, BufReader, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow};
use engine_core::output::{self, Destination, Kind};
use hybrid::catalogue::{self, Slot};
use serde::Serialize;
use serde_json::Value;
use sha2::{Digest, Sha256};

pub fn open(path: &Path) -> Result<File> {
    File::open(path).with_context(|| format!("cannot open {}", path.display()))
}

/// The file of a net that is given by its path or by its name in the catalogue.
pub fn net(slot: Slot, value: &Path) -> Result<PathBuf> {
    catalogue::locate(slot, value)
        .map_err(|cause| anyhow!("cannot load {}: {cause}", value.display()))
}

pub fn sha256(mut source: impl Read) -> Result<String> {
    let mut hasher = Sha256::new();
    std::io::copy(&mut source, &mut hasher)?;
    Ok(format!("{:x}", hasher.finalize()))
}

pub fn sha256_of(path: &Path) -> Result<String> {
    sha256(open(path)?).with_context(|| format!("cannot read {}", path.display()))
}

/// A short name that only equal values share.
pub fn fingerprint(value: &impl Serialize) -> Result<String> {
    Ok(sha256(serde_json::to_vec(value)?.as_slice())?[..16].to_owned())
}

/// The first setting in which a stored recipe differs from a new one, in words.
pub fn difference(stored: &Value, new: &Value) -> Option<String> {
    let keys = [stored, new].into_iter().filter_map(Value::as_object);
    let mut keys = keys.flat_map(|object| object.keys());
    let key = keys.find(|&key| stored.get(key) != new.get(key))?;
    let [stored, new] = [stored, new].map(|recipe| recipe.get(key).unwrap_or(&Value::Null));
    Some(format!("{} {stored}, not {new}", key.replace('_', "-")))
}

/// Writes a file of a folder that is the lab's own whole, or leaves the old one as it was.
pub fn replace(path: &Path, write: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
    let destination = Destination::new(path, Kind::OWN)?;
    let with_causes = |error| std::io::Error::other(format!("{error:#}"));
    Ok(destination.write_with(|file| write(file).map_err(with_causes))?)
}

/// Writes a file whole, unless another process gets there first.
pub fn create_once(path: &Path, contents: impl AsRef<[u8]>) -> Result<()> {
    let create = || -> Result<File> {
        let folder = path.parent().unwrap_or(Path::new("."));
        let mut draft = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
        draft.write_all(contents.as_ref())?;
        draft.as_file().sync_data()?;
        Ok(draft.persist_noclobber(path)?)
    };
    match create() {
        Err(error) if !path.exists() => {
            Err(error.context(format!("cannot write {}", path.display())))
        }
        _ => Ok(()),
    }
}

/// Visits each complete line with its offset. A last line with no ending is a write that was cut
/// short, or is still going on.
pub fn read_journal(path: &Path, mut visit: impl FnMut(u64, &[u8])) -> Result<()> {
    scan(&open(path)?, &mut visit)
        .map(drop)
        .with_context(|| format!("cannot read {}", path.display()))
}

fn scan(file: &File, visit: &mut dyn FnMut(u64, &[u8])) -> Result<u64> {
    let mut reader = BufReader::new(file);
    let (mut line, mut offset) = (Vec::new(), 0);
    while reader.read_until(b'\n', &mut line)? > 0 && line.ends_with(b"\n") {
        visit(offset, &line);
        offset += line.len() as u64;
        line.clear();
    }
    Ok(offset)
}

/// A file of JSON lines that one process appends to.
pub struct Journal {
    file: File,
    path: PathBuf,
    length: u64,
    /// A file of its own, because on Windows a lock would keep readers out of the journal.
    _lock: File,
}

impl Journal {
    /// Opens or creates a journal, and drops a last line that was cut short.
    pub fn open(path: &Path) -> Result<Self> {
        let lock = output::lock(&path.with_extension("lock"), path)?;
        let file = output::open_in_place(path)?;
        let length = scan(&file, &mut |_, _| {})?;
        file.set_len(length)?;
        Ok(Self {
            file,
            path: path.to_owned(),
            length,
            _lock: lock,
        })
    }

    /// Returns once the entry is on the disk, with its offset.
    pub fn append(&mut self, entry: &impl Serialize) -> Result<u64> {
        let line = serde_json::to_string(entry)? + "\n";
        let offset = self.length;
        let written = self
            .file
            .seek(SeekFrom::Start(offset))
            .and_then(|_| self.file.write_all(line.as_bytes()));
        written
            .and_then(|()| self.file.sync_data())
            .with_context(|| {
                format!(
                    "cannot write {}; once that is mended, the same command resumes",
                    self.path.display()
                )
            })?;
        self.length += line.len() as u64;
        Ok(offset)
    }
}
