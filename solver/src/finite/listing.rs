//! Listing a set as cells.

use std::rc::Rc;

use itertools::Itertools;
use zoracle_grammar::core::{Op, Type};

use super::cells::{Cell, Cells, Known};
use super::encoder::{Encoded, Encoder, Snag};
use super::formulas::Num;
use super::layout::is_recursive;
use super::sym::{Env, Form, Partial, Set, Sym};
use crate::smt::Id;

/// The most cells that a range of known length, or a product, is listed in.
const LONGEST_LIST: usize = 5000;
/// A range whose ends vary is listed in full if they keep within this span.
const SHORT_SPAN: i64 = 128;
/// The most cells of a set whose subsets are listed.
const WIDEST_POWER_SET: usize = 8;

/// The steps that may go into listing a set that declares a kind of values, which is seldom the only way.
const STEPS_FOR_A_KIND: usize = 40_000;

impl Encoder {
    pub fn list(&self, set: &Set) -> Encoded<Rc<Cells>> {
        if let Form::Cells(cells) = set.form() {
            return Ok(cells.clone());
        }
        self.remember(&self.lists, set.clone(), || match set.is_derived() {
            true => self.list_afresh(set),
            false => self
                .briefly(STEPS_FOR_A_KIND + 10 * (self.bounds.reach() + self.bounds.stock.size()), || {
                    self.list_afresh(set)
                }),
        })
    }

    fn list_afresh(&self, set: &Set) -> Encoded<Rc<Cells>> {
        match set.form() {
            _ if set.is_infinite() => Err(Snag::Unlisted),
            Form::Sequence(sequence) => {
                let pair = |(position, item): (i64, &Sym)| {
                    Cell::new(
                        self.reaches(sequence, position),
                        Sym::pair(self.smt.int(position).into(), item.clone()),
                    )
                };
                self.cells((1..).zip(&*sequence.items).map(pair), Known::Function)
            }
            Form::Range(Some(low), Some(high)) => self.list_range(*low, *high),
            Form::Table(table) => self.restricted(set, &*self.list(&table.domain)?),
            Form::Either(condition, a, b) => self.merged(*condition, &*self.list(a)?, &*self.list(b)?),
            Form::Comprehension(term, env) => self.list_comprehension(term, env),
            Form::Op(term, args) => match self.attempt(|| self.list_operator(set))? {
                Some(cells) => Ok(cells),
                None => self.list(&self.unfolded_set(term, args)?),
            },
            _ => Err(Snag::Unlisted),
        }
    }

    fn list_range(&self, low: Num, high: Num) -> Encoded<Rc<Cells>> {
        let smt = &self.smt;
        let (span, length) = (high.high.saturating_sub(low.low), smt.plus(smt.sub(high, low), 1));
        let reach = self.bounds.reach() as i64;
        if length.known().is_none() && span <= SHORT_SPAN.max(2 * reach) {
            let cell = |n| Cell::new(smt.and([smt.le(low, n), smt.le(n, high)]), n.into());
            return self.cells((low.low..=high.high).map(|n| cell(smt.int(n))), Known::Distinct);
        }
        let count = length.known().unwrap_or(length.high.min(reach.max(length.low)));
        if count > LONGEST_LIST as i64 {
            return Err(Snag::Unlisted);
        }
        self.limit_to(smt.le(length, smt.int(count)));
        let cell = |offset| Cell::new(smt.lt(smt.int(offset), length), smt.plus(low, offset).into());
        self.cells((0..count).map(cell), Known::Distinct)
    }

