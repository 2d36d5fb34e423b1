//! Sequences, as a length and items.

use std::rc::Rc;

use itertools::Itertools;
use zoracle_grammar::core::Op;

use super::cells::{Cell, Cells, Known};
use super::encoder::{Encoded, Encoder};
use super::formulas::Num;
use super::sym::{Form, Partial, Sequence, Set, Sym};
use crate::smt::Id;

impl Encoder {
    /// The value of an operator on sequences. Other operators give nothing.
    pub fn sequence_operation(&self, op: Op, args: &[Sym]) -> Encoded<Option<Partial>> {
        let operand = match op {
            Op::Squash => return self.squash(&self.list(args[0].set())?).map(Some),
            Op::Extract => &args[1],
            Op::Cat | Op::Flatten | Op::Head | Op::Last | Op::Tail | Op::Front | Op::Reverse | Op::Filter => {
                &args[0]
            }
            _ => return Ok(None),
        };
        let smt = &self.smt;
        let (is_sequence, sequence) = self.sequence(operand.set())?;
        let Sequence { length, items } = &sequence;
        let nonempty = self.reaches(&sequence, 1);
        let shorter = |items: &[Sym]| self.bounded(smt.plus(*length, -1), items.to_vec());
        let (defined, value) = match op {
            Op::Head => (nonempty, self.item(items, smt.int(1))?),
            Op::Last => (nonempty, self.item(items, *length)?),
            Op::Tail => (nonempty, shorter(items.split_first().map_or(&[], |(_, rest)| rest)).into()),
            Op::Front => (nonempty, shorter(items.split_last().map_or(&[], |(_, rest)| rest)).into()),
            Op::Reverse => {
                let mirrored = (0..items.len() as i64).map(|back| self.item(items, smt.plus(*length, -back)));
                (Id::TRUE, self.bounded(*length, mirrored.collect::<Encoded<_>>()?).into())
            }
            Op::Cat => {
                let (is_sequence, second) = self.sequence(args[1].set())?;
                (is_sequence, self.concatenated(&sequence, &second)?.into())
            }
            Op::Flatten => self.flatten(&sequence)?,
            _ => {
                let (set, side) = if op == Op::Extract { (&args[0], 0) } else { (&args[1], 1) };
                let pairs = self.list(&Form::Sequence(sequence.clone()).into())?;
                let kept = self.filter(&pairs, |pair| self.contains(set.set(), pair.part(side)))?;
                (Id::TRUE, self.squash(&kept)?.value)
            }
        };
        Ok(Some(Partial::new(smt.and([is_sequence, defined]), value)))
    }

    /// Whether a relation is a sequence, and if so which.
    pub fn sequence(&self, relation: &Set) -> Encoded<(Id, Sequence)> {
        let smt = &self.smt;
        if let Form::Sequence(sequence) = relation.form() {
            return Ok((Id::TRUE, sequence.clone()));
        }
        if let Some((Op::Override, [base, change])) = relation.as_op()
            && let (Form::Sequence(base), Form::Cells(change)) = (base.set().form(), change.set().form())
            && let [change @ Cell { guard: Id::TRUE, .. }] = change.iter().as_slice()
        {
            return self.updated(base, change.key().num(), change.image());
        }
        let pairs = self.list(relation)?;
        let length = self.count(&pairs)?;
        let inside = |pair: &Sym| {
            Ok(smt.and([smt.le(smt.int(1), pair.part(0).num()), smt.le(pair.part(0).num(), length)]))
        };
        let is_sequence = smt.and([self.is_function(&pairs)?, self.every(pairs.iter(), inside)?]);
        let item = |position| self.first(&self.look_up(&pairs, &smt.int(position).into())?.cells);
        Ok((is_sequence, self.bounded(length, (1..=length.high).map(item).collect::<Encoded<_>>()?)))
    }

    /// Whether `sequence ⊕ {position ↦ item}` is a sequence, and if so which.
    fn updated(&self, sequence: &Sequence, position: Num, item: &Sym) -> Encoded<(Id, Sequence)> {
        let smt = &self.smt;
        let adjoins = smt.and([smt.le(smt.int(1), position), smt.le(position, smt.plus(sequence.length, 1))]);
        let old = sequence.items.iter().chain([&Sym::Void]);
        let items = (1..).zip(old).map(|(at, old)| self.either(smt.is(position, at), item, old));
        Ok((adjoins, self.bounded(smt.max(sequence.length, position), items.collect::<Encoded<_>>()?)))
    }

    /// The sequence of that length, which is taken not to pass the first item that is void.
    fn bounded(&self, length: Num, mut items: Vec<Sym>) -> Sequence {
        items.truncate(items.iter().position(Sym::is_void).unwrap_or(items.len()));
        let most = length.high.clamp(0, items.len() as i64);
        items.truncate(most as usize);
        let least = length.low.clamp(0, most);
        let length =
            if least == most { self.smt.int(most) } else { Num { low: least, high: most, ..length } };
        Sequence { length, items: items.into() }
    }

    pub fn reaches(&self, sequence: &Sequence, position: i64) -> Id {
        self.smt.le(self.smt.int(position), sequence.length)
    }

    /// The range of a sequence.
    pub fn items(&self, sequence: &Sequence) -> Encoded<Rc<Cells>> {
        let cell =
            |(first, _, item): (i64, i64, &Sym)| Cell::new(self.reaches(sequence, first), item.clone());
        self.cells(runs(&sequence.items, 1).map(cell), Known::Nothing)
    }

