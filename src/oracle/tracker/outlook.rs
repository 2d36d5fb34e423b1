//! What can be said of a call before it is made. These questions are about the run with no `_trace`.

use super::{Run, Tracker};
use crate::oracle::hidden::Admission;
use crate::oracle::question::Question;
use crate::rows::Call;

impl Tracker<'_> {
    /// False where the call's precondition is false in every state that the run may be in.
    pub fn may_accept(&mut self, call: &Call) -> bool {
        let Some(run) = self.runs.get(&None) else { return true };
        let question = Question::Step.given(run.is_valid);
        // A trail's state is quick to try, and the run's own then stand for all the others.
        let states = run.trail.iter().map(|trail| trail.state()).chain(&run.states);
        let mut cases = states.filter_map(|state| self.layout.case(state, call, &run.carriers));
        cases.any(|case| {
            !matches!(self.stepper.ask(&case, question, &mut self.knowledge), Admission::Clash(_))
        })
    }

    /// Whether the run may be in another state than [`possible_state`](Self::possible_state).
    pub fn is_uncertain(&self) -> bool {
        self.runs.get(&None).is_some_and(|Run { states, trail, .. }| {
            trail.is_some() || states.len() > 1 || states.iter().flatten().any(|cell| cell.hidden().is_some())
        })
    }
}
