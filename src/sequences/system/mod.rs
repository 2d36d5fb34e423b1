//! A model made ready to run: its constants fixed, and its operations and goals compiled.

mod action;
mod distance;
mod goals;
mod start;
mod target;

use std::sync::Arc;
use std::time::Instant;

use itertools::Itertools;
use rayon::prelude::*;
use zoracle_grammar::core::{Kind, Term, Type, Var};
use zoracle_solver::eval::Program;
use zoracle_solver::{Assignment, Value};

pub(super) use action::Action;
pub(super) use goals::Area;
pub use goals::{Goal, GoalId};
pub use start::Start;
pub(super) use target::{Condition, Repair, Target, Targets};

use super::SequenceOptions;
use crate::domains::{self, Domains};
use crate::model::{Operation, Role};
use crate::oracle::unprimed;
use crate::rows::{Call, Catalog, OpId};
use crate::{Model, Result, suite};

/// For each call in the budget, a stage of the search may take so many of the solver's steps.
const STEPS_A_CALL: u64 = 24;
/// A session gets at most, and at least, one part in so many of those.
const SHARES: (usize, usize) = (4, 24);

/// The value of each of a [`System`]'s state variables.
pub type State = Arc<[Value]>;

/// An operation, and a value for each of its inputs.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Request {
    pub op: OpId,
    pub inputs: Vec<Value>,
}

pub struct System<'m> {
    pub model: &'m Model,
    pub catalog: Catalog<'m>,
    pub options: SequenceOptions,
    /// The state variables, with no primes.
    pub vars: Vec<Var>,
    pub start: Start,
    /// For each operation.
    pub domains: Vec<Domains>,
    pub goals: Vec<Goal>,
    /// Its slots are the state variables, the constants, and then the operations' other variables.
    pub(super) program: Program,
    pub(super) actions: Vec<Action>,
    pub(super) areas: Vec<Area>,
    /// The model, with a solver that gives up when the search for goals should stop.
    pub(super) hurried: Model,
}

