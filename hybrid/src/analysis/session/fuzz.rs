//! The fuzz target for session files.

use engine_core::fuzz::Originals;

use crate::analysis::Request;
use crate::{Game, Limits, Searcher};

/// The checksum is made to fit, or no damage would get past it.
#[test]
fn fuzz_session() {
    let builder = Searcher::builder().hash_mib(1).eval_file("classical");
    let mut searcher = builder.build().unwrap();
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("session");
    let mut analyse = |playouts| {
        let mut request = Request::new(Limits::nodes(playouts));
        (request.session, request.candidates) = (Some(path.clone()), 2);
        searcher.new_game();
        searcher.analyse(&Game::new(), &request)
    };
    analyse(12).unwrap();
    let mut contents = std::fs::read(&path).unwrap();
    contents.truncate(contents.len() - size_of::<u32>());

    let originals = Originals(vec![contents]);
    engine_core::fuzz_target!(&originals.samples(), |patch| {
        let mut bytes = originals.patched(patch);
        bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
        std::fs::write(&path, bytes).unwrap();
        let analysis = analyse(4);
        assert!(
            !analysis
                .as_ref()
                .is_ok_and(|analysis| analysis.degraded.is_some())
        );
        analysis.is_ok()
    });
}