    /// The item at a position counted from 1. Outside the list it is arbitrary, or void.
    pub fn item(&self, items: &[Sym], position: Num) -> Encoded<Sym> {
        let (first, last) = (position.low.max(1), position.high.min(items.len() as i64));
        if first > last {
            return Ok(Sym::Void);
        }
        let runs = runs(&items[first as usize - 1..last as usize], first)
            .filter(|&(first, last, _)| self.smt.may_lie(first, position, last));
        let cells: Vec<Cell> = runs
            .map(|(_, last, item)| Cell::new(self.smt.le(position, self.smt.int(last)), item.clone()))
            .collect();
        self.first(&cells)
    }

    fn concatenated(&self, first: &Sequence, second: &Sequence) -> Encoded<Sequence> {
        let smt = &self.smt;
        let item = |position: i64| {
            let later = self.item(&second.items, smt.sub(smt.int(position), first.length))?;
            let earlier = first.items.get(position as usize - 1).unwrap_or(&Sym::Void);
            self.either(self.reaches(first, position), earlier, &later)
        };
        let items = (1..=(first.items.len() + second.items.len()) as i64).map(item);
        Ok(self.bounded(smt.sum([first.length, second.length]), items.collect::<Encoded<_>>()?))
    }

    fn flatten(&self, sequences: &Sequence) -> Encoded<(Id, Sym)> {
        let smt = &self.smt;
        let (mut conditions, mut whole) = (Vec::new(), self.bounded(smt.int(0), Vec::new()));
        for (position, item) in (1..).zip(&*sequences.items) {
            let (present, (is_sequence, part)) =
                (self.reaches(sequences, position), self.sequence(item.set())?);
            conditions.push(smt.implies(present, is_sequence));
            whole = self.concatenated(
                &whole,
                &Sequence { length: smt.pick(present, part.length, smt.int(0)), ..part },
            )?;
        }
        Ok((smt.and(conditions), whole.into()))
    }

    /// The values of a function on integers, in the order of their keys.
    fn squash(&self, pairs: &Rc<Cells>) -> Encoded<Partial> {
        let smt = &self.smt;
        let pairs = self.distinct(pairs)?;
        let (ranks, length) = self.ranks(&pairs)?;
        let mut candidates = vec![Vec::new(); pairs.len()];
        for (pair, rank) in pairs.iter().zip(ranks) {
            for index in (rank.low..=rank.high).filter(|&index| smt.may_lie(index, rank, index)) {
                self.spend(1)?;
                let present = smt.and([pair.guard, smt.is(rank, index)]);
                candidates[index as usize].push(Cell::new(present, pair.image().clone()));
            }
        }
        let items = candidates.iter().map(|cells| self.first(cells)).collect::<Encoded<_>>()?;
        Ok(Partial::new(self.is_function(&pairs)?, self.bounded(length, items)))
    }

    /// For each pair, if it is present, how many have a smaller key; and how many there are in all.
    fn ranks(&self, pairs: &Rc<Cells>) -> Encoded<(Vec<Num>, Num)> {
        let smt = &self.smt;
        let (mut ranks, mut count) = (Vec::new(), smt.int(0));
        if pairs.iter().tuple_windows().all(|(a, b)| a.key().num().high < b.key().num().low) {
            for block in pairs.iter().as_slice().chunk_by(|a, b| a.guard == b.guard) {
                ranks.extend((0..block.len() as i64).map(|offset| smt.plus(count, offset)));
                count = smt.pick(block[0].guard, smt.plus(count, block.len() as i64), count);
            }
            return Ok((ranks, count));
        }
        for pair in pairs.iter() {
            self.spend(pairs.len())?;
            let precedes = |other: &Cell| smt.and([other.guard, smt.lt(other.key().num(), pair.key().num())]);
            ranks.push(self.tally(pairs.iter().map(precedes)));
        }
        Ok((ranks, self.count(pairs)?))
    }

    /// Whether one sequence is a prefix, a suffix or an infix of another.
    pub fn occurs(&self, op: Op, part: &Set, whole: &Set) -> Encoded<Id> {
        let smt = &self.smt;
        let ((part_is_sequence, part), (whole_is_sequence, whole)) =
            (self.sequence(part)?, self.sequence(whole)?);
        let last = if op == Op::Prefix { 0 } else { whole.items.len() };
        let at = |skipped: usize| {
            let end = smt.plus(part.length, skipped as i64);
            let fits = if op == Op::Suffix { smt.eq(end, whole.length) } else { smt.le(end, whole.length) };
            Ok(smt.and([fits, self.agree(&part, &whole.items[skipped..])?]))
        };
        let somewhere = smt.or((0..=last).map(at).collect::<Encoded<Vec<_>>>()?);
        Ok(smt.and([part_is_sequence, whole_is_sequence, somewhere]))
    }
}

/// The runs of identical items, each with its first and last position, where the list starts at `next`.
fn runs(items: &[Sym], mut next: i64) -> impl Iterator<Item = (i64, i64, &Sym)> {
    items.chunk_by(Sym::eq).map(move |run| {
        next += run.len() as i64;
        (next - run.len() as i64, next - 1, &run[0])
    })
}
