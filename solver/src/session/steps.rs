//! The order in which the engines and their scales are tried.

use std::iter;

use itertools::Itertools;
use rustc_hash::FxHashSet;
use zoracle_grammar::core::{Binder, Kind, Op, Term, Var};

use crate::finite::{Problem, Scale};
use crate::unbounded::observes_size;

const LEAN: usize = 2;
const NARROW: usize = 3;
const MEDIUM: usize = 5;
const WIDE: usize = 8;
const WIDEST: usize = 14;
/// A group with more variables than this is searched at the lean scale first, and at no more than the narrow width.
pub(super) const CROWD: usize = 30;
/// Capacities up to this are tried before the larger ones.
const MODEST: usize = 130;

/// Wishes want room, and get it unless such searches have proved too hard.
pub(super) fn cheap_steps(group: &Problem, is_strained: bool) -> &'static [Step] {
    match &group.wishes {
        _ if group.vars.len() > CROWD => &[Step::Lean, Step::ProveCore],
        Some(wishes) if !wishes.is_empty() && !is_strained => {
            &[Step::Plain(MEDIUM), Step::Plain(NARROW), Step::Retreat, Step::ProveCore]
        }
        _ => &[Step::Plain(NARROW), Step::Retreat, Step::ProveCore],
    }
}

