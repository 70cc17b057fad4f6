use std::path::Path;

use base64::prelude::{BASE64_STANDARD, BASE64_URL_SAFE, Engine};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::json;

use super::redactor::MASK;
use super::*;
use crate::model::text::{clean, jumbles};

fn knowing(secret: &str, earlier: &[&str]) -> Redactor {
    let mut redactor = Redactor::default();
    redactor.learn(secret, Certainty::Given, earlier.iter().copied());
    redactor
}

/// In each text, what stands between `«` and `»` is to be masked.
#[track_caller]
fn check(redactor: &Redactor, author: Author, texts: &[&str]) {
    for text in texts {
        let parts = text.split(['«', '»']).enumerate();
        let expected: String = parts.map(|(index, part)| if index % 2 == 0 { part } else { MASK }).collect();
        assert_eq!(redactor.mask(&text.replace(['«', '»'], ""), author), expected);
    }
}

#[test]
fn a_secret_is_masked_however_it_is_escaped() {
    let texts = [
        r#"sent «a/b"c é&<😀z»."#,
        r#"{"pw":"«a\/b\"c \u00e9&<\ud83d\ude00z»"}"#,
        r#""{\"pw\":\"«a/b\\\"c é&<😀z»\"}""#,
        r#"b'«a/b"c \xc3\xa9&<\xf0\x9f\x98\x80z»'"#,
        "?pw=«a%2Fb%22c+%C3%A9%26%3C%F0%9F%98%80z»&next",
        "?pw=«a/b%22c%20%c3%a9%26%3c%f0%9f%98%80z»",
        "«a&#x2f;b&quot;c &#233;&amp;&lt;😀z»",
        "«a/b\"c  \u{200b}é&<😀z»",
    ];
    check(&knowing("a/b\"c é&<😀z", &[]), Author::Other, &texts);
}

#[test]
fn random_secrets_are_masked_in_every_form() {
    let parts =
        ["a", "Z", "7", "41", "n", "%", "\\", "\"", "'", "&", "amp;", "<", " ", "+", "/", "é", "語", "😀", "u00"];
    let quoted = |text: &str| json!(text).to_string();
    let percent = |text: &str| utf8_percent_encode(text, NON_ALPHANUMERIC).to_string();
    for middle in jumbles(&parts).take(1500) {
        let secret = format!("Qx{middle}Wy");
        let forms = [
            secret.clone(),
            clean(&secret),
            quoted(&secret),
            quoted(&quoted(&secret)),
            format!("{secret:?}"),
            percent(&secret),
            percent(&quoted(&secret)),
            url::form_urlencoded::byte_serialize(secret.as_bytes()).collect(),
            secret.replace('&', "&amp;").replace('<', "&lt;").replace('\'', "&#39;"),
        ];
        let redactor = knowing(&secret, &[]);
        for form in forms {
            let masked = redactor.mask(&format!("before {form} after"), Author::Us);
            assert!(!masked.contains("Qx") && !masked.contains("Wy"), "{secret:?} as {form:?} gave {masked:?}");
            assert!(masked.starts_with("before ") && masked.ends_with(" after"), "{masked:?}");
            assert_eq!(redactor.mask(&masked, Author::Us), masked);
        }
    }
}

#[test]
fn base64_is_masked_at_any_offset() {
    let redactor = knowing("hunter2?>>", &[]);
    for user in ["", "a:", "me:", "ada:"] {
        for engine in [BASE64_STANDARD, BASE64_URL_SAFE] {
            let masked = redactor.mask(&engine.encode(format!("{user}hunter2?>>")), Author::Other);
            assert!(masked.contains(MASK) && masked.chars().count() <= 12, "{masked}");
        }
    }
}

