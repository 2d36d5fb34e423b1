//! The places in an operation's body that a mutation may change.

use rustc_hash::FxHashSet;
use zoracle_grammar::Spec;
use zoracle_grammar::core::{Binder, Kind, Label, Op, Scope, Term, Var};
use zoracle_grammar::source::Span;

use crate::Model;
use crate::domains::terms::is_primed;
use crate::model::{Operation, Role};

/// A subterm that the author wrote.
#[derive(Clone)]
pub struct Spot<'m> {
    pub spec: &'m Spec,
    pub term: Term,
    /// The operator of which it is an operand.
    pub parent: Option<Term>,
    /// The constants, before-state, inputs and bound variables that may be read here.
    pub scope: Vec<Var>,
    /// Whether it is a predicate that says what happens, not one inside a condition.
    pub is_asserted: bool,
}

/// Parents come first. A term that is shared counts where it is first met.
pub(super) fn spots<'m>(model: &'m Model, operation: &Operation, body: &Term) -> Vec<Spot<'m>> {
    let scope = operation.variables.iter().filter(|each| !each.role.is_result()).map(|each| each.var.clone());
    let (spec, term) = (model.spec(), body.clone());
    let mut stack = vec![Spot { spec, term, parent: None, scope: scope.collect(), is_asserted: true }];
    let (mut found, mut seen) = (Vec::new(), FxHashSet::default());
    while let Some(spot) = stack.pop() {
        if model.is_context(&spot.term) || spot.is_frame() || !seen.insert(spot.term.id()) {
            continue;
        }
        stack.extend(spot.children().into_iter().rev());
        if !spot.span().is_nowhere() {
            found.push(spot);
        }
    }
    found
}

impl<'m> Spot<'m> {
    /// The `if` that joins a function's equations is placed at the first of them.
    pub fn span(&self) -> Span {
        match self.term.as_op() {
            Some((Op::If, [_, then, _])) if self.term.span().is_nowhere() => then.span(),
            _ => self.term.span(),
        }
    }

    /// The two sides of an equation that gives a result or a `θ` its value, that side first.
    pub fn as_assignment(&self) -> Option<(&Term, &Term)> {
        let (Op::Eq, [left, right]) = self.term.as_op().filter(|_| self.is_asserted)? else { return None };
        let is_result = |target: &Term| consists_of(target, &|var| Role::of(var).is_result());
        let is_binding = |target: &Term| target.as_var().is_none() && consists_of(target, &|_| true);
        let mut readings = [(left, right), (right, left)].into_iter();
        readings
            .clone()
            .find(|(target, _)| is_result(target))
            .or(readings.find(|(target, _)| is_binding(target)))
    }

    pub fn is_under(&self, op: Op) -> bool {
        self.parent.as_ref().and_then(Term::as_op).is_some_and(|(parent, _)| parent == op)
    }

    /// Whether it only says that some state stays as it is.
    fn is_frame(&self) -> bool {
        self.as_assignment().is_some_and(|(after, before)| is_kept(after, before))
    }

    fn children(&self) -> Vec<Spot<'m>> {
        let operand = |term: &Term, is_asserted: bool| Spot {
            term: term.clone(),
            parent: Some(self.term.clone()),
            is_asserted: self.is_asserted && is_asserted,
            ..self.clone()
        };
        match self.term.kind() {
            _ if let Some((_, value)) = self.as_assignment() => vec![operand(value, false)],
            Kind::Op(Op::And | Op::Or, args) => args.iter().map(|arg| operand(arg, true)).collect(),
            Kind::Op(Op::If | Op::Implies, args) => {
                args.iter().enumerate().map(|(index, arg)| operand(arg, index > 0)).collect()
            }
            Kind::Op(_, args) => args.iter().map(|arg| operand(arg, false)).collect(),
            Kind::Bind(binder, scope) => self.inside(*binder, scope),
            _ => Vec::new(),
        }
    }

    /// The declared sets, the rest of the guard and the body. What a λ takes is left alone.
    fn inside(&self, binder: Binder, Scope { vars, guard, body }: &Scope) -> Vec<Spot<'m>> {
        let readable = vars.iter().filter(|var| !Role::of(var).is_result());
        let scope: Vec<Var> = readable.chain(&self.scope).cloned().collect();
        let is_asserted = self.is_asserted && binder == Binder::Exists;
        let spot = |term: &Term| Spot {
            spec: self.spec,
            term: term.clone(),
            parent: None,
            scope: scope.clone(),
            is_asserted,
        };
        let declared = guard.subterms().into_iter().filter_map(|term| match term.as_op() {
            Some((Op::In, [_, set])) if term.label() == Some(&Label::Declaration) => Some(set),
            _ => None,
        });
        let depends_on_values = |set: &&Term| set.free_vars().iter().any(|var| self.scope.contains(var));
        let value = match body.as_op() {
            Some((Op::Tuple, [pattern, value])) if consists_of(pattern, &|var| vars.contains(var)) => value,
            _ => body,
        };
        declared.filter(depends_on_values).chain([guard, value]).map(spot).collect()
    }
}

/// Whether a term is such a variable, or a tuple or binding of them.
fn consists_of(term: &Term, such: &impl Fn(&Var) -> bool) -> bool {
    match term.kind() {
        Kind::Var(var) => such(var),
        Kind::Op(Op::Tuple, parts) => parts.iter().all(|part| consists_of(part, such)),
        _ => false,
    }
}

fn is_kept(after: &Term, before: &Term) -> bool {
    match (after.kind(), before.kind()) {
        (Kind::Var(after), Kind::Var(before)) => is_primed(after, before),
        (Kind::Op(Op::Tuple, afters), Kind::Op(Op::Tuple, befores)) => {
            afters.iter().zip(befores).all(|(after, before)| is_kept(after, before))
        }
        _ => false,
    }
}
