//! The facts that the rows so far show about the symbols, and one witness for them all.

use itertools::Itertools;
use rustc_hash::FxHashSet;
use zoracle_grammar::Spec;
use zoracle_grammar::core::{Op, Term, Type, Var};
use zoracle_solver::eval::{evaluate, truth};
use zoracle_solver::{Assignment, Theory, Truth, Value};

use super::admit::{Admission, WINDOWS};
use super::fact::{Fact, Facts};
use super::members::{Members, membership, named_in};
use super::solve::{Effort, Solver, carried, whole};
use crate::model::{limited_sets, sets_within};
use crate::oracle::case::Cell;
use crate::rows::{Catalog, Row};

/// So many facts are kept, and this many more for each symbol in use.
const MAX_FACTS: (usize, usize) = (4096, 16);
/// So many more are kept that are about constants alone.
const MAX_OF_CONSTANTS: usize = 1 << 16;
/// Symbols' tags start here, clear of those that renaming gives to bound variables.
const FIRST_TAG: u32 = 1 << 24;

/// The default takes each question's given sets to be whatever fits it.
#[derive(Clone, Debug, Default)]
pub struct Knowledge {
    pub(super) facts: Facts,
    pub members: Members,
    /// A guess, which makes every fact true.
    pub(super) witness: Assignment,
    /// The symbols that can have no other value than the witness's.
    pub(super) settled: FxHashSet<Var>,
    /// The symbols of facts that were dropped for room. The witness must not change for them.
    pub(super) frozen: FxHashSet<Var>,
    /// The carriers that some fact may limit.
    pub(super) limited: FxHashSet<Var>,
    symbols_made: u32,
    /// The number of facts after the last tidying.
    tidied: usize,
}

impl Knowledge {
    /// For a log, in which each given set has one value.
    pub fn new(catalog: &Catalog) -> Knowledge {
        Knowledge { members: Members::new(catalog), ..Knowledge::default() }
    }

    /// A new symbol, named like the variable.
    pub fn fresh(&mut self, var: &Var) -> Var {
        self.symbols_made = (self.symbols_made + 1) % (u32::MAX - FIRST_TAG);
        Var { tag: FIRST_TAG + self.symbols_made, ..var.clone() }
    }

    /// The symbol's value if it has only one, or else the symbol.
    pub fn cell(&self, symbol: &Var) -> Cell {
        match self.witness.get(symbol).filter(|_| self.settled.contains(symbol)) {
            None => Cell::symbol(symbol),
            value => Cell::of(value),
        }
    }

    /// The term's value, if its symbols can each have only one.
    pub fn certain(&self, theory: &Theory, term: &Term) -> Option<Value> {
        term.free_vars()
            .iter()
            .all(|symbol| self.settled.contains(symbol))
            .then(|| self.guess(theory, term))?
    }

    /// The term's value in the witness.
    pub fn guess(&self, theory: &Theory, term: &Term) -> Option<Value> {
        let values = term
            .free_vars()
            .iter()
            .filter_map(|symbol| Some((symbol.clone(), self.witness.get(symbol)?.clone())));
        evaluate(theory, term, &values.collect()).ok()
    }

    pub fn implies(&self, fact: &Term) -> bool {
        self.facts.implies(fact)
    }

    /// The equation that settled the symbol, with its row.
    pub fn equation(&self, symbol: &Var) -> Option<(u64, Term)> {
        let fact = self.facts.iter().find(|fact| settles(&fact.term).as_ref() == Some(symbol))?;
        Some((fact.row, fact.term.clone()))
    }

    /// The `carried` sets, and those of the others whose elements the rows leave no doubt of.
    pub fn carriers(&self, carried: &[(Var, Value)]) -> Vec<(Var, Value)> {
        let settled = self.members.open(carried).filter(|set| self.settled.contains(set));
        let settled = settled.filter_map(|set| Some((set.clone(), self.witness.get(set)?.clone())));
        carried.iter().cloned().chain(settled).collect()
    }

    /// The given sets that the rows have limited, and that no axiom lists.
    pub fn inferred_sets(&self, theory: &Theory) -> impl Iterator<Item = &Var> {
        let is_listed = |set: &Var| theory.constraints().any(|axiom| settles(axiom).as_ref() == Some(set));
        self.members.open(&[]).filter(move |set| self.witness.contains_key(set) && !is_listed(set))
    }

    /// As [`admit`](Self::admit), and takes on the row's facts if they fit.
    pub fn learn(
        &mut self,
        solver: &mut Solver,
        facts: Vec<Term>,
        globals: &Assignment,
        row: u64,
    ) -> Admission {
        let mut admission = self.admit(solver, &facts, globals);
        if let Admission::Fits(changes) = &mut admission {
            let facts = facts.into_iter().filter(|fact| !self.facts.implies(fact) || settles(fact).is_some());
            let facts = facts.map(|fact| self.fact(solver.model.spec(), fact, globals, row)).collect();
            self.accept(solver, facts, std::mem::take(changes), row);
        }
        admission
    }

