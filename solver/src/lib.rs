//! Questions about core terms: what is its value, has it a witness, is it provably empty?
//!
//! Only the [evaluator](eval) confirms a witness, and it shares no code with the encodings. Only the
//! unbounded encoding says that there is none, or the finite one where it covers every type whole.
//! This crate knows nothing of files or testing.

pub mod axioms;
pub mod conjecture;
pub mod eval;
pub mod finite;
pub mod session;
pub mod simplify;
pub mod smt;
pub mod theory;
pub mod unbounded;
pub mod value;

pub use eval::{Stop, Truth};
pub use session::{Outcome, Session, Settings};
pub use theory::Theory;
pub use value::{Assignment, Value};
