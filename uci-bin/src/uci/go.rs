//! The arguments of `go`.

use std::time::Duration;

use hybrid::{Clock, Color, Limits, Position};

#[derive(Debug, Default, PartialEq)]
pub struct Go {
    /// The limits that do not depend on the position.
    limits: Limits,
    /// White's, then Black's.
    times: [Option<Duration>; 2],
    increments: [Duration; 2],
    moves_to_go: Option<u32>,
    search_moves: Option<Vec<String>>,
    is_infinite: bool,
    pub perft: Option<u32>,
    /// What was wrong with the arguments. The search is made all the same, since the GUI waits for it.
    pub faults: Vec<String>,
}

fn small(number: u64) -> u32 {
    u32::try_from(number).unwrap_or(u32::MAX)
}

/// Where a keyword's number goes.
fn setter(keyword: &str) -> Option<fn(&mut Go, u64)> {
    Some(match keyword {
        "wtime" => |go, ms| go.times[0] = Some(Duration::from_millis(ms)),
        "btime" => |go, ms| go.times[1] = Some(Duration::from_millis(ms)),
        "winc" => |go, ms| go.increments[0] = Duration::from_millis(ms),
        "binc" => |go, ms| go.increments[1] = Duration::from_millis(ms),
        "movestogo" => |go, moves| go.moves_to_go = (moves > 0).then(|| small(moves)),
        "movetime" => |go, ms| go.limits.movetime = Some(Duration::from_millis(ms)),
        "nodes" => |go, nodes| go.limits.alphabeta_nodes = Some(nodes),
        "playouts" => |go, playouts| go.limits.playouts = Some(playouts),
        "work" => |go, work| go.limits.work = Some(work),
        "depth" => |go, depth| go.limits.depth = Some(small(depth)),
        "mate" => |go, moves| go.limits.mate = Some(small(moves)),
        "perft" => |go, depth| go.perft = Some(small(depth)),
        _ => return None,
    })
}

fn is_keyword(word: &str) -> bool {
    setter(word).is_some() || matches!(word, "searchmoves" | "ponder" | "infinite")
}

/// Clocks do go negative, and scripts send fractions. Both are clamped.
fn number(word: &str) -> Option<u64> {
    word.parse().ok().or_else(|| {
        word.parse::<f64>()
            .ok()
            .filter(|number| number.is_finite())
            .map(|number| number as u64)
    })
}

impl Go {
    pub fn parse(text: &str) -> Self {
        let mut go = Self::default();
        let mut words = text.split_whitespace().peekable();
        while let Some(word) = words.next() {
            let mut argument = || words.next_if(|next| !is_keyword(next));
            match (word, setter(word)) {
                (_, Some(set)) => {
                    let value = argument().and_then(number);
                    if value.is_none() {
                        go.faults
                            .push(format!("go {word} needs a number; 0 is used"));
                    }
                    set(&mut go, value.unwrap_or(0));
                }
                ("searchmoves", _) => {
                    go.search_moves =
                        Some(std::iter::from_fn(argument).map(str::to_owned).collect())
                }
                ("ponder", _) => go.limits.ponder = true,
                ("infinite", _) => go.is_infinite = true,
                _ => go.faults.push(format!("go does not take {word:.40}")),
            }
        }
        go
    }

    pub fn is_ponder(&self) -> bool {
        self.limits.ponder
    }

    /// Whether `bestmove` has to wait for `stop`.
    pub fn is_infinite(&self) -> bool {
        self.is_infinite
    }

    /// Whether the search would end without being told to.
    pub fn ends_by_itself(&self) -> bool {
        let is_limited = self.limits != Limits::infinite() || self.times != [None, None];
        is_limited && !self.is_infinite && !self.is_ponder()
    }

    /// Adds any illegal `searchmoves` to the faults.
    pub fn limits(&mut self, position: &Position) -> Limits {
        let mut limits = self.limits.clone();
        let side = usize::from(position.turn() == Color::Black);
        // With only the opponent's clock, that is a better guess than no limit.
        limits.clock = self.times[side]
            .or(self.times[1 - side])
            .filter(|_| !self.is_infinite)
            .map(|remaining| {
                let mut clock = Clock::new(remaining, self.increments[side]);
                clock.moves_to_go = self.moves_to_go;
                clock
            });
        for text in self.search_moves.iter().flatten() {
            match position.parse_uci(text) {
                Ok(played) => limits.search_moves.push(played),
                Err(error) => self.faults.push(format!("searchmoves: {error}")),
            }
        }
        if self.search_moves.is_some() && limits.search_moves.is_empty() {
            self.faults
                .push("searchmoves has no legal move, so all are searched".to_owned());
        }
        limits
    }
}
