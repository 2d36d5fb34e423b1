//! Listed sets: values, each with the condition under which it is a member.

use std::rc::Rc;

use indexmap::IndexMap;
use itertools::Either;
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

use super::encoder::{Encoded, Encoder};
use super::formulas::Num;
use super::sym::{Partial, Sym};
use crate::smt::Id;

/// A choice among more cells than this is made by halves, so that the solver need not look at them all.
const LONGEST_CHAIN: usize = 32;

#[derive(Clone)]
pub(super) struct Cell {
    pub guard: Id,
    pub value: Sym,
}

pub(super) struct Cells {
    list: Vec<Cell>,
    pub known: Known,
    /// The positions of the cells whose [head](Sym::head) is a literal.
    by_head: FxHashMap<i64, SmallVec<[u32; 2]>>,
    headless: Vec<u32>,
}

/// What is known of the cells that are present together.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Known {
    Nothing,
    Distinct,
    /// They are pairs with distinct keys.
    Function,
}

/// The values to which a relation maps one key.
#[derive(Clone)]
pub(super) struct Images {
    pub cells: Vec<Cell>,
    /// Whether those that are present together are known to be equal.
    pub unique: bool,
}

impl Cell {
    pub fn new(guard: Id, value: Sym) -> Cell {
        Cell { guard, value }
    }

    pub fn key(&self) -> &Sym {
        self.value.part(0)
    }

    pub fn image(&self) -> &Sym {
        self.value.part(1)
    }
}

impl Cells {
    pub fn len(&self) -> usize {
        self.list.len()
    }

    pub fn iter(&self) -> std::slice::Iter<'_, Cell> {
        self.list.iter()
    }

    /// The cells that may have the same head as the value, with their positions.
    fn near(&self, value: &Sym) -> impl Iterator<Item = (usize, &Cell)> {
        let Some(head) = value.head() else { return Either::Left(self.list.iter().enumerate()) };
        let positions = self.by_head.get(&head).into_iter().flatten().chain(&self.headless);
        Either::Right(positions.map(|&position| (position as usize, &self.list[position as usize])))
    }
}

impl Encoder {
    pub fn cells(&self, cells: impl IntoIterator<Item = Cell>, known: Known) -> Encoded<Rc<Cells>> {
        let mut guards: IndexMap<Sym, SmallVec<[Id; 2]>, FxBuildHasher> = IndexMap::default();
        for cell in cells.into_iter().filter(|cell| cell.guard != Id::FALSE && !cell.value.is_void()) {
            guards.entry(cell.value).or_default().push(cell.guard);
        }
        self.spend(2 * guards.len())?;
        let list: Vec<Cell> =
            guards.into_iter().map(|(value, any)| Cell::new(self.smt.or(any), value)).collect();
        let mut cells = Cells { list, known, by_head: FxHashMap::default(), headless: Vec::new() };
        for (position, cell) in (0..).zip(&cells.list) {
            match cell.value.head() {
                Some(head) => cells.by_head.entry(head).or_default().push(position),
                None => cells.headless.push(position),
            }
        }
        Ok(Rc::new(cells))
    }

    pub fn filter(&self, cells: &Cells, keep: impl Fn(&Sym) -> Encoded<Id>) -> Encoded<Rc<Cells>> {
        let kept = |cell: &Cell| Ok(self.narrow(cell, keep(&cell.value)?));
        self.cells(cells.iter().map(kept).collect::<Encoded<Vec<_>>>()?, cells.known)
    }

    pub fn map(&self, cells: &Cells, known: Known, change: impl Fn(&Sym) -> Sym) -> Encoded<Rc<Cells>> {
        self.cells(cells.iter().map(|cell| Cell::new(cell.guard, change(&cell.value))), known)
    }

    /// The cell, present only where the condition holds too.
    pub fn narrow(&self, cell: &Cell, condition: Id) -> Cell {
        Cell::new(self.smt.and([cell.guard, condition]), cell.value.clone())
    }

