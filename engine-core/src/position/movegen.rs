//! Legal move generation, in the two stages that alpha-beta asks for.

use shakmaty::{Bitboard, Color, Rank, Role, Square, attacks};

use super::{Position, sliders};
use crate::{Move, MoveList};

const UNDERPROMOTIONS: [Role; 3] = [Role::Knight, Role::Rook, Role::Bishop];

impl Position {
    /// Every legal move, captures first.
    pub fn legal_moves(&self) -> impl ExactSizeIterator<Item = Move> + use<> {
        self.move_list().into_iter()
    }

    #[doc(hidden)]
    pub fn move_list(&self) -> MoveList {
        let mut moves = MoveList::new();
        self.noisy_moves(|found| moves.push(found));
        self.quiet_moves(|found| moves.push(found));
        moves
    }

    /// Visits the legal captures and queen promotions.
    #[doc(hidden)]
    #[inline(always)]
    pub fn noisy_moves(&self, mut visit: impl FnMut(Move)) {
        let theirs = self.by_color(!self.turn);
        let targets = self.check_answers();
        if targets.any() {
            self.pawn_captures(targets & theirs, &mut visit);
            for to in self.pawn_pushes() & targets & Bitboard::BACKRANKS {
                visit(Move::promote(self.behind(to, 1), to, Role::Queen));
            }
            self.piece_moves(targets & theirs, &mut visit);
        }
        self.king_steps(theirs, &mut visit);
    }

    /// Visits the legal moves that `noisy_moves` leaves out.
    #[doc(hidden)]
    #[inline(always)]
    pub fn quiet_moves(&self, mut visit: impl FnMut(Move)) {
        let empty = !self.occupied();
        let targets = self.check_answers() & empty;
        if targets.any() {
            let pushes = self.pawn_pushes();
            for to in pushes & targets & !Bitboard::BACKRANKS {
                visit(Move::normal(self.behind(to, 1), to));
            }
            for to in self.double_pushes(pushes) & targets {
                visit(Move::normal(self.behind(to, 2), to));
            }
            for to in pushes & targets & Bitboard::BACKRANKS {
                for role in UNDERPROMOTIONS {
                    visit(Move::promote(self.behind(to, 1), to, role));
                }
            }
            self.piece_moves(targets, &mut visit);
        }
        self.king_steps(empty, &mut visit);
        for rook in self.castling_rooks & self.by_color(self.turn) {
            let castle = Move::castle(self.king(self.turn), rook);
            if self.can_castle(castle) {
                visit(castle);
            }
        }
    }

    /// Whether a move, possibly from another position, is legal here.
    #[inline(always)]
    pub fn is_legal(&self, candidate: Move) -> bool {
        let (from, to) = (candidate.from(), candidate.to());
        let ours = self.by_color(self.turn);
        let Some(role) = self.role_at(from).filter(|_| ours.contains(from)) else {
            return false;
        };
        if candidate.is_castle() {
            return role == Role::King
                && (self.castling_rooks & ours).contains(to)
                && self.can_castle(candidate);
        }
        if candidate.is_en_passant() {
            return self.en_passant == Some(to)
                && self.pawns_attacking(to).contains(from)
                && self.en_passant_is_safe(candidate);
        }
        let well_formed = if role == Role::Pawn && Bitboard::BACKRANKS.contains(to) {
            Move::promote(from, to, candidate.promotion().unwrap_or(Role::Queen))
        } else {
            Move::normal(from, to)
        };
        if candidate != well_formed || ours.contains(to) {
            return false;
        }
        let reach = match role {
            Role::King => {
                return attacks::king_attacks(from).contains(to) && self.is_safe_for_king(to);
            }
            Role::Pawn => {
                let push = self.ahead(from.into()) & !self.occupied();
                let captures = attacks::pawn_attacks(self.turn, from) & self.occupied();
                push | self.double_pushes(push) | captures
            }
            _ => self.piece_attacks(role, from),
        };
        (reach & self.check_answers() & self.pin_line(from)).contains(to)
    }

    /// The squares that a piece of the side to move attacks.
    #[inline(always)]
    pub(super) fn piece_attacks(&self, role: Role, from: Square) -> Bitboard {
        let occupied = self.occupied();
        match role {
            Role::Pawn => attacks::pawn_attacks(self.turn, from),
            Role::Knight => attacks::knight_attacks(from),
            Role::Bishop => sliders::bishop(from, occupied),
            Role::Rook => sliders::rook(from, occupied),
            Role::Queen => sliders::bishop(from, occupied) | sliders::rook(from, occupied),
            Role::King => attacks::king_attacks(from),
        }
    }

    /// Where a piece other than the king must land to leave no check standing.
    #[inline(always)]
    fn check_answers(&self) -> Bitboard {
        match self.checkers.first() {
            None => Bitboard::FULL,
            Some(_) if self.checkers.more_than_one() => Bitboard::EMPTY,
            Some(checker) => attacks::between(self.king(self.turn), checker).with(checker),
        }
    }

