//! Finding the state, the initialisation and the operations among a spec's schemas.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use indexmap::IndexMap;
use itertools::Itertools;
use rustc_hash::FxHashSet;
use zoracle_grammar::Spec;
use zoracle_grammar::core::{Name, Schema, Term};

use super::ModelOptions;
use super::operation::{Role, primed};
use crate::spelling::did_you_mean;
use crate::{Error, Result};

pub(super) struct Found<'a> {
    pub states: Vec<Name>,
    pub init: Option<Schema>,
    pub operations: Vec<&'a Schema>,
}

pub(super) fn discover<'a>(spec: &'a Spec, options: &ModelOptions) -> Result<Found<'a>> {
    let named = |name: &Option<String>| name.as_deref().map(|name| schema(spec, name)).transpose();
    let (state, init) = (named(&options.state)?, named(&options.init)?);
    let operations = match options.operations.as_slice() {
        [] => operations(spec, state, init),
        names => names.iter().unique().map(|name| schema(spec, name)).try_collect()?,
    };
    let states = state.map_or_else(|| states(spec, &operations), |state| vec![state]);
    let init = init.map(primed).or_else(|| initialisation(spec, &states, &operations));
    Ok(Found { states: states.iter().map(|state| state.name.clone()).collect(), init, operations })
}

/// The schema of that name, which may be spelt as in LaTeX.
pub(super) fn schema<'a>(spec: &'a Spec, name: &str) -> Result<&'a Schema> {
    let name = name.trim().replace("\\_ ", "_").replace("\\_", "_");
    spec.schemas.get(name.as_str()).ok_or_else(|| {
        let hint = did_you_mean(&name, spec.schemas.keys().map(Name::as_str));
        Error::Input(format!("the spec has no schema named `{name}`{hint}"))
    })
}

/// The schemas that this one names both before and after: as `ΔS`, as `ΞS`, or as `S` and `S'`.
pub(super) fn paired_states(schema: &Schema) -> impl Iterator<Item = Name> {
    schema.uses.iter().filter_map(|(name, strokes)| match name.strip_prefix(['Δ', 'Ξ']) {
        Some(state) => Some(state.into()),
        None => (strokes == "'" && schema.uses.contains(&(name.clone(), Name::new()))).then(|| name.clone()),
    })
}

fn operations<'a>(spec: &'a Spec, state: Option<&Schema>, init: Option<&Schema>) -> Vec<&'a Schema> {
    let is_operation = |schema: &&Schema| {
        (changes_state(schema) || has(schema, Role::Input) || has(schema, Role::Output))
            && !schema.name.starts_with(['Δ', 'Ξ'])
            && !is_initialisation(schema)
            && init.is_none_or(|init| init.name != schema.name)
            && state.is_none_or(|state| !state_names(schema).is_disjoint(&state_names(state)))
    };
    let candidates = spec.schemas.values().filter(is_operation).collect_vec();
    // A precondition or a scenario is no use of an operation that would make testing it needless.
    let used_by =
        |wanted: fn(&Schema) -> bool| used_by(spec, candidates.iter().copied().filter(|user| wanted(user)));
    let (by_changing, by_any) = (used_by(changes_state), used_by(|_| true));
    let by_answering = used_by(|user| has(user, Role::After) || has(user, Role::Output));
    let is_part = |schema: &Schema| match (changes_state(schema), has(schema, Role::Output)) {
        (true, _) => by_changing.contains(&schema.name),
        (_, true) => by_answering.contains(&schema.name),
        _ => by_any.contains(&schema.name),
    };
    candidates.iter().copied().filter(|schema| !is_part(schema)).collect()
}

/// The names of all the schemas from which these are built.
fn used_by<'a>(spec: &'a Spec, users: impl IntoIterator<Item = &'a Schema>) -> FxHashSet<&'a Name> {
    let (mut used, mut pending) = (FxHashSet::default(), users.into_iter().collect_vec());
    while let Some(user) = pending.pop() {
        let new = user.uses.iter().map(|(name, _)| name).filter(|name| used.insert(*name));
        pending.extend(new.filter_map(|name| spec.schemas.get(name)));
    }
    used
}

