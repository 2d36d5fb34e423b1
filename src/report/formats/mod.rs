//! The formats in which reports are drawn.

mod html;
mod junit;

use std::io::{self, Write};

use super::{Depth, Report};

#[derive(Clone, Copy)]
pub struct Format {
    pub name: &'static str,
    pub depth: Depth,
    /// Draws the reports of one command, one for each spec.
    pub draw: fn(&[Report], &mut dyn Write) -> io::Result<()>,
}

pub const FORMATS: &[Format] = &[JSON, JUNIT, HTML];

pub const JSON: Format = Format { name: "json", depth: Depth::Cases, draw: json };
pub const JUNIT: Format = Format { name: "junit", depth: Depth::Cases, draw: junit::draw };
pub const HTML: Format = Format { name: "html", depth: Depth::Exhibits, draw: html::draw };

/// One object, or an array for several specs.
fn json(reports: &[Report], out: &mut dyn Write) -> io::Result<()> {
    match reports {
        [report] => serde_json::to_writer_pretty(&mut *out, report)?,
        _ => serde_json::to_writer_pretty(&mut *out, reports)?,
    }
    writeln!(out)
}

/// The text with a replacement character for each one that XML and HTML cannot hold.
fn printable(text: &str) -> String {
    let is_forbidden =
        |c: char| c.is_control() && !"\n\r\t".contains(c) || matches!(c, '\u{FFFE}' | '\u{FFFF}');
    text.replace(is_forbidden, "\u{FFFD}")
}
