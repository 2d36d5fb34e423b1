//! Making a residue small: new symbols that an equation defines give way to their terms.

use itertools::Itertools;
use zoracle_grammar::core::{Term, Var};
use zoracle_solver::Theory;

use super::Knowledge;
use super::normal::{Normaliser, by_changes};
use super::spread::spread;
use super::table::Table;
use crate::oracle::case::Cell;

/// A value whose term is deeper than this keeps its symbol, and so starts afresh.
const MAX_DEPTH: usize = 8;

/// Equivalent facts, with the cells changed to match. Nothing else mentions the `fresh` symbols.
pub fn condense(
    theory: &Theory,
    knowledge: &Knowledge,
    facts: &[Term],
    cells: &mut [Cell],
    fresh: &[Var],
) -> Vec<Term> {
    let mut normaliser = Normaliser::new(theory, cells.iter().filter_map(Cell::hidden).cloned().collect());
    let simplified = |facts: &[Term], normaliser: &mut Normaliser| {
        facts.iter().flat_map(|fact| spread(theory, &normaliser.normal(fact))).unique().collect_vec()
    };
    let mut facts = simplified(facts, &mut normaliser);
    let mut is_changed = false;
    while let Some((at, symbol, value)) = definition(&facts, fresh) {
        facts[at] = value.defined().at(facts[at].span());
        facts.iter_mut().for_each(|fact| *fact = fact.replace(&symbol, &value));
        for cell in cells.iter_mut() {
            if let Cell::Hidden(term) = cell {
                *term = normaliser.normal(&term.replace(&symbol, &value));
            }
        }
        is_changed = true;
    }
    if is_changed {
        facts = simplified(&facts, &mut normaliser);
    }
    let parts = facts.iter().flat_map(|fact| match by_changes(fact) {
        Some((base, parts)) if knowledge.implies(&base) || facts.contains(&base) => {
            parts.iter().flat_map(|part| spread(theory, &part.clone().at(fact.span()))).collect()
        }
        _ => vec![fact.clone()],
    });
    parts.map(|fact| normaliser.normal(&fact)).filter(|fact| fact.as_bool() != Some(true)).unique().collect()
}

/// An equation that gives a fresh symbol a short term over other symbols or a table, with its index.
fn definition(facts: &[Term], fresh: &[Var]) -> Option<(usize, Var, Term)> {
    let equations =
        facts.iter().enumerate().flat_map(|(at, fact)| fact.definitions().map(move |found| (at, found)));
    let mut usable = equations.filter(|(_, (symbol, value))| {
        let is_short = !value.free_vars().is_empty() && is_within(value, MAX_DEPTH);
        fresh.contains(symbol) && (is_short || Table::of(value).is_some())
    });
    usable.next().map(|(at, (symbol, value))| (at, symbol.clone(), value.clone()))
}

fn is_within(term: &Term, depth: usize) -> bool {
    term.free_vars().is_empty() || depth > 0 && term.children().all(|child| is_within(child, depth - 1))
}
