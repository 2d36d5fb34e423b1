//! Ballast: the many alike members with which a collection reaches a large capacity.
//!
//! The members of a block are one unknown, with one leaf replaced by a different literal in each.
//! They share a guard, so the formulas about them fold to one, and a size is a short weighted sum.

use std::ops::Range;

use super::cells::{Cell, Cells, Known};
use super::collections::FEW;
use super::encoder::{Caveat, Encoded};
use super::layout::{Domain, Layout, Mapping};
use super::sym::{Form, Partial, Sequence, Sym};
use super::unknowns::Maker;
use crate::smt::Id;

/// The deepest that a collection with ballast lies in others, itself included.
const DEEPEST: usize = 2;

/// The numbers of some members of ballast, and a cell for each.
pub(super) type Block = (Range<usize>, Vec<Cell>);

impl Maker<'_> {
    /// The blocks of the collection being made, whose first key is `first`.
    pub fn blocks(&self, first: i64) -> Vec<Range<usize>> {
        if self.nesting > DEEPEST { Vec::new() } else { self.encoder.bounds.scale.blocks(first) }
    }

    /// Blocks of keys, without those that are `taken`.
    pub fn ballast_keys(&mut self, layout: &Layout, taken: &Cells) -> Encoded<Vec<Block>> {
        let (encoder, smt) = (self.encoder, &self.encoder.smt);
        let mut blocks = Vec::new();
        for block in self.blocks(if let Layout::Int(low, _) = layout { first_of(*low) } else { 0 }) {
            let (present, model) = (self.flag(), self.model(layout)?);
            let cell = |index| {
                let Partial { defined, value } = self.variant(layout, &model, index)?;
                Ok(Cell::new(smt.and([present, defined, smt.not(encoder.among(taken, &value)?)]), value))
            };
            let cells: Vec<Cell> = block.clone().map(cell).collect::<Encoded<_>>()?;
            if encoder.any(&cells) != Id::FALSE {
                blocks.push((block, cells));
            }
        }
        Ok(blocks)
    }

    /// The values for a block of keys: one for all, unless they must differ.
    pub fn block_values(&mut self, mapping: &Mapping, block: Range<usize>) -> Encoded<Vec<Sym>> {
        self.encoder.note(Caveat::INEXACT);
        let model = self.model(&mapping.value)?;
        if !mapping.injective && !self.encoder.bounds.scale.varied {
            return Ok(vec![model; block.len()]);
        }
        let varies = if block.len() == 1 { self.flag() } else { Id::TRUE };
        let value = |index| {
            let Partial { defined, value } = self.variant(&mapping.value, &model, index)?;
            self.encoder.either(self.encoder.smt.and([varies, defined]), &value, &model)
        };
        block.map(value).collect()
    }

    /// An unknown that has no ballast of its own.
    fn model(&mut self, layout: &Layout) -> Encoded<Sym> {
        self.nesting += DEEPEST;
        let model = self.make(layout);
        self.nesting -= DEEPEST;
        model
    }

    /// A value like the model that differs for each index. It is undefined where there is none.
    fn variant(&self, layout: &Layout, model: &Sym, index: usize) -> Encoded<Partial> {
        let (encoder, smt) = (self.encoder, &self.encoder.smt);
        encoder.spend(1)?;
        let mut variants = Vec::new();
        match layout {
            Layout::Int(low, high) => {
                let n = first_of(*low).saturating_add(index as i64);
                return Ok(Partial::new(Id::bool(n <= *high), smt.int(n)));
            }
            Layout::Given(given) => {
                let universe = encoder.universe(given);
                let exists = universe.exists.get(universe.core + index).copied();
                return Ok(Partial::new(
                    exists.unwrap_or(Id::FALSE),
                    smt.int((universe.core + index) as i64),
                ));
            }
            Layout::Parts(parts) if !model.is_void() => {
                let roomy = |part: &Layout| !matches!(part, Layout::Int(low, high) if high.saturating_sub(*low) < FEW as i64);
                for (place, part) in parts.iter().enumerate().filter(|(_, part)| roomy(part)) {
                    let (Partial { defined, value }, mut parts) =
                        (self.variant(part, model.part(place), index)?, model.parts().to_vec());
                    parts[place] = value;
                    variants.push(Partial::new(defined, Sym::Parts(parts.into())));
                }
            }
            Layout::Free(ty) if !model.is_void() => {
                for (branch, declared) in encoder.theory.spec().branches(ty).iter().enumerate() {
                    let Some(declared) = &declared.argument else { continue };
                    let argument = self.variant(&Layout::of_members(declared), model.part(branch), index)?;
                    if argument.defined != Id::FALSE {
                        let made = encoder.construct(ty, branch, &argument.value)?;
                        variants.push(Partial::new(smt.and([argument.defined, made.defined]), made.value));
                    }
                }
            }
            Layout::Set(collection) => {
                let inner = collection.mapping.as_ref().map_or(&collection.key, |mapping| &mapping.value);
                let Partial { defined, value } = self.variant(inner, &Sym::Void, index)?;
                let singleton = match collection.mapping.as_ref().map(|mapping| &mapping.domain) {
                    None => Form::Cells(encoder.cells([Cell::new(Id::TRUE, value)], Known::Distinct)?).into(),
                    Some(Domain::Positions) => Sequence { length: smt.int(1), items: [value].into() }.into(),
                    Some(_) => Sym::Void,
                };
                variants.push(Partial::new(defined, singleton));
            }
            _ => {}
        }
        Ok(variants.into_iter().find(|variant| variant.defined != Id::FALSE).unwrap_or(Partial::UNDEFINED))
    }
}

/// The first integer of ballast, given the least that is allowed.
fn first_of(low: i64) -> i64 {
    if low == i64::MIN { 0 } else { low }
}
