//! The compiler's tables: a slot for each variable, and code for each term met so far.

use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError, Weak};

use rustc_hash::FxHashMap;
use zoracle_grammar::Spec;
use zoracle_grammar::core::{Scope, Substitution, Term, Type, Var};

use super::code::{Operand, Test};
use super::frame::{Eval, Frame, Signature};
use super::history::History;
use crate::Value;

/// The tag of a variable that no frame gives a value, which keeps it apart from bound ones.
const ABSENT: u32 = u32::MAX - 1;

pub(super) struct Compiler {
    shared: Weak<Mutex<Compiler>>,
    pub signature: Arc<Signature>,
    slots: FxHashMap<Var, usize>,
    slot_count: usize,
    /// The goals and unknowns of all the branches planned so far.
    pub planned: usize,
    pub operands: FxHashMap<Term, Operand>,
    pub tests: FxHashMap<(Term, bool), Test>,
}

/// A compiler that stays at hand while its code runs, for the [`Deferred`] parts.
#[derive(Clone)]
pub(super) struct Shared(Arc<Mutex<Compiler>>);

/// Code that is compiled when it is first needed. Most fallbacks and branches never are.
pub(super) struct Deferred<T> {
    compiler: Weak<Mutex<Compiler>>,
    build: Box<dyn Fn(&mut Compiler) -> T + Send + Sync>,
    code: OnceLock<T>,
}

impl Shared {
    pub fn new(signature: Arc<Signature>) -> Shared {
        Shared(Arc::new_cyclic(|shared| {
            Mutex::new(Compiler {
                shared: shared.clone(),
                slots: signature.vars.iter().cloned().zip(0..).collect(),
                slot_count: signature.vars.len(),
                planned: 0,
                signature,
                operands: FxHashMap::default(),
                tests: FxHashMap::default(),
            })
        }))
    }

    pub fn lock(&self) -> MutexGuard<'_, Compiler> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl<T> Deferred<T> {
    #[inline]
    pub fn get(&self) -> &T {
        self.code.get_or_init(|| {
            let compiler = Shared(self.compiler.upgrade().expect("code is run with its program alive"));
            (self.build)(&mut compiler.lock())
        })
    }
}

impl Compiler {
    pub fn spec(&self) -> &Spec {
        self.signature.theory.spec()
    }

    pub fn slot(&self, var: &Var) -> Option<usize> {
        self.slots.get(var).copied()
    }

    /// The slot of a variable that was declared or made fresh.
    pub fn bound_slot(&self, var: &Var) -> usize {
        self.slots[var]
    }

    pub fn history(&mut self) -> History {
        History(self.new_slot())
    }

    fn new_slot(&mut self) -> usize {
        self.slot_count += 1;
        self.slot_count - 1
    }

    /// A variable like no other, with a slot.
    pub fn fresh(&mut self, name: &str, ty: &Type) -> Var {
        let slot = self.new_slot();
        let mut var = Var { name: name.into(), tag: (1 << 30) + slot as u32, ty: ty.clone() };
        while self.slots.contains_key(&var) {
            var.tag += 1;
        }
        self.slots.insert(var.clone(), slot);
        var
    }

    /// The scope with a slot of its own for each variable, so that nothing is ever shadowed.
    pub fn declare(&mut self, scope: &Scope) -> Scope {
        let (taken, new): (Vec<&Var>, Vec<&Var>) =
            scope.vars.iter().partition(|var| self.slots.contains_key(var));
        for var in new {
            let slot = self.new_slot();
            self.slots.insert(var.clone(), slot);
        }
        let renaming: Substitution =
            taken.into_iter().map(|var| (var.clone(), Term::var(&self.fresh(&var.name, &var.ty)))).collect();
        let vars =
            scope.vars.iter().map(|var| renaming.get(var).and_then(Term::as_var).unwrap_or(var).clone());
        Scope {
            vars: vars.collect(),
            guard: scope.guard.substitute(&renaming),
            body: scope.body.substitute(&renaming),
        }
    }

    /// A term from outside, with the variables that the program lacks marked as such.
    pub fn admit(&self, term: &Term) -> Term {
        let is_input = |var: &Var| self.slot(var).is_some_and(|slot| slot < self.signature.vars.len());
        let absent = term.free_vars().iter().filter(|var| !var.is_global() && !is_input(var));
        term.substitute(
            &absent.map(|var| (var.clone(), Term::var(&Var { tag: ABSENT, ..var.clone() }))).collect(),
        )
    }

    /// The slots of a term's free variables.
    fn inputs(&self, term: &Term) -> Box<[usize]> {
        term.free_vars().iter().filter_map(|var| self.slot(var)).collect()
    }

    /// An operand that `code` computes from the variables of `term`.
    pub fn computed(
        &mut self,
        term: &Term,
        code: impl Fn(&mut Frame) -> Eval<Value> + Send + Sync + 'static,
    ) -> Operand {
        Operand::computed(self.new_slot(), self.inputs(term), code)
    }

    pub fn defer<T>(&self, build: impl Fn(&mut Compiler) -> T + Send + Sync + 'static) -> Deferred<T> {
        Deferred { compiler: self.shared.clone(), build: Box::new(build), code: OnceLock::new() }
    }

    pub fn defer_operand(&self, term: &Term) -> Deferred<Operand> {
        let term = term.clone();
        self.defer(move |compiler| compiler.operand(&term))
    }

    pub fn defer_test(&self, term: &Term, want: bool) -> Deferred<Test> {
        let term = term.clone();
        self.defer(move |compiler| compiler.test(&term, want))
    }
}
