//! FEN, UCI and SAN, and conversion to and from shakmaty's types.

use std::fmt;
use std::num::NonZeroU32;

use shakmaty::fen::Fen;
use shakmaty::san::SanPlus;
use shakmaty::{
    Bitboard, Board, CastlingMode, Chess, EnPassantMode, Position as _, PositionError,
    PositionErrorKinds, Role, Setup,
};

use super::{Position, zobrist};
use crate::Move;

/// Which castling rules and notation a game uses.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Variant {
    /// Orthodox chess.
    #[default]
    Standard,
    /// Fischer random chess, and its double form.
    Chess960,
}

/// Why a FEN was refused.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum FenError {
    /// The text is not a FEN.
    #[error("unreadable FEN: {0}")]
    Syntax(String),
    /// The FEN describes no position that chess can be played from.
    #[error("illegal position: {0}")]
    Illegal(&'static str),
}

/// A part of a FEN that contradicted the board and was dropped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FenRepair {
    /// Castling rights whose king or rook is not in place.
    CastlingRights,
    /// An en passant square that no pawn has just crossed.
    EnPassant,
}

impl fmt::Display for FenRepair {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::CastlingRights => "dropped castling rights whose king or rook is not in place",
            Self::EnPassant => "dropped an impossible en passant square",
        })
    }
}

/// A move that is unreadable, or illegal in its position.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("illegal move {text} in {fen}")]
#[non_exhaustive]
pub struct MoveError {
    /// The move as it was given.
    pub text: String,
    /// The position that it was tried in.
    pub fen: String,
}

const REFUSALS: [(PositionErrorKinds, &str); 6] = [
    (PositionErrorKinds::EMPTY_BOARD, "the board is empty"),
    (PositionErrorKinds::MISSING_KING, "a king is missing"),
    (
        PositionErrorKinds::TOO_MANY_KINGS,
        "a side has more than one king",
    ),
    (
        PositionErrorKinds::PAWNS_ON_BACKRANK,
        "a pawn is on the first or last rank",
    ),
    (
        PositionErrorKinds::OPPOSITE_CHECK,
        "the side not to move is in check",
    ),
    (
        PositionErrorKinds::TOO_MUCH_MATERIAL,
        "more material than promotions can give",
    ),
];

const REPAIRS: [(PositionErrorKinds, FenRepair); 2] = [
    (
        PositionErrorKinds::INVALID_CASTLING_RIGHTS,
        FenRepair::CastlingRights,
    ),
    (PositionErrorKinds::INVALID_EP_SQUARE, FenRepair::EnPassant),
];

fn validate(setup: Setup, mode: CastlingMode) -> Result<(Chess, Vec<FenRepair>), FenError> {
    let error = match setup.position::<Chess>(mode) {
        Ok(chess) => return Ok((chess, Vec::new())),
        Err(error) => error,
    };
    let kinds = error.kinds();
    let repairs = REPAIRS.iter().filter(|(kind, _)| kinds.contains(*kind));
    // Composed positions and perft suites hold checks that no game could produce.
    error
        .ignore_impossible_check()
        .or_else(PositionError::ignore_invalid_castling_rights)
        .or_else(PositionError::ignore_invalid_ep_square)
        .map(|chess| (chess, repairs.map(|&(_, repair)| repair).collect()))
        .map_err(|_| {
            let refusal = REFUSALS.iter().find(|(kind, _)| kinds.contains(*kind));
            FenError::Illegal(refusal.map_or("it belongs to another variant", |(_, cause)| cause))
        })
}

impl Position {
    pub(crate) fn from_fen(
        fen: &str,
        variant: Variant,
    ) -> Result<(Self, Vec<FenRepair>), FenError> {
        let fields: Vec<&str> = fen.split_whitespace().collect();
        let fen = Fen::from_ascii(fields.join(" ").as_bytes())
            .map_err(|error| FenError::Syntax(error.to_string()))?;
        let mode = CastlingMode::from_chess960(variant == Variant::Chess960);
        let (chess, repairs) = validate(fen.into_setup(), mode)?;
        Ok((Self::from_chess(&chess), repairs))
    }

