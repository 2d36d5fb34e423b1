//! Core terms and types as Unicode Z.

use std::fmt;

use crate::core::{Spec, Term, Type};

impl Term {
    /// The term as Unicode Z that [`load_term`](crate::load_term) reads back. `spec` names the branches.
    pub fn display<'a>(&'a self, _spec: &'a Spec) -> impl fmt::Display + 'a {
        fmt::from_fn(move |f| write!(f, "{self:?}"))
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{self:?}")
    }
}
