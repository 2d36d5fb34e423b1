//! Relations and functions: domains, application, and being a function or an injection.

use zoracle_grammar::core::{Op, Type};

use super::binders::{comprehension, is_lambda, maplet};
use super::encoder::Encoder;
use super::expressions::Partial;
use super::facts::Topic;
use super::links::Link;
use super::values::{Form, Layout, Set, Val};
use crate::smt::Id;

impl Encoder {
    pub fn apply(&self, relation: Set, point: Val) -> Partial {
        let value = self.lookup(relation, point);
        let is_only = self.or_else(self.surely_function(relation), || {
            self.all_pairs(relation, &|x, y| self.when(self.equal(x, point), || self.equal(y, value)))
        });
        Partial { defined: self.and([self.in_domain(relation, point), is_only]), value }
    }

    pub fn in_domain(&self, relation: Set, x: Val) -> Id {
        use Val::{Scalar, Set};
        let node = self.node(relation);
        if let Some((scope, env)) = comprehension(&node)
            && let Some((argument, _)) = maplet(scope)
        {
            return self.comprehends((scope, env), argument, x);
        }
        match node.as_op() {
            Some((Op::If, &[Scalar(c), Set(a), Set(b)])) => {
                self.ite(c, self.in_domain(a, x), self.in_domain(b, x))
            }
            Some((Op::Intersect | Op::Minus, &[Set(a), _])) => {
                self.any_result(a, x, &|y| self.member(relation, self.tuple([x, y])))
            }
            Some((Op::Union | Op::Override, &[Set(a), Set(b)])) => {
                self.or([self.in_domain(a, x), self.in_domain(b, x)])
            }
            Some((Op::Id, &[Set(set)])) => self.member(set, x),
            Some((Op::Compose, &[Set(a), Set(b)])) => self.any_result(a, x, &|y| self.in_domain(b, y)),
            _ => self.in_domain_of_table(relation, x),
        }
    }

    fn in_domain_of_table(&self, relation: Set, x: Val) -> Id {
        let (is_sequence, node) = (self.surely_sequence(relation), self.node(relation));
        let as_sequence = self.when(is_sequence, || self.between(Id::ONE, x.scalar(), self.length(relation)));
        let otherwise = self.or_else(is_sequence, || match node.layout() {
            Layout::Plain => self.not(self.all_pairs(relation, &|point, _| self.not(self.equal(point, x)))),
            _ => {
                let is_function = self.surely_function(relation);
                let listed = self.or_else(is_function, || {
                    let unlisted = |y| self.not(self.listed_in(relation, self.tuple([x, y])));
                    self.not(self.every(node.element.parts()[1], unlisted))
                });
                let in_table = self.used_at(relation, x, Val::Scalar(self.flag("dom", relation, &[x])));
                self.ite(is_function, in_table.scalar(), listed)
            }
        });
        self.ite(is_sequence, as_sequence, otherwise)
    }

    /// `∃ x • x ↦ y ∈ relation` offers no trigger on `y`, so a check with lemmas gives it a name.
    fn in_range(&self, relation: Set, y: Val) -> Id {
        if !self.means.lemmas {
            return self.reaches_result(relation, y);
        }
        self.noted(Val::Scalar(self.flag("ran", relation, &[y])), Topic::Range(relation, y)).scalar()
    }

    fn reaches_result(&self, relation: Set, y: Val) -> Id {
        self.any(relation, &|pair| self.equal(self.split(pair).1, y))
    }

    pub fn range_fact(&self, relation: Set, y: Val) -> Id {
        let all_named = self.all_pairs(relation, &|_, result| self.flag("ran", relation, &[result]));
        self.and([self.iff(self.in_range(relation, y), self.reaches_result(relation, y)), all_named])
    }

    /// That `body` holds of something to which the relation maps `x`.
    fn any_result(&self, relation: Set, x: Val, body: &dyn Fn(Val) -> Id) -> Id {
        if self.surely_function(relation) == Id::TRUE {
            return self.and([self.in_domain(relation, x), body(self.lookup(relation, x))]);
        }
        self.not(self.all_pairs(relation, &|point, y| self.when(self.equal(point, x), || self.not(body(y)))))
    }

    pub fn all_pairs(&self, relation: Set, body: &dyn Fn(Val, Val) -> Id) -> Id {
        self.all(relation, &|pair| {
            let (x, y) = self.split(pair);
            body(x, y)
        })
    }

