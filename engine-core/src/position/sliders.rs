//! Slider attacks by arithmetic, from 4 KiB of masks.
//!
//! shakmaty's magic tables are quicker in a loop, but an NNUE keeps pushing their 700 KiB out of
//! the cache, and then each lookup waits for memory.

use shakmaty::{Bitboard, Square};

/// The squares of one line on either side of a square.
#[derive(Clone, Copy)]
struct Line {
    below: u64,
    above: u64,
}

/// For each square, in one cache line: both diagonals, the file and the rank.
#[repr(align(64))]
struct Lines([[Line; 4]; 64]);

static LINES: Lines = {
    const STEPS: [(i32, i32); 4] = [(1, 1), (-1, 1), (0, 1), (1, 0)];
    let mut lines = [[Line { below: 0, above: 0 }; 4]; 64];
    let mut index = 0;
    while index < 4 * 64 {
        let (square, (files, ranks)) = (index / 4, STEPS[index % 4]);
        lines[square][index % 4] = Line {
            below: ray(square as i32, -files, -ranks),
            above: ray(square as i32, files, ranks),
        };
        index += 1;
    }
    Lines(lines)
};

const fn ray(square: i32, files: i32, ranks: i32) -> u64 {
    let (mut file, mut rank) = (square % 8 + files, square / 8 + ranks);
    let mut squares = 0;
    while (file | rank) & !7 == 0 {
        squares |= 1 << (rank * 8 + file);
        (file, rank) = (file + files, rank + ranks);
    }
    squares
}

impl Line {
    /// Subtracting the nearest blocker below from the blockers above flips just the bits from the
    /// one to the nearest of the others.
    #[inline(always)]
    fn attacks(self, Bitboard(occupied): Bitboard) -> u64 {
        let nearest_below = 1 << 63 >> (self.below & occupied | 1).leading_zeros();
        let above = self.above & occupied;
        (above ^ above.wrapping_sub(nearest_below)) & (self.below | self.above)
    }
}

/// The squares that a bishop attacks.
#[inline(always)]
pub fn bishop(square: Square, occupied: Bitboard) -> Bitboard {
    let [rising, falling, ..] = LINES.0[square as usize];
    Bitboard(rising.attacks(occupied) | falling.attacks(occupied))
}

/// The squares that a rook attacks.
#[inline(always)]
pub fn rook(square: Square, occupied: Bitboard) -> Bitboard {
    let [.., file, rank] = LINES.0[square as usize];
    Bitboard(file.attacks(occupied) | rank.attacks(occupied))
}

/// The squares that a bishop and a rook would attack on an empty board.
#[inline(always)]
pub fn unobstructed(square: Square) -> (Bitboard, Bitboard) {
    let whole = |line: Line| Bitboard(line.below | line.above);
    let [rising, falling, file, rank] = LINES.0[square as usize];
    (whole(rising) | whole(falling), whole(file) | whole(rank))
}

#[cfg(test)]
mod tests {
    use rand::{Rng, SeedableRng};
    use rand_chacha::ChaCha8Rng;
    use shakmaty::attacks::{bishop_attacks, rook_attacks};

    use super::*;

    #[test]
    fn attacks_equal_those_of_shakmaty() {
        let mut random = ChaCha8Rng::seed_from_u64(0);
        for square in Square::ALL {
            let expected = |occupied| {
                (
                    bishop_attacks(square, occupied),
                    rook_attacks(square, occupied),
                )
            };
            assert_eq!(unobstructed(square), expected(Bitboard::EMPTY));
            for round in 0..2000 {
                let occupied =
                    Bitboard((0..round % 5).fold(!0, |bits, _| bits & random.random::<u64>()));
                assert_eq!(
                    (bishop(square, occupied), rook(square, occupied)),
                    expected(occupied)
                );
            }
        }
    }
}
