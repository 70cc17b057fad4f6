//! Listing, finding and raising windows, with a window manager or without.

use std::collections::HashMap;

use x11rb::connection::Connection;
use x11rb::protocol::xproto::{
    AtomEnum, ChangeWindowAttributesAux, ClientMessageEvent, ConfigureWindowAux, ConnectionExt as _, EventMask,
    InputFocus, MapState, StackMode, WindowClass,
};

use super::super::window::{Kind, Window, WindowId};
use super::display::{Asked, Display};
use crate::model::{Point, Rect, Size};

/// The value of WM_STATE for a window that is minimised or on another workspace.
const ICONIC: u32 = 3;
/// No toolkit nests its windows deeper.
const DEEPEST: usize = 32;

fn bytes(display: &Display, window: u32, property: impl Into<u32>) -> Asked<x11rb::protocol::xproto::GetPropertyReply> {
    Ok(display.x.get_property(false, window, property, AtomEnum::ANY, 0, 4096)?.reply()?)
}

pub fn numbers(display: &Display, window: u32, property: impl Into<u32>) -> Asked<Vec<u32>> {
    Ok(bytes(display, window, property)?.value32().into_iter().flatten().collect())
}

pub fn text(display: &Display, window: u32, property: impl Into<u32>) -> Asked<String> {
    let bytes = bytes(display, window, property)?.value;
    Ok(String::from_utf8(bytes).unwrap_or_else(|latin| latin.as_bytes().iter().copied().map(char::from).collect()))
}

pub fn place(display: &Display, window: u32) -> Asked<Rect> {
    let (size, origin) =
        (display.x.get_geometry(window)?, display.x.translate_coordinates(window, display.root, 0, 0)?);
    let (size, origin) = (size.reply()?, origin.reply()?);
    Ok(Rect::new(origin.dst_x.into(), origin.dst_y.into(), size.width.into(), size.height.into()))
}

/// A window and its parents, up to the one just below the root.
fn lineage(display: &Display, window: u32) -> impl Iterator<Item = u32> {
    let parent = |&window: &u32| Some(display.x.query_tree(window).ok()?.reply().ok()?.parent);
    std::iter::successors(Some(window), parent)
        .take_while(|&window| window != display.root && window != 0)
        .take(DEEPEST)
}

pub fn list(display: &Display) -> Asked<Vec<Window>> {
    let managed = numbers(display, display.root, display.atoms._NET_CLIENT_LIST)?;
    let clients: HashMap<u32, u32> =
        managed.into_iter().filter_map(|client| Some((lineage(display, client).last()?, client))).collect();
    let tops = display.x.query_tree(display.root)?.reply()?.children;
    let looks =
        tops.iter().rev().map(|&top| Ok((top, display.x.get_window_attributes(top)?))).collect::<Asked<Vec<_>>>()?;
    let mut windows = Vec::new();
    // A window may go while it is asked about.
    for (top, looks) in looks.into_iter().filter_map(|(top, looks)| Some((top, looks.reply().ok()?))) {
        let is_shown = looks.map_state == MapState::VIEWABLE && looks.class == WindowClass::INPUT_OUTPUT;
        let (id, is_popup) = match clients.get(&top) {
            // Sway lists menus too.
            Some(&client) => (client, client == top && looks.override_redirect),
            None if !is_shown => continue,
            None => match client_in(display, top, 3) {
                Some(client) => (client, false),
                None => (top, looks.override_redirect),
            },
        };
        windows.extend(describe(display, id, is_popup, is_shown).ok().flatten());
    }
    // If the connection broke meanwhile, the list only seems short.
    display.x.get_input_focus()?.reply()?;
    Ok(windows)
}

/// The app's window within a frame that no list names: a window manager adds it to the list a moment later.
fn client_in(display: &Display, window: u32, depth: u8) -> Option<u32> {
    if !numbers(display, window, display.atoms.WM_STATE).ok()?.is_empty() {
        return Some(window);
    }
    let children = display.x.query_tree(window).ok()?.reply().ok()?.children;
    children.into_iter().rev().take(40).find_map(|child| client_in(display, child, depth.checked_sub(1)?))
}

