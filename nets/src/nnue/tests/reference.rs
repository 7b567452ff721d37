//! Random nets, their files, and a slow evaluation that shares no code with the real one.

use std::collections::HashMap;
use std::io::Write;

use engine_core::shakmaty::attacks::attacks;
use engine_core::{Bitboard, Color, Piece, Position, Role, Square};
use rand::{RngCore, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::nnue::file::{Family, Format, LEB128_MARK};
use crate::nnue::{Network, NnueError, Output};

/// Biases, and weights by output.
type Layer = (Vec<i32>, Vec<i32>);

pub struct RandomNet {
    format: Format,
    biases: Vec<i32>,
    /// The threats' rows, then the men's. So too in `psqt`.
    weights: Vec<i32>,
    psqt: Vec<i32>,
    pub stacks: Vec<[Layer; 3]>,
    threats: HashMap<(Piece, Square, Piece, Square), usize>,
}

pub fn load(bytes: &[u8]) -> Result<Network, NnueError> {
    let mut file = tempfile::NamedTempFile::new().unwrap();
    file.write_all(bytes).unwrap();
    Network::load(file.path())
}

impl RandomNet {
    pub fn new(family: Family, width: usize) -> Self {
        let format = Format { family, width };
        let mut random = ChaCha8Rng::seed_from_u64(width as u64);
        let mut numbers = |count: usize, bits: u32| -> Vec<i32> {
            let next = |_| random.next_u32().cast_signed() >> (32 - bits);
            (0..count).map(next).collect()
        };
        let inputs = format.threat_inputs() + format.man_inputs();
        let mut stack = |_| {
            format.layer_shapes().map(|(inputs, outputs)| {
                let bits = if inputs > 32 { 5 } else { 8 };
                (numbers(outputs, 13), numbers(inputs * outputs, bits))
            })
        };
        Self {
            format,
            stacks: (0..format.stacks()).map(&mut stack).collect(),
            biases: numbers(width, 9),
            weights: numbers(inputs * width, 6),
            psqt: numbers(if format.has_psqt() { inputs * 8 } else { 0 }, 18),
            threats: number_threats(),
        }
    }

    pub fn file(&self, compressed: bool) -> Vec<u8> {
        let format = self.format;
        let version = if format.has_psqt() {
            0x7af3_2f20
        } else {
            0x7af3_2f16
        };
        let mut file = Vec::new();
        let description = i32::from_le_bytes(*b"test");
        let (hash, input_hash) = (format.hash() as i32, format.input_hash() as i32);
        plain::<4>(&mut file, &[version, hash, 4, description, input_hash]);

        let (threats, men) = self.weights.split_at(format.threat_inputs() * format.width);
        let short = if compressed { leb128 } else { plain::<2> };
        let long = if compressed { leb128 } else { plain::<4> };
        short(&mut file, &self.biases);
        plain::<1>(&mut file, threats);
        short(&mut file, men);
        long(&mut file, &self.psqt);
        for stack in &self.stacks {
            plain::<4>(&mut file, &[format.layers_hash() as i32]);
            for (biases, weights) in stack {
                plain::<4>(&mut file, biases);
                plain::<1>(&mut file, weights);
            }
        }
        file
    }

    pub fn output(&self, position: &Position) -> Output {
        let Format { family, width } = self.format;
        let sides = [position.turn(), !position.turn()].map(|side| self.rows(position, side));
        let mut activations = Vec::new();
        for rows in &sides {
            let mut sums = self.biases.clone();
            for row in rows {
                let weights = &self.weights[row * width..];
                sums.iter_mut()
                    .zip(weights)
                    .for_each(|(sum, weight)| *sum += weight);
            }
            let pairs = sums.iter().zip(&sums[width / 2..]);
            let product =
                |top: i32| move |(&a, &b): (&i32, &i32)| a.clamp(0, top) * b.clamp(0, top);
            match family {
                Family::HalfKp => activations.extend(sums.iter().map(|&sum| sum.clamp(0, 127))),
                Family::HalfKa => activations.extend(pairs.map(product(127)).map(|p| p / 128)),
                Family::Threats => activations.extend(pairs.map(product(255)).map(|p| p / 512)),
            }
        }

        let bucket = (position.occupied().count() - 1) / 4 % self.stacks.len();
        let [second, third, last] = &self.stacks[bucket];
        let tail = |inputs: &[i32]| affine(last, &clipped(&affine(third, inputs)))[0];
        let sums = affine(second, &activations);
        if family == Family::HalfKp {
            let positional = tail(&clipped(&sums));
            return Output {
                psqt: 0,
                positional,
            };
        }
        let squared = |&sum: &i32| (i64::from(sum).pow(2) >> 19).min(127) as i32;
        let inputs = Vec::from_iter(sums[..15].iter().map(squared).chain(clipped(&sums[..15])));
        let psqt = |rows: &[usize]| {
            rows.iter()
                .map(|row| self.psqt[row * 8 + bucket])
                .sum::<i32>()
        };
        Output {
            psqt: (psqt(&sides[0]) - psqt(&sides[1])) / 2,
            positional: tail(&inputs) + sums[15] * 9600 / 8128,
        }
    }

    fn rows(&self, position: &Position, side: Color) -> Vec<usize> {
        let family = self.format.family;
        let mirrored = match family {
            Family::HalfKp => side == Color::Black,
            _ => (position.king(side).file() as u8) < 4,
        };
        let seen = |square: Square, mirrored: bool| {
            let square = side.fold_wb(square, square.flip_vertical());
            if mirrored {
                square.flip_horizontal()
            } else {
                square
            }
        };
        let man = |square| {
            let piece = position.piece_at(square).unwrap();
            piece.role.of(Color::from_white(piece.color == side))
        };
        let king = seen(position.king(side), mirrored) as usize;
        let mut rows = Vec::new();
        for from in position.occupied() {
            let (piece, square) = (man(from), seen(from, mirrored) as usize);
            let plane = 2 * (piece.role as usize - 1) + usize::from(piece.color.is_black());
            if family != Family::HalfKp {
                let bucket = 4 * (7 - king / 8) + 7 - king % 8;
                rows.push(self.format.threat_inputs() + 704 * bucket + 64 * plane.min(10) + square);
            } else if piece.role != Role::King {
                rows.push(641 * king + 1 + 64 * plane + square);
            }
            let reach = attacks(from, position.piece_at(from).unwrap(), position.occupied());
            for to in reach & position.occupied() {
                let threat = (piece, seen(from, !mirrored), man(to), seen(to, !mirrored));
                rows.extend(
                    self.threats
                        .get(&threat)
                        .filter(|_| family == Family::Threats),
                );
            }
        }
        rows
    }
}

/// Counts through every threat in the file's order, and keeps those that are ever turned on.
fn number_threats() -> HashMap<(Piece, Square, Piece, Square), usize> {
    let men = Color::ALL.map(|color| Role::ALL.map(|role| role.of(color)));
    let mut all = Vec::new();
    for (&attacker, targets) in men.as_flattened().iter().zip(KNOWN_TARGETS.iter().cycle()) {
        let is_known = |target: &&Piece| targets.contains(target.role.char());
        for &target in men.as_flattened().iter().filter(is_known) {
            let origins = match attacker.role {
                Role::Pawn => !Bitboard::BACKRANKS,
                _ => Bitboard::FULL,
            };
            for from in origins {
                let reach = attacks(from, attacker, Bitboard::EMPTY);
                all.extend(reach.into_iter().map(|to| (attacker, from, target, to)));
            }
        }
    }
    assert_eq!(all.len(), 79_856);
    let numbered = all.into_iter().zip(0..);
    let is_used = |&((attacker, from, target, to), _): &((Piece, Square, Piece, Square), usize)| {
        attacker.role != target.role || from > to || attacker == target && target.role == Role::Pawn
    };
    numbered.filter(is_used).collect()
}

const KNOWN_TARGETS: [&str; 6] = ["pnr", "pnbrqk", "pnbrk", "pnbrk", "pnbrqk", "pnbr"];

fn affine((biases, weights): &Layer, inputs: &[i32]) -> Vec<i32> {
    let rows = weights.chunks(weights.len() / biases.len());
    let dot = |row: &[i32]| row.iter().zip(inputs).map(|(w, x)| w * x).sum::<i32>();
    rows.zip(biases)
        .map(|(row, bias)| bias + dot(row))
        .collect()
}

fn clipped(sums: &[i32]) -> Vec<i32> {
    sums.iter().map(|sum| (sum >> 6).clamp(0, 127)).collect()
}

fn plain<const SIZE: usize>(file: &mut Vec<u8>, values: &[i32]) {
    for value in values {
        file.extend_from_slice(&value.to_le_bytes()[..SIZE]);
    }
}

fn leb128(file: &mut Vec<u8>, values: &[i32]) {
    let mut bytes = Vec::new();
    for mut value in values.iter().copied() {
        while !(-64..64).contains(&value) {
            bytes.push(value as u8 | 0x80);
            value >>= 7;
        }
        bytes.push(value as u8 & 0x7f);
    }
    file.extend_from_slice(LEB128_MARK);
    plain::<4>(file, &[bytes.len() as i32]);
    file.extend(bytes);
}
