//! The alpha-beta search of the Tribune chess engine (internal).
