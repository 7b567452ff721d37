//! The search's constants. Scores are in thirds of a centipawn, material in exchange values.

engine_core::tunables! {
    /// The constants of the alpha-beta search.
    pub struct Params {
        /// Half the first aspiration window.
        aspiration_width = 28, 2..=100, step 2;
        /// The window also grows by the score squared over this.
        aspiration_divisor = 11000, 2000..=100000, step 1000;
        /// Its growth after a failure, in 16ths.
        aspiration_growth = 6, 1..=32, step 1;
        /// The part of the window that is kept after a fail low, in 16ths.
        aspiration_kept = 2, 0..=16, step 2;
        /// The part that is given up after a fail high.
        aspiration_raise = 12, 0..=16, step 2;

        /// What each ply of the fifty-move counter takes off the static score, in 1024ths.
        fifty_move_damping = 6, 0..=10, step 1;
        /// A point of exchange value on the search's scale, in 16ths.
        material_scale = 35, 8..=64, step 2;
        /// From this depth a node that fails low is marked as principal if its parent is.
        pv_inheritance_depth = 4, 1..=255, step 1;
        /// A table's verdict outlasts searches that are this much deeper than its node.
        tablebase_depth_bonus = 10, 0..=100, step 2;

        /// The weight of the pawn-structure correction, in 1024ths.
        correction_pawn_weight = 49, 0..=250, step 6;
        /// The weight of each side's piece-placement correction.
        correction_piece_weight = 69, 0..=250, step 6;
        /// The weight of the minor-piece correction.
        correction_minor_weight = 52, 0..=250, step 6;
        /// The weight of the correction for the last two moves.
        correction_move_weight = 72, 0..=250, step 6;
        /// The weight of that for the last move and the one three before it.
        correction_distant_weight = 56, 0..=250, step 6;
        /// How fast the corrections learn, in 256ths of error times depth.
        correction_rate = 30, 0..=128, step 4;
        /// The same at a node that fails low.
        correction_fail_low_rate = 44, 0..=128, step 4;

        /// A capture's rank for each point of its victim.
        order_victim_weight = 25, 4..=64, step 2;
        /// The material that a capture may lose and still go early, in 1024ths of its rank.
        order_exchange_slack = 10, 0..=40, step 1;
        /// A quiet move's rank for fleeing a cheaper attacker.
        order_escape_bonus = 12860, 0..=40000, step 1000;
        /// A quiet move's rank for a safe check.
        order_check_bonus = 12060, 0..=40000, step 1000;
        /// A quiet move's rank for a safe attack on a dearer piece.
        order_attack_bonus = 3380, 0..=40000, step 1000;
        /// The weight of its butterfly history, in 16ths.
        order_butterfly_weight = 22, 0..=64, step 2;

        /// The best move's history bonus for each ply of depth.
        history_bonus_slope = 245, 50..=600, step 20;
        /// What is taken off that bonus.
        history_bonus_offset = 70, 0..=300, step 15;
        /// The largest bonus.
        history_bonus_limit = 2050, 500..=4000, step 150;
        /// Added for the hash move.
        history_hash_bonus = 220, 0..=1000, step 40;
        /// A failed move's penalty for each ply of depth.
        history_malus_slope = 380, 50..=900, step 25;
        /// What is taken off that penalty.
        history_malus_offset = 100, 0..=300, step 15;
        /// The largest penalty.
        history_malus_limit = 1200, 500..=4000, step 150;
        /// The pawn history's share of an update, in 16ths.
        history_pawn_share = 13, 0..=32, step 2;
        /// The continuation histories' share.
        history_continuation_share = 16, 0..=32, step 2;
        /// The share of a penalty that an early quiet move gets when refuted.
        history_refuted_share = 7, 0..=32, step 2;
        /// How many of a node's first moves get that malus.
        history_refuted_count = 2, 0..=16, step 1;
        /// The share of a bonus, for each surprise, that a move gets when no answer is found.
        history_fail_low_share = 9, 0..=32, step 1;
        /// How far from a static score a result counts as a surprise.
        history_surprise_margin = 80, 0..=400, step 10;
        /// A move later than this in its order is one more.
        history_surprise_count = 6, 1..=255, step 1;
        /// The bonus for a capture to which no answer is found.
        history_held_capture_bonus = 338, 0..=2000, step 60;
        /// The bonus for each unit by which a quiet move raised the static score.
        history_swing_weight = 9, 0..=30, step 1;
        /// The most of that rise or fall that counts.
        history_swing_limit = 140, 20..=400, step 15;
        /// The fall that is normal, because the turn has passed.
        history_swing_tempo = 53, 0..=200, step 8;
        /// The butterfly history that is kept from one search to the next, in 16ths.
        history_kept = 11, 0..=16, step 1;

        /// The greatest depth for razoring.
        razoring_depth = 5, 0..=10, step 1;
        /// How far under alpha razoring starts.
        razoring_margin = 288, 0..=1200, step 30;
        /// Its growth with depth squared.
        razoring_slope = 251, 50..=800, step 20;

        /// The greatest depth for reverse futility.
        reverse_futility_depth = 12, 0..=20, step 1;
        /// Its margin for each ply.
        reverse_futility_slope = 86, 20..=300, step 6;
        /// Its growth with depth squared.
        reverse_futility_curve = 6, 0..=40, step 1;
        /// Added when a piece is attacked by a cheaper one.
        reverse_futility_endangered = 50, 0..=400, step 10;
        /// Taken off the margin when improving.
        reverse_futility_improving = 37, 0..=300, step 10;
        /// Taken off when the opponent's move lowered their static score.
        reverse_futility_slipped = 20, 0..=150, step 5;
        /// Added for each unit of correction, in 16ths.
        reverse_futility_correction = 9, 0..=48, step 2;
        /// The excess over beta that the result keeps, in 16ths.
        reverse_futility_kept_excess = 10, 0..=16, step 1;

        /// The least depth for a null move.
        null_depth = 3, 1..=255, step 1;
        /// How far over beta the static score must be.
        null_margin = 172, 0..=800, step 20;
        /// Taken off that margin for each ply.
        null_margin_slope = 18, 0..=60, step 2;
        /// Taken off when improving.
        null_improving = 49, 0..=300, step 10;
        /// The null move's reduction, in 1024ths of a ply.
        null_reduction = 4720, 2048..=8192, step 250;
        /// Its growth with each ply.
        null_reduction_slope = 340, 100..=600, step 25;
        /// Its growth with each unit over beta.
        null_lead_weight = 5, 0..=16, step 1;
        /// The most that the lead adds, in 1024ths of a ply.
        null_lead_limit = 4096, 0..=8192, step 300;
        /// The least depth at which a null move is verified.
        null_verification_depth = 14, 1..=255, step 1;

        /// The least depth for ProbCut.
        probcut_depth = 4, 2..=255, step 1;
        /// The plies that the shallow search saves.
        probcut_saving = 3, 1..=8, step 1;
        /// How far over beta its capture must score.
        probcut_margin = 172, 100..=600, step 12;
        /// Taken off that margin when improving.
        probcut_improving = 45, 0..=100, step 8;
        /// How far over beta a shallower stored result must be.
        probcut_hash_margin = 340, 100..=32000, step 25;

        /// The least depth at which a node with no hash move is reduced.
        internal_reduction_depth = 4, 2..=255, step 1;
        /// Below this depth, raising alpha reduces the remaining moves.
        alpha_raise_depth = 14, 0..=32, step 1;
        /// And from this depth on.
        alpha_raise_least_depth = 3, 2..=32, step 1;
        /// By so many plies.
        alpha_raise_plies = 1, 0..=4, step 1;

        /// Moves before late move pruning, in 16ths; half as many when not improving.
        late_move_base = 74, 16..=8192, step 5;
        /// Their growth with depth squared.
        late_move_slope = 17, 4..=48, step 2;
        /// How much history adds to a move's prospective depth, in 1024ths of 1024ths of a ply.
        pruning_history_weight = 247, 0..=800, step 25;
        /// The history, for each ply, under which a quiet move is pruned.
        history_pruning_slope = 4400, 500..=50000, step 350;
        /// Futility applies below this prospective depth.
        futility_depth = 10, 0..=20, step 1;
        /// A quiet move's futility margin.
        futility_margin = 94, 0..=600, step 12;
        /// Its growth with each ply.
        futility_slope = 109, 30..=400, step 10;
        /// Its growth with 1024 points of history.
        futility_history_weight = 5, 0..=40, step 1;
        /// A futile quiet move that is later than this ends the quiet moves.
        futility_last_count = 7, 1..=255, step 1;
        /// A capture's futility margin, beyond its victim.
        futility_noisy_margin = 206, 0..=800, step 20;
        /// Its growth with each ply.
        futility_noisy_slope = 190, 30..=600, step 15;
        /// The greatest depth for SEE pruning.
        exchange_depth = 16, 0..=32, step 1;
        /// The material that a capture or check may lose for each ply.
        exchange_noisy_loss = 130, 20..=250, step 6;
        /// Added for a capture's history, in 1024ths.
        exchange_history_weight = 10, 0..=50, step 2;
        /// The material that a quiet move may lose, times prospective depth squared.
        exchange_quiet_loss = 19, 2..=60, step 2;

        /// The least depth for a singular search.
        singular_depth = 5, 3..=255, step 1;
        /// How much shallower than the node the stored search may be.
        singular_entry_slack = 3, 0..=8, step 1;
        /// The depth at which the other moves are searched, in 16ths of the node's.
        singular_search_share = 8, 4..=12, step 1;
        /// How far under the hash value the other moves must stay, in 16ths for each ply.
        singular_slope = 14, 4..=64, step 2;
        /// The further lead that earns a second ply.
        singular_double_margin = 12, 0..=32000, step 3;
        /// The lead that earns a quiet move a third.
        singular_triple_margin = 75, 0..=32000, step 10;
        /// Added to both on the principal variation.
        singular_pv_margin = 220, 0..=1000, step 20;
        /// The plies off a hash move that beat beta and has a rival.
        singular_rival_reduction = 3, 0..=4, step 1;
        /// The plies off one with a rival at a cut node.
        singular_cut_reduction = 2, 0..=4, step 1;
        /// How far under alpha the static score makes a shallow hash move singular.
        singular_shallow_margin = 40, 0..=32000, step 6;

        /// The reduction for the product of the binary logarithms of depth and order, in 1024ths of
        /// a ply, as are the rest.
        reduction_slope = 198, 0..=500, step 12;
        /// A late quiet move's least reduction.
        reduction_quiet_base = 974, -2048..=3072, step 90;
        /// A late capture's.
        reduction_noisy_base = -129, -2048..=3072, step 90;
        /// How much more order and depth count when not improving, in 16ths.
        reduction_worsening = 6, 0..=16, step 1;
        /// More at a cut node.
        reduction_cut_node = 1800, 0..=4096, step 150;
        /// More again if it has no hash move.
        reduction_no_hash_move = 500, 0..=3072, step 120;
        /// More when the hash move is a capture.
        reduction_noisy_hash_move = 950, 0..=3072, step 120;
        /// More after several cutoffs among the children.
        reduction_child_cutoffs = 1100, 0..=3072, step 120;
        /// How many cutoffs that takes.
        reduction_cutoff_count = 3, 1..=16, step 1;
        /// Less on the principal variation.
        reduction_pv = 800, 0..=3072, step 120;
        /// Less in a position that is or has been on it.
        reduction_was_pv = 1000, 0..=3072, step 120;
        /// Less again if its entry is deep enough.
        reduction_deep_entry = 700, 0..=3072, step 120;
        /// More if its entry fails low.
        reduction_failed_entry = 700, 0..=3072, step 120;
        /// Less for a check.
        reduction_check = 662, 0..=3072, step 120;
        /// Less for the killer.
        reduction_killer = 600, 0..=3072, step 120;
        /// Less for each unit of correction.
        reduction_correction = 6, 0..=24, step 1;
        /// Less for 1024 points of a quiet move's history.
        reduction_quiet_history = 75, 0..=400, step 12;
        /// Less for 1024 points of a capture's history.
        reduction_noisy_history = 96, 0..=400, step 12;
        /// The lead over the best move so far that deepens a re-search.
        re_search_deeper = 50, 0..=32000, step 5;
        /// The lead under which a re-search is shallower.
        re_search_shallower = 8, 0..=60, step 2;

        /// Less reduction for the advised move.
        advice_bonus = 700, 0..=3072, step 120;
        /// More for each tenth of a bit by which a move is more of a surprise than usual.
        advice_slope = 20, 0..=100, step 4;
        /// The surprise that leaves a move's reduction as it is.
        advice_usual_surprise = 65, 0..=100, step 5;

        /// The moves that quiescence tries, apart from checks, recaptures and promotions.
        quiescence_move_limit = 2, 1..=255, step 1;
        /// Its futility margin, beyond the victim.
        quiescence_futility_margin = 227, 0..=1000, step 20;
        /// The material that its moves may lose.
        quiescence_exchange_loss = 19, 0..=200, step 8;
        /// How much of the gap to alpha that remains an exchange must win, in 16ths.
        quiescence_gap_share = 11, 0..=16, step 2;
        /// The excess over beta that its results keep, in 16ths.
        quiescence_kept_excess = 10, 0..=16, step 1;

        /// From this alpha a node looks for mates by sacrifice.
        sacrifice_lead = 2100, 600..=30000, step 200;
        /// The most replies that a check may leave, to count as forcing there.
        sacrifice_replies = 2, 0..=8, step 1;
        /// Under `go mate`, the solver's nodes for each node of the main search.
        mate_solver_ratio = 30, 0..=1000, step 4;

        /// The overall factor on the target time, in percent, as are the rest.
        time_scale = 85, 20..=300, step 5;
        /// The factor when the best move has long been the same.
        time_stable = 75, 20..=150, step 5;
        /// Added when it has just changed.
        time_unstable = 85, 0..=300, step 10;
        /// The factor when all nodes lie under the best move.
        time_sole_move = 65, 20..=150, step 5;
        /// Added when none do.
        time_rivals = 160, 0..=400, step 12;
        /// The fall in score that adds 1 to the trend's factor.
        time_fall_scale = 90, 20..=2000, step 10;
        /// The factor's floor, while the score rises.
        time_rising = 80, 30..=100, step 5;
        /// Its ceiling, while the score falls.
        time_falling = 160, 100..=400, step 10;
        /// How much of the unstable excess is kept with each depth that has the same best move.
        time_stability_decay = 75, 0..=99, step 4;
        /// Earlier depths are too noisy to scale the time by.
        time_first_depth = 5, 1..=20, step 1;
        /// The plies beyond a mate's length after which a quicker one is not worth the time.
        time_mate_slack = 12, 0..=60, step 2;
    }
}
