//! A hash of everything that an operation's rows come from, and of nothing else in the spec.

use std::hash::{Hash, Hasher};

use indexmap::IndexSet;
use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::Xxh3;
use zoracle_grammar::core::{Kind, Label, Term, Type};
use zoracle_solver::Assignment;

use super::manifest::OptionsEntry;
use super::{SuiteOptions, constants};
use crate::Model;
use crate::model::Operation;

pub(super) fn fingerprint(
    model: &Model,
    operation: &Operation,
    options: &SuiteOptions,
    constants: &Assignment,
) -> String {
    let mut digest =
        Digest { model, hasher: Xxh3::new(), hashes: FxHashMap::default(), reached: IndexSet::new() };
    let settings = (OptionsEntry::new(options), options.split.depth, model.effort, model.allowance());
    (env!("CARGO_PKG_VERSION"), &operation.name, settings).hash(&mut digest.hasher);
    let mut roots = operation.context.clone();
    roots.push(operation.body.clone());
    roots.extend(
        operation.variables.iter().flat_map(|variable| [Term::var(&variable.var), variable.declared.clone()]),
    );
    roots.extend(options.tactics.splits_of(model, operation).concat());
    roots.extend(model.theory.relevant(&roots).1);
    roots.extend(constants::pins(model, operation, constants));
    digest.reached.extend(roots);
    let mut next = 0;
    while let Some(term) = digest.reached.get_index(next).cloned() {
        digest.term(&term).hash(&mut digest.hasher);
        next += 1;
    }
    format!("{:016x}", digest.hasher.finish())
}

struct Digest<'a> {
    model: &'a Model,
    hasher: Xxh3,
    hashes: FxHashMap<usize, u64>,
    /// The operation's terms, and then the definitions that they turn out to use.
    reached: IndexSet<Term>,
}

impl Digest<'_> {
    /// Unlike a term's own hash this covers types and labels, which names and cells depend on.
    fn term(&mut self, term: &Term) -> u64 {
        if let Some(&known) = self.hashes.get(&term.id()) {
            return known;
        }
        let mut hasher = Xxh3::new();
        match term.kind() {
            Kind::Op(op, _) => op.hash(&mut hasher),
            Kind::Bind(binder, scope) => (binder, &scope.vars).hash(&mut hasher),
            leaf => leaf.hash(&mut hasher),
        }
        match term.label() {
            Some(Label::Schema { name, strokes }) => {
                (name, strokes, self.model.is_context(term)).hash(&mut hasher)
            }
            Some(Label::Abbreviation(name)) => name.hash(&mut hasher),
            label => label.is_some().hash(&mut hasher),
        }
        self.ty(term.ty(), &mut hasher);
        self.reached.extend(term.as_var().and_then(|var| self.model.theory.recursive(var)).cloned());
        term.children().for_each(|child| self.term(child).hash(&mut hasher));
        self.hashes.insert(term.id(), hasher.finish());
        hasher.finish()
    }

    fn ty(&mut self, ty: &Type, hasher: &mut Xxh3) {
        ty.hash(hasher);
        for branch in self.model.spec().branches(ty) {
            (&branch.name, branch.argument.is_some()).hash(hasher);
            self.reached.extend(branch.argument.clone());
        }
        ty.element().into_iter().chain(ty.parts()).for_each(|inner| self.ty(inner, hasher));
    }
}
