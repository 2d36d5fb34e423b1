//! Naming the domain of a row, and marking the goals that it meets.

use std::ops::ControlFlow;

use itertools::Itertools;
use rustc_hash::FxHashMap;
use zoracle_grammar::core::Name;
use zoracle_solver::eval;

use super::case::is_bulky;
use super::coverage::Marker;
use super::question::Question;
use super::search::{Search, Want};
use super::{Judgement, Options, Sample, Stepper, uniformity};
use crate::domains::{Cases, Classifier, Path, SplitOptions};
use crate::rows::{OpId, Row};

/// Looks at the values that stand in an operation's frame, which must all be certain.
pub struct Observer<'c> {
    options: Options<'c>,
    namers: FxHashMap<OpId, Namer<'c>>,
}

struct Namer<'c> {
    cases: Cases,
    classifier: Classifier,
    names: FxHashMap<Path, Name>,
    marker: Option<Marker<'c>>,
}

impl<'c> Observer<'c> {
    pub fn new(options: Options<'c>) -> Observer<'c> {
        Observer { options, namers: FxHashMap::default() }
    }

    /// Whether the row is to be observed if it passes.
    pub fn watches(&self, row: &Row) -> bool {
        !row.refused && (self.options.domains || self.options.coverage.is_some() || self.samples(row.number))
    }

    fn samples(&self, row: u64) -> bool {
        self.options.samples && uniformity::is_sampled(row)
    }

    /// Adds to a pass or a failure its domain, where the values tell, and its sample.
    pub fn observe(&mut self, stepper: &mut Stepper, op: OpId, judgement: &mut Judgement) {
        let passed = judgement.passed();
        judgement.domain = self.domain(stepper, op, passed);
        if judgement.domain.is_some()
            && if passed { self.samples(judgement.row) } else { self.options.samples }
        {
            let given =
                stepper.catalog.operation(op).variables.iter().take_while(|each| !each.role.is_result());
            let frame = &stepper.search(op).frame;
            let values = (0..given.count()).map(|slot| frame.get(slot).cloned()).collect_vec();
            // Versions of a large state that lie far apart share no memory.
            let is_costly = judgement.row > uniformity::DENSE_ROWS && values.iter().flatten().any(is_bulky);
            judgement.sample = (!is_costly).then(|| Box::new(Sample { op, values }));
        }
    }

    fn domain(&mut self, stepper: &mut Stepper, op: OpId, passed: bool) -> Option<Name> {
        if op == stepper.catalog.init() {
            return None;
        }
        let (model, operation) = (stepper.catalog.model(), stepper.catalog.operation(op));
        let search = stepper.search(op);
        let namer = self.namers.entry(op).or_insert_with(|| {
            let coverage = self.options.coverage;
            let cases = coverage.and_then(|coverage| coverage.cases(&operation.name));
            let cases = cases.unwrap_or_else(|| Cases::of(model, operation, &SplitOptions::default()));
            let classifier = Classifier::new(model, operation, &cases, &search.program);
            let marker = coverage.and_then(|coverage| coverage.marker(&operation.name, &search.program));
            Namer { cases, classifier, names: FxHashMap::default(), marker }
        });
        if passed {
            infer(search, operation.variables.len());
        }
        let classify = if passed { Classifier::path_of_allowed } else { Classifier::path };
        let path = classify(&namer.classifier, &mut search.frame);
        if let Some(marker) = namer.marker.as_ref().filter(|_| passed) {
            marker.mark(path.as_ref(), &mut search.frame);
        }
        Some(namer.names.entry(path?).or_insert_with_key(|path| namer.cases.name(path).into()).clone())
    }
}

/// Sets the first `count` slots, if there is just one way to.
fn infer(search: &mut Search, count: usize) {
    if (0..count).all(|slot| search.frame.get(slot).is_some()) {
        return;
    }
    let mut solutions = Vec::new();
    let coverage = search.list(Question::Step, Want::All, |frame| {
        solutions.push((0..count).map(|slot| frame.get(slot).cloned()).collect_vec());
        if solutions.iter().all_equal() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    });
    if let (eval::Coverage::Complete, Some(values)) = (coverage, solutions.pop()) {
        let known = values.into_iter().enumerate().filter_map(|(slot, value)| Some((slot, value?)));
        known.for_each(|(slot, value)| search.frame.set(slot, value));
    }
}