/// With `proof_first`, a thorough proof comes before any wider search.
pub(super) fn dear_steps(group: &Problem, wants_witness: bool, proof_first: bool) -> Vec<Step> {
    let mut steps = Vec::from_iter(proof_first.then_some(Step::Prove));
    let width = if group.vars.len() > CROWD { NARROW } else { MEDIUM };
    steps.extend([Step::Plain(width), Step::ProveCore, Step::Total, Step::ModestCapacities]);
    steps.extend((!proof_first).then_some(Step::Prove));
    if wants_witness {
        steps.extend([
            Step::Capacities { varied: false },
            Step::Plain(WIDE),
            Step::Capacities { varied: true },
            Step::AnySize,
            Step::Widest,
        ]);
    }
    steps
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Step {
    /// A quick proof from the facts that left the latest search without a witness.
    ProveCore,
    Prove,
    Lean,
    Plain(usize),
    /// A smaller search, where every one so far has been too hard.
    Retreat,
    /// With the constants that are partial functions made total.
    Total,
    ModestCapacities,
    Capacities {
        varied: bool,
    },
    /// Sizes that are not stated, but follow from those that are.
    AnySize,
    Widest,
}

/// What the searches so far have shown of one group.
#[derive(Default)]
pub(super) struct Progress {
    /// The greatest width at which there is no witness.
    pub searched: usize,
    /// The facts, by index, that left the latest search without a witness.
    pub core: Vec<usize>,
    /// The facts from which a quick proof has failed.
    unproved: Option<Vec<usize>>,
    /// A width from which on searching is hopeless.
    pub ceiling: Option<usize>,
    pub troubles: Vec<String>,
    tried: Vec<Scale>,
}

impl Progress {
    /// The scale at which a step searches, unless it is a proof or would be in vain.
    pub fn scale(
        &mut self,
        group: &Problem,
        step: Step,
        capacities: impl FnOnce(&[usize]) -> Vec<usize>,
    ) -> Option<Scale> {
        let lean = Scale { lean: true, ..Scale::of_width(LEAN) };
        let loaded = |capacities: Vec<usize>, varied| {
            let base = if group.vars.len() > CROWD { lean.clone() } else { Scale::of_width(MEDIUM) };
            (!capacities.is_empty()).then_some(Scale { capacities, varied, ..base })
        };
        let stated = || capacities(&self.core);
        let scale = match step {
            Step::ProveCore | Step::Prove => None,
            Step::Lean => Some(lean.clone()),
            Step::Retreat => (self.searched == 0).then(|| Scale::of_width(LEAN)),
            Step::Total => {
                let is_function = |var: &Var| var.is_global() && var.ty.sides().is_some();
                let is_axiom = |fact: &Term| {
                    matches!(fact.kind(), Kind::Bind(Binder::Forall, _))
                        && fact.free_vars().iter().any(is_function)
                };
                group.facts.iter().any(is_axiom).then(|| Scale { total: true, ..Scale::of_width(NARROW) })
            }
            Step::Plain(width) if width > NARROW && group.vars.len() > CROWD => None,
            Step::Plain(width) => (width > self.searched).then(|| Scale::of_width(width)),
            Step::ModestCapacities => {
                loaded(stated().into_iter().filter(|&size| size <= MODEST).collect(), false)
            }
            Step::Capacities { varied } => loaded(stated(), varied),
            Step::AnySize => loaded(with_sums(&stated()), false),
            Step::Widest if group.vars.len() > CROWD => None,
            Step::Widest => {
                stated().iter().any(|size| (WIDE..=WIDEST).contains(size)).then(|| Scale::of_width(WIDEST))
            }
        }?;
        let is_hopeless = self.ceiling.is_some_and(|ceiling| scale.width >= ceiling)
            || (self.troubles.len() >= most_troubles(group) && !matches!(step, Step::Retreat));
        (!is_hopeless && !self.tried.contains(&scale)).then(|| self.tried.push_mut(scale).clone())
    }

    /// The facts, by index, from which a step tries a proof.
    pub fn premises(&mut self, group: &Problem, step: Step) -> Option<Vec<usize>> {
        let all = Vec::from_iter(0..group.facts.len());
        // A size is often observed to be undefined only together with facts that the search did not need.
        let needs_all = self.core.is_empty() || self.core.iter().any(|&at| observes_size(&group.facts[at]));
        let premises = match step {
            Step::Prove if self.is_partial(group) => return Some(neighbours(&group.facts, &self.core)),
            Step::Prove => return Some(all),
            Step::ProveCore if self.is_partial(group) => neighbours(&group.facts, &self.core),
            Step::ProveCore if needs_all => all,
            Step::ProveCore => self.core.clone(),
            _ => return None,
        };
        (self.unproved.replace(premises.clone()).as_ref() != Some(&premises)).then_some(premises)
    }

    /// Whether the group is too large for the prover to be given more than the facts near the core.
    fn is_partial(&self, group: &Problem) -> bool {
        group.vars.len() > CROWD && !self.core.is_empty()
    }

    /// Why the group is undecided.
    pub fn reason(&self) -> String {
        let largest = self
            .tried
            .iter()
            .flat_map(|scale| &scale.capacities)
            .fold(self.searched, |most, &size| most.max(size));
        let nothing = || {
            format!("neither a proof nor a witness was found, with collections of up to {largest} members")
        };
        self.troubles.first().cloned().unwrap_or_else(nothing)
    }
}

/// The facts, by index, that speak only of the variables which a core does more than declare.
fn neighbours(facts: &[Term], core: &[usize]) -> Vec<usize> {
    let declares = |fact: &&Term| matches!(fact.as_op(), Some((Op::In, [x, _])) if x.as_var().is_some());
    let vars = core.iter().map(|&at| &facts[at]).filter(|fact| !declares(fact)).flat_map(Term::free_vars);
    let vars: FxHashSet<&Var> = vars.collect();
    let is_near =
        |&at: &usize| core.contains(&at) || facts[at].free_vars().iter().all(|var| vars.contains(var));
    (0..facts.len()).filter(is_near).collect()
}

/// A group is searched no further once this many searches have ended in neither values nor their absence.
fn most_troubles(group: &Problem) -> usize {
    match group.wishes {
        _ if group.vars.len() > CROWD => 1,
        Some(_) => 2,
        None => 3,
    }
}

/// Capacities whose blocks add up to any size from nothing to well past the largest of these.
fn with_sums(capacities: &[usize]) -> Vec<usize> {
    let largest = capacities.last().copied().unwrap_or(0);
    let doublings = iter::successors(Some(8), |size| Some(2 * size));
    let doublings = doublings.take_while(|&size| size < (8 * largest).min(2 * largest + MODEST));
    doublings.chain(capacities.iter().flat_map(|&size| [size, size + largest])).sorted().dedup().collect()
}
