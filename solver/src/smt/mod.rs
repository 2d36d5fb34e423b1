//! SMT terms, and the one place that touches Z3.
//!
//! An encoding builds terms in an [`Arena`], which is plain Rust. A [`Solver`] translates only those
//! that a question reaches. The solvers of one session share a [`Context`], and nothing else does.

mod arena;
mod arithmetic;
mod context;
mod logic;
mod meter;
mod solver;
mod translate;
mod watchdog;

pub use arena::{Arena, Func, Head, Id, Sort};
pub use context::Context;
pub use meter::{Meter, Work};
pub use solver::{Answer, Purpose, Solver};
