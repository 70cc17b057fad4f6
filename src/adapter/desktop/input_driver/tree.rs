//! Reading the accessibility tree, and finding where its nodes take input.

use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;

use super::super::elements::{self, no_tree};
use super::super::node::Node;
use super::super::platform::Desktop;
use super::super::recording::Recording;
use super::super::scene::Scene;
use super::super::window::Window;
use crate::model::{Element, Error, Handle, Moment, Placement, Point, Result, ms};

/// One action asks for the tree several times. It is read again once it is this old, or the picture has changed.
const FRESH: Duration = ms(120);

type Tree = (Scene, Arc<Vec<Node>>);

pub struct TreeReader {
    pub desktop: Arc<dyn Desktop>,
    pub recording: Arc<Recording>,
    /// With the times at which reading it began and ended.
    tree: Mutex<Option<(Moment, Moment, Result<Tree>)>>,
}

impl TreeReader {
    pub fn new(desktop: Arc<dyn Desktop>, recording: Arc<Recording>) -> Self {
        Self { desktop, recording, tree: Mutex::default() }
    }

    /// After an input, the tree is read anew.
    pub fn forget(&self) {
        *self.tree.lock() = None;
    }

    pub fn survey(&self) -> Result<(Scene, Vec<Window>)> {
        self.recording.follower().survey()
    }

    /// For the screen, that of the app in front.
    pub fn tree(&self) -> Result<Tree> {
        let mut known = self.tree.lock();
        let is_fresh =
            |began: Moment, ended: Moment| Moment::now() - ended < FRESH && self.recording.changed() < Some(began);
        if let Some((_, _, tree)) = known.as_ref().filter(|(began, ended, _)| is_fresh(*began, *ended)) {
            return tree.clone();
        }
        let (began, (mut scene, windows)) = (Moment::now(), self.survey()?);
        if scene.layers.is_empty() {
            let focused = self.desktop.focused(&windows)?;
            let mut proper = windows.iter().filter(|window| window.is_proper() && !window.is_hidden);
            let front = proper.clone().find(|window| Some(window.id) == focused).or(proper.next());
            scene.layers = Scene::of_window(front.ok_or_else(|| no_tree("no window is open"))?, &windows).layers;
        }
        let tree = self.desktop.nodes(&scene.layers).map(|nodes| (scene, Arc::new(nodes)));
        known.insert((began, Moment::now(), tree)).2.clone()
    }

    /// The node, and where input reaches it.
    pub fn locate(&self, handle: &Handle) -> Result<Option<(Scene, Node, Placement)>> {
        let (scene, nodes) = self.tree()?;
        Ok(nodes.iter().position(|node| node.handle == handle.0).map(|index| {
            let placement =
                elements::placement(&nodes, index, &scene, |point| self.desktop.node_at(nodes[index].window, point));
            (scene, nodes[index].clone(), placement)
        }))
    }

    /// The node, and the point of the desktop at which it takes a click.
    pub(super) fn reach(&self, handle: &Handle) -> Result<(Node, Point)> {
        match self.locate(handle)? {
            Some((scene, node, Placement::Ready(pixel))) => Ok((node, scene.to_desktop(pixel))),
            _ => {
                Err(Error::new("The element has gone, or is disabled, covered or out of view.")
                    .next("Call list_elements."))
            }
        }
    }

    /// Text that is in the tree but leaves no mark in the picture is left out.
    pub fn elements(&self) -> Result<Vec<Element>> {
        let (scene, nodes) = self.tree()?;
        let (mut all, mut follower) = (elements::list(&nodes, &scene)?, self.recording.follower());
        all.retain(|element| element.role != "text" || element.covered || !follower.is_plain(element.rect));
        Ok(all)
    }
}
