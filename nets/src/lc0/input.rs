//! Turns a position and its history into a net's 112 input planes.

use std::iter;
use std::sync::LazyLock;

use bytemuck::{Pod, Zeroable};
use engine_core::shakmaty::attacks;
use engine_core::{Bitboard, Color, Leaf, Position, Role, Square};

use super::view::View;

/// The planes of an input.
pub const PLANES: usize = 112;
/// The planes that show one board's pieces: the mover's pawns to king, then the other side's.
pub const PIECE_PLANES: usize = 12;
/// The pieces, and whether the board has stood before.
pub const BOARD_PLANES: usize = PIECE_PLANES + 1;
/// The planes of all the boards, newest first.
pub const HISTORY_PLANES: usize = BOARDS * BOARD_PLANES;

const BOARDS: usize = 8;
const CASTLING: usize = HISTORY_PLANES;
const TURN_OR_EN_PASSANT: usize = 108;
/// The plane of the fifty-move counter.
pub const FIFTY_MOVES: usize = 109;
const ARMAGEDDON_TURN: usize = 110;
const ONES: usize = 111;

static STANDARD_START: LazyLock<u64> = LazyLock::new(|| Position::default().key());

/// One of Lc0's input formats, each of which adds to the one before.
#[derive(Clone, Copy)]
pub struct InputFormat {
    /// Castling rights are shown as the rooks' squares.
    rook_squares: bool,
    /// The board is turned to a canonical view, and history ends at an irreversible move.
    canonical: bool,
    /// The fifty-move counter is divided by 100.
    hectoplies: bool,
    /// Only positions that have been repeated count as history.
    repeats_only: bool,
    /// The side to move is shown, since Black wins a drawn game.
    armageddon: bool,
}

/// The input for one position.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Planes {
    squares: [u64; PLANES],
    /// The value of the fifty-move plane. All other planes hold zeros and ones.
    fifty_moves: f64,
}

impl Planes {
    /// A plane's squares, and their value.
    pub fn plane(&self, plane: usize) -> (u64, f32) {
        let value = if plane == FIFTY_MOVES {
            self.fifty_moves as f32
        } else {
            1.0
        };
        (self.squares[plane], value)
    }

    /// Writes the first planes as the columns of a board with a row for each square.
    pub fn expand(&self, board: &mut [f32]) {
        let columns = board.len() / 64;
        board.fill(0.0);
        for plane in 0..columns {
            let (squares, value) = self.plane(plane);
            for square in Bitboard(squares) {
                board[square.to_usize() * columns + plane] = value;
            }
        }
    }
}

/// A position of the game as Lc0 understands it.
#[derive(Clone, Copy)]
struct Frame<'a> {
    position: &'a Position,
    is_start: bool,
}

impl Frame<'_> {
    /// A FEN's square always counts. After a move it takes a pawn beside it, even a pinned one.
    fn en_passant(self) -> Option<Square> {
        let turn = self.position.turn();
        let pawns = self.position.pieces(turn, Role::Pawn);
        let skipped = self.position.skipped_square();
        skipped
            .filter(|&square| self.is_start || (attacks::pawn_attacks(!turn, square) & pawns).any())
    }

    fn repeats(self, earlier: impl Iterator<Item = Self>) -> bool {
        let mut reachable = earlier.take(self.position.halfmoves() as usize);
        reachable.any(|other| {
            other.position.key() == self.position.key() && other.en_passant().is_none()
        })
    }

    fn pieces(self, us: Color, view: View) -> [u64; BOARD_PLANES] {
        let mut planes = [0; BOARD_PLANES];
        for (side, color) in [us, !us].into_iter().enumerate() {
            for (index, role) in Role::ALL.into_iter().enumerate() {
                planes[side * 6 + index] = view.squares(self.position.pieces(color, role)).0;
            }
        }
        planes
    }
}

