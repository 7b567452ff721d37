//! The options that a UCI engine declares, and the values that they take.

use anyhow::{Context, Result, bail, ensure};

const KEYWORDS: [&str; 4] = ["default", "min", "max", "var"];

pub struct Declared {
    pub name: String,
    kind: String,
    /// Each keyword with the words after it.
    fields: Vec<(String, String)>,
}

impl Declared {
    pub fn parse(line: &str) -> Option<Self> {
        let (name, rest) = line.strip_prefix("option name ")?.split_once(" type ")?;
        let mut words = rest.split_whitespace();
        let kind = words.next()?.to_owned();
        let mut fields: Vec<(String, String)> = Vec::new();
        for word in words {
            match fields.last_mut() {
                Some((_, value)) if kind == "string" || !KEYWORDS.contains(&word) => {
                    *value = format!("{value} {word}").trim_start().to_owned();
                }
                _ => fields.push((word.to_owned(), String::new())),
            }
        }
        Some(Self {
            name: name.trim().to_owned(),
            kind,
            fields,
        })
    }

    fn values(&self, keyword: &'static str) -> impl Iterator<Item = &str> {
        self.fields
            .iter()
            .filter(move |(key, _)| key == keyword)
            .map(|(_, value)| value.as_str())
    }

    pub fn default_value(&self) -> Option<&str> {
        self.values("default").next()
    }

    /// The value as the engine spells it. Engines ignore values that they do not take.
    pub fn accept(&self, value: &str) -> Result<String> {
        let choices: Vec<&str> = match self.kind.as_str() {
            "check" => vec!["true", "false"],
            "combo" => self.values("var").collect(),
            "button" => bail!("it is a button, and takes no value"),
            "spin" => {
                let bound = |keyword| {
                    self.values(keyword)
                        .next()
                        .and_then(|text| text.parse().ok())
                };
                let (min, max) = (
                    bound("min").unwrap_or(i64::MIN),
                    bound("max").unwrap_or(i64::MAX),
                );
                let number = value
                    .parse()
                    .ok()
                    .filter(|number| (min..=max).contains(number));
                return number
                    .map(|number| number.to_string())
                    .with_context(|| format!("expected a whole number from {min} to {max}"));
            }
            _ => {
                // Lc0 declares its decimals as strings.
                let is_decimal = |text: &str| text.parse::<f64>().is_ok();
                let was_decimal = self
                    .default_value()
                    .is_some_and(|text| is_decimal(text) && text.contains('.'));
                ensure!(!was_decimal || is_decimal(value), "expected a number");
                return Ok(value.to_owned());
            }
        };
        let choice = choices
            .iter()
            .find(|choice| choice.eq_ignore_ascii_case(value));
        choice
            .map(|&choice| choice.to_owned())
            .with_context(|| format!("expected one of: {}", choices.join(", ")))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_are_checked_against_the_declaration() {
        for (declaration, good, sent, bad) in [
            ("spin default 10 min -5 max 50", "+7", "7", "51"),
            ("check default false", "True", "true", "yes"),
            (
                "combo default Both var Off var White only var Both",
                "white only",
                "White only",
                "White",
            ),
            ("string default 1.745", "2", "2", "2,5"),
        ] {
            let option =
                Declared::parse(&format!("option name Two Words type {declaration}")).unwrap();
            assert_eq!(option.name, "Two Words");
            assert_eq!(option.accept(good).unwrap(), sent);
            assert!(option.accept(bad).is_err());
        }
    }
}
