//! `mutants`: a row for each mutant of the operation that the other rows do not kill.

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use zoracle_grammar::core::{Binder, Kind, Term};
use zoracle_solver::eval::truth;
use zoracle_solver::simplify::assumed;
use zoracle_solver::{Assignment, Truth};

use super::{Aim, Draft, Placed};
use crate::domains::Outline;
use crate::model::Role;
use crate::mutation::{Effect, Hunt, Hunter, Mutant, Mutants, Probe};

/// This many mutants share a solver session. It never depends on the number of threads.
const CHUNK: usize = 24;
/// The most rows times terms in an operation. Each mutant is compiled whole and tried on each row.
const MAX_WORK: usize = 50_000;

/// A mutant has no aim unless a valid call that kills it is quickly found.
pub(super) fn mutants(draft: &Draft) -> Vec<Placed> {
    if !(1..=MAX_WORK).contains(&(draft.rows.len() * draft.operation.body.subterms().len()))
        || hides_results(draft)
    {
        return Vec::new();
    }
    let mutants = survivors(draft);
    let mut aims: Vec<Placed> =
        mutants.par_chunks(CHUNK).with_max_len(1).flat_map_iter(|chunk| place(draft, chunk)).collect();
    // The same change may be made in several places.
    let mut seen = FxHashMap::default();
    for (domain, aim) in &mut aims {
        let count = seen.entry((*domain, aim.text.clone())).and_modify(|count| *count += 1).or_insert(1);
        if *count > 1 {
            aim.text = format!("{} ({count})", aim.text);
        }
    }
    aims
}

/// Whether an `∃` hides a primed variable that no equation removes, as in the promotion of a disjunction.
/// To refute such a mutant, the solver would list that variable's values, which takes seconds.
fn hides_results(draft: &Draft) -> bool {
    assumed(&draft.model.theory, &draft.operation.body).subterms().into_iter().any(|term| {
        matches!(term.kind(), Kind::Bind(Binder::Exists, scope) if scope.vars.iter().any(|var| Role::of(var).is_result()))
    })
}

fn survivors(draft: &Draft) -> Vec<Mutant> {
    let mutants = Mutants::of(draft.model, draft.operation).list;
    let trials = mutants.par_chunks(4 * CHUNK).flat_map_iter(|chunk| {
        Probe::new(draft.model, draft.operation, chunk)
            .hasty()
            .trials(draft.rows.iter().map(|&row| (row, false)))
    });
    let trials: Vec<_> = trials.collect();
    mutants
        .into_iter()
        .zip(trials)
        .filter(|(_, trial)| trial.killer.is_none())
        .map(|(mutant, _)| mutant)
        .collect()
}

fn place(draft: &Draft, mutants: &[Mutant]) -> Vec<Placed> {
    let mut hunter = Hunter::new(draft.model, draft.operation).hasty();
    let aims = mutants.iter().filter_map(|mutant| match hunter.inside(mutant, draft.pins) {
        Hunt::Found(row, effect) => aim_like(draft, mutant, &row, effect),
        Hunt::Impossible | Hunt::Unknown(_) => None,
    });
    aims.collect()
}

/// To kill the mutant as this row does, and in its domain.
fn aim_like(draft: &Draft, mutant: &Mutant, row: &Assignment, effect: Effect) -> Option<Placed> {
    let Draft { model, operation, domains, .. } = draft;
    let holds = |predicate: &Term| truth(&model.theory, predicate, row) == Truth::True;
    let (index, domain) = domains.feasible().find(|(_, domain)| domain.literals.iter().all(holds))?;
    let has_choice =
        Outline::of(model, operation, &domain.literals).definitions.len() < operation.results().count();
    let rejects = mutant.rejects(operation);
    let predicate = match effect {
        _ if !has_choice && holds(&rejects) => rejects,
        Effect::Stuck => mutant.is_stuck(operation),
        _ => mutant.errs(operation),
    };
    Some((index, Aim::new(format!("mutant {}", mutant.change), predicate)))
}
