//! The one table of options, from which the UCI list, the command line and the manual are made.

use std::sync::LazyLock;
use std::time::Duration;

use super::kind::OptionKind;
use super::practical::HIGHEST_RATING;
use super::spec::{OptionSpec, check, combo, decimal, option, spin};
use super::strength::{HIGHEST_ELO, LOWEST_ELO};
use super::{Preset, SearchMode, VetoSchedule};

const GUARD_OFF: i64 = 1000;
const MAX_HASH_MIB: i64 = if usize::BITS < 64 { 2048 } else { 1 << 25 };

/// Every option, in the order in which a GUI lists them.
pub fn options() -> &'static [OptionSpec] {
    static OPTIONS: LazyLock<Vec<OptionSpec>> = LazyLock::new(|| {
        [
            general(),
            vetoes(),
            evaluators(),
            tree(),
            play(),
            people(),
            tablebases(),
            protocol(),
        ]
        .concat()
    });
    &OPTIONS
}

fn general() -> Vec<OptionSpec> {
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    vec![
        option(
            "SearchMode",
            combo::<SearchMode>(),
            "The hybrid, or one of its parents alone",
            |config, value| config.mode = value.choice(),
        ),
        option(
            "Threads",
            spin(cores.min(2) as i64, 1, 1024),
            "All busy threads, inference included",
            |config, value| config.threads = value.integer() as usize,
        ),
        option(
            "Hash",
            spin(128, 1, MAX_HASH_MIB),
            "MiB for the hash table, the tree, the evaluation cache and the check queue together",
            |config, value| config.hash_mib = value.integer() as usize,
        ),
        option(
            "Clear Hash",
            OptionKind::Button,
            "Forgets all that earlier searches learnt",
            |_, _| {},
        ),
        option(
            "MultiPV",
            spin(1, 1, 500),
            "The number of lines to report",
            |config, value| {
                config.multi_pv = value.integer() as usize;
            },
        ),
        option(
            "Move Overhead",
            spin(10, 0, 5000),
            "Milliseconds that each move loses to the GUI or the network",
            |config, value| config.move_overhead = Duration::from_millis(value.integer() as u64),
        ),
    ]
}

fn vetoes() -> Vec<OptionSpec> {
    vec![
        option(
            "Preset",
            combo::<Preset>(),
            "The starting values of the hybrid's other options",
            |_, _| {},
        ),
        option(
            "VetoMargin",
            spin(60, 0, 1000),
            "Centipawns that a move in the tree may lie below the root score; unless it is set, trust widens it",
            |config, value| config.veto_margin = value.integer() as i32,
        ),
        option(
            "VetoDepth",
            spin(3, 1, 30),
            "The depth of a move's first check",
            |config, value| {
                config.veto_depth = value.integer() as u8;
            },
        ),
        option(
            "VetoSchedule",
            combo::<VetoSchedule>(),
            "Checks the moves that playouts take, every move, or none",
            |config, value| config.schedule = value.choice(),
        ),
        option(
            "GuardMargin",
            spin(6, 0, GUARD_OFF),
            "Centipawns that the played move may lie below the root score; the maximum turns the guard off; unless it is set, trust decides",
            |config, value| {
                config.guard_margin = (value.integer() < GUARD_OFF).then(|| value.integer() as i32)
            },
        ),
        option(
            "VetoShadow",
            check(false),
            "Records verdicts without applying them, and plays the tree's move",
            |config, value| config.shadow = value.flag(),
        ),
    ]
}

fn evaluators() -> Vec<OptionSpec> {
    vec![
        option(
            "WeightsFile",
            OptionKind::Path,
            "The tree's policy/value net: a file in Lc0's format or from `tribune-bench train`, a name from `tribune nets list`, or `embedded`; empty for the default",
            |config, value| config.weights_file = value.to_string(),
        ),
        option(
            "EvalFile",
            OptionKind::Path,
            "Alpha-beta's NNUE: a file in Stockfish's format or from `tribune-bench train`, a name from `tribune nets list`, `embedded`, or `classical` for the hand-written evaluation; empty for the default",
            |config, value| config.eval_file = value.to_string(),
        ),
        option(
            "Device",
            OptionKind::Device,
            "Where the policy/value net runs",
            |config, value| {
                config.device = value.to_string().parse().unwrap_or_default();
            },
        ),
        option(
            "ExactWeights",
            check(false),
            "Runs Lc0 nets in 32-bit floats, which is slower",
            |config, value| {
                config.precision = match value.flag() {
                    true => nets::Precision::Exact,
                    false => nets::Precision::Fast,
                };
            },
        ),
    ]
}

