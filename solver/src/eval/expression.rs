//! Compiling expressions.

use itertools::Itertools;
use smallvec::SmallVec;
use zoracle_grammar::core::{Binder, Kind, Op, Term, Type, Var};
use zoracle_grammar::toolkit;

use super::code::Operand;
use super::compiler::{Compiler, Deferred};
use super::frame::{Halt, with_stack};
use super::lazy::{element_type, is_from_naturals, is_lazy, side_types};
use super::native;
use crate::value::{Symbolic, Value};

/// The most machine words in the result of arithmetic.
const MAX_WORDS: usize = 1 << 14;

impl Compiler {
    pub fn operand(&mut self, term: &Term) -> Operand {
        if let Some(operand) = self.operands.get(term) {
            return operand.clone();
        }
        let operand = with_stack(|| match term.kind() {
            Kind::Var(var) => self.variable(term, var),
            Kind::Int(n) => Operand::Constant(n.clone().into()),
            Kind::Element(name) => Operand::Constant(Value::Element(name.clone())),
            Kind::Bind(Binder::Set, _) => self.listing(term, term),
            Kind::Bind(..) => self.truth_value(term),
            Kind::Op(op, args) => self.operation(term, *op, args),
        });
        self.operands.insert(term.clone(), operand.clone());
        operand
    }

    fn variable(&mut self, term: &Term, var: &Var) -> Operand {
        if let Some(definition) = self.signature.theory.recursive(var) {
            return Operand::Constant(Value::Symbolic(Symbolic(definition.clone())));
        }
        let reason = format!("{} has no value", var.name);
        self.slot(var).map_or_else(
            || self.computed(term, move |frame| Err(frame.unknown(reason.clone()))),
            Operand::Variable,
        )
    }

    fn operation(&mut self, term: &Term, op: Op, args: &[Term]) -> Operand {
        use Op::*;
        match (op, args) {
            (Undefined, _) => self.computed(term, |_| Err(Halt::Undefined)),
            (If, [condition, yes, no]) => self.choice(term, condition, yes, no),
            (Neg, [n]) => self.arithmetic(term, Sub, &Term::int(0), n),
            (Add | Sub | Mul | Div | Mod, [a, b]) => self.arithmetic(term, op, a, b),
            (Tuple, _) => self.display(term, args, |parts| Value::tuple(parts.iter().copied().cloned())),
            (Set, [_, ..]) if let Some(sides) = sides_of_pairs(args) => {
                self.display(term, &sides, |sides| Value::relation(sides.iter().copied().cloned().tuples()))
            }
            (Override, _) if let Some(update) = self.update(term) => update,
            (Union | Minus | Cat, _) if let Some(edit) = self.edit(term) => edit,
            (Filter | Extract, _)
                if args.iter().any(is_lazy)
                    && let Some(definition) = toolkit::unfold(term) =>
            {
                self.operand(&definition)
            }
            (Set, _) => self.display(term, args, |elements| Value::set(elements.iter().copied().cloned())),
            (Seq, _) => {
                self.display(term, args, |elements| Value::sequence(elements.iter().copied().cloned()))
            }
            (Part(at), [whole]) => self.projection(term, whole, move |whole| whole.parts().get(at as usize)),
            (Open(branch), [made]) => self.projection(term, made, move |made| match made {
                Value::Constructed(other, argument) if *other == branch => Some(argument),
                _ => None,
            }),
            (Construct(branch), []) => Operand::Constant(Value::Constant(branch)),
            (Construct(branch), [argument]) => self.construction(term, branch, argument),
            (Apply, [relation, argument]) => self.application(term, relation, argument),
            (The | Choose, [set]) if is_lazy(set) => self.selection(term, op, set),
            (Loose, [set]) => self.loose(term, set),
            (Carrier, _) if let Type::Given(name) = element_type(term.ty()) => {
                let (slot, unknown) =
                    (self.slot(&Var::carrier(name)), Value::Symbolic(Symbolic(term.clone())));
                self.computed(term, move |frame| {
                    Ok(slot.and_then(|slot| frame.get(slot)).unwrap_or(&unknown).clone())
                })
            }
            (Nat | Nat1, _) => Operand::Constant(Value::Symbolic(Symbolic(term.clone()))),
            (
                Carrier | Power | Power1 | Finset | Finset1 | Arrow(_) | Seqs | Seqs1 | InjectiveSeqs | Bags,
                _,
            ) => self.listing(term, term),
            (Min | Max, [set]) if let Some((Range, [low, high])) = set.as_op() => {
                let (end, none) = (if op == Min { low } else { high }, Term::op(Undefined, [], Type::Int));
                self.choice(term, &Term::pred(LessEq, [low.clone(), high.clone()]), end, &none)
            }
            (Min, [set]) if is_from_naturals(set) => self.least(term, set),
            (Card, [set]) if let Some((Range, [low, high])) = set.as_op() => {
                let int = |op, a: &Term, b: &Term| Term::op(op, [a.clone(), b.clone()], Type::Int);
                let size = int(Add, &int(Sub, high, low), &Term::int(1));
                self.choice(term, &Term::pred(LessEq, [low.clone(), high.clone()]), &size, &Term::int(0))
            }
            (Card, [set]) => self.size(term, set),
            (Intersect, [lazy, set] | [set, lazy])
            | (Minus | RanRestrict | RanSubtract, [set, lazy])
            | (DomRestrict | DomSubtract, [lazy, set])
                if is_lazy(lazy) && !is_lazy(set) =>
            {
                self.filter(term, op, set, lazy)
            }
            (The | Choose, _) => self.toolkit(term, op),
            _ if *term.ty() == Type::Bool => self.truth_value(term),
            _ => self.toolkit(term, op),
        }
    }

