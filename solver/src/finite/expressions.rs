//! Expressions: a value, and the condition under which there is one.

use std::iter;

use zoracle_grammar::core::{Kind, Op, Term, Type, Var};
use zoracle_grammar::toolkit::unfold;

use super::cells::{Cell, Images, Known};
use super::encoder::{Caveat, Encoded, Encoder, Snag};
use super::layout::Layout;
use super::literals::Polarity;
use super::sym::{Env, Form, Partial, Sequence, Set, Sym};
use crate::smt::Id;

/// A guess at the extreme of a set that cannot be listed beats this many of the numbers next to it.
const NEIGHBOURS: i64 = 4;

impl Encoder {
    pub fn value(&self, term: &Term, env: &Env) -> Encoded<Partial> {
        let (op, args) = match term.kind() {
            Kind::Int(n) => return Ok(Partial::total(self.smt.big(n.clone()))),
            Kind::Element(name) => return Ok(Partial::total(self.element(term.ty(), name))),
            Kind::Var(var) => return self.look_up_var(var, env),
            Kind::Op(op, args) => (Some(*op), args.as_slice()),
            Kind::Bind(..) => (None, &[][..]),
        };
        let env = env.for_term(term);
        self.remember(&self.values, (term.clone(), env.clone()), || match op {
            None => Ok(Partial::total(Form::Comprehension(term.clone(), env.clone()))),
            Some(Op::If) => self.conditional(args, env),
            Some(op) => {
                let Some((defined, values)) = self.arguments(args, env)? else {
                    return Ok(Partial::UNDEFINED);
                };
                let result = self.operation(term, op, values)?;
                Ok(Partial::new(self.smt.and([defined, result.defined]), result.value))
            }
        })
    }

    /// Where all the terms are defined, and their values. Nothing if one of them never is.
    pub fn arguments(&self, terms: &[Term], env: &Env) -> Encoded<Option<(Id, Vec<Sym>)>> {
        let (mut conditions, mut values) = (Vec::new(), Vec::with_capacity(terms.len()));
        for term in terms {
            let Partial { defined, value } = self.value(term, env)?;
            match defined {
                Id::FALSE => return Ok(None),
                Id::TRUE => {}
                _ => conditions.push(defined),
            }
            values.push(value);
        }
        Ok(Some((self.smt.and(conditions), values)))
    }

    /// The toolkit's definition of the operator at the root of a term, with its parameters bound.
    pub fn definition(&self, term: &Term, args: &[Sym]) -> Encoded<(Term, Env)> {
        let Some((op, operands)) = term.as_op() else { return Err(Snag::Unlisted) };
        let types = operands.iter().map(Term::ty).chain([term.ty()]).cloned().collect();
        let mut unfolded = self.unfolded.borrow_mut();
        let (parameters, definition) = unfolded.entry((op, types)).or_insert_with(|| {
            let parameter =
                |(index, operand): (usize, &Term)| Var::local(format!("{index}"), operand.ty().clone());
            let parameters: Vec<Var> = operands.iter().enumerate().map(parameter).collect();
            let definition = unfold(&Term::op(op, parameters.iter().map(Term::var), term.ty().clone()));
            (parameters, definition)
        });
        let env =
            iter::zip(parameters, args).fold(Env::default(), |env, (var, arg)| env.with(var, arg.clone()));
        Ok((definition.clone().ok_or(Snag::Unlisted)?, env))
    }

    /// The value that the toolkit's definition gives the operator at the root of a term.
    pub fn by_definition(&self, term: &Term, args: &[Sym]) -> Encoded<Partial> {
        let (definition, env) = self.definition(term, args)?;
        self.value(&definition, &env)
    }

    fn look_up_var(&self, var: &Var, env: &Env) -> Encoded<Partial> {
        match (env.get(var), self.theory.recursive(var)) {
            (Some(value), _) => Ok(Partial::total(value.clone())),
            (None, Some(definition)) => self.value(definition, &Env::default()),
            (None, None) => Ok(Partial::total(self.variable(var)?.value)),
        }
    }

