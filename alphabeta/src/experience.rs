//! What outlives a search.

use bytemuck::{Pod, Zeroable};

use crate::correction::Corrections;
use crate::ordering::Histories;

/// What one thread's searches have learnt of moves and of the evaluation's errors.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Experience {
    pub(crate) histories: Histories,
    pub(crate) corrections: Corrections,
}
