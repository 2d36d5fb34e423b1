//! What a spec defines: free types, schemas, constants and conjectures.

use super::{Name, Term, Type, Var};
use crate::source::Span;

#[derive(Clone, Debug)]
pub struct FreeType {
    pub name: Name,
    pub branches: Vec<Branch>,
}

#[derive(Clone, Debug)]
pub struct Branch {
    pub name: Name,
    /// The set from which a constructor takes its argument. A constant has none.
    pub argument: Option<Term>,
}

#[derive(Clone, Debug)]
pub struct Schema {
    pub name: Name,
    pub span: Span,
    /// The signature, in order of first declaration.
    pub components: Vec<Component>,
    /// The whole normalised predicate, declarations and included schemas among its conjuncts.
    pub predicate: Term,
    /// The schemas that the definition names directly, as inclusions, operands, predicates or under
    /// θ (but not as sets), each with its decoration. `ΔS` and `ΞS` are listed under those names.
    pub uses: Vec<(Name, Name)>,
}

#[derive(Clone, Debug)]
pub struct Component {
    pub var: Var,
    /// The set of its first declaration. This gives its [`Shape`](super::Shape) and is no constraint:
    /// a declaration in one branch of a disjunction holds in that branch only.
    pub declared: Term,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Conjecture {
    pub predicate: Term,
    pub span: Span,
}

impl Var {
    /// The variable under which a row or a witness gives the whole of a given set.
    pub fn carrier(given: &Name) -> Var {
        Var::global(given.clone(), Type::set(Type::Given(given.clone())))
    }
}
