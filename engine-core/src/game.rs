//! A position together with the moves that led to it.

use crate::{FenError, FenRepair, Move, MoveError, Position, Variant};

/// A game so far: a starting position and legal moves played from it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Game {
    /// Never empty: the start, then the position after each move.
    positions: Vec<Position>,
    moves: Vec<Move>,
    variant: Variant,
    repairs: Vec<FenRepair>,
}

/// Why a game is over, or could be claimed drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Ending {
    /// The side to move has lost.
    Checkmate,
    /// The side to move has no legal move.
    Stalemate,
    /// Neither side can mate.
    InsufficientMaterial,
    /// Fifty moves have passed with no capture or pawn move.
    FiftyMoves,
    /// The position has stood three times.
    Repetition,
}

impl Game {
    /// A game at the standard starting position.
    pub fn new() -> Self {
        Self::starting_at(Position::default(), Variant::Standard)
    }

    /// A game with no history.
    pub fn starting_at(start: Position, variant: Variant) -> Self {
        Self {
            positions: vec![start],
            moves: Vec::new(),
            variant,
            repairs: Vec::new(),
        }
    }

    /// A standard game from a FEN, whose move counters may be missing.
    pub fn from_fen(fen: &str) -> Result<Self, FenError> {
        Self::from_variant_fen(fen, Variant::Standard)
    }

    /// A game from a FEN. Chess960 takes both X-FEN and Shredder-FEN castling rights.
    pub fn from_variant_fen(fen: &str, variant: Variant) -> Result<Self, FenError> {
        let (start, repairs) = Position::from_fen(fen, variant)?;
        Ok(Self {
            repairs,
            ..Self::starting_at(start, variant)
        })
    }

    /// The parts of the FEN that contradicted its board and were dropped.
    pub fn repairs(&self) -> &[FenRepair] {
        &self.repairs
    }

    /// The game's castling rules and notation.
    pub fn variant(&self) -> Variant {
        self.variant
    }

    /// The current position.
    pub fn position(&self) -> &Position {
        &self.positions[self.moves.len()]
    }

    /// Every position so far, from the start to the current one.
    pub fn positions(&self) -> &[Position] {
        &self.positions
    }

    /// The moves played.
    pub fn moves(&self) -> &[Move] {
        &self.moves
    }

    /// Plays a move. An illegal one leaves the game as it was.
    pub fn play(&mut self, played: Move) -> Result<(), MoveError> {
        if !self.position().is_legal(played) {
            return Err(self.position().refuse(&played.to_uci(self.variant)));
        }
        self.positions.push(self.position().after(played));
        self.moves.push(played);
        Ok(())
    }

    /// Plays moves in UCI notation, separated by white space, up to the first illegal one.
    pub fn play_uci(&mut self, moves: &str) -> Result<(), MoveError> {
        moves
            .split_whitespace()
            .try_for_each(|text| self.play(self.position().parse_uci(text)?))
    }

    /// Takes back the last move and returns it.
    pub fn undo(&mut self) -> Option<Move> {
        let undone = self.moves.pop()?;
        self.positions.pop();
        Some(undone)
    }

    /// The game since its last capture or pawn move, which is all that the draw rules look at.
    #[doc(hidden)]
    pub fn recent(&self) -> Self {
        let start = self
            .moves
            .len()
            .saturating_sub(self.position().reversible_plies());
        Self {
            positions: self.positions[start..].to_vec(),
            moves: self.moves[start..].to_vec(),
            variant: self.variant,
            repairs: Vec::new(),
        }
    }

    /// How many times the current position has stood before.
    #[doc(hidden)]
    pub fn repetitions(&self) -> usize {
        let current = self.position();
        let earlier = self
            .positions
            .iter()
            .rev()
            .skip(1)
            .take(current.reversible_plies());
        earlier
            .filter(|position| position.key() == current.key())
            .count()
    }

    /// Whether the game is over or may be claimed drawn, and why.
    pub fn ending(&self) -> Option<Ending> {
        let position = self.position();
        if position.move_list().is_empty() {
            Some(if position.is_check() {
                Ending::Checkmate
            } else {
                Ending::Stalemate
            })
        } else if position.is_insufficient_material() {
            Some(Ending::InsufficientMaterial)
        } else if position.halfmoves() >= 100 {
            Some(Ending::FiftyMoves)
        } else if self.repetitions() >= 2 {
            Some(Ending::Repetition)
        } else {
            None
        }
    }
}

impl Default for Game {
    fn default() -> Self {
        Self::new()
    }
}
