//! Small functions whose keys are known and whose values are not, such as `{a ↦ now + 30, b ↦ 7}`.
//!
//! A variable that stays such a display leaves facts about its values alone, and none about a function.

use itertools::Itertools;
use zoracle_grammar::core::{Arrow, Kind, Op, Term};

/// A display with more pairs would cost each row more than it saves.
const MAX_PAIRS: usize = 64;

/// A display that has a value, with distinct literal keys.
pub struct Table<'t>(pub Vec<(&'t Term, &'t Term)>);

impl<'t> Table<'t> {
    pub fn of(display: &'t Term) -> Option<Table<'t>> {
        display.ty().sides()?;
        let is_small = elements(display)?.len() <= MAX_PAIRS && display.is_total();
        pairs(display).filter(|_| is_small).map(Table)
    }

    pub fn get(&self, key: &Term) -> Option<&'t Term> {
        self.0.iter().find(|(other, _)| *other == key).map(|(_, value)| *value)
    }

    fn without(&self, is_dropped: impl Fn(&Term) -> bool) -> impl Iterator<Item = (&'t Term, &'t Term)> {
        self.0.iter().copied().filter(move |(key, _)| !is_dropped(key))
    }
}

/// What an operator makes of a table.
pub fn worked_out(term: &Term) -> Option<Term> {
    let pair = |(key, value): (&Term, &Term)| Term::tuple(vec![key.clone(), value.clone()]);
    let display = |elements: Vec<Term>| term.with_kind(Kind::Op(Op::Set, elements));
    match term.as_op()? {
        (Op::Apply, [table, key]) if is_literal(key) => {
            let undefined = || Term::op(Op::Undefined, [], term.ty().clone());
            Some(Table::of(table)?.get(key).map_or_else(undefined, Term::clone))
        }
        (Op::Dom, [table]) => {
            Some(display(Table::of(table)?.0.iter().map(|&(key, _)| key.clone()).collect()))
        }
        (op @ (Op::Override | Op::Union), [old, new]) => {
            let (old, new) = Table::of(old).zip(Table::of(new))?;
            let kept = old.without(|key| op == Op::Override && new.get(key).is_some());
            Some(display(kept.chain(new.0.iter().copied()).map(pair).collect()))
        }
        (Op::DomSubtract, [keys, table]) => {
            let keys = elements(keys).filter(|keys| keys.iter().all(is_literal))?;
            Some(display(Table::of(table)?.without(|key| keys.contains(key)).map(pair).collect()))
        }
        (Op::In, [table, set]) if set.is_total() => {
            let (Op::Arrow(Arrow::Relation | Arrow::PartialFunction | Arrow::FiniteFunction), [keys, values]) =
                set.as_op()?
            else {
                return None;
            };
            let pairs = Table::of(table)?.0.into_iter();
            Some(Term::and(pairs.flat_map(|(key, value)| [key.member_of(keys), value.member_of(values)])))
        }
        _ => None,
    }
}

/// The pairs of a display whose keys are distinct literals.
pub fn pairs(display: &Term) -> Option<Vec<(&Term, &Term)>> {
    let pairs = elements(display)?.iter().map(|pair| match pair.as_op()? {
        (Op::Tuple, [key, value]) if is_literal(key) => Some((key, value)),
        _ => None,
    });
    pairs.collect::<Option<Vec<_>>>().filter(|pairs| pairs.iter().map(|(key, _)| key).all_unique())
}

pub fn elements(display: &Term) -> Option<&[Term]> {
    display.as_op().filter(|(op, _)| *op == Op::Set).map(|(_, elements)| elements)
}

/// Literals that differ as terms differ as values.
pub fn is_literal(term: &Term) -> bool {
    match term.kind() {
        Kind::Int(_) | Kind::Element(_) => true,
        Kind::Op(Op::Construct(_), args) => args.is_empty(),
        Kind::Op(Op::Tuple, parts) => parts.iter().all(is_literal),
        _ => false,
    }
}
