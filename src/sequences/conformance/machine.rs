//! A spec as a Mealy machine, in which a refusal is an answer that leaves the state as it was.

use std::hash::Hash;

use indexmap::IndexSet;
use itertools::Itertools;

use crate::sequences::system::Request;
use crate::sequences::walk::{Graph, Simulator, Step};

/// The most transitions of a machine.
const MAX_TRANSITIONS: usize = 2_000_000;

/// Calls, each by its number.
pub type Word = Vec<usize>;

/// For each state and each call, the number of the answer and the next state. State 0 is the initial one.
pub struct Machine(pub Vec<Vec<(usize, usize)>>);

impl Machine {
    /// The calls, which are all that some state accepts or a finite declaration allows, and the machine.
    pub fn of(simulator: &mut Simulator, graph: &Graph) -> Result<(IndexSet<Request>, Machine), String> {
        let system = simulator.system;
        let declared = system
            .actions
            .iter()
            .enumerate()
            .filter_map(|(op, action)| simulator.requests(op, &action.declared));
        let accepted = graph.edges.iter().flatten().map(|(step, _)| step.request.clone());
        let alphabet: IndexSet<Request> = declared.flatten().chain(accepted).collect();
        if alphabet.len() * graph.states.len() > MAX_TRANSITIONS {
            return Err(format!("it has more than {MAX_TRANSITIONS} transitions"));
        }
        let mut answers = IndexSet::from([None]);
        let rows = graph.edges.iter().enumerate().map(|(state, edges)| {
            let mut row = vec![(0, state); alphabet.len()];
            for (step, next) in edges {
                let cell =
                    &mut row[alphabet.get_index_of(&step.request).expect("each accepted call is listed")];
                if cell.0 != 0 {
                    return Err(format!(
                        "{} allows several results for one call",
                        system.catalog.name(step.request.op)
                    ));
                }
                *cell = (answers.insert_full(step.effect.as_ref().map(|effect| &effect.outputs)).0, *next);
            }
            Ok(row)
        });
        let machine = Machine(rows.try_collect()?);
        Ok((alphabet, machine))
    }

    pub fn size(&self) -> usize {
        self.0.len()
    }

    pub fn symbols(&self) -> std::ops::Range<usize> {
        0..self.0[0].len()
    }

    pub fn next(&self, state: usize, symbol: usize) -> usize {
        self.0[state][symbol].1
    }

    pub fn after(&self, state: usize, word: &[usize]) -> usize {
        word.iter().fold(state, |state, &symbol| self.next(state, symbol))
    }

    pub fn answers(&self, state: usize, word: &[usize]) -> Vec<usize> {
        let answers = word.iter().scan(state, |state, &symbol| {
            let answer;
            (answer, *state) = self.0[*state][symbol];
            Some(answer)
        });
        answers.collect()
    }

    /// The machine with one state for all those that no word tells apart, by Moore's refinement.
    pub fn minimised(&self) -> Machine {
        let mut classes = vec![0; self.size()];
        loop {
            let rows = self
                .0
                .iter()
                .map(|row| row.iter().map(|&(answer, next)| (answer, classes[next])).collect_vec());
            let (distinct, finer) = numbered(rows);
            if finer == classes {
                return Machine(distinct);
            }
            classes = finer;
        }
    }
}

/// The distinct items in order, and each item's place among them.
fn numbered<T: Hash + Eq>(items: impl Iterator<Item = T>) -> (Vec<T>, Vec<usize>) {
    let mut distinct = IndexSet::new();
    let numbers = items.map(|item| distinct.insert_full(item).0).collect();
    (distinct.into_iter().collect(), numbers)
}

/// What a call does in one of the graph's states.
pub fn step(graph: &Graph, state: usize, request: &Request) -> Step {
    let accepted = graph.edges[state].iter().find(|(step, _)| step.request == *request);
    accepted.map_or_else(
        || Step { request: request.clone(), effect: None, forks: false },
        |(step, _)| step.clone(),
    )
}
