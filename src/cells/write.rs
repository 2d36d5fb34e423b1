//! Writes a value as JSON or in Z notation.

use std::fmt::{self, Display, Formatter};

use itertools::Itertools;
use zoracle_solver::Value;
use zoracle_solver::value::Set;

use super::form::{Collection, Declared, Form, FormId, Forms};
use super::scalar::whole_part;
use super::scan::bare_length;
use super::{Notation, quoted};
use crate::files::is_formula;

pub fn cell(forms: &Forms, value: &Value, notation: Notation) -> String {
    let Some(name) = (Writer { forms, notation }).name(forms.root, value) else {
        let text = self::value(forms, value, notation);
        let is_risky = matches!(value, Value::Constructed(..)) && is_formula(&text);
        return if is_risky { quoted(&text) } else { text };
    };
    let is_misread = name.is_empty()
        || name.trim() != name
        || name.starts_with(['"', '{', '['])
        || name.contains(char::is_control)
        || whole_part(name, &['.']).is_some();
    if is_misread || is_formula(name) { quoted(name) } else { name.to_owned() }
}

pub fn value(forms: &Forms, value: &Value, notation: Notation) -> String {
    Writer { forms, notation }.show(forms.root, value).to_string()
}

#[derive(Clone, Copy)]
struct Writer<'a> {
    forms: &'a Forms,
    notation: Notation,
}

impl<'a> Writer<'a> {
    fn show(self, id: FormId, value: &Value) -> impl Display {
        fmt::from_fn(move |f| self.write(f, id, value))
    }

    fn write(self, f: &mut Formatter, id: FormId, value: &Value) -> fmt::Result {
        if let Some(name) = self.name(id, value) {
            return f.write_str(&self.word(name));
        }
        match (&self.forms[id], value) {
            (_, Value::Bool(truth)) => write!(f, "{truth}"),
            (_, Value::Int(n)) => write!(f, "{n}"),
            (_, Value::Big(n)) => write!(f, "{n}"),
            (Form::Free(free), Value::Constructed(branch, argument)) => {
                let (name, form) = &free.branches[*branch as usize];
                self.constructed(f, name, form.expect("a constructor has an argument"), argument)
            }
            (Form::Tuple(forms), Value::Tuple(parts)) => {
                let parts = forms.iter().zip(parts.iter()).map(|(&id, part)| self.show(id, part));
                self.list(f, self.pick(["[", "]"], ["(", ")"]), parts)
            }
            (Form::Binding(binding), Value::Tuple(parts)) => {
                let fields = binding.fields.iter().zip(parts.iter());
                let fields = fields.map(|((name, id), part)| {
                    joined(self.word(name), self.pick(":", " == "), self.show(*id, part))
                });
                self.list(f, self.pick(["{", "}"], ["⦉", "⦊"]), fields)
            }
            (Form::Set(form), Value::Set(set)) => self.set(f, form, set),
            (Form::Set(form), _) => self.unlisted(f, form, value),
            (form, _) => unreachable!("{value:?} is not of the form {form:?}"),
        }
    }

