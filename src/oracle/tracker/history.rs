//! The last rows that changed or revealed each variable of a run, for messages.

use itertools::Itertools;
use rustc_hash::FxHashMap;
use zoracle_grammar::core::Var;
use zoracle_solver::Value;

use super::damage::key_type;
use crate::model::{Operation, Role};
use crate::oracle::case::recorded;
use crate::oracle::explain::numbered;
use crate::rows::Call;

/// So many keys are remembered.
const MAX_KEYS: usize = 1 << 16;

/// The newest first. Rows count from 1, so 0 is none.
type Rows = [u64; 3];

#[derive(Clone, Default)]
pub struct History {
    by_place: Vec<Rows>,
    /// For a collection, by each input that could be one of its keys or elements.
    by_key: FxHashMap<(usize, Value), Rows>,
}

impl History {
    /// `var` stands at `place` in the state.
    pub fn note(&mut self, place: usize, var: &Var, operation: &Operation, call: &Call, row: u64) {
        let push = |rows: &mut Rows| {
            if rows[0] != row {
                *rows = [row, rows[0], rows[1]];
            }
        };
        if self.by_place.len() <= place {
            self.by_place.resize(place + 1, Rows::default());
        }
        push(&mut self.by_place[place]);
        if self.by_key.len() > MAX_KEYS {
            self.by_key.clear();
        }
        keys(var, operation, call).for_each(|key| push(self.by_key.entry((place, key.clone())).or_default()));
    }

    /// `bal comes from rows 2 and 7`: the rows with the same keys as this call, or else the last ones.
    pub fn origin(&self, place: usize, var: &Var, operation: &Operation, call: &Call) -> String {
        let keyed =
            keys(var, operation, call).filter_map(|key| self.by_key.get(&(place, key.clone()))).collect_vec();
        let rows = if keyed.is_empty() { self.by_place.get(place).into_iter().collect() } else { keyed };
        let rows = rows.into_iter().flatten().filter(|&&row| row > 0).sorted().dedup().copied();
        match rows.tail(4).collect_vec().as_slice() {
            [] => format!("{} is as the run began", var.name),
            rows => format!("{} comes from {}", var.name, numbered(rows)),
        }
    }
}

/// The call's inputs that have the type of the collection's keys, or of its elements.
fn keys<'a>(
    collection: &'a Var,
    operation: &'a Operation,
    call: &'a Call,
) -> impl Iterator<Item = &'a Value> {
    let key = key_type(&collection.ty);
    let inputs = recorded(operation, call).filter(|(each, _)| each.role == Role::Input);
    inputs.filter(move |(each, _)| Some(&each.var.ty) == key).map(|(_, value)| value)
}