#[test]
fn a_wrapped_secret_keeps_its_rows() {
    let redactor = knowing("hunter2", &[]);
    assert_eq!(redactor.mask("| pw hun\n| ter2 ok", Author::Us), "| pw •••\n|  ok");
    assert_eq!(redactor.mask("│ hun │\n│ ter2 │", Author::Other), "│ •••\n │");
    check(&knowing("test", &[]), Author::Other, &["date stamp", "a «test»"]);
}

#[test]
fn what_a_cut_or_a_keystroke_leaves_is_masked() {
    let texts = ["x«Tr0ub»…", "typed «Tr0u»", "«Tr0ub4» is weak", "«Tr0»", "…«4dor&3» ok", "Tr0uble", "a Tr0 b"];
    check(&knowing("Tr0ub4dor&3", &[]), Author::Other, &texts);
    check(&knowing("Welcome123", &[]), Author::Other, &["Welcome back", "«Welcome1»"]);
    check(&knowing("123", &[]), Author::Other, &["PIN «123».", "Order 41235"]);
    let key: String = (100..160).map(|number| number.to_string()).collect();
    assert!(knowing(&key, &[]).mask(&key[50..140], Author::Other).chars().count() < 16);
}

#[test]
fn text_that_was_on_screen_before_stays() {
    let earlier = ["Forgot password?", "Summer sale"];
    check(&knowing("password123", &earlier), Author::Other, &["Forgot password?", "Wrong password", "«password123»"]);
    check(&knowing("password", &earlier), Author::Other, &["a \"Forgot password?\" link", "You sent «password»"]);
    check(&knowing("Summer24", &earlier), Author::Other, &["Summer sale", "«Summer2»"]);
    check(&knowing("admin", &["admin"]), Author::Other, &["admin", "link \"admin\"", "pw=«admin»"]);
}

#[test]
fn the_echo_of_earlier_keystrokes_is_not_public() {
    let (mut redactor, mut screen) = (Redactor::default(), vec!["Forgot password?".to_owned()]);
    for length in 1..="password-x7".len() {
        redactor.learn(&"password-x7"[..length], Certainty::Seen, screen.iter().map(String::as_str));
        screen.push(format!("Got {}", &"password-x7"[..length]));
    }
    check(&redactor, Author::Other, &["Forgot password?", "Got «password-x»", "Got «password-x7»"]);
}

#[test]
fn credentials_in_urls_need_no_telling() {
    let texts = [
        "see http://«me:s3cret»@localhost/a@b and redis://«:p@ss»@db:6379",
        "postgres://«me:a/b#c\"d»@db/x",
        "https://«ghp_0123456789»@github.com ssh://git@github.com",
        r#"{"url":"amqp:\/\/«me:s3cret»@mq"}"#,
        "?next=http%3A%2F%2F«me%3As3cret»%40host",
        "http://«me:s3c»…",
        "http://localhost:3000/@vite/client http://[::1]:80/@fs http://localhost:30…",
        r#"{"a":"http://host:80","b":"me@example.com"} http://host:80,me@example.com"#,
        "file:///home/me@work/a.html file://C:/me@work http://localhost:3000\nme@host:~$",
    ];
    check(&Redactor::default(), Author::Us, &texts);
}

#[test]
fn credentials_that_were_seen_whole_are_known_in_pieces() {
    let mut redactor = Redactor::default();
    redactor.learn_urls("http://me:s3cret@localhost postgres://postgres:postgres@db");
    check(&redactor, Author::Other, &["password «s3cret»", "Basic «bWU6czNjcmV0»", "postgres is up"]);
    assert_eq!(redactor.mask("http://me:s3\ncret@localhost", Author::Other), "http://•••\n@localhost");
}

#[test]
fn our_words_ids_and_paths_stay_in_our_messages() {
    check(&knowing("fail", &[]), Author::Us, &["1 failed", "«fail»safe"]);
    check(&knowing("fail", &[]), Author::Other, &["You sent «fail»"]);
    check(&knowing("1234", &[]), Author::Us, &["frame f1234", "PIN «1234»"]);
    let mut redactor = knowing("alice", &[]);
    redactor.keep_paths_in(Path::new("/home/alice/shop"));
    check(&redactor, Author::Us, &["Report: /home/alice/shop/reports/alice.html for «alice»"]);
    check(&redactor, Author::Other, &["/home/alice/shop/«alice»"]);
}

