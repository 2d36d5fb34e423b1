//! Values in messages.

use itertools::Itertools;
use zoracle_grammar::Spec;
use zoracle_grammar::core::{Shape, Type};
use zoracle_solver::Value;

use crate::cells::{Codec, Notation};
use crate::domains::terms;

/// A longer text is cut short.
const MAX_CHARS: usize = 100;
/// A collection with more elements is shown by how it differs from the one allowed.
pub const MAX_WHOLE: usize = 4;
/// So many alternatives are listed.
pub const MAX_LISTED: usize = 5;

/// The value in Z notation.
pub fn show(spec: &Spec, value: &Value, ty: &Type, shape: &Shape) -> String {
    let start =
        value.as_set().filter(|set| set.len() > MAX_CHARS).map(|set| Value::set(set.iter().take(MAX_CHARS)));
    shortened(match value {
        Value::Symbolic(set) => set.0.display(spec).to_string(),
        _ => Codec::new(spec, ty, shape).write(start.as_ref().unwrap_or(value), Notation::Z),
    })
}

pub fn shortened(text: String) -> String {
    terms::shortened(text, MAX_CHARS)
}

/// `a`, `a or b`, `a, b or c`, or the first few and `…`.
pub fn listed(texts: &[String], conjunction: &str, is_all: bool) -> String {
    match texts {
        [rest @ .., last] if is_all && (1..MAX_LISTED).contains(&rest.len()) => {
            format!("{} {conjunction} {last}", rest.join(", "))
        }
        [only] if is_all => only.clone(),
        _ => format!("{}, …", texts.iter().take(MAX_LISTED).join(", ")),
    }
}

/// `row 2`, or `rows 2 and 7`.
pub fn numbered(rows: &[u64]) -> String {
    let numbers = listed(&rows.iter().map(u64::to_string).collect_vec(), "and", true);
    format!("{} {numbers}", if rows.len() == 1 { "row" } else { "rows" })
}

/// `got 1, allowed 2`. For two large collections it shows only the elements that one of them lacks.
pub fn contrast(
    spec: &Spec,
    got: &Value,
    allowed: &[Value],
    is_all: bool,
    ty: &Type,
    shape: &Shape,
) -> String {
    if let Some((extra, missing)) = difference(got, &allowed[0]).filter(|_| is_all && allowed.len() == 1) {
        let [extra, missing] = [extra, missing].map(|part| show(spec, &part, ty, &Shape::of_type(ty)));
        return format!("got {extra}, allowed {missing} (the rest agrees)");
    }
    let allowed = allowed.iter().take(MAX_LISTED + 1).map(|value| show(spec, value, ty, shape)).collect_vec();
    format!("got {}, allowed {}", show(spec, got, ty, shape), listed(&allowed, "or", is_all))
}

fn difference(got: &Value, allowed: &Value) -> Option<(Value, Value)> {
    let (got, allowed) = got.as_set().zip(allowed.as_set())?;
    let (extra, missing) = (got.difference(allowed), allowed.difference(got));
    (got.len().max(allowed.len()) > MAX_WHOLE && extra.len() < got.len())
        .then(|| (extra.into(), missing.into()))
}
