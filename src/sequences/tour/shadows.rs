//! The states that a faulty program might be in after a step.

use std::sync::Arc;

use fastrand::Rng;
use itertools::Itertools;
use zoracle_grammar::Spec;
use zoracle_grammar::core::Type;
use zoracle_solver::Value;
use zoracle_solver::value::Set;

use crate::sequences::system::{Area, State};
use crate::sequences::walk::{Step, Typed, Walker, member};

/// The most other domains whose updates are tried, and the most wrong values of one variable.
const MAX_RIVALS: usize = 4;
const MAX_WRONG: usize = 8;

/// A wrong state.
#[derive(Clone)]
pub struct Shadow {
    /// The first variable that was wrong.
    pub place: usize,
    pub state: State,
}

/// The after-states that come of missing an update, making another domain's, or getting a value a
/// little wrong. The last is tried on the variables that the step `kept` only on request.
pub fn shadows(walker: &mut Walker, before: &State, step: &Step, area: &Area, kept: bool) -> Vec<Shadow> {
    let (simulator, after) = (&mut walker.simulator, step.after(before));
    let (system, action) = (simulator.system, simulator.load(before, &step.request));

    let mut states = vec![before.clone()];
    for rival in walker.rng.choose_multiple(system.areas_of(area.op), MAX_RIVALS) {
        let updates = rival
            .updates
            .iter()
            .filter_map(|(place, update)| Some((*place, update.value(&mut simulator.frame).ok()?)));
        states.push(updates.fold(before.clone(), |state, (place, value)| with(&state, place, value)));
    }
    let mut faults = Faults { spec: system.model.spec(), inputs: &step.request.inputs, rng: &mut walker.rng };
    for &(_, place) in action.writes.iter().filter(|(_, place)| kept || area.changes.contains(place)) {
        let wrong = faults.near(&after[place], &before[place], &system.vars[place].ty);
        let wrong = [before[place].clone()].into_iter().chain(wrong).take(MAX_WRONG);
        states.extend(wrong.map(|value| with(after, place, value)));
    }
    let shadows = states.into_iter().unique().filter_map(|state| {
        let place = state.iter().zip(after.iter()).position(|(wrong, right)| wrong != right)?;
        simulator.enter(&state);
        (action.is_typed.holds(&mut simulator.frame) == Ok(true)).then_some(Shadow { place, state })
    });
    shadows.collect()
}

/// The initial states that are a little wrong in one variable.
pub fn initial(walker: &mut Walker) -> Vec<Shadow> {
    let (system, simulator) = (walker.simulator.system, &mut walker.simulator);
    let mut faults = Faults { spec: system.model.spec(), inputs: &[], rng: &mut walker.rng };
    let right = &system.start.state;
    let mut shadows = Vec::new();
    for (place, (value, var)) in right.iter().zip(&system.vars).enumerate() {
        let wrong = faults.near(value, value, &var.ty).into_iter().take(MAX_WRONG);
        shadows.extend(wrong.map(|value| Shadow { place, state: with(right, place, value) }));
    }
    shadows.retain(|shadow| {
        simulator.enter(&shadow.state);
        system.actions.iter().all(|action| action.is_typed.holds(&mut simulator.frame) == Ok(true))
    });
    shadows
}

fn with(state: &State, place: usize, value: Value) -> State {
    let mut state = state.clone();
    Arc::make_mut(&mut state)[place] = value;
    state
}

/// What tells two states apart: the values in which they differ, or some elements of those.
pub fn differences(right: &State, wrong: &State, types: impl Iterator<Item = Type>) -> Vec<Typed> {
    let differing = right.iter().zip(wrong.iter()).zip(types).filter(|((right, wrong), _)| right != wrong);
    let each = differing.flat_map(|(values, ty)| match values {
        (Value::Set(a), Value::Set(b)) => vec![(a.difference(b).union(&b.difference(a)).into(), ty)],
        (a, b) => vec![(a.clone(), ty.clone()), (b.clone(), ty)],
    });
    each.collect()
}

