//! What the Makefile's build adds for OpenBench, which keeps one binary and passes it no flags.

use std::io::Write;

use hybrid::{Builder, Searcher};

/// That build lists its tunables, since match runners send only the options that an engine lists.
/// It takes no default nets, which would differ from one worker to the next.
pub const IS_ITS_BUILD: bool = option_env!("TRIBUNE_LIST_TUNABLES").is_some();

/// SPSA's final learning rate, as OpenBench's users commonly set it.
const R_END: f64 = 0.002;

static EMBEDDED_NET: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/net"));

/// A builder in which the embedded net, if there is one, replaces the built-in one of its kind.
pub fn searcher_builder() -> Result<Builder, String> {
    let builder = Searcher::builder();
    if EMBEDDED_NET.is_empty() {
        return Ok(builder);
    }
    let refuse = |cause: String| format!("cannot load the embedded net: {cause}");
    // The loaders read files.
    let file = tempfile::NamedTempFile::new()
        .and_then(|mut file| file.write_all(EMBEDDED_NET).map(|()| file));
    let file = file.map_err(|error| refuse(error.to_string()))?;
    match hybrid::load_eval_file(&file) {
        Ok(net) => Ok(builder.static_evaluator(net)),
        Err(as_nnue) => match hybrid::load_weights_file(&file) {
            Ok(net) => Ok(builder.policy_evaluator(net)),
            Err(as_weights) => Err(refuse(format!("{as_nnue}; {as_weights}"))),
        },
    }
}

/// The tunables as OpenBench's SPSA form takes them.
pub fn spsa_list() -> String {
    let tunables = hybrid::tunables()
        .into_iter()
        .filter(|tunable| !hybrid::OVERRIDES.contains(&tunable.name));
    let lines = tunables.map(|tunable| {
        format!(
            "{}, int, {}, {}, {}, {}, {R_END}",
            tunable.name, tunable.default, tunable.min, tunable.max, tunable.step
        )
    });
    lines.collect::<Vec<_>>().join("\n")
}
