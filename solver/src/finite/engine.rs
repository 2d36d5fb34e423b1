//! Checks on one encoding: first the facts, then the wishes, then small values.

use indexmap::IndexSet;
use rustc_hash::FxHashSet;
use zoracle_grammar::core::{Term, Type, Var};

use super::encoder::Encoder;
use super::formulas::Num;
use super::sym::{Form, Sym};
use crate::smt::{Answer, Id, Solver};

/// Budgets, in Z3's steps.
const FIRST_TRY: u32 = 300_000;
const SECOND_TRY: u32 = 1_000_000;
const FOR_A_STOCKED_VALUE: u32 = 2_000;
const FOR_A_PREFERENCE: u32 = 100_000;
/// Preferences are given up after this many checks have run out of budget.
const PATIENCE: usize = 2;
const STEPS_FOR_A_WISH: usize = 30_000;
/// A solver starts afresh once it holds this many more formulas than twice those in use.
const STALE_FORMULAS: usize = 40;
/// Integers are kept within the first of these magnitudes that will do.
const MAGNITUDES: [i64; 7] = [20, 100, 1_100, 100_000, 10_000_000, i32::MAX as i64, 1 << 53];

/// An encoding and its solver.
pub(super) struct Engine {
    pub encoder: Encoder,
    pub solver: Solver,
    /// The formulas that the solver has been given since it started.
    seen: FxHashSet<Id>,
}

impl Engine {
    pub fn new(encoder: Encoder, solver: Solver) -> Engine {
        Engine { encoder, solver, seen: FxHashSet::default() }
    }

    /// Satisfies the facts and as many wishes as it can, earlier ones first, and adds those to the facts.
    pub fn satisfy(&mut self, facts: &mut Vec<Id>, wishes: Option<&[Term]>) -> Answer {
        let (is_patient, wishes) = (wishes.is_none(), wishes.unwrap_or_default());
        if self.seen.len() > 2 * (facts.len() + wishes.len()) + STALE_FORMULAS {
            self.restart();
        }
        let for_size = (self.encoder.bounds.stock.size() as u32).saturating_mul(FOR_A_STOCKED_VALUE);
        let answer = match self.check(facts, FIRST_TRY.saturating_add(for_size)) {
            unknown @ Answer::Unknown(_) => {
                self.solver.is_thorough ^= true;
                if is_patient { self.check(facts, SECOND_TRY.saturating_add(for_size)) } else { unknown }
            }
            answer => answer,
        };
        if answer == Answer::Sat {
            let wishes = self.encode(wishes);
            self.grant(facts, &wishes);
        }
        answer
    }

    /// The wishes that are cheap to encode.
    fn encode(&self, wishes: &[Term]) -> Vec<Id> {
        let steps = if self.encoder.bounds.scale.capacities.is_empty() {
            STEPS_FOR_A_WISH
        } else {
            STEPS_FOR_A_WISH / 10
        };
        let formulas = wishes.iter().filter_map(|wish| {
            self.encoder.steps_left.set(steps);
            self.encoder.fact(wish).ok()
        });
        formulas.map(|(formula, _)| formula).filter(|formula| formula.as_bool().is_none()).collect()
    }

    /// Asks for all the wishes at once, and drops the last of each clash. One that was dropped for
    /// the sake of another that went later gets a second chance.
    fn grant(&mut self, facts: &mut Vec<Id>, wishes: &[Id]) {
        let with = |kept: &[usize]| {
            facts.iter().copied().chain(kept.iter().map(|&wish| wishes[wish])).collect::<Vec<_>>()
        };
        let (mut kept, mut patience) = (Vec::from_iter(0..wishes.len()), PATIENCE);
        let mut dropped: Vec<(usize, Vec<usize>)> = Vec::new();
        while !kept.is_empty() {
            match self.check(&with(&kept), FOR_A_PREFERENCE) {
                Answer::Sat => break,
                Answer::Unknown(_) => {
                    patience -= 1;
                    kept.truncate(if patience == 0 { 0 } else { kept.len() / 3 });
                }
                Answer::Unsat(core) => {
                    let mut clash: Vec<usize> =
                        core.iter().filter_map(|at| Some(kept[at.checked_sub(facts.len())?])).collect();
                    let Some(last) = clash.pop() else { return };
                    kept.retain(|&wish| wish != last);
                    dropped.push((last, clash));
                }
            }
        }
        dropped.sort();
        for (wish, clash) in dropped {
            if patience < PATIENCE || clash.iter().all(|other| kept.contains(other)) {
                continue;
            }
            kept.push(wish);
            let answer = self.check(&with(&kept), FOR_A_PREFERENCE);
            if answer != Answer::Sat {
                kept.pop();
                patience -= usize::from(matches!(answer, Answer::Unknown(_)));
            }
        }
        *facts = with(&kept);
    }

