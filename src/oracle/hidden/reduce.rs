//! What is left of a question once a row's known values are put in.

use itertools::Itertools;
use zoracle_grammar::core::{Kind, Label, Op, Substitution, Term, Type, Var};
use zoracle_solver::Truth;

use super::condense::condense;
use super::spread::spread;
use super::tally::tally;
use super::{Knowledge, Narrower, Residue};
use crate::Model;
use crate::model::{Operation, Role};
use crate::oracle::Engine;
use crate::oracle::case::{Case, Cell};
use crate::oracle::question::{self, Question};
use crate::oracle::search;

/// Reduces one question about one operation.
pub struct Reducer<'c> {
    model: &'c Model,
    /// The slots of `x` and `x'`, for each variable that the question leaves unchanged in every branch.
    unchanged: Vec<(usize, usize)>,
    /// The constants that constructors or recursive definitions use, with their slots.
    unseen: Vec<(usize, Var)>,
    pub narrower: Narrower,
}

impl<'c> Reducer<'c> {
    pub fn new(model: &'c Model, operation: &Operation, question: Question) -> Reducer<'c> {
        let predicate = question.predicate(model, operation);
        let narrower = Narrower::new(&model.theory, search::slots(model, operation), &predicate);
        let twins =
            if question == Question::Step { question::unchanged(model, operation) } else { Vec::new() };
        let slot = |var| narrower.program.slot(var);
        let unchanged =
            twins.into_iter().filter_map(|(before, after)| slot(before).zip(slot(after))).collect();
        let spec = model.spec();
        let arguments = spec
            .free_types
            .values()
            .flat_map(|free| &free.branches)
            .filter_map(|branch| branch.argument.as_ref());
        let definitions = spec.constants.iter().filter_map(|constant| model.theory.recursive(&constant.var));
        let used = arguments.chain(definitions).flat_map(Term::free_vars).unique();
        let unseen = used.filter_map(|var| Some((slot(var)?, var.clone()))).collect();
        Reducer { model, unchanged, unseen, narrower }
    }

    /// Gives nothing where the known values alone rule the case out.
    pub fn reduce(&mut self, case: &Case, knowledge: &mut Knowledge, engine: Engine) -> Option<Residue> {
        self.narrower.load(case);
        let predicate = self.narrower.predicate.clone();
        let open = match engine {
            Engine::Auto => self.narrower.narrow(&predicate)?,
            Engine::Smt => predicate.conjuncts(),
        };
        // The solver takes every element that is named to be in its set, whatever the carrier.
        let is_declaration =
            |term: &&Term| !case.carriers.is_empty() && term.label() == Some(&Label::Declaration);
        if open.iter().filter(is_declaration).any(|term| self.narrower.truth(term) == Some(Truth::False)) {
            return None;
        }
        let mut facts = self.revelations(case);
        let (mut cells, mut fresh) = self.cells(case, &open, knowledge);
        if engine == Engine::Auto {
            facts.extend(self.tally_bags(&open, &mut cells, &mut fresh, knowledge));
        }
        facts.extend(open.iter().map(|conjunct| self.close(conjunct, &cells, engine)));
        let theory = &self.model.theory;
        let facts = match engine {
            Engine::Auto => condense(theory, knowledge, &facts, &mut cells, &fresh),
            Engine::Smt => {
                let (closed, open): (Vec<_>, Vec<_>) =
                    facts.into_iter().partition(|fact| fact.free_vars().is_empty());
                open.iter().flat_map(|fact| spread(theory, fact)).chain(closed).unique().collect()
            }
        };
        cells.truncate(case.cells.len());
        // Simplifying a constructor brings in its declared set, and so the constants that this mentions.
        let facts = facts.iter().map(|fact| self.with_constants(fact, case));
        let facts = facts.flat_map(|fact| self.naming_unseen(fact, case)).collect_vec();
        facts.iter().all(|fact| fact.as_bool() != Some(false)).then_some(Residue { facts, cells })
    }

    fn with_constants(&self, fact: &Term, case: &Case) -> Term {
        let meaning = |var: &Var| {
            let cell = case.cells.get(self.narrower.program.slot(var)?)?;
            Some((var.clone(), cell.term(self.model.spec(), &var.ty)?))
        };
        fact.substitute(&fact.free_vars().iter().filter(|var| var.is_global()).filter_map(meaning).collect())
    }

    /// The fact, made to mention each constant on which it depends through a definition.
    fn naming_unseen(&self, fact: Term, case: &Case) -> Vec<Term> {
        if self.unseen.is_empty() {
            return vec![fact];
        }
        let needed = self.model.theory.relevant([&fact]).0;
        let (mut given, mut open) = (Vec::new(), Vec::new());
        for (slot, var) in self.unseen.iter().filter(|(_, var)| needed.contains(var) && !fact.mentions(var)) {
            let constant = Term::var(var);
            match case.cells[*slot].value() {
                Some(value) => {
                    given.push(constant.equals(&value.to_term(self.model.spec(), &var.ty)).negated())
                }
                None => open.push(constant.equals(&constant)),
            }
        }
        // What holds for the value that this row has says nothing of a row with another.
        let fact = if fact.free_vars().iter().any(Var::is_global) {
            Term::or(given.into_iter().chain([fact]))
        } else {
            fact
        };
        let named = (!open.is_empty()).then(|| Term::and(open.into_iter().chain([fact.clone()])));
        named.into_iter().chain([fact]).collect()
    }

    /// An equation for each hidden variable that now has a value.
    fn revelations(&self, case: &Case) -> Vec<Term> {
        let symbols =
            case.cells.iter().enumerate().filter_map(|(slot, cell)| Some((slot, cell.hidden()?.clone())));
        let symbols = symbols.chain(case.revealed.iter().cloned());
        let equation = |(slot, symbol): (usize, Term)| {
            let value = self.narrower.frame.get(slot)?.to_term(self.model.spec(), symbol.ty());
            Some(symbol.equals(&value))
        };
        symbols.filter_map(equation).collect()
    }

    /// A value or a term for each slot that matters, and the new symbols. Equal variables share one.
    fn cells(&self, case: &Case, open: &[Term], knowledge: &mut Knowledge) -> (Vec<Cell>, Vec<Var>) {
        let (program, frame) = (&self.narrower.program, &self.narrower.frame);
        let cell = |slot| match frame.get(slot) {
            None => case.cells.get(slot).cloned().unwrap_or_default(),
            value => Cell::of(value),
        };
        let mut cells = (0..program.vars().len()).map(cell).collect_vec();
        let mut fresh = Vec::new();
        let mut name = |cells: &mut [Cell], slot: usize| {
            let var = &program.vars()[slot];
            if cells[slot] == Cell::Open {
                let symbol = if var.is_global() { var } else { fresh.push_mut(knowledge.fresh(var)) };
                cells[slot] = Cell::symbol(symbol);
            }
        };
        let equal = open.iter().filter_map(|conjunct| match conjunct.as_op()? {
            (Op::Eq, [left, right]) => program.slot(right.as_var()?).zip(program.slot(left.as_var()?)),
            _ => None,
        });
        for (from, to) in self.unchanged.iter().copied().chain(equal) {
            let (from, to) = if cells[to] == Cell::Open { (from, to) } else { (to, from) };
            if cells[to] == Cell::Open && Role::of(&program.vars()[to]) != Role::Constant {
                name(&mut cells, from);
                cells[to] = cells[from].clone();
            }
        }
        for slot in open.iter().flat_map(Term::free_vars).filter_map(|var| program.slot(var)) {
            name(&mut cells, slot);
        }
        (cells, fresh)
    }

    /// Turns each new symbol that is declared a bag of a few constants into a tally, and gives its facts.
    fn tally_bags(
        &self,
        open: &[Term],
        cells: &mut [Cell],
        fresh: &mut Vec<Var>,
        knowledge: &mut Knowledge,
    ) -> Vec<Term> {
        let bags = open.iter().filter_map(|conjunct| match conjunct.as_op()? {
            (Op::In, [bag, set]) if set.as_op()?.0 == Op::Bags => self.narrower.program.slot(bag.as_var()?),
            _ => None,
        });
        let first = fresh.len();
        for slot in bags {
            let symbol = cells[slot].hidden().and_then(Term::as_var).filter(|var| fresh.contains(var));
            let Some(symbol) = symbol.cloned() else { continue };
            let count = Var { ty: Type::Int, ..symbol.clone() };
            if let Some(bag) =
                tally(self.model.spec(), &symbol.ty, || Term::var(fresh.push_mut(knowledge.fresh(&count))))
            {
                let equal = cells.iter_mut().filter(|cell| **cell == Cell::symbol(&symbol));
                equal.for_each(|cell| *cell = Cell::Hidden(bag.clone()));
            }
        }
        fresh[first..].iter().map(|count| Term::pred(Op::LessEq, [Term::int(0), Term::var(count)])).collect()
    }

    /// The term over symbols alone. A part that the known values decide becomes its value.
    fn close(&mut self, term: &Term, cells: &[Cell], engine: Engine) -> Term {
        let spec = self.model.spec();
        let is_fixed = term.free_vars().is_empty();
        match (engine == Engine::Auto && !is_fixed && !is_vast(term))
            .then(|| self.narrower.value(term))
            .flatten()
        {
            Some(Some(value)) => return value.to_term(spec, term.ty()),
            Some(None) => return Term::op(Op::Undefined, [], term.ty().clone()),
            None if is_fixed => return term.clone(),
            None => {}
        }
        if let Kind::Op(..) = term.kind() {
            return term.map_children(|child| self.close(child, cells, engine));
        }
        let meaning =
            |var: &Var| Some((var.clone(), cells[self.narrower.program.slot(var)?].term(spec, &var.ty)?));
        term.substitute(&term.free_vars().iter().filter_map(meaning).collect::<Substitution>())
    }
}

/// Whether a set may have far more elements than its parts do.
fn is_vast(set: &Term) -> bool {
    use Op::*;
    matches!(
        set.as_op(),
        Some((
            Range
                | Cross
                | Power
                | Power1
                | Finset
                | Finset1
                | Arrow(_)
                | Seqs
                | Seqs1
                | InjectiveSeqs
                | Bags,
            _
        ))
    )
}
