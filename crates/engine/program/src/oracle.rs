//! Functions that Rust code answers, as it does the moves of a GDL game.

use std::any::Any;
use std::fmt::Debug;

use lopper_heap::{Symbol, Term};
use lopper_limits::{Budget, Limit};
use lopper_signature::Signature;

/// Is asked about each call that no equation rewrites. The same call always has the same answer.
pub trait Oracle: Any + Debug + Send + Sync {
    /// The normal form of a call, or `None` if the call is stuck.
    fn answer(
        &self,
        signature: &Signature,
        function: Symbol,
        args: &[Term],
        budget: &Budget,
    ) -> Result<Option<Term>, Limit>;
}
