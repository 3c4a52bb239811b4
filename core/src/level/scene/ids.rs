//! Handles and ids that are valid in only one world. They are never saved.

use super::{EntityRef, Scene};
use crate::format::entity_uuid::EntityUuid;
use crate::format::values::EntityLink;
use crate::level::component::ComponentKind;
use crate::level::slot::Slot;
use crate::level::stamp::{Birth, Stamp};

/// Identifies one world. It is unique in the process.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct WorldId(Stamp);

impl WorldId {
    /// The id of a scene that is in no world, such as a document's. Handles taken from it never resolve.
    pub(crate) const NONE: Self = Self(Stamp::NONE);

    pub(crate) fn fresh() -> Self {
        Self(Stamp::fresh())
    }
}

/// A generational handle to an entity in one world. It is faster to look up than a UUID.
///
/// It resolves to nothing once the entity is destroyed. It also resolves to nothing in any other world, even one made
/// from the same level.
///
/// ```
/// let level = jarvig_core::LevelDocument::lit("Yard");
/// let (first, second) = (level.instantiate(), level.instantiate());
/// let sun = first.named("Sun").next().unwrap();
/// assert!(second.entity(sun.handle()).is_none());
/// assert!(second.entity(sun.uuid()).is_some());
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct EntityHandle {
    pub(super) world: WorldId,
    pub(super) slot: Slot,
    pub(super) birth: Birth,
}

/// A value that identifies an entity: its UUID, its handle, a link to it, or the id of its object, light, probe,
/// camera or frame.
pub trait EntityKey: Copy + sealed::Find {}

pub(super) mod sealed {
    pub trait Find {
        fn find_in(self, scene: &super::Scene) -> Option<super::EntityRef<'_>>;
    }
}
use sealed::Find;

impl EntityKey for EntityUuid {}
impl Find for EntityUuid {
    #[inline]
    fn find_in(self, scene: &Scene) -> Option<EntityRef<'_>> {
        scene.at_slot(scene.index.get(self)?)
    }
}

impl EntityKey for EntityLink {}
impl Find for EntityLink {
    #[inline]
    fn find_in(self, scene: &Scene) -> Option<EntityRef<'_>> {
        self.uuid()?.find_in(scene)
    }
}

impl EntityKey for EntityHandle {}
impl Find for EntityHandle {
    #[inline]
    fn find_in(self, scene: &Scene) -> Option<EntityRef<'_>> {
        let in_this_world = self.world == scene.world && self.world != WorldId::NONE;
        scene.at_slot(self.slot).filter(|entity| in_this_world && entity.record.birth == self.birth)
    }
}

macro_rules! role_ids {
    ($($(#[$doc:meta])* $name:ident from $getter:ident if $($kind:ident)|+;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub struct $name(EntityHandle);

        impl EntityRef<'_> {
            #[doc = concat!("The entity's [`", stringify!($name), "`] in this world, if it has such a component.")]
            pub fn $getter(self) -> Option<$name> {
                ($(self.has(ComponentKind::$kind))||+).then(|| $name(self.handle()))
            }
        }

        impl EntityKey for $name {}
        impl Find for $name {
            fn find_in(self, scene: &Scene) -> Option<EntityRef<'_>> {
                self.0.find_in(scene).filter(|entity| entity.$getter().is_some())
            }
        }
    )*};
}

role_ids! {
    /// An entity's geometry in one world.
    ObjectId from object_id if MeshRenderer | ParametricBlock | Terrain;
    /// An entity's light in one world.
    LightId from light_id if DirectionalLight | PointLight | SpotLight;
    /// An entity's reflection probe in one world.
    ProbeId from probe_id if ReflectionProbe;
    /// An entity's camera in one world.
    CameraId from camera_id if Camera;
}

/// A frame of reference in one world. It is an entity's frame or one of the world's two view frames, which are not
/// entities.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FrameId(Frame);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Frame {
    Entity(EntityHandle),
    View(WorldId, u8),
}

impl FrameId {
    pub(crate) fn views_of(world: WorldId) -> [Self; 2] {
        [0, 1].map(|index| Self(Frame::View(world, index)))
    }
}

impl EntityRef<'_> {
    /// The entity's [`FrameId`] in this world.
    pub fn frame_id(self) -> FrameId {
        FrameId(Frame::Entity(self.handle()))
    }
}

impl EntityKey for FrameId {}
impl Find for FrameId {
    fn find_in(self, scene: &Scene) -> Option<EntityRef<'_>> {
        match self.0 {
            Frame::Entity(handle) => handle.find_in(scene),
            Frame::View(..) => None,
        }
    }
}
