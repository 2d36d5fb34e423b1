//! The form that a variable's values have in JSON.

use std::fmt;

use itertools::Itertools;
use zoracle_grammar::Spec;
use zoracle_grammar::core::{Name, Shape, Type};

use crate::cells::quoted;

pub enum Json {
    Integer,
    /// An element of this given set.
    Element(Name),
    /// A free type that has only these constants.
    Word(Vec<Name>),
    Array(Box<Json>),
    Tuple(Vec<Json>),
    /// A function whose keys are strings.
    Map(Box<Json>, Box<Json>),
    /// Anything else, with a sketch of it.
    Other(String),
}

impl Json {
    pub fn of(spec: &Spec, ty: &Type, shape: &Shape) -> Json {
        match ty {
            Type::Bool | Type::Int => Json::Integer,
            Type::Given(name) => Json::Element(name.clone()),
            Type::Free(_) => Json::of_free_type(spec, ty),
            Type::Tuple(_) => Json::Tuple(parts(spec, ty, shape)),
            Type::Record(fields) => {
                let fields = fields.iter().zip(parts(spec, ty, shape));
                let mut fields = fields.map(|((name, _), json)| format!("{}: {json}", quoted(name)));
                Json::Other(format!("{{{}}}", fields.join(", ")))
            }
            Type::Set(element) => match (shape, ty.sides()) {
                (Shape::Sequence(of), Some((_, item))) => Json::Array(Json::of(spec, item, of).into()),
                (Shape::Function { key, value, total_on }, Some((from, to))) => {
                    let (key, value) = (Json::of(spec, from, key), Json::of(spec, to, value));
                    match key {
                        Json::Word(_) => Json::Map(key.into(), value.into()),
                        Json::Element(_) if total_on.is_none() => Json::Map(key.into(), value.into()),
                        _ if total_on.is_none() => Json::Array(Json::Tuple(vec![key, value]).into()),
                        _ => Json::Other(format!("a function from {key} to {value}")),
                    }
                }
                (Shape::Set(of), _) => Json::Array(Json::of(spec, element, of).into()),
                _ => Json::Array(Json::of(spec, element, &Shape::of_type(element)).into()),
            },
        }
    }

    fn of_free_type(spec: &Spec, ty: &Type) -> Json {
        let branches = spec.branches(ty);
        if branches.iter().all(|branch| branch.argument.is_none()) {
            return Json::Word(branches.iter().map(|branch| branch.name.clone()).collect());
        }
        let mut sketches = branches.iter().map(|branch| match &branch.argument {
            Some(set) => {
                let of = set.ty().element().filter(|of| !has_constructors(spec, of));
                let argument =
                    of.map_or("...".into(), |of| Json::of(spec, of, &Shape::of_members(set)).to_string());
                format!("{{{}: {argument}}}", quoted(&branch.name))
            }
            None => quoted(&branch.name),
        });
        Json::Other(sketches.join(" | "))
    }
}

/// Whether a sketch of the type might go on for ever.
fn has_constructors(spec: &Spec, ty: &Type) -> bool {
    spec.branches(ty).iter().any(|branch| branch.argument.is_some())
        || ty.parts().into_iter().chain(ty.element()).any(|part| has_constructors(spec, part))
}

fn parts(spec: &Spec, ty: &Type, shape: &Shape) -> Vec<Json> {
    let shapes = if let Shape::Parts(shapes) = shape { shapes.as_slice() } else { &[] };
    let parts = ty.parts().into_iter().enumerate();
    parts.map(|(index, part)| Json::of(spec, part, shapes.get(index).unwrap_or(&Shape::Scalar))).collect()
}

/// A sketch for a comment, such as `[[integer, "ok" | "full"], ...]`.
impl fmt::Display for Json {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Json::Integer => f.write_str("integer"),
            Json::Element(set) => f.write_str(&quoted(&format!("{set}1"))),
            Json::Word(words) => f.write_str(&words.iter().map(|word| quoted(word)).join(" | ")),
            Json::Array(item) => write!(f, "[{item}, ...]"),
            Json::Tuple(parts) => write!(f, "[{}]", parts.iter().join(", ")),
            Json::Map(key, value) => write!(f, "{{{key}: {value}, ...}}"),
            Json::Other(sketch) => f.write_str(sketch),
        }
    }
}
