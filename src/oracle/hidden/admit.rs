//! Whether new facts fit the known ones: by the witness as it is, or else by revising part of it.

use std::collections::BTreeSet;

use itertools::Itertools;
use rustc_hash::FxHashSet;
use zoracle_grammar::core::{Term, Var};
use zoracle_solver::eval::truth;
use zoracle_solver::{Assignment, Outcome, Truth, Value};

use super::fact::Fact;
use super::knowledge::Knowledge;
use super::members::named_in;
use super::solve::{Effort, Solver, carried};
use crate::model::limited_sets;

/// How many earlier facts are solved again, in turn, when a new one does not fit the witness.
pub const WINDOWS: [usize; 5] = [0, 16, 64, 256, 1024];

/// Whether new facts can be true together with the known ones.
pub enum Admission {
    /// Yes, with these changes to the witness.
    Fits(Assignment),
    Clash(Clash),
    Unknown(String),
}

/// Facts that cannot all be true.
#[derive(Clone, Debug, Default)]
pub struct Clash {
    pub new: Vec<Term>,
    /// Each with the row that showed it.
    pub earlier: Vec<(u64, Term)>,
}

impl Knowledge {
    /// `globals` are the carriers and constants that the row gives.
    ///
    /// A given set has no value in the witness until one matters to a fact that limits it. Up to then, a
    /// set that is large enough serves every row.
    pub fn admit(&self, solver: &mut Solver, terms: &[Term], globals: &Assignment) -> Admission {
        let spec = solver.model.spec();
        let new = terms.iter().filter(|term| !self.facts.implies(term));
        let new = new.map(|term| self.fact(spec, term.clone(), globals, 0)).collect_vec();
        if new.is_empty() {
            return Admission::Fits(Assignment::new());
        }
        let sets = new.iter().flat_map(|fact| &fact.sets).filter(|set| self.witness.contains_key(set));
        let mut sets: BTreeSet<Var> = sets.cloned().collect();
        let guessed = self.pinned(&new, globals, |_| true);
        let mut admission = match solver.attempt(&terms_of(&new), &guessed, effort(guessed != *globals)) {
            Outcome::Witness(changes) => Admission::Fits(changes),
            Outcome::Impossible(core) if guessed == *globals => Admission::Clash(clash(&core, &new, &[])),
            Outcome::Unknown(reason) if guessed == *globals => Admission::Unknown(reason),
            _ => self.repair(solver, &new, globals, &sets),
        };
        while let Admission::Fits(changes) = &mut admission {
            let others = changes.extract_if(.., |var, _| carried(var).is_some() && !sets.contains(var));
            let mut others = others.map(|(set, _)| set).collect_vec();
            others.retain(|set| {
                self.limited.contains(set)
                    || new
                        .iter()
                        .any(|fact| fact.sets.contains(set) && limited_sets(spec, &fact.term).contains(set))
            });
            if others.is_empty() {
                break;
            }
            sets.extend(others);
            admission = self.repair(solver, &new, globals, &sets);
        }
        admission
    }

