//! Values that are a little simpler than a given one.

use itertools::Itertools;
use zoracle_grammar::core::{IBig, Shape};
use zoracle_solver::Value;

/// The boldest come first. Taking one again and again comes to an end.
pub fn simpler(value: &Value, shape: &Shape) -> Vec<Value> {
    match value {
        Value::Int(_) | Value::Big(_) => {
            value.to_integer().iter().flat_map(smaller).map(Value::from).collect()
        }
        Value::Constructed(branch, argument) => {
            let arguments = simpler(argument, &Shape::Scalar).into_iter();
            arguments.map(|argument| Value::constructed(*branch, argument)).collect()
        }
        Value::Tuple(parts) => {
            let shapes = if let Shape::Parts(shapes) = shape { shapes.as_slice() } else { &[] };
            with_one_simpler(parts, |index| shapes.get(index).unwrap_or(&Shape::Scalar))
                .map(Value::tuple)
                .collect()
        }
        Value::Set(set) => match (shape, set.as_sequence()) {
            (Shape::Sequence(of), Some(items)) => shorter_or_simpler(&items.cloned().collect_vec(), of)
                .into_iter()
                .map(Value::sequence)
                .collect(),
            _ => {
                let of = if let Shape::Set(of) = shape { of } else { &Shape::Scalar };
                shorter_or_simpler(&set.iter().collect_vec(), of).into_iter().map(Value::set).collect()
            }
        },
        _ => Vec::new(),
    }
}

/// The value with `new` for each `old` in it, but for the indices of sequences.
pub fn replaced(value: &Value, old: &Value, new: &Value) -> Value {
    let inner = |value: &Value| replaced(value, old, new);
    match value {
        _ if value == old => new.clone(),
        Value::Constructed(branch, argument) => Value::constructed(*branch, inner(argument)),
        Value::Tuple(parts) => Value::tuple(parts.iter().map(inner)),
        Value::Set(set) => match set.as_sequence() {
            Some(items) => Value::sequence(items.map(inner)),
            None => Value::set(set.iter().map(|member| inner(&member))),
        },
        _ => value.clone(),
    }
}

/// 0, 1, the opposite of a negative number, and then ever nearer to the number: a half, three quarters.
fn smaller(n: &IBig) -> Vec<IBig> {
    let steps = std::iter::successors(Some(n / 2), |step: &IBig| Some(step / 2));
    let nearer = steps.take_while(|step| !step.is_zero()).map(|step| n - step);
    let rank = |n: &IBig| (n * n, *n < IBig::ZERO);
    [IBig::ZERO, IBig::ONE, -n]
        .into_iter()
        .chain(nearer)
        .filter(|other| rank(other) < rank(n))
        .unique()
        .collect()
}

/// The items of a long list are left as they are, until it is shorter.
fn shorter_or_simpler(items: &[Value], of: &Shape) -> Vec<Vec<Value>> {
    const FEW: usize = 16;
    let sizes = std::iter::successors(Some(items.len()), |size| Some(size / 2)).take_while(|&size| size > 0);
    let cuts = sizes.flat_map(|size| (0..items.len()).step_by(size).take(FEW).map(move |at| (at, size)));
    let shorter = cuts.map(|(at, size)| [&items[..at], &items[items.len().min(at + size)..]].concat());
    shorter.chain(with_one_simpler(if items.len() <= FEW { items } else { &[] }, |_| of)).collect()
}

fn with_one_simpler<'a>(
    items: &'a [Value],
    shape: impl Fn(usize) -> &'a Shape,
) -> impl Iterator<Item = Vec<Value>> {
    items.iter().enumerate().flat_map(move |(index, item)| {
        let others = simpler(item, shape(index)).into_iter();
        others.map(move |other| [&items[..index], &[other], &items[index + 1..]].concat())
    })
}
