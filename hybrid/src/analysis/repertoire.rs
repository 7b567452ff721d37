//! An opening repertoire against people, and its form as PGN.

use std::cmp::Reverse;

use engine_core::formats::pgn::{self, PgnGame, Ply};
use engine_core::{Color, Game, Limits, Move, Position, Score, Variant};

use super::notation::in_percent;
use super::review::for_white;
use super::{Mark, in_pawns};

/// The glyph `!?`.
const SPECULATIVE: u8 = 5;
/// A move of ours that gives up this many centipawns gets that glyph.
const NOTABLE_RISK: u32 = 30;

/// What to prepare.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Preparation {
    /// The side that we play.
    pub side: Color,
    /// The opponents' Lichess rating.
    pub rating: u32,
    /// The centipawns that our moves may give up along a line, all together.
    pub margin: u32,
    /// The most positions to find our move in, likeliest first.
    pub positions: usize,
    /// What ends the search of each, except that `movetime` is for them all together.
    pub limits: Limits,
}

impl Preparation {
    /// A hundred positions, and a margin of 130 centipawns.
    pub fn new(side: Color, rating: u32, limits: Limits) -> Self {
        Self {
            side,
            rating,
            margin: 130,
            positions: 100,
            limits,
        }
    }
}

/// Our moves and the replies to expect, from the end of an opening.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Repertoire {
    /// The game that it goes on from.
    pub opening: Game,
    /// What was asked for.
    pub preparation: Preparation,
    /// The moves, each after the one that it follows.
    pub steps: Vec<Step>,
    /// What failed, if anything did.
    pub degraded: Option<String>,
}

/// One move of a repertoire.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Step {
    /// The place in [`Repertoire::steps`] of the move before. `None` straight after the opening.
    pub parent: Option<usize>,
    /// The move.
    pub played: Move,
    /// For a reply, the share of people who choose it. `None` for a move of ours.
    pub share: Option<f32>,
    /// The share of games from the opening that get this far.
    pub reach: f32,
    /// Our score after it, with best play.
    pub score: Score,
    /// The centipawns that this move of ours gives up against best play.
    pub cost_cp: u32,
    /// The same for all our moves up to here.
    pub risk_cp: u32,
    /// How bad a reply is. A mistake or a blunder is a trap that has been sprung.
    pub mark: Option<Mark>,
    /// Best play after this move of ours, where that wins and the line ends.
    pub punishment: Vec<Move>,
    /// Whether the position after it is gone into by another order of moves.
    pub transposes: bool,
}

impl Step {
    /// Whether it is a reply that falls into a trap.
    pub fn is_trap(&self) -> bool {
        self.mark >= Some(Mark::Mistake)
    }

    fn ply(&self, side: Color) -> Ply {
        let eval = in_pawns(for_white(self.score, side));
        let mut remarks = vec![format!("[%eval {}]", eval.trim_start_matches('+'))];
        if let Some(share) = self.share {
            let [share, reach] = [share, self.reach].map(in_percent);
            remarks.push(format!("Played by {share}; in {reach} of games."));
        }
        remarks.extend(self.is_trap().then(|| "A trap.".to_owned()));
        remarks.extend(self.transposes.then(|| "It transposes.".to_owned()));
        remarks.extend(match (self.cost_cp, self.risk_cp) {
            (0, _) => None,
            (cost, risk) if cost == risk => Some(format!("Risks {cost} cp against best play.")),
            (cost, risk) => Some(format!(
                "Risks {cost} cp against best play, and the line {risk}."
            )),
        });
        let speculative = (self.cost_cp >= NOTABLE_RISK).then_some(SPECULATIVE);
        Ply {
            nags: self
                .mark
                .map(Mark::nag)
                .into_iter()
                .chain(speculative)
                .collect(),
            comments: vec![remarks.join(" ")],
            ..Ply::new(self.played)
        }
    }
}

impl Repertoire {
    /// The places of the steps that follow one, or with `None` the opening, likeliest first.
    pub fn after(&self, parent: Option<usize>) -> Vec<usize> {
        let mut next =
            Vec::from_iter((0..self.steps.len()).filter(|&at| self.steps[at].parent == parent));
        next.sort_by_key(|&at| Reverse(self.steps[at].reach.to_bits()));
        next
    }

    /// The line that starts with `first`, with the less likely replies as its variations.
    fn line(&self, first: usize) -> Vec<Ply> {
        let step = &self.steps[first];
        let mut plies = vec![step.ply(self.preparation.side)];
        plies.extend(step.punishment.iter().copied().map(Ply::new));
        plies.extend(self.lines_after(Some(first)));
        plies
    }

    fn lines_after(&self, parent: Option<usize>) -> Vec<Ply> {
        let mut lines = self.after(parent).into_iter().map(|at| self.line(at));
        let mut main = lines.next().unwrap_or_default();
        if let Some(first) = main.first_mut() {
            first.alternatives.extend(lines.map(|plies| pgn::Variation {
                comments: Vec::new(),
                plies,
            }));
        }
        main
    }

    /// One game with variations, which a Lichess study imports as a chapter.
    pub fn to_pgn(&self) -> String {
        let Preparation {
            side,
            rating,
            margin,
            ..
        } = self.preparation;
        let (start, variant) = (self.opening.positions()[0], self.opening.variant());
        let (ours, theirs) = ("Repertoire".to_owned(), format!("Players rated {rating}"));
        let colour = side.fold_wb("White", "Black");
        let mut tags = vec![
            ("Event", format!("{colour} against players rated {rating}")),
            ("Site", "?".to_owned()),
            ("Date", "????.??.??".to_owned()),
            ("Round", "?".to_owned()),
            ("White", side.fold_wb(&ours, &theirs).clone()),
            ("Black", side.fold_wb(theirs, ours)),
            ("Result", "*".to_owned()),
            ("Annotator", "Tribune".to_owned()),
            ("Orientation", colour.to_lowercase()),
        ];
        if variant == Variant::Chess960 {
            tags.push(("Variant", "Chess960".to_owned()));
        }
        if start != Position::default() || variant == Variant::Chess960 {
            tags.extend([("SetUp", "1".to_owned()), ("FEN", start.fen())]);
        }
        let played = self.opening.moves().iter().copied().map(Ply::new);
        let preface = format!(
            "The shares come from a model of people. No line gives up more than about {margin} cp against best play."
        );
        let game = PgnGame {
            tags: tags
                .into_iter()
                .map(|(name, value)| (name.to_owned(), value))
                .collect(),
            start: Game::starting_at(start, variant),
            main_line: pgn::Variation {
                comments: vec![preface],
                plies: played.chain(self.lines_after(None)).collect(),
            },
            ..PgnGame::default()
        };
        game.to_string()
    }
}
