//! Output files, which are replaced whole or not at all, and only by a file of their own kind.

use std::fs::{self, File, TryLockError};
use std::io::{self, BufWriter, ErrorKind, Read, Seek, Write};
use std::path::{Path, PathBuf};

use atomic_write_file::AtomicWriteFile;
use same_file::Handle;

/// How much of a file says what it is.
const HEAD_BYTES: u64 = 1024;

/// What a command writes. A file's contents show its kind, since a name or a link can mislead.
#[derive(Clone, Copy, Debug)]
pub struct Kind {
    /// Completes "it exists and is not".
    pub name: &'static str,
    /// Whether a file that is not empty is of this kind.
    pub recognises: fn(File) -> io::Result<bool>,
}

impl Kind {
    /// An HTML page.
    pub const PAGE: Self = Self {
        name: "an HTML page",
        recognises: |file| Ok(is_page(&head(file)?)),
    };
    /// An SVG picture.
    pub const SVG: Self = Self {
        name: "an SVG picture",
        recognises: |file| {
            head(file).map(|text| text.starts_with('<') && text.contains("<svg") && !is_page(&text))
        },
    };
    /// A directed graph for Graphviz.
    pub const DOT: Self = Self {
        name: "a Graphviz graph",
        recognises: |file| Ok(head(file)?.starts_with("digraph")),
    };
    /// A file that the program itself names, in a folder that it has found to be its own.
    pub const OWN: Self = Self {
        name: "the program's own",
        recognises: |_| Ok(true),
    };
}

/// The start of a file, in lower case.
pub fn head(file: impl Read) -> io::Result<String> {
    let mut bytes = Vec::new();
    file.take(HEAD_BYTES).read_to_end(&mut bytes)?;
    let text = encoding_rs::UTF_8.decode(&bytes).0;
    Ok(text.trim_start().to_ascii_lowercase())
}

/// Whether the [`head`] of a file is free of the control characters that binary data has.
pub fn is_text(head: &str) -> bool {
    !head.contains(|letter: char| letter.is_control() && !letter.is_whitespace())
}

fn is_page(head: &str) -> bool {
    head.starts_with('<') && (head.contains("<!doctype html") || head.contains("<html"))
}

#[derive(Clone, Debug)]
enum Place {
    /// A regular file or a free name, with every link followed.
    File(PathBuf),
    /// A terminal, a pipe or a device, which can only be written to as it is.
    Device,
    Stdout,
    Stderr,
}

/// A place that a result can go to. Every error names it.
#[derive(Clone, Debug)]
pub struct Destination {
    name: PathBuf,
    place: Place,
    kind: Kind,
}

impl Destination {
    /// Finds out before the work whether its result can be written, and changes nothing.
    pub fn new(path: &Path, kind: Kind) -> io::Result<Self> {
        let destination = Self {
            name: path.to_owned(),
            place: locate(path).map_err(|error| cannot_write(path, &error))?,
            kind,
        };
        if let Some(file) = destination.file() {
            let checked = ensure_kind(file, kind).and_then(|()| nameless_beside(file));
            checked.map_err(|error| cannot_write(path, &error))?;
        }
        Ok(destination)
    }

    /// Standard output.
    pub fn stdout() -> Self {
        Self {
            name: "standard output".into(),
            place: Place::Stdout,
            kind: Kind::OWN,
        }
    }

    /// The file that will be replaced or made, unless this is a stream.
    pub fn file(&self) -> Option<&Path> {
        match &self.place {
            Place::File(path) => Some(path),
            _ => None,
        }
    }

    /// Puts `contents` in the file's place, with the file's permissions.
    pub fn write(&self, contents: impl AsRef<[u8]>) -> io::Result<()> {
        self.write_with(|file| file.write_all(contents.as_ref()))
    }

