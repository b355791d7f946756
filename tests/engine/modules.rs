//! No two modules import each other, directly or round a longer loop.
//!
//! Siblings are compared, each taken together with its descendants. An import counts towards the
//! module that defines the item, however it is re-exported. Code for tests is left out.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use petgraph::algo::kosaraju_scc;
use petgraph::graph::DiGraph;
use syn::punctuated::Punctuated;
use syn::visit::{self, Visit};
use syn::{Expr, Item, Token, UseTree};

use crate::layers::{Package, packages};

/// The segments of a path. That of a module starts at the root of its crate.
type Segments = Vec<String>;

/// What one file mentions, as it is written.
#[derive(Default)]
struct Module {
    children: Vec<String>,
    /// By the name that each brings into scope.
    imports: BTreeMap<String, Segments>,
    paths: BTreeSet<Segments>,
}

impl Module {
    fn import(&mut self, prefix: &[String], tree: &UseTree) {
        let longer = |last: &syn::Ident| [prefix, &[last.to_string()]].concat();
        let (name, path) = match tree {
            UseTree::Path(it) => return self.import(&longer(&it.ident), &it.tree),
            UseTree::Group(it) => return it.items.iter().for_each(|it| self.import(prefix, it)),
            UseTree::Glob(_) => ("*".into(), prefix.into()),
            UseTree::Name(it) if it.ident == "self" => {
                (prefix[prefix.len() - 1].clone(), prefix.into())
            }
            UseTree::Name(it) => (it.ident.to_string(), longer(&it.ident)),
            UseTree::Rename(it) => (it.rename.to_string(), longer(&it.ident)),
        };
        self.paths.insert(path.clone());
        self.imports.insert(name, path);
    }
}

impl Visit<'_> for Module {
    fn visit_item(&mut self, item: &Item) {
        let is_for_tests = |attribute: &syn::Attribute| {
            attribute.path().is_ident("cfg")
                && attribute.parse_args::<syn::Ident>().is_ok_and(|it| it == "test")
        };
        match item {
            Item::Mod(syn::ItemMod { attrs, .. })
            | Item::Use(syn::ItemUse { attrs, .. })
            | Item::Impl(syn::ItemImpl { attrs, .. })
            | Item::Fn(syn::ItemFn { attrs, .. })
                if attrs.iter().any(is_for_tests) => {}
            Item::Mod(it) if it.content.is_none() => self.children.push(it.ident.to_string()),
            Item::Use(it) => self.import(&[], &it.tree),
            _ => visit::visit_item(self, item),
        }
    }

    fn visit_path(&mut self, path: &syn::Path) {
        // A lone name is a local one, or has a `use`.
        if path.segments.len() > 1 {
            self.paths.insert(path.segments.iter().map(|it| it.ident.to_string()).collect());
        }
        visit::visit_path(self, path);
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        let args = call.parse_body_with(Punctuated::<Expr, Token![,]>::parse_terminated);
        args.iter().flatten().for_each(|arg| Visit::visit_expr(self, arg));
    }
}

#[derive(Default)]
struct Crate(BTreeMap<Segments, Module>);

impl Crate {
    /// Adds the module `at` and its descendants.
    fn read(&mut self, src: &Path, at: &[String]) {
        let stem = src.join(if at.is_empty() { "lib".into() } else { at.join("/") });
        let text = fs::read_to_string(stem.with_extension("rs"))
            .or_else(|_| fs::read_to_string(stem.join("mod.rs")));
        let mut module = Module::default();
        module.visit_file(&syn::parse_file(&text.unwrap()).unwrap());
        for child in &module.children {
            self.read(src, &[at, std::slice::from_ref(child)].concat());
        }
        self.0.insert(at.into(), module);
    }

    /// The module that defines what `path` means in `from`, or that takes it from another crate.
    fn home(&self, from: &[String], path: &[String]) -> Segments {
        let ([first, rest @ ..], module) = (path, &self.0[from]) else { return from.into() };
        match (&**first, module.imports.get(first)) {
            ("crate", _) => self.home(&[], rest),
            ("self", _) => self.home(from, rest),
            ("super", _) => self.home(&from[..from.len() - 1], rest),
            _ if module.children.contains(first) => self.home(&[from, &path[..1]].concat(), rest),
            (_, Some(import)) if import[0] != *first => self.home(from, &[import, rest].concat()),
            _ => from.into(),
        }
    }

    /// For each set of siblings that all reach each other, the imports among them.
    fn cycles(&self) -> Vec<String> {
        let mut graph = DiGraph::new();
        let nodes: BTreeMap<_, _> =
            self.0.keys().map(|it| (&it[..], graph.add_node(it.join("::")))).collect();
        for (from, module) in &self.0 {
            for path in &module.paths {
                let to = self.home(from, path);
                if let Some(fork) = from.iter().zip(&to).position(|(one, other)| one != other) {
                    graph.update_edge(nodes[&from[..=fork]], nodes[&to[..=fork]], path.join("::"));
                }
            }
        }
        let describe = |cycle: Vec<_>| {
            let inner = graph
                .raw_edges()
                .iter()
                .filter(|it| cycle.contains(&it.source()) && cycle.contains(&it.target()));
            inner
                .map(|it| {
                    format!(
                        "  {} -> {}, for {}\n",
                        graph[it.source()],
                        graph[it.target()],
                        it.weight
                    )
                })
                .collect()
        };
        kosaraju_scc(&graph).into_iter().filter(|it| it.len() > 1).map(describe).collect()
    }
}

#[test]
fn no_modules_import_each_other() {
    let mut report = String::new();
    for Package { folder, .. } in packages().into_values() {
        let mut modules = Crate::default();
        modules.read(&folder.join("src"), &[]);
        for cycle in modules.cycles() {
            report += &format!("a cycle in {}:\n{cycle}", folder.display());
        }
    }
    assert!(report.is_empty(), "\n{report}");
}
