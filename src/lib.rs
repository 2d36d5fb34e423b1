//! A test-data generator and oracle for the Z notation.

pub mod cells;
pub mod compare;
pub mod domains;
pub mod drive;
pub mod error;
pub mod files;
pub mod lint;
pub mod model;
pub mod mutate;
pub mod mutation;
pub mod oracle;
pub mod report;
pub mod rows;
pub mod scaffold;
pub mod sequences;
pub mod spelling;
pub mod suite;
pub mod tactics;

pub use error::{Error, Result};
pub use model::Model;
