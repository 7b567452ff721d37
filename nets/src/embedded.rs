//! The nets that are built in. `docs/embedded-nets.md` has their recipes.

use crate::container::ContainerError;
pub use crate::nnue::own::embedded::{NNUE, nnue};
use crate::{human, sparse};

/// The file of the policy/value net.
pub static POLICY: &[u8] = include_bytes!("../embedded/policy.safetensors");
/// The file of the model of people.
pub static HUMAN: &[u8] = include_bytes!("../embedded/human.safetensors");

/// The default `HumanFile`.
pub fn human() -> Result<human::Network, ContainerError> {
    human::Network::from_bytes(HUMAN)
}

/// The default `WeightsFile`.
pub fn policy() -> Result<sparse::Network, ContainerError> {
    sparse::Network::from_bytes(POLICY)
}

#[cfg(test)]
pub(crate) mod tests {
    use engine_core::Game;
    use rand::SeedableRng;
    use rand::seq::IndexedRandom;
    use rand_chacha::ChaCha8Rng;

    use super::*;
    use crate::isa::InstructionSet;
    use crate::nnue;

    #[test]
    fn each_net_is_under_ten_megabytes() {
        assert!(
            [NNUE, POLICY, HUMAN]
                .iter()
                .all(|net| net.len() < 10_000_000)
        );
    }

    #[test]
    fn the_nnue_gives_the_same_integers_incrementally_and_on_every_instruction_set() {
        assert_same_everywhere(&nnue().unwrap());
    }

    pub(crate) fn assert_same_everywhere(net: &nnue::Network) {
        let rng = &mut ChaCha8Rng::seed_from_u64(0);
        for instructions in InstructionSet::available() {
            let (mut evaluator, mut position) =
                (net.evaluator_for(instructions), *Game::new().position());
            evaluator.reset(&position);
            for _ in 0..300 {
                let Some(&played) = position.move_list().choose(rng) else {
                    break;
                };
                evaluator.push(&position, played, &position.after(played));
                position.play(played);
                let full = net.evaluator_for(InstructionSet::Scalar).output(&position);
                assert_eq!(
                    evaluator.output(&position),
                    full,
                    "{instructions} {position:?}"
                );
            }
        }
    }

    #[test]
    fn a_damaged_net_or_one_of_the_other_kind_is_refused_with_the_cause() {
        let refusal = |bytes: &[u8]| nnue::Network::from_bytes(bytes).unwrap_err().to_string();
        let edited = |old: &str, new: &str| {
            let mut bytes = NNUE.to_vec();
            let at = bytes
                .windows(old.len())
                .position(|text| text == old.as_bytes())
                .unwrap();
            bytes[at..][..new.len()].copy_from_slice(new.as_bytes());
            refusal(&bytes)
        };
        assert!(refusal(POLICY).contains("holds a Tribune briefed policy/value net"));
        assert!(refusal(&NNUE[..NNUE.len() - 1]).contains("truncated"));
        assert!(edited(r#"version\":1"#, r#"version\":2"#).contains("version 2 is unknown"));
        assert!(edited(r#"width\":7"#, r#"width\":5"#).contains("bad width"));
        assert!(edited("input.bias", "input.bian").contains("tensor input.bias"));
        assert!(edited("tribune", "another").contains("not made by"));
    }
}
