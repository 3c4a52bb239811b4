//! Spawning prefabs in a running game.

use std::sync::Arc;

use super::RuntimeWorld;
use crate::content::project::Project;
use crate::format::problem::Problems;
use crate::format::text::quoted;
use crate::level::component::Transform;
use crate::level::edit::{Edit, EditError};
use crate::level::entity::Entity;
use crate::level::pose::Pose;
use crate::level::prefab::Template;
use crate::level::scene::EntityHandle;

impl RuntimeWorld {
    /// Adds a copy of the prefab at a project-relative path, with the prefab's origin at `pose`, and returns the handle
    /// of its root. A prefab with several roots gets a group as its root.
    ///
    /// The file is read the first time, and kept until this world ends. The copy's UUIDs come from the seed, and links
    /// inside it point into the copy. Its entities are plain ones, with no tie to the prefab. Prefabs that are nested
    /// in it are as its file has them, so run `jarvig prefab sync` after changing one.
    ///
    /// ```no_run
    /// # use jarvig_core::{Pose, RuntimeWorld, glam::{DQuat, dvec3}};
    /// # fn step(world: &mut RuntimeWorld) -> Result<(), jarvig_core::EditError> {
    /// let coin = world.spawn_prefab("Content/Prefabs/Coin.jarvigprefab", Pose::new(dvec3(0.0, 1.0, 4.0), DQuat::IDENTITY))?;
    /// # Ok(()) }
    /// ```
    pub fn spawn_prefab(&mut self, path: &str, pose: Pose) -> Result<EntityHandle, EditError> {
        let pose = Pose::try_new(pose.position, pose.rotation);
        let pose = pose.ok_or_else(|| EditError::invalid("a prefab's pose must be finite"))?;
        self.spawn_prefab_with(path, |root| {
            if let Some(transform) = root.get_mut::<Transform>() {
                *transform = transform.clone().posed(pose * transform.pose());
            }
        })
    }

    pub(super) fn spawn_prefab_with(
        &mut self,
        path: &str,
        adjust_root: impl FnOnce(&mut Entity),
    ) -> Result<EntityHandle, EditError> {
        let template = self.template(path)?;
        let before = self.uuids;
        let mut entities = template.expand(|_| self.uuids.next_unused(|uuid| self.world.entity(uuid).is_some()));
        adjust_root(&mut entities[0]);
        let root = entities[0].uuid;
        // A refused spawn draws no UUIDs.
        self.apply(entities.into_iter().map(Edit::Create)).inspect_err(|_| self.uuids = before)?;
        Ok(self.find(root)?.handle())
    }

    /// A failure is kept too, so that a game that keeps trying does not read the disk at every step.
    fn template(&mut self, path: &str) -> Result<Arc<Template>, EditError> {
        if !self.prefabs.contains_key(path) {
            let refuse = |cause| format!("cannot spawn the prefab {}: {cause}", quoted(path));
            self.prefabs.insert(path.to_owned(), read_template(self.project(), path).map(Arc::new).map_err(refuse));
        }
        self.prefabs[path].clone().map_err(EditError::invalid)
    }
}

pub(super) fn read_template(project: Option<&Project>, path: &str) -> Result<Template, String> {
    let project = project.ok_or("this world has no project")?;
    let (_, prefab) = project.open_prefab(path).map_err(|problems: Problems| problems.first_error())?;
    Ok(Template::of(&prefab).0)
}
