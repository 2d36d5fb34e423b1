//! The terms on which a program's behaviour may turn, and their values in some rows.

use itertools::Itertools;
use zoracle_grammar::core::{IBig, Op, Term, Type};
use zoracle_solver::eval::Program;
use zoracle_solver::simplify::assumed;
use zoracle_solver::{Truth, Value};

use crate::Model;
use crate::model::Operation;
use crate::oracle::search;

/// So many features are tried, the simplest first.
const MAX_FEATURES: usize = 48;

pub struct Table {
    pub features: Vec<Feature>,
    /// The integers that the operation spells out.
    pub literals: Vec<IBig>,
    pub rows: usize,
}

pub struct Feature {
    pub term: Term,
    /// How far-fetched it is. A term that the operation itself compares is as plain as a variable.
    pub cost: usize,
    /// For each row, unless it is undefined or hidden there.
    pub values: Vec<Option<Value>>,
}

impl Table {
    pub fn of<'a>(
        model: &Model,
        operation: &Operation,
        rows: impl Iterator<Item = &'a Vec<Option<Value>>>,
    ) -> Table {
        let body = Term::and([operation.body.clone(), assumed(&model.theory, &operation.body)]);
        let mut features = candidates(operation, &body);
        let program = Program::new(&model.theory, &operation.vars());
        let frame = &mut program.frame();
        let compile = |Feature { term, .. }: &Feature| match term.ty() {
            Type::Bool => Err(program.predicate(term)),
            _ => Ok(program.expression(term)),
        };
        let (compiled, mut count) = (features.iter().map(compile).collect_vec(), 0);
        for row in rows {
            search::load(&program, frame, row.iter().map(Option::as_ref), &[]);
            for (feature, compiled) in features.iter_mut().zip(&compiled) {
                feature.values.push(match compiled.as_ref().map_err(|predicate| predicate.truth(frame)) {
                    Ok(expression) => expression.value(frame).ok(),
                    Err(Truth::Undefined | Truth::Unknown(_)) => None,
                    Err(truth) => Some(Value::Bool(truth == Truth::True)),
                });
            }
            count += 1;
        }
        let literals = body.subterms().into_iter().filter_map(Term::as_int).cloned().collect();
        Table { features, literals, rows: count }
    }
}

/// The variables, their sizes and fields, membership among them, and the operation's own subterms.
fn candidates(operation: &Operation, body: &Term) -> Vec<Feature> {
    let given = operation
        .variables
        .iter()
        .filter(|each| !each.role.is_result())
        .map(|each| Term::var(&each.var))
        .collect_vec();
    let is_given = |term: &&Term| {
        !term.free_vars().is_empty() && term.free_vars().iter().all(|var| given.contains(&Term::var(var)))
    };
    let subterms = body.subterms();
    let comparisons = subterms.iter().filter_map(|term| term.as_op());
    let is_ordering = |op: &Op| matches!(op, Op::Less | Op::LessEq | Op::Greater | Op::GreaterEq);
    let compared =
        comparisons.filter(|(op, _)| is_ordering(op)).flat_map(|(_, sides)| sides).filter(is_given);
    let plain = compared.chain(&given).map(|term| (term.clone(), 1));

    let own = subterms
        .iter()
        .copied()
        .filter(is_given)
        .filter(|term| !matches!(term.as_op(), Some((Op::And | Op::Or, _))));
    let wholes = given.iter().chain(own).collect_vec();
    let sizes = given.iter().filter(|term| term.ty().element().is_some()).map(Term::card);
    let parts = wholes.iter().flat_map(|whole| (0..whole.ty().parts().len()).map(|index| whole.part(index)));
    let memberships =
        given.iter().cartesian_product(&given).flat_map(|(member, set)| memberships(member, set));
    let derived = sizes.chain(memberships).chain(parts).chain(wholes.iter().map(|&term| term.clone()));
    let derived = derived.map(|term| (term.clone(), term.subterms().len().max(2)));

    let is_scalar =
        |term: &Term| matches!(term.ty(), Type::Bool | Type::Int | Type::Given(_) | Type::Free(_));
    let all = plain.chain(derived).filter(|(term, _)| is_scalar(term)).unique_by(|(term, _)| term.clone());
    let simplest = all.sorted_by_key(|(_, cost)| *cost).take(MAX_FEATURES);
    simplest.map(|(term, cost)| Feature { term, cost, values: Vec::new() }).collect()
}

fn memberships(member: &Term, set: &Term) -> Vec<Term> {
    let side = |op, ty: &Type| Term::op(op, [set.clone()], Type::set(ty.clone()));
    let sides = set.ty().sides().map(|(left, right)| [side(Op::Dom, left), side(Op::Ran, right)]);
    let sets = [set.clone()].into_iter().chain(sides.into_iter().flatten());
    sets.filter(|set| set.ty().element() == Some(member.ty())).map(|set| member.member_of(&set)).collect()
}
