//! What a session remembers, and what it does with each input.

use std::io::Write;
use std::path::Path;
use std::rc::Rc;

use clap::Arg;
use lopper_formats::Document;
use lopper_language::Input;
use lopper_rewrite::{Strategy, stuck_call};
use lopper_source::{Diagnostics, Format};
use lopper_syntax::is_declaration;

use super::grammar::{Action, Grammar, Housekeeping, Loading, Phrase, Question};
use super::screen::{Page, Screen};
use super::stepping::Stepper;
use super::wording::refusal;
use super::words::{placeholder, takes_program};
use super::workspace::{Recipe, Workspace, change};
use super::{help, inspect, why};
use crate::commands;
use crate::console::Console;
use crate::failure::{Failure, Outcome, Status};
use crate::job::Job;
use crate::settings::Settings;

/// An input, sorted by its kind.
pub enum Request {
    /// A term, some declarations, or more of the last declaration.
    Source(Input),
    /// A `:command`, and the text of its first operand.
    Action(Box<Action>, Option<Input>),
    Quit,
}

pub struct Session<'g> {
    grammar: &'g Grammar,
    workspace: Workspace,
    /// The file that the session started with, for as long as it has errors.
    unloaded: Option<Recipe>,
    /// The last declarations, to which a line that starts with `|` adds.
    last_declared: Option<Input>,
    /// The last term that was evaluated, unless a term has been stepped since.
    last_evaluated: Option<Input>,
    stepper: Stepper,
}

impl<'g> Session<'g> {
    pub fn new(grammar: &'g Grammar) -> Self {
        let (workspace, stepper) = Default::default();
        Self {
            grammar,
            workspace,
            unloaded: None,
            last_declared: None,
            last_evaluated: None,
            stepper,
        }
    }

    pub fn document(&self) -> &Rc<Document> {
        &self.workspace.document
    }

    /// Loads what the command line names.
    pub fn open(&mut self, file: Option<&Path>, settings: &Settings, console: &Console) -> Outcome {
        if file.is_some() || settings.changes_reading() {
            let recipe = Recipe::new(file).with_flags(settings);
            self.workspace =
                recipe.clone().build().inspect_err(|_| self.unloaded = Some(recipe))?;
            console.diagnose(self.document().warnings());
        }
        Ok(Status::Done)
    }

    pub fn read(&self, input: Input) -> Result<(Request, Settings), Failure> {
        if !input.text().trim_start().starts_with(':') {
            return Ok((Request::Source(input), self.grammar.settings()));
        }
        let mut phrase = self.grammar.phrase(&input)?;
        if takes_program(phrase.command) {
            self.supply_defaults(&mut phrase)?;
        }
        Ok(match self.grammar.parse(&self.workspace.recipe.name(), &phrase)? {
            (Action::Session(Housekeeping::Quit), settings) => (Request::Quit, settings),
            (action, settings) => {
                (Request::Action(action.into(), phrase.words.operands.into_iter().next()), settings)
            }
        })
    }

    /// A command that needs a term, a system or a strategy takes the one that is being stepped.
    fn supply_defaults(&self, Phrase { command, words }: &mut Phrase<'_>) -> Result<(), Failure> {
        let takes_term = command.get_positionals().any(|it| placeholder(it) == "TERM");
        let system = command.get_arguments().find(|it| it.get_long() == Some("system"));
        let is_given =
            |flag: &Arg| flag.get_long().is_some_and(|it| words.has_flag(&format!("--{it}")));
        // `:solve` searches directly if a flag asks for that, or if no system has been chosen.
        let is_wanted = |system: &Arg| {
            !is_given(system) && !command.get_arg_conflicts_with(system).into_iter().any(is_given)
        };
        let steps = takes_term || ["solve", "latex"].contains(&command.get_name());
        if steps && system.is_some_and(is_wanted) {
            words.flags.extend(self.stepper.system_name().map(|name| format!("--system={name}")));
        }
        let takes_strategy = command.get_arguments().any(|it| it.get_long() == Some("strategy"));
        if takes_strategy && !words.has_flag("--strategy") && !words.has_flag("--seed") {
            words.flags.extend(match self.stepper.strategy() {
                Strategy::LeftmostOutermost => None,
                Strategy::LeftmostInnermost => Some("--strategy=leftmost-innermost".into()),
                Strategy::Random { seed } => Some(format!("--seed={seed}")),
            });
        }
        if takes_term && words.operands.is_empty() {
            words.operands.extend(self.stepper.source(self.document())?);
        }
        Ok(())
    }

