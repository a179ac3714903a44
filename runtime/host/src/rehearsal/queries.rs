//! Compares the GET requests of a rehearsal with the recording's. Their queries show a page's
//! state, such as a filter or a selection, but they also differ for harmless reasons.

use std::collections::{BTreeSet, HashMap, HashSet};

use refrain_recorder::draft::{Millis, StepInput};

/// A request this soon after a press or a key is its effect, and no prefetch for the next one.
const PROMPT: Millis = 400;
/// An address that is requested this long after any input is polled.
const UNPROMPTED: Millis = 2000;

/// A GET request, with its volatile values masked.
#[derive(Clone)]
pub(super) struct Query {
    /// Its address without the query.
    pub endpoint: String,
    /// Its path, for a message.
    pub path: String,
    pub fields: BTreeSet<(String, String)>,
}

pub(super) struct RecordedQuery {
    pub query: Query,
    pub at: Millis,
    /// Its response was JSON, so it was not for an asset.
    pub is_for_data: bool,
}

/// The GET requests of one attempt, each with the number of its step.
pub(super) type Sent = Vec<(u32, Query)>;

/// The fields that a page makes up on each load, by endpoint and name.
#[derive(Default)]
pub(super) struct Noise(HashSet<(String, String)>);

impl Noise {
    /// Those that have no value in common in two attempts at the same flow.
    pub fn between(one: &Sent, other: &Sent) -> Self {
        let values = |sent: &Sent| {
            let mut values = HashMap::<_, HashSet<String>>::new();
            for (_, query) in sent {
                for (name, value) in query.fields.iter().cloned() {
                    values.entry((query.endpoint.clone(), name)).or_default().insert(value);
                }
            }
            values
        };
        let others = values(other);
        let differing = values(one)
            .into_iter()
            .filter(|(field, own)| others.get(field).is_some_and(|other| other.is_disjoint(own)));
        Self(differing.map(|(field, _)| field).collect())
    }

    fn without<'a>(&self, query: &'a Query) -> (&'a str, Vec<&'a (String, String)>) {
        let is_noise = |name: &String| self.0.contains(&(query.endpoint.clone(), name.clone()));
        (&query.endpoint, query.fields.iter().filter(|(name, _)| !is_noise(name)).collect())
    }
}

/// The first step at which an attempt asked for something else than the recording, and how.
pub(super) fn difference(
    recorded: &[RecordedQuery],
    sent: &Sent,
    inputs: &[StepInput],
    noise: &Noise,
) -> Option<(u32, String)> {
    // The index of the step that a request followed, and how long after its input.
    let cause = |at: Millis| {
        let began = inputs[..inputs.partition_point(|input| input.at <= at)].last()?.at;
        let index = inputs.partition_point(|input| input.at < began);
        Some((index, at.saturating_sub(inputs[index].until)))
    };
    let is_unprompted = |own: &&RecordedQuery| {
        cause(own.at).is_some_and(|(index, delay)| inputs[index].is_on_page && delay > UNPROMPTED)
    };
    let polled: HashSet<_> =
        recorded.iter().filter(is_unprompted).map(|own| &own.query.endpoint).collect();
    let known: HashSet<_> = recorded.iter().map(|own| noise.without(&own.query)).collect();
    let repeated: HashSet<_> = sent.iter().map(|(_, query)| noise.without(query)).collect();
    let requested: HashSet<_> = sent.iter().map(|(_, query)| &query.endpoint).collect();
    let last: HashMap<_, _> = sent
        .iter()
        .enumerate()
        .map(|(index, (step, own))| ((step, &own.endpoint), index))
        .collect();

    let other = sent.iter().enumerate().find_map(|(index, (step, query))| {
        let input = inputs.get((*step as usize).wrapping_sub(1))?;
        // How many requests a text or a drag makes on its way depends on its speed.
        let is_on_the_way = input.is_gradual && last[&(step, &query.endpoint)] != index;
        let is_typed = |value: &String| {
            !value.is_empty() && input.typed.as_ref().is_some_and(|text| text.starts_with(value))
        };
        let is_type_ahead = query.fields.iter().any(|(_, value)| is_typed(value));
        let is_excused = is_on_the_way || is_type_ahead || polled.contains(&query.endpoint);
        (!is_excused && !known.contains(&noise.without(query))).then(|| {
            (*step, format!("it sent GET {} with other data than the recording did", query.path))
        })
    });
    let missing = recorded.iter().find_map(|RecordedQuery { query, at, is_for_data }| {
        let (index, delay) = cause(*at)?;
        let is_effect = inputs[index].is_on_page && !inputs[index].is_gradual && delay <= PROMPT;
        let has_data = !query.fields.is_empty()
            && (*is_for_data || requested.contains(&query.endpoint))
            && !polled.contains(&query.endpoint);
        (is_effect && has_data && !repeated.contains(&noise.without(query))).then(|| {
            let why = format!("it did not send GET {} with the recording's data", query.path);
            (index as u32 + 1, why)
        })
    });
    other.into_iter().chain(missing).min_by_key(|(step, _)| *step)
}
