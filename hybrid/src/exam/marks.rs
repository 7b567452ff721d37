//! From an evaluator's answers to its grade.

/// Correlations are held within these, which keeps a grade finite. The upper is about what the
/// exam's own answers can vouch for.
const CORRELATIONS: (f64, f64) = (0.02, 0.97);
/// The doublings in rank of a move drawn at random from about thirty.
const BLIND_RANK_BITS: f64 = 3.6;

/// One answer beside the deep search's.
pub(super) struct Mark {
    guess: f32,
    truth: f32,
    /// The best move's place in the policy, from 1. Moves that tie share their places.
    rank: f64,
}

impl Mark {
    pub(super) fn new(guess: f32, truth: f32, logits: &[f32], best: usize) -> Self {
        let rank = logits.get(best).map_or(libm::exp2(BLIND_RANK_BITS), |own| {
            let above = logits.iter().filter(|other| *other > own).count();
            let below = logits.iter().filter(|other| *other < own).count();
            (above + 1 + logits.len() - below) as f64 / 2.0
        });
        Self { guess, truth, rank }
    }
}

/// How good an evaluator is, in bits. More is better in both.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Grade {
    /// log2 of signal over noise in its order of the positions.
    pub(crate) value: f64,
    /// The halvings of the best move's rank, against a blind guess.
    pub(crate) policy: f64,
}

impl Grade {
    pub(crate) const FAILED: Self = Self {
        value: -12.0,
        policy: 0.0,
    };

    pub(super) fn of(marks: &[Mark]) -> Self {
        let guesses = centred_ranks(marks.iter().map(|mark| mark.guess).collect());
        let truths = centred_ranks(marks.iter().map(|mark| mark.truth).collect());
        let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
        let spread = (dot(&guesses, &guesses) * dot(&truths, &truths)).sqrt();
        let correlation = dot(&guesses, &truths) / spread.max(1.0);
        let explained = correlation.clamp(CORRELATIONS.0, CORRELATIONS.1).powi(2);
        // `libm` gives the same bits on every CPU, which reproducible searches rely on.
        let rank_bits: f64 = marks.iter().map(|mark| libm::log2(mark.rank)).sum();
        Self {
            value: libm::log2(explained / (1.0 - explained)),
            policy: BLIND_RANK_BITS - rank_bits / marks.len() as f64,
        }
    }
}

/// For each number, those below it less those above it.
fn centred_ranks(numbers: Vec<f32>) -> Vec<f64> {
    let mut sorted = numbers.clone();
    sorted.sort_by(f32::total_cmp);
    let rank = |number: &f32| {
        let below = sorted.partition_point(|other| other.total_cmp(number).is_lt());
        let up_to = sorted.partition_point(|other| other.total_cmp(number).is_le());
        below as f64 - (sorted.len() - up_to) as f64
    };
    numbers.iter().map(rank).collect()
}
