//! The table of `tribune nets list`.

use std::path::{Path, PathBuf};

use anyhow::Result;
use hybrid::catalogue::{self, ENTRIES, Entry};

pub fn table() -> Result<String> {
    let folder = catalogue::folder()?;
    let mut text = row(["Name", "Option", "Size", "Licence", "Here", "Use"]);
    for entry in ENTRIES {
        text += &row([
            entry.name,
            entry.slot.option(),
            &size(entry),
            entry.licence,
            presence(&folder.join(entry.file)),
            entry.purpose,
        ]);
    }
    Ok(format!("{text}\nNets are kept in {}", folder.display()))
}

fn row([name, option, size, licence, here, purpose]: [&str; 6]) -> String {
    format!("{name:18}  {option:11}  {size:>9}  {licence:10}  {here:4}  {purpose}\n")
}

pub fn size(entry: &Entry) -> String {
    let mib = entry.bytes as f64 / f64::from(1 << 20);
    match entry.sha256 {
        Some(_) => format!("{mib:.1} MiB"),
        None => format!("~{mib:.0} MiB"),
    }
}

/// Where an unfinished download is kept.
pub fn part_of(path: &Path) -> PathBuf {
    path.with_added_extension("part")
}

fn presence(path: &Path) -> &'static str {
    if path.is_file() {
        "yes"
    } else if part_of(path).is_file() {
        "part"
    } else {
        "no"
    }
}
