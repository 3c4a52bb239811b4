//! What an image's file name says that it holds: `rock_wall_nor_gl_2k`, `Crate_Wood_BaseColor`.

use super::set::GreenChannel;

/// A map of one number for each texel.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Scalar {
    Occlusion,
    Roughness,
    /// One minus the roughness.
    Gloss,
    Metalness,
    Opacity,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Role {
    Color,
    /// Its alpha is the opacity.
    ColorAndOpacity,
    Emission,
    /// With the direction of its green channel, if the name gives that.
    Normal(Option<GreenChannel>),
    /// Each with its channel.
    Scalars(&'static [(Scalar, usize)]),
    /// A kind of map that is not drawn.
    Unsupported(&'static str),
    /// A picture of the material, for people.
    Preview,
}

use Role::*;
use Scalar::*;

/// Each role with its names, in lower case and without separators.
const NAMES: &[(Role, &str)] = &[
    (Color, "color colour basecolor basecolour basemap albedo alb diffuse diffusecolor diff dif col"),
    (ColorAndOpacity, "albedotransparency albedoalpha albedoopacity basecoloralpha basecoloropacity"),
    (Emission, "emission emissive emit emissioncolor emissivecolor glow"),
    (Normal(None), "normal normals norm nrm nrml"),
    (Normal(Some(GreenChannel::Up)), "normalgl normalopengl normalogl norgl nrmgl nor"),
    (Normal(Some(GreenChannel::Down)), "normaldx normaldirectx nordx nrmdx"),
    (Scalars(&[(Occlusion, 0)]), "ambientocclusion occlusion mixedao ao occ"),
    (Scalars(&[(Roughness, 0)]), "roughness rough rgh"),
    (Scalars(&[(Gloss, 0)]), "gloss glossiness smoothness"),
    (Scalars(&[(Metalness, 0)]), "metalness metallic metal mtl"),
    (Scalars(&[(Opacity, 0)]), "opacity opacitymask alpha alphamask cutout"),
    (
        Scalars(&[(Occlusion, 0), (Roughness, 1), (Metalness, 2)]),
        "arm orm occlusionroughnessmetallic occlusionroughnessmetalness aoroughnessmetallic aoroughmetal",
    ),
    (Scalars(&[(Roughness, 0), (Metalness, 1), (Occlusion, 2)]), "rma"),
    (Scalars(&[(Metalness, 0), (Roughness, 1), (Occlusion, 2)]), "mra mrao"),
    (Scalars(&[(Occlusion, 0), (Roughness, 1)]), "ord ordp"),
    // glTF's.
    (Scalars(&[(Roughness, 1), (Metalness, 2)]), "metallicroughness metalnessroughness metalroughness metalrough"),
    (Scalars(&[(Roughness, 1), (Metalness, 2)]), "roughnessmetallic roughnessmetalness"),
    // Unity's.
    (Scalars(&[(Metalness, 0), (Gloss, 3)]), "metallicsmoothness metallicgloss"),
    (Scalars(&[(Metalness, 0), (Occlusion, 1), (Gloss, 3)]), "maskmap"),
    (Unsupported("height"), "height displacement displace disp bump"),
    (Unsupported("specular"), "specular spec specularcolor specularlevel specularsmoothness specularglossiness"),
    (Unsupported("cavity and curvature"), "cavity curvature"),
    (Unsupported("translucency"), "translucency translucent transmission subsurface subsurfacecolor sss scattering"),
    (Unsupported("sheen and coat"), "fuzz sheen sheencolor sheenroughness coatcolor coatnormal coatroughness"),
    (Unsupported("bent normal"), "bentnormal"),
    (Unsupported("rough_ao"), "roughao"),
    (Preview, "preview thumb thumbnail"),
];

/// Unreal's suffixes. `Wall_B` could as well be a second wall, so they count only beside a `_N`.
const LETTERS: &[(Role, &str)] = &[
    (Color, "b bc d"),
    (Emission, "e"),
    (Normal(None), "n"),
    (Scalars(&[(Roughness, 0)]), "r"),
    (Scalars(&[(Metalness, 0)]), "m"),
    (Unsupported("height"), "h"),
];

/// Words that may follow the role, as may numbers.
const TRAILERS: [&str; 12] =
    ["map", "tex", "texture", "png", "jpg", "jpeg", "webp", "bit", "lod", "srgb", "raw", "linear"];
const MOST_WORDS_IN_A_ROLE: usize = 4;

/// One way to split a name. `Rusty_Metal_Roughness` may be the roughness of `Rusty_Metal`, or two maps of `Rusty`.
#[derive(Clone, Debug)]
pub(super) struct Reading {
    /// What comes before the role, in lower case and without separators or resolution.
    pub material: String,
    pub role: Role,
}

pub(super) struct MapName {
    words: Vec<String>,
    /// Its reading as several maps' names, joined.
    joined: Option<Reading>,
    /// The resolution, if the name gives one.
    pub side: Option<u32>,
}

impl MapName {
    pub fn new(stem: &str) -> Self {
        Self { joined: joined_reading(stem), ..Self::single(stem) }
    }

    fn single(stem: &str) -> Self {
        let mut name = Self { words: Vec::new(), joined: None, side: None };
        for word in words_of(stem) {
            let number = name.words.last().and_then(|last| last.parse::<u32>().ok());
            match (word.as_str(), number) {
                ("k", Some(thousands)) => {
                    name.side = Some(thousands.saturating_mul(1024));
                    name.words.pop();
                }
                ("256" | "512" | "1024" | "2048" | "4096" | "8192", _) => {
                    name.side = word.parse().ok();
                    name.words.pop_if(|last| last == "x");
                }
                ("png" | "jpg", _) => {}
                _ => name.words.push(word),
            }
        }
        name
    }

    /// All of it, in the form of [`Reading::material`].
    pub fn whole(&self) -> String {
        self.words.concat()
    }

    pub fn ends_in_n(&self) -> bool {
        self.words.last().is_some_and(|word| word == "n")
    }

    /// The readings that it allows, with the longest role first.
    pub fn readings(&self, with_letters: bool) -> Vec<Reading> {
        let mut readings = Vec::from_iter(self.joined.clone());
        for end in (1..=self.words.len()).rev() {
            for start in end.saturating_sub(MOST_WORDS_IN_A_ROLE)..end {
                let ending = self.words[start..end].concat();
                let mut known = NAMES.iter().chain(LETTERS.iter().filter(|_| with_letters));
                if let Some(&(role, _)) = known.find(|(_, names)| names.split(' ').any(|name| name == ending)) {
                    readings.push(Reading { material: self.words[..start].concat(), role });
                }
            }
            let last = self.words[end - 1].as_str();
            if !TRAILERS.contains(&last) && !last.starts_with(|first: char| first.is_ascii_digit()) {
                break;
            }
        }
        readings
    }
}

/// Blender packs maps as glTF does, and names the result after them: `Crate_Metallic-Crate_Roughness`.
fn joined_reading(stem: &str) -> Option<Reading> {
    let parts: Vec<_> = stem.split('-').map(|part| MapName::single(part).readings(false)).collect();
    parts[0].iter().find_map(|Reading { material, .. }| {
        let role_of = |part: &Vec<Reading>| Some(part.iter().find(|reading| reading.material == *material)?.role);
        let roles: Vec<Role> = parts.iter().map(role_of).collect::<Option<_>>()?;
        let has = |scalar| roles.iter().any(|role| matches!(role, Scalars([(held, _)]) if *held == scalar));
        let role = match (has(Occlusion), has(Roughness), has(Metalness)) {
            (true, true, true) => Scalars(&[(Occlusion, 0), (Roughness, 1), (Metalness, 2)]),
            (true, true, false) => Scalars(&[(Occlusion, 0), (Roughness, 1)]),
            (true, false, true) => Scalars(&[(Occlusion, 0), (Metalness, 2)]),
            (false, true, true) => Scalars(&[(Roughness, 1), (Metalness, 2)]),
            _ if roles.contains(&Color) && has(Opacity) => ColorAndOpacity,
            _ => return None,
        };
        Some(Reading { material: material.clone(), role })
    })
}

/// Splits at separators, round numbers, and where a capital starts a word.
fn words_of(stem: &str) -> Vec<String> {
    let mut words = Vec::new();
    for part in stem.split(|character: char| !character.is_alphanumeric()) {
        let characters: Vec<char> = part.chars().collect();
        let starts_word = |index: usize| {
            let (before, here) = (characters[index - 1], characters[index]);
            let is_before_lower = characters.get(index + 1).is_some_and(|next| next.is_lowercase());
            before.is_ascii_digit() != here.is_ascii_digit()
                || here.is_uppercase() && (before.is_lowercase() || is_before_lower)
        };
        for (index, character) in characters.iter().enumerate() {
            if index == 0 || starts_word(index) {
                words.push(String::new());
            }
            words.last_mut().into_iter().for_each(|word| word.extend(character.to_lowercase()));
        }
    }
    words
}
