//! Where another schema breaks an operation, after Hierons and Harman.
//!
//! The other schema, a program's logic or a new version, *conforms* on a domain if it has a result
//! for every call there and the operation allows each result that it has.

mod import;
mod slice;

use std::fmt;

use itertools::Itertools;
use rayon::prelude::*;
use serde::Serialize;
use zoracle_grammar::core::{Term, Var};
use zoracle_solver::simplify::assumed;
use zoracle_solver::{Assignment, Outcome, Session};

pub use self::import::import;
use crate::domains::terms::mentions_results;
use crate::domains::{self, Domain, Outline, SplitOptions, Status};
use crate::model::Operation;
use crate::{Error, Model, Result};

#[derive(Clone, Debug, Serialize)]
pub struct Comparison {
    pub op: String,
    pub other: String,
    /// The operation's domains that are not proved empty.
    pub domains: Vec<Compared>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Compared {
    pub domain: String,
    pub condition: String,
    /// The other schema, simplified under the condition.
    pub slice: String,
    pub verdict: Verdict,
    /// The domain split by the other schema's own conditions, unless it conforms on the whole.
    pub parts: Vec<Part>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Part {
    pub condition: String,
    pub verdict: Verdict,
    /// A counterexample, or why it is undecided.
    pub reason: String,
}

/// A worse verdict is greater.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    Conforms,
    Unknown,
    Faulty,
}

/// Fails where the two give one name different types.
pub fn compare(
    model: &Model,
    operation: &Operation,
    other: &Operation,
    options: &SplitOptions,
) -> Result<Comparison> {
    check_signatures(operation, other)?;
    let (ours, theirs) =
        rayon::join(|| possible(model, operation, options), || possible(model, other, options));
    let compared =
        ours.par_iter().map(|domain| Comparer::new(model, operation, other, domain).compare(&theirs));
    Ok(Comparison {
        op: operation.name.to_string(),
        other: other.name.to_string(),
        domains: compared.collect(),
    })
}

/// The condition of each of the other schema's domains, over the operation's before-state and inputs.
pub fn conditions(
    model: &Model,
    operation: &Operation,
    other: &Operation,
    options: &SplitOptions,
) -> Result<Vec<Term>> {
    check_signatures(operation, other)?;
    let shared = operation.vars();
    let hidden = other
        .variables
        .iter()
        .filter(|v| v.role.is_result() || !(shared.contains(&v.var) || v.var.is_global()));
    let hidden = hidden.map(|variable| &variable.var).collect_vec();
    let condition = |domain: &Domain| {
        let whole = Term::and(other.context.iter().chain(&domain.literals).cloned());
        let own = assumed(&model.theory, &whole.hiding(hidden.iter().copied()));
        own.filter_conjuncts(&|conjunct| !operation.context.contains(conjunct))
    };
    Ok(possible(model, other, options).iter().map(condition).collect())
}

fn possible(model: &Model, operation: &Operation, options: &SplitOptions) -> Vec<Domain> {
    let mut list = domains::split(model, operation, options).list;
    list.retain(|domain| !matches!(domain.status, Status::Infeasible(_)));
    list
}

fn check_signatures(operation: &Operation, other: &Operation) -> Result<()> {
    let pairs = operation.vars().into_iter().cartesian_product(other.vars());
    let mut namesakes =
        pairs.filter(|(ours, theirs)| ours.name == theirs.name && !ours.is_global()).peekable();
    let (op, other) = (&operation.name, &other.name);
    if namesakes.peek().is_none() {
        return Err(Error::Input(format!("{op} and {other} have no variable in common")));
    }
    match namesakes.find(|(ours, theirs)| ours.ty != theirs.ty) {
        Some((ours, theirs)) => Err(Error::Input(format!(
            "`{}` is of type {} in {op} but {} in {other}",
            ours.name, ours.ty, theirs.ty
        ))),
        None => Ok(()),
    }
}

/// Works on one domain. The results that the operation expects are the twins of the other schema's.
struct Comparer<'a> {
    model: &'a Model,
    operation: &'a Operation,
    other: &'a Operation,
    domain: &'a Domain,
    session: Session,
}

impl<'a> Comparer<'a> {
    fn new(model: &'a Model, operation: &'a Operation, other: &'a Operation, domain: &'a Domain) -> Self {
        let twins = operation.twins();
        let inside = operation
            .context
            .iter()
            .chain(&domain.literals)
            .map(|term| term.substitute(&twins))
            .collect_vec();
        let vars =
            operation.variables.iter().map(|v| if v.role.is_result() { v.var.twin() } else { v.var.clone() });
        let session = Session::new(&model.theory, &vars.collect::<Vec<Var>>(), &inside, &model.solver);
        Comparer { model, operation, other, domain, session: session.within(model.allowance()) }
    }

