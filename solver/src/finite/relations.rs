//! Relations: the images of a key, and the operators that are built on those.

use std::rc::Rc;

use zoracle_grammar::core::{Op, Term, Type};

use super::cells::{Cell, Cells, Images, Known};
use super::encoder::{Encoded, Encoder, Snag};
use super::formulas::Num;
use super::sym::{Env, Form, Set, Sym};
use crate::smt::Id;

const MOST_ITERATIONS: i64 = 200;

impl Encoder {
    pub fn images(&self, relation: &Set, key: &Sym) -> Encoded<Images> {
        let smt = &self.smt;
        self.remember(&self.images, (relation.clone(), key.clone(), self.depth.get()), || {
            match relation.form() {
                Form::Cells(cells) => self.look_up(cells, key),
                Form::Sequence(sequence) => {
                    let inside = smt.and([smt.le(smt.int(1), key.num()), smt.le(key.num(), sequence.length)]);
                    Ok(single(inside, self.item(&sequence.items, key.num())?))
                }
                Form::Table(table) => {
                    let mut cells = self.look_up(&table.points, key)?.cells;
                    cells.push(Cell::new(Id::TRUE, table.default.clone()));
                    Ok(single(self.contains(&table.domain, key)?, self.first(&cells)?))
                }
                Form::Either(condition, a, b) => {
                    Ok(self.choice(*condition, self.images(a, key)?, self.images(b, key)?))
                }
                Form::Comprehension(term, env) => self.comprehension_images(term, env, key),
                Form::Op(term, args) => match self.attempt(|| self.operator_images(relation, key))? {
                    Some(images) => Ok(images),
                    None => self.images(&self.unfolded_set(term, args)?, key),
                },
                Form::Range(..) => Err(Snag::Unlisted),
            }
        })
    }

    fn operator_images(&self, relation: &Set, key: &Sym) -> Encoded<Images> {
        let images = |relation: &Sym| self.images(relation.set(), key);
        let kept = |images: Images, set: &Sym, of_key: bool, inside: bool| {
            let keep = |cell: &Cell| {
                let has = self.contains(set.set(), if of_key { key } else { &cell.value })?;
                Ok(self.narrow(cell, if inside { has } else { self.smt.not(has) }))
            };
            Ok(Images { cells: images.cells.iter().map(keep).collect::<Encoded<_>>()?, ..images })
        };
        let several = |cells| Ok(Images { cells, unique: false });
        match relation.as_op().ok_or(Snag::Unlisted)? {
            (Op::Override, [base, changes]) => {
                let changed = images(changes)?;
                Ok(self.choice(self.any(&changed.cells), changed, images(base)?))
            }
            (Op::Union, [a, b]) => several([images(a)?.cells, images(b)?.cells].concat()),
            (op @ (Op::DomRestrict | Op::DomSubtract), [keys, relation]) => {
                kept(images(relation)?, keys, true, op == Op::DomRestrict)
            }
            (op @ (Op::RanRestrict | Op::RanSubtract), [relation, values]) => {
                kept(images(relation)?, values, false, op == Op::RanRestrict)
            }
            (Op::Id, [of]) => Ok(single(self.contains(of.set(), key)?, key.clone())),
            (Op::Cross, [keys, values]) => {
                kept(several(self.list(values.set())?.iter().cloned().collect())?, keys, true, true)
            }
            (Op::Compose, [first, second]) => {
                let (middles, mut ends) = (images(first)?, Vec::new());
                let mut unique = middles.unique;
                for middle in &middles.cells {
                    let onward = self.images(second.set(), &middle.value)?;
                    ends.extend(onward.cells.iter().map(|end| self.narrow(end, middle.guard)));
                    unique &= onward.unique;
                }
                Ok(Images { cells: ends, unique })
            }
            (Op::ReflexiveClosure, [steps]) => {
                let mut reached = self.look_up(&*self.closure(self.list(steps.set())?)?, key)?.cells;
                reached.push(Cell::new(Id::TRUE, key.clone()));
                several(reached)
            }
            _ => self.look_up(&*self.list(relation)?, key),
        }
    }

    fn choice(&self, condition: Id, yes: Images, no: Images) -> Images {
        let first = yes.cells.iter().map(|cell| self.narrow(cell, condition));
        let second = no.cells.iter().map(|cell| self.narrow(cell, self.smt.not(condition)));
        let cells = first.chain(second).filter(|cell| cell.guard != Id::FALSE).collect();
        Images { cells, unique: yes.unique && no.unique }
    }

