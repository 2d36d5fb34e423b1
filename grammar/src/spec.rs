//! A whole specification, lowered.

use std::sync::Arc;

use indexmap::IndexMap;

use crate::core::{Branch, Component, Conjecture, FreeType, Name, Schema, Term, Type};
use crate::source::{Sources, Span};
use crate::syntax::Notation;
use crate::syntax::ast::Paragraph;
use crate::typing::Environment;

/// Everything is listed in the order of the text. Generic definitions are gone: a use of a generic
/// abbreviation or schema is inlined, and each instance of a generic constant is a constant of its own.
#[derive(Clone, Debug, Default)]
pub struct Spec {
    pub sources: Sources,
    /// The text as its author wrote it, for showing.
    pub paragraphs: Arc<[Paragraph]>,
    pub given_sets: Vec<Name>,
    pub free_types: IndexMap<Name, FreeType>,
    /// The variables of axiomatic definitions, all [global](crate::core::Var::global).
    pub constants: Vec<Component>,
    /// What is known of the constants, one conjunct each, their declarations included.
    pub axioms: Vec<Term>,
    /// The schemas that the text names. A default Δ or Ξ is not among them.
    pub schemas: IndexMap<Name, Schema>,
    pub conjectures: Vec<Conjecture>,
    /// The schema expressions that Spivey and ISO would bracket differently.
    pub dialect_sensitive: Vec<Span>,
    /// The operators and the definitions with which [`load_term`](crate::load_term) reads.
    pub(crate) notation: Notation,
    pub(crate) environment: Option<Arc<Environment>>,
}

impl Spec {
    /// The branches of a free type. Other types have none.
    pub fn branches(&self, ty: &Type) -> &[Branch] {
        match ty {
            Type::Free(name) => self.free_types.get(name).map_or(&[], |free| &free.branches),
            _ => &[],
        }
    }

    /// These types and all that their values are made of, also through constructors.
    pub fn types_within<'a>(&'a self, types: impl IntoIterator<Item = &'a Type>) -> Vec<&'a Type> {
        let (mut found, mut stack) = (Vec::new(), Vec::from_iter(types));
        while let Some(ty) = stack.pop() {
            if !found.contains(&ty) {
                found.push(ty);
                let arguments = self.branches(ty).iter().filter_map(|branch| branch.argument.as_ref());
                stack.extend(ty.parts().into_iter().chain(ty.element()).chain(arguments.map(Term::ty)));
            }
        }
        found
    }

    /// The given sets whose elements a value of one of these types may hold.
    pub fn given_sets_within<'a>(&'a self, types: impl IntoIterator<Item = &'a Type>) -> Vec<&'a Name> {
        let name = |ty: &'a Type| if let Type::Given(name) = ty { Some(name) } else { None };
        self.types_within(types).into_iter().filter_map(name).collect()
    }

    /// The line on which a span starts.
    pub fn line(&self, span: Span) -> Option<usize> {
        self.sources.place(span).map(|place| place.line)
    }
}
