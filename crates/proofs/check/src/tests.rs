//! Each checker in `replay` rejects a proof with a flaw in it, and agrees with the search.

use fastrand::Rng;
use indexmap::{IndexMap, IndexSet};
use lopper_facts::{Effort, Prover};
use lopper_formats::Document;
use lopper_limits::{Budget, Limits};
use lopper_program::CallGraph;

use crate::open::{Vocabulary, variable};
use crate::proofs::critical::Joiner;
use crate::proofs::orders::find_order;
use crate::proofs::size_change::closure;
use crate::replay::{Descent, Join, Joins, Order, calls, overlaps};
use crate::rules::OpenSystem;

fn load(text: &str) -> Document {
    lopper_formats::load_text("test.lop", text, &Default::default()).unwrap()
}

fn system<'d>(document: &Document, vocabulary: &'d Vocabulary<'d>, name: &str) -> OpenSystem<'d> {
    OpenSystem::new(document.program(), vocabulary, document.system(name).unwrap()).unwrap()
}

#[test]
fn orders() {
    let document = load(
        "data N = Z | S(N) | Add(N, N) | Twice(N)
         system right | add: Add(S(x), y) => Add(x, S(y)) | twice: Twice(x) => Add(x, x)
         system wrong extends right | back: Add(x, x) => Twice(x)",
    );
    let vocabulary = &Vocabulary::new(document.program().signature());
    let [right, wrong] = ["right", "wrong"].map(|name| system(&document, vocabulary, name));
    let order = find_order(&right).unwrap();
    assert!(!order.proves(&wrong) && find_order(&wrong).is_none());
    let Order::Path { ranks, is_reversed } = order else { panic!("a rule copies a part") };
    let upside_down: IndexMap<_, _> =
        ranks.iter().map(|(symbol, rank)| (*symbol, 9 - rank)).collect();
    let flawed = [
        Order::Size,
        Order::Path { ranks: upside_down, is_reversed },
        Order::Path { ranks, is_reversed: !is_reversed },
    ];
    assert!(flawed.iter().all(|it| !it.proves(&right)));
}

#[test]
fn descents() {
    let document = load(
        "data N = Z | S(N)
         fun right(N, N) -> N | right(Z, n) = n | right(S(m), n) = right(n, m)
         fun wrong(N, N) -> N | wrong(Z, n) = n | wrong(S(m), n) = wrong(S(n), m)
         fun other(N, N) -> N | other(Z, n) = n | other(m, n) = other(n, m)",
    );
    let (program, graph) = (document.program(), CallGraph::new(document.program()));
    let [right, wrong, other] =
        ["right", "wrong", "other"].map(|it| [document.function(it).unwrap()]);
    let own = |function: &[_]| calls(program, &graph, function).unwrap();
    let descent = closure(&own(&right)).unwrap();
    assert!(descent.proves(program, &graph, &right) && !descent.proves(program, &graph, &wrong));
    for lost in 0..descent.0.len() {
        let mut fewer = descent.0.clone();
        fewer.shift_remove_index(lost);
        assert!(!Descent(fewer).proves(program, &graph, &right));
    }
    // This set is closed, but it has a call that keeps both arguments.
    let mut all = own(&other);
    all.insert(all[0].then(&all[0]));
    assert!(!Descent(all).proves(program, &graph, &other));
}

