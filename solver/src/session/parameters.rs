//! Finds witnesses where a constant is a total function on a set of sets, as `ℙ (1 .. n) ↣ X` is.
//! It can be listed only once the loose constants in its domain are known and small.

use zoracle_grammar::core::{Op, Term, Type, Var};

use super::portfolio::{Goal, Verdict};
use super::{Question, Session};
use crate::Assignment;

/// The sizes that are wished for, in turn.
const SMALL: [i64; 4] = [0, 1, 2, 3];

impl Session {
    /// A witness in which those constants are as small as their own axioms allow.
    pub(super) fn with_small_parameters(&mut self, question: &Question) -> Option<Assignment> {
        let mentioned = question.conjuncts.iter().filter_map(domain_of_sets).flat_map(Term::free_vars);
        let vars = mentioned.filter(|var| var.is_global() && question.vars.contains(*var)).cloned().collect();
        let mut own = Question { vars, conjuncts: Vec::new(), wishes: None, splits_left: 0 };
        if own.vars.is_empty() {
            return None;
        }
        let is_own = |conjunct: &&Term| conjunct.free_vars().iter().all(|var| own.vars.contains(var));
        own.conjuncts = question.conjuncts.iter().filter(is_own).cloned().collect();
        own.wishes = Some(own.vars.iter().flat_map(smallness).collect());
        let Verdict::Witness(values) = self.solve(&own, Goal::Witness) else { return None };
        let pin =
            |var: &Var| Some(Term::var(var).equals(&values.get(var)?.to_term(self.theory.spec(), &var.ty)));
        let mut pinned = question.clone();
        pinned.conjuncts.extend(own.vars.iter().filter_map(pin));
        match self.solve(&pinned, Goal::Witness) {
            Verdict::Witness(values) => Some(values),
            _ => None,
        }
    }
}

/// The domain in the declaration of a constant that is a total function on sets.
fn domain_of_sets(declaration: &Term) -> Option<&Term> {
    let (Op::In, [constant, set]) = declaration.as_op()? else { return None };
    let (Op::Arrow(arrow), [domain, _]) = set.as_op()? else { return None };
    let holds_sets = domain.ty().element()?.element().is_some();
    (constant.as_var()?.is_global() && arrow.is_total() && holds_sets).then_some(domain)
}

fn smallness(var: &Var) -> Vec<Term> {
    let size = match var.ty {
        Type::Int => Term::var(var),
        Type::Set(_) => Term::var(var).card(),
        _ => return Vec::new(),
    };
    SMALL.map(|most| Term::pred(Op::LessEq, [size.clone(), Term::int(most)])).into()
}
