//! The flags that name a set of laws.

use clap::Args;
use lopper_driver::laws::{self, Law};
use lopper_source::Diagnostic;

#[derive(Args)]
pub struct LawChoice {
    /// Assume only these laws, and associativity: tropical, bi_tropical, lattice,
    /// distributive_lattice, commutative, zero, one, or a law that `verify` lists
    #[arg(long, value_name = "NAMES", value_delimiter = ',', value_parser = laws::named)]
    laws: Vec<Laws>,
    /// Take these laws away from those
    #[arg(long, value_name = "NAMES", value_delimiter = ',', value_parser = laws::named, requires = "laws")]
    without: Vec<Laws>,
}

/// The laws that one name stands for.
type Laws = Vec<Law>;

impl LawChoice {
    /// The laws, if any were asked for.
    pub fn chosen(&self) -> Result<Option<Laws>, Diagnostic> {
        let choose = || laws::choose(&self.laws.concat(), &self.without.concat());
        (!self.laws.is_empty()).then(choose).transpose()
    }
}
