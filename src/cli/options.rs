//! Options that several commands share.

use std::num::NonZeroU16;
use std::path::{Path, PathBuf};

use clap::builder::RangedU64ValueParser;
use encoding_rs::Encoding;
use itertools::Itertools;
use zoracle::cells::Notation;
use zoracle::domains::SplitOptions;
use zoracle::model::{self, ModelOptions, Operation};
use zoracle::rows::{Headers, LogOptions, Shard, Style};
use zoracle::tactics::{IntRange, Partitions, Tactic, TacticOptions};
use zoracle::{Error, Model, Result, compare};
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
        Model::load(spec, &self.options())
    }

    /// The model of a spec that has something to test.
    pub fn load_system(&self, spec: &Path) -> Result<Model> {
        let model = self.load(spec)?;
        if model.operations.is_empty() {
            let cause = "no schema has a before and after state, an input or an output; name one with --op";
            return Err(Error::Input(format!("{} has no operations: {cause}", spec.display())));
        }
        Ok(model)
    }
}

/// How far to split operations.
#[derive(clap::Args)]
pub struct SplitArgs {
    /// Unfold recursive definitions this many times
    #[arg(long, value_name = "N", default_value_t = SplitOptions::default().depth,
          value_parser = RangedU64ValueParser::<usize>::new().range(0..=64))]
    depth: usize,
    /// Past this many domains in an operation, cover only each case and each pair of cases
    #[arg(long, value_name = "N", default_value_t = SplitOptions::default().max_domains)]
    max_domains: usize,
}

impl SplitArgs {
    pub fn options(&self) -> SplitOptions {
        SplitOptions { depth: self.depth, max_domains: self.max_domains }
    }
}

/// Which goals to set.
#[derive(clap::Args)]
pub struct TacticArgs {
    /// Any of boundary, partitions, mcdc, enums, pairwise, mutants, default, all and none
    #[arg(long, value_name = "LIST", value_delimiter = ',', default_value = "default")]
    tactics: Vec<String>,
    /// Also test each domain with this predicate true and not true (repeatable)
    #[arg(long = "split", value_name = "PREDICATE", allow_hyphen_values = true)]
    splits: Vec<String>,
    /// Add the partitions in this Z file to the standard ones (repeatable)
    #[arg(long, value_name = "FILE")]
    partitions: Vec<PathBuf>,
    /// Add the extremes of this integer type, such as i32, i64 or u8
    #[arg(long, value_name = "TYPE")]
    int_range: Option<IntRange>,
    /// Multiply the tactics' partitions instead of adding them up
    #[arg(long)]
    cross: bool,
}

impl TacticArgs {
    pub fn options(&self) -> Result<TacticOptions> {
        Ok(TacticOptions {
            tactics: Tactic::named(&self.tactics)?,
            splits: self.splits.clone(),
            partitions: self.partitions.iter().map(|path| Partitions::load(path)).try_collect()?,
            int_range: self.int_range,
            cross: self.cross,
            refinements: Vec::new(),
        })
    }
}

/// Where to find a second schema.
#[derive(clap::Args)]
pub struct OtherSpecArgs {
    /// Take the other schema from this file
    #[arg(long, value_name = "FILE")]
    other_spec: Option<PathBuf>,
}

impl OtherSpecArgs {
    /// The spec's model, and the schema named `other` as an operation in it.
    pub fn load(&self, args: &ModelArgs, spec: &Path, other: &str) -> Result<(Model, Operation)> {
        let (mut spec, mut options) = (model::read(spec)?, args.options());
        let mut other = other.to_owned();
        if let Some(path) = &self.other_spec {
            if options.operations.is_empty() {
                let found = Model::new(spec.clone(), &options)?.operations;
                options.operations = found.iter().map(|operation| operation.name.to_string()).collect();
            }
            other = compare::import(&mut spec, &Model::load(path, &ModelOptions::default())?, &other)?.into();
        }
        let model = Model::new(spec, &options)?;
        let other = model.operation(&other)?;
        Ok((model, other))
    }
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
