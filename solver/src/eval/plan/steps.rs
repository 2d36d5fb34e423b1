//! A plan, and the depth-first search that follows it.

use std::ops::ControlFlow::{self, Break, Continue};

use super::source::{Search, Source};
use crate::eval::code::{Operand, Test};
use crate::eval::compiler::Deferred;
use crate::eval::frame::{Eval, Frame, Halt, with_stack};

pub(in crate::eval) struct Steps {
    line: Vec<Step>,
    then: Fork,
    /// The global constants that are unknown at the start.
    globals: Vec<usize>,
}

pub(super) enum Step {
    Test(Test),
    /// A test that is passed over if the two slots of each pair hold the same value.
    TestUnless(Vec<(usize, usize)>, Test),
    Assign(usize, Operand),
}

pub(super) enum Fork {
    Solved,
    Generate(usize, Source, Box<Deferred<Steps>>),
    Branch(Vec<Deferred<Steps>>),
    /// Plans for separate variables, whose solutions combine freely.
    Product(Vec<Deferred<Steps>>),
    /// A part of the search that is left out, for this reason.
    Abandon(String),
}

type Found<'a> = &'a mut dyn FnMut(&mut Frame, &mut Search) -> ControlFlow<()>;

impl From<Fork> for Steps {
    fn from(then: Fork) -> Steps {
        Steps::new(Vec::new(), then, Vec::new())
    }
}

impl Steps {
    pub(super) fn new(line: Vec<Step>, then: Fork, globals: Vec<usize>) -> Steps {
        Steps { line, then, globals }
    }

    /// Calls `found` for each solution. Says whether that stopped the search, and is unknown if it
    /// did not and there may be other solutions. Without `guess`, the first such doubt ends it.
    pub fn search(
        &self,
        frame: &mut Frame,
        guess: bool,
        found: &mut dyn FnMut(&mut Frame) -> ControlFlow<()>,
    ) -> Eval<bool> {
        let (mut search, mut stopped) = (Search::new(guess), false);
        let _ = self.run(frame, &mut search, &mut |frame, _| {
            let flow = found(frame);
            stopped = flow.is_break();
            flow
        });
        match search.doubt {
            Some(reason) if !stopped => Err(frame.unknown(reason)),
            _ => Ok(stopped),
        }
    }

    /// Whether the plan has no choices, and so one solution at most.
    pub fn is_straight(&self) -> bool {
        matches!(self.then, Fork::Solved)
    }

    pub(super) fn has_solution(&self, frame: &mut Frame) -> Eval<bool> {
        self.search(frame, true, &mut |_| Break(()))
    }

    /// Any term may depend on a global unseen, so one that was set here is not left for other paths.
    fn run(&self, frame: &mut Frame, search: &mut Search, found: Found) -> ControlFlow<()> {
        let flow = self.advance(0, frame, search, found);
        self.globals.iter().for_each(|&slot| frame.unset(slot));
        flow
    }

    fn advance(&self, from: usize, frame: &mut Frame, search: &mut Search, found: Found) -> ControlFlow<()> {
        for (at, step) in self.line.iter().enumerate().skip(from) {
            match step {
                Step::TestUnless(twins, _)
                    if twins.iter().all(|&(a, b)| {
                        frame.get(a).zip(frame.get(b)).is_some_and(|(a, b)| a.is_identical(b))
                    }) => {}
                Step::Test(test) | Step::TestUnless(_, test) => match test(frame) {
                    Ok(true) => {}
                    Ok(false) => return Continue(()),
                    Err(_) => return self.run_in_doubt(at + 1, frame, search),
                },
                Step::Assign(slot, operand) => match operand.value(frame) {
                    Ok(value) => frame.set(*slot, value),
                    Err(Halt::Undefined) => return Continue(()),
                    Err(Halt::Unknown) => return search.doubt(frame),
                },
            }
        }
        match &self.then {
            Fork::Solved if search.supposes => search.doubt(frame),
            Fork::Solved => found(frame, search),
            Fork::Generate(slot, source, rest) => with_stack(|| {
                source.each(frame, search, &mut |frame, search, value| {
                    if frame.step().is_err() {
                        return search.doubt(frame);
                    }
                    frame.set(*slot, value);
                    rest.get().run(frame, search, found)
                })
            }),
            Fork::Branch(branches) => with_stack(|| {
                branches.iter().try_for_each(|branch| match frame.step() {
                    Ok(()) => branch.get().run(frame, search, found),
                    Err(_) => search.doubt(frame),
                })
            }),
            Fork::Product(parts) => run_product(parts, frame, search, found),
            Fork::Abandon(reason) => {
                frame.unknown(reason.clone());
                search.doubt(frame)
            }
        }
    }

    /// After a test that is unknown, a path gives no solution, but the rest may still rule it out.
    fn run_in_doubt(&self, from: usize, frame: &mut Frame, search: &mut Search) -> ControlFlow<()> {
        let (reason, mut rest) = (frame.work.reason.clone(), Search::new(false));
        if !frame.is_exhausted()
            && with_stack(|| self.advance(from, frame, &mut rest, &mut |_, _| Break(()))).is_continue()
        {
            return Continue(());
        }
        frame.unknown(reason);
        search.doubt(frame)
    }
}

fn run_product(
    parts: &[Deferred<Steps>],
    frame: &mut Frame,
    search: &mut Search,
    found: Found,
) -> ControlFlow<()> {
    let Some((first, rest)) = parts.split_first() else { return found(frame, search) };
    let mut is_barren = false;
    let flow = first.get().run(frame, search, &mut |frame, search| {
        let mut is_fruitful = false;
        with_stack(|| {
            run_product(rest, frame, search, &mut |frame, search| {
                is_fruitful = true;
                found(frame, search)
            })
        })?;
        is_barren = !is_fruitful;
        if is_barren { Break(()) } else { Continue(()) }
    });
    if is_barren { Continue(()) } else { flow }
}
