"""What `init --ci` writes: through actionlint and pre-commit, and with the workflows' own shell steps run."""

import re
import shutil
from pathlib import Path
from typing import Any

import yaml
from project import DRSKILL, REPOSITORY, Project

DESCRIPTION = "Roll the pods. Use when the backend changes."


def start(project: Project) -> None:
    project.skill("deploy", DESCRIPTION, "Run `scripts/ship.sh`.")
    project.write("scripts/ship.sh", "echo ship\n")
    project.write("scripts/other.sh", "true\n")


def test_the_workflows_pass_actionlint(project: Project) -> None:
    project.run("git", "init", "-q")
    project.run("drskill", "init", "--ci")
    project.run("actionlint")
    # With the action in reach, its inputs and outputs are checked too.
    shutil.rmtree(project.root / ".github")
    project.write("tool/action.yml", (REPOSITORY / "action.yml").read_text())
    project.run("drskill", "init", "--ci", "--action", "./tool")
    project.run("actionlint")
    workflow = project.root / ".github/workflows/drskill-garden.yml"
    workflow.write_text(workflow.read_text().replace("outputs.report", "outputs.typo"))
    assert "typo" in project.run("actionlint", code=1)


def test_the_hook_stops_a_commit_that_breaks_a_skill(project: Project) -> None:
    start(project)
    project.run("git", "init", "-q")
    project.run("drskill", "init", "--ci")
    project.run("pre-commit", "install")
    project.commit()
    project.run("git", "rm", "-q", "scripts/ship.sh")
    project.run("git", "commit", "-m", "Break it", code=1)
    assert "stale-reference" in project.run("pre-commit", "run", code=1)
    project.run("git", "commit", "-m", "Break it anyway", "--no-verify")
    project.write("notes.txt", "The old finding does not stop the next commit.\n")
    project.commit()


def test_the_published_hook_runs(project: Project, tmp_path: Path) -> None:
    hooks = Project(tmp_path / "hooks")
    hooks.write(".pre-commit-hooks.yaml", (REPOSITORY / ".pre-commit-hooks.yaml").read_text())
    hooks.commit()
    start(project)
    project.commit()
    project.run("pre-commit", "try-repo", str(hooks.root), "drskill")
    project.run("git", "mv", "scripts/ship.sh", "scripts/release.sh")
    assert "stale-reference" in project.run("pre-commit", "try-repo", str(hooks.root), "drskill", code=1)


class Job:
    """Runs a workflow's shell steps and our action's last step, on a fresh clone. Other actions are passed over."""

    def __init__(self, folder: Path, origin: Project, branch: str = "main") -> None:
        self.machine, self.temp = Project(folder), folder / "temp"
        self.machine.run("git", "clone", "-q", "--branch", branch, str(origin.root), ".")
        (self.temp / "drskill/bin").mkdir(parents=True)
        (self.temp / "drskill/bin/drskill").symlink_to(DRSKILL)
        files = {f"GITHUB_{name}": str(self.temp / name) for name in ("PATH", "OUTPUT", "STEP_SUMMARY")}
        self.machine.environment |= files | {"RUNNER_TEMP": str(self.temp), "CI": "true", "BRANCH": "drskill/review"}
        self.context = {"runner.temp": str(self.temp), "github.base_ref": "main"}

    def expand(self, text: str) -> str:
        return re.sub(r"\$\{\{ (.*?) \}\}", lambda found: self.context.get(found[1], ""), text)

    def run(self, workflow: str, code: int = 0) -> str:
        [job] = yaml.safe_load((REPOSITORY / "templates" / workflow).read_text())["jobs"].values()
        action = yaml.safe_load((REPOSITORY / "action.yml").read_text())["runs"]["steps"][-1]
        log = ""
        for step in job["steps"]:
            if "drskill@" in step.get("uses", ""):
                self.context["inputs.args"] = self.expand(step["with"]["args"])
                log += self.step({**action, "id": step.get("id")}, code)
            elif "run" in step:
                log += self.step(step, 0)
        return log

    def step(self, step: dict[str, Any], code: int) -> str:
        self.machine.environment |= {name: self.expand(value) for name, value in step.get("env", {}).items()}
        outputs = self.machine.write(self.temp / "OUTPUT", "")
        log = self.machine.run("bash", "-e", "-o", "pipefail", "-c", step["run"], code=code)
        for name, _, value in (line.partition("=") for line in outputs.read_text().splitlines()):
            self.context[f"steps.{step['id']}.outputs.{name}"] = value
        return log


def test_the_gate_fails_a_pull_request_that_changes_only_code(project: Project, tmp_path: Path) -> None:
    start(project)
    project.commit()
    project.run("git", "switch", "-q", "-c", "change")
    project.run("git", "rm", "-q", "scripts/ship.sh")
    project.commit()
    job = Job(tmp_path / "job", project, "change")
    assert "::warning file=skills/deploy/SKILL.md,line=6," in job.run("drskill-pull-request.yml", code=2)
    assert "1 warning since origin/main" in (job.temp / "STEP_SUMMARY").read_text()


def test_the_scheduled_review_opens_one_pull_request_and_pays_once(project: Project, tmp_path: Path) -> None:
    start(project)
    project.commit()
    calls, opened = tmp_path / "calls", tmp_path / "opened"
    stand_ins = {
        "judge": f"echo call >>{calls}; echo '{{\"claims\": []}}'",
        "gh": f'if [ "$2" = list ]; then [ ! -f {opened} ] || echo 7; else echo "$2" >>{opened}; cat "${{@: -1}}"; fi',
    }
    for name, script in stand_ins.items():
        project.write(tmp_path / "bin" / name, f"#!/usr/bin/env bash\n{script}\n").chmod(0o755)

    def day(date: str) -> str:
        job = Job(tmp_path / date, project)
        job.machine.environment |= {"DRSKILL_TODAY": date, "PATH": f"{tmp_path / 'bin'}:{project.environment['PATH']}"}
        job.machine.write(job.machine.home / ".drskill.toml", "deep.model = 'command/j'\ncommands.j = ['judge']\n")
        return job.run("drskill-garden.yml")

    assert "Monthly review: finished in this run" in day("2026-03-01")
    assert "garden/2026-03.json" in project.run("git", "diff", "--name-only", "main", "drskill/review")
    assert day("2026-03-02") == ""
    day("2026-04-01")
    assert (calls.read_text(), opened.read_text()) == ("call\n", "create\nedit\n")
