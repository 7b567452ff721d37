mod fuzz;
mod golden;
mod incremental;
mod reference;
mod refusals;
mod relations;
mod stockfish_19;
