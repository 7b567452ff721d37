//! What SPSA is asked to vary.

use anyhow::{Context, Result, bail, ensure};

use crate::engine::{Player, Spec};
use crate::spsa::Parameter;

/// A cheaper playout is more work for the same limit, which is no gain in strength.
const COST: &str = "playout_cost";

/// Reads `NAME`, `PREFIX*` and `NAME:MIN:MAX:STEP`. Each starts from the player's own value.
pub fn resolve(requests: &[String], spec: &Spec, player: &Player) -> Result<Vec<Parameter>> {
    let mut parameters: Vec<Parameter> = Vec::new();
    for request in requests {
        let found = match request.split(':').collect::<Vec<_>>()[..] {
            [pattern] if player.is_built_in() => declared(pattern, player),
            [name, min, max, step] => {
                explicit(name, [min, max, step], spec, player).map(|one| vec![one])
            }
            _ => bail!("cannot tune {request}: expected NAME:MIN:MAX:STEP"),
        };
        for parameter in found.with_context(|| format!("cannot tune {request}"))? {
            ensure!(
                parameters.iter().all(|other| other.name != parameter.name),
                "{} is named twice",
                parameter.name
            );
            parameters.push(parameter);
        }
    }
    Ok(parameters)
}

fn current(name: &str, player: &Player) -> Option<(String, i32)> {
    let set = player
        .settings
        .iter()
        .find(|(other, _)| other.eq_ignore_ascii_case(name));
    match set {
        Some((name, value)) if value == Player::BY_TRUST => {
            let default = hybrid::Settings::default().get(name)?;
            Some((name.clone(), default.parse().ok()?))
        }
        Some((name, value)) => Some((name.clone(), value.parse().ok()?)),
        None => hybrid::tunables()
            .iter()
            .find(|tunable| tunable.name == name)
            .map(|tunable| (name.to_owned(), tunable.default)),
    }
}

fn declared(pattern: &str, player: &Player) -> Result<Vec<Parameter>> {
    let matches = |name: &str| {
        pattern.strip_suffix('*').map_or(name == pattern, |prefix| {
            name.starts_with(prefix) && !hybrid::OVERRIDES.contains(&name)
        })
    };
    let mut tunables = hybrid::tunables();
    tunables.retain(|tunable| matches(tunable.name) && tunable.name != COST);
    ensure!(
        !tunables.is_empty(),
        "no tunable has that name (`tribune spsa` lists them; an option needs NAME:MIN:MAX:STEP)"
    );
    let parameters = tunables.iter().map(|tunable| Parameter {
        name: tunable.name.to_owned(),
        start: current(tunable.name, player).map_or(tunable.default, |(_, value)| value),
        min: tunable.min,
        max: tunable.max,
        step: tunable.step,
    });
    Ok(parameters.collect())
}

fn explicit(name: &str, numbers: [&str; 3], spec: &Spec, player: &Player) -> Result<Parameter> {
    let [min, max, step] = numbers.map(str::parse::<i32>);
    let (min, max, step) = (min?, max?, step?);
    for end in [min, max] {
        Player::new(&spec.clone().with(name, &end.to_string()), &[])?;
    }
    let (name, start) = current(name, player).context("its value is not a whole number")?;
    ensure!(
        !["Threads", "Hash", COST].contains(&name.as_str()),
        "both sides must have the same {name}"
    );
    ensure!(
        min < max && step > 0 && (min..=max).contains(&start),
        "MIN to MAX must hold its value, {start}, and STEP be above zero"
    );
    Ok(Parameter {
        name,
        start,
        min,
        max,
        step,
    })
}
