//! Random well-typed terms over every operator, with undefined parts, binders and shadowing.

use std::collections::BTreeMap;
use std::str::Chars;

use fastrand::Rng;
use zoracle_grammar::core::Arrow::*;
use zoracle_grammar::core::Op::{self, *};
use zoracle_grammar::core::{Binder, Term, Type, Var};

use crate::world::{World, colour, given, record, tree};

/// Operators by signature: the result's type, then the arguments'. Types are in prefix form, with
/// `B`ool, `I`nteger, `C`olour, `T`ree, the record `W`, `P`ower set, `*` for a pair, `R`elation,
/// `S`equence, and the variables `x`, `y` and `z`.
const SIGNATURES: &[(&str, &[Op])] = &[
    ("B B B", &[And, Or, Implies, Iff]),
    ("B B", &[Not, Holds]),
    ("x B x x", &[If]),
    ("B x x", &[Eq, NotEq]),
    ("B Px Px", &[Eq, SubsetEq, Subset]),
    ("B Rxy Rxy", &[Eq, SubsetEq]),
    ("B Sx Sx", &[Eq, Prefix, Suffix, Infix]),
    ("B x Px", &[In, In, NotIn]),
    ("B Rxy PRxy", &[In, In]),
    ("B Sx PSx", &[In]),
    ("B RxI PRxI", &[In]),
    ("B I I", &[Eq, Less, LessEq, Greater, GreaterEq]),
    ("B Px", &[Finite]),
    ("I I", &[Neg]),
    ("I I I", &[Add, Sub, Mul, Div, Mod]),
    ("I Px", &[Card, Card]),
    ("I Rxy", &[Card]),
    ("I PI", &[Min, Max]),
    ("*xy x y", &[Tuple, Tuple, Tuple]),
    ("x *xy", &[Part(0)]),
    ("PG W", &[Part(1)]),
    ("W I PG", &[Tuple]),
    ("T *IT", &[Construct(1)]),
    ("T PC", &[Construct(2)]),
    ("B T", &[Is(0), Is(1), Is(2)]),
    ("*IT T", &[Open(1)]),
    ("PC T", &[Open(2)]),
    ("x Px", &[The, Choose, Loose]),
    ("y Rxy x", &[Apply, Apply]),
    ("Px", &[Carrier]),
    ("Px x", &[Set]),
    ("Px x x", &[Set]),
    ("PI", &[Nat, Nat1]),
    ("PI I I", &[Range, Range]),
    ("PPx Px", &[Power, Power1, Finset, Finset1]),
    ("Rxy Px Py", &[Cross]),
    ("Px Px Px", &[Union, Intersect, Minus]),
    ("Px PPx", &[BigUnion, BigIntersect]),
    ("B RxPy", &[Disjoint]),
    ("B RxPy Py", &[Partition]),
    ("PRxy Px Py", &[Arrow(Relation), Arrow(PartialFunction), Arrow(TotalFunction), Arrow(Bijection)]),
    ("PRxy Px Py", &[Arrow(PartialInjection), Arrow(TotalInjection), Arrow(FiniteInjection)]),
    ("PRxy Px Py", &[Arrow(PartialSurjection), Arrow(TotalSurjection), Arrow(FiniteFunction)]),
    ("Px Rxy", &[Dom]),
    ("Py Rxy", &[Ran]),
    ("Py Rxy Px", &[Image]),
    ("Rxx Px", &[Id]),
    ("Rxz Rxy Ryz", &[Compose]),
    ("Rxy Px Rxy", &[DomRestrict, DomSubtract]),
    ("Rxy Rxy Py", &[RanRestrict, RanSubtract]),
    ("Rxy Ryx", &[Inverse]),
    ("Rxy Rxy Rxy", &[Override, Override]),
    ("Rxx Rxx", &[Closure, Closure, ReflexiveClosure]),
    ("Rxx I Rxx", &[Iterate]),
    ("PSx Px", &[Seqs, Seqs1, InjectiveSeqs]),
    ("Sx x", &[Seq]),
    ("Sx x x", &[Seq]),
    ("Sx Sx Sx", &[Cat, Cat]),
    ("Sx SSx", &[Flatten]),
    ("x Sx", &[Head, Last]),
    ("Sx Sx", &[Tail, Front, Reverse, Squash]),
    ("Sx PI Sx", &[Extract]),
    ("Sx Sx Px", &[Filter]),
    ("PRxI Px", &[Bags]),
    ("RxI x x", &[Bag]),
    ("I RxI x", &[Count]),
    ("RxI I RxI", &[Scale]),
    ("B x RxI", &[InBag]),
    ("B RxI RxI", &[SubBagEq]),
    ("RxI RxI RxI", &[BagUnion, BagMinus]),
    ("RxI Sx", &[Items]),
];

