//! What a kind of network must provide, and the evaluator that is built from it.

use std::sync::Arc;

use engine_core::{Evaluation, Move, Position, StaticEvaluator};

use super::accumulators::Accumulators;
use super::board::Board;
use super::inputs::Inputs;
use super::layers::Scratch;
use super::scale::Scale;
use super::transformer::Transformer;
use super::{NnueEvaluator, Output};
use crate::classical;
use crate::isa::InstructionSet;
use crate::simd::{self, Kernel, Line, Simd};

/// A kind of network, with its weights. The methods that an evaluation calls must be
/// `#[inline(always)]`, so that they are compiled for each instruction set.
pub trait Architecture: Send + Sync + 'static {
    type Inputs: Inputs;

    fn description(&self) -> String;

    fn transformer(&self) -> &Transformer;

    fn scale(&self) -> &Scale;

    /// Runs the later layers on the accumulators of the side to move and of its opponent.
    fn propagate<S: Simd>(
        &self,
        simd: S,
        accumulators: [&[Line]; 2],
        position: &Position,
        scratch: &mut Scratch,
    ) -> Output;
}

/// An [`Architecture`] as a trait object.
pub trait AnyArchitecture: Send + Sync {
    fn description(&self) -> String;

    fn evaluator(self: Arc<Self>, instructions: InstructionSet) -> Box<dyn NnueEvaluator>;
}

impl<A: Architecture> AnyArchitecture for A {
    fn description(&self) -> String {
        Architecture::description(self)
    }

    fn evaluator(self: Arc<Self>, instructions: InstructionSet) -> Box<dyn NnueEvaluator> {
        simd::dispatch(instructions, &self)
    }
}

impl<A: Architecture> Kernel for &Arc<A> {
    type Output = Box<dyn NnueEvaluator>;

    fn run<S: Simd>(self, simd: S) -> Self::Output {
        boxed(self, simd)
    }
}

fn boxed<A: Architecture, S: Simd>(net: &Arc<A>, simd: S) -> Box<dyn NnueEvaluator> {
    Box::new(Evaluator {
        net: Arc::clone(net),
        simd,
        accumulators: Accumulators::new(net.transformer()),
        scratch: Scratch::new(net.transformer().width()),
    })
}

struct Evaluator<A, S> {
    net: Arc<A>,
    simd: S,
    accumulators: Accumulators,
    scratch: Scratch,
}

impl<A: Architecture, S: Simd> Evaluator<A, S> {
    fn evaluate(&mut self, position: &Position) -> (Output, Evaluation) {
        let (net, simd) = (&*self.net, self.simd);
        simd.enable(
            #[inline(always)]
            || {
                let accumulators =
                    self.accumulators
                        .at::<A::Inputs, S>(net.transformer(), simd, position);
                let output = net.propagate(simd, accumulators, position, &mut self.scratch);
                (output, net.scale().normalise(output, position))
            },
        )
    }
}

impl<A: Architecture, S: Simd> NnueEvaluator for Evaluator<A, S> {
    fn output(&mut self, position: &Position) -> Output {
        self.evaluate(position).0
    }
}

impl<A: Architecture, S: Simd> StaticEvaluator for Evaluator<A, S> {
    fn fork(&self) -> Box<dyn StaticEvaluator> {
        boxed(&self.net, self.simd)
    }

    fn score(&mut self, position: &Position) -> Evaluation {
        classical::mating_score(position).unwrap_or_else(|| self.evaluate(position).1)
    }

    fn reset(&mut self, root: &Position) {
        self.accumulators.reset(Board::of(root));
    }

    fn push(&mut self, _before: &Position, played: Move, after: &Position) {
        if played == Move::NULL {
            self.accumulators.pass();
        } else {
            self.accumulators.push(Board::of(after));
        }
    }

    fn pop(&mut self) {
        self.accumulators.pop();
    }
}
