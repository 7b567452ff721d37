//! One game of training data, and its bytes. `docs/training.md` gives the layout.

use arrayvec::ArrayVec;
use engine_core::formats::pgn::GameResult;
use engine_core::{Color, Game, Move, MoveList, Position, Variant, Wdl};

/// The most plies in a side line.
pub const SIDE_LINE_PLIES: usize = 12;
/// The most plies in a game.
pub const GAME_PLIES: usize = u16::MAX as usize;

const NO_VALUE: i16 = i16::MIN;
const RESULTS: [Option<GameResult>; 4] = [
    None,
    Some(GameResult::Win(Color::Black)),
    Some(GameResult::Draw),
    Some(GameResult::Win(Color::White)),
];

/// The bits of a ply's first byte, which say what follows its move.
mod has {
    pub const VALUE: u8 = 1;
    pub const BEST: u8 = 2;
    pub const MOVE_VALUES: u8 = 4;
    pub const VISITS: u8 = 8;
    pub const SIDE_LINES: u8 = 16;
    pub const PERSON: u8 = 32;
}

/// A game with its labels. Values are the search's, for the side to move.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct GameRecord {
    /// Its place in the run that made it.
    pub number: u64,
    /// The position before the first ply.
    pub start: Position,
    /// `None` if the game was cut short, or its result says nothing of its positions.
    pub result: Option<GameResult>,
    /// At most [`GAME_PLIES`].
    pub plies: Vec<Ply>,
}

/// A move, and what is known of the position before it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Ply {
    /// The move played.
    pub played: Move,
    /// The position's value: a search's if there is a move to learn, and else a cheaper one.
    pub value: Option<i16>,
    /// The move to learn.
    pub best: Option<Move>,
    /// What is known of every legal move.
    pub moves: MoveLabels,
    /// Up to 255 lines that branch off here.
    pub side_lines: Vec<SideLine>,
    /// Who is to move, if the labels tell what people do.
    pub person: Option<Person>,
}

/// A rating, and how games between people of that rating end from a position.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Person {
    /// On Lichess's scale.
    pub rating: u16,
    /// A win and a loss for the side to move, out of `u16::MAX`.
    shares: [u16; 2],
}

impl Person {
    /// Keeps four digits of the chances.
    pub fn new(rating: u16, wdl: Wdl) -> Self {
        let shares = [wdl.win, wdl.loss].map(|chance| (chance * f32::from(u16::MAX)) as u16);
        Self { rating, shares }
    }

    /// Of a win, a draw and a loss.
    pub fn chances(self) -> [f32; 3] {
        let [win, loss] = self
            .shares
            .map(|share| f32::from(share) / f32::from(u16::MAX));
        [win, (1.0 - win - loss).max(0.0), loss]
    }
}

/// A number for each of a position's [`sorted_moves`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum MoveLabels {
    /// There are none.
    None,
    /// What each move is worth to the side that plays it.
    Values(Vec<i16>),
    /// In proportion to a tree search's visits.
    Visits(Vec<u16>),
}

/// Moves, each with the static value of the position after it unless that is a check. Readers
/// must test them for legality, which most have no need to pay for.
pub type SideLine = ArrayVec<(Move, Option<i16>), SIDE_LINE_PLIES>;

/// The legal moves in an order that does not depend on the move generator.
pub fn sorted_moves(position: &Position) -> MoveList {
    let mut moves = position.move_list();
    moves.sort_unstable_by_key(|played| played.to_bits());
    moves
}

impl Ply {
    /// A move that is not to be learnt from.
    pub fn unlabelled(played: Move) -> Self {
        Self {
            played,
            value: None,
            best: None,
            moves: MoveLabels::None,
            side_lines: Vec::new(),
            person: None,
        }
    }

    fn encode(&self, bytes: &mut Vec<u8>) {
        let (labels_flag, labels): (u8, &[u16]) = match &self.moves {
            MoveLabels::None => (0, &[]),
            MoveLabels::Values(values) => (has::MOVE_VALUES, bytemuck::cast_slice(values)),
            MoveLabels::Visits(visits) => (has::VISITS, visits),
        };
        let side_lines = &self.side_lines[..self.side_lines.len().min(u8::MAX.into())];
        bytes.push(
            self.value.map_or(0, |_| has::VALUE)
                | self.best.map_or(0, |_| has::BEST)
                | labels_flag
                | side_lines.first().map_or(0, |_| has::SIDE_LINES)
                | self.person.map_or(0, |_| has::PERSON),
        );
        let words = [self.played.to_bits()]
            .into_iter()
            .chain(self.value.map(i16::cast_unsigned))
            .chain(self.best.map(Move::to_bits))
            .chain(labels.iter().copied());
        bytes.extend(words.flat_map(u16::to_le_bytes));
        bytes.extend(side_lines.first().map(|_| side_lines.len() as u8));
        for line in side_lines {
            bytes.push(line.len() as u8);
            for (played, value) in line {
                bytes.extend(played.to_bits().to_le_bytes());
                bytes.extend(value.unwrap_or(NO_VALUE).to_le_bytes());
            }
        }
        if let Some(Person { rating, shares }) = self.person {
            bytes.extend(
                [rating, shares[0], shares[1]]
                    .map(u16::to_le_bytes)
                    .as_flattened(),
            );
        }
    }

