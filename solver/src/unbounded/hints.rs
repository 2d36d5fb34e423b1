//! Terms that are mentioned only so that Z3 tries them as instances of quantifiers.

use zoracle_grammar::core::{Op, Type};

use super::encoder::Encoder;
use super::values::{Form, Layout, Val};
use crate::smt::Id;

impl Encoder {
    /// Mentions the terms that proofs most often need as instances: the items at the ends of each
    /// sequence, and the handles of the sets in hand where a quantifier ranges over sets.
    pub fn named_terms(&self) -> Id {
        let ends =
            self.ground_sets(|node| node.layout() == Layout::Sequence).into_iter().flat_map(|sequence| {
                let length = self.length(sequence);
                [Id::ONE, self.int(2), self.sub(length, Id::ONE), length]
                    .map(|index| self.at(sequence, index))
            });
        let has_handles = |element: &Type| self.sorts.peek(&Type::set(element.clone())).is_some();
        let sets = self.ground_sets(|node| {
            has_handles(&node.element)
                && matches!(node.form, Form::Variable { .. } | Form::Op(Op::Set | Op::Seq))
        });
        let empty = self.ground_sets(|node| has_handles(&node.element));
        let empty = empty.into_iter().map(|set| self.display(Vec::new(), &self.node(set).element));
        let values = ends.chain(sets.into_iter().chain(empty).map(Val::Set));
        self.and(values.map(|value| self.flag("named", self.carrier(&Type::Bool), &self.as_scalars(value))))
    }

    fn as_scalars(&self, value: Val) -> Vec<Val> {
        self.leaves(value).into_iter().map(Val::Scalar).collect()
    }
}
