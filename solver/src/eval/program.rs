//! Terms compiled once and run many times.

use std::ops::ControlFlow;
use std::sync::Arc;

use rustc_hash::FxHashSet;
use smallvec::SmallVec;
use zoracle_grammar::core::{Term, Var};

use super::code::{Operand, Test};
use super::compiler::{Compiler, Deferred, Shared};
use super::frame::{Frame, Halt, Signature};
use super::plan::{Spared, Steps};
use super::{Stop, Truth};
use crate::{Theory, Value};

/// Compiles expanded terms over a list of variables, whose positions are their slots in a [`Frame`].
/// The list should hold the loose constants and carriers that may be known. Cheap to clone.
///
/// Code is compiled when it first runs, and runs only on frames of its own program.
#[derive(Clone)]
pub struct Program {
    signature: Arc<Signature>,
    compiler: Shared,
}

#[derive(Clone)]
pub struct Predicate {
    is_true: Compiled<Test>,
    is_false: Option<Compiled<Test>>,
}

#[derive(Clone)]
pub struct Expression(Compiled<Operand>);

/// A way to find the values of some variables that make a predicate true.
#[derive(Clone)]
pub struct Plan {
    steps: Compiled<Steps>,
    wanted: Arc<[usize]>,
    hidden: Arc<[usize]>,
}

/// How much of the solutions a search saw.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Coverage {
    /// There are no others.
    Complete,
    /// The caller stopped it.
    Stopped,
    /// There may be others, for this reason.
    Partial(String),
}

/// Code, with the program that it needs kept alive.
type Compiled<T> = Arc<(Deferred<T>, Program)>;

impl Program {
    pub fn new(theory: &Theory, vars: &[Var]) -> Program {
        let signature = Arc::new(Signature { theory: theory.clone(), vars: vars.to_vec() });
        Program { compiler: Shared::new(signature.clone()), signature }
    }

    pub fn vars(&self) -> &[Var] {
        &self.signature.vars
    }

    pub fn slot(&self, var: &Var) -> Option<usize> {
        self.vars().iter().rposition(|other| other == var)
    }

    /// A frame in which no variable has a value.
    pub fn frame(&self) -> Frame {
        Frame::new(self.signature.clone())
    }

    pub fn predicate(&self, term: &Term) -> Predicate {
        let test = |want| self.compile(term, move |compiler, term| compiler.test(&term, want));
        Predicate { is_true: test(true), is_false: (!term.is_total()).then(|| test(false)) }
    }

    pub fn expression(&self, term: &Term) -> Expression {
        Expression(self.compile(term, |compiler, term| compiler.operand(&term)))
    }

    /// Plans to solve for the slots `wanted`. The slots `hidden` need only have some value.
    pub fn plan(&self, predicate: &Term, wanted: &[usize], hidden: &[usize]) -> Plan {
        self.plan_sparing(predicate, wanted, hidden, Spared::default())
    }

    /// As [`plan`](Self::plan), with conjuncts that need not always be tested.
    pub fn plan_sparing(&self, predicate: &Term, wanted: &[usize], hidden: &[usize], spared: Spared) -> Plan {
        let spared = Arc::new(spared);
        let vars = |slots: &[usize]| slots.iter().map(|&slot| self.vars()[slot].clone()).collect::<Vec<_>>();
        let (unknown, shown) = (vars(&[wanted, hidden].concat()), vars(wanted));
        let steps = self.compile(predicate, move |compiler, goal| {
            compiler.plan_sparing(goal, unknown.clone(), shown.clone(), spared.clone())
        });
        Plan { steps, wanted: wanted.into(), hidden: hidden.into() }
    }

    fn compile<T>(
        &self,
        term: &Term,
        build: impl Fn(&mut Compiler, Term) -> T + Send + Sync + 'static,
    ) -> Compiled<T> {
        let term = term.clone();
        let code = self.compiler.lock().defer(move |compiler| build(compiler, compiler.admit(&term)));
        Arc::new((code, self.clone()))
    }
}

/// The code, with `frame` made ready for a new question.
#[inline]
fn start<'a, T>(code: &'a Compiled<T>, frame: &mut Frame) -> &'a T {
    assert!(Arc::ptr_eq(&code.1.signature, &frame.signature), "the frame belongs to another program");
    frame.begin();
    code.0.get()
}

impl Predicate {
    /// Whether it is true, or why that is unknown. This is cheaper than [`truth`](Self::truth).
    #[inline]
    pub fn holds(&self, frame: &mut Frame) -> Result<bool, String> {
        start(&self.is_true, frame)(frame).map_err(|_| frame.work.reason.clone())
    }

    pub fn truth(&self, frame: &mut Frame) -> Truth {
        match (self.holds(frame), &self.is_false) {
            (Ok(true), _) => Truth::True,
            (Ok(false), None) => Truth::False,
            (Err(reason), None) => Truth::Unknown(reason),
            (holds, Some(is_false)) => match (holds, start(is_false, frame)(frame)) {
                (_, Ok(true)) => Truth::False,
                (Ok(_), Ok(false)) => Truth::Undefined,
                (Err(reason), _) => Truth::Unknown(reason),
                (_, Err(_)) => Truth::Unknown(frame.work.reason.clone()),
            },
        }
    }
}

impl Expression {
    pub fn value(&self, frame: &mut Frame) -> Result<Value, Stop> {
        start(&self.0, frame).value(frame).map_err(|halt| match halt {
            Halt::Undefined => Stop::Undefined,
            Halt::Unknown => Stop::Unknown(frame.work.reason.clone()),
        })
    }
}

impl Plan {
    /// Calls `found` once for each solution, with the wanted slots set. They are unset afterwards,
    /// as are the hidden ones.
    pub fn solve(&self, frame: &mut Frame, found: impl FnMut(&mut Frame) -> ControlFlow<()>) -> Coverage {
        self.search(frame, true, found)
    }

    /// As [`solve`](Self::solve), for a caller that needs every solution: it gives up where that would guess.
    /// It may give a solution more than once.
    pub fn list(&self, frame: &mut Frame, found: impl FnMut(&mut Frame) -> ControlFlow<()>) -> Coverage {
        self.search(frame, false, found)
    }

    fn search(
        &self,
        frame: &mut Frame,
        guess: bool,
        mut found: impl FnMut(&mut Frame) -> ControlFlow<()>,
    ) -> Coverage {
        let steps = start(&self.steps, frame);
        let forget = |frame: &mut Frame| {
            self.wanted.iter().chain(self.hidden.iter()).for_each(|&slot| frame.unset(slot))
        };
        forget(frame);
        let mut seen: Option<FxHashSet<SmallVec<[Option<Value>; 4]>>> = None;
        let mut first = None;
        let result = steps.search(frame, guess, &mut |frame| {
            if guess && !steps.is_straight() {
                let solution: SmallVec<_> =
                    self.wanted.iter().map(|&slot| frame.get(slot).cloned()).collect();
                match &first {
                    None => first = Some(solution),
                    Some(first)
                        if *first == solution || !seen.get_or_insert_default().insert(solution.clone()) =>
                    {
                        return ControlFlow::Continue(());
                    }
                    Some(_) => {}
                }
            }
            frame.aside(&mut found)
        });
        forget(frame);
        match result {
            Ok(true) => Coverage::Stopped,
            Ok(false) => Coverage::Complete,
            Err(_) => Coverage::Partial(frame.work.reason.clone()),
        }
    }
}