fn states<'a>(spec: &'a Spec, operations: &[&'a Schema]) -> Vec<&'a Schema> {
    let mut counts: IndexMap<&Name, usize> = IndexMap::new();
    for &operation in operations {
        let parts = used_by(spec, [operation]);
        let parts = spec.schemas.values().filter(|schema| parts.contains(&schema.name)).collect_vec();
        let paired = parts.iter().copied().chain([operation]).flat_map(paired_states).unique();
        let mut found = paired.filter_map(|name| spec.schemas.get(&name)).collect_vec();
        if !changes_state(operation) {
            found.extend(parts.iter().filter(|part| part.uses.is_empty() && is_plain(part)));
        }
        let own = state_names(operation);
        let mut found = found
            .into_iter()
            .map(|state| (state, state_names(state)))
            .filter(|(_, names)| names.is_subset(&own))
            .collect_vec();
        found.sort_by_key(|(_, names)| Reverse(names.len()));
        for (index, (state, names)) in found.iter().enumerate() {
            if !found[..index].iter().any(|(_, wider)| names.is_subset(wider)) {
                *counts.entry(&state.name).or_default() += 1;
            }
        }
    }
    // An operation on a part of a state counts for the whole.
    let all = counts
        .iter()
        .map(|(name, count)| (&spec.schemas[*name], state_names(&spec.schemas[*name]), *count))
        .collect_vec();
    let uses = |whole: &BTreeSet<&str>| {
        all.iter().filter(|(_, part, _)| part.is_subset(whole)).map(|entry| entry.2).sum::<usize>()
    };
    all.iter()
        .sorted_by_key(|(_, names, _)| Reverse((uses(names), names.len())))
        .map(|entry| entry.0)
        .collect()
}

/// The initialisation that best fits the first state, joined with those of independent states.
fn initialisation(spec: &Spec, states: &[&Schema], operations: &[&Schema]) -> Option<Schema> {
    let candidates = spec.schemas.values().filter(|schema| is_initialisation(schema)).collect_vec();
    let parts = used_by(spec, candidates.iter().copied());
    let wanted = states
        .iter()
        .chain(operations)
        .chain(candidates.first().filter(|_| operations.is_empty()))
        .map(|schema| state_names(schema));
    let (mut chosen, mut covered) = (Vec::new(), BTreeSet::new());
    for state in wanted {
        let fit = |init: &&Schema| {
            let names = state_names(init);
            let shared = names.intersection(&state).count();
            (Reverse(shared), names.len() - shared, parts.contains(&init.name))
        };
        for init in candidates.iter().copied().sorted_by_key(fit) {
            let names = state_names(init);
            if !names.is_disjoint(&state) && names.is_disjoint(&covered) {
                covered.extend(names);
                chosen.push(primed(init));
            }
        }
    }
    chosen.into_iter().reduce(conjoin)
}

fn conjoin(mut first: Schema, second: Schema) -> Schema {
    let new =
        second.components.into_iter().filter(|new| first.components.iter().all(|old| old.var != new.var));
    let new = new.collect_vec();
    first.components.extend(new);
    first.name = format!("{} ∧ {}", first.name, second.name).into();
    first.predicate = Term::and([first.predicate, second.predicate]);
    first
}

fn is_initialisation(schema: &Schema) -> bool {
    schema.name.to_lowercase().contains("init") && !changes_state(schema) && !state_names(schema).is_empty()
}

fn changes_state(schema: &Schema) -> bool {
    let names =
        schema.components.iter().map(|component| component.var.name.as_str()).collect::<FxHashSet<_>>();
    names.iter().filter_map(|name| name.strip_suffix('\'')).any(|before| names.contains(before))
}

fn has(schema: &Schema, role: Role) -> bool {
    schema.components.iter().any(|component| Role::of(&component.var) == role)
}

fn is_plain(schema: &Schema) -> bool {
    schema.components.iter().all(|component| Role::of(&component.var) == Role::Before)
}

/// The names of a schema's state variables, before or after, with no prime.
fn state_names(schema: &Schema) -> BTreeSet<&str> {
    let state = schema
        .components
        .iter()
        .map(|c| &c.var)
        .filter(|var| matches!(Role::of(var), Role::Before | Role::After));
    state.map(|var| var.name.trim_end_matches('\'')).collect()
}
