//! Structured data, copied out of the host and back.

use crate::raw::refrain::browser::values::Value as Handle;

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Value {
    #[default]
    Nothing,
    Boolean(bool),
    Number(f64),
    Text(String),
    List(Vec<Value>),
    Record(Vec<(String, Value)>),
}

impl Value {
    /// A record's field, or nothing.
    pub fn field(&self, key: &str) -> &Self {
        let Self::Record(fields) = self else { return &Self::Nothing };
        fields.iter().find(|(name, _)| name == key).map_or(&Self::Nothing, |(_, field)| field)
    }

    /// A list's items. Anything else has none.
    pub fn items(&self) -> &[Self] {
        if let Self::List(items) = self { items } else { &[] }
    }

    pub fn as_text(&self) -> Option<&str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }

    pub fn as_number(&self) -> Option<f64> {
        if let Self::Number(number) = self { Some(*number) } else { None }
    }

    pub fn from_host(handle: Handle) -> Self {
        let part = |part: Option<Handle>| part.map(Self::from_host).unwrap_or_default();
        let field = |key: String| (key.clone(), part(handle.field(&key)));
        (handle.as_text().map(Self::Text))
            .or_else(|| handle.as_number().map(Self::Number))
            .or_else(|| handle.as_boolean().map(Self::Boolean))
            .or_else(|| {
                Some(Self::List(
                    (0..handle.length()?).map(|index| part(handle.item(index))).collect(),
                ))
            })
            .or_else(|| Some(Self::Record(handle.keys()?.into_iter().map(field).collect())))
            .unwrap_or_default()
    }

    pub fn to_host(&self) -> Handle {
        match self {
            Self::Nothing => Handle::from_nothing(),
            Self::Boolean(flag) => Handle::from_boolean(*flag),
            Self::Number(number) => Handle::from_number(*number),
            Self::Text(text) => Handle::from_text(text),
            Self::List(items) => {
                let items: Vec<_> = items.iter().map(Self::to_host).collect();
                Handle::from_list(&items.iter().collect::<Vec<_>>())
            }
            Self::Record(fields) => {
                let handles: Vec<_> = fields.iter().map(|(_, field)| field.to_host()).collect();
                Handle::from_record(
                    &fields.iter().map(|(key, _)| key.clone()).zip(&handles).collect::<Vec<_>>(),
                )
            }
        }
    }
}

macro_rules! conversions {
    ($($from:ty => $case:ident),*) => {$(
        impl From<$from> for Value {
            fn from(plain: $from) -> Self {
                Self::$case(plain.into())
            }
        }
    )*};
}

conversions!(bool => Boolean, f64 => Number, u32 => Number, i32 => Number, &str => Text, String => Text);

impl<T: Into<Value>> From<Vec<T>> for Value {
    fn from(items: Vec<T>) -> Self {
        Self::List(items.into_iter().map(Into::into).collect())
    }
}

impl<T: Into<Value>> From<Option<T>> for Value {
    fn from(value: Option<T>) -> Self {
        value.map(Into::into).unwrap_or_default()
    }
}

/// The text of a reading.
pub(crate) fn text_of(handle: Handle) -> String {
    handle.as_text().unwrap_or_default()
}
