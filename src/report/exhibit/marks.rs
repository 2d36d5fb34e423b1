//! What a suite or a log does to each conjunct of the spec.
//!
//! A row exercises the conjuncts of the branches that it takes. All the rows of a domain take the same
//! branches, so the domain's witness stands for them.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use indexmap::IndexMap;
use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use zoracle_grammar::core::{Binder, Kind, Op, Term, Type};
use zoracle_grammar::source::Span;
use zoracle_solver::eval::{Frame, Program};

use super::{Evidence, Survey, unsurveyed};
use crate::Model;
use crate::domains::{Domain, Domains, Status};
use crate::model::citations;

/// Where operations share a conjunct, the greatest of its marks counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Mark {
    /// Proved: no allowed call takes its branch.
    NeverTrue,
    Unexercised,
    /// Of a phrase that has some branches that are exercised, and some that are not.
    Partial,
    Exercised,
    Violated,
}

/// A conjunct that is known to occur, but not whether a row exercises it, has `None`.
pub type Marks = BTreeMap<Span, Option<Mark>>;

impl Mark {
    pub const ALL: [Mark; 5] =
        [Mark::Exercised, Mark::Partial, Mark::Unexercised, Mark::Violated, Mark::NeverTrue];

    pub fn words(self) -> &'static str {
        match self {
            Mark::NeverTrue => "never true",
            Mark::Unexercised => "never exercised",
            Mark::Partial => "partly exercised",
            Mark::Exercised => "exercised",
            Mark::Violated => "violated",
        }
    }

    /// The mark of a phrase whose parts have these.
    pub fn of_parts(parts: impl Iterator<Item = Option<Mark>>) -> Option<Mark> {
        match parts.minmax().into_option()? {
            (Some(Mark::NeverTrue | Mark::Unexercised), Some(Mark::Exercised)) => Some(Mark::Partial),
            (None, Some(Mark::NeverTrue)) => None,
            (_, greatest) => greatest,
        }
    }
}

pub(super) fn of(model: &Model, surveys: &[Survey], evidence: Option<&Evidence>) -> Marks {
    let mut found: Vec<_> =
        surveys.par_iter().flat_map_iter(|survey| exercised(model, survey, evidence)).collect();
    for schema in unsurveyed(model, surveys).iter().filter_map(|it| model.spec().schemas.get(&it.name)) {
        let branches = branches(model, &schema.predicate, &mut FxHashMap::default());
        found.extend(branches.values().flatten().map(|&span| (span, None)));
    }
    let mut marks = Marks::new();
    // A proof that one operation never takes a branch says nothing if another may.
    for (span, mark) in found.into_iter().sorted_by_key(|&(_, mark)| (mark != Some(Mark::NeverTrue), mark)) {
        marks.insert(span, mark);
    }
    let reasons = evidence.map_or(&[][..], |evidence| &evidence.violations);
    marks.extend(violated(model, reasons).into_iter().map(|span| (span, Some(Mark::Violated))));
    marks
}

fn exercised(model: &Model, survey: &Survey, evidence: Option<&Evidence>) -> Vec<(Span, Option<Mark>)> {
    let Survey { operation, domains, .. } = survey;
    let Some(schema) = model.spec().schemas.get(&operation.name) else { return Vec::new() };
    let is_met =
        |domain: &Domain| evidence.is_some_and(|it| it.usage(&operation.name, &domain.name).rows > 0);
    let (program, mut witnesses) = witnesses(model, domains);
    witnesses.sort_by_cached_key(|(domain, _)| !is_met(domain));
    // Where the solver has failed on a domain, it would spend as long to fail on each branch.
    let is_decided = domains.list.iter().all(|domain| !matches!(domain.status, Status::Unknown(_)));
    let mut session = model.session_among(operation, 1);
    let mut mark = |condition: &Term| {
        let test = program.predicate(condition);
        let taker = witnesses
            .iter_mut()
            .find_map(|(domain, frame)| (test.holds(frame) == Ok(true)).then_some(*domain));
        let mut is_dead = || is_decided && session.refutes(&[operation.body.clone(), condition.clone()]);
        match taker {
            Some(domain) if is_met(domain) => Some(Mark::Exercised),
            None if domains.is_dead() || is_dead() => Some(Mark::NeverTrue),
            _ => evidence.map(|_| Mark::Unexercised),
        }
    };
    let branches = branches(model, &schema.predicate, &mut FxHashMap::default());
    let marked = branches.iter().map(|(condition, spans)| (spans, mark(&model.theory.expand(condition))));
    marked.flat_map(|(spans, mark)| spans.iter().map(move |&span| (span, mark))).collect()
}

