use super::*;

fn expand(source: &str) -> Result<String> {
    let input: DeriveInput = syn::parse_str(source).unwrap();
    let is_value = input.ident == "Value";
    let tokens = if is_value { value(&input, Place::Value) } else { component(&input, "my-game") };
    tokens.map(|tokens| tokens.to_string())
}

#[test]
fn each_misuse_says_what_to_do() {
    for (source, advice) in [
        ("enum Door { Open }", "derive `GameValue` here"),
        ("struct Door<T> { key: T }", "use owned, concrete types"),
        ("struct Door(f32);", "struct Name { value: Type }"),
        ("struct Door { r#type: u8 }", "call this `kind`"),
        (r#"struct Door { #[jarvig(alias = "version")] age: u8 }"#, "call this `kind`"),
        ("struct Door { next: Vec<Door> }", "`EntityLink`"),
        ("struct Door { key: Option<EntityUuid> }", "`EntityLink`"),
        ("struct Door { key: jarvig_core::EntityHandle }", "`EntityLink`"),
        ("struct Door { next: Option<Self> }", "`EntityLink`"),
        ("struct Door { #[jarvig(default = 1)] speed: f32 }", "the struct's `Default`"),
        (r#"struct Door { #[jarvig(alias = "b")] a: u8, b: u8 }"#, "remove the alias"),
        (r#"struct Door { #[jarvig(alias = "a.b")] a: u8 }"#, "the earlier name"),
        (r#"#[jarvig(name = "Door")] struct Door;"#, "joined by dots"),
        ("#[jarvig(min = 1)] struct Door;", "on its fields"),
        (r#"#[jarvig(name = "a.B")] struct Value;"#, "takes no attributes"),
        ("enum Value { Circle(f32) }", "a field beside the enum"),
        ("struct Door { #[jarvig(precision = 0.1)] angle: f32 }", "`#[jarvig(replicated)]`"),
        ("#[jarvig(replicated)] struct Value;", "takes no attributes"),
        ("enum Value {}", "add a variant"),
        ("union Value { a: u8 }", "use a struct"),
    ] {
        let message = expand(source).expect_err(source).to_string();
        assert!(message.contains(advice), "{source}: {message}");
    }
}

#[test]
fn names_and_tooltips_come_from_the_source() {
    let expanded = expand("/// Opens\n/// slowly.\n///\n/// Creaks.\nstruct Door { inner: other::Door }").unwrap();
    assert!(expanded.contains(r#""my_game.Door""#), "{expanded}");
    assert!(expanded.contains(r#""Opens slowly.\n\nCreaks.""#), "{expanded}");
    assert!(expand("struct Value { r#type: u8 }").unwrap().contains(r#""type""#));
}