    /// Something to which the relation maps `x`, if there is anything.
    pub fn lookup(&self, relation: Set, x: Val) -> Val {
        use Val::{Scalar, Set};
        let node = self.node(relation);
        let chosen = || {
            let result = self.attribute("at", relation, &[x], node.element.parts()[1]);
            if self.surely_function(relation) == Id::TRUE && node.layout() != Layout::Plain {
                return self.used_at(relation, x, self.as_declared(relation, result));
            }
            self.noted(result, Topic::Lookup(relation, x))
        };
        if let Some(result) = self.lambda_result(&node, x).or_else(|| self.item(relation, &node, x)) {
            return result;
        }
        match node.as_op() {
            Some((Op::Set, [pairs @ .., last])) => {
                pairs.iter().rev().fold(self.split(*last).1, |later, &pair| {
                    let (point, result) = self.split(pair);
                    self.choose(self.equal(x, point), result, later)
                })
            }
            Some((Op::If, &[Scalar(c), Set(a), Set(b)])) => {
                self.choose(c, self.lookup(a, x), self.lookup(b, x))
            }
            Some((Op::Union | Op::Override, &[Set(a), Set(b)])) => {
                self.choose(self.in_domain(b, x), self.lookup(b, x), self.lookup(a, x))
            }
            Some((Op::Intersect | Op::Minus, &[Set(a), _])) => {
                self.choose(self.surely_function(a), self.lookup(a, x), chosen())
            }
            Some((Op::Compose, &[Set(a), Set(b)])) => {
                self.choose(self.surely_function(a), self.lookup(b, self.lookup(a, x)), chosen())
            }
            Some((Op::Id, _)) => x,
            _ => chosen(),
        }
    }

    pub fn lookup_fact(&self, relation: Set, x: Val) -> Id {
        let is_table = self.node(relation).layout() != Layout::Plain;
        self.or_else(if is_table { self.surely_function(relation) } else { Id::FALSE }, || {
            let result = self.attribute("at", relation, &[x], self.node(relation).element.parts()[1]);
            self.implies(self.in_domain(relation, x), self.member(relation, self.tuple([x, result])))
        })
    }

    /// A condition without quantifiers under which a set is a function. For an unknown that is laid
    /// out as one, it is exact.
    pub fn surely_function(&self, relation: Set) -> Id {
        use Val::{Scalar, Set};
        let node = self.node(relation);
        if node.sides().is_none() {
            return Id::FALSE;
        }
        if node.layout() != Layout::Plain {
            return self.or([self.surely_sequence(relation), self.known_flag("is_function", relation)]);
        }
        match node.as_op() {
            Some((Op::Set, [] | [_]) | (Op::Id, _)) => Id::TRUE,
            Some((Op::If, &[Scalar(c), Set(a), Set(b)])) => {
                self.ite(c, self.surely_function(a), self.surely_function(b))
            }
            Some((Op::Intersect | Op::Minus, &[Set(a), _])) => self.surely_function(a),
            Some((Op::Override | Op::Compose, &[Set(a), Set(b)])) => {
                self.and([self.surely_function(a), self.surely_function(b)])
            }
            Some(_) => self.surely_sequence(relation),
            None => Id::bool(comprehension(&node).is_some_and(|(scope, _)| is_lambda(scope))),
        }
    }

    pub fn is_function(&self, relation: Set) -> Id {
        let surely = self.surely_function(relation);
        let exactly = self.or_else(surely, || {
            self.all_pairs(relation, &|x, y| {
                self.all_pairs(relation, &|u, v| self.when(self.equal(x, u), || self.equal(y, v)))
            })
        });
        match self.node(relation).layout() {
            Layout::Plain => self.linked(exactly, Link::Function(relation)),
            _ => self.linked(exactly, Link::Equivalent(surely)),
        }
    }

    pub fn is_injective(&self, relation: Set) -> Id {
        self.is_function(self.inverse(relation))
    }

    pub fn member_of_relation(&self, op: Op, args: &[Val], x: Val) -> Option<Id> {
        use Val::Set;
        Some(match (op, args) {
            (Op::Dom, &[Set(r)]) => self.in_domain(r, x),
            (Op::Ran, &[Set(r)]) => self.in_range(r, x),
            (Op::Id | Op::Inverse | Op::Compose | Op::Override, &[Set(first), ..]) => {
                let (from, to) = self.split(x);
                match (op, args) {
                    (Op::Id, _) => self.and([self.member(first, from), self.equal(from, to)]),
                    (Op::Inverse, _) => self.member(first, self.tuple([to, from])),
                    (Op::Compose, &[_, Set(second)]) => {
                        self.any_result(first, from, &|middle| self.member(second, self.tuple([middle, to])))
                    }
                    _ => {
                        let (second, kept) = (args[1].set(), self.member(first, x));
                        self.or([
                            self.member(second, x),
                            self.and([kept, self.not(self.in_domain(second, from))]),
                        ])
                    }
                }
            }
            _ => return None,
        })
    }

