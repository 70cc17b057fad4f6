//! The accessibility API: elements, and raising and sizing other apps' windows.

use std::ptr::NonNull;
use std::sync::Once;

use objc2_application_services::{
    AXError, AXIsProcessTrusted, AXIsProcessTrustedWithOptions, AXUIElement, AXValue, AXValueType,
    kAXTrustedCheckOptionPrompt,
};
use objc2_core_foundation::{
    CFArray, CFBoolean, CFDictionary, CFHash, CFNumber, CFRetained, CFString, CFType, CGPoint, CGRect, CGSize,
    ConcreteType,
};

use super::super::conversions::role_of;
use super::super::elements::no_tree;
use super::super::node::{Node, Role};
use super::super::platform::{app_hangs, takes_no_focus};
use super::super::window::{Kind, Window};
use crate::model::{Error, Moment, Point, Rect, Result, Size, ms};

const MAX_NODES: usize = 4000;

#[derive(Clone)]
struct Element(CFRetained<AXUIElement>);

/// Without the permission it raises the system's prompt, once. Only that names the program that needs it for sure.
pub fn require_trust() -> Result<()> {
    static PROMPT: Once = Once::new();
    // SAFETY: the key is the system's constant, and its value is a boolean, as documented.
    let prompt = || unsafe {
        let options = CFDictionary::from_slices(&[kAXTrustedCheckOptionPrompt], &[CFBoolean::new(true)]);
        AXIsProcessTrustedWithOptions(Some(options.as_opaque()));
    };
    check_trusted().inspect_err(|_| PROMPT.call_once(prompt))
}

pub fn check_trusted() -> Result<()> {
    // SAFETY: it takes no argument.
    if unsafe { AXIsProcessTrusted() } { Ok(()) } else { Err(super::basics::permission("Accessibility")) }
}

/// Takes over the object that `copy` writes to its argument.
fn copied<T: objc2_core_foundation::Type>(copy: impl FnOnce(NonNull<*const T>) -> AXError) -> Option<CFRetained<T>> {
    let mut object: *const T = std::ptr::null();
    let is_done = copy(NonNull::from(&mut object)) == AXError::Success;
    // SAFETY: a Copy function hands over one reference.
    NonNull::new(object.cast_mut()).filter(|_| is_done).map(|object| unsafe { CFRetained::from_raw(object) })
}

impl Element {
    /// That of the whole system without a `pid`.
    fn root(pid: Option<u32>) -> Result<Self> {
        require_trust()?;
        // SAFETY: they take no pointer. The limit, which is for all elements, keeps a hung app from holding us for long.
        unsafe {
            let system = AXUIElement::new_system_wide();
            system.set_messaging_timeout(1.0);
            Ok(Self(pid.map_or(system, |pid| AXUIElement::new_application(pid as _))))
        }
    }

    fn get<T: ConcreteType>(&self, name: &'static str) -> Option<CFRetained<T>> {
        // SAFETY: the pointer is valid during the call.
        copied::<CFType>(|value| unsafe { self.0.copy_attribute_value(&CFString::from_static_str(name), value) })?
            .downcast()
            .ok()
    }

    fn set(&self, name: &'static str, value: &CFType) -> bool {
        // SAFETY: the callers give the type that the attribute has.
        unsafe { self.0.set_attribute_value(&CFString::from_static_str(name), value) == AXError::Success }
    }

    fn text(&self, name: &'static str) -> Option<String> {
        self.get::<CFString>(name).map(|text| text.to_string())
    }

    fn flag(&self, name: &'static str) -> Option<bool> {
        self.get::<CFBoolean>(name).map(|flag| flag.as_bool())
    }

    fn list(&self, name: &'static str) -> Option<Vec<Self>> {
        // SAFETY: an attribute's array holds Core Foundation objects.
        let all: CFRetained<CFArray<CFType>> = unsafe { CFRetained::cast_unchecked(self.get::<CFArray>(name)?) };
        Some(all.iter().filter_map(|one| one.downcast().ok().map(Self)).collect())
    }

    fn rect(&self) -> Option<Rect> {
        let (position, extent) = (self.get::<AXValue>("AXPosition")?, self.get::<AXValue>("AXSize")?);
        let (mut origin, mut size) = (CGPoint::ZERO, CGSize::ZERO);
        // SAFETY: each pointer is to a value of the type that is named.
        let is_read = unsafe {
            position.value(AXValueType::CGPoint, NonNull::from(&mut origin).cast())
                && extent.value(AXValueType::CGSize, NonNull::from(&mut size).cast())
        };
        is_read.then(|| super::basics::rect(CGRect { origin, size }))
    }

    fn handle(&self) -> String {
        CFHash(Some(&self.0)).to_string()
    }

    fn is_read_only(&self) -> bool {
        let mut is_settable = 1;
        // SAFETY: the pointer is valid during the call.
        unsafe { self.0.is_attribute_settable(&CFString::from_static_str("AXValue"), NonNull::from(&mut is_settable)) };
        is_settable == 0
    }

    fn pid(&self) -> Option<u32> {
        let mut pid = 0;
        // SAFETY: the pointer is valid during the call.
        (unsafe { self.0.pid(NonNull::from(&mut pid)) } == AXError::Success).then_some(pid as u32)
    }

    /// No public call gives a window's number, so it is found by its place, or else by its title.
    fn of_window(window: &Window) -> Result<(Self, Option<Self>)> {
        let app = Self::root(Some(window.pid.unwrap_or_default()))?;
        let all = app.list("AXWindows").unwrap_or_default();
        let by_title =
            || all.iter().find(|own| !window.title.is_empty() && own.text("AXTitle").as_ref() == Some(&window.title));
        let own = all.iter().find(|own| own.rect() == Some(window.rect)).or_else(by_title).cloned();
        Ok((app, own))
    }
}

