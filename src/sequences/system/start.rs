//! Where every run starts: one value for each loose constant, and one initial state.

use itertools::Itertools;
use zoracle_grammar::core::{Op, Substitution, Term, Var};
use zoracle_solver::eval::evaluate;
use zoracle_solver::{Assignment, Outcome, Session, Value};

use super::State;
use crate::domains::terms::{compare, is_primed};
use crate::domains::{Domains, Status};
use crate::model::{Operation, Role};
use crate::tactics::telling_constants;
use crate::{Error, Model, Result, suite};

/// A given set that matters as a whole has so many elements, if the spec allows.
const CARRIER_SIZE: i64 = 4;

#[derive(Clone, Debug)]
pub struct Start {
    /// The loose constants, and the given sets that matter as a whole.
    pub constants: Assignment,
    /// Those, with the initialisation's own variables: its inputs, its outputs and the primed state.
    pub values: Assignment,
    pub state: State,
    /// The places in the state of the variables that the initialisation does not have.
    pub uninitialised: Vec<usize>,
}

impl Start {
    /// Fails where there is no initial state to be found, before any time goes into splitting operations.
    pub(super) fn require_one(model: &Model, vars: &[Var]) -> Result<()> {
        match &model.init {
            Some(init) => {
                let outcome = model.until(None).session(init).decide(std::slice::from_ref(&init.body));
                values(model, outcome).map(drop)
            }
            None if vars.is_empty() => Ok(()),
            None => {
                let cause =
                    "no schema has \"init\" in its name and one copy of the state; name one with --init";
                Err(Error::Input(format!("the spec has no initial state: {cause}")))
            }
        }
    }

    /// The constants are the `preferred` ones, unless the initialisation needs others.
    pub(super) fn find(
        model: &Model,
        vars: &[Var],
        domains: &[Domains],
        preferred: &Assignment,
        seed: u64,
    ) -> Result<Start> {
        let own = model.init.iter().flat_map(|init| init.vars()).collect_vec();
        let primed = |var: &Var| own.iter().find(|after| is_primed(after, var));
        let initial = vars.iter().map(|var| primed(var).unwrap_or(var).clone()).collect_vec();
        let uninitialised = vars.iter().positions(|var| primed(var).is_none()).collect_vec();

        let operations = || model.init.iter().chain(&model.operations);
        let constants = operations().flat_map(|operation| operation.with_role(Role::Constant));
        let carriers = carriers(model, domains);
        let unknowns = constants.map(|each| &each.var).chain(&carriers).chain(&own).chain(&initial);
        let unknowns = unknowns.unique().cloned().collect_vec();

        let pins = operations().flat_map(|operation| suite::constants::pins(model, operation, preferred));
        let mut wishes = pins.unique().collect_vec();
        wishes.extend(invariants(model, vars, &initial, &uninitialised));
        for carrier in &carriers {
            let size = |op, size| compare(&Term::var(carrier).card(), op, &Term::int(size));
            wishes.extend([size(Op::GreaterEq, 2), size(Op::Eq, CARRIER_SIZE)]);
        }
        let inputs = own.iter().filter(|var| Role::of(var) == Role::Input).cloned().collect_vec();
        let settings = vars.iter().zip(&initial).filter(|(var, _)| is_setting(model, domains, var));
        let settings = settings.map(|(_, initial)| initial.clone()).filter(|var| !is_defined(model, var));
        wishes.extend(telling_constants(&inputs.into_iter().chain(settings).collect_vec(), &[], seed));

        let predicate = model.init.iter().map(|init| init.predicate()).collect_vec();
        let mut session = Session::new(&model.theory, &unknowns, &predicate, &model.until(None).solver);
        let values = values(model, session.witness(&[], &wishes))?;
        let constants = values.clone().into_iter().filter(|(var, _)| var.is_global()).collect();
        let state = initial.iter().map(|var| values[var].clone()).collect();
        Ok(Start { constants, values, state, uninitialised })
    }
}

/// The given sets that some domain's witness shows whole.
fn carriers(model: &Model, domains: &[Domains]) -> Vec<Var> {
    let is_shown = |carrier: &Var| witnesses(domains).any(|values| values.contains_key(carrier));
    model.spec().given_sets.iter().map(Var::carrier).filter(is_shown).collect()
}

/// Whether no domain's witness changes a number, or enlarges a collection. If the initialisation leaves
/// such a variable free, the least value would shut many goals out for good.
fn is_setting(model: &Model, domains: &[Domains], var: &Var) -> bool {
    let after = model.operations.iter().flat_map(Operation::results).find(|after| is_primed(after, var));
    let changes = |values: &Assignment| match (values.get(var), after.and_then(|after| values.get(after))) {
        (Some(Value::Set(before)), Some(Value::Set(after))) => before.len() < after.len(),
        (before, after) => after.is_some() && before != after,
    };
    witnesses(domains).next().is_some() && !witnesses(domains).any(changes)
}

/// Whether the initialisation has an equation for the variable.
fn is_defined(model: &Model, var: &Var) -> bool {
    let facts = model.init.iter().flat_map(|init| init.body.conjuncts());
    facts.into_iter().any(|fact| fact.definitions().any(|(defined, _)| defined == var))
}

fn witnesses(domains: &[Domains]) -> impl Iterator<Item = &Assignment> {
    domains.iter().flat_map(|domains| &domains.list).filter_map(|domain| match &domain.status {
        Status::Feasible(values) => Some(&**values),
        _ => None,
    })
}

/// What the operations assume of the variables that are not initialised.
fn invariants(model: &Model, vars: &[Var], initial: &[Var], uninitialised: &[usize]) -> Vec<Term> {
    let renaming: Substitution = vars.iter().cloned().zip(initial.iter().map(Term::var)).collect();
    let context = model.operations.iter().flat_map(|operation| &operation.context).flat_map(Term::conjuncts);
    context
        .filter(|fact| fact.free_vars().iter().all(|var| var.is_global() || vars.contains(var)))
        .filter(|fact| uninitialised.iter().any(|&place| fact.mentions(&vars[place])))
        .unique()
        .map(|fact| fact.substitute(&renaming))
        .collect()
}

/// The initial values that the solver found, or why there are none.
fn values(model: &Model, outcome: Outcome) -> Result<Assignment> {
    let cause = match outcome {
        Outcome::Witness(values) => return Ok(values),
        Outcome::Impossible(_) => "no state satisfies it".to_owned(),
        Outcome::Unknown(reason) => match unlisted_equation(model) {
            Some(equation) => {
                format!("{reason}; {} gives a value that cannot be listed", model.cite(&equation))
            }
            None => reason,
        },
    };
    let source = model.init.as_ref().map_or_else(String::new, |init| format!(" from {}", init.name));
    Err(Error::Input(format!("no initial state was found{source}: {cause}")))
}

/// An equation of the initialisation that gives a variable a value such as an infinite set.
fn unlisted_equation(model: &Model) -> Option<Term> {
    let is_listed =
        |value: &Term| evaluate(&model.theory, value, &Assignment::new()).is_ok_and(|value| value.is_plain());
    let facts = model.init.as_ref()?.body.conjuncts();
    facts
        .into_iter()
        .find(|fact| fact.definitions().any(|(_, value)| value.free_vars().is_empty() && !is_listed(value)))
}
