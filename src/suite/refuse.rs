//! Finding calls that lie just outside the precondition.

use itertools::Itertools;
use rustc_hash::FxHashSet;
use zoracle_grammar::core::Term;
use zoracle_solver::simplify::assumed;
use zoracle_solver::{Outcome, Session};

use super::ground::Problem;
use super::{Attainment, Row, Tests};
use crate::domains::terms::mentions_results;
use crate::domains::{Facts, Outline};
use crate::model::Role;
use crate::tactics::{self, Goal, Refusal};

/// A row for each way to break a condition, from the first domain in which that gets the call refused.
pub(super) fn refuse(problem: &Problem) -> Tests {
    let Problem { model, operation, domains, .. } = *problem;
    let inputs = operation.with_role(Role::Input).map(|variable| &variable.var).collect_vec();
    let mut session =
        Outline::session_before(model, operation, |fact| !fact.mentions_any(inputs.iter().copied()))
            .within(model.allowance());
    let outside = assumed(&model.theory, &operation.precondition()).not_true();
    let (mut tests, mut met) = (Tests::default(), FxHashSet::default());
    for refusal in tactics::refusals(model, operation, domains) {
        if met.contains(&refusal.text) {
            continue;
        }
        let attainment = match attempt(problem, &mut session, &refusal, &outside) {
            Outcome::Witness(values) => {
                met.insert(refusal.text.clone());
                tests.rows.push(Row { domain: None, values });
                Attainment::Met(tests.rows.len() - 1)
            }
            Outcome::Impossible(_) => Attainment::Infeasible,
            Outcome::Unknown(reason) => Attainment::Unknown(reason),
        };
        let Refusal { text, domain, literals, .. } = refusal;
        tests.goals.push((Goal { tactic: "invalid", text, domain, literals, optional: false }, attainment));
    }
    tests
}

/// Breaks the condition and keeps as many others as can be. If every such call is allowed, then the
/// condition only tells two domains apart, and no further one is broken to force a refusal.
fn attempt(problem: &Problem, session: &mut Session, refusal: &Refusal, outside: &Term) -> Outcome {
    let domain = &problem.domains.list[refusal.domain];
    let mut literals = [&refusal.literals, problem.pins].concat();
    let facts = Facts::of(&literals);
    let mut telling = problem.telling(domain);
    telling.retain(|wish| !mentions_results(problem.operation, wish) && !facts.refute(wish));
    telling.extend(problem.preferred(&facts.with(&refusal.wishes), domain, &refusal.text));
    let outside = std::slice::from_ref(outside);
    match session.witness(&literals, &[refusal.wishes.as_slice(), &telling].concat()) {
        Outcome::Witness(values) if !session.is_met(outside, &values) => {
            let kept =
                refusal.wishes.iter().filter(|wish| session.is_met(std::slice::from_ref(wish), &values));
            literals.extend(kept.chain(outside).cloned());
            session.witness(&literals, &telling)
        }
        outcome => outcome,
    }
}
