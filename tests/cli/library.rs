//! The library: what it keeps between calls, what it refuses, and that it agrees with the commands.

use std::ops::ControlFlow;
use std::rc::Rc;
use std::thread;

use lopper::{
    Answer, Discoverer, ErrorKind, Grammar, Limits, Loader, Match, Player, Program, Verdict,
};
use lopper_driver::{Call, Observer, Workspace};
use serde_json::{Value, json};

use crate::binary;

const FIBONACCI: &str = "
    fun fib(Int) -> Int | fib(n) = if n < 2 then n else fib(n - 1) + fib(n - 2)
    fun spin(Int) -> Int | spin(n) = spin(n + 1)
    fun total(Int, Int) -> Int | total(0, s) = s | total(n, s) = total(n - 1, s + n)
    data Count = Count(Int)
    system down | tick: Count(n) => Count(n - 1) when n > 0";

fn command(line: &str) -> Value {
    let ran = binary::run(binary::project("docs/examples"), &format!("{line} --json"), b"");
    serde_json::from_slice(&ran.stdout).unwrap()
}

fn example(name: &str) -> Program {
    Program::load(binary::project("docs/examples").join(name)).unwrap()
}

#[test]
fn machine_code_and_caches_outlast_a_call() {
    struct Nobody;
    impl Observer for Nobody {}
    let workspace =
        Workspace::from_text("a.lop", FIBONACCI, &mut Default::default(), &Default::default());
    let workspace = workspace.unwrap();
    let work = |term| {
        let call = Call::new(Default::default(), Default::default(), Rc::new(Nobody));
        workspace.normalise(&call, workspace.document().query("-e", term, None).unwrap()).unwrap();
        call.work().totals
    };
    assert!(work("total(100000, 0)").compiled > 0);
    let again = work("total(100000, 0)");
    assert_eq!((again.compiled, again.rewrites), (0, 100_001));
    assert!(work("fib(80)").rewrites > 80);
    assert!(work("fib(80)").rewrites < 5);
}

#[test]
fn each_call_has_the_whole_of_its_limits() {
    let mut program = Program::from_text(FIBONACCI).unwrap();
    program.set_limits(Limits::default().max_steps(1000));
    let down = program.system("down").unwrap();
    for _ in 0..20 {
        assert_eq!(program.normalise("total(900, 0)").unwrap().as_i64(), Some(405_450));
        assert_eq!(program.normalise("spin(0)").unwrap_err().kind(), ErrorKind::Limit);
        let [short, long] = ["Count(1000)", "Count(1001)"].map(|it| program.normalise(it).unwrap());
        assert_eq!(down.reduce(&short).unwrap().to_string(), "Count(0)");
        assert_eq!(down.reduce(&long).unwrap_err().kind(), ErrorKind::Limit);
    }
}

#[test]
fn a_visitor_may_call_the_program_again() {
    let program = Program::from_text(FIBONACCI).unwrap();
    let (down, mut seen) = (program.system("down").unwrap(), Vec::new());
    let last = down.trace(&program.normalise("Count(3)").unwrap(), |step| {
        seen.push(down.steps(&step.term).unwrap().len());
        ControlFlow::Continue(())
    });
    assert_eq!((last.unwrap().to_string(), seen), ("Count(0)".into(), vec![1, 1, 0]));
}

#[test]
fn threads_share_a_program_and_take_one_with_them() {
    let program = Program::from_text(FIBONACCI).unwrap();
    let fib = |program: &Program| program.normalise("fib(30)").unwrap().as_i64();
    let values: Vec<_> = thread::scope(|threads| {
        let others = [(); 3].map(|()| threads.spawn(|| fib(&program)));
        others.into_iter().map(|it| it.join().unwrap()).chain([fib(&program)]).collect()
    });
    assert_eq!(values, [Some(832_040); 4]);
    assert_eq!(thread::spawn(move || fib(&program)).join().unwrap(), Some(832_040));
}

#[test]
fn a_dropped_program_frees_its_caches() {
    let before = lopper_heap::live_cells();
    let program =
        Program::from_text("memo fun up(Int) -> List(Int) | up(n) = range(0, n)").unwrap();
    drop(program.normalise("up(1000)").unwrap());
    assert!(lopper_heap::live_cells() >= before + 1000);
    drop(program);
    assert_eq!(lopper_heap::live_cells(), before);
}