    /// Like [`Destination::write`]. If `fill` fails, the file stays as it was.
    pub fn write_with(
        &self,
        fill: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> io::Result<()> {
        let buffered = |file: &mut dyn Write| {
            let mut writer = BufWriter::new(file);
            fill(&mut writer).and_then(|()| writer.flush())
        };
        let written = match self.file() {
            // Somebody may have saved a file there while the work went on.
            Some(path) => ensure_kind(path, self.kind).and_then(|()| {
                let mut draft = AtomicWriteFile::open(path)?;
                buffered(&mut draft).and_then(|()| draft.commit())
            }),
            None => self.stream().and_then(|mut stream| buffered(&mut stream)),
        };
        written.map_err(|error| cannot_write(&self.name, &error))
    }

    /// For a result that comes in pieces over a long time.
    pub fn spool(self) -> io::Result<Spool> {
        let store = match self.file() {
            Some(path) => nameless_beside(path).map(Store::Held),
            None => self.stream().map(Store::Passed),
        };
        Ok(Spool {
            store: store.map_err(|error| cannot_write(&self.name, &error))?,
            destination: self,
        })
    }

    fn stream(&self) -> io::Result<Box<dyn Write>> {
        Ok(match self.place {
            Place::Stdout => Box::new(io::stdout()),
            Place::Stderr => Box::new(io::stderr()),
            _ => Box::new(File::options().write(true).open(&self.name)?),
        })
    }
}

/// A result in the making. A stream gets each piece at once, and a file all of them at the end.
pub struct Spool {
    destination: Destination,
    store: Store,
}

enum Store {
    Held(File),
    Passed(Box<dyn Write>),
    Unread,
}

impl Spool {
    /// Adds a piece. That nobody reads a stream any more is no error.
    pub fn add(&mut self, text: &str) -> io::Result<()> {
        let writer: &mut dyn Write = match &mut self.store {
            Store::Held(file) => file,
            Store::Passed(stream) => stream,
            Store::Unread => return Ok(()),
        };
        match writer.write_all(text.as_bytes()).and(writer.flush()) {
            Err(error) if error.kind() == ErrorKind::BrokenPipe => self.store = Store::Unread,
            written => written.map_err(|error| cannot_write(&self.destination.name, &error))?,
        }
        Ok(())
    }

    /// Whether further pieces would reach anybody.
    pub fn is_wanted(&self) -> bool {
        !matches!(self.store, Store::Unread)
    }

    /// Replaces the file. A spool that is dropped without this leaves no trace.
    pub fn finish(self) -> io::Result<()> {
        let Store::Held(mut held) = self.store else {
            return Ok(());
        };
        self.destination.write_with(|file| {
            held.rewind()?;
            io::copy(&mut held, file).map(drop)
        })
    }
}

/// Refuses a file that is write-protected, or that holds anything of another kind.
pub fn ensure_kind(path: &Path, kind: Kind) -> io::Result<()> {
    if !fs::metadata(path).is_ok_and(|found| found.is_file()) {
        return Ok(());
    }
    let file = File::options().read(true).write(true).open(path)?;
    if file.metadata()?.len() == 0 || (kind.recognises)(file)? {
        return Ok(());
    }
    let cause = format!(
        "it exists and is not {}: name another file, or remove that one",
        kind.name
    );
    Err(io::Error::new(ErrorKind::AlreadyExists, cause))
}

/// Opens or makes a file, and keeps other processes from `guarded` until it is closed.
pub fn lock(path: &Path, guarded: &Path) -> io::Result<File> {
    let file = open_in_place(path)?;
    // Some network file systems have no locks, which is no reason to stop.
    if let Err(TryLockError::WouldBlock) = file.try_lock() {
        let text = format!("another process is writing {}", guarded.display());
        return Err(io::Error::new(ErrorKind::WouldBlock, text));
    }
    Ok(file)
}

/// Opens or makes a file that is read and added to, and never replaced.
pub fn open_in_place(path: &Path) -> io::Result<File> {
    let mut options = File::options();
    options.read(true).write(true).create(true).truncate(false);
    options
        .open(path)
        .map_err(|error| cannot_write(path, &error))
}

/// Tells regular files apart, whatever links and spellings lead to them. Anything else is not
/// opened, since opening a pipe waits for its other end.
pub fn identify(path: &Path) -> Option<Handle> {
    path.is_file().then(|| Handle::from_path(path).ok())?
}

fn locate(path: &Path) -> io::Result<Place> {
    match fs::metadata(path) {
        Ok(found) if found.is_dir() => Err(ErrorKind::IsADirectory.into()),
        Ok(found) if !found.is_file() => Ok(Place::Device),
        // Where `/dev/stdout` leads to a file, the shell has opened it, perhaps to append.
        Ok(_) => Ok(match identify(path) {
            Some(file) if Handle::stdout().is_ok_and(|out| out == file) => Place::Stdout,
            Some(file) if Handle::stderr().is_ok_and(|out| out == file) => Place::Stderr,
            _ => Place::File(path.canonicalize()?),
        }),
        Err(error) if error.kind() == ErrorKind::NotFound => {
            let path = std::path::absolute(path)?;
            let (folder, name) = path.parent().zip(path.file_name()).ok_or(error)?;
            match fs::read_link(&path) {
                Ok(target) => locate(&folder.join(target)),
                Err(_) => Ok(Place::File(folder.canonicalize()?.join(name))),
            }
        }
        Err(error) => Err(error),
    }
}

/// A file on the same disk that goes with the process, however that ends.
fn nameless_beside(path: &Path) -> io::Result<File> {
    tempfile::tempfile_in(path.parent().unwrap_or(path))
}

fn cannot_write(path: &Path, cause: &io::Error) -> io::Error {
    let text = format!("cannot write {}: {cause}", path.display());
    io::Error::new(cause.kind(), text)
}
