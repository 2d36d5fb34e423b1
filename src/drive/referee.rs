//! Judging a program's answers: by the spec, and by what the protocol asks of them.

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::DriveOptions;
use super::outcome::{Cause, Fault};
use super::protocol::{Protocol, Stimulus, call_of};
use crate::model::Role;
use crate::oracle::{Checker, Completion, Engine, Judgement, Options, Stepper, Tracker, Verdict};
use crate::rows::{Call, OpId, Row};
use crate::spelling::excerpt;

/// So many answers that may rightly lack an output are remembered.
const MAX_EXCUSED: usize = 10_000;

/// A call, with the line that came back or the reason why none did.
#[derive(Clone, Debug)]
pub struct Exchange {
    pub stimulus: Stimulus,
    pub answer: Result<String, Fault>,
}

pub struct Ruling {
    pub row: Row,
    pub judgement: Judgement,
    /// Whether the row holds an answer.
    pub is_answered: bool,
    /// Present for a finding.
    pub cause: Option<Cause>,
}

pub struct Referee<'c> {
    protocol: &'c Protocol<'c>,
    options: &'c DriveOptions,
    /// It follows the runs, unless each call is injected and so judged by the `checker`.
    pub tracker: Tracker<'c>,
    checker: Checker<'c>,
    stepper: Stepper<'c>,
    excused: FxHashSet<(OpId, String)>,
    rows: u64,
}

impl<'c> Referee<'c> {
    pub fn new(protocol: &'c Protocol<'c>, options: &'c DriveOptions) -> Referee<'c> {
        Referee {
            protocol,
            options,
            tracker: Tracker::new(protocol.catalog, judging(options)),
            checker: Checker::new(protocol.catalog, judging(options)),
            stepper: Stepper::new(protocol.catalog, Engine::Auto),
            excused: FxHashSet::default(),
            rows: 0,
        }
    }

    /// Judges what follows as if nothing had gone before.
    pub fn reset(&mut self) {
        self.tracker.reset();
        (self.checker, self.rows) = (Checker::new(self.protocol.catalog, judging(self.options)), 0);
    }

    /// False where the call's precondition is known not to hold.
    pub fn may_accept(&mut self, stimulus: &Stimulus) -> bool {
        let Stimulus { call, carriers } = stimulus;
        match self.options.inject {
            _ if self.protocol.is_init(stimulus) && call.values.iter().all(Option::is_none) => true,
            false if !self.protocol.is_init(stimulus) => self.tracker.may_accept(call),
            _ => self.stepper.complete(call, carriers) != Completion::Impossible,
        }
    }

    /// False where not even a refusal would pass, since the state to inject is not valid.
    pub fn may_refuse(&mut self, stimulus: &Stimulus) -> bool {
        let refusal = Row { refused: true, ..self.protocol.unanswered(stimulus) };
        !self.options.inject || self.checker.judge(&refusal).passed()
    }

    pub fn judge(&mut self, Exchange { stimulus, answer }: &Exchange) -> Ruling {
        self.rows += 1;
        let read = answer.as_ref().map_err(Fault::clone).and_then(|answer| {
            let row = self.protocol.read(stimulus, answer)?;
            self.require_outputs(&row, answer).map(|()| row)
        });
        let (row, fault) = match read {
            Ok(row) => (row, None),
            Err(fault) => (self.protocol.unanswered(stimulus), Some(self.weigh(stimulus, fault))),
        };
        let row = Row { number: self.rows, line: self.rows, ..row };
        let judgement = match &fault {
            Some(fault) => self.judgement(&row, fault),
            None if self.options.inject => self.checker.judge(&row),
            None => self.tracker.step(&row),
        };
        let cause = match judgement.verdict {
            Verdict::Pass | Verdict::Unknown => None,
            Verdict::Outside => (!self.options.allow_outside).then_some(Cause::Outside),
            Verdict::Fail | Verdict::Unreadable => {
                Some(fault.as_ref().map_or(Cause::Fail, |fault| fault.cause))
            }
        };
        Ruling { row, judgement, is_answered: fault.is_none(), cause }
    }

    /// Whatever else a program does with a call that it should refuse is put down to that.
    fn weigh(&mut self, stimulus: &Stimulus, fault: Fault) -> Fault {
        if self.may_accept(stimulus) {
            return fault;
        }
        Cause::Outside
            .because(format!("the precondition does not hold, and there was no refusal: {}", fault.reason))
    }

    fn judgement(&self, row: &Row, fault: &Fault) -> Judgement {
        let op = Some(self.protocol.catalog.name(call_of(row).op).clone());
        let (verdict, reason) = (fault.cause.verdict(), fault.reason.clone());
        Judgement { row: row.number, line: row.line, op, verdict, domain: None, sample: None, reason }
    }

    /// A log may leave anything out, but a program that could would pass by saying nothing. So an answer
    /// must hold some output, and each one for which the spec allows a single value.
    fn require_outputs(&mut self, row: &Row, answer: &str) -> Result<(), Fault> {
        let call = call_of(row);
        let variables = self.protocol.variables(call.op).iter().zip(&call.values);
        let mut outputs = variables.filter(|(each, _)| each.role == Role::Output);
        let mut missing =
            outputs.clone().filter(|(_, value)| value.is_none()).map(|(each, _)| &each.var).collect_vec();
        if missing.is_empty() || row.refused || row.starts_run {
            return Ok(());
        }
        if outputs.any(|(_, value)| value.is_some()) {
            let key = (call.op, answer.to_owned());
            if self.excused.contains(&key) {
                return Ok(());
            }
            let call = self.in_state(call);
            let Completion::Found(chosen) = self.stepper.complete(&call, &row.carriers) else {
                return Ok(());
            };
            let free = self.stepper.free(&call, &row.carriers, &chosen);
            missing.retain(|var| !free.contains(var));
            if missing.is_empty() {
                self.excused.extend((self.excused.len() < MAX_EXCUSED).then_some(key));
                return Ok(());
            }
        }
        let names = missing.iter().map(|var| &var.name).join("`, `");
        Err(Cause::Nonsense.because(format!("the answer lacks `{names}`: `{}`", excerpt(answer))))
    }

    /// The call with a state that it may have started from.
    fn in_state(&self, call: &Call) -> Call {
        let state = self.tracker.possible_state(None);
        let values = self.protocol.variables(call.op).iter().zip(&call.values);
        let values = values.map(|(each, value)| value.as_ref().or(state.get(&each.var)).cloned());
        Call { op: call.op, values: values.collect() }
    }
}

fn judging(options: &DriveOptions) -> Options<'static> {
    Options { allow_outside: options.allow_outside, domains: options.domains, ..Options::default() }
}
