//! A complete suite for a spec that is a finite, deterministic machine.
//!
//! A program that passes it answers every sequence of calls as the spec does, provided that it is
//! deterministic and has no more states than the minimal machine plus the extra ones allowed for.

mod identifiers;
mod machine;
mod methods;

use self::machine::Machine;
use super::system::System;
use super::walk::{Graph, Simulator, Unlisted};
use super::{Entry, Purpose, Run};
use crate::{Error, Result};

const MAX_STATES: usize = 10_000;
/// The most work in listing the states, and the most calls in the suite.
const MAX_WORK: u64 = 2_000_000;
const MAX_CALLS: usize = 250_000;

#[derive(Clone, Debug)]
pub struct Conformance {
    pub runs: Vec<Run>,
    pub method: &'static str,
    /// How many states are reachable, and how many of them calls can tell apart.
    pub reachable: usize,
    pub distinct: usize,
    /// How many different calls there are: operations, each with its inputs.
    pub calls: usize,
}

/// Fails, with the cause, if the spec is not such a machine or the suite would be too large.
pub fn conformance(system: &System, extra_states: usize) -> Result<Conformance> {
    let mut simulator = Simulator::new(system);
    if simulator.initial_states().is_none_or(|states| states.len() > 1) {
        return Err(unfit("it does not fix one initial state".into()));
    }
    let graph = Graph::of(&mut simulator, MAX_STATES, MAX_WORK).map_err(|unlisted| {
        unfit(match unlisted {
            Unlisted::States => format!(
                "its reachable states are infinitely many, or too many to list (the limit is {MAX_STATES})"
            ),
            Unlisted::Inputs(op) => {
                format!("{} accepts infinitely many inputs, or too many to list", system.catalog.name(op))
            }
            Unlisted::Results(op) => format!("the results of {} cannot be listed", system.catalog.name(op)),
        })
    })?;
    let (alphabet, whole) = Machine::of(&mut simulator, &graph).map_err(unfit)?;
    let machine = whole.minimised();
    let (method, words) = methods::suite(&machine, extra_states, MAX_CALLS).ok_or_else(|| {
        Error::Input(format!(
            "--conformance: the suite for {} states, {extra_states} extra ones and {} different calls would be longer than {MAX_CALLS} calls",
            machine.size(),
            alphabet.len()
        ))
    })?;
    let run = |word: &Vec<usize>| {
        let entries = word.iter().scan(0, |state, &symbol| {
            let step = machine::step(&graph, *state, &alphabet[symbol]);
            *state = whole.next(*state, symbol);
            Some(Entry { step, purpose: Purpose::Travel })
        });
        entries.collect()
    };
    let (reachable, distinct) = (whole.size(), machine.size());
    Ok(Conformance {
        runs: words.iter().map(run).collect(),
        method,
        reachable,
        distinct,
        calls: alphabet.len(),
    })
}

fn unfit(cause: String) -> Error {
    Error::Input(format!("--conformance needs a finite, deterministic spec, and this is not one: {cause}"))
}
