//! A test-data generator and oracle for the Z notation.
//!
//! Load a spec as a [`Model`], [`generate`] its rows, and have [`check`] or [`trace`] judge what a
//! program does:
//!
//! ```
//! use serde_json::{Value, json};
//!
//! let spec = r"\begin{schema}{Half} n?, m! : \num \where m! = n? \div 2 \end{schema}";
//! let model = zoracle::Model::from_text(spec, &Default::default())?;
//! let rows = zoracle::generate(&model)?;
//!
//! let passes = |program: fn(i64) -> i64| {
//!     let calls = rows.iter().map(|row| {
//!         let n = serde_json::from_str::<Value>(row).unwrap()["n?"].as_i64().unwrap();
//!         json!({ "n?": n, "m!": program(n) })
//!     });
//!     zoracle::check(&model, calls).unwrap().iter().all(|row| row.passed())
//! };
//! assert!(passes(|n| n.div_euclid(2)));
//! assert!(!passes(|n| n / 2), "Z rounds down, not towards zero");
//! # Ok::<(), zoracle::Error>(())
//! ```
//!
//! The modules have each command's work with all its options: [`suite`] and [`oracle`] for these three.
//! Those run on the caller's stack, so call them within [`threads::on_pool`] where a spec may be deep.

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
mod testing;
pub mod threads;

pub use error::{Error, Result};
pub use model::Model;
pub use testing::{check, generate, trace};
