//! Symbolic values. A set is kept as the expression that made it, and inlined where it is used.

use std::rc::Rc;

use zoracle_grammar::core::{Name, Op, Term, Type, Var};

use super::encoder::Encoder;
use super::facts::Topic;
use crate::smt::{Id, Sort};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Val {
    Scalar(Id),
    /// A tuple or a binding, by its place in the encoder's table.
    Tuple(usize),
    Set(Set),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Set(usize);

/// The values of bound variables, innermost last.
pub(super) type Env = Vec<(Var, Val)>;

#[derive(PartialEq, Eq, Hash)]
pub(super) struct Node {
    pub form: Form,
    pub args: Vec<Val>,
    pub element: Type,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Form {
    /// An unknown set, with attributes of its own.
    Variable {
        name: Name,
        number: usize,
        layout: Layout,
    },
    /// The set that its argument, an SMT term of a set sort, stands for.
    Handle,
    /// The arguments are the values of the term's free variables.
    Comprehension(Term),
    Op(Op),
}

/// What an unknown relation is expected to be. Each layout can still hold any relation.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Layout {
    /// A membership predicate.
    Plain,
    /// A domain and an SMT function, where a flag says that it is a function.
    Function,
    /// Also a length, where a second flag says that it is a sequence.
    Sequence,
}

impl Val {
    pub fn scalar(self) -> Id {
        let Val::Scalar(id) = self else { unreachable!("a well-typed term has a scalar here") };
        id
    }

    pub fn set(self) -> Set {
        let Val::Set(set) = self else { unreachable!("a well-typed term has a set here") };
        set
    }
}

impl Node {
    pub fn as_op(&self) -> Option<(Op, &[Val])> {
        if let Form::Op(op) = self.form { Some((op, &self.args)) } else { None }
    }

    /// The types on the two sides of a relation.
    pub fn sides(&self) -> Option<(&Type, &Type)> {
        match &self.element {
            Type::Tuple(parts) if parts.len() == 2 => Some((&parts[0], &parts[1])),
            _ => None,
        }
    }

    pub fn layout(&self) -> Layout {
        match (&self.form, self.sides()) {
            (Form::Variable { layout, .. }, _) => *layout,
            (Form::Handle, Some((Type::Int, _))) => Layout::Sequence,
            (Form::Handle, Some(_)) => Layout::Function,
            _ => Layout::Plain,
        }
    }
}

impl Encoder {
    pub fn tuple(&self, parts: impl IntoIterator<Item = Val>) -> Val {
        let parts = parts.into_iter().collect();
        Val::Tuple(self.tuples.borrow_mut().insert_full(parts).0)
    }

    pub fn parts(&self, tuple: Val) -> Rc<[Val]> {
        let Val::Tuple(index) = tuple else { unreachable!("a well-typed term has a tuple here") };
        self.tuples.borrow()[index].clone()
    }

    pub fn split(&self, pair: Val) -> (Val, Val) {
        let parts = self.parts(pair);
        (parts[0], parts[1])
    }

    pub fn node(&self, set: Set) -> Rc<Node> {
        self.sets.borrow()[set.0].clone()
    }

    pub fn intern(&self, form: Form, args: Vec<Val>, element: Type) -> Set {
        Set(self.sets.borrow_mut().insert_full(Rc::new(Node { form, args, element })).0)
    }

    /// An operator on sets whose result has the type of the first.
    pub fn combine(&self, op: Op, sets: &[Set]) -> Set {
        self.operate(op, sets, &self.node(sets[0]).element)
    }

    pub fn operate(&self, op: Op, sets: &[Set], element: &Type) -> Set {
        self.intern(Form::Op(op), sets.iter().copied().map(Val::Set).collect(), element.clone())
    }

    pub fn carrier(&self, ty: &Type) -> Set {
        self.operate(Op::Carrier, &[], ty)
    }

    pub fn display(&self, elements: Vec<Val>, element: &Type) -> Set {
        self.intern(Form::Op(Op::Set), elements, element.clone())
    }

    pub fn range(&self, low: Id, high: Id) -> Set {
        self.intern(Form::Op(Op::Range), vec![Val::Scalar(low), Val::Scalar(high)], Type::Int)
    }

    pub fn choose(&self, condition: Id, yes: Val, no: Val) -> Val {
        match (yes, no) {
            _ if yes == no || condition == Id::TRUE => yes,
            _ if condition == Id::FALSE => no,
            (Val::Scalar(yes), _) => Val::Scalar(self.ite(condition, yes, no.scalar())),
            (Val::Tuple(_), _) => {
                let (yes, no) = (self.parts(yes), self.parts(no));
                self.tuple(yes.iter().zip(no.iter()).map(|(&yes, &no)| self.choose(condition, yes, no)))
            }
            (Val::Set(set), _) => {
                let args = vec![Val::Scalar(condition), yes, no];
                Val::Set(self.intern(Form::Op(Op::If), args, self.node(set).element.clone()))
            }
        }
    }

    /// A value of a type, from one SMT term for each scalar and set in it.
    pub fn assemble(&self, ty: &Type, leaf: &mut dyn FnMut(Sort) -> Id) -> Val {
        match ty {
            Type::Tuple(_) | Type::Record(_) => {
                self.tuple(ty.parts().into_iter().map(|part| self.assemble(part, leaf)))
            }
            Type::Set(element) => {
                let handle = Val::Scalar(leaf(self.sort(ty)));
                Val::Set(self.intern(Form::Handle, vec![handle], Type::clone(element)))
            }
            _ => Val::Scalar(leaf(self.sort(ty))),
        }
    }

    /// The inverse of [`assemble`](Self::assemble).
    pub fn leaves(&self, value: Val) -> Vec<Id> {
        match value {
            Val::Scalar(id) => vec![id],
            Val::Tuple(_) => self.parts(value).iter().flat_map(|&part| self.leaves(part)).collect(),
            Val::Set(set) => {
                let node = self.node(set);
                if node.form == Form::Handle {
                    return vec![node.args[0].scalar()];
                }
                let handle = self.attribute("handle", set, &[], &Type::set(node.element.clone()));
                self.leaves(self.noted(handle, Topic::Handle(handle.set(), set)))
            }
        }
    }

    /// A value as the arguments of an SMT function, where equal sets must have equal handles.
    pub fn key(&self, value: Val) -> Vec<Id> {
        match value {
            Val::Scalar(id) => vec![id],
            Val::Tuple(_) => self.parts(value).iter().flat_map(|&part| self.key(part)).collect(),
            Val::Set(set) => {
                let everything = self.carrier(&self.node(set).element);
                self.leaves(self.noted(value, Topic::Extensionality(everything)))
            }
        }
    }
}
