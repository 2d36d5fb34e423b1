//! Symbolic values: the structure is known, and the leaves are SMT terms.

use std::hash::{Hash, Hasher};
use std::rc::Rc;

use zoracle_grammar::core::{Op, Term, Type, Var};

use super::cells::Cells;
use super::formulas::Num;
use crate::smt::Id;

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Sym {
    /// What stands where there is no value.
    Void,
    /// An integer, the number of a given set's element, or the branch of a free type's constant.
    Num(Num),
    Parts(Rc<[Sym]>),
    /// A free type's branch, and for each branch the argument that it would have.
    Tagged(Num, Rc<[Sym]>),
    Set(Set),
}

/// The meaning of an expression: `value` wherever `defined` holds.
#[derive(Clone)]
pub(super) struct Partial {
    pub defined: Id,
    pub value: Sym,
}

/// Compared by identity.
#[derive(Clone)]
pub(super) struct Set(Rc<Form>);

pub(super) enum Form {
    Cells(Rc<Cells>),
    Sequence(Sequence),
    /// The integers from one bound to the other, each of which may be missing.
    Range(Option<Num>, Option<Num>),
    Table(Table),
    /// The first set where the condition holds, and else the second.
    Either(Id, Set, Set),
    /// The operator at the root of the term, on these arguments. It is worked out on demand.
    Op(Term, Vec<Sym>),
    /// The comprehension at the root of the term, which is worked out on demand.
    Comprehension(Term, Env),
}

/// The first `length` of the items.
#[derive(Clone)]
pub(super) struct Sequence {
    pub length: Num,
    pub items: Rc<[Sym]>,
}

/// A function on a set too large to list: a few points in it, and one value everywhere else.
#[derive(Clone)]
pub(super) struct Table {
    /// The type of the function's pairs.
    pub pair: Type,
    /// The term of which `domain` is the value.
    pub declared: Term,
    pub domain: Set,
    pub points: Rc<Cells>,
    pub default: Sym,
}

/// The values of bound variables. Compared by identity.
#[derive(Clone, Default)]
pub(super) struct Env(Option<Rc<Binding>>);

struct Binding {
    var: Var,
    value: Sym,
    outer: Env,
}

impl Sym {
    pub fn pair(left: Sym, right: Sym) -> Sym {
        Sym::Parts(Rc::new([left, right]))
    }

    /// The number of an integer or an element, or a free type's branch.
    pub fn num(&self) -> Num {
        match self {
            Sym::Num(n) | Sym::Tagged(n, _) => *n,
            _ => unreachable!("terms are well typed"),
        }
    }

    pub fn set(&self) -> &Set {
        match self {
            Sym::Set(set) => set,
            _ => unreachable!("terms are well typed"),
        }
    }

    /// A part of a tuple or a binding, or the argument of a free type's branch.
    pub fn part(&self, index: usize) -> &Sym {
        match self {
            Sym::Parts(parts) | Sym::Tagged(_, parts) => parts.get(index).unwrap_or(&Sym::Void),
            _ => &Sym::Void,
        }
    }

    pub fn parts(&self) -> &[Sym] {
        match self {
            Sym::Parts(parts) | Sym::Tagged(_, parts) => parts,
            _ => &[],
        }
    }

    pub fn is_void(&self) -> bool {
        matches!(self, Sym::Void)
    }

    /// The first leaf, if it is a literal. Values with different heads differ.
    pub fn head(&self) -> Option<i64> {
        match self {
            Sym::Num(n) | Sym::Tagged(n, _) => n.known(),
            Sym::Parts(parts) => parts.first()?.head(),
            Sym::Void | Sym::Set(_) => None,
        }
    }
}

impl Partial {
    pub const UNDEFINED: Partial = Partial { defined: Id::FALSE, value: Sym::Void };

    /// The value is [`Sym::Void`] exactly if it is never defined.
    pub fn new(defined: Id, value: impl Into<Sym>) -> Partial {
        let value = value.into();
        if defined == Id::FALSE || value.is_void() { Partial::UNDEFINED } else { Partial { defined, value } }
    }

    pub fn total(value: impl Into<Sym>) -> Partial {
        Partial::new(Id::TRUE, value)
    }
}

impl Set {
    pub fn form(&self) -> &Form {
        &self.0
    }

    pub fn as_op(&self) -> Option<(Op, &[Sym])> {
        match self.form() {
            Form::Op(term, args) => Some((term.as_op()?.0, args)),
            _ => None,
        }
    }

