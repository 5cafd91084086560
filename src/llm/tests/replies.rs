//! Reading what came back.

use super::*;

#[test]
fn the_object_is_found_in_its_wrapping() {
    for reply in [
        r#"{"verdict": "distinct"}"#,
        "```json\n{\"verdict\": \"distinct\"}\n```",
        r#"<think>Perhaps {"verdict": "same", "why": "longer"} or {"a</think> {"verdict": "distinct"}"#,
        r#"Perhaps {"verdict": "same", "why": "longer"}.</think>{"verdict": "distinct"}"#,
        r#"Both use ${HOME} and {} é. So: {"verdict": "distinct"} (not {"a": 1}), 1 < 2."#,
    ] {
        assert_eq!(extract_json(reply), Ok(answer()), "{reply}");
    }
    let quoting = json!({"quote": "<think>a</think> ``` }"});
    assert_eq!(extract_json(&quoting.to_string()), Ok(quoting));
}

#[test]
fn a_fragment_is_never_taken_for_the_answer() {
    for reply in [
        "",
        "I cannot help.",
        r#"<think>{"verdict": "same"}"#,
        r#"{"findings": [{"verdict": "same"}, {"verd"#,
        r#"{"findings": [{"verdict": "same"},]}"#,
        r#"{findings: [{"verdict": "same"}]}"#,
        &"{".repeat(1 << 20),
        &r#"{"a":"#.repeat(1 << 16),
    ] {
        assert!(extract_json(reply).is_err(), "{reply:.80}");
    }
}

#[test]
fn batch_results_are_read_in_both_formats() {
    let read = |mut line: Value| {
        line["custom_id"] = "q1".into();
        batch_result(&line).map(|(id, reply)| {
            assert_eq!(id, "q1");
            reply
        })
    };
    let openai = |reason| {
        json!({"error": null, "response": {"status_code": 200, "body": {
            "choices": [{"finish_reason": reason, "message": {"content": "{}"}}]}}})
    };
    let anthropic = |reason| {
        json!({"result": {"type": "succeeded", "message": {
            "stop_reason": reason, "content": [{"type": "text", "text": "{}"}]}}})
    };
    assert_eq!(read(openai("stop")), Some(Ok("{}".into())));
    assert_eq!(read(anthropic("end_turn")), Some(Ok("{}".into())));
    assert_eq!(read(openai("length")), Some(Err(Failure::CutOff)));
    assert!(matches!(read(anthropic("refusal")), Some(Err(Failure::Refused(_)))));
    for (line, said) in [
        (json!({"result": {"type": "expired"}}), "expired"),
        (
            json!({"result": {"type": "errored", "error": {"type": "error", "error": {"message": "Oops"}}}}),
            "Oops",
        ),
        (json!({"response": null, "error": {"code": "batch_expired", "message": "Late"}}), "Late"),
        (json!({"response": {"status_code": 401, "body": {"error": {"message": "Who"}}}}), "Who"),
    ] {
        assert!(
            matches!(read(line), Some(Err(Failure::Failed(message))) if message.contains(said)),
            "{said}"
        );
    }
    assert_eq!(read(json!({"answer": answer()})), None);
    assert_eq!(batch_result(&json!([1])), None);
}

#[test]
fn estimates_allow_a_token_for_each_ideograph() {
    let tokens = |input: String| {
        Request { input, ..request() }.estimated_input_tokens() - request().estimated_input_tokens()
    };
    assert!(tokens("部署".repeat(500)) >= 1_000);
    assert!((1_000..1_600).contains(&tokens("word ".repeat(1_000))));
}
