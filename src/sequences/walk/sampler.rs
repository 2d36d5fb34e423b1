//! Random inputs: values of the declared form, and values that the state already holds.

use fastrand::Rng;
use itertools::Itertools;
use zoracle_grammar::core::{Binder, Kind, Op, Term, Type};
use zoracle_solver::Value;
use zoracle_solver::eval::{Frame, evaluate};

use super::values::{Typed, may_hold, within};
use crate::sequences::system::System;

/// Constructors and sets are followed this deep.
const MAX_DEPTH: usize = 6;
/// Elements of a given set are mostly drawn from so many.
const FEW_ELEMENTS: usize = 5;

/// Draws members of one set, or nearly: the caller checks what it gets.
pub struct Sampler {
    ty: Type,
    form: Form,
    /// The slots of the state variables and constants that may hold a value of its type.
    sources: Vec<usize>,
}

enum Form {
    Integer {
        low: Option<i64>,
        high: Option<i64>,
    },
    Among(Vec<Value>),
    Element(String),
    /// The branches of a free type, with their arguments.
    Branches(Vec<(u32, Option<Sampler>)>),
    Parts(Vec<Sampler>),
    Set(Box<Sampler>),
    Sequence(Box<Sampler>),
    /// A set of pairs with no key twice.
    Function(Box<Sampler>),
}

/// What a draw may take values from.
pub struct Surroundings<'a> {
    pub system: &'a System<'a>,
    pub frame: &'a Frame,
    /// The values of most interest just now.
    pub focus: &'a [Typed],
    /// The number of elements in the state.
    pub size: usize,
    /// Whether to avoid numbers in the thousands.
    pub keeps_small: bool,
}

impl Sampler {
    pub fn of(system: &System, set: &Term) -> Sampler {
        Sampler::nested(system, set, 0)
    }

    fn nested(system: &System, set: &Term, depth: usize) -> Sampler {
        let ty = element(set).clone();
        Sampler::new(system, ty, form(system, set, depth + 1))
    }

    fn new(system: &System, ty: Type, form: Form) -> Sampler {
        let known = 0..system.vars.len() + system.start.constants.len();
        let sources =
            known.filter(|&slot| may_hold(system.model.spec(), &system.var(slot).ty, &ty)).collect();
        Sampler { ty, form, sources }
    }

    pub fn draw(&self, around: &Surroundings, rng: &mut Rng) -> Value {
        self.known(around, rng).unwrap_or_else(|| self.fresh(around, rng))
    }

    fn known(&self, around: &Surroundings, rng: &mut Rng) -> Option<Value> {
        let spec = around.system.model.spec();
        if !around.focus.is_empty() && rng.u8(..4) > 0 {
            let focus = around.focus.iter().filter(|(_, ty)| may_hold(spec, ty, &self.ty)).collect_vec();
            if let Some((value, ty)) = rng.choice(focus) {
                return within(spec, value, ty, &self.ty, rng);
            }
        }
        let chance = if matches!(self.form, Form::Element(_)) { 40 } else { 20 };
        let slot = *rng.choice(&self.sources).filter(|_| rng.u8(..100) < chance)?;
        match within(spec, around.frame.get(slot)?, &around.system.var(slot).ty, &self.ty, rng)? {
            Value::Int(n) => Some(Value::Int(n.saturating_add([0, 0, -1, 1][rng.usize(..4)]))),
            value => Some(value),
        }
    }

    fn fresh(&self, around: &Surroundings, rng: &mut Rng) -> Value {
        let mut several = |each: &Sampler| {
            let count = [0, 1, 1, 2, 2, 3, 3, 3, 4, 6][rng.usize(..10)];
            (0..count).map(|_| each.draw(around, rng)).collect_vec()
        };
        match &self.form {
            Form::Set(each) => Value::set(several(each)),
            Form::Sequence(each) => Value::sequence(several(each)),
            Form::Function(each) => {
                Value::set(several(each).into_iter().unique_by(|pair| pair.parts()[0].clone()))
            }
            Form::Integer { low, high } => Value::Int(integer(*low, *high, around, rng)),
            Form::Among(values) => values[rng.usize(..values.len())].clone(),
            Form::Element(set) => {
                let count = FEW_ELEMENTS + if rng.bool() { 2 * around.size } else { 0 };
                Value::element(format!("{set}{}", rng.usize(1..=count)))
            }
            Form::Branches(branches) => match &branches[rng.usize(..branches.len())] {
                (index, Some(argument)) => Value::constructed(*index, argument.fresh(around, rng)),
                (index, None) => Value::Constant(*index),
            },
            Form::Parts(parts) => Value::tuple(parts.iter().map(|part| part.draw(around, rng))),
        }
    }
}

