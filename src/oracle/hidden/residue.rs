//! What is left of a question, and the one residue that stands for several.

use itertools::Itertools;
use zoracle_grammar::Spec;
use zoracle_grammar::core::{Kind, Op, Term, Var};

use super::Knowledge;
use super::table::Table;
use crate::oracle::case::Cell;

/// The answer is yes exactly where the facts hold, and the variables are then as the cells say.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Residue {
    pub facts: Vec<Term>,
    pub cells: Vec<Cell>,
}

impl Residue {
    /// One residue that holds exactly where one of these does. Whatever their cells differ in gets a new
    /// symbol. `vars` has a variable for each cell.
    pub fn either(
        mut residues: Vec<Residue>,
        vars: &[Var],
        spec: &Spec,
        knowledge: &mut Knowledge,
    ) -> Residue {
        let mut cells = residues[0].cells.clone();
        for (index, var) in vars.iter().enumerate() {
            if !residues.iter().map(|residue| &residue.cells[index]).all_equal() {
                let terms =
                    residues.iter().map(|residue| residue.cells[index].term(spec, &var.ty)).collect_vec();
                cells[index] = Cell::Hidden(merged(&terms, var, &mut residues, knowledge));
            }
        }
        let mut facts = residues[0].facts.clone();
        facts.retain(|fact| residues.iter().all(|residue| residue.facts.contains(fact)));
        let own =
            |residue: Residue| Term::and(residue.facts.into_iter().filter(|fact| !facts.contains(fact)));
        let branches = residues.into_iter().map(own).collect_vec();
        if branches.iter().all(|branch| branch.as_bool() != Some(true)) {
            facts.push(Term::or(branches));
        }
        Residue { facts, cells }
    }
}

/// A term that each residue's facts now make equal to its own of the `terms`, if it has one.
/// Tables with the same keys stay a table.
fn merged(terms: &[Option<Term>], var: &Var, residues: &mut [Residue], knowledge: &mut Knowledge) -> Term {
    if let Ok(Some(same)) = terms.iter().all_equal_value() {
        return same.clone();
    }
    if let Some(tables) = terms.iter().map(|term| Table::of(term.as_ref()?)).collect::<Option<Vec<_>>>()
        && let (Some(first), Table(pairs)) = (&terms[0], &tables[0])
        && tables.iter().all(|other| {
            other.0.len() == pairs.len() && pairs.iter().all(|(key, _)| other.get(key).is_some())
        })
    {
        let pairs = pairs.iter().map(|&(key, value)| {
            let values = tables.iter().map(|table| table.get(key).cloned()).collect_vec();
            let var = Var { ty: value.ty().clone(), ..var.clone() };
            Term::tuple(vec![key.clone(), merged(&values, &var, residues, knowledge)])
        });
        return first.with_kind(Kind::Op(Op::Set, pairs.collect()));
    }
    let symbol = Term::var(&knowledge.fresh(var));
    for (residue, term) in residues.iter_mut().zip(terms) {
        residue.facts.extend(term.iter().map(|term| symbol.equals(term)));
    }
    symbol
}
