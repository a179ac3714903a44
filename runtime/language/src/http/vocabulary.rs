//! The English words by which requests and controls hint at what they do.

/// Keys whose value names an operation, in a query or a body.
const NAMING_KEYS: &[&str] = &[
    "act", "action", "call", "cmd", "command", "do", "fn", "func", "function", "handler", "intent",
    "method", "methodname", "op", "operation", "operationname", "procedure", "rpc",
];
/// Keys whose value narrows an operation down, and is as often part of a record.
const NARROWING_KEYS: &[&str] =
    &["api", "class", "controller", "event", "model", "module", "msg", "service", "task", "type"];
/// The objects in which protocols wrap a call.
const WRAPPERS: &[&str] = &["params", "payload", "request", "body", "message"];
const NAMING_HEADERS: &[&str] = &[
    "action", "command", "function", "handler", "method", "operation", "procedure", "route", "rpc",
    "soapaction", "target",
];
/// Keys whose value is a path, but only says where to go afterwards.
const RETURNING_KEYS: &[&str] = &[
    "back", "callback", "continue", "dest", "destination", "from", "goto", "next", "redirect",
    "ref", "referer", "referrer", "return", "returnurl", "success", "to", "url",
];
const DISPATCHERS: &[&str] = &[
    "", "action", "ajax", "api", "app", "batch", "call", "endpoint", "exec", "gateway", "graphql",
    "handler", "index", "json", "jsonrpc", "main", "rpc", "service", "soap", "xmlrpc",
];

/// These indicate a read anywhere in a name.
pub const READING_VERBS: &[&str] = &[
    "autocomplete", "describe", "fetch", "find", "get", "lookup", "retrieve", "search", "suggest",
    "suggestions", "typeahead",
];
/// These are also nouns, so they indicate a read only at the start of a name.
const READING_STARTS: &[&str] = &[
    "aggregate", "browse", "count", "filter", "list", "load", "poll", "preview", "query", "render",
];
/// These indicate a read in an RPC name, but not in a path such as `/mail/7/read`.
const READING_CALLS: &[&str] = &[
    "connected", "details", "exists", "history", "info", "list", "metadata", "onchange",
    "prevalidate", "read", "schema", "show", "stats", "status", "summary", "version",
];
/// Verbs whose effect is hard to undo.
pub const DESTRUCTIVE: &[&str] = &[
    "cancel", "checkout", "deactivate", "delete", "destroy", "erase", "pay", "publish", "purchase",
    "purge", "refund", "remove", "revoke", "send", "transfer", "trash",
];
/// Verbs that act at once, even on a link.
pub const ACTING: &[&str] = &[
    "accept", "activate", "approve", "archive", "assign", "ban", "block", "buy", "commit",
    "confirm", "deploy", "disable", "duplicate", "enable", "execute", "install", "lock", "mark",
    "merge", "move", "promote", "reject", "reopen", "reset", "restart", "restore", "spam",
    "subscribe", "suspend", "toggle", "unapprove", "unblock", "uninstall", "unlock", "unpublish",
    "unsubscribe", "untrash", "vote",
];
/// Verbs that write in a request. On a link, they usually lead to a form.
const EDITING: &[&str] = &[
    "add", "apply", "book", "change", "clear", "close", "copy", "create", "drop", "edit", "import",
    "insert", "invite", "order", "patch", "post", "put", "register", "rename", "replace", "run",
    "save", "set", "start", "stop", "store", "submit", "update", "upload", "upsert", "write",
];
const HOUSEKEEPING: &[&str] =
    &["bus", "heartbeat", "keepalive", "longpoll", "ping", "poll", "presence", "typing"];

