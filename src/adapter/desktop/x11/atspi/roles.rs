//! AT-SPI's roles, by number: toolkits differ in their names.

use super::super::super::node::Role;

const CHECK_BOX: u32 = 7;
const CHECK_MENU_ITEM: u32 = 8;
const COLUMN_HEADER: u32 = 10;
const COMBO_BOX: u32 = 11;
const FILLER: u32 = 20;
const ICON: u32 = 26;
const IMAGE: u32 = 27;
const LABEL: u32 = 29;
const LIST: u32 = 31;
const LIST_ITEM: u32 = 32;
const MENU: u32 = 33;
const MENU_BAR: u32 = 34;
const MENU_ITEM: u32 = 35;
const PAGE_TAB: u32 = 37;
const PASSWORD_TEXT: u32 = 40;
const POPUP_MENU: u32 = 41;
const PROGRESS_BAR: u32 = 42;
const PUSH_BUTTON: u32 = 43;
const RADIO_BUTTON: u32 = 44;
const RADIO_MENU_ITEM: u32 = 45;
const ROW_HEADER: u32 = 47;
const SCROLL_PANE: u32 = 49;
const SLIDER: u32 = 51;
const SPIN_BUTTON: u32 = 52;
const STATUS_BAR: u32 = 54;
const TABLE: u32 = 55;
const TABLE_CELL: u32 = 56;
const TABLE_COLUMN_HEADER: u32 = 57;
const TABLE_ROW_HEADER: u32 = 58;
const TERMINAL: u32 = 60;
const TEXT: u32 = 61;
const TOGGLE_BUTTON: u32 = 62;
const TOOL_TIP: u32 = 64;
const TREE: u32 = 65;
const TREE_TABLE: u32 = 66;
const VIEWPORT: u32 = 68;
const PARAGRAPH: u32 = 73;
const ENTRY: u32 = 79;
const CAPTION: u32 = 81;
const HEADING: u32 = 83;
const LINK: u32 = 88;
const TREE_ITEM: u32 = 91;
const DOCUMENT_WEB: u32 = 95;
const LIST_BOX: u32 = 98;
const STATIC: u32 = 116;
const PUSH_BUTTON_MENU: u32 = 129;
const SWITCH: u32 = 130;

pub fn of(number: u32) -> Role {
    match number {
        PUSH_BUTTON | TOGGLE_BUTTON | PUSH_BUTTON_MENU | COLUMN_HEADER | TABLE_COLUMN_HEADER => Role::Button,
        LINK => Role::Link,
        CHECK_BOX | SWITCH => Role::Checkbox,
        RADIO_BUTTON => Role::Radio,
        PAGE_TAB => Role::Tab,
        MENU | MENU_ITEM | CHECK_MENU_ITEM | RADIO_MENU_ITEM => Role::MenuItem,
        LIST_ITEM | TREE_ITEM | TABLE_CELL => Role::Option,
        TEXT | ENTRY | TERMINAL => Role::Textbox,
        PASSWORD_TEXT => Role::Password,
        COMBO_BOX => Role::Combobox,
        SLIDER => Role::Slider,
        SPIN_BUTTON => Role::Spinbutton,
        LABEL | STATIC | HEADING | PARAGRAPH | CAPTION | STATUS_BAR | TOOL_TIP | PROGRESS_BAR | ROW_HEADER
        | TABLE_ROW_HEADER => Role::Text,
        IMAGE | ICON => Role::Image,
        _ => Role::Group,
    }
}

pub fn is_web_page(number: u32) -> bool {
    number == DOCUMENT_WEB
}

/// Whether its children may lie outside all that it lies in.
pub fn opens_outside(number: u32) -> bool {
    matches!(number, MENU | MENU_BAR | MENU_ITEM | POPUP_MENU | COMBO_BOX)
}

/// Whether it shows its children only within itself.
pub fn clips(number: u32) -> bool {
    matches!(number, SCROLL_PANE | VIEWPORT | FILLER | TABLE | LIST | LIST_BOX | TREE | TREE_TABLE | DOCUMENT_WEB)
}
