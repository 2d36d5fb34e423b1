//! Quantifiers, comprehensions, λ and μ, with their declarations recovered from their guards.

use itertools::Itertools;

use super::phrase::{Level, Phrase};
use super::term::Printer;
use super::types::carrier;
use crate::core::{Binder, Kind, Name, Op, Scope, Term, Type, Var};

impl Printer<'_> {
    /// `partial` has the declared sets that may be undefined, as the whole is undefined with them.
    pub fn binder(&mut self, binder: Binder, scope: &Scope, partial: &[&Term]) -> Phrase {
        let Scope { vars, guard, body } = scope;
        match binder {
            Binder::Forall => {
                Phrase::new(Level::Binder, format!("∀ {}", self.scope(vars, guard, Some(body), |_| true)))
            }
            Binder::Exists if guard.as_bool() == Some(true) => {
                Phrase::new(Level::Binder, format!("∃ {}", self.existence(vars, body)))
            }
            Binder::Exists => {
                Phrase::new(Level::Binder, format!("∃ {}", self.scope(vars, guard, Some(body), |_| true)))
            }
            Binder::Set => {
                let may_declare = |set: &Term| set.is_total() || partial.contains(&set);
                match (body.as_op(), body.ty()) {
                    _ if is_tuple_of(body, vars) => {
                        Phrase::atom(format!("{{{}}}", self.scope(vars, guard, None, may_declare)))
                    }
                    (Some((Op::Tuple, parts)), Type::Record(fields))
                        if self.is_schema(scope, fields, parts) =>
                    {
                        Phrase::atom(format!("[{}]", self.scope(vars, guard, None, |set| set.is_total())))
                    }
                    (Some((Op::Tuple, [argument, result])), Type::Tuple(_))
                        if is_tuple_of(argument, vars) =>
                    {
                        Phrase::atom(format!("(λ {})", self.scope(vars, guard, Some(result), may_declare)))
                    }
                    _ => Phrase::atom(format!("{{{}}}", self.scope(vars, guard, Some(body), may_declare))),
                }
            }
        }
    }

    /// Whether a set holds the bindings of its own variables, which need no renaming.
    fn is_schema(&self, scope: &Scope, fields: &[(Name, Type)], values: &[Term]) -> bool {
        let is_own = |((name, _), value): (&(Name, Type), &Term)| {
            value.as_var().is_some_and(|var| var.name == *name && scope.vars.contains(var))
        };
        let mut outer = scope.guard.free_vars().iter().filter(|var| !scope.vars.contains(var));
        fields.len() == scope.vars.len()
            && fields.iter().zip(values).all(is_own)
            && !outer.any(|var| fields.iter().any(|(name, _)| name == self.name(var)))
    }

    /// A set that is undefined where its declared sets are, which Z's comprehension is by itself.
    pub fn where_defined(&mut self, condition: &Term, then: &Term, otherwise: &Term) -> Option<Phrase> {
        let (scope, partial) = guarded_set(condition, then, otherwise)?;
        Some(self.binder(Binder::Set, scope, &partial.iter().collect_vec()))
    }

    /// The only element of a set.
    pub fn description(&mut self, set: &Term) -> Phrase {
        let comprehension = match set.kind() {
            _ if set.label().is_some() => None,
            Kind::Bind(Binder::Set, scope) => Some(scope),
            Kind::Op(Op::If, parts) => guarded_set(&parts[0], &parts[1], &parts[2]).map(|(scope, _)| scope),
            _ => None,
        };
        Phrase::atom(match comprehension {
            // With an undefined declared set there is no element, so the μ is undefined either way.
            Some(Scope { vars, guard, body }) => {
                format!(
                    "(μ {})",
                    self.scope(vars, guard, Some(body).filter(|body| !is_tuple_of(body, vars)), |_| true)
                )
            }
            None => format!("(μ x : {})", self.term(set).above(Level::Binder)),
        })
    }

    /// `declarations | guard • body`.
    fn scope(
        &mut self,
        vars: &[Var],
        guard: &Term,
        body: Option<&Term>,
        may_declare: impl Fn(&Term) -> bool,
    ) -> String {
        let outer = self.names.len();
        let mut conjuncts = guard.conjuncts();
        let mut text = self.declarations(vars, &mut conjuncts, body, may_declare).join("; ");
        if !conjuncts.is_empty() || vars.is_empty() {
            text += &format!(" | {}", self.conjunction(&conjuncts).above(Level::Binder));
        }
        if let Some(body) = body {
            text += &format!(" • {}", self.term(body).text);
        }
        self.names.truncate(outer);
        text
    }

    /// `declarations • body`, where the declarations are among the body's conjuncts.
    fn existence(&mut self, vars: &[Var], body: &Term) -> String {
        let outer = self.names.len();
        let mut conjuncts = body.conjuncts();
        let declarations = self.declarations(vars, &mut conjuncts, None, |_| true).join("; ");
        let text = format!("{declarations} • {}", self.conjunction(&conjuncts).text);
        self.names.truncate(outer);
        text
    }

    /// Brings the variables into scope, and takes their declarations out of `conjuncts`.
    pub fn declarations(
        &mut self,
        vars: &[Var],
        conjuncts: &mut Vec<Term>,
        body: Option<&Term>,
        may_declare: impl Fn(&Term) -> bool,
    ) -> Vec<String> {
        let sets = vars.iter().map(|var| {
            let found =
                conjuncts.iter().enumerate().find_map(|(index, conjunct)| match conjunct.as_op()? {
                    (Op::In, [member, set]) if member.as_var() == Some(var) && may_declare(set) => {
                        (!set.mentions_any(vars)).then(|| (index, set.clone()))
                    }
                    _ => None,
                });
            let Some((index, set)) = found else { return carrier(&var.ty).text };
            conjuncts.remove(index);
            self.term(&set).above(Level::Binder)
        });
        let sets = sets.collect_vec();
        let mentioned = conjuncts.iter().chain(body).flat_map(Term::free_vars);
        let outer = mentioned.filter(|var| !vars.contains(var)).unique().collect_vec();
        for (index, var) in vars.iter().enumerate() {
            self.introduce(var, outer.iter().copied().chain(&vars[..index]));
        }
        let groups = vars.iter().zip(&sets).chunk_by(|(_, set)| *set);
        let groups = groups
            .into_iter()
            .map(|(set, group)| format!("{} : {set}", group.map(|(var, _)| self.name(var)).join(", ")));
        groups.collect()
    }
}

