//! Feeds the first convolution only what changes from board to board.
//!
//! A piece that stands still would be added once for each of the eight boards. Instead each
//! board's filters include those of all older boards, and an older board holds only its
//! difference from the next newer one.

use arrayvec::ArrayVec;

use crate::kernels::stem::Mark;
use crate::lc0::input::{BOARD_PLANES, HISTORY_PLANES, PLANES, Planes};

/// Adds the older boards' stamps to each board's.
pub fn accumulate_stamps(stamps: &mut [f32]) {
    let plane = stamps.len() / PLANES;
    for older in (BOARD_PLANES * plane..HISTORY_PLANES * plane).rev() {
        stamps[older - BOARD_PLANES * plane] += stamps[older];
    }
}

/// The marks that go with accumulated stamps.
pub fn changes(planes: &Planes) -> ArrayVec<Mark, { 2 * PLANES }> {
    let mut marks = ArrayVec::new();
    for plane in 0..PLANES {
        let (own, value) = planes.plane(plane);
        let newer = match plane {
            BOARD_PLANES..HISTORY_PLANES => planes.plane(plane - BOARD_PLANES).0,
            _ => 0,
        };
        for (squares, value) in [(own & !newer, value), (newer & !own, -value)] {
            if squares != 0 {
                marks.push(Mark {
                    plane,
                    squares,
                    value,
                });
            }
        }
    }
    marks
}
