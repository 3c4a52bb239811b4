//! The arrangement of the panels, as `Saved/Editor/layout.json` holds it.
//!
//! The dock's own serialised form is not used: a damaged one could make the dock panic, and this one can be checked.

use egui::Vec2;
use egui_dock::{DockState, Node, NodeIndex, Split, Tree};
use serde::{Deserialize, Serialize};

use crate::action::Tab;
use crate::theme::size;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum DockLayout {
    Tabs(Vec<Tab>),
    /// The fraction of the width that the left part takes, and the two parts.
    Beside(f32, Box<[DockLayout; 2]>),
    /// The fraction of the height that the upper part takes, and the two parts.
    Above(f32, Box<[DockLayout; 2]>),
}

impl DockLayout {
    /// The side panels get the room that their contents need, and the viewport the rest of the `window`.
    pub fn standard(window: Vec2) -> Self {
        let fraction = |points: f32, of: f32| (points / of.max(1.0)).clamp(0.17, 0.28);
        let inspector = fraction(size::INSPECTOR, window.x);
        let outliner = fraction(size::OUTLINER, window.x * (1.0 - inspector));
        let content = fraction(size::CONTENT, window.y - size::MENU_BAR - size::STATUS_BAR);

        let only = |tab| Self::Tabs(vec![tab]);
        let upper = Self::Beside(outliner, Box::new([only(Tab::Outliner), only(Tab::Viewport)]));
        let left =
            Self::Above(1.0 - content, Box::new([upper, Self::Tabs(vec![Tab::Content, Tab::Problems, Tab::Log])]));
        Self::Beside(1.0 - inspector, Box::new([left, only(Tab::Inspector)]))
    }

    /// Returns `None` unless the layout has each panel exactly once, and every fraction is between 0 and 1.
    pub fn parse(bytes: &[u8]) -> Option<Self> {
        let layout: Self = serde_json::from_slice(bytes).ok()?;
        let mut tabs = layout.tabs()?;
        tabs.sort();
        (tabs == Tab::ALL).then_some(layout)
    }

    fn tabs(&self) -> Option<Vec<Tab>> {
        match self {
            Self::Tabs(tabs) => (!tabs.is_empty()).then(|| tabs.clone()),
            Self::Beside(fraction, parts) | Self::Above(fraction, parts) if (0.0..=1.0).contains(fraction) => {
                Some([parts[0].tabs()?, parts[1].tabs()?].concat())
            }
            Self::Beside(..) | Self::Above(..) => None,
        }
    }

    pub fn of(dock: &DockState<Tab>) -> Option<Self> {
        Self::of_node(dock.main_surface(), NodeIndex::root())
    }

    fn of_node(tree: &Tree<Tab>, index: NodeIndex) -> Option<Self> {
        let parts = || Some(Box::new([Self::of_node(tree, index.left())?, Self::of_node(tree, index.right())?]));
        match tree.iter().nth(index.0)? {
            Node::Empty => None,
            Node::Leaf { tabs, .. } => Some(Self::Tabs(tabs.clone())),
            Node::Horizontal { fraction, .. } => Some(Self::Beside(*fraction, parts()?)),
            Node::Vertical { fraction, .. } => Some(Self::Above(*fraction, parts()?)),
        }
    }

    pub fn to_dock(&self) -> DockState<Tab> {
        let mut dock = DockState::new(Tab::ALL.to_vec());
        self.build(dock.main_surface_mut(), NodeIndex::root());
        dock
    }

    fn build(&self, tree: &mut Tree<Tab>, leaf: NodeIndex) {
        let (split, fraction, parts) = match self {
            Self::Tabs(tabs) => {
                tree[leaf] = Node::leaf_with(tabs.clone());
                return;
            }
            Self::Beside(fraction, parts) => (Split::Right, fraction, parts),
            Self::Above(fraction, parts) => (Split::Below, fraction, parts),
        };
        let leaves = tree.split(leaf, split, *fraction, Node::leaf_with(Tab::ALL.to_vec()));
        for (part, leaf) in parts.iter().zip(leaves) {
            part.build(tree, leaf);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn standard() -> DockLayout {
        DockLayout::standard(Vec2::new(1280.0, 720.0))
    }

    #[test]
    fn a_layout_survives_the_dock_and_the_file() {
        let through_dock = DockLayout::of(&standard().to_dock()).unwrap();
        assert_eq!(DockLayout::parse(&serde_json::to_vec(&through_dock).unwrap()), Some(standard()));
    }

    #[test]
    fn a_layout_that_would_lose_a_panel_is_refused() {
        let good = serde_json::to_string(&standard()).unwrap();
        for (from, to) in
            [("\"Log\"", "\"Viewport\""), (",\"Log\"", ""), ("[0.", "[-0."), ("\"Inspector\"", ""), ("}", "")]
        {
            assert!(good.contains(from));
            assert_eq!(DockLayout::parse(good.replace(from, to).as_bytes()), None, "{from}");
        }
    }
}
