use std::path::Path;

use super::steps::NAMES;
use super::{AllowedErrors, Suite};
use crate::model::MatchMode;

fn parse(text: &str) -> Result<Suite, String> {
    let lines =
        |errors: Vec<crate::model::Error>| errors.iter().map(ToString::to_string).collect::<Vec<_>>().join("\n");
    Suite::parse(Path::new("a.yaml"), "a.yaml", text).map_err(lines)
}

/// A file whose steps begin at line 4.
fn with_steps(steps: &str) -> String {
    format!(
        "tests:\n  - name: A\n    steps:\n{}",
        steps.lines().map(|line| format!("      {line}\n")).collect::<String>()
    )
}

#[track_caller]
fn check(steps: &str, expected: &str) {
    let found = match parse(&with_steps(steps)) {
        Ok(suite) => suite.tests[0].steps.iter().map(|step| format!("{:?}", step.kind)).collect::<Vec<_>>().join(" "),
        Err(mistakes) => mistakes,
    };
    assert!(found.contains(expected), "{steps}\ngave: {found}");
}

#[test]
fn what_looks_like_a_number_or_a_switch_is_text() {
    check("- tap: 7", r#"Element("7")"#);
    check("- tap: No", r#"Element("No")"#);
    check("- tap: null", r#"Element("null")"#);
    check("- tap: ~", r#"Element("~")"#);
    check("- type: 007", r#"Type("007")"#);
    check("- type: 1.50", r#"Type("1.50")"#);
    check("- type: {text: ' a ', submit: yes}", r#"Type(" a \n")"#);
    check("- verify_contains: [0x10, 1e3]", r#"Contains(["0x10", "1e3"])"#);
}

#[test]
fn steps_have_their_short_and_long_forms() {
    check("- long_press: [3, 4]", "Point(Point { x: 3, y: 4 }), count: 1, hold: 500ms");
    check("- long_press: {element: A, duration: 2000}", "hold: 2s");
    check("- wait: 1m\n- wait: 250", "Wait(60s) Wait(250ms)");
    check(
        "- launch_app\n- launch_app:\n- terminate_app: a.b",
        r#"Launch(None)) Action(Launch(None)) Action(Terminate(Some("a.b")"#,
    );
    check("- verify_count: {element: A, equals: 0}", "least: 0, most: 0");
    check("- verify_element: {text: A, visible: false}", r#"Lacks(["A"])"#);
    check("- verify_exit: 0\n- verify_exit: {code: 2, timeout: 1m}", "Exit(0) Exit(2)");
    check("- timeout: 1s\n  swipe: UP", "Swipe(Up, None)");
}

#[test]
fn match_stands_within_a_step_or_beside_it() {
    for (step, mode) in [
        ("verify_contains: A", MatchMode::Words),
        ("verify_contains: {element: A, match: exact}", MatchMode::Exact),
        ("{wait_for: A, match: Partial}", MatchMode::Partial),
        ("verify_text: {element: A, contains: B, match: partial}", MatchMode::Partial),
    ] {
        assert_eq!(parse(&with_steps(&format!("- {step}"))).unwrap().tests[0].steps[0].matching, mode, "{step}");
    }
    check("- wait_for: {element: A, match: exakt}", "Did you mean `exact`?");
    check("- wait_for_gone: {element: A, match: exact}", "has no key \"match\"");
    check("- verify_text: {element: A, equals: B, match: exact}", "applies only to `contains`");
}

#[test]
fn a_mistake_has_its_line_and_the_nearest_spelling() {
    check("- tap: A\n- tpa: B", "a.yaml:5: There is no step \"tpa\". Did you mean `tap`?");
    check("- verify screen: A", "Did you mean `verify_screen`?");
    check(
        "- wait_for:\n    element: A\n    timout: 1s",
        "a.yaml:6: `wait_for` has no key \"timout\". Did you mean `timeout`?",
    );
    check("- swipe: rigth", "Did you mean `right`?");
    check("- press: Entre", "Enter?");
    check("- wait: soon", "`wait` cannot be \"soon\". It takes a duration");
    check("- verify_exit: ok", "It takes an exit code");
    check("- verify_exit", "`verify_exit` has no value");
    check("- tap: #save", "`tap` has no value");
    check("- tap: [1]", "[x, y]");
    check("- tap: A\n  type: B", "a.yaml:5: `type` is in the same step as `tap`");
    check("- if_present: A\n- then: [break]", "a.yaml:5: `then` is no step of its own");
    check("- if_present: A\n  then: [break]", "`break` is in no `repeat`");
    check("- verify_text: {element: A, matches: '('}", "no regular expression: unclosed group");
    check("- tap: A\n  tap: B", "a.yaml:5: The key \"tap\" is given twice");
    check("- tap:\u{a0}A", "Line 4 has a no-break space");
    check("- tap: a: b", "a.yaml:4: This is not valid YAML");
    check("- wait: x\n- group: {steps: [{wait: y}]}", "2s or 1m.\na.yaml:5:");
}

#[test]
fn a_check_that_cannot_fail_is_a_mistake() {
    for step in [
        "verify_contains: []",
        "verify_contains: ' '",
        "verify_text: {element: A}",
        "verify_count: {element: A, min: 0}",
        "verify_value: {element: A}",
        "retry: {attempts: 0, steps: [{wait: 1}]}",
        "group: {steps: []}",
    ] {
        check(&format!("- {step}"), "a.yaml:4: ");
    }
    for file in ["", "# nothing", "tests:", "tests: []", "config: {app: a}", "tests:\n- name: A\n  steps:"] {
        assert!(parse(file).is_err(), "{file}");
    }
}

#[test]
fn config_reads_allowed_errors_and_quotes_no_variable() {
    let with_config = |config: &str| parse(&format!("config: {{{config}}}\n{}", with_steps("- wait: 1")));
    let texts = |texts: &[&str]| AllowedErrors::Containing(texts.iter().map(ToString::to_string).collect());
    for (value, allowed) in [
        ("true", AllowedErrors::All),
        ("no", AllowedErrors::None),
        ("500", texts(&["500"])),
        ("[true, 'a: b']", texts(&["true", "a: b"])),
    ] {
        assert_eq!(with_config(&format!("allow_errors: {value}")).unwrap().subject.allowed_errors, allowed);
    }
    for config in
        ["allow_errors: ['']", "allow_errors: [a: b]", "env: [secret]", "env: {A: [secret]}", "permissions: [gps]"]
    {
        assert!(with_config(config).is_err_and(|mistakes| !mistakes.contains("secret")), "{config}");
    }
}

#[test]
fn no_mistake_repeats_what_would_be_typed() {
    for steps in [
        "- type:secret",
        "- type secret",
        "- type: [secret]",
        "- typo: secret",
        "- type: {text: my,secret}",
        "- type: !secret a",
    ] {
        assert!(parse(&with_steps(steps)).is_err_and(|mistakes| !mistakes.contains("secret")), "{steps}");
    }
}

#[test]
fn anchors_stand_for_steps_lists_and_keys() {
    let text = "shared:\n  in: &in [{tap: A}, {tap: B}]\n  slow: &slow {timeout: 9s, tags: 'X, y'}\n\
                tests:\n- {<<: *slow, name: A, steps: [*in, &w {wait: 1}, *w]}\n- {timeout: 1s, <<: *slow, name: A, steps: *in}\n---\n";
    let tests = parse(text).unwrap().tests;
    let found: Vec<_> =
        tests.iter().map(|test| (&*test.name, test.steps.len(), test.timeout.as_secs(), test.tags.join("+"))).collect();
    assert_eq!(found, [("A", 4, 9, "x+y".into()), ("A (2)", 2, 1, "x+y".into())]);
    for slip in ["teardwon: *in", "Setup: [*in]"] {
        assert!(parse(&text.replace("---", slip)).is_err_and(|mistakes| mistakes.contains("Did you mean")), "{slip}");
    }
}

#[test]
fn size_and_nesting_are_limited_with_aliases_written_out() {
    let refused =
        |text: &str, words: &str| assert!(parse(text).is_err_and(|mistakes| mistakes.contains(words)), "{words}");
    let chain = |links: usize, each: usize| {
        let link = |n: usize| format!("a{}: &a{} [{}]\n", n + 1, n + 1, vec![format!("*a{n}"); each].join(","));
        format!("a0: &a0 x\n{}{}", (0..links).map(link).collect::<String>(), with_steps("- wait: 1"))
    };
    refused(&chain(30, 9), "over 1 MiB");
    refused(&chain(32, 1), "nested over 32");
    assert!(parse(&chain(31, 1)).is_ok());
    refused(&"[".repeat(100_000), "a.yaml:1: ");
    refused("a: &a [*a]", "within what it names");
}

#[test]
fn the_schema_has_every_step() {
    let schema: serde_json::Value = serde_json::from_str(include_str!("../../../../docs/test.schema.json")).unwrap();
    let mut keys: Vec<&str> =
        schema["definitions"]["step"]["properties"].as_object().unwrap().keys().map(String::as_str).collect();
    keys.retain(|key| !["then", "else", "steps", "catch", "match", "timeout", "continue_on_failure"].contains(key));
    assert_eq!(keys, NAMES);
}

#[test]
fn any_text_gives_tests_or_placed_mistakes() {
    let mut random = fastrand::Rng::with_seed(8);
    let values = [
        "",
        " A",
        " 1",
        " [1, 2]",
        " []",
        " {}",
        " &a A",
        " *a",
        " {steps: [break]}",
        " {element: é, min: 1}",
        " '",
        " |",
        " ? a",
    ];
    let mut valid = 0;
    for _ in 0..5000 {
        let mut line = |_| {
            format!(
                "{}{}:{}\n",
                ["- ", "- ", "  ", "- - "][random.usize(..4)],
                NAMES[random.usize(..NAMES.len())],
                values[random.usize(..values.len())]
            )
        };
        match parse(&with_steps(&(0..2).map(&mut line).collect::<String>())) {
            Ok(suite) => valid += usize::from(!suite.tests[0].steps.is_empty()),
            Err(mistakes) => assert!(mistakes.lines().all(|line| line.starts_with("a.yaml:")), "{mistakes}"),
        }
    }
    assert!(valid > 20);
}
