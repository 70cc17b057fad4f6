//! The import rule of docs/architecture.md, read from that page.

use std::path::Path;

use regex::Regex;

#[test]
fn imports_point_one_way_and_only_the_server_knows_mcp() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let page = std::fs::read_to_string(root.join("docs/architecture.md")).unwrap();
    let rule = page.lines().find(|line| line.starts_with("cli -> ")).unwrap();
    let layer = |module: &str| rule.split(" -> ").position(|layer| layer.split(", ").any(|own| own == module));
    let (import, clock) =
        (Regex::new(r"\bcrate::(\w+|\{[^;]*)").unwrap(), Regex::new(r"::now\(|std::fs|tokio::").unwrap());
    let mut imports = 0;
    for file in walkdir::WalkDir::new(root.join("src")).min_depth(2).into_iter().map(|entry| entry.unwrap().into_path())
    {
        let Some(text) = file.extension().filter(|end| *end == "rs").map(|_| std::fs::read_to_string(&file).unwrap())
        else {
            continue;
        };
        let own = file.strip_prefix(root).unwrap().iter().nth(1).unwrap().to_str().unwrap();
        let depth = layer(own).unwrap_or_else(|| panic!("{own} is not in the rule"));
        let lists = import.captures_iter(&text).map(|found| found.extract::<1>().1[0]);
        for other in lists.flat_map(|list| list.trim_matches(['{', '}']).split(", ")) {
            assert!(other == own || layer(other) > Some(depth), "{} imports `{other}`", file.display());
            imports += 1;
        }
        assert!(own == "server" || !text.contains("rmcp::"), "{} knows MCP", file.display());
        assert!(
            !["buffer", "analysis", "verify"].contains(&own) || !clock.is_match(&text),
            "{} is not pure",
            file.display()
        );
    }
    assert!(imports > 100);
}
