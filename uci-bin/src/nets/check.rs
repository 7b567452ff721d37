//! Whether a file is the net that it should be.

use std::fs::File;
use std::io;
use std::path::Path;

use hybrid::catalogue::{Entry, Flaw};
use sha2::{Digest, Sha256};

/// By its checksum, or where there is none by loading it, which also checks gzip's own.
pub fn is_sound(entry: &Entry, path: &Path) -> Result<(), Flaw> {
    let Some(expected) = entry.sha256 else {
        return entry.slot.try_load(path);
    };
    let mut hash = Sha256::new();
    File::open(path)
        .and_then(|mut file| io::copy(&mut file, &mut hash))
        .map_err(|error| Flaw {
            cause: format!("it cannot be read: {error}"),
            is_damage: false,
        })?;
    let found = &format!("{:x}", hash.finalize())[..expected.len()];
    if found == expected {
        Ok(())
    } else {
        Err(Flaw {
            cause: format!("its checksum is {found}, and should be {expected}"),
            is_damage: true,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_checksum_may_be_whole_or_its_start() {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, "abc").unwrap();
        let whole = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad";
        for (sum, is_right) in [(whole, true), (&whole[..12], true), (&whole[1..13], false)] {
            let entry = Entry {
                sha256: Some(sum),
                ..hybrid::catalogue::ENTRIES[0]
            };
            assert_eq!(is_sound(&entry, file.path()).is_ok(), is_right, "{sum}");
        }
    }
}
