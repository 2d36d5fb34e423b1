//! The core: a small typed language with source spans, into which all of Z is lowered.
//!
//! The schema calculus, generics, abbreviations, `let`, λ, μ, ∃₁ and θ are gone. What is left is
//! variables, literals, [operators](Op) and three [binders](Binder). Logic is Kleene's: a term has a
//! value or is undefined, and only *true* counts.

mod build;
mod definitions;
mod op;
mod rewrite;
mod shape;
mod term;
mod types;

pub use dashu_int::IBig;
pub use definitions::{Branch, Component, Conjecture, FreeType, Schema};
pub use op::{Arrow, Op};
pub use rewrite::Substitution;
pub use shape::Shape;
pub use term::{Binder, Kind, Label, Scope, Term, Var};
pub use types::{Name, Type};
