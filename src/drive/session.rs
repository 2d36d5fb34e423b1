//! The search for a first finding: a trial with a budget, and the totals of its calls.

use std::time::{Duration, Instant};

use rustc_hash::FxHashSet;

use super::outcome::Outcome;
use super::protocol::{Protocol, Stimulus, call_of};
use super::referee::Ruling;
use super::trial::{Evidence, Trial};
use super::{DriveOptions, Listener, shrink};
use crate::model::Role;
use crate::oracle::Verdict;
use crate::{Error, Result};

pub struct Session<'c, 'l> {
    pub trial: Trial<'c>,
    pub outcome: Outcome,
    listener: &'l mut dyn Listener,
    start: Instant,
    pub deadline: Option<Instant>,
    /// Which of outputs and the after-state some answer has held.
    shown: FxHashSet<Role>,
    evidence: Option<Evidence>,
}

impl<'c, 'l> Session<'c, 'l> {
    /// Starts the program at once, so that it gets ready while the calls are planned.
    pub fn start(
        protocol: &'c Protocol<'c>,
        options: &'c DriveOptions,
        listener: &'l mut dyn Listener,
    ) -> Result<Session<'c, 'l>> {
        let (trial, outcome, start) = (Trial::start(protocol, options)?, Outcome::default(), Instant::now());
        let deadline = options.max_time.and_then(|time| start.checked_add(time));
        Ok(Session { trial, outcome, listener, start, deadline, shown: FxHashSet::default(), evidence: None })
    }

    /// The moment by which planning should end.
    pub fn half_time(&self) -> Option<Instant> {
        self.deadline?.checked_sub(self.trial.options.max_time? / 2)
    }

    /// Leaves the calls half of the time, even if the planning has overrun.
    pub fn end_planning(&mut self) {
        self.extend(self.half_time().map(|half_time| half_time.elapsed()).unwrap_or_default());
    }

    pub fn has_seen_results(&self) -> bool {
        !self.shown.is_empty()
    }

    pub fn has_finding(&self) -> bool {
        self.evidence.is_some()
    }

    /// Whether there is a finding, or the budget is spent.
    pub fn is_over(&self) -> bool {
        self.has_finding()
            || self.trial.options.max_steps.is_some_and(|limit| self.outcome.calls >= limit)
            || self.deadline.is_some_and(|deadline| Instant::now() >= deadline)
    }

    /// Whether one part in so many of the budget is spent.
    pub fn has_used_part(&self, parts: u32) -> bool {
        let DriveOptions { max_steps, max_time, .. } = *self.trial.options;
        let left = self.deadline.map(|deadline| deadline.saturating_duration_since(Instant::now()));
        max_steps.is_some_and(|limit| self.outcome.calls >= limit / u64::from(parts))
            || max_time.zip(left).is_some_and(|(time, left)| left <= time - time / parts)
    }

    /// Makes a call, and says whether its run can go on.
    pub fn call(&mut self, stimulus: Stimulus) -> Result<bool> {
        let protocol = self.trial.protocol;
        if self.trial.needs_init()
            && !protocol.is_init(&stimulus)
            && !self.call(Stimulus::init(protocol.catalog))?
        {
            return Ok(false);
        }
        let start = (self.outcome.runs == 0).then(Instant::now);
        let ruling = self.trial.call(stimulus)?;
        // The time that the program takes to start is not charged.
        start.iter().for_each(|start| self.extend(start.elapsed()));
        self.count(&ruling);
        self.listener.hear(&ruling.judgement, &|| protocol.record(&ruling.row))?;
        self.evidence = ruling.cause.map(|cause| self.trial.evidence(cause));
        Ok(ruling.judgement.verdict == Verdict::Pass && !self.is_over())
    }

    /// Makes the calls as they stand. Where the state is lost, it goes on with the next run.
    pub fn play(&mut self, script: impl IntoIterator<Item = Stimulus>) -> Result<()> {
        let mut is_on_track = true;
        for stimulus in script {
            if self.is_over() {
                self.outcome
                    .notes
                    .extend(self.evidence.is_none().then(|| "the budget ended the calls early".into()));
                break;
            }
            if is_on_track || self.trial.options.inject || self.trial.protocol.is_init(&stimulus) {
                is_on_track = self.call(stimulus)?;
            }
        }
        Ok(())
    }

    /// Shrinks the finding, if there is one. Fails where no answer could have been wrong.
    pub fn finish(self) -> Result<Outcome> {
        let Session { mut trial, mut outcome, start, shown, evidence, .. } = self;
        outcome.seconds = start.elapsed().as_secs_f64();
        let (keys, model) = (trial.protocol.unknown_keys(), trial.protocol.catalog.model());
        outcome.notes.extend((!keys.is_empty()).then(|| format!("keys passed over: {}", keys.join(", "))));
        if let Some(evidence) = evidence {
            outcome.failure = Some(shrink::failure(&mut trial, evidence)?);
            return Ok(outcome);
        }
        let names = model.operations.iter().map(|operation| &operation.name);
        let idle = names.filter(|name| !outcome.summary.operations.contains_key(*name));
        outcome.never_called = idle.map(ToString::to_string).collect();
        if trial.options.inject && !model.states.is_empty() && !shown.contains(&Role::After) {
            outcome
                .notes
                .push("no answer showed the state after its call, so no change of state was checked".into());
        }
        let lack = match outcome.calls {
            _ if outcome.summary.counts.of(Verdict::Unknown) > 0 => return Ok(outcome),
            0 => "no operation was called",
            _ if !shown.is_empty() || outcome.refusals > 0 => return Ok(outcome),
            _ => "no answer held an output, a part of the state or a refusal",
        };
        let notes: String = outcome.notes.iter().map(|note| format!("; {note}")).collect();
        Err(Error::Input(format!("nothing was checked: {lack}{notes}")))
    }

    fn extend(&mut self, time: Duration) {
        self.deadline = self.deadline.and_then(|deadline| deadline.checked_add(time));
    }

    fn count(&mut self, Ruling { row, judgement, .. }: &Ruling) {
        let (outcome, call) = (&mut self.outcome, call_of(row));
        outcome.summary.add("run", judgement);
        outcome.runs += u64::from(row.starts_run);
        outcome.calls += u64::from(!row.starts_run);
        outcome.refusals += u64::from(row.refused);
        let values = self.trial.protocol.variables(call.op).iter().zip(&call.values);
        let results =
            values.filter(|(each, value)| each.role.is_result() && value.is_some() && !row.starts_run);
        self.shown.extend(results.map(|(each, _)| each.role));
    }
}
