mod fuzz;
mod golden;
mod incremental;
mod reference;
mod refusals;