#[test]
fn critical_pairs() {
    let document = load(
        "data T = A(Int) | B(Int) | C(Int) | Row(List(Int))
         system right
           | one: A(n) => B(n) when n > 0 | two: A(n) => C(n + 1) when n > 5 | none: A(n) => C(0) when n < 0
           | on: B(n) => C(1 + n) when n > 2
           | merge: Row([..l, x, y, ..r]) => Row([..l, max(x, y), ..r])
         system more extends right | three: A(7) => B(8)
         system partial extends right | divide: C(n) => C(1 / n) when n < 1",
    );
    let (program, budget) = (&**document.program(), &Budget::start(Limits::default()));
    let prover = &Prover::new(program, &|_| true, budget, Effort::THOROUGH);
    let vocabulary = &Vocabulary::new(program.signature());
    let [right, more, partial] =
        ["right", "more", "partial"].map(|name| system(&document, vocabulary, name));
    let joins = |system| {
        Joiner { program, system, prover, laws: &[], budget }.survey().unwrap().unwrap().joins
    };
    let found = joins(&right);
    assert!(found.proves(program, &right, prover));
    assert!(
        !joins(&more).proves(program, &more, prover)
            && !joins(&partial).proves(program, &partial, prover)
    );

    let is_rejected = |change: &dyn Fn(&mut Joins)| {
        let mut flawed = found.clone();
        change(&mut flawed);
        !flawed.proves(program, &right, prover)
    };
    assert!(is_rejected(&|it| drop(it.totality.pop())));
    assert!(
        (0..found.pairs.len())
            .all(|lost| is_rejected(&|it| drop(it.pairs.shift_remove_index(lost))))
    );
    let at = found.pairs.values().position(|it| !it.is_trivial()).unwrap();
    let Join::Valley(valley, proof) = &found.pairs[at] else { unreachable!("it takes a step") };
    assert!(is_rejected(&|it| it.pairs[at] = Join::Impossible(proof.clone())));
    let flaws: [fn(&mut Vec<crate::replay::Rewrite>); 4] = [
        Vec::clear,
        |steps| steps.iter_mut().for_each(|it| it.rule = 0),
        |steps| steps.iter_mut().for_each(|it| it.path.push(0)),
        |steps| {
            for step in steps {
                step.bindings = step.bindings.iter().map(|(var, _)| (var, variable(9))).collect();
            }
        },
    ];
    for flaw in flaws {
        let mut valley = valley.clone();
        valley.0.iter_mut().for_each(flaw);
        assert!(is_rejected(&|it| it.pairs[at] = Join::Valley(valley.clone(), proof.clone())));
    }
}

/// A pattern of type `T`, each of whose variables is new.
fn pattern(rng: &mut Rng, depth: usize, next: &mut usize) -> String {
    *next += 1;
    match rng.usize(..if depth == 0 { 3 } else { 8 }) {
        0 => format!("x{next}"),
        1 => format!("N({})", rng.u8(..2)),
        2 => "A".into(),
        3 => format!("F({}, {})", pattern(rng, depth - 1, next), pattern(rng, depth - 1, next)),
        _ => {
            let items = (0..rng.usize(..4)).map(|_| {
                *next += 1;
                if rng.bool() { format!("..x{next}") } else { pattern(rng, depth - 1, next) }
            });
            format!("Row([{}])", items.collect::<Vec<_>>().join(", "))
        }
    }
}

#[test]
fn the_search_and_the_checker_list_the_same_critical_pairs() {
    let (mut rng, mut text) =
        (Rng::with_seed(1), "data T = A | N(Int) | F(T, T) | Row(List(T))".to_owned());
    for number in 0..60 {
        text += &format!("\nsystem s{number}");
        for rule in 0..3 {
            let left = pattern(&mut rng, 2, &mut 0);
            text += &match left.strip_prefix("Row(").filter(|_| rng.bool()) {
                Some(list) => format!(" | r{rule}: {} => [N({rule})]", &list[..list.len() - 1]),
                None => format!(" | r{rule}: {left} => F(N({rule}), y) when let [y] = [{left}]"),
            };
        }
    }
    let document = load(&text);
    let (program, budget, mut count) = (&**document.program(), &Budget::default(), 0);
    let prover = &Prover::new(program, &|_| true, budget, Effort::QUICK);
    let vocabulary = &Vocabulary::new(program.signature());
    for number in 0..60 {
        let system = &system(&document, vocabulary, &format!("s{number}"));
        let found = Joiner { program, system, prover, laws: &[], budget }.pairs().unwrap().unwrap();
        count += found.len();
        assert!(found == IndexSet::<_>::from_iter(overlaps::critical_pairs(system)), "s{number}");
    }
    assert!(count > 300, "{count}");
}
