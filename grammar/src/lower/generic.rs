//! The instances of generic constants.

use itertools::Itertools;

use super::spec::add_constants;
use super::{Lowering, Target, is_closed};
use crate::core::{Binder, Op, Term, Var};
use crate::natives::is_whole;
use crate::typing::typed::{Id, Text};

impl Lowering<'_> {
    /// The value of a constant of the generic box `text`: the right side of its defining equation, or
    /// else a constant of the spec, `name[actuals]`, with the box's predicate among the axioms. Where
    /// the parameters vary, or the spec is finished, it is one of the values that the box allows.
    pub(super) fn generic_constant(&mut self, id: Id, text: &Text, actuals: &[Term]) -> Term {
        let name = &self.environment.get(id).name;
        let index = text.signature.names().position(|own| own == name).unwrap_or_default();
        let (vars, conjuncts) = self.inside(id, actuals, |lowering| {
            let (vars, values) = lowering.fresh_components(&text.signature, &[]);
            (vars, lowering.text(text, &values))
        });
        let predicate = Term::and(conjuncts);
        if let Some(value) = defining_value(&predicate, &vars[index], &vars) {
            // A constant's parameters are mostly inferred, and then go unwritten.
            return self.named(id, if actuals.iter().all(is_whole) { &[] } else { actuals }, value);
        }
        if actuals.iter().all(is_closed) {
            let suffix = format!("[{}]", actuals.iter().map(|set| set.display(self.spec())).join(", "));
            let constants: Vec<Var> =
                vars.iter().map(|var| Var::global(var.name.clone() + &*suffix, var.ty.clone())).collect();
            let constant = Term::var(&constants[index]);
            if self.spec().constants.iter().any(|known| known.var == constants[index]) {
                return constant;
            }
            if let Target::Growing(spec) = &mut self.target {
                let renaming = vars.iter().cloned().zip(constants.iter().map(Term::var)).collect();
                add_constants(spec, &constants, &predicate.substitute(&renaming));
                return constant;
            }
        }
        let value = Term::var(&vars[index]);
        let ty = value.ty().clone();
        self.named(id, actuals, Term::op(Op::Loose, [Term::bind(Binder::Set, vars, predicate, value)], ty))
    }
}

/// The `e` of a conjunct `var = e` in which none of `all` occurs.
fn defining_value(predicate: &Term, var: &Var, all: &[Var]) -> Option<Term> {
    predicate.conjuncts().iter().find_map(|conjunct| match conjunct.as_op()? {
        (Op::Eq, [left, right]) if left.as_var() == Some(var) && !right.mentions_any(all) => {
            Some(right.clone())
        }
        _ => None,
    })
}
