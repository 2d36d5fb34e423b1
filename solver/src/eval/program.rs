//! Terms compiled once and run many times.

use std::ops::ControlFlow;

use zoracle_grammar::core::{Term, Var};

use super::{Stop, Truth};
use crate::{Theory, Value};

/// Compiles expanded terms over a list of variables, whose positions are their slots in a [`Frame`].
/// The list should hold the loose constants and carriers that may be known. Cheap to clone.
#[derive(Clone)]
pub struct Program {}

/// One thread's values for a program's variables.
pub struct Frame {}

#[derive(Clone)]
pub struct Predicate {}

#[derive(Clone)]
pub struct Expression {}

/// A way to find the values of some variables that make a predicate true.
#[derive(Clone)]
pub struct Plan {}

/// How much of the solutions a search saw.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Coverage {
    /// There are no others.
    Complete,
    /// The caller stopped it.
    Stopped,
    /// There may be others, for this reason.
    Partial(String),
}

impl Program {
    pub fn new(_theory: &Theory, _vars: &[Var]) -> Program {
        todo!()
    }

    pub fn vars(&self) -> &[Var] {
        todo!()
    }

    pub fn slot(&self, _var: &Var) -> Option<usize> {
        todo!()
    }

    /// A frame in which no variable has a value.
    pub fn frame(&self) -> Frame {
        todo!()
    }

    pub fn predicate(&self, _term: &Term) -> Predicate {
        todo!()
    }

    pub fn expression(&self, _term: &Term) -> Expression {
        todo!()
    }

    /// Plans to solve for the slots `wanted`. The slots `hidden` need only have some value.
    pub fn plan(&self, _predicate: &Term, _wanted: &[usize], _hidden: &[usize]) -> Plan {
        todo!()
    }
}

impl Frame {
    pub fn set(&mut self, _slot: usize, _value: Value) {
        todo!()
    }

    pub fn unset(&mut self, _slot: usize) {
        todo!()
    }

    pub fn get(&self, _slot: usize) -> Option<&Value> {
        todo!()
    }
}

impl Predicate {
    /// Whether it is true, or why that is unknown. This is cheaper than [`truth`](Self::truth).
    pub fn holds(&self, _frame: &mut Frame) -> Result<bool, String> {
        todo!()
    }

    pub fn truth(&self, _frame: &mut Frame) -> Truth {
        todo!()
    }
}

impl Expression {
    pub fn value(&self, _frame: &mut Frame) -> Result<Value, Stop> {
        todo!()
    }
}

impl Plan {
    /// Calls `found` once for each solution, with the wanted slots set. They are unset afterwards.
    pub fn solve(&self, _frame: &mut Frame, _found: impl FnMut(&mut Frame) -> ControlFlow<()>) -> Coverage {
        todo!()
    }
}
