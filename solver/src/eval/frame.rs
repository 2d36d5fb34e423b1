//! One thread's state: the values of variables, remembered results, and what is left of the limits.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use zoracle_grammar::Spec;
use zoracle_grammar::core::{Term, Var};

use super::derived::Results;
use crate::{Theory, Value};

/// The most elements tried and functions called in answering one question.
const MAX_STEPS: u32 = 5_000_000;
/// The most values guessed in answering one question.
const MAX_GUESSES: u32 = 5_000;
/// The most elements listed of a range, a product, a power set or a set of functions.
pub(super) const MAX_LISTED: usize = 1 << 17;

/// One thread's values for the variables of a [`Program`](super::Program).
pub struct Frame {
    pub(super) signature: Arc<Signature>,
    /// The program's variables, then bound variables and the results of subterms.
    slots: Vec<Slot>,
    clock: u64,
    /// When a global last changed. Any result may depend on those, through a definition or a type.
    epoch: u64,
    pub(super) work: Box<Work>,
    pub(super) results: Results,
}

/// What a program is compiled against.
pub(super) struct Signature {
    pub theory: Theory,
    pub vars: Vec<Var>,
}

#[derive(Clone, Default)]
struct Slot {
    value: Option<Value>,
    written: u64,
    is_global: bool,
}

/// What the frames that answer one question share. It passes from caller to callee and back.
#[derive(Default)]
pub(super) struct Work {
    steps: u32,
    /// The steps of all questions so far.
    taken: u64,
    /// The steps that count as taken when a question begins.
    withheld: u32,
    guesses: u32,
    /// The number of the first new element that a guess may name.
    pub invents: Option<usize>,
    pub depth: u32,
    pub reason: String,
    pub routines: FxHashMap<(Query, Term), Routine>,
    pub answers: FxHashMap<(Term, Value), Option<Value>>,
}

/// A question about a term that is met only at run time.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Query {
    Value,
    Contains,
    Apply,
    Image,
    Sample,
}

/// The code for a query, and idle frames to run it on.
pub(super) struct Routine {
    pub code: Arc<Code<Value>>,
    pub signature: Arc<Signature>,
    pub idle: Vec<Frame>,
}

pub(super) type Code<T> = dyn Fn(&mut Frame) -> Eval<T> + Send + Sync;
pub(super) type Eval<T> = Result<T, Halt>;

/// A [`Stop`](super::Stop) whose reason is kept in the frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Halt {
    Undefined,
    Unknown,
}

impl Frame {
    pub(super) fn new(signature: Arc<Signature>) -> Frame {
        let slots =
            signature.vars.iter().map(|var| Slot { is_global: var.is_global(), ..Slot::default() }).collect();
        Frame { signature, slots, clock: 0, epoch: 0, work: Box::default(), results: Results::default() }
    }

    #[inline]
    pub fn get(&self, slot: usize) -> Option<&Value> {
        self.slots.get(slot)?.value.as_ref()
    }

    #[inline(always)]
    pub fn set(&mut self, slot: usize, value: Value) {
        self.assign(slot, Some(value));
    }

    #[inline]
    pub fn unset(&mut self, slot: usize) {
        if self.get(slot).is_some() {
            self.assign(slot, None);
        }
    }

    /// As [`assign`](Self::assign). If the variable has that very value, what was worked out from it stands.
    #[inline(always)]
    pub fn load(&mut self, slot: usize, value: Option<&Value>) {
        let own = &mut self.slots[slot];
        match (&mut own.value, value) {
            (None, None) => return,
            (Some(old), Some(new)) if old.is_identical(new) => return,
            _ if own.is_global => return self.assign_global(slot, value.cloned()),
            (Some(Value::Int(old)), Some(Value::Int(new))) => *old = *new,
            (Some(Value::Constant(old)), Some(Value::Constant(new))) => *old = *new,
            (old, Some(Value::Set(new))) => *old = Some(Value::Set(new.clone())),
            (old, Some(Value::Element(new))) => *old = Some(Value::Element(new.clone())),
            (old, new) => *old = new.cloned(),
        }
        self.clock += 1;
        own.written = self.clock;
    }