    fn list_operator(&self, set: &Set) -> Encoded<Rc<Cells>> {
        let list = |set: &Sym| self.list(set.set());
        let has = |set: &Sym, x: &Sym| self.contains(set.set(), x);
        let lacks = |set: &Sym, x: &Sym| Ok(self.smt.not(has(set, x)?));
        match set.as_op().ok_or(Snag::Unlisted)? {
            (Op::Carrier, _) => self.list_type(set.element_type().ok_or(Snag::Unlisted)?),
            (Op::Union, [a, b]) => {
                self.cells(list(a)?.iter().chain(list(b)?.iter()).cloned(), Known::Nothing)
            }
            (Op::Intersect, [a, b]) => {
                let (a, b) = if b.set().is_listed() && !a.set().is_listed() { (b, a) } else { (a, b) };
                match self.attempt(|| list(a))? {
                    Some(cells) => self.filter(&cells, |x| has(b, x)),
                    None => self.filter(&*list(b)?, |x| has(a, x)),
                }
            }
            (Op::Minus, [a, b]) => self.filter(&*list(a)?, |x| lacks(b, x)),
            (Op::Cross, sides) => self.product(&sides.iter().map(list).collect::<Encoded<Vec<_>>>()?),
            (Op::Power | Op::Finset, [of]) => self.subsets(&list(of)?, 0),
            (Op::Power1 | Op::Finset1, [of]) => self.subsets(&list(of)?, 1),
            (Op::BigUnion, [sets]) => {
                let mut all = Vec::new();
                for outer in list(sets)?.iter() {
                    all.extend(list(&outer.value)?.iter().map(|inner| self.narrow(inner, outer.guard)));
                }
                self.cells(all, Known::Nothing)
            }
            (Op::Dom, [relation]) => {
                let pairs = list(relation)?;
                let known = if pairs.known == Known::Function { Known::Distinct } else { Known::Nothing };
                self.map(&pairs, known, |pair| pair.part(0).clone())
            }
            (Op::Ran, [relation]) => match relation.set().form() {
                Form::Sequence(sequence) => self.items(sequence),
                Form::Table(table) if table.domain.is_infinite() => {
                    let points =
                        table.points.iter().map(|point| Cell::new(point.guard, point.image().clone()));
                    self.cells(points.chain([Cell::new(Id::TRUE, table.default.clone())]), Known::Nothing)
                }
                _ => self.map(&*list(relation)?, Known::Nothing, |pair| pair.part(1).clone()),
            },
            (Op::Id, [of]) => {
                self.map(&*self.distinct(&list(of)?)?, Known::Function, |x| Sym::pair(x.clone(), x.clone()))
            }
            (Op::Inverse, [relation]) => self.inverse(&*list(relation)?),
            (Op::DomRestrict, [keys, relation]) => self.list_restricted(keys.set(), relation.set()),
            (Op::Image, [relation, keys]) => {
                self.map(&*self.list_restricted(keys.set(), relation.set())?, Known::Nothing, |pair| {
                    pair.part(1).clone()
                })
            }
            (Op::DomSubtract, [keys, relation]) => {
                self.filter(&*list(relation)?, |pair| lacks(keys, pair.part(0)))
            }
            (Op::RanRestrict, [relation, values]) => {
                self.filter(&*list(relation)?, |pair| has(values, pair.part(1)))
            }
            (Op::RanSubtract, [relation, values]) => {
                self.filter(&*list(relation)?, |pair| lacks(values, pair.part(1)))
            }
            (Op::Override, [base, changes]) => self.overridden(&*list(base)?, &*list(changes)?),
            (Op::Compose, [first, second]) => self.composed(&*list(first)?, second.set()),
            (Op::Closure, [relation]) => self.closure(list(relation)?),
            _ => Err(Snag::Unlisted),
        }
    }

    /// All values of a type.
    fn list_type(&self, ty: &Type) -> Encoded<Rc<Cells>> {
        match ty {
            Type::Given(given) => self.list_carrier(given),
            Type::Set(element) => self.subsets(&self.list_type(element)?, 0),
            Type::Tuple(_) | Type::Record(_) => {
                let parts = ty.parts().into_iter().map(|part| self.list_type(part));
                self.product(&parts.collect::<Encoded<Vec<_>>>()?)
            }
            Type::Free(_) if !is_recursive(self.theory.spec(), ty) => {
                let mut all = Vec::new();
                for (index, branch) in self.theory.spec().branches(ty).iter().enumerate() {
                    let Some(declared) = &branch.argument else {
                        all.push(Cell::new(Id::TRUE, self.smt.int(index as i64).into()));
                        continue;
                    };
                    let Partial { defined, value: Sym::Set(set) } = self.value(declared, &Env::default())?
                    else {
                        continue;
                    };
                    for cell in self.distinct(&self.list(&set)?)?.iter() {
                        all.push(Cell::new(
                            self.smt.and([defined, cell.guard]),
                            self.tagged(index, cell.value.clone()),
                        ));
                    }
                }
                self.cells(all, Known::Distinct)
            }
            _ => Err(Snag::Unlisted),
        }
    }

    pub fn product(&self, sides: &[Rc<Cells>]) -> Encoded<Rc<Cells>> {
        if sides.iter().fold(1, |size: usize, side| size.saturating_mul(side.len())) > LONGEST_LIST {
            return Err(Snag::Unlisted);
        }
        let tuple = |parts: Vec<&Cell>| {
            let values = parts.iter().map(|part| part.value.clone()).collect();
            Cell::new(self.smt.and(parts.iter().map(|part| part.guard)), Sym::Parts(values))
        };
        let known = sides.iter().map(|side| side.known).fold(Known::Distinct, Known::min);
        self.cells(sides.iter().map(|side| side.iter()).multi_cartesian_product().map(tuple), known)
    }

    /// The subsets that have at least `least` members.
    fn subsets(&self, cells: &Rc<Cells>, least: usize) -> Encoded<Rc<Cells>> {
        if cells.len() > WIDEST_POWER_SET {
            return Err(Snag::Unlisted);
        }
        let cells = self.distinct(cells)?;
        let subset = |chosen: Vec<&Cell>| {
            let members =
                self.cells(chosen.iter().map(|cell| Cell::new(Id::TRUE, cell.value.clone())), cells.known)?;
            Ok(Cell::new(self.smt.and(chosen.iter().map(|cell| cell.guard)), Form::Cells(members).into()))
        };
        let subsets = cells.iter().powerset().filter(|chosen| chosen.len() >= least).map(subset);
        self.cells(subsets.collect::<Encoded<Vec<_>>>()?, Known::Distinct)
    }
}
