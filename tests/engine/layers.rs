//! Each crate imports only what its layer may know.

use std::fs;
use std::path::{Path, PathBuf};

/// The folder of each crate.
pub fn crates() -> Vec<PathBuf> {
    fn within(folder: PathBuf) -> Vec<PathBuf> {
        if folder.join("Cargo.toml").exists() {
            return vec![folder];
        }
        fs::read_dir(folder).unwrap().flat_map(|it| within(it.unwrap().path())).collect()
    }
    within(Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap().into())
}
