/// Texts that any field must either accept or refuse cleanly. Each fits in a request.
pub fn awkward_texts() -> Vec<String> {
    let short = [
        "",
        " ",
        "\0",
        "a\0b",
        "a\nb",
        "\u{202e}",
        "\u{10ffff}",
        "İß🂡",
        "%",
        "'); DROP TABLE players; --",
        "-1",
    ];
    let long = [("é", 151), ("x", 300), ("x", 10_000), ("x", 20_000)];
    let long = long.map(|(letter, count)| letter.repeat(count));
    short.map(String::from).into_iter().chain(long).collect()
}
