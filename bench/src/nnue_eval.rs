//! `nnue-eval`: a net's raw outputs, for comparison with Stockfish's.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use engine_core::{Game, Variant};
use hybrid::catalogue::Slot;
use nets::isa::InstructionSet;
use nets::nnue::{Network, Output};

use crate::files;
use crate::input::InputArgs;

const HEADER: &str = "fen,psqt,positional";

#[derive(clap::Args)]
pub struct Args {
    /// A net in one of Stockfish's formats, or Tribune's own, or a name from `tribune nets list`
    #[arg(long, value_name = "FILE")]
    eval_file: PathBuf,
    #[command(flatten)]
    input: InputArgs,
}

pub fn load(value: &Path) -> Result<Network> {
    Network::load(&files::net(Slot::Eval, value)?)
        .with_context(|| format!("cannot load {}", value.display()))
}

pub fn run(args: Args) -> Result<()> {
    let network = load(&args.eval_file)?;
    let mut evaluator = network.evaluator_for(InstructionSet::best());
    let mut csv = io::stdout().lock();
    writeln!(csv, "{HEADER}")?;
    for line in args.input.unshown(io::stdin()) {
        let line = line.context("cannot read standard input")?;
        // Taking the first column lets this command's own output serve as input.
        let fen = line.text.split([',', ';', '\t']).next().unwrap_or_default();
        let fen = fen.trim().trim_matches('"');
        if fen.is_empty() || fen.eq_ignore_ascii_case("fen") {
            continue;
        }
        // Chess960 reads both castling notations, and no net looks at castling rights.
        let game = Game::from_variant_fen(fen, Variant::Chess960)
            .with_context(|| format!("line {}", line.number))?;
        evaluator.reset(game.position());
        let Output { psqt, positional } = evaluator.output(game.position());
        writeln!(csv, "{fen},{psqt},{positional}")?;
    }
    Ok(())
}