fn tree() -> Vec<OptionSpec> {
    let lc0 = mcts::Puct::default();
    vec![
        option(
            "CPuct",
            decimal(lc0.cpuct, 0.0, 100.0),
            "The weight of exploration in the tree",
            |config, value| {
                config.puct.cpuct = value.decimal();
            },
        ),
        option(
            "FpuValue",
            decimal(lc0.fpu_reduction, -100.0, 100.0),
            "How far below its parent an unvisited move is valued",
            |config, value| config.puct.fpu_reduction = value.decimal(),
        ),
        option(
            "PolicyTemperature",
            decimal(lc0.policy_temperature, 0.1, 10.0),
            "Above 1, flattens the policy",
            |config, value| config.puct.policy_temperature = value.decimal(),
        ),
        option(
            "MinibatchSize",
            spin(0, 0, 1024),
            "The most positions evaluated at once; 0 fits it to the net and the tree",
            |config, value| config.minibatch = value.integer() as usize,
        ),
    ]
}

fn play() -> Vec<OptionSpec> {
    vec![
        option(
            "BookFile",
            OptionKind::Path,
            "An opening book in Polyglot's format",
            |config, value| config.book_file = value.to_string(),
        ),
        option(
            "Temperature",
            decimal(0.0, 0.0, 100.0),
            "Above 0, draws the tree's move at random, and at 1 in proportion to its visits",
            |config, value| config.temperature = value.decimal(),
        ),
        option(
            "UCI_LimitStrength",
            check(false),
            "Plays more weakly, with moves drawn from the model of people",
            |config, value| config.limits_strength = value.flag(),
        ),
        option(
            "UCI_Elo",
            spin(1320, LOWEST_ELO, HIGHEST_ELO),
            "The level of that play, on about the scale of CCRL's blitz list",
            |config, value| config.elo = value.integer(),
        ),
        option(
            "UCI_AnalyseMode",
            check(false),
            "Sets aside `BookFile`, `Temperature`, `PracticalMargin` and `UCI_LimitStrength`",
            |config, value| config.analyses = value.flag(),
        ),
    ]
}

fn people() -> Vec<OptionSpec> {
    vec![
        option(
            "PracticalMargin",
            spin(0, 0, 1000),
            "Centipawns that a move may give up to set a person problems, in `hybrid` mode; 0 plays the best move",
            |config, value| config.practical_margin = value.integer() as i32,
        ),
        option(
            "OpponentRating",
            spin(1500, 0, HIGHEST_RATING),
            "The Lichess rating of the people modelled; the embedded model tells 1100 to 1900 apart",
            |config, value| config.opponent_rating = value.integer() as u32,
        ),
        option(
            "UCI_Opponent",
            OptionKind::Text,
            "The opponent as a GUI describes them; a rating in it sets `OpponentRating`",
            |_, _| {},
        ),
        option(
            "HumanFile",
            OptionKind::Path,
            "The net that predicts people: whatever `WeightsFile` takes, or a model from `tribune-bench train human`; empty for the embedded one",
            |config, value| config.human_file = value.to_string(),
        ),
    ]
}

fn tablebases() -> Vec<OptionSpec> {
    vec![
        option(
            "SyzygyPath",
            OptionKind::Path,
            "Folders of Syzygy tables, separated by `:` (by `;` on Windows)",
            |config, value| config.syzygy_path = value.to_string(),
        ),
        option(
            "SyzygyProbeLimit",
            spin(7, 0, 7),
            "The most pieces to probe for",
            |config, value| {
                config.probe_limit = value.integer() as u32;
            },
        ),
        option(
            "SyzygyProbeDepth",
            spin(1, 1, 100),
            "The least depth at which alpha-beta probes the largest tables",
            |config, value| config.probe_depth = value.integer() as u32,
        ),
        option(
            "Syzygy50MoveRule",
            check(true),
            "Counts a win that the fifty-move rule spoils as a draw",
            |config, value| config.probe_fifty_moves = value.flag(),
        ),
    ]
}

/// These shape what a front end reads and prints, and not the search.
fn protocol() -> Vec<OptionSpec> {
    let log = option(
        "Debug Log File",
        OptionKind::Path,
        "A file to which all UCI input and output is appended",
        |config, value| config.protocol.log_file = value.to_string(),
    );
    let switch = |name, help, apply| option(name, check(false), help, apply);
    vec![
        switch(
            "Ponder",
            "Tells the engine that the GUI may ask it to ponder",
            |_, _| {},
        ),
        switch(
            "UCI_Chess960",
            "Reads Chess960 castling rights, and writes castling as king takes rook",
            |config, value| config.protocol.is_chess960 = value.flag(),
        ),
        switch(
            "UCI_ShowWDL",
            "Adds the chances of a win, a draw and a loss to each line",
            |config, value| config.protocol.shows_wdl = value.flag(),
        ),
        switch(
            "UCI_ShowRefutations",
            "Prints the refutation of each vetoed root move",
            |config, value| config.protocol.shows_refutations = value.flag(),
        ),
        switch(
            "VerboseMoveStats",
            "Prints each root move's visits, prior, value and verdict",
            |config, value| config.protocol.shows_move_stats = value.flag(),
        ),
        log,
    ]
}
