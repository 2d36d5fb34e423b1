//! Free variables: each is the value of an equation that defines it, or else an unknown.

use std::cell::{Cell, RefCell};
use std::iter::repeat;

use rustc_hash::FxHashMap;
use zoracle_grammar::core::{Name, Op, Shape, Term, Type, Var};

use super::declarations::declaration;
use super::encoder::{Encoder, Memo};
use super::facts::Topic;
use super::values::{Env, Form, Layout, Set, Val};
use crate::smt::Id;

#[derive(Default)]
pub(super) struct Variables {
    values: Memo<Var, Val>,
    elements: Memo<(Name, Type), Val>,
    /// Equations that no use of their variable has drawn on yet.
    definitions: RefCell<FxHashMap<Var, Term>>,
    /// How variables and their parts are declared somewhere, which is only a hint.
    shapes: RefCell<FxHashMap<Term, Shape>>,
    recursive: Memo<Set, Term>,
    made: Cell<usize>,
}

impl Encoder {
    /// Lets the equations and declarations among the literals shape the encoding. Returns each
    /// variable that they shaped, with the literal that did.
    pub fn prepare(&self, literals: &[Term]) -> Vec<(Var, usize)> {
        let conjuncts =
            literals.iter().enumerate().flat_map(|(at, l)| l.conjuncts().into_iter().zip(repeat(at)));
        let conjuncts: Vec<(Term, usize)> = conjuncts.collect();
        literals.iter().for_each(|literal| self.survey(literal));
        let defined = conjuncts.iter().filter_map(|(conjunct, at)| Some((self.define(conjunct)?, *at)));
        let mut shaped: Vec<(Var, usize)> = defined.collect();
        let definitions = shaped.len();
        for (conjunct, at) in &conjuncts {
            if let Some((var, member, set)) = declaration(conjunct)
                && !matches!(set.as_op(), Some((Op::Power | Op::Carrier, _)))
                && !shaped[..definitions].iter().any(|(defined, _)| defined == var)
            {
                self.declare(member, set, &Env::new());
                shaped.push((var.clone(), *at));
            }
        }
        shaped
    }

    /// Takes note of the declarations in a term.
    fn survey(&self, term: &Term) {
        for subterm in term.subterms() {
            if let Some((Op::In, [member, set])) = subterm.as_op()
                && member.ty().holds_sets()
            {
                let (shape, mut shapes) = (Shape::of_members(set), self.variables.shapes.borrow_mut());
                if shapes.get(member).is_none_or(|known| layout(known) < layout(&shape)) {
                    shapes.insert(member.clone(), shape);
                }
            }
        }
    }

    /// Makes an equation the definition of a variable on one side, if that holds sets and has none.
    fn define(&self, conjunct: &Term) -> Option<Var> {
        let (Op::Eq, [left, right]) = conjunct.as_op()? else { return None };
        let mut definitions = self.variables.definitions.borrow_mut();
        let (var, value) = [(left, right), (right, left)].into_iter().find_map(|(side, other)| {
            let var = side.as_var().filter(|var| var.ty.holds_sets() && !other.mentions(var))?;
            (!definitions.contains_key(var) && self.theory.recursive(var).is_none()).then_some((var, other))
        })?;
        definitions.insert(var.clone(), value.clone());
        Some(var.clone())
    }

    pub fn variable(&self, var: &Var, env: &Env) -> Val {
        if let Some(&(_, value)) = env.iter().rfind(|(bound, _)| bound == var) {
            return value;
        }
        self.variables.values.get(var.clone(), || {
            // Taking the equation out first breaks a cycle: the inner use makes an unknown, which stands.
            let definition = self.variables.definitions.borrow_mut().remove(var);
            if let Some(definition) = definition {
                return self.partial(&definition, &Env::new()).value;
            }
            if let Some(definition) = self.theory.recursive(var) {
                return self.recursive_function(var, definition);
            }
            let value = self.unknown(var);
            self.note_scalars(value, Topic::Known(self.inhabited(&var.ty)));
            value
        })
    }

    /// A new unknown, laid out as the variable is declared.
    pub fn unknown(&self, var: &Var) -> Val {
        self.unknown_part(&var.name, &Term::var(var), None)
    }

    fn unknown_part(&self, name: &Name, term: &Term, inherited: Option<&Shape>) -> Val {
        let own = self.variables.shapes.borrow().get(term).cloned();
        let shape = inherited.into_iter().chain(&own).max_by_key(|shape| layout(shape));
        match term.ty() {
            Type::Tuple(_) | Type::Record(_) => self.tuple((0..term.ty().parts().len()).map(|index| {
                let part = if let Some(Shape::Parts(parts)) = shape { parts.get(index) } else { None };
                self.unknown_part(name, &term.part(index), part)
            })),
            Type::Set(element) => {
                Val::Set(self.unknown_set(name, element, shape.map_or(Layout::Plain, layout)))
            }
            ty => {
                let sort = self.sort(ty);
                let value = Val::Scalar(self.smt.borrow_mut().constant(name, sort));
                self.seen.scalars.borrow_mut().push((value, ty.clone()));
                self.with_branch(value, ty)
            }
        }
    }

    fn unknown_set(&self, name: &Name, element: &Type, layout: Layout) -> Set {
        let number = self.variables.made.replace(self.variables.made.get() + 1);
        self.intern(Form::Variable { name: name.clone(), number, layout }, Vec::new(), element.clone())
    }

    /// A named element of a given set. Numbering the names makes them differ.
    pub fn element(&self, name: &Name, ty: &Type) -> Val {
        self.variables.elements.get((name.clone(), ty.clone()), || {
            let value = self.unknown(&Var::local(name.clone(), ty.clone()));
            let number = self.int(self.variables.made.replace(self.variables.made.get() + 1));
            self.noted(value, Topic::Known(self.eq(self.number("name", self.carrier(ty), &[value]), number)))
        })
    }

    fn recursive_function(&self, var: &Var, definition: &Term) -> Val {
        let element = var.ty.element().expect("a recursive function is a set");
        let function = self.unknown_set(&var.name, element, Layout::Function);
        self.set_flag("is_function", function);
        self.variables.recursive.get(function, || definition.clone());
        Val::Set(function)
    }

    /// Marks the result of using a function at a point, so that a recursive one is unfolded there.
    pub fn used_at(&self, function: Set, point: Val, result: Val) -> Val {
        match self.variables.recursive.peek(&function) {
            Some(_) => self.noted(result, Topic::Unfolding(function, point)),
            None => result,
        }
    }

    pub fn unfolding(&self, function: Set, point: Val) -> Id {
        let Some(definition) = self.variables.recursive.peek(&function) else { return Id::TRUE };
        let body = self.partial(&definition, &Env::new()).value.set();
        let defined = self.in_domain(function, point);
        let agrees = self.equal(self.lookup(function, point), self.lookup(body, point));
        self.and([self.iff(defined, self.in_domain(body, point)), self.implies(defined, agrees)])
    }
}

fn layout(shape: &Shape) -> Layout {
    match shape {
        Shape::Sequence(_) => Layout::Sequence,
        Shape::Function { .. } => Layout::Function,
        _ => Layout::Plain,
    }
}
