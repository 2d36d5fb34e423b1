//! New unknown values: the variables of a problem, and those that quantifiers bind.

use zoracle_grammar::core::{Type, Var};

use super::choices::MOST_CHOICES;
use super::encoder::{Caveat, Encoded, Encoder};
use super::formulas::Num;
use super::layout::{Layout, is_recursive};
use super::sym::Sym;
use crate::smt::{Id, Sort};

#[derive(Clone)]
pub(super) struct Unknown {
    pub value: Sym,
    /// What makes it a value of its layout. No formula about it means anything without this.
    pub valid: Id,
    /// Whether it can be every value of its layout.
    pub exact: bool,
}

/// Builds one unknown.
pub(super) struct Maker<'a> {
    pub encoder: &'a Encoder,
    name: &'a str,
    conditions: Vec<Id>,
    /// The leaves so far, if a quantifier is to bind them.
    bound: Option<Vec<Id>>,
    /// The free types inside which the next part lies.
    enclosing: Vec<Type>,
    /// How many collections enclose the next part.
    pub nesting: usize,
}

impl Encoder {
    /// The value of a free variable.
    pub fn variable(&self, var: &Var) -> Encoded<Unknown> {
        let known = self.variables.borrow().get(var).cloned();
        let unknown = match known {
            Some(unknown) => unknown,
            None => {
                let plain = Layout::of_type(&var.ty);
                let layout = self.bounds.layouts.get(var).unwrap_or(&plain);
                let quantifiers = self.quantifiers.replace(0);
                let (made, caveat) = self.apart(|| self.unknown(&var.name, layout));
                self.quantifiers.set(quantifiers);
                let made = made?;
                let unknown =
                    Unknown { valid: self.smt.and([made.valid, caveat.limit]), exact: caveat.exact, ..made };
                self.variables.borrow_mut().insert(var.clone(), unknown.clone());
                unknown
            }
        };
        self.note(Caveat { exact: unknown.exact, ..Caveat::NONE });
        Ok(unknown)
    }

    pub fn unknown(&self, name: &str, layout: &Layout) -> Encoded<Unknown> {
        Maker::new(self, name, None).finish(layout).map(|(_, unknown)| unknown)
    }

    /// An unknown for a quantifier to bind, and its leaves.
    pub fn bound_unknown(&self, layout: &Layout) -> Encoded<(Vec<Id>, Unknown)> {
        Maker::new(self, "", Some(Vec::new())).finish(layout)
    }
}

impl<'a> Maker<'a> {
    fn new(encoder: &'a Encoder, name: &'a str, bound: Option<Vec<Id>>) -> Maker<'a> {
        Maker { encoder, name, conditions: Vec::new(), bound, enclosing: Vec::new(), nesting: 0 }
    }

    fn finish(mut self, layout: &Layout) -> Encoded<(Vec<Id>, Unknown)> {
        let value = self.make(layout)?;
        let valid = if value.is_void() { Id::FALSE } else { self.encoder.smt.and(self.conditions) };
        let exact = self.encoder.caveat.get().exact;
        Ok((self.bound.unwrap_or_default(), Unknown { value, valid, exact }))
    }

    /// A new value, or a void one past the depth to which free types nest.
    pub fn make(&mut self, layout: &Layout) -> Encoded<Sym> {
        let encoder = self.encoder;
        encoder.spend(1)?;
        Ok(match layout {
            Layout::Int(low, high) => self.number(*low, *high).into(),
            Layout::Given(given) => {
                let universe = encoder.universe(given);
                encoder.note(universe.caveat);
                let element = self.one_of(universe.core);
                for (index, &exists) in
                    (0..).zip(&universe.exists[..universe.core]).filter(|(_, e)| **e != Id::TRUE)
                {
                    self.require(encoder.smt.implies(encoder.smt.is(element, index), exists));
                }
                element.into()
            }
            Layout::Free(ty) => self.free(ty)?,
            Layout::Parts(parts) => {
                let parts = parts.iter().map(|part| self.make(part)).collect::<Encoded<Vec<_>>>()?;
                if parts.iter().any(Sym::is_void) { Sym::Void } else { Sym::Parts(parts.into()) }
            }
            Layout::Set(collection) => {
                self.nesting += 1;
                let made = self.collection(collection);
                self.nesting -= 1;
                made?
            }
        })
    }

    fn free(&mut self, ty: &Type) -> Encoded<Sym> {
        let (encoder, smt) = (self.encoder, &self.encoder.smt);
        let branches = encoder.theory.spec().branches(ty);
        if branches.iter().all(|branch| branch.argument.is_none()) {
            return Ok(self.one_of(branches.len()).into());
        }
        if is_recursive(encoder.theory.spec(), ty) {
            encoder.note(Caveat::INEXACT);
            if self.enclosing.len() > self.width() {
                return Ok(Sym::Void);
            }
        }
        let tag = self.one_of(branches.len());
        let mut arguments: Vec<Sym> = Vec::new();
        self.enclosing.push(ty.clone());
        for (index, branch) in branches.iter().enumerate() {
            let Some(declared) = &branch.argument else {
                arguments.push(Sym::Void);
                continue;
            };
            let argument =
                match branches[..index].iter().position(|earlier| earlier.argument == branch.argument) {
                    Some(earlier) => arguments[earlier].clone(),
                    None => self.make(&Layout::of_members(declared))?,
                };
            let allowed =
                if argument.is_void() { Id::FALSE } else { encoder.construct(ty, index, &argument)?.defined };
            self.require(smt.implies(smt.is(tag, index as i64), allowed));
            arguments.push(argument);
        }
        self.enclosing.pop();
        let is_empty =
            branches.iter().zip(&arguments).all(|(branch, made)| branch.argument.is_some() && made.is_void());
        Ok(if is_empty { Sym::Void } else { Sym::Tagged(tag, arguments.into()) })
    }

    /// How many independent members the collection being made has. Inner ones have fewer. A
    /// quantified one has more, or a witness could escape the quantifier by being as large as can be.
    pub fn width(&self) -> usize {
        let scale = &self.encoder.bounds.scale;
        let width = if scale.lean {
            1
        } else {
            scale.width.saturating_sub(2 * self.nesting.saturating_sub(1)).max(2)
        };
        if self.bound.is_some() { width + 2 } else { width }
    }

    pub fn require(&mut self, condition: Id) {
        self.conditions.push(condition);
    }

    pub fn flag(&mut self) -> Id {
        self.leaf(Sort::Bool)
    }

    /// A number from 0 to below `count`.
    fn one_of(&mut self, count: usize) -> Num {
        self.among(&Vec::from_iter(0..count as i64))
    }

    /// One of some ascending numbers or, if they are many, any from the first to the last.
    pub fn among(&mut self, values: &[i64]) -> Num {
        if values.len() > MOST_CHOICES {
            return self.number(values[0], values[values.len() - 1]);
        }
        let flags: Vec<Id> = (0..values.len().next_power_of_two().ilog2()).map(|_| self.flag()).collect();
        self.encoder.smt.chosen(values, &flags)
    }

    pub fn number(&mut self, low: i64, high: i64) -> Num {
        let smt = &self.encoder.smt;
        let leaf = self.leaf(Sort::Int);
        self.require(smt.between(low, Num::unbounded(leaf), high));
        smt.within(leaf, low, high)
    }

    fn leaf(&mut self, sort: Sort) -> Id {
        let Some(leaves) = &mut self.bound else { return self.encoder.smt.constant(self.name, sort) };
        *leaves.push_mut(self.encoder.smt.bound(sort))
    }
}
