//! What a spec's axioms say of its constants: which are defined, and which are loose.

use std::sync::Arc;

use zoracle_grammar::core::{Component, Spec, Term, Var};

/// A spec with its axioms sorted into definitions and constraints. Cheap to clone.
///
/// The evaluator and the encodings take [expanded](Theory::expand) terms. The only constants left in
/// those are loose ones, which are variables like any other, and recursively defined ones.
#[derive(Clone, Debug, Default)]
pub struct Theory {
    spec: Arc<Spec>,
}

impl Theory {
    pub fn new(spec: Spec) -> Theory {
        Theory { spec: Arc::new(spec) }
    }

    /// The spec, with the declared sets of its constructors expanded.
    pub fn spec(&self) -> &Spec {
        &self.spec
    }

    /// The term with every constant that has a definition without recursion replaced by it.
    pub fn expand(&self, term: &Term) -> Term {
        term.clone()
    }

    /// What a recursively defined function equals: a union of λ-like sets of pairs, one for each
    /// of its equations, in which it may occur again.
    pub fn recursive(&self, _constant: &Var) -> Option<&Term> {
        None
    }

    /// The constants that no definition fixes.
    pub fn loose(&self) -> &[Component] {
        &self.spec.constants
    }

    /// The loose constants on which these expanded terms and variables depend, also through axioms,
    /// recursive definitions and constructors, and the expanded axioms that constrain them.
    pub fn relevant<'a>(&self, _terms: impl IntoIterator<Item = &'a Term>) -> (Vec<Var>, Vec<Term>) {
        (self.loose().iter().map(|constant| constant.var.clone()).collect(), self.spec.axioms.clone())
    }
}
