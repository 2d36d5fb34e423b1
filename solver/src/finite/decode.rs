//! Reading values out of a model, and naming their elements.

use rustc_hash::{FxHashMap, FxHashSet};
use zoracle_grammar::core::{Name, Type, Var};

use super::bounds::Stock;
use super::cells::Cells;
use super::encoder::Encoder;
use super::sym::{Form, Sym};
use crate::eval::evaluate;
use crate::smt::{Id, Solver};
use crate::{Assignment, Value};

pub(super) struct Decoder<'a> {
    encoder: &'a Encoder,
    solver: &'a mut Solver,
    /// What the problem spells out. Other elements are nameless, whatever an earlier problem called them.
    stock: &'a Stock,
    names: FxHashMap<(Name, i64), Name>,
    /// For each given set, the number in the latest name.
    counts: FxHashMap<Name, usize>,
    flags: FxHashMap<Id, bool>,
}

impl<'a> Decoder<'a> {
    pub fn new(encoder: &'a Encoder, solver: &'a mut Solver, stock: &'a Stock) -> Decoder<'a> {
        let (names, counts, flags) = Default::default();
        Decoder { encoder, solver, stock, names, counts, flags }
    }

    /// The values of the variables, and the carriers of the given sets that are taken whole.
    pub fn assignment(mut self, vars: &[Var], whole: &[Name]) -> Option<Assignment> {
        let variables = self.encoder.variables.borrow().clone();
        let mut taken = FxHashSet::default();
        for var in vars.iter().filter(|var| var.is_global()) {
            if let Type::Given(given) = &var.ty {
                let number = self.small(&variables.get(var)?.value)?;
                let is_free = !self.stock.elements.contains(&(given.clone(), var.name.clone()));
                if self.spelt_out(given, number).is_none() && is_free && taken.insert((given, number)) {
                    self.names.insert((given.clone(), number), var.name.clone());
                }
            }
        }
        let mut values = Assignment::new();
        for var in vars {
            values.insert(var.clone(), self.value(&variables.get(var)?.value, &var.ty)?);
        }
        for given in whole {
            let universe = self.encoder.universe(given);
            let mut elements = Vec::new();
            for (number, &exists) in (0..).zip(&universe.exists) {
                if self.holds(exists)? {
                    elements.push(self.element(given, number));
                }
            }
            values.insert(Var::carrier(given), Value::set(elements));
        }
        Some(values)
    }

    fn value(&mut self, value: &Sym, ty: &Type) -> Option<Value> {
        let spec = self.encoder.theory.spec();
        Some(match ty {
            Type::Bool | Type::Int => self.solver.int(&self.encoder.smt.arena(), value.num().id)?.into(),
            Type::Given(given) => {
                let number = self.small(value)?;
                self.element(given, number)
            }
            Type::Free(_) => {
                let branch = usize::try_from(self.small(value)?).ok()?;
                match &spec.branches(ty).get(branch)?.argument {
                    None => Value::Constant(branch as u32),
                    Some(_) if value.part(branch).is_void() => return None,
                    Some(set) => Value::constructed(
                        branch as u32,
                        self.value(value.part(branch), set.ty().element()?)?,
                    ),
                }
            }
            Type::Tuple(_) | Type::Record(_) => {
                let parts = value.parts().iter().zip(ty.parts()).map(|(part, ty)| self.value(part, ty));
                Value::tuple(parts.collect::<Option<Vec<_>>>()?)
            }
            Type::Set(member) => self.set(value, member)?,
        })
    }

    fn set(&mut self, set: &Sym, member: &Type) -> Option<Value> {
        match set.set().form() {
            Form::Sequence(sequence) => {
                let length = usize::try_from(self.small(&sequence.length.into())?).ok()?;
                let items =
                    sequence.items.iter().take(length).map(|item| self.value(item, member.parts()[1]));
                Some(Value::sequence(items.collect::<Option<Vec<_>>>()?))
            }
            Form::Table(table) => {
                let points = self.members(&table.points, member)?.as_set()?.clone();
                let default = self.value(&table.default, member.parts()[1])?;
                Some(match evaluate(&self.encoder.theory, &table.declared, &Assignment::new()) {
                    Ok(Value::Set(keys)) => Value::relation(
                        keys.iter().map(|key| (key.clone(), points.apply(&key).unwrap_or(&default).clone())),
                    ),
                    _ => Value::total(table.declared.clone(), points, default),
                })
            }
            form => match (self.encoder.list(set.set()), form) {
                (Ok(cells), _) => self.members(&cells, member),
                // A member that the terms spell out may be infinite.
                (_, Form::Op(term, _) | Form::Comprehension(term, _)) if term.free_vars().is_empty() => {
                    evaluate(&self.encoder.theory, term, &Assignment::new()).ok()
                }
                _ => None,
            },
        }
    }

    fn members(&mut self, cells: &Cells, ty: &Type) -> Option<Value> {
        let mut members = Vec::new();
        for cell in cells.iter() {
            if self.holds(cell.guard)? {
                members.push(self.value(&cell.value, ty)?);
            }
        }
        Some(Value::set(members))
    }

    /// An element under the name that it has, or else under the next of `ACCT1`, `ACCT2`, ….
    fn element(&mut self, given: &Name, number: i64) -> Value {
        if let Some(name) =
            self.spelt_out(given, number).or_else(|| self.names.get(&(given.clone(), number)).cloned())
        {
            return Value::Element(name);
        }
        let count = self.counts.entry(given.clone()).or_default();
        let is_constant = |name: &Name| self.stock.singles.iter().any(|var| var.name == *name);
        let name = loop {
            *count += 1;
            let name = Name::from(format!("{given}{count}"));
            if !self.stock.elements.contains(&(given.clone(), name.clone())) && !is_constant(&name) {
                break name;
            }
        };
        self.names.insert((given.clone(), number), name.clone());
        Value::Element(name)
    }

    fn spelt_out(&self, given: &Name, number: i64) -> Option<Name> {
        let universe = self.encoder.universe(given);
        let name = universe.named.get_index(usize::try_from(number).ok()?)?;
        self.stock.elements.contains(&(given.clone(), name.clone())).then(|| name.clone())
    }

    fn small(&mut self, value: &Sym) -> Option<i64> {
        self.solver.int(&self.encoder.smt.arena(), value.num().id)?.try_into().ok()
    }

    fn holds(&mut self, formula: Id) -> Option<bool> {
        if let Some(&known) = self.flags.get(&formula) {
            return Some(known);
        }
        let holds = self.solver.bool(&self.encoder.smt.arena(), formula)?;
        self.flags.insert(formula, holds);
        Some(holds)
    }
}
