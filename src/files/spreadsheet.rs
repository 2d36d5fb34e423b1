//! Keeping the cells of a CSV file from becoming formulas.

use std::borrow::Cow;

/// The text of a CSV cell, marked so that a spreadsheet does not take it for a formula.
pub fn inert(text: &str) -> Cow<'_, str> {
    if is_formula(text) { format!("'{text}").into() } else { text.into() }
}

pub(crate) fn is_formula(text: &str) -> bool {
    let is_negative =
        text.strip_prefix('-').is_some_and(|rest| rest.bytes().all(|byte| byte.is_ascii_digit()));
    text.starts_with(['\t', '\r']) || text.trim_start().starts_with(['=', '+', '-', '@']) && !is_negative
}
