//! Judging a row that a trail cannot take, by all the runs that the trail stands for.

use itertools::Itertools;

use super::difference::atoms_of;
use super::listing::{MAX_LISTED, MAX_STATES};
use super::revise::MAX_HALVINGS;
use super::trail::{Step, Trail};
use super::{Run, Stuck, Tracker};
use crate::oracle::hidden::{Clash, Effort};
use crate::oracle::question::Question;
use crate::oracle::{Judgement, Verdict};
use crate::rows::{Call, Row};

/// So many ways are listed for all of a trail's steps together, and so many at the first try.
const MAX_WORK: usize = 1 << 22;
const BRIEF_WORK: usize = 1 << 16;
/// So many of the latest steps are put to the prover, from each of the last rows that share a value with the row.
const MAX_RECENT: usize = 64;
const MAX_STRETCHES: usize = 3;

impl Tracker<'_> {
    /// Decides the trail's last step, by the cheapest means that can.
    pub(super) fn with_hindsight(&mut self, run: &mut Run, mut trail: Trail) -> Result<(), Stuck> {
        // A list gives the best reason. One that took too long would only take longer now.
        if !std::mem::replace(&mut trail.is_long, true)
            && let Some(decided) = self.catch_up(run, &trail, BRIEF_WORK)
        {
            return decided;
        }
        let mut since = self.ruled_out_since(run, &trail, Effort::Hasty);
        if since.is_none() && self.is_followed(run, &trail) && self.revise(&mut trail, Effort::Full) {
            self.go_on(run, trail);
            return Ok(());
        }
        if since.is_none()
            && let Some(decided) = self.catch_up(run, &trail, MAX_WORK)
        {
            return decided;
        }
        if since.is_none() && trail.misses < MAX_HALVINGS {
            since = self.ruled_out_since(run, &trail, Effort::Full);
        }
        // The solver cannot tell apart more collections than the evaluator can list.
        if since.is_none()
            && !(trail.is_crowded && self.is_followed(run, &trail) && self.can_list(&trail))
            && let Some(decided) = self.over_symbols(run, &trail)
        {
            return decided;
        }
        trail.is_whole &= since.is_some();
        trail.misses += u32::from(since.is_none());
        Err(Stuck::Astray(Box::new(trail), since))
    }

    /// Makes room for a step: by going through all of them if that is quick, and else by forgetting one.
    pub(super) fn shorten(&mut self, run: &mut Run, trail: &mut Trail) {
        if let Some(Ok(())) = self.catch_up(run, trail, MAX_WORK) {
            *trail = Trail { misses: trail.misses, ..self.trail_from(run, trail.is_crowded) };
        } else {
            trail.steps.pop_front();
            trail.states.pop_front();
            (trail.starts, trail.is_whole) = (vec![trail.states[0].clone()], false);
        }
    }

    /// Takes the steps as a run with no trail would, unless the solver leaves one undecided.
    fn over_symbols(&mut self, run: &mut Run, trail: &Trail) -> Option<Result<(), Stuck>> {
        self.replay(run, trail, |tracker, run, step| {
            let (readings, row) = (step.readings(), step.row);
            let listed = tracker.by_listing(run, &readings, row, MAX_STATES);
            match listed.unwrap_or_else(|| tracker.by_symbols(run, &readings, row)) {
                Err(Stuck::Unknown(_)) => None,
                taken => Some(taken.map(drop)),
            }
        })
    }

    /// Lists all the states after each step, unless they are too many.
    fn catch_up(&mut self, run: &mut Run, trail: &Trail, mut work: usize) -> Option<Result<(), Stuck>> {
        self.replay(run, trail, |tracker, run, step| {
            let listed = tracker.by_listing(run, &step.readings(), step.row, MAX_LISTED.min(work))?;
            work = work.checked_sub(tracker.listing.ways())?;
            Some(listed.map(drop))
        })
    }

    /// Takes the steps from all the starts. The run is unchanged unless the last step is decided.
    fn replay(
        &mut self,
        run: &mut Run,
        trail: &Trail,
        mut take: impl FnMut(&mut Self, &mut Run, &Step) -> Option<Result<(), Stuck>>,
    ) -> Option<Result<(), Stuck>> {
        let states = trail.is_whole.then(|| trail.starts.clone())?;
        let (carriers, history) = (run.carriers.clone(), run.history.clone());
        let mut again = Run { states, carriers, history, trail: None, ..*run };
        let mut taken = Ok(());
        for step in &trail.steps {
            taken.ok()?;
            again.is_valid = step.is_valid;
            taken = take(self, &mut again, step)?;
        }
        *run = Run { is_valid: run.is_valid, ..again };
        Some(taken)
    }

    /// A row from which on the steps cannot all be taken, whatever the state was before it.
    fn ruled_out_since(&mut self, run: &Run, trail: &Trail, effort: Effort) -> Option<u64> {
        let last = trail.last();
        let requests = last.readings.iter().map(|(call, _)| self.request(call)).collect_vec();
        let inputs = atoms_of(requests.iter().flat_map(|call| call.values.iter().flatten()));
        let clues = if inputs.is_empty() { last.clues() } else { inputs };
        let is_related =
            |step: &Step| step.row == last.row || step.clues().iter().any(|atom| clues.contains(atom));
        // To leave out a step that changes nothing is only to know less.
        let operations = trail.steps.iter().flat_map(|step| &step.readings).unique_by(|(call, _)| call.op);
        let idle = operations.filter(|(call, _)| self.changeable(call).is_empty()).map(|(call, _)| call.op);
        let idle = idle.collect_vec();
        let matters =
            |step: &&Step| is_related(step) || step.readings.iter().any(|(call, _)| !idle.contains(&call.op));
        let recent = trail.steps.iter().rev().filter(matters).take(MAX_RECENT).collect_vec();
        let firsts = recent.iter().positions(|step| is_related(step)).take(1 + MAX_STRETCHES);
        let first = firsts.into_iter().find(|&first| self.refutes(run, &recent[..=first], effort))?;
        Some(recent[first].row)
    }

    /// Whether no state is shown to be followed by the steps, which come from the latest back.
    fn refutes(&mut self, run: &Run, steps: &[&Step], effort: Effort) -> bool {
        let (mut states, mut facts) = (run.states.clone(), Vec::new());
        for step in steps.iter().rev() {
            let readings = step.readings();
            let Some(next) = self.reduce(&states, &readings, &run.carriers) else { return true };
            facts.extend(next.facts);
            states = next.states;
        }
        self.stepper.solver.refutes(&facts, &run.carriers.iter().cloned().collect(), effort)
    }

    /// The verdict on a row that no run is known to explain, in terms of the trail. It is a finding if the
    /// rows `since` one rule it out.
    pub(super) fn judge_astray(
        &mut self,
        run: &mut Run,
        row: &Row,
        mut trail: Trail,
        since: Option<u64>,
    ) -> Judgement {
        let (diagnosis, _) = self.diagnose(&self.as_run(&trail, run), row, Clash::default());
        let is_inside =
            self.take_request(&mut trail, since.is_some() && diagnosis.verdict == Verdict::Outside);
        let verdict =
            since.map_or(Verdict::Unknown, |_| if is_inside { Verdict::Fail } else { diagnosis.verdict });
        let grounds = match since {
            Some(first) if first == row.number => "no state fits it".into(),
            Some(first) => format!("no hidden choices fit rows {first} to {}", row.number),
            None => "no run was found that explains it, but the hidden choices are too many to try".into(),
        };
        let picked = run.guessed_since.filter(|&earlier| since.is_some_and(|first| first <= earlier));
        let picked = picked.map_or(String::new(), |row| format!(" (as picked up after row {row})"));
        let reason = format!("{grounds}{picked}; in one run, {}", diagnosis.reason);

        let call = diagnosis.call(row);
        let shows_state =
            self.layout.links(call.op).writes.iter().any(|&(slot, _)| call.values[slot].is_some());
        let may_do_anything = diagnosis.verdict == Verdict::Outside && self.options.allow_outside;
        if shows_state
            || may_do_anything
            || !self.is_followed(run, &trail)
            || !is_inside && !self.extend(&mut trail)
        {
            self.lose_track(run, row, &[]);
        } else {
            (run.trail, run.is_valid, run.guessed_since) = (Some(Box::new(trail)), false, Some(row.number));
        }
        Judgement::new(self.stepper.catalog, row, None, verdict, reason)
    }

    /// Makes the last step one in which the call did its work, whatever it answered, or did nothing.
    /// Takes it in the first way, if the trail can or can be revised to, and says whether it did.
    fn take_request(&mut self, trail: &mut Trail, may_revise: bool) -> bool {
        let at = trail.steps.len() - 1;
        let readings = &mut trail.steps[at].readings;
        readings.iter_mut().for_each(|reading| *reading = (self.request(&reading.0), Question::Step));
        let idle = Call { op: readings[0].0.op, values: vec![None; readings[0].0.values.len()] };
        let is_taken = self.extend(trail) || may_revise && self.revise(trail, Effort::Hasty);
        trail.steps[at].readings.push((idle, Question::Stay));
        is_taken
    }

    /// A run with the trail's state alone, and the rows that changed that.
    fn as_run(&self, trail: &Trail, run: &Run) -> Run {
        let (carriers, mut history) = (run.carriers.clone(), run.history.clone());
        for (step, (before, after)) in trail.steps.iter().zip(trail.states.iter().tuple_windows()) {
            let call = &step.readings[0].0;
            for (place, var) in
                self.layout.vars.iter().enumerate().filter(|&(place, _)| before[place] != after[place])
            {
                history.note(place, var, self.stepper.catalog.operation(call.op), call, step.row);
            }
        }
        Run { states: vec![trail.state().clone()], carriers, history, ..Run::default() }
    }
}
