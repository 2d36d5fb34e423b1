//! Breaking a fact about a known collection into facts about its elements.
//!
//! `{a ↦ 3, b ↦ 5} ∈ X ⇸ 0..max` becomes `3 ≤ max` and `5 ≤ max`. A long log repeats the small
//! facts, though it never repeats the large one.

use std::ops::ControlFlow;

use itertools::Itertools;
use zoracle_grammar::core::{Arrow, Binder, Kind, Op, Scope, Substitution, Term, Var};
use zoracle_solver::Theory;
use zoracle_solver::eval::{Coverage, Program};
use zoracle_solver::simplify::assumed;

/// A `∀` with more instances stays as it is.
const MAX_INSTANCES: usize = 4096;

/// Simplified facts that together are true exactly where this one is.
pub fn spread(theory: &Theory, fact: &Term) -> Vec<Term> {
    let conjuncts = assumed(theory, fact).conjuncts().into_iter();
    let spread = conjuncts.flat_map(|conjunct| match parts(theory, &conjunct) {
        Some(parts) => {
            parts.into_iter().unique().flat_map(|part| spread(theory, &part.at(conjunct.span()))).collect()
        }
        None => vec![conjunct],
    });
    spread.collect()
}

fn parts(theory: &Theory, fact: &Term) -> Option<Vec<Term>> {
    match fact.kind() {
        Kind::Op(Op::In, args) if let Some(parts) = totality(&args[0], &args[1]) => Some(parts),
        _ if fact.free_vars().is_empty() => None,
        Kind::Op(Op::In, args) => membership(&args[0], &args[1]),
        Kind::Op(Op::SubsetEq, args) if args[1].is_total() => Some(each_in(elements(&args[0])?, &args[1])),
        Kind::Bind(Binder::Forall, scope) => instances(theory, scope),
        _ => None,
    }
}

/// A function that is listed, and total on a given set, lists that set.
fn totality(function: &Term, set: &Term) -> Option<Vec<Term>> {
    let (Op::Arrow(Arrow::TotalFunction), sides @ [from, _]) = set.as_op()? else { return None };
    let (Op::Carrier, _) = from.as_op()? else { return None };
    let key =
        |pair: &Term| pair.as_op().filter(|(op, _)| *op == Op::Tuple).map(|(_, sides)| sides[0].clone());
    let keys = elements(function)?.iter().map(key).collect::<Option<Vec<_>>>()?;
    let partial = set.with_kind(Kind::Op(Op::Arrow(Arrow::PartialFunction), sides.to_vec()));
    Some(vec![from.equals(&Term::set(keys, from.ty().element()?.clone())), function.member_of(&partial)])
}

fn membership(member: &Term, set: &Term) -> Option<Vec<Term>> {
    let (op, args) = set.as_op().filter(|_| set.is_total())?;
    if let Op::Nat | Op::Nat1 = op {
        return Some(vec![Term::pred(Op::LessEq, [Term::int(u8::from(op == Op::Nat1)), member.clone()])]);
    }
    if let (Op::Range, [low, high]) = (op, args) {
        return Some(
            [[low, member], [member, high]]
                .map(|sides| Term::pred(Op::LessEq, sides.map(Term::clone)))
                .into(),
        );
    }
    let elements = elements(member)?;
    let side = |index: usize| elements.iter().map(|pair| pair.part(index)).collect_vec();
    let is_open = |index: usize| !args[index].free_vars().is_empty();
    let (index, members) = match op {
        Op::Power | Op::Power1 | Op::Finset | Op::Finset1 if is_open(0) => (0, elements.clone()),
        Op::Seqs | Op::Seqs1 | Op::InjectiveSeqs if is_open(0) => (0, side(1)),
        Op::Arrow(arrow) if is_open(1) && !arrow.is_surjective() => (1, side(1)),
        Op::Arrow(arrow) if is_open(0) && !arrow.is_total() => (0, side(0)),
        _ => return None,
    };
    let mut widened = args.to_vec();
    widened[index] = Term::carrier(args[index].ty().element()?.clone());
    let shape = member.member_of(&set.with_kind(Kind::Op(op, widened)));
    Some([vec![shape], each_in(members, &args[index])].concat())
}

/// The elements of a display.
fn elements(collection: &Term) -> Option<Vec<Term>> {
    match collection.as_op().filter(|_| collection.is_total())? {
        (Op::Set, elements) => Some(elements.to_vec()),
        (Op::Seq, elements) => Some(
            (1..)
                .zip(elements)
                .map(|(at, element)| Term::tuple(vec![Term::int(at), element.clone()]))
                .collect(),
        ),
        _ => None,
    }
}

fn each_in(members: Vec<Term>, set: &Term) -> Vec<Term> {
    members.iter().map(|member| member.member_of(set)).collect()
}

/// The body for each value of the bound variables, if the part of the guard without symbols lists them.
fn instances(theory: &Theory, Scope { vars, guard, body }: &Scope) -> Option<Vec<Term>> {
    let is_known = |conjunct: &Term| conjunct.free_vars().iter().all(|var| vars.contains(var));
    let range = Term::and(guard.conjuncts().into_iter().filter(is_known));
    // Where the guard is undefined, the body still has to be true.
    let not_false = if range.is_total() { range } else { range.negated().not_true() };
    let (program, claim) =
        (Program::new(theory, vars), Term::pred(Op::Implies, [guard.clone(), body.clone()]));
    let mut found = Vec::new();
    let coverage =
        program.plan(&not_false, &(0..vars.len()).collect_vec(), &[]).list(&mut program.frame(), |frame| {
            let value = |(slot, var): (usize, &Var)| {
                Some((var.clone(), frame.get(slot)?.to_term(theory.spec(), &var.ty)))
            };
            found
                .push(claim.substitute(&vars.iter().enumerate().filter_map(value).collect::<Substitution>()));
            if found.len() > MAX_INSTANCES { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        });
    (coverage == Coverage::Complete).then_some(found)
}
