//! The Z language: text, tokens, tree, types, and finally the [`core`] that everything else reads.
//!
//! This crate knows nothing of solvers or testing.

pub mod core;
pub mod diagnostic;
pub mod print;
pub mod source;
pub mod syntax;
pub mod toolkit;

use std::path::Path;

use crate::core::{Spec, Term, Var};
use crate::diagnostic::Diagnostics;

/// Reads, type-checks and lowers the spec at `path`, with the files that it includes.
pub fn load(_path: &Path) -> Result<Spec, Diagnostics> {
    todo!()
}

/// Like [`load`] for text in memory. `name` is shown in messages, and its ending hints at the markup.
pub fn load_text(_name: &str, _text: &str) -> Result<Spec, Diagnostics> {
    todo!()
}

/// Reads one predicate or expression, in LaTeX or Unicode, that may use `locals` and the spec's names.
pub fn load_term(_spec: &Spec, _locals: &[Var], _text: &str) -> Result<Term, Diagnostics> {
    todo!()
}
