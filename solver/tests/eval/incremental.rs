//! A frame that has seen earlier states gives the answers of a new one.

use std::collections::VecDeque;

use zoracle_solver::Value;
use zoracle_solver::eval::Program;
use zoracle_solver::value::Set;

use crate::World;

const TERMS: &str = r"\dom f
    \ran f
    f \inv
    (s \cup \dom f, s \cap \dom f, s \setminus \dom f)
    (s \dres f, s \ndres f, f \rres \{ i \}, f \nrres \{ i \})
    f \oplus \{ 1 \mapsto i, 200 \mapsto i, 0 \mapsto i \} = f \oplus (\{ 0, 1, 200 \} \cross \{ i \})
    \dom f = s
    s \subseteq \dom f
    f \in \nat \pfun (i \upto 400)
    f \in s \inj \nat
    \forall n : \dom f @ f~n \geq i
    \forall n : s @ n \in \dom f \land f~n \leq \# s
    (f \rres \{ j \}, f \nrres \{ j \})
    f \in \nat_1 \rel \nat
    f \oplus \{ j \mapsto i \} \in \bag \nat
    \forall n : \ran f @ \# (f \rres \{ n \}) = 1
    \forall n : s @ \# (\{ n \} \dres f) = \# (f \limg \{ n \} \rimg) = 1
    \forall m, n : \dom f | m < n @ f~m \neq f~n
    \{ n : \dom f | n \in s \land f~n \geq i \}
    \forall n : \dom f @ j - 30 \leq 200 * n \land f~n < 190 + j
    \dom f \subseteq i \upto 100 + j
    \{ p : f | p.2 > 100 \}
    (\lambda n : s | n \neq i @ 1000 \div f~n)";

#[test]
fn small_changes_to_large_sets_are_all_seen() {
    let world = World::new();
    let program = Program::new(&world.theory, &world.vars);
    let terms: Vec<_> = TERMS.lines().map(|text| (text, program.expression(&world.term(text)))).collect();
    let (mut random, mut used) = (fastrand::Rng::with_seed(2), program.frame());
    let whole = Set::from_pairs((1..=200).map(|n| (n.into(), n.into())));
    let keys = whole.domain();
    for _ in 0..150 {
        let key = Set::from_iter([Value::Int(random.i64(0..=201))]);
        let pair = Set::from_pairs([(random.i64(0..=201).into(), random.i64(-100..300).into())]);
        let f = [whole.clone(), whole.overridden(&pair), whole.union(&pair), whole.without_keys(&key)];
        let s = [keys.clone(), keys.clone(), keys.union(&key), keys.difference(&key)];
        let (f, s) = (random.choice(f).unwrap(), random.choice(s).unwrap());
        let (i, j) = (random.i64(0..10) / 4, random.i64(0..200));
        let mut new = program.frame();
        for (name, value) in [("f", f.into()), ("s", s.into()), ("i", Value::Int(i)), ("j", Value::Int(j))] {
            used.set(world.slot(name), value.clone());
            new.set(world.slot(name), value);
        }
        for (text, term) in &terms {
            assert_eq!(term.value(&mut used), term.value(&mut new), "{text}");
        }
    }
}

#[test]
fn a_long_sequence_changed_at_its_ends_is_the_sequence_of_its_elements() {
    let world = World::new();
    let program = Program::new(&world.theory, &world.vars);
    let compile = |text: &str| program.expression(&world.term(text));
    let edits =
        [r"tail~f", r"front~f", r"f \cat \langle i \rangle", r"\langle i, j \rangle \cat f"].map(compile);
    let views = r"(head~f, last~f, \# f, f~7, \ran f)
        i \in \ran f \iff j \in \dom f
        f \in \seq \nat
        f \in \iseq \num
        f \in \nat_1 \pfun \num
        (f \oplus \{ 3 \mapsto i \}, rev~f, f \cat f, f \rres \{ i \})";
    let views: Vec<_> = views.lines().map(compile).collect();
    let (mut random, mut used) = (fastrand::Rng::with_seed(3), program.frame());
    let mut model: VecDeque<Value> = (0..70).map(Value::Int).collect();
    used.set(world.slot("f"), Value::sequence(model.clone()));
    for round in 0..600 {
        let (i, j, mut new) =
            (Value::Int(random.i64(-5..5000)), Value::Int(random.i64(0..99)), program.frame());
        for frame in [&mut used, &mut new] {
            frame.set(world.slot("i"), i.clone());
            frame.set(world.slot("j"), j.clone());
        }
        let edit = if model.len() > 30 + round / 3 { random.usize(..3) } else { random.usize(..4) };
        match edit {
            0 => drop(model.pop_front()),
            1 => drop(model.pop_back()),
            2 => model.push_back(i),
            _ => [j, i].into_iter().for_each(|element| model.push_front(element)),
        }
        let (edited, listed) = (edits[edit].value(&mut used).unwrap(), Value::sequence(model.clone()));
        assert_eq!(edited, listed);
        used.set(world.slot("f"), edited);
        new.set(world.slot("f"), listed);
        views.iter().for_each(|view| assert_eq!(view.value(&mut used), view.value(&mut new)));
    }
}
