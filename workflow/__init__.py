"""The named workflows: `luigi --module workflow NAME --source SOURCE --out OUT`."""

from tasks import driver
from workflow.related import RelatedArtists, RelatedItems

__all__ = ["RelatedArtists", "RelatedItems"]

driver.install()
