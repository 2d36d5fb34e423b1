//! Terms with the present values of their variables written in.

use zoracle_grammar::core::{Kind, Op, Substitution, Term, Var};
use zoracle_grammar::toolkit;

use super::code::Operand;
use super::compiler::Compiler;
use super::frame::{Eval, Frame, Halt, Query};
use super::lazy::{as_lambda, is_lazy};
use crate::value::{Set, Symbolic, Value};

/// A term, and the operands of its free variables.
pub(super) struct Open {
    term: Term,
    free: Vec<(Var, Operand)>,
}

impl Compiler {
    pub fn open(&mut self, term: &Term) -> Open {
        let free = term.free_vars().iter().map(|var| (var.clone(), self.operand(&Term::var(var))));
        Open { term: term.clone(), free: free.collect() }
    }
}

impl Open {
    /// A plan takes each variable for a listed set. If one is not, the closed term is planned afresh.
    pub fn replanned(&self, frame: &mut Frame) -> Option<Eval<Value>> {
        let is_unlisted = |(_, var): &(Var, Operand)| matches!(var, Operand::Variable(slot) if frame.get(*slot).is_some_and(Value::is_unlisted));
        let may_help = self.free.iter().any(is_unlisted) && !frame.is_exhausted();
        may_help.then(|| self.closed(frame).and_then(|closed| frame.ask(Query::Value, &closed, None)))
    }

    /// The value of a set that is defined but cannot be listed.
    pub fn unlisted(&self, frame: &mut Frame) -> Eval<Value> {
        let closed = self.closed(frame)?;
        if let Some((domain, value)) = as_constant_function(&closed)
            && let Ok(value) = frame.ask(Query::Value, value, None)
        {
            return Ok(Value::total(domain.clone(), Set::default(), value));
        }
        let lazy = if is_lazy(&closed) { Some(closed) } else { toolkit::unfold(&closed).filter(is_lazy) };
        lazy.map(|term| Value::Symbolic(Symbolic(term))).ok_or(Halt::Unknown)
    }

    fn closed(&self, frame: &mut Frame) -> Eval<Term> {
        let mut values = Substitution::default();
        for (var, operand) in &self.free {
            match operand.value(frame) {
                Ok(value) if !var.is_global() || !value.is_plain() => {
                    values.insert(var.clone(), value.to_term(frame.spec(), &var.ty));
                }
                Err(halt) if !var.is_global() => return Err(halt),
                _ => {}
            }
        }
        Ok(self.term.substitute(&values))
    }
}

/// The domain and the value of `domain × {value}` or `λ x : domain • value`.
fn as_constant_function(set: &Term) -> Option<(&Term, &Term)> {
    match set.kind() {
        Kind::Op(Op::Cross, sides) => match (&sides[..], sides[1].as_op()?) {
            ([domain, _], (Op::Set, [value])) => Some((domain, value)),
            _ => None,
        },
        _ => as_lambda(set)
            .filter(|(var, _, value)| !value.mentions(var))
            .map(|(_, domain, value)| (domain, value)),
    }
}
