//! Every schema that a row may name, each with a number.

use std::collections::BTreeSet;
use std::sync::OnceLock;

use itertools::Itertools;
use zoracle_grammar::core::{Name, Term, Var};
use zoracle_grammar::source::Span;

use crate::model::{Model, Operation, Role};

/// An index into a [`Catalog`].
pub type OpId = usize;

/// The model's operations in their order, then its initialisation, then the spec's other schemas.
pub struct Catalog<'m> {
    model: &'m Model,
    init: Operation,
    /// These become operations when a row first names them.
    others: Vec<(Name, OnceLock<Result<Operation, String>>)>,
    limitable_sets: OnceLock<BTreeSet<Var>>,
}

impl<'m> Catalog<'m> {
    pub fn new(model: &'m Model) -> Catalog<'m> {
        let init = model.init.clone().unwrap_or_else(|| any_state(model));
        let is_chosen = |name: &Name| model.operations.iter().chain([&init]).any(|op| op.name == *name);
        let others = model.spec().schemas.keys().filter(|name| !is_chosen(name));
        let others = others.map(|name| (name.clone(), OnceLock::new())).collect();
        Catalog { model, init, others, limitable_sets: OnceLock::new() }
    }

    pub fn model(&self) -> &'m Model {
        self.model
    }

    /// The carriers of the given sets of which a row may show that they have no more elements.
    pub(crate) fn limitable_sets(&self) -> &BTreeSet<Var> {
        self.limitable_sets.get_or_init(|| self.model.limitable_sets())
    }

    /// Every id is below this.
    pub fn count(&self) -> usize {
        self.init() + 1 + self.others.len()
    }

    /// What an `_init` row calls. Where the spec has no initialisation, it allows any after-state.
    pub fn init(&self) -> OpId {
        self.model.operations.len()
    }

    pub fn name(&self, id: OpId) -> &Name {
        id.checked_sub(self.init() + 1)
            .map_or_else(|| &self.operation(id).name, |other| &self.others[other].0)
    }

    /// # Panics
    /// If the schema cannot be an operation. That is never so of an id in a row.
    pub fn operation(&self, id: OpId) -> &Operation {
        self.load(id).expect("a row names only operations that have been loaded")
    }

    pub(super) fn load(&self, id: OpId) -> Result<&Operation, &String> {
        let Some(other) = id.checked_sub(self.init() + 1) else {
            return Ok(self.model.operations.get(id).unwrap_or(&self.init));
        };
        let (name, operation) = &self.others[other];
        operation.get_or_init(|| self.model.operation(name).map_err(|error| error.to_string())).as_ref()
    }
}

fn any_state(model: &Model) -> Operation {
    let after = model.operations.iter().flat_map(|operation| operation.with_role(Role::After));
    Operation {
        name: "_init".into(),
        span: Span::default(),
        variables: after.unique_by(|variable| &variable.var.name).cloned().collect(),
        context: Vec::new(),
        body: Term::and([]),
    }
}
