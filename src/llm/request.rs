//! What is asked of a model, and how large it is.

use serde_json::Value;

/// A bad reply is echoed back only this far, so that a runaway one does not double the bill.
const ECHOED_CHARS: usize = 8_000;

#[derive(Clone, Debug)]
pub(crate) struct Request {
    /// The system prompt.
    pub instructions: String,
    /// A prefix that many requests share, or nothing. It opens the user turn and is marked for caching.
    pub shared: String,
    pub input: String,
    pub schema_name: &'static str,
    pub schema: Value,
    /// The answer alone: room for thinking is added per model.
    pub max_output_tokens: u32,
    pub repair: Option<Repair>,
}

/// An earlier bad reply, and what was wrong with it.
#[derive(Clone, Debug)]
pub(crate) struct Repair {
    pub reply: String,
    pub problem: String,
}

impl Request {
    /// The instructions, the shared prefix and the input as one self-contained prompt.
    pub(crate) fn prompt(&self) -> String {
        paragraphs(&[&self.instructions, &self.shared, &self.input])
    }

    /// Everything sent, schema and repair included. Leans high, since tokenizers differ.
    pub(crate) fn estimated_input_tokens(&self) -> u64 {
        let repair = self.repair.as_ref().map(Repair::as_text).unwrap_or_default();
        [&self.instructions, &self.shared, &self.input, &self.schema.to_string(), &repair]
            .into_iter()
            .map(|text| estimate_tokens(text))
            .sum()
    }

    /// What to reserve: the estimate, with a margin for dense text and the provider's own framing.
    pub(super) fn most_input_tokens(&self) -> u64 {
        self.estimated_input_tokens() * 3 / 2 + 256
    }

    /// A count that no tokenizer goes under: one a word, and one for every three ideographs.
    pub(super) fn fewest_input_tokens(&self) -> u64 {
        let prompt = self.prompt();
        let words = prompt.split_whitespace().filter(|word| word.chars().any(char::is_alphanumeric)).count();
        let ideographs = prompt.chars().filter(|c| ('\u{3040}'..='\u{9fff}').contains(c)).count();
        (words + ideographs / 3) as u64
    }

    pub(super) fn user_text(&self) -> String {
        paragraphs(&[&self.shared, &self.input])
    }

    /// The schema in words, for a server that may not show it to the model.
    pub(super) fn schema_text(&self) -> String {
        format!("Reply with one JSON object that fits this JSON Schema, and nothing else:\n{}", self.schema)
    }

    /// The schema without the keywords that strict servers reject. The caller validates answers anyway.
    pub(super) fn portable_schema(&self) -> Value {
        let mut schema = self.schema.clone();
        make_portable(&mut schema);
        schema
    }
}

impl Repair {
    /// Never blank, which Anthropic rejects as a turn.
    pub(super) fn echo(&self) -> String {
        match self.reply.trim() {
            "" => "(no reply)".to_owned(),
            reply => reply.chars().take(ECHOED_CHARS).collect(),
        }
    }

    pub(super) fn correction(&self) -> String {
        format!("That reply cannot be used: {}\nAnswer again, with the whole JSON object only.", self.problem)
    }

    /// Both turns as one text, for a judge that takes a single prompt.
    pub(super) fn as_text(&self) -> String {
        format!("Your earlier reply was:\n{}\n\n{}", self.echo(), self.correction())
    }
}

pub(super) fn paragraphs(texts: &[&str]) -> String {
    let texts: Vec<&str> = texts.iter().map(|text| text.trim_end()).filter(|text| !text.is_empty()).collect();
    texts.join("\n\n")
}

/// Lower-case prose packs about four characters into a token; digits, capitals and punctuation far fewer,
/// and other scripts about two bytes.
pub(super) fn estimate_tokens(text: &str) -> u64 {
    let quarters = text.bytes().map(|byte| match byte {
        b'a'..=b'z' | b' ' => 1,
        0x80.. => 2,
        _ => 3,
    });
    quarters.sum::<u64>().div_ceil(4)
}

fn make_portable(schema: &mut Value) {
    const REJECTED: [&str; 9] = [
        "$schema",
        "format",
        "minimum",
        "maximum",
        "minLength",
        "maxLength",
        "minItems",
        "maxItems",
        "uniqueItems",
    ];
    let Some(object) = schema.as_object_mut() else { return };
    object.retain(|keyword, _| !REJECTED.contains(&keyword.as_str()));
    if let Some(properties) = object.get("properties").and_then(Value::as_object) {
        let names: Vec<String> = properties.keys().cloned().collect();
        object.insert("required".into(), names.into());
        object.insert("additionalProperties".into(), false.into());
    }
    for (keyword, value) in object {
        match (keyword.as_str(), value) {
            ("properties" | "$defs", Value::Object(named)) => named.values_mut().for_each(make_portable),
            ("anyOf" | "allOf" | "oneOf", Value::Array(listed)) => listed.iter_mut().for_each(make_portable),
            ("items", item) => make_portable(item),
            _ => {}
        }
    }
}
