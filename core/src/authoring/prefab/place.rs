//! Placing an instance of a prefab, and turning one back into plain entities.

use glam::DVec3;

use super::{Prefab, refused};
use crate::authoring::merge::instance::Instance;
use crate::format::entity_uuid::EntityUuid;
use crate::format::problem::Problems;
use crate::level::component::{PrefabInstance, PrefabMember, Transform};
use crate::level::edit::{Edit, check_revisions_fit};
use crate::level::prefab::{Template, mark_instance, unmarked};
use crate::level::scene::{EntityRef, Scene};

/// Where an instance goes.
#[derive(Clone, Debug, Default)]
pub struct Placement {
    /// The name of its root, if not the prefab's own.
    pub name: Option<String>,
    /// Where the prefab's origin goes, relative to the parent.
    pub offset: DVec3,
    /// The parent of its root.
    pub parent: Option<EntityUuid>,
}

/// The edits that add an instance, and the UUID of its root.
pub fn place(scene: &Scene, prefab: &Prefab, placement: Placement) -> Result<(Vec<Edit>, EntityUuid), Problems> {
    let prefab = &*prefab.0;
    let template = prefab.template();
    check_revisions_fit(scene, &prefab.revisions).map_err(refused)?;
    let root = EntityUuid::random();
    let uuid_of =
        |source| if source == template.root().uuid { root } else { Template::member_uuid(root, source, scene) };
    let mut entities = template.expand(uuid_of);

    entities[0].parent = placement.parent;
    if let Some(name) = placement.name {
        entities[0].name = name;
    }
    if let Some(transform) = entities[0].get_mut::<Transform>() {
        transform.translation += placement.offset;
    }
    let link = PrefabInstance { prefab: prefab.path.clone(), revision: template.revision().to_owned() };
    for (entity, source) in entities.iter_mut().zip(template.entities()) {
        mark_instance(entity, source.uuid, root, &link);
    }
    let edits = entities.into_iter().map(Edit::Create).chain([Edit::KeepRevisions(prefab.revisions.clone())]);
    Ok((edits.collect(), root))
}

/// The edits that cut an instance's tie to its prefab. The instances that are nested in it then follow theirs.
pub fn unpack(root: EntityRef) -> Vec<Edit> {
    let Some(instance) = Instance::at(root) else { return Vec::new() };
    let unpacked = instance.members.iter().map(|&(source, member)| {
        let mut entity = unmarked(member.to_entity());
        let original = instance.base.and_then(|base| base.get(source));
        if let Some(link) = original.and_then(|original| original.get::<PrefabInstance>()) {
            entity.set(link.clone());
        }
        if let Some(nested) = original.and_then(|original| original.get::<PrefabMember>())
            && let Some(nested_root) = nested.instance.and_then(|source| instance.member(source))
        {
            entity.set(PrefabMember { instance: Some(nested_root.uuid()), ..nested.clone() });
        }
        Edit::Overwrite(entity)
    });
    unpacked.collect()
}
