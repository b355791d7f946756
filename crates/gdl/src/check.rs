//! The restrictions of GDL. Breaking one is an error only if it leaves the game without a meaning.

use lopper_source::wording::quote;
use lopper_source::{Diagnostic, Diagnostics, Source};
use rustc_hash::FxHashSet;

use crate::analysis::{negation_cycles, unsafe_variable};
use crate::pattern::Var;
use crate::rules::{Literal, Origin, Phase, Rule, Rules};
use crate::term::Symbol;

pub(crate) fn errors(source: &Source, rules: &Rules) -> Result<(), Diagnostics> {
    let (mut log, role) = (Diagnostics::default(), &rules[Symbol::ROLE]);
    if role.facts.is_empty() && role.rules.is_empty() {
        let error = Diagnostic::error(format!("{} has no role", source.name()));
        log.push(error.help("name each player, as in `(role white)`"));
    }
    for (rule, negated) in negation_cycles(rules) {
        let name = quote(rules.terms.name(negated.relation));
        let error = source.error(rule.origin.span, "this rule depends on its own negation");
        log.push(
            error.note(format!("it negates {name}, which can be derived by way of this rule")),
        );
    }
    log.checkpoint()
}

pub(crate) fn unsafe_rule(source: &Source, origin: &Origin, variable: Var) -> Diagnostic {
    let (name, span) = &origin.variables[variable.0];
    let cause = format!("this rule is unsafe: nothing gives {} a value", quote(name));
    source
        .error(*span, cause)
        .help("use the variable in a condition that is not `not` or `distinct`")
}

/// For rules that are known to be runnable.
pub(crate) fn warnings(source: &Source, rules: &Rules) -> Vec<Diagnostic> {
    let mut found = early_questions(source, rules);
    found.extend(harmless_unsafe_rules(source, rules));
    found.extend(hidden_information(source, rules));
    found.into_iter().map(Diagnostic::into_warning).collect()
}

/// Keywords that depend on what is not yet known when they are asked about.
fn early_questions(source: &Source, rules: &Rules) -> Vec<Diagnostic> {
    let question = |keyword: Symbol| {
        let (latest, cause) = match keyword {
            Symbol::ROLE | Symbol::INIT => (Phase::Static, "the state or the move"),
            _ => (Phase::State, "the move"),
        };
        let is_early = |rule: &&Rule| {
            rule.body.iter().filter_map(Literal::atom).any(|it| rules[it.relation].phase > latest)
        };
        let rule = rules[keyword].rules.iter().find(is_early)?;
        let cause = format!("`{}` depends on {cause}", rules.terms.name(keyword));
        let note = "this is not valid GDL; what is not yet known is taken to be false";
        Some(source.error(rule.origin.span, cause).note(note))
    };
    let keywords = [Symbol::ROLE, Symbol::INIT, Symbol::LEGAL, Symbol::GOAL, Symbol::TERMINAL];
    keywords.into_iter().filter_map(question).collect()
}

fn harmless_unsafe_rules(source: &Source, rules: &Rules) -> impl Iterator<Item = Diagnostic> {
    let mut seen = FxHashSet::default();
    let written = rules.all().filter(|rule| !rules.terms.is_fresh(rule.head.relation));
    written.filter_map(move |rule| {
        let variable = unsafe_variable(rule, |_| true)?;
        let note = "this is not valid GDL, but play never needs the rule to find that value";
        let is_first = seen.insert(rule.origin.span.start());
        is_first.then(|| unsafe_rule(source, &rule.origin, variable).note(note))
    })
}

fn hidden_information(source: &Source, rules: &Rules) -> Option<Diagnostic> {
    let rule = rules[Symbol::SEES].rules.first()?;
    let warning = source.error(rule.origin.span, "`sees` has no special meaning here");
    Some(warning.note("GDL-II is not supported: each role sees the whole state"))
}