/// The parts of `if defined(s) ∧ … then { x : s; … } else undefined`: the scope, and each `s`.
fn guarded_set<'t>(condition: &Term, then: &'t Term, otherwise: &Term) -> Option<(&'t Scope, Vec<Term>)> {
    let (Kind::Bind(Binder::Set, scope), Some((Op::Undefined, _))) = (then.kind(), otherwise.as_op()) else {
        return None;
    };
    let declared = scope.guard.conjuncts().into_iter().filter_map(|conjunct| match conjunct.as_op()? {
        (Op::In, [member, set]) if scope.vars.contains(member.as_var()?) => Some(set.clone()),
        _ => None,
    });
    let conditions = condition.conjuncts();
    let partial = declared.filter(|set| conditions.contains(&set.defined())).collect_vec();
    conditions.iter().all(|it| partial.iter().any(|set| set.defined() == *it)).then_some((scope, partial))
}

/// Whether a term is the characteristic tuple of these variables.
fn is_tuple_of(term: &Term, vars: &[Var]) -> bool {
    match (vars, term.as_op(), term.ty()) {
        ([only], ..) => term.as_var() == Some(only),
        (_, Some((Op::Tuple, parts)), Type::Tuple(_)) => {
            parts.iter().map(Term::as_var).eq(vars.iter().map(Some))
        }
        _ => false,
    }
}
