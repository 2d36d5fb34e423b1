//! Lowering: from the typed tree to the core. It cannot fail.
//!
//! A definition is lowered afresh for each set of actual parameters and each choice of variables
//! for its components, and the result is shared. Nothing is substituted afterwards, and a bound
//! variable always differs from those in scope, so none is captured.

mod expression;
mod generic;
mod native;
mod schema;
mod spec;

use rustc_hash::FxHashMap;

pub use self::native::{Native, Natives};
pub use self::spec::lower_spec;
use crate::core::{Name, Op, Term, Type, Var};
use crate::source::Span;
use crate::spec::Spec;
use crate::typing::typed::{Expr, Id, Signature};
use crate::typing::{Environment, Ty};

pub struct Lowering<'a> {
    environment: &'a Environment,
    natives: &'a Natives,
    target: Target<'a>,
    frame: Frame,
    /// The value of each global, by its actual parameters.
    globals: FxHashMap<(Id, Vec<Term>), Term>,
    /// The predicate of each named schema, by its actual parameters and its components' values.
    schemas: FxHashMap<(Id, Vec<Term>, Vec<Term>), Term>,
    /// The first actual parameters, free of variables, with which each generic schema was used.
    instances: FxHashMap<Id, Vec<Term>>,
    uses_boolean: bool,
}

/// The spec that holds the instances of generic constants.
enum Target<'a> {
    Growing(Box<Spec>),
    Finished(&'a Spec),
}

/// What the names in the definition being lowered stand for.
#[derive(Default)]
struct Frame {
    types: Vec<(Name, Type)>,
    /// The innermost last.
    values: Vec<(Name, Term)>,
    /// Whether this is the toolkit's text, which has no place in the spec's sources.
    in_toolkit: bool,
}

impl<'a> Lowering<'a> {
    /// For terms over a spec that is already lowered.
    pub fn over(spec: &'a Spec, environment: &'a Environment, natives: &'a Natives) -> Lowering<'a> {
        Lowering::new(environment, natives, Target::Finished(spec))
    }

    fn new(environment: &'a Environment, natives: &'a Natives, target: Target<'a>) -> Lowering<'a> {
        Lowering {
            environment,
            natives,
            target,
            frame: Frame::default(),
            globals: FxHashMap::default(),
            schemas: FxHashMap::default(),
            instances: FxHashMap::default(),
            uses_boolean: false,
        }
    }

    /// A term in which `locals` are in scope.
    pub fn term(&mut self, locals: Vec<(Name, Term)>, expr: &Expr) -> Term {
        self.with(locals, |lowering| lowering.expression(expr))
    }

    fn spec(&self) -> &Spec {
        match &self.target {
            Target::Growing(spec) => spec,
            Target::Finished(spec) => spec,
        }
    }

    fn ty(&self, ty: &Ty) -> Type {
        ty.to_core(&self.frame.types)
    }

    fn place(&self, span: Span) -> Span {
        if self.frame.in_toolkit { Span::default() } else { span }
    }

    /// Runs `lower` inside a global definition, with these sets for its formal parameters.
    fn inside<T>(&mut self, id: Id, actuals: &[Term], lower: impl FnOnce(&mut Self) -> T) -> T {
        let definition = self.environment.get(id);
        let values: Vec<_> = definition.formals.iter().cloned().zip(actuals.iter().cloned()).collect();
        let types = values.iter().filter_map(|(name, set)| Some((name.clone(), set.ty().element()?.clone())));
        let frame = Frame { types: types.collect(), values, in_toolkit: definition.is_toolkit() };
        let outer = std::mem::replace(&mut self.frame, frame);
        let lowered = lower(self);
        self.frame = outer;
        lowered
    }

    /// Runs `lower` with more names in scope.
    fn with<T>(
        &mut self,
        values: impl IntoIterator<Item = (Name, Term)>,
        lower: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let outer = self.frame.values.len();
        self.frame.values.extend(values);
        let lowered = lower(self);
        self.frame.values.truncate(outer);
        lowered
    }

    /// Runs `lower` with a signature's components in scope.
    fn with_components<T>(
        &mut self,
        signature: &Signature,
        values: &[Term],
        lower: impl FnOnce(&mut Self) -> T,
    ) -> T {
        self.with(signature.names().cloned().zip(values.iter().cloned()), lower)
    }

    /// A variable to bind, which nothing in scope and none of `others` mentions.
    fn fresh(&self, name: &Name, ty: &Ty, others: &[Term]) -> Var {
        let in_use = || self.frame.values.iter().map(|(_, value)| value).chain(others);
        let taken = |var: &Var| in_use().any(|value| value.mentions(var));
        let var = Var::local(name.clone(), self.ty(ty));
        if taken(&var) { var.fresh(taken) } else { var }
    }

    /// A variable to bind for each component, and each as a term.
    fn fresh_components(&self, signature: &Signature, others: &[Term]) -> (Vec<Var>, Vec<Term>) {
        let vars = signature.components.iter().map(|(name, ty)| self.fresh(name, ty, others));
        vars.map(|var| (var.clone(), Term::var(&var))).unzip()
    }
}

/// Whether a term has the same value wherever it stands.
fn is_closed(term: &Term) -> bool {
    term.free_vars().iter().all(Var::is_global)
}

/// `value` where `condition` is true, and otherwise undefined.
fn provided(condition: Term, value: Term) -> Term {
    if condition.as_bool() == Some(true) {
        return value;
    }
    let ty = value.ty().clone();
    Term::op(Op::If, [condition, value, Term::op(Op::Undefined, [], ty.clone())], ty)
}
