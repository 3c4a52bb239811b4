//! The texture sets that a world's materials name, and the textures that are made from their files.

use foldhash::{HashMap, HashSet};
use jarvig_core::Project;
use jarvig_core::internal::text::{printable_path, quoted};
use jarvig_core::internal::texture::TextureSet;

use crate::log::MISSING_FILE;

/// What an instance must know of its set before any image is read.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct SetTraits {
    pub has_holes: bool,
    pub glows: bool,
}

/// The texture sets that have been looked up. Failures are cached too, so that each is reported once.
#[derive(Default)]
pub(super) struct TextureSetCache {
    pub project: Option<Project>,
    sets: HashMap<String, Option<(TextureSet, SetTraits)>>,
}

impl TextureSetCache {
    /// Forgets the sets that are not in use, so that choosing one again reads its folder again.
    pub fn keep_only(&mut self, in_use: &HashSet<&str>) {
        self.sets.retain(|name, _| in_use.contains(name.as_str()));
    }

    /// Reads a set's folder again, if it is in use. Returns whether its traits changed.
    pub fn reload(&mut self, name: &str) -> bool {
        let Some(old) = self.sets.remove(name) else { return false };
        old.map(|(_, traits)| traits).unwrap_or_default() != self.traits(name)
    }

    pub fn find(&mut self, name: &str) -> Option<&TextureSet> {
        self.entry(name).map(|(set, _)| set)
    }

    pub fn traits(&mut self, name: &str) -> SetTraits {
        self.entry(name).map(|(_, traits)| *traits).unwrap_or_default()
    }

    fn entry(&mut self, name: &str) -> Option<&(TextureSet, SetTraits)> {
        if !self.sets.contains_key(name) {
            let entry = open_or_warn(self.project.as_ref(), name).map(|set| {
                let traits = SetTraits { has_holes: set.opacity().is_some(), glows: set.emission().is_some() };
                (set, traits)
            });
            self.sets.insert(name.to_owned(), entry);
        }
        self.sets[name].as_ref()
    }
}

fn open_or_warn(project: Option<&Project>, name: &str) -> Option<TextureSet> {
    let outcome = format!("a grey stand-in is drawn for the texture set {}", quoted(name));
    let Some(folder) = project.and_then(|project| project.texture_set_folder(name)) else {
        let cause =
            project.map_or("the level belongs to no project", |_| "it is not in the project's Content/Materials");
        tracing::warn!(target: MISSING_FILE, "{outcome}: {cause}");
        return None;
    };
    let shown = printable_path(&folder);
    match TextureSet::open(&folder) {
        Ok(set) if set.color().is_some() => return Some(set),
        Ok(_) => tracing::warn!("{outcome}: {shown} has no image named as a colour map, such as _Color or _Albedo"),
        Err(error) => tracing::warn!("{outcome}: {shown} cannot be read: {error}"),
    }
    None
}