/// The lower-case words of a text or an identifier such as `fetchRedirect`.
pub fn words(text: &str) -> Vec<String> {
    let mut spaced = String::new();
    let mut follows_lower = false;
    for character in text.chars() {
        if follows_lower && character.is_uppercase() {
            spaced.push(' ');
        }
        follows_lower = character.is_lowercase();
        spaced.extend(character.to_lowercase());
    }
    spaced
        .split(|character: char| !character.is_alphanumeric())
        .filter(|word| !word.is_empty())
        .map(str::to_owned)
        .collect()
}

pub fn has_word(text: &str, wanted: &[&str]) -> bool {
    let words = words(text);
    // `sign-in`, `sign_in` and `signin` are one word.
    let joined = words.windows(2).map(<[String]>::concat);
    words.iter().cloned().chain(joined).any(|word| wanted.contains(&word.as_str()))
}

fn is_key_in(key: &str, list: &[&str]) -> bool {
    let (outer, own) = key.rsplit_once('.').unwrap_or(("", key));
    let is_wrapper = |name| WRAPPERS.contains(&name) || name.parse::<u8>().is_ok();
    (outer.is_empty() || is_wrapper(outer)) && list.contains(&words(own).concat().as_str())
}

pub(crate) fn is_naming_field(key: &str) -> bool {
    is_key_in(key, NAMING_KEYS)
}

pub(crate) fn is_narrowing_field(key: &str) -> bool {
    is_key_in(key, NARROWING_KEYS)
}

pub(crate) fn is_naming_header(name: &str) -> bool {
    has_word(name, NAMING_HEADERS)
}

/// Whether this pair of a query is the real path, as in `/index.php?route=/users/7`.
pub(crate) fn is_route(key: &str, value: &str) -> bool {
    let is_path = value.starts_with('/') || has_word(key, &["r", "route"]);
    is_path && !has_word(key, RETURNING_KEYS)
}

/// Whether this path says nothing of what a request to it does.
pub fn is_dispatcher(path: &str) -> bool {
    let last = path.trim_end_matches('/').rsplit('/').next().unwrap_or_default();
    let stem = last.split('.').next().unwrap_or_default();
    let own = words(stem);
    DISPATCHERS.contains(&own.last().map_or("", String::as_str)) && !stem.starts_with([':', '*'])
}

pub fn is_destructive(text: &str) -> bool {
    // As in `dodelete`.
    let is_glued = |word: &String| word.ends_with("delete") || word.ends_with("remove");
    has_word(text, DESTRUCTIVE) || words(text).iter().any(is_glued)
}

pub fn is_writing(name: &str) -> bool {
    let own = words(name).join(" ").replace("on change", "");
    let starts_reading = ["get ", "fetch ", "find "].iter().any(|verb| own.starts_with(verb));
    // In `getOrder`, the second word is a noun. In `get_or_create`, the last is not.
    let has_only_nouns = starts_reading && !has_word(&own, &["and", "or"]);
    is_destructive(&own) || (!has_only_nouns && (has_word(&own, ACTING) || has_word(&own, EDITING)))
}

/// `is_call` is false for the end of a path.
pub fn is_reading(name: &str, is_call: bool) -> bool {
    has_word(name, READING_VERBS)
        || words(name).first().is_some_and(|first| READING_STARTS.contains(&first.as_str()))
        || (is_call && has_word(name, READING_CALLS))
}

/// `whole` is all of the name that ends in `verb`.
pub(crate) fn is_housekeeping(verb: &str, whole: &str) -> bool {
    let keeps_login = has_word(verb, &["refresh", "renew"])
        && has_word(whole, &["auth", "device", "session", "token"]);
    has_word(verb, HOUSEKEEPING) || keeps_login
}

/// A method that is named by a plural alone, as `user.groups` is, gives those things.
pub(crate) fn is_getter(method: &str) -> bool {
    let last = method.rsplit_once('.').map(|(_, last)| words(last)).unwrap_or_default();
    matches!(&last[..], [only] if only.ends_with('s') && !only.ends_with("ss") && !is_writing(&only[..only.len() - 1]))
}