    fn conditional(&self, args: &[Term], env: &Env) -> Encoded<Partial> {
        let (yes, no) = self.truths(&args[0], env)?;
        let branch =
            |taken: Id, term| if taken == Id::FALSE { Ok(Partial::UNDEFINED) } else { self.value(term, env) };
        let (first, second) = (branch(yes, &args[1])?, branch(no, &args[2])?);
        let defined = self.smt.or([self.smt.and([yes, first.defined]), self.smt.and([no, second.defined])]);
        Ok(Partial::new(defined, self.either(yes, &first.value, &second.value)?))
    }

    fn operation(&self, term: &Term, op: Op, args: Vec<Sym>) -> Encoded<Partial> {
        let smt = &self.smt;
        let from = |low| Partial::total(Form::Range(Some(smt.int(low)), None));
        Ok(match (op, args.as_slice()) {
            (Op::Undefined, _) => Partial::UNDEFINED,
            (Op::Neg, [a]) => Partial::total(smt.neg(a.num())),
            (Op::Add, _) => Partial::total(smt.sum(args.iter().map(Sym::num))),
            (Op::Sub, [a, b]) => Partial::total(smt.sub(a.num(), b.num())),
            (Op::Mul, [a, b]) => Partial::total(smt.mul(a.num(), b.num())),
            (Op::Div, [a, b]) => Partial::new(smt.not(smt.is(b.num(), 0)), smt.div(a.num(), b.num())),
            (Op::Mod, [a, b]) => Partial::new(smt.not(smt.is(b.num(), 0)), smt.modulo(a.num(), b.num())),
            (Op::Tuple, _) => Partial::total(Sym::Parts(args.into())),
            (Op::Part(index), [whole]) => Partial::total(whole.part(index as usize).clone()),
            (Op::Construct(branch), []) => Partial::total(smt.int(branch.into())),
            (Op::Construct(branch), [argument]) => self.construct(term.ty(), branch as usize, argument)?,
            (Op::Open(branch), [x]) => {
                Partial::new(smt.is(x.num(), branch.into()), x.part(branch as usize).clone())
            }
            (Op::Carrier, _) if term.ty().element() == Some(&Type::Int) => {
                Partial::total(Form::Range(None, None))
            }
            (Op::Nat, _) => from(0),
            (Op::Nat1, _) => from(1),
            (Op::Range, [low, high]) => Partial::total(Form::Range(Some(low.num()), Some(high.num()))),
            (Op::Set, _) => {
                let cells = args.into_iter().map(|value| Cell::new(Id::TRUE, value));
                Partial::total(Form::Cells(self.cells(cells, Known::Nothing)?))
            }
            (Op::Seq, _) => {
                Partial::total(Sequence { length: smt.int(args.len() as i64), items: args.into() })
            }
            (Op::The | Op::Choose, [set]) => self.member(term.ty(), set.set(), op == Op::The)?,
            (Op::Loose, [set]) => {
                self.note(Caveat::INEXACT);
                self.member(term.ty(), set.set(), true)?
            }
            (Op::Apply, [function, key]) => self.apply(term.ty(), function.set(), key)?,
            (Op::Card, [set]) => self.cardinality(set.set())?,
            (Op::Min | Op::Max, [set]) => self.extreme(set.set(), op == Op::Max)?,
            (Op::Dom, [relation]) if let Some(domain) = self.known_domain(relation.set()) => {
                Partial::total(Sym::Set(domain))
            }
            (Op::Iterate, [times, relation]) => {
                Partial::total(Sym::Set(self.iterate(term, times.num(), relation)?))
            }
            _ => match self.attempt(|| self.sequence_operation(op, &args))?.flatten() {
                Some(result) => result,
                None if op == Op::Bag || op.is_partial(args.len()) => self.by_definition(term, &args)?,
                None => Partial::total(Form::Op(term.clone(), args)),
            },
        })
    }

