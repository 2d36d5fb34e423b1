//! Reasoning about values that no row shows and that are too many to list.
//!
//! Each such value is a *symbol*. A [`Reducer`] works out all that a row's known values decide, and
//! leaves *facts* about the symbols. [`Knowledge`] keeps the facts of the rows that passed, together
//! with one witness for them, and asks the solver only when a new fact does not fit that witness.
//! A loose constant is a symbol too, and so is a given set that the rows do not carry.

mod admit;
mod condense;
mod confine;
mod fact;
mod knowledge;
mod linear;
mod members;
mod narrow;
mod normal;
mod reduce;
mod residue;
mod solve;
mod spread;
mod table;
mod tally;

pub use admit::{Admission, Clash};
pub use confine::confined;
pub use knowledge::Knowledge;
pub use members::{Members, elements_in};
pub use narrow::{Narrower, Settled};
pub use reduce::Reducer;
pub use residue::Residue;
pub use solve::{Effort, Solver};