    pub fn serve(
        &mut self,
        request: Request,
        settings: &Settings,
        console: &Console,
        screen: Screen,
    ) -> Outcome {
        let document = Rc::clone(self.document());
        let page = Page {
            console,
            printer: document.printer(),
            typesetter: settings.typesetter(&document),
            screen,
        };
        let job = || Job::new(&document, settings, console, None);
        let (action, operand) = match request {
            Request::Quit => return Ok(Status::Done),
            Request::Source(input) => return self.take_source(input, settings, page),
            Request::Action(action, operand) => (*action, operand),
        };
        match action {
            Action::Program(loading) => self.load(loading, settings, console),
            Action::Command(command @ commands::Command::Verify(_)) => {
                let once = self.workspace.recipe.clone().with_flags(settings).filled().build()?;
                commands::execute_on(&once.document, &command, settings, console)
            }
            Action::Command(command) if settings.changes_reading() => {
                let once = self.workspace.recipe.clone().with_flags(settings).build()?;
                commands::execute_on(&once.document, &command, settings, console)
            }
            Action::Command(command) => {
                commands::execute_on(&document, &command, settings, console)
            }
            _ if settings.changes_reading() => Err(refusal(
                "this command does not read the program's files",
                "give `--algebra` or `--rules` to `:reload`",
            )),
            Action::Stepping(command) => {
                self.last_evaluated = None;
                self.stepper.serve(command, operand.as_ref(), &job(), page)
            }
            Action::Question(Question::Why { system, .. }) => {
                let subject = operand.or_else(|| self.last_evaluated.clone());
                why::why(&job(), page, &self.stepper, subject.as_ref(), system.as_deref())
            }
            Action::Question(Question::Type { .. }) => {
                inspect::type_of(&document, page, &required(operand))
            }
            Action::Question(Question::Unify { .. }) => {
                inspect::unify(&job(), page, &required(operand))
            }
            Action::Question(Question::Rules { name }) => {
                inspect::rules(&document, page, name.as_deref().or(self.stepper.system_name()))
            }
            Action::Session(Housekeeping::Help { command }) => {
                let text = match command {
                    Some(name) => {
                        help::topic(self.grammar.find(name.trim_start_matches(':'))?, screen)
                    }
                    None => help::overview(self.grammar, screen),
                };
                Ok({ console }.write_all(text.as_bytes()).map(|()| Status::Done)?)
            }
            Action::Session(Housekeeping::Set | Housekeeping::Quit) => {
                let flags = Some(self.grammar.standing()).filter(|flags| !flags.is_empty());
                console.message(&format!(
                    "every input now has {}\n",
                    flags.as_deref().unwrap_or("no flags")
                ));
                Ok(Status::Done)
            }
        }
    }

    fn take_source(&mut self, input: Input, settings: &Settings, page: Page<'_>) -> Outcome {
        let text = input.text().trim_start();
        // `eval(1)` is the command, unless the program has a function of that name.
        let is_command = ["eval", "assert"].into_iter().any(|word| {
            text.strip_prefix(word).is_some_and(|rest| rest.starts_with('('))
                && self.document().function(word).is_none()
        });
        if matches!(self.document().format(), Format::Rec | Format::Ari | Format::Trs)
            || !(is_command || is_declaration(text) || text.starts_with('|'))
        {
            return self.evaluate(input, settings, page);
        }
        let mut recipe = self.workspace.recipe.clone();
        let input = match &self.last_declared {
            _ if !text.starts_with('|') => input,
            Some(last) => {
                recipe.overlay().retract();
                input.after(last)?
            }
            None => {
                let cure = "start with its heading, as in `fun f(Int) -> Int` or `system s`";
                return Err(input
                    .error("there is no declaration to add this to", Some(cure))
                    .into());
            }
        };
        let is_addition =
            self.last_declared.as_ref().is_some_and(|it| input.text().starts_with(it.text()));
        let last = self.last_declared.take_if(|_| !is_addition);
        let contents = input.contents()?;
        if contents.imports.is_empty() && contents.declared.is_empty() {
            self.last_declared = self.last_declared.take().or(last);
        } else {
            let new = recipe.with_declarations(&input).build().map_err(|errors| {
                if !input.is_blamed_by(&errors) {
                    let cause = "this does not fit the rest of the program, which stays as it was";
                    page.console.diagnose(&input.error(cause, None));
                }
                errors.since(self.document().warnings())
            })?;
            let imports = contents.imports.iter().map(|import| format!("imported {import}\n"));
            let changes = contents
                .declared
                .iter()
                .map(|it| change(it, self.document(), &new.document) + "\n");
            page.console.diagnose(&new.document.warnings().since(self.document().warnings()));
            page.console.message(&imports.chain(changes).collect::<String>());
            self.last_declared = Some(input.clone()).filter(|_| !contents.has_commands);
            self.adopt(new, settings, page.console)?;
        }
        if !contents.has_commands {
            return Ok(Status::Done);
        }
        let job = Job::new(self.document(), settings, page.console, None);
        commands::perform(&job, &[], &job.document.read_commands(&input)?)
    }

