//! `zoracle eval`.

use std::io::{Write, stdout};
use std::path::PathBuf;

use rayon::prelude::*;
use zoracle::cells::{Codec, Notation};
use zoracle::{Error, Model, Result};
use zoracle_grammar::core::{Op, Shape, Term};
use zoracle_solver::conjecture::value_of;
use zoracle_solver::{Stop, Value};

use super::Status;
use super::options::ModelArgs;

/// Evaluate a term, or the spec's conjectures
#[derive(clap::Args)]
pub struct Args {
    /// The specification
    spec: PathBuf,
    /// A predicate or an expression, in LaTeX or Unicode [default: each conjecture]
    #[arg(allow_hyphen_values = true)]
    term: Option<String>,
    /// How to show a value
    #[arg(long, value_name = "NOTATION", value_enum, default_value = "z")]
    values: Notation,
    #[command(flatten)]
    model: ModelArgs,
}

pub fn run(args: &Args) -> Result<Status> {
    let model = args.model.load(&args.spec)?;
    let questions = questions(&model, args)?;
    let answers: Vec<_> =
        questions.par_iter().map(|(_, term)| value_of(&model.theory, term, &model.solver)).collect();
    let mut worst = Status::Held;
    for ((prefix, term), answer) in questions.iter().zip(answers) {
        let (text, status) = match answer {
            Ok(Value::Bool(true)) => ("true".into(), Status::Held),
            Ok(Value::Bool(false)) => ("false".into(), Status::Finding),
            Ok(value) => {
                let codec = Codec::new(model.spec(), term.ty(), &shape(&model, term));
                (codec.write(&value, args.values), Status::Held)
            }
            Err(Stop::Undefined) => ("undefined".into(), Status::Finding),
            Err(Stop::Unknown(reason)) => {
                eprintln!("note: {prefix}{reason}");
                ("unknown".into(), Status::Undecided)
            }
        };
        writeln!(stdout(), "{prefix}{text}")?;
        worst = worst.max(status);
    }
    Ok(worst)
}

/// The terms to evaluate, each with what stands before its answer.
fn questions(model: &Model, args: &Args) -> Result<Vec<(String, Term)>> {
    let spec = model.spec();
    if let Some(text) = &args.term {
        return Ok(vec![(String::new(), zoracle_grammar::load_term(spec, &[], text)?)]);
    }
    if spec.conjectures.is_empty() {
        return Err(Error::Input(format!(
            "{} has no conjecture; give a term to evaluate",
            args.spec.display()
        )));
    }
    let line = |span| format!("{}: ", spec.line(span).unwrap_or_default());
    Ok(spec
        .conjectures
        .iter()
        .map(|conjecture| (line(conjecture.span), conjecture.predicate.clone()))
        .collect())
}

fn shape(model: &Model, term: &Term) -> Shape {
    use Op::*;
    if let (Some((Cat | Flatten | Tail | Front | Reverse | Squash | Extract | Filter, _)), Some((_, item))) =
        (term.as_op(), term.ty().sides())
    {
        return Shape::Sequence(Box::new(Shape::of_type(item)));
    }
    let declarations = model.spec().constants.iter().map(|c| Term::var(&c.var).member_of(&c.declared));
    Shape::of_term(term, &declarations.collect::<Vec<_>>())
}
