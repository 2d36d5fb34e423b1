//! Which of a run's results another right program may give differently, to the same calls.
//!
//! After a step that allows several states, such a program may be in any of them. They are listed
//! while they are few. Beyond that, a result is free if its definition mentions a variable in doubt.

use itertools::Itertools;
use zoracle_grammar::core::{Term, Var};
use zoracle_solver::eval::Coverage;

use crate::domains::{Extent, Outline};
use crate::oracle::unprimed;
use crate::sequences::system::{State, System};
use crate::sequences::walk::{Effect, Simulator, Step};

/// The most states that are listed, and the most effects of one call.
const MAX_LISTED: usize = 64;

/// Stands among the free results where a right program may refuse the call, or accept it.
const REFUSED: &str = "_refused";

/// The states that a right program may be in.
#[derive(Clone)]
pub enum Outlook {
    /// These, of which the run's own is one.
    Listed(Vec<State>),
    /// The run's own, but for any values of these variables.
    Doubtful(Vec<Var>),
}

impl Outlook {
    /// With the names of the initialisation's free results.
    pub fn initial<'s>(simulator: &mut Simulator<'s>) -> (Outlook, Vec<&'s str>) {
        let System { start, vars, catalog, .. } = simulator.system;
        let free =
            simulator.stepper.free(&simulator.system.opening(), &simulator.system.carriers(), &start.values);
        let results = catalog.operation(catalog.init()).results().filter(|var| free.contains(var));
        let outlook = simulator.initial_states().map(Outlook::Listed).unwrap_or_else(|| {
            let unset = start.uninitialised.iter().map(|&place| vars[place].clone());
            Outlook::doubting(
                unset.chain(free.iter().map(unprimed)).filter(|var| vars.contains(var)).collect(),
                &start.state,
            )
        });
        (outlook, results.map(|var| var.name.as_str()).collect())
    }

    /// Goes past a step from the run's own state, and gives the names of its free results.
    pub fn advance<'s>(
        &mut self,
        simulator: &mut Simulator<'s>,
        before: &State,
        step: &Step,
    ) -> Vec<&'s str> {
        let system = simulator.system;
        let doubts = match self {
            Outlook::Listed(states) => match listed(simulator, states, before, step) {
                Some((next, free)) => {
                    *states = next;
                    return free;
                }
                None => differing(system, states, before),
            },
            Outlook::Doubtful(vars) => vars.clone(),
        };
        let operation = system.catalog.operation(step.request.op);
        let (mut free, is_swayed) = swayed(system, step, &doubts);
        if step.effect.is_some() && !is_swayed {
            let call = system.call_with(step.request.op, &system.given(before, &step.request));
            free.extend(simulator.stepper.free(&call, &system.carriers(), &step.values(system, before)));
        }
        let is_written = |var: &Var| operation.results().any(|after| unprimed(after) == *var);
        let is_settled = |var: &Var| step.effect.is_some() && !is_swayed && is_written(var);
        let doubts = doubts.into_iter().filter(|var| !is_settled(var)).chain(free.iter().map(unprimed));
        *self = Outlook::doubting(
            doubts.filter(|var| system.vars.contains(var)).unique().collect(),
            step.after(before),
        );
        let names = operation.results().filter(|var| free.contains(var)).map(|var| var.name.as_str());
        names.chain(is_swayed.then_some(REFUSED)).collect()
    }

    fn doubting(vars: Vec<Var>, state: &State) -> Outlook {
        if vars.is_empty() { Outlook::Listed(vec![state.clone()]) } else { Outlook::Doubtful(vars) }
    }
}

/// The states after a step and its free results, if the evaluator can list what each state allows.
fn listed<'s>(
    simulator: &mut Simulator<'s>,
    states: &[State],
    before: &State,
    step: &Step,
) -> Option<(Vec<State>, Vec<&'s str>)> {
    let system = simulator.system;
    let (mut all, mut next, mut is_swayed) = (Vec::new(), Vec::new(), false);
    for state in states {
        let (effects, coverage) = simulator.effects(state, &step.request, MAX_LISTED);
        if coverage != Coverage::Complete {
            return None;
        }
        is_swayed |= effects.is_empty() != step.effect.is_none();
        next.extend(
            effects.iter().map(|effect| &effect.after).chain(effects.is_empty().then_some(state)).cloned(),
        );
        all.extend(effects);
    }
    let next = if next.len() > 1 { next.into_iter().unique().collect() } else { next };
    let (action, after) = (&system.actions[step.request.op], step.after(before));
    let output = |effect: &Effect, at: usize| effect.outputs[at].clone();
    let writes =
        action.writes.iter().filter(|&&(_, place)| next.iter().any(|state| state[place] != after[place]));
    let outputs = action.outputs.iter().enumerate();
    let outputs =
        outputs.filter(|&(at, _)| is_swayed || !all.iter().map(|effect| output(effect, at)).all_equal());
    let slots = writes.map(|(slot, _)| slot).chain(outputs.map(|(_, slot)| slot));
    let free =
        slots.map(|&slot| system.var(slot).name.as_str()).chain(is_swayed.then_some(REFUSED)).collect();
    (next.len() <= MAX_LISTED).then_some((next, free))
}

fn differing(system: &System, states: &[State], own: &State) -> Vec<Var> {
    let places = (0..own.len()).filter(|&place| states.iter().any(|state| state[place] != own[place]));
    places.map(|place| system.vars[place].clone()).collect()
}

/// The results that the variables in doubt may bear on, and whether they may decide the call's domain.
fn swayed(system: &System, step: &Step, doubts: &[Var]) -> (Vec<Var>, bool) {
    let (op, operation) = (step.request.op, system.catalog.operation(step.request.op));
    let is_doubtful = |term: &Term| term.mentions_any(doubts);
    if !is_doubtful(&operation.predicate()) {
        return (Vec::new(), false);
    }
    let outlines = system.areas_of(op).iter().filter(|area| area.domain.is_some()).map(|area| &area.outline);
    let outlines = outlines.collect_vec();
    let is_decisive = |outline: &&Outline| {
        let has_free_results = outline.definitions.len() < operation.results().count();
        has_free_results
            && operation.context.iter().any(|fact| is_doubtful(fact) && fact.free_vars().len() > 1)
            || outline
                .conditions
                .iter()
                .chain(&outline.constraints)
                .chain(&outline.side_conditions)
                .any(is_doubtful)
    };
    let is_partial = system.domains[op].extent != Extent::All;
    let is_swayed = is_partial || outlines.iter().any(is_decisive);
    let is_free = |result: &&Var| {
        is_partial
            || outlines.iter().any(|outline| {
                let is_fixed = outline.definitions.get(*result).is_some_and(|value| !is_doubtful(value));
                !is_fixed || is_swayed && !outline.keeps(&unprimed(result))
            })
    };
    (operation.results().filter(is_free).cloned().collect(), is_swayed)
}
