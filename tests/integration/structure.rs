//! The rules of docs/architecture.md. The order of the layers is read from that page.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;

/// Its path, such as `["model", "time"]`, and its code without comments and tests.
type Modules = BTreeMap<Vec<String>, String>;

fn pattern(text: &str) -> Regex {
    Regex::new(text).unwrap()
}

static MODULES: LazyLock<Modules> = LazyLock::new(|| {
    let (root, comment) = (Path::new(env!("CARGO_MANIFEST_DIR")).join("src"), pattern(r"(?m)^\s*//.*"));
    let files = walkdir::WalkDir::new(&root).min_depth(2).into_iter().map(|entry| entry.unwrap().into_path());
    let module = |file: std::path::PathBuf| {
        let name = file.strip_prefix(&root).unwrap().with_extension("");
        let path: Vec<String> =
            name.iter().map(|part| part.to_str().unwrap().into()).filter(|part| part != "mod").collect();
        let text = std::fs::read_to_string(&file).unwrap().replace('\r', "");
        (path, comment.replace_all(text.split("mod tests {").next().unwrap(), "").into_owned())
    };
    let modules = files.filter(|file| file.extension().is_some_and(|end| end == "rs")).map(module);
    modules.filter(|(path, _)| !path.contains(&"tests".to_owned())).collect()
});

/// The paths in `code`, with `a::{b, c}` written out.
fn paths(code: &str) -> Vec<Vec<&str>> {
    static PATH: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?-u:\b)((?:\w+::)+)(?:\{([^}]*)\}|([\w*]+))"));
    let mut paths = Vec::new();
    for found in PATH.captures_iter(code) {
        let (start, ends) = (found.get(1).unwrap().as_str(), found.get(2).or(found.get(3)).unwrap().as_str());
        for end in ends.split(',').filter_map(|end| end.split_whitespace().next()) {
            paths.push(start.split_terminator("::").chain(end.split("::")).collect());
        }
    }
    paths
}

fn defines(code: &str, name: &str) -> bool {
    ["struct", "enum", "trait", "type", "fn", "const", "static"].iter().any(|kind| {
        let heading = format!("{kind} {name}");
        code.match_indices(&heading)
            .any(|(at, _)| !code[at + heading.len()..].starts_with(|c: char| c.is_alphanumeric() || c == '_'))
    })
}

/// The file that defines what `path` names in the module `from`. Re-exports are followed.
fn home(from: &[String], path: &[&str]) -> Option<Vec<String>> {
    let (mut module, mut rest) = (from.to_vec(), path);
    while let [first, more @ ..] = rest {
        match *first {
            "crate" => module.clear(),
            "super" => drop(module.pop()),
            "self" => {}
            child if MODULES.contains_key(&[&module[..], &[child.into()]].concat()) => module.push(child.into()),
            _ => break,
        }
        rest = more;
    }
    let code = MODULES.get(&module).filter(|_| rest.len() < path.len())?;
    let Some(name) = rest.first().filter(|name| !defines(code, name)) else { return Some(module) };
    let imports = code.split(';').filter(|statement| statement.contains("use ")).flat_map(paths);
    imports.into_iter().find_map(|import| match import.split_last()? {
        (&"*", start) => home(&module, start).filter(|other| defines(&MODULES[other], name)),
        (last, _) => (last == name && (module != from || import != path)).then(|| home(&module, &import)).flatten(),
    })
}

/// What each file uses. Re-exporting is no use.
fn imports() -> BTreeMap<&'static Vec<String>, BTreeSet<Vec<String>>> {
    let re_export = pattern(r"(?m)^pub(\(\w+\))? use [^;]*;");
    let of = |(module, code): (&'static Vec<String>, &String)| {
        let code = re_export.replace_all(code, "");
        (module, paths(&code).iter().filter_map(|path| home(module, path)).filter(|other| other != module).collect())
    };
    MODULES.iter().map(of).collect()
}

#[test]
fn imports_point_one_way_and_make_no_circle() {
    let page = std::fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("docs/architecture.md")).unwrap();
    let rule = page.lines().find(|line| line.starts_with("cli -> ")).unwrap();
    let layer = |module: &[String]| {
        let place = rule.split(" -> ").position(|layer| layer.split(", ").any(|own| own == module[0]));
        place.unwrap_or_else(|| panic!("{module:?} is not in the rule"))
    };
    let mut imports = imports();
    assert!(imports.values().map(BTreeSet::len).sum::<usize>() > 1000);
    let pairs = imports.iter().flat_map(|(module, others)| others.iter().map(move |other| (*module, other)));
    let upward: Vec<_> =
        pairs.filter(|(module, other)| other[0] != module[0] && layer(other) <= layer(module)).collect();
    assert!(upward.is_empty(), "{upward:?}");

    // Files that import nothing are taken away, until only circles and what leads to them are left.
    while let Some(leaf) = imports.iter().find(|(_, others)| others.is_empty()).map(|(module, _)| *module) {
        imports.remove(leaf);
        imports.values_mut().for_each(|others| _ = others.remove(leaf));
    }
    while let Some(root) =
        imports.keys().copied().find(|module| imports.values().all(|others| !others.contains(*module)))
    {
        imports.remove(root);
    }
    assert!(imports.is_empty(), "there is a circle among {imports:?}");
}

#[test]
fn a_type_is_implemented_in_its_own_file() {
    let heading = pattern(r"(?m)^impl(?:<[^>]*>)? (?:([\w:]+)(?:<(\w*).*>)? for )?(?:dyn |\[)?(\w+)");
    for (module, code) in MODULES.iter() {
        for found in heading.captures_iter(code) {
            // A conversion may stand with either of its types.
            let is_own = found.iter().skip(1).flatten().any(|name| defines(code, name.as_str()));
            assert!(is_own, "{module:?} has `{}`", &found[0]);
        }
    }
}

#[test]
fn the_middle_is_pure_and_only_one_folder_knows_mcp() {
    let effect = pattern(r"::now\(|std::fs|tokio::|Mutex|sleep\(");
    for (module, code) in MODULES.iter() {
        assert!(module[0] == "mcp" || !code.contains("rmcp::"), "{module:?} knows MCP");
        let is_middle = ["timeline", "analysis", "verify"].contains(&module[0].as_str());
        assert!(!is_middle || !effect.is_match(code), "{module:?} is not pure");
    }
}