fn element_at(point: Point) -> Result<Option<Element>> {
    let system = Element::root(None)?;
    // SAFETY: the pointer is valid during the call.
    Ok(copied(|element| unsafe { system.0.copy_element_at_position(point.x as f32, point.y as f32, element) })
        .map(Element))
}

pub fn app_at(point: Point) -> Result<Option<u32>> {
    Ok(element_at(point)?.and_then(|hit| hit.pid()))
}

pub fn node_at(point: Point) -> Option<String> {
    element_at(point).ok()?.map(|hit| hit.handle())
}

/// Whether its app is. The system does not name the focused app if that is Chromium or Electron.
pub fn is_in_front(window: &Window) -> bool {
    window.pid.is_some() && Element::root(window.pid).is_ok_and(|app| app.flag("AXFrontmost") == Some(true))
}

pub fn raise(window: &Window) -> Result<()> {
    let (app, own) = Element::of_window(window)?;
    app.set("AXHidden", CFBoolean::new(false));
    if let Some(own) = own {
        own.set("AXMinimized", CFBoolean::new(false));
        own.set("AXMain", CFBoolean::new(true));
        // SAFETY: it takes no pointer. Whether it worked is seen from the windows afterwards.
        unsafe { own.0.perform_action(&CFString::from_static_str("AXRaise")) };
    }
    app.set("AXFrontmost", CFBoolean::new(true));
    Ok(())
}

pub fn resize(window: &Window, size: Size) -> Result<()> {
    let mut size = CGSize::new(size.width.into(), size.height.into());
    // SAFETY: the pointer is to a value of the type that is named.
    let value = unsafe { AXValue::new(AXValueType::CGSize, NonNull::from(&mut size).cast()) };
    let is_done = Element::of_window(window)?.1.zip(value).is_some_and(|(own, value)| own.set("AXSize", &value));
    is_done.then_some(()).ok_or_else(|| Error::new("The window cannot be resized.").next("Leave its size as it is."))
}

fn describe(element: &Element, kind: &str, window: &Window, clip: Option<Rect>) -> Option<Node> {
    let role = role_of(kind, &element.text("AXSubrole").unwrap_or_default());
    let mut node =
        Node { handle: element.handle(), window: window.id, role, rect: element.rect()?, clip, ..Node::default() };
    if role != Role::Group {
        node.value = element.text("AXValue").filter(|_| role != Role::Password);
        let label = element.get("AXTitleUIElement").and_then(|label| Element(label).text("AXValue"));
        let names = ["AXTitle", "AXDescription", "AXPlaceholderValue", "AXHelp"].map(|name| element.text(name));
        node.names = [node.value.take_if(|_| role == Role::Text), label].into_iter().chain(names).flatten().collect();
        let is_on = matches!(role, Role::Checkbox | Role::Radio)
            && element.get::<CFNumber>("AXValue").and_then(|value| value.as_i64()) == Some(1);
        let is = |name, wanted| element.flag(name) == Some(wanted);
        let states = [
            (is("AXEnabled", false), "disabled"),
            (is_on, "checked"),
            (is("AXSelected", true), "selected"),
            (is("AXFocused", true), "focused"),
        ];
        node.states = states.into_iter().filter(|&(holds, _)| holds).map(|(_, name)| name).collect();
    }
    if role == Role::Textbox && element.is_read_only() {
        node.make_read_only();
    }
    Some(node)
}

fn elements(windows: &[Window]) -> Result<Vec<(Node, Element)>> {
    let (mut found, mut stack) = (Vec::<(Node, Element)>::new(), Vec::new());
    let mut last = Moment::now();
    for window in windows.iter().rev() {
        let (app, own) = Element::of_window(window)?;
        // Electron builds its tree only when asked.
        app.set("AXManualAccessibility", CFBoolean::new(true));
        stack.extend(own.map(|own| (own, window, None)));
    }
    while let Some((element, mut window, mut clip)) = stack.pop() {
        let kind = element.text("AXRole").unwrap_or_default();
        // A call that has timed out looks like an element without children, and a part of the tree is of no use.
        if Moment::now() - std::mem::replace(&mut last, Moment::now()) >= ms(950) {
            return Err(app_hangs());
        }
        // Sheets and menus are in their owner's tree, but are windows of their own.
        if matches!(kind.as_str(), "AXSheet" | "AXMenu" | "AXPopover") {
            let place = element.rect().unwrap_or_default();
            let Some(own) = windows.iter().rfind(|own| own.kind != Kind::Main && own.rect.overlaps(place)) else {
                continue;
            };
            (window, clip) = (own, None);
        }
        let Some(node) = describe(&element, &kind, window, clip) else { continue };
        let clip = if kind == "AXScrollArea" {
            Some(clip.map_or(node.rect, |outer| outer.intersection(node.rect)))
        } else {
            clip
        };
        let children = element.list("AXVisibleRows").or_else(|| element.list("AXChildren")).unwrap_or_default();
        stack.extend(children.into_iter().rev().map(|child| (child, window, clip)));
        found.push((node, element));
        if found.len() > MAX_NODES {
            return Err(no_tree(&format!("it has over {MAX_NODES} elements, too many to read")));
        }
    }
    Ok(found)
}

pub fn nodes(windows: &[Window]) -> Result<Vec<Node>> {
    Ok(elements(windows)?.into_iter().map(|(node, _)| node).collect())
}

pub fn focus(windows: &[Window], handle: &str) -> Result<()> {
    let is_done = elements(windows)?
        .iter()
        .any(|(node, element)| node.handle == handle && element.set("AXFocused", CFBoolean::new(true)));
    is_done.then_some(()).ok_or_else(takes_no_focus)
}
