//! Unicode Z: core terms and types, and whole documents.

mod binder;
mod phrase;
mod term;
mod types;

use std::fmt;

use self::term::Printer;
use crate::core::{Spec, Term, Type};

impl Term {
    /// The term as Unicode Z that [`load_term`](crate::load_term) reads back. `spec` names the branches.
    pub fn display<'a>(&'a self, spec: &'a Spec) -> impl fmt::Display + 'a {
        fmt::from_fn(move |f| f.pad(&Printer::new(spec, self).term(self).text))
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&types::carrier(self).text)
    }
}
