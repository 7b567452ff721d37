//! The mutator behind every `fuzz_*` test.
//!
//! A test runs a few seeded cases. With `TRIBUNE_FUZZ_SECONDS` it runs for that long, and
//! `TRIBUNE_FUZZ_SEED` chooses other cases.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::{Duration, Instant};

use rand::prelude::*;
use rand_chacha::ChaCha8Rng;

/// Half of the changes fall in this many bytes at the start, where a large file has its structure.
const HEADER_BYTES: usize = 1024;
const LONGEST_PATCH: usize = 48;
const EXTREME_NUMBERS: [&str; 9] = [
    "0",
    "-1",
    "256",
    "65536",
    "4294967295",
    "9223372036854775807",
    "18446744073709551615",
    "1e308",
    "0.0",
];

/// Gives `target` damaged copies of `samples`. It says whether it could use each, and must not panic.
pub fn run(samples: &[impl AsRef<[u8]>], quick_cases: u64, mut target: impl FnMut(&[u8]) -> bool) {
    let setting = |name| {
        std::env::var(name)
            .ok()
            .map(|text| text.parse().expect(name))
    };
    let seed = setting("TRIBUNE_FUZZ_SEED").unwrap_or(0);
    let end =
        setting("TRIBUNE_FUZZ_SECONDS").map(|time| Instant::now() + Duration::from_secs(time));
    let samples: Vec<&[u8]> = samples.iter().map(AsRef::as_ref).collect();
    assert!(
        samples.iter().all(|sample| target(sample)),
        "a sample is refused"
    );

    let random = &mut ChaCha8Rng::seed_from_u64(seed);
    let (mut cases, mut used) = (0, 0);
    while cases < quick_cases || end.is_some_and(|end| Instant::now() < end) {
        let mut bytes = samples[random.random_range(0..samples.len())].to_vec();
        for _ in 0..1 << random.random_range(0..3) {
            let donor = samples[random.random_range(0..samples.len())];
            mutate(&mut bytes, donor, random);
        }
        let Ok(is_used) = catch_unwind(AssertUnwindSafe(|| target(&bytes))) else {
            let start = bytes[..bytes.len().min(8 * HEADER_BYTES)].escape_ascii();
            panic!("case {cases} of seed {seed} failed. It starts: {start}");
        };
        cases += 1;
        used += u64::from(is_used);
    }
    println!("{cases} cases, of which {used} could be used");
    assert!(0 < used && used < cases, "the cases test only one path");
}

fn mutate(bytes: &mut Vec<u8>, donor: &[u8], random: &mut ChaCha8Rng) {
    let reach = if random.random() {
        HEADER_BYTES
    } else {
        usize::MAX
    };
    let at = random.random_range(0..bytes.len().clamp(1, reach));
    let borrowed = &donor[random.random_range(0..donor.len())..];
    let borrowed = &borrowed[..borrowed.len().min(random.random_range(1..=LONGEST_PATCH))];
    let (start, length, patch) = match random.random_range(0..16) {
        0..3 => {
            let flipped = bytes
                .get(at)
                .map(|byte| byte ^ (1 << random.random_range(0..8)));
            (at, 1, flipped.into_iter().collect())
        }
        3..5 => (at, 1, vec![random.random()]),
        5..8 => (at, 1, borrowed[..1].to_vec()),
        8 => (
            at,
            4,
            vec![[0, 0x7f, 0x80, 0xff][random.random_range(0..4)]; 4],
        ),
        9 => (at, borrowed.len(), Vec::new()),
        10 => (at, 0, borrowed.to_vec()),
        11 => (at, bytes.len(), Vec::new()),
        _ => {
            let start = at + bytes[at..].iter().position(u8::is_ascii_digit).unwrap_or(0);
            let digits = bytes[start..]
                .iter()
                .take_while(|byte| byte.is_ascii_digit());
            let number = EXTREME_NUMBERS[random.random_range(0..EXTREME_NUMBERS.len())];
            (start, digits.count(), number.into())
        }
    };
    bytes.splice(start..bytes.len().min(start + length), patch);
}
