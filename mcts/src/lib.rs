//! The tree search of the Tribune chess engine (internal).
