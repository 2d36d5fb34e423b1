//! Rebuilding terms. Substitution is written here alone, since a captured variable is a silent fault.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Kind, Op, Scope, Term, Var};

pub type Substitution = FxHashMap<Var, Term>;

impl Term {
    /// Replaces free variables, all at once, renaming bound ones where they would capture.
    pub fn substitute(&self, map: &Substitution) -> Term {
        substitute(self, map, &mut FxHashMap::default())
    }

    pub fn replace(&self, var: &Var, value: &Term) -> Term {
        self.substitute(&Substitution::from_iter([(var.clone(), value.clone())]))
    }

    /// The same node, span and label over new children. `change` must not capture a binder's variables.
    pub fn map_children(&self, mut change: impl FnMut(&Term) -> Term) -> Term {
        let mut changed = false;
        let mut visit = |child: &Term| {
            let new = change(child);
            changed |= new.id() != child.id();
            new
        };
        let kind = match self.kind() {
            Kind::Op(op, args) => Kind::Op(*op, args.iter().map(visit).collect()),
            Kind::Bind(binder, Scope { vars, guard, body }) => {
                Kind::Bind(*binder, Scope { vars: vars.clone(), guard: visit(guard), body: visit(body) })
            }
            _ => return self.clone(),
        };
        if changed { self.with_kind(kind) } else { self.clone() }
    }

    /// Changes each conjunct, keeping the conjunctions around it and their labels.
    pub fn map_conjuncts(&self, change: &mut impl FnMut(&Term) -> Term) -> Term {
        match self.as_op() {
            Some((Op::And, _)) => self.map_children(|conjunct| conjunct.map_conjuncts(change)),
            _ => change(self),
        }
    }

    /// Only the conjuncts that are `wanted`, under the labels that they had.
    pub fn filter_conjuncts(&self, wanted: &impl Fn(&Term) -> bool) -> Term {
        let Some((Op::And, conjuncts)) = self.as_op() else {
            return if wanted(self) { self.clone() } else { Term::bool(true) };
        };
        let kept = conjuncts.iter().map(|conjunct| conjunct.filter_conjuncts(wanted));
        let kept: Vec<Term> = kept.filter(|conjunct| conjunct.as_bool() != Some(true)).collect();
        if kept.iter().map(Term::id).eq(conjuncts.iter().map(Term::id)) {
            return self.clone();
        }
        self.with_kind(Kind::Op(Op::And, kept))
    }

    /// Replaces every subterm for which `change` has a result, outermost first. Under a binder it
    /// sees only the subterms that mention no bound variable, and must not bring one in.
    pub fn rewrite(&self, change: &mut impl FnMut(&Term) -> Option<Term>) -> Term {
        rewrite(self, &[], change, &mut FxHashMap::default())
    }

    /// Another node of the same type, span and label.
    pub fn with_kind(&self, kind: Kind) -> Term {
        Term::new(kind, self.ty().clone()).at(self.span()).labelled(self.label().cloned())
    }

    /// Every subterm, parents first and left to right. A shared node is listed once.
    pub fn subterms(&self) -> Vec<&Term> {
        let (mut found, mut seen, mut stack) = (Vec::new(), FxHashSet::default(), vec![self]);
        while let Some(term) = stack.pop() {
            if seen.insert(term.id()) {
                found.push(term);
                let first = stack.len();
                stack.extend(term.children());
                stack[first..].reverse();
            }
        }
        found
    }
}

impl Scope {
    /// The same scope, with each variable that is `taken` renamed to one that is not.
    pub fn avoiding(&self, taken: impl Fn(&Var) -> bool) -> Scope {
        let mut vars = self.vars.clone();
        let mut renaming = Substitution::default();
        for (index, var) in self.vars.iter().enumerate().filter(|(_, var)| taken(var)) {
            let used = |new: &Var| vars.contains(new) || self.guard.mentions(new) || self.body.mentions(new);
            let new = var.fresh(|new| taken(new) || used(new));
            renaming.insert(var.clone(), Term::var(&new));
            vars[index] = new;
        }
        Scope { vars, guard: self.guard.substitute(&renaming), body: self.body.substitute(&renaming) }
    }
}

fn substitute(term: &Term, map: &Substitution, memo: &mut FxHashMap<usize, Term>) -> Term {
    if !term.free_vars().iter().any(|var| map.contains_key(var)) {
        return term.clone();
    }
    if let Some(done) = memo.get(&term.id()) {
        return done.clone();
    }
    let result = match term.kind() {
        Kind::Var(var) if map[var].as_var().is_some() => map[var].clone().at(term.span()),
        Kind::Var(var) => map[var].clone(),
        Kind::Bind(binder, scope) => {
            let entries =
                term.free_vars().iter().filter_map(|var| Some((var.clone(), map.get(var)?.clone())));
            let inner: Substitution = entries.collect();
            let Scope { vars, guard, body } =
                scope.avoiding(|var| inner.values().any(|value| value.mentions(var)));
            let memo = &mut FxHashMap::default();
            let (guard, body) = (substitute(&guard, &inner, memo), substitute(&body, &inner, memo));
            term.with_kind(Kind::Bind(*binder, Scope { vars, guard, body }))
        }
        _ => term.map_children(|child| substitute(child, map, memo)),
    };
    memo.insert(term.id(), result.clone());
    result
}

fn rewrite(
    term: &Term,
    bound: &[Var],
    change: &mut impl FnMut(&Term) -> Option<Term>,
    memo: &mut FxHashMap<usize, Term>,
) -> Term {
    if let Some(done) = memo.get(&term.id()) {
        return done.clone();
    }
    let changed = if term.mentions_any(bound) { None } else { change(term) };
    let result = changed.unwrap_or_else(|| match term.kind() {
        Kind::Bind(_, scope) => {
            let (bound, memo) = ([bound, &scope.vars].concat(), &mut FxHashMap::default());
            term.map_children(|child| rewrite(child, &bound, change, memo))
        }
        _ => term.map_children(|child| rewrite(child, bound, change, memo)),
    });
    memo.insert(term.id(), result.clone());
    result
}