    fn loose(&mut self, term: &Term, allowed: &Term) -> Operand {
        let only = self.operand(&Term::op(Op::The, [allowed.clone()], term.ty().clone()));
        self.computed(term, move |frame| match only.value(frame) {
            Err(Halt::Undefined) => {
                Err(frame.unknown("the spec leaves a generic constant's value open".into()))
            }
            result => result,
        })
    }

    fn truth_value(&mut self, predicate: &Term) -> Operand {
        self.choice_of(
            predicate,
            predicate,
            [true, false].map(|value| self.defer(move |_| Operand::Constant(Value::Bool(value)))),
        )
    }

    fn choice(&mut self, term: &Term, condition: &Term, yes: &Term, no: &Term) -> Operand {
        self.choice_of(term, condition, [yes, no].map(|branch| self.defer_operand(branch)))
    }

    fn choice_of(&mut self, term: &Term, condition: &Term, [yes, no]: [Deferred<Operand>; 2]) -> Operand {
        let is_true = self.test(condition, true);
        let is_false = (!condition.is_total()).then(|| self.defer_test(condition, false));
        self.computed(term, move |frame| match &is_false {
            _ if is_true(frame)? => yes.get().value(frame),
            Some(is_false) if !is_false.get()(frame)? => Err(Halt::Undefined),
            _ => no.get().value(frame),
        })
    }

    fn arithmetic(&mut self, term: &Term, op: Op, a: &Term, b: &Term) -> Operand {
        let (a, b) = (self.operand(a), self.operand(b));
        self.computed(term, move |frame| {
            match a.both(&b, frame).and_then(|(a, b)| native::arithmetic(op, a, b)) {
                Ok(Value::Big(n)) if n.as_sign_words().1.len() > MAX_WORDS => {
                    Err(frame.unknown("an integer has over a million bits".into()))
                }
                result => result,
            }
        })
    }

    fn display(&mut self, term: &Term, args: &[Term], build: fn(&[&Value]) -> Value) -> Operand {
        let args: Vec<Operand> = args.iter().map(|arg| self.operand(arg)).collect();
        let constants =
            args.iter().map(|arg| if let Operand::Constant(value) = arg { Some(value) } else { None });
        if let Some(values) = constants.collect::<Option<Vec<_>>>() {
            return Operand::Constant(build(&values));
        }
        self.computed(term, move |frame| {
            args.iter().try_for_each(|arg| arg.run(frame))?;
            Ok(build(&args.iter().map(|arg| arg.get(frame)).collect::<SmallVec<[_; 8]>>()))
        })
    }

    fn projection(
        &mut self,
        term: &Term,
        whole: &Term,
        project: impl Fn(&Value) -> Option<&Value> + Send + Sync + 'static,
    ) -> Operand {
        let whole = self.operand(whole);
        self.computed(term, move |frame| {
            whole.run(frame)?;
            project(whole.get(frame)).cloned().ok_or(Halt::Undefined)
        })
    }

    fn construction(&mut self, term: &Term, branch: u32, argument: &Term) -> Operand {
        let declared = self.spec().branches(term.ty())[branch as usize].argument.clone();
        let declared = self.member(&declared.expect("a constructor has a set"), &[(term.ty().clone(), None)]);
        let argument = self.operand(argument);
        self.computed(term, move |frame| {
            let argument = argument.value(frame)?;
            declared
                .has(&argument, frame)?
                .then(|| Value::constructed(branch, argument))
                .ok_or(Halt::Undefined)
        })
    }

    fn application(&mut self, term: &Term, relation: &Term, argument: &Term) -> Operand {
        if is_lazy(relation) {
            let image = self.image_of(relation, argument);
            return self.selection(term, Op::The, &image);
        }
        let (ty, relation, argument) =
            (relation.ty().clone(), self.operand(relation), self.operand(argument));
        self.computed(term, move |frame| match relation.both(&argument, frame)? {
            (Value::Set(set), key) if set.is_plain() && key.is_plain() => {
                set.apply(key).cloned().ok_or(Halt::Undefined)
            }
            (relation, key) => {
                let (relation, key) = (relation.clone(), key.clone());
                frame.apply(&relation, &key, &ty)
            }
        })
    }

    /// `{ y | (key, y) ∈ relation }`.
    pub fn image_of(&mut self, relation: &Term, key: &Term) -> Term {
        let var = Var::local("result", side_types(relation.ty()).1.clone());
        let var = var.fresh(|var| relation.mentions(var) || key.mentions(var));
        let maps = Term::tuple(vec![key.clone(), Term::var(&var)]).member_of(relation);
        Term::bind(Binder::Set, vec![var.clone()], maps, Term::var(&var))
    }
}

/// The left and right sides in turn, if each element is written as a pair.
fn sides_of_pairs(elements: &[Term]) -> Option<Vec<Term>> {
    let sides = elements.iter().map(|element| match element.as_op()? {
        (Op::Tuple, sides @ [_, _]) => Some(sides),
        _ => None,
    });
    Some(sides.collect::<Option<Vec<_>>>()?.concat())
}
