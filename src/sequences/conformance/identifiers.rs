//! Words that tell the states of a minimal machine apart.

use std::hash::Hash;

use indexmap::IndexMap;
use itertools::Itertools;

use super::machine::{Machine, Word};

/// The most transitions that are followed in looking for them.
const MAX_WORK: usize = 50_000_000;

/// Harmonised identifiers: for any two states, a word of one and a word of the other share a prefix
/// on which their answers differ. None if that takes too long.
pub fn identifiers(machine: &Machine) -> Option<Vec<Vec<Word>>> {
    let (mut words, mut work) = (vec![vec![Word::new()]; machine.size()], 0);
    let mut blocks = vec![(0..machine.size()).collect_vec()];
    while let Some(block) = blocks.pop() {
        let [first, .., last] = block[..] else { continue };
        // A longer form of a word that the block has already costs no further test.
        let extended = words[first].iter().filter_map(|word| {
            let ends = block.iter().map(|&state| machine.after(state, word)).collect_vec();
            let is_merged = !ends.iter().all_unique();
            (!is_merged).then(|| [word.clone(), separating(machine, &ends)].concat())
        });
        let word = extended.take(1).next().unwrap_or_else(|| separating(machine, &[first, last]));
        work += block.len() * (word.len() + machine.symbols().len());
        if work > MAX_WORK {
            return None;
        }
        for &state in &block {
            words[state].retain(|other| !word.starts_with(other));
            words[state].push(word.clone());
        }
        blocks.extend(
            block
                .into_iter()
                .into_group_map_by(|&state| machine.answers(state, &word))
                .into_values()
                .sorted(),
        );
    }
    Some(words)
}

/// The call on which these states differ the most, or else a shortest word on which the first two do.
fn separating(machine: &Machine, states: &[usize]) -> Word {
    let classes = |symbol: usize| states.iter().map(|&state| machine.0[state][symbol].0).unique().count();
    if let Some(symbol) =
        machine.symbols().rev().max_by_key(|&symbol| classes(symbol)).filter(|&symbol| classes(symbol) > 1)
    {
        return vec![symbol];
    }
    let differing = |&(a, b): &(usize, usize)| {
        machine.symbols().find(|&symbol| machine.0[a][symbol].0 != machine.0[b][symbol].0)
    };
    let moves = |&(a, b): &(usize, usize)| {
        machine.symbols().map(move |symbol| (symbol, (machine.next(a, symbol), machine.next(b, symbol))))
    };
    let found = shortest((states[0], states[1]), moves, |pair| differing(pair).is_some());
    let (word, end) = found.expect("the states of a minimal machine differ");
    word.into_iter().chain(differing(&end)).collect()
}

/// A shortest word that leads to a wanted node, and that node.
pub fn shortest<N: Copy + Hash + Eq, I: Iterator<Item = (usize, N)>>(
    start: N,
    moves: impl Fn(&N) -> I,
    is_wanted: impl Fn(&N) -> bool,
) -> Option<(Word, N)> {
    let mut origins = IndexMap::from([(start, None)]);
    let mut at = 0;
    while !is_wanted(origins.get_index(at)?.0) {
        for (symbol, next) in moves(origins.get_index(at)?.0) {
            origins.entry(next).or_insert(Some((at, symbol)));
        }
        at += 1;
    }
    let mut word = std::iter::successors(origins[at], |&(from, _)| origins[from])
        .map(|(_, symbol)| symbol)
        .collect_vec();
    word.reverse();
    Some((word, *origins.get_index(at)?.0))
}
