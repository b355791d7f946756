//! Random sheets, on which both reasoners must agree with the model.

use fastrand::Rng;
use lopper_gdl::{Fault, Reasoner};
use lopper_play::{Game, Move, Role};

use crate::model::{Atoms, CONSTANTS, Formula, Rule, VARIABLES, consequences};
use crate::{reasoners, twins};

/// The atoms that each stratum defines, with `_` for an argument. Those of one stratum may be
/// mutually recursive.
const STRATA: [&[&str]; 8] = [
    &["(edge _ _)", "(mark _)"],
    &["(init (f _))", "(init (g _ _))"],
    &[],
    &["(p _)", "(q _ _)", "(wrap (box _) _)"],
    &["(r _ _)", "s", "(t _)"],
    &["(legal _ (m _))", "(legal _ (n _ _))", "(goal _ _)", "terminal"],
    &["(u _)", "(v _ _)"],
    &["(next (f _))", "(next (g _ _))", "(next h)"],
];
/// The atoms that come in at each stratum, and that no rule defines.
const GIVEN: [(usize, &str); 6] = [
    (0, "(number _)"),
    (2, "(true (f _))"),
    (2, "(true (g _ _))"),
    (2, "(true h)"),
    (6, "(does _ (m _))"),
    (6, "(does _ (n _ _))"),
];
const FACTS: [&str; 7] = [
    "(role 1)",
    "(role 2)",
    "(number 1)",
    "(number 2)",
    "(number 3)",
    "(legal 1 pass)",
    "(legal 2 pass)",
];

struct Writer(Rng);

impl Writer {
    fn term(&mut self) -> String {
        let names = if self.0.u8(..4) == 0 { CONSTANTS } else { VARIABLES };
        names[self.0.usize(..3)].into()
    }

    fn fill(&mut self, shape: &str) -> String {
        shape.chars().map(|it| if it == '_' { self.term() } else { it.into() }).collect()
    }

    /// An atom that a rule of `stratum` may use. Under a negation, it is of a lower one.
    fn atom(&mut self, stratum: usize, is_negated: bool) -> String {
        let derived = STRATA[..stratum + usize::from(!is_negated)].iter().copied().flatten();
        let given = GIVEN.iter().filter(|(from, _)| *from <= stratum).map(|(_, shape)| shape);
        let own = STRATA[stratum].iter().filter(|_| !is_negated);
        let shapes: Vec<&&str> = derived.chain(given.clone()).chain(given).chain(own).collect();
        let shape = shapes[self.0.usize(..shapes.len())];
        self.fill(shape)
    }

    fn formula(&mut self, stratum: usize, is_negated: bool, depth: usize) -> Formula {
        let parts =
            |this: &mut Self| [(); 2].map(|()| this.formula(stratum, is_negated, depth + 1));
        match self.0.u8(..if depth < 3 { 10 } else { 5 }) {
            0..4 => Formula::Atom(self.atom(stratum, is_negated)),
            4 => Formula::Distinct(self.term(), self.term()),
            5..7 => Formula::Not(Box::new(self.formula(stratum, true, depth + 1))),
            7 => Formula::And(parts(self).into()),
            _ => Formula::Or(parts(self).into()),
        }
    }

    fn rule(&mut self, stratum: usize, shape: &str) -> Rule {
        let head = self.fill(shape);
        let generators: Vec<_> = (0..self.0.u8(..3)).map(|_| self.atom(stratum, false)).collect();
        let mut body: Vec<_> =
            (0..self.0.u8(..3)).map(|_| self.formula(stratum, false, 0)).collect();
        let conditions: String = body.iter().map(Formula::text).chain(generators.clone()).collect();
        // A recursion among atoms with compound arguments must keep GDL's restriction.
        let own = STRATA[stratum].iter();
        let is_restricted = own.clone().any(|shape| shape[1..].contains('('))
            && own.clone().any(|shape| conditions.contains(shape.split('_').next().unwrap()));
        let is_unsafe = |name: &&str| {
            (conditions.contains(name) || head.contains(name))
                && (is_restricted || !generators.concat().contains(name))
        };
        let ranges = VARIABLES.into_iter().filter(is_unsafe).map(|name| format!("(number {name})"));
        body.extend(ranges.chain(generators.clone()).map(Formula::Atom));
        self.0.shuffle(&mut body);
        Rule { stratum, head, body }
    }

