//! A schema as an operation: its variables by role, its context and its body.

use zoracle_grammar::core::{Name, Schema, Shape, Substitution, Term, Var};
use zoracle_grammar::source::Span;
use zoracle_solver::Theory;

use super::context::Invariants;
use super::size;
use crate::Result;

/// A schema as an operation. Its terms are [expanded](Theory::expand).
#[derive(Clone, Debug)]
pub struct Operation {
    pub name: Name,
    pub span: Span,
    /// Sorted by role, and within a role as declared.
    pub variables: Vec<Variable>,
    /// The declarations and state invariants that hold in every branch. These are never split.
    pub context: Vec<Term>,
    /// The rest of the predicate.
    pub body: Term,
}

#[derive(Clone, Debug)]
pub struct Variable {
    pub var: Var,
    pub role: Role,
    /// The set of its first declaration.
    pub declared: Term,
    pub shape: Shape,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Role {
    /// A loose constant that the operation depends on.
    Constant,
    Before,
    Input,
    After,
    Output,
}

impl Operation {
    pub(super) fn new(theory: &Theory, invariants: &Invariants, schema: &Schema) -> Result<Operation> {
        let fits = |term| size::check(theory.spec(), term, schema.span, &schema.name);
        fits(&schema.predicate)?;
        let predicate = theory.expand(&schema.predicate).labelled(None);
        fits(&predicate)?;
        let own: Vec<Term> = schema.components.iter().map(|component| Term::var(&component.var)).collect();
        let (constants, _) = theory.relevant(own.iter().chain([&predicate]));
        let loose = theory.loose().iter().filter(|constant| constants.contains(&constant.var));
        let mut variables: Vec<Variable> = loose
            .chain(&schema.components)
            .map(|component| {
                let declared = theory.expand(&component.declared);
                let shape = Shape::of_members(&declared);
                Variable { var: component.var.clone(), role: Role::of(&component.var), declared, shape }
            })
            .collect();
        variables.sort_by_key(|variable| variable.role);
        let (context, body) = invariants.separate(&predicate);
        Ok(Operation { name: schema.name.clone(), span: schema.span, variables, context, body })
    }

    /// Whether it has so many distinct subterms that the solver is asked as little as will do.
    pub fn is_large(&self) -> bool {
        const LARGE: usize = 600;
        self.predicate().subterms().into_iter().collect::<rustc_hash::FxHashSet<_>>().len() > LARGE
    }

    /// The whole predicate: context and body.
    pub fn predicate(&self) -> Term {
        Term::and(self.context.iter().chain([&self.body]).cloned())
    }

    /// The predicate with the after-state and outputs hidden.
    pub fn precondition(&self) -> Term {
        self.predicate().hiding(self.results())
    }

    /// Renames each result to its [twin](Var::twin), to speak of two outcomes of one call.
    pub fn twins(&self) -> Substitution {
        self.results().map(|var| (var.clone(), Term::var(&var.twin()))).collect()
    }

    pub fn vars(&self) -> Vec<Var> {
        self.variables.iter().map(|variable| variable.var.clone()).collect()
    }

    pub fn with_role(&self, role: Role) -> impl Iterator<Item = &Variable> {
        self.variables.iter().filter(move |variable| variable.role == role)
    }

    /// The after-state and the outputs.
    pub fn results(&self) -> impl Iterator<Item = &Var> {
        self.variables.iter().filter(|variable| variable.role.is_result()).map(|variable| &variable.var)
    }
}

impl Role {
    pub fn of(var: &Var) -> Role {
        match var.name.chars().last() {
            _ if var.is_global() => Role::Constant,
            Some('?') => Role::Input,
            Some('!') => Role::Output,
            Some('\'') => Role::After,
            _ => Role::Before,
        }
    }

    pub fn is_result(self) -> bool {
        matches!(self, Role::After | Role::Output)
    }
}

/// An initialisation with its state primed, whichever way it was written.
pub(super) fn primed(init: &Schema) -> Schema {
    let mut schema = init.clone();
    if schema.components.iter().any(|component| Role::of(&component.var) == Role::After) {
        return schema;
    }
    let mut renaming = Substitution::default();
    for component in schema.components.iter_mut().filter(|component| Role::of(&component.var) == Role::Before)
    {
        let after = Var::local(format!("{}'", component.var.name), component.var.ty.clone());
        renaming.insert(component.var.clone(), Term::var(&after));
        component.var = after;
    }
    schema.predicate = schema.predicate.substitute(&renaming);
    schema
}
