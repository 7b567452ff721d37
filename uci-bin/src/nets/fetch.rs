//! Getting a net into the folder. It grows as a part file, and takes its name only once it is checked.

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};
use engine_core::output;
use hybrid::catalogue::{self, Entry};

use super::transfer::{Client, Failure};
use super::{check, list};
use crate::wording::note;

/// The most requests to one address for one file.
const MAX_ATTEMPTS: usize = 10;

pub struct Fetcher<'a> {
    client: Client,
    mirrors: Vec<&'a str>,
    folder: PathBuf,
    _lock: File,
}

impl<'a> Fetcher<'a> {
    /// Waits for any other run in the folder to end.
    pub fn new(mirrors: &'a [String]) -> Result<Self> {
        let is_https = |url: &String| url.starts_with("https://");
        ensure!(
            mirrors
                .iter()
                .all(|url| is_https(url) || url.starts_with("http://")),
            "--mirror takes an address that starts with https:// or http://"
        );
        let folder = catalogue::folder()?;
        fs::create_dir_all(&folder).with_context(|| format!("cannot make {}", folder.display()))?;
        let lock = output::open_in_place(&folder.join(".lock"))?;
        // Some network file systems have no locks, which is no reason to stop.
        if let Err(TryLockError::WouldBlock) = lock.try_lock() {
            note("Waiting for another `tribune nets get` to end");
            lock.lock()?;
        }
        Ok(Self {
            client: Client::new(mirrors.iter().all(is_https)),
            mirrors: mirrors
                .iter()
                .map(|url| url.trim_end_matches('/'))
                .collect(),
            folder,
            _lock: lock,
        })
    }

    pub fn get(&self, entry: &Entry) -> Result<()> {
        let (name, path) = (entry.name, self.folder.join(entry.file));
        let set_aside = path.with_added_extension("damaged");
        if path.exists() {
            match check::is_sound(entry, &path) {
                Ok(()) => {
                    note(format_args!("{name} is here already"));
                    return Ok(());
                }
                Err(flaw) if flaw.is_damage => {
                    // It may still load, and must not be played with if no sound one comes.
                    fs::rename(&path, &set_aside)
                        .with_context(|| format!("cannot move the damaged {}", path.display()))?;
                    let place = set_aside.display();
                    note(format_args!(
                        "warning: {name} is damaged, and is moved to {place}: {flaw}"
                    ));
                }
                Err(flaw) => bail!("{name} is here, but {flaw}"),
            }
        }
        let part = list::part_of(&path);
        let sources = match &self.mirrors[..] {
            [] => entry.sources,
            mirrors => mirrors,
        };
        if let Err(error) = self.fill_from_any(entry, sources, &part) {
            if length(&part) == 0 {
                let _ = fs::remove_file(&part);
                bail!("{name} was not fetched: {error:#}");
            }
            let part = part.display();
            bail!("{name} was not fetched: {error:#}; the same command resumes from {part}");
        }
        fs::rename(&part, &path).with_context(|| format!("cannot write {}", path.display()))?;
        let _ = fs::remove_file(set_aside);
        note(format_args!("Saved {}", path.display()));
        Ok(())
    }

    fn fill_from_any(&self, entry: &Entry, sources: &[&str], part: &Path) -> Result<()> {
        let mut causes = Vec::new();
        for source in sources {
            let url = format!("{source}/{}", entry.file);
            let (name, size, licence) = (entry.name, list::size(entry), entry.licence);
            note(format_args!(
                "Fetching {name} ({size}, licence {licence}) from {url}"
            ));
            match self.fill(entry, &url, part) {
                Ok(()) => return Ok(()),
                Err(Failure::Remote(cause)) => causes.push(format!("{url}: {cause}")),
                Err(Failure::Unusable(flaw)) => bail!("all of it has come, but {flaw}"),
                Err(Failure::Disk(cause)) => bail!("cannot write {}: {cause}", part.display()),
            }
        }
        Err(anyhow!(causes.join("; ")))
    }

    /// Makes `part` the whole, sound net.
    fn fill(&self, entry: &Entry, url: &str, part: &Path) -> Result<(), Failure> {
        let mut is_pieced = length(part) > 0;
        loop {
            self.complete(entry, url, part)?;
            let cause = match check::is_sound(entry, part) {
                Ok(()) => return Ok(()),
                Err(flaw) if flaw.is_damage => flaw.cause,
                Err(flaw) => return Err(Failure::Unusable(flaw)),
            };
            fs::remove_file(part).map_err(Failure::Disk)?;
            if !std::mem::take(&mut is_pieced) {
                return Err(Failure::Remote(cause));
            }
            note("warning: the part from before was damaged; starting again");
        }
    }

    /// Asks again after a broken transfer, as long as each gets further.
    fn complete(&self, entry: &Entry, url: &str, part: &Path) -> Result<(), Failure> {
        let exact_bytes = entry.sha256.map(|_| entry.bytes);
        let mut attempts = 0;
        loop {
            let before = length(part);
            attempts += 1;
            match self.client.extend(part, url, exact_bytes) {
                Err(Failure::Remote(cause)) if length(part) > before && attempts < MAX_ATTEMPTS => {
                    note(format_args!("warning: {cause}; trying again"));
                }
                outcome => return outcome,
            }
        }
    }
}

fn length(path: &Path) -> u64 {
    path.metadata().map_or(0, |metadata| metadata.len())
}
