//! Compiles rules to procedures: one for each atom as written, with each set of known variables.
//!
//! A procedure has only the rules whose heads unify with its atom. So its calls follow the graph
//! that was checked for negation cycles, and a negated call always meets a complete table.

use std::sync::Arc;

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::order::{Orderer, Purpose};
use super::plan::{Body, Call, Clause, Lookup, Method, Plan, Procedure, ProcedureId, Step};
use crate::pattern::{Matcher, Pattern, Var};
use crate::rules::{Atom, Literal, Origin, Rule, Rules};

/// A rule that cannot be run, since nothing gives this variable a value.
#[derive(Debug)]
pub(crate) struct Unbound {
    pub origin: Arc<Origin>,
    pub variable: Var,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Mode {
    Input,
    Output,
    /// Nobody reads it, so answers that differ only here are one.
    Ignored,
}

/// What a procedure answers. The atom's variables are numbered from the left.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct Adornment {
    atom: Atom,
    modes: Vec<Mode>,
    is_lookup: bool,
}

impl Adornment {
    fn variables(&self, mode: Mode) -> impl Iterator<Item = Var> {
        (0..self.modes.len()).filter(move |&var| self.modes[var] == mode).map(Var)
    }
}

pub(crate) struct Planner<'r> {
    rules: &'r Rules,
    orderer: Orderer<'r>,
    wanted: IndexSet<Adornment, FxBuildHasher>,
}

impl<'r> Planner<'r> {
    pub fn new(rules: &'r Rules, purpose: Purpose) -> Self {
        Self { rules, orderer: Orderer { rules, purpose }, wanted: IndexSet::default() }
    }

    /// The procedure for an atom of distinct variables, which is given the first `inputs` of them.
    pub fn entry(&mut self, atom: &Atom, inputs: usize) -> ProcedureId {
        self.call(atom, |var| if var.0 < inputs { Mode::Input } else { Mode::Output }).procedure
    }

    /// Compiles the procedures that have been asked for, and those that they call.
    pub fn finish(mut self) -> Result<Plan, Unbound> {
        let mut procedures = Vec::new();
        while let Some(adornment) = self.wanted.get_index(procedures.len()).cloned() {
            let method = match adornment.is_lookup {
                true => Method::Lookup(lookup(&adornment)),
                false => Method::Derive(self.clauses(&adornment)?),
            };
            procedures.push(Procedure { phase: self.rules[adornment.atom.relation].phase, method });
        }
        Ok(Plan { procedures })
    }

    fn call(&mut self, atom: &Atom, mode: impl Fn(Var) -> Mode) -> Call {
        let mut variables = IndexSet::<Var, FxBuildHasher>::default();
        let pattern = atom.pattern.rename(&mut |var| Var(variables.insert_full(var).0));
        let adornment = Adornment {
            atom: Atom { relation: atom.relation, pattern },
            modes: variables.iter().map(|&var| mode(var)).collect(),
            is_lookup: self.orderer.is_stored(atom),
        };
        let [inputs, outputs] = [Mode::Input, Mode::Output]
            .map(|mode| adornment.variables(mode).map(|var| variables[var.0]).collect());
        Call { procedure: self.request(adornment), inputs, outputs }
    }

    fn request(&mut self, adornment: Adornment) -> ProcedureId {
        ProcedureId(self.wanted.insert_full(adornment).0 as u32)
    }

    fn clauses(&mut self, adornment: &Adornment) -> Result<Vec<Clause>, Unbound> {
        let (rules, mut clauses) = (self.rules, Vec::new());
        let relation = &rules[adornment.atom.relation];
        if relation.is_listed && adornment.modes.contains(&Mode::Input) {
            return Ok(vec![self.picking_clause(adornment)]);
        } else if !relation.facts.is_empty() {
            clauses.push(self.facts_clause(adornment));
        }
        for rule in &relation.rules {
            if rule.head.pattern.unifies(&adornment.atom.pattern, &rules.terms) {
                let unbound = |variable| Unbound { origin: Arc::clone(&rule.origin), variable };
                clauses.push(self.clause(adornment, rule).map_err(unbound)?);
            }
        }
        Ok(clauses)
    }

    /// Answers from the facts of a relation that has rules too.
    fn facts_clause(&mut self, adornment: &Adornment) -> Clause {
        let procedure = self.request(Adornment { is_lookup: true, ..adornment.clone() });
        let Lookup { variables, inputs, outputs, .. } = lookup(adornment);
        let answer = outputs.iter().copied().map(Pattern::Var).collect();
        let search = vec![Step::Call(Call { procedure, inputs: inputs.clone(), outputs })];
        Clause { variables, inputs, body: Body { search, check: Vec::new() }, outputs: answer }
    }

    /// Asks with no inputs, and keeps the answers that agree with them.
    fn picking_clause(&mut self, adornment: &Adornment) -> Clause {
        let Lookup { variables, inputs, outputs, .. } = lookup(adornment);
        let mut call = self.call(&adornment.atom, |var| match adornment.modes[var.0] {
            Mode::Input => Mode::Output,
            mode => mode,
        });
        let found = |var: Var| if inputs.contains(&var) { Var(variables + var.0) } else { var };
        call.outputs.iter_mut().for_each(|var| *var = found(*var));
        let agrees = |&var: &Var| Step::Match(Pattern::Var(found(var)), Matcher::Check(var));
        let search = [Step::Call(call)].into_iter().chain(inputs.iter().map(agrees)).collect();
        let (body, outputs) = (Body { search, check: Vec::new() }, outputs.iter().copied());
        Clause {
            variables: 2 * variables,
            inputs,
            body,
            outputs: outputs.map(Pattern::Var).collect(),
        }
    }

