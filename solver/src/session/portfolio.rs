//! Tries the engines on one group, the cheapest first, and remembers what they found.

use std::collections::VecDeque;

use itertools::Itertools;
use rustc_hash::FxHashMap;
use zoracle_grammar::core::{Name, Term, Var};

use super::Settings;
use super::confirm::Judge;
use crate::finite::{Finder, Found, Problem, Scale};
use crate::smt::Context;
use crate::unbounded::{Effort, Prover};
use crate::{Assignment, Theory};

const NARROW: usize = 3;
const MEDIUM: usize = 5;
const WIDE: usize = 8;
const WIDEST: usize = 14;
/// Capacities up to this are tried before the larger ones.
const MODEST_CAPACITY: usize = 130;
/// How many earlier witnesses are kept, and how many of them are tried on one group.
const WITNESSES_KEPT: usize = 64;
const WITNESSES_TRIED: usize = 4;
/// What is remembered of groups is forgotten at this many.
const GROUPS_KEPT: usize = 20_000;

pub(super) struct Portfolio {
    finder: Finder,
    prover: Prover,
    verdicts: FxHashMap<Problem, Verdict>,
    /// Sets of predicates that cannot all be true.
    cores: Vec<Vec<Term>>,
    /// The latest first.
    witnesses: VecDeque<Assignment>,
    /// What the cheap stage left known of the groups that it did not decide.
    progress: FxHashMap<Problem, Progress>,
}

