//! `boundary`: on and next to each edge, far from it, and collections that are empty, single or full.

use zoracle_grammar::core::{Op, Shape, Term, Type};

use super::sites::Site;
use super::wishes::changes;
use super::{Aim, Partition, Subject};
use crate::domains::terms::{compare, constants, differs, empty, is_ordering, plus};

/// An integer from here up shows the errors of rate and scale that small ones round away.
const FAR: i64 = 100;

pub(super) fn boundary(subject: &Subject) -> Vec<Partition> {
    let around = |site: &Site, (value, edge): (Term, Term), most: Option<usize>| -> Partition {
        let aims = [0, -1, 1].map(|step| subject.aim_at(site, value.equals(&plus(&edge, step))));
        aims.map(|aim| Aim { most, ..aim }).into()
    };
    let own = subject
        .sites
        .iter()
        .flat_map(|site| edges(&site.term, true).into_iter().map(move |edge| around(site, edge, None)));
    let stated =
        subject.context.iter().filter(|site| !declares_a_call(subject, &site.term)).flat_map(|site| {
            let most = is_structural(site).then_some(2);
            edges(&site.term, false).into_iter().map(move |edge| around(site, edge, most))
        });
    let sizes = subject.operands.iter().map(|site| {
        extremes(subject, &site.term).into_iter().map(|extreme| subject.aim_at(site, extreme)).collect()
    });
    let integers = subject
        .operands
        .iter()
        .filter(|site| *site.term.ty() == Type::Int && !is_a_size(subject, &site.term));
    let far = integers.map(|site| {
        vec![Aim {
            optional: true,
            ..subject.aim_at(site, compare(&site.term, Op::GreaterEq, &Term::int(FAR)))
        }]
    });
    own.chain(stated).chain(sizes).chain(far).chain(spared(subject)).collect()
}

/// A collection that may change stays as it is while another variable changes. Other rows change all they can.
fn spared(subject: &Subject) -> Vec<Partition> {
    let changes = changes(subject);
    let spare = |change: &Term| {
        let (_, [before, after]) = change.as_op()? else { return None };
        let others = changes.iter().filter(|other| *other != change).cloned();
        let stays = [after.equals(before), differs(before, &empty(before.ty())), Term::or(others)];
        let text = format!("{} is spared", before.as_var()?.name);
        Some(vec![Aim { most: Some(1), optional: true, ..Aim::new(text, Term::and(stays)) }])
    };
    let of_collection = |change: &&Term| change.children().all(|side| side.ty().element().is_some());
    changes.iter().filter(|_| changes.len() > 1).filter(of_collection).filter_map(spare).collect()
}

/// Whether an invariant's edge is one of a collection. Rows at a capacity are large, so few will do.
fn is_structural(site: &Site) -> bool {
    !site.bound.is_empty()
        || site.term.subterms().iter().any(|term| matches!(term.as_op(), Some((Op::Card, _))))
}

/// Whether it only gives the type of a recursive function's result, whose ends it takes induction to rule out.
fn declares_a_call(subject: &Subject, fact: &Term) -> bool {
    let is_recursive = |var| subject.model.theory.recursive(var).is_some();
    matches!(fact.as_op(), Some((Op::In, _))) && fact.free_vars().iter().any(is_recursive)
}

/// Whether an integer ends a range or feeds a recursion, so that a large one makes a large problem.
fn is_a_size(subject: &Subject, value: &Term) -> bool {
    let is_recursive =
        |term: &Term| term.as_var().is_some_and(|var| subject.model.theory.recursive(var).is_some());
    let grows_with = |term: &Term| match term.as_op() {
        Some((Op::Range | Op::Iterate, _)) => true,
        Some((Op::Apply, [function, _])) => is_recursive(function),
        _ => false,
    };
    let mut sites = subject.sites.iter().chain(&subject.context);
    sites.any(|site| grows_with(&site.term) && site.term.mentions_any(value.free_vars()))
}

/// The pairs of a value and an edge that a predicate compares.
fn edges(predicate: &Term, with_equations: bool) -> Vec<(Term, Term)> {
    let Some((op, [left, right])) = predicate.as_op() else { return Vec::new() };
    if *left.ty() != Type::Int {
        return Vec::new();
    }
    let edges = match op {
        Op::In | Op::NotIn => ends(right),
        Op::Eq | Op::NotEq if with_equations => vec![right.clone()],
        _ if is_ordering(op) => vec![right.clone()],
        _ => Vec::new(),
    };
    let is_fixed = left.free_vars().iter().all(|var| var.is_global());
    edges.into_iter().map(|edge| if is_fixed { (edge, left.clone()) } else { (left.clone(), edge) }).collect()
}

/// The lower end of a set of integers, and its upper end if it has one.
pub(super) fn ends(set: &Term) -> Vec<Term> {
    match set.as_op() {
        Some((Op::Nat, _)) => vec![Term::int(0)],
        Some((Op::Nat1, _)) => vec![Term::int(1)],
        Some((Op::Range, ends)) => ends.to_vec(),
        _ => Vec::new(),
    }
}

fn extremes(subject: &Subject, value: &Term) -> Vec<Term> {
    match value.ty() {
        Type::Int => vec![value.equals(&Term::int(0)), compare(value, Op::Less, &Term::int(-1))],
        Type::Set(element) if !subject.is_total(value) => {
            let is_sequence = matches!(subject.shape(value), Some(Shape::Sequence(_)));
            let none =
                if is_sequence { Term::op(Op::Seq, [], value.ty().clone()) } else { empty(value.ty()) };
            let mut sizes = vec![value.equals(&none), value.card().equals(&Term::int(1))];
            if constants(subject.model.spec(), element).len() > 1 {
                sizes.push(value.equals(&Term::carrier(Type::clone(element))));
            }
            sizes
        }
        _ => Vec::new(),
    }
}
