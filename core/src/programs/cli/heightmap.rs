//! `jarvig heightmap`: gives a terrain the heights of a file, or writes its heights to one.

use std::path::{Path, PathBuf};

use clap::builder::{PossibleValuesParser, TypedValueParser};
use serde_json::{Value, json};

use super::edit::find_entity;
use super::files::{level_path, open_for_editing, report_raised_version, report_save};
use super::{Outcome, Status};
use crate::content::terrain::{ByteOrder, HeightmapError, HeightmapFormat, HeightmapLayout, HeightmapOptions};
use crate::format::entity_uuid::EntityUuid;
use crate::format::problem::{Problem, Problems};
use crate::format::text::{printable_path, quoted};
use crate::level::component::Terrain;
use crate::level::document::LevelDocument;
use crate::level::edit::Edit;
use crate::level::entity::Entity;
use crate::level::scene::{EntityRef, Scene};
use crate::programs::output::{print_json, print_message, print_problems};
use crate::programs::usage::parse_size;
use crate::save::path::folder_of;
use crate::save::{read_file, write_in_project};
use crate::world::SceneWorld;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Replace a terrain's heights with those of a .png, .r16, .raw or .r32 file
    Import(Import),
    /// Write a terrain's heights to a .png, .r16, .raw or .r32 file
    Export(Export),
}

#[derive(clap::Args)]
pub struct Import {
    #[command(flatten)]
    shared: Shared,
    /// The heightmap
    file: PathBuf,
    /// Add a terrain of this name, with the file's cells. A level with no terrain gets one anyway
    #[arg(long, value_name = "NAME", conflicts_with = "terrain")]
    new: Option<String>,
    /// The samples in a raw file's rows, and its rows [default: a square, or the terrain's own]
    #[arg(long, value_name = "WxH", value_parser = parse_size)]
    size: Option<[u32; 2]>,
    /// Give the terrain as many cells as the file has, in place of stretching the file over it
    #[arg(long)]
    match_cells: bool,
    /// The terrain's width along X [default: as it is, or 1 m a cell for a new one]
    #[arg(long, value_name = "METRES")]
    width: Option<f32>,
    /// The heights of black and of white [default: the terrain's own limits]
    #[arg(long, num_args = 2, value_names = ["LOWEST", "HIGHEST"], allow_negative_numbers = true)]
    #[arg(action = clap::ArgAction::Set)]
    heights: Option<Vec<f32>>,
}

#[derive(clap::Args)]
pub struct Export {
    #[command(flatten)]
    shared: Shared,
    /// The file to write
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
}

#[derive(clap::Args)]
struct Shared {
    /// The level or prefab; a project stands for its startup level
    level: PathBuf,
    /// The terrain's name or UUID, if the level has several
    #[arg(long, value_name = "ENTITY")]
    terrain: Option<String>,
    /// The file's format [default: by its extension]
    #[arg(long)]
    #[arg(value_parser = PossibleValuesParser::new(HeightmapFormat::EXTENSIONS.iter().copied()).map(format_named))]
    format: Option<HeightmapFormat>,
    /// A raw file's byte order [default: found on import, and little on export]
    #[arg(long, value_name = "ORDER", value_parser = PossibleValuesParser::new(["little", "big"]).map(order_named))]
    byte_order: Option<ByteOrder>,
}

fn format_named(extension: String) -> HeightmapFormat {
    HeightmapFormat::of_path(Path::new("file").with_extension(extension)).unwrap_or_default()
}

fn order_named(name: String) -> ByteOrder {
    if name == ByteOrder::Big.name() { ByteOrder::Big } else { ByteOrder::Little }
}

pub fn run(command: &Command, json: bool) -> Outcome {
    let result = match command {
        Command::Import(arguments) => import(arguments)?,
        Command::Export(arguments) => export(arguments)?,
    };
    if json {
        print_json(&result)?;
    }
    Ok(Status::Success)
}

fn import(arguments: &Import) -> Result<Value, Problems> {
    let path = level_path(&arguments.shared.level)?;
    let (mut file, before) = open_for_editing(&path)?;
    let has_no_terrain = arguments.shared.terrain.is_none() && before.with::<Terrain>().next().is_none();
    let is_new = arguments.new.is_some() || has_no_terrain;
    let (mut entity, mut terrain) = if is_new {
        (Entity::new(arguments.new.as_deref().unwrap_or("Terrain")), Terrain::default())
    } else {
        let (entity, terrain) = find_terrain(&before, &arguments.shared, &path)?;
        (entity.to_entity(), terrain.clone())
    };
    let layout = read_into(&mut terrain, arguments, is_new)?;

    let uuid = entity.uuid;
    let name = quoted(&entity.name);
    entity.set(terrain.clone());
    let edit = if is_new { Edit::Create(entity) } else { Edit::SetComponent(uuid, terrain.clone().into()) };
    let mut world = SceneWorld::from_document(&before);
    world.apply("Import Heightmap", [edit]).map_err(|error| Problem::error(error.to_string()).in_file(&path))?;
    let after = world.to_document();
    report_save(&path, &file.save(&after)?);
    report_raised_version(&path, before.format_version(), after.format_version());

    let [columns, rows] = terrain.cells();
    let scale = if layout.is_in_metres { "Its samples are metres".to_owned() } else { scale_of(&terrain) };
    print_message(format_args!(
        "Imported {layout}, into {}{name}: {columns} by {rows} cells, {} by {} m. {scale}.",
        if is_new { "the new terrain " } else { "" },
        terrain.width_m,
        terrain.depth_m
    ));
    Ok(result_json(uuid, &terrain, layout))
}

