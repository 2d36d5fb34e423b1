//! The store of terms, sorts and function symbols. Equal terms have equal ids.

use std::hash::BuildHasherDefault;

use dashu_int::IBig;
use indexmap::IndexMap;
use rustc_hash::{FxHashMap, FxHasher};
use smallvec::SmallVec;
use zoracle_grammar::core::Name;

/// Builds terms, folding constants as it goes. Ids, sorts and functions belong to one arena.
pub struct Arena {
    nodes: IndexMap<Node, Info, BuildHasherDefault<FxHasher>>,
    pub(super) funcs: Vec<Signature>,
    pub(super) sorts: Vec<SortDeclaration>,
    /// For each integer term, how many numbers it is compared with, and the most of those.
    comparisons: FxHashMap<Id, u32>,
    pub(super) most_comparisons: u32,
    /// Whether some term multiplies two unknowns, or divides by one.
    pub(super) is_nonlinear: bool,
    /// How many applications have an argument that adds something to a bound variable.
    pub(super) shifts: u32,
}

/// A term. Its arguments have smaller ids.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Id(u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Sort {
    Bool,
    Int,
    Declared(u32),
}

/// An uninterpreted function.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Func(pub(super) u32);

/// What stands at the root of a term.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Head {
    Bool(bool),
    Int(IBig),
    /// A value of an enumeration, by position.
    Member(Sort, u32),
    /// A variable for a quantifier to bind, by level.
    Bound(Sort, u32),
    Apply(Func),
    Not,
    And,
    Or,
    Ite,
    Eq,
    LessEq,
    Add,
    Mul,
    /// Z3's division and remainder, which agree with Z's for a positive divisor only.
    Div,
    Mod,
    /// The arguments are this many variables, the body, and then any triggers.
    Forall(u32),
}

#[derive(PartialEq, Eq, Hash)]
struct Node {
    head: Head,
    args: SmallVec<[Id; 4]>,
}

struct Info {
    sort: Sort,
    unbound: SmallVec<[Id; 4]>,
}

pub(super) struct Signature {
    pub name: Name,
    pub domain: Vec<Sort>,
    pub range: Sort,
}

pub(super) struct SortDeclaration {
    pub name: Name,
    /// The values of an enumeration. An uninterpreted sort lists none.
    pub members: Vec<Name>,
}

impl Id {
    pub const FALSE: Id = Id(0);
    pub const TRUE: Id = Id(1);
    pub const ZERO: Id = Id(2);
    pub const ONE: Id = Id(3);

    pub fn bool(value: bool) -> Id {
        if value { Id::TRUE } else { Id::FALSE }
    }

    pub fn as_bool(self) -> Option<bool> {
        (self <= Id::TRUE).then_some(self == Id::TRUE)
    }

    pub(super) fn index(self) -> usize {
        self.0 as usize
    }
}

impl Default for Arena {
    fn default() -> Arena {
        let mut arena = Arena {
            nodes: IndexMap::default(),
            funcs: Vec::new(),
            sorts: Vec::new(),
            comparisons: FxHashMap::default(),
            most_comparisons: 0,
            is_nonlinear: false,
            shifts: 0,
        };
        arena.node(Head::Bool(false), &[], Sort::Bool);
        arena.node(Head::Bool(true), &[], Sort::Bool);
        arena.int(0);
        arena.int(1);
        arena
    }
}

impl Arena {
    /// A new sort of any size from one up. Here and below, a name only serves those who read a dump.
    pub fn uninterpreted(&mut self, name: &str) -> Sort {
        self.enumeration(name, Vec::new())
    }

    /// A new sort with exactly these values.
    pub fn enumeration(&mut self, name: &str, members: Vec<Name>) -> Sort {
        self.sorts.push(SortDeclaration { name: name.into(), members });
        Sort::Declared(self.sorts.len() as u32 - 1)
    }

    pub fn member(&mut self, enumeration: Sort, position: u32) -> Id {
        self.node(Head::Member(enumeration, position), &[], enumeration)
    }

    /// A new function, distinct from all others.
    pub fn function(&mut self, name: &str, domain: &[Sort], range: Sort) -> Func {
        self.funcs.push(Signature { name: name.into(), domain: domain.to_vec(), range });
        Func(self.funcs.len() as u32 - 1)
    }

    pub fn apply(&mut self, func: Func, args: &[Id]) -> Id {
        self.node(Head::Apply(func), args, self.funcs[func.0 as usize].range)
    }

    /// A new unknown, distinct from all others.
    pub fn constant(&mut self, name: &str, sort: Sort) -> Id {
        let func = self.function(name, &[], sort);
        self.apply(func, &[])
    }

    /// The variable of this sort and level, for [`forall`](Self::forall) to bind.
    pub fn bound(&mut self, sort: Sort, level: u32) -> Id {
        let id = self.node(Head::Bound(sort, level), &[], sort);
        self.nodes[id.index()].unbound = SmallVec::from_slice(&[id]);
        id
    }

    pub fn head(&self, id: Id) -> &Head {
        &self.entry(id).0.head
    }

    pub fn args(&self, id: Id) -> &[Id] {
        &self.entry(id).0.args
    }

    pub fn sort(&self, id: Id) -> Sort {
        self.entry(id).1.sort
    }

    /// The bound variables that occur in a term outside their quantifier, sorted.
    pub fn unbound(&self, id: Id) -> &[Id] {
        &self.entry(id).1.unbound
    }

    /// How many terms have been built.
    pub fn size(&self) -> usize {
        self.nodes.len()
    }

    fn entry(&self, id: Id) -> (&Node, &Info) {
        self.nodes.get_index(id.index()).expect("an id belongs to its arena")
    }

    pub(super) fn node(&mut self, head: Head, args: &[Id], sort: Sort) -> Id {
        let binds = if let Head::Forall(count) = head { &args[..count as usize] } else { &[] };
        let inner = args.iter().flat_map(|&arg| self.unbound(arg));
        let mut unbound: SmallVec<[Id; 4]> = inner.filter(|var| !binds.contains(var)).copied().collect();
        unbound.sort_unstable();
        unbound.dedup();
        let next = self.nodes.len();
        let entry = self.nodes.entry(Node { head, args: SmallVec::from_slice(args) });
        let id = Id(entry.index() as u32);
        entry.or_insert(Info { sort, unbound });
        if id.index() == next {
            self.survey(id);
        }
        id
    }

    /// Takes note of what in a new term decides how Z3 is tuned.
    fn survey(&mut self, id: Id) {
        let is_number = |arg| self.as_int(arg).is_some();
        let is_bound = |&arg: &Id| matches!(self.head(arg), Head::Bound(..));
        let is_shifted = |&arg: &Id| *self.head(arg) == Head::Add && self.args(arg).iter().any(is_bound);
        match (self.head(id), self.args(id)) {
            (Head::Eq | Head::LessEq, &[term, number] | &[number, term]) if is_number(number) => {
                let count = self.comparisons.entry(term).and_modify(|count| *count += 1).or_insert(1);
                self.most_comparisons = self.most_comparisons.max(*count);
            }
            (Head::Mul, &[a, b]) if !is_number(a) && !is_number(b) => self.is_nonlinear = true,
            (Head::Div | Head::Mod, &[_, divisor]) if !is_number(divisor) => self.is_nonlinear = true,
            (Head::Apply(_), args) if args.iter().any(is_shifted) => self.shifts += 1,
            _ => {}
        }
    }
}