struct Faults<'a> {
    spec: &'a Spec,
    inputs: &'a [Value],
    rng: &'a mut Rng,
}

impl Faults<'_> {
    /// Values a little unlike one that used to be `old`, the likeliest faults first.
    fn near(&mut self, value: &Value, old: &Value, ty: &Type) -> Vec<Value> {
        match (value, ty) {
            (Value::Int(n), _) => vec![Value::Int(n.saturating_add(1)), Value::Int(n.saturating_sub(1))],
            (Value::Element(_), Type::Given(set)) => {
                let others = [1, 2].map(|number| Value::element(format!("{set}{number}")));
                others.into_iter().find(|other| other != value).into_iter().collect()
            }
            (Value::Constant(_) | Value::Constructed(..), _) => self.near_branch(value, ty),
            (Value::Tuple(parts), _) => {
                let wrong = parts.iter().zip(ty.parts()).enumerate().flat_map(|(at, (part, ty))| {
                    let wrong = self.near(part, old.parts().get(at).unwrap_or(part), ty);
                    wrong.into_iter().enumerate().map(move |(rank, wrong)| (rank, at, wrong))
                });
                let replaced =
                    |(_, at, wrong)| Value::tuple([&parts[..at], &[wrong], &parts[at + 1..]].concat());
                wrong.sorted_by_key(|(rank, ..)| *rank).map(replaced).collect()
            }
            (Value::Set(set), Type::Set(element)) => self.near_set(set, old.as_set().unwrap_or(set), element),
            _ => Vec::new(),
        }
    }

    fn near_branch(&mut self, value: &Value, ty: &Type) -> Vec<Value> {
        let branches = self.spec.branches(ty);
        let constants = branches.iter().zip(0..).filter(|(branch, _)| branch.argument.is_none());
        let others = constants.map(|(_, index)| Value::Constant(index)).filter(|other| other != value);
        let mut wrong = self.rng.choose_multiple(others, 3);
        if let Value::Constructed(branch, argument) = value
            && let Some(ty) = branches[*branch as usize].argument.as_ref().and_then(|set| set.ty().element())
        {
            wrong.splice(
                ..0,
                self.near(argument, argument, ty).into_iter().map(|wrong| Value::constructed(*branch, wrong)),
            );
        }
        wrong
    }

    /// The set without an element, or with that a little wrong: one that is new or that the call
    /// named, and one that is only standing by.
    fn near_set(&mut self, set: &Set, old: &Set, element: &Type) -> Vec<Value> {
        let is_named =
            |each: &Value| each.parts().iter().chain([each]).any(|part| self.inputs.contains(part));
        let touched = set.difference(old).iter().last().or_else(|| set.iter().find(is_named));
        let is_sequence = matches!(element, Type::Tuple(parts) if parts.len() == 2) && set.is_sequence();
        let mut wrong = Vec::new();
        for chosen in touched.into_iter().chain(member(set, self.rng)).unique() {
            let without = set.difference(&Set::from_iter([chosen.clone()]));
            let changed = match (chosen.parts(), element.parts().as_slice()) {
                ([key, value], [_, ty]) => {
                    let values = self.near(value, old.apply(key).unwrap_or(value), ty);
                    values.into_iter().map(|value| Value::pair(key.clone(), value)).collect()
                }
                _ => Vec::new(),
            };
            let changed = changed.into_iter().map(|pair| without.union(&Set::from_iter([pair])).into());
            let shorter = match is_sequence {
                true => Value::sequence(without.pairs().map(|(_, value)| value.clone())),
                false => without.clone().into(),
            };
            wrong.push([shorter].into_iter().chain(changed).collect_vec());
        }
        let (first, second) = (wrong.pop().unwrap_or_default(), wrong.pop().unwrap_or_default());
        second.into_iter().interleave(first).collect()
    }
}