    fn clause(&mut self, adornment: &Adornment, rule: &Rule) -> Result<Clause, Var> {
        let Head { values, equations, mut bound } = Head::new(self.rules, adornment, rule);
        let as_variable = |var: Var| values[var.0].variables()[0];
        let inputs = adornment.variables(Mode::Input).map(as_variable).collect();
        let outputs: Box<[Pattern]> =
            adornment.variables(Mode::Output).map(|var| values[var.0].clone()).collect();
        let wanted: Vec<Var> = outputs.iter().flat_map(Pattern::variables).collect();
        let literals = equations.iter().chain(&rule.body).collect();
        let body = self.body(literals, &mut bound, &wanted)?;
        Ok(Clause { variables: bound.len(), inputs, body, outputs })
    }

    /// Orders literals, given the variables that are `bound`, to find the values of `wanted`. Fails
    /// with the lowest variable that is needed and gets no value.
    pub fn body(
        &mut self,
        mut pending: Vec<&Literal>,
        bound: &mut [bool],
        wanted: &[Var],
    ) -> Result<Body, Var> {
        let mut uses = vec![0; bound.len()];
        let mentioned = pending.iter().flat_map(|literal| literal.variables());
        mentioned.chain(wanted.iter().copied()).for_each(|var| uses[var.0] += 1);
        let (mut search, mut check) = (Vec::new(), Vec::new());
        while let Some(place) = self.orderer.choose(&pending, bound) {
            let steps =
                if wanted.iter().all(|var| bound[var.0]) { &mut check } else { &mut search };
            let literal = pending.remove(place);
            literal.variables().iter().for_each(|var| uses[var.0] -= 1);
            steps.push(self.step(literal, bound, &uses));
        }
        match (0..bound.len()).find(|&var| uses[var] > 0 && !bound[var]) {
            Some(var) => Err(Var(var)),
            None => Ok(Body { search, check }),
        }
    }

    /// `uses` counts the occurrences of each variable that are still to come.
    fn step(&mut self, literal: &Literal, bound: &mut [bool], uses: &[usize]) -> Step {
        match literal {
            Literal::Distinct(pairs) => Step::Distinct(pairs.clone()),
            Literal::Same([a, b]) => {
                let (known, other) = if a.is_bound(bound) { (a, b) } else { (b, a) };
                Step::Match(known.clone(), Matcher::new(other, bound))
            }
            Literal::Holds(atom) | Literal::Fails(atom)
                if self.orderer.is_stored(atom) && literal.is_bound(bound) =>
            {
                Step::Stored(atom.pattern.clone(), matches!(literal, Literal::Holds(_)))
            }
            Literal::Fails(atom) => Step::Refute(self.call(atom, |_| Mode::Input)),
            Literal::Holds(atom) => {
                let call = self.call(atom, |var| match (bound[var.0], uses[var.0]) {
                    (true, _) => Mode::Input,
                    (false, 0) => Mode::Ignored,
                    (false, _) => Mode::Output,
                });
                call.outputs.iter().for_each(|var| bound[var.0] = true);
                Step::Call(call)
            }
        }
    }
}

fn lookup(adornment: &Adornment) -> Lookup {
    let variables = adornment.modes.len();
    Lookup {
        relation: adornment.atom.relation,
        matcher: Matcher::new(&adornment.atom.pattern, &mut vec![false; variables]),
        variables,
        inputs: adornment.variables(Mode::Input).collect(),
        outputs: adornment.variables(Mode::Output).collect(),
    }
}

/// A call unified with the head of a rule. The call's variables are numbered after the rule's.
struct Head {
    /// What each variable of the call stands for. For an input, that is a variable.
    values: Vec<Pattern>,
    /// What is left to unify when the rule runs.
    equations: Vec<Literal>,
    bound: Vec<bool>,
}

impl Head {
    fn new(rules: &Rules, adornment: &Adornment, rule: &Rule) -> Self {
        let (offset, modes) = (rule.variable_count(), &adornment.modes);
        let call = adornment.atom.pattern.rename(&mut |var| Var(var.0 + offset));
        let occurrences = call.variables();
        let is_single = |var: Var| occurrences.iter().filter(|&&other| other == var).count() == 1;
        let mut head = Self {
            values: (0..modes.len()).map(|var| Pattern::Var(Var(var + offset))).collect(),
            equations: Vec::new(),
            bound: vec![false; offset],
        };
        head.bound.extend(modes.iter().map(|&mode| mode == Mode::Input));
        let mut pending = vec![(call.clone(), rule.head.pattern.clone())];
        while let Some((ours, theirs)) = pending.pop() {
            match (&ours, ours.split(&rules.terms), theirs.split(&rules.terms)) {
                (_, Some((_, xs)), Some((_, ys))) => pending.extend(xs.into_iter().zip(ys)),
                (&Pattern::Var(var), ..) if is_single(var) && head.may_stand_for(var, &theirs) => {
                    head.values[var.0 - offset] = theirs;
                }
                _ => head.equations.push(Literal::Same([ours, theirs])),
            }
        }
        head
    }

    /// An output can be any term. An input can only be a variable that has no value, and now has.
    fn may_stand_for(&mut self, var: Var, value: &Pattern) -> bool {
        match value {
            _ if !self.bound[var.0] => true,
            Pattern::Var(other) => !std::mem::replace(&mut self.bound[other.0], true),
            _ => false,
        }
    }
}
