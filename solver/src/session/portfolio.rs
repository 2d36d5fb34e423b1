//! Tries the engines on one group, the cheapest first, and remembers what they found.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;
use zoracle_grammar::core::{Name, Op, Term, Var};

use super::confirm::Judge;
use super::finiteness::{can_be_finite, with_free_sizes};
use super::instantiate::instantiated;
use super::specimens::on_specimens;
use super::steps::{Progress, Step, cheap_steps, dear_steps};
use crate::finite::{Finder, Found, Problem};
use crate::smt::Context;
use crate::unbounded::{Effort, Prover, hypotheses, observes_size};
use crate::{Assignment, Theory, Value};

/// How many earlier witnesses are kept, and how many of them are tried on one group.
const WITNESSES_KEPT: usize = 64;
const WITNESSES_TRIED: usize = 4;
/// From this strain on, wishes get no more room than facts do.
const STRAINED: usize = 2;
/// What is remembered of groups is forgotten at this many.
const GROUPS_KEPT: usize = 20_000;

pub(super) struct Portfolio {
    theory: Theory,
    context: Context,
    finder: Finder,
    prover: Prover,
    pub proves: bool,
    verdicts: FxHashMap<Problem, Verdict>,
    /// Sets of predicates that cannot all be true.
    cores: Vec<Vec<Term>>,
    /// The latest first.
    witnesses: VecDeque<Assignment>,
    /// What the cheap stage left known of the groups that it did not decide.
    progress: FxHashMap<Problem, Progress>,
    /// Whether a thorough proof settled the latest group that reached the dear stage.
    proof_first: bool,
    /// How many searches have been too hard.
    strain: usize,
    /// Whether a proof has taken a collection to be finite.
    has_assumed: bool,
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

impl Stage {
    pub const ALL: [Stage; 3] = [Stage::Recall, Stage::Cheap, Stage::Dear];
}

impl Portfolio {
    pub fn new(theory: &Theory, context: &Context) -> Portfolio {
        let (verdicts, cores, witnesses, progress) = Default::default();
        Portfolio {
            theory: theory.clone(),
            context: context.clone(),
            finder: Finder::new(theory, context),
            prover: Prover::new(theory, context),
            verdicts,
            cores,
            witnesses,
            progress,
            proves: true,
            proof_first: false,
            strain: 0,
            has_assumed: false,
        }
    }

    /// A core that may rest on finiteness is not kept, since further facts could rule that out.
    pub fn learn(&mut self, core: Vec<Term>) {
        if !self.has_assumed || !core.iter().any(observes_size) {
            self.cores.push(core);
        }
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
        let restricted = |witness: &Assignment| -> Option<Assignment> {
            vars.clone().map(|var| Some((var.clone(), witness.get(&var)?.clone()))).collect()
        };
        let found = match &group.wishes {
            Some(wishes) => restricted(&wished_values(wishes)).filter(|values| {
                judge.plainly_true(wishes, values) && judge.plainly_true(&group.facts, values)
            }),
            None => {
                let mut earlier = self.witnesses.iter().filter_map(restricted).take(WITNESSES_TRIED);
                earlier.find(|values| judge.plainly_true(&group.facts, values))
            }
        };
        found.map_or(Verdict::Unknown(String::new()), Verdict::Witness)
    }

