//! Any kind of game file as a [`Game`].

mod cells;
mod sheet;

use std::ops::RangeInclusive;

use lopper_gdl::{Fault, Reasoner};
use lopper_heap::Term;
use lopper_limits::{Limit, with_deep_stack};
use lopper_play::{Board, Game, Goal, Move, Role};
use lopper_program::{Expr, Query};
use lopper_search::{Arena, Turn};
use lopper_solve::{FaultKind, GameArena};

use self::cells::Cells;
pub use self::sheet::{sheet_for_moves, sheet_for_values};
use crate::failure::Failure;
use crate::job::Job;

/// Work that can be done on a game of any type.
pub trait WithGame {
    type Output;
    /// Whether it needs more of the game than its moves.
    const READS_GOALS: bool = true;

    fn run<G: Game>(self, game: &mut G) -> Result<Self::Output, Failure>
    where
        Failure: From<G::Error>;
}

/// Hands the game of the job's document to `user`. A rule file's game may start `from` another
/// position than `start()`.
pub fn with_game<U: WithGame>(
    job: &Job<'_>,
    from: Option<&str>,
    user: U,
) -> Result<U::Output, Failure> {
    let budget = job.console.budget();
    let Some(sheet) = sheet_for_moves(job.document) else {
        let mut game = RuleGame::new(job, from)?;
        return with_deep_stack(budget.limits().max_memory, || user.run(&mut game));
    };
    if from.is_some() {
        let cure = "help: a rule sheet starts from its `init` facts".into();
        return Err(Failure::Usage("--from is for rule files".into(), vec![cure]));
    }
    let mut game = Reasoner::new(sheet, budget)?;
    if U::READS_GOALS {
        sheet.check_value(game.roles())?;
    }
    user.run(&mut game)
}

impl From<Fault> for Failure {
    fn from(fault: Fault) -> Self {
        match fault {
            Fault::Limit(limit) => Self::Limit(limit, None),
            Fault::Rules(flaw) => Self::Input(flaw.diagnostic().into()),
        }
    }
}

/// A [`Failure`] of a [`RuleGame`].
struct Broken(Box<Failure>);

impl From<Limit> for Broken {
    fn from(limit: Limit) -> Self {
        Self(Box::new(Failure::Limit(limit, None)))
    }
}

impl From<Broken> for Failure {
    fn from(broken: Broken) -> Self {
        *broken.0
    }
}

const P: Role = Role(0);
const O: Role = Role(1);

/// The game of a `.lop` file or a JSON tree. A move is a place in the list that `succ` gives, and
/// the player who waits has the one move `wait`.
struct RuleGame<'j, 'p> {
    job: &'j Job<'p>,
    arena: GameArena<'j, 'p>,
    start: Query,
    roles: [String; 2],
    cells: Option<Cells>,
    has_heuristic: bool,
    /// The position last asked about, and who moves there unless it is a leaf.
    current: Option<(Term, Option<Role>)>,
    successors: Vec<Term>,
}

impl<'j, 'p> RuleGame<'j, 'p> {
    fn new(job: &'j Job<'p>, from: Option<&str>) -> Result<Self, Failure> {
        let usage =
            |cause: &str, cure: &str| Failure::Usage(cause.into(), vec![format!("help: {cure}")]);
        let names = job.document.game()?;
        let arena = GameArena::new(&job.engine, &names).ok_or_else(|| {
            usage("the game's calculus lacks `succ`, `turn`, `P` or `O`", "add `import calculus`")
        })?;
        let ty = &job.document.program().signature()[names.pos].params[0];
        let start = match (from, names.start) {
            (Some(position), _) => job.document.query("--from", position, Some(ty))?,
            (None, Some(start)) => {
                Query { expr: Expr::App(start, [].into()), variables: 0, ty: ty.clone() }
            }
            (None, None) => {
                let cure = "define `fun start() -> Position`";
                return Err(usage("the game has no first position", cure));
            }
        };
        Ok(Self {
            job,
            arena,
            start,
            roles: ["P", "O"].map(String::from),
            cells: Cells::find(job.document, &names),
            has_heuristic: names.calculus.is_some_and(|it| it.heuristic.is_some()),
            current: None,
            successors: Vec::new(),
        })
    }

