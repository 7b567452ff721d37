use std::fs;

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use shakmaty_syzygy::Syzygy;
use tempfile::TempDir;

use super::tests::{open, random_game, shared_folder};
use super::*;

const POSITIONS: usize = 31_332;

/// A `KQvK.rtbw` in which White wins everywhere, with so many positions in each block of 64 bytes.
/// The word 1 is a win and 0 a loss, so zeros turn the result round. Sparse blocks make it large.
fn queen_table(per_block: usize) -> Vec<u8> {
    let blocks = POSITIONS.div_ceil(per_block);
    let size = |block: usize| per_block.min(POSITIONS - block * per_block);
    let mut file = Chess::TBW.magic.to_vec();
    file.extend([0x31, 0, 0x66, 0x55, 0xee, 0]);
    // White to move: the sizes of a block and a stride, the blocks, and a code of two words.
    file.extend([0, 6, 2, 0]);
    file.extend((blocks as u32).to_le_bytes());
    file.extend([1, 1, 0, 0, 2, 0, 0, 0xf0, 0xff, 4, 0xf0, 0xff]);
    // Black to move always loses.
    file.extend([0x80, 0]);
    for middle in (2..POSITIONS).step_by(4) {
        file.extend(((middle / per_block) as u32).to_le_bytes());
        file.extend(((middle % per_block) as u16).to_le_bytes());
    }
    (0..blocks).for_each(|block| file.extend((size(block) as u16 - 1).to_le_bytes()));
    for block in 0..blocks {
        file.resize(file.len().next_multiple_of(64), 0);
        let ones = (0..size(block)).step_by(8).map(|done| size(block) - done);
        file.extend(ones.map(|ones| (0xff00_u16 >> ones.min(8)) as u8));
    }
    file.resize(file.len().next_multiple_of(64), 0);
    file.extend([0xc5; 16]);
    file
}

fn open_file(name: &str, bytes: &[u8]) -> (TempDir, Tablebases, Vec<String>) {
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join(name), bytes).unwrap();
    let (tables, problems) = open(folder.path());
    (folder, tables, problems)
}

fn probes(tables: &Tablebases) -> Vec<Option<Outcome>> {
    let mut random = ChaCha8Rng::seed_from_u64(1);
    let games = (0..300).map(|_| random_game("KQk", &mut random));
    games.map(|game| tables.probe(game.position())).collect()
}

#[test]
fn a_sound_table_is_used_whether_small_or_large() {
    for per_block in [512, 2] {
        let (_folder, tables, problems) = open_file("KQvK.rtbw", &queen_table(per_block));
        assert_eq!(probes(&tables), [Some(Outcome::Win); 300]);
        assert_eq!([problems, tables.take_problems()], [[""; 0]; 2]);
    }
}

#[test]
fn a_table_that_ends_in_zeros_is_named_and_left_out() {
    for per_block in [512, 2] {
        let mut bytes = queen_table(per_block);
        let kept = bytes.len() - 2000;
        bytes[kept..].fill(0);
        let (_folder, tables, problems) = open_file("KQvK.rtbw", &bytes);
        assert_eq!(probes(&tables), [None; 300]);
        assert!(problems[0].contains("KQvK.rtbw") && problems[0].contains("unfinished"));
    }
}

#[test]
fn zeros_within_a_small_table_are_found_at_the_start() {
    let sound = queen_table(512);
    // In the code, the index and the sizes.
    for start in [20, 20_000, 47_040] {
        let mut bytes = sound.clone();
        bytes[start..start + 16].fill(0);
        let (_folder, tables, problems) = open_file("KQvK.rtbw", &bytes);
        assert_eq!(tables.file_count(), 0, "{start}");
        assert!(problems[0].contains("KQvK.rtbw"));
    }
}

#[test]
fn a_hole_in_a_large_table_is_found_by_the_probe_that_meets_it() {
    let mut bytes = queen_table(2);
    bytes[300_000..600_000].fill(0);
    let (_folder, tables, _) = open_file("KQvK.rtbw", &bytes);
    let outcomes = probes(&tables);
    let sound = outcomes.partition_point(Option::is_some);
    assert!(
        outcomes[..sound]
            .iter()
            .all(|&outcome| outcome == Some(Outcome::Win))
    );
    assert!(sound < 100 && outcomes[sound..].iter().all(Option::is_none));
    let problems = tables.take_problems();
    assert!(problems.len() == 1 && problems[0].contains("KQvK.rtbw"));
    assert_eq!(tables.take_problems(), [""; 0]);
}

#[test]
#[cfg(all(target_os = "linux", target_pointer_width = "64"))]
fn tables_are_mapped_for_random_access() {
    let (folder, tables, _) = open_file("KQvK.rtbw", &queen_table(512));
    probes(&tables);
    let mappings = fs::read_to_string("/proc/self/smaps").unwrap();
    let (_, ours) = mappings
        .split_once(folder.path().to_str().unwrap())
        .unwrap();
    let flags = ours.lines().find(|line| line.starts_with("VmFlags"));
    assert!(flags.unwrap().contains(" rr"), "{flags:?}");
}

#[test]
#[ignore = "needs TRIBUNE_DATA"]
fn zeros_anywhere_in_a_real_table_are_found() {
    let mut random = ChaCha8Rng::seed_from_u64(10);
    let (mut tried, mut missed) = (0, Vec::new());
    for entry in fs::read_dir(shared_folder()).unwrap().map(Result::unwrap) {
        let name = entry.file_name().into_string().unwrap();
        let sound = fs::read(entry.path()).unwrap();
        for length in [512, 4096, sound.len()].repeat(6) {
            let start = random.random_range(4..sound.len() - 16);
            let mut bytes = sound.clone();
            let hole = &mut bytes[start..(start + length).min(sound.len())];
            // Padding, or part of the checksum alone.
            if hole
                .iter()
                .take(sound.len() - 16 - start)
                .all(|&byte| byte == 0)
            {
                continue;
            }
            hole.fill(0);
            tried += 1;
            if open_file(&name, &bytes).1.file_count() > 0 {
                missed.push((name.clone(), start, length));
            }
        }
    }
    assert!(tried > 1000 && missed.is_empty(), "{tried}: {missed:?}");
}

#[test]
fn fuzz_tablebase() {
    let originals = crate::fuzz::Originals(vec![queen_table(512)]);
    let random = &mut ChaCha8Rng::seed_from_u64(1);
    let games = [(); 8].map(|()| random_game("KQk", random));
    crate::fuzz_target!(&originals.samples(), |patch| {
        let (_folder, tables, _) = open_file("KQvK.rtbw", &originals.patched(patch));
        let known = games
            .iter()
            .filter_map(|game| tables.probe(game.position()));
        known.count() == games.len()
    });
}