/// Each feasible domain, with its witness in a frame of the one program.
fn witnesses<'d>(model: &Model, domains: &'d Domains) -> (Program, Vec<(&'d Domain, Frame)>) {
    let found = domains.list.iter().filter_map(|domain| match &domain.status {
        Status::Feasible(witness) => Some((domain, witness)),
        _ => None,
    });
    let vars = found.clone().flat_map(|(_, witness)| witness.keys()).unique().cloned().collect_vec();
    let program = Program::new(&model.theory, &vars);
    let loaded = found.map(|(domain, witness)| {
        let mut frame = program.frame();
        vars.iter().enumerate().for_each(|(slot, var)| frame.assign(slot, witness.get(var).cloned()));
        (domain, frame)
    });
    let loaded = loaded.collect();
    (program, loaded)
}

/// The places of a predicate's conjuncts, under the condition on which a row that satisfies it takes their branch.
type Branches = IndexMap<Term, BTreeSet<Span>>;

fn branches(model: &Model, term: &Term, memo: &mut FxHashMap<usize, Rc<Branches>>) -> Rc<Branches> {
    if let Some(known) = memo.get(&term.id()) {
        return known.clone();
    }
    let mut found = Branches::new();
    if is_conjunct(term) {
        found.entry(Term::bool(true)).or_default().insert(term.span());
    }
    let is_opaque = matches!(
        term.kind(),
        Kind::Op(Op::Not | Op::Iff | Op::Holds, _) | Kind::Bind(Binder::Forall | Binder::Set, _)
    );
    for (position, child) in term.children().enumerate().filter(|_| !is_opaque) {
        let is_arm = matches!(term.as_op(), Some((Op::If, _))) && position > 0;
        let arm = is_arm.then(|| (Term::bool(true), BTreeSet::from([child.span()])));
        for (inner, spans) in
            branches(model, child, memo).iter().chain(arm.iter().map(|(inner, spans)| (inner, spans)))
        {
            // An invariant is never split, so one witness cannot stand for the rows on its cases.
            let condition =
                if model.is_context(term) { Term::bool(true) } else { condition(term, position, inner) };
            found.entry(condition).or_default().extend(spans);
        }
    }
    memo.entry(term.id()).or_insert(Rc::new(found)).clone()
}

/// Whether a term is marked in its own place. A labelled one stands at the name that refers to it.
fn is_conjunct(term: &Term) -> bool {
    let is_compound =
        matches!(term.kind(), Kind::Op(Op::And | Op::Or | Op::Implies, _) | Kind::Bind(Binder::Exists, _));
    *term.ty() == Type::Bool && (!is_compound || term.label().is_some() || term.as_bool().is_some())
}

/// When a row takes a branch of `parent`, which lies in the child at `position` under the condition `inner`.
fn condition(parent: &Term, position: usize, inner: &Term) -> Term {
    let with_inner = |term: &Term| Term::and([term.clone(), inner.clone()]);
    match parent.kind() {
        Kind::Op(Op::Or, branches) => with_inner(&branches[position]),
        Kind::Op(Op::If, parts) if position == 1 => with_inner(&parts[0]),
        Kind::Op(Op::If, parts) if position == 2 => with_inner(&parts[0].negated()),
        Kind::Op(Op::Implies, sides) => with_inner(&sides[0]),
        Kind::Bind(_, scope) if inner.as_bool().is_none() => {
            Term::bind(Binder::Exists, scope.vars.clone(), scope.guard.clone(), with_inner(&scope.body))
        }
        _ => inner.clone(),
    }
}

/// The places of the terms that these reasons quote.
fn violated(model: &Model, reasons: &[String]) -> BTreeSet<Span> {
    let spec = model.spec();
    let cited = reasons.iter().flat_map(|reason| {
        citations(reason).filter_map(move |(range, citation)| {
            let place = (citation.source(&spec.sources)?.name.as_str(), citation.line);
            Some((place, reason[..range.start].trim_end()))
        })
    });
    let cited = cited.unique().into_group_map();
    let mut candidates = FxHashMap::<_, BTreeSet<_>>::default();
    let (mut pending, mut seen) =
        (spec.schemas.values().map(|schema| &schema.predicate).collect_vec(), FxHashSet::default());
    pending.extend(&spec.axioms);
    while let Some(term) = pending.pop().filter(|_| !cited.is_empty()) {
        pending.extend(term.children().filter(|child| seen.insert(child.id())));
        let place = spec.sources.place(term.span()).map(|place| (place.file, place.line));
        if let Some(place) = place.filter(|place| cited.contains_key(place)) {
            let text = model.theory.expand(term).display(spec).to_string();
            candidates.entry(place).or_default().insert((text, term.span()));
        }
    }
    let quoted = |(place, terms): (_, &BTreeSet<(String, Span)>)| {
        let longest = |quote: &&str| {
            terms.iter().filter(|(text, _)| quote.ends_with(text)).max_set_by_key(|(text, _)| text.len())
        };
        cited[place].iter().flat_map(longest).map(|&(_, span)| span).collect_vec()
    };
    candidates.iter().flat_map(quoted).collect()
}
