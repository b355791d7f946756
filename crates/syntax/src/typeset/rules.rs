//! Rules as plain text, with their contexts as they were written.

use lopper_notation::{Layout, Shape};
use lopper_program::{Guard, Rule, SystemId};

use super::contexts::restored;
use super::outline::Outliner;
use crate::document::Document;
use crate::lop::Environment;
use crate::print::{Named, Tree};

impl Document {
    /// `name: left => right when g`, where a side may be `E[t]`.
    pub fn show_rule(&self, rule: &Rule) -> String {
        let env = self.typesetter().notation;
        let written = env.map(|env| (env, restored(env, &rule.clause)));
        let has_context = |guards: &[Guard]| guards.len() < rule.clause.guards.len();
        let Some((env, clause)) = written.filter(|(_, clause)| has_context(&clause.guards)) else {
            return self.printer().show_rule(rule);
        };
        let names = &clause.variables;
        let guards = clause.guards.iter().map(|guard| match guard {
            Guard::Test(test) => text(env, Named(test, names)),
            Guard::Let(pattern, value) => {
                let pattern = text(env, Named(pattern, names));
                format!("let {pattern} = {}", text(env, Named(value, names)))
            }
        });
        let guards = guards.collect::<Vec<_>>().join(", ");
        let when = if guards.is_empty() { "" } else { " when " };
        let left = text(env, Named(&clause.patterns[0], names));
        let right = text(env, Named(&clause.body, names));
        format!("{}: {left} => {right}{when}{guards}", rule.name)
    }

    /// A `system` declaration with its own rules.
    pub fn show_system(&self, system: SystemId) -> String {
        self.printer().show_system_by(self.program(), system, |rule| self.show_rule(rule))
    }
}

fn text<'t>(env: Environment<'_>, tree: impl Tree<'t>) -> String {
    Layout::new(env.grammar(), &Outliner::new(env, usize::MAX, Shape::any()).of(tree)).text()
}
