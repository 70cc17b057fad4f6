//! The UI Automation tree, fetched in one call for each window.

use windows::Win32::Foundation::POINT;
use windows::Win32::System::Com::{CLSCTX_INPROC_SERVER, COINIT_MULTITHREADED, CoCreateInstance, CoInitializeEx};
use windows::Win32::System::Ole::{SafeArrayDestroy, SafeArrayGetElement};
use windows::Win32::UI::Accessibility as uia;
use windows::core::BSTR;

use super::super::elements::no_tree;
use super::super::node::{Node, Role};
use super::super::platform::takes_no_focus;
use super::super::window::Window;
use crate::model::{Point, Rect, Result};

const PROPERTIES: [uia::UIA_PROPERTY_ID; 15] = [
    uia::UIA_BoundingRectanglePropertyId,
    uia::UIA_ControlTypePropertyId,
    uia::UIA_HasKeyboardFocusPropertyId,
    uia::UIA_HelpTextPropertyId,
    uia::UIA_IsEnabledPropertyId,
    uia::UIA_IsOffscreenPropertyId,
    uia::UIA_IsPasswordPropertyId,
    uia::UIA_IsScrollPatternAvailablePropertyId,
    uia::UIA_IsTogglePatternAvailablePropertyId,
    uia::UIA_NamePropertyId,
    uia::UIA_RuntimeIdPropertyId,
    uia::UIA_SelectionItemIsSelectedPropertyId,
    uia::UIA_ToggleToggleStatePropertyId,
    uia::UIA_ValueIsReadOnlyPropertyId,
    uia::UIA_ValueValuePropertyId,
];

fn role_of(kind: uia::UIA_CONTROLTYPE_ID) -> Role {
    match kind {
        uia::UIA_ButtonControlTypeId | uia::UIA_SplitButtonControlTypeId | uia::UIA_HeaderItemControlTypeId => {
            Role::Button
        }
        uia::UIA_HyperlinkControlTypeId => Role::Link,
        uia::UIA_CheckBoxControlTypeId => Role::Checkbox,
        uia::UIA_RadioButtonControlTypeId => Role::Radio,
        uia::UIA_TabItemControlTypeId => Role::Tab,
        uia::UIA_MenuItemControlTypeId => Role::MenuItem,
        uia::UIA_ListItemControlTypeId | uia::UIA_TreeItemControlTypeId | uia::UIA_DataItemControlTypeId => {
            Role::Option
        }
        uia::UIA_EditControlTypeId | uia::UIA_DocumentControlTypeId => Role::Textbox,
        uia::UIA_ComboBoxControlTypeId => Role::Combobox,
        uia::UIA_SliderControlTypeId => Role::Slider,
        uia::UIA_SpinnerControlTypeId => Role::Spinbutton,
        uia::UIA_TextControlTypeId | uia::UIA_ToolTipControlTypeId | uia::UIA_StatusBarControlTypeId => Role::Text,
        uia::UIA_ImageControlTypeId => Role::Image,
        _ => Role::Group,
    }
}

fn automation() -> windows::core::Result<uia::IUIAutomation> {
    // SAFETY: the thread joins the multithreaded apartment before it makes the object.
    unsafe {
        CoInitializeEx(None, COINIT_MULTITHREADED).ok()?;
        CoCreateInstance(&uia::CUIAutomation, None, CLSCTX_INPROC_SERVER)
    }
}

fn handle_of(element: &uia::IUIAutomationElement) -> windows::core::Result<String> {
    // SAFETY: the id is an array of numbers that is ours to destroy, and reading past its end is an error.
    unsafe {
        let (id, mut parts, mut part) = (element.GetRuntimeId()?, Vec::new(), 0i32);
        while !id.is_null() && SafeArrayGetElement(id, &(parts.len() as i32), (&raw mut part).cast()).is_ok() {
            parts.push(part);
        }
        SafeArrayDestroy(id).map(|()| format!("{parts:?}"))
    }
}

/// What the elements before one in a window tell of it.
#[derive(Default)]
struct Context {
    title_bar: Rect,
    scrollers: Vec<Rect>,
}