    #[inline(always)]
    fn pin_line(&self, from: Square) -> Bitboard {
        if self.pinned.contains(from) {
            attacks::ray(self.king(self.turn), from)
        } else {
            Bitboard::FULL
        }
    }

    #[inline(always)]
    fn ahead(&self, squares: Bitboard) -> Bitboard {
        match self.turn {
            Color::White => Bitboard(squares.0 << 8),
            Color::Black => Bitboard(squares.0 >> 8),
        }
    }

    #[inline(always)]
    fn behind(&self, square: Square, ranks: i32) -> Square {
        let step = self.turn.fold_wb(-8, 8) * ranks;
        Square::new(square.to_u32().wrapping_add_signed(step) & 63)
    }

    /// Squares one step ahead of the pawns that are free to take it.
    #[inline(always)]
    fn pawn_pushes(&self) -> Bitboard {
        let free = !self.pinned | Bitboard::from_file(self.king(self.turn).file());
        self.ahead(self.pieces(self.turn, Role::Pawn) & free) & !self.occupied()
    }

    #[inline(always)]
    fn double_pushes(&self, pushes: Bitboard) -> Bitboard {
        self.ahead(pushes & self.turn.relative_rank(Rank::Third)) & !self.occupied()
    }

    #[inline(always)]
    pub(super) fn pawns_attacking(&self, square: Square) -> Bitboard {
        attacks::pawn_attacks(!self.turn, square) & self.pieces(self.turn, Role::Pawn)
    }

    #[inline(always)]
    fn pawn_captures(&self, victims: Bitboard, visit: &mut impl FnMut(Move)) {
        let Bitboard(ahead) = self.ahead(self.pieces(self.turn, Role::Pawn));
        let attacked = Bitboard(ahead << 1 | ahead >> 1);
        for to in victims & attacked {
            for from in self.pawns_attacking(to) {
                if !self.pin_line(from).contains(to) {
                    continue;
                }
                if Bitboard::BACKRANKS.contains(to) {
                    visit(Move::promote(from, to, Role::Queen));
                    for role in UNDERPROMOTIONS {
                        visit(Move::promote(from, to, role));
                    }
                } else {
                    visit(Move::normal(from, to));
                }
            }
        }
        if let Some(to) = self.en_passant {
            for from in self.pawns_attacking(to) {
                let capture = Move::en_passant(from, to);
                if self.en_passant_is_safe(capture) {
                    visit(capture);
                }
            }
        }
    }

    #[inline(always)]
    fn piece_moves(&self, targets: Bitboard, visit: &mut impl FnMut(Move)) {
        let (ours, occupied) = (self.by_color(self.turn), self.occupied());
        for from in self.by_role(Role::Knight) & ours & !self.pinned {
            for to in attacks::knight_attacks(from) & targets {
                visit(Move::normal(from, to));
            }
        }
        for from in self.diagonal_sliders() & ours {
            for to in sliders::bishop(from, occupied) & targets & self.pin_line(from) {
                visit(Move::normal(from, to));
            }
        }
        for from in self.straight_sliders() & ours {
            for to in sliders::rook(from, occupied) & targets & self.pin_line(from) {
                visit(Move::normal(from, to));
            }
        }
    }

    #[inline(always)]
    fn king_steps(&self, targets: Bitboard, visit: &mut impl FnMut(Move)) {
        let king = self.king(self.turn);
        for to in attacks::king_attacks(king) & targets {
            if self.is_safe_for_king(to) {
                visit(Move::normal(king, to));
            }
        }
    }

    #[inline(always)]
    fn is_safe_for_king(&self, square: Square) -> bool {
        !self.is_attacked(square, self.occupied().without(self.king(self.turn)))
    }

    /// Whether an enemy piece among `occupied` attacks the square.
    #[inline(always)]
    fn is_attacked(&self, square: Square, occupied: Bitboard) -> bool {
        (self.attackers(square, occupied) & self.by_color(!self.turn) & occupied).any()
    }

    #[inline(always)]
    pub(super) fn en_passant_is_safe(&self, capture: Move) -> bool {
        let occupied = self.occupied() ^ capture.from() ^ capture.capture_square() ^ capture.to();
        !self.is_attacked(self.king(self.turn), occupied)
    }

    #[inline(always)]
    fn can_castle(&self, castle: Move) -> bool {
        let (king, rook) = (castle.from(), castle.to());
        let (king_to, rook_to) = castle.castling_targets();
        // In Chess960 the rook may be what shields the king's target, so lift both pieces.
        let others = self.occupied() ^ king ^ rook;
        let king_path = attacks::between(king, king_to).with(king_to);
        let rook_path = attacks::between(rook, rook_to).with(rook_to);
        !self.is_check()
            && others.is_disjoint(king_path | rook_path)
            && !king_path
                .into_iter()
                .any(|square| self.is_attacked(square, others))
    }
}
