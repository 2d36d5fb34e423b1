//! The places in a predicate at which a tactic can aim, each with what it takes to matter there.

use rustc_hash::FxHashSet;
use zoracle_grammar::core::{Binder, Kind, Label, Op, Term, Var};

/// Terms under more conditions or bound variables than these are passed over.
const MAX_CONDITIONS: usize = 12;
const MAX_BOUND: usize = 6;

/// A subterm, as the operation evaluates it.
#[derive(Clone, Debug)]
pub struct Site {
    pub term: Term,
    /// The variables bound around it, renamed apart.
    pub bound: Vec<Var>,
    /// What makes it decide: the guards and `if` conditions around it, and its neighbours in each
    /// `∧` true and in each `∨` false.
    pub conditions: Vec<Term>,
    /// Whether it is a predicate that must be true wherever the conditions are.
    pub required: bool,
}

impl Site {
    /// The site of a term that nothing surrounds.
    pub fn plain(term: Term) -> Site {
        Site { term, bound: Vec::new(), conditions: Vec::new(), required: false }
    }

    /// The site of a predicate that holds.
    pub fn fact(term: Term) -> Site {
        Site { required: true, ..Site::plain(term) }
    }

    /// That the predicate is true here, for some values of the bound variables.
    pub fn reached_with(&self, predicate: Term) -> Term {
        Term::and(self.conditions.iter().cloned().chain([predicate])).hiding(&self.bound)
    }

    fn inner(&self, term: &Term, conditions: impl IntoIterator<Item = Term>) -> Site {
        let conditions = self.conditions.iter().cloned().chain(conditions).collect();
        Site { term: term.clone(), bound: self.bound.clone(), conditions, required: false }
    }

    /// An inner site that must be true if this one must.
    fn implied(&self, term: &Term, conditions: impl IntoIterator<Item = Term>) -> Site {
        Site { required: self.required, ..self.inner(term, conditions) }
    }

    /// `free` are the variables that a bound one must not hide.
    fn children(&self, free: &[Var]) -> Vec<Site> {
        match self.term.kind() {
            Kind::Op(Op::And, _) => self.among(&self.term.conjuncts(), Term::clone),
            Kind::Op(Op::Or, args) => self.among(args, Term::opposite),
            Kind::Op(Op::Implies, args) => {
                vec![self.inner(&args[0], [args[1].opposite()]), self.implied(&args[1], args[0].conjuncts())]
            }
            // The guard of an applied definition is no decision, since it must be true.
            Kind::Op(Op::If, args) if args[2].is_undefined() => {
                vec![self.inner(&args[1], [])]
            }
            Kind::Op(Op::If, args) => vec![
                self.inner(&args[0], []),
                self.implied(&args[1], args[0].conjuncts()),
                self.implied(&args[2], [args[0].opposite()]),
            ],
            Kind::Op(_, args) => args.iter().map(|arg| self.inner(arg, [])).collect(),
            Kind::Bind(binder, scope) => {
                let scope = scope.avoiding(|var| free.contains(var) || self.bound.contains(var));
                let bound = [self.bound.as_slice(), &scope.vars].concat();
                let within = Site { bound, required: false, ..self.clone() };
                let guards = scope.guard.conjuncts();
                if *binder == Binder::Exists {
                    return within.among(&[guards, scope.body.conjuncts()].concat(), Term::clone);
                }
                let mut children = within.among(&guards, Term::clone);
                children.push(Site { required: self.required, ..within.inner(&scope.body, guards) });
                children
            }
            _ => Vec::new(),
        }
    }

    /// The sites of operands that each decide when the others are `neutral`.
    fn among(&self, operands: &[Term], neutral: fn(&Term) -> Term) -> Vec<Site> {
        if operands.len() > MAX_CONDITIONS {
            return Vec::new();
        }
        let site = |(index, operand): (usize, &Term)| match operand.as_op() {
            Some((Op::In, [member, set])) if self.declares(operand, member) => {
                self.inner(set, operands[..index].iter().map(neutral))
            }
            _ => self.implied(operand, operands[..index].iter().chain(&operands[index + 1..]).map(neutral)),
        };
        operands.iter().enumerate().map(site).collect()
    }

    fn declares(&self, membership: &Term, member: &Term) -> bool {
        membership.label() == Some(&Label::Declaration)
            && member.as_var().is_some_and(|var| self.bound.contains(var))
    }
}

/// The sites in these terms, parents first. A term that is shared counts where it is first met.
pub fn sites(roots: impl IntoIterator<Item = Site>, free: &[Var]) -> Vec<Site> {
    let (mut found, mut seen) = (Vec::new(), FxHashSet::default());
    let mut stack: Vec<Site> = roots.into_iter().collect();
    stack.reverse();
    while let Some(site) = stack.pop() {
        let is_near = site.conditions.len() <= MAX_CONDITIONS && site.bound.len() <= MAX_BOUND;
        let varies = site.term.free_vars().iter().any(|var| !var.is_global());
        if is_near && varies && seen.insert(site.term.clone()) {
            stack.extend(site.children(free).into_iter().rev());
            found.push(site);
        }
    }
    found
}