fn describe(
    element: &uia::IUIAutomationElement,
    window: &Window,
    context: &mut Context,
) -> windows::core::Result<Node> {
    // SAFETY: these are COM calls on a live object.
    unsafe {
        let flag = |name| element.GetCachedPropertyValue(name).is_ok_and(|value| bool::try_from(&value) == Ok(true));
        let toggle = element.GetCachedPropertyValue(uia::UIA_ToggleToggleStatePropertyId)?;
        let states = [
            (!element.CachedIsEnabled()?.as_bool(), "disabled"),
            (
                flag(uia::UIA_IsTogglePatternAvailablePropertyId)
                    && i32::try_from(&toggle) == Ok(uia::ToggleState_On.0),
                "checked",
            ),
            (flag(uia::UIA_SelectionItemIsSelectedPropertyId), "selected"),
            (element.CachedHasKeyboardFocus()?.as_bool(), "focused"),
        ];
        let (kind, rect) = (element.CachedControlType()?, super::handles::rect(element.CachedBoundingRectangle()?));
        if kind == uia::UIA_TitleBarControlTypeId {
            context.title_bar = rect;
        }
        let role = match element.CachedIsPassword()?.as_bool() {
            true => Role::Password,
            // Windows supplies these for any window, which must not pass for a tree.
            false if context.title_bar.contains(rect.center()) => Role::Group,
            false => role_of(kind),
        };
        let scroller = context.scrollers.iter().rfind(|scroller| scroller.overlaps(rect)).copied();
        context.scrollers.extend(flag(uia::UIA_IsScrollPatternAvailablePropertyId).then_some(rect));
        let value = element.GetCachedPropertyValue(uia::UIA_ValueValuePropertyId).ok().filter(|_| role.takes_text());
        let mut node = Node {
            handle: handle_of(element)?,
            window: window.id,
            role,
            names: vec![element.CachedName()?.to_string(), element.CachedHelpText()?.to_string()],
            value: value.and_then(|value| BSTR::try_from(&value).ok()).map(|text| text.to_string()),
            states: states.into_iter().filter(|&(holds, _)| holds).map(|(_, name)| name).collect(),
            rect,
            clip: element.CachedIsOffscreen()?.as_bool().then(Rect::default).or(scroller),
            needs_popup: false,
        };
        if kind == uia::UIA_EditControlTypeId && flag(uia::UIA_ValueIsReadOnlyPropertyId) {
            node.make_read_only();
        }
        Ok(node)
    }
}

fn elements(windows: &[Window]) -> windows::core::Result<Vec<(Node, uia::IUIAutomationElement)>> {
    let (automation, mut found) = (automation()?, Vec::<(Node, uia::IUIAutomationElement)>::new());
    // SAFETY: these are COM calls on live objects.
    unsafe {
        let (cache, controls) = (automation.CreateCacheRequest()?, automation.ControlViewCondition()?);
        PROPERTIES.into_iter().try_for_each(|property| cache.AddProperty(property))?;
        for window in windows {
            let all = automation.ElementFromHandle(super::handles::handle(window))?.FindAllBuildCache(
                uia::TreeScope_Subtree,
                &controls,
                &cache,
            )?;
            let (elements, mut context) =
                ((0..all.Length()?).filter_map(|index| all.GetElement(index).ok()), Context::default());
            let own: Vec<_> = elements
                .filter_map(|element| Some((describe(&element, window, &mut context).ok()?, element)))
                .collect();
            // A dialog is also in the tree of its owner.
            let handles: std::collections::HashSet<&String> = own.iter().map(|(node, _)| &node.handle).collect();
            found.retain(|(node, _)| !handles.contains(&node.handle));
            found.extend(own);
        }
    }
    Ok(found)
}

pub fn node_at(Point { x, y }: Point) -> windows::core::Result<String> {
    // SAFETY: it is a COM call on a live object.
    handle_of(&unsafe { automation()?.ElementFromPoint(POINT { x, y }) }?)
}

pub fn nodes(windows: &[Window]) -> Result<Vec<Node>> {
    let all = elements(windows).map_err(|error| no_tree(&format!("UI Automation failed with {}", error.code())))?;
    Ok(all.into_iter().map(|(node, _)| node).collect())
}

pub fn focus(windows: &[Window], handle: &str) -> Result<()> {
    let element = elements(windows).into_iter().flatten().find(|(node, _)| node.handle == handle);
    // SAFETY: it is a COM call on a live object.
    let done = element.and_then(|(_, element)| unsafe { element.SetFocus() }.ok());
    done.ok_or_else(takes_no_focus)
}
