//! Looking inside values.

use fastrand::Rng;
use zoracle_grammar::Spec;
use zoracle_grammar::core::Type;
use zoracle_solver::Value;
use zoracle_solver::value::Set;

/// A value with its type.
pub type Typed = (Value, Type);

/// How many elements the collections among these values have, with those of the collections inside them.
pub fn size(values: &[Value]) -> usize {
    let of_set = |set: &Set| match set.iter().next() {
        Some(first) if has_collection(&first) => {
            set.len() + set.iter().map(|each| size(&[each])).sum::<usize>()
        }
        _ => set.len(),
    };
    values.iter().map(|value| value.as_set().map_or_else(|| size(value.parts()), of_set)).sum()
}

fn has_collection(value: &Value) -> bool {
    value.as_set().is_some() || value.parts().iter().any(has_collection)
}

/// A random element, which is often the first or the last.
pub fn member(set: &Set, rng: &mut Rng) -> Option<Value> {
    let last = set.len().checked_sub(1)?;
    let at = match rng.u8(..8) {
        0 => 0,
        1 => last,
        _ => rng.usize(..=last),
    };
    set.iter().nth(at)
}

/// Whether a value of type `ty` may hold one of type `wanted`, or be a collection whose size is one.
pub fn may_hold(spec: &Spec, ty: &Type, wanted: &Type) -> bool {
    ty == wanted
        || match ty {
            Type::Set(element) => *wanted == Type::Int || may_hold(spec, element, wanted),
            Type::Tuple(_) | Type::Record(_) => {
                ty.parts().into_iter().any(|part| may_hold(spec, part, wanted))
            }
            _ => spec.branches(ty).iter().any(|branch| branch.argument.is_some()),
        }
}

/// A random value of type `wanted` from within another.
pub fn within(spec: &Spec, value: &Value, ty: &Type, wanted: &Type, rng: &mut Rng) -> Option<Value> {
    if ty == wanted {
        return Some(value.clone());
    }
    match value {
        Value::Set(set) => {
            let inner =
                member(set, rng).and_then(|element| within(spec, &element, ty.element()?, wanted, rng));
            inner.or_else(|| (*wanted == Type::Int).then(|| Value::Int(set.len() as i64)))
        }
        Value::Total(total) => within(spec, &total.points().clone().into(), ty, wanted, rng),
        Value::Tuple(parts) => {
            let parts = parts.iter().zip(ty.parts()).filter(|(_, ty)| may_hold(spec, ty, wanted));
            let parts: Vec<_> = parts.collect();
            let (part, ty) = rng.choice(parts)?;
            within(spec, part, ty, wanted, rng)
        }
        Value::Constructed(branch, argument) => {
            let set = spec.branches(ty)[*branch as usize].argument.as_ref()?;
            within(spec, argument, set.ty().element()?, wanted, rng)
        }
        _ => None,
    }
}
