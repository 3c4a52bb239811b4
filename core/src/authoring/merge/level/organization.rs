//! Three-way merge of locks and folders. Locks merge as a set, and never conflict.

use foldhash::{HashMap, HashSet};

use crate::authoring::merge::order::merged_order;
use crate::authoring::merge::versions::ThreeWay;
use crate::format::entity_uuid::EntityUuid;
use crate::level::scene::{FolderMember, LevelHeader, Locks, Organization, Scene};

type Levels<'a> = ThreeWay<Option<&'a Scene>>;

/// The parts of `organization` that merge by entity. The folders are left to the merge of the header's fields.
pub struct MergedOrganization {
    locked: Locks,
    /// `None` if the sides put one entity in different folders. The whole list is then a conflict.
    members: Option<Vec<FolderMember>>,
    next_folder: u32,
}

impl MergedOrganization {
    pub fn of(levels: &Levels) -> Self {
        let locked = merge_by_entity(levels, |it| it.locked.iter().map(|uuid| (uuid, 1)).collect());
        let members = merge_by_entity(levels, |it| it.members.iter().map(|it| (it.entity, it.folder)).collect());
        let counters = levels.iter().flatten().map(|level| level.header().organization.next_folder);
        let member = |(entity, folder): (EntityUuid, Option<u32>)| Some(FolderMember { entity, folder: folder? });
        Self {
            locked: locked.into_iter().map(|(uuid, _)| uuid).collect(),
            members: members.into_iter().map(member).collect(),
            next_folder: counters.max().unwrap_or(1),
        }
    }

    /// Puts the merged parts in one version's header, so that the versions no longer differ in them.
    pub fn put_into(&self, header: &mut LevelHeader) {
        let organization = &mut header.organization;
        organization.locked = self.locked.clone();
        organization.next_folder = self.next_folder;
        if let Some(members) = &self.members {
            organization.members.clone_from(members);
        }
    }
}

/// Takes entities out of a folder that the other side deleted.
pub fn drop_stray_members(organization: &mut Organization) {
    let ids: HashSet<u32> = organization.folders.iter().map(|folder| folder.id).collect();
    organization.members.retain(|member| ids.contains(&member.folder));
}

/// Merges a list that gives some entities a value. The value is `None` where the sides conflict.
fn merge_by_entity(
    levels: &Levels,
    list: impl Fn(&Organization) -> Vec<(EntityUuid, u32)>,
) -> Vec<(EntityUuid, Option<u32>)> {
    let lists = levels.map(|level| level.map(|level| list(&level.header().organization)).unwrap_or_default());
    let keys = lists.map(|list| list.iter().map(|&(uuid, _)| uuid).collect::<Vec<_>>());
    let maps = lists.map(|list| list.iter().copied().collect::<HashMap<_, _>>());
    let merged = |uuid: EntityUuid| {
        let values = maps.map(|map| map.get(&uuid).copied());
        let exists = levels.map(|level| level.is_some_and(|level| level.entity(uuid).is_some()));
        // A side that deleted the entity has no say: if the entity is kept, so is its lock.
        let value = match (exists.ours, exists.theirs) {
            (true, false) => Some(values.ours),
            (false, true) => Some(values.theirs),
            _ => values.merged(),
        };
        value.map_or(Some((uuid, None)), |value| Some((uuid, Some(value?))))
    };
    merged_order(&keys.bases[0], &keys.ours, &keys.theirs).into_iter().filter_map(merged).collect()
}
