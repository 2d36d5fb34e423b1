//! Lowering uses of the toolkit: to an operator of the core where it has one, and else to its definition.

use rustc_hash::FxHashMap;

use super::{Lowering, provided};
use crate::core::{self, Op, Term, Type, Var};
use crate::natives::{Form, is_whole};
use crate::syntax::ast::Binder;
use crate::typing::typed::{Expr, ExprKind, Id, Text};
use crate::typing::{Meaning, Ty};

/// The toolkit's definitions that the core has an operator for.
pub type Natives = FxHashMap<Id, Native>;

#[derive(Clone, Copy, Debug)]
pub struct Native {
    pub op: Op,
    pub form: Form,
}

impl Lowering<'_> {
    pub(super) fn application(&mut self, function: &Expr, argument: &Expr) -> Term {
        let argument = self.expression(argument);
        if let Some(result) = self.call(function, std::slice::from_ref(&argument)) {
            return result;
        }
        if let ExprKind::Op(Op::Apply, inner) = &function.kind
            && let ExprKind::Global(..) = inner[0].kind
        {
            let first = self.expression(&inner[1]);
            let curried = self.call(&inner[0], &[first.clone(), argument.clone()]);
            return curried.unwrap_or_else(|| {
                let partial = self.call(&inner[0], std::slice::from_ref(&first));
                let partial = partial.unwrap_or_else(|| self.expression(&inner[0]).apply(&first));
                partial.at(self.place(function.span)).apply(&argument)
            });
        }
        self.expression(function).apply(&argument)
    }

    pub(super) fn membership(&mut self, element: &Expr, set: &Expr) -> Term {
        let element = self.expression(element);
        let related = self.toolkit_use(set).and_then(|(id, actuals)| match self.native(id, &actuals) {
            Some(Native { op, form: Form::Relation }) => {
                Some(Term::pred(op, self.operands(id, Form::Relation, &element)))
            }
            Some(_) => None,
            None => self.inline_relation(id, &actuals, &element),
        });
        related.unwrap_or_else(|| element.member_of(&self.expression(set)))
    }

    /// The value of an operator that is not applied: a function or a relation is written out as a set.
    pub(super) fn native_value(&mut self, id: Id, actuals: &[Term]) -> Option<Term> {
        let Native { op, form } = self.native(id, actuals)?;
        let ty = self.instance_type(id, actuals);
        if form == Form::Set {
            return Some(Term::op(op, actuals.to_vec(), ty));
        }
        let parameter = if form == Form::Relation { ty.element()? } else { ty.sides()?.0 };
        let types = if self.arity(id, form) > 1 { parameter.parts() } else { vec![parameter] };
        let vars: Vec<Var> =
            ["x", "y"].into_iter().zip(types).map(|(name, ty)| Var::local(name, ty.clone())).collect();
        let argument = tuple_of(vars.iter().map(Term::var).collect());
        let operands = self.operands(id, form, &argument);
        Some(if form == Form::Relation {
            Term::bind(core::Binder::Set, vars, Term::pred(op, operands), argument)
        } else {
            let result = Term::op(op, operands, ty.sides()?.1.clone());
            Term::bind(core::Binder::Set, vars, Term::bool(true), Term::tuple(vec![argument, result]))
        })
    }

    /// The definition of the native operator `id` on these arguments, whose result has type `result`.
    pub fn unfold(&mut self, id: Id, args: &[Term], result: &Type) -> Option<Term> {
        let (definition, form) = (self.environment.get(id), self.natives.get(&id)?.form);
        let Meaning::Abbreviation(body) = &definition.meaning else { return None };
        if form == Form::Set {
            return Some(self.inside(id, args, |lowering| lowering.expression(body)));
        }
        let argument = tuple_of(args.to_vec());
        let ty = argument.ty().clone();
        let ty = if form == Form::Relation { Type::set(ty) } else { Type::relation(ty, result.clone()) };
        let actuals = definition.formals.iter().map(|formal| definition.ty.formal_in(formal, &ty).cloned());
        let actuals: Vec<Term> = actuals.map(|ty| ty.map(Term::carrier)).collect::<Option<_>>()?;
        match form {
            Form::Relation => self.inline_relation(id, &actuals, &argument),
            _ => self.inside(id, &actuals, |lowering| lowering.inline_function(body, &[argument])),
        }
    }

    /// A constructor or a function of the toolkit, applied to each argument in turn.
    fn call(&mut self, function: &Expr, arguments: &[Term]) -> Option<Term> {
        if let (ExprKind::Global(id, _), [argument]) = (&function.kind, arguments)
            && let Meaning::Branch(index, _) = self.environment.get(*id).meaning
        {
            return Some(Term::op(
                Op::Construct(index),
                [argument.clone()],
                self.ty(&function.ty).sides()?.1.clone(),
            ));
        }
        let (id, actuals) = self.toolkit_use(function)?;
        match (self.native(id, &actuals), &self.environment.get(id).meaning, arguments) {
            (Some(Native { op, form: form @ (Form::Function | Form::Reversed) }), _, [argument]) => Some(
                Term::op(op, self.operands(id, form, argument), self.ty(&function.ty).sides()?.1.clone()),
            ),
            (None, Meaning::Abbreviation(body), _) => {
                self.inside(id, &actuals, |lowering| lowering.inline_function(body, arguments))
            }
            _ => None,
        }
    }

    /// `(λ x : S | p • e) a` is `e` where `a ∈ S ∧ p`, with `a` for `x`.
    fn inline_function(&mut self, function: &Expr, arguments: &[Term]) -> Option<Term> {
        let Some((argument, later)) = arguments.split_first() else { return Some(self.expression(function)) };
        let ExprKind::Bind(Binder::Lambda, text, pair) = &function.kind else { return None };
        let values = split(argument, text.signature.components.len());
        let guard = Term::and(self.text(text, &values));
        let result = &pair.operands()[1];
        let result = self
            .with_components(&text.signature, &values, |lowering| lowering.inline_function(result, later));
        Some(provided(guard, result?))
    }

    /// `a ∈ { x : S | p }` is `a ∈ S ∧ p`, with `a` for `x`.
    fn inline_relation(&mut self, id: Id, actuals: &[Term], element: &Term) -> Option<Term> {
        let Meaning::Abbreviation(body) = &self.environment.get(id).meaning else { return None };
        let ExprKind::Bind(Binder::Comprehension, text, tuple) = &body.kind else { return None };
        let values = is_characteristic(text, tuple).then(|| split(element, tuple.operands().len()))?;
        Some(Term::and(self.inside(id, actuals, |lowering| lowering.text(text, &values))))
    }

    /// The toolkit's definition that an expression names, and its actual parameters.
    fn toolkit_use(&mut self, expr: &Expr) -> Option<(Id, Vec<Term>)> {
        let ExprKind::Global(id, actuals) = &expr.kind else { return None };
        self.environment.get(*id).is_toolkit().then(|| (*id, self.expressions(actuals)))
    }

    /// An operator of the core works on whole types, so `dom[A, B]` is lowered to its definition.
    fn native(&self, id: Id, actuals: &[Term]) -> Option<Native> {
        let native = *self.natives.get(&id)?;
        let is_defined = matches!(self.environment.get(id).meaning, Meaning::Abbreviation(_));
        (native.form == Form::Set || !is_defined || actuals.iter().all(is_whole)).then_some(native)
    }

    fn instance_type(&mut self, id: Id, actuals: &[Term]) -> Type {
        self.inside(id, actuals, |lowering| lowering.ty(&lowering.environment.get(id).ty))
    }

    fn arity(&self, id: Id, form: Form) -> usize {
        let parameter = match (form, self.environment.get(id).ty.element()) {
            (Form::Function | Form::Reversed, Some(Ty::Tuple(sides))) => Some(sides[0].resolved()),
            (_, element) => element,
        };
        if let Some(Ty::Tuple(parts)) = parameter { parts.len() } else { 1 }
    }

    fn operands(&self, id: Id, form: Form, argument: &Term) -> Vec<Term> {
        let mut operands = split(argument, self.arity(id, form));
        if form == Form::Reversed {
            operands.reverse();
        }
        operands
    }
}

/// Whether an expression is the tuple of a text's variables.
fn is_characteristic(text: &Text, tuple: &Expr) -> bool {
    let names = tuple
        .operands()
        .iter()
        .map(|part| if let ExprKind::Local(name) = &part.kind { Some(name) } else { None });
    names.eq(text.signature.names().map(Some))
}

/// An argument as `count` operands.
fn split(argument: &Term, count: usize) -> Vec<Term> {
    match argument.as_op() {
        _ if count == 1 => vec![argument.clone()],
        Some((Op::Tuple, parts)) => parts.to_vec(),
        _ => (0..count).map(|index| argument.part(index)).collect(),
    }
}

fn tuple_of(mut parts: Vec<Term>) -> Term {
    if parts.len() == 1 { parts.remove(0) } else { Term::tuple(parts) }
}