    /// Finds the successors of a position, and returns who chooses among them.
    fn enter(&mut self, position: &Term) -> Result<Option<Role>, Broken> {
        if let Some((_, mover)) = self.current.as_ref().filter(|it| it.0.word() == position.word())
        {
            return Ok(*mover);
        }
        self.current = None;
        self.successors.clear();
        self.arena.moves(position, &mut self.successors).map_err(|it| self.broken(it))?;
        let turn = (!self.successors.is_empty()).then(|| self.arena.turn(position)).transpose();
        let mover =
            turn.map_err(|it| self.broken(it))?.map(|turn| if turn == Turn::P { P } else { O });
        self.current = Some((position.clone(), mover));
        Ok(mover)
    }

    /// P wants a low value, and O a high one.
    fn worth(&self, payoff: &Term, role: Role) -> Result<Goal, Broken> {
        let value = payoff.as_small_int().ok_or_else(|| {
            let payoff = self.job.document.printer().brief(payoff);
            let cause = format!("the payoff {payoff} is not an integer of at most 62 bits");
            Broken(Box::new(Failure::Usage(cause, Vec::new())))
        })?;
        Ok(if role == P { -value } else { value })
    }

    fn broken(&self, fault: lopper_solve::Fault) -> Broken {
        let brief = |term| self.job.document.printer().brief(term);
        let cause = match &fault.into_kind() {
            FaultKind::Stopped(stopped) => return Broken(Box::new(self.job.stopped(*stopped))),
            FaultKind::Stuck(call) => format!("the game is stuck on {}", brief(call)),
            FaultKind::Invalid { position, value, .. } => {
                format!("the payoff of {} is {}, which is not valid", brief(position), brief(value))
            }
        };
        Broken(Box::new(Failure::Usage(cause, Vec::new())))
    }
}

impl Game for RuleGame<'_, '_> {
    type State = Term;
    type Error = Broken;

    fn roles(&self) -> &[String] {
        &self.roles
    }

    fn initial(&mut self) -> Result<Term, Broken> {
        self.job.engine.normalise(&self.start).map_err(|stopped| self.broken(stopped.into()))
    }

    fn is_terminal(&mut self, position: &Term) -> Result<bool, Broken> {
        Ok(self.enter(position)?.is_none())
    }

    fn legal_moves(
        &mut self,
        position: &Term,
        role: Role,
        moves: &mut Vec<Move>,
    ) -> Result<(), Broken> {
        let count = if self.enter(position)? == Some(role) { self.successors.len() } else { 1 };
        moves.clear();
        moves.extend((0..count as u32).map(Move));
        Ok(())
    }

    fn advance(&mut self, position: &mut Term, joint: &[Move]) -> Result<(), Broken> {
        if let Some(mover) = self.enter(position)? {
            *position = self.successors[joint[mover.0].0 as usize].clone();
        }
        Ok(())
    }

    fn goal(&mut self, position: &Term, role: Role) -> Result<Goal, Broken> {
        let payoff = self.arena.payoff(position).map_err(|it| self.broken(it))?;
        self.worth(&payoff, role)
    }

    fn heuristic(&mut self, position: &Term, role: Role) -> Result<Option<Goal>, Broken> {
        let guess = self.has_heuristic.then(|| self.arena.heuristic(position)).transpose();
        guess.map_err(|it| self.broken(it))?.map(|guess| self.worth(&guess, role)).transpose()
    }

    fn goal_range(&self) -> Option<RangeInclusive<Goal>> {
        None
    }

    fn move_name(&mut self, position: &Term, role: Role, chosen: Move) -> Result<String, Broken> {
        if self.enter(position)? != Some(role) {
            return Ok("wait".into());
        }
        let place = chosen.0 as usize;
        Ok(match self.cells.and_then(|it| it.names(self.job, position, &self.successors)) {
            Some(mut names) => names.swap_remove(place),
            None => self.job.document.printer().show(&self.successors[place]),
        })
    }

    fn board(&mut self, position: &Term) -> Option<Board> {
        self.cells?.board(self.job, position)
    }

    fn state_name(&mut self, position: &Term) -> String {
        self.job.document.printer().show(position)
    }
}
