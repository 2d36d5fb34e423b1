//! Taking a run one row further: over a list of states where that can be done, and else over symbols.

use itertools::Itertools;
use smallvec::SmallVec;
use zoracle_grammar::core::{Term, Var};
use zoracle_solver::{Assignment, Value};

use super::layout::State;
use super::listing::{MAX_STATES, Reading};
use super::{Run, Stuck, Tracker};
use crate::model::Role;
use crate::oracle::Engine;
use crate::oracle::case::{Cell, recorded};
use crate::oracle::hidden::{Admission, Clash, Residue, confined};
use crate::oracle::question::Question;
use crate::rows::{Call, Row};

type Readings<'r> = SmallVec<[Reading<'r>; 2]>;

/// A step over symbols: it can be taken exactly where the facts hold, and leads to these states.
pub struct Reduction<'r> {
    pub facts: Vec<Term>,
    pub states: Vec<State>,
    explaining: Readings<'r>,
    globals: Assignment,
}

impl Tracker<'_> {
    /// Gives the readings that explain the row. The run is unchanged if there is none.
    pub(super) fn advance<'r>(&mut self, run: &mut Run, row: &'r Row) -> Result<Readings<'r>, Stuck> {
        let calls = row.calls.as_deref().unwrap_or_default();
        let mut readings: Readings = calls.iter().map(|call| (call, Question::of_row(row.refused))).collect();
        if self.options.stutter && row.implied && !row.refused && !row.starts_run {
            readings.extend(
                calls.iter().filter(|call| self.shows_only_state(call)).map(|call| (call, Question::Stay)),
            );
        }
        let is_plain_start = !row.refused && matches!(calls, [call] if self.is_plain_start(run, call));
        let variables = self.is_carried.len()..;
        match &self.start {
            Some(start) if is_plain_start => run.states[0][variables.clone()].clone_from_slice(start),
            _ => readings = self.explaining(run, &readings, row.number)?,
        }
        if let ([state], true, None) = (&run.states[..], is_plain_start, &self.start) {
            let start = &state[variables];
            self.start = start.iter().all(|cell| cell.hidden().is_none()).then(|| start.to_vec());
        }
        run.is_valid = readings.iter().all(|&(call, question)| {
            let links = self.layout.links(call.op);
            if question == Question::Step {
                links.establishes || run.is_valid && links.keeps
            } else {
                run.is_valid
            }
        });
        Ok(readings)
    }

    fn explaining<'r>(
        &mut self,
        run: &mut Run,
        readings: &[Reading<'r>],
        row: u64,
    ) -> Result<Readings<'r>, Stuck> {
        let trail = match run.trail.take() {
            Some(trail) => *trail,
            None if let Some(listed) = self.by_listing(run, readings, row, MAX_STATES) => return listed,
            None if let Some(trail) = self.start_trail(run, readings) => trail,
            None if self.learn_of_constants(run, readings, row)
                && let Some(listed) = self.by_listing(run, readings, row, MAX_STATES) =>
            {
                return listed;
            }
            None => {
                let is_one_way = readings.len() == 1 && self.listing.is_one_way_in_doubt();
                let explaining = self.by_symbols(run, readings, row);
                self.listing.shortcuts.conclude(is_one_way && explaining.is_ok());
                return explaining;
            }
        };
        self.by_trail(run, trail, readings, row).map(|()| readings.into())
    }

    /// Where several ways all ask the same of the constants, learns that from the first. The others then
    /// need no symbols either.
    fn learn_of_constants(&mut self, run: &Run, readings: &[Reading], row: u64) -> bool {
        let (&[(call, question)], Some((before, after))) = (readings, self.listing.stand_in(&run.states))
        else {
            return false;
        };
        let mut call = call.clone();
        for &(slot, place) in &self.layout.links(call.op).writes {
            call.values[slot] = after[place].value().cloned();
        }
        let mut alone = Run { states: vec![before], carriers: run.carriers.clone(), ..Run::default() };
        let fits = self.by_symbols(&mut alone, &[(&call, question)], row).is_ok();
        self.listing.shortcuts.conclude(fits);
        fits
    }

    fn shows_only_state(&self, call: &Call) -> bool {
        let mut shown = recorded(self.stepper.catalog.operation(call.op), call);
        shown.all(|(each, _)| !matches!(each.role, Role::Input | Role::Output))
    }

    /// Gives nothing, and leaves the run as it is, unless the evaluator can list the `most` states or fewer.
    pub(super) fn by_listing<'r>(
        &mut self,
        run: &mut Run,
        readings: &[Reading<'r>],
        row: u64,
        most: usize,
    ) -> Option<Result<Readings<'r>, Stuck>> {
        (self.options.engine == Engine::Auto).then(|| self.listing.clear(most))?;
        let mut explaining = Readings::new();
        for &(call, question) in readings {
            let asked = question.given(run.is_valid);
            if self.listing.add(&mut self.stepper, &self.layout, &run.states, (call, asked), &run.carriers)? {
                explaining.push((call, question));
            }
        }
        let Some(&(call, _)) = explaining.first() else { return Some(Err(Stuck::Clash(Clash::default()))) };
        let (uncertain, count) = (uncertain(&run.states), run.states.len());
        self.listing.apply(&mut run.states)?;
        run.has_choices |= run.states.len() > count;
        let revealed =
            uncertain.into_iter().filter(|&place| run.states.iter().map(|state| &state[place]).all_equal());
        for place in self.listing.changes.iter().map(|(place, _)| *place).dedup().chain(revealed) {
            run.history.note(
                place,
                &self.layout.vars[place],
                self.stepper.catalog.operation(call.op),
                call,
                row,
            );
        }
        Some(Ok(explaining))
    }

    pub(super) fn by_symbols<'r>(
        &mut self,
        run: &mut Run,
        readings: &[Reading<'r>],
        row: u64,
    ) -> Result<Readings<'r>, Stuck> {
        self.resolve(&mut run.states);
        let Reduction { facts, mut states, explaining, globals } =
            self.reduce(&run.states, readings, &run.carriers).ok_or(Stuck::Clash(Clash::default()))?;
        let call = explaining[0].0;
        let facts = self.for_all_runs(facts, run);
        match self.knowledge.learn(&mut self.stepper.solver, facts, &globals, row) {
            Admission::Fits(_) => self.resolve(&mut states),
            Admission::Clash(clash) => return Err(Stuck::Clash(clash)),
            Admission::Unknown(reason) => return Err(Stuck::Unknown(reason)),
        }
        if let ([state], Engine::Auto) = (&mut states[..], self.options.engine) {
            self.determine(state, run);
        }
        for (place, var) in
            self.layout.vars.iter().enumerate().filter(|&(place, _)| run.states[0][place] != states[0][place])
        {
            run.history.note(place, var, self.stepper.catalog.operation(call.op), call, row);
        }
        run.states = states;
        Ok(explaining)
    }

    /// Gives nothing where the known values alone rule the step out.
    pub(super) fn reduce<'r>(
        &mut self,
        states: &[State],
        readings: &[Reading<'r>],
        carriers: &[(Var, Value)],
    ) -> Option<Reduction<'r>> {
        let (mut explaining, mut residues, mut globals) = (Readings::new(), Vec::new(), Assignment::new());
        for &(call, question) in readings {
            let (links, count) = (self.layout.links(call.op), residues.len());
            for state in states {
                let Some(case) = self.layout.case(state, call, carriers) else { continue };
                let Some(Residue { facts, cells }) =
                    self.stepper.reduce(&case, question, &mut self.knowledge)
                else {
                    continue;
                };
                let mut next = state.clone();
                links
                    .reads
                    .iter()
                    .chain(&links.writes)
                    .for_each(|&(slot, place)| next[place] = cells[slot].clone());
                residues.push(Residue { facts, cells: next });
                globals = case.globals(self.stepper.catalog.operation(call.op));
            }
            explaining.extend((residues.len() > count).then_some((call, question)));
        }
        let (facts, states) = (!residues.is_empty()).then(|| self.combine(residues))?;
        Some(Reduction { facts, states, explaining, globals })
    }

    /// The facts with the run's own sets written in, if other runs may come to read them.
    fn for_all_runs(&self, facts: Vec<Term>, run: &Run) -> Vec<Term> {
        let shared = self.knowledge.carriers(&[]);
        let own = run.carriers.iter().filter(|set| !shared.contains(set)).cloned().collect_vec();
        let is_linked =
            self.is_carried.contains(&false) || self.knowledge.members.open(&own).next().is_some();
        match own.is_empty() || !is_linked {
            true => facts,
            false => confined(self.stepper.catalog.model().spec(), &facts, &own),
        }
    }

    /// States that rest on the same facts stay a list. Others become one state, with a disjunction.
    fn combine(&mut self, residues: Vec<Residue>) -> (Vec<Term>, Vec<State>) {
        let states = residues.iter().map(|residue| &residue.cells).unique().cloned().collect_vec();
        if states.len() <= MAX_STATES && residues.iter().map(|residue| &residue.facts).all_equal() {
            return (residues[0].facts.clone(), states);
        }
        let vars = self.layout.vars.iter().cloned().collect_vec();
        let Residue { facts, cells } =
            Residue::either(residues, &vars, self.stepper.catalog.model().spec(), &mut self.knowledge);
        (facts, vec![cells])
    }

    /// Replaces each hidden term that is left with one value by that value.
    pub(super) fn resolve(&self, states: &mut [State]) {
        for cell in states.iter_mut().flatten() {
            if let Some(value) = cell
                .hidden()
                .and_then(|term| self.knowledge.certain(&self.stepper.catalog.model().theory, term))
            {
                *cell = Cell::Known(value);
            }
        }
    }
}

/// The places at which the states differ.
pub fn uncertain(states: &[State]) -> Vec<usize> {
    match states {
        [_] => Vec::new(),
        _ => (0..states[0].len())
            .filter(|&place| !states.iter().map(|state| &state[place]).all_equal())
            .collect(),
    }
}
