//! Generators: every value that a variable might take, or a few where there are too many.

use std::ops::ControlFlow::{self, Break, Continue};

use itertools::Itertools;
use zoracle_grammar::core::{Name, Op, Type};

use super::guess::Guesser;
use super::sorted::Order;
use super::values::{Bounds, Values};
use crate::eval::code::Operand;
use crate::eval::compiler::Deferred;
use crate::eval::frame::{Eval, Frame, Halt, MAX_LISTED};
use crate::eval::lazy::{element_type, side_types};
use crate::eval::native::arithmetic;
use crate::eval::points::Points;
use crate::value::{Set, Value};

/// The most integers tried one by one.
const MAX_RANGE: i128 = 1 << 20;
/// The most items whose every order is tried.
const MAX_ARRANGED: usize = 7;

pub(super) struct Search {
    pub guess: bool,
    /// Why there may be solutions that the search has missed.
    pub doubt: Option<String>,
    /// Whether a value on this path may not exist, so that a solution is only a doubt.
    pub supposes: bool,
}

impl Search {
    pub fn new(guess: bool) -> Search {
        Search { guess, doubt: None, supposes: false }
    }

    /// Notes the frame's last reason as a doubt, and says whether to go on.
    pub fn doubt(&mut self, frame: &Frame) -> ControlFlow<()> {
        self.doubt.get_or_insert_with(|| frame.work.reason.clone());
        if self.guess && !frame.is_exhausted() { Continue(()) } else { Break(()) }
    }
}

pub(super) struct Source {
    pub values: Values<Operand>,
    pub name: Name,
    pub ty: Type,
    pub guesser: Deferred<Guesser>,
}

type Visit<'a> = &'a mut dyn FnMut(&mut Frame, &mut Search, Value) -> ControlFlow<()>;

impl Bounds<Operand> {
    /// The tightest bounds among those that can be worked out.
    fn run(&self, frame: &mut Frame) -> Eval<(Option<Value>, Option<Value>)> {
        let mut known = |bounds: &[Operand], tighter: fn(Value, Value) -> Value| {
            let values =
                bounds.iter().map(|bound| bound.value(frame)).filter(|value| *value != Err(Halt::Unknown));
            values.process_results(|values| values.reduce(tighter))
        };
        Ok((known(&self.lower, Value::max)?, known(&self.upper, Value::min)?))
    }
}

impl Source {
    pub fn each(&self, frame: &mut Frame, search: &mut Search, visit: Visit) -> ControlFlow<()> {
        let mut run = Run { source: self, frame, search, visit };
        match run.generate(&self.values) {
            Ok(flow) => flow,
            Err(Halt::Undefined) => Continue(()),
            Err(Halt::Unknown) => search.doubt(frame),
        }
    }
}

struct Run<'a, 'b> {
    source: &'a Source,
    frame: &'a mut Frame,
    search: &'a mut Search,
    visit: Visit<'b>,
}

impl Run<'_, '_> {
    fn generate(&mut self, values: &Values<Operand>) -> Eval<ControlFlow<()>> {
        Ok(match values {
            Values::Points(landmarks, all) => {
                match landmarks.points(self.frame).and_then(|points| self.points(points)) {
                    Some(flow) => flow,
                    None => self.generate(all)?,
                }
            }
            Values::Members(set) => {
                let set = set.value(self.frame)?;
                self.members(&set)
            }
            Values::Image(relation, key, ty) => {
                let (relation, key) = (relation.value(self.frame)?, key.value(self.frame)?);
                let image = self.frame.image(&relation, &key, ty)?;
                self.members(&image)
            }
            Values::Integers(bounds) => {
                let (low, high) = bounds.run(self.frame)?;
                self.integers(low, high)
            }
            Values::Subsets(set) => {
                let set = set.value(self.frame)?;
                self.subsets(&set)
            }
            Values::Functions { from, to, is_total } => {
                let (from, to) = (from.value(self.frame)?, to.value(self.frame)?);
                self.functions(&from, &to, *is_total)
            }
            Values::Sequences(set, length) => {
                let (set, (low, high)) = (set.value(self.frame)?, length.run(self.frame)?);
                self.sequences(&set, low, high)
            }
            Values::Supersets { forced, free, of } => match forced.both(free, self.frame) {
                Ok((Value::Set(forced), Value::Set(free)))
                    if forced.is_plain() && free.is_plain() && is_listable(2, free.len()) =>
                {
                    let (forced, free) = (forced.clone(), free.clone());
                    self.all(
                        free.iter().powerset().map(|more| forced.union(&more.into_iter().collect()).into()),
                    )
                }
                _ => {
                    let set = of.value(self.frame)?;
                    self.subsets(&set)
                }
            },
            Values::Arrangements(bag, order) => {
                let bag = bag.value(self.frame)?;
                self.arrangements(&bag, *order)
            }
        })
    }

