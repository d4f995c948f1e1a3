//! Holds the library's imports to its layers, and keeps the other crates free of circles.
//!
//! A *unit* is a file or folder of a layer, such as `primitives::sort`. It may import from earlier
//! layers, and from its siblings unless that makes a circle. In the other crates each
//! file is a unit. Tests may import anything.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use syn::visit::{self, Visit};
use syn::{ItemMod, ItemUse, UseTree, Visibility};
use xshell::{Shell, cmd};

const SOURCES: &str = "crates/upsweep/src/";
const LAYERS: [&str; 8] =
    ["base", "backend", "runtime", "parts", "primitives", "composed", "dynamic", "kernels"];
/// Layers whose files are one unit: a device makes streams, and a stream knows its device.
const UNDIVIDED: [&str; 2] = ["base", "runtime"];

/// Crates without layers.
const FACES: [&str; 4] = [
    "crates/upsweep-c/src/",
    "crates/compat/cudpp/src/",
    "crates/compat/curand/src/",
    "crates/compat/shared/src/",
];

pub fn check(shell: &Shell) -> Result<()> {
    for sources in [SOURCES].into_iter().chain(FACES) {
        let listing =
            cmd!(shell, "git ls-files --cached --others --exclude-standard {sources}*.rs");
        let mut files = Vec::new();
        for file in listing.read()?.lines() {
            files.push((file.trim_start_matches(sources).to_owned(), shell.read_file(file)?));
        }
        let faults = faults(&files, sources == SOURCES)?;
        ensure!(faults.is_empty(), "wrong imports in {sources}:\n{}", faults.join("\n"));
    }
    Ok(())
}

/// What is wrong with these files, which are given by their paths below `src` and their texts.
fn faults(files: &[(String, String)], has_layers: bool) -> Result<Vec<String>> {
    let modules = Vec::from_iter(files.iter().map(|(file, _)| module_of(file)));
    let rank = |path: &[String]| match has_layers {
        true => LAYERS.iter().position(|layer| path.first().is_some_and(|it| it == layer)),
        false => modules.iter().any(|module| path.starts_with(module)).then_some(0),
    };
    let unit_of = |path: &[String]| {
        let file = modules.iter().filter(|module| path.starts_with(module)).max();
        file.filter(|_| !has_layers).map_or_else(|| unit_of(path), |file| file.join("::"))
    };
    let (mut faults, mut imports) = (Vec::new(), BTreeMap::<String, BTreeSet<String>>::new());
    for (file, text) in files {
        let module = module_of(file);
        if file == "lib.rs" || module.iter().any(|name| name == "tests" || name == "testing") {
            continue;
        }
        let own_rank = rank(&module).with_context(|| format!("{file} lies in no layer"))?;
        let mut paths = Paths { module: module.clone(), found: Vec::new() };
        paths.visit_file(&syn::parse_file(text).with_context(|| format!("cannot parse {file}"))?);
        for path in paths.found {
            match rank(&path) {
                None => faults.push(format!("{file} takes {} through lib.rs", path.join("::"))),
                Some(rank) if rank > own_rank => {
                    faults.push(format!("{file} imports {} from a later layer", path.join("::")));
                }
                Some(_) => {
                    imports.entry(unit_of(&module)).or_default().insert(unit_of(&path));
                }
            }
        }
    }
    let circles = imports.keys().filter(|unit| imports_itself(unit, &imports));
    faults.extend(circles.map(|unit| format!("{unit} is part of a circle of imports")));
    Ok(faults)
}

fn module_of(file: &str) -> Vec<String> {
    let path = Path::new(file).with_extension("");
    path.iter()
        .map(|name| name.to_string_lossy().into_owned())
        .filter(|name| name != "mod")
        .collect()
}

