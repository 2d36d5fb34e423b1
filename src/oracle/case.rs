//! What is known of each variable of one call.

use zoracle_grammar::Spec;
use zoracle_grammar::core::{Term, Type, Var};
use zoracle_solver::{Assignment, Value};

use crate::model::{Operation, Role, Variable};
use crate::rows::{Call, OpId};

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub enum Cell {
    /// Nothing is known of it.
    #[default]
    Open,
    Known(Value),
    /// It is this term, over symbols of which the [`Knowledge`](super::hidden::Knowledge) has facts.
    Hidden(Term),
}

impl Cell {
    pub fn of(value: Option<&Value>) -> Cell {
        value.cloned().map_or(Cell::Open, Cell::Known)
    }

    pub fn value(&self) -> Option<&Value> {
        match self {
            Cell::Known(value) => Some(value),
            _ => None,
        }
    }

    pub fn symbol(symbol: &Var) -> Cell {
        Cell::Hidden(Term::var(symbol))
    }

    /// The term over symbols that it equals, if any.
    pub fn term(&self, spec: &Spec, ty: &Type) -> Option<Term> {
        self.value().map(|value| value.to_term(spec, ty)).or_else(|| self.hidden().cloned())
    }

    pub fn hidden(&self) -> Option<&Term> {
        match self {
            Cell::Hidden(term) => Some(term),
            _ => None,
        }
    }
}

/// One way to read a row: as a call of one operation, in one possible state.
#[derive(Clone, Debug)]
pub struct Case<'r> {
    pub call: &'r Call,
    /// One for each of the operation's variables: what the call records, or else what is known.
    pub cells: Vec<Cell>,
    /// For slots that the call records, what else they must equal: a hidden term, or a value in another form.
    pub revealed: Vec<(usize, Term)>,
    pub carriers: &'r [(Var, Value)],
}

impl<'r> Case<'r> {
    /// The call by itself.
    pub fn alone(call: &'r Call, carriers: &'r [(Var, Value)]) -> Case<'r> {
        let cells = call.values.iter().map(|value| Cell::of(value.as_ref())).collect();
        Case { call, cells, revealed: Vec::new(), carriers }
    }

    pub fn op(&self) -> OpId {
        self.call.op
    }

    /// The same case with nothing known of the variables in these roles.
    pub fn without(&self, operation: &Operation, dropped: impl Fn(Role) -> bool) -> Case<'r> {
        let mut case = self.clone();
        for (cell, variable) in case.cells.iter_mut().zip(&operation.variables) {
            if dropped(variable.role) {
                *cell = Cell::Open;
            }
        }
        case
    }

    /// The carriers and the constants that are known.
    pub fn globals(&self, operation: &Operation) -> Assignment {
        let constants = operation.with_role(Role::Constant).zip(&self.cells);
        let known = constants.filter_map(|(each, cell)| Some((each.var.clone(), cell.value()?.clone())));
        known.chain(self.carriers.iter().cloned()).collect()
    }
}

/// Whether a value is too large for many versions of it to be kept.
pub fn is_bulky(value: &Value) -> bool {
    value.as_set().is_some_and(|set| set.len() > 256)
}

/// The loose constants that the call needs and does not record, each with its slot.
pub fn missing_constants<'o>(
    operation: &'o Operation,
    call: &Call,
) -> impl Iterator<Item = (usize, &'o Var)> {
    let constants = operation.variables.iter().take_while(|each| each.role == Role::Constant).enumerate();
    constants.filter(|&(slot, _)| call.values[slot].is_none()).map(|(slot, each)| (slot, &each.var))
}

/// The variables that the call records, each with its value.
pub fn recorded<'a>(
    operation: &'a Operation,
    call: &'a Call,
) -> impl Iterator<Item = (&'a Variable, &'a Value)> {
    operation.variables.iter().zip(&call.values).filter_map(|(each, value)| Some((each, value.as_ref()?)))
}
