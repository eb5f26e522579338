//! The source files of the command, and those of the core, import each other in one direction only.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    path::Path,
};

type Module = Vec<String>;

fn read_modules(folder: &Path, module: &Module, found: &mut BTreeMap<Module, String>) {
    for entry in fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        let name = path.file_stem().unwrap().to_str().unwrap();
        let child = [module.clone(), vec![name.into()]].concat();
        if path.is_dir() {
            read_modules(&path, &child, found);
        } else if path.extension().is_some_and(|extension| extension == "rs") {
            let owner = if matches!(name, "mod" | "lib") {
                module
            } else {
                &child
            };
            found.insert(owner.clone(), fs::read_to_string(&path).unwrap());
        }
    }
}

/// Every path in the code outside tests, with the braces of `use` multiplied out.
fn paths(source: &str) -> Vec<Module> {
    let lines = source.lines().take_while(|&line| line != "#[cfg(test)]");
    let code: Vec<_> = lines.map(|line| line.split("//").next().unwrap()).collect();
    let code = code.join(" ").replace("pub(in ", "pub(in_");
    let code = code.replace("::{", "«").replace("::", "·");
    let (mut found, mut prefixes) = (Vec::new(), Vec::<Module>::new());
    for piece in code.split_inclusive(|it: char| !(it.is_alphanumeric() || "_·".contains(it))) {
        let end = piece.chars().next_back().unwrap();
        let words = piece.trim_end_matches(end).split('·').map(String::from);
        let mut path = prefixes.last().cloned().unwrap_or_default();
        path.extend(words);
        match end {
            '«' => prefixes.push(path),
            _ if path.len() > 1 && path.last().is_some_and(|word| !word.is_empty()) => {
                found.push(path)
            }
            _ => {}
        }
        if end == '}' {
            prefixes.pop();
        }
    }
    found
}

/// The file that defines what a path names, behind any `pub use`.
fn definer(modules: &BTreeMap<Module, String>, path: Module) -> Option<Module> {
    let is_file = |&length: &usize| modules.contains_key(&path[..length]);
    let (file, rest) = path.split_at((0..=path.len()).rfind(is_file)?);
    let (source, Some(item)) = (&modules[file], rest.first()) else {
        return Some(file.to_vec());
    };
    let mut exports = source.split(';').filter(|statement| {
        let mut lines = statement.lines();
        lines.any(|line| line.starts_with("pub") && line.contains(" use "))
    });
    let export = exports.find_map(|statement| {
        let mut exported = paths(&format!("{statement};")).into_iter();
        exported.find(|path| path.last() == Some(item))
    });
    match export {
        Some(path) if path[0] == "crate" => definer(modules, path[1..].to_vec()),
        Some(path) => definer(modules, [file, &path].concat()),
        // A `mod` here has its file named by an attribute. The `super` of an inline module is no parent.
        None if source.contains(&format!("mod {item};")) || !source.contains(item) => None,
        None => Some(file.to_vec()),
    }
}

/// What each module of a crate uses.
fn imports(folder: &str) -> BTreeMap<Module, BTreeSet<Module>> {
    let mut modules = BTreeMap::new();
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join(folder);
    read_modules(&source, &Vec::new(), &mut modules);
    modules.retain(|module, _| !module.contains(&"tests".into()));
    let mut imports = BTreeMap::new();
    for (module, source) in &modules {
        // A parent depends on the children that it declares.
        let is_child = |other: &&Module| other.split_last().is_some_and(|it| it.1 == module);
        let mut used: BTreeSet<_> = modules.keys().filter(is_child).cloned().collect();
        for path in paths(source) {
            let target = match path[0].as_str() {
                "crate" => path[1..].to_vec(),
                "super" => [&module[..module.len() - 1], &path[1..]].concat(),
                _ => continue,
            };
            used.extend(definer(&modules, target).filter(|target| target != module));
        }
        imports.insert(module.clone(), used);
    }
    imports
}

fn module(path: &str) -> Module {
    path.split('/').map(String::from).collect()
}

#[test]
fn the_commands_files_form_no_circle() {
    let imports = imports("src");
    assert!(imports[&module("merge")].contains(&module("read/name_list")));
    assert_no_circle(imports);
}

#[test]
fn the_cores_files_form_no_circle() {
    let imports = imports("../src");
    assert!(imports[&module("config/settings")].contains(&module("config/options")));
    assert!(imports[&module("learn/smlc")].contains(&module("evaluator/stream")));
    assert_no_circle(imports);
}

fn assert_no_circle(mut imports: BTreeMap<Module, BTreeSet<Module>>) {
    // Whatever imports nothing that is left, or is imported by none, cannot be part of a circle.
    while let Some(leaf) = (imports.iter())
        .find(|(module, used)| {
            used.iter().all(|module| !imports.contains_key(module))
                || imports.values().all(|used| !used.contains(*module))
        })
        .map(|(module, _)| module.clone())
    {
        imports.remove(&leaf);
    }
    assert!(imports.is_empty(), "{:?}", imports.keys());
}
