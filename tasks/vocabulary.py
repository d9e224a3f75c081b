"""The step that text and graph pipelines share."""

from tasks.step import Step


class Vocabulary(Step):
    """All distinct words or names, in order, from the chunks' own."""

    job = "mr.vocabulary.job:VocabularyJob"
