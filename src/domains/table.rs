//! Zhang's test-case table: for each domain, its condition and its expected result.

use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde::Serialize;
use zoracle_grammar::core::{Op, Term};
use zoracle_solver::Session;

use super::outline::irredundant;
use super::patterns::{name_parts, with_constructors};
use super::terms::{mentions_results, not_true};
use super::{Domain, Domains, Facts, Outline, Status};
use crate::Model;
use crate::model::Operation;

/// This many domains share their solver sessions.
const CHUNK: usize = 64;

/// A line of the table.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Entry {
    pub op: String,
    pub domain: String,
    pub status: &'static str,
    /// What holds of the before-state and inputs.
    pub condition: String,
    pub result: String,
    /// The clashing conjuncts of an infeasible domain, or what stopped an unknown one.
    pub reason: String,
}

pub fn table(model: &Model, operation: &Operation, domains: &Domains) -> Vec<Entry> {
    let allowance = model.allowance() / (2 * domains.list.len().div_ceil(CHUNK).max(1)) as u64;
    let entries = |chunk: &[Domain]| {
        let mut writer = Writer {
            model,
            operation,
            session: model.session(operation).within(allowance),
            before: Outline::session_before(model, operation, |_| true).within(allowance),
            reasons: FxHashMap::default(),
        };
        chunk.iter().map(|domain| writer.entry(domain)).collect_vec()
    };
    domains.list.par_chunks(CHUNK).flat_map_iter(entries).collect()
}

struct Writer<'a> {
    model: &'a Model,
    operation: &'a Operation,
    session: Session,
    before: Session,
    reasons: FxHashMap<Vec<Term>, String>,
}

impl Writer<'_> {
    fn entry(&mut self, domain: &Domain) -> Entry {
        let (conditions, mut results, reason) = match &domain.status {
            Status::Infeasible(core) => (self.written(&domain.literals), Vec::new(), self.reason(core)),
            Status::Feasible(_) => {
                let outline = Outline::of(self.model, self.operation, &domain.literals);
                let implicit = outline.implicit_conditions(self.model, &mut self.before);
                let is_negative = |condition: &Term| matches!(condition.as_op(), Some((Op::Not, _)));
                let conditions = tidied([outline.conditions.clone(), implicit].concat());
                (
                    irredundant(&mut self.before, &[], conditions, is_negative),
                    results(&outline),
                    String::new(),
                )
            }
            Status::Unknown(reason) => {
                let outline = Outline::of(self.model, self.operation, &domain.literals);
                (outline.conditions.clone(), results(&outline), reason.clone())
            }
        };
        let mut conditions = self.without_known_parts(with_constructors(&self.model.theory, &conditions));
        name_parts(&self.operation.vars(), &mut conditions, &mut results);
        let result =
            if matches!(domain.status, Status::Infeasible(_)) { String::new() } else { self.text(results) };
        Entry {
            op: self.operation.name.to_string(),
            domain: domain.name.clone(),
            status: domain.status.word(),
            condition: self.text(conditions.iter().map(plainly_denied).collect()),
            result,
            reason,
        }
    }

    /// What the literals themselves say of the before-state and inputs.
    fn written(&self, literals: &[Term]) -> Vec<Term> {
        let is_shown =
            |literal: &&Term| !self.model.is_context(literal) && !mentions_results(self.operation, literal);
        literals.iter().filter(is_shown).cloned().collect()
    }

    /// `p ∧ ¬ holds(p ∧ q)  →  p ∧ ¬ holds q`, and likewise where `p` is in the context.
    fn without_known_parts(&self, conditions: Vec<Term>) -> Vec<Term> {
        let facts = Facts::of(&self.operation.context).with(&conditions);
        let shortened = |condition: &Term| {
            let denied = denied_by(condition)?.conjuncts();
            let open = denied.iter().filter(|part| !facts.include(part)).unique().cloned().collect_vec();
            (1..denied.len()).contains(&open.len()).then(|| not_true(&Term::and(open)))
        };
        conditions
            .iter()
            .map(|condition| shortened(condition).unwrap_or_else(|| condition.clone()))
            .unique()
            .collect()
    }

    fn reason(&mut self, core: &[Term]) -> String {
        let explain =
            || self.session.explain(core).iter().map(|conjunct| self.model.cite(conjunct)).join("; ");
        self.reasons.entry(core.to_vec()).or_insert_with(explain).clone()
    }

    fn text(&self, conjuncts: Vec<Term>) -> String {
        Term::and(conjuncts).display(self.model.spec()).to_string()
    }
}

fn results(outline: &Outline) -> Vec<Term> {
    let equations = outline.definitions.iter().map(|(var, value)| Term::var(var).equals(value));
    equations.chain(outline.constraints.iter().cloned()).collect()
}

/// The predicate of which a condition says that it is not true.
fn denied_by(condition: &Term) -> Option<&Term> {
    let (Op::Not, [inner]) = condition.as_op()? else { return None };
    match inner.as_op() {
        Some((Op::Holds, [held])) => Some(held),
        _ => inner.is_total().then_some(inner),
    }
}

/// The condition without a `holds` that it no longer needs.
fn plainly_denied(condition: &Term) -> Term {
    denied_by(condition).map_or_else(|| condition.clone(), not_true)
}

/// The same conditions with `a ≥ b ∧ a ≠ b` written `a > b`, `a ≥ b ∧ a ≤ b` written `a = b`, and
/// without those that another implies.
pub fn tidied(conditions: Vec<Term>) -> Vec<Term> {
    let facts = Facts::of(&conditions);
    let is_pinned = |left: &Term, right: &Term| {
        [Op::LessEq, Op::GreaterEq]
            .iter()
            .all(|&op| facts.entail(&Term::pred(op, [left.clone(), right.clone()])))
    };
    let sharpened = |condition: &Term| match condition.as_op() {
        Some((op @ (Op::LessEq | Op::GreaterEq), [left, right])) if facts.refute(&left.equals(right)) => {
            Term::pred(if op == Op::LessEq { Op::Less } else { Op::Greater }, [left.clone(), right.clone()])
        }
        Some((Op::LessEq | Op::GreaterEq, [left, right])) if is_pinned(left, right) => left.equals(right),
        _ => condition.clone(),
    };
    let mut kept = conditions.iter().map(sharpened).collect_vec();
    for index in (0..kept.len()).rev() {
        let condition = kept.remove(index);
        if !Facts::of(&kept).entail(&condition) {
            kept.insert(index, condition);
        }
    }
    kept
}
