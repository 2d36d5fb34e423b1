//! Expressions: each has a value, and a condition under which it is defined.

use zoracle_grammar::core::{Binder, Kind, Op, Term, Type};
use zoracle_grammar::toolkit::unfold;

use super::encoder::Encoder;
use super::extremes::End;
use super::values::{Env, Form, Set, Val};
use crate::smt::Id;

#[derive(Clone, Copy)]
pub(super) struct Partial {
    pub defined: Id,
    /// Where the term is undefined, this is some value of its type.
    pub value: Val,
}

fn total(value: Val) -> Partial {
    Partial { defined: Id::TRUE, value }
}

impl Encoder {
    pub fn partial(&self, term: &Term, env: &Env) -> Partial {
        match term.kind() {
            Kind::Var(var) => total(self.seen.denoted(self.variable(var, env))),
            Kind::Int(n) => total(Val::Scalar(self.int(n.clone()))),
            Kind::Element(name) => total(self.element(name, term.ty())),
            _ if *term.ty() == Type::Bool => {
                let holds = self.truth(term, true, env);
                Partial { defined: self.or([holds, self.truth(term, false, env)]), value: Val::Scalar(holds) }
            }
            Kind::Bind(Binder::Set, _) => total(Val::Set(self.enclose(term, env))),
            _ => self.partials.get((term.clone(), self.visible(term, env)), || {
                let result = self.operation(term, env);
                self.seen.denoted(result.value);
                result
            }),
        }
    }

    /// The values of a strict operator's arguments, and the condition that all are defined.
    pub fn arguments(&self, args: &[Term], env: &Env) -> (Id, Vec<Val>) {
        let partials: Vec<Partial> = args.iter().map(|arg| self.partial(arg, env)).collect();
        (self.and(partials.iter().map(|arg| arg.defined)), partials.iter().map(|arg| arg.value).collect())
    }

    /// A term together with the values of its free variables.
    pub fn enclose(&self, term: &Term, env: &Env) -> Set {
        let captured =
            term.free_vars().iter().map(|var| self.seen.denoted(self.variable(var, env))).collect();
        let element = term.ty().element().unwrap_or(term.ty()).clone();
        self.intern(Form::Comprehension(term.clone()), captured, element)
    }

    /// The meaning of an operator that has no encoding of its own: its definition in Z.
    pub fn by_definition(&self, term: &Term, env: &Env) -> Partial {
        match unfold(term) {
            Some(definition) => self.partial(&definition, env),
            None => {
                let unknown = self.enclose(term, env);
                let value = self.attribute("value", unknown, &[], term.ty());
                Partial { defined: self.flag("defined", unknown, &[]), value }
            }
        }
    }

    fn operation(&self, term: &Term, env: &Env) -> Partial {
        let (op, args) = term.as_op().expect("every other kind of term has been dealt with");
        if let (Op::If, [condition, yes, no]) = (op, args) {
            return self.conditional(condition, self.partial(yes, env), self.partial(no, env), env);
        }
        if let Some(result) = self.of_items(op, args, term.ty(), env) {
            return result;
        }
        let (defined, values) = self.arguments(args, env);
        let result = self
            .scalar_operation(op, &values)
            .or_else(|| self.selection(op, args, &values, term.ty()))
            .or_else(|| self.sequence_operation(op, &values))
            .or_else(|| Some(total(Val::Set(self.set_operation(op, &values, term.ty().element()?)?))))
            .unwrap_or_else(|| self.by_definition(term, env));
        Partial { defined: self.and([defined, result.defined]), value: result.value }
    }

    /// `items (s ⁀ t)` is `items s ⊎ items t`, and `items s ♯ x` is `#(s ▷ {x})`.
    fn of_items(&self, op: Op, args: &[Term], ty: &Type, env: &Env) -> Option<Partial> {
        match (op, args.first()?.as_op()?) {
            (Op::Items, (Op::Cat, halves)) => {
                let bags = halves.iter().map(|half| Term::op(Op::Items, [half.clone()], ty.clone()));
                Some(self.partial(&Term::op(Op::BagUnion, bags, ty.clone()), env))
            }
            (Op::Count, (Op::Items, [sequence])) if !matches!(sequence.as_op(), Some((Op::Cat, _))) => {
                let (defined, values) = self.arguments(&[sequence.clone(), args[1].clone()], env);
                let (sequence, wanted) = (values[0].set(), self.display(vec![values[1]], args[1].ty()));
                let count = self.card(self.restrict(Op::Intersect, sequence, None, Some(wanted)));
                Some(Partial {
                    defined: self.and([defined, self.is_sequence(sequence)]),
                    value: Val::Scalar(count),
                })
            }
            _ => None,
        }
    }

