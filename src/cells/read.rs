//! Reads a value straight from its text, led by its type, with no tree in between.

use itertools::Itertools;
use smallvec::SmallVec;
use zoracle_solver::Value;

use super::form::{Binding, Form, FormId, Forms, Free};
use super::scan::{MAPLETS, Scanner, Word};
use super::{CellError, scalar, string, trimmed};

/// The most levels that a value may nest.
const MAX_DEPTH: usize = 1_000;

pub type Read<T = Value> = Result<T, CellError>;

/// A whole cell, in which a lone string needs no quotes and any value may stand in a JSON string.
#[inline]
pub fn cell(forms: &Forms, id: FormId, text: &str, depth: usize) -> Read {
    let (text, form) = (trimmed(text), &forms[id]);
    let word = match string(text) {
        Some(text) => Word { text, is_quoted: true },
        None => Word { text: text.into(), is_quoted: false },
    };
    let is_word = word.is_quoted || !text.is_empty() && !text.starts_with(['{', '[']);
    if is_word && let Some(value) = lone(form, &word) {
        return value;
    }
    let mut reader = Reader { forms, input: Scanner::new(&word.text), depth };
    let value = reader.value(id)?;
    if reader.input.rest().is_empty() { Ok(value) } else { Err(reader.input.expected("the end of the cell")) }
}

/// The value of a word, where the word is all that the form needs.
#[inline(always)]
fn lone(form: &Form, word: &Word) -> Option<Read> {
    match form {
        Form::Int(aliases) => Some(scalar::integer(&word.text, aliases)),
        Form::Element(_, aliases) => Some(Ok(scalar::element(word, aliases))),
        Form::Free(free) => Some(Ok(Value::Constant(free.constant(&word.text)?))),
        _ => None,
    }
}

pub fn entries<'a>(
    forms: &Forms,
    entries: impl Iterator<Item = (&'a str, &'a str)>,
) -> Result<Value, (usize, CellError)> {
    let entries = entries.enumerate();
    match &forms[forms.root] {
        Form::Binding(binding) => {
            let mut fields = Fields::new(binding);
            for (index, (name, text)) in entries {
                fields.fill(name, |id| cell(forms, id, text, 1)).map_err(|cause| (index, cause))?;
            }
            fields.finish().map_err(|cause| (0, cause))
        }
        Form::Set(set) if let Some((key, value)) = set.sides => {
            let pair = |(left, right)| Ok((cell(forms, key, left, 1)?, cell(forms, value, right, 1)?));
            let pairs = entries.map(|(index, entry)| pair(entry).map_err(|cause| (index, cause)));
            pairs.process_results(|pairs| Value::relation(pairs))
        }
        _ => Err((0, CellError::new("only a function or a binding can have a column for each key"))),
    }
}

pub struct Reader<'a, 't> {
    pub forms: &'a Forms,
    pub input: Scanner<'t>,
    pub depth: usize,
}

