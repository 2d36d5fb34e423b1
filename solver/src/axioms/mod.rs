//! Sorting a spec's axioms into definitions and constraints, and checking that they have a model.

mod clauses;
mod functions;
mod signature;

use zoracle_grammar::Spec;
use zoracle_grammar::core::{Binder, Kind, Op, Term, Var};

use crate::eval::truth;
use crate::simplify::assumed;
use crate::{Assignment, Session, Settings, Theory, Truth};

/// Axioms that cannot all be true.
#[derive(Debug)]
pub struct Contradiction {
    pub theory: Theory,
    pub axioms: Vec<Term>,
}

/// Turns `c = e`, and the equations of a function or relation, into definitions. Of several that
/// could define a constant, the first does. The other axioms stay as constraints.
///
/// Axioms that are neither refuted nor satisfied within the solver's limits are taken on trust.
pub fn resolve(spec: Spec, settings: &Settings) -> Result<Theory, Box<Contradiction>> {
    let written: Vec<Term> = spec.axioms.iter().flat_map(Term::conjuncts).collect();
    let mut theory = Theory::new(spec);
    theory.constrain(&[]);
    let mut resolver =
        Resolver { theory, settings, axioms: written.clone(), obligations: Vec::new(), sources: Vec::new() };
    resolver.define_constants();
    for constant in resolver.theory.loose().to_vec() {
        resolver.define_function(&constant);
    }
    match resolver.constrain() {
        Ok(()) => Ok(resolver.theory),
        Err(clash) => {
            let axioms = resolver.as_written(&clash, &written);
            Err(Box::new(Contradiction { theory: resolver.theory, axioms }))
        }
    }
}

struct Resolver<'a> {
    theory: Theory,
    settings: &'a Settings,
    /// The axioms that no definition has taken the place of.
    axioms: Vec<Term>,
    /// What must hold for the definitions to satisfy the axioms that they replaced.
    obligations: Vec<Term>,
    /// Each defined constant, with an axiom that went into its definition.
    sources: Vec<(Var, Term)>,
}

impl Resolver<'_> {
    fn define_constants(&mut self) {
        for axiom in self.axioms.clone() {
            let position = |var: &Var| self.theory.loose().iter().position(|loose| loose.var == *var);
            let readings = axiom.definitions().chain(recursive_lambda(&axiom));
            let sound =
                |(var, value): &(&Var, &Term)| is_lambda(value) || !self.theory.expand(value).mentions(var);
            // `a = b` defines the constant that was declared later.
            let reading = readings
                .filter(|(var, _)| position(var).is_some())
                .filter(sound)
                .max_by_key(|(var, _)| position(var));
            if let Some((var, value)) = reading {
                self.theory.define(var, value);
                self.sources.push((var.clone(), axiom.clone()));
                if self.theory.recursive(var).is_some() {
                    self.axioms.retain(|other| *other != axiom);
                }
            }
        }
    }

    /// Checks what is closed and keeps what is open. An error holds conjuncts that clash.
    fn constrain(&mut self) -> Result<(), Vec<Term>> {
        let (mut open, mut derived) = (Vec::new(), Vec::new());
        let written = self.axioms.iter().map(|axiom| (axiom, false));
        for (axiom, is_derived) in written.chain(self.obligations.iter().map(|axiom| (axiom, true))) {
            let expanded = self.theory.expand(axiom);
            if assumed(&self.theory, &expanded).as_bool() == Some(true) {
                continue;
            }
            if !self.theory.is_open(&expanded) {
                if self.is_refuted(&expanded) {
                    return Err(vec![expanded]);
                }
            } else if is_derived || self.is_about_definitions(axiom) {
                derived.push(expanded);
            } else {
                open.push(expanded);
            }
        }
        self.theory.constrain(&open);
        // A quantified fact about a defined function would burden every witness: drop it if it follows.
        derived.retain(|axiom| !self.is_impossible(&axiom.not_true()));
        open.extend(derived);
        self.theory.constrain(&open);
        self.satisfy()
    }

    fn is_about_definitions(&self, axiom: &Term) -> bool {
        let is_function =
            |var: &Var| var.ty.element().is_some() && self.sources.iter().any(|(defined, _)| defined == var);
        axiom.free_vars().iter().any(is_function)
    }

    /// Whether a closed axiom is shown not to be true, whatever the given sets are.
    fn is_refuted(&self, axiom: &Term) -> bool {
        match truth(&self.theory, axiom, &Assignment::new()) {
            Truth::True => false,
            Truth::False | Truth::Undefined => true,
            // Recursion can be neither proved nor searched through to the end.
            Truth::Unknown(_) if !axiom.free_vars().is_empty() => false,
            Truth::Unknown(_) => {
                let mut session = Session::new(&self.theory, &[], &[], self.settings);
                session.decide(&[axiom.negated()]).witness().is_some_and(|carriers| carriers.is_empty())
            }
        }
    }

    /// Looks for a model of each independent group of constraints.
    fn satisfy(&self) -> Result<(), Vec<Term>> {
        let mut done: Vec<Term> = Vec::new();
        for axiom in self.theory.doubtful_constraints() {
            if done.contains(axiom) {
                continue;
            }
            let (constants, group) = self.theory.relevant([axiom]);
            let mut session = Session::new(&self.theory, &constants, &[], self.settings);
            if session.refutes(&group) {
                return Err(session.explain(&group));
            }
            done.extend(group);
        }
        Ok(())
    }

    /// Whether a predicate is proved never true, for any values of its variables.
    fn is_impossible(&self, predicate: &Term) -> bool {
        Session::new(&self.theory, &[], &[], self.settings).refutes(&[self.theory.expand(predicate)])
    }

    /// The written axioms behind expanded conjuncts, with the definitions that they use.
    fn as_written(&self, clash: &[Term], written: &[Term]) -> Vec<Term> {
        let stands_for = |axiom: &Term, conjunct: &Term| match conjunct.span().is_nowhere() {
            true => self.theory.expand(axiom) == *conjunct,
            false => axiom.span().to(conjunct.span()) == axiom.span(),
        };
        let mut found: Vec<&Term> =
            written.iter().filter(|axiom| clash.iter().any(|c| stands_for(axiom, c))).collect();
        while let Some((_, source)) = (self.sources.iter())
            .find(|(var, source)| !found.contains(&source) && found.iter().any(|axiom| axiom.mentions(var)))
        {
            found.push(source);
        }
        written.iter().filter(|axiom| found.contains(axiom)).cloned().collect()
    }
}

/// `f = λ n • … f …`, which [`Term::definitions`] does not take for one.
fn recursive_lambda(axiom: &Term) -> Option<(&Var, &Term)> {
    let (Op::Eq, [left, right]) = axiom.as_op()? else { return None };
    left.as_var().filter(|var| right.mentions(var) && is_lambda(right)).map(|var| (var, right))
}

/// Whether a term is a set of pairs whose guard uses no constant of its own type, so that a
/// recursive use of it is confined to the results.
fn is_lambda(term: &Term) -> bool {
    let Kind::Bind(Binder::Set, scope) = term.kind() else { return false };
    term.ty().sides().is_some() && !scope.guard.free_vars().iter().any(|var| var.ty == *term.ty())
}
