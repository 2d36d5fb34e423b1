//! Equality, inclusion and choice between symbolic values.

use std::iter;
use std::rc::Rc;

use zoracle_grammar::core::{Kind, Op};

use super::cells::{Cells, Known};
use super::encoder::{Encoded, Encoder, Snag};
use super::formulas::Num;
use super::layout::Layout;
use super::sym::{Form, Partial, Sequence, Set, Sym, Table};
use crate::smt::Id;

impl Encoder {
    pub fn equal(&self, a: &Sym, b: &Sym) -> Encoded<Id> {
        let smt = &self.smt;
        self.spend(1)?;
        let mut conditions = Vec::new();
        match (a, b) {
            (Sym::Void, _) | (_, Sym::Void) => return Ok(Id::FALSE),
            (Sym::Num(a), Sym::Num(b)) => return Ok(smt.eq(*a, *b)),
            _ if a == b => {}
            (Sym::Set(a), Sym::Set(b)) => {
                return self.remember(&self.equalities, (a.clone(), b.clone()), || self.equal_sets(a, b));
            }
            (Sym::Parts(a), Sym::Parts(b)) => {
                for (a, b) in iter::zip(&**a, &**b) {
                    match self.equal(a, b)? {
                        Id::FALSE => return Ok(Id::FALSE),
                        same => conditions.push(same),
                    }
                }
            }
            _ => {
                conditions.push(smt.eq(a.num(), b.num()));
                for (branch, (x, y)) in (0..).zip(iter::zip(a.parts(), b.parts())) {
                    if !x.is_void() && !y.is_void() {
                        conditions.push(smt.implies(smt.is(a.num(), branch), self.equal(x, y)?));
                    }
                }
            }
        }
        Ok(smt.and(conditions))
    }

    fn equal_sets(&self, a: &Set, b: &Set) -> Encoded<Id> {
        let smt = &self.smt;
        let is_empty = |set: &Set| matches!(set.form(), Form::Cells(cells) if cells.len() == 0);
        if let Some((Form::Sequence(sequence), _)) =
            [(a.form(), b), (b.form(), a)].into_iter().find(|(_, other)| is_empty(other))
        {
            return Ok(smt.is(sequence.length, 0));
        }
        if let (Form::Sequence(a), Form::Sequence(b)) = (a.form(), b.form()) {
            return Ok(smt.and([smt.eq(a.length, b.length), self.agree(a, &b.items)?]));
        }
        if let Some(x) = self.table(a)?
            && let Some(y) = self.table(b)?
            && self.is_finite(&x.domain) != Ok(Id::TRUE)
        {
            let agree = |point: &Sym| {
                let (left, right) = (self.images(a, point.part(0))?, self.images(b, point.part(0))?);
                self.equal(&self.first(&left.cells)?, &self.first(&right.cells)?)
            };
            let points = self.every(x.points.iter().chain(y.points.iter()), agree)?;
            let domains = self.equal(&Sym::Set(x.domain), &Sym::Set(y.domain))?;
            return Ok(smt.and([domains, points, self.equal(&x.default, &y.default)?]));
        }
        let (a, b) = if a.is_listed() { (a, b) } else { (b, a) };
        match self.subset(a, b)? {
            Id::FALSE => Ok(Id::FALSE),
            forwards => Ok(smt.and([forwards, self.subset(b, a)?])),
        }
    }

    /// Whether the sequence's items are those at the same places of the list, as far as that goes.
    pub fn agree(&self, sequence: &Sequence, items: &[Sym]) -> Encoded<Id> {
        let mut conditions = Vec::new();
        let mut previous = Id::TRUE;
        for (position, (a, b)) in (1..).zip(iter::zip(&*sequence.items, items)) {
            let same = self.equal(a, b)?;
            if std::mem::replace(&mut previous, same) != same {
                conditions.push(self.smt.implies(self.reaches(sequence, position), same));
            }
        }
        Ok(self.smt.and(conditions))
    }

    /// The set as a table, if its form shows it to be one.
    pub fn table(&self, set: &Set) -> Encoded<Option<Table>> {
        Ok(match (set.form(), set.as_op()) {
            (Form::Table(table), _) => Some(table.clone()),
            (_, Some((Op::Override, [base, changes]))) if changes.set().is_listed() => {
                let Some(base) = self.table(base.set())? else { return Ok(None) };
                let changes = self.list(changes.set())?;
                let inside = self.every(changes.iter(), |pair| self.contains(&base.domain, pair.part(0)))?;
                self.limit_to(self.smt.and([inside, self.is_function(&changes)?]));
                Some(Table { points: self.overridden(&base.points, &changes)?, ..base })
            }
            (Form::Comprehension(term, env), _)
                if let Kind::Bind(_, scope) = term.kind()
                    && let Some((Op::Tuple, [key, value])) = scope.body.as_op()
                    && let Some((Op::In, [member, declared])) = scope.guard.as_op()
                    && matches!(&scope.vars[..], [var] if key.as_var() == Some(var) && member == key
                        && !value.mentions(var) && !declared.mentions(var))
                    && let Partial { defined: Id::TRUE, value: default } = self.value(value, env)?
                    && let Partial { defined: Id::TRUE, value: Sym::Set(domain) } =
                        self.value(declared, env)?
                    && matches!(self.is_finite(&domain), Ok(Id::FALSE)) =>
            {
                let (pair, points) = (scope.body.ty().clone(), self.cells([], Known::Function)?);
                Some(Table { pair, declared: declared.clone(), domain, points, default })
            }
            _ => None,
        })
    }

