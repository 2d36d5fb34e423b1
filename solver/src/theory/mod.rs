//! A spec's constants: which are defined, which are loose, and what constrains those.

mod carriers;

use std::collections::BTreeSet;
use std::sync::Arc;

use rustc_hash::FxHashSet;
use zoracle_grammar::Spec;
use zoracle_grammar::core::{Component, Label, Name, Substitution, Term, Type, Var};

/// A spec with its axioms sorted into definitions and constraints, as
/// [`axioms::resolve`](crate::axioms::resolve) does it. Cheap to clone.
///
/// The evaluator and the encodings take [expanded](Theory::expand) terms. The only constants left in
/// those are loose ones, which are variables like any other, and recursively defined ones.
#[derive(Clone, Debug, Default)]
pub struct Theory {
    spec: Arc<Spec>,
    constants: Arc<Constants>,
}

#[derive(Clone, Debug, Default)]
struct Constants {
    defined: Substitution,
    recursive: Substitution,
    loose: Vec<Component>,
    constraints: Vec<Constraint>,
}

/// An expanded axiom, and the given sets whose size or members it limits.
#[derive(Clone, Debug)]
struct Constraint {
    axiom: Term,
    limits: Vec<Name>,
    /// A constant of which this is the only axiom, and which has a value whatever the others are,
    /// provided that the given sets beside it can be made large enough.
    declares: Option<(Var, Vec<Name>)>,
}

/// What some terms depend on.
#[derive(Default)]
struct Reach {
    constants: BTreeSet<Var>,
    types: FxHashSet<Type>,
    /// The given sets that the terms may take as a whole.
    measured: FxHashSet<Name>,
    seen: FxHashSet<usize>,
}

impl Theory {
    /// The theory in which every constant is loose and every axiom a constraint.
    pub fn new(spec: Spec) -> Theory {
        let (loose, axioms) = (spec.constants.clone(), spec.axioms.clone());
        let mut theory =
            Theory { spec: Arc::new(spec), constants: Arc::new(Constants { loose, ..Constants::default() }) };
        theory.constrain(&axioms);
        theory
    }

    /// The spec, with the declared sets of its constructors expanded.
    pub fn spec(&self) -> &Spec {
        &self.spec
    }

    /// The term with every constant that has a definition without recursion replaced by it.
    pub fn expand(&self, term: &Term) -> Term {
        term.substitute(&self.constants.defined)
    }

    /// What a recursively defined function or relation equals: one λ or comprehension, with a
    /// branch of an `if` for each of its equations, in which it may occur again.
    pub fn recursive(&self, constant: &Var) -> Option<&Term> {
        self.constants.recursive.get(constant)
    }

    /// The constants that no definition fixes.
    pub fn loose(&self) -> &[Component] {
        &self.constants.loose
    }

    /// The expanded axioms that constrain loose constants or given sets.
    pub fn constraints(&self) -> impl Iterator<Item = &Term> {
        self.constants.constraints.iter().map(|constraint| &constraint.axiom)
    }

    /// The constraints, without the declarations that some value always meets.
    pub(crate) fn doubtful_constraints(&self) -> impl Iterator<Item = &Term> {
        let doubtful = self.constants.constraints.iter().filter(|constraint| constraint.declares.is_none());
        doubtful.map(|constraint| &constraint.axiom)
    }

