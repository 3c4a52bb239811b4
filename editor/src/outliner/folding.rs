//! Which folders and entities show their contents in the outliner.

use foldhash::{HashMap, HashSet};

use super::rows::Node;

/// Everything starts folded. What the user folds or unfolds stays so. The rest opens to show a selection that was made
/// elsewhere, and closes again for the next one.
#[derive(Default)]
pub struct Folding {
    /// True for unfolded.
    chosen: HashMap<Node, bool>,
    revealing: HashSet<Node>,
    /// Changes whenever the folding may have.
    pub stamp: u64,
}

impl Folding {
    pub fn is_unfolded(&self, node: Node) -> bool {
        self.chosen.get(&node).copied().unwrap_or_else(|| self.revealing.contains(&node))
    }

    pub fn set(&mut self, node: Node, unfolded: bool) {
        self.chosen.insert(node, unfolded);
        self.stamp += 1;
    }

    /// The ids of the folders that the user has opened, in ascending order.
    pub fn open_folders(&self) -> Vec<u32> {
        let open = self.chosen.iter().filter_map(|chosen| match chosen {
            (&Node::Folder(id), true) => Some(id),
            _ => None,
        });
        let mut open: Vec<u32> = open.collect();
        open.sort_unstable();
        open
    }

    /// Opens the way to a node, except where the user has closed it. `above` is that way, from the node upwards.
    /// Returns the row that stands for the node: its own, or the outermost folded one above it.
    pub fn reveal(&mut self, node: Node, above: &[Node]) -> Node {
        let mut way: HashSet<Node> = above.iter().copied().collect();
        // A group that is open stays so when it is itself selected.
        way.extend(self.revealing.get(&node));
        if way != self.revealing {
            self.revealing = way;
            self.stamp += 1;
        }
        above.iter().copied().rfind(|&outer| !self.is_unfolded(outer)).unwrap_or(node)
    }

    /// Lets [`reveal`](Self::reveal) open this whole way, because the row at its end is needed.
    pub fn forget_folds(&mut self, above: &[Node]) {
        for outer in above {
            if self.chosen.get(outer) == Some(&false) {
                self.chosen.remove(outer);
                self.stamp += 1;
            }
        }
    }
}
