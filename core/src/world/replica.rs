//! What replication needs of a runtime world: on a server, its level; on a client, changes that no game could make.

use std::sync::Arc;

use super::RuntimeWorld;
use crate::content::project::Level;
use crate::level::component::LevelSettings;
use crate::level::scene::Scene;
use crate::level::startup_camera::CAMERA_TABLE;

impl RuntimeWorld {
    /// A client's world of this level.
    pub(crate) fn replica_of(level: &Level) -> Self {
        let mut world = level.document.instantiate();
        world.attach(level.project.clone(), None, CAMERA_TABLE);
        world
    }

    /// The level as this world began with it.
    pub(crate) fn origin(&self) -> &Scene {
        &self.origin
    }

    /// The level's path from its project's folder. It is empty if there is no such file.
    pub(crate) fn level_path(&self) -> &str {
        &self.host.places.level
    }

    pub(crate) fn set_tick(&mut self, tick: u64) {
        self.tick = tick;
    }

    /// This is no edit, because the startup camera that the settings name may not have arrived yet.
    pub(crate) fn set_header(&mut self, name: &str, settings: &LevelSettings) {
        if self.name() != name || self.settings() != settings {
            let header = Arc::make_mut(&mut self.world.scene.header);
            name.clone_into(&mut header.name);
            header.world_settings.clone_from(settings);
        }
    }

    /// Makes the moves since the last step visible to change detection.
    pub(crate) fn update_poses(&mut self) {
        self.world.scene.update_poses();
    }
}
