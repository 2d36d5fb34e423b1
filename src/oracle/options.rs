//! How rows are to be judged.

use super::Coverage;

/// The default is what the commands do when given no option.
#[derive(Clone, Copy, Default)]
pub struct Options<'c> {
    pub engine: Engine,
    /// A call accepted outside its precondition is no finding, and may do anything to a run's state.
    pub allow_outside: bool,
    /// A run may start in any valid state.
    pub from_anywhere: bool,
    /// A row of a run that has no operation, input or output may be a step in which nothing happens.
    pub stutter: bool,
    /// The rows are one shard of a log, and so cannot tell the value of a loose constant or a given set.
    pub is_shard: bool,
    /// Name the domain of each row that passes. That of a row that fails is always named.
    pub domains: bool,
    /// Give failures and some passes a sample, for [`Uniformity`](super::Uniformity).
    pub samples: bool,
    /// Mark here the goals that passing rows meet.
    pub coverage: Option<&'c Coverage>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Engine {
    /// The evaluator, and the solver where that cannot tell
    #[default]
    Auto,
    /// The solver for every row
    Smt,
}
