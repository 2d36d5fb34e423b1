//! Choosing the calls: a short random walk, the runs that were planned to meet the goals, and more walks.

use std::time::Instant;

use fastrand::Rng;
use zoracle_solver::Assignment;

use super::protocol::Stimulus;
use super::session::Session;
use crate::model::Role;
use crate::rows::{Call, Catalog};
use crate::sequences::{self, Chooser, Climb, Entry, Plan, SequenceOptions, System};
use crate::{Error, Result};

/// The opening walk makes at most so many calls, and takes at most one part in so many of the budget.
const OPENING: (u64, u32) = (1_000, 10);
/// One call in so many is meant to be refused, where such calls are made.
const FORBIDDEN_ODDS: u8 = 8;
/// One walk in so many sets out from the middle of a planned run.
const DETOUR_ODDS: u8 = 4;
/// The most calls in a short walk, as a power of 2.
const SHORT: u32 = 8;
/// The calls in the first long walk, and in the first climb of each variable. Both then double.
const FIRST_LONG: u64 = 512;
const FIRST_CLIMB: u64 = 1_500;
/// Short walks get so many times the calls of long ones, and of climbs.
const SHORT_SHARE: u64 = 3;
/// A call counts as one more for each so much work in choosing it, since judging it is then slow too.
const WORK_A_CALL: u64 = 16;
/// The search ends after so many walks in a row that found no call to make.
const MAX_IDLE_WALKS: usize = 64;

pub fn explore(session: &mut Session) -> Result<()> {
    let (model, options) = (session.trial.protocol.catalog.model(), session.trial.options);
    if model.init.is_none() && !model.states.is_empty() {
        let advice = "name an initialisation with --init, or have each call carry its state with --inject";
        return Err(Error::Input(format!("the spec has no initial state to run from; {advice}")));
    }
    let planning = model.until(session.half_time());
    let system_by = |deadline| {
        System::new(&planning, &SequenceOptions { deadline, thorough: false, ..options.calls.clone() })
    };

    // Most faults show within a few calls, so the first are made before any planning. They need no
    // domains either, unless those have to show which given sets are to be fixed.
    let is_sketch = session.trial.protocol.catalog.limitable_sets().is_empty();
    let first = system_by(if is_sketch { Some(Instant::now()) } else { session.half_time() })?;
    Explorer::new(session, &first, &first.catalog)
        .roam(&[], &|session| session.outcome.calls >= OPENING.0 || session.has_used_part(OPENING.1))?;
    if session.is_over() {
        return Ok(());
    }

    let system = if is_sketch { system_by(session.half_time())? } else { first };
    let plan = sequences::plan(&system);
    session.end_planning();
    let walking = model.until(session.deadline);
    let catalog = Catalog::new(&walking);
    let mut explorer = Explorer::new(session, &system, &catalog);
    let mut played = 0;
    while played < plan.runs.len() && !explorer.session.is_over() {
        explorer.follow(&plan.runs[played])?;
        played += usize::from(!explorer.session.is_over());
    }
    explorer.roam(&plan.runs, &|_| false)?;
    explorer.note_gaps(played, &plan);
    Ok(())
}

struct Explorer<'a, 'c, 'l> {
    session: &'a mut Session<'c, 'l>,
    system: &'a System<'a>,
    chooser: Chooser<'a>,
    rng: Rng,
    /// Whether any operation has an output.
    has_outputs: bool,
    /// Whether a call that must be refused was found, and not made.
    has_spared: bool,
}

impl<'a, 'c, 'l> Explorer<'a, 'c, 'l> {
    /// The solver of `catalog` helps to choose calls.
    fn new(session: &'a mut Session<'c, 'l>, system: &'a System<'a>, catalog: &'a Catalog<'a>) -> Self {
        let mut rng = Rng::with_seed(system.options.seed.wrapping_add(session.outcome.calls));
        let has_outputs =
            system.model.operations.iter().any(|op| op.with_role(Role::Output).next().is_some());
        Explorer {
            session,
            system,
            chooser: Chooser::new(system, rng.u64(..)).asking(catalog),
            rng,
            has_outputs,
            has_spared: false,
        }
    }

    /// Starts a run and makes the planned calls. Where the program has legally gone another way, a call
    /// that is no longer allowed gives way to one that is. Says whether the run can go on.
    fn follow(&mut self, entries: &[Entry]) -> Result<bool> {
        let mut goes_on = self.session.call(self.opening())?;
        for Entry { step, .. } in entries {
            if !goes_on {
                break;
            }
            let planned = Stimulus::from(self.system.call(&step.request));
            let is_fit = step.effect.is_none() || self.session.trial.referee.may_accept(&planned);
            let call = if is_fit { Some(planned) } else { self.any_call().map(Stimulus::from) };
            goes_on = call.map_or(Ok(false), |call| self.session.call(call))?;
        }
        Ok(goes_on)
    }

