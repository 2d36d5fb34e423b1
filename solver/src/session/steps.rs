//! The order in which the engines and their scales are tried.

use std::iter;

use itertools::Itertools;

use crate::finite::Scale;
use crate::unbounded::Effort;

const NARROW: usize = 3;
const MEDIUM: usize = 5;
const WIDE: usize = 8;
const WIDEST: usize = 14;
/// Capacities up to this are tried before the larger ones.
const MODEST: usize = 130;
/// A group is searched no further once this many searches have ended in neither values nor their absence.
const MOST_TROUBLES: usize = 3;

/// The first is for groups with wishes, which want room.
pub(super) const CHEAP_STEPS: &[Step] =
    &[Step::Plain(MEDIUM), Step::Plain(NARROW), Step::Prove(Effort::Quick)];

/// Those after the proof serve only to find a witness.
pub(super) const DEAR_STEPS: &[Step] = &[
    Step::Plain(MEDIUM),
    Step::ModestCapacities,
    Step::Prove(Effort::Thorough),
    Step::Capacities { varied: false },
    Step::Plain(WIDE),
    Step::Capacities { varied: true },
    Step::AnySize,
    Step::Widest,
];

#[derive(Clone, Copy, Debug)]
pub(super) enum Step {
    Prove(Effort),
    Plain(usize),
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
    /// The facts, by index, that left no witness.
    pub core: Option<Vec<usize>>,
    /// A width from which on searching is hopeless.
    pub ceiling: Option<usize>,
    pub troubles: Vec<String>,
    tried: Vec<Scale>,
}

impl Progress {
    /// The scale at which a step searches, unless it is a proof or would be in vain.
    pub fn scale(&mut self, step: Step, capacities: impl FnOnce(&[usize]) -> Vec<usize>) -> Option<Scale> {
        let loaded = |capacities: Vec<usize>, varied| {
            (!capacities.is_empty()).then_some(Scale { width: MEDIUM, capacities, varied })
        };
        let stated = || capacities(self.core.as_deref().unwrap_or_default());
        let scale = match step {
            Step::Prove(_) => None,
            Step::Plain(width) => (width > self.searched).then(|| Scale::of_width(width)),
            Step::ModestCapacities => {
                loaded(stated().into_iter().filter(|&size| size <= MODEST).collect(), false)
            }
            Step::Capacities { varied } => loaded(stated(), varied),
            Step::AnySize => loaded(with_sums(&stated()), false),
            Step::Widest => {
                stated().iter().any(|size| (WIDE..=WIDEST).contains(size)).then(|| Scale::of_width(WIDEST))
            }
        }?;
        let is_hopeless = self.ceiling.is_some_and(|ceiling| scale.width >= ceiling)
            || self.troubles.len() >= MOST_TROUBLES;
        (!is_hopeless && !self.tried.contains(&scale)).then(|| self.tried.push_mut(scale).clone())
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

/// Capacities whose blocks add up to any size from nothing to well past the largest of these.
fn with_sums(capacities: &[usize]) -> Vec<usize> {
    let largest = capacities.last().copied().unwrap_or(0);
    let doublings = iter::successors(Some(8), |size| Some(2 * size));
    let doublings = doublings.take_while(|&size| size < (8 * largest).min(2 * largest + MODEST));
    doublings.chain(capacities.iter().flat_map(|&size| [size, size + largest])).sorted().dedup().collect()
}
