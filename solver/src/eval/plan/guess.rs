//! Likely values for a variable that has too many to try: small ones, and those near what is known.
//!
//! A guess can make an ∃ true and a ∀ false, so it must be a value that surely exists.

use itertools::Itertools;
use zoracle_grammar::core::{Kind, Op, Type};

use crate::eval::code::Operand;
use crate::eval::frame::{Frame, Query};
use crate::eval::lazy::element_type;
use crate::eval::native::arithmetic;
use crate::value::{Symbolic, Value};

/// The most values of one type that are taken from what is known.
const MAX_KNOWN: usize = 24;

/// Every known expression in the goals that are still open.
pub(super) struct Guesser(pub Vec<(Operand, Type)>);

impl Guesser {
    /// The values of type `ty` that occur in what is known.
    pub fn known(&self, ty: &Type, frame: &mut Frame) -> Vec<Value> {
        let mut found = Vec::new();
        for (operand, known) in &self.0 {
            if let Ok(value) = operand.value(frame) {
                gather(&value, known, ty, frame, &mut found);
            }
        }
        found.into_iter().unique().take(MAX_KNOWN).collect()
    }

    pub fn integers(&self, low: Option<&Value>, high: Option<&Value>, frame: &mut Frame) -> Vec<Value> {
        let around = |centre: &Value, reach: i64| {
            let steps = (0..=reach).flat_map(|step| [step, -step]);
            steps.filter_map(|step| arithmetic(Op::Add, centre, &Value::Int(step)).ok()).collect_vec()
        };
        let start = low.or(high).map_or_else(|| around(&Value::Int(0), 3), |bound| around(bound, 3));
        let known = self.known(&Type::Int, frame);
        let others = known.iter().chain(high).chain([&Value::Int(0)]).flat_map(|centre| around(centre, 1));
        let further = around(low.or(high).unwrap_or(&Value::Int(0)), 12);
        let fits = |n: &Value| low.is_none_or(|low| low <= n) && high.is_none_or(|high| n <= high);
        start.into_iter().chain(others).chain(further).filter(fits).collect()
    }

    /// Some members of a set whose elements have type `ty`.
    pub fn members(&self, set: &Value, ty: &Type, frame: &mut Frame) -> Vec<Value> {
        let set_type = Type::set(ty.clone());
        let with_set = Guesser([&self.0[..], &[(Operand::Constant(set.clone()), set_type.clone())]].concat());
        let mut tries = with_set.of_type(ty, frame);
        tries.retain(|value| frame.contains(set, value, &set_type) == Ok(true));
        // A sample knows of no element of a given set, so it would make one up.
        let sample = match set {
            Value::Symbolic(Symbolic(term))
                if frame.spec().given_sets_within([ty]).is_empty() && frame.may_guess() =>
            {
                frame.ask(Query::Sample, term, None).ok()
            }
            _ => Some(set.clone()),
        };
        sample
            .iter()
            .filter_map(Value::as_set)
            .flat_map(|set| set.iter().take(4))
            .chain(tries)
            .unique()
            .collect()
    }

    fn of_type(&self, ty: &Type, frame: &mut Frame) -> Vec<Value> {
        let mut tries = self.known(ty, frame);
        match ty {
            Type::Int => return self.integers(None, None, frame),
            Type::Bool => tries.extend([false, true].map(Value::Bool)),
            // A given set has some element, but it may have no other than those that are known.
            Type::Given(name) if tries.is_empty() => tries.push(Value::element(format!("{name}1"))),
            Type::Given(name) => {
                let numbers =
                    frame.work.invents.iter().flat_map(|first| (0..8).map(move |bits| first << bits));
                tries.extend(numbers.map(|number| Value::element(format!("{name}{number}"))));
            }
            Type::Free(_) => {
                let constants =
                    frame.spec().branches(ty).iter().zip(0..).filter(|(branch, _)| branch.argument.is_none());
                tries.extend(constants.map(|(_, index)| Value::Constant(index)));
            }
            Type::Set(element) => {
                let few = self.of_type(element, frame).into_iter().unique().take(3);
                tries.splice(..0, few.powerset().map(Value::set));
            }
            Type::Tuple(_) | Type::Record(_) => {
                let parts = ty
                    .parts()
                    .into_iter()
                    .map(|part| self.of_type(part, frame).into_iter().unique().take(4).collect_vec());
                tries.extend(parts.multi_cartesian_product().take(32).map(Value::tuple));
            }
        }
        tries
    }
}

/// Collects the values of type `wanted` in a value of type `ty`. If there are any, it finds some.
fn gather(value: &Value, ty: &Type, wanted: &Type, frame: &Frame, found: &mut Vec<Value>) {
    if ty == wanted {
        found.push(value.clone());
    }
    match value {
        Value::Tuple(parts) => {
            parts.iter().zip(ty.parts()).for_each(|(part, ty)| gather(part, ty, wanted, frame, found))
        }
        Value::Constructed(branch, argument) => {
            if let Some(set) = &frame.spec().branches(ty)[*branch as usize].argument {
                gather(argument, element_type(set.ty()), wanted, frame, found);
            }
        }
        Value::Set(set) => {
            let before = found.len();
            for element in set.last().map(|last| last.to_value()).into_iter().chain(set.iter()) {
                if found.len() - before < MAX_KNOWN / 2 {
                    gather(&element, element_type(ty), wanted, frame, found);
                }
            }
        }
        Value::Total(_) | Value::Symbolic(_) => {
            let term = value.to_term(frame.spec(), ty);
            found.extend(term.subterms().into_iter().filter(|term| term.ty() == wanted).filter_map(|term| {
                match term.kind() {
                    Kind::Int(n) => Some(Value::from(n.clone())),
                    Kind::Element(name) => Some(Value::element(name.clone())),
                    _ => None,
                }
            }));
        }
        _ => {}
    }
}
