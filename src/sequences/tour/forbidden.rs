//! Gaudel's forbidden traces: a legal run, and then a call that must be refused.

use itertools::Itertools;

use crate::sequences::search::Witness;
use crate::sequences::system::GoalId;
use crate::sequences::walk::{Trail, Walker};
use crate::sequences::{Entry, Purpose, Run};

/// Every forbidden trace up to this length is listed, if the inputs are few.
const MAX_LENGTH: usize = 3;
/// A length at which more calls than this would have to be tried is left out.
const MAX_CALLS: usize = 256;

/// The short forbidden traces, and one for each reached goal that those do not meet.
pub fn runs(walker: &mut Walker, reached: &[(GoalId, &Witness)]) -> Vec<Run> {
    let mut open = reached.iter().map(|(goal, _)| *goal).collect_vec();
    let short = short_traces(walker).unwrap_or_default();
    let mut runs = short.iter().map(|trail| run(walker, trail, &mut open)).collect_vec();
    for &(goal, witness) in reached {
        if open.contains(&goal) {
            let least = Some(witness.grade);
            let trail =
                walker.shrink(&witness.trail, |walker, trail| least <= walker.simulator.grade(trail, goal));
            runs.push(run(walker, &trail, &mut open));
        }
    }
    runs
}

fn short_traces(walker: &mut Walker) -> Option<Vec<Trail>> {
    let (system, simulator) = (walker.simulator.system, &mut walker.simulator);
    let requests =
        system.actions.iter().enumerate().map(|(op, action)| simulator.requests(op, &action.declared));
    let requests = requests.collect::<Option<Vec<_>>>()?.concat();
    let (mut legal, mut forbidden) = (vec![Trail::new(&system.start.state)], Vec::new());
    for _ in 0..MAX_LENGTH.min(system.options.max_length) {
        if legal.len() * requests.len() > MAX_CALLS {
            break;
        }
        for (trail, request) in std::mem::take(&mut legal).iter().cartesian_product(&requests) {
            match simulator.steps(trail.state(), request, MAX_CALLS).into_iter().next() {
                Some(step) if step.effect.is_none() => forbidden.push(trail.then(step)),
                Some(step) if !step.forks => legal.push(trail.then(step)),
                _ => {}
            }
        }
    }
    Some(forbidden)
}

/// The trace as a run. The goals that its last call meets are no longer `open`.
fn run(walker: &mut Walker, trail: &Trail, open: &mut Vec<GoalId>) -> Run {
    let Some((before, last)) = trail.last() else { return Run::new() };
    let met = walker.simulator.met(before.state(), last, |_| true);
    let met = met.into_iter().map(|(goal, _)| goal).collect_vec();
    open.retain(|goal| !met.contains(goal));
    let legal =
        before.steps_after(0).into_iter().map(|step| Entry { step: step.clone(), purpose: Purpose::Travel });
    legal.chain([Entry { step: last.clone(), purpose: Purpose::Goals(met) }]).collect()
}