    fn evaluate(&mut self, input: Input, settings: &Settings, page: Page<'_>) -> Outcome {
        let document = &self.workspace.document;
        let query = document.read(&input, None).map_err(|errors| match input.text().trim() {
            word @ ("help" | "quit" | "exit") => {
                refusal(format!("there is no function `{word}`"), format!("type `:{word}`"))
            }
            text if document.format() == Format::Rec && is_declaration(text) => refusal(
                "a REC file takes no declarations at the prompt",
                "`:convert --to lop` writes it as a .lop file",
            ),
            _ => errors.into(),
        })?;
        self.last_evaluated = Some(input);
        let job = Job::new(document, settings, page.console, None);
        if settings.json {
            return commands::perform(&job, &[query], &[]);
        }
        job.perform(|_| {
            let term = job.evaluate(&query)?;
            page.result(
                &job.engine.unwrapped(term.clone()),
                "`:run -e TERM` prints all of a term",
            )?;
            let call = page
                .screen
                .is_interactive
                .then(|| stuck_call(document.program().signature(), &term));
            if call.flatten().and_then(|call| document.program().function(call.symbol()?)).is_some()
            {
                page.console.message("note: a call is stuck; `:why` says why\n");
            }
            Ok(Status::Done)
        })
    }

    fn load(&mut self, loading: Loading, settings: &Settings, console: &Console) -> Outcome {
        let kept = |_: &_| console.message("note: the program stays as it was\n");
        let new = match loading {
            Loading::Load { file } => {
                // Completion escapes the spaces in a name, as a shell would have it.
                let unescaped = file.to_str().map(|name| name.replace("\\ ", " ").into());
                let file = unescaped.filter(|_| !file.exists()).unwrap_or(file);
                let new =
                    Recipe::new(Some(&file)).with_flags(settings).build().inspect_err(kept)?;
                self.stepper.clear();
                self.last_evaluated = None;
                new
            }
            Loading::Reload => {
                let mut recipe = self
                    .unloaded
                    .as_ref()
                    .unwrap_or(&self.workspace.recipe)
                    .clone()
                    .with_flags(settings);
                if recipe.file.is_none()
                    && recipe.overlay().is_empty()
                    && !settings.changes_reading()
                {
                    return Err(refusal("no file is loaded", "`:load FILE` loads one"));
                }
                *recipe.overlay() = self.workspace.recipe.clone().overlay().clone();
                recipe.overlay().refresh();
                reload(recipe, console).inspect_err(kept)?
            }
        };
        console.diagnose(new.document.warnings());
        console.message(&format!("loaded {}\n", new.recipe.name()));
        (self.unloaded, self.last_declared) = (None, None);
        self.adopt(new, settings, console)
    }

    fn adopt(&mut self, new: Workspace, settings: &Settings, console: &Console) -> Outcome {
        let old = std::mem::replace(&mut self.workspace, new);
        self.stepper
            .carry_over(&old.document, &Job::new(&self.workspace.document, settings, console, None))
    }
}

fn required(operand: Option<Input>) -> Input {
    operand.expect("the grammar requires it")
}

/// The files as they are now, with those of the typed inputs that still fit them.
fn reload(mut recipe: Recipe, console: &Console) -> Result<Workspace, Diagnostics> {
    let mut misfits = Vec::new();
    let new = loop {
        let errors = match recipe.clone().build() {
            Ok(new) => break new,
            Err(errors) if recipe.file.is_none() || recipe.overlay().is_empty() => {
                return Err(errors);
            }
            Err(errors) => errors,
        };
        recipe.overlay().drop_blamed(&errors);
        misfits.push(errors.into_warnings());
    };
    misfits.iter().for_each(|errors| console.diagnose(errors));
    if !misfits.is_empty() {
        console.message("note: the typed inputs that no longer fit are dropped\n");
    }
    Ok(new)
}
