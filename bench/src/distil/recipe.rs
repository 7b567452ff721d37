//! What one round makes and learns from, as arguments of `datagen` and `train`.

/// One file of games.
pub struct Portion {
    pub name: &'static str,
    /// At `--size 1`.
    pub games: u64,
    pub source: &'static str,
    /// How often the NNUE's training names it, and how often the policy/value net's.
    pub uses: [usize; 2],
}

/// Its games need the last round's policy/value net, so a first round from nothing has none.
pub const HYBRID: &str = "hybrid";

pub const PORTIONS: [Portion; 4] = [
    Portion {
        name: "static",
        games: 10_000,
        source: "alphabeta --keep-close --depth 2 --side-lines 6 --no-move-values",
        uses: [1, 0],
    },
    Portion {
        name: "close",
        games: 10_000,
        source: "alphabeta --keep-close --depth 3 --side-lines 1",
        uses: [1, 1],
    },
    Portion {
        name: "deep",
        games: 750,
        source: "alphabeta --depth 8 --side-lines 4",
        uses: [1, 2],
    },
    Portion {
        name: HYBRID,
        games: 150,
        source: "hybrid --side-lines 0",
        uses: [0, 2],
    },
];

/// One of the two nets.
pub struct Pupil {
    pub name: &'static str,
    /// Unless it starts from a net, which has its own.
    pub shape: &'static str,
    pub training: &'static str,
}

pub const PUPILS: [Pupil; 2] = [
    Pupil {
        name: "nnue",
        shape: "--shape layered --width 768",
        training: "--epochs 2 --batch 4096 --learning-rate 0.001 --buffer 4000000",
    },
    Pupil {
        name: "policy",
        shape: "--width 512",
        training: "--epochs 6 --batch 4096 --learning-rate 0.003 --buffer 4000000",
    },
];
