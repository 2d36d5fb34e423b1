//! The variables that a run carries from row to row, and where each operation has them.

use std::cell::OnceCell;

use indexmap::IndexSet;
use itertools::Itertools;
use zoracle_grammar::core::{Term, Var};
use zoracle_solver::Value;

use crate::model::{Operation, Role, Variable};
use crate::oracle::case::{Case, Cell};
use crate::oracle::question::{self, unprimed};
use crate::rows::{Call, Catalog, OpId};

/// A cell for each of a [`Layout`]'s variables.
pub type State = Vec<Cell>;

pub struct Layout<'c> {
    catalog: &'c Catalog<'c>,
    /// The loose constants, and then the variables of every state in the spec.
    pub vars: IndexSet<Var>,
    standing: Vec<Term>,
    links: Vec<OnceCell<Links>>,
}

/// One operation's slots, each with its place in a [`State`]. It leaves the rest of the state alone.
pub struct Links {
    /// For the constants and the before-state.
    pub reads: Vec<(usize, usize)>,
    pub writes: Vec<(usize, usize)>,
    /// The number of constants, which have the first slots.
    pub constants: usize,
    /// Whether the standing invariants hold after a call: whatever came before, or if they held then.
    pub establishes: bool,
    pub keeps: bool,
}

impl<'c> Layout<'c> {
    pub fn new(catalog: &'c Catalog<'c>) -> Layout<'c> {
        let model = catalog.model();
        let schemas = &model.spec().schemas;
        let constants = model.theory.loose().iter().map(|constant| constant.var.clone());
        let states =
            model.states.iter().filter_map(|name| schemas.get(name)).flat_map(|state| &state.components);
        let components =
            schemas.values().flat_map(|schema| &schema.components).map(|component| &component.var);
        let initial = model.init.iter().flat_map(|init| &init.variables).map(|each| &each.var);
        let changing = components.chain(initial).filter(|var| Role::of(var) == Role::After).map(unprimed);
        let vars = constants.chain(states.map(|component| component.var.clone())).chain(changing).collect();
        let links = (0..catalog.count()).map(|_| Default::default()).collect();
        Layout { catalog, vars, standing: question::standing(model), links }
    }

    pub fn links(&self, op: OpId) -> &Links {
        self.links[op].get_or_init(|| self.link(self.catalog.operation(op)))
    }

    fn link(&self, operation: &Operation) -> Links {
        let places = |roles: &[Role]| {
            let variables =
                operation.variables.iter().enumerate().filter(|(_, each)| roles.contains(&each.role));
            let var = |each: &Variable| {
                if each.role == Role::After { unprimed(&each.var) } else { each.var.clone() }
            };
            variables
                .filter_map(|(slot, each)| Some((slot, self.vars.get_index_of(&var(each))?)))
                .collect_vec()
        };
        let anew = question::established(operation);
        let lapsed = self.standing.iter().filter(|invariant| !anew.contains(invariant)).collect_vec();
        Links {
            reads: places(&[Role::Constant, Role::Before]),
            writes: places(&[Role::After]),
            constants: operation.with_role(Role::Constant).count(),
            establishes: lapsed.is_empty(),
            keeps: !lapsed.iter().any(|invariant| question::can_change(operation, invariant)),
        }
    }

    /// The call in this state, unless it records a different one.
    pub fn case<'r>(&self, state: &State, call: &'r Call, carriers: &'r [(Var, Value)]) -> Option<Case<'r>> {
        let mut case = Case::alone(call, carriers);
        for &(slot, place) in &self.links(call.op).reads {
            match (&call.values[slot], &state[place]) {
                (None, cell) => case.cells[slot] = cell.clone(),
                (Some(_), Cell::Open) => {}
                (Some(_), Cell::Hidden(term)) => case.revealed.push((slot, term.clone())),
                (Some(recorded), Cell::Known(value)) if recorded == value => {}
                (Some(recorded), Cell::Known(value)) if recorded.is_plain() && value.is_plain() => {
                    return None;
                }
                (Some(_), Cell::Known(value)) => {
                    case.revealed
                        .push((slot, value.to_term(self.catalog.model().spec(), &self.vars[place].ty)));
                }
            }
        }
        Some(case)
    }
}

impl Links {
    /// Whether the call records nothing that differs from the state, if plain comparison can tell.
    pub fn agrees(&self, call: &Call, state: &State) -> Option<bool> {
        for &(slot, place) in &self.reads {
            match (&call.values[slot], &state[place]) {
                (Some(recorded), Cell::Known(value)) if recorded != value => {
                    return (recorded.is_plain() && value.is_plain()).then_some(false);
                }
                (Some(_), Cell::Hidden(_)) => return None,
                _ => {}
            }
        }
        Some(true)
    }

    /// For each slot, what the call records or else what the state has.
    pub fn values<'a>(&'a self, call: &'a Call, state: &'a State) -> impl Iterator<Item = Option<&'a Value>> {
        let mut reads = self.reads.iter().peekable();
        call.values.iter().enumerate().map(move |(slot, recorded)| {
            let place = reads.next_if(|(read, _)| *read == slot);
            recorded.as_ref().or_else(|| state[place?.1].value())
        })
    }
}

/// The states with what the call records at these links.
pub fn adopting(states: &[State], call: &Call, links: &[(usize, usize)]) -> Vec<State> {
    let recorded =
        links.iter().filter_map(|&(slot, place)| Some((place, Cell::Known(call.values[slot].clone()?))));
    with_cells(states, &recorded.collect_vec())
}

pub fn forgetting(states: &[State], places: &[usize]) -> Vec<State> {
    with_cells(states, &places.iter().map(|&place| (place, Cell::Open)).collect_vec())
}

/// The distinct states that result from putting each cell in its place.
pub fn with_cells(states: &[State], cells: &[(usize, Cell)]) -> Vec<State> {
    let change = |state: &State| {
        let mut state = state.clone();
        cells.iter().for_each(|(place, cell)| state[*place] = cell.clone());
        state
    };
    distinct(states.iter().map(change).collect())
}

pub fn distinct(mut states: Vec<State>) -> Vec<State> {
    // A few states are compared in less time than they are hashed.
    if states.len() > 16 {
        return states.into_iter().unique().collect();
    }
    for at in (1..states.len()).rev() {
        if states[..at].contains(&states[at]) {
            states.remove(at);
        }
    }
    states
}
