//! The spec's constants together with the values that the user gives them.

use zoracle_grammar::Spec;
use zoracle_grammar::core::{Shape, Term, Type};
use zoracle_grammar::diagnostic::{Diagnostic, Diagnostics};
use zoracle_solver::axioms::{self, Contradiction};
use zoracle_solver::{Settings, Theory};

use super::citation::Citation;
use super::size;
use crate::cells::Codec;
use crate::spelling::did_you_mean;
use crate::{Error, Result};

pub(super) fn resolve(mut spec: Spec, values: &[(String, String)], settings: &Settings) -> Result<Theory> {
    let given = values.iter().map(|(name, text)| equation(&spec, name, text)).collect::<Result<Vec<_>>>()?;
    spec.axioms.iter().try_for_each(|axiom| size::check(&spec, axiom, axiom.span(), "this axiom"))?;
    // These come first, so that they define the constants and the spec's own equations test them.
    spec.axioms.splice(0..0, given);
    axioms::resolve(spec, settings).map_err(|contradiction| report(&contradiction))
}

/// `name = value`, for a constant or a whole given set. The value is a cell, or else a Z expression.
fn equation(spec: &Spec, name: &str, text: &str) -> Result<Term> {
    let constant = spec.constants.iter().find(|constant| constant.var.name == name);
    let (target, shape) = match constant {
        Some(constant) => (Term::var(&constant.var), Shape::of_members(&constant.declared)),
        None if spec.given_sets.iter().any(|given| given == name) => {
            (Term::carrier(Type::Given(name.into())), Shape::Set(Box::new(Shape::Scalar)))
        }
        None => {
            let hint = did_you_mean(name, spec.constants.iter().map(|constant| constant.var.name.as_str()));
            return Err(Error::Input(format!("--set: the spec has no constant named `{name}`{hint}")));
        }
    };
    let value = match Codec::new(spec, target.ty(), &shape).read(text) {
        Ok(value) => value.to_term(spec, target.ty()),
        Err(cause) => zoracle_grammar::load_term(spec, &[], text)
            .ok()
            .filter(|term| term.ty() == target.ty())
            .ok_or_else(|| Error::Input(format!("--set {name}={text}: {cause}")))?,
    };
    Ok(target.equals(&value))
}

fn report(Contradiction { theory, axioms }: &Contradiction) -> Error {
    let spec = theory.spec();
    let (given, written): (Vec<&Term>, Vec<&Term>) =
        axioms.iter().partition(|axiom| axiom.span().is_nowhere());
    let listed = |axiom: &&Term| match Citation::of(&spec.sources, axiom.span()) {
        Some(citation) => format!("{} {citation}", axiom.display(spec)),
        None => format!("{} (from --set)", axiom.display(spec)),
    };
    let clash = written.iter().chain(&given).map(listed).collect::<Vec<_>>().join("; ");
    let mut diagnostic = Diagnostic::new(Default::default(), "the axioms are contradictory");
    diagnostic.labels = written.iter().map(|axiom| (axiom.span(), String::new())).collect();
    diagnostic.help = Some(format!("no values of the constants make all of these true: {clash}"));
    Error::Contradiction(Diagnostics { sources: spec.sources.clone(), list: vec![diagnostic] })
}
