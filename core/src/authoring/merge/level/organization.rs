//! Three-way merge of locks and folders. Locks merge as a set, and never conflict. Folders merge by id, and their
//! members by entity.
//!
//! Each side gets the merged lists with its own values where the sides conflict. The merge of the header's fields then
//! finds a conflict in such a list, whose two outcomes differ only in those values.

use std::collections::BTreeMap;
use std::hash::Hash;

use foldhash::{HashMap, HashSet};

use crate::authoring::merge::conflict::Side;
use crate::authoring::merge::order::merged_order;
use crate::authoring::merge::versions::{Sides, ThreeWay};
use crate::format::entity_uuid::EntityUuid;
use crate::level::document::LevelDocument;
use crate::level::scene::{
    EntityRef, Folder, FolderMember, LevelHeader, NO_FOLDER, Organization, Scene, check_parents,
};

type Levels<'a> = ThreeWay<Option<&'a Scene>>;

/// Merges all that does not conflict into the headers of the two sides.
pub fn merge_organizations(levels: &Levels, headers: &mut ThreeWay<Option<LevelHeader>>) {
    let mut versions = headers.map(|header| header.as_ref().map(|it| it.organization.clone()).unwrap_or_default());
    let next_folder = renumber(&mut versions);
    let locks = merge_by_entity(levels, versions.map(|it| it.locked.iter().map(|uuid| (uuid, ())).collect()));
    let members = versions.map(|it| it.members.iter().map(|member| (member.entity, member.folder)).collect());
    let members = merge_by_entity(levels, members);
    let folders = merge_folders(&versions);
    let survivors = survivors(&versions, &folders.ours);

    for (side, header) in [(Side::Ours, &mut headers.ours), (Side::Theirs, &mut headers.theirs)] {
        let Some(header) = header else { continue };
        // With the new ids, so that a folder that got one keeps its unknown keys.
        header.organization = versions.side(side).clone();
        let lifted = |&(entity, folder): &(EntityUuid, u32)| {
            let folder = survivors.get(&folder).copied().filter(|&folder| folder != NO_FOLDER)?;
            Some(FolderMember { entity, folder })
        };
        header.organization.locked = locks.ours.iter().map(|&(uuid, ())| uuid).collect();
        header.set_folders(folders[side].clone(), members[side].iter().filter_map(lifted).collect());
        header.organization.next_folder = next_folder;
    }
}

/// Takes entities out of a folder that the chosen side does not have.
pub fn drop_stray_members(header: &mut LevelHeader) {
    let ids: HashSet<u32> = header.organization.folders.iter().map(|folder| folder.id).collect();
    header.remap_members(|member| ids.contains(&member.folder).then_some(member));
}

/// Takes out of its folder each entity that one side filed while the other gave it a parent.
pub fn without_adopted_members(merged: LevelDocument, sides: [&Scene; 2]) -> LevelDocument {
    let is_filed_child = |level: &Scene, uuid| {
        level.header().organization.members.contains(uuid) && level.entity(uuid).and_then(EntityRef::parent).is_some()
    };
    merged.tidied(|uuid| !sides.iter().any(|level| is_filed_child(level, uuid)))
}

/// Both sides take a new folder's id from the same counter. Where they gave one id to folders of different names, the
/// one whose name sorts last gets a new id, so that it does not matter who merges. Returns the merged counter.
fn renumber(versions: &mut ThreeWay<Organization>) -> u32 {
    let mut next_folder = versions.iter().map(|it| it.next_folder).max().unwrap_or(1);
    let first_new = versions.bases.iter().map(|it| it.next_folder).max().unwrap_or(1);
    let names = Sides::from_fn(|side| {
        let new = versions.side(side).folders.iter().filter(|folder| folder.id >= first_new);
        new.map(|folder| (folder.id, folder.name.clone())).collect::<BTreeMap<_, _>>()
    });
    let mut new_ids = Sides::<HashMap<u32, u32>>::default();
    for (id, ours) in &names.ours {
        if let Some(theirs) = names.theirs.get(id).filter(|&theirs| theirs != ours && next_folder < u32::MAX) {
            let moved = if ours > theirs { &mut new_ids.ours } else { &mut new_ids.theirs };
            moved.insert(*id, next_folder);
            next_folder += 1;
        }
    }
    for (side, new_ids) in [(&mut versions.ours, new_ids.ours), (&mut versions.theirs, new_ids.theirs)] {
        let renumbered = |id: u32| new_ids.get(&id).copied().unwrap_or(id);
        for folder in &mut side.folders {
            folder.id = renumbered(folder.id);
            folder.parent = renumbered(folder.parent);
        }
        side.members = side.members.iter().map(|it| FolderMember { folder: renumbered(it.folder), ..it }).collect();
    }
    next_folder
}

