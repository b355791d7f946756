//! What the value of a rule sheet stands for.

use std::fmt;

use lopper_gdl::Kind;

/// What the value of a rule sheet stands for. It displays as a phrase.
#[derive(Clone, Debug)]
pub struct Meaning {
    /// The role whose goal it is.
    pub role: String,
    /// The kind of game.
    pub kind: Kind,
    /// Whether the search had a depth limit.
    pub is_limited: bool,
}

impl fmt::Display for Meaning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let role = &self.role;
        let secured = |cause: &str| {
            format!(
                "a security level, since {cause}: the goal that {role} can secure, whatever the others do"
            )
        };
        f.write_str(&match self.kind {
            Kind::Puzzle => format!("the best goal that {role} can reach"),
            Kind::Duel => format!("the goal that {role} gets under best play"),
            Kind::Unknown => secured("the game is too large to check for turns and a constant sum"),
            Kind::Simultaneous => secured("the roles move at once"),
            Kind::GeneralSum => secured("the goals have no constant sum"),
            Kind::ManyRoles => secured("there are more than two roles"),
        })?;
        f.write_str(if self.is_limited {
            ", if a game counts as 50 at the depth limit"
        } else {
            ""
        })
    }
}
