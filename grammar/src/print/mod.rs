//! Unicode Z: core terms and types, and whole documents.

mod binder;
mod document;
mod expanded;
pub(crate) mod phrase;
mod term;
mod types;
pub mod written;

use std::fmt;

use ecow::eco_format;

pub use self::document::{document, paragraph, parameters};
pub use self::expanded::schema;
use self::phrase::{Level, Phrase};
use self::term::Printer;
use crate::core::{Name, Term, Type};
use crate::spec::Spec;

/// An instance of a generic name: `name[a, b]`, or `(a name b)` for a generic operator.
pub(crate) fn instance(spec: &Spec, name: &str, actuals: &[Term]) -> Name {
    let sets = actuals.iter().map(|set| Printer::new(spec, set).term(set));
    if name.split(' ').filter(|word| phrase::is_operand(word)).count() == actuals.len() {
        return eco_format!("({})", phrase::filled(name, sets.map(|set| set.at(Level::Atom))));
    }
    eco_format!("{name}{}", Phrase::list("[", sets, "]").text)
}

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
