//! The elements of given sets, numbered: first the named ones, then spare ones, then ballast.

use std::cell::RefCell;
use std::rc::Rc;

use indexmap::IndexSet;
use zoracle_grammar::core::{Name, Type};

use super::cells::{Cell, Cells, Known};
use super::encoder::{Caveat, Encoded, Encoder, Snag};
use super::formulas::Num;
use crate::smt::{Id, Sort};

pub(super) struct Universe {
    pub named: IndexSet<Name>,
    /// Names that only a definition brought up. They are numbered downwards from -1.
    pub late: RefCell<IndexSet<Name>>,
    /// How many elements an unknown can be: all but the ballast.
    pub core: usize,
    /// For each element, whether it is in the given set.
    pub exists: Vec<Id>,
    /// What it means for a formula to range over these elements only.
    pub caveat: Caveat,
}

impl Encoder {
    pub fn universe(&self, given: &Name) -> Rc<Universe> {
        let new = || {
            if let Some((_, named)) = self.bounds.pinned.iter().find(|(set, _)| set == given) {
                let (core, late) = (named.len(), RefCell::default());
                return Rc::new(Universe {
                    named: named.clone(),
                    late,
                    core,
                    exists: vec![Id::TRUE; core],
                    caveat: Caveat::NONE,
                });
            }
            let (stock, scale) = (&self.bounds.stock, &self.bounds.scale);
            let named = stock.elements.iter().filter(|(set, _)| set == given).map(|(_, name)| name.clone());
            let named: IndexSet<Name> = named.collect();
            let singles =
                stock.singles.iter().filter(|var| matches!(&var.ty, Type::Given(set) if set == given));
            let core = named.len() + singles.count() + scale.width;
            let flag = || {
                if self.bounds.whole.contains(given) {
                    self.smt.constant(given, Sort::Bool)
                } else {
                    Id::TRUE
                }
            };
            let sizes =
                std::iter::repeat_n(1, core).chain(scale.blocks(0).into_iter().map(|block| block.len()));
            let exists = sizes.flat_map(|size| std::iter::repeat_n(flag(), size)).collect();
            Rc::new(Universe { named, late: RefCell::default(), core, exists, caveat: Caveat::INEXACT })
        };
        self.universes.borrow_mut().entry(given.clone()).or_insert_with(new).clone()
    }

    /// The number of a named element.
    pub fn element(&self, ty: &Type, name: &Name) -> Num {
        let Type::Given(given) = ty else { unreachable!("only a given set has named elements") };
        let universe = self.universe(given);
        let Some(index) = universe.named.get_index_of(name) else {
            self.limit_to(Id::bool(!universe.caveat.exact));
            return self.smt.int(-1 - universe.late.borrow_mut().insert_full(name.clone()).0 as i64);
        };
        self.limit_to(universe.exists[index]);
        self.smt.int(index as i64)
    }

    pub fn list_carrier(&self, given: &Name) -> Encoded<Rc<Cells>> {
        if !self.bounds.whole.contains(given) {
            return Err(Snag::Carrier(given.clone()));
        }
        let universe = self.universe(given);
        self.limit_to(self.smt.or(universe.exists.iter().copied()));
        self.atoms(&universe, universe.exists.len())
    }

    /// The first elements of a given set, where they exist.
    pub fn atoms(&self, universe: &Universe, count: usize) -> Encoded<Rc<Cells>> {
        self.note(universe.caveat);
        self.cells(
            (0..)
                .zip(&universe.exists[..count])
                .map(|(index, &exists)| Cell::new(exists, self.smt.int(index).into())),
            Known::Distinct,
        )
    }
}
