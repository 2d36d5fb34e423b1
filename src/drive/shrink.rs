//! Making a failing run short and plain: calls are dropped, and then values simplified.
//!
//! Each candidate is really played, and what is kept is what was seen, so the result is true evidence
//! even against a program that does not repeat itself.

use std::hash::BuildHasher;
use std::time::{Duration, Instant};

use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashSet};
use zoracle_grammar::core::Shape;
use zoracle_solver::Value;

use super::outcome::{Cause, Failure};
use super::protocol::Stimulus;
use super::referee::{Referee, Ruling};
use super::simpler::{replaced, simpler};
use super::trial::{Evidence, Trial};
use crate::Result;

/// A run is played so many times before it counts as not failing again.
const REPEATS: usize = 3;
/// A run of more calls than this is dear to play. Of each kind of change, so many are tried in vain on it.
const LONG: usize = 64;
/// While a hang is shrunk, a call may take this many times as long as the slowest, or else this long.
const PATIENCE: (u32, Duration) = (10, Duration::from_millis(200));

/// The failure to report for a finding.
pub fn failure(trial: &mut Trial, found: Evidence) -> Result<Failure> {
    let alone = last_run(trial, &found);
    let rulings = judged(trial, &alone);
    let start = if is_finding(&rulings) { alone.clone() } else { found.clone() };
    let (found_in, deadline) = (start.exchanges.len(), Instant::now().checked_add(trial.options.shrink_time));
    if found.exchanges.len() == 1 || trial.options.shrink_time.is_zero() {
        return Ok(describe(trial, start, found_in, true));
    }
    let has_invalid = found.cause == Cause::Outside
        || rulings.iter().any(|ruling| ruling.row.refused && ruling.judgement.passed());
    let may_be_invalid = has_invalid || trial.options.calls.invalid;
    let mut shrinker = Shrinker {
        trial,
        deadline,
        best: start,
        tried: FxHashSet::default(),
        is_isolated: true,
        may_be_invalid,
    };
    // A program that `_init` does not wholly reset needs the earlier runs, and a fresh start each time.
    let (is_repeated, found_in) = if shrinker.repeats(&script(&alone))? {
        shrinker.shrink_quickly()?;
        (true, alone.exchanges.len())
    } else if alone.exchanges.len() < found.exchanges.len() && shrinker.repeats(&script(&found))? {
        shrinker.shrink()?;
        (true, found.exchanges.len())
    } else {
        (false, found_in)
    };
    Ok(describe(shrinker.trial, shrinker.best, found_in, is_repeated))
}

struct Shrinker<'t, 'c> {
    trial: &'t mut Trial<'c>,
    deadline: Option<Instant>,
    best: Evidence,
    /// The hashes of the candidates so far. Where calls are alike, many changes give the same one.
    tried: FxHashSet<u64>,
    /// Whether each candidate gets a fresh start of the program.
    is_isolated: bool,
    /// Whether the fault may lie in a call outside its precondition.
    may_be_invalid: bool,
}

impl Shrinker<'_, '_> {
    /// Shrinks in one process and with little patience, and keeps the result if a fresh start confirms it.
    fn shrink_quickly(&mut self) -> Result<()> {
        let (confirmed, timeout) = (self.best.clone(), self.trial.timeout);
        self.trial.timeout = timeout.min((self.trial.slowest * PATIENCE.0).max(PATIENCE.1));
        self.is_isolated = false;
        self.shrink()?;
        (self.trial.timeout, self.is_isolated) = (timeout, true);
        let shrunk = script(&std::mem::replace(&mut self.best, confirmed));
        if shrunk == script(&self.best) || self.repeats(&shrunk)? { Ok(()) } else { self.shrink() }
    }

    fn shrink(&mut self) -> Result<()> {
        self.tried.clear();
        while !self.is_late() {
            let before = script(&self.best);
            self.change_operations()?;
            self.drop_calls()?;
            self.simplify_shared_values()?;
            self.simplify_values()?;
            if script(&self.best) == before && !self.drop_pair()? {
                break;
            }
        }
        Ok(())
    }

