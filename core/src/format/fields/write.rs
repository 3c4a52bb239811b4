//! Writing records as canonical JSON, with their unknown keys in their original positions.

use uuid::Uuid;
use uuid::fmt::Hyphenated;

use super::lenient::file_spelling;
use super::unknown::{PathStep, dotted, interleaved, item_step, original_spelling};
use super::{Field, FieldRef, FieldType, Foreign, List, Record, Tag, UnknownKeys};
use crate::format::envelope::FIRST_OWN_VERSION;
use crate::format::json::{Float, Layout, Writer};

pub struct RecordWriter<'w> {
    out: &'w mut Writer,
    unknown: &'w UnknownKeys,
    /// The path of the value being written. It is tracked only if there are unknown keys to place.
    path: Vec<PathStep>,
    /// Whether to leave out the optional fields that the record's `omits` names.
    omit_defaults: bool,
    is_file: bool,
    is_original_version: bool,
}

/// One value as compact JSON.
pub fn value_text(value: FieldRef) -> String {
    let mut out = Writer::new(Layout::Compact);
    RecordWriter::new(&mut out, &UnknownKeys::default()).value(value);
    out.into_string()
}

impl<'w> RecordWriter<'w> {
    pub fn new(out: &'w mut Writer, unknown: &'w UnknownKeys) -> Self {
        Self { out, unknown, path: Vec::new(), omit_defaults: true, is_file: false, is_original_version: false }
    }

    /// Also writes the optional keys that a file leaves out.
    pub fn omitting_nothing(self) -> Self {
        Self { omit_defaults: false, ..self }
    }

    /// Writes for a file of this format version.
    pub fn at_version(self, version: u32) -> Self {
        Self { is_file: true, is_original_version: version < FIRST_OWN_VERSION, ..self }
    }

    pub fn record(&mut self, tags: &[Tag], record: &dyn Record) {
        let (version, carried) = record.carried();
        if !self.unknown.is_empty() || !carried.is_empty() {
            return self.document(tags, record, &mut |_| {});
        }
        self.out.open(b'{');
        for &tag in tags {
            self.tag(tag, version);
        }
        record.write_plainly(self);
        self.out.close(b'}');
    }

    /// Writes a field of a record that has no keys but its own. `record!` spells out one call for each field, so the
    /// key and the type are constants here.
    #[inline(always)]
    pub fn plain_field(
        &mut self,
        field: &Field,
        value: &impl FieldType,
        record: &impl Record,
        holds_default: impl FnOnce() -> bool,
    ) {
        if !self.omits(record, field, holds_default) {
            self.out.plain_key(field.key);
            match value.view() {
                FieldRef::Stream => self.out.literal("[]"),
                value => self.inlined_value(value),
            }
        }
    }

    /// Like [`record`](Self::record), and calls `on_stream` to write the items of a stream field.
    pub fn document(&mut self, tags: &[Tag], record: &dyn Record, on_stream: &mut dyn FnMut(&mut Writer)) {
        let fields = record.info().fields;
        let unknown_here =
            if self.unknown.is_empty() { &[] } else { self.unknown.at(&dotted(self.path.iter().copied())) };
        let (version, carried) = record.carried();
        let has_extra = !unknown_here.is_empty() || !carried.is_empty();
        let extra = if has_extra { interleaved(unknown_here, carried) } else { Vec::new() };
        // After a mesh changes kind, a key that was unknown may be a key of the new kind. It must not be written twice.
        let is_known =
            |key: &str| tags.iter().any(|tag| tag.key() == key) || fields.iter().any(|field| field.key == key);
        let mut pending = extra.iter().filter(|unknown| !is_known(&unknown.key)).peekable();
        let Self { is_file, is_original_version, .. } = *self;
        let mut write_unknown_up_to = |out: &mut Writer, position: usize| {
            while let Some(unknown) = pending.next_if(|unknown| unknown.position <= position) {
                let key = if is_file { file_spelling(&unknown.key, record, unknown_here) } else { Some(&*unknown.key) };
                let Some(key) = key else { continue };
                out.key(if is_original_version { original_spelling(key, fields) } else { key });
                unknown.value.write(out);
            }
        };

        self.out.open(b'{');
        for position in 0..tags.len() + fields.len() {
            if has_extra {
                write_unknown_up_to(self.out, position);
            }
            match position.checked_sub(tags.len()) {
                None => self.tag(tags[position], version),
                Some(index) => {
                    let mut later = extra.iter().filter(|unknown| unknown.position > position);
                    let is_needed = later.any(|unknown| record.is_needed_by(fields[index].key, &unknown.key));
                    let is_omitted = self.omits(record, &fields[index], || record.holds_default(index));
                    if is_needed || !is_omitted || self.has_unknown_in(&fields[index]) {
                        self.field(record, &fields[index], index, on_stream);
                    }
                }
            }
        }
        if has_extra {
            write_unknown_up_to(self.out, usize::MAX);
        }
        self.out.close(b'}');
    }

