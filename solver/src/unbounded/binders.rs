//! Quantifiers and comprehensions. A variable ranges over the set that its guard draws it from.

use zoracle_grammar::core::{Kind, Op, Scope, Term, Var};

use super::encoder::Encoder;
use super::expressions::Partial;
use super::values::{Env, Form, Node, Set, Val};
use crate::smt::Id;

/// Which values a guard lets through.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Admit {
    True,
    NotFalse,
}

impl Encoder {
    /// That `body` holds for all values of `vars` that every conjunct of `guard` admits.
    pub fn for_all(
        &self,
        vars: &[Var],
        guard: &[Term],
        admit: Admit,
        env: &Env,
        body: &dyn Fn(&Env) -> Id,
    ) -> Id {
        let Some(first) = vars.first() else {
            let admitted = self.and(guard.iter().map(|conjunct| match admit {
                Admit::True => self.truth(conjunct, true, env),
                Admit::NotFalse => self.not(self.truth(conjunct, false, env)),
            }));
            return self.when(admitted, || body(env));
        };
        let proceed = |pattern: &Term, guard: &[Term], value| {
            let (mut vars, mut env) = (vars.to_vec(), env.clone());
            self.bind(pattern, value, &mut vars, &mut env, &mut Vec::new());
            self.for_all(&vars, guard, admit, &env, body)
        };
        for (index, pattern, source) in generators(vars, guard) {
            let Partial { defined, value } = self.partial(source, env);
            if admit == Admit::True || defined == Id::TRUE {
                let rest = [&guard[..index], &guard[index + 1..]].concat();
                return self.when(defined, || match source.ty() == pattern.ty() {
                    true => proceed(pattern, &rest, value),
                    false => self.all(value.set(), &|element| proceed(pattern, &rest, element)),
                });
            }
        }
        self.all(self.carrier(&first.ty), &|value| proceed(&Term::var(first), guard, value))
    }

    /// That `body` holds for some values of `vars` that make `guard` true.
    pub fn exists(&self, vars: &[Var], guard: &[Term], env: &Env, body: &dyn Fn(&Env) -> Id) -> Id {
        self.not(self.for_all(vars, guard, Admit::True, env, &|env| self.not(body(env))))
    }

    /// Gives the open variables of a pattern their parts of a value. The rest of the pattern is
    /// listed in `unmatched`, with the parts that it must equal.
    fn bind(
        &self,
        pattern: &Term,
        value: Val,
        open: &mut Vec<Var>,
        env: &mut Env,
        unmatched: &mut Vec<(Term, Val)>,
    ) {
        match pattern.kind() {
            Kind::Var(var) if open.contains(var) => {
                open.retain(|other| other != var);
                env.push((var.clone(), value));
            }
            Kind::Op(Op::Tuple, patterns) => {
                for (pattern, &part) in patterns.iter().zip(self.parts(value).iter()) {
                    self.bind(pattern, part, open, env, unmatched);
                }
            }
            _ => unmatched.push((pattern.clone(), value)),
        }
    }

    pub fn all_comprehended(&self, (scope, env): (&Scope, Env), body: &dyn Fn(Val) -> Id) -> Id {
        self.for_all(&scope.vars, &scope.guard.conjuncts(), Admit::True, &env, &|env| {
            let element = self.partial(&scope.body, env);
            self.when(element.defined, || body(element.value))
        })
    }

    /// That the comprehension has an element for which `pattern`, its body or a part of that, is `value`.
    pub fn comprehends(&self, (scope, mut env): (&Scope, Env), pattern: &Term, value: Val) -> Id {
        let (mut open, mut unmatched) = (scope.vars.clone(), Vec::new());
        self.bind(pattern, value, &mut open, &mut env, &mut unmatched);
        self.exists(&open, &scope.guard.conjuncts(), &env, &|env| {
            let matches =
                unmatched.iter().map(|(term, part)| self.equal(self.partial(term, env).value, *part));
            self.and(matches.chain([self.partial(&scope.body, env).defined]))
        })
    }

