//! GDL's recursion restriction, which keeps every question finite.
//!
//! Each argument of a recursive condition must be ground, or an argument of the head, or bound by a
//! condition outside the recursion. A recursion that breaks it is allowed if it is seen to make no
//! term deeper, as a transitive closure may.

use std::cmp::Reverse;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::{Call, cycles_among, reachable, strata};
use crate::pattern::{Pattern, Var};
use crate::rules::{Atom, Literal, Origin, Rule, Rules};
use crate::term::Symbol;

/// A sentence that breaks the restriction, and a variable to blame.
pub(crate) type Breach = (Arc<Origin>, Var);

enum Verdict {
    Ends,
    /// It has finitely many answers, but a call with inputs may lead to ever larger ones.
    EndsIfListed,
    MayNotEnd(Breach),
}

/// Marks the relations that must be listed, and gives a breach for each recursion that may not end.
pub(crate) fn classify_recursions(rules: &mut Rules) -> Vec<Breach> {
    let (mut breaches, mut listed) = (Vec::new(), Vec::new());
    for stratum in strata(rules) {
        let own: Vec<&Rule> = stratum.iter().flat_map(|&it| &rules.relations[it].rules).collect();
        let members: FxHashSet<usize> = stratum.into_iter().collect();
        let calls = own
            .iter()
            .flat_map(|&rule| rule.body.iter().map(move |literal| Call { rule, literal }));
        let is_member = |atom: &Atom| members.contains(&atom.relation.index());
        let calls: Vec<Call> =
            calls.filter(|call| call.literal.atom().is_some_and(is_member)).collect();
        // Whole relations are quicker to clear than single rules are.
        if matches!(judge(rules, &calls), Verdict::Ends) {
            continue;
        }
        for calls in cycles_among(rules, &own) {
            match judge(rules, &calls) {
                Verdict::Ends => {}
                Verdict::EndsIfListed => {
                    listed.extend(calls.iter().map(|it| it.rule.head.relation))
                }
                Verdict::MayNotEnd(breach) => {
                    breaches.push(breach);
                    break;
                }
            }
        }
    }
    listed.into_iter().for_each(|relation| rules.relations[relation.index()].is_listed = true);
    breaches
}

/// `calls` are those of one recursion, rule by rule.
fn judge(rules: &Rules, calls: &[Call<'_>]) -> Verdict {
    let steps = steps(rules, calls);
    let (nesting, flat): (Vec<_>, Vec<_>) = steps.iter().partition(|step| step.nests());
    let blame = |step: &&Step| Some((Arc::clone(&step.rule.origin), step.breach()?));
    let Some(breach) = nesting.iter().chain(&flat).find_map(blame) else { return Verdict::Ends };
    let passes_on = steps.iter().flat_map(|step| &step.makers).all(|it| only_passes_on(rules, it));
    if passes_on && (nesting.is_empty() || keep_their_depths(&steps)) {
        Verdict::Ends
    } else if steps.iter().all(|step| step.shrinks(rules)) {
        Verdict::EndsIfListed
    } else {
        Verdict::MayNotEnd(breach)
    }
}

/// A rule, as a step of a recursion.
struct Step<'r> {
    rule: &'r Rule,
    /// That of its sentence. The rule may be just a branch of an `or` that was given a name.
    head: &'r Atom,
    /// The recursive conditions, as the sheet writes them.
    recursive: Vec<&'r Atom>,
    /// Whether each variable is bound outside the recursion, and so has finitely many values.
    is_finite: Vec<bool>,
    /// The conditions that can make one term from another: equations, and unsafe relations.
    makers: Vec<&'r Literal>,
}

fn steps<'r>(rules: &'r Rules, calls: &[Call<'r>]) -> Vec<Step<'r>> {
    let recursive = calls.iter().map(|call| std::ptr::from_ref(call.literal)).collect();
    let mut bounds = Bounds { rules, recursive, of_names: FxHashMap::default() };
    let mut own: Vec<&Rule> = calls.iter().map(|call| call.rule).collect();
    own.dedup_by(|a, b| std::ptr::eq(*a, *b));
    // A named `or` comes after the rules that hold it, whose own names are younger.
    let name = |relation: Symbol| rules.terms.is_fresh(relation).then(|| Reverse(relation.index()));
    own.sort_by_key(|rule| name(rule.head.relation));

    let mut around = FxHashMap::<Symbol, (&Atom, Vec<bool>)>::default();
    let step = |rule: &'r Rule| {
        let (mut head, mut is_finite) = (&rule.head, bounds.of_rule(rule));
        if let Some((outer_head, outer)) = around.get(&head.relation) {
            head = outer_head;
            is_finite.iter_mut().zip(outer).for_each(|(own, outer)| *own |= outer);
        }
        let (mut recursive, mut makers) = (Vec::new(), Vec::new());
        for literal in &rule.body {
            match (literal, literal.atom().filter(|_| bounds.is_recursive(literal))) {
                (_, Some(atom)) if rules.terms.is_fresh(atom.relation) => {
                    let entry = around.entry(atom.relation);
                    intersect(&mut entry.or_insert((head, is_finite.clone())).1, &is_finite);
                }
                (_, Some(atom)) => recursive.push(atom),
                (Literal::Holds(_) | Literal::Same(_), _) if !literal.is_bound(&is_finite) => {
                    makers.push(literal);
                }
                _ => {}
            }
        }
        Step { rule, head, recursive, is_finite, makers }
    };
    own.into_iter().map(step).collect()
}

