//! One page that needs no network and no script. The templates beside this file escape all that they print.

mod diagram;

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::io::{self, Write};

use askama::Template;
use itertools::Itertools;
use rustc_hash::FxHashSet;

use self::diagram::Diagram;
use super::printable;
use crate::model::citations;
use crate::report::exhibit::{Exhibit, Line, Mark};
use crate::report::{Case, Report, Status};

/// So many of a group's notable cases are shown unfolded.
const UNFOLDED: usize = 10;
/// With more domains than this, each operation of the test tree starts folded.
const SMALL_TREE: usize = 40;

#[derive(Template)]
#[template(path = "report/formats/html/page.html", config = ".askama.toml", whitespace = "minimize")]
struct Page<'r> {
    chapters: Vec<Chapter<'r>>,
}

/// One report, with the links between its cases and its listing.
struct Chapter<'r> {
    /// Starts each of its ids.
    id: String,
    report: &'r Report,
    exhibit: &'r Exhibit,
    groups: Vec<Group<'r>>,
    diagram: Option<Diagram>,
    /// The index in the listing of each file's numbered lines.
    lines: BTreeMap<(&'r str, usize), usize>,
    /// For a line of the listing, the cases that point to it.
    pointers: BTreeMap<usize, Vec<Item<'r>>>,
}

/// A case, and its index in the report.
type Item<'r> = (usize, &'r Case);

struct Group<'r> {
    name: &'r str,
    /// For each verdict, its first case and its count.
    counts: Vec<(&'r Case, u64)>,
    /// The notable cases in two parts. The first with each cause leads, and among those the worst.
    unfolded: Vec<Item<'r>>,
    folded: Vec<Item<'r>>,
    plain: Vec<Item<'r>>,
}

/// An entry of the listing's legend.
struct Key<'r> {
    mark: Mark,
    count: usize,
    places: Vec<(&'r str, &'r Line)>,
}

/// A stretch of a message, which may link to a line of the listing.
struct Fragment<'t> {
    text: &'t str,
    line: Option<usize>,
}

pub fn draw(reports: &[Report], out: &mut dyn Write) -> io::Result<()> {
    let chapters = reports.iter().zip(1..).map(|(report, number)| Chapter::new(report, number)).collect();
    let page = Page { chapters }.render().map_err(io::Error::other)?;
    writeln!(out, "{}", printable(&page))
}

impl<'r> Chapter<'r> {
    fn new(report: &'r Report, number: usize) -> Chapter<'r> {
        let exhibit = &report.exhibit;
        let mut items = report.cases.iter().enumerate().into_group_map_by(|(_, case)| case.group.as_str());
        let groups =
            report.groups().into_keys().map(|name| Group::new(name, items.remove(name).unwrap_or_default()));
        let mut chapter = Chapter {
            id: format!("s{number}"),
            report,
            exhibit,
            groups: groups.sorted_by_key(|group| Reverse(group.status())).collect(),
            diagram: exhibit.graph.as_ref().map(Diagram::of),
            lines: exhibit.listing.lines().map(|line| ((&*line.file, line.number), line.index)).collect(),
            pointers: BTreeMap::new(),
        };
        for (index, case) in report.cases.iter().enumerate().filter(|(_, case)| case.is_notable()) {
            let cited = chapter.fragments(&case.reason).into_iter().filter_map(|fragment| fragment.line);
            for line in cited.chain(chapter.place(case)).unique() {
                chapter.pointers.entry(line).or_default().push((index, case));
            }
        }
        chapter
    }

    /// The line of the listing that shows a line of a file.
    fn line(&self, file: &str, number: usize) -> Option<usize> {
        self.lines.range((file, 0)..=(file, number)).next_back().map(|(_, &index)| index)
    }

    fn place(&self, case: &Case) -> Option<usize> {
        self.line(case.file.as_deref()?, case.line? as usize)
    }

    fn fragments<'t>(&self, message: &'t str) -> Vec<Fragment<'t>> {
        let (mut fragments, mut done) = (Vec::new(), 0);
        for (range, citation) in citations(message) {
            let file = citation.source(&self.exhibit.listing.sources);
            let line = file.and_then(|file| self.line(&file.name, citation.line));
            fragments.push(Fragment { text: &message[done..range.start], line: None });
            done = range.end;
            fragments.push(Fragment { text: &message[range], line });
        }
        fragments.push(Fragment { text: &message[done..], line: None });
        fragments
    }

    /// The worst case that points to a line, and how many others do.
    fn pointer(&self, line: &Line) -> Option<(Item<'r>, u64)> {
        let items = self.pointers.get(&line.index)?;
        let worst = items.iter().min_by_key(|(_, case)| Reverse(case.status))?;
        Some((*worst, items.iter().map(|(_, case)| case.count).sum::<u64>() - 1))
    }

    /// The marks that the listing has. Those that call for attention say where they are.
    fn legend(&self) -> Vec<Key<'r>> {
        let listing = &self.exhibit.listing;
        let places = |mark| if mark == Mark::Exercised { Vec::new() } else { listing.places(mark) };
        let keys = Mark::ALL.map(|mark| Key { mark, count: listing.count(mark), places: places(mark) });
        keys.into_iter().filter(|key| key.count > 0).collect()
    }

    fn has_small_tree(&self) -> bool {
        self.exhibit.tree.len() == 1
            || self.exhibit.tree.iter().map(|it| it.leaves.len()).sum::<usize>() <= SMALL_TREE
    }
}

impl<'r> Group<'r> {
    fn new(name: &'r str, mut items: Vec<Item<'r>>) -> Group<'r> {
        let mut causes = FxHashSet::default();
        let mut is_repeat = |case: &'r Case| {
            let lines = citations(&case.reason).map(|(_, citation)| citation.line).collect_vec();
            !causes.insert((&case.verdict, &case.facts, lines))
        };
        items.sort_by_cached_key(|&(_, case)| (!case.is_notable(), is_repeat(case), Reverse(case.status)));
        let firsts = items.iter().map(|&(_, case)| case).unique_by(|case| &case.verdict);
        let count = |verdict: &str| {
            items.iter().filter(|(_, it)| it.verdict == verdict).map(|(_, it)| it.count).sum()
        };
        let counts = firsts.map(|first| (first, count(&first.verdict))).collect();
        let (mut unfolded, plain): (Vec<_>, Vec<_>) =
            items.into_iter().partition(|(_, case)| case.is_notable());
        let folded = unfolded.split_off(unfolded.len().min(UNFOLDED));
        Group { name, counts, unfolded, folded, plain }
    }

    fn status(&self) -> Status {
        self.counts.first().map_or(Status::Held, |(first, _)| first.status)
    }
}

/// The CSS class of a case. One that held but is worth a look is neither green nor red.
fn tone(case: &Case) -> &'static str {
    if case.status == Status::Held && case.is_notable() { "noted" } else { case.status.word() }
}

/// The CSS class of a mark, or of none.
fn class(mark: &(impl Copy + Into<Option<Mark>>)) -> String {
    (*mark).into().map_or("unmarked", Mark::words).replace(' ', "-")
}
