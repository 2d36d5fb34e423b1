//! Reasoning about values that no row shows and that are too many to list.
//!
//! Each such value is a *symbol*. A [`Reducer`] works out all that a row's known values decide, and
//! leaves *facts* about the symbols. [`Knowledge`] keeps the facts of the rows that passed, together
//! with one witness for them, and asks the solver only when a new fact does not fit that witness.

mod condense;
mod fact;
mod knowledge;
mod linear;
mod narrow;
mod normal;
mod reduce;
mod solve;
mod spread;

pub use knowledge::{Admission, Clash, Knowledge};
pub use narrow::{Narrower, Settled};
pub use reduce::{Reducer, Residue};
pub use solve::Solver;
