//! Lists the files of `rules/`, so that each one is built into the program.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

fn collect(folder: &Path, prefix: &str, names: &mut Vec<String>) -> io::Result<()> {
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let name = format!("{prefix}{}", entry.file_name().display());
        if entry.path().is_dir() {
            collect(&entry.path(), &format!("{name}/"), names)?;
        } else if let Some(stem) = name.strip_suffix(".lop") {
            names.push(stem.into());
        }
    }
    Ok(())
}

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=rules");
    let mut names = Vec::new();
    collect(Path::new("rules"), "", &mut names)?;
    names.sort_by_key(|name| (name != "prelude", name.contains('/'), name.clone()));
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("Cargo sets it"));
    fs::write(out.join("bundled.rs"), format!("bundle!{names:?}"))
}