pub struct Terms {
    rng: Rng,
    scope: Vec<Var>,
}

type Instance = BTreeMap<char, Type>;

impl Terms {
    pub fn predicate(world: &World, rng: &mut Rng) -> Term {
        let (depth, scope) = (rng.u32(2..=4), world.variables.iter().map(|(var, _)| var.clone()).collect());
        Terms { rng: rng.fork(), scope }.term(&Type::Bool, depth)
    }

    fn term(&mut self, ty: &Type, depth: u32) -> Term {
        match self.rng.u32(0..100) {
            0 => Term::op(Undefined, [], ty.clone()),
            _ if *ty != Type::Bool && (depth == 0 || self.rng.u32(0..4) == 0) => self.leaf(ty),
            _ if depth == 0 => {
                let ty = self.any_type();
                self.leaf(&ty).member_of(&self.leaf(&Type::set(ty)))
            }
            1..16 if *ty == Type::Bool || ty.element().is_some() => self.binder(ty, depth - 1),
            _ => self.operation(ty, depth - 1),
        }
    }

    fn operation(&mut self, ty: &Type, depth: u32) -> Term {
        let mut fitting = Vec::new();
        for (signature, ops) in SIGNATURES {
            let (mut types, mut instance) = (signature.split(' '), Instance::new());
            let result = types.next().unwrap();
            let is_allowed = *ty != Type::Bool || result == "B" || **ops == [If];
            if is_allowed && matches(&mut expand(result).chars(), ty, &mut instance) {
                fitting.extend(ops.iter().map(|op| (*op, types.clone(), instance.clone())));
            }
        }
        let (op, types, mut instance) = self.rng.choice(fitting).unwrap();
        let types: Vec<Type> =
            types.map(|text| self.instantiate(&mut expand(text).chars(), &mut instance)).collect();
        let term = Term::op(op, types.iter().map(|ty| self.term(ty, depth)), ty.clone());
        if op == Choose { without_choice(term) } else { term }
    }

    fn instantiate(&mut self, pattern: &mut Chars, instance: &mut Instance) -> Type {
        match pattern.next().unwrap() {
            'P' => Type::set(self.instantiate(pattern, instance)),
            '*' => Type::pair(self.instantiate(pattern, instance), self.instantiate(pattern, instance)),
            letter => named(letter)
                .unwrap_or_else(|| instance.entry(letter).or_insert_with(|| self.any_type()).clone()),
        }
    }

    fn any_type(&mut self) -> Type {
        let pattern =
            self.rng.choice("G G G G G G I I I I I C T W PG PG SI *GI".split(' ').collect::<Vec<_>>());
        self.instantiate(&mut expand(pattern.unwrap()).chars(), &mut Instance::new())
    }

