//! `zoracle eval`.

use std::io::Write;
use std::path::PathBuf;

use rayon::prelude::*;
use zoracle::cells::{Codec, Notation};
use zoracle::report::{Case, Report};
use zoracle::{Error, Model, Result};
use zoracle_grammar::core::{Op, Shape, Term};
use zoracle_grammar::source::Place;
use zoracle_solver::conjecture::value_of;
use zoracle_solver::{Stop, Value};

use super::Status;
use super::options::ModelArgs;
use super::report::ReportArgs;

/// Evaluate a term, or the spec's conjectures
#[derive(clap::Args)]
pub struct Args {
    /// The spec
    spec: PathBuf,
    /// A predicate or an expression, in LaTeX or Unicode [default: each conjecture]
    #[arg(allow_hyphen_values = true)]
    term: Option<String>,
    /// How to show a value
    #[arg(long, value_name = "NOTATION", value_enum, default_value = "z")]
    values: Notation,
    #[command(flatten)]
    model: ModelArgs,
    #[command(flatten)]
    report: ReportArgs,
}

pub fn run(args: &Args) -> Result<Status> {
    let reports = args.report.reports();
    reports.around("eval", &args.spec, |report| evaluate(args, &mut reports.text(), report))
}

fn evaluate(args: &Args, out: &mut impl Write, report: &mut Report) -> Result<Status> {
    let model = args.model.load(&args.spec)?;
    let questions = questions(&model, args)?;
    let answers: Vec<_> =
        questions.par_iter().map(|(_, term)| value_of(&model.theory, term, &model.solver)).collect();
    report.add_spec(&model);
    for ((place, term), answer) in questions.iter().zip(answers) {
        let prefix = place.map(|place| format!("{}: ", place.line)).unwrap_or_default();
        let (group, name) =
            (if place.is_some() { "conjectures" } else { "term" }, term.display(model.spec()));
        let case = |verdict, status| Case::new(group, &name, verdict, status);
        let (mut case, value) = match answer {
            Ok(Value::Bool(true)) => (case("true", Status::Held), None),
            Ok(Value::Bool(false)) => (case("false", Status::Finding), None),
            Ok(value) => {
                let text =
                    Codec::new(model.spec(), term.ty(), &shape(&model, term)).write(&value, args.values);
                (case("value", Status::Held).with("value", &text), Some(text))
            }
            Err(Stop::Undefined) => (case("undefined", Status::Finding), None),
            Err(Stop::Unknown(reason)) => {
                eprintln!("note: {prefix}{reason}");
                (case("unknown", Status::Undecided).because(reason), None)
            }
        };
        writeln!(out, "{prefix}{}", value.as_ref().unwrap_or(&case.verdict))?;
        if let Some(place) = place {
            case = case.at(place.file, place.line as u64);
        }
        report.add(case);
    }
    report.say(report.tally());
    Ok(report.worst())
}

/// The terms to evaluate, each with its place if it is a conjecture.
fn questions<'m>(model: &'m Model, args: &Args) -> Result<Vec<(Option<Place<'m>>, Term)>> {
    let spec = model.spec();
    if let Some(text) = &args.term {
        return Ok(vec![(None, zoracle_grammar::load_term(spec, &[], text)?)]);
    }
    if spec.conjectures.is_empty() {
        return Err(Error::Input(format!(
            "{} has no conjecture; give a term to evaluate",
            args.spec.display()
        )));
    }
    Ok(spec.conjectures.iter().map(|each| (spec.sources.place(each.span), each.predicate.clone())).collect())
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
