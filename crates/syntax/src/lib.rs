//! Lopper's readers, elaborator, printer and diagnostics.
