"""Events, sent to the OpenTelemetry Collector's own OTLP receiver, which otel-tui builds in and shows."""

import os
import pty
import select
import shutil
import socket
import subprocess
import termios
import time
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass

import pytest
from project import Project, fill

pytestmark = pytest.mark.skipif(not shutil.which("otel-tui"), reason="otel-tui is not installed")


@dataclass
class Collector:
    port: int
    terminal: int

    def is_listening(self) -> bool:
        with socket.socket() as client:
            return client.connect_ex(("127.0.0.1", self.port)) == 0

    def show(self, keys: bytes, *texts: str) -> None:
        """Presses the keys, and reads the screen until it has shown all the texts."""
        os.write(self.terminal, keys)
        screen = b""
        while not all(text.encode() in screen for text in texts):
            assert select.select([self.terminal], [], [], 60)[0], screen
            screen += os.read(self.terminal, 1 << 16)
            assert len(screen) < 1 << 22, texts


@pytest.fixture
def collector(project: Project) -> Iterator[Collector]:
    with ExitStack() as held:
        http, grpc = (held.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1] for _ in range(2))
    terminal, its_end = pty.openpty()
    termios.tcsetwinsize(its_end, (50, 200))
    command = ["otel-tui", "--host=127.0.0.1", f"--http={http}", f"--grpc={grpc}", "--disable-internal-metrics"]
    variables = project.environment | {"AUTH_TOKEN": "sesame", "TERM": "xterm", "LANG": "C.UTF-8"}
    with subprocess.Popen(command, env=variables, preexec_fn=lambda: os.login_tty(its_end)) as process:
        try:
            running = Collector(http, terminal)
            running.show(b"", "Traces")
            while not running.is_listening():
                assert process.poll() is None
                time.sleep(0.05)
            yield running
        finally:
            process.kill()
            os.close(terminal)
            os.close(its_end)


@pytest.mark.parametrize("protocol", ["http/protobuf", "http/json"])
def test_events_wait_for_the_right_token_and_then_arrive(project: Project, collector: Collector, protocol: str) -> None:
    fill(project, 3)
    project.environment |= {
        "OTEL_EXPORTER_OTLP_ENDPOINT": f"http://127.0.0.1:{collector.port}",
        "OTEL_EXPORTER_OTLP_PROTOCOL": protocol,
    }
    assert "check OTEL_EXPORTER_OTLP_HEADERS" in project.run("drskill", "garden", "--format", "agent", code=3)
    project.environment["OTEL_EXPORTER_OTLP_HEADERS"] = "authorization=Bearer%20sesame"
    project.run("drskill", "garden")
    collector.show(b"\t\t", "skill-garden.check", "skill-garden.findings")