    fn compare(mut self, theirs: &[Domain]) -> Compared {
        let conditions = Outline::of(self.model, self.operation, &self.domain.literals).conditions;
        let slice = slice::conditioned(self.model, self.other, &mut self.session);
        let whole = self.part(&conditions, &[self.other.predicate()]);
        let mut parts = Vec::new();
        if whole.as_ref().is_some_and(|part| part.verdict != Verdict::Conforms) {
            for domain in theirs {
                let own = Outline::of(self.model, self.other, &domain.literals).conditions;
                let literals = [&self.other.context[..], &domain.literals].concat();
                parts.extend(self.part(&[conditions.clone(), own].concat(), &literals));
            }
            // Past the limit on domains, theirs need not hold the fault that the whole has.
            parts.extend(
                whole.filter(|whole| whole.verdict == Verdict::Faulty && worst(&parts) != Verdict::Faulty),
            );
        }
        parts.extend(self.gap());
        let (condition, slice) = (self.text(conditions), slice.display(self.model.spec()).to_string());
        Compared { domain: self.domain.name.clone(), condition, slice, verdict: worst(&parts), parts }
    }

    /// The verdict on the other schema's results where its `literals` hold, unless they never do.
    fn part(&mut self, conditions: &[Term], literals: &[Term]) -> Option<Part> {
        if let Outcome::Impossible(_) = self.session.decide(literals) {
            return None;
        }
        let forbidden = [literals, &[self.operation.predicate().not_true()]].concat();
        let (verdict, reason) = self.judge(&forbidden, true);
        Some(Part { condition: self.text(conditions.to_vec()), verdict, reason })
    }

    /// The calls for which the other schema has no result, if there may be any.
    fn gap(&mut self) -> Option<Part> {
        let shared = self.operation.vars();
        let own = self
            .other
            .variables
            .iter()
            .map(|v| &v.var)
            .filter(|var| !shared.contains(var) && !var.is_global());
        let (verdict, reason) = self.judge(&[self.other.precondition().hiding(own).not_true()], false);
        let condition = format!("outside the precondition of {}", self.other.name);
        (verdict != Verdict::Conforms).then_some(Part { condition, verdict, reason })
    }

    fn judge(&mut self, fault: &[Term], has_result: bool) -> (Verdict, String) {
        match self.session.witness(fault, &[]) {
            Outcome::Impossible(_) => (Verdict::Conforms, String::new()),
            Outcome::Unknown(reason) => (Verdict::Unknown, reason),
            Outcome::Witness(values) => (Verdict::Faulty, self.counterexample(&values, has_result)),
        }
    }

    fn counterexample(&self, values: &Assignment, has_result: bool) -> String {
        let (results, call): (Vec<_>, Vec<_>) =
            self.operation.variables.iter().partition(|v| v.role.is_result());
        let expected: Assignment = results
            .iter()
            .filter_map(|v| Some((v.var.clone(), values.get(&v.var.twin())?.clone())))
            .collect();
        let wrong = results.into_iter().filter(|v| !has_result || values.get(&v.var) != expected.get(&v.var));
        let got = if has_result { self.model.example(wrong.clone(), values) } else { "no result".into() };
        let (call, allowed) = (self.model.example(call, values), self.model.example(wrong, &expected));
        format!("{call}: {} gives {got}, where {} allows {allowed}", self.other.name, self.operation.name)
    }

    fn text(&self, conditions: Vec<Term>) -> String {
        let conditions =
            conditions.into_iter().filter(|term| !mentions_results(self.other, term)).unique().collect();
        Term::and(domains::tidied(conditions)).display(self.model.spec()).to_string()
    }
}

fn worst(parts: &[Part]) -> Verdict {
    parts.iter().map(|part| part.verdict).max().unwrap_or(Verdict::Conforms)
}

impl Comparison {
    pub fn count(&self, verdict: Verdict) -> usize {
        self.domains.iter().filter(|domain| domain.verdict == verdict).count()
    }
}

impl fmt::Display for Comparison {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for Compared { domain, condition, slice, verdict, parts } in &self.domains {
            writeln!(f, "{verdict}: {domain}\n  where  {condition}\n  {} is  {slice}", self.other)?;
            for Part { condition, verdict, reason } in parts {
                writeln!(f, "  {verdict} on  {condition}")?;
                if !reason.is_empty() {
                    writeln!(f, "    {reason}")?;
                }
            }
        }
        let [conforms, faulty, unknown] =
            [Verdict::Conforms, Verdict::Faulty, Verdict::Unknown].map(|v| self.count(v));
        writeln!(
            f,
            "{} against {}: {conforms} domains conform, {faulty} faulty, {unknown} unknown",
            self.other, self.op
        )
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Verdict::Conforms => "conforms",
            Verdict::Unknown => "unknown",
            Verdict::Faulty => "faulty",
        })
    }
}
