//! The fuzz target for the lab's one-line texts: what users type, and what engines print.

use super::declared::Declared;
use super::{BareWord, Info, Spec};
use crate::limit::TimeControl;

#[test]
fn fuzz_lab_lines() {
    let samples = [
        "mcts,name=tight,VetoMargin=30,odds=2,playouts=9",
        "40/1.5+0.01",
        "option name Skill Level type spin default 20 min 0 max 20",
        "option name Mode type combo default a var a var b c",
        "info depth 3 multipv 1 score mate -2 lowerbound nodes 7 pv e2e4",
    ];
    engine_core::fuzz_target!(&samples, |bytes| {
        let text = String::from_utf8_lossy(bytes);
        let mut info = Info::default();
        info.update(&text);
        let read = [
            Spec::parse(&text, BareWord::SearchMode).is_ok(),
            Spec::parse(&text, BareWord::Command).is_ok(),
            TimeControl::parse(&text)
                .map(|control| control.to_string())
                .is_ok(),
            Declared::parse(&text)
                .map(|option| option.accept("7"))
                .is_some(),
            info.score.map(super::centipawns).is_some(),
        ];
        read.contains(&true)
    });
}
