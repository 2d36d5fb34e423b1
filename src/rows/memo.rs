//! Spares reading a state again: most often it is what the row before left, and a call changes little.

use zoracle_solver::Value;

use crate::cells::{CellError, Codec};

/// The codec of a variable, shared by its before and after copies in all operations.
#[derive(Clone)]
pub struct Shared {
    pub codec: Codec,
    /// Its place in a [`Memo`].
    pub index: usize,
}

/// The last cell that one thread read with each codec, and its value.
#[derive(Default)]
pub struct Memo(Vec<(String, Option<Value>)>);

impl Memo {
    #[inline]
    pub fn read(
        &mut self,
        Shared { codec, index }: &Shared,
        text: &str,
        place: &mut Option<Value>,
    ) -> Result<(), CellError> {
        if codec.read_at_once(text, place) {
            return Ok(());
        }
        if self.0.len() <= *index {
            self.0.resize(index + 1, Default::default());
        }
        let (last, value) = &mut self.0[*index];
        if last != text {
            *value = Some(codec.read(text)?);
            text.clone_into(last);
        }
        place.clone_from(value);
        Ok(())
    }
}
