//! The actions of prefabs and their instances.

use jarvig_core::EntityUuid;
use jarvig_core::internal::prefab::Override;

/// Those without an argument act on the instances that the selection is in.
#[derive(Clone, Debug, PartialEq)]
pub enum PrefabAction {
    /// Asks for a name, and makes a prefab of the selection.
    Make,
    /// Places the prefab that has this path in the project.
    Place(String),
    Open,
    /// Leaves the open prefab for the level or prefab that it was opened from.
    Back,
    SaveAndGoBack,
    ApplyAll,
    RevertAll,
    Apply(InstanceOverrides),
    Revert(Vec<InstanceOverrides>),
    Unpack,
    SelectInstances,
    Sync,
}

impl PrefabAction {
    /// For the shortcuts and the command palette.
    pub fn all() -> [Self; 9] {
        use PrefabAction::*;
        [Make, Open, Back, SaveAndGoBack, ApplyAll, RevertAll, Unpack, SelectInstances, Sync]
    }
}

/// Some of the overrides of one instance.
#[derive(Clone, Debug, PartialEq)]
pub struct InstanceOverrides {
    pub root: EntityUuid,
    pub overrides: Vec<Override>,
}
