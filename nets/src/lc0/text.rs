//! Leela's text weights: a version line, then one tensor a line, for a classical ResNet.

use super::census;
use super::error::{NetError, Result, require};
use super::proto::{Convolution, Net, Residual, Tensor, Weights};
use super::tensor::FLOAT32;

const LINES_PER_BLOCK: usize = 8;
/// The stem, the policy head and the value head.
const OTHER_LINES: usize = 4 + 6 + 8;

/// Checks that a file starts as text weights of the one version that has today's inputs.
pub fn check_version(start: &[u8]) -> Result<()> {
    let first_line = start.split(|&byte| byte == b'\n').next();
    match first_line.unwrap_or_default().trim_ascii() {
        b"2" => Ok(()),
        [version @ b'0'..=b'9'] => Err(NetError::Unsupported(format!(
            "text weights of version {}",
            char::from(*version)
        ))),
        _ => Err(NetError::NotANet),
    }
}

/// Reads a whole file into the form of a protobuf one with no header.
pub fn parse(content: &[u8]) -> Result<Net> {
    let text = str::from_utf8(content).map_err(|error| NetError::Corrupt(error.to_string()))?;
    let lines = (1..).zip(text.lines()).skip(1);
    let lines = lines.filter(|(_, line)| !line.trim_ascii().is_empty());
    let count = lines.clone().count();
    require!(
        count >= OTHER_LINES && (count - OTHER_LINES).is_multiple_of(LINES_PER_BLOCK),
        "{count} lines of weights do not make a ResNet"
    );
    let blocks = (count - OTHER_LINES) / LINES_PER_BLOCK;
    census::check_layers(blocks)?;

    let tensors: Result<Vec<_>> = lines.map(|(number, line)| tensor(number, line)).collect();
    let mut tensors = tensors?.into_iter();
    let next = &mut || tensors.next().unwrap_or_default();
    let weights = Weights {
        stem: convolution(next),
        residuals: (0..blocks)
            .map(|_| Residual {
                first: convolution(next),
                second: convolution(next),
                excitation: None,
            })
            .collect(),
        policy_convolution: convolution(next),
        policy_weights: next(),
        policy_bias: next(),
        value_convolution: convolution(next),
        value_hidden_weights: next(),
        value_hidden_bias: next(),
        value_output_weights: next(),
        value_output_bias: next(),
        ..Weights::default()
    };
    Ok(Net {
        weights: Some(weights),
        ..Net::default()
    })
}

fn convolution(next: &mut dyn FnMut() -> Tensor) -> Convolution {
    Convolution {
        weights: next(),
        bias: next(),
        means: next(),
        variances: next(),
        ..Convolution::default()
    }
}

fn tensor(number: usize, line: &str) -> Result<Tensor> {
    let mut data = Vec::new();
    for word in line.split_ascii_whitespace() {
        let unreadable = |_| NetError::Corrupt(format!("line {number} holds more than numbers"));
        data.extend(word.parse::<f32>().map_err(unreadable)?.to_le_bytes());
    }
    Ok(Tensor {
        data: data.into(),
        encoding: FLOAT32,
        ..Tensor::default()
    })
}
