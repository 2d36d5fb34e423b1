//! An element of a set as it is stored, and what is known of a run of them without looking at each.

use super::Value;

/// An element of a set. A pair is stored unboxed, as a key and a value.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Entry {
    pub key: Value,
    pub value: Option<Value>,
}

/// What holds of a run of entries.
#[derive(Clone, Copy)]
pub(super) struct Facts {
    pub len: usize,
    pub repeats_key: bool,
    pub has_unlisted: bool,
    pub is_sequence: bool,
    /// The lowest among the pairs' values, or else among the elements.
    pub sign: Sign,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Sign {
    /// Negative, or not an integer.
    Other,
    Zero,
    Positive,
}

impl Entry {
    #[inline]
    pub fn maplet(key: Value, value: Value) -> Entry {
        Entry { key, value: Some(value) }
    }

    /// The two sides of an element of a relation.
    #[inline]
    pub fn pair(&self) -> (&Value, &Value) {
        (&self.key, self.value.as_ref().unwrap_or(&self.key))
    }

    pub fn to_value(&self) -> Value {
        match &self.value {
            Some(value) => Value::pair(self.key.clone(), value.clone()),
            None => self.key.clone(),
        }
    }
}

impl From<Value> for Entry {
    #[inline]
    fn from(element: Value) -> Entry {
        match element.parts() {
            [key, value] => Entry::maplet(key.clone(), value.clone()),
            _ => Entry { key: element, value: None },
        }
    }
}

impl Facts {
    pub const NONE: Facts =
        Facts { len: 0, repeats_key: false, has_unlisted: false, is_sequence: true, sign: Sign::Positive };

    /// For entries that are sorted and distinct.
    #[inline]
    pub fn of(entries: &[Entry]) -> Facts {
        let mut facts = Facts { len: entries.len(), ..Facts::NONE };
        for (entry, at) in entries.iter().zip(1..) {
            facts.is_sequence &= entry.key.as_i64() == Some(at) && entry.value.is_some();
            facts.has_unlisted |= !entry.key.is_plain() || !entry.pair().1.is_plain();
            facts.sign = facts.sign.min(Sign::of(entry.pair().1));
        }
        let may_repeat = !facts.is_sequence && entries.first().is_some_and(|entry| entry.value.is_some());
        facts.repeats_key = may_repeat && entries.windows(2).any(|two| two[0].key == two[1].key);
        facts
    }
}

impl Sign {
    #[inline]
    pub fn of(value: &Value) -> Sign {
        match value {
            Value::Int(0) => Sign::Zero,
            Value::Int(1..) => Sign::Positive,
            Value::Big(_) if *value > Value::Int(0) => Sign::Positive,
            _ => Sign::Other,
        }
    }
}
