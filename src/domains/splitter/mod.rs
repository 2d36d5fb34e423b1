//! Reading the case distinctions off a predicate: here the connectives.
//!
//! What must be true is split. A side that must be false, or not true, stays one literal.

mod expressions;
mod hiding;

use itertools::Itertools;
use rustc_hash::FxHashSet;
use zoracle_grammar::core::{Binder, Kind, Op, Term};

use super::cases::{Alternative, Branch, Choice};
use super::terms::parts;
use super::{Facts, names};
use crate::Model;
use crate::model::Operation;

/// An operation's tree stops growing at this many alternatives.
const MAX_ALTERNATIVES: usize = 4096;
const MAX_DISJUNCTS: usize = 1024;

/// The tree of an operation's body, and whether a limit left some of it unsplit.
pub(super) fn split(model: &Model, operation: &Operation, depth: usize, is_large: bool) -> (Branch, bool) {
    let context = operation.context.iter().flat_map(Term::conjuncts).collect();
    let known = Facts::of(&operation.context);
    let mut splitter =
        Splitter { model, operation, context, known, depth, is_large, alternatives: 0, partial: false };
    let root = splitter.split(&operation.body);
    (root, splitter.partial)
}

struct Splitter<'a> {
    model: &'a Model,
    operation: &'a Operation,
    /// The conjuncts that are true in every domain.
    context: FxHashSet<Term>,
    /// What those conjuncts entail, which titles leave out.
    known: Facts,
    /// How many more times a recursive definition may be unfolded.
    depth: usize,
    is_large: bool,
    alternatives: usize,
    partial: bool,
}