    fn all(&mut self, values: impl IntoIterator<Item = Value>) -> ControlFlow<()> {
        values.into_iter().try_for_each(|value| (self.visit)(self.frame, self.search, value))
    }

    /// Notes that there are more values than can be tried, and tries those that `guess` gives.
    fn some(&mut self, guess: impl FnOnce(&Guesser, &mut Frame) -> Vec<Value>) -> ControlFlow<()> {
        if self.search.doubt.is_none() {
            let Source { name, ty, .. } = self.source;
            let cause = |set| format!(": the given set {set} is not known as a whole, or is too large");
            let cause = self.frame.spec().given_sets_within([ty]).first().map(cause).unwrap_or_default();
            self.frame.unknown(format!("cannot try every value of {name}{cause}"));
        }
        self.search.doubt(self.frame)?;
        if !self.frame.may_guess() {
            return Continue(());
        }
        for value in guess(self.source.guesser.get(), self.frame).into_iter().unique() {
            if self.frame.may_guess() {
                self.all([value])?;
            }
        }
        Continue(())
    }

    /// Gives nothing if an element that may not exist could be a solution.
    fn points(&mut self, Points { special, others }: Points) -> Option<ControlFlow<()>> {
        if self.source.ty == Type::Int {
            return Some(self.all(special.iter().chain(others)));
        }
        let mut trial = Search { supposes: true, ..Search::new(false) };
        others.into_iter().for_each(|other| _ = (self.visit)(self.frame, &mut trial, other));
        trial.doubt.is_none().then(|| self.all(special.iter()))
    }

    fn members(&mut self, set: &Value) -> ControlFlow<()> {
        let ty = &self.source.ty;
        match set {
            Value::Set(set) => self.all(set.iter()),
            _ => self.some(|guesser, frame| guesser.members(set, ty, frame)),
        }
    }

    fn integers(&mut self, low: Option<Value>, high: Option<Value>) -> ControlFlow<()> {
        match (&low, &high) {
            (Some(low), Some(high)) if low > high => Continue(()),
            (Some(Value::Int(low)), Some(Value::Int(high)))
                if i128::from(*high) - i128::from(*low) < MAX_RANGE =>
            {
                self.all((*low..=*high).map(Value::Int))
            }
            (Some(low), Some(high))
                if let Ok(Value::Int(width @ ..1024)) = arithmetic(Op::Sub, high, low) =>
            {
                self.all((0..=width).filter_map(|step| arithmetic(Op::Add, low, &Value::Int(step)).ok()))
            }
            _ => self.some(|guesser, frame| guesser.integers(low.as_ref(), high.as_ref(), frame)),
        }
    }

    fn subsets(&mut self, set: &Value) -> ControlFlow<()> {
        let ty = &self.source.ty;
        match set {
            Value::Set(set) if is_listable(2, set.len()) => self.all(set.iter().powerset().map(Value::set)),
            _ => self.some(|guesser, frame| {
                let few = guesser
                    .members(set, element_type(ty), frame)
                    .into_iter()
                    .powerset()
                    .take(24)
                    .map(Value::set);
                few.chain(guesser.known(ty, frame)).chain([set.clone()]).collect()
            }),
        }
    }

