//! Lowering expressions, predicates and global names.

use super::{Lowering, is_closed, provided};
use crate::core::{self, Label, Op, Substitution, Term, Type, Var};
use crate::print;
use crate::syntax::ast::Binder;
use crate::typing::Meaning;
use crate::typing::typed::{Declaration, Expr, ExprKind, Id, Text};

impl Lowering<'_> {
    pub(super) fn expression(&mut self, expr: &Expr) -> Term {
        let term = match &expr.kind {
            ExprKind::Local(name) => {
                let found = self.frame.values.iter().rfind(|(local, _)| local == name);
                let (_, value) = found.expect("the type checker found the name in scope");
                if value.as_var().is_none() {
                    return value.clone();
                }
                value.clone()
            }
            ExprKind::Global(id, actuals) => {
                let actuals = self.expressions(actuals);
                self.global(*id, actuals)
            }
            ExprKind::Number(number) => Term::int(number.clone()),
            ExprKind::Text(text) => string(text, self.ty(&expr.ty)),
            ExprKind::Op(Op::Apply, args) => self.application(&args[0], &args[1]),
            ExprKind::Op(Op::In, args) => self.membership(&args[0], &args[1]),
            ExprKind::Op(op, args) => Term::op(*op, self.expressions(args), self.ty(&expr.ty)),
            ExprKind::Bind(Binder::Let, text, body) => self.substitution(text, body),
            ExprKind::Bind(binder, text, body) => self.binding(*binder, text, body),
            ExprKind::Bindings(schema) => self.bindings(schema),
            ExprKind::Satisfies(schema, values) => {
                let values = self.expressions(values);
                self.schema(schema, &values)
            }
        };
        term.at(self.place(expr.span))
    }

    pub(super) fn expressions(&mut self, exprs: &[Expr]) -> Vec<Term> {
        exprs.iter().map(|expr| self.expression(expr)).collect()
    }

    /// The value of a global name.
    pub(super) fn global(&mut self, id: Id, actuals: Vec<Term>) -> Term {
        let key = (id, actuals);
        if let Some(known) = self.globals.get(&key) {
            return known.clone();
        }
        let value = self.native_value(id, &key.1).unwrap_or_else(|| self.defined_value(id, &key.1));
        self.globals.insert(key, value.clone());
        value
    }

    fn defined_value(&mut self, id: Id, actuals: &[Term]) -> Term {
        let definition = self.environment.get(id);
        let ty = definition.ty.to_core(&[]);
        match &definition.meaning {
            Meaning::GivenSet | Meaning::FreeType(_) => {
                self.uses_boolean |= definition.is_toolkit();
                Term::op(Op::Carrier, [], ty)
            }
            Meaning::Branch(index, None) => {
                self.uses_boolean |= definition.is_toolkit();
                Term::op(Op::Construct(*index), [], ty)
            }
            Meaning::Branch(index, Some(set)) => {
                let set = self.inside(id, &[], |lowering| lowering.expression(set));
                self.named(id, &[], constructor(*index, &set, &ty))
            }
            Meaning::Constant(_) if actuals.is_empty() => {
                Term::var(&Var::global(definition.name.clone(), ty))
            }
            Meaning::Constant(text) => self.generic_constant(id, text, actuals),
            Meaning::Abbreviation(body) => {
                let value = self.inside(id, actuals, |lowering| lowering.expression(body));
                self.named(id, actuals, value)
            }
            Meaning::Schema { .. } | Meaning::Pending | Meaning::Broken => {
                unreachable!("only a checked value is a global expression")
            }
        }
    }

    /// An inlined definition, labelled to print as its name where that means the same everywhere.
    pub(super) fn named(&self, id: Id, actuals: &[Term], value: Term) -> Term {
        let definition = self.environment.get(id);
        let name = match actuals {
            _ if definition.is_toolkit() || !actuals.iter().all(is_closed) => return value,
            [] => definition.name.clone(),
            _ => print::instance(self.spec(), &definition.name, actuals),
        };
        value.labelled(Some(Label::Abbreviation(name)))
    }

    fn substitution(&mut self, text: &Text, body: &Expr) -> Term {
        let values = text.declarations.iter().filter_map(|declaration| match declaration {
            Declaration::Equal(name, _, value) => Some((name.clone(), self.expression(value))),
            _ => None,
        });
        let values: Vec<_> = values.collect();
        self.with(values, |lowering| lowering.expression(body))
    }

    fn binding(&mut self, binder: Binder, text: &Text, body: &Expr) -> Term {
        let (vars, values) = self.fresh_components(&text.signature, &[]);
        let conjuncts = self.text(text, &values);
        let body = self.with_components(&text.signature, &values, |lowering| lowering.expression(body));
        if matches!(binder, Binder::Forall | Binder::Exists | Binder::ExistsOne) {
            return quantified(binder, vars, Term::and(conjuncts), body);
        }
        let declarations = conjuncts.iter().filter(|conjunct| conjunct.label() == Some(&Label::Declaration));
        let sets = declarations.filter_map(|declaration| declaration.children().last());
        let defined = Term::and(sets.filter(|set| !set.is_total()).map(Term::defined));
        let element = body.ty().clone();
        let set = provided(defined, Term::bind(core::Binder::Set, vars, Term::and(conjuncts), body));
        if binder == Binder::Mu { Term::op(Op::The, [set], element) } else { set }
    }
}

/// `∃₁ x | g • p` is `∃ x | g • p ∧ (∀ y | g[y/x] ∧ p[y/x] • y = x)`.
pub(super) fn quantified(binder: Binder, vars: Vec<Var>, guard: Term, body: Term) -> Term {
    if binder == Binder::Forall {
        return Term::bind(core::Binder::Forall, vars, guard, body);
    }
    if binder == Binder::Exists {
        return Term::bind(core::Binder::Exists, vars, guard, body);
    }
    let property = Term::and([guard.clone(), body.clone()]);
    let others: Vec<Var> =
        vars.iter().map(|var| var.fresh(|new| new == var || property.mentions(new))).collect();
    let renaming: Substitution = vars.iter().cloned().zip(others.iter().map(Term::var)).collect();
    let same = Term::and(vars.iter().map(|var| renaming[var].equals(&Term::var(var))));
    let unique =
        Term::bind(core::Binder::Forall, others, property.substitute(&renaming), same).at(body.span());
    Term::bind(core::Binder::Exists, vars, guard, Term::and([body, unique]))
}

/// An element of a given set, or else a sequence with an element for each character.
fn string(text: &str, ty: Type) -> Term {
    match ty.sides() {
        Some((_, letter)) => {
            Term::op(Op::Seq, text.chars().map(|c| Term::element(c, letter.clone())), ty.clone())
        }
        None => Term::element(text, ty),
    }
}

/// A constructor as a function on its declared set.
fn constructor(index: u32, set: &Term, ty: &Type) -> Term {
    let (from, to) = ty.sides().expect("a constructor is a function");
    let var = Var::local("x", from.clone());
    let argument = Term::var(&var);
    let guard = argument.member_of(set).labelled(Some(Label::Declaration));
    let made = Term::op(Op::Construct(index), [argument.clone()], to.clone());
    Term::bind(core::Binder::Set, vec![var], guard, Term::tuple(vec![argument, made]))
}
