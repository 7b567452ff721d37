//! One row of the option table, and shorthands for writing rows.

use super::Config;
use super::kind::{Choice, OptionKind, Setting};

/// One option.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct OptionSpec {
    /// Its name in UCI.
    pub name: &'static str,
    /// What values it takes.
    pub kind: OptionKind,
    /// What it does.
    pub help: &'static str,
    pub(super) apply: fn(&mut Config, &Setting),
}

pub(super) fn option(
    name: &'static str,
    kind: OptionKind,
    help: &'static str,
    apply: fn(&mut Config, &Setting),
) -> OptionSpec {
    OptionSpec {
        name,
        kind,
        help,
        apply,
    }
}

pub(super) fn spin(default: i64, min: i64, max: i64) -> OptionKind {
    OptionKind::Spin { default, min, max }
}

pub(super) fn decimal(default: f32, min: f32, max: f32) -> OptionKind {
    OptionKind::Decimal { default, min, max }
}

pub(super) fn combo<T: Choice>() -> OptionKind {
    OptionKind::Combo { choices: T::WORDS }
}

pub(super) fn check(default: bool) -> OptionKind {
    OptionKind::Check { default }
}
