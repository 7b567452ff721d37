//! Decisions on reports that the tests write.

mod choice;
mod trust;

use super::{Grades, Grounds, Price};
use crate::Settings;
use crate::exam::Grade;

fn settings(options: &[(&str, &str)]) -> Settings {
    let mut settings = Settings::default();
    for (name, value) in options {
        settings.set(name, value).unwrap();
    }
    settings
}

/// A game move beside a net whose value is so many bits better than the static evaluator's.
fn grounds(lead: f64, price: Price) -> Grounds {
    let grade = |value, policy| Grade { value, policy };
    Grounds {
        grades: Grades {
            static_evaluator: grade(0.0, 0.0),
            net: grade(lead, 2.0),
        },
        price,
        is_on_show: false,
    }
}
