//! Games evaluated by executing the game calculus.
