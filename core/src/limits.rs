//! The size limits of files and levels. A file or an edit that exceeds one is refused with an error.

/// The largest file that is read, in bytes.
pub const FILE_BYTES: u64 = 2 << 30;
/// The most entities in one level or world.
pub const ENTITIES: usize = 2_000_000;
/// The deepest nesting of JSON arrays and objects.
pub const JSON_DEPTH: u32 = 64;
/// The most triangles in one model, counting a mesh once for each node and instance that shows it.
pub const MODEL_TRIANGLES: usize = 50_000_000;
/// The most bytes of each of these in a model: decoded Draco data, expanded meshopt and sparse data, and image files.
pub const MODEL_DECODED_BYTES: u64 = 4 << 30;
/// The most morph targets of one mesh whose resting weight is not zero.
pub const MODEL_MORPH_TARGETS: usize = 1024;
/// The most joints that move one vertex of a model. Further ones are ignored.
pub const MODEL_JOINTS_PER_VERTEX: u32 = 32;
/// The most segments, and the most rings, of a builtin sphere.
pub const SPHERE_DIVISIONS: u32 = 1024;
/// The most materials that a block can have beside its main one.
pub const BLOCK_MATERIALS: usize = 15;
/// The most corners that the faces of a block's `body` have together. With more, a box stands in for it.
pub const BODY_CORNERS: usize = 200_000;
/// The most corners of one face of a block's `body`.
pub const BODY_FACE_CORNERS: usize = 4096;
/// The most tests that dividing a `body` into triangles and checking them may take, for each corner of its faces.
pub const BODY_WORK_PER_CORNER: usize = 500;
/// The smallest that one copy of a texture can be, in metres, when it is laid by the metre.
pub const MIN_TILE_M: f64 = 0.001;
/// The largest that one copy of a texture can be, and the furthest that it can be slid, in metres.
pub const MAX_TILE_M: f64 = 10_000.0;
/// The most texels along one side of a texture's image.
pub const IMAGE_SIDE: u32 = 16_384;
/// A WebP image, and the mip that is read from a KTX2 image, may have as many texels as a square of this side.
pub const WHOLE_IMAGE_SIDE: u32 = 8192;
/// The most segments of a cylinder, a cone or an arch.
pub const SHAPE_SEGMENTS: u32 = 256;
/// The most steps in a flight of stairs.
pub const STAIR_STEPS: u32 = 1024;
/// The most cutters that may cut one block or shape. With more, it is left uncut.
pub const CUTTERS_PER_SHAPE: usize = 256;
/// The most triangles in a block or shape and its cutters together, and in the result. With more, it is left uncut.
pub const CUT_TRIANGLES: usize = 50_000;
/// The most work in one cut. Each subtraction counts its triangles, and the pairs of them whose bounding boxes meet.
/// With more, the block or shape is left uncut, on every machine alike.
pub const CUT_WORK: usize = 1_000_000;
/// A cut that has not ended after this many seconds is stuck, and is given up. [`CUT_WORK`] allows far less.
pub const CUT_SECONDS: u64 = 60;
/// The most cells along one side of a terrain.
pub const TERRAIN_CELLS: u32 = 2048;
/// The most material layers of a terrain.
pub const TERRAIN_LAYERS: usize = 8;
/// The most samples along one side of a heightmap file: four times the resolution of the largest terrain.
pub const HEIGHTMAP_SIDE: u32 = 4 * TERRAIN_CELLS + 1;
/// The furthest from zero that a sample of a heightmap can be, where its samples are metres.
pub const HEIGHTMAP_METRES: f32 = 1e6;
/// The most scatters in one level. Those after them grow nothing.
pub const SCATTERS: usize = 256;
/// The most entities in a prefab that is scattered.
pub const SCATTERED_PREFAB_ENTITIES: usize = 256;
/// The most meshes that a level's scatters put on the GPU at once. With more, their view distances are shortened.
pub const SCATTERED_MESHES: usize = 3_000_000;
/// The most folders that edits can give a level. A file may hold more.
pub const FOLDERS: usize = 10_000;
/// The longest name of a folder in a level's `organization`, in characters.
pub const FOLDER_NAME_CHARACTERS: usize = 64;
/// The most characters of an entity's name that a problem, a difference, a conflict or an override repeats.
pub const REPEATED_NAME_CHARACTERS: usize = 256;
/// The most entities that one use of the editor's Array makes.
pub const ARRAY_ENTITIES: usize = 100_000;
/// The most game components on one entity.
pub const GAME_COMPONENTS_PER_ENTITY: usize = 1024;
/// The longest name of a game component's type, in bytes.
pub const TYPE_NAME_BYTES: usize = 256;
/// The deepest nesting of structs, lists and options in a game component's type, counting the component itself.
pub const TYPE_DEPTH: u32 = 16;
/// The most values that a game component's defaults may stand for, with the defaults inside them filled in. Long text
/// counts as several values, and a struct's field that a default spells out counts twice.
pub const DEFAULT_VALUES: usize = 1_000_000;
/// The largest `Components.jarvigtypes` file, in bytes.
pub const TYPES_FILE_BYTES: u64 = 16 << 20;
/// The largest saved game, in bytes.
pub const SAVED_GAME_BYTES: u64 = 256 << 20;
/// The most status keys, and the most console commands, that a game can add to one world.
pub const GAME_NAMES: usize = 256;
/// The longest status key or command name of a game, in bytes.
pub const GAME_NAME_BYTES: usize = 64;
/// The longest status value (as JSON), command's help, command's arguments or failure message of a game, in bytes.
pub const GAME_TEXT_BYTES: usize = 16 * 1024;
/// The most console commands that can wait for one step.
pub const WAITING_COMMANDS: usize = 1024;
/// The largest key file or token file, in bytes.
pub const KEY_FILE_BYTES: u64 = 64 << 10;
/// The most used tokens that a server remembers. With more, those that are nearest to expiring do so early.
pub const USED_TOKENS: usize = 250_000;
/// The most handshakes that a server has under way, and the most that it begins in a second.
pub const HANDSHAKES: usize = 256;
/// A server drops a client that has been silent for this many seconds.
pub const SILENCE_SECONDS: u64 = 10;
/// The most that a server takes from one client in a second. A datagram counts 512 bytes more, and a message 32.
pub const UPLOAD_BYTES_PER_SECOND: usize = 256 << 10;
/// The most bytes of the server's log that wait for their reader. Further lines are dropped, and counted.
pub const LOG_BACKLOG_BYTES: usize = 2 << 20;
/// The most bytes of the server's answers that wait for their reader. The console then takes no more lines.
pub const ANSWER_BACKLOG_BYTES: usize = 4 << 20;
/// The longest request for `/metrics` or `/healthz`, with its headers, in bytes.
pub const HTTP_REQUEST_BYTES: usize = 8 << 10;
/// The most connections to the server's `--metrics` address. One more closes the oldest.
pub const HTTP_CONNECTIONS: usize = 64;
/// How long such a connection may last, in seconds.
pub const HTTP_SECONDS: u64 = 5;
/// The most actions that a bindings file can list.
pub const INPUT_ACTIONS: usize = 256;
/// The most bindings of one action.
pub const BINDINGS_PER_ACTION: usize = 32;
/// The most presses of one action that can wait for a step. A step and the one after it take one.
pub const WAITING_PRESSES: u32 = 16;
/// The largest input script, in bytes.
pub const INPUT_SCRIPT_BYTES: u64 = 64 << 20;
/// The most spawned entities, and the most other changed ones, whose hashes a recording lists for one step.
pub const RECORDED_ENTITIES: usize = 8;
/// The longest line of a recording, in bytes. A recording can have any number of lines.
pub const RECORDING_LINE_BYTES: u64 = 256 << 10;
/// The most players in one world.
pub const PLAYERS: usize = 1024;
/// The longest name of a player, in characters.
pub const PLAYER_NAME_CHARACTERS: usize = 32;
/// The longest message from a player to the game, in bytes.
pub const PLAYER_MESSAGE_BYTES: usize = 1024;
/// The most messages that a player's machine can send at once. It can send one more with each step.
pub const PLAYER_MESSAGE_BURST: u32 = 60;
/// The longest message from the game to a player, in bytes.
pub const GAME_MESSAGE_BYTES: usize = 16 * 1024;
/// The most messages that a game can send in one step, and the most that it can receive.
pub const WAITING_MESSAGES: usize = 16 * 1024;
/// The most bytes of the game's messages that can wait for one client. A client that falls further behind is dropped.
pub const MESSAGE_BACKLOG_BYTES: usize = 1 << 20;
/// How many bytes a second a server sends each client, unless it is told otherwise.
pub const CLIENT_BYTES_PER_SECOND: u32 = 56_000;
/// The budgets that it can be given, in bytes a second.
pub const CLIENT_RATES: std::ops::RangeInclusive<u32> = 10_000..=1_000_000;
/// How many players a server takes over the network, unless it is told otherwise.
pub const DEFAULT_REMOTE_PLAYERS: usize = 64;
/// The most players that a server takes over the network. It keeps the rest of its 1,024 connections free.
pub const REMOTE_PLAYERS: usize = 992;
/// The largest change to one entity that a client takes, in bytes. The largest terrain's heights fit.
pub const REPLICATED_CHANGE_BYTES: usize = 128 << 20;
/// The most local entities that a game can show in one frame.
pub const LOCAL_ENTITIES: usize = 10_000;
/// How far from the origin physics reaches, in metres along each axis. Anything beyond is not solid, and does not move.
pub const PHYSICS_REACH_M: f64 = 1e12;
/// The greatest speed of a body or a pawn, in metres a second.
pub const SPEED: f64 = 400.0;
/// The most entities in one prefab, with those of the prefabs nested in it.
pub const PREFAB_ENTITIES: usize = 200_000;
/// The smallest scale at which a model can be imported.
pub const MIN_IMPORT_SCALE: f64 = 1e-6;
/// The largest scale at which a model can be imported.
pub const MAX_IMPORT_SCALE: f64 = 1e6;
/// How much of its models' JSON the opening of a level reads, in bytes, to warn of their missing buffers and images.
/// `jarvig validate` and the editor read all of it.
pub const OPENING_MODEL_JSON_BYTES: u64 = 8 << 20;
/// The most prefabs that can be nested one inside another.
pub const PREFAB_DEPTH: usize = 32;