    /// Takes on the elements that a row names, if they fit. The `known` sets were put to the row itself.
    pub fn learn_members(
        &mut self,
        solver: &mut Solver,
        catalog: &Catalog,
        row: &Row,
        known: &[(Var, Value)],
    ) -> Admission {
        self.members.keep_count(|set| self.witness.contains_key(set));
        let new = self.members.new_in(catalog, row, known);
        let is_lacking = |(set, element): &&(Var, Value)| {
            self.witness.get(set).and_then(Value::as_set).is_some_and(|guess| !guess.contains(element))
        };
        let lacking = new.iter().filter(is_lacking).filter_map(|(set, element)| membership(set, element));
        let mut admission =
            self.admit(solver, &lacking.unique().collect_vec(), &known.iter().cloned().collect());
        match &mut admission {
            Admission::Fits(changes) => {
                self.witness.append(changes);
                new.iter().for_each(|(set, element)| self.members.add(set, element.clone(), row.number));
                new.iter()
                    .map(|(set, _)| set)
                    .dedup()
                    .for_each(|set| self.try_to_settle(solver, set, row.number));
            }
            Admission::Clash(clash) => clash
                .earlier
                .extend(new.iter().map(|(set, _)| set).dedup().filter_map(|set| self.equation(set))),
            Admission::Unknown(_) => {}
        }
        admission
    }

    pub(super) fn fact(&self, spec: &Spec, term: Term, globals: &Assignment, row: u64) -> Fact {
        let mut sets = self.members.open(&[]).filter(|set| !globals.contains_key(set)).cloned().collect_vec();
        if !sets.is_empty() {
            let within = sets_within(spec, term.subterms().into_iter().map(Term::ty).dedup());
            sets.retain(|set| within.contains(set));
        }
        Fact { term, row, sets }
    }

    fn accept(&mut self, solver: &mut Solver, facts: Vec<Fact>, changes: Assignment, row: u64) {
        let theory = &solver.model.theory;
        let shows_a_value = facts.iter().any(|fact| settles(&fact.term).is_some());
        let may_be_settled = |(symbol, value): &(&Var, &Value)| match self.witness.get(symbol) {
            old if carried(symbol).is_some() => old != Some(value),
            old => shows_a_value && symbol.is_global() && old.is_some_and(|old| old != *value),
        };
        let revised = changes.iter().filter(may_be_settled).map(|(symbol, _)| symbol.clone()).collect_vec();
        let says_nothing = |fact: &Fact| {
            fact.term.free_vars().is_empty()
                && (fact.sets.is_empty() || truth(theory, &fact.term, &Assignment::new()) == Truth::True)
        };
        for fact in facts.into_iter().filter(|fact| !says_nothing(fact)) {
            if !fact.sets.is_empty() {
                self.limited.extend(
                    limited_sets(theory.spec(), &fact.term).into_iter().filter(|set| fact.sets.contains(set)),
                );
            }
            self.settled.extend(settles(&fact.term));
            self.facts.add(fact);
        }
        self.witness.extend(changes);
        revised.iter().for_each(|symbol| self.try_to_settle(solver, symbol, row));
    }

    fn try_to_settle(&mut self, solver: &mut Solver, symbol: &Var, row: u64) {
        let Some(value) = self.witness.get(symbol).filter(|_| !self.settled.contains(symbol)) else { return };
        // To write down an element that the solver made up would be to assume that it is there.
        if carried(symbol).is_some()
            && !value.as_set().is_some_and(|guess| self.members.includes(symbol, guess))
        {
            return;
        }
        let (spec, none) = (solver.model.spec(), Assignment::new());
        let equation = self.fact(spec, whole(symbol).equals(&value.to_term(spec, &symbol.ty)), &none, row);
        let related = self.related([symbol], |set| set == symbol);
        if self.follows(solver, &equation, &related[..related.len().min(WINDOWS[4])], &none) {
            self.settled.insert(symbol.clone());
            self.facts.add(equation);
        }
    }

    /// The term's value in the witness, if the solver shows from the latest facts that it can have no other.
    pub fn only_value(&self, solver: &mut Solver, term: &Term, globals: &Assignment) -> Option<Value> {
        let (spec, value) =
            (solver.model.spec(), self.guess(&solver.model.theory, term).filter(Value::is_plain)?);
        let mut related = self.related(term.free_vars(), |_| false);
        related.truncate(WINDOWS[2]);
        let known = Term::tuple(related.iter().map(|fact| &fact.term).chain([term]).cloned().collect());
        let (named, literal): (FxHashSet<_>, _) =
            (named_in(&known).collect(), value.to_term(spec, term.ty()));
        let is_invented = named_in(&literal).any(|element| !named.contains(&element));
        let equation = self.fact(spec, term.equals(&literal), globals, 0);
        (!is_invented && self.follows(solver, &equation, &related, globals)).then_some(value)
    }

    fn follows(&self, solver: &mut Solver, claim: &Fact, facts: &[&Fact], globals: &Assignment) -> bool {
        let settled =
            self.pinned(facts.iter().copied().chain([claim]), globals, |other| self.settled.contains(other));
        let otherwise =
            facts.iter().map(|fact| fact.term.clone()).chain([claim.term.negated()]).collect_vec();
        // What one row shows is worth a thorough proof, as it may well spare the solver all the others.
        let is_patient = claim.is_of_constants() || facts.iter().map(|fact| fact.row).all_equal();
        solver.refutes(&otherwise, &settled, if is_patient { Effort::Full } else { Effort::Hasty })
    }

