//! Finds the names by which a program is a game.

use lopper_heap::Symbol;
use lopper_term::Type;

use super::check::Environment;
use super::modules::ModuleId;
use super::names::{Names, Scope};
use crate::diagnostic::{Diagnostic, Fallible};

/// The symbols that connect a game to the calculus.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct GameNames {
    /// `Pos(Position) -> Term`
    pub pos: Symbol,
    /// `Val(Value) -> Term`
    pub val: Symbol,
    /// `payoff(Position) -> Value`
    pub payoff: Symbol,
    /// `start() -> Position`, if the game has a `start` without parameters.
    pub start: Option<Symbol>,
}

impl Environment<'_> {
    /// A calculus is any file that declares `Pos` and `Val` and can name `payoff`.
    pub fn game(&self, file: &str) -> Fallible<GameNames> {
        let Names { files, constructors, functions, .. } = self.names;
        let calculus = |module: ModuleId, pos| {
            let val = constructors.own(module, "Val")?.meaning;
            let payoff = functions.get(files, Scope::File(module), "payoff")?;
            Some(GameNames { pos, val, payoff, start: None })
        };
        // A user's own calculus comes before the bundled one.
        let mut entries = constructors.named("Pos").to_vec();
        let nearest = self.names.constructor("Pos");
        entries.sort_by_key(|it| (Some(it.meaning) != nearest, files.is_bundled(it.module)));
        let found: Vec<_> =
            entries.iter().filter_map(|it| calculus(it.module, it.meaning)).collect();
        let Some((game, position)) =
            found.iter().find_map(|&it| Some((it, self.position_type(it)?)))
        else {
            let error = Diagnostic::error(format!("{file} is not a game"));
            return Err(match found.is_empty() {
                true => error.help(
                    "add `import calculus`, and define `Position`, `turn`, `succ`, `payoff` and `start`",
                ),
                false => error.note(
                    "a calculus has `Pos(Position)` and `Val(Value)` in one type, and \
                     `payoff(Position) -> Value`",
                ),
            });
        };
        Ok(GameNames { start: self.start(file, position)?, ..game })
    }

    /// The type of positions, if the types of the three symbols agree.
    fn position_type(&self, game: GameNames) -> Option<&Type> {
        let [pos, val, payoff] = [game.pos, game.val, game.payoff].map(|it| &self.signature[it]);
        let ([position], [value]) = (&pos.params[..], &val.params[..]) else { return None };
        let declared = Type::function(payoff.params.iter().cloned(), payoff.result.clone());
        let needed = Type::function([position.clone()], value.clone());
        (pos.result == val.result && needed.is_instance_of(&declared)).then_some(position)
    }

    fn start(&self, file: &str, position: &Type) -> Fallible<Option<Symbol>> {
        let Names { files, functions, .. } = self.names;
        if functions.named("start").is_empty() {
            return Ok(None);
        }
        let start = functions.resolve(files, Scope::CommandLine, "start", [])?;
        let info = &self.signature[start];
        if !info.params.is_empty() || position.is_instance_of(&info.result) {
            return Ok(Some(start).filter(|_| info.params.is_empty()));
        }
        let [found, needed] = [&info.result, position].map(|ty| self.printer.brief_type(ty));
        let cause = format!("`start()` in {file} gives `{found}`, but a position is `{needed}`");
        let entry = functions.named("start").iter().find(|entry| entry.meaning == start);
        Err(Diagnostic::error(cause).or_at(entry.map(|entry| files.place(entry)).as_ref()))
    }
}
