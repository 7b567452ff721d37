//! What the engine declares in answer to `uci`.

use hybrid::{OptionKind, Settings};

use crate::output;

pub struct Declared {
    /// As the command line left them, so that a GUI that resends the defaults does not undo it.
    pub defaults: Settings,
    pub options: Vec<(&'static str, OptionKind)>,
}

impl Declared {
    pub fn new(defaults: Settings, show_tunables: bool) -> Self {
        let options = hybrid::options()
            .iter()
            .map(|option| (option.name, option.kind));
        let tunables = hybrid::tunables().into_iter().filter(|_| show_tunables);
        Self {
            defaults,
            options: options
                .chain(tunables.map(|tunable| (tunable.name, tunable.into())))
                .collect(),
        }
    }

    pub fn identify(&self) {
        let mut text = vec![
            format!("id name Tribune {}", env!("CARGO_PKG_VERSION")),
            "id author the Tribune developers".to_owned(),
        ];
        text.extend(
            self.options
                .iter()
                .map(|&(name, kind)| self.declaration(name, kind)),
        );
        text.push("uciok".to_owned());
        output::line(&text.join("\n"));
    }

    fn declaration(&self, name: &str, kind: OptionKind) -> String {
        let default = self.defaults.get(name).unwrap_or_default();
        let details = match kind {
            OptionKind::Button => "button".to_owned(),
            OptionKind::Check { .. } => format!("check default {default}"),
            OptionKind::Spin { min, max, .. } => {
                format!("spin default {default} min {min} max {max}")
            }
            OptionKind::Combo { choices, .. } => {
                format!("combo default {default} var {}", choices.join(" var "))
            }
            _ if default.is_empty() => "string default <empty>".to_owned(),
            _ => format!("string default {default}"),
        };
        format!("option name {name} type {details}")
    }
}
