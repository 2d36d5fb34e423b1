//! Single steps, taken with the evaluator: what a call does, and which call to make.

mod chooser;
mod climb;
mod graph;
mod sampler;
mod simulator;
mod trail;
mod values;
mod walker;

pub use chooser::Chooser;
pub use climb::Climb;
pub(super) use graph::{Graph, Unlisted};
pub use simulator::{Effect, Step};
pub(super) use simulator::{Grade, Simulator};
pub(super) use trail::Trail;
pub(super) use values::{Typed, member, size};
pub(super) use walker::Walker;
