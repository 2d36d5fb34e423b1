//! Unknown tuples, bindings and values of free types, which are solved for by their parts.

use zoracle_grammar::Spec;
use zoracle_grammar::core::{Op, Term, Type, Var};

use super::planner::{Planner, replace};
use super::steps::{Fork, Steps};
use crate::eval::compiler::{Compiler, Deferred};
use crate::eval::lazy::element_type;

/// The most values of recursive free types that one search takes apart.
const MAX_UNFOLDINGS: usize = 5;

impl Planner {
    /// Puts a tuple of new unknowns in the place of `var`.
    pub fn split(mut self, var: &Var, compiler: &mut Compiler) -> Fork {
        let name = |at: usize| match &var.ty {
            Type::Record(fields) => format!("{}.{}", var.name, fields[at].0),
            _ => format!("{}.{}", var.name, at + 1),
        };
        let parts = var.ty.parts().into_iter().enumerate();
        let parts: Vec<Term> =
            parts.map(|(at, ty)| Term::var(&self.fresh(&name(at), ty, compiler))).collect();
        let tuple = Term::op(Op::Tuple, parts, var.ty.clone());
        Fork::Branch(vec![self.build(var, &tuple, Vec::new(), compiler)])
    }

    /// One case for each branch of the free type of `var`.
    pub fn constructors(mut self, var: &Var, compiler: &mut Compiler) -> Fork {
        let is_recursive = is_recursive(&var.ty, compiler.spec());
        self.unfoldings += usize::from(is_recursive);
        let made = |index, args: Option<Term>| Term::op(Op::Construct(index), args, var.ty.clone());
        let (mut cases, mut later) = (Vec::new(), Vec::new());
        for (branch, index) in compiler.spec().branches(&var.ty).to_vec().into_iter().zip(0..) {
            let mut planner = self.clone();
            match &branch.argument {
                None => cases.push(planner.defer(vec![Term::var(var).equals(&made(index, None))], compiler)),
                Some(_) if is_recursive && self.unfoldings > MAX_UNFOLDINGS => {
                    let reason = format!("cannot try every value of the recursive type {}", var.ty);
                    later.push(compiler.defer(move |_| Steps::from(Fork::Abandon(reason.clone()))));
                }
                Some(set) => {
                    let argument = Term::var(&planner.fresh(&var.name, element_type(set.ty()), compiler));
                    later.push(planner.build(
                        var,
                        &made(index, Some(argument.clone())),
                        vec![argument.member_of(set)],
                        compiler,
                    ));
                }
            }
        }
        cases.extend(later);
        Fork::Branch(cases)
    }

    /// Solves for the new unknowns in `value`, which `goals` constrain, and then sets `var` to it.
    fn build(
        mut self,
        var: &Var,
        value: &Term,
        mut goals: Vec<Term>,
        compiler: &Compiler,
    ) -> Deferred<Steps> {
        goals.extend(self.settle(var).iter().map(|goal| replace(goal, var, value)));
        if !self.wanted.remove(var) {
            return self.defer(goals, compiler);
        }
        self.wanted.extend(value.free_vars().iter().cloned());
        let (var, value) = (var.clone(), value.clone());
        compiler.defer(move |compiler| {
            let whole = Planner::new(vec![var.clone()], vec![var.clone()]);
            let parts = vec![
                self.clone().defer(goals.clone(), compiler),
                whole.defer(vec![Term::var(&var).equals(&value)], compiler),
            ];
            Steps::from(Fork::Product(parts))
        })
    }
}

/// Whether a free type's values can hold others of the same type.
fn is_recursive(free: &Type, spec: &Spec) -> bool {
    let arguments = spec.branches(free).iter().filter_map(|branch| branch.argument.as_ref());
    spec.types_within(arguments.map(Term::ty)).contains(&free)
}
