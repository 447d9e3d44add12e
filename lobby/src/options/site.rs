//! The name, logo and colours of the built-in web client.

use std::{fs, path::PathBuf};

use anyhow::{Context, Result, bail, ensure};
use bytes::Bytes;

use super::{Entry, entry};

const MAX_NAME_CHARS: usize = 40;
const MAX_LOGO_BYTES: usize = 1 << 20;
/// Each colour that can be set, with its variable in the style sheet.
const COLOURS: [(&str, &str); 8] = [
    ("background", "--night"),
    ("panel", "--panel"),
    ("button", "--raised"),
    ("text", "--text"),
    ("muted", "--muted"),
    ("accent", "--brass"),
    ("on-accent", "--on-brass"),
    ("table", "--felt"),
];

#[derive(Clone, Debug, clap::Args)]
pub struct Site {
    /// What the web client calls the site [default: Croupier]
    #[arg(long, env = "CROUPIER_SITE_NAME", value_name = "NAME", value_parser = parse_name)]
    site_name: Option<String>,

    /// The web client's logo and icon: an SVG, PNG, JPEG or WebP file
    #[arg(long, env = "CROUPIER_SITE_LOGO", value_name = "FILE")]
    site_logo: Option<PathBuf>,

    /// The web client's colours, such as `accent=#e86,table=#246`
    #[arg(long, env = "CROUPIER_SITE_COLOURS", value_name = "PART=COLOUR")]
    #[arg(value_delimiter = ',', value_parser = entry(parse_colour))]
    site_colours: Vec<Entry<String>>,
}

/// A file that is served in place of the bundle's.
pub struct SiteFile {
    pub path: &'static str,
    pub content_type: &'static str,
    pub content: Bytes,
}

fn parse_name(typed: &str) -> Result<String> {
    Ok(crate::text::required_line("it", typed, MAX_NAME_CHARS)?)
}

/// Gives the declaration in CSS.
fn parse_colour(typed: &str) -> Result<String> {
    let (part, colour) = typed.split_once('=').unwrap_or((typed, ""));
    let known = (COLOURS.iter()).find(|(name, _)| name.eq_ignore_ascii_case(part.trim()));
    let Some((_, variable)) = known else {
        bail!("the parts are {}", COLOURS.map(|(name, _)| name).join(", "));
    };
    let digits = colour.trim().trim_start_matches('#');
    let is_hex = matches!(digits.len(), 3 | 6) && digits.bytes().all(|it| it.is_ascii_hexdigit());
    ensure!(is_hex, "a colour is written as #RGB or #RRGGBB");
    // These shades would otherwise stay green.
    let mix = |with: &str| format!("color-mix(in srgb,#{digits},{with})");
    let shades = match *variable {
        "--night" => "--glow:transparent;".to_owned(),
        "--felt" => {
            let (light, dark) = (mix("#fff 10%"), mix("#000 27%"));
            format!("--felt-light:{light};--felt-dark:{dark};")
        }
        _ => String::new(),
    };
    Ok(format!("{variable}:#{digits};{shades}"))
}

impl Site {
    /// `index` is the bundle's own `index.html`.
    pub fn files(&self, index: &str) -> Result<Vec<SiteFile>> {
        let file = |path, content_type, content| SiteFile {
            path,
            content_type,
            content,
        };
        let (mut files, mut page) = (Vec::new(), index.to_owned());
        if let Some(name) = &self.site_name {
            page = page.replace("Croupier", &name.replace('&', "&amp;").replace('<', "&lt;"));
        }
        let colours: String = self.site_colours.iter().flatten().cloned().collect();
        if !colours.is_empty() {
            page = page.replace(
                "</head>",
                r#"<link rel="stylesheet" href="site.css" /></head>"#,
            );
            files.push(file(
                "/site.css",
                "text/css",
                format!(":root{{{colours}}}").into(),
            ));
        }
        if page != index {
            let page = Bytes::from(page);
            files.extend(
                ["/", "/index.html"].map(|at| file(at, "text/html; charset=utf-8", page.clone())),
            );
        }
        if let Some(path) = &self.site_logo {
            let flag = format!("--site-logo {}", path.display());
            let ending = path.extension().unwrap_or_default().to_ascii_lowercase();
            let content_type = match ending.to_str() {
                Some("svg") => "image/svg+xml",
                Some("png") => "image/png",
                Some("jpg" | "jpeg") => "image/jpeg",
                Some("webp") => "image/webp",
                _ => bail!("{flag} must end in .svg, .png, .jpg or .webp"),
            };
            let logo = fs::read(path).with_context(|| format!("cannot read {flag}"))?;
            ensure!(logo.len() <= MAX_LOGO_BYTES, "{flag} is over 1 MiB");
            // The second is the tab's icon while a table waits, which the title also tells.
            let logo = Bytes::from(logo);
            files.extend(["/icon.svg", "/turn.svg"].map(|at| file(at, content_type, logo.clone())));
        }
        Ok(files)
    }
}
