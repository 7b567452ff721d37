//! Grades an evaluator by how well it foresees a deep search of some built-in positions.
//!
//! Only orders are compared, so the scale of an evaluator's scores does not matter.
//! `bench/examples/exam.rs` writes the positions.

mod marks;

use std::sync::{Arc, LazyLock};
use std::time::{Duration, Instant};

use crossbeam_channel::{Sender, unbounded};
use engine_core::{Leaf, Move, PolicyValueEvaluator, Position, StaticEvaluator};

pub(crate) use self::marks::Grade;
use self::marks::Mark;

/// The alpha-beta nodes whose time a net's exam may take, by its nominal cost.
const EXAM_NODES: usize = 1_000_000;
/// Fewer answers say too little.
const LEAST_ANSWERS: usize = 64;
/// An evaluator that takes longer is graded on what it has answered by then.
const PATIENCE: Duration = Duration::from_secs(4);

struct Problem {
    position: Position,
    best: Move,
    centipawns: f32,
}

static PROBLEMS: LazyLock<Vec<Problem>> = LazyLock::new(|| {
    let problem = |line: &str| {
        let mut fields = line.split(';');
        let position = *engine_core::Game::from_fen(fields.next()?).ok()?.position();
        Some(Problem {
            best: position.parse_uci(fields.next()?).ok()?,
            centipawns: fields.next()?.parse().ok()?,
            position,
        })
    };
    let lines = include_str!("positions.txt").lines();
    lines
        .map(|line| problem(line).expect("the exam is well formed"))
        .collect()
});

pub(crate) fn grade_static(evaluator: Arc<dyn StaticEvaluator>) -> Grade {
    invigilate(move |marks| {
        let mut evaluator = evaluator.fork();
        PROBLEMS.iter().try_for_each(|problem| {
            evaluator.reset(&problem.position);
            let guess = evaluator.score(&problem.position).value() as f32;
            marks
                .send(Mark::new(guess, problem.centipawns, &[], 0))
                .ok()
        })
    })
}

pub(crate) fn grade_net(net: Arc<dyn PolicyValueEvaluator>) -> Grade {
    invigilate(move |marks| {
        let affordable = EXAM_NODES / net.nominal_cost().max(1) as usize;
        let problems = &PROBLEMS[..affordable.clamp(LEAST_ANSWERS, PROBLEMS.len())];
        let mut session = net.session().ok()?;
        for batch in problems.chunks(net.preferred_batch().clamp(1, LEAST_ANSWERS)) {
            let lists: Vec<_> = batch
                .iter()
                .map(|problem| problem.position.move_list())
                .collect();
            let leaves = batch.iter().zip(&lists).map(|(problem, moves)| {
                Leaf::new(std::slice::from_ref(&problem.position), &[], moves)
            });
            session.submit(&leaves.collect::<Option<Vec<_>>>()?).ok()?;
            for ((problem, moves), answer) in batch.iter().zip(&lists).zip(session.collect().ok()?)
            {
                let best = moves.iter().position(|&legal| legal == problem.best)?;
                let mark = Mark::new(answer.wdl.q(), problem.centipawns, &answer.logits, best);
                marks.send(mark).ok()?;
            }
        }
        Some(())
    })
}

/// Runs an exam on a thread of its own, so that an evaluator that stalls or panics only fails it.
/// The first search then reports the fault.
fn invigilate(sit: impl FnOnce(&Sender<Mark>) -> Option<()> + Send + 'static) -> Grade {
    let (sender, answers) = unbounded();
    let until = Instant::now() + PATIENCE;
    let builder = std::thread::Builder::new().stack_size(crate::memory::STACK_BYTES);
    let candidate = builder
        .name("tribune-exam".to_owned())
        .spawn(move || sit(&sender));
    let marks: Vec<Mark> = std::iter::from_fn(|| answers.recv_deadline(until).ok()).collect();
    if let Some(finished) = candidate.ok().filter(|_| Instant::now() < until) {
        let _ = finished.join();
    }
    if marks.len() < LEAST_ANSWERS {
        return Grade::FAILED;
    }
    Grade::of(&marks)
}
