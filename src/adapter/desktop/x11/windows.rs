//! Listing, finding and raising windows, with a window manager or without.

use std::collections::HashMap;

use x11rb::connection::Connection;
use x11rb::protocol::xproto::{
    AtomEnum, ChangeWindowAttributesAux, ClientMessageEvent, ConfigureWindowAux, ConnectionExt as _, EventMask,
    InputFocus, MapState, StackMode, WindowClass,
};

use super::super::platform::{Kind, Window, WindowId};
use super::{Asked, Display};
use crate::model::{Point, Rect, Size};

/// The value of WM_STATE for a window that is minimised or on another workspace.
const ICONIC: u32 = 3;
/// No toolkit nests its windows deeper.
const DEEPEST: usize = 32;

impl Display {
    fn bytes(&self, window: u32, property: impl Into<u32>) -> Asked<x11rb::protocol::xproto::GetPropertyReply> {
        Ok(self.x.get_property(false, window, property, AtomEnum::ANY, 0, 4096)?.reply()?)
    }

    pub fn numbers(&self, window: u32, property: impl Into<u32>) -> Asked<Vec<u32>> {
        Ok(self.bytes(window, property)?.value32().into_iter().flatten().collect())
    }

    pub fn text(&self, window: u32, property: impl Into<u32>) -> Asked<String> {
        let bytes = self.bytes(window, property)?.value;
        Ok(String::from_utf8(bytes).unwrap_or_else(|latin| latin.as_bytes().iter().copied().map(char::from).collect()))
    }

    pub fn place(&self, window: u32) -> Asked<Rect> {
        let (size, origin) = (self.x.get_geometry(window)?, self.x.translate_coordinates(window, self.root, 0, 0)?);
        let (size, origin) = (size.reply()?, origin.reply()?);
        Ok(Rect::new(origin.dst_x.into(), origin.dst_y.into(), size.width.into(), size.height.into()))
    }

    /// A window and its parents, up to the one just below the root.
    fn lineage(&self, window: u32) -> impl Iterator<Item = u32> {
        let parent = |&window: &u32| Some(self.x.query_tree(window).ok()?.reply().ok()?.parent);
        std::iter::successors(Some(window), parent)
            .take_while(|&window| window != self.root && window != 0)
            .take(DEEPEST)
    }

    pub fn windows(&self) -> Asked<Vec<Window>> {
        let managed = self.numbers(self.root, self.atoms._NET_CLIENT_LIST)?;
        let clients: HashMap<u32, u32> =
            managed.into_iter().filter_map(|client| Some((self.lineage(client).last()?, client))).collect();
        let tops = self.x.query_tree(self.root)?.reply()?.children;
        let looks =
            tops.iter().rev().map(|&top| Ok((top, self.x.get_window_attributes(top)?))).collect::<Asked<Vec<_>>>()?;
        let mut windows = Vec::new();
        // A window may go while it is asked about.
        for (top, looks) in looks.into_iter().filter_map(|(top, looks)| Some((top, looks.reply().ok()?))) {
            let is_shown = looks.map_state == MapState::VIEWABLE && looks.class == WindowClass::INPUT_OUTPUT;
            let (id, is_popup) = match clients.get(&top) {
                Some(&client) => (client, false),
                None if !is_shown => continue,
                None => match self.client_in(top, 3) {
                    Some(client) => (client, false),
                    None => (top, looks.override_redirect),
                },
            };
            windows.extend(self.describe(id, is_popup, is_shown).ok().flatten());
        }
        // If the connection broke meanwhile, the list only seems short.
        self.x.get_input_focus()?.reply()?;
        Ok(windows)
    }

    /// The app's window within a frame that no list names: a window manager adds it to the list a moment later.
    fn client_in(&self, window: u32, depth: u8) -> Option<u32> {
        if !self.numbers(window, self.atoms.WM_STATE).ok()?.is_empty() {
            return Some(window);
        }
        let children = self.x.query_tree(window).ok()?.reply().ok()?.children;
        children.into_iter().rev().take(40).find_map(|child| self.client_in(child, depth.checked_sub(1)?))
    }

