//! The list from which a material is chosen, and the names that it shows.

use egui::Ui;
use jarvig_core::Project;
use jarvig_core::component::{Material, MaterialScheme, TextureMapping};
use jarvig_core::internal::text::printable;

use crate::text::title;
use crate::theme::color;
use crate::widgets::heading;

/// The lines of an open list. Returns the material that was clicked.
pub fn material_options(
    ui: &mut Ui,
    project: Option<&Project>,
    current: &Material,
    chosen: &str,
    has_model: bool,
) -> Option<Material> {
    let mut clicked = None;
    let mut offer = |ui: &mut Ui, material: Material| {
        let name = material_name(&material);
        if ui.selectable_label(name == chosen, printable(&name)).clicked() {
            clicked = Some(material);
        }
    };
    offer(ui, Material::grid());
    offer(ui, Material::glass());
    for &name in Material::BUILTIN_NAMES {
        let mut material = Material::default();
        name.clone_into(&mut material.name);
        offer(ui, material);
    }
    if has_model {
        offer(ui, Material::imported());
    }
    heading(ui, "Texture Sets");
    let sets = project.map(Project::texture_sets).unwrap_or_default();
    if sets.is_empty() {
        ui.colored_label(color::TEXT_WEAK, "None in Content/Materials");
    }
    // Swapping one set for another leaves the Mapping row as it is.
    let stays_stretched = current.scheme == MaterialScheme::TextureSet && current.mapping == TextureMapping::Stretch;
    for set in sets.into_iter().map(Material::texture_set) {
        offer(ui, if stays_stretched { set } else { set.by_the_metre() });
    }
    clicked
}

/// As [`material_options`], for a terrain's layer. The texture sets come first, and there is no glass.
pub fn ground_material_options(ui: &mut Ui, project: Option<&Project>, chosen: &str) -> Option<Material> {
    let sets = project.map(Project::texture_sets).unwrap_or_default();
    if sets.is_empty() {
        ui.colored_label(color::TEXT_WEAK, "No texture sets in Content/Materials");
    }
    let mut clicked = None;
    let mut offer = |ui: &mut Ui, material: Material| {
        let name = material_name(&material);
        if ui.selectable_label(name == chosen, printable(&name)).clicked() {
            clicked = Some(material);
        }
    };
    for set in sets {
        offer(ui, Material::texture_set(set));
    }
    heading(ui, "Built In");
    offer(ui, Material::default());
    offer(ui, Material::grid());
    clicked
}

pub fn material_name(material: &Material) -> String {
    match material.scheme {
        MaterialScheme::Builtin => builtin_name(&material.name),
        MaterialScheme::Mesh => "The Model's Own".to_owned(),
        _ => material.name.clone(),
    }
}

pub fn builtin_name(name: &str) -> String {
    match name {
        Material::GRID => "Measuring Grid".to_owned(),
        Material::GLASS => "Glass".to_owned(),
        _ if name == Material::BUILTIN_NAMES[0] => "Plain".to_owned(),
        _ => format!("Checker ({})", title(name)),
    }
}
