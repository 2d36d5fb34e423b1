//! Splits a disjunction whose cases define a collection, so that the collection is computed in each.
//! An unknown one, which has a fixed structure, can seldom equal a large one that has been changed.

use itertools::Itertools;
use zoracle_grammar::core::Term;

use super::portfolio::{Goal, Stage, Verdict};
use super::reduce::Reduced;
use super::{Question, Session};

pub(super) const MOST_SPLITS: usize = 2;
const MOST_CASES: usize = 4;

impl Session {
    /// The verdict on the whole question, if the cheap engines give none and its cases do.
    pub(super) fn by_cases(&mut self, question: &Question, reduced: &Reduced, goal: Goal) -> Option<Verdict> {
        let splits_left = question.splits_left.checked_sub(1)?;
        let (cases, origins) = reduced.facts.iter().find_map(|(fact, origins)| {
            let cases = self.reducer.propagator.cases(fact);
            (cases.len() <= MOST_CASES && cases.iter().any(defines_a_collection)).then_some((cases, origins))
        })?;
        if !matches!(self.solve_groups(question, reduced, goal, &Stage::ALL[..2]), Verdict::Unknown(_)) {
            return None;
        }
        let (mut core, mut reason) = (origins.to_vec(), None);
        for case in cases.iter().sorted_by_key(|case| !defines_a_collection(case)) {
            let mut narrowed = Question { splits_left, ..question.clone() };
            narrowed.conjuncts.push(case.clone());
            match self.solve(&narrowed, goal) {
                Verdict::Impossible(part) => {
                    core.extend(part.into_iter().filter(|&at| at < question.conjuncts.len()))
                }
                Verdict::Unknown(why) => reason = reason.or(Some(why)),
                witness => return Some(witness),
            }
        }
        Some(reason.map_or_else(
            || Verdict::Impossible(core.into_iter().sorted().dedup().collect()),
            Verdict::Unknown,
        ))
    }
}

fn defines_a_collection(case: &Term) -> bool {
    let conjuncts = case.conjuncts();
    let mut definitions = conjuncts.iter().flat_map(Term::definitions);
    definitions.any(|(var, value)| var.ty.element().is_some() && !value.free_vars().is_empty())
}