/// The leaf, then each earlier position.
fn frames<'a>(leaf: &Leaf<'a>) -> impl Iterator<Item = Frame<'a>> + Clone + use<'a> {
    let mut history = leaf.history().peekable();
    iter::from_fn(move || {
        Some(Frame {
            position: history.next()?,
            is_start: history.peek().is_none(),
        })
    })
}

fn filled(condition: bool) -> u64 {
    if condition { u64::MAX } else { 0 }
}

impl InputFormat {
    pub fn from_code(code: u32) -> Option<Self> {
        let level = code % 128;
        matches!(code, 1..=5 | 132 | 133).then_some(Self {
            rook_squares: level >= 2,
            canonical: level >= 3,
            hectoplies: level >= 4,
            repeats_only: level >= 5,
            armageddon: code > 128,
        })
    }

    /// The planes, and the view that moves must be looked up in.
    pub fn encode(self, leaf: &Leaf<'_>) -> (Planes, View) {
        let position = leaf.position();
        let us = position.turn();
        let view = if self.canonical {
            View::canonical(position)
        } else {
            View::of_mover(position)
        };
        let mut squares = [0; PLANES];
        self.write_history(leaf, view, squares[..HISTORY_PLANES].as_chunks_mut().0);

        for (side, color) in [us, !us].into_iter().enumerate() {
            for rook in position.castling_rooks() & position.by_color(color) {
                let wing = usize::from(rook > position.king(color));
                if self.rook_squares {
                    squares[CASTLING + wing] |= view.squares(rook.into()).0;
                } else {
                    squares[CASTLING + 2 * side + wing] = u64::MAX;
                }
            }
        }
        squares[TURN_OR_EN_PASSANT] = if self.canonical {
            let skipped = frames(leaf).next().and_then(Frame::en_passant);
            skipped.map_or(0, |square| 1 << (56 + view.square(square).file().to_u32()))
        } else {
            filled(us.is_black())
        };
        squares[FIFTY_MOVES] = u64::MAX;
        squares[ARMAGEDDON_TURN] = filled(self.armageddon && us.is_black());
        squares[ONES] = u64::MAX;
        let unit = if self.hectoplies { 100.0 } else { 1.0 };
        let fifty_moves = f64::from(position.halfmoves()) / unit;
        (
            Planes {
                squares,
                fifty_moves,
            },
            view,
        )
    }

    fn write_history(self, leaf: &Leaf<'_>, view: View, boards: &mut [[u64; BOARD_PLANES]]) {
        let (us, rights) = (leaf.position().turn(), leaf.position().castling_rooks());
        let mut earlier = frames(leaf);
        let mut written = 0;
        while written < BOARDS
            && let Some(frame) = earlier.next()
        {
            let unrepeatable =
                frame.position.castling_rooks() != rights || frame.en_passant().is_some();
            if self.canonical && written > 0 && unrepeatable {
                return;
            }
            let repeats = frame.repeats(earlier.clone());
            if written == 0 || repeats || !self.repeats_only {
                boards[written] = frame.pieces(us, view);
                boards[written][PIECE_PLANES] = filled(repeats);
                written += 1;
            }
            if self.canonical && (unrepeatable || frame.position.halfmoves() == 0) {
                return;
            }
            if frame.is_start && !self.repeats_only && frame.position.key() != *STANDARD_START {
                boards[written..].fill(invented_past(frame, us, view));
            }
        }
    }
}

/// What stands in for the boards before a FEN: its own, with a double pawn step taken back.
fn invented_past(start: Frame<'_>, us: Color, view: View) -> [u64; BOARD_PLANES] {
    let mut planes = start.pieces(us, view);
    if let Some(skipped) = start.en_passant() {
        let skipped = Bitboard::from_square(skipped).0;
        let pawns = if start.position.turn() == us { 6 } else { 0 };
        planes[pawns] ^= view.squares(Bitboard(skipped << 8 | skipped >> 8)).0;
    }
    planes
}
