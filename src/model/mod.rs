//! A spec read as a system: its state, its initialisation and its operations.

use std::path::Path;

use zoracle_grammar::core::{Name, Shape, Spec, Term, Var};
use zoracle_grammar::source::Span;
use zoracle_solver::{Session, Settings, Theory};

use crate::Result;

/// What the user may say about a spec. The default needs nothing.
#[derive(Clone, Debug, Default)]
pub struct ModelOptions {
    pub operations: Vec<String>,
    pub state: Option<String>,
    pub init: Option<String>,
    /// Loose constants, each with the text of its value.
    pub constants: Vec<(String, String)>,
    pub solver: Settings,
}

#[derive(Clone, Debug)]
pub struct Model {
    pub theory: Theory,
    pub solver: Settings,
    /// The state schemas of the operations, the most used first.
    pub states: Vec<Name>,
    /// The initialisation of the first state, with its variables primed.
    pub init: Option<Operation>,
    pub operations: Vec<Operation>,
}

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

impl Model {
    /// Fails on a bad spec, on contradictory axioms, and on options that name what is not there.
    pub fn load(_path: &Path, _options: &ModelOptions) -> Result<Model> {
        todo!()
    }

    /// As [`load`](Self::load), for a spec in memory.
    pub fn from_text(_text: &str, _options: &ModelOptions) -> Result<Model> {
        todo!()
    }

    pub fn spec(&self) -> &Spec {
        self.theory.spec()
    }

    /// Any schema as an operation. The error suggests a similar name.
    pub fn operation(&self, _name: &str) -> Result<Operation> {
        todo!()
    }

    /// Whether a term is a declaration or a state invariant, wherever in a body it stands.
    pub fn is_context(&self, _term: &Term) -> bool {
        todo!()
    }

    /// A solver session over an operation's variables, with its context as the background.
    pub fn session(&self, _operation: &Operation) -> Session {
        todo!()
    }

    /// A predicate or expression that the user wrote over an operation's variables, expanded.
    pub fn term(&self, _operation: &Operation, _text: &str) -> Result<Term> {
        todo!()
    }

    /// A conjunct for a message: its Z text and its line, such as `b' = b + n? (line 9)`.
    pub fn cite(&self, _term: &Term) -> String {
        todo!()
    }

    /// One line that says which state, initialisation and operations were chosen.
    pub fn summary(&self) -> String {
        todo!()
    }
}

impl Operation {
    /// The whole predicate: context and body.
    pub fn predicate(&self) -> Term {
        Term::and(self.context.iter().chain([&self.body]).cloned())
    }

    /// The predicate with the after-state and outputs hidden.
    pub fn precondition(&self) -> Term {
        self.predicate().hiding(self.results())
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
    pub fn is_result(self) -> bool {
        matches!(self, Role::After | Role::Output)
    }
}