#[test]
fn solve_and_verify_agree_with_their_commands() {
    let game = example("rebate.lop");
    let (solution, printed) = (game.solve().unwrap(), command("solve rebate.lop"));
    assert_eq!(
        json!([solution.value.to_string(), solution.leaves, solution.reason]),
        json!([printed["value"], printed["leaves"], printed["reason"]])
    );

    let (found, printed) = (example("delay.lop").verify().unwrap(), command("verify delay.lop"));
    for (judgements, key) in [(&found.laws, "laws"), (&found.systems, "systems")] {
        let ours = judgements.iter().map(|it| {
            json!([it.name, format!("{:?}", it.verdict).to_lowercase(), it.counterexample])
        });
        let theirs = printed[key].as_array().unwrap().iter();
        let theirs = theirs.map(|it| json!([it["name"], it["verdict"], it["counterexample"]]));
        assert_eq!(Vec::from_iter(ours), Vec::from_iter(theirs));
    }
    let rules = example("signed.lop").verify_system("tropical").unwrap().rules;
    assert!(rules.iter().any(|it| it.name == "p_cut" && it.verdict == Verdict::Refuted));
}

#[test]
fn the_other_calls_agree_with_theirs() {
    let Answer::Yes(proof) = example("division.trs").termination().unwrap() else { panic!() };
    assert_eq!(command("termination division.trs")["answer"], "YES", "{proof}");
    let Answer::No(proof) = example("toyama.trs").termination().unwrap() else { panic!() };
    assert_eq!(command("termination toyama.trs")["proof"], proof.trim_end());

    let found = Discoverer::default().depth(2).for_laws(&["tropical"], &Limits::default());
    assert_eq!(command("discover --laws tropical --depth 2")["file"], found.unwrap().file);

    let grammar = Grammar::load(binary::project("docs/examples/json.bnf")).unwrap();
    let (parse, printed) =
        (grammar.parse("[1 2,").unwrap(), command("parse json.bnf --text '[1 2,'"));
    assert_eq!(
        json!([parse.cost, parse.tree, parse.repair, parse.mistakes[0].message]),
        json!([
            printed["cost"],
            printed["tree"],
            printed["repair"],
            printed["errors"][0]["message"]
        ])
    );

    let rules = Match::new([Player::uct().effort(20), Player::random()]).games(3).rotate().seed(5);
    let played = Program::load("game/nim").unwrap().play(&rules).unwrap();
    let printed = command("play game/nim --players uct:20,random --games 3 --rotate --seed 5");
    for (game, theirs) in played.games.iter().zip(printed["games"].as_array().unwrap()) {
        assert_eq!(json!([game.moves, game.goals]), json!([theirs["moves"], theirs["goals"]]));
    }
    assert_eq!(played.games.len(), 3);
}

#[test]
fn refusals() {
    let (nim, prelude) = (Program::load("game/nim").unwrap(), Program::load("prelude").unwrap());
    let swap = Loader::default().text("swap.trs", "(VAR x y) (RULES f(x, y) -> f(y, x))").unwrap();
    let endless = Program::from_text(
        "import calculus import algebra/min_max
         type Position = Int
         fun start() -> Position | start() = 0
         fun turn(Position) -> Turn | turn(_) = P
         fun succ(Position) -> List(Position) | succ(n) = [1 - n]
         fun payoff(Position) -> Value | payoff(n) = n",
    );
    let (unlimited, caller) =
        (&Limits::default(), Match::new([Player::caller(), Player::random()]));
    let errors = [
        endless.unwrap().solve().err(),
        prelude.verify().err(),
        nim.verify_system("tropicl").err(),
        nim.verify_from_laws("tropical", &["latice"]).err(),
        Discoverer::default().depth(99).for_laws(&[], unlimited).err(),
        Discoverer::default().guard_size(0).for_algebra(&nim).err(),
        Discoverer::default().name("no name").for_laws(&[], unlimited).err(),
        nim.termination().err(),
        swap.complete().err(),
        nim.perft(usize::MAX).err(),
        nim.play(&Match::new([Player::random()])).err(),
        nim.play(&caller).err(),
        nim.play_with(&caller, |_| Some(99)).err(),
        Grammar::from_text(r#"S ::= "a" ("b""#).err(),
    ];
    let line = |error: Option<lopper::Error>| error.map(|it| format!("{:?}: {it}\n", it.kind()));
    insta::assert_snapshot!(errors.map(|it| line(it).unwrap_or("no error\n".into())).concat());
}