    fn conditional(&self, condition: &Term, yes: Partial, no: Partial, env: &Env) -> Partial {
        let [holds, fails] = [true, false].map(|wanted| self.truth(condition, wanted, env));
        let defined = self.or([self.and([holds, yes.defined]), self.and([fails, no.defined])]);
        let value = match (yes.defined, no.defined) {
            (_, Id::FALSE) => yes.value,
            (Id::FALSE, _) => no.value,
            _ => self.choose(holds, yes.value, no.value),
        };
        Partial { defined, value }
    }

    fn scalar_operation(&self, op: Op, args: &[Val]) -> Option<Partial> {
        use Val::{Scalar, Set};
        let nonzero = |b| self.not(self.eq(b, Id::ZERO));
        let (defined, value) = match (op, args) {
            (Op::Neg, &[Scalar(a)]) => (Id::TRUE, self.neg(a)),
            (Op::Add, _) => (Id::TRUE, self.sum(args.iter().map(|arg| arg.scalar()))),
            (Op::Sub, &[Scalar(a), Scalar(b)]) => (Id::TRUE, self.sub(a, b)),
            (Op::Mul, _) => (Id::TRUE, args.iter().fold(Id::ONE, |a, b| self.mul(a, b.scalar()))),
            (Op::Div, &[Scalar(a), Scalar(b)]) => (nonzero(b), self.div(a, b)),
            (Op::Mod, &[Scalar(a), Scalar(b)]) => (nonzero(b), self.modulo(a, b)),
            (Op::Card, &[Set(set)]) => (self.finite(set), self.card(set)),
            (Op::Min, &[Set(set)]) => self.extreme(set, End::Least),
            (Op::Max, &[Set(set)]) => self.extreme(set, End::Greatest),
            _ => return None,
        };
        Some(Partial { defined, value: Scalar(value) })
    }

    /// The operators whose result may be of any type.
    fn selection(&self, op: Op, terms: &[Term], args: &[Val], ty: &Type) -> Option<Partial> {
        Some(match (op, args) {
            (Op::Undefined, _) => {
                Partial { defined: Id::FALSE, value: self.attribute("any", self.carrier(ty), &[], ty) }
            }
            (Op::Tuple, _) => total(self.tuple(args.iter().copied())),
            (Op::Part(index), &[tuple]) => total(self.parts(tuple)[index as usize]),
            (Op::Construct(branch), _) => self.construct(ty, branch, args.first().copied()),
            (Op::Open(branch), &[value]) => self.open_branch(terms[0].ty(), branch, value),
            (Op::Apply, &[Val::Set(relation), point]) => self.apply(relation, point),
            // `some_element` may settle on a member, and this one must be left open.
            (Op::Loose, &[Val::Set(set)]) => {
                let any = self.attribute("loose", set, &[], ty);
                let value = self.choose(self.member(set, any), any, self.some_element(set));
                Partial { defined: self.member(set, value), value }
            }
            (Op::The | Op::Choose, &[Val::Set(set)]) => {
                let value = self.some_element(set);
                let alone = self.when(Id::bool(op == Op::The), || self.all(set, &|x| self.equal(x, value)));
                Partial { defined: self.and([self.member(set, value), alone]), value }
            }
            _ => return None,
        })
    }

    /// The total operators that make a set.
    fn set_operation(&self, op: Op, args: &[Val], element: &Type) -> Option<Set> {
        use Op::*;
        Some(match (op, args) {
            (Dom, &[Val::Set(r)]) => self.domain(r),
            (Ran, &[Val::Set(r)]) => self.range_of_defined(r),
            (DomRestrict, &[Val::Set(s), Val::Set(r)]) => self.restrict(Intersect, r, Some(s), None),
            (DomSubtract, &[Val::Set(s), Val::Set(r)]) => self.restrict(Minus, r, Some(s), None),
            (RanRestrict, &[Val::Set(r), Val::Set(s)]) => self.restrict(Intersect, r, None, Some(s)),
            (RanSubtract, &[Val::Set(r), Val::Set(s)]) => self.restrict(Minus, r, None, Some(s)),
            (Image, &[Val::Set(r), Val::Set(s)]) => self.range_of(self.restrict(Intersect, r, Some(s), None)),
            (ReflexiveClosure, &[Val::Set(r)]) => self.combine(Union, &[self.identity(r), self.closure(r)]),
            (Closure, &[Val::Set(r)]) => self.closure(r),
            (Iterate, &[Val::Scalar(n), Val::Set(r)]) => self.iterate(n, r),
            (
                Carrier | Set | Seq | Nat | Nat1 | Range | Power | Power1 | Finset | Finset1 | Cross | Union
                | Intersect | Minus | BigUnion | BigIntersect | Arrow(_) | Id | Compose | Inverse | Override
                | Seqs | Seqs1 | InjectiveSeqs,
                _,
            ) => self.intern(Form::Op(op), args.to_vec(), element.clone()),
            _ => return None,
        })
    }
}