    fn describe(&self, id: u32, is_popup: bool, is_shown: bool) -> Asked<Option<Window>> {
        let atoms = &self.atoms;
        // From now on its changes of title and size are told.
        let mask = EventMask::STRUCTURE_NOTIFY | EventMask::PROPERTY_CHANGE;
        self.x.change_window_attributes(id, &ChangeWindowAttributesAux::new().event_mask(mask))?.ignore_error();
        let is_hidden = !is_shown || self.x.get_window_attributes(id)?.reply()?.map_state != MapState::VIEWABLE;
        let types = self.numbers(id, atoms._NET_WM_WINDOW_TYPE)?;
        let is_any = |wanted: &[u32]| types.iter().any(|own| wanted.contains(own));
        // One that is neither shown nor minimised is on its way in or out.
        if is_hidden
            && self.numbers(id, atoms.WM_STATE)?.first() != Some(&ICONIC)
            && self.numbers(id, atoms._NET_WM_DESKTOP)? == self.numbers(self.root, atoms._NET_CURRENT_DESKTOP)?
            || is_any(&[atoms._NET_WM_WINDOW_TYPE_DESKTOP, atoms._NET_WM_WINDOW_TYPE_DOCK])
        {
            return Ok(None);
        }
        let owner = self.numbers(id, AtomEnum::WM_TRANSIENT_FOR)?.first().copied().filter(|&owner| owner != 0);
        let menus = [
            atoms._NET_WM_WINDOW_TYPE_POPUP_MENU,
            atoms._NET_WM_WINDOW_TYPE_DROPDOWN_MENU,
            atoms._NET_WM_WINDOW_TYPE_COMBO,
        ];
        let kind = match () {
            () if is_popup && is_any(&menus) => Kind::Menu,
            () if is_any(&[atoms._NET_WM_WINDOW_TYPE_TOOLTIP]) => Kind::Tooltip,
            () if is_popup || is_any(&[atoms._NET_WM_WINDOW_TYPE_NOTIFICATION]) => Kind::Popup,
            () if owner.is_some() || is_any(&[atoms._NET_WM_WINDOW_TYPE_DIALOG]) => Kind::Dialog,
            () => Kind::Main,
        };
        let title = Some(self.text(id, atoms._NET_WM_NAME)?).filter(|title| !title.is_empty());
        let pid = self.numbers(id, atoms._NET_WM_PID)?.first().copied();
        let program = pid.and_then(|pid| std::fs::read_link(format!("/proc/{pid}/exe")).ok());
        let program = program.and_then(|path| Some(path.file_name()?.to_string_lossy().into_owned()));
        let class = self.text(id, AtomEnum::WM_CLASS)?;
        let app =
            class.rsplit('\0').filter(|name| !name.is_empty()).map(|name| name.trim_end_matches(".exe").to_owned());
        Ok(Some(Window {
            id: id.into(),
            title: title.map_or_else(|| self.text(id, AtomEnum::WM_NAME), Ok)?,
            app: app.chain(program).collect(),
            pid,
            // The upper bits of an id are those of the connection that made it.
            maker: (id & !self.x.setup().resource_id_mask).into(),
            owner: owner.map(Into::into),
            kind,
            rect: self.place(id)?,
            is_hidden,
        }))
    }

    pub fn window_at(&self, point: Point, windows: &[Window]) -> Asked<Option<WindowId>> {
        let mut window = self.root;
        for _ in 0..DEEPEST {
            window = self.x.translate_coordinates(self.root, window, point.x as i16, point.y as i16)?.reply()?.child;
            if window == 0 || windows.iter().any(|known| known.id == WindowId::from(window)) {
                break;
            }
        }
        Ok(Some(window.into()).filter(|_| window != 0))
    }

    pub fn focused(&self, windows: &[Window]) -> Asked<Option<WindowId>> {
        let focus = self.x.get_input_focus()?.reply()?.focus;
        // Keys may follow the pointer, but toolkits then do not always take them.
        let mut lineage =
            self.lineage(focus).filter(|_| focus > u32::from(InputFocus::POINTER_ROOT)).map(WindowId::from);
        Ok(lineage.find(|&id| windows.iter().any(|known| known.id == id)))
    }

    pub fn raise(&self, window: u32) -> Asked<()> {
        let has_manager = self
            .x
            .get_window_attributes(self.root)?
            .reply()?
            .all_event_masks
            .contains(EventMask::SUBSTRUCTURE_REDIRECT);
        let ask = |property: u32, data: [u32; 5]| {
            let mask = EventMask::SUBSTRUCTURE_REDIRECT | EventMask::SUBSTRUCTURE_NOTIFY;
            self.x.send_event(false, self.root, mask, ClientMessageEvent::new(32, window, property, data))
        };
        if has_manager && !self.numbers(self.root, self.atoms._NET_CLIENT_LIST)?.is_empty() {
            if let Some(&desktop) =
                self.numbers(window, self.atoms._NET_WM_DESKTOP)?.first().filter(|&&desktop| desktop != u32::MAX)
            {
                ask(self.atoms._NET_CURRENT_DESKTOP, [desktop, 0, 0, 0, 0])?;
            }
            // Source 2 is a pager, which window managers obey.
            ask(self.atoms._NET_ACTIVE_WINDOW, [2, 0, 0, 0, 0])?;
        } else {
            self.x.map_window(window)?;
            self.x.configure_window(window, &ConfigureWindowAux::new().stack_mode(StackMode::ABOVE))?;
            self.x.set_input_focus(InputFocus::POINTER_ROOT, window, x11rb::CURRENT_TIME)?.ignore_error();
        }
        Ok(self.x.flush()?)
    }

    pub fn resize(&self, window: u32, size: Size) -> Asked<()> {
        super::done(
            &self.x,
            self.x.configure_window(window, &ConfigureWindowAux::new().width(size.width).height(size.height))?,
        )
    }
}
