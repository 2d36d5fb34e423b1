//! The encoder's tables, and the SMT symbols that stand for Z's types and sets.

use std::cell::{Cell, RefCell};
use std::hash::Hash;
use std::rc::Rc;

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};
use zoracle_grammar::core::{Name, Term, Type};

use super::declarations::Guarantees;
use super::expressions::Partial;
use super::facts::Facts;
use super::hints::Seen;
use super::links::Link;
use super::values::{Env, Form, Node, Set, Val};
use super::variables::Variables;
use crate::Theory;
use crate::smt::{Arena, Func, Id, Sort};

/// Turns core terms into formulas. Its tables only grow, behind cells, so that calls nest as the
/// formulas do. Nothing iterates over a hash table, so the same terms give the same formulas.
#[derive(Default)]
pub(super) struct Encoder {
    pub theory: Theory,
    pub smt: RefCell<Arena>,
    /// The level of the next bound variable. Those of every value in hand are lower.
    pub depth: Cell<u32>,
    pub tuples: RefCell<Ordered<Rc<[Val]>>>,
    pub sets: RefCell<Ordered<Rc<Node>>>,
    pub sorts: Memo<Type, Sort>,
    pub truths: Memo<(Term, bool, Env), Id>,
    pub partials: Memo<(Term, Env), Partial>,
    pub members: Memo<(Set, Val), Id>,
    pub variables: Variables,
    pub guarantees: Guarantees,
    pub facts: Facts,
    pub seen: Seen,
    /// The element types of the sets whose sizes matter. With none given, all do.
    pub counted: Option<Vec<Type>>,
    pub means: Means,
    pub links: RefCell<FxHashMap<Id, Vec<Link>>>,
    /// How many bound variables have been looked at in making the tables' keys.
    looks: Cell<usize>,
    skeletons: Memo<Set, (Set, Rc<[Id]>)>,
    symbols: Memo<(Name, Set, usize, Vec<Sort>), Func>,
}

/// The means given to one check.
#[derive(Clone, Copy, Default)]
pub(super) struct Means {
    pub budget: u32,
    /// How many uses of recursive functions are unfolded for one literal, nearest first.
    pub unfoldings: usize,
    pub lemmas: bool,
    pub by_models: bool,
}

pub(super) type Ordered<T> = IndexSet<T, FxBuildHasher>;

/// Past this many SMT terms the encoder writes placeholders, and its formulas must not be used.
const MOST_TERMS: usize = 400_000;
/// Looking at so many bound variables costs as much as making a term.
const LOOKS_A_TERM: usize = 10;

impl Encoder {
    pub fn new(theory: &Theory, counted: Option<Vec<Type>>, means: Means) -> Encoder {
        Encoder { theory: theory.clone(), counted, means, ..Encoder::default() }
    }

    pub fn is_overgrown(&self) -> bool {
        // Cases whose formulas all fold to a constant fill the tables, and not the arena.
        let tables = self.truths.0.borrow().len() + self.partials.0.borrow().len();
        self.arena().size().max(tables).max(self.looks.get() / LOOKS_A_TERM) > MOST_TERMS
    }

    /// The part of an environment on which a term depends.
    pub fn visible(&self, term: &Term, env: &Env) -> Env {
        self.looks.update(|looks| looks + env.len());
        env.iter().filter(|(var, _)| term.mentions(var)).cloned().collect()
    }

    /// The sort whose values are all those of a type that is no tuple. Those of a set type are *handles*.
    pub fn sort(&self, ty: &Type) -> Sort {
        self.sorts.get(ty.clone(), || match ty {
            Type::Bool => Sort::Bool,
            Type::Int => Sort::Int,
            Type::Given(name) => self.smt.borrow_mut().uninterpreted(name),
            Type::Free(name) => self.free_sort(name, ty),
            _ => self.smt.borrow_mut().uninterpreted("Set"),
        })
    }

    /// An uninterpreted function of a set and further arguments, with a result of any type.
    ///
    /// Sets of one structure share the symbol, and pass it the terms at their leaves. That is what
    /// links `#(f x)` under a quantifier to its ground twin `#(f a)`.
    pub fn attribute(&self, name: &str, set: Set, args: &[Val], ty: &Type) -> Val {
        let (skeleton, leaves) = self.skeleton(set);
        let args: Vec<Id> =
            leaves.iter().copied().chain(args.iter().flat_map(|&arg| self.key(arg))).collect();
        let domain: Vec<Sort> = args.iter().map(|&arg| self.arena().sort(arg)).collect();
        let mut position = 0;
        self.assemble(ty, &mut |range| {
            position += 1;
            let func = self.symbols.get((name.into(), skeleton, position, domain.clone()), || {
                let label = match &self.node(set).form {
                    Form::Variable { name: owner, .. } => format!("{owner}.{name}"),
                    _ => name.into(),
                };
                self.smt.borrow_mut().function(&label, &domain, range)
            });
            self.smt.borrow_mut().apply(func, &args)
        })
    }

    pub fn flag(&self, name: &str, set: Set, args: &[Val]) -> Id {
        self.attribute(name, set, args, &Type::Bool).scalar()
    }

    pub fn number(&self, name: &str, set: Set, args: &[Val]) -> Id {
        self.attribute(name, set, args, &Type::Int).scalar()
    }

    /// Whether no bound variable occurs in the set.
    pub fn is_ground(&self, set: Set) -> bool {
        self.set_leaves(set).iter().all(|&leaf| self.arena().unbound(leaf).is_empty())
    }

    /// The SMT terms of which a set is made.
    pub fn set_leaves(&self, set: Set) -> Rc<[Id]> {
        self.skeleton(set).1
    }

    /// The set with its SMT terms blanked out, and those terms.
    fn skeleton(&self, set: Set) -> (Set, Rc<[Id]>) {
        self.skeletons.get(set, || {
            let (node, mut leaves) = (self.node(set), Vec::new());
            let args = node.args.iter().map(|&arg| self.blank(arg, &mut leaves)).collect();
            (self.intern(node.form.clone(), args, node.element.clone()), leaves.into())
        })
    }

    fn blank(&self, value: Val, leaves: &mut Vec<Id>) -> Val {
        match value {
            Val::Scalar(id) => {
                leaves.push(id);
                Val::Scalar(Id::ZERO)
            }
            Val::Tuple(_) => self.tuple(self.parts(value).iter().map(|&part| self.blank(part, leaves))),
            Val::Set(set) => {
                let (skeleton, inner) = self.skeleton(set);
                leaves.extend(inner.iter());
                Val::Set(skeleton)
            }
        }
    }
}

/// A table of results, each of which may be computed from others.
pub(super) struct Memo<K, V>(RefCell<FxHashMap<K, V>>);

impl<K, V> Default for Memo<K, V> {
    fn default() -> Self {
        Memo(RefCell::default())
    }
}

impl<K: Eq + Hash, V: Clone> Memo<K, V> {
    /// If computing a result stores one under the same key, that one stands.
    pub fn get(&self, key: K, compute: impl FnOnce() -> V) -> V {
        self.peek(&key).unwrap_or_else(|| {
            let value = compute();
            self.0.borrow_mut().entry(key).or_insert(value).clone()
        })
    }

    pub fn peek(&self, key: &K) -> Option<V> {
        self.0.borrow().get(key).cloned()
    }
}
