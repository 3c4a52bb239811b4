//! A stand-in for a renderer's resources. Like a real one, it knows a mesh only by its id.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use jarvig_core::internal::residency::{ResourceClass, WorldResources};
use jarvig_core::internal::snapshot::{MeshId, MeshSource};
use jarvig_spec::residency::{Class, Shape};

use super::actors::shape_of;

#[derive(Default)]
pub struct PretendGpu {
    pub buffers: BTreeMap<MeshId, Shape>,
    /// Uploads that nobody has counted yet.
    pub uploaded: Vec<Shape>,
    /// The classes, other than mesh buffers, of which it holds something.
    pub classes: BTreeSet<ResourceClass>,
    /// Shared with the host, which learns from the count how many worlds' resources are alive.
    _device: Rc<()>,
}

impl PretendGpu {
    pub fn on(device: &Rc<()>) -> Self {
        Self { _device: device.clone(), ..Self::default() }
    }

    pub fn hold(&mut self, classes: impl IntoIterator<Item = Class>) {
        self.classes.extend(classes.into_iter().filter_map(core_class));
    }
}

impl WorldResources for PretendGpu {
    fn upload_mesh(&mut self, id: MeshId, source: &MeshSource) {
        let shape = shape_of(source);
        self.buffers.insert(id, shape);
        self.uploaded.push(shape);
    }

    fn evict_mesh(&mut self, id: MeshId) {
        self.buffers.remove(&id);
    }

    fn count(&self, class: ResourceClass) -> usize {
        if class == ResourceClass::MeshBuffers { self.buffers.len() } else { self.classes.contains(&class).into() }
    }
}

/// The core's name for a class. It keeps the request in flight itself, and not among a renderer's resources.
pub fn core_class(class: Class) -> Option<ResourceClass> {
    Some(match class {
        Class::MeshBuffers => ResourceClass::MeshBuffers,
        Class::Meshlets => ResourceClass::Meshlets,
        Class::PackedScene => ResourceClass::PackedScene,
        Class::ParentGeometry => ResourceClass::ParentGeometry,
        Class::HierarchyCache => ResourceClass::HierarchyCache,
        Class::DebugBuffers => ResourceClass::DebugBuffers,
        Class::EinsteinChunks => ResourceClass::EinsteinChunks,
        Class::PendingUploads => ResourceClass::PendingUploads,
        Class::RequestInFlight => return None,
        Class::Cuts => ResourceClass::MeshletCuts,
        Class::FrozenCuts => ResourceClass::FrozenCuts,
        Class::HiddenEntities => ResourceClass::HiddenEntities,
        Class::TerrainGrid => ResourceClass::TerrainGridMeshes,
    })
}
