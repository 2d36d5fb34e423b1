//! Slight changes to a hidden value, of which one may be the damage that a failing row shows.

use itertools::Itertools;
use zoracle_grammar::Spec;
use zoracle_grammar::core::{IBig, Type};
use zoracle_solver::Value;
use zoracle_solver::value::Set;

use crate::model::{Operation, Role};
use crate::oracle::case::recorded;
use crate::rows::Call;

/// A collection is changed at so many of its elements, besides those that the call names.
const MAX_ELEMENTS: usize = 8;

/// What a failing call suggests of the damage.
pub struct Clues<'a> {
    spec: &'a Spec,
    /// Its inputs and outputs, and the first elements of those that are sets.
    shown: Vec<(Role, &'a Type, Value)>,
    /// The amounts by which a number may be out.
    errors: Vec<IBig>,
}

impl<'a> Clues<'a> {
    /// `allowed` is the call with results that the spec allows.
    pub fn of(spec: &'a Spec, operation: &'a Operation, call: &'a Call, allowed: &Call) -> Clues<'a> {
        let mut shown = Vec::new();
        for (each, value) in recorded(operation, call) {
            if matches!(each.role, Role::Input | Role::Output) {
                shown.push((each.role, &each.var.ty, value.clone()));
                let elements = value.as_set().into_iter().flat_map(|set| set.iter().take(MAX_ELEMENTS));
                shown.extend(elements.filter_map(|member| Some((each.role, each.var.ty.element()?, member))));
            }
        }
        let integer = |value: &Option<Value>| value.as_ref()?.to_integer();
        let errors = call.values.iter().zip(&allowed.values);
        let errors = errors.filter_map(|(got, allowed)| Some(integer(got)? - integer(allowed)?));
        let errors = errors.chain([IBig::ONE]).filter(|error| !error.is_zero());
        Clues { spec, shown, errors: errors.flat_map(|error| [error.clone(), -error]).unique().collect() }
    }

    /// A collection changed at one of the inputs: taken out, put in, or mapped to one of the outputs.
    pub fn at_inputs(&self, value: &Value, ty: &Type) -> Vec<Value> {
        let (Some(set), Some(key)) = (value.as_set(), key_type(ty)) else { return Vec::new() };
        let at = |key: &Value| {
            let one: Set = [key.clone()].into_iter().collect();
            let Some((_, ty)) = ty.sides() else { return vec![set.difference(&one), set.union(&one)] };
            let mapped = self.shown(ty, &[Role::Output]).map(|value| mapping(set, key, value));
            mapped.chain([set.without_keys(&one)]).collect()
        };
        self.shown(key, &[Role::Input]).flat_map(at).map(Value::Set).collect()
    }

    /// The value with one change, at any depth.
    pub fn anywhere(&self, value: &Value, ty: &Type) -> Vec<Value> {
        let mut changed = self.shown(ty, &[Role::Output, Role::Input]).cloned().collect_vec();
        match value {
            Value::Int(_) | Value::Big(_) => {
                changed.extend(
                    self.errors.iter().filter_map(|error| Some((value.to_integer()? + error).into())),
                );
            }
            Value::Constant(_) => {
                let constants = self.spec.branches(ty).iter().positions(|branch| branch.argument.is_none());
                changed.extend(constants.map(|branch| Value::Constant(branch as u32)));
            }
            Value::Tuple(parts) => {
                changed.extend(self.replacing_one(parts, ty.parts()).into_iter().map(Value::tuple));
            }
            Value::Set(set) => changed.extend(self.in_collection(set, ty)),
            _ => {}
        }
        changed.retain(|other| other != value);
        changed
    }

    fn in_collection(&self, set: &Set, ty: &Type) -> Vec<Value> {
        let mut changed = match (set.as_sequence(), ty.sides()) {
            (Some(elements), Some((Type::Int, ty))) => self.in_sequence(&elements.cloned().collect_vec(), ty),
            _ => Vec::new(),
        };
        let first = set.iter().take(MAX_ELEMENTS);
        let first = first.map(|member| if ty.sides().is_some() { member.parts()[0].clone() } else { member });
        let named = key_type(ty).into_iter().flat_map(|key| self.shown(key, &[Role::Input, Role::Output]));
        for key in named.cloned().chain(first).unique() {
            let one: Set = [key.clone()].into_iter().collect();
            let Some((_, ty)) = ty.sides() else {
                changed.extend([set.difference(&one), set.union(&one)].map(Value::Set));
                continue;
            };
            let values = match set.apply(&key) {
                Some(value) => self.anywhere(value, ty),
                None => set.pairs().map(|(_, value)| value).take(1).cloned().collect(),
            };
            changed.push(set.without_keys(&one).into());
            changed.extend(values.iter().map(|value| Value::Set(mapping(set, &key, value))));
        }
        changed
    }

    /// With an element lost or gained near either end, or in reverse.
    fn in_sequence(&self, elements: &[Value], ty: &Type) -> Vec<Value> {
        let places = (0..elements.len()).filter(|at| *at.min(&(elements.len() - at)) <= MAX_ELEMENTS / 2);
        let lost = places.map(|at| [&elements[..at], &elements[at + 1..]].concat());
        let gained = self.shown(ty, &[Role::Output, Role::Input]).map(std::slice::from_ref);
        let gained = gained.flat_map(|extra| [[extra, elements].concat(), [elements, extra].concat()]);
        lost.chain(gained).chain([elements.iter().rev().cloned().collect()]).map(Value::sequence).collect()
    }

    fn replacing_one(&self, parts: &[Value], types: Vec<&Type>) -> Vec<Vec<Value>> {
        let at = |(at, ty): (usize, &Type)| {
            let others = self.anywhere(&parts[at], ty).into_iter();
            others.map(move |part| [&parts[..at], &[part], &parts[at + 1..]].concat())
        };
        types.into_iter().enumerate().flat_map(at).collect()
    }

    fn shown(&self, wanted: &Type, roles: &[Role]) -> impl Iterator<Item = &Value> {
        let shown = self.shown.iter().filter(move |(role, ty, _)| *ty == wanted && roles.contains(role));
        shown.map(|(.., value)| value)
    }
}

/// The type of a relation's keys, or of another set's elements.
pub fn key_type(collection: &Type) -> Option<&Type> {
    collection.sides().map(|(key, _)| key).or(collection.element())
}

fn mapping(function: &Set, key: &Value, value: &Value) -> Set {
    function.overridden(&Set::from_pairs([(key.clone(), value.clone())]))
}