/// A name that a layer's `mod.rs` passes on counts as that file's.
fn unit_of(path: &[String]) -> String {
    let is_module = |name: &String| name.starts_with(char::is_lowercase);
    let is_divided = !UNDIVIDED.contains(&path[0].as_str()) && path.get(1).is_some_and(is_module);
    path[..if is_divided { 2 } else { 1 }].join("::")
}

/// Whether `unit` comes back to itself by way of another.
fn imports_itself(unit: &str, imports: &BTreeMap<String, BTreeSet<String>>) -> bool {
    let mut waiting: Vec<_> = imports[unit].iter().filter(|&other| other != unit).collect();
    let mut seen = BTreeSet::new();
    while let Some(other) = waiting.pop() {
        if seen.insert(other) {
            waiting.extend(imports.get(other).into_iter().flatten());
        }
    }
    seen.into_iter().any(|other| other == unit)
}

/// Gathers the paths that lead out of a module, as they are from the crate's root.
struct Paths {
    module: Vec<String>,
    found: Vec<Vec<String>>,
}

impl Paths {
    fn note(&mut self, path: &[String]) {
        let steps_up = path.iter().take_while(|name| *name == "super").count();
        if steps_up > 0 {
            let ancestor = &self.module[..self.module.len().saturating_sub(steps_up)];
            self.found.push([ancestor, &path[steps_up..]].concat());
        } else if path.len() > 1 && path[0] == "crate" {
            self.found.push(path[1..].to_vec());
        }
    }

    fn note_tree(&mut self, prefix: &[String], tree: &UseTree) {
        let with = |name: &syn::Ident| [prefix, &[name.to_string()]].concat();
        match tree {
            UseTree::Path(path) => self.note_tree(&with(&path.ident), &path.tree),
            UseTree::Name(name) => self.note(&with(&name.ident)),
            UseTree::Rename(name) => self.note(&with(&name.ident)),
            UseTree::Glob(_) => self.note(prefix),
            UseTree::Group(group) => {
                group.items.iter().for_each(|tree| self.note_tree(prefix, tree))
            }
        }
    }
}

impl Visit<'_> for Paths {
    fn visit_item_use(&mut self, item: &ItemUse) {
        self.note_tree(&[], &item.tree);
    }

    fn visit_path(&mut self, path: &syn::Path) {
        self.note(&Vec::from_iter(path.segments.iter().map(|segment| segment.ident.to_string())));
        visit::visit_path(self, path);
    }

    fn visit_item_mod(&mut self, item: &ItemMod) {
        if item.ident != "tests" {
            self.module.push(item.ident.to_string());
            visit::visit_item_mod(self, item);
            self.module.pop();
        }
    }

    /// `pub(super)` imports nothing.
    fn visit_visibility(&mut self, _: &Visibility) {}
}

#[test]
fn wrong_imports_are_named() {
    let files = [
        ("base/op.rs", "use crate::{parts::Custom, Result};"),
        ("parts/custom.rs", "fn step() { crate::base::lock(); super::segments::cut() }"),
        ("parts/segments/mod.rs", "use super::custom::Snippet; mod tests { use crate::sort; }"),
        ("parts/segments/tests.rs", "use crate::kernels::*;"),
        ("primitives/scan/mod.rs", "pub(super) use crate::parts::segments::*;"),
    ];
    let expected = [
        "base/op.rs imports parts::Custom from a later layer",
        "base/op.rs takes Result through lib.rs",
        "parts::custom is part of a circle of imports",
        "parts::segments is part of a circle of imports",
    ];
    let owned = |(file, text): (&str, &str)| (file.into(), text.into());
    assert_eq!(faults(&files.map(owned), true).unwrap(), expected);

    let files =
        [("a.rs", "use crate::b::c::C;"), ("b/c.rs", "use crate::a;"), ("b/d.rs", "use crate::a;")];
    let circle = ["a", "b::c"].map(|unit| format!("{unit} is part of a circle of imports"));
    assert_eq!(faults(&files.map(owned), false).unwrap(), circle);
}
