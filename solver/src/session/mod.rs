//! Many questions over one background, answered by whichever engine can.

use std::path::PathBuf;

use zoracle_grammar::core::{Term, Var};

use crate::{Assignment, Theory};

#[derive(Clone, Debug, Default)]
pub struct Settings {
    /// A folder that gets each query as an SMT-LIB file.
    pub dump: Option<PathBuf>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// Values on which the evaluator found the axioms, the background and every literal true. They
    /// cover the session's variables, the relevant loose constants, and each carrier that mattered.
    Witness(Assignment),
    /// Proved to have no witness. These literals, by index, suffice together with the background.
    Impossible(Vec<usize>),
    /// Neither, for this reason.
    Unknown(String),
}

/// Incremental solving on one thread. The same calls in the same order give the same answers.
///
/// Terms are [expanded](Theory::expand) and otherwise as they come: the session simplifies,
/// substitutes and slices, adds the relevant axioms, and chooses scopes. Creating one costs nothing
/// until a question needs Z3.
pub struct Session {}

impl Session {
    pub fn new(_theory: &Theory, _vars: &[Var], _background: &[Term], _settings: &Settings) -> Session {
        todo!()
    }

    /// Can all the literals, which are any predicates, be true together? Any witness will do.
    pub fn decide(&mut self, _literals: &[Term]) -> Outcome {
        todo!()
    }

    /// Like [`decide`](Self::decide), for a witness that people will read. It meets as many of the
    /// wishes as it can, earlier ones first, and then has small values and tidily named elements.
    pub fn witness(&mut self, _literals: &[Term], _wishes: &[Term]) -> Outcome {
        todo!()
    }

    /// For impossible literals: a minimal list of conjuncts, of theirs, the background's and the
    /// axioms', that cannot all be true.
    pub fn explain(&mut self, _literals: &[Term]) -> Vec<Term> {
        todo!()
    }
}
