//! A lowered predicate as a schema box.

use itertools::Itertools;

use super::document::boxed;
use super::phrase::Level;
use super::term::Printer;
use crate::core::{Op, Term, Var};
use crate::natives::is_whole;
use crate::spec::Spec;

/// A box for a predicate over `vars`, with a line for each conjunct that says something new.
pub fn schema(spec: &Spec, name: &str, vars: &[Var], predicate: &Term) -> String {
    let mut printer = Printer::new(spec, predicate);
    let all = predicate.conjuncts().into_iter().unique().collect_vec();
    let mut rest = all.clone();
    let declarations = printer.declarations(vars, &mut rest, None, |_| true);
    let lines = rest.iter().filter(|conjunct| !is_typing(conjunct)).map(|it| lines(&mut printer, it, &all));
    boxed(&format!("┌ {name}"), &declarations, &lines.collect_vec())
}

/// A disjunction of conjunctions has a line for each conjunct that is not `known` already.
fn lines(printer: &mut Printer, predicate: &Term, known: &[Term]) -> String {
    let branches = disjuncts(predicate);
    if branches.iter().all(|branch| branch.conjuncts().len() < 2) {
        return printer.term(predicate).text;
    }
    let mut branches = branches.iter().map(|branch| {
        let new = branch.conjuncts().into_iter().unique().filter(|it| !known.contains(it) && !is_typing(it));
        let lines = new.map(|conjunct| printer.term(&conjunct).above(Level::And)).join(" ∧\n ");
        if lines.is_empty() { "true".into() } else { format!("({lines})") }
    });
    branches.join(" ∨\n")
}

fn disjuncts(predicate: &Term) -> Vec<Term> {
    match predicate.as_op() {
        Some((Op::Or, branches)) => branches.iter().flat_map(disjuncts).collect(),
        Some((Op::And, [only])) => disjuncts(only),
        _ => vec![predicate.clone()],
    }
}

/// Whether a predicate says no more than the types do.
fn is_typing(predicate: &Term) -> bool {
    matches!(predicate.as_op(), Some((Op::In, [member, set])) if member.is_total() && is_whole(set))
}
