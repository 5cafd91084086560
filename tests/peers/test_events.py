"""Events, decoded with OpenTelemetry's own protocol types."""

import threading
from collections.abc import Iterable
from http.server import BaseHTTPRequestHandler, HTTPServer
from typing import Any

import pytest
from google.protobuf import json_format
from opentelemetry.proto.collector.logs.v1.logs_service_pb2 import ExportLogsServiceRequest, ExportLogsServiceResponse
from opentelemetry.proto.common.v1.common_pb2 import KeyValue
from opentelemetry.proto.logs.v1.logs_pb2 import SEVERITY_NUMBER_INFO, SEVERITY_NUMBER_WARN
from project import Project, fill


def collect(project: Project, reply: bytes = b"", code: int = 0) -> ExportLogsServiceRequest:
    request = ExportLogsServiceRequest()

    class Collector(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            body = self.rfile.read(int(self.headers["content-length"]))
            if self.headers["content-type"] == "application/json":
                json_format.Parse(body, request)
            else:
                request.ParseFromString(body)
            is_right = (self.path, self.headers["authorization"]) == ("/base/v1/logs", "Bearer a=b")
            self.send_response(200 if is_right else 404)
            self.end_headers()
            self.wfile.write(reply)

    with HTTPServer(("127.0.0.1", 0), Collector) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        project.environment |= {
            "OTEL_EXPORTER_OTLP_ENDPOINT": f"http://127.0.0.1:{server.server_port}/base/",
            "OTEL_EXPORTER_OTLP_HEADERS": "authorization=Bearer%20a=b",
            "OTEL_RESOURCE_ATTRIBUTES": "team=docs,service.name=overruled",
            "OTEL_SERVICE_NAME": "gardener",
        }
        project.run("drskill", "garden", code=code)
        server.shutdown()
    return request


def values(attributes: Iterable[KeyValue]) -> dict[str, Any]:
    return {pair.key: getattr(pair.value, pair.value.WhichOneof("value") or "") for pair in attributes}


@pytest.mark.parametrize("protocol", ["", "http/json"])
def test_both_events_decode(project: Project, protocol: str) -> None:
    fill(project, 3)
    project.environment["OTEL_EXPORTER_OTLP_PROTOCOL"] = protocol
    [logs] = collect(project).resource_logs
    assert values(logs.resource.attributes).items() >= {"team": "docs", "service.name": "gardener"}.items()
    check, findings = logs.scope_logs[0].log_records
    assert (check.event_name, check.severity_number) == ("skill-garden.check", SEVERITY_NUMBER_INFO)
    assert (findings.event_name, findings.severity_number) == ("skill-garden.findings", SEVERITY_NUMBER_WARN)
    assert check.time_unix_nano > 10**18 and "warnings" in check.body.string_value
    expected = {
        "drskill.ok": False,
        "drskill.skills": 3,
        "drskill.spend.calls": 0,
        "drskill.monthly_review": "finished",
    }
    assert values(check.attributes).items() >= expected.items()
    assert values(findings.attributes)["drskill.check.drift"] == 1
    assert "skills/job-0/SKILL.md:6" in values(findings.attributes)["drskill.findings.top"].values[0].string_value


def test_a_rejection_is_a_failure(project: Project) -> None:
    fill(project, 3)
    reply = ExportLogsServiceResponse()
    reply.partial_success.rejected_log_records = 1
    assert collect(project, reply.SerializeToString(), code=3).resource_logs