fn describe(display: &Display, id: u32, is_popup: bool, is_shown: bool) -> Asked<Option<Window>> {
    let atoms = &display.atoms;
    // From now on its changes of title and size are told.
    let mask = EventMask::STRUCTURE_NOTIFY | EventMask::PROPERTY_CHANGE;
    display.x.change_window_attributes(id, &ChangeWindowAttributesAux::new().event_mask(mask))?.ignore_error();
    let is_hidden = !is_shown || display.x.get_window_attributes(id)?.reply()?.map_state != MapState::VIEWABLE;
    let types = numbers(display, id, atoms._NET_WM_WINDOW_TYPE)?;
    let is_any = |wanted: &[u32]| types.iter().any(|own| wanted.contains(own));
    // One that is neither shown nor minimised is on its way in or out.
    if is_hidden
        && numbers(display, id, atoms.WM_STATE)?.first() != Some(&ICONIC)
        && numbers(display, id, atoms._NET_WM_DESKTOP)? == numbers(display, display.root, atoms._NET_CURRENT_DESKTOP)?
        || is_any(&[atoms._NET_WM_WINDOW_TYPE_DESKTOP, atoms._NET_WM_WINDOW_TYPE_DOCK])
    {
        return Ok(None);
    }
    let owner = numbers(display, id, AtomEnum::WM_TRANSIENT_FOR)?.first().copied().filter(|&owner| owner != 0);
    let menus = [
        atoms._NET_WM_WINDOW_TYPE_POPUP_MENU,
        atoms._NET_WM_WINDOW_TYPE_DROPDOWN_MENU,
        atoms._NET_WM_WINDOW_TYPE_COMBO,
        // Chromium's and Electron's.
        atoms._NET_WM_WINDOW_TYPE_MENU,
    ];
    let kind = match () {
        () if is_popup && is_any(&menus) => Kind::Menu,
        () if is_any(&[atoms._NET_WM_WINDOW_TYPE_TOOLTIP]) => Kind::Tooltip,
        () if is_popup || is_any(&[atoms._NET_WM_WINDOW_TYPE_NOTIFICATION]) => Kind::Popup,
        () if owner.is_some() || is_any(&[atoms._NET_WM_WINDOW_TYPE_DIALOG]) => Kind::Dialog,
        () => Kind::Main,
    };
    let title = Some(text(display, id, atoms._NET_WM_NAME)?).filter(|title| !title.is_empty());
    let pid = numbers(display, id, atoms._NET_WM_PID)?.first().copied();
    let program = pid.and_then(|pid| std::fs::read_link(format!("/proc/{pid}/exe")).ok());
    let program = program.and_then(|path| Some(path.file_name()?.to_string_lossy().into_owned()));
    let class = text(display, id, AtomEnum::WM_CLASS)?;
    let app = class.rsplit('\0').filter(|name| !name.is_empty()).map(|name| name.trim_end_matches(".exe").to_owned());
    Ok(Some(Window {
        id: id.into(),
        title: title.map_or_else(|| text(display, id, AtomEnum::WM_NAME), Ok)?,
        app: app.chain(program).collect(),
        pid,
        // The upper bits of an id are those of the connection that made it.
        maker: (id & !display.x.setup().resource_id_mask).into(),
        owner: owner.map(Into::into),
        kind,
        rect: place(display, id)?,
        is_hidden,
    }))
}

pub fn window_at(display: &Display, point: Point, windows: &[Window]) -> Asked<Option<WindowId>> {
    let mut window = display.root;
    for _ in 0..DEEPEST {
        window = display.x.translate_coordinates(display.root, window, point.x as i16, point.y as i16)?.reply()?.child;
        if window == 0 || windows.iter().any(|known| known.id == WindowId::from(window)) {
            break;
        }
    }
    Ok(Some(window.into()).filter(|_| window != 0))
}

pub fn focused(display: &Display, windows: &[Window]) -> Asked<Option<WindowId>> {
    let focus = display.x.get_input_focus()?.reply()?.focus;
    // Keys may follow the pointer, but toolkits then do not always take them.
    let mut lineage =
        lineage(display, focus).filter(|_| focus > u32::from(InputFocus::POINTER_ROOT)).map(WindowId::from);
    Ok(lineage.find(|&id| windows.iter().any(|known| known.id == id)))
}

pub fn raise(display: &Display, window: u32) -> Asked<()> {
    let has_manager = display
        .x
        .get_window_attributes(display.root)?
        .reply()?
        .all_event_masks
        .contains(EventMask::SUBSTRUCTURE_REDIRECT);
    let ask = |property: u32, data: [u32; 5]| {
        let mask = EventMask::SUBSTRUCTURE_REDIRECT | EventMask::SUBSTRUCTURE_NOTIFY;
        display.x.send_event(false, display.root, mask, ClientMessageEvent::new(32, window, property, data))
    };
    if has_manager && !numbers(display, display.root, display.atoms._NET_CLIENT_LIST)?.is_empty() {
        if let Some(&desktop) =
            numbers(display, window, display.atoms._NET_WM_DESKTOP)?.first().filter(|&&desktop| desktop != u32::MAX)
        {
            ask(display.atoms._NET_CURRENT_DESKTOP, [desktop, 0, 0, 0, 0])?;
        }
        // Source 2 is a pager, which window managers obey.
        ask(display.atoms._NET_ACTIVE_WINDOW, [2, 0, 0, 0, 0])?;
    } else {
        display.x.map_window(window)?;
        display.x.configure_window(window, &ConfigureWindowAux::new().stack_mode(StackMode::ABOVE))?;
        display.x.set_input_focus(InputFocus::POINTER_ROOT, window, x11rb::CURRENT_TIME)?.ignore_error();
    }
    Ok(display.x.flush()?)
}

pub fn resize(display: &Display, window: u32, size: Size) -> Asked<()> {
    super::display::done(
        &display.x,
        display.x.configure_window(window, &ConfigureWindowAux::new().width(size.width).height(size.height))?,
    )
}
