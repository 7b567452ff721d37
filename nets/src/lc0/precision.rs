//! The choice between speed and exact answers.

/// The numbers that an Lc0 net computes in.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Precision {
    /// On the CPU the narrowest that keep the net's answers, and on a GPU 16-bit floats.
    #[default]
    Fast,
    /// 32-bit floats.
    Exact,
}