    fn functions(&mut self, from: &Value, to: &Value, is_total: bool) -> ControlFlow<()> {
        let ty = &self.source.ty;
        let (key, result) = side_types(ty);
        match (from, to) {
            (Value::Set(from), _) if from.is_empty() => self.all([Value::set([])]),
            (_, Value::Set(to)) if to.is_empty() => self.all([Value::set([])]),
            (Value::Set(from), Value::Set(to))
                if is_listable(to.len() + usize::from(!is_total), from.len()) =>
            {
                let choices = (!is_total).then_some(None).into_iter().chain(to.iter().map(Some));
                let tables = from.iter().map(|_| choices.clone()).multi_cartesian_product();
                self.all(tables.map(|table| {
                    Value::relation(from.iter().zip(table).filter_map(|(key, value)| Some((key, value?))))
                }))
            }
            _ => self.some(|guesser, frame| {
                let (keys, results) = (guesser.members(from, key, frame), guesser.members(to, result, frame));
                let constant = |value: &Value| match from {
                    Value::Set(from) => Value::relation(from.iter().map(|key| (key, value.clone()))),
                    _ => Value::total(
                        from.to_term(frame.spec(), &Type::set(key.clone())),
                        Set::default(),
                        value.clone(),
                    ),
                };
                let mut tries: Vec<Value> = results.iter().take(3).map(constant).collect();
                if !is_total {
                    let pairs = keys.iter().cloned().cartesian_product(results.iter().cloned()).take(12);
                    tries.splice(
                        ..0,
                        [Value::set([])].into_iter().chain(pairs.map(|pair| Value::relation([pair]))),
                    );
                }
                tries.push(Value::relation(keys.into_iter().zip(results)));
                [tries, guesser.known(ty, frame)].concat()
            }),
        }
    }

    fn sequences(&mut self, set: &Value, low: Option<Value>, high: Option<Value>) -> ControlFlow<()> {
        let ty = &self.source.ty;
        let length = |bound: Value| {
            bound.clamp(Value::Int(0), Value::Int(MAX_LISTED as i64)).as_i64().unwrap_or(0) as usize
        };
        let (low, high) = (low.map_or(0, length), high.map_or(MAX_LISTED, length));
        let of_lengths = |elements: Vec<Value>, high: usize| {
            (low..=high).flat_map(move |length| {
                vec![elements.clone(); length].into_iter().multi_cartesian_product().map(Value::sequence)
            })
        };
        match set {
            _ if high == 0 || set.as_set().is_some_and(Set::is_empty) => self.all([Value::set([])]),
            Value::Set(set) if high < 1024 && is_listable(set.len(), high) => {
                self.all(of_lengths(set.iter().collect(), high))
            }
            _ => self.some(|guesser, frame| {
                let elements = guesser.members(set, side_types(ty).1, frame).into_iter().take(3).collect();
                of_lengths(elements, high.min(low + 2)).take(16).chain(guesser.known(ty, frame)).collect()
            }),
        }
    }

    fn arrangements(&mut self, bag: &Value, order: Option<Order>) -> ControlFlow<()> {
        let ty = &self.source.ty;
        let copies = |(item, count): (&Value, &Value)| {
            std::iter::repeat_n(
                item.clone(),
                count.as_i64().map_or(usize::MAX, |count| count.max(0) as usize),
            )
        };
        let items = bag.as_set().map(|bag| bag.pairs().flat_map(copies).take(MAX_LISTED).collect_vec());
        match items {
            Some(mut items) if let Some(order) = order.filter(|_| items.len() < MAX_LISTED) => {
                if order.descends {
                    items.reverse();
                }
                self.all([Value::sequence(items)])
            }
            Some(items) if items.len() <= MAX_ARRANGED => {
                self.all(items.iter().cloned().permutations(items.len()).unique().map(Value::sequence))
            }
            _ => self.some(|guesser, frame| {
                let sorted = items.into_iter().flatten();
                [
                    vec![Value::sequence(sorted.clone()), Value::sequence(sorted.rev())],
                    guesser.known(ty, frame),
                ]
                .concat()
            }),
        }
    }
}

/// Whether `choices` to the power of `places` is few enough to list.
fn is_listable(choices: usize, places: usize) -> bool {
    u32::try_from(places)
        .ok()
        .and_then(|places| choices.checked_pow(places))
        .is_some_and(|count| count <= MAX_LISTED)
}