    pub fn subset(&self, a: &Set, b: &Set) -> Encoded<Id> {
        let smt = &self.smt;
        match (a.form(), b.form()) {
            _ if a == b || b.is_whole() => return Ok(Id::TRUE),
            (Form::Either(condition, x, y), _) => {
                return Ok(smt.ite(*condition, self.subset(x, b)?, self.subset(y, b)?));
            }
            (&Form::Range(low, high), &Form::Range(floor, ceiling)) => {
                let ordered = |x: Option<Num>, y: Option<Num>| x.zip(y).map(|(x, y)| smt.le(x, y));
                let above = ordered(floor, low).unwrap_or(Id::bool(floor.is_none()));
                let below = ordered(high, ceiling).unwrap_or(Id::bool(ceiling.is_none()));
                return Ok(smt.implies(ordered(low, high).unwrap_or(Id::TRUE), smt.and([above, below])));
            }
            (&Form::Range(Some(low), Some(high)), _) if b.is_listed() => {
                let inside = self.filter(&*self.list(b)?, |member| self.contains(a, member))?;
                return Ok(smt.le(smt.plus(smt.sub(high, low), 1), self.count(&inside)?));
            }
            _ if b.is_listed() && a.is_infinite() => return self.list(b).map(|_| Id::FALSE),
            _ => {}
        }
        if let Some(cells) = self.attempt(|| self.list(a))? {
            return self.every(cells.iter(), |member| self.contains(b, member));
        }
        let layout = Layout::of_type(a.element_type().ok_or(Snag::Unlisted)?);
        let outside = |x: &[Sym]| Ok(smt.and([self.contains(a, &x[0])?, smt.not(self.contains(b, &x[0])?)]));
        Ok(smt.not(self.quantify(&[layout], outside)?))
    }

    /// `yes` where the condition holds, and `no` elsewhere. A void value gives way to the other.
    pub fn either(&self, condition: Id, yes: &Sym, no: &Sym) -> Encoded<Sym> {
        self.spend(1)?;
        let parts = |a: &[Sym], b: &[Sym]| {
            let part = |parts: &[Sym], index: usize| parts.get(index).cloned().unwrap_or(Sym::Void);
            let chosen = |index| self.either(condition, &part(a, index), &part(b, index));
            (0..a.len().max(b.len())).map(chosen).collect::<Encoded<_>>()
        };
        Ok(match (yes, no) {
            (Sym::Void, only) | (only, Sym::Void) => only.clone(),
            _ if condition == Id::TRUE || yes == no => yes.clone(),
            _ if condition == Id::FALSE => no.clone(),
            (Sym::Num(a), Sym::Num(b)) => self.smt.pick(condition, *a, *b).into(),
            (Sym::Parts(a), Sym::Parts(b)) => Sym::Parts(parts(a, b)?),
            (Sym::Set(a), Sym::Set(b)) => match (a.form(), b.form()) {
                (Form::Sequence(a), Form::Sequence(b)) => {
                    let length = self.smt.pick(condition, a.length, b.length);
                    Sequence { length, items: parts(&a.items, &b.items)? }.into()
                }
                (Form::Table(a), Form::Table(b)) if a.domain == b.domain => {
                    let points = self.merged(condition, &a.points, &b.points)?;
                    Form::Table(Table {
                        points,
                        default: self.either(condition, &a.default, &b.default)?,
                        ..a.clone()
                    })
                    .into()
                }
                (Form::Cells(a), Form::Cells(b)) => Form::Cells(self.merged(condition, a, b)?).into(),
                _ => Form::Either(condition, a.clone(), b.clone()).into(),
            },
            _ => Sym::Tagged(self.smt.pick(condition, yes.num(), no.num()), parts(yes.parts(), no.parts())?),
        })
    }

    pub fn merged(&self, condition: Id, yes: &Cells, no: &Cells) -> Encoded<Rc<Cells>> {
        let first = yes.iter().map(|cell| self.narrow(cell, condition));
        let second = no.iter().map(|cell| self.narrow(cell, self.smt.not(condition)));
        self.cells(first.chain(second), yes.known.min(no.known))
    }
}
