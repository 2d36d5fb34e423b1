//! The reachable states of a small system, joined by the domains that lead from one to another.

use std::ops::ControlFlow;

use indexmap::{IndexMap, IndexSet};
use itertools::Itertools;
use zoracle_grammar::core::Var;
use zoracle_solver::Assignment;
use zoracle_solver::eval::{Coverage, Frame, Plan, Program};

use super::{Evidence, Mark, Survey};
use crate::Model;
use crate::domains::Classifier;
use crate::domains::terms::is_primed;
use crate::model::{Operation, Role};

/// A system past any of these limits has no graph.
const MAX_STATES: usize = 12;
const MAX_EDGES: usize = 48;
/// The calls of one operation in one state.
const MAX_CALLS: usize = 500;

pub struct Graph {
    /// The values of each state. The initial ones come first.
    pub states: Vec<String>,
    pub initial: usize,
    pub edges: Vec<Edge>,
}

pub struct Edge {
    pub from: usize,
    pub to: usize,
    pub op: String,
    pub domain: String,
    /// The inputs of each call, such as `c? = slash`.
    pub inputs: Vec<String>,
    /// That of its domain.
    pub mark: Option<Mark>,
}

impl Graph {
    /// There is none unless the evaluator can list every state and every call.
    pub(super) fn of(model: &Model, surveys: &[Survey], evidence: Option<&Evidence>) -> Option<Graph> {
        let init = model.init.as_ref()?;
        let mut states = IndexSet::new();
        Machine::new(model, init)?.calls(&Assignment::new(), |after, _, _| _ = states.insert(after))?;
        let initial = states.len();
        let machines = surveys.iter().map(|survey| {
            let machine = Machine::new(model, survey.operation)?;
            Some((
                survey,
                Classifier::new(model, survey.operation, &survey.domains.cases, &machine.program),
                machine,
            ))
        });
        let machines: Vec<_> = machines.collect::<Option<_>>()?;
        let (mut calls, mut from) = (IndexMap::<_, IndexSet<String>>::new(), 0);
        while let Some(state) = states.get_index(from).cloned() {
            for (Survey { operation, domains, .. }, classifier, machine) in &machines {
                machine.calls(&state, |after, values, frame| {
                    let domain = classifier.path_of_allowed(frame).map(|path| domains.cases.name(&path));
                    let edge =
                        (from, states.insert_full(after).0, &operation.name, domain.unwrap_or_default());
                    calls
                        .entry(edge)
                        .or_default()
                        .insert(model.example(operation.with_role(Role::Input), values));
                })?;
                (states.len() <= MAX_STATES && calls.len() <= MAX_EDGES).then_some(())?;
            }
            from += 1;
        }
        let edges = calls.into_iter().map(|((from, to, op, domain), inputs)| {
            let mark = evidence.map(|evidence| evidence.usage(op, &domain).mark());
            Edge { from, to, op: op.to_string(), domain, inputs: inputs.into_iter().collect(), mark }
        });
        let states = states
            .iter()
            .map(|state| model.example(init.with_role(Role::After), state).replace("' = ", " = "));
        let graph = Graph { states: states.collect(), initial, edges: edges.collect() };
        (graph.states.len() > 1).then_some(graph)
    }
}

/// An operation, planned to solve for all but its before-state.
struct Machine<'m> {
    operation: &'m Operation,
    program: Program,
    plan: Plan,
}

impl<'m> Machine<'m> {
    /// An operation that depends on a loose constant has a graph for each of its values, and so none.
    fn new(model: &Model, operation: &'m Operation) -> Option<Machine<'m>> {
        let program = Program::new(&model.theory, &operation.vars());
        let wanted = operation.variables.iter().positions(|each| each.role != Role::Before).collect_vec();
        let plan = program.plan(&operation.predicate(), &wanted, &[]);
        operation.with_role(Role::Constant).next().is_none().then_some(Machine { operation, program, plan })
    }

    /// Gives `found` the after-state and all the values of each call in a state, whose variables are primed.
    /// It fails unless those are all the calls.
    fn calls(
        &self,
        state: &Assignment,
        mut found: impl FnMut(Assignment, &Assignment, &mut Frame),
    ) -> Option<()> {
        let (mut frame, vars, mut count) = (self.program.frame(), self.operation.vars(), 0);
        for (slot, before) in vars.iter().enumerate().filter(|(_, var)| Role::of(var) == Role::Before) {
            frame.set(slot, state.iter().find(|(after, _)| is_primed(after, before))?.1.clone());
        }
        let coverage = self.plan.solve(&mut frame, |frame| {
            let value = |(slot, var): (usize, &Var)| Some((var.clone(), frame.get(slot)?.clone()));
            let values: Assignment = vars.iter().enumerate().filter_map(value).collect();
            let changed = values.clone().into_iter().filter(|(var, _)| Role::of(var) == Role::After);
            found(state.clone().into_iter().chain(changed).collect(), &values, frame);
            count += 1;
            if count > MAX_CALLS { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        });
        (coverage == Coverage::Complete).then_some(())
    }
}
