//! The core: a small typed language with source spans, into which all of Z is lowered.
//!
//! The schema calculus, generics, abbreviations, `let`, λ, μ, ∃₁ and θ are gone. What is left is
//! variables, literals, [operators](Op) and three [binders](Binder). Logic is Kleene's: a term has a
//! value or is undefined, and only *true* counts.

mod build;
mod op;
mod rewrite;
mod shape;
mod spec;
mod term;
mod types;

pub use dashu_int::IBig;
pub use op::{Arrow, Op};
pub use rewrite::Substitution;
pub use shape::Shape;
pub use spec::{Branch, Component, Conjecture, FreeType, Schema, Spec};
pub use term::{Binder, Kind, Label, Scope, Term, Var};
pub use types::{Name, Type};
