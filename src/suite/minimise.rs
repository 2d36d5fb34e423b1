//! `--minimise`: a small subset of the rows that meets the same goals.

use itertools::Itertools;
use zoracle_solver::eval::truth;
use zoracle_solver::{Theory, Truth};

use super::{Attainment, Tests};

/// Points the goals to few rows, each time taking the row that meets most of those that are left.
pub(super) fn minimise(theory: &Theory, Tests { rows, goals, .. }: &mut Tests) {
    let meets = |row: usize, goal: usize| match &goals[goal] {
        (_, Attainment::Met(own)) if *own == row => true,
        (goal, Attainment::Met(_)) if rows[row].domain == Some(goal.domain) => {
            goal.literals.iter().all(|literal| truth(theory, literal, &rows[row].values) == Truth::True)
        }
        _ => false,
    };
    let mut open = (0..rows.len())
        .map(|row| (0..goals.len()).filter(|&goal| meets(row, goal)).collect_vec())
        .collect_vec();
    while let Some(best) =
        (0..open.len()).rev().max_by_key(|&row| open[row].len()).filter(|&row| !open[row].is_empty())
    {
        let met = std::mem::take(&mut open[best]);
        open.iter_mut().for_each(|others| others.retain(|goal| met.binary_search(goal).is_err()));
        met.into_iter().for_each(|goal| goals[goal].1 = Attainment::Met(best));
    }
}