    fn from_chess(chess: &Chess) -> Self {
        let castling_rooks = chess.castles().castling_rights();
        let mut position = Self {
            by_role: [Bitboard::EMPTY; 6],
            by_color: [Bitboard::EMPTY; 2],
            mailbox: [None; 64],
            castling_rooks,
            checkers: Bitboard::EMPTY,
            pinned: Bitboard::EMPTY,
            key: zobrist::castling(castling_rooks) ^ chess.turn().fold_wb(0, zobrist::TURN),
            pawn_key: 0,
            piece_keys: [0; 2],
            fullmoves: chess.fullmoves().get(),
            halfmoves: u16::try_from(chess.halfmoves()).unwrap_or(u16::MAX),
            reversible_plies: 0,
            skipped_square: None,
            en_passant: None,
            turn: chess.turn(),
        };
        for (square, piece) in chess.board() {
            position.put(piece, square);
        }
        position.find_checks_and_pins();
        if let Some(square) = chess.ep_square(EnPassantMode::Always) {
            position.allow_en_passant(square);
        }
        position
    }

    /// The same position as shakmaty holds it, for SAN and tablebases.
    #[doc(hidden)]
    pub fn to_chess(&self) -> Chess {
        let mut board = Board::empty();
        for square in self.occupied() {
            if let Some(piece) = self.piece_at(square) {
                board.set_piece_at(square, piece);
            }
        }
        let setup = Setup {
            board,
            turn: self.turn,
            castling_rights: self.castling_rooks,
            ep_square: self.en_passant,
            halfmoves: self.halfmoves(),
            fullmoves: NonZeroU32::new(self.fullmoves).unwrap_or(NonZeroU32::MIN),
            ..Setup::empty()
        };
        let valid = validate(setup, CastlingMode::Chess960);
        valid
            .expect("legal moves lead from a valid position to a valid one")
            .0
    }

    /// The position as a FEN. Chess960 castling rights are written as in X-FEN.
    pub fn fen(&self) -> String {
        Fen::from_position(&self.to_chess(), EnPassantMode::Legal).to_string()
    }

    /// Reads a legal move in UCI notation. Castling may be `e1h1`, or `e1g1` where that is not
    /// also a plain king move.
    pub fn parse_uci(&self, text: &str) -> Result<Move, MoveError> {
        let moves = self.move_list();
        let written = |variant: Variant| {
            moves.iter().copied().find(|candidate| {
                text.starts_with(candidate.from().file().char())
                    && candidate.to_uci(variant).eq_ignore_ascii_case(text)
            })
        };
        written(Variant::Chess960)
            .or_else(|| written(Variant::Standard))
            .ok_or_else(|| self.refuse(text))
    }

    /// Reads a legal move in standard algebraic notation.
    pub fn parse_san(&self, text: &str) -> Result<Move, MoveError> {
        SanPlus::from_ascii(text.as_bytes())
            .ok()
            .and_then(|san| san.san.to_move(&self.to_chess()).ok())
            .and_then(Move::from_shakmaty)
            .ok_or_else(|| self.refuse(text))
    }

    /// Writes a legal move in standard algebraic notation.
    pub fn san(&self, played: Move) -> Result<String, MoveError> {
        let chess = self.to_chess();
        let mut moves = chess.legal_moves().into_iter();
        let found = moves.find(|&candidate| Move::from_shakmaty(candidate) == Some(played));
        found
            .map(|found| SanPlus::from_move(chess, found).to_string())
            .ok_or_else(|| self.refuse(&played.to_string()))
    }

    pub(crate) fn refuse(&self, text: &str) -> MoveError {
        MoveError {
            text: text.to_owned(),
            fen: self.fen(),
        }
    }
}

impl Move {
    /// `None` for the drops of other variants.
    #[doc(hidden)]
    pub fn from_shakmaty(source: shakmaty::Move) -> Option<Self> {
        let (from, to) = (source.from()?, source.to());
        Some(match source.promotion() {
            Some(Role::Pawn | Role::King) => return None,
            Some(role) => Self::promote(from, to, role),
            None if source.is_castle() => Self::castle(from, to),
            None if source.is_en_passant() => Self::en_passant(from, to),
            None => Self::normal(from, to),
        })
    }
}

impl Default for Position {
    /// The standard starting position.
    fn default() -> Self {
        Self::from_chess(&Chess::new())
    }
}

impl fmt::Debug for Position {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.fen())
    }
}
