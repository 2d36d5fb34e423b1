//! The facts that the rows so far show about the symbols, and one witness for them all.

use itertools::Itertools;
use rustc_hash::FxHashSet;
use zoracle_grammar::core::{Op, Term, Var};
use zoracle_solver::eval::{evaluate, truth};
use zoracle_solver::{Assignment, Outcome, Theory, Truth, Value};

use super::fact::{Fact, Facts};
use super::solve::{Solver, carried};
use crate::oracle::case::Cell;

/// How many earlier facts are solved again, in turn, when a new one does not fit the witness.
const WINDOWS: [usize; 5] = [0, 16, 64, 256, 1024];
/// So many facts are kept, and this many more for each symbol in use.
const MAX_FACTS: (usize, usize) = (4096, 16);
/// So many more are kept that are about constants alone.
const MAX_OF_CONSTANTS: usize = 1 << 16;
/// Symbols' tags start here, clear of those that renaming gives to bound variables.
const FIRST_TAG: u32 = 1 << 24;

#[derive(Clone, Debug, Default)]
pub struct Knowledge {
    facts: Facts,
    /// A guess, which makes every fact true.
    witness: Assignment,
    /// The symbols that can have no other value than the witness's.
    settled: FxHashSet<Var>,
    /// The symbols of facts that were dropped for room. The witness must not change for them.
    frozen: FxHashSet<Var>,
    symbols_made: u32,
    /// The number of facts after the last tidying.
    tidied: usize,
}

/// Whether new facts can be true together with the known ones.
pub enum Admission {
    /// Yes, with these changes to the witness.
    Fits(Assignment),
    Clash(Clash),
    Unknown(String),
}

/// Facts that cannot all be true.
#[derive(Clone, Debug, Default)]
pub struct Clash {
    pub new: Vec<Term>,
    /// Each with the row that showed it.
    pub earlier: Vec<(u64, Term)>,
}

