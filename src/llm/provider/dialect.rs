//! The optional parts of a request, on which models and compatible servers disagree.
//!
//! A run starts from what the model's name suggests. When a server rejects a part by name, the part is
//! dropped for the rest of the run.

use crate::llm::failure::{Cause, Trouble};
use crate::llm::model::{Model, Provider};
use crate::llm::request::{Request, paragraphs};

#[derive(Clone, Debug, PartialEq, Eq)]
pub(in crate::llm) struct Dialect {
    /// Ask for little thinking.
    pub(super) low_effort: bool,
    /// Send the schema as a parameter, for the server to enforce.
    pub(super) enforce_schema: bool,
    /// Write the schema into the system prompt, for a server that may not show it to the model.
    spell_schema: bool,
    /// Send `store: false`.
    pub(super) forbid_storing: bool,
    /// OpenAI rejects `max_tokens`; several compatible servers ignore its successor.
    pub(super) limit_field: &'static str,
    thinking_tokens: u32,
}

impl Dialect {
    pub(in crate::llm) fn new(model: &Model, is_official: bool) -> Self {
        let family = model.family();
        let is_gpt = (family.starts_with("gpt-") && !family.starts_with("gpt-oss"))
            || matches!(family.as_bytes(), [b'o', b'1'..=b'9', ..]);
        let is_openai = match model.provider {
            Provider::OpenAi => is_official || is_gpt,
            provider => provider == Provider::Azure,
        };
        let takes_effort = match model.provider {
            Provider::Anthropic => family.starts_with("claude-"),
            Provider::Gemini => true,
            _ => is_gpt,
        };
        Self {
            low_effort: takes_effort && model.may_think(),
            enforce_schema: true,
            spell_schema: !is_official || model.provider == Provider::OpenRouter,
            forbid_storing: is_openai,
            limit_field: if is_openai { "max_completion_tokens" } else { "max_tokens" },
            thinking_tokens: model.thinking_tokens(),
        }
    }

    pub(in crate::llm) fn output_limit(&self, request: &Request) -> u32 {
        request.max_output_tokens.saturating_add(self.thinking_tokens)
    }

    pub(super) fn system_text(&self, request: &Request) -> String {
        let schema = if self.spell_schema { request.schema_text() } else { String::new() };
        paragraphs(&[&request.instructions, &schema])
    }

    /// Drops the part of `sent` that the server objected to, and says whether there was one.
    pub(in crate::llm) fn adapt(&mut self, sent: &Self, trouble: &Trouble) -> bool {
        if !matches!(trouble.cause, Cause::Rejected | Cause::TooLong) {
            return false;
        }
        let text = trouble.detail.to_lowercase();
        let names = |words: &[&str]| words.iter().any(|word| text.contains(word));
        if names(&[sent.limit_field]) && names(&["too large", "at most", "less than", "maximum"]) {
            self.thinking_tokens = 0;
            return sent.thinking_tokens > 0;
        }
        if trouble.cause == Cause::TooLong {
            return false;
        }
        let mut adapted = false;
        if sent.low_effort && names(&["effort", "thinking level"]) {
            (self.low_effort, adapted) = (false, true);
        }
        if sent.forbid_storing && names(&["'store'", "\"store\"", "`store`", ": store"]) {
            (self.forbid_storing, adapted) = (false, true);
        }
        if names(&[sent.limit_field]) {
            let other = if sent.limit_field == "max_tokens" { "max_completion_tokens" } else { "max_tokens" };
            (self.limit_field, adapted) = (other, true);
        }
        let about_schema = names(&["response_format", "json_schema", "structured output", "output format"])
            || (names(&["output_config"]) && !adapted);
        if sent.enforce_schema && about_schema {
            (self.enforce_schema, self.spell_schema, adapted) = (false, true, true);
        }
        adapted
    }
}
