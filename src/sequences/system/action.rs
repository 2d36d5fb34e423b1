//! An operation, compiled for stepping.

use itertools::Itertools;
use zoracle_grammar::core::{Op, Term, Var};
use zoracle_solver::Theory;
use zoracle_solver::eval::{Plan, Predicate, Program};

use crate::model::{Operation, Role};
use crate::oracle::unprimed;

/// Its variables are slots of the system's program. A state variable's slot is its place in a state.
pub struct Action {
    pub inputs: Vec<usize>,
    pub outputs: Vec<usize>,
    /// Each primed variable's slot, with its place. The operation leaves the rest of the state alone.
    pub writes: Vec<(usize, usize)>,
    /// Whether its work may grow with a number: it has a recursive function, or a range up to a variable.
    pub counts_up: bool,
    /// Whether it takes a closure, so that its work may grow with the square of the state's size.
    pub closes: bool,
    /// Finds the results, from a state and inputs.
    pub step: Plan,
    /// As `step`, without the invariants that tie state variables together, as a faulty program runs.
    pub lenient: Plan,
    /// Finds the inputs that a state accepts.
    pub accepted: Plan,
    /// Finds the inputs that the declarations allow.
    pub declared: Plan,
    /// Whether a state meets the invariants that the operation assumes.
    pub is_valid: Predicate,
    /// Whether it meets those that are about one variable.
    pub is_typed: Predicate,
}

impl Action {
    pub(super) fn new(operation: &Operation, state: &[Var], program: &Program, theory: &Theory) -> Action {
        let slots = |wanted: &dyn Fn(Role) -> bool| {
            let variables = operation.variables.iter().filter(|each| wanted(each.role));
            variables
                .filter_map(|each| program.slot(&each.var))
                .filter(|&slot| slot >= state.len())
                .collect_vec()
        };
        let inputs = slots(&|role| matches!(role, Role::Before | Role::Input));
        let results = slots(&Role::is_result);
        let place = |var: &Var| program.slot(&unprimed(var)).filter(|&place| place < state.len());
        let writes = slots(&|role| role == Role::After).into_iter();
        let writes = writes.filter_map(|slot| Some((slot, place(&program.vars()[slot])?))).collect();

        let context = operation.context.iter().flat_map(Term::conjuncts).collect_vec();
        let facts = |wanted: &dyn Fn(Vec<&Var>) -> bool| {
            let locals =
                |fact: &&Term| wanted(fact.free_vars().iter().filter(|var| !var.is_global()).collect());
            Term::and(context.iter().filter(locals).cloned())
        };
        let is_input = |var: &&Var| program.slot(var).is_some_and(|slot| inputs.contains(&slot));
        let untied = facts(&|vars| vars.into_iter().filter_map(place).unique().count() < 2);
        let typing = facts(&|vars| vars.iter().all(is_input));
        let invariant = facts(&|vars| vars.iter().all(|var| state.contains(var)));
        Action {
            outputs: slots(&|role| role == Role::Output),
            writes,
            counts_up: operation.body.subterms().into_iter().any(|term| match term.as_op() {
                Some((Op::Range, _)) => {
                    term.free_vars().iter().any(|var| !var.is_global() && var.ty.element().is_none())
                }
                _ => term.as_var().is_some_and(|var| theory.recursive(var).is_some()),
            }),
            closes: operation
                .predicate()
                .subterms()
                .into_iter()
                .any(|term| matches!(term.as_op(), Some((Op::Closure | Op::ReflexiveClosure, _)))),
            step: program.plan(&operation.predicate(), &results, &[]),
            lenient: program.plan(&Term::and([untied, operation.body.clone()]), &results, &[]),
            accepted: program.plan(&operation.predicate(), &inputs, &results),
            declared: program.plan(&typing, &inputs, &[]),
            is_valid: program.predicate(&invariant),
            is_typed: program.predicate(&facts(&|vars| matches!(vars[..], [var] if state.contains(var)))),
            inputs,
        }
    }
}
