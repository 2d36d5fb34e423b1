//! Predicates, in Kleene's logic.

use zoracle_grammar::core::{Kind, Op, Term};

use super::encoder::{Encoded, Encoder};
use super::literals::{Literal, Polarity, Structure};
use super::sym::{Env, Sym};
use crate::smt::Id;

impl Encoder {
    /// A formula that implies that a predicate is true, and whether it is exact.
    pub fn fact(&self, predicate: &Term) -> Encoded<(Id, bool)> {
        let (formula, caveat) =
            self.apart(|| self.claim(&Literal::is_true(predicate), Polarity::Positive, &Env::default()));
        Ok((self.smt.and([formula?, caveat.limit]), caveat.exact))
    }

    /// Whether the literal holds. At positive polarity the formula may choose values for ∃, and then
    /// only implies the literal; at negative polarity it is only implied.
    pub fn claim(&self, literal: &Literal, polarity: Polarity, env: &Env) -> Encoded<Id> {
        let env = env.for_term(&literal.term);
        self.remember(&self.claims, (literal.clone(), polarity, env.clone()), || match literal.structure() {
            Structure::All(parts) => self.junction(&parts, true, polarity, env),
            Structure::Any(parts) => self.junction(&parts, false, polarity, env),
            Structure::Some(scope, parts) => self.exists(&scope.vars, parts, polarity, env),
            Structure::Other => match literal.term.kind() {
                Kind::Op(Op::Undefined, _) => Ok(Id::bool(literal.lax)),
                Kind::Op(Op::Iff, sides) if !literal.lax => self.equivalence(literal, sides, polarity, env),
                Kind::Op(op, args) if !literal.lax => self.atom(literal, *op, args, polarity, env),
                _ => Ok(self.smt.not(self.claim(&literal.denied(), polarity.flipped(), env)?)),
            },
        })
    }

    /// Where a condition is true, and where it is false.
    pub fn truths(&self, condition: &Term, env: &Env) -> Encoded<(Id, Id)> {
        let literal = Literal::is_true(condition);
        let yes = self.claim(&literal, Polarity::Both, env)?;
        if condition.is_total() || yes == Id::TRUE {
            return Ok((yes, self.smt.not(yes)));
        }
        Ok((yes, self.claim(&literal.against(condition), Polarity::Both, env)?))
    }

    fn junction(&self, parts: &[Literal], all: bool, polarity: Polarity, env: &Env) -> Encoded<Id> {
        let mut formulas = Vec::with_capacity(parts.len());
        for part in parts {
            let formula = self.claim(part, polarity, env)?;
            if formula == Id::bool(!all) {
                return Ok(formula);
            }
            formulas.push(formula);
        }
        Ok(if all { self.smt.and(formulas) } else { self.smt.or(formulas) })
    }

    fn equivalence(&self, literal: &Literal, sides: &[Term], polarity: Polarity, env: &Env) -> Encoded<Id> {
        let left = Literal::is_true(&sides[0]);
        let right = [literal.about(&sides[1]), literal.against(&sides[1])];
        let cases = [left.clone(), left.against(&sides[0])].into_iter().zip(right);
        let cases = cases.map(|(left, right)| self.junction(&[left, right], true, polarity, env));
        Ok(self.smt.or(cases.collect::<Encoded<Vec<_>>>()?))
    }

    fn atom(&self, literal: &Literal, op: Op, args: &[Term], polarity: Polarity, env: &Env) -> Encoded<Id> {
        let Some((defined, values)) = self.arguments(args, env)? else { return Ok(Id::FALSE) };
        let outcome = match self.attempt(|| self.relation(op, &values))?.flatten() {
            Some(holds) if literal.truth => holds,
            Some(holds) => self.smt.not(holds),
            None => {
                let (definition, env) = self.definition(&literal.term, &values)?;
                self.claim(&literal.about(&definition), polarity, &env)?
            }
        };
        Ok(self.smt.and([defined, outcome]))
    }

    /// The relations that have an encoding of their own.
    fn relation(&self, op: Op, args: &[Sym]) -> Encoded<Option<Id>> {
        let smt = &self.smt;
        Ok(Some(match (op, args) {
            (Op::Eq, [a, b]) => self.equal(a, b)?,
            (Op::NotEq, [a, b]) => smt.not(self.equal(a, b)?),
            (Op::In, [x, set]) => self.contains(set.set(), x)?,
            (Op::NotIn, [x, set]) => smt.not(self.contains(set.set(), x)?),
            (Op::Less, [a, b]) => smt.lt(a.num(), b.num()),
            (Op::LessEq, [a, b]) => smt.le(a.num(), b.num()),
            (Op::Greater, [a, b]) => smt.lt(b.num(), a.num()),
            (Op::GreaterEq, [a, b]) => smt.le(b.num(), a.num()),
            (Op::Is(branch), [x]) => smt.is(x.num(), branch.into()),
            (Op::Finite, [set]) => self.is_finite(set.set())?,
            (Op::SubsetEq, [a, b]) => self.subset(a.set(), b.set())?,
            (Op::Subset, [a, b]) => {
                smt.and([self.subset(a.set(), b.set())?, smt.not(self.subset(b.set(), a.set())?)])
            }
            (Op::Prefix | Op::Suffix | Op::Infix, [part, whole]) => {
                self.occurs(op, part.set(), whole.set())?
            }
            _ => return Ok(None),
        }))
    }
}
