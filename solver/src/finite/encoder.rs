//! The state of an encoding: its caches, its budget, and what it has had to assume.

use std::cell::{Cell, RefCell};
use std::hash::Hash;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use zoracle_grammar::core::{Name, Op, Term, Type, Var};

use super::atoms::Universe;
use super::bounds::Bounds;
use super::cells::{Cells, Images};
use super::formulas::{Formulas, Num};
use super::literals::{Literal, Polarity};
use super::sym::{Env, Partial, Set, Sym};
use super::unknowns::Unknown;
use crate::Theory;
use crate::smt::{Context, Id, Work};

pub(super) struct Encoder {
    pub theory: Theory,
    pub bounds: Bounds,
    pub smt: Formulas,
    pub universes: RefCell<FxHashMap<Name, Rc<Universe>>>,
    pub variables: RefCell<FxHashMap<Var, Unknown>>,
    pub unfolded: RefCell<FxHashMap<(Op, Vec<Type>), Definition>>,
    pub values: Memo<(Term, Env), Partial>,
    pub claims: Memo<(Literal, Polarity, Env), Id>,
    pub lists: Memo<Set, Rc<Cells>>,
    pub sizes: Memo<Set, Num>,
    pub members: Memo<(Set, Sym), Id>,
    pub images: Memo<(Set, Sym, usize), Images>,
    pub equalities: Memo<(Set, Set), Id>,
    /// How many calls of recursive definitions are being unrolled.
    pub depth: Cell<usize>,
    /// How many SMT quantifiers enclose what is being encoded.
    pub quantifiers: Cell<usize>,
    pub caveat: Cell<Caveat>,
    pub steps_left: Cell<usize>,
    context: Context,
}

/// What stands between a formula and the term that it encodes.
#[derive(Clone, Copy)]
pub(super) struct Caveat {
    /// The formula means nothing unless this holds.
    pub limit: Id,
    /// Whether no value is left out, so that an unsatisfiable formula is a proof.
    pub exact: bool,
}

/// Why a term was not encoded.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Snag {
    /// A set would have to be listed, and is infinite or too large.
    Unlisted,
    /// The whole of this given set matters, and the bounds do not provide for that.
    Carrier(Name),
    TooLarge,
}

pub(super) type Encoded<T> = Result<T, Snag>;

/// An operator's parameters and, unless it is primitive, its definition in terms of them.
type Definition = (Vec<Var>, Option<Term>);

pub(super) struct Memo<K, V>(RefCell<FxHashMap<K, (Encoded<V>, Caveat)>>);

impl Caveat {
    pub const NONE: Caveat = Caveat { limit: Id::TRUE, exact: true };
    pub const INEXACT: Caveat = Caveat { exact: false, ..Caveat::NONE };
}

impl Encoder {
    pub fn new(theory: &Theory, context: &Context, bounds: Bounds) -> Encoder {
        Encoder {
            theory: theory.clone(),
            bounds,
            smt: Formulas::default(),
            universes: RefCell::default(),
            variables: RefCell::default(),
            unfolded: RefCell::default(),
            values: Memo::default(),
            claims: Memo::default(),
            lists: Memo::default(),
            sizes: Memo::default(),
            members: Memo::default(),
            images: Memo::default(),
            equalities: Memo::default(),
            depth: Cell::new(0),
            quantifiers: Cell::new(0),
            caveat: Cell::new(Caveat::NONE),
            steps_left: Cell::new(0),
            context: context.clone(),
        }
    }

    pub fn spend(&self, steps: usize) -> Encoded<()> {
        self.steps_left.set(self.steps_left.get().checked_sub(steps).ok_or(Snag::TooLarge)?);
        self.context.meter().count(Work::Encoding, steps);
        Ok(())
    }

    pub fn note(&self, more: Caveat) {
        let Caveat { limit, exact } = self.caveat.get();
        let limit = if more.limit == Id::TRUE { limit } else { self.smt.and([limit, more.limit]) };
        self.caveat.set(Caveat { limit, exact: exact && more.exact });
    }

    /// Leaves out the values for which the condition fails.
    pub fn limit_to(&self, limit: Id) {
        self.note(Caveat { limit, exact: limit == Id::TRUE });
    }

    /// Does some encoding, and hands back its caveat instead of noting it.
    pub fn apart<T>(&self, encode: impl FnOnce() -> T) -> (T, Caveat) {
        let outer = self.caveat.replace(Caveat::NONE);
        let result = stacker::maybe_grow(256 << 10, 4 << 20, encode);
        (result, self.caveat.replace(outer))
    }

    /// Does some encoding, which gives nothing if it needs a set that cannot be listed.
    pub fn attempt<T>(&self, encode: impl FnOnce() -> Encoded<T>) -> Encoded<Option<T>> {
        match self.apart(encode) {
            (Err(Snag::Unlisted), _) => Ok(None),
            (result, caveat) => {
                self.note(caveat);
                result.map(Some)
            }
        }
    }

    /// Lists a set within a small part of the budget, or else takes it to be too large to list.
    pub fn briefly<T>(&self, steps: usize, list: impl FnOnce() -> Encoded<T>) -> Encoded<T> {
        let Some(reserve) = self.steps_left.get().checked_sub(steps) else { return list() };
        self.steps_left.set(steps);
        let result = list();
        self.steps_left.update(|left| left + reserve);
        result.map_err(|snag| if snag == Snag::TooLarge { Snag::Unlisted } else { snag })
    }

    pub fn remember<K: Eq + Hash, V: Clone>(
        &self,
        memo: &Memo<K, V>,
        key: K,
        encode: impl FnOnce() -> Encoded<V>,
    ) -> Encoded<V> {
        self.spend(1)?;
        let known = memo.0.borrow().get(&key).cloned();
        let (result, caveat) = known.unwrap_or_else(|| {
            let done = self.apart(encode);
            if !matches!(done.0, Err(Snag::TooLarge)) {
                memo.0.borrow_mut().insert(key, done.clone());
            }
            done
        });
        self.note(caveat);
        result
    }
}

impl<K, V> Default for Memo<K, V> {
    fn default() -> Self {
        Memo(RefCell::default())
    }
}
