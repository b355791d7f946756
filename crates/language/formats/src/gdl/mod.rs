//! GDL rule sheets as documents.
//!
//! A sheet's program is the bundled `game/gdl`. The functions that have no equations there are
//! answered by a reasoner, which is made only when the first of them is called.

mod oracle;

use std::any::Any;
use std::sync::Arc;

use lopper_gdl::Sheet;
use lopper_language::{Checked, Options, Origin};
use lopper_source::{Diagnostics, Format, Source};

use self::oracle::SheetOracle;
use crate::document::{Document, Language};

/// The file that stands in for a sheet.
const FRAME: &str = "import calculus\nimport game/gdl\n\
                     fun start() -> gdl.Position\n  | start() = gdl.State(gdl.initial())\n";

pub(crate) fn load(source: &Source, options: &Options) -> Result<Document, Diagnostics> {
    let sheet = Arc::new(Sheet::read(source)?);
    let frame = (Origin::Path(source.name().into()), Source::new("<GDL sheet>", FRAME)?);
    let loaded = Checked::load(frame, options, None)?.finish();
    let mut document = Document::new(source, Format::Gdl, loaded, Language::Lop);
    sheet.warnings().iter().cloned().for_each(|warning| document.warnings.push(warning));
    let oracle = SheetOracle::new(sheet, |name| document.function(&format!("gdl.{name}")));
    let program = Arc::get_mut(&mut document.program).expect("the program is not yet shared");
    program.set_oracle(Box::new(oracle));
    Ok(document)
}

impl Document {
    /// The rule sheet, if the main file is one.
    pub fn sheet(&self) -> Option<&Arc<Sheet>> {
        let oracle: &dyn Any = self.program.oracle()?;
        oracle.downcast_ref().map(SheetOracle::sheet)
    }
}
