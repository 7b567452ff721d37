//! Playing moves. Everything is inlined, so that it is compiled for the caller's instruction set.

use shakmaty::{Bitboard, Piece, Role, Square, attacks};

use super::{Position, sliders, zobrist};
use crate::Move;

impl Position {
    /// The position after a move, which must be legal.
    #[doc(hidden)]
    #[inline(always)]
    #[must_use]
    pub fn after(&self, played: Move) -> Self {
        let mut next = *self;
        next.play(played);
        next
    }

    /// Plays a move, which must be legal.
    #[doc(hidden)]
    #[inline(always)]
    pub fn play(&mut self, played: Move) {
        let (us, from, to) = (self.turn, played.from(), played.to());
        let role = self.role_at(from).unwrap_or(Role::Pawn);
        let captured = self.captured(played);
        self.forget_en_passant();

        self.remove(role.of(us), from);
        if played.is_castle() {
            let (king_to, rook_to) = played.castling_targets();
            self.remove(us.rook(), to);
            self.put(us.king(), king_to);
            self.put(us.rook(), rook_to);
        } else {
            if let Some(captured) = captured {
                self.remove(captured.of(!us), played.capture_square());
            }
            self.put(played.promotion().unwrap_or(role).of(us), to);
        }

        let touched = match role {
            Role::King => Bitboard::from_rank(us.backrank()),
            _ => Bitboard::from_square(from),
        };
        let lost_rights = self.castling_rooks & touched.with(to);
        self.castling_rooks ^= lost_rights;
        self.key ^= zobrist::castling(lost_rights);

        self.pass_turn();
        if role == Role::Pawn || captured.is_some() {
            self.halfmoves = 0;
            self.reversible_plies = 0;
        }
        if role == Role::Pawn && from.abs_diff(to) == 16 {
            self.allow_en_passant(Square::new((from.to_u32() + to.to_u32()) / 2));
        }
    }

    /// Passes the turn. The side to move must not be in check.
    #[doc(hidden)]
    #[inline(always)]
    pub fn play_null(&mut self) {
        self.forget_en_passant();
        self.pass_turn();
        self.reversible_plies = 0;
    }

    #[inline(always)]
    fn pass_turn(&mut self) {
        self.fullmoves = self.fullmoves.saturating_add(self.turn.is_black().into());
        self.halfmoves = self.halfmoves.saturating_add(1);
        self.reversible_plies = self.reversible_plies.saturating_add(1);
        self.turn = !self.turn;
        self.key ^= zobrist::TURN;
        self.find_checks_and_pins();
    }

    #[inline(always)]
    pub(super) fn put(&mut self, piece: Piece, square: Square) {
        self.toggle(piece, square);
        self.mailbox[square as usize] = Some(piece.role);
    }

    #[inline(always)]
    fn remove(&mut self, piece: Piece, square: Square) {
        self.toggle(piece, square);
        self.mailbox[square as usize] = None;
    }

    #[inline(always)]
    fn toggle(&mut self, piece: Piece, square: Square) {
        let key = zobrist::piece(piece, square);
        self.by_role[piece.role as usize - 1].toggle(square);
        self.by_color[piece.color as usize].toggle(square);
        self.key ^= key;
        if piece.role == Role::Pawn {
            self.pawn_key ^= key;
        } else {
            self.piece_keys[piece.color as usize] ^= key;
        }
    }

    #[inline(always)]
    fn forget_en_passant(&mut self) {
        self.skipped_square = None;
        if let Some(square) = self.en_passant.take() {
            self.key ^= zobrist::en_passant(square);
        }
    }

    /// Only a square with a legal capture enters the key, as the repetition rule requires.
    #[inline(always)]
    pub(super) fn allow_en_passant(&mut self, square: Square) {
        self.skipped_square = Some(square);
        let mut capturers = self.pawns_attacking(square).into_iter();
        if capturers.any(|from| self.en_passant_is_safe(Move::en_passant(from, square))) {
            self.en_passant = Some(square);
            self.key ^= zobrist::en_passant(square);
        }
    }

    #[inline(always)]
    pub(super) fn find_checks_and_pins(&mut self) {
        let king = self.king(self.turn);
        let theirs = self.by_color(!self.turn);
        self.checkers = theirs
            & (attacks::pawn_attacks(self.turn, king) & self.by_role(Role::Pawn)
                | attacks::knight_attacks(king) & self.by_role(Role::Knight));
        let (open, shields) = self.lines_to(king, theirs);
        self.checkers |= open;
        self.pinned = shields & !theirs;
    }

    /// Of the sliders among `pieces`, those that attack `king`; and the pieces of either side that
    /// alone stand between it and one of the others.
    #[doc(hidden)]
    #[inline(always)]
    pub fn lines_to(&self, king: Square, pieces: Bitboard) -> (Bitboard, Bitboard) {
        let (diagonals, straights) = sliders::unobstructed(king);
        let aimed = diagonals & self.diagonal_sliders() | straights & self.straight_sliders();
        let (mut open, mut shields) = (Bitboard::EMPTY, Bitboard::EMPTY);
        for slider in aimed & pieces {
            let between = attacks::between(king, slider) & self.occupied();
            if between.is_empty() {
                open.add(slider);
            } else if !between.more_than_one() {
                shields |= between;
            }
        }
        (open, shields)
    }

    /// The key and the fifty-move counter after a legal move, cheaply, for prefetching. They are
    /// wrong for castling, promotion, en passant, and changes in the rights to those.
    #[doc(hidden)]
    #[inline(always)]
    pub fn likely_key_after(&self, played: Move) -> (u64, u32) {
        let (from, to) = (played.from(), played.to());
        let piece = self.role_at(from).unwrap_or(Role::Pawn).of(self.turn);
        let key =
            self.key ^ zobrist::TURN ^ zobrist::piece(piece, from) ^ zobrist::piece(piece, to);
        match self.role_at(to) {
            Some(victim) => (key ^ zobrist::piece(victim.of(!self.turn), to), 0),
            None => (
                key,
                u32::from(piece.role != Role::Pawn) * (self.halfmoves() + 1),
            ),
        }
    }
}
