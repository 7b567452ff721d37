//! Watching for the zeros that an unfinished download leaves, in files too large to read ahead.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use shakmaty_syzygy::filesystem::{Filesystem, RandomAccessFile, ReadHint};

/// A sound table has zeros only as padding, and its blocks have 1,024 bytes at most.
const HOLE_BYTES: u64 = 4096;
/// So many zeros at either end of a read are worth a look at what surrounds them.
const SUSPICIOUS_BYTES: usize = 4;

/// Gives up a file at the first read that touches a hole, and fails that read.
pub(super) struct HoleWatch {
    files: Box<dyn Filesystem>,
    given_up: Arc<Mutex<GivenUp>>,
}

#[derive(Default)]
struct GivenUp {
    files: Vec<PathBuf>,
    reported: usize,
}

/// The list stays whole even if a thread panics.
fn lock(given_up: &Mutex<GivenUp>) -> MutexGuard<'_, GivenUp> {
    given_up.lock().unwrap_or_else(PoisonError::into_inner)
}

impl HoleWatch {
    pub fn new(files: impl Filesystem + 'static) -> Self {
        Self {
            files: Box::new(files),
            given_up: Arc::default(),
        }
    }

    /// The files given up since the last call.
    pub fn take_given_up(&self) -> Vec<PathBuf> {
        let GivenUp { files, reported } = &mut *lock(&self.given_up);
        files[std::mem::replace(reported, files.len())..].to_vec()
    }
}

impl Filesystem for HoleWatch {
    fn regular_file_size(&self, path: &Path) -> io::Result<u64> {
        self.files.regular_file_size(path)
    }

    fn read_dir(&self, path: &Path) -> io::Result<Vec<PathBuf>> {
        self.files.read_dir(path)
    }

    fn open(&self, path: &Path) -> io::Result<Box<dyn RandomAccessFile>> {
        // A table whose header could not be read is opened again at each probe.
        if lock(&self.given_up).files.iter().any(|file| file == path) {
            return Err(io::ErrorKind::InvalidData.into());
        }
        let file = WatchedFile {
            file: self.files.open(path)?,
            size: self.regular_file_size(path)?,
            path: path.to_owned(),
            has_hole: AtomicBool::new(false),
            given_up: Arc::clone(&self.given_up),
        };
        Ok(Box::new(file))
    }
}

struct WatchedFile {
    file: Box<dyn RandomAccessFile>,
    size: u64,
    path: PathBuf,
    has_hole: AtomicBool,
    given_up: Arc<Mutex<GivenUp>>,
}

impl WatchedFile {
    fn is_in_hole(&self, offset: u64, hint: ReadHint) -> io::Result<bool> {
        let mut zeros = 0;
        // Most zeros are few, and a short look settles it.
        for reach in [32, HOLE_BYTES] {
            let start = offset.saturating_sub(reach);
            let mut around = vec![0; (self.size.min(offset + reach) - start) as usize];
            self.file.read_exact_at(&mut around, start, hint)?;
            let (before, after) = around.split_at((offset - start) as usize);
            zeros = before.iter().rev().take_while(|&&byte| byte == 0).count()
                + after.iter().take_while(|&&byte| byte == 0).count();
            if (zeros as u64) < reach {
                break;
            }
        }
        Ok(zeros as u64 >= HOLE_BYTES)
    }
}

impl RandomAccessFile for WatchedFile {
    fn read_at(&self, buffer: &mut [u8], offset: u64, hint: ReadHint) -> io::Result<usize> {
        let length = self.file.read_at(buffer, offset, hint)?;
        let edge = length.min(SUSPICIOUS_BYTES);
        for start in [0, length - edge] {
            if !self.has_hole.load(Relaxed)
                && buffer[start..start + edge].iter().all(|&byte| byte == 0)
                && self.is_in_hole(self.size.min(offset + start as u64), hint)?
                && !self.has_hole.swap(true, Relaxed)
            {
                lock(&self.given_up).files.push(self.path.clone());
            }
        }
        if self.has_hole.load(Relaxed) {
            return Err(io::ErrorKind::InvalidData.into());
        }
        Ok(length)
    }
}
