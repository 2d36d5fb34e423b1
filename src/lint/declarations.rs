//! A declaration's constraint that holds in one branch of a schema disjunction and not in another.

use itertools::Itertools;
use zoracle_grammar::core::{Label, Op, Term, Var};

use super::branches::disjunctions;
use super::{Probe, Rule};
use crate::domains::terms::not_true;

pub(super) fn lost(probe: &mut Probe) {
    for branches in disjunctions(probe) {
        let declared = branches.iter().map(|branch| declarations(probe, &branch.term)).collect_vec();
        let all = declared.iter().flatten().cloned().into_group_map();
        for (branch, own) in branches.iter().zip(&declared) {
            let missing = declared.iter().flatten().map(|(var, _)| var).unique();
            let missing = missing.filter(|var| own.iter().all(|(declared, _)| declared != *var));
            // The first one shows the fault. A branch that forgets the state would lose dozens.
            let lost = missing.into_iter().find_map(|var| {
                let outside = all[var].iter().unique().map(not_true);
                let literals = [probe.step(&branch.body)].into_iter().chain(outside).collect_vec();
                Some((var, probe.example(Rule::LostDeclaration, &literals, &[])?))
            });
            if let Some((var, values)) = lost {
                let message = format!(
                    "the branch `{}` does not declare `{}`, so {} need not hold in it",
                    branch.name(probe),
                    var.name,
                    probe.model.cite(&all[var][0]),
                );
                let example = probe.shown(&values, |variable| variable.var == *var);
                probe.remark(Rule::LostDeclaration, branch.term.span(), message, Some(example));
            }
        }
    }
}

/// The declarations of the operation's own variables that stand in a branch.
fn declarations(probe: &Probe, branch: &Term) -> Vec<(Var, Term)> {
    let subterms = branch.subterms().into_iter().filter(|term| term.label() == Some(&Label::Declaration));
    let declarations = subterms.filter_map(|term| match term.as_op()? {
        (Op::In, [member, _]) => Some((member.as_var()?.clone(), term.clone())),
        _ => None,
    });
    let vars = probe.operation.vars();
    let is_own = |term: &Term| term.free_vars().iter().all(|var| branch.mentions(var));
    declarations.filter(|(var, term)| vars.contains(var) && is_own(term)).collect()
}