    /// For a comprehension of pairs whose first half fixes every variable, the second half at a point.
    pub fn lambda_result(&self, node: &Node, point: Val) -> Option<Val> {
        let (scope, mut env) = comprehension(node).filter(|(scope, _)| is_lambda(scope))?;
        let (argument, result) = maplet(scope)?;
        self.bind(argument, point, &mut scope.vars.clone(), &mut env, &mut Vec::new());
        Some(self.partial(result, &env).value)
    }

    /// Sets from which a comprehension's variables are all drawn: it has at most as many elements
    /// as their product.
    pub fn sources(&self, (scope, env): (&Scope, Env)) -> Option<Vec<Set>> {
        let (guard, mut open, mut sets) = (scope.guard.conjuncts(), scope.vars.clone(), Vec::new());
        for (_, pattern, source) in generators(&scope.vars, &guard) {
            let value = self.partial(source, &env).value;
            let set = if source.ty() == pattern.ty() {
                self.display(vec![value], pattern.ty())
            } else {
                value.set()
            };
            if self.finite(set) != Id::FALSE && pattern.mentions_any(&open) {
                open.retain(|var| !pattern.mentions(var));
                sets.push(set);
            }
        }
        sets.extend(open.iter().map(|var| self.carrier(&var.ty)));
        (!sets.is_empty()).then_some(sets)
    }
}

/// The scope of a comprehension, and the environment in which it was made.
pub(super) fn comprehension(node: &Node) -> Option<(&Scope, Env)> {
    let Form::Comprehension(term) = &node.form else { return None };
    let Kind::Bind(_, scope) = term.kind() else { return None };
    Some((scope, term.free_vars().iter().cloned().zip(node.args.iter().copied()).collect()))
}

/// The two halves of a body that is written as a pair.
pub(super) fn maplet(scope: &Scope) -> Option<(&Term, &Term)> {
    if let (Op::Tuple, [argument, result]) = scope.body.as_op()? { Some((argument, result)) } else { None }
}

pub(super) fn is_lambda(scope: &Scope) -> bool {
    maplet(scope).is_some_and(|(argument, _)| {
        let parts = pattern_parts(argument);
        scope.vars.iter().all(|var| parts.iter().any(|part| part.as_var() == Some(var)))
    })
}

/// The conjuncts `pattern = source`, and then `pattern ∈ source`, in which the pattern is made of
/// distinct variables among `vars` and the source mentions none of those.
fn generators<'a>(vars: &[Var], guard: &'a [Term]) -> Vec<(usize, &'a Term, &'a Term)> {
    let (mut equations, mut memberships) = (Vec::new(), Vec::new());
    for (index, conjunct) in guard.iter().enumerate() {
        match conjunct.as_op() {
            Some((Op::Eq, [a, b])) => equations.extend([(index, a, b), (index, b, a)]),
            Some((Op::In, [x, set])) if !matches!(set.as_op(), Some((Op::Carrier, _))) => {
                memberships.push((index, x, set));
            }
            _ => {}
        }
    }
    memberships.sort_by_key(|(_, _, set)| matches!(set.as_op(), Some((Op::Nat | Op::Nat1, _))));
    equations.extend(memberships);
    equations.retain(|(_, pattern, source)| {
        let parts = pattern_parts(pattern);
        let is_new = |(index, part): (usize, &&Term)| {
            part.as_var().is_some_and(|var| vars.contains(var)) && !parts[..index].contains(part)
        };
        !parts.is_empty() && parts.iter().enumerate().all(is_new) && !source.mentions_any(vars)
    });
    equations
}

/// What stands at the leaves of nested tuples.
fn pattern_parts(pattern: &Term) -> Vec<&Term> {
    match pattern.as_op() {
        Some((Op::Tuple, parts)) => parts.iter().flat_map(pattern_parts).collect(),
        _ => vec![pattern],
    }
}
