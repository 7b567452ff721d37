//! Opening the files, none of which may be another.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

pub fn is_stdin(path: &Path) -> bool {
    path == Path::new("-")
}

pub fn open(path: &Path) -> Result<Box<dyn Read + Send>> {
    if is_stdin(path) {
        return Ok(Box::new(io::stdin()));
    }
    let file = File::open(path).with_context(|| format!("cannot read {}", path.display()))?;
    Ok(Box::new(file))
}

/// Opens the outputs, and empties none of them unless all can be written.
pub fn create<const N: usize>(paths: [Option<&Path>; N]) -> Result<[Option<File>; N]> {
    let failure = |path: &Path| format!("cannot write {}", path.display());
    let mut files = [const { None }; N];
    for (file, path) in files.iter_mut().zip(paths) {
        let Some(path) = path else { continue };
        let opened = File::options()
            .write(true)
            .create(true)
            .truncate(false)
            .open(path);
        *file = Some(opened.with_context(|| failure(path))?);
    }
    for (file, path) in files.iter().flatten().zip(paths.into_iter().flatten()) {
        if file.metadata().is_ok_and(|metadata| metadata.is_file()) {
            file.set_len(0).with_context(|| failure(path))?;
        }
    }
    Ok(files)
}

/// Tells regular files apart, whatever links and spellings lead to them.
#[derive(PartialEq)]
enum Identity {
    #[cfg(unix)]
    Inode(u64, u64),
    Name(PathBuf),
}

/// `None` for a terminal, a pipe or a device, which two streams may well share.
fn identify(path: &Path) -> Option<Identity> {
    match fs::metadata(path) {
        Ok(metadata) if !metadata.is_file() => None,
        #[cfg(unix)]
        Ok(metadata) => {
            use std::os::unix::fs::MetadataExt;
            Some(Identity::Inode(metadata.dev(), metadata.ino()))
        }
        _ => path
            .canonicalize()
            .or_else(|_| std::path::absolute(path))
            .ok()
            .map(Identity::Name),
    }
}

pub fn refuse_clashes(input: &Path, output: Option<&Path>, page: Option<&Path>) -> Result<()> {
    let source = identify(if is_stdin(input) {
        Path::new("/dev/stdin")
    } else {
        input
    });
    let games = identify(output.unwrap_or(Path::new("/dev/stdout")));
    let page = page.and_then(identify);
    if games.is_some() && games == source {
        bail!("the output is the input file, which is never overwritten: name another file");
    }
    if page.is_some() && page == source {
        bail!("--html names the input file, which is never overwritten: name another file");
    }
    if page.is_some() && page == games {
        bail!("--html names the file that the games go to: name another file");
    }
    Ok(())
}