    /// A quantifier or a comprehension, often a λ, whose variables often hide others.
    fn binder(&mut self, ty: &Type, depth: u32) -> Term {
        let key = ty.sides().map(|(key, _)| key.clone()).filter(|_| self.rng.bool());
        let mut types = vec![key.clone().unwrap_or_else(|| self.any_type())];
        types.extend((self.rng.u32(0..4) == 0).then(|| self.any_type()));
        let mut vars: Vec<Var> = types.iter().map(|ty| self.bound_variable(ty)).collect();
        vars.dedup();
        let outer = self.scope.len();
        self.scope.extend(vars.iter().chain(&vars).chain(&vars).cloned());
        let mut guard: Vec<Term> = vars.iter().map(|var| self.declaration(var, depth)).collect();
        guard.extend(self.rng.bool().then(|| self.term(&Type::Bool, depth)));
        let body = match (key, ty.sides()) {
            (Some(_), Some((_, result))) => Term::tuple(vec![Term::var(&vars[0]), self.term(result, depth)]),
            _ => self.term(ty.element().unwrap_or(ty), depth),
        };
        self.scope.truncate(outer);
        let quantifier = if self.rng.bool() { Binder::Forall } else { Binder::Exists };
        Term::bind(if *ty == Type::Bool { quantifier } else { Binder::Set }, vars, Term::and(guard), body)
    }

    fn bound_variable(&mut self, ty: &Type) -> Var {
        self.variable(ty).filter(|_| self.rng.bool()).unwrap_or_else(|| Var::local("v", ty.clone()))
    }

    /// Usually draws the variable from a set or an equation that does not mention it.
    fn declaration(&mut self, var: &Var, depth: u32) -> Term {
        let whole = self.scope.clone();
        if self.rng.u32(0..8) > 0 {
            self.scope.retain(|other| other != var);
        }
        let declaration = match self.rng.u32(0..5) {
            0 => Term::var(var).equals(&self.term(&var.ty, depth)),
            _ => Term::var(var).member_of(&self.term(&Type::set(var.ty.clone()), depth)),
        };
        self.scope = whole;
        declaration
    }

    fn variable(&mut self, ty: &Type) -> Option<Var> {
        self.rng.choice(self.scope.iter().filter(|var| var.ty == *ty).collect::<Vec<_>>()).cloned()
    }

    fn leaf(&mut self, ty: &Type) -> Term {
        if let Some(var) = self.variable(ty).filter(|_| self.rng.u32(0..4) > 0) {
            return Term::var(&var);
        }
        let size = 0..self.rng.usize(0..=2);
        match (ty, ty.sides()) {
            (Type::Int, _) => Term::int(self.rng.i32(-2..=3)),
            (Type::Given(_), _) => Term::element("G1", given()),
            (Type::Free(_), _) => {
                Term::op(Construct(if *ty == colour() { self.rng.u32(0..3) } else { 0 }), [], ty.clone())
            }
            (_, Some((Type::Int, item))) => Term::op(Seq, size.map(|_| self.leaf(item)), ty.clone()),
            (Type::Set(element), _) => Term::op(Set, size.map(|_| self.leaf(element)), ty.clone()),
            _ => Term::op(Tuple, ty.parts().into_iter().map(|part| self.leaf(part)), ty.clone()),
        }
    }
}

/// `Choose` is for where every choice gives the same, so it is drawn only for a set of one element.
fn without_choice(choice: Term) -> Term {
    let ty = choice.ty().clone();
    let is_single = Term::op(The, choice.children().cloned(), ty.clone()).defined();
    Term::op(If, [is_single, choice, Term::op(Undefined, [], ty.clone())], ty)
}

fn expand(pattern: &str) -> String {
    pattern.replace('R', "P*").replace('S', "P*I")
}

fn named(letter: char) -> Option<Type> {
    let types = [Type::Bool, Type::Int, given(), colour(), tree(), record()];
    "BIGCTW".chars().zip(types).find(|(name, _)| *name == letter).map(|(_, ty)| ty)
}

fn matches(pattern: &mut Chars, ty: &Type, instance: &mut Instance) -> bool {
    match (pattern.next().unwrap(), ty) {
        ('P', Type::Set(element)) => matches(pattern, element, instance),
        ('*', Type::Tuple(parts)) => parts.iter().all(|part| matches(pattern, part, instance)),
        ('P' | '*', _) => false,
        (letter, _) => {
            named(letter).unwrap_or_else(|| instance.entry(letter).or_insert(ty.clone()).clone()) == *ty
        }
    }
}