    /// Whether enough has been added for [`tidy`](Self::tidy) to pay, given the cost of listing what is in use.
    pub fn is_untidy(&self, cost: usize) -> bool {
        self.facts.iter().len().max(self.witness.len()) > 2 * self.tidied + cost + 64
    }

    /// Drops the facts that no longer bear on a constant or a symbol in use, and then the oldest of too many.
    pub fn tidy<'a>(&mut self, in_use: impl Iterator<Item = &'a Var>) {
        let constants = self.witness.keys().filter(|symbol| symbol.is_global()).cloned();
        let mut kept: FxHashSet<Var> = in_use.cloned().chain(constants).collect();
        kept.extend(self.members.open(&[]).cloned());
        let related = self.related(&kept, |set| self.witness.contains_key(set));
        let of_constants = related.iter().take_while(|fact| fact.is_of_constants()).count();
        let room = MAX_FACTS.0 + MAX_FACTS.1 * kept.len() + of_constants.min(MAX_OF_CONSTANTS);
        let (recent, old) = related.split_at(room.min(related.len()));
        let frozen =
            old.iter().flat_map(|fact| fact.symbols()).filter(|symbol| self.witness.contains_key(symbol));
        let frozen = frozen.cloned().collect_vec();
        let recent: FxHashSet<Term> = recent.iter().map(|fact| fact.term.clone()).collect();
        self.facts.retain(|fact| {
            recent.contains(&fact.term) || settles(&fact.term).is_some_and(|symbol| kept.contains(&symbol))
        });
        kept.extend(recent.iter().flat_map(Term::free_vars).cloned());
        self.frozen.extend(frozen);
        self.witness.retain(|symbol, _| kept.contains(symbol));
        self.settled.retain(|symbol| kept.contains(symbol));
        self.frozen.retain(|symbol| kept.contains(symbol));
        self.tidied = self.facts.iter().len().max(self.witness.len());
    }

    /// The facts that are linked to these symbols through unsettled ones: first those about constants
    /// alone, and then from the newest back. Only a given set that `links` leads from fact to fact.
    pub(super) fn related<'a>(
        &'a self,
        symbols: impl IntoIterator<Item = &'a Var>,
        links: impl Fn(&Var) -> bool,
    ) -> Vec<&'a Fact> {
        let facts = self.facts.iter().collect_vec();
        let mentions = facts.iter().enumerate().flat_map(|(at, fact)| {
            let sets = fact.sets.iter().filter(|set| links(set) || fact.is_of_constants());
            fact.term.free_vars().iter().chain(sets).map(move |var| (var, at))
        });
        let mut mentions = mentions.filter(|(symbol, _)| !self.settled.contains(symbol)).into_group_map();
        let (mut pending, mut found) = (symbols.into_iter().collect_vec(), vec![false; facts.len()]);
        while let Some(symbol) = pending.pop() {
            for at in mentions.remove(symbol).unwrap_or_default() {
                if !std::mem::replace(&mut found[at], true) {
                    pending.extend(facts[at].term.free_vars());
                    pending.extend(facts[at].sets.iter().filter(|set| links(set)));
                }
            }
        }
        let newest_first =
            facts.into_iter().zip(found).rev().filter_map(|(fact, found)| found.then_some(fact));
        newest_first.sorted_by_key(|fact| !fact.is_of_constants()).collect()
    }

    /// `given`, with the witness's value for each symbol of the facts that is `wanted`.
    pub(super) fn pinned<'a>(
        &self,
        facts: impl IntoIterator<Item = &'a Fact>,
        given: &Assignment,
        wanted: impl Fn(&Var) -> bool,
    ) -> Assignment {
        let symbols = facts.into_iter().flat_map(Fact::symbols).filter(|symbol| wanted(symbol));
        let values = symbols.filter_map(|symbol| Some((symbol.clone(), self.witness.get(symbol)?.clone())));
        values.chain(given.clone()).collect()
    }
}

/// The symbol to which a fact gives a value, or the carrier that it lists.
fn settles(fact: &Term) -> Option<Var> {
    let (Op::Eq, [left, right]) = fact.as_op()? else { return None };
    let is_whole =
        |part: &&Term| part.as_op() == Some((Op::Carrier, &[])) && part.ty().element() != Some(&Type::Int);
    let is_fixed = |value: &Term| value.free_vars().is_empty() && !value.subterms().iter().any(is_whole);
    let mut readings = [(left, right), (right, left)].into_iter().filter(|(_, value)| is_fixed(value));
    readings.find_map(|(symbol, value)| match (symbol.as_op(), value.as_op(), symbol.ty().element()) {
        (Some((Op::Carrier, _)), Some((Op::Set, _)), Some(Type::Given(set))) => Some(Var::carrier(set)),
        _ => symbol.as_var().cloned(),
    })
}
