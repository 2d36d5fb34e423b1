//! The simplest predicate, of one or two atoms, that tells the failing rows from the passing ones.

use std::ops::Range;

use itertools::Itertools;
use zoracle_grammar::core::{Op, Term, Type};
use zoracle_solver::Value;

use super::features::{Feature, Table};
use crate::Model;
use crate::model::Operation;

/// So many atoms are tried in pairs, the simplest first.
const MAX_PAIRED: usize = 150;

/// A predicate that is true of every row on one side.
struct Atom {
    term: Term,
    cost: usize,
    /// The rows on the other side of which it is not false.
    strays: Vec<usize>,
}

/// The table's first rows are the `failures`. The text is one that the model can read back.
pub fn separator(model: &Model, operation: &Operation, table: &Table, failures: usize) -> Option<String> {
    let (failing, passing) = (0..failures, failures..table.rows);
    let of_failures = atoms(model, table, failing.clone(), passing.clone());
    let of_passes = atoms(model, table, passing, failing);
    let singles = of_failures.iter().filter(|atom| atom.strays.is_empty()).map(|atom| atom.term.clone());
    let conjunctions = pairs(&of_failures).map(|(cost, terms)| (cost, Term::and(terms.map(Term::clone))));
    let disjunctions = pairs(&of_passes).map(|(cost, terms)| (cost, Term::or(terms.map(Term::opposite))));
    let doubles = conjunctions.chain(disjunctions).sorted_by_key(|(cost, _)| *cost).map(|(_, term)| term);
    let mut texts = singles.chain(doubles).map(|term| term.display(model.spec()).to_string());
    texts.find(|text| model.term(operation, text).is_ok())
}

/// The pairs of atoms that are never both true on the other side.
fn pairs(atoms: &[Atom]) -> impl Iterator<Item = (usize, [&Term; 2])> {
    let are_disjoint =
        |(a, b): &(&Atom, &Atom)| a.strays.iter().all(|row| b.strays.binary_search(row).is_err());
    let pairs = atoms.iter().take(MAX_PAIRED).tuple_combinations().filter(are_disjoint);
    pairs.map(|(a, b)| (a.cost + b.cost, [&a.term, &b.term]))
}

/// The atoms that are true of all the rows `inside` and false of some `outside`, the simplest first.
fn atoms(model: &Model, table: &Table, inside: Range<usize>, outside: Range<usize>) -> Vec<Atom> {
    let mut atoms = Vec::new();
    let mut offer = |term: Term, cost: usize, holds: &dyn Fn(usize) -> Option<bool>| {
        if inside.clone().all(|row| holds(row) == Some(true)) {
            let strays = outside.clone().filter(|&row| holds(row) != Some(false)).collect_vec();
            atoms.extend((strays.len() < outside.len()).then_some(Atom { term, cost, strays }));
        }
    };
    for Feature { term, cost, values } in &table.features {
        for (op, bound) in bounds(term.ty(), &values[inside.clone()], &values[outside.clone()]) {
            let is_arbitrary =
                bound.to_integer().is_some_and(|n| n != 0.into() && !table.literals.contains(&n));
            let atom = match bound {
                Value::Bool(true) => term.clone(),
                Value::Bool(false) => term.opposite(),
                _ => Term::pred(op, [term.clone(), bound.to_term(model.spec(), term.ty())]),
            };
            let cost = cost + if is_arbitrary || matches!(bound, Value::Element(_)) { 3 } else { 0 };
            offer(atom, cost, &|row| Some(compare(op, values[row].as_ref()?, &bound)));
        }
        for parity in (0..2).filter(|_| *term.ty() == Type::Int) {
            let atom = Term::op(Op::Mod, [term.clone(), Term::int(2)], Type::Int).equals(&Term::int(parity));
            offer(atom, term.subterms().len() + 3, &|row| {
                Some(values[row].as_ref()?.as_i64()?.rem_euclid(2) == parity)
            });
        }
    }
    for (a, b) in table.features.iter().tuple_combinations().filter(|(a, b)| a.term.ty() == b.term.ty()) {
        for &op in relations(a.term.ty()) {
            let holds = |row: usize| Some(compare(op, a.values[row].as_ref()?, b.values[row].as_ref()?));
            offer(Term::pred(op, [a.term.clone(), b.term.clone()]), a.cost + b.cost, &holds);
        }
    }
    atoms.sort_by_key(|atom| atom.cost);
    atoms
}

/// The comparisons with a value that are worth trying: the extremes on the two sides.
fn bounds(ty: &Type, inside: &[Option<Value>], outside: &[Option<Value>]) -> Vec<(Op, Value)> {
    let Some((least, most)) = inside.iter().flatten().minmax().into_option() else { return Vec::new() };
    let others = || outside.iter().flatten();
    let mut bounds = vec![(Op::Eq, Some(least))];
    if *ty != Type::Bool {
        bounds.push((Op::NotEq, others().next()));
    }
    if *ty == Type::Int {
        let (below, above) =
            (others().filter(|&other| other < least).max(), others().filter(|&other| other > most).min());
        bounds.extend([
            (Op::GreaterEq, Some(least)),
            (Op::LessEq, Some(most)),
            (Op::Greater, below),
            (Op::Less, above),
        ]);
    }
    bounds.into_iter().filter_map(|(op, bound)| Some((op, bound?.clone()))).collect()
}

fn relations(ty: &Type) -> &'static [Op] {
    match ty {
        Type::Bool => &[],
        Type::Int => &[Op::Eq, Op::Less, Op::Greater, Op::LessEq, Op::GreaterEq, Op::NotEq],
        _ => &[Op::Eq, Op::NotEq],
    }
}

fn compare(op: Op, left: &Value, right: &Value) -> bool {
    match op {
        Op::Less => left < right,
        Op::LessEq => left <= right,
        Op::Greater => left > right,
        Op::GreaterEq => left >= right,
        Op::NotEq => left != right,
        _ => left == right,
    }
}