    /// Whether its form shows that it holds every value of its type.
    pub fn is_whole(&self) -> bool {
        matches!(self.form(), Form::Range(None, None)) || matches!(self.as_op(), Some((Op::Carrier, _)))
    }

    /// Whether it is made from listed sets in a way that is likely to keep it small. This is a hint.
    pub fn is_listed(&self) -> bool {
        self.is_listed_within(6)
    }

    fn is_listed_within(&self, depth: usize) -> bool {
        use Op::*;
        let listed = |set: &self::Set| depth == 0 || set.is_listed_within(depth - 1);
        match (self.form(), self.as_op()) {
            (Form::Cells(_) | Form::Sequence(_), _) => true,
            (Form::Either(_, a, b), _) => listed(a) && listed(b),
            (_, Some((Union | Override | Compose | Cross, args))) => args.iter().all(|arg| listed(arg.set())),
            (_, Some((Intersect | DomRestrict | Image, args))) => args.iter().any(|arg| listed(arg.set())),
            (_, Some((DomSubtract, args))) => listed(args[1].set()),
            (
                _,
                Some((
                    Minus | Dom | Ran | Id | Inverse | RanRestrict | RanSubtract | Closure | BigUnion,
                    args,
                )),
            ) => listed(args[0].set()),
            _ => false,
        }
    }

    /// Whether it is likelier to be computed from other values than to declare a whole kind of them.
    pub fn is_derived(&self) -> bool {
        match (self.form(), self.as_op()) {
            (Form::Comprehension(term, _), _) => !term.free_vars().iter().all(Var::is_global),
            (
                _,
                Some((Op::Carrier | Op::Arrow(_) | Op::Seqs | Op::Seqs1 | Op::InjectiveSeqs | Op::Bags, _)),
            ) => false,
            (_, Some((Op::Power | Op::Power1 | Op::Finset | Op::Finset1 | Op::Cross, sides))) => {
                sides.iter().all(|side| side.set().is_listed())
            }
            _ => true,
        }
    }

    /// The type of the elements of a set that may be too large to list.
    pub fn element_type(&self) -> Option<&Type> {
        match self.form() {
            Form::Cells(_) | Form::Sequence(_) => None,
            Form::Range(..) => Some(&Type::Int),
            Form::Table(table) => Some(&table.pair),
            Form::Either(_, a, b) => a.element_type().or_else(|| b.element_type()),
            Form::Op(term, _) | Form::Comprehension(term, _) => term.ty().element(),
        }
    }
}

impl Env {
    pub fn with(&self, var: &Var, value: Sym) -> Env {
        Env(Some(Rc::new(Binding { var: var.clone(), value, outer: self.clone() })))
    }

    /// The outermost part that gives the term's variables the same values.
    pub fn for_term(&self, term: &Term) -> &Env {
        let mut env = self;
        while let Some(binding) = &env.0
            && !term.mentions(&binding.var)
        {
            env = &binding.outer;
        }
        env
    }

    pub fn get(&self, var: &Var) -> Option<&Sym> {
        let bindings = std::iter::successors(self.0.as_ref(), |binding| binding.outer.0.as_ref());
        bindings.into_iter().find(|binding| binding.var == *var).map(|binding| &binding.value)
    }

    fn address(&self) -> Option<*const Binding> {
        self.0.as_ref().map(Rc::as_ptr)
    }
}

impl PartialEq for Env {
    fn eq(&self, other: &Env) -> bool {
        self.address() == other.address()
    }
}

impl Eq for Env {}

impl Hash for Env {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.address().hash(state);
    }
}

impl PartialEq for Set {
    fn eq(&self, other: &Set) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
    }
}

impl Eq for Set {}

impl Hash for Set {
    fn hash<H: Hasher>(&self, state: &mut H) {
        Rc::as_ptr(&self.0).hash(state);
    }
}

impl From<Form> for Set {
    fn from(form: Form) -> Set {
        Set(Rc::new(form))
    }
}

impl From<Form> for Sym {
    fn from(form: Form) -> Sym {
        Sym::Set(form.into())
    }
}

impl From<Sequence> for Sym {
    fn from(sequence: Sequence) -> Sym {
        Form::Sequence(sequence).into()
    }
}

impl From<Num> for Sym {
    fn from(n: Num) -> Sym {
        Sym::Num(n)
    }
}
