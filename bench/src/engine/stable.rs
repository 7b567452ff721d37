//! The running engines of one thread of the lab.

use anyhow::{Context, Result};
use engine_core::Variant;

use super::{Engine, Player};
use crate::naps;

/// A small field restarts nothing, and a large one must not hold every hash table at once.
const CAPACITY: usize = 4;

/// Engines by their players' seats, the last readied at the end.
#[derive(Default)]
pub struct Stable(Vec<(usize, Engine)>);

impl Stable {
    /// Starts a new game on a player's engine, and the engine itself if need be.
    pub fn ready(&mut self, seat: usize, player: &Player, variant: Variant) -> Result<&mut Engine> {
        let mut engine = match self.take(seat) {
            Some(engine) => engine,
            None => {
                self.0.drain(..self.0.len().saturating_sub(CAPACITY - 1));
                Engine::start(player.launcher()?)?
            }
        };
        engine.new_game(player, variant)?;
        self.0.push((seat, engine));
        self.engine(seat)
    }

    /// Does `work` again, on fresh engines, if the lab is suspended during it.
    pub fn awake<T>(&mut self, mut work: impl FnMut(&mut Self) -> Result<T>) -> Result<T> {
        naps::awake(|is_repeat| {
            if is_repeat {
                self.0.clear();
            }
            work(self)
        })
    }

    pub fn engine(&mut self, seat: usize) -> Result<&mut Engine> {
        let found = self.0.iter_mut().find(|(taken, _)| *taken == seat);
        found
            .map(|(_, engine)| engine)
            .context("the engine is not running")
    }

    /// Removes an engine, so that the next game gets a fresh one.
    pub fn take(&mut self, seat: usize) -> Option<Engine> {
        let place = self.0.iter().position(|(taken, _)| *taken == seat)?;
        Some(self.0.remove(place).1)
    }
}
