//! The evaluator: the meaning of the core, against which everything else is checked.
//!
//! [`evaluate`] and [`truth`] answer one question. To ask many, compile the terms in a [`Program`]
//! and run them on a [`Frame`].
//!
//! A term becomes a tree of closures (`code`), built by `predicate`, `expression`, `operator` and
//! `membership`. A set that is `lazy` by its form is taken one element at a time, and binders search by
//! a `plan`. Work on large sets is redone only where they change (`history`, `derived`, `incremental`).
//! An answer is either right or unknown: no limit or guess ever shows as false or undefined.

mod closed;
mod code;
mod collection;
mod compiler;
mod derived;
mod expression;
mod frame;
mod history;
mod incremental;
mod lazy;
mod listing;
mod member;
mod membership;
mod native;
mod operator;
mod plan;
mod points;
mod predicate;
mod program;
mod unlisted;
mod update;

use zoracle_grammar::core::{Term, Var};

use crate::{Assignment, Theory, Value};

pub use frame::Frame;
pub use plan::Spared;
pub use program::{Coverage, Expression, Plan, Predicate, Program};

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

pub fn evaluate(theory: &Theory, expression: &Term, values: &Assignment) -> Result<Value, Stop> {
    let (program, mut frame) = load(theory, values);
    program.expression(expression).value(&mut frame)
}

pub fn truth(theory: &Theory, predicate: &Term, values: &Assignment) -> Truth {
    let (program, mut frame) = load(theory, values);
    program.predicate(predicate).truth(&mut frame)
}

fn load(theory: &Theory, values: &Assignment) -> (Program, Frame) {
    let vars: Vec<Var> = values.keys().cloned().collect();
    let program = Program::new(theory, &vars);
    let mut frame = program.frame();
    for (slot, value) in values.values().enumerate() {
        frame.set(slot, value.clone());
    }
    (program, frame)
}
