//! The kinds of option, and how each reads its value.

use std::fmt;

use engine_core::tunables::Tunable;

/// What values an option takes.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum OptionKind {
    /// `true` or `false`.
    #[non_exhaustive]
    Check {
        /// The value until it is set.
        default: bool,
    },
    /// A whole number.
    #[non_exhaustive]
    Spin {
        /// The value until it is set.
        default: i64,
        /// The lowest value.
        min: i64,
        /// The highest value.
        max: i64,
    },
    /// A real number.
    #[non_exhaustive]
    Decimal {
        /// The value until it is set.
        default: f32,
        /// The lowest value.
        min: f32,
        /// The highest value.
        max: f32,
    },
    /// One of some words.
    #[non_exhaustive]
    Combo {
        /// The words. The first is the value until it is set.
        choices: &'static [&'static str],
    },
    /// `auto`, which is the value until it is set, `cpu`, `cuda` or `cuda:N`.
    Device,
    /// Any text, which is empty until it is set. `<empty>` empties it again.
    Path,
    /// The same, where the text names no file.
    Text,
    /// An action, with no value.
    Button,
}

impl From<Tunable> for OptionKind {
    fn from(tunable: Tunable) -> Self {
        Self::Spin {
            default: tunable.default.into(),
            min: tunable.min.into(),
            max: tunable.max.into(),
        }
    }
}

/// A value that its option's kind has accepted.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Setting {
    Flag(bool),
    Integer(i64),
    Decimal(f32),
    Text(String),
}

impl OptionKind {
    /// The value until the option is set, as text.
    pub fn default_value(self) -> String {
        self.default_setting().to_string()
    }

    pub(super) fn default_setting(self) -> Setting {
        match self {
            Self::Check { default } => Setting::Flag(default),
            Self::Spin { default, .. } => Setting::Integer(default),
            Self::Decimal { default, .. } => Setting::Decimal(default),
            Self::Combo { choices } => Setting::Text(choices[0].to_owned()),
            Self::Device => Setting::Text(nets::Device::default().to_string()),
            Self::Path | Self::Text | Self::Button => Setting::Text(String::new()),
        }
    }

    pub(super) fn parse(self, value: &str) -> Option<Setting> {
        let word = value.trim().to_ascii_lowercase();
        match self {
            Self::Check { .. } => word.parse().ok().map(Setting::Flag),
            Self::Spin { min, max, .. } => word
                .parse()
                .ok()
                .filter(|number| (min..=max).contains(number))
                .map(Setting::Integer),
            Self::Decimal { min, max, .. } => word
                .parse()
                .ok()
                .filter(|number| (min..=max).contains(number))
                .map(Setting::Decimal),
            Self::Combo { choices } => choices
                .contains(&word.as_str())
                .then_some(Setting::Text(word)),
            Self::Device => word
                .parse::<nets::Device>()
                .ok()
                .map(|device| Setting::Text(device.to_string())),
            Self::Path | Self::Text if !word.is_empty() && word != "<empty>" => {
                Some(Setting::Text(value.to_owned()))
            }
            Self::Path | Self::Text | Self::Button => Some(Setting::Text(String::new())),
        }
    }

    /// What the option takes, in words.
    pub fn expectation(self) -> String {
        match self {
            Self::Check { .. } => "true or false".to_owned(),
            Self::Spin { min, max, .. } => format!("a whole number from {min} to {max}"),
            Self::Decimal { min, max, .. } => format!("a number from {min} to {max}"),
            Self::Combo { choices } => format!("one of {}", choices.join(", ")),
            Self::Device => "one of auto, cpu, cuda, cuda:N".to_owned(),
            Self::Path => "a path".to_owned(),
            Self::Text => "any text".to_owned(),
            Self::Button => "nothing".to_owned(),
        }
    }
}

impl Setting {
    pub(super) fn flag(&self) -> bool {
        *self == Self::Flag(true)
    }

    pub(super) fn integer(&self) -> i64 {
        if let Self::Integer(number) = *self {
            number
        } else {
            0
        }
    }

    pub(super) fn decimal(&self) -> f32 {
        if let Self::Decimal(number) = *self {
            number
        } else {
            0.0
        }
    }

    pub(super) fn choice<T: Choice>(&self) -> T {
        let word = self.to_string();
        let place = T::WORDS.iter().position(|choice| *choice == word);
        T::ALL[place.unwrap_or(0)]
    }
}

impl fmt::Display for Setting {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Flag(flag) => flag.fmt(f),
            Self::Integer(number) => number.fmt(f),
            Self::Decimal(number) => number.fmt(f),
            Self::Text(text) => text.fmt(f),
        }
    }
}

/// The typed form of a combo option.
pub(super) trait Choice: Copy + 'static {
    const ALL: &[Self];
    const WORDS: &[&str];
}

/// Declares a combo option's enum, with each variant's word. The first is the default.
macro_rules! choices {
    ($(#[$meta:meta])* $name:ident { $($(#[$doc:meta])* $variant:ident = $word:literal,)* }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum $name {
            $($(#[$doc])* $variant,)*
        }

        impl Choice for $name {
            const ALL: &[Self] = &[$(Self::$variant),*];
            const WORDS: &[&str] = &[$($word),*];
        }

        impl Default for $name {
            fn default() -> Self {
                Self::ALL[0]
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.pad(Self::WORDS[*self as usize])
            }
        }
    };
}
pub(super) use choices;
