//! Filling a report from each command's results, a file for each kind.

mod compare;
mod domains;
mod lint;
mod log;
mod mutants;
mod run;
mod sequences;

pub use log::Ledger;
