"""What a run would do, from the same questions that the run itself asks."""

from dataclasses import dataclass

from mr.errors import RunError
from tasks.causes import root_causes
from tasks.publication import stale_copies
from tasks.run import Run
from tasks.workflow_task import WorkflowTask


@dataclass(frozen=True)
class PlannedStep:
    step: str
    runs: bool
    reason: str | None  # the nearest one, as the run's log gives it
    causes: list[str]  # where that began


@dataclass(frozen=True)
class Plan:
    workflow: str
    out: str
    steps: list[PlannedStep]
    outcome: str


def plan(task: WorkflowTask) -> Plan:
    run, steps = task.surveyed(), []
    objections = {
        step.fingerprint: objection
        for step in run.steps.values()
        if not step.why_stale() and (objection := step.objection(step.manifest()))
    }
    for step in run.steps.values():
        reason = step.why_stale()
        if reason and any(other.fingerprint in objections for other in step.lineage()):
            continue  # the run never gets here
        causes = root_causes(step) if reason else []
        steps.append(PlannedStep(step.label, reason is not None, reason, causes))
    if objections:
        outcome = f"It would stop: {next(iter(objections.values()))}"
    else:
        outcome = _outcome(task, run, computes=any(step.runs for step in steps))
    return Plan(run.places.workflow, run.places.out.url, steps, outcome)


def _outcome(task: WorkflowTask, run: Run, *, computes: bool) -> str:
    if version := task.standing_version(run):
        why = "A rollback holds" if run.is_withdrawn() else "The result is up to date"
        stale = stale_copies(run.places, version)
        repair = f" It would restore {', '.join(stale)}." if stale else ""
        return f"{why}: version {version.id} stays published.{repair}"
    if computes:
        return f"It would publish a new version{'' if task.accept else ', if the checks pass'}."
    try:
        task.checked_version(run)
    except RunError as error:
        return f"It would stop: {error}"
    return "It would publish a new version."
