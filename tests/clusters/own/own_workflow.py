"""Workflows of one or two steps, since each step costs a cluster seconds."""

import workflow  # noqa: F401
from tasks.parameters import Option
from tasks.step import Step
from tasks.workflow_task import WorkflowTask


class OwnStep(Step):
    job = "own_job:OwnJob"


class Own(WorkflowTask):
    acts = Option("work", "what each step does; the steps do not depend on each other")

    def pipeline(self, run):
        acts = self.acts.split(",")
        return [OwnStep.of(run, source=run.sources["source"], act=act) for act in acts]


class OtherOwn(Own):
    pass
