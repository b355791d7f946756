//! GDL rule sheets and `perft`.
