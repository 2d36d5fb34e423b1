//! The verdict on a row that no run of the spec can explain.

use itertools::Itertools;
use zoracle_grammar::core::Shape;

use super::{Run, Tracker};
use crate::model::Role;
use crate::oracle::Verdict;
use crate::oracle::case::{Case, Cell};
use crate::oracle::explain::{Diagnosis, Failure, contrast, show};
use crate::oracle::hidden::Clash;
use crate::oracle::question::Question;
use crate::rows::{Call, Row};

/// The origins of so many hidden variables are named.
const MAX_ORIGINS: usize = 3;

impl Tracker<'_> {
    /// The diagnosis, and the readings of the row in each possible state that agrees with what it records.
    pub(super) fn diagnose<'r>(
        &mut self,
        run: &'r Run,
        row: &'r Row,
        clash: Clash,
    ) -> (Diagnosis, Vec<Case<'r>>) {
        let calls = row.calls.as_deref().unwrap_or_default();
        let cases = calls.iter().cartesian_product(&run.states);
        let mut cases =
            cases.filter_map(|(call, state)| self.layout.case(state, call, &run.carriers)).collect_vec();
        cases.retain(|case| {
            case.revealed.is_empty()
                || !self.stepper.rules_out(case, Question::ValidBefore, &mut self.knowledge)
        });
        if cases.is_empty() {
            return (self.jump(run, &calls[0]), cases);
        }
        let (refused, allow_outside) = (row.refused, self.options.allow_outside);
        let failure = Failure {
            stepper: &mut self.stepper,
            knowledge: &mut self.knowledge,
            refused,
            allow_outside,
            clash,
        };
        let mut diagnosis = failure.diagnose(&cases);
        let call = diagnosis.call(row);
        let origins = self
            .hidden_places(call, &diagnosis)
            .into_iter()
            .filter(|&place| run.states[0][place] != Cell::Open);
        for place in origins.take(MAX_ORIGINS) {
            diagnosis.reason += &format!("; {}", self.origin(run, place, call));
        }
        diagnosis.reason += &self.sets_at_fault(run, row, &cases[0]);
        if let Some(earlier) = run.guessed_since.filter(|_| !self.hidden_places(call, &diagnosis).is_empty())
        {
            diagnosis.reason += &format!(" (as picked up after row {earlier})");
        }
        (diagnosis, cases)
    }

    /// Why the row fails, if it carries a given set that is not the run's.
    pub(super) fn other_set(&self, run: &Run, row: &Row) -> Option<String> {
        if row.carriers.is_empty() || row.starts_run {
            return None;
        }
        let mut pairs = row.carriers.iter().cartesian_product(&run.carriers);
        let ((set, got), (_, had)) = pairs.find(|(new, old)| new.0 == old.0 && new.1 != old.1)?;
        let (spec, shape) = (self.stepper.catalog.model().spec(), Shape::of_type(&set.ty));
        let words = contrast(spec, got, std::slice::from_ref(had), true, &set.ty, &shape);
        Some(format!("a given set cannot change within a run: for {}, {words}", set.name))
    }

    /// The rows that showed given sets whole, unless the case is wrong whatever those are.
    fn sets_at_fault(&mut self, run: &Run, row: &Row, case: &Case) -> String {
        let earlier = run.carriers.iter().filter_map(|(set, _)| self.knowledge.equation(set)).collect_vec();
        if earlier.is_empty() {
            return String::new();
        }
        let search = self.stepper.search(case.op());
        search.load_case(&Case { carriers: &row.carriers, ..case.clone() });
        if search.exists(Question::of_row(row.refused)) == Some(false) {
            return String::new();
        }
        Clash { new: Vec::new(), earlier }.words(self.stepper.catalog.model())
    }

    /// The places of the state variables on which the diagnosis rests, and which the call does not record.
    pub(super) fn hidden_places(&self, call: &Call, diagnosis: &Diagnosis) -> Vec<usize> {
        let is_hidden = |&&(slot, place): &&(usize, usize)| {
            let var = &self.layout.vars[place];
            call.values[slot].is_none() && !var.is_global() && diagnosis.concerned.contains(var)
        };
        self.layout.links(call.op).reads.iter().filter(is_hidden).map(|&(_, place)| place).collect()
    }

    /// The row records a state or a constant that the run cannot have.
    fn jump(&self, run: &Run, call: &Call) -> Diagnosis {
        let (spec, operation) =
            (self.stepper.catalog.model().spec(), self.stepper.catalog.operation(call.op));
        let differences = self.layout.links(call.op).reads.iter().filter_map(|&(slot, place)| {
            let (recorded, each) = (call.values[slot].as_ref()?, &operation.variables[slot]);
            let cells = run.states.iter().map(|state| state[place].value().cloned());
            let (is_sure, words) = match cells.collect::<Option<Vec<_>>>() {
                Some(values) if values.contains(recorded) && values.iter().all_equal() => return None,
                Some(values) => {
                    let values = values.into_iter().sorted().dedup().collect_vec();
                    (
                        !values.contains(recorded),
                        contrast(spec, recorded, &values, true, &each.var.ty, &each.shape),
                    )
                }
                None => (false, format!("got {}", show(spec, recorded, &each.var.ty, &each.shape))),
            };
            let origin = (each.role == Role::Before).then(|| format!("; {}", self.origin(run, place, call)));
            Some((is_sure, format!("for {}, {words}{}", each.var.name, origin.unwrap_or_default())))
        });
        let words = differences
            .max_set_by_key(|(is_sure, _)| *is_sure)
            .into_iter()
            .map(|(_, words)| words)
            .join("; ");
        let reason = format!("the row does not start where the run is: {words}");
        Diagnosis { verdict: Verdict::Fail, op: call.op, reason, concerned: Vec::new(), is_in_domain: false }
    }

    fn origin(&self, run: &Run, place: usize, call: &Call) -> String {
        run.history.origin(place, &self.layout.vars[place], self.stepper.catalog.operation(call.op), call)
    }
}
