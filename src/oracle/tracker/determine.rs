//! Going back from symbols to values, wherever the facts leave a variable just one.
//!
//! That is so where an invariant fixes what no equation does, as `held ⊑ stock` does for an empty stock,
//! and where enough rows have shown a state that began unknown. From then on the run needs no solver.

use super::layout::State;
use super::{Run, Tracker};
use crate::oracle::case::{Cell, recorded};
use crate::rows::Call;

/// The longest wait, in steps over symbols, between two tries at one variable.
const MAX_WAIT: u32 = 4096;

/// When to ask the solver about a variable. Each try that fails makes the next wait longer.
#[derive(Clone, Copy, Default)]
pub struct Patience {
    wait: u32,
    waited: u32,
}

impl Tracker<'_> {
    /// Replaces the hidden terms that are left with one value, if their turn has come.
    pub(super) fn determine(&mut self, state: &mut State, run: &Run) {
        let globals = run.carriers.iter().cloned().collect();
        for (cell, patience) in state.iter_mut().zip(&mut self.patience).skip(self.is_carried.len()) {
            let Some(term) = cell.hidden() else { continue };
            if patience.waited < patience.wait {
                patience.waited += 1;
            } else if let Some(value) = self.knowledge.only_value(&mut self.stepper.solver, term, &globals) {
                *cell = Cell::Known(value);
            } else {
                *patience = Patience { wait: (4 * patience.wait + 1).min(MAX_WAIT), waited: 0 };
            }
        }
    }

    /// Whether the call starts a run just as any other does that has nothing of its own.
    pub(super) fn is_plain_start(&self, run: &Run, call: &Call) -> bool {
        let catalog = self.stepper.catalog;
        call.op == catalog.init()
            && recorded(catalog.operation(call.op), call).next().is_none()
            && !self.is_carried.contains(&true)
            && run.carriers == self.knowledge.carriers(&[])
    }
}
