//! Options that several commands share.

use std::num::NonZeroU16;
use std::path::{Path, PathBuf};

use encoding_rs::Encoding;
use zoracle::cells::Notation;
use zoracle::model::ModelOptions;
use zoracle::rows::{Headers, LogOptions, Shard, Style};
use zoracle::{Model, Result, files};
use zoracle_solver::Settings;

use super::config;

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
    /// Let the solver work this many times as long on an operation before it gives up
    #[arg(long, value_name = "N")]
    pub effort: Option<NonZeroU16>,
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
            solver: Settings { dump: self.dump_smt.clone(), deadline: None },
            effort: self.effort,
        }
    }

    pub fn load(&self, spec: &Path) -> Result<Model> {
        let model = Model::load(spec, &self.options())?;
        protect_sources(&model);
        Ok(model)
    }
}

/// Keeps any output from overwriting a file of the spec.
pub fn protect_sources(model: &Model) {
    model.spec().sources.files().iter().for_each(|file| files::protect(Path::new(&file.name)));
}

/// How to write rows.
#[derive(clap::Args)]
pub struct StyleArgs {
    /// How headers show a variable's role
    #[arg(long, value_name = "STYLE", value_enum, default_value_t)]
    pub headers: Headers,
    /// How cells show a value
    #[arg(long, value_name = "NOTATION", value_enum, default_value_t)]
    pub values: Notation,
}

impl StyleArgs {
    pub fn style(&self) -> Style {
        Style { headers: self.headers, values: self.values }
    }
}

/// How to read logs.
#[derive(clap::Args)]
pub struct LogArgs {
    /// The logs' encoding, such as windows-1252 or utf-16le [default: utf-8]
    #[arg(long, value_name = "NAME", value_parser = encoding)]
    pub encoding: Option<&'static Encoding>,
}

impl LogArgs {
    /// Fails on a bad `[log]` table in `zoracle.toml`.
    pub fn options(&self) -> Result<LogOptions> {
        Ok(LogOptions { encoding: self.encoding, mapping: config::section("log")?, ..LogOptions::default() })
    }
}

#[derive(clap::Args)]
pub struct ShardArgs {
    /// Do only the I-th of N parts of the job, counting from 1
    #[arg(long, value_name = "I/N")]
    pub shard: Option<Shard>,
}

/// Gives a command the value of the general option `--seed`.
#[derive(clap::Args)]
pub struct SeedArgs {
    #[arg(from_global)]
    pub seed: u64,
}

fn encoding(name: &str) -> Result<&'static Encoding, &'static str> {
    let find = |name: &str| Encoding::for_label_no_replacement(name.as_bytes());
    find(name)
        .or_else(|| find(&name.replace('-', "")))
        .ok_or("expected a name such as windows-1252 or utf-16le")
}

fn assignment(text: &str) -> Result<(String, String), String> {
    let (name, value) = text.split_once('=').ok_or("expected NAME=VALUE")?;
    Ok((name.trim().to_owned(), value.trim().to_owned()))
}
