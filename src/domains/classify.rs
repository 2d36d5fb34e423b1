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
        self.follow(frame, &mut path).map(|()| path)
    }

    fn follow(&self, frame: &mut Frame, path: &mut Path) -> Option<()> {
        for tests in &self.choices {
            let mut taken = passing(tests, |test| &test.before, frame)?;
            if taken.len() > 1 {
                taken = passing(taken, |test| &test.rest, frame)?;
            }
            for test in taken {
                add_case(path, test.case);
                test.within.follow(frame, path)?;
            }
        }
        Some(())
    }
}

/// The tests whose part is true, if there are any and all could be evaluated.
fn passing<'t>(
    tests: impl IntoIterator<Item = &'t Test>,
    part: impl Fn(&Test) -> &Predicate,
    frame: &mut Frame,
) -> Option<SmallVec<[&'t Test; 4]>> {
    let mut passed = SmallVec::new();
    for test in tests {
        if part(test).holds(frame).ok()? {
            passed.push(test);
        }
    }
    (!passed.is_empty()).then_some(passed)
}
