//! `mutants`: for each mutant of the operation, a row that kills it.

use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use zoracle_grammar::core::Term;
use zoracle_solver::eval::truth;
use zoracle_solver::{Assignment, Truth};

use super::{Aim, FEW_DOMAINS, Placed};
use crate::Model;
use crate::domains::{Domains, Outline, Status};
use crate::model::Operation;
use crate::mutation::{Effect, Hunt, Hunter, Mutant, Mutants, Probe};

/// This many mutants share a solver session and the rows that it finds.
const CHUNK: usize = 48;

/// Each aim with a domain in which it can be met. A mutant that no valid call kills has none, and one
/// that is undecided is set in several domains.
pub(super) fn mutants(model: &Model, operation: &Operation, domains: &Domains) -> Vec<Placed> {
    let is_determined = |literals: &[Term]| {
        Outline::of(model, operation, literals).definitions.len() == operation.results().count()
    };
    let determined = domains.feasible().filter(|(_, domain)| is_determined(&domain.literals));
    let placer =
        Placer { model, operation, domains, determined: determined.map(|(index, _)| index).collect() };
    let mutants = Mutants::of(model, operation).list;
    let mut aims: Vec<Placed> =
        mutants.par_chunks(CHUNK).flat_map_iter(|chunk| placer.place(chunk)).collect();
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

struct Placer<'a> {
    model: &'a Model,
    operation: &'a Operation,
    domains: &'a Domains,
    /// The domains in which equations fix every result.
    determined: Vec<usize>,
}

impl Placer<'_> {
    fn place(&self, mutants: &[Mutant]) -> Vec<Placed> {
        let mut probe = Probe::new(self.model, self.operation, mutants);
        let mut hunter = Hunter::new(self.model, self.operation);
        let witnesses = self.domains.list.iter().filter_map(|domain| match &domain.status {
            Status::Feasible(values) => Some(Assignment::clone(values)),
            _ => None,
        });
        let (mut rows, mut aims) = (witnesses.collect_vec(), Vec::new());
        for (index, mutant) in mutants.iter().enumerate() {
            let known = rows.iter().find_map(|row| {
                probe.load(row);
                let effect = probe.effect(index);
                (effect.kills(false) == Some(true)).then(|| Hunt::Found(row.clone(), effect))
            });
            match known.unwrap_or_else(|| hunter.inside(mutant, &[])) {
                Hunt::Found(row, effect) => {
                    aims.extend(self.aim_like(mutant, &row, effect));
                    rows.extend((!rows.contains(&row)).then_some(row));
                }
                Hunt::Unknown(_) => {
                    let kills = Term::or([mutant.errs(self.operation), mutant.is_stuck(self.operation)]);
                    let homes = self.domains.feasible().take(FEW_DOMAINS);
                    aims.extend(homes.map(|(domain, _)| (domain, aim(mutant, kills.clone()))));
                }
                Hunt::Impossible => {}
            }
        }
        aims
    }

    /// To kill the mutant as this row does, and in its domain.
    fn aim_like(&self, mutant: &Mutant, row: &Assignment, effect: Effect) -> Option<Placed> {
        let holds = |predicate: &Term| truth(&self.model.theory, predicate, row) == Truth::True;
        let (domain, _) = self.domains.feasible().find(|(_, domain)| domain.literals.iter().all(holds))?;
        let rejects = mutant.rejects(self.operation);
        let predicate = match effect {
            _ if self.determined.contains(&domain) && holds(&rejects) => rejects,
            Effect::Stuck => mutant.is_stuck(self.operation),
            _ => mutant.errs(self.operation),
        };
        Some((domain, aim(mutant, predicate)))
    }
}

fn aim(mutant: &Mutant, predicate: Term) -> Aim {
    Aim::new(format!("mutant {}", mutant.change), predicate)
}
