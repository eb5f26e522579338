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
    let code = code.join(" ").replace("::{", "«").replace("::", "·");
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

/// What each module of a crate uses.
fn imports(folder: &str) -> BTreeMap<Module, BTreeSet<Module>> {
    let mut modules = BTreeMap::new();
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join(folder);
    read_modules(&source, &Vec::new(), &mut modules);
    modules.retain(|module, _| !module.contains(&"tests".into()));
    // A name at the root stands for the module that it is exported from.
    let root = modules
        .get(&Vec::new())
        .map_or("", |source| source.rsplit("#[cfg(test)]").next().unwrap());
    let exports = paths(root);
    let mut imports = BTreeMap::new();
    for (module, source) in &modules {
        // A parent depends on the children that it declares.
        let is_child = |other: &&Module| other.split_last().is_some_and(|it| it.1 == module);
        let mut used: BTreeSet<_> = modules.keys().filter(is_child).cloned().collect();
        for path in paths(source) {
            let mut target = match path[0].as_str() {
                "crate" => (exports
                    .iter()
                    .find(|export| export.last() == Some(&path[1])))
                .map_or(path[1..].to_vec(), Vec::clone),
                "super" => [&module[..module.len() - 1], &path[1..]].concat(),
                _ => continue,
            };
            while !modules.contains_key(&target) {
                target.pop();
            }
            used.extend((target != *module && !target.is_empty()).then_some(target));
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
    assert_no_circle(imports);
}

fn assert_no_circle(mut imports: BTreeMap<Module, BTreeSet<Module>>) {
    // Whatever imports nothing that is left cannot be part of a circle.
    while let Some(leaf) = (imports.iter())
        .find(|(_, used)| used.iter().all(|module| !imports.contains_key(module)))
        .map(|(module, _)| module.clone())
    {
        imports.remove(&leaf);
    }
    assert!(imports.is_empty(), "{:?}", imports.keys());
}
