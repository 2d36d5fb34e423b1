//! The evaluator: the meaning of the core, against which everything else is checked.

use zoracle_grammar::core::Term;

use crate::{Assignment, Theory, Value};

/// Why a term has no value.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Stop {
    /// Z gives it none.
    Undefined,
    /// The evaluator cannot tell, for this reason: a limit, an infinite set, a variable with no value.
    Unknown(String),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Truth {
    True,
    False,
    Undefined,
    Unknown(String),
}

pub fn evaluate(_theory: &Theory, _expression: &Term, _values: &Assignment) -> Result<Value, Stop> {
    todo!()
}

pub fn truth(_theory: &Theory, _predicate: &Term, _values: &Assignment) -> Truth {
    todo!()
}
