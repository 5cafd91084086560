//! Limits hold whatever the server does.

use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use super::*;

fn answered(results: &[Result<String, Failure>]) -> usize {
    results.iter().filter(|result| result.is_ok()).count()
}

fn slowly(milliseconds: u64) -> Reply {
    Reply::Slow(Duration::from_millis(milliseconds), Box::new(Reply::Answer(answer())))
}

#[tokio::test(flavor = "multi_thread")]
async fn no_fault_takes_a_run_past_max_calls() {
    for name in HTTP_MODELS {
        for reply in [
            Reply::RateLimited { retry_after: 0 },
            Reply::Status(500, "oops".into()),
            Reply::Hang,
            Reply::Status(200, "\u{0}garbage".into()),
        ] {
            let server = always(reply.clone());
            let limits = Limits { max_calls: Some(5), timeout: Duration::from_millis(300), ..limits() };
            let client = client_at(&server.url(), name, limits);
            let results = ask_many(&client, &request(), 10).await;
            assert!(server.seen().len() <= 5, "{name} {reply:?}");
            assert_eq!(client.spend().calls, 5);
            let failed = results.iter().filter(|result| matches!(result, Err(Failure::Failed(_)))).count();
            let unsent = results.iter().filter(|result| matches!(result, Err(Failure::Budget(_)))).count();
            assert!(failed >= 2 && failed + unsent == 10, "{results:?}");
        }
    }
}

#[tokio::test]
async fn a_budget_that_ends_after_a_fault_is_a_failure() {
    let server = always(Reply::Status(500, "oops".into()));
    let client = client_at(&server.url(), "openai/x", Limits { max_calls: Some(1), ..limits() });
    let Err(Failure::Failed(message)) = client.ask(&request()).await else { panic!("not a failure") };
    assert!(message.contains("HTTP 500: oops") && message.contains("--max-calls 1"), "{message}");
    assert!(matches!(client.ask(&request()).await, Err(Failure::Budget(_))));
}

#[tokio::test(flavor = "multi_thread")]
async fn a_request_waits_for_open_reservations() {
    // Either limit has room for one worst case at a time, and for all six as they turn out.
    for limits in
        [Limits { max_tokens: Some(6_000), ..limits() }, Limits { max_cost: Some(0.003), ..limits() }]
    {
        let server = always(slowly(30));
        let client = client_at(&server.url(), "anthropic/claude-haiku-5-5", limits);
        assert_eq!(answered(&ask_many(&client, &request(), 6).await), 6);
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn replies_that_use_their_whole_limit_stay_within_tokens_and_cost() {
    let greedy = || always(Reply::Text("x".repeat(4 * 4_196)));
    let server = greedy();
    let client =
        client_at(&server.url(), "openai/gpt-6-luna", Limits { max_tokens: Some(10_000), ..limits() });
    assert_eq!(answered(&ask_many(&client, &request(), 8).await), 2);
    assert!(client.spend().input_tokens + client.spend().output_tokens <= 10_000);

    let server = greedy();
    let client = client_at(&server.url(), "openai/gpt-6-luna", Limits { max_cost: Some(0.007), ..limits() });
    assert_eq!(answered(&ask_many(&client, &request(), 8).await), 3);
    assert!(client.spend().cost.unwrap() <= 0.007);
    assert!(client.ask(&request()).await.unwrap_err().to_string().contains("--max-cost 0.007"));
}

#[tokio::test(flavor = "multi_thread")]
async fn a_cancelled_request_is_charged_its_worst_case_and_frees_its_place() {
    let server = once(Reply::Hang);
    let client = client_at(&server.url(), "openai/x", Limits { concurrency: 1, ..limits() });
    let asking = Arc::clone(&client);
    let task = tokio::spawn(async move { asking.ask(&request()).await });
    while server.seen().is_empty() {
        tokio::time::sleep(Duration::from_millis(5)).await;
    }
    task.abort();
    assert!(task.await.unwrap_err().is_cancelled());
    assert_eq!((client.spend().calls, client.spend().output_tokens), (1, 4_196));
    assert!(client.ask(&request()).await.is_ok());
}

#[tokio::test]
async fn cached_input_is_counted_in_full_and_priced_apart() {
    let body = json!({"stop_reason": "end_turn", "content": [{"type": "text", "text": "{}"}], "usage": {
        "input_tokens": 100, "cache_creation_input_tokens": 1_000, "cache_read_input_tokens": 10_000, "output_tokens": 50,
    }});
    let server = always(Reply::Status(200, body.to_string()));
    let client = client(&server, "anthropic/claude-haiku-4-5");
    client.ask(&request()).await.unwrap();
    let spend = client.spend();
    assert_eq!((spend.input_tokens, spend.output_tokens), (11_100, 50));
    assert!((spend.cost.unwrap() - (100.0 + 1_250.0 + 1_000.0 + 250.0) / 1e6).abs() < 1e-9);
}

#[tokio::test(flavor = "multi_thread")]
async fn the_first_request_with_a_prefix_goes_alone_and_the_rest_together() {
    let (active, peak) = (Arc::new(AtomicUsize::new(0)), Arc::new(AtomicUsize::new(0)));
    let noted = Arc::clone(&peak);
    let server = ModelServer::start(move |seen| {
        noted.fetch_max(active.fetch_add(1, SeqCst) + 1, SeqCst);
        std::thread::sleep(Duration::from_millis(200));
        let overlapped = active.fetch_sub(1, SeqCst) > 1;
        if seen.index == 0 && overlapped { Reply::Refusal } else { Reply::Answer(answer()) }
    });
    let request = Request { shared: "A rule. ".repeat(500), ..request() };
    assert_eq!(answered(&ask_many(&client(&server, "anthropic/claude-haiku-5-5"), &request, 9).await), 9);
    assert!((2..=4).contains(&peak.load(SeqCst)));
}
