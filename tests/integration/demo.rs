//! `afterimage demo`.

use std::process::Command;

use crate::harness::share_of;

#[test]
fn the_demo_catches_what_its_screenshot_misses_with_or_without_a_browser() {
    for (browser, pictures) in
        [(None, &["terminal.png", "page.png"][..]), (Some("/no/such/browser"), &["terminal.png"])]
    {
        let project = tempfile::tempdir().unwrap();
        let mut command = Command::new(env!("CARGO_BIN_EXE_afterimage"));
        let output = command
            .arg("demo")
            .env("CLAUDE_PROJECT_DIR", project.path())
            .envs(browser.map(|path| ("AFTERIMAGE_BROWSER", path)))
            .output()
            .unwrap();
        let printed = String::from_utf8(output.stdout).unwrap();
        assert!(output.status.success() && printed.contains("│  │   Not saved: the disk is full"), "{printed}");
        assert_eq!(printed.matches("\nSaved ").count(), pictures.len(), "{printed}");
        for name in pictures {
            let sheet = image::open(project.path().join(".afterimage/demos/d1").join(name)).unwrap();
            let half = |left: u32| sheet.crop_imm(left, 0, sheet.width() / 2, sheet.height()).into_rgb8();
            let is_red = [0, sheet.width() / 2].map(|left| share_of(&half(left), [0xc9, 0x2c, 0x2c], 1000) > 1.0);
            assert_eq!(is_red, [false, true], "{name}");
        }
    }
}
