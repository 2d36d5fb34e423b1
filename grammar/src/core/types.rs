//! Z's types, with `Bool` added so that predicates are terms too.

use std::sync::Arc;

/// A name as users see it, with its decoration and no markup: `bal'`, `src?`, `not_known`, `ΔBank`.
pub type Name = ecow::EcoString;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Type {
    Bool,
    Int,
    /// A given set, of any size from one element up.
    Given(Name),
    /// A free type. Its values are those that its constructors make from their declared sets.
    Free(Name),
    Set(Arc<Type>),
    Tuple(Arc<[Type]>),
    /// A binding. The fields are sorted by name.
    Record(Arc<[(Name, Type)]>),
}

impl Type {
    pub fn set(element: Type) -> Type {
        Type::Set(Arc::new(element))
    }

    pub fn pair(left: Type, right: Type) -> Type {
        Type::Tuple(Arc::new([left, right]))
    }

    pub fn relation(left: Type, right: Type) -> Type {
        Type::set(Type::pair(left, right))
    }

    pub fn sequence(element: Type) -> Type {
        Type::relation(Type::Int, element)
    }

    /// The type of a set's elements.
    pub fn element(&self) -> Option<&Type> {
        match self {
            Type::Set(element) => Some(element),
            _ => None,
        }
    }

    /// Whether a value is a set, or a tuple or a binding with one inside.
    pub fn holds_sets(&self) -> bool {
        matches!(self, Type::Set(_)) || self.parts().into_iter().any(Type::holds_sets)
    }

    /// The types on the two sides of a relation.
    pub fn sides(&self) -> Option<(&Type, &Type)> {
        match self.element()? {
            Type::Tuple(parts) if parts.len() == 2 => Some((&parts[0], &parts[1])),
            _ => None,
        }
    }

    /// The types of a tuple's components or a binding's fields, in order. Other types have none.
    pub fn parts(&self) -> Vec<&Type> {
        match self {
            Type::Tuple(parts) => parts.iter().collect(),
            Type::Record(fields) => fields.iter().map(|(_, ty)| ty).collect(),
            _ => Vec::new(),
        }
    }
}
