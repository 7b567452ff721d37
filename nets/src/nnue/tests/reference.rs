//! Random nets, their files, and a slow evaluation that shares no code with the real one.

use std::collections::HashMap;
use std::io::Write;

use engine_core::shakmaty::attacks::attacks;
use engine_core::{Color, Piece, Position, Role, Square};
use rand::{RngCore, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::relations::{number_pawn_pairs, number_threats};
use crate::nnue::families;
use crate::nnue::file::Family;
use crate::nnue::file::{Block, Format, LEB128_MARK};
use crate::nnue::{Network, NnueError, Output};

/// Biases, and weights by output.
type Layer = (Vec<i32>, Vec<i32>);

/// A row of the table.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    HalfKp,
    HalfKa,
    Threats,
    PawnPairs,
    Light,
}

impl Kind {
    pub fn format(self, width: usize) -> Format {
        let family: &Family = match self {
            Self::HalfKp => &families::HALF_KP,
            Self::HalfKa => &families::HALF_KA,
            Self::Threats => &families::THREATS,
            Self::PawnPairs => &families::PAWN_PAIRS,
            Self::Light => &families::LIGHT,
        };
        Format { family, width }
    }

    fn has_dense_stacks(self) -> bool {
        matches!(self, Self::PawnPairs | Self::Light)
    }
}

pub struct RandomNet {
    kind: Kind,
    pub format: Format,
    biases: Vec<i32>,
    /// The rows of threats, of pawn pairs, then of men. So too in `psqt`.
    weights: Vec<i32>,
    psqt: Vec<i32>,
    pub stacks: Vec<[Layer; 3]>,
    threats: HashMap<(Piece, Square, Piece, Square), usize>,
    pawn_pairs: HashMap<[(Piece, Square); 2], usize>,
}

pub fn load(bytes: &[u8]) -> Result<Network, NnueError> {
    let mut file = tempfile::NamedTempFile::new().unwrap();
    file.write_all(bytes).unwrap();
    Network::load(file.path())
}

impl RandomNet {
    pub fn new(kind: Kind, width: usize) -> Self {
        let format = kind.format(width);
        let mut random = ChaCha8Rng::seed_from_u64(width as u64);
        let mut numbers = |count: usize, bits: u32| -> Vec<i32> {
            let next = |_| random.next_u32().cast_signed() >> (32 - bits);
            (0..count).map(next).collect()
        };
        let inputs = format.inputs(Block::Relations) + format.inputs(Block::Men);
        let mut stack = |_| {
            format.layer_shapes().map(|(inputs, outputs)| {
                let bits = match (outputs, inputs) {
                    (1, _) | (_, ..=32) => 8,
                    _ if kind.has_dense_stacks() => 7,
                    _ => 5,
                };
                (numbers(outputs, 13), numbers(inputs * outputs, bits))
            })
        };
        Self {
            kind,
            format,
            stacks: (0..format.family.stacks).map(&mut stack).collect(),
            biases: numbers(width, 9),
            weights: numbers(inputs * width, 6),
            psqt: numbers(format.inputs(Block::Psqt) * 8, 18),
            threats: number_threats(kind),
            pawn_pairs: number_pawn_pairs(kind),
        }
    }

    pub fn file(&self, compressed: bool) -> Vec<u8> {
        let format = self.format;
        let version = format.family.version as i32;
        let mut file = Vec::new();
        let description = i32::from_le_bytes(*b"test");
        let (hash, input_hash) = (format.hash() as i32, format.input_hash() as i32);
        plain::<4>(&mut file, &[version, hash, 4, description, input_hash]);

        let relations = format.inputs(Block::Relations) * format.width;
        let (mut relations, mut men) = self.weights.split_at(relations);
        let mut psqt = &self.psqt[..];
        let short = if compressed { leb128 } else { plain::<2> };
        let long = if compressed { leb128 } else { plain::<4> };
        short(&mut file, &self.biases);
        for block in format.family.blocks {
            let (write, values, count): (fn(&mut _, &[i32]), _, _) = match block {
                Block::Men(inputs) => (short, &mut men, inputs * format.width),
                Block::Relations(inputs) => (plain::<1>, &mut relations, inputs * format.width),
                Block::Psqt(inputs) => (long, &mut psqt, inputs * 8),
            };
            write(&mut file, values.split_off(..count).unwrap());
        }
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
        let (kind, width) = (self.kind, self.format.width);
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
            match kind {
                Kind::HalfKp => activations.extend(sums.iter().map(|&sum| sum.clamp(0, 127))),
                Kind::HalfKa => activations.extend(pairs.map(product(127)).map(|p| p / 128)),
                _ => activations.extend(pairs.map(product(255)).map(|p| p / 512)),
            }
        }