/// Finds the variables that conditions outside a recursion bind.
struct Bounds<'r> {
    rules: &'r Rules,
    recursive: FxHashSet<*const Literal>,
    /// Those that every branch of a named `or` binds. A sentence's rules number them alike.
    of_names: FxHashMap<Symbol, Vec<bool>>,
}

impl Bounds<'_> {
    fn is_recursive(&self, literal: &Literal) -> bool {
        self.recursive.contains(&std::ptr::from_ref(literal))
    }

    fn of_rule(&mut self, rule: &Rule) -> Vec<bool> {
        let mut is_finite = vec![false; rule.variable_count()];
        for literal in &rule.body {
            let Literal::Holds(atom) = literal else { continue };
            if !self.is_recursive(literal) && !self.rules[atom.relation].needs_input {
                literal.variables().iter().for_each(|var| is_finite[var.0] = true);
            } else if self.rules.terms.is_fresh(atom.relation) {
                let inner = self.of_name(atom.relation, is_finite.len());
                literal.variables().iter().for_each(|var| is_finite[var.0] |= inner[var.0]);
            }
        }
        is_finite
    }

    fn of_name(&mut self, name: Symbol, variables: usize) -> &[bool] {
        if !self.of_names.contains_key(&name) {
            let (rules, mut common) = (self.rules, vec![true; variables]);
            rules[name].rules.iter().for_each(|it| intersect(&mut common, &self.of_rule(it)));
            self.of_names.insert(name, common);
        }
        &self.of_names[&name]
    }
}

fn intersect(set: &mut [bool], other: &[bool]) {
    set.iter_mut().zip(other).for_each(|(own, other)| *own &= other);
}

impl Step<'_> {
    /// A variable of an argument that breaks the restriction.
    fn breach(&self) -> Option<Var> {
        let args = self.recursive.iter().flat_map(|atom| arguments(atom));
        let changed = args.filter(|arg| !arguments(self.head).contains(arg));
        changed.flat_map(Pattern::variables).find(|var| !self.is_finite[var.0])
    }

    /// Whether it can put a term of the recursion inside another.
    fn nests(&self) -> bool {
        let is_open = |arg: &Pattern| is_compound(arg) && !arg.is_bound(&self.is_finite);
        let is_own = std::ptr::eq(self.head, &self.rule.head);
        self.recursive.iter().flat_map(|atom| arguments(atom)).any(is_open)
            || (is_own && arguments(self.head).iter().any(|it| is_open(it) && !self.is_given(it)))
    }

    /// Whether an argument of the head is only ever taken apart. The rule cannot build it if nothing
    /// else mentions one of its variables.
    fn is_given(&self, arg: &Pattern) -> bool {
        let mut all = self.head.pattern.variables();
        all.extend(self.rule.body.iter().flat_map(Literal::variables));
        arg.variables().iter().any(|var| all.iter().filter(|&other| other == var).count() == 1)
    }

    /// Whether no answer is deeper than those that it comes from.
    fn shrinks(&self, rules: &Rules) -> bool {
        let below: Vec<_> = self.recursive.iter().flat_map(|atom| self.depths(atom)).collect();
        let is_held = |&(var, depth): &(Var, usize)| {
            depth == 0 || below.iter().any(|&(other, deeper)| other == var && deeper >= depth)
        };
        !rules[self.rule.head.relation].needs_input
            && self.makers.is_empty()
            && self.depths(&self.rule.head).iter().all(is_held)
    }

    /// Each occurrence of a variable that is not finite, and how deep it stands in its argument.
    fn depths(&self, atom: &Atom) -> Vec<(Var, usize)> {
        let mut pending: Vec<_> = arguments(atom).iter().map(|arg| (arg, 0)).collect();
        let mut found = Vec::new();
        while let Some((pattern, depth)) = pending.pop() {
            match pattern {
                Pattern::Var(var) if !self.is_finite[var.0] => found.push((*var, depth)),
                Pattern::App(_, args) => pending.extend(args.iter().map(|arg| (arg, depth + 1))),
                _ => {}
            }
        }
        found
    }
}

/// Whether the variables of each sentence all stand at one depth, so that no call or answer grows.
fn keep_their_depths(steps: &[Step<'_>]) -> bool {
    let mut depths = FxHashMap::default();
    steps.iter().all(|step| {
        let atoms = step.recursive.iter().chain([&step.head]);
        let sentence = Arc::as_ptr(&step.rule.origin);
        let mut occurrences = atoms.flat_map(|atom| step.depths(atom));
        occurrences.all(|(_, depth)| *depths.entry(sentence).or_insert(depth) == depth)
    })
}

/// Whether a condition gives only terms that it was given, and others from a finite set.
fn only_passes_on(rules: &Rules, maker: &Literal) -> bool {
    let is_flat = |literal: &Literal| match literal {
        Literal::Holds(atom) => !arguments(atom).iter().any(is_compound),
        Literal::Same(sides) => !sides.iter().any(is_compound),
        Literal::Fails(_) | Literal::Distinct(_) => true,
    };
    let used = reachable(rules, maker.atom().map(|atom| atom.relation).as_slice());
    let open = rules.relations.iter().zip(used).filter(|(it, used)| *used && it.needs_input);
    is_flat(maker)
        && open.flat_map(|(relation, _)| &relation.rules).all(|rule| {
            !arguments(&rule.head).iter().any(is_compound) && rule.body.iter().all(is_flat)
        })
}

/// None, if the atom is ground.
fn arguments(atom: &Atom) -> &[Pattern] {
    if let Pattern::App(_, args) = &atom.pattern { args } else { &[] }
}

fn is_compound(pattern: &Pattern) -> bool {
    matches!(pattern, Pattern::App(..))
}
