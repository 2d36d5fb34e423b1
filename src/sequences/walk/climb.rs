//! Driving one state variable up, past the sizes at which a program's counters wrap and its tables fill.

use itertools::Itertools;
use zoracle_solver::{Assignment, Value};

use super::chooser::is_modest;
use super::{Chooser, Step};
use crate::rows::Call;
use crate::sequences::system::{Request, State, System};

/// So many calls are tried for one that raises the variable, and then for one that does not lower it.
const TRIES: usize = 4;
/// One call in so many is any that does not lower it, so that what the program holds is seen on the way.
const ASIDE_ODDS: u8 = 8;
/// A climb ends after so many calls in a row that do not raise it.
const PATIENCE: usize = 48;

/// A walk that raises a number, or enlarges a collection or the numbers in it.
#[derive(Clone)]
pub struct Climb {
    place: usize,
    /// The last call that raised the variable.
    rung: Option<Request>,
    stalled: usize,
}

impl Climb {
    /// One for each state variable that has a height and that some domain changes.
    pub fn all(system: &System) -> Vec<Climb> {
        let changed = system.areas.iter().flat_map(|area| area.changes.iter().copied()).unique();
        let places = changed.filter(|&place| height(&system.start.state[place]).is_some());
        places.map(|place| Climb { place, rung: None, stalled: 0 }).collect()
    }

    /// The next call, for a state as in [`Chooser::enabled`]. There is none once the variable stops rising.
    pub fn next(&mut self, chooser: &mut Chooser, state: &Assignment) -> Option<Call> {
        let (state, place) = (chooser.adopt(state), self.place);
        (chooser.walker.keeps_small, chooser.walker.simulator.questions_left) = (true, 0);
        let here = height(&state[place]);
        let rise = |step: &Step| height(&step.after(&state)[place]).cmp(&here);
        let is_aside = chooser.walker.rng.u8(..ASIDE_ODDS) == 0;
        let raising = (0..TRIES).filter(|_| !is_aside).find_map(|attempt| {
            self.propose(chooser, &state, attempt).filter(|step| is_modest(step) && rise(step).is_gt())
        });
        let step = raising
            .or_else(|| (0..TRIES).find_map(|_| chooser.step(&state).filter(|step| rise(step).is_ge())))?;
        self.stalled += 1;
        if rise(&step).is_gt() {
            self.stalled = 0;
            self.rung = if is_aside { self.rung.take() } else { Some(step.request.clone()) };
        }
        (self.stalled <= PATIENCE).then(|| chooser.walker.simulator.system.call(&step.request))
    }

    /// The same call again comes first, so that among many counters it is one that rises.
    fn propose(&self, Chooser { walker, .. }: &mut Chooser, state: &State, attempt: usize) -> Option<Step> {
        if let Some(rung) = self.rung.as_ref().filter(|_| attempt == 0) {
            return walker.take(state, rung);
        }
        let areas = walker.simulator.system.areas.iter().filter(|area| area.changes.contains(&self.place));
        let area = walker.rng.choice(areas.collect_vec())?;
        walker.step_towards(state, area.goals.start)
    }
}

/// The sum of the numbers and the sizes of the collections in a value, if it has any.
fn height(value: &Value) -> Option<i128> {
    match value {
        Value::Int(number) => Some(i128::from(*number)),
        Value::Set(set) => Some(set.iter().map(|member| 1 + height(&member).unwrap_or(0)).sum()),
        Value::Total(total) => height(&total.points().clone().into()),
        _ => value.parts().iter().filter_map(height).sum1(),
    }
}
