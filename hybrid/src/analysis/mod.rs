//! Analysis that explains itself: of a position ([`Analysis`]), a game ([`Review`]) and an opening
//! ([`Repertoire`]).
//!
//! The first two are serde types, in which moves are text.
//!
//! ```
//! use hybrid::analysis::{Request, Standing};
//! use hybrid::{Game, Limits, Searcher};
//!
//! let mut game = Game::new();
//! game.play_uci("f2f3 e7e5")?;
//! let mut request = Request::new(Limits::nodes(100));
//! request.why = Some(game.position().parse_san("g4")?);
//!
//! let analysis = Searcher::builder().threads(1).build()?.analyse(&game, &request)?;
//! let blunder = analysis.candidate("g2g4").unwrap();
//! assert!(matches!(blunder.standing, Standing::Vetoed | Standing::Refuted));
//! assert_eq!(blunder.refutation.as_ref().unwrap().san, "2...Qh4#");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod accuracy;
mod analyse;
mod bar;
mod candidate;
mod continuation;
mod examination;
mod examiner;
mod explain;
mod finding;
mod instinct;
mod ledger;
mod lessons;
mod notation;
mod playing;
mod position;
mod prepare;
mod question;
mod reasons;
mod refutations;
mod repertoire;
mod review;
mod reviewer;
mod session;
mod tables;
mod threat;
mod tree;
mod trends;

pub use accuracy::accuracy;
pub use candidate::{Candidate, Check, Standing};
pub use continuation::Continuation;
pub use examination::Examination;
pub use instinct::Instinct;
pub use notation::Variation;
#[doc(hidden)]
pub use notation::{in_pawns, in_percent, in_words, numbered};
pub use position::{Analysis, Request, Why};
pub use reasons::{Reason, ReasonKind};
pub use repertoire::{Preparation, Repertoire, Step};
pub use review::{Mark, MoveReview, Remedies, Review, Terms, Trap, expected_score};
pub use session::SessionState;
pub use tables::{TablebaseEntry, TablebaseResult};
pub use threat::Threat;
pub use tree::{SearchTree, TreeNode};
pub use trends::Trend;
