//! The board that both searches play on.
//!
//! shakmaty validates positions, reads and writes notation and supplies the step tables. Moves
//! are generated and played here, because the searches need staged generation, a mailbox and
//! incremental keys; `tests/rules.rs` holds the two to the same answers.

mod exchange;
mod movegen;
mod notation;
mod play;
mod retrace;
pub mod sliders;
mod zobrist;

use shakmaty::{Bitboard, Color, Piece, Role, Square, attacks};

pub use exchange::exchange_value;
pub use notation::{FenError, FenRepair, MoveError, Variant};

use crate::Move;

/// A legal chess position, without its history.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Position {
    by_role: [Bitboard; 6],
    by_color: [Bitboard; 2],
    mailbox: [Option<Role>; 64],
    castling_rooks: Bitboard,
    checkers: Bitboard,
    /// Pieces of the side to move that shield their king from a slider.
    pinned: Bitboard,
    key: u64,
    pawn_key: u64,
    piece_keys: [u64; 2],
    fullmoves: u32,
    halfmoves: u16,
    /// Plies back to the last capture, pawn move or null move: no repetition reaches further.
    reversible_plies: u16,
    skipped_square: Option<Square>,
    en_passant: Option<Square>,
    turn: Color,
}

impl Position {
    /// The side to move.
    #[inline]
    pub fn turn(&self) -> Color {
        self.turn
    }

    /// All occupied squares.
    #[inline]
    pub fn occupied(&self) -> Bitboard {
        self.by_color[0] | self.by_color[1]
    }

    /// The squares of one side's pieces.
    #[inline]
    pub fn by_color(&self, color: Color) -> Bitboard {
        self.by_color[color as usize]
    }

    /// The squares of both sides' pieces of one kind.
    #[inline]
    pub fn by_role(&self, role: Role) -> Bitboard {
        self.by_role[role as usize - 1]
    }

    /// The squares of one side's pieces of one kind.
    #[inline]
    pub fn pieces(&self, color: Color, role: Role) -> Bitboard {
        self.by_color(color) & self.by_role(role)
    }

    /// The kind of piece on a square.
    #[inline]
    pub fn role_at(&self, square: Square) -> Option<Role> {
        self.mailbox[square as usize]
    }

    /// The piece on a square.
    #[inline]
    pub fn piece_at(&self, square: Square) -> Option<Piece> {
        let color = Color::from_white(self.by_color(Color::White).contains(square));
        self.role_at(square).map(|role| role.of(color))
    }

    /// The square of one side's king.
    #[inline]
    pub fn king(&self, color: Color) -> Square {
        Square::new(self.pieces(color, Role::King).0.trailing_zeros() & 63)
    }

    /// The rooks that may still castle.
    #[inline]
    pub fn castling_rooks(&self) -> Bitboard {
        self.castling_rooks
    }

    /// The en passant square, if a capture on it is legal.
    #[inline]
    pub fn en_passant(&self) -> Option<Square> {
        self.en_passant
    }

    /// The square that a pawn has just stepped over, whether or not it can be captured.
    #[doc(hidden)]
    #[inline]
    pub fn skipped_square(&self) -> Option<Square> {
        self.skipped_square
    }

    /// Plies since the last capture or pawn move.
    #[inline]
    pub fn halfmoves(&self) -> u32 {
        u32::from(self.halfmoves)
    }

    /// The move number, which starts at 1 and rises after Black's move.
    #[inline]
    pub fn fullmoves(&self) -> u32 {
        self.fullmoves
    }

    /// Plies since the start of the game, going by the move number.
    #[doc(hidden)]
    #[inline]
    pub fn game_ply(&self) -> u32 {
        (self.fullmoves - 1).saturating_mul(2) | u32::from(self.turn.is_black())
    }

    #[inline]
    pub(crate) fn reversible_plies(&self) -> usize {
        usize::from(self.reversible_plies)
    }

    /// A hash of all that the repetition rule compares. Its values may change between releases.
    #[inline]
    pub fn key(&self) -> u64 {
        self.key
    }

    /// A hash of the pawns alone.
    #[doc(hidden)]
    #[inline]
    pub fn pawn_key(&self) -> u64 {
        self.pawn_key
    }

    /// A hash of one side's king and pieces, without its pawns.
    #[doc(hidden)]
    #[inline]
    pub fn piece_key(&self, color: Color) -> u64 {
        self.piece_keys[color as usize]
    }

    /// Whether the side to move is in check.
    #[inline]
    pub fn is_check(&self) -> bool {
        self.checkers.any()
    }

    /// Whether the side to move is mated.
    #[inline]
    pub fn is_checkmate(&self) -> bool {
        self.is_check() && self.move_list().is_empty()
    }

    /// The kind of piece that a legal move takes.
    #[inline]
    pub fn captured(&self, played: Move) -> Option<Role> {
        if played.is_castle() {
            None
        } else {
            self.role_at(played.capture_square())
        }
    }

    /// Whether a legal move captures or promotes to a queen.
    #[doc(hidden)]
    #[inline]
    pub fn is_noisy(&self, played: Move) -> bool {
        self.captured(played).is_some() || played.promotion() == Some(Role::Queen)
    }

    /// Both sides' pieces that attack `square` when sliders are blocked by `occupied`.
    #[doc(hidden)]
    #[inline(always)]
    pub fn attackers(&self, square: Square, occupied: Bitboard) -> Bitboard {
        attacks::pawn_attacks(Color::White, square) & self.pieces(Color::Black, Role::Pawn)
            | attacks::pawn_attacks(Color::Black, square) & self.pieces(Color::White, Role::Pawn)
            | attacks::knight_attacks(square) & self.by_role(Role::Knight)
            | attacks::king_attacks(square) & self.by_role(Role::King)
            | sliders::bishop(square, occupied) & self.diagonal_sliders()
            | sliders::rook(square, occupied) & self.straight_sliders()
    }

    #[inline]
    fn diagonal_sliders(&self) -> Bitboard {
        self.by_role(Role::Bishop) | self.by_role(Role::Queen)
    }

    #[inline]
    fn straight_sliders(&self) -> Bitboard {
        self.by_role(Role::Rook) | self.by_role(Role::Queen)
    }

    /// Whether no sequence of moves can mate: bare kings, one knight, or bishops on one colour.
    #[inline]
    pub fn is_insufficient_material(&self) -> bool {
        if (self.by_role(Role::Pawn) | self.straight_sliders()).any() {
            return false;
        }
        let (knights, bishops) = (self.by_role(Role::Knight), self.by_role(Role::Bishop));
        if knights.any() {
            return !(knights | bishops).more_than_one();
        }
        bishops.is_subset(Bitboard::DARK_SQUARES) || bishops.is_subset(Bitboard::LIGHT_SQUARES)
    }
}