    /// The domain of a relation whose form gives it.
    pub fn known_domain(&self, relation: &Set) -> Option<Set> {
        match relation.form() {
            Form::Sequence(sequence) => {
                Some(Form::Range(Some(self.smt.int(1)), Some(sequence.length)).into())
            }
            Form::Table(table) => Some(table.domain.clone()),
            _ => None,
        }
    }

    /// `keys ◁ relation`, of which only one need be listable.
    pub fn list_restricted(&self, keys: &Set, relation: &Set) -> Encoded<Rc<Cells>> {
        if !relation.is_listed()
            && !keys.is_whole()
            && let Some(keys) = self.attempt(|| self.list(keys))?
        {
            return self.restricted(relation, &keys);
        }
        self.filter(&*self.list(relation)?, |pair| self.contains(keys, pair.part(0)))
    }

    pub fn restricted(&self, relation: &Set, keys: &Cells) -> Encoded<Rc<Cells>> {
        let diagonal = self.map(keys, Known::Nothing, |key| Sym::pair(key.clone(), key.clone()))?;
        self.composed(&diagonal, relation)
    }

    pub fn composed(&self, first: &Cells, second: &Set) -> Encoded<Rc<Cells>> {
        let mut pairs = Vec::new();
        for step in first.iter() {
            for end in self.images(second, step.image())?.cells {
                pairs.push(Cell::new(
                    self.smt.and([step.guard, end.guard]),
                    Sym::pair(step.key().clone(), end.value),
                ));
            }
        }
        self.cells(pairs, Known::Nothing)
    }

    pub fn inverse(&self, pairs: &Cells) -> Encoded<Rc<Cells>> {
        self.map(pairs, pairs.known.min(Known::Distinct), |pair| {
            Sym::pair(pair.part(1).clone(), pair.part(0).clone())
        })
    }

    pub fn overridden(&self, base: &Cells, changes: &Cells) -> Encoded<Rc<Cells>> {
        let kept = self
            .filter(base, |pair| Ok(self.smt.not(self.any(&self.look_up(changes, pair.part(0))?.cells))))?;
        let known = if changes.len() == 1 { base.known } else { base.known.min(changes.known) };
        self.cells(kept.iter().chain(changes.iter()).cloned(), known)
    }

    /// Warshall's algorithm, with each key of a cell as a stop on the way.
    pub fn closure(&self, mut pairs: Rc<Cells>) -> Encoded<Rc<Cells>> {
        for stop in self.map(&pairs, Known::Nothing, |pair| pair.part(0).clone())?.iter() {
            let arriving = self.filter(&pairs, |pair| self.equal(pair.part(1), &stop.value))?;
            let leaving: Vec<&Cell> = pairs.iter().filter(|pair| *pair.key() == stop.value).collect();
            let through = itertools::iproduct!(arriving.iter(), &leaving).map(|(first, second)| {
                let pair = Sym::pair(first.key().clone(), second.image().clone());
                Cell::new(self.smt.and([first.guard, second.guard]), pair)
            });
            pairs = self.cells(pairs.iter().cloned().chain(through), Known::Nothing)?;
        }
        Ok(pairs)
    }

    /// `iter times relation`, where `term` has the relation's type.
    pub fn iterate(&self, term: &Term, times: Num, relation: &Sym) -> Encoded<Set> {
        let lazily = |op, args: Vec<Sym>| {
            let operands = args.iter().map(|_| term.clone());
            Sym::from(Form::Op(Term::op(op, operands, term.ty().clone()), args))
        };
        let (of, _) = term.ty().sides().ok_or(Snag::Unlisted)?;
        let identity = Term::op(Op::Id, [Term::carrier(Type::clone(of))], term.ty().clone());
        let reach = times.known().map_or(self.bounds.scale.width as i64, i64::abs);
        if reach > MOST_ITERATIONS {
            return Err(Snag::TooLarge);
        }
        self.limit_to(self.smt.between(-reach, times, reach));
        let mut result = self.value(&identity, &Env::default())?.value;
        for (sign, step) in [(1, relation.clone()), (-1, lazily(Op::Inverse, vec![relation.clone()]))] {
            let mut power = step.clone();
            for count in 1..=reach {
                result = self.either(self.smt.is(times, sign * count), &power, &result)?;
                power = lazily(Op::Compose, vec![power, step.clone()]);
            }
        }
        Ok(result.set().clone())
    }
}

fn single(guard: Id, value: Sym) -> Images {
    let present = guard != Id::FALSE && !value.is_void();
    Images { cells: present.then(|| Cell::new(guard, value)).into_iter().collect(), unique: true }
}
