//! What a term depends on besides the variables that it mentions.

use std::cell::OnceCell;
use std::rc::Rc;

use itertools::Itertools;
use rustc_hash::FxHashMap;
use zoracle_grammar::core::{Kind, Name, Term, Type, Var};

use crate::Theory;

pub(super) struct Dependencies {
    theory: Theory,
    needs: FxHashMap<Term, Rc<Needs>>,
    givens: FxHashMap<Term, Rc<Givens>>,
    implicit: OnceCell<Vec<Var>>,
}

pub(super) struct Needs {
    pub constants: Vec<Var>,
    pub axioms: Vec<Term>,
}

pub(super) struct Givens {
    /// The given sets whose elements the term's parts may hold.
    pub sets: Vec<Name>,
    /// The elements that it names.
    pub elements: Vec<Term>,
}

impl Dependencies {
    pub fn new(theory: &Theory) -> Dependencies {
        let (needs, givens, implicit) = Default::default();
        Dependencies { theory: theory.clone(), needs, givens, implicit }
    }

    pub fn of(&mut self, term: &Term) -> Rc<Needs> {
        let needs = || {
            let (constants, axioms) = self.theory.relevant([term]);
            Rc::new(Needs { constants, axioms: axioms.iter().flat_map(Term::conjuncts).collect() })
        };
        self.needs.entry(term.clone()).or_insert_with(needs).clone()
    }

    pub fn givens(&mut self, term: &Term) -> Rc<Givens> {
        let givens = || {
            let subterms = term.subterms();
            let sets = self.theory.spec().given_sets_within(subterms.iter().map(|part| part.ty()).unique());
            let elements = subterms.iter().copied().filter(|part| matches!(part.kind(), Kind::Element(_)));
            Rc::new(Givens {
                sets: sets.into_iter().cloned().collect(),
                elements: elements.cloned().collect(),
            })
        };
        self.givens.entry(term.clone()).or_insert_with(givens).clone()
    }

    /// The loose constants that constructors and recursive definitions mention, where no
    /// substitution reaches them.
    pub fn implicit(&self) -> &[Var] {
        self.implicit.get_or_init(|| {
            let spec = self.theory.spec();
            let arguments = spec
                .free_types
                .values()
                .flat_map(|free| &free.branches)
                .filter_map(|branch| branch.argument.as_ref());
            let definitions =
                spec.constants.iter().filter_map(|constant| self.theory.recursive(&constant.var));
            let vars = arguments.chain(definitions).flat_map(Term::free_vars);
            vars.filter(|var| self.is_unknown(var)).unique().cloned().collect()
        })
    }

    /// Whether a free variable is one to solve for, and neither a recursive constant nor a carrier.
    pub fn is_unknown(&self, var: &Var) -> bool {
        !var.is_global() || (self.theory.recursive(var).is_none() && carrier_of(var).is_none())
    }
}

/// The given set, if the variable is its [carrier](Var::carrier).
pub(super) fn carrier_of(var: &Var) -> Option<&Name> {
    match var.ty.element() {
        Some(Type::Given(given)) if var.is_global() && var.name == *given => Some(given),
        _ => None,
    }
}