    pub fn tagged(&self, branch: usize, argument: Sym) -> Sym {
        Sym::Tagged(
            self.smt.int(branch as i64),
            iter::repeat_n(Sym::Void, branch).chain([argument]).collect(),
        )
    }

    pub fn construct(&self, ty: &Type, branch: usize, argument: &Sym) -> Encoded<Partial> {
        let Some(declared) = &self.theory.spec().branches(ty)[branch].argument else {
            return Ok(Partial::UNDEFINED);
        };
        let Partial { defined, value: Sym::Set(set) } = self.value(declared, &Env::default())? else {
            return Ok(Partial::UNDEFINED);
        };
        Ok(Partial::new(
            self.smt.and([defined, self.contains(&set, argument)?]),
            self.tagged(branch, argument.clone()),
        ))
    }

    /// A member of a set: the `only` one, or any.
    fn member(&self, ty: &Type, set: &Set, only: bool) -> Encoded<Partial> {
        self.note(Caveat { exact: only, ..Caveat::NONE });
        match self.attempt(|| self.list(set))? {
            Some(cells) => self.only(&Images { cells: cells.iter().cloned().collect(), unique: !only }),
            None => self.guess(ty, |member| self.contains(set, member)),
        }
    }

    fn apply(&self, ty: &Type, function: &Set, key: &Sym) -> Encoded<Partial> {
        match self.attempt(|| self.images(function, key))? {
            Some(images) => self.only(&images),
            None => self.guess(ty, |image| self.contains(function, &Sym::pair(key.clone(), image.clone()))),
        }
    }

    /// Some value that passes the test. It is for the evaluator to see that there is no other.
    fn guess(&self, ty: &Type, test: impl Fn(&Sym) -> Encoded<Id>) -> Encoded<Partial> {
        if self.quantifiers.get() > 0 {
            return Err(Snag::Unlisted);
        }
        let guess = self.unknown("μ", &Layout::of_type(ty))?;
        self.limit_to(self.smt.and([guess.valid, test(&guess.value)?]));
        self.note(Caveat::INEXACT);
        Ok(Partial::total(guess.value))
    }

    fn extreme(&self, set: &Set, greatest: bool) -> Encoded<Partial> {
        let smt = &self.smt;
        if let Form::Range(low, high) = *set.form() {
            let inhabited = low.zip(high).map_or(Id::TRUE, |(low, high)| smt.le(low, high));
            return Ok(if greatest { high } else { low }
                .map_or(Partial::UNDEFINED, |end| Partial::new(inhabited, end)));
        }
        let Some(cells) = self.attempt(|| self.list(set))? else {
            return self
                .guess(&Type::Int, |x| self.is_locally_extreme(set, x, if greatest { 1 } else { -1 }));
        };
        let mut best = Partial::UNDEFINED;
        for cell in cells.iter() {
            let beats = match (&best.value, cell.value.num()) {
                (Sym::Num(best), n) if greatest => smt.lt(*best, n),
                (Sym::Num(best), n) => smt.lt(n, *best),
                _ => Id::TRUE,
            };
            let wins = smt.and([cell.guard, smt.implies(best.defined, beats)]);
            best = Partial::new(
                smt.or([best.defined, cell.guard]),
                self.either(wins, &cell.value, &best.value)?,
            );
        }
        Ok(best)
    }

    /// Implies that a number is a member and, unless the set is a comprehension, that the next few are not.
    fn is_locally_extreme(&self, set: &Set, x: &Sym, direction: i64) -> Encoded<Id> {
        if let Form::Comprehension(term, env) = set.form() {
            return self.comprehension_contains(term, env, x, Polarity::Positive);
        }
        let beyond =
            (1..=NEIGHBOURS).map(|step| self.contains(set, &self.smt.plus(x.num(), direction * step).into()));
        let is_passed = self.smt.or(beyond.collect::<Encoded<Vec<_>>>()?);
        Ok(self.smt.and([self.contains(set, x)?, self.smt.not(is_passed)]))
    }
}