    /// Whether every member passes the test.
    pub fn every<'a>(
        &self,
        cells: impl IntoIterator<Item = &'a Cell>,
        test: impl Fn(&Sym) -> Encoded<Id>,
    ) -> Encoded<Id> {
        let passes = |cell: &Cell| Ok(self.smt.implies(cell.guard, test(&cell.value)?));
        Ok(self.smt.and(cells.into_iter().map(passes).collect::<Encoded<Vec<_>>>()?))
    }

    pub fn any<'a>(&self, cells: impl IntoIterator<Item = &'a Cell>) -> Id {
        self.smt.or(cells.into_iter().map(|cell| cell.guard))
    }

    pub fn among(&self, cells: &Cells, value: &Sym) -> Encoded<Id> {
        if value.is_void() {
            return Ok(Id::FALSE);
        }
        Ok(self.any(&self.matching(cells, value, |cell| (&cell.value, &Sym::Void))?))
    }

    pub fn look_up(&self, cells: &Cells, key: &Sym) -> Encoded<Images> {
        let found = self.matching(cells, key, |cell| (cell.key(), cell.image()))?;
        Ok(Images { cells: found, unique: cells.known == Known::Function })
    }

    /// What the cells hold under a key, where `split` gives a cell's key and what it holds.
    /// Neighbours that differ only in consecutive keys are matched as one range.
    fn matching(&self, cells: &Cells, key: &Sym, split: fn(&Cell) -> (&Sym, &Sym)) -> Encoded<Vec<Cell>> {
        let literal = |cell: &Cell| if let Sym::Num(n) = split(cell).0 { n.known() } else { None };
        let mut near = cells.near(key).map(|(_, cell)| cell).peekable();
        let mut found = Vec::new();
        while let Some(cell) = near.next() {
            self.spend(1)?;
            let (own, held) = split(cell);
            let matches = match literal(cell) {
                None => self.equal(own, key)?,
                Some(first) => {
                    let alike = |next: &Cell| next.guard == cell.guard && split(next).1 == held;
                    let mut last = first;
                    while near.next_if(|next| literal(next) == Some(last + 1) && alike(next)).is_some() {
                        last += 1;
                    }
                    self.smt.between(first, key.num(), last)
                }
            };
            if matches != Id::FALSE {
                found.push(Cell::new(self.smt.and([cell.guard, matches]), held.clone()));
            }
        }
        Ok(found)
    }

    /// The same set, with each member in one cell only.
    pub fn distinct(&self, cells: &Rc<Cells>) -> Encoded<Rc<Cells>> {
        if cells.known >= Known::Distinct {
            return Ok(cells.clone());
        }
        // Literal cells take precedence, so that their guards stay as they are.
        let rank = |position: usize, cell: &Cell| (cell.value.head().is_none(), position);
        let mut firsts = Vec::new();
        for (position, cell) in cells.iter().enumerate() {
            let earlier =
                cells.near(&cell.value).filter(|&(at, other)| rank(at, other) < rank(position, cell));
            let differs = |other: &Sym| Ok(self.smt.not(self.equal(other, &cell.value)?));
            firsts.push(self.narrow(cell, self.every(earlier.map(|(_, other)| other), differs)?));
        }
        self.cells(firsts, Known::Distinct)
    }

    pub fn count(&self, cells: &Rc<Cells>) -> Encoded<Num> {
        Ok(self.tally(self.distinct(cells)?.iter().map(|cell| cell.guard)))
    }

    /// How many of the conditions hold. Equal ones make one weighted term.
    pub fn tally(&self, conditions: impl IntoIterator<Item = Id>) -> Num {
        let mut weights: IndexMap<Id, i64, FxBuildHasher> = IndexMap::default();
        conditions.into_iter().for_each(|condition| *weights.entry(condition).or_default() += 1);
        self.smt.sum(weights.into_iter().map(|(condition, weight)| self.smt.weigh(condition, weight)))
    }

    pub fn is_function(&self, cells: &Cells) -> Encoded<Id> {
        if cells.known == Known::Function {
            return Ok(Id::TRUE);
        }
        let mut agreements = Vec::new();
        for (position, cell) in cells.iter().enumerate() {
            let earlier = cells.near(&cell.value).filter(|&(at, _)| at < position).map(|(_, other)| other);
            let agrees = |other: &Sym| match self.equal(other.part(0), cell.key())? {
                Id::FALSE => Ok(Id::TRUE),
                clash => Ok(self.smt.implies(clash, self.equal(other.part(1), cell.image())?)),
            };
            agreements.push(self.smt.implies(cell.guard, self.every(earlier, agrees)?));
        }
        Ok(self.smt.and(agreements))
    }

    /// The value of the first cell that is present.
    pub fn first(&self, cells: &[Cell]) -> Encoded<Sym> {
        if cells.len() > LONGEST_CHAIN {
            let (earlier, later) = cells.split_at(cells.len() / 2);
            return self.either(self.any(earlier), &self.first(earlier)?, &self.first(later)?);
        }
        cells.iter().rev().try_fold(Sym::Void, |rest, cell| self.either(cell.guard, &cell.value, &rest))
    }

    /// The one value that is present.
    pub fn only(&self, images: &Images) -> Encoded<Partial> {
        let value = self.first(&images.cells)?;
        let alone = if images.unique || images.cells.len() <= 1 {
            Id::TRUE
        } else {
            self.every(&images.cells, |other| self.equal(other, &value))?
        };
        Ok(Partial::new(self.smt.and([self.any(&images.cells), alone]), value))
    }
}