    /// Solves the new facts with ever more of the earlier ones. A window whose edge keeps its guesses
    /// can give a witness, and one whose edge is free can give a proof. The `sets` get values.
    fn repair(
        &self,
        solver: &mut Solver,
        new: &[Fact],
        globals: &Assignment,
        sets: &BTreeSet<Var>,
    ) -> Admission {
        if let Some(set) = sets.iter().find(|set| self.members.has_lost_count(set)) {
            let advice = "earlier rows named too many of its elements to remember; give it with --set";
            return Admission::Unknown(format!("it depends on all of {}, and {advice}", set.name));
        }
        let members = sets.iter().flat_map(|set| self.members.facts(set));
        let members =
            members.map(|(row, term)| self.fact(solver.model.spec(), term, globals, row)).collect_vec();
        let symbols = new.iter().flat_map(|fact| fact.term.free_vars()).chain(sets);
        let mut related = self.related(symbols, |set| {
            sets.contains(set) || self.witness.contains_key(set) && !globals.contains_key(set)
        });
        related.extend(&members);
        // A set that this row carries need not hold what earlier rows named, so those facts are only tested.
        let is_outside = |(set, element): (Var, Value)| {
            globals.get(&set).and_then(Value::as_set).is_some_and(|own| !own.contains(&element))
        };
        let apart = related.extract_if(.., |fact| named_in(&fact.term).any(is_outside)).collect_vec();
        for size in WINDOWS {
            let (near, far) = related.split_at(size.min(related.len()));
            let window = || new.iter().chain(near.iter().copied());
            let outer: FxHashSet<&Var> = far.iter().chain(&apart).flat_map(|fact| fact.symbols()).collect();
            let free = self.pinned(window(), globals, |symbol| self.settled.contains(symbol));
            let edge =
                self.pinned(window(), &free, |symbol| outer.contains(symbol) || self.frozen.contains(symbol));
            let (terms, mut broken) = (terms_of(window()), Vec::new());
            for fixed in [&edge, &free].into_iter().skip(usize::from(size == 0 || edge == free)) {
                match solver.attempt_across_rows(&terms, fixed, effort(*fixed != free)) {
                    Outcome::Witness(mut changes) => {
                        self.widen(
                            solver,
                            sets.iter().filter(|set| !fixed.contains_key(set)),
                            &terms,
                            &mut changes,
                        );
                        let is_changed = |symbol: &Var| {
                            changes.get(symbol).is_some_and(|value| self.witness.get(symbol) != Some(value))
                        };
                        let touched =
                            far.iter().chain(&apart).copied().filter(|fact| fact.symbols().any(is_changed));
                        broken = self.untrue(solver, &touched.collect_vec(), &changes);
                        if broken.is_empty() && !self.frozen.iter().any(is_changed) {
                            return Admission::Fits(changes);
                        }
                    }
                    _ if *fixed != free => {}
                    Outcome::Impossible(core) => return Admission::Clash(clash(&core, new, near)),
                    Outcome::Unknown(reason) => return Admission::Unknown(reason),
                }
            }
            if far.is_empty() {
                break;
            }
            // The facts about constants and sets have no order in time, so those that mind come next.
            let broken: FxHashSet<&Term> = broken.into_iter().map(|fact| &fact.term).collect();
            related[size..].sort_by_key(|fact| !(fact.is_of_constants() && broken.contains(&fact.term)));
        }
        Admission::Unknown("it depends on a hidden value that was chosen too many rows earlier".into())
    }

    /// Gives each set that did not matter to a solution the elements that it had, and those now named.
    fn widen<'a>(
        &self,
        solver: &Solver,
        sets: impl Iterator<Item = &'a Var>,
        terms: &[Term],
        changes: &mut Assignment,
    ) {
        for set in sets.filter(|set| !changes.contains_key(set)).collect_vec() {
            let values = changes.iter().map(|(var, value)| value.to_term(solver.model.spec(), &var.ty));
            let all = Term::tuple(terms.iter().cloned().chain(values).collect());
            let named = named_in(&all).filter(|(other, _)| other == set).map(|(_, element)| element);
            let old = self.witness.get(set).and_then(Value::as_set).into_iter().flat_map(|old| old.iter());
            changes.insert(set.clone(), Value::set(named.chain(old)));
        }
    }

    /// Some of the facts that the changes make untrue, or none if all stay true.
    fn untrue<'a>(&self, solver: &Solver, facts: &[&'a Fact], changes: &Assignment) -> Vec<&'a Fact> {
        let values = self.pinned(facts.iter().copied(), changes, |_| true);
        let holds = |facts: &[&Fact]| {
            let symbols =
                facts.iter().filter(|fact| !fact.sets.is_empty()).flat_map(|fact| fact.term.free_vars());
            let typed = symbols.unique().map(|var| Term::var(var).member_of(&Term::carrier(var.ty.clone())));
            let claim = Term::and(terms_of(facts.iter().copied()).into_iter().chain(typed));
            facts.is_empty() || truth(&solver.model.theory, &claim, &values) == Truth::True
        };
        if holds(facts) {
            return Vec::new();
        }
        let of_constants = facts.chunks(1).filter(|one| one[0].is_of_constants() && !holds(one));
        let mut untrue = of_constants.take(WINDOWS[1]).flatten().copied().collect_vec();
        untrue.extend(untrue.is_empty().then(|| facts[facts.len() - 1]));
        untrue
    }
}

fn effort(is_guessed: bool) -> Effort {
    if is_guessed { Effort::Hopeful } else { Effort::Full }
}

fn terms_of<'a>(facts: impl IntoIterator<Item = &'a Fact>) -> Vec<Term> {
    facts.into_iter().map(|fact| fact.term.clone()).collect()
}

/// `core` indexes the new facts and then the earlier ones.
fn clash(core: &[usize], new: &[Fact], earlier: &[&Fact]) -> Clash {
    let old = core.iter().filter_map(|at| earlier.get(at.checked_sub(new.len())?));
    Clash {
        new: terms_of(core.iter().filter_map(|&at| new.get(at))),
        earlier: old.map(|fact| (fact.row, fact.term.clone())).sorted_by_key(|(row, _)| *row).collect(),
    }
}
