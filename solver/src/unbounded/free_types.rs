//! Free types. One of constants alone is an enumeration. Any other is a sort of just the values
//! that its constructors make from their declared sets, with a function that gives each one's branch.

use zoracle_grammar::core::{Branch, Name, Op, Type};

use super::encoder::Encoder;
use super::expressions::Partial;
use super::facts::Topic;
use super::values::{Env, Set, Val};
use crate::smt::{Id, Sort};

impl Encoder {
    fn branches(&self, ty: &Type) -> &[Branch] {
        self.theory.spec().branches(ty)
    }

    fn is_enumeration(&self, ty: &Type) -> bool {
        !self.branches(ty).is_empty() && self.branches(ty).iter().all(|branch| branch.argument.is_none())
    }

    pub fn free_sort(&self, name: &Name, ty: &Type) -> Sort {
        let members = self.branches(ty).iter().filter(|_| self.is_enumeration(ty));
        self.smt.borrow_mut().enumeration(name, members.map(|branch| branch.name.clone()).collect())
    }

    /// The values of an enumeration.
    pub fn enumerated(&self, ty: &Type) -> Option<Vec<Val>> {
        let branches = 0..self.branches(ty).len() as u32;
        self.is_enumeration(ty)
            .then(|| branches.map(|branch| self.construct(ty, branch, None).value).collect())
    }

    /// Whether a type is made of enumerations alone, and so is finite.
    pub fn has_few_values(&self, ty: &Type) -> bool {
        match ty {
            Type::Set(element) => self.has_few_values(element),
            Type::Tuple(_) | Type::Record(_) => ty.parts().into_iter().all(|part| self.has_few_values(part)),
            _ => self.is_enumeration(ty),
        }
    }

    /// That a type has a value. An SMT sort always has, but a free type with no constant may not.
    pub fn inhabited(&self, ty: &Type) -> Id {
        match ty {
            Type::Free(_) if !self.branches(ty).iter().any(makes_a_value) => {
                self.flag("inhabited", self.carrier(ty), &[])
            }
            _ => self.and(ty.parts().into_iter().map(|part| self.inhabited(part))),
        }
    }

    pub fn construct(&self, ty: &Type, branch: u32, argument: Option<Val>) -> Partial {
        if self.is_enumeration(ty) {
            let sort = self.sort(ty);
            return Partial {
                defined: Id::TRUE,
                value: Val::Scalar(self.smt.borrow_mut().member(sort, branch)),
            };
        }
        let value = self.attribute(
            &self.branches(ty)[branch as usize].name,
            self.carrier(ty),
            argument.as_slice(),
            ty,
        );
        let defined = argument.map_or(Id::TRUE, |argument| self.member(self.declared(ty, branch), argument));
        Partial { defined, value: self.noted(value, Topic::Construction(self.carrier(ty), branch, argument)) }
    }

    fn declared(&self, ty: &Type, branch: u32) -> Set {
        let set = self.branches(ty)[branch as usize].argument.as_ref().expect("a constructor has a set");
        self.partial(set, &Env::new()).value.set()
    }

    pub fn is_branch(&self, ty: &Type, branch: u32, value: Val) -> Id {
        match self.is_enumeration(ty) {
            true => self.equal(value, self.construct(ty, branch, None).value),
            false => self.eq(self.branch_of(ty, value), self.int(branch)),
        }
    }

    fn branch_of(&self, ty: &Type, value: Val) -> Id {
        let whole = self.carrier(ty);
        self.noted(Val::Scalar(self.number("?branch", whole, &[value])), Topic::FreeType(whole)).scalar()
    }

    /// Names the branch of an unknown, so that Z3 considers each case.
    pub fn with_branch(&self, value: Val, ty: &Type) -> Val {
        if self.branches(ty).is_empty() || self.is_enumeration(ty) {
            return value;
        }
        self.noted(value, Topic::Known(self.le(Id::ZERO, self.branch_of(ty, value))))
    }

    pub fn open_branch(&self, ty: &Type, branch: u32, value: Val) -> Partial {
        let name = format!("{}~", self.branches(ty)[branch as usize].name);
        let argument =
            self.attribute(&name, self.carrier(ty), &[value], &self.node(self.declared(ty, branch)).element);
        Partial { defined: self.is_branch(ty, branch, value), value: argument }
    }

    pub fn construction_facts(&self, ty: &Type, branch: u32, argument: Option<Val>) -> Id {
        let Partial { defined, value } = self.construct(ty, branch, argument);
        let undone = argument.map_or(Id::TRUE, |argument| {
            let opened = self.leaves(self.open_branch(ty, branch, value).value);
            self.and(opened.into_iter().zip(self.leaves(argument)).map(|(a, b)| self.eq(a, b)))
        });
        self.implies(defined, self.and([self.inhabited(ty), self.is_branch(ty, branch, value), undone]))
    }

    /// Every value was made by one of the branches, from values that are less deep.
    pub fn free_type_facts(&self, ty: &Type) -> Id {
        let (sort, depth) = (self.sort(ty), self.depth.replace(1));
        let var = self.smt.borrow_mut().bound(sort, 0);
        let value = Val::Scalar(var);
        let cases = self.branches(ty).iter().zip(0..).map(|(declaration, branch)| {
            let argument = declaration.argument.as_ref().map(|_| self.open_branch(ty, branch, value).value);
            let args = argument.as_slice();
            let made = self.attribute(&declaration.name, self.carrier(ty), args, ty);
            let sound = argument.map_or(Id::TRUE, |argument| {
                let set = self.declared(ty, branch);
                let shallower = self.is_shallower(argument, &self.node(set).element, self.height(value, ty));
                self.and([self.member(set, argument), shallower])
            });
            self.and([self.is_branch(ty, branch, value), self.equal(value, made), sound])
        });
        let body = self.implies(self.inhabited(ty), self.or(cases));
        let trigger = self.branch_of(ty, value);
        self.depth.set(depth);
        self.smt.borrow_mut().forall_matching(&[var], body, &[trigger])
    }

    fn height(&self, value: Val, ty: &Type) -> Id {
        self.number("?height", self.carrier(ty), &[value])
    }

    fn is_shallower(&self, value: Val, ty: &Type, than: Id) -> Id {
        match (value, ty) {
            (Val::Tuple(_), _) => self.and(
                self.parts(value).iter().zip(ty.parts()).map(|(&part, ty)| self.is_shallower(part, ty, than)),
            ),
            (_, Type::Free(_)) if !self.is_enumeration(ty) => self.lt(self.height(value, ty), than),
            _ => Id::TRUE,
        }
    }
}

/// Whether a branch is a constant, or a constructor whose set plainly has a member.
fn makes_a_value(branch: &Branch) -> bool {
    branch.argument.as_ref().is_none_or(|set| match set.as_op() {
        Some((Op::Carrier, _)) => matches!(set.ty().element(), Some(Type::Int | Type::Given(_))),
        Some((op, _)) => {
            set.is_total() && matches!(op, Op::Nat | Op::Nat1 | Op::Power | Op::Finset | Op::Seqs)
        }
        None => false,
    })
}
