//! Turns the text of a command's arguments into what an action takes.

use refrain_language::key::Key;
use refrain_language::session::operation::Button;
use refrain_language::{Error, Result, Target, session::selector, shorten};

pub fn optional_target(text: &Option<String>) -> Result<Option<Target>> {
    text.as_deref().map(selector::parse).transpose()
}

/// Splits `name=value` or `name: value`.
pub fn split_pair(text: &str, mark: char, option: &str) -> Result<(String, String)> {
    let (name, value) = text.split_once(mark).ok_or_else(|| {
        Error::input(format!("{option} `{}` has no `{mark}`", shorten(text, 20)))
            .hint(format!("Write `{option} 'NAME{mark}VALUE'`."))
    })?;
    Ok((name.trim().to_owned(), if mark == ':' { value.trim() } else { value }.to_owned()))
}

pub fn button_named(name: &Option<String>) -> Button {
    match name.as_deref() {
        Some("right") => Button::Right,
        Some("middle") => Button::Middle,
        _ => Button::Left,
    }
}

/// Translates Playwright's key names, such as `KeyA`, `ShiftLeft` and `ControlOrMeta`, into ours.
pub fn normalize_key(chord: &str) -> String {
    let own = |name: &str| {
        let name = name
            .strip_prefix("Numpad")
            .filter(|key| key.len() == 1 || *key == "Enter")
            .unwrap_or(name);
        let by_code = ('!'..='~').map(Key::typing).find(|key| key.code == name && !key.is_shifted);
        let unsided =
            name.strip_suffix("Left").or(name.strip_suffix("Right")).filter(|key| *key != "Arrow");
        match by_code {
            Some(key) => key.name,
            None if !name.eq_ignore_ascii_case("ControlOrMeta") => unsided.unwrap_or(name).into(),
            None => if cfg!(target_os = "macos") { "Meta" } else { "Control" }.into(),
        }
    };
    chord.split('+').map(own).collect::<Vec<_>>().join("+")
}

/// Gives a bare host its scheme, as an address bar does.
pub fn with_scheme(address: &str) -> String {
    let address = address.trim();
    let (first, rest) = address.split_once(':').unwrap_or_default();
    let has_scheme = !first.is_empty()
        && first.bytes().all(|byte| byte.is_ascii_alphabetic() || byte == b'-')
        && !rest.starts_with(|next: char| next.is_ascii_digit());
    let host = address.split(['/', '?', '#']).next().unwrap_or_default();
    let host = host
        .rsplit_once(':')
        .filter(|(_, port)| port.parse::<u16>().is_ok())
        .map_or(host, |(host, _)| host);
    match host {
        _ if has_scheme || address.starts_with(['/', '.', '?', '#']) => address.to_owned(),
        "localhost" | "127.0.0.1" | "[::1]" => format!("http://{address}"),
        _ => format!("https://{address}"),
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_bare_host_gets_a_scheme() {
        for (given, meant) in [
            ("example.com/a?b=http://c", "https://example.com/a?b=http://c"),
            ("localhost:3000/a", "http://localhost:3000/a"),
            ("localhost.example.com", "https://localhost.example.com"),
            ("127.0.0.1:8000", "http://127.0.0.1:8000"),
            ("[::1]", "http://[::1]"),
            ("/admin/", "/admin/"),
            ("about:blank", "about:blank"),
            ("file:///etc/hosts", "file:///etc/hosts"),
        ] {
            assert_eq!(super::with_scheme(given), meant);
        }
    }

    #[test]
    fn playwrights_key_names_become_ours() {
        for (given, meant) in [
            ("KeyA", "a"),
            ("Shift+Digit1", "Shift+1"),
            ("NumpadEnter", "Enter"),
            ("ShiftLeft", "Shift"),
            ("ArrowLeft", "ArrowLeft"),
        ] {
            assert_eq!(super::normalize_key(given), meant);
        }
    }
}