    /// Drops all the calls of an operation but the last row, or gives an input one value in them all.
    fn change_operations(&mut self) -> Result<()> {
        for op in script(&self.best).iter().skip(1).map(|each| each.call.op).unique().collect_vec() {
            let mut calls = script(&self.best);
            let last = calls.pop();
            calls.retain(|each| each.call.op != op || self.trial.protocol.is_init(each));
            self.attempt_any([calls.into_iter().chain(last).collect()].into_iter())?;
            for (slot, variable) in self.trial.protocol.variables(op).iter().enumerate() {
                let calls = script(&self.best);
                let own = calls.iter().filter(|each| each.call.op == op);
                let Some(last) = own.filter_map(|each| each.call.values[slot].clone()).next_back() else {
                    continue;
                };
                let values = simpler(&last, &variable.shape).into_iter().take(2).chain([last]);
                self.attempt_any(values.map(|value| {
                    let mut candidate = calls.clone();
                    let own = candidate.iter_mut().filter(|each| each.call.op == op);
                    own.for_each(|each| each.call.values[slot] = Some(value.clone()));
                    candidate
                }))?;
            }
        }
        Ok(())
    }

    /// Drops stretches of calls, from long ones down to single calls. The first `_init` stays.
    fn drop_calls(&mut self) -> Result<()> {
        let mut size = self.best.exchanges.len().saturating_sub(2);
        while size > 0 {
            let (mut at, mut limit) = (1, self.tried.len() + LONG);
            while at + size < self.best.exchanges.len() && self.tried.len() < limit && !self.is_late() {
                let mut candidate = script(&self.best);
                candidate.drain(at..at + size);
                let is_dropped = self.attempt_any([candidate].into_iter())?;
                (at, limit) = if is_dropped { (at, self.tried.len() + LONG) } else { (at + size, limit) };
            }
            size /= 2;
        }
        Ok(())
    }

    /// Drops two calls that undo each other, such as a push and a pop.
    fn drop_pair(&mut self) -> Result<bool> {
        const NEAR: usize = 8;
        let calls = script(&self.best);
        let last = calls.len() - 1;
        let pairs = (1..last)
            .flat_map(|first| (first + 1..last.min(first + NEAR)).map(move |second| (first, second)));
        let without =
            |(first, second)| [&calls[..first], &calls[first + 1..second], &calls[second + 1..]].concat();
        self.attempt_any(pairs.map(without).take(if last > LONG { LONG } else { usize::MAX }))
    }

    /// Simplifies a value, such as a key, in all the calls that have it.
    fn simplify_shared_values(&mut self) -> Result<()> {
        let calls = script(&self.best);
        let values = calls.iter().flat_map(|each| each.call.values.iter().flatten());
        for old in values.filter(|value| value.to_integer().is_some()).rev().unique().take(LONG) {
            let mut old = old.clone();
            loop {
                let (calls, mut last) = (script(&self.best), old.clone());
                let candidates = simpler(&old, &Shape::Scalar).into_iter().map(|new| {
                    last = new;
                    substituted(&calls, &old, &last)
                });
                if !self.attempt_any(candidates)? {
                    break;
                }
                old = last;
            }
        }
        Ok(())
    }

    fn simplify_values(&mut self) -> Result<()> {
        for index in (0..self.best.exchanges.len()).tail(LONG) {
            let Some(exchange) = self.best.exchanges.get(index) else { break };
            for slot in 0..exchange.stimulus.call.values.len() {
                while self.simplify_value(index, slot)? {}
            }
        }
        Ok(())
    }

    fn simplify_value(&mut self, index: usize, slot: usize) -> Result<bool> {
        let Some(call) = self.best.exchanges.get(index).map(|each| &each.stimulus.call) else {
            return Ok(false);
        };
        let Some(Some(value)) = call.values.get(slot).filter(|_| !self.is_late()) else { return Ok(false) };
        let (values, calls) =
            (simpler(value, &self.trial.protocol.variables(call.op)[slot].shape), script(&self.best));
        self.attempt_any(values.into_iter().map(|value| {
            let mut candidate = calls.clone();
            candidate[index].call.values[slot] = Some(value);
            candidate
        }))
    }

