//! Runs that share their beginnings.

use std::sync::Arc;

use super::Step;
use crate::sequences::system::State;

/// A run from the initial state. Cloning and extending take constant time.
#[derive(Clone)]
pub struct Trail(Arc<Link>);

struct Link {
    last: Option<(Trail, Step)>,
    state: State,
    length: usize,
    is_certain: bool,
}

impl Trail {
    pub fn new(state: &State) -> Trail {
        Trail(Arc::new(Link { last: None, state: state.clone(), length: 0, is_certain: true }))
    }

    pub fn then(&self, step: Step) -> Trail {
        let (state, is_certain) = (step.after(self.state()).clone(), self.is_certain() && !step.forks);
        Trail(Arc::new(Link {
            last: Some((self.clone(), step)),
            state,
            length: self.length() + 1,
            is_certain,
        }))
    }

    /// The state in which it ends.
    pub fn state(&self) -> &State {
        &self.0.state
    }

    pub fn length(&self) -> usize {
        self.0.length
    }

    /// Whether no step was seen to allow another after-state.
    pub fn is_certain(&self) -> bool {
        self.0.is_certain
    }

    /// The last step, and the run before it.
    pub fn last(&self) -> Option<(&Trail, &Step)> {
        self.0.last.as_ref().map(|(before, step)| (before, step))
    }

    /// The steps after the first `skipped`, in order.
    pub fn steps_after(&self, skipped: usize) -> Vec<&Step> {
        let links = std::iter::successors(self.last(), |(before, _)| before.last());
        let mut steps: Vec<&Step> = links.take(self.length() - skipped).map(|(_, step)| step).collect();
        steps.reverse();
        steps
    }
}

/// A long run would otherwise be dropped by recursion.
impl Drop for Link {
    fn drop(&mut self) {
        let mut last = self.last.take();
        while let Some(mut link) = last.and_then(|(before, _)| Arc::into_inner(before.0)) {
            last = link.last.take();
        }
    }
}