    fn decode(bytes: &mut Bytes<'_>, position: &Position) -> Option<Self> {
        let flags = bytes.byte()?;
        let mut ply = Self::unlabelled(bytes.legal_move(position)?);
        if flags & has::VALUE != 0 {
            ply.value = bytes.value()?;
        }
        if flags & has::BEST != 0 {
            ply.best = Some(bytes.legal_move(position)?);
        }
        if flags & (has::MOVE_VALUES | has::VISITS) != 0 {
            let words = position.legal_moves().map(|_| bytes.word());
            let words: Vec<u16> = words.collect::<Option<_>>()?;
            ply.moves = match flags & has::VISITS {
                0 => MoveLabels::Values(bytemuck::cast_vec(words)),
                _ => MoveLabels::Visits(words),
            };
        }
        if flags & has::SIDE_LINES != 0 {
            for _ in 0..bytes.byte()? {
                let mut line = SideLine::new();
                for _ in 0..bytes.byte()? {
                    let step = (Move::from_bits(bytes.word()?), bytes.value()?);
                    line.try_push(step).ok()?;
                }
                ply.side_lines.push(line);
            }
        }
        if flags & has::PERSON != 0 {
            ply.person = Some(Person {
                rating: bytes.word()?,
                shares: [bytes.word()?, bytes.word()?],
            });
        }
        Some(ply)
    }
}

impl GameRecord {
    /// A record of the moves so far, with no labels.
    pub fn unlabelled(number: u64, game: &Game) -> Self {
        Self {
            number,
            start: game.positions()[0],
            result: None,
            plies: game.moves().iter().copied().map(Ply::unlabelled).collect(),
        }
    }

    /// Each ply with the position before it.
    pub fn replay(&self) -> impl Iterator<Item = (Position, &Ply)> {
        self.plies.iter().scan(self.start, |position, ply| {
            Some((std::mem::replace(position, position.after(ply.played)), ply))
        })
    }

    /// The result for one side: 1, 0 or -1.
    pub fn outcome(&self, side: Color) -> Option<f32> {
        let for_white = f32::from(self.result?.white_half_points()) - 1.0;
        Some(side.fold_wb(for_white, -for_white))
    }

    pub(super) fn encode(&self) -> Vec<u8> {
        let fen = match self.start == Position::default() {
            true => String::new(),
            false => self.start.fen(),
        };
        let result = RESULTS.iter().position(|result| *result == self.result);
        let plies = &self.plies[..self.plies.len().min(GAME_PLIES)];
        let mut bytes = self.number.to_le_bytes().to_vec();
        bytes.extend([result.unwrap_or(0) as u8, fen.len() as u8]);
        bytes.extend(fen.bytes());
        bytes.extend((plies.len() as u16).to_le_bytes());
        plies.iter().for_each(|ply| ply.encode(&mut bytes));
        bytes
    }

    pub(super) fn decode(bytes: &[u8]) -> Option<Self> {
        let mut bytes = Bytes(bytes);
        let number = u64::from_le_bytes(bytes.array()?);
        let result = *RESULTS.get(usize::from(bytes.byte()?))?;
        let fen_length = usize::from(bytes.byte()?);
        let start = match std::str::from_utf8(bytes.0.split_off(..fen_length)?).ok()? {
            "" => Position::default(),
            fen => *Game::from_variant_fen(fen, Variant::Chess960)
                .ok()?
                .position(),
        };
        let (mut position, mut plies) = (start, Vec::new());
        for _ in 0..bytes.word()? {
            let ply = Ply::decode(&mut bytes, &position)?;
            position.play(ply.played);
            plies.push(ply);
        }
        bytes.0.is_empty().then_some(Self {
            number,
            start,
            result,
            plies,
        })
    }
}

struct Bytes<'a>(&'a [u8]);

impl Bytes<'_> {
    fn array<const N: usize>(&mut self) -> Option<[u8; N]> {
        self.0.split_off(..N)?.try_into().ok()
    }

    fn byte(&mut self) -> Option<u8> {
        self.array().map(u8::from_le_bytes)
    }

    fn word(&mut self) -> Option<u16> {
        self.array().map(u16::from_le_bytes)
    }

    fn value(&mut self) -> Option<Option<i16>> {
        let value = self.word()?.cast_signed();
        Some((value != NO_VALUE).then_some(value))
    }

    fn legal_move(&mut self, position: &Position) -> Option<Move> {
        Some(Move::from_bits(self.word()?)).filter(|&played| position.is_legal(played))
    }
}