impl Knowledge {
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
        evaluate(theory, term, &self.pinned(std::slice::from_ref(term), &Assignment::new(), |_| true)).ok()
    }

    pub fn implies(&self, fact: &Term) -> bool {
        self.facts.implies(fact)
    }

    /// The equation that settled the symbol, with its row.
    pub fn equation(&self, symbol: &Var) -> Option<(u64, Term)> {
        let fact = self.facts.iter().find(|fact| settles(&fact.term) == Some(symbol))?;
        Some((fact.row, fact.term.clone()))
    }

    /// `globals` are the carriers and constants that the row gives.
    pub fn admit(&self, solver: &mut Solver, facts: &[Term], globals: &Assignment) -> Admission {
        let new = facts.iter().filter(|fact| !self.facts.implies(fact)).cloned().collect_vec();
        if new.is_empty() {
            return Admission::Fits(Assignment::new());
        }
        let guessed = self.pinned(&new, globals, |_| true);
        match solver.solve(&new, &guessed) {
            Outcome::Witness(changes) => Admission::Fits(changes),
            Outcome::Impossible(core) if guessed == *globals => Admission::Clash(clash(&core, &new, &[])),
            Outcome::Unknown(reason) if guessed == *globals => Admission::Unknown(reason),
            _ => self.repair(solver, &new, globals),
        }
    }

    /// Solves the new facts with ever more of the earlier ones. A window whose edge keeps its guesses
    /// can give a witness, and one whose edge is free can give a proof.
    fn repair(&self, solver: &mut Solver, new: &[Term], globals: &Assignment) -> Admission {
        let related = self.related(new.iter().flat_map(Term::free_vars));
        for size in WINDOWS {
            let (near, far) = related.split_at(size.min(related.len()));
            let window = new.iter().chain(near.iter().map(|fact| &fact.term)).cloned().collect_vec();
            let outer: FxHashSet<&Var> = far.iter().flat_map(|fact| fact.term.free_vars()).collect();
            let free = self.pinned(&window, globals, |symbol| self.settled.contains(symbol));
            let edge =
                self.pinned(&window, &free, |symbol| outer.contains(symbol) || self.frozen.contains(symbol));
            if size > 0
                && edge != free
                && let Outcome::Witness(changes) = solver.solve_across_rows(&window, &edge)
            {
                return Admission::Fits(changes);
            }
            match solver.solve_across_rows(&window, &free) {
                Outcome::Witness(changes) if self.survives(solver, far, &changes) => {
                    return Admission::Fits(changes);
                }
                Outcome::Witness(_) if far.is_empty() => break,
                Outcome::Witness(_) => {}
                Outcome::Impossible(core) => return Admission::Clash(clash(&core, new, near)),
                Outcome::Unknown(reason) => return Admission::Unknown(reason),
            }
        }
        Admission::Unknown("it depends on a hidden value that was chosen too many rows earlier".into())
    }

    /// As [`admit`](Self::admit), and takes on the row's facts if they fit. The changes that it
    /// gives back are then just the carriers that mattered.
    pub fn learn(
        &mut self,
        solver: &mut Solver,
        facts: Vec<Term>,
        globals: &Assignment,
        row: u64,
    ) -> Admission {
        let mut admission = self.admit(solver, &facts, globals);
        if let Admission::Fits(changes) = &mut admission {
            let carriers = changes.extract_if(.., |var, _| carried(var).is_some()).collect();
            self.accept(solver, facts, std::mem::replace(changes, carriers), row);
        }
        admission
    }

    fn accept(&mut self, solver: &mut Solver, facts: Vec<Term>, changes: Assignment, row: u64) {
        let is_revised =
            |(symbol, value): &(&Var, _)| self.witness.get(symbol).is_some_and(|old| old != *value);
        let revised = changes.iter().filter(is_revised).map(|(symbol, _)| symbol.clone()).collect_vec();
        let shows_a_value = facts.iter().any(|fact| settles(fact).is_some());
        for fact in facts.into_iter().filter(|fact| !fact.free_vars().is_empty()) {
            self.settled.extend(settles(&fact).cloned());
            self.facts.add(fact, row);
        }
        self.witness.extend(changes);
        for constant in revised.into_iter().filter(|symbol| shows_a_value && symbol.is_global()) {
            self.try_to_settle(solver, constant, row);
        }
    }

    fn try_to_settle(&mut self, solver: &mut Solver, symbol: Var, row: u64) {
        if self.settled.contains(&symbol) {
            return;
        }
        let equation =
            Term::var(&symbol).equals(&self.witness[&symbol].to_term(solver.model.spec(), &symbol.ty));
        let related = self.related([&symbol]).into_iter().take(WINDOWS[WINDOWS.len() - 1]);
        let otherwise = related.map(|fact| fact.term.clone()).chain([equation.negated()]).collect_vec();
        let settled = self.pinned(&otherwise, &Assignment::new(), |other| self.settled.contains(other));
        if let Outcome::Impossible(_) = solver.solve_across_rows(&otherwise, &settled) {
            self.settled.insert(symbol);
            self.facts.add(equation, row);
        }
    }

    /// Whether enough has been added for [`tidy`](Self::tidy) to pay, given the cost of listing what is in use.
    pub fn is_untidy(&self, cost: usize) -> bool {
        self.facts.iter().len().max(self.witness.len()) > 2 * self.tidied + cost + 64
    }

    /// Drops the facts that no longer bear on a constant or a symbol in use, and then the oldest of too many.
    pub fn tidy<'a>(&mut self, in_use: impl Iterator<Item = &'a Var>) {
        let constants = self.witness.keys().filter(|symbol| symbol.is_global()).cloned();
        let mut kept: FxHashSet<Var> = in_use.cloned().chain(constants).collect();
        let related = self.related(&kept);
        let of_constants = related.iter().take_while(|fact| fact.is_of_constants()).count();
        let room = MAX_FACTS.0 + MAX_FACTS.1 * kept.len() + of_constants.min(MAX_OF_CONSTANTS);
        let (recent, old) = related.split_at(room.min(related.len()));
        let frozen = old.iter().flat_map(|fact| fact.term.free_vars()).cloned().collect_vec();
        let recent: FxHashSet<Term> = recent.iter().map(|fact| fact.term.clone()).collect();
        self.facts.retain(|fact| {
            recent.contains(&fact.term) || settles(&fact.term).is_some_and(|symbol| kept.contains(symbol))
        });
        kept.extend(recent.iter().flat_map(Term::free_vars).cloned());
        self.frozen.extend(frozen);
        self.witness.retain(|symbol, _| kept.contains(symbol));
        self.settled.retain(|symbol| kept.contains(symbol));
        self.frozen.retain(|symbol| kept.contains(symbol));
        self.tidied = self.facts.iter().len().max(self.witness.len());
    }

    /// The facts that are linked to these symbols through unsettled ones: first those about constants
    /// alone, and then from the newest back.
    fn related<'a>(&'a self, symbols: impl IntoIterator<Item = &'a Var>) -> Vec<&'a Fact> {
        let facts = self.facts.iter().collect_vec();
        let mentions = facts
            .iter()
            .enumerate()
            .flat_map(|(at, fact)| fact.term.free_vars().iter().map(move |var| (var, at)));
        let mut mentions = mentions.filter(|(symbol, _)| !self.settled.contains(symbol)).into_group_map();
        let (mut pending, mut found) = (symbols.into_iter().collect_vec(), vec![false; facts.len()]);
        while let Some(symbol) = pending.pop() {
            for at in mentions.remove(symbol).unwrap_or_default() {
                if !std::mem::replace(&mut found[at], true) {
                    pending.extend(facts[at].term.free_vars());
                }
            }
        }
        let newest_first =
            facts.into_iter().zip(found).rev().filter_map(|(fact, found)| found.then_some(fact));
        newest_first.sorted_by_key(|fact| !fact.is_of_constants()).collect()
    }

    /// `given`, with the witness's value for each symbol of the facts that is `wanted`.
    fn pinned(&self, facts: &[Term], given: &Assignment, wanted: impl Fn(&Var) -> bool) -> Assignment {
        let symbols = facts.iter().flat_map(Term::free_vars).filter(|symbol| wanted(symbol));
        let values = symbols.filter_map(|symbol| Some((symbol.clone(), self.witness.get(symbol)?.clone())));
        values.chain(given.clone()).collect()
    }

    /// Whether the facts, and those that were dropped, stay true when the witness changes.
    fn survives(&self, solver: &Solver, facts: &[&Fact], changes: &Assignment) -> bool {
        let is_changed =
            |symbol: &Var| changes.get(symbol).is_some_and(|value| self.witness.get(symbol) != Some(value));
        let touched =
            facts.iter().map(|fact| &fact.term).filter(|term| term.free_vars().iter().any(is_changed));
        let touched = touched.cloned().collect_vec();
        let values = self.pinned(&touched, changes, |_| true);
        !self.frozen.iter().any(is_changed)
            && truth(&solver.model.theory, &Term::and(touched), &values) == Truth::True
    }
}

/// The symbol to which a fact gives a value.
fn settles(fact: &Term) -> Option<&Var> {
    match fact.as_op()? {
        (Op::Eq, [symbol, value] | [value, symbol]) if value.free_vars().is_empty() => symbol.as_var(),
        _ => None,
    }
}

/// `core` indexes the new facts and then the earlier ones.
fn clash(core: &[usize], new: &[Term], earlier: &[&Fact]) -> Clash {
    let old = core.iter().filter_map(|at| earlier.get(at.checked_sub(new.len())?));
    Clash {
        new: core.iter().filter_map(|&at| new.get(at).cloned()).collect(),
        earlier: old.map(|fact| (fact.row, fact.term.clone())).sorted_by_key(|(row, _)| *row).collect(),
    }
}
