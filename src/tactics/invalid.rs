//! `--invalid`: calls that break one condition of the precondition, as narrowly as they can.

use itertools::Itertools;
use zoracle_grammar::core::{Binder, Kind, Label, Op, Scope, Term, Type};
use zoracle_solver::simplify::{assumed, simplify};

use super::boundary::ends;
use crate::Model;
use crate::domains::terms::{compare, constants, differs, is_ordering, not_true, plus};
use crate::domains::{Domains, Outline};
use crate::model::{Operation, Role};

/// A call that should be refused. Its terms are over the constants, the before-state and the inputs.
#[derive(Clone, Debug)]
pub struct Refusal {
    /// How the condition is broken.
    pub text: String,
    /// The index of the domain whose condition it is.
    pub domain: usize,
    pub literals: Vec<Term>,
    /// The domain's other conditions, and then being just past the edge.
    pub wishes: Vec<Term>,
}

/// The ways to break each condition of each feasible domain. The state's invariant is left to the caller.
pub fn refusals(model: &Model, operation: &Operation, domains: &Domains) -> Vec<Refusal> {
    let inputs = operation.with_role(Role::Input).map(|variable| variable.var.clone()).collect_vec();
    let context = operation.context.iter().flat_map(Term::conjuncts);
    let declared =
        context.filter(|fact| fact.mentions_any(&inputs) && !fact.mentions_any(operation.results()));
    let declared = declared.collect_vec();
    let mut before = Outline::session_before(model, operation, |_| true);
    let mut found = Vec::new();
    for (domain, literals) in domains.feasible().map(|(index, domain)| (index, &domain.literals)) {
        let outline = Outline::of(model, operation, literals);
        let implicit = outline.implicit_conditions(model, &mut before);
        let all = declared.iter().chain(&outline.conditions).chain(&implicit).cloned();
        let (typing, conditions): (Vec<_>, Vec<_>) = all.partition(is_typing);
        let conditions = conditions
            .iter()
            .flat_map(|term| assumed(&model.theory, term).conjuncts())
            .unique()
            .collect_vec();
        for condition in &conditions {
            let others = conditions.iter().filter(|other| *other != condition).cloned().collect_vec();
            found.extend(breaches(model, condition).into_iter().map(|breach| Refusal {
                text: breach.shown.display(model.spec()).to_string(),
                domain,
                literals: typing.iter().cloned().chain([breach.predicate]).collect(),
                wishes: [others.clone(), breach.wishes].concat(),
            }));
        }
    }
    found
}

/// Whether a condition gives an input a form that an implementation's types would fix.
fn is_typing(condition: &Term) -> bool {
    condition.label() == Some(&Label::Declaration)
        && matches!(condition.as_op(), Some((Op::In, [member, _])) if member.as_var().is_some() && member.ty().element().is_some())
}

struct Breach {
    predicate: Term,
    shown: Term,
    wishes: Vec<Term>,
}

impl Breach {
    fn of(predicate: Term) -> Breach {
        Breach { shown: predicate.clone(), predicate, wishes: Vec::new() }
    }

    /// `value` on the wrong side of `edge`, by one if it can be.
    fn past(value: &Term, op: Op, edge: &Term) -> Breach {
        let step = match op {
            Op::Less => -1,
            Op::Greater => 1,
            _ => 0,
        };
        Breach { wishes: vec![value.equals(&plus(edge, step))], ..Breach::of(compare(value, op, edge)) }
    }
}

fn breaches(model: &Model, condition: &Term) -> Vec<Breach> {
    let contrary = condition.opposite();
    let sides = [Op::Less, Op::Greater];
    match (condition.kind(), contrary.as_op()) {
        (Kind::Op(Op::And, _), _) => {
            condition.conjuncts().iter().flat_map(|part| breaches(model, part)).collect()
        }
        (Kind::Bind(Binder::Forall, scope), _) => universal(model, scope),
        (_, Some((op, [left, right]))) if is_ordering(op) => vec![Breach::past(left, op, right)],
        (_, Some((Op::NotEq, [left, right]))) if *left.ty() == Type::Int => {
            sides.map(|side| Breach::past(left, side, right)).into()
        }
        (_, Some((Op::NotIn, [member, set]))) if let ends @ [_, ..] = ends(set).as_slice() => {
            ends.iter().zip(sides).map(|(end, side)| Breach::past(member, side, end)).collect()
        }
        (_, Some((Op::In, [member, set]))) if let Some((Op::Union, parts)) = set.as_op() => {
            parts.iter().flat_map(|part| breaches(model, &compare(member, Op::NotIn, part))).collect()
        }
        _ => vec![Breach { shown: contrary, ..Breach::of(not_true(condition)) }],
    }
}

/// Breaks a ∀ at each constant of its variable's type in turn, or else at some value.
fn universal(model: &Model, scope: &Scope) -> Vec<Breach> {
    let somewhere =
        |predicate: &Term| Term::and([scope.guard.clone(), predicate.clone()]).hiding(&scope.vars);
    let inner = breaches(model, &scope.body);
    let (var, values) = (&scope.vars[0], constants(model.spec(), &scope.vars[0].ty));
    if scope.vars.len() > 1 || values.is_empty() {
        let lifted = |breach: &Breach| Breach {
            wishes: breach.wishes.iter().map(somewhere).collect(),
            ..Breach::of(somewhere(&breach.predicate))
        };
        return inner.iter().map(lifted).collect();
    }
    let at_value = |(value, breach): (&Term, &Breach)| {
        let at = |term: &Term| simplify(&model.theory, &term.replace(var, value));
        let elsewhere = Term::and([scope.guard.clone(), differs(&Term::var(var), value)]);
        let others = Term::bind(Binder::Forall, scope.vars.clone(), elsewhere, scope.body.clone());
        Breach {
            predicate: Term::and([at(&scope.guard), at(&breach.predicate)]),
            shown: at(&breach.shown),
            wishes: [others].into_iter().chain(breach.wishes.iter().map(at)).collect(),
        }
    };
    values.iter().cartesian_product(&inner).map(at_value).collect()
}
