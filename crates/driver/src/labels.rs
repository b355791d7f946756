//! The names of the rules and equations by which a term is stepped.

use lopper_rewrite::Label;
use lopper_signature::Builtin;
use lopper_source::Diagnostic;
use lopper_source::wording::did_you_mean;

use crate::Workspace;
use crate::walk::Mode;

impl Workspace {
    /// A rule's name, or a function's with the number of its equation.
    pub fn label_name(&self, label: Label) -> String {
        match label {
            Label::Rule(rule) => self.document().program()[rule].name.to_string(),
            Label::Equation(function, index) => {
                format!("{}.{}", self.document().printer().name(function), index + 1)
            }
            Label::Builtin(Builtin::Apply) => "apply".into(),
            Label::Builtin(Builtin::Append) => "splice".into(),
            Label::Builtin(builtin) => builtin.name().into(),
            Label::Let => "let".into(),
        }
    }

    /// The labels that `name` means: a function's name means all its equations.
    pub fn labels_named(&self, mode: Mode, name: &str) -> Result<Vec<Label>, Diagnostic> {
        let program = self.document().program();
        let (noun, all): (_, Vec<_>) = match mode {
            Mode::System(system) => {
                ("rule", program.rules_of(system).into_iter().map(Label::Rule).collect())
            }
            Mode::Calls => {
                let equations = program.functions().flat_map(|it| {
                    (0..it.equations.len()).map(|index| Label::Equation(it.symbol, index))
                });
                let others = Builtin::ALL.map(Label::Builtin).into_iter().chain([Label::Let]);
                ("equation", equations.chain(others).collect())
            }
        };
        let short = |&label: &Label| match label {
            Label::Equation(function, _) => self.document().printer().name(function).into(),
            _ => self.label_name(label),
        };
        let is_meant = |it: &Label| short(it) == name || self.label_name(*it) == name;
        let found: Vec<_> = all.iter().copied().filter(is_meant).collect();
        if !found.is_empty() {
            return Ok(found);
        }
        let names: Vec<String> = all.iter().map(short).collect();
        let cure = did_you_mean(name, names.iter().map(String::as_str));
        Err(Diagnostic::error(format!("there is no {noun} `{name}` to step by"))
            .help(cure.as_deref().unwrap_or("`:rules` lists them")))
    }
}