/// A folder that one side deleted is gone, even if the other renamed or moved it. What it held moves up.
fn merge_folders(versions: &ThreeWay<Organization>) -> Sides<Vec<Folder>> {
    let names = merge_lists(versions.map(|it| it.folders.iter().map(|it| (it.id, &*it.name)).collect()), |_| None);
    let parents = versions.map(|it| it.folders.iter().map(|it| (it.id, it.parent)).collect::<Vec<_>>());
    let merged_parents = merge_lists(parents.clone(), |_| None);
    let ids = Sides::from_fn(|side| names[side].iter().map(|&(id, _)| id).collect::<HashSet<_>>());
    let is_kept = |id: &u32| ids.ours.contains(id) && ids.theirs.contains(id);

    let folders_with = |side: Side, preferred: &[(u32, u32)]| -> Vec<Folder> {
        let all = parents.iter().flatten().chain(&merged_parents[side]).chain(preferred);
        let parents: HashMap<u32, u32> = all.copied().collect();
        let mut nearest = nearest_kept(&parents, is_kept);
        let kept = names[side].iter().filter(|(id, _)| is_kept(id));
        kept.map(|&(id, name)| Folder { id, name: name.to_owned(), parent: nearest(parents[&id]) }).collect()
    };
    let merged = Sides::from_fn(|side| folders_with(side, &[]));
    if check_parents(&merged.ours).and(check_parents(&merged.theirs)).is_ok() {
        return merged;
    }
    // The sides' moves would put a folder inside itself, so each keeps the parents of its own folders.
    Sides::from_fn(|side| folders_with(side, parents.side(side)))
}

/// For every folder of any version, itself or else its nearest ancestor that is among those `kept`.
fn survivors(versions: &ThreeWay<Organization>, kept: &[Folder]) -> HashMap<u32, u32> {
    let parents: HashMap<u32, u32> = versions.iter().flat_map(|it| &it.folders).map(|it| (it.id, it.parent)).collect();
    let kept: HashSet<u32> = kept.iter().map(|folder| folder.id).collect();
    let mut nearest = nearest_kept(&parents, |id| kept.contains(id));
    parents.keys().map(|&id| (id, nearest(id))).collect()
}

/// Makes a function that walks up from a folder to the first that is kept. It passes each folder once in all its calls.
fn nearest_kept(parents: &HashMap<u32, u32>, is_kept: impl Fn(&u32) -> bool) -> impl FnMut(u32) -> u32 {
    let mut known: HashMap<u32, u32> = HashMap::default();
    move |mut id| {
        let mut passed = Vec::new();
        while id != NO_FOLDER && !is_kept(&id) && !known.contains_key(&id) {
            // The parents come from several versions. If they form a cycle, this ends the walk.
            known.insert(id, NO_FOLDER);
            passed.push(id);
            id = parents.get(&id).copied().unwrap_or(NO_FOLDER);
        }
        let found = known.get(&id).copied().unwrap_or(id);
        known.extend(passed.into_iter().map(|id| (id, found)));
        found
    }
}

/// A side that deleted an entity has no say: if the entity is kept, so are its lock and its folder.
fn merge_by_entity<V: Copy + PartialEq>(
    levels: &Levels,
    lists: ThreeWay<Vec<(EntityUuid, V)>>,
) -> Sides<Vec<(EntityUuid, V)>> {
    merge_lists(lists, |uuid| {
        match [levels.ours, levels.theirs].map(|level| level.is_some_and(|level| level.entity(uuid).is_some())) {
            [true, false] => Some(Side::Ours),
            [false, true] => Some(Side::Theirs),
            _ => None,
        }
    })
}

/// Merges lists that give some keys a value. Where the sides conflict, each keeps its own.
fn merge_lists<K: Copy + Eq + Hash, V: Copy + PartialEq>(
    lists: ThreeWay<Vec<(K, V)>>,
    only_voice: impl Fn(K) -> Option<Side>,
) -> Sides<Vec<(K, V)>> {
    let keys = lists.map(|list| list.iter().map(|&(key, _)| key).collect::<Vec<_>>());
    let maps = lists.map(|list| list.iter().copied().collect::<HashMap<_, _>>());
    let order = merged_order(&keys.bases[0], &keys.ours, &keys.theirs);
    Sides::from_fn(|side| {
        let merged = |&key: &K| {
            let values = maps.map(|map| map.get(&key).copied());
            let value = only_voice(key).map_or_else(|| values.merged(), |side| Some(*values.side(side)));
            Some((key, value.unwrap_or(*values.side(side))?))
        };
        order.iter().filter_map(merged).collect()
    })
}
