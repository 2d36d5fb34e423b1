//! The sizes of sets. That of a changed set is given in terms of the original's, which spares the
//! solver from counting the same cells twice.

use zoracle_grammar::core::Op;

use super::cells::Known;
use super::encoder::{Encoded, Encoder};
use super::formulas::Num;
use super::sym::{Form, Partial, Set, Sym};

impl Encoder {
    pub fn cardinality(&self, set: &Set) -> Encoded<Partial> {
        match set.form() {
            _ if set.is_infinite() => Ok(Partial::UNDEFINED),
            Form::Table(table) => self.cardinality(&table.domain),
            Form::Either(condition, a, b) => {
                let (a, b) = (self.cardinality(a)?, self.cardinality(b)?);
                let defined = self.smt.ite(*condition, a.defined, b.defined);
                Ok(Partial::new(defined, self.either(*condition, &a.value, &b.value)?))
            }
            _ => self.size(set).map(Partial::total),
        }
    }

    fn size(&self, set: &Set) -> Encoded<Num> {
        let smt = &self.smt;
        self.remember(&self.sizes, set.clone(), || match set.form() {
            Form::Sequence(sequence) => Ok(sequence.length),
            Form::Range(Some(low), Some(high)) => Ok(smt.max(smt.plus(smt.sub(*high, *low), 1), smt.int(0))),
            _ => match self.size_by_change(set)? {
                Some(size) => Ok(smt.within(size.id, size.low.max(0), size.high)),
                None => self.count(&self.list(set)?),
            },
        })
    }

    fn size_by_change(&self, set: &Set) -> Encoded<Option<Num>> {
        let smt = &self.smt;
        let Some((op, args)) = set.as_op().filter(|(_, args)| args.iter().all(|arg| arg.set().is_listed()))
        else {
            return Ok(None);
        };
        let is_function = |relation: &Sym| Ok(self.list(relation.set())?.known == Known::Function);
        let is_smaller = |a: &Sym, b: &Sym| Ok(self.list(a.set())?.len() < self.list(b.set())?.len());
        let how_many = |set: &Sym, test: &dyn Fn(&Sym) -> Encoded<_>| {
            self.count(&self.filter(&*self.list(set.set())?, test)?)
        };
        let is_key = |function: &Sym, key: &Sym| Ok(self.any(&self.images(function.set(), key)?.cells));
        Ok(Some(match (op, args) {
            (Op::Inverse, [r]) => self.size(r.set())?,
            (Op::Dom, [f]) if is_function(f)? => self.size(f.set())?,
            (Op::Union, [a, b]) => {
                let (a, b) = if is_smaller(a, b)? { (b, a) } else { (a, b) };
                smt.sum([self.size(a.set())?, how_many(b, &|x| Ok(smt.not(self.contains(a.set(), x)?)))?])
            }
            (Op::Minus, [a, b]) if is_smaller(b, a)? => {
                smt.sub(self.size(a.set())?, how_many(b, &|x| self.contains(a.set(), x))?)
            }
            (Op::DomSubtract, [keys, f]) if is_function(f)? && is_smaller(keys, f)? => {
                smt.sub(self.size(f.set())?, how_many(keys, &|key| is_key(f, key))?)
            }
            (Op::Override, [f, g])
                if is_function(f)? && (is_function(g)? || self.list(g.set())?.len() == 1) =>
            {
                smt.sum([self.size(f.set())?, how_many(g, &|pair| Ok(smt.not(is_key(f, pair.part(0))?)))?])
            }
            _ => return Ok(None),
        }))
    }
}
