//! Unknown sets, functions and sequences.
//!
//! Where the keys can be listed there is a cell for each. Otherwise there is one for each key that
//! the terms spell out, and a few *slots* whose keys are unknown. Ballast comes on top of either.

use std::rc::Rc;

use itertools::Itertools;
use zoracle_grammar::core::{Term, Type};

use super::ballast::Block;
use super::cells::{Cell, Cells, Known};
use super::encoder::{Caveat, Encoded, Snag};
use super::layout::{Collection, Domain, Layout, Mapping, is_recursive};
use super::sym::{Env, Form, Partial, Sequence, Sym, Table};
use super::unknowns::Maker;
use crate::smt::Id;

/// The most keys that get a cell each, unless they are the elements of a given set.
pub(super) const FEW: usize = 100;
/// The most values of an injection that the solver is left to tell apart.
const FEW_DISTINCT: usize = 20;
/// A sequence with up to this many items can have every length.
const ANY_LENGTH: usize = 600;

#[derive(Clone, Default)]
struct Keys {
    /// Those that have a value each.
    free: Vec<Cell>,
    blocks: Vec<Block>,
}

impl Keys {
    fn into_cells(self) -> impl Iterator<Item = Cell> {
        self.free.into_iter().chain(self.blocks.into_iter().flat_map(|(_, cells)| cells))
    }
}

