//! `zoracle show`.

use std::io::{self, Write};
use std::path::PathBuf;

use zoracle::model::{Operation, Role};
use zoracle::{Model, Result};
use zoracle_grammar::Checked;
use zoracle_grammar::core::{Term, Var};
use zoracle_grammar::print;
use zoracle_solver::simplify::assumed;

use super::Status;
use super::options::ModelArgs;

/// Print a spec in Unicode boxes, or one schema expanded
#[derive(clap::Args)]
pub struct Args {
    /// The spec
    spec: PathBuf,
    /// Print this schema with all that it includes, and its precondition
    name: Option<String>,
    #[command(flatten)]
    model: ModelArgs,
}

pub fn run(args: &Args) -> Result<Status> {
    let text = match &args.name {
        None => print::document(&Checked::file(&args.spec)?.document),
        Some(name) => expansion(&args.model.load(&args.spec)?, name)?,
    };
    io::stdout().write_all(text.as_bytes())?;
    Ok(Status::Held)
}

fn expansion(model: &Model, name: &str) -> Result<String> {
    let operation = model.operation(name)?;
    let (spec, name) = (model.spec(), &operation.name);
    let vars = |roles: &[Role]| -> Vec<Var> {
        roles
            .iter()
            .flat_map(|&role| operation.with_role(role))
            .map(|variable| variable.var.clone())
            .collect()
    };
    let all = vars(&[Role::Before, Role::After, Role::Input, Role::Output]);
    let expanded = print::schema(spec, name, &all, &operation.predicate());
    if operation.results().next().is_none() {
        return Ok(expanded);
    }
    let before = vars(&[Role::Before, Role::Input]);
    Ok(expanded
        + "\n"
        + &print::schema(spec, &format!("pre {name}"), &before, &precondition(model, &operation)))
}

/// The conjuncts that mention no result stay outside the quantifier.
fn precondition(model: &Model, operation: &Operation) -> Term {
    let mentions_result = |conjunct: &Term| operation.results().any(|var| conjunct.mentions(var));
    let (open, settled): (Vec<_>, Vec<_>) =
        operation.predicate().conjuncts().into_iter().partition(mentions_result);
    let rest = assumed(&model.theory, &Term::and(open).hiding(operation.results()));
    Term::and(settled.into_iter().chain([rest]))
}