impl<'t> Reader<'_, 't> {
    #[inline(always)]
    pub fn value(&mut self, id: FormId) -> Read {
        match &self.forms[id] {
            Form::Int(aliases)
                if aliases.is_empty()
                    && let Some(n) = self.input.small_integer() =>
            {
                Ok(Value::Int(n))
            }
            _ => self.any_value(id),
        }
    }

    fn any_value(&mut self, id: FormId) -> Read {
        match &self.forms[id] {
            Form::Int(aliases) => scalar::integer(&self.number("an integer")?.text, aliases),
            Form::Element(set, aliases) => {
                Ok(scalar::element(&self.number(format_args!("an element of {set}"))?, aliases))
            }
            Form::Tuple(parts) if parts.len() == 2 && !self.input.sees("[") => {
                self.maplets(id, self.input.outline().0)
            }
            _ => self.operand(id),
        }
    }

    /// A value that is not a maplet, unless in parentheses.
    fn operand(&mut self, id: FormId) -> Read {
        if self.depth == MAX_DEPTH {
            return Err(CellError::new(format!(
                "the value is nested deeper than the limit of {MAX_DEPTH} levels"
            )));
        }
        self.depth += 1;
        let value = match &self.forms[id] {
            Form::Int(_) | Form::Element(..) => self.any_value(id),
            Form::Free(free) => self.branch(free),
            Form::Tuple(parts) => self.tuple(id, parts),
            Form::Binding(binding) => self.binding(binding),
            Form::Set(set) => self.set(set),
        };
        self.depth -= 1;
        value
    }

    #[inline(always)]
    pub fn word(&mut self, what: impl std::fmt::Display) -> Read<Word<'t>> {
        self.input.word().ok_or_else(|| self.input.expected(what))
    }

    /// A word, which may be in ITF's tag for big integers.
    #[inline]
    fn number(&mut self, what: impl std::fmt::Display) -> Read<Word<'t>> {
        match self.input.word() {
            Some(Word { text, is_quoted: false }) if text == "null" => {
                return Err(CellError::new(format!("expected {what}, found `null`")));
            }
            Some(word) => return Ok(word),
            None => {}
        }
        if !self.input.eat_tag("bigint") {
            return Err(self.input.expected(what));
        }
        let word = self.word(what)?;
        self.input.expect("}").map(|()| word)
    }

    /// `ok`, `{"shipped":3}`, `shipped 3` or `node(1, 2)`.
    fn branch(&mut self, free: &Free) -> Read {
        let is_object = self.input.eat("{");
        let name = self.word(format_args!("a value of {}", free.name))?.text;
        let names = || free.branches.iter().map(|(name, _)| name).take(12).format(", ");
        let what = std::fmt::from_fn(|f| write!(f, "a value of {} ({})", free.name, names()));
        let &branch = free.names.require(&name, what).map_err(CellError::new)?;
        let argument = match (free.branches[branch as usize].1, is_object) {
            (None, false) => return Ok(Value::Constant(branch)),
            (None, true) => return Err(CellError::new(format!("`{name}` takes no argument"))),
            (Some(_), _) if self.input.rest().is_empty() => {
                return Err(CellError::new(format!("`{name}` needs an argument, as in {{\"{name}\":…}}")));
            }
            (Some(id), true) => self.between(":", id, "}")?,
            (Some(id), false) if self.input.sees("(") && !matches!(self.forms[id], Form::Tuple(_)) => {
                self.between("(", id, ")")?
            }
            (Some(id), false) => self.operand(id)?,
        };
        Ok(Value::constructed(branch, argument))
    }

    fn between(&mut self, open: &str, id: FormId, close: &str) -> Read {
        self.input.expect(open)?;
        let value = self.value(id)?;
        self.input.expect(close).map(|()| value)
    }

    /// `a ↦ b ↦ c`, which groups to the left.
    fn maplets(&mut self, id: FormId, arrows: usize) -> Read {
        let (left, right) = match &self.forms[id] {
            Form::Tuple(parts) if parts.len() == 2 && arrows > 0 => (parts[0], parts[1]),
            _ => return self.operand(id),
        };
        let left = self.maplets(left, arrows - 1)?;
        if !self.input.eat_any(&MAPLETS) {
            return Err(self.input.expected("`↦`"));
        }
        Ok(Value::pair(left, self.operand(right)?))
    }

    fn tuple(&mut self, id: FormId, parts: &[FormId]) -> Read {
        let is_tagged = self.input.eat_tag("tup");
        let mut inside = self.input;
        let close = match () {
            () if self.input.eat("[") => "]",
            () if inside.eat("(") && parts.len() == 2 && !inside.outline().1 => {
                return self.between("(", id, ")");
            }
            () if self.input.eat("(") => ")",
            () => return Err(self.input.expected(format_args!("a tuple of {} parts", parts.len()))),
        };
        let mut values = SmallVec::<[Value; 4]>::new();
        while self.input.has_item(values.is_empty(), close)? {
            let Some(&part) = parts.get(values.len()) else {
                return Err(CellError::new(format!("expected a tuple of {} parts, found more", parts.len())));
            };
            values.push(self.value(part)?);
        }
        if values.len() < parts.len() {
            return Err(CellError::new(format!(
                "expected a tuple of {} parts, found {}",
                parts.len(),
                values.len()
            )));
        }
        if is_tagged {
            self.input.expect("}")?;
        }
        Ok(Value::tuple(values))
    }

    fn binding(&mut self, binding: &Binding) -> Read {
        let brackets = [("{", "}"), ("⦉", "⦊"), ("⟨|", "|⟩"), ("⟨", "⟩")];
        let Some((_, close)) = brackets.into_iter().find(|(open, _)| self.input.eat(open)) else {
            let names = binding.fields.iter().map(|(name, _)| name).format(", ");
            return Err(self.input.expected(format_args!("an object with the fields {names}")));
        };
        let (mut fields, mut is_first) = (Fields::new(binding), true);
        while self.input.has_item(std::mem::take(&mut is_first), close)? {
            let name = self.word("a field's name")?;
            if !self.input.eat(":") && !self.input.eat_any(&["==", "=", "⇝", "↦"]) {
                return Err(self.input.expected("`:`"));
            }
            fields.fill(&name.text, |id| self.value(id))?;
        }
        fields.finish()
    }
}

/// A binding whose fields come in any order.
struct Fields<'a> {
    binding: &'a Binding,
    values: SmallVec<[Option<Value>; 8]>,
    count: usize,
}

impl Fields<'_> {
    fn new(binding: &Binding) -> Fields<'_> {
        Fields { binding, values: binding.fields.iter().map(|_| None).collect(), count: 0 }
    }

    #[inline]
    fn fill(&mut self, name: &str, read: impl FnOnce(FormId) -> Read) -> Read<()> {
        let Binding { fields, names } = self.binding;
        let is_in_order = fields.get(self.count).is_some_and(|(next, _)| next == name);
        let index =
            if is_in_order { self.count } else { *names.require(name, "a field").map_err(CellError::new)? };
        self.count += 1;
        match self.values[index].replace(read(fields[index].1)?) {
            Some(_) => Err(CellError::new(format!("the field `{name}` is given twice"))),
            None => Ok(()),
        }
    }

    fn finish(self) -> Read {
        if let Some(index) = self.values.iter().position(Option::is_none) {
            return Err(CellError::new(format!("the field `{}` is missing", self.binding.fields[index].0)));
        }
        Ok(Value::tuple(self.values.into_iter().map(|value| value.expect("no field is missing"))))
    }
}
