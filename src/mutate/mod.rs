//! Scoring suites and logs by the [mutants](crate::mutation) that they kill.

mod evidence;
mod replay;
mod report;

use itertools::Itertools;
use rayon::prelude::*;
use zoracle_grammar::core::Term;
use zoracle_solver::Assignment;

pub use evidence::Evidence;
pub use report::{Counts, Entry, Fate, Place, Report};

use self::evidence::Test;
use crate::Model;
use crate::model::{Operation, Role};
use crate::mutation::{Hunt, Hunter, Mutant, Mutants, Probe, Trial};
use crate::rows::{Encoder, OpId, Style};

/// This many mutants share a solver session. It never depends on the number of threads.
const CHUNK: usize = 32;

/// What becomes of each mutant of each operation. The rows that it suggests are written in `style`.
///
/// ```
/// use zoracle::mutate::{self, Evidence};
/// use zoracle::rows::{Catalog, Log};
///
/// let spec = r"\begin{schema}{Add} a?, b?, sum! : \nat \where sum! = a? + b? \end{schema}";
/// let model = zoracle::Model::from_text(spec, &Default::default())?;
/// let catalog = Catalog::new(&model);
/// let rows = "a?,b?,sum!\n2,0,2\n".as_bytes();
/// let mut evidence = Evidence::new(&catalog);
/// evidence.add(&Log::from_reader("log.csv".as_ref(), rows, &catalog, &Default::default())?)?;
///
/// let report = mutate::score(&evidence, Default::default());
/// assert!(report.survivors().any(|mutant| mutant.change == "a? + b? ⟶ a? - b?"));
/// # Ok::<(), zoracle::Error>(())
/// ```
pub fn score(evidence: &Evidence, style: Style) -> Report {
    let model = evidence.catalog.model();
    let mutants: Vec<Mutants> = model.operations.par_iter().map(|each| Mutants::of(model, each)).collect();
    let chunks =
        mutants.iter().enumerate().flat_map(|(op, of)| of.list.chunks(CHUNK).map(move |chunk| (op, chunk)));
    let entries = chunks.collect_vec().into_par_iter().with_max_len(1).flat_map_iter(|(op, chunk)| {
        let operation = &model.operations[op];
        let mut scorer =
            Scorer { model, op, operation, evidence, style, hunter: Hunter::new(model, operation) };
        scorer.entries(chunk)
    });
    Report::new(entries.collect(), mutants.iter().map(|of| of.left_out).sum())
}

/// Decides the fates of some mutants of one operation.
struct Scorer<'a> {
    model: &'a Model,
    op: OpId,
    operation: &'a Operation,
    evidence: &'a Evidence<'a>,
    style: Style,
    hunter: Hunter<'a>,
}

impl Scorer<'_> {
    fn entries(&mut self, mutants: &[Mutant]) -> Vec<Entry> {
        let calls = self.evidence.tests[self.op].iter().map(|test| (&test.values, test.refused));
        let trials = Probe::new(self.model, self.operation, mutants).trials(calls);
        let entry = |(mutant, trial): (&Mutant, Trial)| {
            let place = self.model.spec().sources.place(mutant.span);
            Entry {
                op: self.operation.name.to_string(),
                file: place.map(|place| place.file.to_owned()).unwrap_or_default(),
                line: place.map_or(0, |place| place.line),
                column: place.map_or(0, |place| place.column),
                operator: mutant.operator,
                change: mutant.change.clone(),
                fate: self.fate(mutant, &trial),
            }
        };
        mutants.iter().zip(trials).map(entry).collect()
    }

    fn fate(&mut self, mutant: &Mutant, trial: &Trial) -> Fate {
        let tests = &self.evidence.tests[self.op];
        if let Some(killer) = trial.killer {
            return Fate::Killed { by: tests[killer].place.clone() };
        }
        let mut doubt = trial.was_abandoned.then(|| "it needs the solver on too many rows".to_owned());
        for log in &self.evidence.partial {
            match replay::killer(self.model, self.op, mutant, log) {
                Ok(Some(by)) => return Fate::Killed { by },
                Ok(None) => {}
                Err(reason) => doubt = Some(reason),
            }
        }
        let (hunt, refused) = match self.hunter.inside(mutant, &[]) {
            Hunt::Impossible => (self.hunter.outside(mutant, &[]), true),
            hunt => (hunt, false),
        };
        let otherwise = match (hunt, doubt) {
            (Hunt::Impossible, _) => return Fate::Equivalent,
            (Hunt::Unknown(reason), _) | (_, Some(reason)) => Fate::Unknown { reason },
            (Hunt::Found(row, _), None) => Fate::Survived { row: self.json(&row, refused), refused },
        };
        // Where only refusals can kill it, the other rows are beyond doubt.
        let doubts = trial.doubts.iter().map(|&doubt| &tests[doubt]).filter(|test| test.refused || !refused);
        match self.solve_doubts(mutant, doubts) {
            Ok(Some(by)) => Fate::Killed { by },
            Ok(None) => otherwise,
            Err(reason) => Fate::Unknown { reason },
        }
    }

    /// The first of these tests that kills the mutant, or why that is not known.
    fn solve_doubts<'t>(
        &mut self,
        mutant: &Mutant,
        tests: impl Iterator<Item = &'t Test>,
    ) -> Result<Option<Place>, String> {
        for test in tests {
            let call = test.values.iter().filter(|(var, _)| !Role::of(var).is_result());
            let pins =
                call.map(|(var, value)| Term::var(var).equals(&value.to_term(self.model.spec(), &var.ty)));
            let hunt = if test.refused { Hunter::outside } else { Hunter::inside };
            match hunt(&mut self.hunter, mutant, &pins.collect_vec()) {
                Hunt::Found(..) => return Ok(Some(test.place.clone())),
                Hunt::Unknown(reason) => return Err(reason),
                Hunt::Impossible => {}
            }
        }
        Ok(None)
    }

    fn json(&self, row: &Assignment, refused: bool) -> String {
        let mut record = Encoder::new(self.model.spec(), self.operation, self.style).record(row);
        record.prepend("_op", self.operation.name.as_str());
        record.append("_refused", if refused { "true" } else { "" });
        record.to_json()
    }
}
