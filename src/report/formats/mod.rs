//! The formats in which reports are drawn.

mod html;
mod junit;

use std::io::{self, Write};

use super::{Depth, Report};

#[derive(Clone, Copy)]
pub struct Format {
    /// The value of `--format` that prints it.
    pub name: &'static str,
    /// The help of the option of that name, which writes it to a file. Without one there is no such option.
    pub option: Option<&'static str>,
    pub depth: Depth,
    /// Draws the reports of one command, one for each spec.
    pub draw: fn(&[Report], &mut dyn Write) -> io::Result<()>,
}

pub const FORMATS: &[Format] = &[
    Format { name: "json", option: None, depth: Depth::Cases, draw: json },
    Format {
        name: "junit",
        option: Some("Write the results to this file as JUnit XML"),
        depth: Depth::Cases,
        draw: junit::draw,
    },
    Format {
        name: "html",
        option: Some("Write the results and the spec to this file as a web page"),
        depth: Depth::Exhibits,
        draw: html::draw,
    },
];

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