/// Mostly small and above 1, sometimes an edge, and sometimes far out.
fn integer(low: Option<i64>, high: Option<i64>, around: &Surroundings, rng: &mut Rng) -> i64 {
    let (least, most) = (low.unwrap_or(i64::MIN), high.unwrap_or(i64::MAX));
    let drawn = match rng.u8(..40) {
        0 | 1 => low.unwrap_or(0),
        2 | 3 => high.unwrap_or(1),
        4 | 5 => rng.i64(-20..=1),
        6..10 => rng.i64(21..=1000),
        // No further: a right program may take time in proportion to the number.
        10 if !around.keeps_small => (1 << rng.u8(7..=16)) + rng.i64(-1..=1),
        _ => rng.i64(2..=20 + 2 * around.size as i64),
    };
    match (low, high) {
        _ if (least..=most).contains(&drawn) || least > most => drawn,
        (Some(_), Some(_)) => rng.i64(least..=most),
        (Some(_), None) => least.saturating_add(drawn.saturating_abs()),
        _ => most.saturating_sub(drawn.saturating_abs()),
    }
}

fn form(system: &System, set: &Term, depth: usize) -> Form {
    let each = |set: &Term| Box::new(Sampler::nested(system, set, depth));
    let value = |term: &Term| evaluate(&system.model.theory, term, &system.start.constants).ok();
    let pairs = |from: &Term, to: &Term| {
        let ty = Type::pair(element(from).clone(), element(to).clone());
        Box::new(Sampler::new(system, ty, Form::Parts(vec![*each(from), *each(to)])))
    };
    match set.as_op() {
        Some((Op::Nat, _)) => Form::Integer { low: Some(0), high: None },
        Some((Op::Nat1, _)) => Form::Integer { low: Some(1), high: None },
        Some((Op::Range, [low, high])) => {
            let [low, high] = [low, high].map(|end| value(end)?.as_i64());
            Form::Integer { low, high }
        }
        Some((Op::Power | Op::Power1 | Op::Finset | Op::Finset1, [of])) => Form::Set(each(of)),
        Some((Op::Seqs | Op::Seqs1 | Op::InjectiveSeqs, [of])) => Form::Sequence(each(of)),
        Some((Op::Bags, [of])) => Form::Function(pairs(of, &Term::op(Op::Nat1, [], Type::set(Type::Int)))),
        Some((Op::Arrow(arrow), [from, to])) if arrow.is_function() => Form::Function(pairs(from, to)),
        Some((Op::Arrow(_), [from, to])) => Form::Set(pairs(from, to)),
        Some((Op::Cross, sides)) => Form::Parts(sides.iter().map(|side| *each(side)).collect()),
        _ => declared_parts(system, set, depth).unwrap_or_else(|| match (value(set), set.as_op()) {
            (Some(Value::Set(all)), _) if !all.is_empty() => Form::Among(all.iter().collect()),
            (_, Some((Op::Minus | Op::Intersect | Op::Union, [first, _]))) => form(system, first, depth),
            _ => of_type(system, element(set), depth),
        }),
    }
}

/// The form of a comprehension over declared variables, such as a schema used as a set.
fn declared_parts(system: &System, set: &Term, depth: usize) -> Option<Form> {
    let Kind::Bind(Binder::Set, scope) = set.kind() else { return None };
    let facts = scope.guard.conjuncts();
    let declared = |part: &Term| {
        let found = facts.iter().find_map(|fact| match fact.as_op()? {
            (Op::In, [member, set]) if member == part => Some(set.clone()),
            _ => None,
        });
        found.unwrap_or_else(|| Term::carrier(part.ty().clone()))
    };
    let (Op::Tuple, parts) = scope.body.as_op()? else { return None };
    Some(Form::Parts(parts.iter().map(|part| Sampler::nested(system, &declared(part), depth)).collect()))
}

fn of_type(system: &System, ty: &Type, depth: usize) -> Form {
    let any = |ty: &Type| Sampler::nested(system, &Term::carrier(ty.clone()), depth);
    match ty {
        Type::Bool => Form::Among(vec![Value::Bool(false), Value::Bool(true)]),
        Type::Int => Form::Integer { low: None, high: None },
        Type::Given(name) => Form::Element(name.to_string()),
        Type::Set(_) if depth > MAX_DEPTH => Form::Among(vec![Value::set([])]),
        Type::Set(element) => Form::Set(Box::new(any(element))),
        Type::Tuple(_) | Type::Record(_) => Form::Parts(ty.parts().into_iter().map(any).collect()),
        Type::Free(_) => {
            let branches = system.model.spec().branches(ty).iter().zip(0..);
            let branches = branches.filter_map(|(branch, index)| match &branch.argument {
                None => Some((index, None)),
                Some(set) if depth <= MAX_DEPTH => {
                    Some((index, Some(Sampler::nested(system, set, depth + 1))))
                }
                Some(_) => None,
            });
            let branches =
                branches.filter(|(_, argument)| argument.as_ref().is_none_or(Sampler::is_inhabited));
            Form::Branches(branches.collect())
        }
    }
}

impl Sampler {
    /// Not so of a recursive free type that was cut off before any of its constants.
    pub fn is_inhabited(&self) -> bool {
        match &self.form {
            Form::Branches(branches) => !branches.is_empty(),
            Form::Parts(parts) => parts.iter().all(Sampler::is_inhabited),
            Form::Set(each) | Form::Sequence(each) | Form::Function(each) => each.is_inhabited(),
            _ => true,
        }
    }
}

fn element(set: &Term) -> &Type {
    set.ty().element().expect("a declaration names a set")
}
