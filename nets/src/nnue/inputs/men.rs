//! Stockfish's ways to number a man on a square, and the relations that its releases add.

use engine_core::Role::{Bishop, King, Knight, Pawn, Queen, Rook};
use engine_core::{Color, Square};

use super::{Inputs, Relations, View};
use crate::nnue::board::Man;

/// Five kinds of man for each side. Kings are not inputs.
const PLANES_WITHOUT_KINGS: usize = 10;
/// One more plane holds both kings.
const PLANES_WITH_KINGS: usize = 11;

/// Makes the side play up the board with its king on the kingside.
#[inline(always)]
pub fn kingside_flip(side: Color, king: Square) -> usize {
    side.fold_wb(0, 56) | if king as usize % 8 < 4 { 7 } else { 0 }
}

pub struct HalfKp;

impl Inputs for HalfKp {
    /// Black sees the board rotated. Each king square's inputs begin with an unused one.
    #[inline(always)]
    fn view(side: Color, king: Square) -> View {
        let (id, flip) = (king as usize, side.fold_wb(0, 63));
        View {
            side,
            id,
            flip,
            first_input: (id ^ flip) * (PLANES_WITHOUT_KINGS * 64 + 1) + 1,
        }
    }

    #[inline(always)]
    fn input(view: View, man: Man, square: Square) -> Option<usize> {
        let plane = 2 * man.kind() + man.enmity(view.side);
        (plane < PLANES_WITHOUT_KINGS)
            .then_some(view.first_input + 64 * plane + (square as usize ^ view.flip))
    }
}

/// HalfKAv2_hm, and the sets that add relations to it.
macro_rules! half_ka {
    ($name:ident, $relations:expr) => {
        pub struct $name;

        impl Inputs for $name {
            const RELATIONS: Option<Relations> = $relations;

            /// Buckets count down from h8.
            #[inline(always)]
            fn view(side: Color, king: Square) -> View {
                let (id, flip) = (king as usize, kingside_flip(side, king));
                let from_h8 = id ^ flip ^ 63;
                View {
                    side,
                    id,
                    flip,
                    first_input: (from_h8 / 8 * 4 + from_h8 % 8) * PLANES_WITH_KINGS * 64,
                }
            }

            #[inline(always)]
            fn input(view: View, man: Man, square: Square) -> Option<usize> {
                let plane = (2 * man.kind() + man.enmity(view.side)).min(PLANES_WITH_KINGS - 1);
                Some(view.first_input + 64 * plane + (square as usize ^ view.flip))
            }
        }
    };
}

half_ka!(HalfKa, None);

// Most threats that another one implies are left out.
half_ka!(
    HalfKaThreats,
    Some(Relations {
        targets: [
            &[Pawn, Knight, Rook],
            &[Pawn, Knight, Bishop, Rook, Queen, King],
            &[Pawn, Knight, Bishop, Rook, King],
            &[Pawn, Knight, Bishop, Rook, King],
            &[Pawn, Knight, Bishop, Rook, Queen, King],
            &[Pawn, Knight, Bishop, Rook],
        ],
        pawn_pairs: false,
    })
);

// Kings take no part in threats, and the pairs tell what pawns do to each other.
half_ka!(
    HalfKaThreatsPairs,
    Some(Relations {
        targets: [
            &[Knight, Rook],
            &[Pawn, Knight, Bishop, Rook, Queen],
            &[Pawn, Knight, Bishop, Rook],
            &[Pawn, Knight, Bishop, Rook],
            &[Pawn, Knight, Bishop, Rook, Queen],
            &[],
        ],
        pawn_pairs: true,
    })
);

/// P_hm: six kinds of man for each side, with no king buckets. Only a king that crosses the
/// middle of the board changes the view.
pub struct MirroredMen;

impl Inputs for MirroredMen {
    #[inline(always)]
    fn view(side: Color, king: Square) -> View {
        let flip = kingside_flip(side, king);
        View {
            side,
            id: flip % 2,
            flip,
            first_input: 0,
        }
    }

    #[inline(always)]
    fn input(view: View, man: Man, square: Square) -> Option<usize> {
        let plane = 6 * man.enmity(view.side) + man.kind();
        Some(64 * plane + (square as usize ^ view.flip))
    }
}