#[derive(Clone, Debug)]
pub(super) enum Verdict {
    Witness(Assignment),
    /// The predicates, by index, that cannot all be true.
    Impossible(Vec<usize>),
    Unknown(String),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Goal {
    Witness,
    /// Only whether it is impossible matters.
    Refutation,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Stage {
    /// Earlier answers and the evaluator.
    Recall,
    Cheap,
    Dear,
}

enum Step {
    Find(Scale),
    Prove(Effort),
}

#[derive(Default)]
struct Progress {
    /// The greatest width at which there is no witness, or beyond which no search will differ.
    searched: usize,
    /// The first thing that went wrong in a search.
    trouble: Option<String>,
}

impl Portfolio {
    pub fn new(theory: &Theory, settings: &Settings) -> Portfolio {
        let context = Context::new(settings.dump.clone());
        let (finder, prover) = (Finder::new(theory, &context), Prover::new(theory, &context, &[]));
        let (verdicts, cores, witnesses, progress) = Default::default();
        Portfolio { finder, prover, verdicts, cores, witnesses, progress }
    }

    pub fn learn(&mut self, core: Vec<Term>) {
        self.cores.push(core);
    }

    /// The places of predicates that are known not to be true together.
    pub fn known_core(&self, predicates: &[Term]) -> Option<Vec<usize>> {
        if self.cores.is_empty() {
            return None;
        }
        let places: FxHashMap<&Term, usize> =
            predicates.iter().enumerate().rev().map(|(at, term)| (term, at)).collect();
        self.cores
            .iter()
            .rev()
            .find_map(|core| core.iter().rev().map(|term| places.get(term).copied()).collect())
    }

    /// Fails with a given set that the group must take whole.
    pub fn solve(
        &mut self,
        group: &Problem,
        stage: Stage,
        goal: Goal,
        judge: &mut Judge,
    ) -> Result<Verdict, Name> {
        if let Some(known) = self.verdicts.get(group) {
            return Ok(known.clone());
        }
        let verdict = match stage {
            Stage::Recall => self.recall(group, judge),
            _ => self.search(group, stage, goal, judge)?,
        };
        if !matches!(verdict, Verdict::Unknown(_)) || (stage, goal) == (Stage::Dear, Goal::Witness) {
            if self.verdicts.len() == GROUPS_KEPT {
                self.verdicts.clear();
            }
            self.verdicts.insert(group.clone(), verdict.clone());
        }
        Ok(verdict)
    }

    fn recall(&mut self, group: &Problem, judge: &mut Judge) -> Verdict {
        if let Some(core) = self.known_core(&group.facts) {
            return Verdict::Impossible(core);
        }
        let vars = group.vars.iter().cloned().chain(group.whole.iter().map(Var::carrier));
        let restricted = |witness: &Assignment| {
            vars.clone().map(|var| Some((var.clone(), witness.get(&var)?.clone()))).collect()
        };
        let candidates = self.witnesses.iter().filter(|_| group.wishes.is_none()).filter_map(restricted);
        let mut candidates = candidates.take(WITNESSES_TRIED);
        candidates
            .find(|values| judge.plainly_true(&group.facts, values))
            .map_or(Verdict::Unknown(String::new()), Verdict::Witness)
    }

    fn search(
        &mut self,
        group: &Problem,
        stage: Stage,
        goal: Goal,
        judge: &mut Judge,
    ) -> Result<Verdict, Name> {
        let mut progress = self.progress.remove(group).unwrap_or_default();
        for step in self.steps(group, stage, goal) {
            let found = match &step {
                Step::Prove(effort) => {
                    self.prover.refute(&group.facts, *effort).map_or(Found::Nothing, Found::Impossible)
                }
                Step::Find(scale)
                    if scale.width.max(scale.capacities.last().map_or(0, |_| WIDEST + 1))
                        <= progress.searched =>
                {
                    continue;
                }
                Step::Find(scale) => self.finder.find(group, scale),
            };
            match (found, step) {
                (Found::Needs(given), _) => return Err(given),
                (Found::Impossible(core), _) => {
                    self.learn(core.iter().map(|&at| group.facts[at].clone()).collect());
                    return Ok(Verdict::Impossible(core));
                }
                (Found::Values(values), _) => match judge.confirm(&group.facts, &values) {
                    Ok(()) => {
                        self.witnesses.truncate(WITNESSES_KEPT);
                        self.witnesses.push_front(values.clone());
                        return Ok(Verdict::Witness(values));
                    }
                    Err(reason) => _ = progress.trouble.get_or_insert(reason),
                },
                (Found::Nothing, Step::Find(scale)) => progress.searched = progress.searched.max(scale.width),
                (Found::Nothing, Step::Prove(_)) => {}
                (Found::Unknown { reason, exact }, _) => {
                    progress.trouble.get_or_insert(reason);
                    progress.searched = if exact { usize::MAX } else { progress.searched };
                }
            }
        }
        let searched = || {
            format!(
                "no witness has collections of up to {} members, and no proof that there is none was found",
                progress.searched
            )
        };
        let reason = progress.trouble.clone().unwrap_or_else(searched);
        if stage == Stage::Cheap {
            self.progress.insert(group.clone(), progress);
        }
        Ok(Verdict::Unknown(reason))
    }

    fn steps(&mut self, group: &Problem, stage: Stage, goal: Goal) -> Vec<Step> {
        let plain = |width| Step::Find(Scale::of_width(width));
        if stage == Stage::Cheap {
            let roomy = group.wishes.as_ref().is_some_and(|wishes| !wishes.is_empty()).then(|| plain(MEDIUM));
            return roomy.into_iter().chain([plain(NARROW), Step::Prove(Effort::Quick)]).collect();
        }
        let capacities = self.finder.capacities(group);
        let loaded = |capacities: Vec<usize>, varied| {
            let is_large = capacities.last().is_some_and(|&largest| largest >= MEDIUM - 1);
            is_large.then_some(Step::Find(Scale { width: MEDIUM, capacities, varied }))
        };
        let modest: Vec<usize> = capacities.iter().copied().filter(|&size| size <= MODEST_CAPACITY).collect();
        let mut steps =
            vec![Some(plain(MEDIUM)), loaded(modest.clone(), false), Some(Step::Prove(Effort::Thorough))];
        steps.push(loaded(capacities.clone(), false).filter(|_| capacities != modest));
        if goal == Goal::Witness {
            let largest = capacities.last().copied().unwrap_or(0);
            let doublings =
                std::iter::successors(Some(8), |size| Some(2 * size)).take_while(|&size| size < 2 * largest);
            let any_size: Vec<usize> = doublings
                .chain(capacities.iter().flat_map(|&size| [size, size + largest]))
                .sorted()
                .dedup()
                .collect();
            steps.extend([Some(plain(WIDE)), loaded(any_size.clone(), false), loaded(any_size, true)]);
            steps.push(capacities.iter().any(|size| (WIDE..=WIDEST).contains(size)).then(|| plain(WIDEST)));
        }
        steps.into_iter().flatten().collect()
    }
}