    #[inline(always)]
    fn tag(&mut self, tag: Tag, version: u32) {
        self.out.plain_key(tag.key());
        match tag {
            Tag::Text(_, text) => self.out.plain_string(text),
            Tag::Version(_) => self.out.integer(version.into()),
        }
    }

    #[inline(always)]
    fn omits(&self, record: &(impl Record + ?Sized), field: &Field, holds_default: impl FnOnce() -> bool) -> bool {
        field.optional && self.omit_defaults && if field.own { holds_default() } else { record.omits(field.key) }
    }

    /// Whether a record of ours holds unknown keys, which would be lost if it were left out for being the default.
    #[inline(always)]
    fn has_unknown_in(&self, field: &Field) -> bool {
        let path = || dotted(self.path.iter().copied().chain([PathStep::Key(field.key)]));
        field.own && !self.is_original_version && !self.unknown.is_empty() && !self.unknown.at(&path()).is_empty()
    }

    #[inline(always)]
    fn field(&mut self, record: &dyn Record, field: &Field, index: usize, on_stream: &mut dyn FnMut(&mut Writer)) {
        self.out.plain_key(field.key);
        match record.field(index) {
            FieldRef::Stream => {
                self.out.open(b'[');
                on_stream(self.out);
                self.out.close(b']');
            }
            value => self.nested(PathStep::Key(field.key), value),
        }
    }

    #[inline]
    fn nested(&mut self, step: PathStep, value: FieldRef) {
        if self.unknown.is_empty() {
            return self.value(value);
        }
        self.path.push(step);
        self.value(value);
        self.path.pop();
    }

    fn value(&mut self, value: FieldRef) {
        self.inlined_value(value);
    }

    /// Where the type is known, an optimised build keeps only its arm.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn inlined_value(&mut self, value: FieldRef) {
        match value {
            FieldRef::Bool(value) => self.out.boolean(value),
            FieldRef::Integer(value) => self.out.integer(value),
            FieldRef::U64(value) => self.out.literal(itoa::Buffer::new().format(value)),
            FieldRef::F32(value) => self.out.float(value),
            FieldRef::F64(value) => self.out.float(value),
            FieldRef::F32s(values) => self.floats(values),
            FieldRef::F64s(values) => self.floats(values),
            FieldRef::Text(text) => self.out.string(text),
            FieldRef::Uuid(uuid) => self.uuid(uuid),
            FieldRef::OptionalEntity(Some(entity)) => self.uuid(entity.0),
            FieldRef::OptionalEntity(None) | FieldRef::Stream => self.out.literal("null"),
            FieldRef::Choice(choice) => match choice.chosen() {
                Some(name) => self.out.plain_string(name),
                None => self.out.literal("null"),
            },
            FieldRef::Record(record) => self.record(&[], record),
            FieldRef::Variant(variant) => {
                self.record(variant.alternatives()[variant.selected()].tags, variant.record())
            }
            FieldRef::Json(json) => json.write(self.out),
            FieldRef::Foreign(foreign) => self.foreign(foreign),
            FieldRef::List(list) => self.list(list),
            FieldRef::FloatSamples(samples) => self.out.base64(samples.len() * size_of::<f32>(), || samples.to_bytes()),
            FieldRef::ByteSamples(samples) => self.out.base64(samples.len(), || samples.to_bytes()),
            FieldRef::Paint(paint) => self.out.long_plain_string(paint.text()),
        }
    }

    fn uuid(&mut self, uuid: Uuid) {
        self.out.plain_string(uuid.hyphenated().encode_lower(&mut [0; Hyphenated::LENGTH]));
    }

    fn list(&mut self, list: &dyn List) {
        self.out.open(b'[');
        for index in 0..list.count() {
            let item = list.item(index);
            let tags = match item {
                FieldRef::Variant(variant) if !self.unknown.is_empty() => {
                    variant.alternatives()[variant.selected()].tags
                }
                _ => &[],
            };
            self.out.item();
            self.nested(item_step(index, tags), item);
        }
        self.out.close(b']');
    }

    fn foreign(&mut self, foreign: &dyn Foreign) {
        self.out.open(b'{');
        self.out.plain_key("type");
        self.out.string(foreign.type_name());
        self.tag(Tag::Version(1), 1);
        for (key, value) in foreign.fields().members() {
            self.out.key(key);
            value.write(self.out);
        }
        self.out.close(b'}');
    }

    fn floats<Number: Float>(&mut self, values: &[Number]) {
        self.out.open(b'[');
        for &value in values {
            self.out.item();
            self.out.float(value);
        }
        self.out.close(b']');
    }
}
