//! Asking the solver for the last few calls to a goal, from the state that came nearest.

use itertools::Itertools;
use zoracle_grammar::core::{Substitution, Term, Type, Var};
use zoracle_solver::{Assignment, Outcome, Session};

use super::explorer::Explorer;
use crate::Model;
use crate::rows::OpId;
use crate::sequences::system::{GoalId, Request, System};
use crate::sequences::walk::{Effect, Step, Trail, size};

/// The most calls before the one that meets the goal.
const MAX_CALLS: usize = 3;
/// The most operations that one of those may be.
const MAX_OPERATIONS: usize = 6;
/// The most elements in a state that is given to the solver.
const MAX_SIZE: usize = 64;
/// What a question costs in the solver's steps before it starts, and the most that one may take.
const STEPS: (u64, u64) = (20_000, 800_000);

pub struct Unroller<'s> {
    system: &'s System<'s>,
    /// The solver's steps that are left.
    left: u64,
}

impl<'s> Unroller<'s> {
    pub fn new(system: &'s System<'s>) -> Unroller<'s> {
        Unroller { system, left: system.allowance(1) }
    }

    /// Tries every open goal with no call before it, then with one, and so on, while the budget lasts.
    pub fn complete(&mut self, explorer: &mut Explorer) {
        for (calls, goal) in (0..=MAX_CALLS).cartesian_product(explorer.agenda()) {
            let Some(nearest) = explorer.nearest[goal].clone() else { continue };
            // The run may have passed a point of no return, so its last calls, or all, are also solved anew.
            let earlier = std::iter::successors(Some(&nearest), |trail| Some(trail.last()?.0));
            let lengths = [nearest.length(), nearest.length().saturating_sub(calls), 0];
            for from in earlier.filter(|trail| lengths.contains(&trail.length())) {
                if explorer.is_due(goal)
                    && self.left > 0
                    && size(from.state()) <= MAX_SIZE
                    && let Some(trail) = self.solve(explorer, from, goal, calls)
                {
                    trail
                        .steps_after(from.length())
                        .iter()
                        .for_each(|step| explorer.walker().learn(&step.request));
                    explorer.adopt(&trail);
                }
            }
        }
    }

    fn solve(&mut self, explorer: &mut Explorer, from: &Trail, goal: GoalId, calls: usize) -> Option<Trail> {
        let system = self.system;
        let (own, movers) = (&system.goals[goal], self.movers(goal));
        let simulator = &mut explorer.walker().simulator;
        simulator.enter(from.state());
        if if calls == 0 { !own.target.suits_state(&mut simulator.frame) } else { movers.is_empty() } {
            return None;
        }
        let state = system.vars.iter().zip(from.state().iter());
        let mut literals = state
            .map(|(var, value)| Term::var(&at(var, 0)).equals(&value.to_term(system.model.spec(), &var.ty)))
            .collect_vec();
        literals.extend(movers.iter().chain([&own.op]).flat_map(|&op| system.pins(op)).unique());
        literals.extend(
            system
                .carriers()
                .iter()
                .map(|(var, whole)| Term::var(var).equals(&whole.to_term(system.model.spec(), &var.ty))),
        );
        literals.extend((0..calls).map(|time| Term::or(movers.iter().map(|&op| self.transition(op, time)))));
        let context = own.domain.iter().flat_map(|_| &system.catalog.operation(own.op).context);
        let last = Term::and(context.cloned().chain(system.literals(goal)));
        literals.push(last.substitute(&self.renaming(own.op, calls)));

        let ops = (0..calls).cartesian_product(movers.iter().copied()).chain([(calls, own.op)]);
        let inputs = ops.flat_map(|(time, op)| {
            system.actions[op].inputs.iter().map(move |&slot| at(system.var(slot), time))
        });
        let Model { theory, solver, .. } = &system.hurried;
        let session = Session::new(theory, &inputs.unique().collect_vec(), &[], solver).within(STEPS.1);
        // The dear engines find an input of a stated size, but are too slow for several calls at once.
        let mut session = if calls == 0 { session } else { session.hasty() };
        let outcome = session.decide(&literals);
        self.left = self.left.saturating_sub(STEPS.0 + session.spent());
        let Outcome::Witness(values) = outcome else { return None };
        self.replay(explorer, from, goal, calls, &values)
    }

    /// The operations that can change what a goal depends on.
    fn movers(&self, goal: GoalId) -> Vec<OpId> {
        let system = self.system;
        let literals = Term::and(system.goals[goal].target.terms().cloned());
        let areas = system.areas.iter();
        let areas =
            areas.filter(|area| literals.mentions_any(area.changes.iter().map(|&place| &system.vars[place])));
        areas.map(|area| area.op).dedup().take(MAX_OPERATIONS).collect()
    }

    /// That the call at this time is of this operation.
    fn transition(&self, op: OpId, time: usize) -> Term {
        let System { actions, vars, catalog, .. } = self.system;
        let kept =
            (0..vars.len()).filter(|place| actions[op].writes.iter().all(|(_, written)| written != place));
        let kept = kept
            .map(|place| Term::var(&at(&vars[place], time + 1)).equals(&Term::var(&at(&vars[place], time))));
        let chosen = Term::var(&choice(time)).equals(&Term::int(op));
        Term::and(
            [chosen, catalog.operation(op).predicate().substitute(&self.renaming(op, time))]
                .into_iter()
                .chain(kept),
        )
    }

    fn renaming(&self, op: OpId, time: usize) -> Substitution {
        let (system, action) = (self.system, &self.system.actions[op]);
        let now = (0..system.vars.len()).chain(action.inputs.iter().chain(&action.outputs).copied());
        let now = now.map(|slot| (slot, at(system.var(slot), time)));
        let next = action.writes.iter().map(|&(slot, place)| (slot, at(system.var(place), time + 1)));
        now.chain(next).map(|(slot, var)| (system.var(slot).clone(), Term::var(&var))).collect()
    }

    /// Takes the witness's calls with the evaluator, so that nothing rests on the unrolling.
    fn replay(
        &self,
        explorer: &mut Explorer,
        from: &Trail,
        goal: GoalId,
        calls: usize,
        values: &Assignment,
    ) -> Option<Trail> {
        let (system, walker) = (self.system, explorer.walker());
        let request = |op: OpId, time| {
            let inputs = system.actions[op]
                .inputs
                .iter()
                .map(|&slot| values.get(&at(system.var(slot), time)).cloned());
            let inputs: Vec<_> = inputs.collect::<Option<_>>()?;
            system.admits(op, &inputs).then_some(Request { op, inputs })
        };
        let mut trail = from.clone();
        for time in 0..calls {
            let op = values.get(&choice(time))?.as_i64()?.try_into().ok()?;
            let is_meant = |Effect { after, .. }: &Effect| {
                system
                    .vars
                    .iter()
                    .zip(after.iter())
                    .all(|(var, value)| values.get(&at(var, time + 1)) == Some(value))
            };
            let steps = walker.simulator.steps(trail.state(), &request(op, time)?, MAX_SIZE);
            let step: Step =
                steps.into_iter().find_or_first(|step| step.effect.as_ref().is_some_and(is_meant))?;
            step.effect.as_ref()?;
            trail = trail.then(step);
        }
        let (step, _) = walker.meet(trail.state(), &request(system.goals[goal].op, calls)?, goal)?;
        Some(trail.then(step))
    }
}

/// A variable as it is at one time.
fn at(var: &Var, time: usize) -> Var {
    Var::local(format!("{}@{time}", var.name), var.ty.clone())
}

/// The operation that is called at one time.
fn choice(time: usize) -> Var {
    at(&Var::local("_op", Type::Int), time)
}
