//! A chess search in which alpha-beta workers veto moves in an Lc0-style tree.