#[test]
fn json_keeps_its_structure() {
    let mut value = json!({ "fail": true, "status": "fail", "path": "/fail/1.png", "new": [{ "field": "a fail" }] });
    super::documents::mask_json(&knowing("fail", &[]), &mut value);
    assert_eq!(value, json!({ "fail": true, "status": "fail", "path": "/fail/1.png", "new": [{ "field": "a •••" }] }));
}

#[test]
fn markup_keeps_its_structure() {
    let page = r#"<flex class="flex" alt="a X"><style>a > b { display: flex }</style><img src="data:image/png;base64,flex">X</flex>"#;
    assert_eq!(
        super::documents::mask_markup(&knowing("flex", &[]), &page.replace('X', "flex"), Author::Us),
        page.replace('X', MASK)
    );
    assert_eq!(super::documents::mask_markup(&knowing(";abc", &[]), "<a>&lt;abc</a>", Author::Us), "<a>•••</a>");
    assert_eq!(
        super::documents::mask_markup(&knowing("html", &[]), "<html>Got html</html>", Author::Other),
        "<html>Got •••</html>"
    );
}

#[test]
fn any_text_can_be_masked() {
    let parts =
        ["<", ">", "\"", "<style", "&#", "x", ";", "%", "c3", "\\", "u", "d83d", "é", "://", ":", "@", "…", "\n", "|"];
    let mut texts = jumbles(&parts);
    for _ in 0..300 {
        let (secret, earlier) = (texts.next().unwrap(), texts.next().unwrap());
        let redactor = knowing(&secret, &[&earlier]);
        for text in texts.by_ref().take(20).map(|text| format!("{text}{secret}{text}")) {
            assert_eq!(redactor.mask(&text, Author::Us).matches('\n').count(), text.matches('\n').count());
            assert!(
                super::documents::mask_markup(&redactor, &text, Author::Other).matches('<').count()
                    <= text.matches('<').count()
            );
        }
    }
}

#[test]
fn a_flood_of_urls_does_not_push_a_password_out() {
    let mut redactor = knowing("hunter2", &[]);
    (0..2000).for_each(|number| redactor.learn_urls(&format!("http://me:key-{number}-x@host")));
    check(&redactor, Author::Other, &["«hunter2»", "«key-1999-x»", "key-0-x"]);
}

#[test]
fn a_possible_secret_can_be_released_until_it_is_confirmed() {
    let mut redactor = Redactor::default();
    ["make all", "hunter2"].into_iter().for_each(|text| redactor.learn(text, Certainty::Possible, []));
    check(&redactor, Author::Other, &["«make all»"]);
    redactor.learn("hunter2", Certainty::Given, []);
    ["make all", "hunter2"].into_iter().for_each(|text| redactor.release(text));
    check(&redactor, Author::Other, &["make all", "«hunter2»"]);
}

#[test]
fn a_variable_is_a_secret_by_its_name() {
    let mut redactor = Redactor::default();
    let variables =
        [("PGPASSWORD", "hunter2"), ("API_KEY", "sk-12345"), ("PASSWORD_FILE", "/run/pw"), ("USE_TOKEN", "false")];
    variables.into_iter().for_each(|(name, value)| redactor.learn_variable(name, value));
    check(&redactor, Author::Other, &["«hunter2» «sk-12345» /run/pw false"]);
}

#[test]
fn a_secret_that_ocr_has_misread_is_known() {
    let mut redactor = Redactor::default();
    redactor.learn("Tr0ub4dor-3", Certainty::Given, []);
    assert_eq!(redactor.misread_in("Password: TrOub4dor-3 Troubles Tr0ub4dor-3"), ["TrOub4dor-3"]);
}