        let bucket = (position.occupied().count() - 1) / 4 % self.stacks.len();
        let [second, third, last] = &self.stacks[bucket];
        let tail = |inputs: &[i32]| affine(last, &clipped(&affine(third, inputs), 6))[0];
        let sums = affine(second, &activations);
        if kind == Kind::HalfKp {
            let positional = tail(&clipped(&sums, 6));
            return Output {
                psqt: 0,
                positional,
            };
        }
        let positional = if kind.has_dense_stacks() {
            let early = squared_and_clipped(&sums, 7);
            let late = squared_and_clipped(&affine(third, &early), 6);
            let output = affine(last, &[early, late].concat())[0] + sums[30] - sums[31];
            output * 75 / 128
        } else {
            tail(&squared_and_clipped(&sums[..15], 6)) + sums[15] * 9600 / 8128
        };
        let psqt = |rows: &[usize]| {
            rows.iter()
                .map(|row| self.psqt[row * 8 + bucket])
                .sum::<i32>()
        };
        Output {
            psqt: (psqt(&sides[0]) - psqt(&sides[1])) / 2,
            positional,
        }
    }

    fn rows(&self, position: &Position, side: Color) -> Vec<usize> {
        let kind = self.kind;
        let mirrored = match kind {
            Kind::HalfKp => side == Color::Black,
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
            if kind == Kind::Light {
                let enemy = usize::from(piece.color.is_black());
                rows.push(384 * enemy + 64 * (piece.role as usize - 1) + square);
            } else if kind != Kind::HalfKp {
                let bucket = 4 * (7 - king / 8) + 7 - king % 8;
                rows.push(
                    self.format.inputs(Block::Relations)
                        + 704 * bucket
                        + 64 * plane.min(10)
                        + square,
                );
            } else if piece.role != Role::King {
                rows.push(641 * king + 1 + 64 * plane + square);
            }
            let reach = attacks(from, position.piece_at(from).unwrap(), position.occupied());
            for to in reach & position.occupied() {
                let threat = (piece, seen(from, !mirrored), man(to), seen(to, !mirrored));
                rows.extend(self.threats.get(&threat));
            }
            for other in position.by_role(Role::Pawn) {
                let pair = [from, other].map(|square| (man(square), seen(square, !mirrored)));
                rows.extend(self.pawn_pairs.get(&pair));
            }
        }
        rows
    }
}

fn affine((biases, weights): &Layer, inputs: &[i32]) -> Vec<i32> {
    let rows = weights.chunks(weights.len() / biases.len());
    let dot = |row: &[i32]| row.iter().zip(inputs).map(|(w, x)| w * x).sum::<i32>();
    rows.zip(biases)
        .map(|(row, bias)| bias + dot(row))
        .collect()
}

fn clipped(sums: &[i32], shift: u32) -> Vec<i32> {
    sums.iter()
        .map(|sum| (sum >> shift).clamp(0, 127))
        .collect()
}

fn squared_and_clipped(sums: &[i32], shift: u32) -> Vec<i32> {
    let squared = |&sum: &i32| (i64::from(sum).pow(2) >> (2 * shift + 7)).min(127) as i32;
    sums.iter()
        .map(squared)
        .chain(clipped(sums, shift))
        .collect()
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
