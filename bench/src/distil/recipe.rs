//! What one round makes and learns from, as arguments of `datagen` and `train`.

/// The policy/value net learns from the games of so many rounds. Their labels are dear, and it would
/// learn one round's by heart if it went through them as often.
pub const KEPT_ROUNDS: u32 = 4;

/// One file of games.
pub struct Portion {
    pub name: &'static str,
    /// At `--size 1`.
    pub games: u64,
    pub source: &'static str,
    /// Its games need the last round's policy/value net, so a first round from nothing has none.
    pub needs_policy: bool,
    /// How often the NNUE's training names it, and how often the policy/value net's.
    pub uses: [usize; 2],
}

pub const PORTIONS: [Portion; 4] = [
    Portion {
        name: "shallow",
        games: 6000,
        source: "alphabeta --keep-close --depth 5 --side-lines 0",
        needs_policy: false,
        uses: [2, 1],
    },
    Portion {
        name: "deep",
        games: 200,
        source: "alphabeta --depth 8 --side-lines 0",
        needs_policy: false,
        uses: [2, 1],
    },
    Portion {
        name: "static",
        games: 1_600_000,
        source: "rollouts --random-plies 6",
        needs_policy: true,
        uses: [1, 0],
    },
    Portion {
        name: "hybrid",
        games: 30,
        source: "hybrid --side-lines 0",
        needs_policy: true,
        uses: [0, 1],
    },
];

/// One of the two nets.
pub struct Pupil {
    pub name: &'static str,
    /// Unless it starts from a net, which has its own.
    pub shape: &'static str,
    pub training: &'static str,
    /// The latest rounds whose games it learns from.
    pub rounds: u32,
}

pub const PUPILS: [Pupil; 2] = [
    Pupil {
        name: "nnue",
        shape: "--shape layered --width 768",
        training: "--epochs 2 --batch 8192 --learning-rate 0.001 --buffer 4000000",
        rounds: 1,
    },
    Pupil {
        name: "policy",
        shape: "--shape briefed --width 256",
        training: "--epochs 1 --batch 4096 --learning-rate 0.002 --buffer 4000000",
        rounds: KEPT_ROUNDS,
    },
];
