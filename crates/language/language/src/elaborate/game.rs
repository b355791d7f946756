//! Finds the names by which a program is a game.

use indexmap::IndexSet;
use lopper_heap::Symbol;
use lopper_signature::{Type, TypeSymbol};
use lopper_source::{Diagnostic, Fallible};

use super::environment::Environment;
use super::modules::ModuleId;
use super::names::Names;
use super::namespace::Scope;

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
    /// The rest, unless a user's own calculus lacks some of it.
    pub calculus: Option<Calculus>,
}

/// The symbols that give a game tree its value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Calculus {
    /// `Sum(List(Term)) -> Term`
    pub sum: Symbol,
    /// `Prod(List(Term)) -> Term`
    pub prod: Symbol,
    /// `plus(Value, Value) -> Value`
    pub plus: Symbol,
    /// `times(Value, Value) -> Value`
    pub times: Symbol,
    /// `succ(Position) -> List(Position)`
    pub succ: Symbol,
    /// `turn(Position) -> Turn`
    pub turn: Symbol,
    /// `P` and `O`, unless a user's own calculus has other players.
    pub players: Option<[Symbol; 2]>,
    /// `zero() -> Value`, if the file that defines `plus` has it.
    pub zero: Option<Symbol>,
    /// `one() -> Value`, likewise.
    pub one: Option<Symbol>,
    /// See [`Self::valid`]: those of the files that define `plus` and `payoff`, and the main file's.
    valid: [Option<Symbol>; 3],
    /// `heuristic(Position) -> Value`, if the game has it.
    pub heuristic: Option<Symbol>,
    /// `invariant(Position) -> Bool`, if the game has it.
    pub invariant: Option<Symbol>,
}

impl Calculus {
    /// Each `valid(Value) -> Bool` of the algebra and of the game. A payoff must meet them all.
    pub fn valid(&self) -> Vec<Symbol> {
        self.valid.into_iter().flatten().collect::<IndexSet<_>>().into_iter().collect()
    }

    /// The same, without `zero()` or `one()` where `keeps` turns them down.
    #[must_use]
    pub fn with_neutrals(self, keeps: [bool; 2]) -> Self {
        Self { zero: self.zero.filter(|_| keeps[0]), one: self.one.filter(|_| keeps[1]), ..self }
    }
}

impl Environment<'_> {
    /// A calculus is any file that declares `Pos` and `Val` and can name `payoff`.
    pub fn game(&self, file: &str) -> Fallible<GameNames> {
        let Names { files, constructors, functions, .. } = self.names;
        let calculus = |module: ModuleId, pos| {
            let val = constructors.own(module, "Val")?.meaning;
            let payoff = functions.get(files, Scope::File(module), "payoff")?;
            Some(GameNames {
                pos,
                val,
                payoff,
                start: None,
                calculus: self.calculus(module, pos, val),
            })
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

    fn calculus(&self, module: ModuleId, pos: Symbol, val: Symbol) -> Option<Calculus> {
        let Names { files, constructors, functions, .. } = self.names;
        let (term, position) = (&self.signature[pos].result, self.signature[pos].params.first()?);
        let value = self.signature[val].params.first()?;
        let typed = |symbol: Symbol, params: &[&Type], result: Option<&Type>| {
            let info = &self.signature[symbol];
            let declared = Type::function(info.params.iter().cloned(), info.result.clone());
            let result = result.unwrap_or(&info.result).clone();
            let needed = Type::function(params.iter().copied().cloned(), result);
            needed.is_instance_of(&declared).then_some(symbol)
        };
        let terms = Type::list(term.clone());
        let node = |name| typed(constructors.own(module, name)?.meaning, &[&terms], Some(term));
        let function = |name: &str| functions.get(files, Scope::File(module), name);
        let operation = |name| typed(function(name)?, &[value, value], Some(value));
        let plus = operation("plus")?;
        let beside = |neighbour: &str, name| {
            let symbol = function(neighbour);
            let mut homes =
                functions.named(neighbour).iter().filter(|it| Some(it.meaning) == symbol);
            homes.find_map(|home| Some(functions.own(home.module, name)?.meaning))
        };
        // A game may have a `zero` or a `valid` of its own that means something else.
        let constant = |name| typed(beside("plus", name)?, &[], Some(value));
        let [game, main] =
            [beside("payoff", "valid"), functions.own(files.main, "valid").map(|it| it.meaning)]
                .map(|valid| valid.filter(|it| self.names.valid_values.contains(it)));
        let bool = Type::constant(TypeSymbol::BOOL);
        let player = |name| constructors.get(files, Scope::File(module), name);
        let of_position =
            |name, result| typed(self.names.function(name)?, &[position], Some(result));
        Some(Calculus {
            sum: node("Sum")?,
            prod: node("Prod")?,
            plus,
            times: operation("times")?,
            succ: typed(function("succ")?, &[position], Some(&Type::list(position.clone())))?,
            turn: typed(function("turn")?, &[position], None)?,
            players: player("P").zip(player("O")).map(Into::into),
            zero: constant("zero"),
            one: constant("one"),
            valid: [beside("plus", "valid"), game, main]
                .map(|it| typed(it?, &[value], Some(&bool))),
            heuristic: of_position("heuristic", value),
            invariant: of_position("invariant", &bool),
        })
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
