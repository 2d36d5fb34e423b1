//! How far apart two states are, and in which values.

use zoracle_solver::Value;
use zoracle_solver::value::Set;

use crate::oracle::case::Cell;

/// The members and other values that just one of two states has, each with its place and whether that
/// state is the second.
pub struct Difference(Vec<(usize, bool, Value)>);

impl Difference {
    pub fn of(these: &[Cell], those: &[Cell]) -> Difference {
        let mut found = Vec::new();
        for (place, (this, that)) in these.iter().zip(those).enumerate() {
            match (this.value(), that.value()) {
                (Some(Value::Set(this)), Some(Value::Set(that))) => {
                    let items = items(this).zip(items(that));
                    let (this, that) = items.as_ref().map_or((this, that), |(this, that)| (this, that));
                    let members = this.symmetric_difference(that).into_iter();
                    found.extend(members.map(|member| (place, that.contains(&member), member)));
                }
                (Some(this), Some(that)) if this != that => {
                    found.extend([(place, false, this.clone()), (place, true, that.clone())]);
                }
                _ => {}
            }
        }
        Difference(found)
    }

    pub fn size(&self) -> usize {
        self.0.len()
    }

    /// Whether some variable holds one of the atoms more often in one state than in the other.
    pub fn is_about(&self, atoms: &[Value]) -> bool {
        self.0.chunk_by(|(this, ..), (that, ..)| this == that).any(|variable| {
            let side = |wanted| {
                atoms_of(variable.iter().filter(|(_, side, _)| *side == wanted).map(|(.., value)| value))
            };
            let count = |side: &[Value], atom| side.iter().filter(|other| *other == atom).count();
            !atoms.is_empty() && {
                let (first, second) = (side(false), side(true));
                atoms.iter().any(|atom| count(&first, atom) != count(&second, atom))
            }
        })
    }
}

/// The numbers and the elements of given sets within the values.
pub fn atoms_of<'v>(values: impl IntoIterator<Item = &'v Value>) -> Vec<Value> {
    let mut found = Vec::new();
    values.into_iter().for_each(|value| gather(value, &mut found));
    found
}

/// A sequence without its positions, all of which one more item would shift.
fn items(sequence: &Set) -> Option<Set> {
    Some(sequence.as_sequence()?.cloned().collect())
}

fn gather(value: &Value, found: &mut Vec<Value>) {
    match value {
        Value::Int(_) | Value::Big(_) | Value::Element(_) => found.push(value.clone()),
        Value::Constructed(_, argument) => gather(argument, found),
        Value::Tuple(parts) => parts.iter().for_each(|part| gather(part, found)),
        Value::Set(set) => set.iter().for_each(|member| gather(&member, found)),
        _ => {}
    }
}
