//! Finding the domain in which a row lies, with the evaluator alone.

use smallvec::SmallVec;
use zoracle_grammar::core::Term;
use zoracle_solver::eval::{Frame, Predicate, Program};

use super::cases::{Branch, Cases, Path, add_case};
use super::terms::{mentions_results, parts};
use crate::Model;
use crate::model::Operation;

/// An operation's [`Cases`], compiled.
#[derive(Clone)]
pub struct Classifier {
    choices: Vec<Vec<Test>>,
}

/// An alternative's guard, in two parts. The first is cheap and nearly always decides.
#[derive(Clone)]
struct Test {
    case: u32,
    /// The operation's own conditions on the before-state and inputs.
    before: Predicate,
    /// What it says of the results, and its declarations and invariants.
    rest: Predicate,
    within: Classifier,
}

impl Classifier {
    /// The program's variables must include the operation's.
    pub fn new(model: &Model, operation: &Operation, cases: &Cases, program: &Program) -> Classifier {
        Classifier::of_branch(model, operation, &cases.root, program)
    }

    fn of_branch(model: &Model, operation: &Operation, branch: &Branch, program: &Program) -> Classifier {
        let tests = branch.choices.iter().map(|choice| {
            let tests = choice.alternatives.iter().map(|alternative| {
                let is_before = |part: &Term| !model.is_context(part) && !mentions_results(operation, part);
                let (before, rest): (Vec<_>, Vec<_>) =
                    parts(model, &alternative.guard).into_iter().partition(is_before);
                Test {
                    case: alternative.case,
                    before: program.predicate(&Term::and(before)),
                    rest: program.predicate(&Term::and(rest)),
                    within: Classifier::of_branch(model, operation, &alternative.branch, program),
                }
            });
            tests.collect()
        });
        Classifier { choices: tests.collect() }
    }

    /// The domain of a row that the operation allows. For a row with wrong results, it is the domain
    /// that the before-state and inputs point to. There is none if the values do not tell.
    pub fn path(&self, frame: &mut Frame) -> Option<Path> {
        let mut path = Path::new();
        self.follow(frame, false, &mut path).map(|()| path)
    }

    /// As [`path`](Self::path), for a row that is known to be allowed though it may lack values.
    /// Where all alternatives but one are ruled out, that one is taken.
    pub fn path_of_allowed(&self, frame: &mut Frame) -> Option<Path> {
        let mut path = Path::new();
        self.follow(frame, true, &mut path).map(|()| path)
    }

    fn follow(&self, frame: &mut Frame, is_allowed: bool, path: &mut Path) -> Option<()> {
        for tests in &self.choices {
            let mut open: Open = tests.iter().map(|test| (test, true)).collect();
            rule_out(&mut open, |test| &test.before, frame);
            if open.len() > 1 {
                rule_out(&mut open, |test| &test.rest, frame);
            }
            let is_certain = open.iter().all(|&(_, is_true)| is_true) || (is_allowed && open.len() == 1);
            if open.is_empty() || !is_certain {
                return None;
            }
            for (test, _) in open {
                add_case(path, test.case);
                test.within.follow(frame, is_allowed, path)?;
            }
        }
        Some(())
    }
}

/// The alternatives that are not ruled out, each with whether all that was asked of it is true.
type Open<'t> = SmallVec<[(&'t Test, bool); 16]>;

fn rule_out(open: &mut Open, part: impl Fn(&Test) -> &Predicate, frame: &mut Frame) {
    open.retain(|(test, is_true)| {
        let holds = part(test).holds(frame);
        *is_true &= holds.is_ok();
        holds.unwrap_or(true)
    });
}