impl<'m> System<'m> {
    /// Splits each operation, and so asks the solver. Fails if it finds no initial state.
    ///
    /// What the options' deadline leaves no time for stays unsplit, as a domain that is undecided.
    pub fn new(model: &'m Model, options: &SequenceOptions) -> Result<System<'m>> {
        options.tactics.validate(model)?;
        let vars = state_variables(model);
        Start::require_one(model, &vars)?;
        let hurried = model.until(options.deadline.map(with_time_to_spare));
        let operations = model.operations.par_iter().with_max_len(1);
        let domains: Vec<Domains> =
            operations.map(|operation| domains::split(&hurried, operation, &options.split)).collect();
        let constants = suite::constants::choose(&hurried, options.seed, |op, _| Some(&domains[op]));
        let start = Start::find(model, &vars, &domains, &constants, options.seed)?;

        let others = model.operations.iter().flat_map(Operation::vars).filter(|var| !var.is_global());
        let slots = vars.iter().chain(start.constants.keys()).cloned().chain(others).unique().collect_vec();
        let program = Program::new(&model.theory, &slots);
        let actions =
            model.operations.iter().map(|each| Action::new(each, &vars, &program, &model.theory)).collect();
        let mut system = System {
            model,
            catalog: Catalog::new(model),
            options: options.clone(),
            vars,
            start,
            domains,
            goals: Vec::new(),
            program,
            actions,
            areas: Vec::new(),
            hurried,
        };
        (system.areas, system.goals) = goals::compile(&system);
        system.hurried.solver.deadline = options.deadline.map(with_time_to_spare);
        Ok(system)
    }

    /// The request as a call that records its inputs and nothing else.
    pub fn call(&self, request: &Request) -> Call {
        self.call_with(request.op, &self.inputs(request).collect())
    }

    /// The initialisation as a call that records the constants and its inputs.
    pub fn opening(&self) -> Call {
        let mut given = self.start.values.clone();
        given.retain(|var, _| !Role::of(var).is_result());
        self.call_with(self.catalog.init(), &given)
    }

    /// The operation's call that records whichever of its variables have a value here.
    pub fn call_with(&self, op: OpId, values: &Assignment) -> Call {
        let variables = self.catalog.operation(op).variables.iter();
        Call { op, values: variables.map(|each| values.get(&each.var).cloned()).collect() }
    }

    /// The constants, the before-state and the inputs.
    pub(super) fn given(&self, state: &State, request: &Request) -> Assignment {
        let state = self.vars.iter().cloned().zip(state.iter().cloned());
        self.start.constants.clone().into_iter().chain(state).chain(self.inputs(request)).collect()
    }

    pub(super) fn typed_inputs(&self, request: &Request) -> Vec<(Value, Type)> {
        self.inputs(request).map(|(var, value)| (value, var.ty)).collect()
    }

    fn inputs(&self, request: &Request) -> impl Iterator<Item = (Var, Value)> {
        let vars = self.actions[request.op].inputs.iter().map(|&slot| self.var(slot).clone());
        vars.zip(request.inputs.iter().cloned())
    }

    /// The given sets that are fixed whole.
    pub fn carriers(&self) -> Vec<(Var, Value)> {
        let carriers = self.model.spec().given_sets.iter().map(Var::carrier);
        carriers.filter_map(|var| Some((var.clone(), self.start.constants.get(&var)?.clone()))).collect()
    }

    /// Whether inputs that came from elsewhere keep within the given sets that are fixed.
    pub(super) fn admits(&self, op: OpId, inputs: &[Value]) -> bool {
        let is_inside = |part: &Term| match (part.kind(), part.ty()) {
            (Kind::Element(name), Type::Given(set)) => {
                let whole = self.start.constants.get(&Var::carrier(set)).and_then(Value::as_set);
                whole.is_none_or(|whole| whole.contains(&Value::element(name.clone())))
            }
            _ => true,
        };
        self.actions[op].inputs.iter().zip(inputs).all(|(&slot, value)| {
            value.to_term(self.model.spec(), &self.var(slot).ty).subterms().into_iter().all(is_inside)
        })
    }

    /// The goal that stands for the whole of a goal's domain, if that is another.
    pub fn domain_goal(&self, goal: GoalId) -> Option<GoalId> {
        let first = self.areas[self.goals[goal].area].goals.start;
        (first != goal && self.goals[first].is_domain).then_some(first)
    }

    /// What must be true of a call that meets a goal, besides its operation's context.
    pub(super) fn literals(&self, goal: GoalId) -> Vec<Term> {
        let Goal { op, domain, literals, .. } = &self.goals[goal];
        let domain = domain.iter().flat_map(|&index| &self.domains[*op].list[index].literals);
        domain.chain(literals).cloned().collect()
    }

    pub(super) fn areas_of(&self, op: OpId) -> &[Area] {
        let start = |op| self.areas.partition_point(|area| area.op < op);
        &self.areas[start(op)..start(op + 1)]
    }

    pub(super) fn var(&self, slot: usize) -> &Var {
        &self.program.vars()[slot]
    }

    /// Whether a term depends on nothing but the state and the constants.
    pub(super) fn is_of_state(&self, term: &Term) -> bool {
        term.free_vars().iter().all(|var| var.is_global() || self.vars.contains(var))
    }

    /// That an operation's loose constants have their fixed values.
    pub(super) fn pins(&self, op: OpId) -> Vec<Term> {
        suite::constants::pins(self.model, self.catalog.operation(op), &self.start.constants)
    }

    pub(super) fn is_overdue(&self) -> bool {
        self.options.deadline.is_some_and(|deadline| Instant::now() >= deadline)
    }

    /// Whether the search for goals should stop, so that the runs can be built before the deadline.
    pub(super) fn is_pressed(&self) -> bool {
        self.hurried.solver.deadline.is_some_and(|deadline| Instant::now() >= deadline)
    }

    /// The solver's steps for one stage of the search, shared among so many sessions.
    pub(super) fn allowance(&self, sessions: usize) -> u64 {
        let SequenceOptions { budget, thorough, .. } = self.options;
        let whole = budget * STEPS_A_CALL * u64::from(self.model.effort) / if thorough { 1 } else { 4 };
        whole / sessions.clamp(SHARES.0, SHARES.1) as u64
    }
}

/// The moment at which a stage should end, to leave the later ones a third of the time.
fn with_time_to_spare(deadline: Instant) -> Instant {
    deadline - deadline.saturating_duration_since(Instant::now()) / 3
}

/// The variables that a run carries from call to call. A test supplies any other plain variable.
fn state_variables(model: &Model) -> Vec<Var> {
    let schemas = &model.spec().schemas;
    let declared =
        model.states.iter().filter_map(|name| schemas.get(name)).flat_map(|state| &state.components);
    let components = schemas.values().flat_map(|schema| &schema.components).map(|component| &component.var);
    let changing = components.filter(|var| Role::of(var) == Role::After).map(unprimed);
    let carried = declared.map(|component| component.var.clone()).chain(changing).collect_vec();
    let variables = model.init.iter().chain(&model.operations).flat_map(|operation| &operation.variables);
    let state = variables.filter_map(|each| match each.role {
        Role::After => Some(unprimed(&each.var)),
        Role::Before => carried.contains(&each.var).then(|| each.var.clone()),
        _ => None,
    });
    state.unique().collect()
}