fn read_into(terrain: &mut Terrain, arguments: &Import, is_new: bool) -> Result<HeightmapLayout, Problems> {
    if let Some(&[lowest, highest]) = arguments.heights.as_deref() {
        if !(lowest.is_finite() && highest.is_finite() && lowest < highest) {
            return Err(Problem::error(format!("`--heights` must rise, and runs from {lowest} to {highest}")).into());
        }
        terrain.height_min = lowest;
        terrain.height_max = highest;
    }
    if let Some(width) = arguments.width.filter(|width| !(width.is_finite() && *width > 0.0)) {
        return Err(Problem::error(format!("`--width` must be more than 0, not {width}")).into());
    }
    let format = arguments.shared.format.or_else(|| HeightmapFormat::of_path(&arguments.file));
    let options = HeightmapOptions {
        // Only a raw file needs its size told.
        format: format.or(arguments.size.map(|_| HeightmapFormat::Raw)).unwrap_or_default(),
        size: arguments.size,
        byte_order: arguments.shared.byte_order,
        match_cells: arguments.match_cells || is_new,
    };
    let layout = terrain.set_heightmap(&read_file(&arguments.file)?, &options).map_err(|error| {
        let help = match error {
            HeightmapError::UnknownSize(_) => Some("give its width and height with `--size WxH`, or its `--format`"),
            HeightmapError::Unreadable(_) if format.is_none() => Some("if it is a raw file, add `--format raw`"),
            _ => None,
        };
        Problem { help: help.map(str::to_owned), ..Problem::error(error.to_string()) }.in_file(&arguments.file)
    })?;
    let cells = terrain.cells();
    if let Some(spacing_m) = arguments.width.map(|width| width / cells[0] as f32).or(is_new.then_some(1.0)) {
        terrain.resize(cells, spacing_m);
    }
    Ok(layout)
}

fn export(Export { shared, output }: &Export) -> Result<Value, Problems> {
    let format = shared.format.or_else(|| HeightmapFormat::of_path(output)).ok_or_else(|| {
        let problem = Problem::error("its extension names no heightmap format").in_file(output);
        problem.with_help("end it in .png, .r16, .raw or .r32, or give `--format`")
    })?;
    let path = level_path(&shared.level)?;
    let level = LevelDocument::open(&path)?;
    let (entity, terrain) = find_terrain(&level, shared, &path)?;
    let format = if format == HeightmapFormat::Raw { HeightmapFormat::R16 } else { format };
    let byte_order = shared.byte_order.unwrap_or_default();
    report_save(output, &write_in_project(folder_of(output), output, &terrain.heightmap(format, byte_order))?);
    if terrain.exceeds_height_limits() {
        print_problems([&Problem::warning("ground beyond `height_min` or `height_max` is cut off").in_file(output)]);
    }
    let layout = HeightmapLayout {
        format,
        size: terrain.cells().map(|count| count + 1),
        byte_order: matches!(format, HeightmapFormat::R16 | HeightmapFormat::R32).then_some(byte_order),
        is_in_metres: false,
    };
    print_message(format_args!("Wrote {layout}, to {}. {}.", printable_path(output), scale_of(terrain)));
    Ok(result_json(entity.uuid(), terrain, layout))
}

/// The terrain that was named, or else the only one.
fn find_terrain<'a>(level: &'a Scene, shared: &Shared, path: &Path) -> Result<(EntityRef<'a>, &'a Terrain), Problems> {
    let refused = |message: String| Problem::error(message).in_file(path);
    let mut terrains = level.with::<Terrain>();
    if let Some(name) = &shared.terrain {
        let uuid = find_entity(level, name).map_err(refused)?;
        let named = terrains.find(|(entity, _)| entity.uuid() == uuid);
        return named.ok_or_else(|| refused(format!("{} has no Terrain", quoted(name))).into());
    }
    match (terrains.next(), terrains.next()) {
        (None, _) => Err(refused("it has no terrain".to_owned()).into()),
        (Some(only), None) => Ok(only),
        (Some((first, _)), Some((second, _))) => {
            let names = format!("{} and {}", quoted(first.name()), quoted(second.name()));
            Err(refused(format!("it has several terrains, such as {names}"))
                .with_help("name one with `--terrain`")
                .into())
        }
    }
}

fn scale_of(terrain: &Terrain) -> String {
    format!("Black is {} m and white is {} m", terrain.height_min, terrain.height_max)
}

fn result_json(entity: EntityUuid, terrain: &Terrain, layout: HeightmapLayout) -> Value {
    json!({
        "entity": entity.to_string(),
        "format": layout.format.extension(),
        "size": layout.size,
        "byte_order": layout.byte_order.map(ByteOrder::name),
        "cells": terrain.cells(),
        "height_min": terrain.height_min,
        "height_max": terrain.height_max,
    })
}
