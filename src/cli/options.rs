//! Options that several commands share.

use std::path::{Path, PathBuf};

use zoracle::model::ModelOptions;
use zoracle::{Model, Result};
use zoracle_solver::Settings;

/// How to read a spec as a system.
#[derive(clap::Args)]
pub struct ModelArgs {
    /// Take this schema as an operation (repeatable)
    #[arg(long = "op", value_name = "NAME")]
    pub operations: Vec<String>,
    /// Take this schema as the state
    #[arg(long, value_name = "NAME")]
    pub state: Option<String>,
    /// Take this schema as the initialisation
    #[arg(long, value_name = "NAME")]
    pub init: Option<String>,
    /// Give a loose constant its value (repeatable)
    #[arg(long = "set", value_name = "NAME=VALUE", value_parser = assignment)]
    pub constants: Vec<(String, String)>,
    /// Write each solver query to this folder, in SMT-LIB
    #[arg(long, value_name = "DIR")]
    pub dump_smt: Option<PathBuf>,
}

impl ModelArgs {
    pub fn options(&self) -> ModelOptions {
        ModelOptions {
            operations: self.operations.clone(),
            state: self.state.clone(),
            init: self.init.clone(),
            constants: self.constants.clone(),
            solver: Settings { dump: self.dump_smt.clone() },
        }
    }

    pub fn load(&self, spec: &Path) -> Result<Model> {
        Model::load(spec, &self.options())
    }
}

fn assignment(text: &str) -> Result<(String, String), String> {
    let (name, value) = text.split_once('=').ok_or("expected NAME=VALUE")?;
    Ok((name.trim().to_owned(), value.trim().to_owned()))
}
