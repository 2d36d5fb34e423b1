//! What a goal asks of the state and the inputs, in a form that says how to get closer.

use std::sync::Arc;

use itertools::Itertools;
use rustc_hash::FxHashMap;
use zoracle_grammar::core::{Op, Term, Type};
use zoracle_solver::eval::{Expression, Frame, Program};

use super::distance::{Distance, bounds, gap};

/// Conditions that a goal needs. They may not suffice, since they say nothing of free results.
#[derive(Clone, Default)]
pub struct Target {
    /// The conditions that no input bears on.
    pub on_state: Vec<Arc<Condition>>,
    pub on_inputs: Vec<Arc<Condition>>,
}

pub struct Condition {
    pub term: Term,
    pub distance: Distance,
    /// The slots of the inputs that it mentions.
    pub inputs: Vec<usize>,
    pub repair: Option<Repair>,
}

/// A way to change the inputs so that a condition is likely to hold.
pub enum Repair {
    /// Move one of these integer inputs until the gap stands so to 0.
    Slide {
        slots: Vec<usize>,
        op: Op,
        gap: Expression,
    },
    /// Give the input, or those among the parts of a tuple, the value of a member of the set.
    Member {
        pattern: Vec<Option<usize>>,
        set: Expression,
    },
    Subset {
        slot: usize,
        set: Expression,
    },
}

/// Compiles the targets of one operation, each condition once.
pub struct Targets<'a> {
    program: &'a Program,
    inputs: &'a [usize],
    compiled: FxHashMap<Term, Arc<Condition>>,
}

impl Target {
    pub fn state_distance(&self, frame: &mut Frame) -> u64 {
        self.on_state.iter().map(|each| each.distance.measure(frame)).fold(0, u64::saturating_add)
    }

    pub fn suits_state(&self, frame: &mut Frame) -> bool {
        self.on_state.iter().all(|each| each.distance.measure(frame) == 0)
    }

    pub fn terms(&self) -> impl Iterator<Item = &Term> {
        self.on_state.iter().chain(&self.on_inputs).map(|condition| &condition.term)
    }
}

impl<'a> Targets<'a> {
    pub fn new(program: &'a Program, inputs: &'a [usize]) -> Targets<'a> {
        Targets { program, inputs, compiled: FxHashMap::default() }
    }

    /// The predicates must mention no results.
    pub fn of(&mut self, predicates: impl IntoIterator<Item = Term>) -> Target {
        let conjuncts = predicates.into_iter().flat_map(|predicate| predicate.conjuncts());
        let conditions = conjuncts.flat_map(|term| bounds(&term)).unique().map(|term| self.condition(term));
        let (on_state, on_inputs) = conditions.partition(|condition| condition.inputs.is_empty());
        Target { on_state, on_inputs }
    }

    fn condition(&mut self, term: Term) -> Arc<Condition> {
        if let Some(known) = self.compiled.get(&term) {
            return known.clone();
        }
        let inputs = self.inputs.iter().copied().filter(|&slot| term.mentions(&self.program.vars()[slot]));
        let inputs = inputs.collect_vec();
        let (distance, repair) = (Distance::of(&term, self.program), self.repair(&term, &inputs));
        let condition = Arc::new(Condition { term: term.clone(), distance, inputs, repair });
        self.compiled.entry(term).or_insert(condition).clone()
    }

    fn repair(&self, term: &Term, inputs: &[usize]) -> Option<Repair> {
        let program = self.program;
        let input = |term: &Term| program.slot(term.as_var()?).filter(|slot| inputs.contains(slot));
        let slots = inputs.iter().copied().filter(|&slot| program.vars()[slot].ty == Type::Int).collect_vec();
        if let Some((var, value)) = term.definitions().find(|(var, _)| input(&Term::var(var)).is_some()) {
            let set = program.expression(&Term::set([value.clone()], var.ty.clone()));
            return Some(Repair::Member { pattern: vec![program.slot(var)], set });
        }
        if let Some((op, gap)) = gap(term).filter(|_| !slots.is_empty()) {
            return Some(Repair::Slide { slots, op, gap: program.expression(&gap) });
        }
        match term.as_op()? {
            (Op::Holds, [inner]) => self.repair(inner, inputs),
            (Op::SubsetEq, [part, set]) => {
                Some(Repair::Subset { slot: input(part)?, set: program.expression(set) })
            }
            (Op::In, [member, set]) => {
                let pattern = match member.as_op() {
                    Some((Op::Tuple, parts @ [_, _, ..])) => parts.iter().map(input).collect(),
                    _ => vec![input(member)],
                };
                let is_useful = pattern.iter().any(Option::is_some) && is_data(set);
                is_useful.then(|| Repair::Member { pattern, set: program.expression(set) })
            }
            _ => None,
        }
    }
}

/// Whether a set is likely to be at hand, and not a type that would have to be listed.
fn is_data(set: &Term) -> bool {
    let is_type =
        |op| matches!(op, Op::Power | Op::Power1 | Op::Finset | Op::Finset1 | Op::Arrow(_) | Op::Cross);
    match set.as_op() {
        Some((Op::Set, _)) => true,
        Some((op, _)) if is_type(op) => false,
        _ => !set.free_vars().is_empty(),
    }
}