    /// Improves the model of the facts until its integers are small: as small as they easily can be
    /// if they are `for_reading`, and otherwise small enough for the evaluator to be quick.
    pub fn shrink(&mut self, facts: &[Id], vars: &[Var], for_reading: bool) {
        let mut numbers = IndexSet::new();
        for var in vars {
            self.numbers(&self.encoder.variables.borrow()[var].value, &var.ty, &mut numbers);
        }
        let largest = MAGNITUDES[if for_reading { 0 } else { 2 }];
        let is_small = |n: &Num| {
            let value =
                self.solver.int(&self.encoder.smt.arena(), n.id).and_then(|value| i64::try_from(value).ok());
            value.is_some_and(|value| (-largest..=largest).contains(&value))
        };
        if numbers.iter().all(is_small) {
            return;
        }
        let mut tiers: Vec<(Num, usize)> = numbers.iter().map(|&n| (n, 0)).collect();
        loop {
            let within =
                |&(n, tier): &(Num, usize)| self.encoder.smt.between(-MAGNITUDES[tier], n, MAGNITUDES[tier]);
            let assumptions: Vec<Id> = facts.iter().copied().chain(tiers.iter().map(within)).collect();
            let too_tight: Vec<usize> = match self.check(&assumptions, FOR_A_PREFERENCE) {
                Answer::Unsat(core) => core.iter().filter_map(|at| at.checked_sub(facts.len())).collect(),
                _ => return,
            };
            let Some(tightest) = too_tight.iter().map(|&at| tiers[at].1).min() else { return };
            for at in too_tight {
                tiers[at].1 = tiers[at].1.max(tightest + 1);
            }
            tiers.retain(|(_, tier)| *tier < MAGNITUDES.len());
        }
    }

    fn check(&mut self, assumptions: &[Id], budget: u32) -> Answer {
        self.seen.extend(assumptions);
        let answer = self.solver.check(&self.encoder.smt.arena(), assumptions, budget);
        if matches!(answer, Answer::Unknown(_)) {
            self.restart();
        }
        answer
    }

    fn restart(&mut self) {
        self.solver.restart();
        self.seen.clear();
    }

    /// Collects the unknown integers in a value, and the lengths of its sequences.
    fn numbers(&self, value: &Sym, ty: &Type, found: &mut IndexSet<Num>) {
        let branches = self.encoder.theory.spec().branches(ty);
        match (value, ty) {
            (Sym::Num(n), Type::Int) => found.extend((n.known().is_none()).then_some(*n)),
            (Sym::Parts(parts), _) => {
                parts.iter().zip(ty.parts()).for_each(|(part, ty)| self.numbers(part, ty, found))
            }
            (Sym::Tagged(_, arguments), _) => {
                for (argument, branch) in arguments.iter().zip(branches) {
                    if let Some(ty) = branch.argument.as_ref().and_then(|set| set.ty().element()) {
                        self.numbers(argument, ty, found);
                    }
                }
            }
            (Sym::Set(set), Type::Set(member)) => match set.form() {
                Form::Cells(cells) => cells.iter().for_each(|cell| self.numbers(&cell.value, member, found)),
                Form::Sequence(sequence) => {
                    found.insert(sequence.length);
                    sequence.items.iter().for_each(|item| self.numbers(item, member.parts()[1], found));
                }
                Form::Table(table) => {
                    table.points.iter().for_each(|cell| self.numbers(&cell.value, member, found));
                    self.numbers(&table.default, member.parts()[1], found);
                }
                _ => {}
            },
            _ => {}
        }
    }
}
