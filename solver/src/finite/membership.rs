//! Whether a value is in a set, which need not be listed for that.

use std::iter;

use zoracle_grammar::core::{Arrow, Op, Term, Type};

use super::cells::{Cells, Known};
use super::encoder::{Encoded, Encoder, Snag};
use super::literals::Polarity;
use super::sym::{Form, Partial, Set, Sym};
use crate::smt::Id;

impl Encoder {
    pub fn contains(&self, set: &Set, x: &Sym) -> Encoded<Id> {
        let smt = &self.smt;
        match set.form() {
            Form::Cells(cells) => self.among(cells, x),
            Form::Range(low, high) => {
                let (above, below) =
                    (low.map(|low| smt.le(low, x.num())), high.map(|high| smt.le(x.num(), high)));
                Ok(smt.and(above.into_iter().chain(below)))
            }
            Form::Sequence(_) | Form::Table(_) => self.maps(set, x),
            _ if set.is_whole() => Ok(Id::TRUE),
            form => self.remember(&self.members, (set.clone(), x.clone()), || match form {
                Form::Either(condition, a, b) => {
                    Ok(smt.ite(*condition, self.contains(a, x)?, self.contains(b, x)?))
                }
                Form::Comprehension(term, env) => self.comprehension_contains(term, env, x, Polarity::Both),
                Form::Op(term, args) => match self.attempt(|| self.operator_contains(set, x))? {
                    Some(contains) => Ok(contains),
                    None => self.contains(&self.unfolded_set(term, args)?, x),
                },
                _ => Err(Snag::Unlisted),
            }),
        }
    }

    /// The set that the toolkit's definition gives an operator.
    pub fn unfolded_set(&self, term: &Term, args: &[Sym]) -> Encoded<Set> {
        match self.by_definition(term, args)? {
            Partial { value: Sym::Set(set), .. } => Ok(set),
            _ => Err(Snag::Unlisted),
        }
    }

    fn operator_contains(&self, set: &Set, x: &Sym) -> Encoded<Id> {
        let smt = &self.smt;
        let has = |set: &Sym, x: &Sym| self.contains(set.set(), x);
        let (key, image) = (x.part(0), x.part(1));
        Ok(match set.as_op().ok_or(Snag::Unlisted)? {
            (Op::Union, [a, b]) => smt.or([has(a, x)?, has(b, x)?]),
            (Op::Intersect, [a, b]) => smt.and([has(a, x)?, has(b, x)?]),
            (Op::Minus, [a, b]) => smt.and([has(a, x)?, smt.not(has(b, x)?)]),
            (Op::Cross, sides) => smt.and(
                iter::zip(sides, x.parts())
                    .map(|(side, part)| has(side, part))
                    .collect::<Encoded<Vec<_>>>()?,
            ),
            (op @ (Op::Power | Op::Power1 | Op::Finset | Op::Finset1), [of]) => {
                let finite =
                    if matches!(op, Op::Finset | Op::Finset1) { self.is_finite(x.set())? } else { Id::TRUE };
                let empty =
                    if matches!(op, Op::Power1 | Op::Finset1) { self.is_empty(x.set())? } else { Id::FALSE };
                smt.and([self.subset(x.set(), of.set())?, finite, smt.not(empty)])
            }
            (Op::Arrow(arrow), [from, to]) => self.in_arrow(x.set(), arrow, from.set(), to.set())?,
            (op @ (Op::Seqs | Op::Seqs1 | Op::InjectiveSeqs), [of]) => {
                self.in_sequences(x.set(), op, of.set())?
            }
            (Op::Bags, [of]) => {
                let counts = Form::Range(Some(smt.int(1)), None).into();
                self.in_arrow(x.set(), Arrow::PartialFunction, of.set(), &counts)?
            }
            (Op::Dom, [relation]) => self.any(&self.images(relation.set(), x)?.cells),
            (Op::Id, [of]) => smt.and([has(of, key)?, self.equal(key, image)?]),
            (Op::Inverse, [relation]) => has(relation, &Sym::pair(image.clone(), key.clone()))?,
            (Op::DomRestrict, [keys, relation]) => smt.and([has(keys, key)?, has(relation, x)?]),
            (Op::DomSubtract, [keys, relation]) => smt.and([smt.not(has(keys, key)?), has(relation, x)?]),
            (Op::RanRestrict, [relation, values]) => smt.and([has(relation, x)?, has(values, image)?]),
            (Op::RanSubtract, [relation, values]) => {
                smt.and([has(relation, x)?, smt.not(has(values, image)?)])
            }
            (Op::Override | Op::Compose | Op::ReflexiveClosure, _) => self.maps(set, x)?,
            (Op::BigUnion, [sets]) => {
                self.any(self.filter(&*self.list(sets.set())?, |set| has(set, x))?.iter())
            }
            (Op::BigIntersect, [sets]) => self.every(self.list(sets.set())?.iter(), |set| has(set, x))?,
            _ => self.among(&*self.list(set)?, x)?,
        })
    }

