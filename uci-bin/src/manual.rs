//! The table in `docs/options.md`.

use hybrid::OptionKind;

pub fn option_table() -> String {
    let mut table = "| Option | Default | Takes | Meaning |\n| --- | --- | --- | --- |".to_owned();
    for option in hybrid::options() {
        let default = match option.kind {
            // The only default that depends on the machine.
            _ if option.name == "Threads" => "2, or 1 on one core".to_owned(),
            OptionKind::Path | OptionKind::Text | OptionKind::Button => String::new(),
            kind => format!("`{}`", kind.default_value()),
        };
        table += &format!(
            "\n| `{}` | {default} | {} | {} |",
            option.name,
            option.kind.expectation(),
            option.help
        );
    }
    table
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_manual_has_the_current_table() {
        let page =
            std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/options.md"))
                .unwrap();
        let is_current = page.replace('\r', "").contains(&super::option_table());
        assert!(
            is_current,
            "paste the output of `tribune option-reference` into docs/options.md"
        );
    }
}