    pub fn all_of_relation(&self, op: Op, args: &[Val], body: &dyn Fn(Val) -> Id) -> Option<Id> {
        use Val::Set;
        let pair = |x, y| body(self.tuple([x, y]));
        Some(match (op, args) {
            (Op::Dom, &[Set(r)]) => self.all_pairs(r, &|x, _| body(x)),
            (Op::Ran, &[Set(r)]) => self.all_pairs(r, &|_, y| body(y)),
            (Op::Id, &[Set(set)]) => self.all(set, &|x| pair(x, x)),
            (Op::Inverse, &[Set(r)]) => self.all_pairs(r, &|x, y| pair(y, x)),
            (Op::Compose, &[Set(r), Set(s)]) => {
                self.all_pairs(r, &|x, y| self.not(self.any_result(s, y, &|z| self.not(pair(x, z)))))
            }
            (Op::Override, &[Set(r), Set(s)]) => {
                let kept = self.all_pairs(r, &|x, y| self.or_else(self.in_domain(s, x), || pair(x, y)));
                self.and([kept, self.all(s, body)])
            }
            _ => return None,
        })
    }

    /// `dom relation`, pushed through the operators, so that sizes follow from those of sets.
    pub fn domain(&self, relation: Set) -> Set {
        use Val::{Scalar, Set};
        let node = self.node(relation);
        let key = node.element.parts()[0];
        match node.as_op() {
            _ if self.surely_sequence(relation) == Id::TRUE => {
                return self.range(Id::ONE, self.length(relation));
            }
            Some((Op::Set, pairs)) => {
                return self.display(pairs.iter().map(|&pair| self.split(pair).0).collect(), key);
            }
            Some((Op::If, &[Scalar(c), Set(a), Set(b)])) => {
                return self.choose(c, Set(self.domain(a)), Set(self.domain(b))).set();
            }
            Some((Op::Union | Op::Override, &[Set(a), Set(b)])) => {
                return self.combine(Op::Union, &[self.domain(a), self.domain(b)]);
            }
            Some((op @ (Op::Intersect | Op::Minus), &[Set(a), Set(b)])) => {
                if let Some((Op::Cross, &[Set(points), Set(results)])) = self.node(b).as_op()
                    && self.node(results).form == Form::Op(Op::Carrier)
                {
                    return self.combine(op, &[self.domain(a), points]);
                }
            }
            Some((Op::Id, &[Set(set)])) => return set,
            Some((Op::Inverse, &[Set(r)])) => return self.range_of(r),
            _ => {}
        }
        self.operate(Op::Dom, &[relation], key)
    }

    pub fn range_of(&self, relation: Set) -> Set {
        use Val::Set;
        let node = self.node(relation);
        let result = node.element.parts()[1];
        match node.as_op() {
            Some((Op::Set, pairs)) => {
                self.display(pairs.iter().map(|&pair| self.split(pair).1).collect(), result)
            }
            Some((Op::Seq, items)) => self.display(items.to_vec(), result),
            Some((Op::Union, &[Set(a), Set(b)])) => {
                self.combine(Op::Union, &[self.range_of(a), self.range_of(b)])
            }
            Some((Op::Inverse, &[Set(r)])) => self.domain(r),
            _ => self.operate(Op::Ran, &[relation], result),
        }
    }

    pub fn inverse(&self, relation: Set) -> Set {
        let node = self.node(relation);
        let sides = node.element.parts();
        self.operate(Op::Inverse, &[relation], &Type::pair(sides[1].clone(), sides[0].clone()))
    }

    /// The identity on the whole type on which a relation stays.
    pub fn identity(&self, like: Set) -> Set {
        let element = &self.node(like).element;
        self.operate(Op::Id, &[self.carrier(element.parts()[0])], element)
    }

    /// The pairs of `old` that `old ⊕ new` keeps.
    pub fn not_overridden(&self, old: Set, new: Set) -> Set {
        self.restrict(Op::Minus, old, Some(self.domain(new)), None)
    }

    /// The intersection or difference of a relation and a product, whose missing side is the whole type.
    pub fn restrict(&self, op: Op, relation: Set, points: Option<Set>, results: Option<Set>) -> Set {
        let element = &self.node(relation).element;
        let side =
            |set: Option<Set>, index: usize| set.unwrap_or_else(|| self.carrier(element.parts()[index]));
        self.combine(op, &[relation, self.operate(Op::Cross, &[side(points, 0), side(results, 1)], element)])
    }
}
