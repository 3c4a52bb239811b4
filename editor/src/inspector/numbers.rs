//! Rows of numbers: scalars, vectors and rotations.

use std::ops::RangeInclusive;

use egui::Ui;
use foldhash::HashMap;
use jarvig_core::component::{ComponentKind, FaceId, ParametricBlock};
use jarvig_core::glam::{DQuat, DVec3};
use jarvig_core::internal::fields::{Field, FieldRef, Hint, get_field};
use jarvig_core::serde_json::{Value, from_value};
use jarvig_core::{Edit, EditError, EntityRef, EntityUuid};

use super::form::{FieldRow, Form};
use super::labels;
use crate::theme::color;
use crate::widgets::{NumberField, Tag, XYZ, column_width, degrees_of, property_row, rotation_of};

/// A value is clamped this far inside the ends of an exclusive range.
const EXCLUSIVE_MARGIN: f64 = 0.001;

/// What the rows keep from one frame to the next.
#[derive(Default)]
pub struct FormState {
    angles: TypedAngles,
    /// Shrinking a block clamps its bevel, so each step of a drag starts from the block as it was before the drag.
    blocks_before_drag: HashMap<EntityUuid, ParametricBlock>,
    /// The face of a block whose material's fields are shown.
    pub unfolded_face: Option<FaceId>,
    /// Why a control's edits could not be made, until the user has been told.
    pub refusal: Option<EditError>,
}

impl FormState {
    pub fn end_drag(&mut self) {
        self.blocks_before_drag.clear();
    }
}

/// The Euler angles that the user typed. Many sets of angles give the same quaternion, so the typed set is shown for as
/// long as the quaternion is unchanged.
#[derive(Default)]
struct TypedAngles(HashMap<(EntityUuid, ComponentKind), (DQuat, DVec3)>);

impl TypedAngles {
    fn of(&self, key: (EntityUuid, ComponentKind), rotation: DQuat) -> DVec3 {
        match self.0.get(&key) {
            Some(&(made, typed)) if made == rotation => typed,
            _ => degrees_of(rotation),
        }
    }

    fn remember(&mut self, key: (EntityUuid, ComponentKind), degrees: DVec3) -> DQuat {
        let rotation = rotation_of(degrees);
        self.0.insert(key, (rotation, degrees));
        rotation
    }
}

pub fn numbers(value: FieldRef) -> Vec<f64> {
    // Converting through text keeps an f32 0.1 as 0.1.
    let widen = |number: &f32| number.to_string().parse().unwrap_or_default();
    match value {
        FieldRef::Integer(number) => vec![number as f64],
        FieldRef::F32(number) => vec![widen(&number)],
        FieldRef::F64(number) => vec![number],
        FieldRef::F32s(numbers) => numbers.iter().map(widen).collect(),
        FieldRef::F64s(numbers) => numbers.to_vec(),
        _ => Vec::new(),
    }
}

pub fn bounds(field: &Field) -> RangeInclusive<f64> {
    let inside = if field.range.exclusive { EXCLUSIVE_MARGIN } else { 0.0 };
    let usual = field.usual.unwrap_or(field.range);
    let min = usual.min.max(field.range.min + inside).max(f64::MIN);
    min..=usual.max.min(field.range.max - inside).clamp(min, f64::MAX)
}

