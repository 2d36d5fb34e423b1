//! A frame that has seen earlier states gives the answers of a new one.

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
    \forall n : s @ n \in \dom f \land f~n \leq \# s";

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
        let mut new = program.frame();
        for (name, value) in [("f", f.into()), ("s", s.into()), ("i", Value::Int(random.i64(0..10) / 4))] {
            used.set(world.slot(name), value.clone());
            new.set(world.slot(name), value);
        }
        for (text, term) in &terms {
            assert_eq!(term.value(&mut used), term.value(&mut new), "{text}");
        }
    }
}