    fn search(
        &mut self,
        group: &Problem,
        stage: Stage,
        goal: Goal,
        judge: &mut Judge,
    ) -> Result<Verdict, Name> {
        let mut progress = self.progress.remove(group).unwrap_or_default();
        let steps = match stage {
            Stage::Dear => dear_steps(group, goal == Goal::Witness, std::mem::take(&mut self.proof_first)),
            _ => cheap_steps(group, self.strain >= STRAINED).to_vec(),
        };
        for step in steps {
            if let Some(reason) = self.context.meter().stop() {
                return Ok(Verdict::Unknown(reason));
            }
            // A search helps a refutation only by ending, and a wider one is even less likely to.
            let is_idle = goal == Goal::Refutation && !progress.troubles.is_empty();
            let capacities = |core: &[usize]| self.finder.capacities(group, core);
            let scale = if is_idle { None } else { progress.scale(group, step, capacities) };
            let found = match &scale {
                Some(scale) => self.finder.find(group, scale),
                _ if let Some(core) = self.prove(group, step, &mut progress, judge)? => {
                    Found::Impossible(core)
                }
                _ => continue,
            };
            match found {
                Found::Needs(given) => return Err(given),
                Found::Impossible(core) => {
                    self.proof_first |= matches!(step, Step::Prove);
                    self.learn(core.iter().map(|&at| group.facts[at].clone()).collect());
                    return Ok(Verdict::Impossible(core));
                }
                Found::Values(values) => match judge.confirm(&group.facts, &values) {
                    Ok(()) => {
                        self.witnesses.truncate(WITNESSES_KEPT);
                        self.witnesses.push_front(values.clone());
                        return Ok(Verdict::Witness(values));
                    }
                    Err(reason) => progress.troubles.push(reason),
                },
                Found::Nothing(core) => {
                    progress.searched = progress.searched.max(scale.map_or(0, |scale| scale.width));
                    progress.core = core;
                }
                Found::Unknown { reason, hopeless } => {
                    self.strain += usize::from(stage == Stage::Cheap);
                    progress.troubles.push(reason);
                    progress.ceiling =
                        scale.filter(|_| hopeless).map(|scale| scale.width).or(progress.ceiling);
                }
            }
        }
        let reason = progress.reason();
        if stage == Stage::Cheap {
            self.progress.insert(group.clone(), progress);
        }
        Ok(Verdict::Unknown(reason))
    }

    /// The facts, by index, that a step proves to clash.
    fn prove(
        &mut self,
        group: &Problem,
        step: Step,
        progress: &mut Progress,
        judge: &mut Judge,
    ) -> Result<Option<Vec<usize>>, Name> {
        let Some(premises) = progress.premises(group, step).filter(|_| self.proves) else { return Ok(None) };
        let facts: Vec<Term> = premises.iter().map(|&at| group.facts[at].clone()).collect();
        let effort = if matches!(step, Step::Prove) { Effort::Thorough } else { Effort::Quick };
        let mut finite = hypotheses(&self.theory, &facts);
        let mut core = self.refute(&facts, &finite, effort);
        if core.iter().flatten().any(|&at| at >= facts.len()) {
            self.has_assumed = true;
            let (wanted, witness) = (finite.len(), self.witness(&with_free_sizes(group), judge)?);
            finite.retain(|set| {
                witness.as_ref().is_some_and(|values| can_be_finite(&self.theory, set, values))
            });
            if finite.len() < wanted {
                core = self.refute(&facts, &finite, effort);
            }
        }
        Ok(core.map(|core| core.into_iter().filter_map(|at| premises.get(at).copied()).collect()))
    }

    /// Tries consequences of the facts that are easier to refute, and then the facts themselves.
    fn refute(&self, facts: &[Term], finite: &[Term], effort: Effort) -> Option<Vec<usize>> {
        let mut weaker = Vec::from_iter(instantiated(facts));
        if effort == Effort::Thorough {
            weaker.extend(on_specimens(self.theory.spec(), facts));
        }
        let mut attempts = weaker.iter().map(Vec::as_slice).chain([facts]);
        attempts.find_map(|facts| self.prover.refute(facts, finite, effort))
    }

    fn witness(&mut self, group: &Problem, judge: &mut Judge) -> Result<Option<Assignment>, Name> {
        for stage in Stage::ALL {
            match self.solve(group, stage, Goal::Witness, judge)? {
                Verdict::Witness(values) => return Ok(Some(values)),
                Verdict::Impossible(_) => break,
                Verdict::Unknown(_) => {}
            }
        }
        Ok(None)
    }
}

/// The numbers and constants that wishes name for variables.
fn wished_values(wishes: &[Term]) -> Assignment {
    let named = |(var, term): (&Var, &Term)| match term.as_op() {
        Some((Op::Construct(branch), [])) => Some((var.clone(), Value::Constant(branch))),
        _ => Some((var.clone(), term.as_int()?.clone().into())),
    };
    wishes.iter().flat_map(Term::definitions).filter_map(named).collect()
}