    fn rules(&mut self) -> Vec<Rule> {
        let mut rules = Vec::new();
        for (stratum, shapes) in STRATA.iter().enumerate() {
            for shape in *shapes {
                rules.extend((0..self.0.u8(1..4)).map(|_| self.rule(stratum, shape)));
            }
        }
        rules
    }
}

/// The last arguments of the atoms that start with `prefix`.
fn ends<'a>(atoms: &'a Atoms, prefix: &str) -> Vec<&'a str> {
    atoms.iter().filter_map(|atom| atom.strip_prefix(prefix)?.strip_suffix(')')).collect()
}

/// Follows one random play in the model and in a reasoner. It goes on past terminal states.
fn assert_follows_model(game: &mut Reasoner, rules: &[Rule], random: &mut Rng, text: &str) {
    let facts: Atoms = FACTS.map(String::from).into();
    let (mut state, mut model) = (game.initial().unwrap(), consequences(rules, facts.clone()));
    let mut source = "(init ";
    for _ in 0..3 {
        let fluents = ends(&model, source);
        assert_eq!(game.state_name(&state), fluents.join(" "), "{text}");
        let mut given = facts.clone();
        given.extend(fluents.iter().map(|fluent| format!("(true {fluent})")));
        let view = consequences(rules, given.clone());
        assert_eq!(game.is_terminal(&state).unwrap(), view.contains("terminal"), "{text}");
        let mut joint: Vec<Move> = Vec::new();
        for (role, name) in [(Role(0), 1), (Role(1), 2)] {
            match (&ends(&view, &format!("(goal {name} "))[..], game.goal(&state, role)) {
                ([only], Ok(goal)) => assert_eq!(*only, goal.to_string(), "{text}"),
                (goals, Err(Fault::Rules(flaw))) if goals.len() != 1 => {
                    let cause = flaw.to_string().replace(" and ", ", ");
                    let listed = format!("the goals {} at once", goals.join(", "));
                    let wanted = if goals.is_empty() { "no goal" } else { &listed };
                    assert!(cause.contains(wanted), "{cause}\n{text}");
                }
                other => panic!("{other:?}\n{text}"),
            }
            let mut moves = Vec::new();
            game.legal_moves(&state, role, &mut moves).unwrap();
            let names: Vec<_> =
                moves.iter().map(|&it| game.move_name(&state, role, it).unwrap()).collect();
            assert_eq!(names, ends(&view, &format!("(legal {name} ")), "{text}");
            let place = random.usize(..moves.len());
            joint.push(moves[place]);
            given.insert(format!("(does {name} {})", names[place]));
        }
        game.advance(&mut state, &joint).unwrap();
        (model, source) = (consequences(rules, given), "(next ");
    }
}

#[test]
fn both_reasoners_follow_the_model() {
    let cases = std::env::var("PROPTEST_CASES").map_or(40, |cases| cases.parse().unwrap());
    for seed in 0..cases {
        let mut writer = Writer(Rng::with_seed(seed));
        let rules = writer.rules();
        let text: String = rules.iter().map(Rule::text).chain(FACTS.map(String::from)).collect();
        let [mut ground, mut direct] = reasoners(&text);
        assert!(ground.is_ground(), "{text}");
        assert_follows_model(&mut ground, &rules, &mut writer.0, &text);
        assert_follows_model(&mut direct, &rules, &mut writer.0, &text);
        twins::assert_agreement(&mut ground, &mut direct, 5, 8);
    }
}
