//! A test-data generator and oracle for the Z notation.
//!
//! Load a spec as a [`Model`], generate a [`suite`] for it, and have the [`oracle`] judge what a
//! program does:
//!
//! ```
//! use zoracle::oracle::{Checker, Options};
//! use zoracle::rows::{Catalog, LogOptions, Messages};
//! use zoracle::suite::{SuiteOptions, Tests};
//! use zoracle::{Model, domains};
//!
//! let spec = r"\begin{schema}{Half} n?, m! : \num \where m! = n? \div 2 \end{schema}";
//! let model = Model::from_text(spec, &Default::default())?;
//! let (half, options) = (&model.operations[0], SuiteOptions::default());
//! let domains = domains::split(&model, half, &options.split);
//! let tests = Tests::of(&model, half, &domains, &options, &Default::default());
//!
//! let catalog = Catalog::new(&model);
//! let messages = Messages::new(&catalog, &LogOptions::default())?;
//! let mut checker = Checker::new(&catalog, Options::default());
//! let mut passes = |program: fn(i64) -> i64| {
//!     tests.rows.iter().all(|row| {
//!         let n = row.values[&half.variables[0].var].to_integer().unwrap().try_into().unwrap();
//!         let call = format!(r#"{{"n?": {n}, "m!": {}}}"#, program(n));
//!         checker.judge(&messages.read(0, &call)).passed()
//!     })
//! };
//! assert!(passes(|n| n.div_euclid(2)));
//! assert!(!passes(|n| n / 2), "Z rounds down, not towards zero");
//! # Ok::<(), zoracle::Error>(())
//! ```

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