    /// The loose constants on which these expanded terms depend, also through axioms, recursive
    /// definitions and constructors, and the expanded axioms that constrain them.
    pub fn relevant<'a>(&self, terms: impl IntoIterator<Item = &'a Term>) -> (Vec<Var>, Vec<Term>) {
        let Constants { loose, constraints, .. } = &*self.constants;
        if loose.is_empty() && constraints.is_empty() {
            return (Vec::new(), Vec::new());
        }
        let mut reach = Reach::default();
        terms.into_iter().for_each(|term| self.visit(term, &mut reach));
        let mut taken = vec![false; constraints.len()];
        while let Some(next) = (0..taken.len()).find(|&i| !taken[i] && self.bears_on(&constraints[i], &reach))
        {
            taken[next] = true;
            self.visit(&constraints[next].axiom, &mut reach);
        }
        let constants =
            loose.iter().map(|constant| &constant.var).filter(|var| reach.constants.contains(var));
        let axioms = constraints.iter().zip(taken).filter(|(_, taken)| *taken);
        (constants.cloned().collect(), axioms.map(|(constraint, _)| constraint.axiom.clone()).collect())
    }

    fn bears_on(&self, constraint: &Constraint, reach: &Reach) -> bool {
        if let Some((constant, roomy)) = &constraint.declares {
            return reach.constants.contains(constant)
                || roomy.iter().any(|given| reach.measured.contains(given));
        }
        constraint.axiom.free_vars().iter().any(|var| reach.constants.contains(var))
            || constraint.limits.iter().any(|given| reach.types.contains(&Type::Given(given.clone())))
    }

    fn visit(&self, term: &Term, reach: &mut Reach) {
        if !reach.seen.insert(term.id()) {
            return;
        }
        self.visit_type(term.ty(), reach);
        reach.measured.extend(carriers::measured_at(term));
        if let Some(var) = term.as_var()
            && var.is_global()
            && reach.constants.insert(var.clone())
            && let Some(definition) = self.recursive(var)
        {
            self.visit(definition, reach);
        }
        term.children().for_each(|child| self.visit(child, reach));
    }

    fn visit_type(&self, ty: &Type, reach: &mut Reach) {
        if matches!(ty, Type::Bool | Type::Int) || !reach.types.insert(ty.clone()) {
            return;
        }
        ty.parts().into_iter().chain(ty.element()).for_each(|inner| self.visit_type(inner, reach));
        for argument in self.spec.branches(ty).iter().filter_map(|branch| branch.argument.as_ref()) {
            self.visit(argument, reach);
        }
    }

    /// Gives a loose constant a definition, which may be recursive.
    pub(crate) fn define(&mut self, constant: &Var, definition: &Term) {
        let definition = self.expand(definition);
        let constants = Arc::make_mut(&mut self.constants);
        constants.loose.retain(|loose| loose.var != *constant);
        if definition.mentions(constant) {
            constants.recursive.insert(constant.clone(), definition);
            return;
        }
        let definition = definition.labelled(Some(Label::Abbreviation(constant.name.clone())));
        let terms = constants.defined.values_mut().chain(constants.recursive.values_mut());
        let declared = constants.loose.iter_mut().map(|loose| &mut loose.declared);
        let branches =
            Arc::make_mut(&mut self.spec).free_types.values_mut().flat_map(|free| &mut free.branches);
        for term in terms.chain(declared).chain(branches.filter_map(|branch| branch.argument.as_mut())) {
            if term.mentions(constant) {
                *term = term.replace(constant, &definition);
            }
        }
        constants.defined.insert(constant.clone(), definition);
    }

    /// Adds a loose constant that the spec does not name.
    pub(crate) fn add_loose(&mut self, constant: Component) {
        Arc::make_mut(&mut self.constants).loose.push(constant);
    }

    /// Makes these axioms the only constraints.
    pub(crate) fn constrain(&mut self, axioms: &[Term]) {
        let axioms: Vec<Term> = axioms.iter().map(|axiom| self.expand(axiom)).collect();
        let is_alone =
            |(constant, _): &(Var, _)| axioms.iter().filter(|axiom| axiom.mentions(constant)).count() == 1;
        let constraint = |axiom: &Term| Constraint {
            axiom: axiom.clone(),
            limits: carriers::limited_by(axiom),
            declares: carriers::always_met(axiom).filter(is_alone),
        };
        let constraints = axioms.iter().map(constraint).collect();
        Arc::make_mut(&mut self.constants).constraints = constraints;
    }

    /// Whether an expanded axiom says something of a loose constant or of a given set.
    pub(crate) fn is_open(&self, axiom: &Term) -> bool {
        let mut reach = Reach::default();
        self.visit(axiom, &mut reach);
        self.loose().iter().any(|loose| reach.constants.contains(&loose.var))
            || !carriers::limited_by(axiom).is_empty()
    }
}