    fn attempt_any(&mut self, candidates: impl Iterator<Item = Vec<Stimulus>>) -> Result<bool> {
        for candidate in candidates {
            if self.is_late() {
                break;
            }
            if self.is_new(&candidate) && self.attempt(&candidate)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn repeats(&mut self, calls: &[Stimulus]) -> Result<bool> {
        for _ in 0..REPEATS {
            if self.attempt(calls)? {
                return Ok(true);
            }
            if self.is_late() {
                break;
            }
        }
        Ok(false)
    }

    /// Plays the calls, and keeps them as the best if they go wrong in the same way. Calls that the changes
    /// have put outside their preconditions are left out, unless the fault may lie in such a call.
    fn attempt(&mut self, calls: &[Stimulus]) -> Result<bool> {
        let trial = &mut *self.trial;
        if self.is_isolated {
            trial.stop();
        }
        for stimulus in calls {
            if trial.referee.may_accept(stimulus) || self.may_be_invalid && trial.referee.may_refuse(stimulus)
            {
                if trial.needs_init() && !trial.protocol.is_init(stimulus) {
                    break;
                }
                if let Some(cause) = trial.call(stimulus.clone())?.cause {
                    let evidence = trial.evidence(cause);
                    let is_same = cause == self.best.cause;
                    if is_same {
                        self.best = evidence;
                    }
                    return Ok(is_same);
                }
            }
        }
        trial.restart();
        Ok(false)
    }

    fn is_new(&mut self, calls: &[Stimulus]) -> bool {
        self.tried.insert(FxBuildHasher.hash_one(calls)) && calls != script(&self.best)
    }

    fn is_late(&self) -> bool {
        self.deadline.is_some_and(|deadline| Instant::now() >= deadline)
    }
}

fn script(evidence: &Evidence) -> Vec<Stimulus> {
    evidence.exchanges.iter().map(|exchange| exchange.stimulus.clone()).collect()
}

fn substituted(calls: &[Stimulus], old: &Value, new: &Value) -> Vec<Stimulus> {
    let mut calls = calls.to_vec();
    for value in calls.iter_mut().flat_map(|each| each.call.values.iter_mut().flatten()) {
        *value = replaced(value, old, new);
    }
    calls
}

/// The last `_init` and the calls after it: just the last of them, if it is injected.
fn last_run(trial: &Trial, found: &Evidence) -> Evidence {
    let start = found.exchanges.iter().rposition(|each| trial.protocol.is_init(&each.stimulus));
    let mut exchanges = found.exchanges[start.unwrap_or(0)..].to_vec();
    if trial.options.inject && exchanges.len() > 2 {
        exchanges.drain(1..exchanges.len() - 1);
    }
    Evidence { exchanges, cause: found.cause, standard_error: found.standard_error.clone() }
}

/// The rulings on the evidence as a log of its own, with rows counted from its start.
fn judged(trial: &Trial, evidence: &Evidence) -> Vec<Ruling> {
    let mut referee = Referee::new(trial.protocol, trial.options);
    evidence.exchanges.iter().map(|exchange| referee.judge(exchange)).collect()
}

fn is_finding(rulings: &[Ruling]) -> bool {
    rulings.last().is_some_and(|ruling| ruling.cause.is_some())
}

fn describe(trial: &Trial, evidence: Evidence, found_in: usize, is_repeated: bool) -> Failure {
    let (protocol, rulings) = (trial.protocol, judged(trial, &evidence));
    let reason = match rulings.last().filter(|_| is_finding(&rulings)) {
        Some(ruling) => ruling.judgement.reason.clone(),
        None => "the answer does not fit those of much earlier runs, which were not kept".into(),
    };
    let log = rulings.iter().map(|Ruling { row, .. }| protocol.record(row));
    let log = match rulings.as_slice() {
        [_, Ruling { row, .. }] if trial.options.inject => vec![protocol.single_step(row)],
        _ => log.collect(),
    };
    let steps = rulings.iter().map(|ruling| protocol.step(&ruling.row, ruling.is_answered)).collect();
    let Evidence { cause, standard_error, .. } = evidence;
    Failure { cause, reason, steps, found_in, is_repeated, standard_error, log }
}