impl Maker<'_> {
    pub fn collection(&mut self, collection: &Collection) -> Encoded<Sym> {
        match &collection.mapping {
            Some(mapping @ Mapping { domain: Domain::Positions, .. }) => self.sequence(mapping),
            Some(mapping @ Mapping { domain: Domain::Total(domain), .. }) => {
                self.total(collection, mapping, domain)
            }
            mapping => {
                let keys = self.keys(collection)?;
                Ok(Form::Cells(match mapping {
                    Some(mapping) => self.mapped(keys, mapping)?,
                    None => self.encoder.cells(keys.into_cells(), Known::Distinct)?,
                })
                .into())
            }
        }
    }

    fn sequence(&mut self, mapping: &Mapping) -> Encoded<Sym> {
        self.encoder.note(Caveat::INEXACT);
        let free = self.width() + self.encoder.bounds.stock.longest;
        let mut items = (0..free).map(|_| self.make(&mapping.value)).collect::<Encoded<Vec<_>>>()?;
        let mut lengths = Vec::from_iter(0..=free as i64);
        for block in self.blocks(1).into_iter().filter(|block| block.end > free) {
            items.extend(self.block_values(mapping, block.start.max(free)..block.end)?);
            lengths.push(block.end as i64);
        }
        items.retain(|item| !item.is_void());
        // Where each place would get a formula of its own, the items come and go in blocks.
        let length = match items.len() {
            0 => self.encoder.smt.int(0),
            most if most == free || mapping.injective || most > ANY_LENGTH => self.among(&lengths),
            most => self.number(0, most as i64),
        };
        Ok(Sequence { length, items: items.into() }.into())
    }

    fn total(&mut self, collection: &Collection, mapping: &Mapping, declared: &Term) -> Encoded<Sym> {
        let encoder = self.encoder;
        let Sym::Set(domain) = encoder.value(declared, &Env::default())?.value else {
            return Err(Snag::Unlisted);
        };
        let always = mapping.injective
            || matches!(collection.key, Layout::Given(_))
            || encoder.bounds.scale.ballast() > 0;
        if let Some(keys) =
            encoder.attempt(|| encoder.list(&domain))?.filter(|keys| always || keys.len() <= FEW)
        {
            let keys = self.in_blocks(&*encoder.distinct(&keys)?, collection, mapping);
            return Ok(Form::Cells(self.mapped(keys, mapping)?).into());
        }
        encoder.note(Caveat::INEXACT);
        let keys = if encoder.bounds.scale.lean { Keys::default() } else { self.keys(collection)? };
        let inside = encoder
            .every(&Vec::from_iter(keys.clone().into_cells()), |key| encoder.contains(&domain, key))?;
        self.require(inside);
        let (points, default) = (self.mapped(keys, mapping)?, self.make(&mapping.value)?);
        let (pair, declared) = (collection.member.clone(), declared.clone());
        Ok(if default.is_void() {
            default
        } else {
            Form::Table(Table { pair, declared, domain, points, default }).into()
        })
    }

    /// The keys of a total function. Where they are many, most are treated as ballast.
    fn in_blocks(&self, keys: &Cells, collection: &Collection, mapping: &Mapping) -> Keys {
        let mut free: Vec<Cell> = keys.iter().cloned().collect();
        let (core, first) = match &collection.key {
            Layout::Given(given) => (self.encoder.universe(given).core.min(free.len()), 0),
            _ if free.len() <= if mapping.injective { FEW_DISTINCT } else { FEW } => (free.len(), 0),
            _ => (0, free[0].value.head().unwrap_or(0)),
        };
        let rest = free.split_off(core);
        let ends = self.blocks(first).into_iter().map(|block| block.end).filter(|&end| end < rest.len());
        let cuts = [0].into_iter().chain(ends).chain([rest.len()]).dedup();
        Keys {
            free,
            blocks: cuts
                .tuple_windows()
                .map(|(start, end)| (start..end, rest[start..end].to_vec()))
                .collect(),
        }
    }

    /// An unknown set of keys.
    fn keys(&mut self, collection: &Collection) -> Encoded<Keys> {
        let encoder = self.encoder;
        if collection.at_most_one {
            let none = encoder.cells([], Known::Distinct)?;
            return Ok(Keys { free: self.slots(&collection.key, 1, &none)?, blocks: Vec::new() });
        }
        let listed = match &collection.among {
            Some(display) if let Sym::Set(keys) = encoder.value(display, &Env::default())?.value => {
                Some(encoder.distinct(&encoder.list(&keys)?)?)
            }
            _ => self.all_values(&collection.key)?,
        };
        let candidates = match &listed {
            Some(listed) => listed.clone(),
            None => self.stocked(collection.key_type())?,
        };
        let free = candidates.iter().map(|candidate| encoder.narrow(candidate, self.flag())).collect();
        let blocks = if collection.among.is_some() {
            Vec::new()
        } else {
            self.ballast_keys(&collection.key, &candidates)?
        };
        let mut keys = Keys { free, blocks };
        if listed.is_none() {
            let fixed = encoder.cells(keys.clone().into_cells(), Known::Distinct)?;
            keys.free.extend(self.slots(&collection.key, self.width(), &fixed)?);
        }
        Ok(keys)
    }

    /// The values of a type that the terms spell out.
    fn stocked(&self, ty: &Type) -> Encoded<Rc<Cells>> {
        let encoder = self.encoder;
        let cell =
            |member| encoder.value(member, &Env::default()).map(|made| Cell::new(made.defined, made.value));
        let cells = encoder.bounds.stock.members_of(ty).map(cell).collect::<Encoded<Vec<_>>>()?;
        encoder.distinct(&encoder.cells(cells, Known::Nothing)?)
    }

    /// Cells whose values are unknown, but differ from each other and from those that are fixed.
    fn slots(&mut self, layout: &Layout, count: usize, fixed: &Cells) -> Encoded<Vec<Cell>> {
        let (encoder, smt) = (self.encoder, &self.encoder.smt);
        encoder.note(Caveat::INEXACT);
        let mut slots: Vec<Cell> = Vec::new();
        for _ in 0..count {
            let (present, value) = (self.flag(), self.make(layout)?);
            let differs = |other: &Cell| match layout {
                Layout::Int(..) => Ok(smt.lt(other.value.num(), value.num())),
                _ => Ok(smt.not(encoder.equal(&other.value, &value)?)),
            };
            let rivals =
                if let Layout::Int(..) = layout { &slots[slots.len().saturating_sub(1)..] } else { &slots };
            let mut conditions = rivals.iter().map(differs).collect::<Encoded<Vec<_>>>()?;
            conditions.extend(slots.last().map(|previous| previous.guard));
            conditions.push(smt.not(encoder.among(fixed, &value)?));
            self.require(smt.implies(present, smt.and(conditions)));
            slots.push(Cell::new(present, value));
        }
        Ok(slots)
    }

    /// A function with these keys and unknown values.
    fn mapped(&mut self, keys: Keys, mapping: &Mapping) -> Encoded<Rc<Cells>> {
        let mut values = keys.free.iter().map(|_| self.make(&mapping.value)).collect::<Encoded<Vec<_>>>()?;
        for (block, _) in &keys.blocks {
            values.extend(self.block_values(mapping, block.clone())?);
        }
        let pairs = keys.into_cells().zip(values).filter(|(_, value)| !value.is_void());
        self.encoder.cells(
            pairs.map(|(key, value)| Cell::new(key.guard, Sym::pair(key.value, value))),
            Known::Function,
        )
    }

    /// Every value of a layout, if there are few.
    fn all_values(&self, layout: &Layout) -> Encoded<Option<Rc<Cells>>> {
        let encoder = self.encoder;
        let cells = match layout {
            Layout::Given(given) => {
                let universe = encoder.universe(given);
                return encoder.atoms(&universe, universe.core).map(Some);
            }
            Layout::Int(low, high) if high.saturating_sub(*low) < FEW as i64 => encoder.cells(
                (*low..=*high).map(|n| Cell::new(Id::TRUE, encoder.smt.int(n).into())),
                Known::Distinct,
            )?,
            Layout::Parts(parts) => {
                let sides =
                    parts.iter().map(|part| self.all_values(part)).collect::<Encoded<Option<Vec<_>>>>()?;
                let size = |sides: &[Rc<Cells>]| {
                    sides.iter().fold(1, |size: usize, side| size.saturating_mul(side.len()))
                };
                let Some(sides) = sides.filter(|sides| size(sides) <= FEW) else { return Ok(None) };
                encoder.product(&sides)?
            }
            Layout::Free(ty) if !is_recursive(encoder.theory.spec(), ty) => return self.all_constructed(ty),
            _ => return Ok(None),
        };
        Ok(Some(cells))
    }

    fn all_constructed(&self, ty: &Type) -> Encoded<Option<Rc<Cells>>> {
        let encoder = self.encoder;
        let (branches, mut cells) = (encoder.theory.spec().branches(ty), Vec::new());
        for (index, branch) in branches.iter().enumerate() {
            let Some(declared) = &branch.argument else {
                cells.push(Cell::new(Id::TRUE, encoder.smt.int(index as i64).into()));
                continue;
            };
            let Some(arguments) = self.all_values(&Layout::of_members(declared))? else { return Ok(None) };
            for argument in arguments.iter() {
                let Partial { defined, value } = encoder.construct(ty, index, &argument.value)?;
                cells.push(Cell::new(encoder.smt.and([argument.guard, defined]), value));
            }
        }
        (cells.len() <= FEW.max(branches.len())).then(|| encoder.cells(cells, Known::Distinct)).transpose()
    }
}
