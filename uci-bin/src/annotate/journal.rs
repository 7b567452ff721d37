//! The progress file, which keeps the searches of a run that has not ended.
//!
//! After a line with the version, each line is a key, a blank and the review of one stretch as
//! JSON. A key is a hash of all that its review depends on, so stale work is never found. Lines are
//! only added, and one that is damaged is searched again.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use engine_core::output;
use hybrid::analysis::Review;
use hybrid::{Limits, Settings};
use parking_lot::Mutex;
use sha2::{Digest, Sha256};

use super::stretch::Stretch;

const SIGNATURE: &str = "tribune annotate progress, version ";
const VERSION: u32 = 1;

/// What every review of a run depends on.
#[derive(Clone)]
pub struct Recipe(Sha256);

impl Recipe {
    /// `notes` are what the searcher said of the nets and tablebases that it found.
    pub fn new(settings: &Settings, limits: &Limits, notes: &[String]) -> Result<Self> {
        let mut hash = Sha256::new_with_prefix(format!("{limits:?} {notes:?}"));
        // The program stands for its search, its own nets and the form of a review.
        let mut files = vec![std::env::current_exe()?];
        let options = hybrid::options().iter().map(|option| option.name);
        for name in options.chain(hybrid::tunables().iter().map(|tunable| tunable.name)) {
            let value = settings.get(name).unwrap_or_default();
            hash.update(format!("{name} {value:?}"));
            files.extend(name.ends_with("File").then(|| value.into()));
        }
        for path in files.iter().filter(|path| path.is_file()) {
            let read = File::open(path).and_then(|mut file| io::copy(&mut file, &mut hash));
            read.with_context(|| format!("cannot read {}", path.display()))?;
        }
        Ok(Self(hash))
    }

    fn key(
        &self,
        Stretch {
            game,
            skipped,
            ratings,
        }: &Stretch,
    ) -> u128 {
        let (variant, start) = (game.variant(), game.positions()[0].fen());
        let mut hash = self.0.clone();
        hash.update(format!("{variant:?} {start} {skipped} {ratings:?}"));
        for played in game.moves() {
            hash.update(played.to_uci(variant));
        }
        let bytes = hash.finalize();
        u128::from_be_bytes(std::array::from_fn(|index| bytes[index]))
    }
}

pub struct Journal {
    path: PathBuf,
    /// Locked against other runs.
    file: Mutex<File>,
    recipe: Recipe,
    /// Where the reviews of earlier runs start.
    earlier: HashMap<u128, u64>,
}

impl Journal {
    /// Opens or makes the progress file of an output.
    pub fn beside(output: &Path, recipe: Recipe) -> Result<Self> {
        let path = output.with_added_extension("progress");
        let mut journal = Self {
            file: Mutex::new(output::lock(&path, output)?),
            path,
            recipe,
            earlier: HashMap::new(),
        };
        if let Err(error) = journal.index() {
            if journal.length() == 0 {
                journal.remove();
            }
            return Err(error.context(format!("cannot use {}", journal.path.display())));
        }
        Ok(journal)
    }

    fn index(&mut self) -> Result<()> {
        let (file, header) = (self.file.get_mut(), header());
        let mut reader = BufReader::new(&*file);
        let mut line = Vec::new();
        let mut limited = (&mut reader).take(header.len() as u64);
        limited.read_to_end(&mut line)?;
        if !header.as_bytes().starts_with(&line) {
            ensure!(
                line.starts_with(SIGNATURE.as_bytes()),
                "it is not a progress file: move it away, or name another output"
            );
            bail!("it is from another release: finish with that one, or remove the file");
        }
        let mut length = line.len() as u64;
        let missing = &header[line.len()..];
        line.clear();
        while reader.read_until(b'\n', &mut line)? > 0 && line.ends_with(b"\n") {
            let word = line.split(|&byte| byte == b' ').next().unwrap_or_default();
            if let Ok(key) = u128::from_str_radix(&String::from_utf8_lossy(word), 16) {
                self.earlier.insert(key, length + word.len() as u64);
            }
            length += line.len() as u64;
            line.clear();
        }
        // A last line with no ending was cut short.
        file.set_len(length)?;
        Ok(append(file, missing)?)
    }

    /// The review that an earlier run made of a stretch.
    pub fn find(&self, stretch: &Stretch) -> Option<Review> {
        self.read(self.recipe.key(stretch))
    }

    fn read<T: serde::de::DeserializeOwned>(&self, key: u128) -> Option<T> {
        let offset = *self.earlier.get(&key)?;
        let (mut file, mut line) = (self.file.lock(), String::new());
        file.seek(SeekFrom::Start(offset)).ok()?;
        BufReader::new(&*file).read_line(&mut line).ok()?;
        serde_json::from_str(&line).ok()
    }

    pub fn keep(&self, stretch: &Stretch, review: &Review) -> Result<()> {
        let (key, json) = (self.recipe.key(stretch), serde_json::to_string(review)?);
        append(&mut self.file.lock(), &format!("{key:032x} {json}\n"))
            .with_context(|| format!("cannot write {}", self.path.display()))
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn holds_work(&self) -> bool {
        self.length() > header().len() as u64
    }

    /// A file that stays does no harm, so a failure is none.
    pub fn remove(&self) {
        let _ = fs::remove_file(&self.path);
    }

    fn length(&self) -> u64 {
        let metadata = self.file.lock().metadata();
        metadata.map_or(u64::MAX, |metadata| metadata.len())
    }
}

fn header() -> String {
    format!("{SIGNATURE}{VERSION}\n")
}

fn append(file: &mut File, text: &str) -> io::Result<()> {
    file.seek(SeekFrom::End(0))?;
    file.write_all(text.as_bytes())
}

#[cfg(test)]
mod tests {
    use serde_json::Value;

    use super::*;

    const STORED: &str = include_str!("../../tests/fixtures/annotate-v1.progress");

    #[test]
    fn fuzz_progress_file() {
        let folder = tempfile::tempdir().unwrap();
        let [output, path] = ["out.pgn", "out.pgn.progress"].map(|name| folder.path().join(name));
        engine_core::fuzz_target!(&[STORED], |bytes| {
            fs::write(&path, bytes).unwrap();
            let Ok(journal) = Journal::beside(&output, Recipe(Sha256::new())) else {
                assert_eq!(fs::read(&path).unwrap(), bytes);
                return false;
            };
            let keys = journal.earlier.keys();
            keys.filter_map(|&key| journal.read::<Review>(key)).count() > 0
        });
    }

    #[test]
    fn a_progress_file_of_version_1_gives_up_its_reviews() {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join("out.pgn.progress"), STORED).unwrap();
        let journal = Journal::beside(&folder.path().join("out.pgn"), Recipe(Sha256::new()));
        let journal = journal.unwrap();
        let first_moves = STORED.lines().skip(1).map(|line| {
            let key = u128::from_str_radix(&line[..32], 16).unwrap();
            journal.read::<Value>(key).unwrap()["moves"][0]["uci"].clone()
        });
        assert_eq!(first_moves.collect::<Vec<_>>(), ["e2e4", "d2d4"]);
    }
}