    /// The name of an element or a constant.
    fn name<'v>(self, id: FormId, value: &'v Value) -> Option<&'v str>
    where
        'a: 'v,
    {
        match (&self.forms[id], value) {
            (_, Value::Element(name)) => Some(name),
            (Form::Free(free), Value::Constant(branch)) => Some(&free.branches[*branch as usize].0),
            _ => None,
        }
    }

    fn word(self, name: &str) -> String {
        let is_bare =
            !name.is_empty() && bare_length(name) == name.len() && whole_part(name, &['.']).is_none();
        let is_bare =
            is_bare && !name.contains(char::is_control) && !name.starts_with('\'') && name != "null";
        if is_bare && self.notation == Notation::Z { name.to_owned() } else { quoted(name) }
    }

    fn constructed(self, f: &mut Formatter, name: &str, id: FormId, argument: &Value) -> fmt::Result {
        let (name, shown) = (self.word(name), self.show(id, argument));
        match (self.notation, &self.forms[id]) {
            (Notation::Json, _) => write!(f, "{{{name}:{shown}}}"),
            (Notation::Z, Form::Tuple(_)) => write!(f, "{name}{shown}"),
            (Notation::Z, _) => write!(f, "{name}({shown})"),
        }
    }

    fn set(self, f: &mut Formatter, form: &Collection, set: &Set) -> fmt::Result {
        let Some((left, right)) = form.sides else {
            let members =
                set.iter().map(|member| fmt::from_fn(move |f| self.write(f, form.element, &member)));
            return self.list(f, self.pick(["[", "]"], ["{", "}"]), members);
        };
        if let (Declared::Sequence, Some(elements)) = (&form.declared, set.as_sequence()) {
            return self.list(
                f,
                self.pick(["[", "]"], ["⟨", "⟩"]),
                elements.map(|each| self.show(right, each)),
            );
        }
        let entries = |mark| {
            set.pairs().map(move |(key, value)| joined(self.show(left, key), mark, self.show(right, value)))
        };
        match (self.notation, &form.declared) {
            (Notation::Z, _) => self.list(f, ["{", "}"], entries(" ↦ ")),
            (_, Declared::Function { .. }) if self.has_named_keys(left, set) => {
                self.list(f, ["{", "}"], entries(":"))
            }
            (_, Declared::Sequence) => write!(f, "{{\"#map\":{}}}", self.pairs(left, right, set)),
            _ => write!(f, "{}", self.pairs(left, right, set)),
        }
    }

    /// Whether a function can be a JSON object.
    fn has_named_keys(self, keys: FormId, set: &Set) -> bool {
        let has_only_names = match &self.forms[keys] {
            Form::Free(free) => free.branches.iter().all(|(_, argument)| argument.is_none()),
            form => matches!(form, Form::Element(..)),
        };
        let is_tag = |(key, _)| self.name(keys, key).is_some_and(|name| name.starts_with('#'));
        has_only_names && set.is_function() && !set.pairs().any(is_tag)
    }

    fn pairs(self, left: FormId, right: FormId, set: &Set) -> impl Display {
        let pairs =
            move || set.pairs().map(move |(key, value)| (self.show(left, key), self.show(right, value)));
        fmt::from_fn(move |f| {
            write!(f, "[{}]", pairs().format_with(",", |(key, value), f| f(&format_args!("[{key},{value}]"))))
        })
    }

    /// Z has no display for these, so they are JSON in either notation.
    fn unlisted(self, f: &mut Formatter, form: &Collection, value: &Value) -> fmt::Result {
        let json = Writer { notation: Notation::Json, ..self };
        if let (Value::Total(total), Declared::Function { total_on }) = (value, &form.declared)
            && let Some((left, right)) = form.sides.filter(|_| total_on.as_ref() == Some(total.domain()))
        {
            let (points, default) =
                (json.pairs(left, right, total.points()), json.show(right, total.default()));
            return write!(f, "{{\"#map\":{points},\"#else\":{default}}}");
        }
        let types = &self.forms.types;
        write!(f, "{{\"#z\":{}}}", quoted(&value.to_term(types, &form.ty).display(types).to_string()))
    }

    fn list(
        self,
        f: &mut Formatter,
        [open, close]: [&str; 2],
        items: impl Iterator<Item: Display>,
    ) -> fmt::Result {
        write!(f, "{open}{}{close}", items.format(self.pick(",", ", ")))
    }

    fn pick<T>(self, json: T, z: T) -> T {
        if self.notation == Notation::Json { json } else { z }
    }
}

fn joined(left: impl Display, mark: &str, right: impl Display) -> impl Display {
    fmt::from_fn(move |f| write!(f, "{left}{mark}{right}"))
}
