//! Definitions of functions and relations, from the clauses that speak of them.
//!
//! Each branch of a definition is an instance of an axiom, so it holds in every model. What a
//! definition does not show of its axioms becomes an obligation.

use itertools::Itertools;
use zoracle_grammar::core::{Binder, Component, Op, Substitution, Term, Type, Var};

use super::Resolver;
use super::clauses::{Clause, Instance};
use super::signature::{Signature, spine};
use crate::simplify::simplify;

/// A body for a definition, and what remains of the clauses that it was made from.
struct Definition {
    body: Term,
    /// Clauses that it does not use.
    unused: Vec<Term>,
    obligations: Vec<Term>,
}

impl Resolver<'_> {
    pub(super) fn define_function(&mut self, constant: &Component) {
        let var = &constant.var;
        let is_declaration = |axiom: &Term| matches!(axiom.as_op(), Some((Op::In, [member, _])) if member.as_var() == Some(var));
        let declaration = self.axioms.iter().find(|axiom| is_declaration(axiom)).cloned();
        let about = |axiom: &&Term| {
            axiom.mentions(var) && Some(*axiom) != declaration.as_ref() && !self.defines_a_later(axiom, var)
        };
        let sources: Vec<Term> = self.axioms.iter().filter(about).cloned().collect();
        let clauses: Vec<Clause> =
            sources.iter().flat_map(|axiom| Clause::of(&self.theory, &self.theory.expand(axiom))).collect();
        let Some(declaration) = declaration else { return };
        let Some(signature) = self.signature(constant, &clauses) else { return };
        let Some(definition) =
            self.by_equations(&signature, &clauses).or_else(|| self.implicitly(&signature, &clauses))
        else {
            return;
        };
        self.theory.define(var, &simplify(&self.theory, &signature.abstracted(definition.body.clone())));

        self.axioms.retain(|axiom| !sources.contains(axiom) && *axiom != declaration);
        self.axioms.extend(definition.unused);
        self.sources.extend(sources.into_iter().map(|source| (var.clone(), source)));
        self.obligations.extend(definition.obligations);
        if self.theory.recursive(var).is_some() {
            return;
        }
        if let Some(range) = &signature.range {
            // Every subset of a given set is finite in a witness, since the given set is.
            let range = match (range.as_op(), signature.result_type().element()) {
                (Some((Op::Finset, of)), Some(Type::Given(_))) => {
                    &Term::op(Op::Power, of.to_vec(), range.ty().clone())
                }
                _ => range,
            };
            let in_range = signature.everywhere(definition.body.member_of(range).negated().not_true());
            self.obligations.push(in_range.at(declaration.span()));
        }
        if !signature.plain {
            self.obligations.push(declaration);
        }
    }

    /// Whether an axiom only uses a constant, to give the equations of functions declared after it.
    fn defines_a_later(&self, axiom: &Term, constant: &Var) -> bool {
        let later = || self.theory.loose().iter().skip_while(|loose| loose.var != *constant).skip(1);
        Clause::of(&self.theory, axiom).iter().all(|clause| {
            let mut subject = &clause.conclusion;
            while let Some((Op::Eq | Op::Iff, [left, _])) = subject.as_op() {
                subject = left;
            }
            let (head, arguments) = spine(subject);
            !arguments.is_empty() && later().any(|loose| head.as_var() == Some(&loose.var))
        })
    }

    fn signature(&self, constant: &Component, clauses: &[Clause]) -> Option<Signature> {
        let var = Some(&constant.var);
        let uses = clauses.iter().flat_map(|clause| clause.conclusion.subterms()).map(spine);
        let sides = clauses.iter().filter(|c| matches!(c.conclusion.as_op(), Some((Op::Eq, _))));
        let equated = sides.flat_map(|clause| clause.conclusion.children()).map(spine);
        let arities =
            |(head, arguments): (&Term, Vec<Term>)| (head.as_var() == var).then_some(arguments.len());
        let arity = equated.filter_map(arities).next().or_else(|| uses.filter_map(arities).max())?;
        let mut signature = Signature::new(&constant.var, &self.theory.expand(&constant.declared), arity)?;
        // `dom f = s` makes a partial function total on `s`.
        let domain = clauses.iter().filter(|clause| clause.guard.is_empty()).find_map(|c| {
            match c.conclusion.as_op()? {
                (Op::Eq, [dom, set]) if !set.mentions(&constant.var) => {
                    matches!(dom.as_op(), Some((Op::Dom, [of])) if of.as_var() == var).then_some(set)
                }
                _ => None,
            }
        });
        if let (Some(domain), 1, false) = (domain, arity, signature.total) {
            let declared = signature.domains[0].clone();
            signature.domains[0] = Term::op(Op::Intersect, [domain.clone(), declared], domain.ty().clone());
            signature.total = true;
        }
        Some(signature)
    }

    /// `f p₁ = e₁, f p₂ = e₂  →  f x = if x matches p₁ then e₁ else if x matches p₂ then e₂ else …`
    fn by_equations(&mut self, signature: &Signature, clauses: &[Clause]) -> Option<Definition> {
        let (rules, unused): (Vec<(&Clause, Instance)>, Vec<Term>) =
            clauses.iter().partition_map(|clause| match self.rule(signature, clause) {
                Some(instance) => itertools::Either::Left((clause, instance)),
                None => itertools::Either::Right(clause.to_term()),
            });
        let quantified = rules.iter().any(|(clause, _)| !clause.vars.is_empty());
        let domain_types = || signature.parameters.iter().map(Term::ty);
        if rules.is_empty() || !(quantified || domain_types().all(|ty| self.is_enumerable(ty, false))) {
            return None;
        }
        let gaps = rules.iter().map(|(_, instance)| instance.condition.not_true());
        let gap = Term::and([signature.in_domain()].into_iter().chain(gaps));
        let covered = self.is_impossible(&gap);
        // Where the equations leave a gap, a function on finitely many arguments is solved as a table.
        if !covered && (!quantified || domain_types().all(|ty| self.is_enumerable(ty, true))) {
            return None;
        }
        let elsewhere = match covered {
            true => Term::op(Op::Undefined, [], signature.result_type()),
            false => signature.applied(&self.remainder(signature)?),
        };
        let overlapping = |index: usize, instance: &Instance| {
            let earlier = Term::or(rules[..index].iter().map(|(_, earlier)| earlier.condition.clone()));
            instance.chosen || !self.is_impossible(&Term::and([earlier, instance.condition.clone()]))
        };
        let recursive = rules.iter().any(|(_, instance)| instance.value.mentions(&signature.constant));
        let doubtful = rules
            .iter()
            .enumerate()
            .filter(|(index, (_, instance))| !recursive && overlapping(*index, instance));
        let obligations = doubtful.map(|(_, (clause, _))| clause.to_term()).collect();
        let body =
            rules.into_iter().rev().fold(elsewhere, |otherwise, (_, Instance { condition, value, .. })| {
                Term::op(Op::If, [condition.holds(), value, otherwise], signature.result_type())
            });
        Some(Definition { body, unused, obligations })
    }

    /// The clause as `f patterns = value` or `patterns ∈ r ⇔ value`, matched against the parameters.
    fn rule(&self, signature: &Signature, clause: &Clause) -> Option<Instance> {
        let (patterns, value) = match clause.conclusion.as_op()? {
            (Op::Eq, [sum, right])
                if let Some((Op::Add, [call, rest])) = sum.as_op()
                    && let Some(patterns) = signature.arguments(call)
                    && !rest.mentions(&signature.constant)
                    && !right.mentions(&signature.constant) =>
            {
                (patterns, Term::op(Op::Sub, [right.clone(), rest.clone()], Type::Int))
            }
            (Op::Eq | Op::Iff, [left, right]) => {
                match (signature.arguments(left), signature.arguments(right)) {
                    (Some(patterns), _) => (patterns, right.clone()),
                    (_, patterns) => (patterns?, left.clone()),
                }
            }
            _ => return None,
        };
        let calls = value.subterms().into_iter().filter_map(|term| signature.arguments(term)).collect_vec();
        // `f (a, b) = f (b, a)` is a law: unfolding it would never end.
        let is_law =
            signature.arguments(&value).is_some_and(|arguments| is_permutation(&arguments, &patterns));
        if is_law
            || calls.contains(&patterns)
            || clause.guard.iter().any(|guard| guard.mentions(&signature.constant))
        {
            return None;
        }
        let instance = clause.instance(&self.theory, &patterns, &signature.parameters, &value);
        // So is `f (a ∪ b) = f a + f b`, where nothing makes the parts smaller than the whole.
        let is_additive = instance.chosen && patterns.iter().flat_map(Term::subterms).any(joins_variables);
        (!is_additive).then_some(instance)
    }

    /// `∀ x • p(x, f x)  →  f x = μ y | p(x, y)`, where at most one `y` is proved to fit.
    fn implicitly(&mut self, signature: &Signature, clauses: &[Clause]) -> Option<Definition> {
        let range = signature.range.as_ref().filter(|_| signature.total)?;
        let result = Var { name: "y".into(), tag: u32::MAX / 2, ty: signature.result_type() };
        let (facts, unused): (Vec<Term>, Vec<Term>) =
            clauses.iter().partition_map(|clause| match self.fact(signature, clause, &result) {
                Some(fact) => itertools::Either::Left(fact),
                None => itertools::Either::Right(clause.to_term()),
            });
        if facts.is_empty() || clauses.iter().all(|clause| clause.vars.is_empty()) {
            return None;
        }
        let fits = Term::and([Term::var(&result).member_of(range)].into_iter().chain(facts));
        // Tied to another unknown function, it is easier to solve for as a table.
        let branches = self.theory.spec().branches(&result.ty);
        let is_enumeration = !branches.is_empty() && branches.iter().all(|branch| branch.argument.is_none());
        if !is_enumeration && fits.free_vars().iter().any(|var| var.is_global() && var.ty.sides().is_some()) {
            return None;
        }
        let other = Term::var(&Var { tag: result.tag + 1, ..result.clone() });
        let differ = Term::var(&result).equals(&other).negated();
        if !self.is_impossible(&Term::and([
            signature.in_domain(),
            fits.clone(),
            fits.replace(&result, &other),
            differ,
        ])) {
            return None;
        }
        let body = if is_enumeration {
            let constants =
                (0..branches.len() as u32).map(|index| Term::op(Op::Construct(index), [], result.ty.clone()));
            constants.rev().fold(Term::op(Op::Undefined, [], result.ty.clone()), |otherwise, constant| {
                let condition =
                    fits.substitute(&Substitution::from_iter([(result.clone(), constant.clone())]));
                Term::op(Op::If, [condition.holds(), constant, otherwise], result.ty.clone())
            })
        } else {
            let fitting = Term::bind(Binder::Set, vec![result.clone()], fits, Term::var(&result));
            Term::op(Op::The, [fitting], result.ty.clone())
        };
        let exists = signature.everywhere(body.defined()).at(clauses[0].span);
        Some(Definition { body, unused, obligations: vec![exists] })
    }

    /// What a clause that uses the function at one place only says of its `result` at the parameters.
    fn fact(&self, signature: &Signature, clause: &Clause, result: &Var) -> Option<Term> {
        let whole = Term::pred(Op::Implies, [Term::and(clause.guard.clone()), clause.conclusion.clone()]);
        let call = whole.subterms().into_iter().find(|term| signature.arguments(term).is_some())?.clone();
        let patterns = signature.arguments(&call)?;
        let fact = whole.rewrite(&mut |term| (*term == call).then(|| Term::var(result)));
        let (fixed, open): (Vec<Var>, Vec<Var>) =
            clause.vars.iter().cloned().partition(|var| call.mentions(var));
        let fact = Term::bind(Binder::Forall, open, Term::bool(true), fact);
        let unguarded = Clause { vars: fixed, guard: Vec::new(), ..clause.clone() };
        let Instance { condition, value, chosen } =
            unguarded.instance(&self.theory, &patterns, &signature.parameters, &fact);
        (!chosen && !value.mentions(&signature.constant))
            .then(|| Term::pred(Op::Implies, [condition.holds(), value]))
    }

    /// A new loose constant for the values that the equations leave open.
    fn remainder(&mut self, signature: &Signature) -> Option<Var> {
        let constant = self.theory.loose().iter().find(|loose| loose.var == signature.constant)?.clone();
        let var = Var::global(format!("{}_elsewhere", constant.var.name), constant.var.ty.clone());
        self.axioms.push(Term::var(&var).member_of(&constant.declared).at(constant.span));
        self.theory.add_loose(Component { var: var.clone(), ..constant });
        Some(var)
    }

    /// Whether a type is made of constants, and if `given` then also of given sets.
    fn is_enumerable(&self, ty: &Type, given: bool) -> bool {
        match ty {
            Type::Given(_) => given,
            Type::Free(_) => self.theory.spec().branches(ty).iter().all(|branch| branch.argument.is_none()),
            Type::Tuple(_) | Type::Record(_) => {
                ty.parts().into_iter().all(|part| self.is_enumerable(part, given))
            }
            _ => false,
        }
    }
}

fn is_permutation(arguments: &[Term], patterns: &[Term]) -> bool {
    let leaves = |terms: &[Term]| {
        let parts = terms
            .iter()
            .flat_map(Term::subterms)
            .filter(|term| !matches!(term.as_op(), Some((Op::Tuple, _))));
        parts.map(|term| term.as_var().cloned()).sorted().collect::<Option<Vec<Var>>>()
    };
    leaves(arguments).is_some() && leaves(arguments) == leaves(patterns)
}

fn joins_variables(term: &Term) -> bool {
    matches!(term.as_op(), Some((Op::Union | Op::Cat | Op::BagUnion | Op::Add, [a, b])) if a.as_var().is_some() && b.as_var().is_some())
}
