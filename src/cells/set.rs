//! Reads sets, and the relations, functions, sequences and bags that are sets.

use itertools::Itertools;
use smallvec::{Drain, SmallVec};
use zoracle_grammar::core::Var;
use zoracle_solver::Value;
use zoracle_solver::value::{Set, Symbolic};

use super::form::{Collection, Declared, Form, FormId};
use super::read::{Read, Reader, cell};
use super::{CellError, scalar};
use crate::spelling::excerpt;

type Items<T> = SmallVec<[T; 8]>;

impl Reader<'_, '_> {
    pub fn set(&mut self, set: &Collection) -> Read {
        let indexed = set.sides.filter(|&(key, _)| matches!(self.forms[key], Form::Int(_)));
        let counted = set.sides.filter(|&(_, value)| matches!(self.forms[value], Form::Int(_)));
        if self.input.eat("[") {
            return match (&set.declared, set.sides) {
                (Declared::Sequence, Some((_, value))) => self.sequence(value, "]"),
                _ => self.members(set, "]").map(Value::Set),
            };
        }
        if self.input.eat("{") {
            return self.braces(set);
        }
        if self.input.eat_any(&["∅", "\\emptyset", "set()"]) {
            return Ok(Value::Set(Set::default()));
        }
        if let Some((_, value)) = indexed
            && let Some((_, close)) =
                [("⟨", "⟩"), ("<", ">")].into_iter().find(|(open, _)| self.input.eat(open))
        {
            return self.sequence(value, close);
        }
        if let Some((key, _)) = counted
            && self.input.eat("⟦")
        {
            let counts = self.items(key, "⟧", |items| items.sorted().dedup_with_count())?;
            return Ok(Value::relation(counts.map(|(count, item)| (item, Value::Int(count as i64)))));
        }
        Err(self.input.expected(match set.declared {
            Declared::Set => "a set, such as [1,2] or []",
            Declared::Sequence => "a sequence, such as [1,2] or []",
            Declared::Function { .. } => "a function, such as {\"a\":1} or [[1,2]]",
        }))
    }

    /// What `build` makes of the items of a list.
    #[inline(always)]
    fn items<T>(&mut self, id: FormId, close: &str, build: impl FnOnce(Drain<[Value; 8]>) -> T) -> Read<T> {
        let mut items = Items::new();
        while self.input.has_item(items.is_empty(), close)? {
            items.push(self.value(id)?);
        }
        Ok(build(items.drain(..)))
    }

    fn sequence(&mut self, id: FormId, close: &str) -> Read {
        self.items(id, close, |items| Value::sequence(items))
    }

    fn members(&mut self, set: &Collection, close: &str) -> Read<Set> {
        self.items(set.element, close, |items| items.collect())
    }

    /// After a `{`: a JSON object if a key comes next, and otherwise a set in Z notation.
    fn braces(&mut self, set: &Collection) -> Read {
        let mut ahead = self.input;
        let Some(mut key) = ahead.word().filter(|_| ahead.eat(":")) else {
            return self.members(set, "}").map(Value::Set);
        };
        if matches!(&*key.text, "#set" | "#map" | "#else" | "#z") {
            return self.tagged(set);
        }
        let Some((left, right)) = set.sides else {
            return Err(CellError::new("expected a set, such as [1,2], found an object"));
        };
        self.input = ahead;
        let mut pairs = Items::new();
        loop {
            let read = match &self.forms[left] {
                Form::Element(_, aliases) => scalar::element(&key, aliases),
                _ => cell(self.forms, left, &key.text, self.depth)?,
            };
            pairs.push((read, self.value(right)?));
            if !self.input.has_item(false, "}")? {
                return Ok(Value::relation(pairs.drain(..)));
            }
            key = self.word("a key")?;
            self.input.expect(":")?;
        }
    }

    /// ITF's `#set` and `#map`, the `#else` of a total function, and the `#z` of an infinite set.
    fn tagged(&mut self, set: &Collection) -> Read {
        let (mut members, mut default, mut is_first) = (None, None, true);
        while self.input.has_item(is_first, "}")? {
            let tag = self.word("a key")?.text;
            self.input.expect(":")?;
            match (&*tag, set.sides) {
                ("#z", _) if is_first => return self.term(set),
                ("#set", _) | ("#map", Some(_)) if members.is_none() => {
                    self.input.expect("[")?;
                    members = Some(self.members(set, "]")?);
                }
                ("#else", Some((_, value))) if default.is_none() => default = Some(self.value(value)?),
                _ => return Err(CellError::new(format!("the key `{}` does not belong here", excerpt(&tag)))),
            }
            is_first = false;
        }
        match (default, &set.declared) {
            (None, _) => Ok(Value::Set(members.unwrap_or_default())),
            (Some(default), Declared::Function { total_on: Some(domain) }) => {
                Ok(Value::total(domain.clone(), members.unwrap_or_default(), default))
            }
            _ => Err(CellError::new("`#else` is only for a function that is declared total")),
        }
    }

    fn term(&mut self, set: &Collection) -> Read {
        let text = self.word("a set in Z notation")?.text;
        self.input.expect("}")?;
        // The equation gives a type to what has none of its own, such as a quoted element.
        let cell = [Var::local("cell", set.ty.clone())];
        let equation = zoracle_grammar::load_term(&self.forms.types, &cell, &format!("cell = ({text})")).ok();
        let term = equation.and_then(|equation| Some(equation.definitions().next()?.1.clone()));
        let term = term.filter(|term| term.is_total() && term.free_vars().is_empty());
        let cause = || CellError::new(format!("`{}` is not a set of type {}", excerpt(&text), set.ty));
        term.map(|term| Value::Symbolic(Symbolic(term))).ok_or_else(cause)
    }
}
