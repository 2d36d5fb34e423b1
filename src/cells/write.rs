//! Writes a value as JSON or in Z notation.

use zoracle_solver::Value;
use zoracle_solver::value::Set;

use super::form::{Collection, Declared, Form, FormId, Forms};
use super::scalar::whole_part;
use super::scan::bare_length;
use super::{Notation, quoted};
use crate::files::is_formula;

pub fn cell(forms: &Forms, value: &Value, notation: Notation) -> String {
    let Some(name) = name(forms, forms.root, value) else {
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
    let room = 16 * (1 + value.as_set().map_or(0, Set::len));
    let mut writer = Writer { forms, notation, text: String::with_capacity(room) };
    writer.value(forms.root, value);
    writer.text
}

/// The name of an element or a constant.
fn name<'a>(forms: &'a Forms, id: FormId, value: &'a Value) -> Option<&'a str> {
    match (&forms[id], value) {
        (_, Value::Element(name)) => Some(name),
        (Form::Free(free), Value::Constant(branch)) => Some(&free.branches[*branch as usize].0),
        _ => None,
    }
}

struct Writer<'a> {
    forms: &'a Forms,
    notation: Notation,
    text: String,
}

impl Writer<'_> {
    fn value(&mut self, id: FormId, value: &Value) {
        if let Some(name) = name(self.forms, id, value) {
            return self.word(name);
        }
        match (&self.forms[id], value) {
            (_, Value::Bool(truth)) => self.put(&truth.to_string()),
            (_, Value::Int(n)) => self.put(itoa::Buffer::new().format(*n)),
            (_, Value::Big(n)) => self.put(&n.to_string()),
            (Form::Free(free), Value::Constructed(branch, argument)) => {
                let (name, form) = &free.branches[*branch as usize];
                self.constructed(name, form.expect("a constructor has an argument"), argument);
            }
            (Form::Tuple(forms), Value::Tuple(parts)) => {
                let brackets = self.pick(["[", "]"], ["(", ")"]);
                self.list(brackets, forms.iter().zip(parts.iter()), |out, (&id, part)| out.value(id, part));
            }
            (Form::Binding(binding), Value::Tuple(parts)) => {
                let brackets = self.pick(["{", "}"], ["⦉", "⦊"]);
                self.list(brackets, binding.fields.iter().zip(parts.iter()), |out, ((name, id), part)| {
                    out.word(name);
                    out.put(out.pick(":", " == "));
                    out.value(*id, part);
                });
            }
            (Form::Set(form), Value::Set(set)) => self.set(form, set),
            (Form::Set(form), _) => self.unlisted(form, value),
            (form, _) => unreachable!("{value:?} is not of the form {form:?}"),
        }
    }

    fn word(&mut self, name: &str) {
        let is_bare = self.notation == Notation::Z
            && !name.is_empty()
            && bare_length(name) == name.len()
            && whole_part(name, &['.']).is_none()
            && !name.contains(char::is_control)
            && !name.starts_with('\'')
            && name != "null";
        if is_bare {
            self.put(name);
        } else if name.bytes().any(|byte| matches!(byte, ..b' ' | b'"' | b'\\')) {
            self.put(&quoted(name));
        } else {
            self.text.extend(["\"", name, "\""]);
        }
    }

    fn constructed(&mut self, name: &str, id: FormId, argument: &Value) {
        let [open, mark, close] = match (self.notation, &self.forms[id]) {
            (Notation::Json, _) => ["{", ":", "}"],
            (Notation::Z, Form::Tuple(_)) => ["", "", ""],
            (Notation::Z, _) => ["", "(", ")"],
        };
        self.put(open);
        self.word(name);
        self.put(mark);
        self.value(id, argument);
        self.put(close);
    }

    fn set(&mut self, form: &Collection, set: &Set) {
        let Some(sides) = form.sides else {
            let brackets = self.pick(["[", "]"], ["{", "}"]);
            return self.list(brackets, set.iter(), |out, member| out.value(form.element, &member));
        };
        if let (Declared::Sequence, Some(elements)) = (&form.declared, set.as_sequence()) {
            let brackets = self.pick(["[", "]"], ["⟨", "⟩"]);
            return self.list(brackets, elements, |out, element| out.value(sides.1, element));
        }
        match (self.notation, &form.declared) {
            (Notation::Z, _) => self.pairs(["{", "}"], ["", " ↦ ", ""], sides, set),
            (_, Declared::Function { .. }) if self.has_named_keys(sides.0, set) => {
                self.pairs(["{", "}"], ["", ":", ""], sides, set)
            }
            (_, Declared::Sequence) => self.pairs(["{\"#map\":[", "]}"], ["[", ",", "]"], sides, set),
            _ => self.pairs(["[", "]"], ["[", ",", "]"], sides, set),
        }
    }

    /// Whether a function can be a JSON object.
    fn has_named_keys(&self, keys: FormId, set: &Set) -> bool {
        let has_only_names = match &self.forms[keys] {
            Form::Free(free) => free.branches.iter().all(|(_, argument)| argument.is_none()),
            form => matches!(form, Form::Element(..)),
        };
        let is_tag = |(key, _)| name(self.forms, keys, key).is_some_and(|name| name.starts_with('#'));
        has_only_names && set.is_function() && !set.pairs().any(is_tag)
    }

    /// `marks` stand before, within and after each pair.
    fn pairs(&mut self, brackets: [&str; 2], marks: [&str; 3], (left, right): (FormId, FormId), set: &Set) {
        self.list(brackets, set.pairs(), |out, (key, value)| {
            out.put(marks[0]);
            out.value(left, key);
            out.put(marks[1]);
            out.value(right, value);
            out.put(marks[2]);
        });
    }

    /// Z has no display for these, so they are JSON in either notation.
    fn unlisted(&mut self, form: &Collection, value: &Value) {
        if let (Value::Total(total), Declared::Function { total_on }) = (value, &form.declared)
            && let Some(sides) = form.sides.filter(|_| total_on.as_ref() == Some(total.domain()))
        {
            let notation = std::mem::replace(&mut self.notation, Notation::Json);
            self.pairs(["{\"#map\":[", "],\"#else\":"], ["[", ",", "]"], sides, total.points());
            self.value(sides.1, total.default());
            self.notation = notation;
        } else {
            let types = &self.forms.types;
            self.put("{\"#z\":");
            self.put(&quoted(&value.to_term(types, &form.ty).display(types).to_string()));
        }
        self.put("}");
    }

    fn list<T>(
        &mut self,
        [open, close]: [&str; 2],
        items: impl Iterator<Item = T>,
        mut write: impl FnMut(&mut Self, T),
    ) {
        self.put(open);
        for (index, item) in items.enumerate() {
            if index > 0 {
                self.put(self.pick(",", ", "));
            }
            write(self, item);
        }
        self.put(close);
    }

    #[inline(always)]
    fn put(&mut self, text: &str) {
        self.text.push_str(text);
    }

    fn pick<T>(&self, json: T, z: T) -> T {
        if self.notation == Notation::Json { json } else { z }
    }
}
