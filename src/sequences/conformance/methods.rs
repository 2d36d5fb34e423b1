//! The two ways to build a complete suite from identifiers.

use itertools::Itertools;

use super::identifiers::{identifiers, shortest};
use super::machine::{Machine, Word};

/// The name of a method and its words, unless they would have more than `limit` calls.
pub fn suite(machine: &Machine, extra_states: usize, limit: usize) -> Option<(&'static str, Vec<Word>)> {
    suites(machine, extra_states, limit).into_iter().min_by_key(|(_, words)| calls(words))
}

/// The suite of each method that applies.
fn suites(machine: &Machine, extra_states: usize, limit: usize) -> Vec<(&'static str, Vec<Word>)> {
    let Some(identifiers) = identifiers(machine) else { return Vec::new() };
    let single: Option<Vec<&Word>> =
        identifiers.iter().map(|words| words.iter().exactly_one().ok()).collect();
    let checking =
        single.filter(|_| extra_states == 0).and_then(|words| Checking::new(machine, words).run(limit));
    let harmonised = harmonised(machine, &identifiers, extra_states, limit);
    let suites = [("checking sequence", checking), ("HSI method", harmonised)];
    suites.into_iter().filter_map(|(name, words)| Some((name, words?))).collect()
}

fn calls(words: &[Word]) -> usize {
    words.iter().map(Vec::len).sum()
}

/// The HSI method, which is the W method with each state's own identifiers for the whole set W: from
/// each state, each word of up to one more call than there are extra states, and then each identifier.
fn harmonised(
    machine: &Machine,
    identifiers: &[Vec<Word>],
    extra_states: usize,
    limit: usize,
) -> Option<Vec<Word>> {
    let (mut words, mut total) = (Vec::new(), 0);
    let mut pending =
        access(machine).into_iter().enumerate().map(|(state, word)| (state, word, 0)).collect_vec();
    while let Some((state, word, depth)) = pending.pop() {
        for identifier in &identifiers[state] {
            words.push([word.as_slice(), identifier].concat());
            total += word.len() + identifier.len();
        }
        // Dropping prefixes saves less than this.
        if total > 8 * limit {
            return None;
        }
        let longer = |symbol| (machine.next(state, symbol), [word.as_slice(), &[symbol]].concat(), depth + 1);
        pending.extend(machine.symbols().filter(|_| depth <= extra_states).map(longer));
    }
    words.sort_unstable_by(|a, b| b.cmp(a));
    words.dedup_by(|word, longer| longer.starts_with(word));
    words.reverse();
    (calls(&words) <= limit).then_some(words)
}

/// A shortest word to each state.
fn access(machine: &Machine) -> Vec<Word> {
    let (mut words, mut order) =
        (vec![None; machine.size()], std::collections::VecDeque::from([(0, Word::new())]));
    while let Some((state, word)) = order.pop_front() {
        if words[state].is_none() {
            let unseen = machine.symbols().filter(|&symbol| words[machine.next(state, symbol)].is_none());
            order.extend(
                unseen.map(|symbol| (machine.next(state, symbol), [word.as_slice(), &[symbol]].concat())),
            );
            words[state] = Some(word);
        }
    }
    words.into_iter().flatten().collect()
}

/// Hennie's method, for a program with no extra states where one word identifies each state.
///
/// Once all those words have been answered rightly, the program's states match the machine's, and a
/// point that is followed by one is known. So is the end of a path that has been checked before.
struct Checking<'a> {
    machine: &'a Machine,
    identifiers: Vec<&'a Word>,
    /// For each state, how many of its transitions are checked, and whether its identifier's end is.
    checked: Vec<(usize, bool)>,
    words: Vec<Word>,
}

impl<'a> Checking<'a> {
    fn new(machine: &'a Machine, identifiers: Vec<&'a Word>) -> Checking<'a> {
        Checking { machine, identifiers, checked: vec![(0, false); machine.size()], words: vec![Word::new()] }
    }

    fn run(mut self, limit: usize) -> Option<Vec<Word>> {
        let machine = self.machine;
        let mut state = self.identify(0);
        while calls(&self.words) <= limit {
            let (way, from) = match self.way_to_unchecked(state) {
                Some(found) => found,
                None => {
                    let Some(found) = self.way_to_unchecked(0) else { return Some(self.words) };
                    self.words.push(Word::new());
                    found
                }
            };
            let symbol = self.checked[from].0;
            self.checked[from].0 += 1;
            self.words.last_mut()?.extend(way.into_iter().chain([symbol]));
            state = self.identify(machine.next(from, symbol));
        }
        None
    }

    /// Adds the state's identifier, and those of the states after it until the last one's end is known.
    fn identify(&mut self, mut state: usize) -> usize {
        loop {
            let word = self.identifiers[state];
            self.words.last_mut().expect("there is a word").extend(word);
            let is_known = std::mem::replace(&mut self.checked[state].1, true) || word.is_empty();
            state = self.machine.after(state, word);
            if is_known {
                return state;
            }
        }
    }

    /// The nearest state with a transition still to check. The way there passes only checked ones.
    fn way_to_unchecked(&self, from: usize) -> Option<(Word, usize)> {
        let machine = self.machine;
        let moves =
            |&state: &usize| machine.symbols().map(move |symbol| (symbol, machine.next(state, symbol)));
        shortest(from, moves, |&state| self.checked[state].0 < machine.symbols().len())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Every machine with so many states, two calls and two answers.
    fn machines(size: usize) -> impl Iterator<Item = Machine> {
        let cells = (0..2 * size).map(|_| (0..2).cartesian_product(0..size));
        cells.multi_cartesian_product().map(|cells| Machine(cells.chunks(2).map(<[_]>::to_vec).collect()))
    }

    fn are_equivalent(a: &Machine, b: &Machine) -> bool {
        let moves = |&(x, y): &(usize, usize)| {
            a.symbols().map(move |symbol| (symbol, (a.next(x, symbol), b.next(y, symbol))))
        };
        shortest((0, 0), moves, |&(x, y)| a.symbols().any(|symbol| a.0[x][symbol].0 != b.0[y][symbol].0))
            .is_none()
    }

    #[test]
    fn only_an_equivalent_machine_passes() {
        let (programs, mut methods) = (machines(3).collect_vec(), Vec::new());
        let connected = machines(3).step_by(1_201).chain(machines(2).step_by(23));
        let specs = connected.filter(|spec| access(spec).len() == spec.size()).map(|spec| spec.minimised());
        let specs = specs.collect_vec();
        let each_method =
            |spec| suites(spec, 3 - spec.size(), 10_000).into_iter().map(move |suite| (spec, suite));
        for (spec, (method, words)) in specs.iter().flat_map(each_method) {
            let expected = words.iter().map(|word| spec.answers(0, word)).collect_vec();
            let passes = |program: &&Machine| {
                words.iter().zip(&expected).all(|(word, answers)| program.answers(0, word) == *answers)
            };
            assert!(
                programs.iter().filter(passes).all(|program| are_equivalent(spec, program)),
                "{:?}",
                spec.0
            );
            methods.push(method);
        }
        assert_eq!(methods.iter().unique().count(), 2);
    }
}
