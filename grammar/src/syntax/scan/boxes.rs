//! Finds the paragraphs of Unicode Z: CZT's box characters, drawn boxes, and definitions on their own.

use std::ops::Range;

use super::{Block, Form, Item, ItemKind};
use crate::syntax::markup::Cursor;

const RULES: [char; 3] = ['─', '═', '━'];
const BOTTOMS: [char; 4] = ['└', '╘', '╚', '┗'];
const TOPS: [char; 5] = ['┌', '╷', '╒', '╔', '┏'];
const SIDES: [char; 2] = ['│', '├'];

/// How much of a line decides whether it starts a paragraph, in bytes.
const LOOKAHEAD: usize = 500;

/// In Markdown, a definition needs a code fence round it. In CZT's files and in LaTeX it needs `─ … └`.
/// Each item comes with whether it stands in a fence that is marked as Z.
pub fn scan(text: &str, markdown: bool, latex: bool) -> Vec<(Item<'static>, bool)> {
    let is_czt = text.lines().any(|line| opens_unboxed(line.trim_start()));
    let has_boxes = text.contains(TOPS);
    let mut takes_bare = !markdown && !is_czt && !latex;
    let (mut in_fence, mut is_marked) = (false, false);
    let mut cursor = Cursor::new(text);
    let mut items = Vec::new();
    loop {
        cursor.skip_spaces();
        let start = cursor.at;
        let line = cursor.limited(LOOKAHEAD).take_line();
        let kind = if line.is_empty() {
            return items;
        } else if let Some(language) =
            line.strip_prefix("```").or(line.strip_prefix("~~~")).filter(|_| markdown)
        {
            let language = language.trim_matches(['`', '~', ' ', '\r']).to_ascii_lowercase();
            in_fence = !in_fence;
            let is_plain = has_boxes && matches!(&*language, "" | "text");
            is_marked = in_fence && matches!(&*language, "z" | "zed" | "z-notation" | "znotation");
            takes_bare = is_marked || in_fence && is_plain;
            None
        } else if line.contains(['┐', '┬', '┘', '╗']) {
            None
        } else if line.starts_with(TOPS) || opens_unboxed(line) {
            closed_box(&mut cursor)
        } else if takes_bare && line.starts_with('│') && line.contains(':') && !line.trim_end().ends_with('│')
        {
            Some(run_of_lines(&mut cursor, Form::Axiomatic, |line| line.trim_start().starts_with(SIDES)))
        } else if takes_bare && is_definition(line) {
            let indent = text[..start].len() - text[..start].trim_end_matches([' ', '\t']).len();
            Some(run_of_lines(&mut cursor, Form::Unboxed, |line| continues(line, indent)))
        } else {
            None
        };
        match kind {
            Some(kind) => items.push((Item { kind, range: start..cursor.at }, is_marked)),
            None => _ = cursor.take_line(),
        }
    }
}

fn opens_unboxed(line: &str) -> bool {
    line.strip_prefix('─').is_some_and(|rest| !rest.starts_with(RULES))
}

/// Reads from a box's top corner to its bottom one. A frame with no name is a drawing.
fn closed_box(cursor: &mut Cursor) -> Option<ItemKind<'static>> {
    let is_rule = |c| RULES.contains(&c) || c == ' ' || c == '\t';
    let top = cursor.bump()?;
    let is_generic = cursor.take_while(is_rule).contains('═') || matches!(top, '╒' | '╔');
    let start = cursor.at;
    let form = match top {
        '─' => Form::Unboxed,
        '╷' => Form::Axiomatic,
        _ => {
            if cursor.eat("Δ ") || cursor.eat("Ξ ") {
                cursor.skip_spaces();
            }
            cursor.take_while(|c| !c.is_whitespace() && !RULES.contains(&c) && !"[|│└".contains(c));
            if start < cursor.at { Form::Schema(start..cursor.at) } else { Form::Axiomatic }
        }
    };
    let may_have_formals = is_generic || !matches!(form, Form::Unboxed);
    let formals = may_have_formals.then(|| formals(cursor)).flatten();
    let from = cursor.at;
    cursor.take_while(|c| !BOTTOMS.contains(&c) && !TOPS.contains(&c));
    let body = from..cursor.at;
    if !cursor.peek().is_some_and(|c| BOTTOMS.contains(&c)) {
        return Some(ItemKind::Fault(format!("this `{top}` has no `└` to end its paragraph")));
    }
    cursor.bump();
    cursor.take_while(|c| RULES.contains(&c));
    Some(ItemKind::Block(Block { form, unicode: true, formals, body }))
}

fn formals(cursor: &mut Cursor) -> Option<Range<usize>> {
    cursor.take_while(|c| RULES.contains(&c) || c == ' ');
    cursor.rest().starts_with('[').then(|| cursor.option(|text| !text.contains(':')))?
}

fn run_of_lines(cursor: &mut Cursor, form: Form, continues: impl Fn(&str) -> bool) -> ItemKind<'static> {
    let start = cursor.at;
    cursor.take_line();
    let mut ahead = *cursor;
    while ahead.eat("\n") && continues(ahead.take_line()) {
        *cursor = ahead;
    }
    ItemKind::Block(Block { form, unicode: true, formals: None, body: start..cursor.at })
}

/// Whether a line goes on with a definition that is indented by `indent`.
fn continues(line: &str, indent: usize) -> bool {
    let text = line.trim_start();
    let is_deeper = line.len() - text.len() > indent;
    !text.is_empty() && !text.starts_with(TOPS) && (is_deeper || text.starts_with(['|', '∧', '∨', '&', ']']))
}

/// Whether a line looks like `[A, B]`, `T ::= …`, `name[X] == …`, `S ≙ …`, a conjecture or a section's header.
fn is_definition(line: &str) -> bool {
    let is_names = |text: &str| text.chars().all(|c| c.is_alphanumeric() || "_, ".contains(c));
    let line = line.split(" -- ").next().unwrap_or(line).trim_end();
    if let Some(inside) = line.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')) {
        return inside.starts_with(char::is_alphabetic)
            && is_names(inside)
            && inside.split(',').all(|name| !name.trim().contains(' '));
    }
    let sign = ["::=", "==", "≙", "≜", "⊢"].iter().filter_map(|sign| line.find(sign)).min();
    let is_head =
        |head: &str| head.split('[').next().is_some_and(|name| name.split_whitespace().count() <= 1);
    let is_header = line.starts_with("section ") && line.split_whitespace().nth(2) == Some("parents");
    is_header || sign.is_some_and(|at| is_head(&line[..at]) && (at > 0 || line.starts_with('⊢')))
}
