//! The prover's answers on known systems, and against plain exploration on random ones.

mod known;
mod random;

use lopper_limits::Allowance;
use lopper_source::Source;
use lopper_symbolic::Trs;
use lopper_termination::{Answer, Effort, Options, prove};

/// A system in ARI, or only its rules in the `.trs` format, over the variables `x`, `y` and `z`.
fn system(text: &str) -> Trs {
    let text =
        if text.starts_with('(') { text.into() } else { format!("(VAR x y z) (RULES {text})") };
    lopper_symbolic::read(&Source::new("test", text).unwrap()).unwrap().trs
}

/// The answer, with a proof that the checker has accepted.
fn decide(trs: &Trs, options: Options) -> (&'static str, String) {
    let allowance = Allowance::default();
    match prove(trs, options, &allowance) {
        Answer::Yes(proof) => {
            assert_eq!(proof.check(trs, &allowance), Ok(()), "{}", proof.text());
            ("YES", proof.text())
        }
        Answer::No(found) => {
            assert_eq!(found.check(trs), Ok(()), "{}", found.text(trs));
            ("NO", found.text(trs))
        }
        Answer::Maybe(doubt) => ("MAYBE", doubt.to_string()),
    }
}

const MODERATE: Options = Options { effort: Effort::Moderate, threads: 1, loops: true };