    /// Walks until that is enough, or the session is over. Most walks are short, so that a failure is
    /// soon shrunk. The rest are long ones and climbs, each of which gets its share of the effort.
    fn roam(&mut self, planned: &[Vec<Entry>], is_enough: &dyn Fn(&Session) -> bool) -> Result<()> {
        let (mut idle_walks, mut long_walk) = (0, FIRST_LONG);
        let (mut on_short, mut on_long, mut on_climbs) = (0, 0, 0);
        let (climbs, mut turn) = (Climb::all(self.system), 0);
        while !self.session.is_over() && !is_enough(self.session) && idle_walks < MAX_IDLE_WALKS {
            let calls = self.session.outcome.calls;
            let detours = if self.rng.u8(..DETOUR_ODDS) == 0 { planned } else { &[] };
            let run = self.rng.choice(detours).map(|run| &run[..self.rng.usize(..=run.len())]);
            let mut goes_on = self.follow(run.unwrap_or_default())?;
            let short_walk = 1 << self.rng.u32(1..=SHORT);
            if on_short > SHORT_SHARE * on_long + 2 * long_walk {
                on_long += self.walk(&mut goes_on, long_walk, is_enough, Self::any_call)?;
                long_walk = long_walk.saturating_mul(2);
            } else if on_short > SHORT_SHARE * on_climbs + FIRST_CLIMB && !climbs.is_empty() {
                let (mut climb, round) = (climbs[turn % climbs.len()].clone(), turn / climbs.len());
                let effort = FIRST_CLIMB << round.min(20);
                turn += 1;
                on_climbs += self.walk(&mut goes_on, effort, is_enough, |own| own.climb(&mut climb))?;
                // What went wrong on the way up may show only now.
                on_climbs += self.walk(&mut goes_on, 1 << SHORT, is_enough, Self::any_call)?;
            } else {
                on_short += self.walk(&mut goes_on, short_walk, is_enough, Self::any_call)?;
            }
            idle_walks = if self.session.outcome.calls == calls { idle_walks + 1 } else { 0 };
        }
        Ok(())
    }

    /// Makes the calls that `choose` gives while the run `goes_on`, up to so much effort. Gives the effort
    /// that they took: one for each call, and more for one that is slow.
    fn walk(
        &mut self,
        goes_on: &mut bool,
        effort: u64,
        is_enough: &dyn Fn(&Session) -> bool,
        mut choose: impl FnMut(&mut Self) -> Option<Call>,
    ) -> Result<u64> {
        let (mut taken, mut spent) = (0, self.chooser.spent());
        while *goes_on && taken < effort && !is_enough(self.session) {
            let call = choose(self);
            taken += 1 + (self.chooser.spent() - spent) / WORK_A_CALL;
            spent = self.chooser.spent();
            let Some(call) = call else { break };
            *goes_on = self.session.call(call.into())?;
        }
        Ok(taken)
    }

    fn climb(&mut self, climb: &mut Climb) -> Option<Call> {
        climb.next(&mut self.chooser, &self.session.trial.referee.tracker.possible_state(None))
    }

    /// A random call, if any can be made.
    fn any_call(&mut self) -> Option<Call> {
        let state = self.session.trial.referee.tracker.possible_state(None);
        let tries_forbidden = self.rng.u8(..FORBIDDEN_ODDS) == 0;
        let call = tries_forbidden.then(|| self.forbidden(&state)).flatten();
        call.or_else(|| self.chooser.enabled(&state)).or_else(|| self.forbidden(&state))
    }

    /// A call that must be refused in this state, if such calls are wanted. Otherwise it is made only if
    /// it may be allowed after all, since the state or a loose constant is a guess.
    fn forbidden(&mut self, state: &Assignment) -> Option<Call> {
        let is_wanted = self.wants_refusals();
        let tracker = &mut self.session.trial.referee.tracker;
        let is_uncertain = tracker.is_uncertain();
        if !is_wanted && !is_uncertain && (self.has_spared || self.rng.u8(..FORBIDDEN_ODDS) > 0) {
            return None;
        }
        let call = self.chooser.forbidden(state)?;
        let is_made = is_wanted || is_uncertain && tracker.may_accept(&call);
        self.has_spared |= !is_made;
        is_made.then_some(call)
    }

    /// Where a program has no outputs and shows no state, its refusals are all there is to judge.
    fn wants_refusals(&self) -> bool {
        let Session { trial, outcome, .. } = &*self.session;
        let is_mute = !self.has_outputs && !self.session.has_seen_results() && outcome.calls > 0;
        trial.options.calls.invalid || is_mute && !trial.options.allow_outside
    }

    /// The program has its own constants, so they are not sent.
    fn opening(&self) -> Stimulus {
        let mut call = self.system.opening();
        let constants = self.system.catalog.operation(call.op).with_role(Role::Constant).count();
        call.values[..constants].fill(None);
        call.into()
    }

    fn note_gaps(&mut self, played: usize, plan: &Plan) {
        let (is_spared, planned) = (self.has_spared && !self.wants_refusals(), plan.runs.len());
        if self.session.has_finding() {
            return;
        }
        let notes = &mut self.session.outcome.notes;
        if plan.is_cut_short {
            notes.push("planning ran out of time, so some goals may not be met; raise --max-time".into());
        }
        if played < planned {
            notes.push(format!("the budget ended after {played} of the {planned} runs that meet the goals"));
        }
        if is_spared {
            notes.push("no call was made that must be refused; --invalid adds them".into());
        }
    }
}
