//! Driving one state variable up, past the sizes at which a program's counters wrap and its tables fill.

use itertools::Itertools;
use zoracle_solver::{Assignment, Value};

use super::chooser::is_modest;
use super::{Chooser, Step, Walker};
use crate::rows::Call;
use crate::sequences::system::{Area, Request, State, System};

/// Each domain is tried for a step, but at least and at most so many attempts are made.
const TRIES: (usize, usize) = (8, 64);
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
        let (state, walker) = (chooser.adopt(state), &mut chooser.walker);
        (walker.keeps_small, walker.simulator.questions_left) = (true, 0);
        let (place, here) = (self.place, height(&state[self.place]));
        let rise = |step: &Step| height(&step.after(&state)[place]).cmp(&here);
        let is_aside = walker.rng.u8(..ASIDE_ODDS) == 0;
        // The same call again comes first, so that among many counters it is one that rises.
        let again = self.rung.as_ref().filter(|_| !is_aside).and_then(|rung| walker.take(&state, rung));
        let raises = |step: &Step| !is_aside && rise(step).is_gt();
        let step = (again.filter(|step| is_modest(step) && raises(step)))
            .or_else(|| self.find(walker, &state, |area| !is_aside && area.changes.contains(&place), raises))
            .or_else(|| self.find(walker, &state, |_| true, |step| rise(step).is_ge()))?;
        self.stalled = if rise(&step).is_gt() { 0 } else { self.stalled + 1 };
        if raises(&step) {
            self.rung = Some(step.request.clone());
        }
        (self.stalled <= PATIENCE).then(|| walker.simulator.system.call(&step.request))
    }

    /// A step that will do, in one of the domains that are wanted. Half the time it tends to have the
    /// last rung's inputs.
    fn find(
        &self,
        walker: &mut Walker,
        state: &State,
        is_wanted: impl Fn(&Area) -> bool,
        will_do: impl Fn(&Step) -> bool,
    ) -> Option<Step> {
        let system = walker.simulator.system;
        let mut areas =
            system.areas.iter().filter(|area| area.domain.is_some() && is_wanted(area)).collect_vec();
        walker.rng.shuffle(&mut areas);
        let step = areas.iter().cycle().take(areas.len().clamp(TRIES.0, TRIES.1)).find_map(|area| {
            let rung = self.rung.iter().filter(|_| walker.rng.bool());
            walker.focus = rung.flat_map(|rung| system.typed_inputs(rung)).collect();
            walker.step_towards(state, area.goals.start).filter(|step| is_modest(step) && will_do(step))
        });
        walker.focus.clear();
        step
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
