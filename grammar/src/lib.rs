//! The Z language: text, tokens, tree, types, and finally the [`core`] that everything else reads.
//!
//! This crate knows nothing of solvers or testing.

mod checked;
pub mod core;
pub mod diagnostic;
mod lower;
mod natives;
pub mod print;
pub mod source;
mod spec;
pub mod syntax;
pub mod toolkit;
mod typing;

use std::path::Path;

pub use crate::checked::{Checked, Global, GlobalKind};
use crate::core::{Term, Type, Var};
use crate::diagnostic::Diagnostics;
use crate::lower::Lowering;
pub use crate::spec::Spec;
use crate::toolkit::TOOLKIT;
use crate::typing::Ty;

/// Reads, type-checks and lowers the spec at `path`, with the files that it includes.
pub fn load(path: &Path) -> Result<Spec, Diagnostics> {
    Checked::file(path).map(Checked::lower)
}

/// Like [`load`] for text in memory. `name` is shown in messages, and its ending hints at the markup.
pub fn load_text(name: &str, text: &str) -> Result<Spec, Diagnostics> {
    Checked::text(name, text).map(Checked::lower)
}

/// Reads one predicate or expression, in LaTeX or Unicode, that may use `locals` and the spec's names.
/// Its spans point past the spec's sources, so it has no line there.
pub fn load_term(spec: &Spec, locals: &[Var], text: &str) -> Result<Term, Diagnostics> {
    let environment = spec.environment.as_deref().unwrap_or(&TOOLKIT.environment);
    // A generic schema's parameters may have become given sets, which no paragraph declares.
    let parameters = spec.given_sets.iter().filter(|name| environment.candidates(name).next().is_none());
    let parameters = parameters.map(|name| (name.clone(), Term::carrier(Type::Given(name.clone()))));
    let scope: Vec<_> =
        parameters.chain(locals.iter().map(|var| (var.name.clone(), Term::var(var)))).collect();
    let types = scope.iter().map(|(name, value)| (name.clone(), Ty::from(value.ty()))).collect();

    let mut sources = spec.sources.clone();
    let checked = syntax::parse_term(&mut sources, &spec.notation, text)
        .and_then(|term| typing::check_term(environment, types, &term))
        .map_err(|list| Diagnostics { sources, list })?;
    Ok(Lowering::over(spec, environment, &TOOLKIT.natives).term(scope, &checked))
}
