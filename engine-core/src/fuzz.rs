//! What the `fuzz_*` tests share.
//!
//! `cargo test` replays each target's samples, whole and cut short, and the inputs in `__fuzz__`
//! beside its file. Under `scripts/fuzz`, bolero runs it with libFuzzer.

use std::path::Path;
use std::{env, fs};

pub use bolero;

const CUTS: usize = 32;

/// A fuzz target, given sound samples and a function of bytes. That says whether it could use
/// them, and must not panic.
#[macro_export]
macro_rules! fuzz_target {
    ($samples:expr, $target:expr $(,)?) => {{
        let target = $crate::fuzz::seeded($samples, $target);
        let target = std::panic::AssertUnwindSafe(std::cell::RefCell::new(target));
        let target = &target;
        $crate::fuzz::bolero::check!()
            .with_iterations(0)
            .for_each(|bytes: &[u8]| {
                target.borrow_mut()(bytes);
            });
    }};
}

/// Replays the samples, and gives them to the fuzzer if there is one.
pub fn seeded<T: FnMut(&[u8]) -> bool>(samples: &[impl AsRef<[u8]>], mut target: T) -> T {
    for (number, sample) in samples.iter().map(AsRef::as_ref).enumerate() {
        assert!(target(sample), "sample {number} is refused");
        for length in (0..sample.len()).step_by(sample.len() / CUTS + 1) {
            target(&sample[..length]);
        }
        if let Some(corpus) = env::var_os("TRIBUNE_FUZZ_CORPUS") {
            let path = Path::new(&corpus).join(format!("sample-{number}"));
            fs::write(path, sample).expect("the corpus is a folder");
        }
    }
    target
}

/// Files too large to be inputs themselves. An input is then a patch: a byte that names the file,
/// and for each change three bytes of offset and a new byte. Three left over give a new length.
pub struct Originals(pub Vec<Vec<u8>>);

impl Originals {
    /// A patch for each file that changes nothing.
    pub fn samples(&self) -> Vec<[u8; 5]> {
        let files = self.0.iter().zip(0..);
        files
            .map(|(file, number)| [number, 0, 0, 0, file[0]])
            .collect()
    }

    /// The file that a patch describes.
    pub fn patched(&self, patch: &[u8]) -> Vec<u8> {
        let (&number, changes) = patch.split_first().unwrap_or((&0, &[]));
        let mut file = self.0[usize::from(number) % self.0.len()].clone();
        let length = file.len();
        let place = |[a, b, c]: [u8; 3]| u32::from_le_bytes([a, b, c, 0]) as usize % length;
        let (changes, rest) = changes.as_chunks();
        for &[a, b, c, byte] in changes {
            file[place([a, b, c])] = byte;
        }
        file.truncate(rest.try_into().map_or(length, place));
        file
    }
}
