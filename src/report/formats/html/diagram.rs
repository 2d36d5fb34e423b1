//! Laying out a graph: the states on a ring, and one bent arrow for all the edges from one to another.

use std::f64::consts::{PI, TAU};
use std::fmt;

use itertools::Itertools;

use crate::domains::terms::shortened;
use crate::report::exhibit::{Edge, Graph, Mark};

/// Lengths in pixels. A state is an ellipse with these radii.
const NODE: Point = Point(62.0, 22.0);
/// The room around the ring, for loops and their labels.
const MARGIN: Point = Point(115.0, 95.0);
const BEND: f64 = 64.0;
const LOOP: f64 = 60.0;
/// Labels are cut to this many characters.
const MAX_LABEL: usize = 16;

pub struct Diagram {
    pub size: Point,
    pub radii: Point,
    pub nodes: Vec<Node>,
    pub arrows: Vec<Arrow>,
}

pub struct Node {
    pub at: Point,
    pub label: String,
    pub title: String,
    pub is_initial: bool,
}

pub struct Arrow {
    pub path: String,
    pub at: Point,
    pub label: String,
    pub title: String,
    pub mark: Option<Mark>,
}

#[derive(Clone, Copy)]
pub struct Point(pub f64, pub f64);

impl Diagram {
    pub fn of(graph: &Graph) -> Diagram {
        let count = graph.states.len();
        let ring =
            Point(130.0 + 22.0 * count as f64, if count > 2 { 60.0 + 22.0 * count as f64 } else { 0.0 });
        let angle = |state: usize| PI + TAU * state as f64 / count as f64;
        let centre = |state| MARGIN.plus(ring, 1.0).along(angle(state), ring);
        let nodes = graph.states.iter().enumerate().map(|(state, title)| {
            let label = if title.chars().count() > MAX_LABEL { values(title) } else { title.clone() };
            let label = shortened(label, MAX_LABEL);
            Node { at: centre(state), label, title: title.clone(), is_initial: state < graph.initial }
        });
        let has_one_operation = graph.edges.iter().map(|edge| &edge.op).all_equal();
        let bundles = graph.edges.iter().into_group_map_by(|edge| (edge.from, edge.to));
        let arrows = bundles.into_iter().sorted_by_key(|(ends, _)| *ends).map(|((from, to), edges)| {
            let (path, at) =
                if from == to { circle(centre(from), angle(from)) } else { arc(centre(from), centre(to)) };
            let label = edges.iter().flat_map(|edge| calls(edge, has_one_operation)).unique().join(", ");
            let title = edges.iter().map(|edge| format!("{}: {}", edge.op, edge.domain)).join("\n");
            let mark = Mark::of_parts(edges.iter().map(|edge| edge.mark));
            Arrow { path, at, label: shortened(label, MAX_LABEL), title, mark }
        });
        let size = Point(0.0, 0.0).plus(MARGIN.plus(ring, 1.0), 2.0);
        Diagram { size, radii: NODE, nodes: nodes.collect(), arrows: arrows.collect() }
    }
}

/// The inputs where they say more than the operation's name.
fn calls(edge: &Edge, has_one_operation: bool) -> Vec<String> {
    match edge.inputs.as_slice() {
        [inputs] if inputs.is_empty() => vec![edge.op.clone()],
        inputs if has_one_operation => inputs.iter().map(|inputs| values(inputs)).collect(),
        _ => vec![edge.op.clone()],
    }
}

/// `1, 2` for `a = 1, b = 2`.
fn values(equations: &str) -> String {
    equations.split(", ").map(|part| part.split_once(" = ").map_or(part, |(_, value)| value)).join(", ")
}

/// An arrow's path between two states, and the place of its label.
fn arc(from: Point, to: Point) -> (String, Point) {
    let middle = from.plus(to.plus(from, -1.0), 0.5);
    let control = middle.along(from.bearing(to) - PI / 2.0, Point(BEND, BEND));
    let (start, end) = (from.rim(control), to.rim(control));
    // Off the middle, where the arrows that cross the ring meet.
    let t: f64 = 0.42;
    let at =
        Point(0.0, 0.0).plus(start, (1.0 - t).powi(2)).plus(control, 2.0 * t * (1.0 - t)).plus(end, t * t);
    (format!("M{start} Q{control} {end}"), at)
}

/// A loop above a state in the upper half of the ring, and otherwise below it.
fn circle(state: Point, angle: f64) -> (String, Point) {
    let (side, outward) = (if angle.sin() < 0.1 { -1.0 } else { 1.0 }, (angle.cos() * 30.0).round());
    let [left, right] =
        [-45.0, 45.0].map(|spread| state.plus(Point(outward * 2.0 + spread, side * (NODE.1 + LOOP)), 1.0));
    let at = state.plus(Point(outward * 1.7, side * (NODE.1 + LOOP - 4.0)), 1.0);
    (format!("M{} C{left} {right} {}", state.rim(left), state.rim(right)), at)
}

impl Point {
    fn plus(self, other: Point, times: f64) -> Point {
        Point(self.0 + other.0 * times, self.1 + other.1 * times)
    }

    /// The point at that angle on an ellipse about this one.
    fn along(self, angle: f64, radii: Point) -> Point {
        Point(self.0 + radii.0 * angle.cos(), self.1 + radii.1 * angle.sin())
    }

    fn bearing(self, other: Point) -> f64 {
        (other.1 - self.1).atan2(other.0 - self.0)
    }

    /// Where the line to a target leaves the state at this point.
    fn rim(self, target: Point) -> Point {
        let way = target.plus(self, -1.0);
        self.plus(way, (way.0 / NODE.0).hypot(way.1 / NODE.1).recip())
    }
}

impl fmt::Display for Point {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:.0} {:.0}", self.0, self.1)
    }
}
