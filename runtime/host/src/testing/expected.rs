//! A run's writes and outputs as `expected.json` has them, and their comparison with another run's.

use refrain_gate::Authority;
use refrain_language::http::fields::{Field, FieldValue};
use refrain_language::{Request, Value};
use serde::{Deserialize, Serialize};
use serde_json::{Map, json};
use url::Url;

use super::traffic::{Clean, Exchange, clean_text};
use super::wildcards::{fits, generalize, reconcile};
use crate::{Finished, sha256};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Expected {
    pub writes: Vec<Write>,
    pub outputs: Value,
    #[serde(default, skip_serializing_if = "Value::is_null")]
    pub skipped: Value,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Write {
    #[serde(flatten)]
    sent: Value,
    /// It may come any number of times, or not at all.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    optional: bool,
}

/// What one run did.
pub(super) struct Observed {
    /// Each with the position of the call that made it.
    writes: Vec<(u32, Value)>,
    /// Its outputs and why it skipped, unless it failed.
    ending: Option<(Value, Value)>,
}

impl Observed {
    /// `exchanges` are clean already.
    pub fn new(
        exchanges: &[Exchange],
        finished: &Finished,
        base: Option<&Url>,
        clean: Clean<'_>,
    ) -> Self {
        let write = |own: &Exchange| Some((own.position, describe(own, own.write?, base)));
        let clean = |value: Value| {
            let text = clean_text(&value.to_string(), clean);
            serde_json::from_str(&text).unwrap_or(Value::String(text))
        };
        let ending = || (clean(json!(finished.outputs)), clean(json!(finished.skipped)));
        Self {
            writes: exchanges.iter().filter_map(write).collect(),
            ending: finished.error.is_none().then(ending),
        }
    }
}

impl Expected {
    pub fn of(observed: &Observed) -> Self {
        Self { writes: Vec::new(), outputs: Value::Null, skipped: Value::Null }.updated_by(observed)
    }

    pub fn required_writes(&self) -> usize {
        self.writes.iter().filter(|write| !write.optional).count()
    }

    /// What a test would have to expect for this run to pass. It is equal to `self` if it does.
    pub fn updated_by(&self, observed: &Observed) -> Self {
        let (mut writes, mut order, mut place) = (Vec::new(), Vec::new(), 0);
        for ((position, sent), index) in observed.writes.iter().zip(self.pair(observed)) {
            place = index.unwrap_or(place);
            match index.map(|index| &self.writes[index]) {
                Some(Write { optional: true, .. }) => {}
                Some(known) => {
                    order.extend((!is_allowed(sent)).then_some((*position, place)));
                    writes.push((
                        place,
                        Write { sent: reconcile(&known.sent, sent), optional: false },
                    ));
                }
                None => writes.push((place, Write { sent: sent.clone(), optional: false })),
            }
        }
        writes.extend(self.writes.iter().cloned().enumerate().filter(|(_, write)| write.optional));
        // The writes of one step race each other, and an allowed one may be late for its step.
        order.sort_unstable();
        if order.is_sorted_by_key(|(_, place)| place) {
            writes.sort_by_key(|(place, _)| *place);
        }
        let (outputs, skipped) =
            observed.ending.as_ref().map_or((&self.outputs, &self.skipped), |own| (&own.0, &own.1));
        Self {
            writes: writes.into_iter().map(|(_, write)| write).collect(),
            outputs: reconcile(&self.outputs, outputs),
            skipped: if skipped.is_null() {
                Value::Null
            } else {
                reconcile(&self.skipped, skipped)
            },
        }
    }

    /// For each write of the run, the expected one that it is or that it takes the place of.
    fn pair(&self, observed: &Observed) -> Vec<Option<usize>> {
        let method =
            |write: &Value| write["request"].as_str()?.split(' ').next().map(str::to_owned);
        type Likeness<'a> = &'a dyn Fn(&Write, &Value) -> bool;
        let likenesses: [Likeness; 4] = [
            &|known, sent| !known.optional && fits(&known.sent, sent),
            &|known, sent| known.optional && fits(&known.sent, sent),
            &|known, sent| !known.optional && fits(&known.sent["request"], &sent["request"]),
            &|known, sent| !known.optional && method(&known.sent) == method(sent),
        ];
        let (mut pairs, mut is_taken) =
            (vec![None; observed.writes.len()], vec![false; self.writes.len()]);
        for is_like in likenesses {
            for (pair, (_, sent)) in
                pairs.iter_mut().zip(&observed.writes).filter(|own| own.0.is_none())
            {
                *pair = (0..is_taken.len())
                    .find(|at| !is_taken[*at] && is_like(&self.writes[*at], sent));
                pair.iter().for_each(|at| is_taken[*at] = !self.writes[*at].optional);
            }
        }
        pairs
    }

    /// Takes another run of the same source, and returns the names of what it found to vary.
    pub fn leave_out_volatile(&mut self, observed: &Observed) -> Vec<String> {
        let (pairs, mut volatile) = (self.pair(observed), Vec::new());
        let name = |write: &Value| write["request"].as_str().unwrap_or_default().to_owned();
        let missing = self
            .writes
            .iter()
            .enumerate()
            .filter(|(at, own)| !own.optional && !pairs.contains(&Some(*at)));
        let mut unsteady: Vec<_> =
            missing.map(|(_, own)| own.sent.clone()).filter(is_allowed).collect();
        for ((_, sent), index) in observed.writes.iter().zip(pairs) {
            let Some(index) = index else {
                unsteady.extend(is_allowed(sent).then(|| sent.clone()));
                continue;
            };
            let (known, mut paths) = (&mut self.writes[index].sent, Vec::new());
            generalize(known, sent, "", &mut paths);
            volatile.extend(paths.iter().map(|path| format!("{path} of {}", name(known))));
        }
        for sent in unsteady {
            let alike = self
                .writes
                .iter_mut()
                .filter(|own| is_allowed(&own.sent) && name(&own.sent) == name(&sent));
            alike.for_each(|own| own.optional = true);
            volatile.push(format!("how often {} is sent", name(&sent)));
            if !self.writes.iter().any(|own| fits(&own.sent, &sent)) {
                self.writes.push(Write { sent, optional: true });
            }
        }
        if let Some((outputs, _)) = &observed.ending {
            generalize(&mut self.outputs, outputs, "outputs", &mut volatile);
        }
        volatile.dedup();
        volatile
    }

    pub fn diff(&self, now: &Self) -> Option<String> {
        (self != now).then(|| {
            let [before, now] = [self, now].map(|own| format!("{:#}\n", json!(own)));
            let mut differ = similar::TextDiff::configure();
            let diff = differ.timeout(std::time::Duration::from_secs(5)).diff_lines(&before, &now);
            diff.unified_diff().context_radius(5).header("expected.json", "this run").to_string()
        })
    }
}

fn is_allowed(write: &Value) -> bool {
    write["declared"] == "allow"
}

/// The method and the address without its query, which is a path on the base's own site.
pub(super) fn endpoint(request: &Request, base: Option<&Url>) -> String {
    let origin =
        Some(request.url.origin()).filter(|own| base.is_none_or(|base| base.origin() != *own));
    let origin = origin.map(|origin| origin.ascii_serialization()).unwrap_or_default();
    format!("{} {origin}{}", request.method, request.url.path())
}

fn describe(exchange: &Exchange, authority: Authority, base: Option<&Url>) -> Value {
    let request = &exchange.request;
    // So that a write which has lost its gate is a change too.
    let declared = match authority {
        Authority::Ticket(_) if exchange.is_gated => "gate",
        Authority::Ticket(_) => "step",
        Authority::Allowed => "allow",
        _ => "nowhere",
    };
    let mut write = json!({ "request": endpoint(request, base), "declared": declared });
    if let Some(query) = request.url.query().filter(|query| !query.is_empty()) {
        write["query"] = record(request.url.query_pairs().into_owned()).unwrap_or(query.into());
    }
    let mut headers = request.own_headers();
    headers.sort();
    if !headers.is_empty() {
        write["headers"] = headers.into();
    }
    if !request.body().bytes.is_empty() {
        write["body"] = body(request);
    }
    write
}

fn body(request: &Request) -> Value {
    let bytes = &request.body().bytes;
    let is_form = request.header("content-type").is_some_and(|kind| kind.contains("form"));
    let pair = |Field { name, value }: &Field| match value {
        FieldValue::File(file) => (name.clone(), format!("(the file {file})")),
        FieldValue::Text(text) | FieldValue::Json(text) => (name.clone(), text.clone()),
    };
    let form =
        request.fields().filter(|_| is_form).and_then(|fields| record(fields.0.iter().map(pair)));
    let json = || {
        serde_json::from_slice(bytes).ok().filter(|own: &Value| own.is_object() || own.is_array())
    };
    form.or_else(json).unwrap_or_else(|| match std::str::from_utf8(bytes) {
        Ok(text) => text.into(),
        Err(_) if is_form => bytes.escape_ascii().to_string().into(),
        Err(_) => format!("({} bytes, with the SHA-256 {})", bytes.len(), sha256(bytes)).into(),
    })
}

/// A repeated name gets a list. It is `None` for text in another charset, which decoding has damaged.
fn record(pairs: impl Iterator<Item = (String, String)>) -> Option<Value> {
    let mut fields = Map::new();
    for (name, text) in pairs {
        if text.contains(char::REPLACEMENT_CHARACTER) {
            return None;
        }
        match fields.entry(name).or_insert(Value::Null) {
            empty @ Value::Null => *empty = text.into(),
            Value::Array(items) => items.push(text.into()),
            first => *first = json!([first.take(), text]),
        }
    }
    Some(fields.into())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each write is its step, its path and how it is declared.
    fn run(writes: &[(u32, &str, &str)]) -> Observed {
        let write = |(step, path, declared): &(u32, &str, &str)| {
            (*step, json!({ "request": format!("POST {path}"), "declared": declared }))
        };
        Observed {
            writes: writes.iter().map(write).collect(),
            ending: Some((json!({}), Value::Null)),
        }
    }

    #[test]
    fn order_counts_between_steps_and_number_always() {
        let [a, b, c] = [(1, "/a", "step"), (1, "/b", "step"), (2, "/c", "step")];
        let expected = Expected::of(&run(&[a, b, c]));
        let passes = |writes: &[_]| expected.updated_by(&run(writes)) == expected;
        assert!(passes(&[a, b, c]) && passes(&[b, a, c]));
        assert!(!passes(&[(0, "/c", "step"), a, b]));
        assert!(!passes(&[a, b]) && !passes(&[a, b, c, c]) && !passes(&[]));
        assert!(!passes(&[a, b, (2, "/c", "allow")]));
        assert_eq!(serde_json::from_value::<Expected>(json!(expected)).unwrap(), expected);
    }

    #[test]
    fn only_an_allowed_write_can_turn_out_to_be_optional() {
        let [pay, draft] = [(1, "/pay", "step"), (1, "/draft", "allow")];
        let mut expected = Expected::of(&run(&[draft, draft, pay]));
        assert_eq!(
            expected.leave_out_volatile(&run(&[draft, pay])),
            ["how often POST /draft is sent"]
        );
        for writes in [&[pay][..], &[draft, pay, draft, draft]] {
            assert_eq!(expected.updated_by(&run(writes)), expected);
        }
        expected.leave_out_volatile(&run(&[]));
        assert_eq!(expected.required_writes(), 1);
    }

    #[test]
    fn a_form_in_another_charset_keeps_its_bytes() {
        let form = |text: &str| {
            let headers = vec![("content-type".into(), "application/x-www-form-urlencoded".into())];
            let bytes = refrain_language::Body { bytes: text.into(), is_partial: false };
            body(&Request::new("POST", "http://a.test/".parse().unwrap(), headers, bytes))
        };
        assert_eq!(form("a=%C3%BC&b=1&b=2&b=3"), json!({ "a": "ü", "b": ["1", "2", "3"] }));
        assert_eq!(form("a=%FC"), "a=%FC");
    }
}