impl Splitter<'_> {
    fn split(&mut self, predicate: &Term) -> Branch {
        if self.model.is_context(predicate) {
            return Branch::literal(predicate.clone());
        }
        let predicate = self.pushed_in(predicate);
        match predicate.kind() {
            Kind::Op(Op::And, conjuncts) => conjuncts.iter().map(|conjunct| self.split(conjunct)).collect(),
            Kind::Op(Op::Holds, args) => self.split(&args[0]),
            _ if self.is_full() => Branch::literal(predicate),
            Kind::Op(Op::Or, disjuncts) if !disjuncts.is_empty() => self.disjunction(&predicate),
            Kind::Op(Op::Implies, args) => self.implication(&predicate, &args[0], &args[1]),
            Kind::Op(Op::Iff, args) => {
                let both = self.split(&args[1]);
                self.condition(&predicate, &args[0], both, Branch::literal(args[1].opposite()), None)
            }
            Kind::Op(Op::If, args) if args[2].is_undefined() => {
                self.split(&args[0]).and(self.split(&args[1]))
            }
            Kind::Op(Op::If, args) => {
                let (then, otherwise) = (self.split(&args[1]), self.split(&args[2]));
                self.condition(&predicate, &args[0], then, otherwise, None)
            }
            Kind::Bind(Binder::Exists, _) => self.existential(&predicate),
            _ => self.literal(&predicate),
        }
    }

    /// An equivalent predicate, given the context, with a leading `¬` moved one level in.
    fn pushed_in(&self, predicate: &Term) -> Term {
        let Some((Op::Not, [inner])) = predicate.as_op() else { return predicate.clone() };
        let pushed = match inner.kind() {
            _ if self.model.is_context(inner) => predicate.clone(),
            Kind::Op(Op::Not, args) => self.pushed_in(&args[0]),
            Kind::Op(Op::And, _) => {
                let given = |part: &Term| part.conjuncts().iter().all(|fact| self.context.contains(fact));
                let open = parts(self.model, inner).into_iter().filter(|part| !given(part));
                Term::pred(Op::Or, open.map(|part| part.opposite()))
            }
            Kind::Op(Op::Or, args) => Term::pred(Op::And, args.iter().map(Term::opposite)),
            Kind::Op(Op::Implies, args) => Term::and([args[0].clone(), args[1].opposite()]),
            Kind::Op(Op::Iff, args) => Term::pred(Op::Iff, [args[0].clone(), args[1].opposite()]),
            Kind::Op(Op::If, args) => {
                Term::pred(Op::If, [args[0].clone(), args[1].opposite(), args[2].opposite()])
            }
            Kind::Bind(Binder::Forall, scope) => {
                Term::bind(Binder::Exists, scope.vars.clone(), scope.guard.clone(), scope.body.opposite())
            }
            _ => inner.opposite(),
        };
        pushed.at(predicate.span())
    }

    fn disjunction(&mut self, predicate: &Term) -> Branch {
        let disjuncts = self.disjuncts(predicate).into_iter().unique().collect_vec();
        if let [only] = disjuncts.as_slice() {
            return self.split(only);
        }
        // Each case denies all the others, so the work is the square of their number.
        if disjuncts.len() > MAX_DISJUNCTS {
            self.partial = true;
            return Branch::literal(predicate.clone());
        }
        let alternatives = disjuncts.iter().map(|disjunct| self.when(disjunct, Branch::default())).collect();
        Branch::choice(Choice { term: predicate.clone(), exclusive: false, alternatives })
    }

    /// The disjuncts, with nested disjunctions flattened, also through the names of schemas.
    fn disjuncts(&self, predicate: &Term) -> Vec<Term> {
        if let [only] = parts(self.model, predicate).as_slice()
            && !self.model.is_context(only)
            && let Some((Op::Or, args @ [_, ..])) = self.pushed_in(only).as_op()
        {
            return args.iter().flat_map(|arg| self.disjuncts(arg)).collect();
        }
        vec![predicate.clone()]
    }

    fn implication(&mut self, predicate: &Term, premise: &Term, conclusion: &Term) -> Branch {
        let then = self.split(conclusion);
        self.condition(predicate, premise, then, Branch::default(), Some(Branch::literal(conclusion.clone())))
    }

    /// The choice between a condition being true, being false and, if that is allowed, being undefined.
    fn condition(
        &mut self,
        demanded: &Term,
        condition: &Term,
        then: Branch,
        otherwise: Branch,
        undefined: Option<Branch>,
    ) -> Branch {
        let contrary = condition.opposite();
        let title = names::title(self.model, self.operation, &self.known, &contrary, &[]);
        let mut alternatives = vec![self.when(condition, then), self.whole(title, contrary, otherwise)];
        if let Some(branch) = undefined.filter(|_| !condition.is_total()) {
            let title = format!(
                "{} undefined",
                names::title(self.model, self.operation, &self.known, condition, &[])
            );
            let alternative = self.whole(title, condition.defined().negated(), branch);
            alternatives.push(Alternative { exceptional: true, ..alternative });
        }
        Branch::choice(Choice { term: demanded.clone(), exclusive: true, alternatives })
    }

    /// An alternative whose guard is split too.
    fn when(&mut self, guard: &Term, then: Branch) -> Alternative {
        let own = self.split(guard);
        let title = match own.literals.is_empty() && own.choices.iter().all(|choice| !choice.exclusive) {
            // The guard is true just where a case of each of its disjunctions is, and those have names.
            true if !own.choices.is_empty() => String::new(),
            _ => names::title(self.model, self.operation, &self.known, guard, &own.literals),
        };
        self.alternative(title, guard.clone(), own.and(then))
    }

    /// An alternative whose guard stays one literal.
    fn whole(&mut self, title: String, guard: Term, then: Branch) -> Alternative {
        self.alternative(title, guard.clone(), Branch::literal(guard).and(then))
    }

    fn alternative(&mut self, title: String, guard: Term, branch: Branch) -> Alternative {
        self.alternatives += 1;
        Alternative { case: 0, title, guard, branch, exceptional: false }
    }

    fn is_full(&mut self) -> bool {
        let full = self.alternatives >= MAX_ALTERNATIVES;
        self.partial |= full;
        full
    }
}
