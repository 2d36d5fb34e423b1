//! Finding the conjuncts at fault, in the branch of each disjunction that comes nearest to being true.

use zoracle_grammar::core::Term;
use zoracle_solver::Truth;

use crate::model::Role;
use crate::oracle::hidden::{Narrower, Settled};

/// The conjuncts of the nearest branch.
#[derive(Clone, Default)]
pub struct Blame {
    /// Those that cannot be true.
    pub faults: Vec<Term>,
    pub others: Vec<Term>,
    /// Where no branch's condition holds, the faults of all the nearest.
    pub alternatives: Vec<Term>,
}

impl Blame {
    /// Leaves in the frame the values that the nearest branch forces.
    pub fn of(narrower: &mut Narrower, term: &Term) -> Blame {
        let (mut blame, mut pending) = (Blame::default(), term.conjuncts());
        loop {
            let count = pending.len();
            pending.retain(|conjunct| {
                let settled = if narrower.branches(conjunct).is_some() {
                    Settled::Open
                } else {
                    narrower.settle(conjunct)
                };
                match settled {
                    Settled::True => blame.others.push(conjunct.clone()),
                    Settled::NotTrue => blame.faults.push(conjunct.clone()),
                    Settled::Open => {}
                }
                settled == Settled::Open
            });
            if pending.len() < count {
                continue;
            }
            if blame.faults.iter().any(|fault| is_guard(fault) && narrower.truth(fault) == Some(Truth::False))
            {
                blame.faults.retain(|fault| narrower.truth(fault) != Some(Truth::Undefined));
                break;
            }
            let choice =
                pending.iter().enumerate().find_map(|(at, term)| Some((at, narrower.branches(term)?)));
            let Some((at, branches)) = choice else { break };
            let disjunction = pending.remove(at);
            let nearest = Blame::nearest(narrower, &disjunction, &branches);
            blame.faults.extend(nearest.faults);
            blame.others.extend(nearest.others);
            blame.alternatives.extend(nearest.alternatives);
        }
        blame.others.extend(pending);
        blame
    }

    fn nearest(narrower: &mut Narrower, disjunction: &Term, branches: &[Term]) -> Blame {
        let start = narrower.snapshot();
        let tried = branches.iter().map(|branch| {
            narrower.restore(&start);
            (Blame::of(narrower, branch), narrower.snapshot())
        });
        let tried: Vec<_> = tried.collect();
        if tried.iter().filter(|(blame, _)| blame.faults.is_empty()).count() > 1 && is_guard(disjunction) {
            narrower.restore(&start);
            return Blame { others: vec![disjunction.clone()], ..Blame::default() };
        }
        let (blame, values) =
            tried.iter().min_by_key(|(blame, _)| blame.distance()).expect("there is a branch");
        narrower.restore(values);
        // No one of the alternatives in `x = a ∨ x = b` is more to blame than another.
        let is_plain =
            |(other, _): &(Blame, _)| other.others.is_empty() && other.distance() == blame.distance();
        if branches.len() > 1 && blame.faults.len() == 1 && tried.iter().all(is_plain) {
            return Blame { faults: vec![disjunction.clone()], ..Blame::default() };
        }
        let mut blame = blame.clone();
        let (guards, _) = blame.distance();
        if guards > 0 {
            let tied = tried.iter().filter(|(other, _)| other.distance().0 == guards);
            blame.alternatives =
                tied.flat_map(|(other, _)| [&other.faults, &other.alternatives]).flatten().cloned().collect();
        }
        blame
    }

    /// A branch whose condition is false is further off than one with any number of wrong results.
    pub fn distance(&self) -> (usize, usize) {
        let guards = self.faults.iter().filter(|fault| is_guard(fault)).count();
        (guards, self.faults.len() - guards)
    }
}

/// Whether a conjunct says nothing of results.
pub fn is_guard(conjunct: &Term) -> bool {
    !conjunct.free_vars().iter().any(|var| Role::of(var).is_result())
}