impl Form<'_> {
    pub fn scalar(&mut self, ui: &mut Ui, row: &FieldRow) {
        self.line(ui, row, |form, ui| form.number(ui, row, None, ui.available_width()));
    }

    pub fn vector(&mut self, ui: &mut Ui, row: &FieldRow) {
        let plain = |tag| (tag, color::TEXT_WEAK);
        let face = |tag, axis: usize| (tag, color::AXES[axis]);
        let (tags, per_line) = match (row.field.hint, numbers(row.values[0]).len()) {
            (Hint::Faces, _) => {
                (vec![face("+X", 0), face("-X", 0), face("+Y", 1), face("-Y", 1), face("+Z", 2), face("-Z", 2)], 2)
            }
            (Hint::Size, _) => (["W", "H"].map(plain).to_vec(), 2),
            (_, 4) => (["X", "Y", "W", "H"].map(plain).to_vec(), 2),
            (_, length) => (XYZ[..length.min(3)].to_vec(), 3),
        };
        for (line, tags) in tags.chunks(per_line).enumerate() {
            let controls = |form: &mut Self, ui: &mut Ui| {
                let width = column_width(ui, tags.len());
                for (column, &tag) in tags.iter().enumerate() {
                    form.number(ui, row, Some((line * per_line + column, tag)), width);
                }
            };
            if line == 0 {
                self.line(ui, row, controls);
            } else {
                property_row(ui, "", |ui| controls(self, ui));
            }
        }
    }

    /// The field's one number, or one element of its array.
    pub fn number(&mut self, ui: &mut Ui, row: &FieldRow, element: Option<(usize, Tag)>, width: f32) {
        let (unit, scale) = labels::unit(self.kind, &row.field);
        let (index, label, path) = match element {
            Some((index, (tag, _))) => (index, format!("{} {tag}", row.label), format!("{}.{index}", row.path)),
            None => (0, row.label.clone(), row.path.to_owned()),
        };
        let range = match row.field.hint {
            Hint::Color => 0.0..=1.0,
            _ => bounds(&row.field),
        };
        let shown = NumberField {
            mixed: row.differs(|_, value| numbers(value)[index]),
            unit,
            zero_means: row.field.zero_means,
            range: range.start() * scale..=range.end() * scale,
            is_integer: matches!(row.values[0], FieldRef::Integer(_)),
            tag: element.map(|(_, tag)| tag),
            ..NumberField::new(&label, numbers(row.values[0])[index] * scale)
        };
        let Some(entered) = shown.clone().show(ui, width) else { return };
        let edits = self.entities().filter_map(|entity| {
            let own = self.value_of(entity, &path)?.as_f64()? * scale;
            let value = shown.new_value(entered, own) / scale;
            Some(match entity.get::<ParametricBlock>() {
                Some(block) if self.kind == ComponentKind::ParametricBlock && row.path == "size_m" => {
                    let mut size = block.size_m;
                    let mut block = block.clone();
                    if entered.dragged {
                        block = self.memory.blocks_before_drag.entry(entity.uuid()).or_insert(block).clone();
                    }
                    size[index] = value;
                    block.resize(size);
                    Edit::SetComponent(entity.uuid(), block.into())
                }
                _ if shown.is_integer => Edit::set_field(entity.uuid(), self.kind, &path, value as i64),
                _ => Edit::set_field(entity.uuid(), self.kind, &path, value),
            })
        });
        let edits = edits.collect();
        self.request(row, entered.dragged, edits);
    }

    pub fn rotation(&mut self, ui: &mut Ui, row: &FieldRow) {
        let keys: Vec<_> = self.entities().take(row.values.len()).map(|entity| (entity.uuid(), self.kind)).collect();
        self.line(ui, row, |form, ui| {
            let width = column_width(ui, XYZ.len());
            for (axis, tag) in XYZ.into_iter().enumerate() {
                let angle = |index: usize, value: FieldRef| {
                    form.memory.angles.of(keys[index], DQuat::from_slice(&numbers(value)))[axis]
                };
                let label = format!("{} {}", row.label, tag.0);
                let plain = NumberField::new(&label, angle(0, row.values[0]));
                let shown = NumberField { mixed: row.differs(angle), unit: "°", tag: Some(tag), ..plain };
                let Some(entered) = shown.clone().show(ui, width) else { continue };
                let edits = form.entities().filter_map(|entity| {
                    let key = (entity.uuid(), form.kind);
                    let own = DQuat::from_array(from_value(form.value_of(entity, row.path)?).ok()?);
                    let mut degrees = form.memory.angles.of(key, own);
                    degrees[axis] = shown.new_value(entered, degrees[axis]);
                    let rotation = form.memory.angles.remember(key, degrees);
                    Some(Edit::set_field(entity.uuid(), form.kind, row.path, rotation.to_array().to_vec()))
                });
                let edits = edits.collect();
                form.request(row, entered.dragged, edits);
            }
        });
    }

    pub fn value_of(&self, entity: EntityRef, path: &str) -> Option<Value> {
        if let Some(face) = self.face {
            return get_field(entity.get::<ParametricBlock>()?.material_of(face), path.strip_prefix("material.")?).ok();
        }
        get_field(entity.fields(self.kind)?, path).ok()
    }
}