    /// Sets or unsets a variable.
    #[inline(always)]
    pub fn assign(&mut self, slot: usize, value: Option<Value>) {
        if self.slots.get(slot).is_some_and(|slot| slot.is_global) {
            return self.assign_global(slot, value);
        }
        self.store(slot, value);
    }

    fn assign_global(&mut self, slot: usize, value: Option<Value>) {
        if self.slots[slot].value != value {
            self.epoch = self.clock;
            self.work.answers.clear();
            self.store(slot, value);
        }
    }

    #[inline(always)]
    pub(super) fn store(&mut self, slot: usize, value: Option<Value>) {
        if slot >= self.slots.len() {
            self.grow(slot);
        }
        self.clock += 1;
        let slot = &mut self.slots[slot];
        slot.written = self.clock;
        match (&mut slot.value, value) {
            (Some(Value::Int(old)), Some(Value::Int(new))) => *old = new,
            (old, new) => *old = new,
        }
    }

    #[cold]
    fn grow(&mut self, slot: usize) {
        self.slots.resize(slot + 1, Slot::default());
    }

    /// Whether `slot` was written since any of `inputs` was.
    #[inline]
    pub(super) fn is_fresh(&self, slot: usize, inputs: &[usize]) -> bool {
        let written = |slot: usize| self.slots.get(slot).map_or(0, |slot| slot.written);
        let time = written(slot);
        time > self.epoch && inputs.iter().all(|&input| written(input) < time)
    }

    pub(super) fn spec(&self) -> &Spec {
        self.signature.theory.spec()
    }

    /// Has this frame bring up to date what the other worked out from large sets, and the other way round.
    /// That pays where the two see the states of one run. They may belong to different programs.
    pub fn share_results(&mut self, other: &Frame) {
        self.results = other.results.clone();
    }

    /// Makes each question give up after so many steps, if that is sooner than usual.
    pub fn limit_steps(&mut self, steps: u32) {
        self.work.withheld = MAX_STEPS.saturating_sub(steps);
    }

    /// Lets guesses name new elements of a given set, numbered from `first`. Answers then hold only if
    /// each given set whose carrier is not known is large enough.
    pub fn invent_elements(&mut self, first: Option<usize>) {
        self.work.invents = first;
    }

    /// The elements tried and functions called so far: a measure of work that does not depend on the machine.
    pub fn steps_taken(&self) -> u64 {
        self.work.taken
    }

    /// Starts a new question, with the limits renewed.
    #[inline]
    pub(super) fn begin(&mut self) {
        (self.work.steps, self.work.guesses) = (self.work.withheld, 0);
        if !self.work.answers.is_empty() {
            self.work.answers.clear();
            self.work.answers.shrink_to(64);
        }
    }

    /// Runs `body`, which may ask questions of its own, without renewing the limits of this one.
    pub(super) fn aside<T>(&mut self, body: impl FnOnce(&mut Frame) -> T) -> T {
        let used = (self.work.steps, self.work.guesses);
        let result = body(self);
        (self.work.steps, self.work.guesses) = used;
        result
    }

    #[inline]
    pub(super) fn step(&mut self) -> Eval<()> {
        if self.is_exhausted() {
            return Err(
                self.unknown(format!("the evaluator stopped after {} steps", MAX_STEPS - self.work.withheld))
            );
        }
        self.work.steps += 1;
        self.work.taken += 1;
        Ok(())
    }

    #[inline]
    pub(super) fn is_exhausted(&self) -> bool {
        self.work.steps >= MAX_STEPS
    }

    pub(super) fn exhaust(&mut self) {
        self.work.steps = MAX_STEPS;
    }

    /// Whether one more guess is allowed.
    pub(super) fn may_guess(&mut self) -> bool {
        self.work.guesses = self.work.guesses.saturating_add(1);
        self.work.guesses <= MAX_GUESSES
    }

    #[cold]
    pub(super) fn unknown(&mut self, reason: String) -> Halt {
        self.work.reason = reason;
        Halt::Unknown
    }
}

/// Runs `body`, on a new stretch of stack if this one is nearly full.
#[inline]
pub(super) fn with_stack<T>(body: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(256 << 10, 8 << 20, body)
}