    /// Whether a relation holds a pair, judged by the images of its key.
    fn maps(&self, relation: &Set, pair: &Sym) -> Encoded<Id> {
        let images = self.images(relation, pair.part(0))?;
        let differs = |image: &Sym| Ok(self.smt.not(self.equal(image, pair.part(1))?));
        Ok(self.smt.not(self.every(&images.cells, differs)?))
    }

    fn in_arrow(&self, relation: &Set, arrow: Arrow, from: &Set, to: &Set) -> Encoded<Id> {
        let smt = &self.smt;
        if !arrow.is_injective()
            && !arrow.is_surjective()
            && let Some(table) = self.table(relation)?
        {
            let points = self.every(table.points.iter(), |point| self.contains(to, point.part(1)))?;
            let total = if arrow.is_total() { self.subset(from, &table.domain)? } else { Id::TRUE };
            let finite = if arrow.is_finite() { self.is_finite(&table.domain)? } else { Id::TRUE };
            let (inside, default) = (self.subset(&table.domain, from)?, self.contains(to, &table.default)?);
            return Ok(smt.and([points, default, inside, total, finite]));
        }
        let pairs = self.list(relation)?;
        let inside =
            |pair: &Sym| Ok(smt.and([self.contains(from, pair.part(0))?, self.contains(to, pair.part(1))?]));
        let covers = |side: usize, set: &Set| {
            self.subset(
                set,
                &Form::Cells(self.map(&pairs, Known::Nothing, |pair| pair.part(side).clone())?).into(),
            )
        };
        Ok(smt.and([
            self.every(pairs.iter(), inside)?,
            if arrow.is_function() { self.is_function(&pairs)? } else { Id::TRUE },
            if arrow.is_injective() { self.is_injective(&pairs)? } else { Id::TRUE },
            if arrow.is_total() { covers(0, from)? } else { Id::TRUE },
            if arrow.is_surjective() { covers(1, to)? } else { Id::TRUE },
        ]))
    }

    fn is_injective(&self, pairs: &Cells) -> Encoded<Id> {
        self.is_function(&*self.inverse(pairs)?)
    }

    fn in_sequences(&self, relation: &Set, op: Op, of: &Set) -> Encoded<Id> {
        let (is_sequence, sequence) = self.sequence(relation)?;
        let further = match op {
            Op::Seqs1 => self.reaches(&sequence, 1),
            Op::InjectiveSeqs => self.is_injective(&*self.list(relation)?)?,
            _ => Id::TRUE,
        };
        let items = if of.is_whole() {
            Id::TRUE
        } else {
            self.every(self.items(&sequence)?.iter(), |item| self.contains(of, item))?
        };
        Ok(self.smt.and([is_sequence, items, further]))
    }

    fn is_empty(&self, set: &Set) -> Encoded<Id> {
        self.subset(set, &Form::Cells(self.cells([], Known::Distinct)?).into())
    }

    pub fn is_finite(&self, set: &Set) -> Encoded<Id> {
        match set.form() {
            _ if set.is_infinite() => Ok(Id::FALSE),
            Form::Range(..) | Form::Sequence(_) => Ok(Id::TRUE),
            Form::Table(table) => self.is_finite(&table.domain),
            Form::Either(condition, a, b) => {
                Ok(self.smt.ite(*condition, self.is_finite(a)?, self.is_finite(b)?))
            }
            _ => self.list(set).map(|_| Id::TRUE),
        }
    }
}

impl Set {
    /// Whether its form shows it to be infinite.
    pub fn is_infinite(&self) -> bool {
        let infinite = |set: &Sym| set.set().is_infinite();
        match (self.form(), self.as_op()) {
            (Form::Range(low, high), _) => low.is_none() || high.is_none(),
            (Form::Table(table), _) => table.domain.is_infinite(),
            (_, Some((Op::Carrier, _))) => self.element_type().is_some_and(has_integers),
            (_, Some((Op::Power | Op::Power1 | Op::Finset | Op::Finset1 | Op::Id | Op::Union, args))) => {
                args.iter().any(infinite)
            }
            (_, Some((Op::Seqs | Op::Seqs1 | Op::Bags, [of]))) => infinite(of) || of.set().is_whole(),
            (_, Some((Op::Cross, sides))) => {
                sides.iter().any(infinite) && sides.iter().all(|side| infinite(side) || side.set().is_whole())
            }
            (_, Some((Op::Minus, [a, b]))) => infinite(a) && matches!(b.set().form(), Form::Cells(_)),
            _ => false,
        }
    }
}

fn has_integers(ty: &Type) -> bool {
    *ty == Type::Int || ty.parts().into_iter().chain(ty.element()).any(has_integers)
}
