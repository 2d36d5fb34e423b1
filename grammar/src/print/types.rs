//! A type, written as the set of all its values.

use itertools::Itertools;

use super::phrase::{Level, Phrase};
use crate::core::Type;

pub fn carrier(ty: &Type) -> Phrase {
    match ty {
        Type::Bool => Phrase::atom("predicate"),
        Type::Int => Phrase::atom("ℤ"),
        Type::Given(name) | Type::Free(name) => Phrase::atom(name),
        Type::Set(element) => Phrase::prefixed("ℙ", carrier(element)),
        Type::Tuple(parts) => Phrase::joined(Level::Cross, " × ", parts.iter().map(carrier)),
        Type::Record(fields) if fields.is_empty() => Phrase::atom("[ | true]"),
        Type::Record(fields) => {
            let mut fields = fields.iter().map(|(name, ty)| format!("{name} : {}", carrier(ty).text));
            Phrase::atom(format!("[{}]", fields.join("; ")))
        }
    }
}
