//! One id of every kind, taken from a world.

use jarvig_core::{CameraId, EntityHandle, EntityRef, FrameId, LightId, ObjectId, ProbeId, RuntimeWorld};

#[derive(Debug)]
pub struct Ids {
    entity: EntityHandle,
    object: ObjectId,
    light: LightId,
    probe: ProbeId,
    camera: CameraId,
    frame: FrameId,
    pub views: [FrameId; 2],
}

impl Ids {
    pub const KINDS: usize = 6;

    pub fn of(world: &RuntimeWorld) -> Self {
        let ground = world.named("Ground").next().unwrap();
        Self {
            entity: ground.handle(),
            object: ground.object_id().unwrap(),
            light: world.entities().find_map(EntityRef::light_id).unwrap(),
            probe: world.entities().find_map(EntityRef::probe_id).unwrap(),
            camera: world.entities().find_map(EntityRef::camera_id).unwrap(),
            frame: ground.frame_id(),
            views: world.view_frames(),
        }
    }

    /// How many of them name an entity in `world`. A view frame never should.
    pub fn resolving_in(&self, world: &RuntimeWorld) -> usize {
        let found = [
            world.entity(self.entity),
            world.entity(self.object),
            world.entity(self.light),
            world.entity(self.probe),
            world.entity(self.camera),
            world.entity(self.frame),
        ];
        found.into_iter().chain(self.views.map(|view| world.entity(view))).flatten().count()
    }
}
