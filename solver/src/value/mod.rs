//! Concrete values.

use std::collections::BTreeMap;

use zoracle_grammar::core::{Term, Type, Var};

/// Values of variables. A given set's whole carrier, where it matters, stands under [`Var::carrier`].
pub type Assignment = BTreeMap<Var, Value>;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Value {}

impl Value {
    /// The closed term of type `ty` that has this value.
    pub fn to_term(&self, _ty: &Type) -> Term {
        todo!()
    }
}
