//! The arithmetic and parsing that macOS and Windows need, apart from their calls so that it is tested everywhere.

#[cfg(target_os = "macos")]
pub use mac::*;
#[cfg(windows)]
pub use win::*;

#[cfg(any(test, windows))]
mod win {
    use crate::model::{Key, Point, Rect};

    /// A point as `SendInput` wants it: 0 to 65535 across all monitors. Windows rounds down, so this aims at the middle.
    pub fn normalised(point: Point, screen: Rect) -> Point {
        let along = |at: i32, start: i32, length: i32| {
            ((i64::from(at - start) * 65_536 + 32_768) / i64::from(length.max(1))) as i32
        };
        Point { x: along(point.x, screen.x, screen.width), y: along(point.y, screen.y, screen.height) }
    }

    /// The virtual key of one that types no character, and whether it is of the extended ones.
    pub fn virtual_key(key: Key) -> Option<(u16, bool)> {
        Some(match key {
            Key::Char(_) => return None,
            Key::Function(number) => (0x6f + u16::from(number), false),
            Key::Backspace => (0x08, false),
            Key::Tab => (0x09, false),
            Key::Enter => (0x0d, false),
            Key::Escape => (0x1b, false),
            Key::PageUp => (0x21, true),
            Key::PageDown => (0x22, true),
            Key::End => (0x23, true),
            Key::Home => (0x24, true),
            Key::Left => (0x25, true),
            Key::Up => (0x26, true),
            Key::Right => (0x27, true),
            Key::Down => (0x28, true),
            Key::Insert => (0x2d, true),
            Key::Delete => (0x2e, true),
        })
    }

    #[test]
    fn every_pixel_of_every_monitor_is_hit() {
        let screen = Rect::new(-3840, -200, 3840 + 2560 + 1920, 2160);
        for x in screen.x..screen.right() {
            let sent = normalised(Point { x, y: 0 }, screen).x;
            assert!(sent < 65_536 && (i64::from(sent) * i64::from(screen.width) / 65_536) as i32 + screen.x == x);
        }
        assert_eq!([Key::Function(1), Key::Function(24)].map(virtual_key), [Some((0x70, false)), Some((0x87, false))]);
    }
}

#[cfg(any(test, target_os = "macos"))]
mod mac {
    use super::super::node::Role;
    use crate::model::{Key, Size};

    pub fn role_of(role: &str, subrole: &str) -> Role {
        match (role, subrole) {
            (_, "AXSecureTextField") => Role::Password,
            // macOS supplies these for any window, which must not pass for a tree.
            (_, "AXCloseButton" | "AXMinimizeButton" | "AXZoomButton" | "AXFullScreenButton") => Role::Group,
            // A switch may call itself a button.
            (_, "AXSwitch") => Role::Checkbox,
            (_, "AXTabButton") => Role::Tab,
            ("AXButton" | "AXMenuButton" | "AXDisclosureTriangle", _) => Role::Button,
            ("AXLink", _) => Role::Link,
            ("AXCheckBox", _) => Role::Checkbox,
            ("AXRadioButton", _) => Role::Radio,
            ("AXMenuItem", _) => Role::MenuItem,
            ("AXTextField" | "AXTextArea", _) => Role::Textbox,
            ("AXComboBox" | "AXPopUpButton", _) => Role::Combobox,
            ("AXRow", _) => Role::Option,
            ("AXIncrementor", _) => Role::Spinbutton,
            ("AXSlider", _) => Role::Slider,
            ("AXStaticText" | "AXHeading", _) => Role::Text,
            ("AXImage", _) => Role::Image,
            _ => Role::Group,
        }
    }

    /// While a window is recorded, macOS lays a small window of the same app over its title bar's buttons.
    pub fn is_sharing_indicator(title: &str, size: Size) -> bool {
        title == "Window" && size.width <= 100 && size.height <= 30
    }

    #[test]
    fn a_switch_has_a_state_and_the_sharing_indicator_is_no_window() {
        let roles = [("AXButton", "AXSwitch"), ("AXCheckBox", "AXSwitch"), ("AXButton", "")];
        assert_eq!(roles.map(|(role, subrole)| role_of(role, subrole)), [Role::Checkbox, Role::Checkbox, Role::Button]);
        let windows = [("Window", 66, 20), ("Window", 480, 270), ("", 66, 20)];
        assert_eq!(windows.map(|(title, x, y)| is_sharing_indicator(title, Size::new(x, y))), [true, false, false]);
    }

    /// The code of a key that types no character. These do not depend on the layout.
    pub fn key_code(key: Key) -> Option<u16> {
        const FUNCTIONS: [u16; 20] =
            [122, 120, 99, 118, 96, 97, 98, 100, 101, 109, 103, 111, 105, 107, 113, 106, 64, 79, 80, 90];
        Some(match key {
            Key::Char(_) => return None,
            Key::Function(number) => *FUNCTIONS.get(usize::from(number).checked_sub(1)?)?,
            Key::Enter => 36,
            Key::Tab => 48,
            Key::Backspace => 51,
            Key::Escape => 53,
            Key::Insert => 114,
            Key::Home => 115,
            Key::PageUp => 116,
            Key::Delete => 117,
            Key::End => 119,
            Key::PageDown => 121,
            Key::Left => 123,
            Key::Right => 124,
            Key::Down => 125,
            Key::Up => 126,
        })
    }

    /// The key of a letter on an American keyboard, which shortcuts keep in layouts that have no Latin letters.
    pub fn latin_key(letter: char) -> Option<u16> {
        let by_code = "asdfhgzxcv bqweryt             ou ip lj k    nm";
        by_code.find(letter.to_ascii_lowercase()).filter(|_| letter.is_ascii_alphabetic()).map(|code| code as u16)
    }

    /// The app to which macOS most likely grants permissions for process `pid`: the outermost one that it descends from.
    /// `listing` is that of `ps -axo pid=,ppid=,comm=`.
    pub fn responsible_app(listing: &str, pid: u32) -> Option<&str> {
        let row = |pid: u32| {
            listing.lines().find_map(|line| {
                let (own, rest) = line.trim_start().split_once(' ')?;
                let (parent, program) = rest.trim_start().split_once(' ')?;
                (own.parse() == Ok(pid)).then_some((parent.parse::<u32>().ok()?, program))
            })
        };
        let line = std::iter::successors(row(pid), |&(parent, _)| row(parent)).take(64);
        line.filter_map(|(_, program)| program.split('/').find_map(|part| part.strip_suffix(".app"))).last()
    }

    #[test]
    fn the_outermost_app_is_the_responsible_one() {
        let listing = "    1     0 /sbin/launchd\n  500     1 /Applications/Visual Studio Code.app/Contents/MacOS/Electron\n  \
                       510   500 /Applications/Visual Studio Code.app/Contents/Frameworks/Code Helper.app/Contents/MacOS/Code Helper\n\
                       60000   510 /Library/Python.app/Contents/MacOS/Python\n60001 60000 afterimage\n 7 7 sshd";
        assert_eq!([60_001, 7, 9].map(|pid| responsible_app(listing, pid)), [Some("Visual Studio Code"), None, None]);
        assert_eq!(['a', 'Q', 'o', 'p', 'k', 'm'].map(latin_key), [0, 12, 31, 35, 40, 46].map(Some));
        assert_eq!(
            [Key::Function(1), Key::Function(12), Key::Function(21)].map(key_code),
            [Some(122), Some(111), None]
        );
    }
}
